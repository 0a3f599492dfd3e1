"""Writing test videos with PyAV alone."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import chain
from pathlib import Path

import av
import numpy as np
import soxr
from av.stream import Disposition
from PIL import ImageFilter

from thinslice.media.picture import EXACT

RATE = 48000


@dataclass
class Video:
    frames: object
    codec: str = "libx264"
    options: dict = field(default_factory=lambda: {"preset": "superfast", "crf": "18"})
    pixels: str = "yuv420p"
    b_frames: int | None = None
    turn: tuple[int, bool] | None = None  # degrees anticlockwise, and whether mirrored
    pixel_shape: Fraction | None = None
    artwork: bool = False
    rate: int = 30  # frames are timed to the nearest tick of this

    def add_to(self, file):
        frames = iter(self.frames)
        first = next(frames)
        rate = (
            25
            if first.duration and first.duration * first.time_base == Fraction(1, 25)
            else self.rate
        )
        stream = file.add_stream(self.codec, rate, dict(self.options))
        stream.width, stream.height, stream.pix_fmt = first.width, first.height, self.pixels
        context = stream.codec_context
        context.thread_count = 1  # more would cost more in all, and callers run side by side
        tagged = self.codec in ("libx264", "libx265", "libsvtav1", "libvpx-vp9", "prores")
        if tagged:
            for tag in "colorspace", "color_range", "color_primaries", "color_trc":
                setattr(context, tag, getattr(first, tag))
        if self.b_frames:
            context.max_b_frames = self.b_frames
        if self.turn:
            stream.set_display_rotation(self.turn[0], hflip=self.turn[1])
        if self.pixel_shape:
            context.sample_aspect_ratio = self.pixel_shape
        if self.artwork:
            stream.disposition = Disposition.attached_pic
        return self._encode(stream, chain([first], frames), rate, tagged)

    def _encode(self, stream, frames, rate, tagged):
        scaler, last = av.video.reformatter.VideoReformatter(), -1
        for frame in frames:
            tick = round(frame.time * rate)
            if tick <= last:
                continue
            colours = {}
            if not tagged:  # these codecs mean BT.601
                span = "JPEG" if self.pixels.startswith("yuvj") else "MPEG"
                colours = {"dst_colorspace": "ITU601", "dst_color_range": span}
            frame = scaler.reformat(
                frame, format=self.pixels, interpolation=EXACT, threads=1, **colours
            )
            frame.pts, frame.time_base, frame.duration = tick, Fraction(1, rate), 1
            frame.pict_type, last = 0, tick
            yield from stream.encode(frame)
        yield from stream.encode(None)


@dataclass
class Audio:
    samples: np.ndarray  # at RATE: one channel, or a row for each
    codec: str = "aac"
    rate: int = RATE
    layout: str = "mono"
    bit_rate: int = 128_000
    start: float = 0.0
    gap: tuple[float, float] = (0.0, 0.0)  # packets in this span are lost
    default: bool = False

    def add_to(self, file):
        options = {"aac_coder": "fast"} if self.codec == "aac" else {}
        stream = file.add_stream(self.codec, self.rate, options, layout=self.layout)
        stream.bit_rate = min(self.bit_rate, 4 * self.rate) * (1 + stream.channels // 3)
        if self.default:
            stream.disposition = Disposition.default
        return self._encode(stream)

    def _encode(self, stream):
        columns = np.atleast_2d(self.samples).T.astype(np.float32)
        columns = soxr.resample(columns, RATE, self.rate)
        columns = np.broadcast_to(columns, (len(columns), stream.channels))
        frame = av.AudioFrame.from_ndarray(columns.reshape(1, -1).copy(), "flt", self.layout)
        frame.sample_rate, frame.time_base = self.rate, Fraction(1, self.rate)
        frame.pts = round(self.start * self.rate)
        for packet in stream.encode(frame) + stream.encode(None):
            if not self.gap[0] < packet.pts * packet.time_base < self.gap[1]:
                yield packet


def write(path, *tracks, options=None, metadata=None):
    """Each track is a Video, an Audio, or a file whose picture is copied as it is."""
    with av.open(str(path), "w", container_options=options or {}) as file:
        file.metadata.update(metadata or {})
        sources = [
            _copied(file, track, "video") if isinstance(track, Path) else track.add_to(file)
            for track in tracks
        ]
        # Under root, SVT-AV1 gives the calling thread real-time priority, which every process
        # started from it would inherit. So encode on a thread that ends here.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(_mux, file, sources).result()
    return path


def copy(source, path, options=None, skip=0.0):
    """Without encoding. What `skip` cuts from the start stays in the file, hidden."""
    with av.open(str(path), "w", container_options=options or {}) as file:
        _mux(file, [_copied(file, source, media, skip) for media in ("video", "audio")])
    return path


def _mux(file, sources):
    packets = list(chain(*sources))
    file.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))


def _copied(file, source, media, skip=0.0):
    with av.open(str(source)) as original:
        (old,) = original.streams.get({media: 0})
        stream = file.add_stream_from_template(old)
        packets = [packet for packet in original.demux(old) if packet.size]
        shift = round(skip / old.time_base)
    for packet in packets:
        packet.stream, packet.pts, packet.dts = stream, packet.pts - shift, packet.dts - shift
    return packets


def frames_of(source):
    with av.open(str(source)) as file:
        yield from file.decode(video=0)


def frames_from(pictures, rate):
    scaler = av.video.reformatter.VideoReformatter()
    for index, picture in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture))
        frame.pts, frame.time_base = index, Fraction(1, rate)
        yield scaler.reformat(
            frame, format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG", threads=1
        )


def filtered(frames, chain_text):
    """Through a chain of FFmpeg filters, written as on its command line."""
    frames = iter(frames)
    first = next(frames)
    graph = av.filter.Graph()
    source = graph.add(
        "buffer",
        video_size=f"{first.width}x{first.height}",
        pix_fmt=first.format.name,
        time_base=str(first.time_base),
        colorspace=str(first.colorspace),
        range=str(first.color_range),
    )
    steps = [graph.add(*step.split("=", 1)) for step in chain_text.split(",")]
    graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
    for frame in chain([first], frames):
        graph.vpush(frame)
        yield graph.vpull()


@cache
def voice_of(source):
    with av.open(str(source)) as file:
        frames = list(file.decode(audio=0))
    voice = np.concatenate([frame.to_ndarray().mean(axis=0) for frame in frames])
    return soxr.resample(voice, frames[0].sample_rate, RATE)


def noise(like):
    return np.random.default_rng(0).normal(0, 0.05, len(like))


def music(like):
    """Plucked chords, two a second."""
    time = np.arange(len(like)) / RATE
    roots = 220 * 2 ** (np.array([0, 5, 7, 3])[(2 * time).astype(int) % 4] / 12)
    notes = sum(
        np.sin(2 * np.pi * roots * step * overtone * time) / overtone
        for step in (1, 1.26, 1.5)
        for overtone in (1, 2, 3)
    )
    return 0.08 * notes * np.exp(-4 * (time % 0.5))


def to_hdr(frames, transfer):
    """An ordinary picture placed in BT.2100, with its white at 203 nits."""
    steps = np.linspace(0, 1, 52)
    signal = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], -1).reshape(-1, 3)
    wide = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    nits = 203 * signal**2.4 @ np.transpose(wide) + 1e-9
    if transfer == "pq":
        power = (nits / 10000) ** 0.1593017578125
        coded = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = nits / 1000 * (nits / 1000 @ [[0.2627], [0.6780], [0.0593]]) ** (-0.2 / 1.2)
        high = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
        coded = np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)
    table = ImageFilter.Color3DLUT(52, coded.astype(np.float32))
    for frame in frames:
        mapped = av.VideoFrame.from_image(frame.to_image().filter(table))
        mapped = mapped.reformat(
            format="yuv420p10le", dst_colorspace="BT2020", dst_color_range="MPEG"
        )
        mapped.pts, mapped.time_base = frame.pts, frame.time_base
        mapped.duration = frame.duration
        mapped.color_primaries, mapped.color_trc = 9, {"pq": 16, "hlg": 18}[transfer]
        yield mapped
