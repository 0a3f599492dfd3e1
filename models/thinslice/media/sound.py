"""A file's sound, as one channel on the picture's timeline."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
import soxr
from numpy.typing import NDArray

from thinslice.core.limits import Limits
from thinslice.core.traits import Floats
from thinslice.media import refusals
from thinslice.media.container import open_container, open_file, packets
from thinslice.media.downmix import differ, downmix, levels
from thinslice.media.survey import OVERHANG, Progress, Survey, Track, survey
from thinslice.media.timeline import Span, length
from thinslice.media.voice_activity import speech_spans

RATE = 22050
BLOCK_SECONDS = 5.0  # downmixed together
# Timestamps jitter. Sound is moved only when it is this many seconds from where they say.
GAP, OVERLAP = 0.05, 0.2
SILENT = 1e-3  # a track that never passes this gives way to the next
SPEECH_SECONDS = 1.0
MAX_TRACKS = 8
BROADCAST_CODECS = ("eac3", "mp2", "mp3", "aac")  # a transport stream can switch among these
LOUDEST = 16.0  # floating-point sound may pass 1, but not by this much

Mix = Callable[[Floats, int], Floats]  # from a block's channels and their rate to one channel


@dataclass(frozen=True)
class Sound:
    """Sample 0 is at the first frame. It spans the footage, and may outlast it by two seconds."""

    samples: NDArray[np.float32]  # mono, at RATE; zeros before a late start and in gaps

    @cached_property
    def speech(self) -> list[Span]:
        return speech_spans(self.samples, RATE)

    def moved(self, seconds: float) -> "Sound":
        """That much later, or earlier if it is negative. What passes either end is lost."""
        shift = round(abs(seconds) * RATE)
        first = 0 if seconds > 0 else 2 * shift
        return Sound(np.pad(self.samples, shift)[first:][: len(self.samples)])


def read_sound(path: Path, limits: Limits, progress: Progress = lambda: None) -> Sound | None:
    """The likeliest of the file's `voices`; None when no track decodes."""
    with open_file(path) as file:
        return next(iter(voices(file, survey(file, limits, progress), limits, progress)), None)


def voices(file: BinaryIO, found: Survey, limits: Limits, progress: Progress) -> list[Sound]:
    """The tracks that hold speech, the default first. If none does, the first with any sound.
    Stereo channels that hold different speech are tracks of their own."""

    def read(track: Track, mix: Mix) -> Sound | None:
        samples = _assemble(_frames(file, track, progress), found.duration, limits, mix)
        return None if samples is None else Sound(samples)

    sounds: list[Sound] = []
    for track in found.sounds[:MAX_TRACKS]:
        if not (sound := read(track, mix := _Downmix())):
            continue
        sides = [read(track, _side(index)) for index in (0, -1) if mix.channels_differ()]
        spoken = [side for side in sides if side and has_speech(side)]
        sounds += spoken if len(spoken) > 1 else [sound]
    if len(sounds) < 2:
        return sounds
    loudest = max(sounds, key=lambda each: min(SILENT, float(np.ptp(each.samples)) / 2))
    return [sound for sound in sounds if has_speech(sound)] or [loudest]


class _Downmix:
    """Mixes each block, and notes how loud the two sides of stereo blocks are."""

    def __init__(self) -> None:
        self._levels: list[Floats] = [np.zeros((2, 0))]

    def __call__(self, channels: Floats, rate: int) -> Floats:
        if len(channels) == 2:
            self._levels.append(levels(channels, rate))
        return downmix(channels)

    def channels_differ(self) -> bool:
        return differ(np.hstack(self._levels))


def _side(index: int) -> Mix:
    return lambda channels, _: channels[index]


def has_speech(sound: Sound) -> bool:
    return length(sound.speech) >= SPEECH_SECONDS


def _frames(file: BinaryIO, track: Track, progress: Progress) -> Iterator[av.AudioFrame]:
    with open_container(file) as container:
        stream = container.streams[track.index]
        assert isinstance(stream, av.AudioStream)
        decoder, tick = stream.codec_context, float(stream.time_base or 1)
        own = (packet for packet in packets(container) if packet.stream_index == track.index)
        for packet, time in zip(own, track.times, strict=False):
            progress()
            packet.pts = packet.dts = round(time / tick)
            frames = _decode(decoder, packet)
            if frames is None and container.format.name == "mpegts":
                for name in BROADCAST_CODECS:
                    other = av.CodecContext.create(name, "r")
                    assert isinstance(other, av.AudioCodecContext)
                    if frames := _decode(other, packet):
                        decoder = other
                        break
            yield from frames or ()  # a damaged packet leaves a gap
        yield from _decode(decoder, None) or ()


def _decode(decoder: av.AudioCodecContext, packet: av.Packet | None) -> list[av.AudioFrame] | None:
    try:
        return decoder.decode(packet)
    except av.FFmpegError:
        refusals.rule_out_memory()
        return None


def _assemble(
    frames: Iterator[av.AudioFrame], duration: float, limits: Limits, mix: Mix
) -> NDArray[np.float32] | None:
    canvas = np.zeros(round((duration + OVERHANG) * RATE), np.float32)
    run, decoded = None, 0.0
    for frame in frames:
        if not frame.samples or frame.sample_rate <= 0:
            continue
        decoded += frame.samples / frame.sample_rate
        if decoded > limits.max_seconds + 2 * OVERHANG:
            raise refusals.too_long(limits)
        expected = run.end if run else 0.0
        time = expected if frame.time is None else frame.time
        form = frame.sample_rate, frame.format.name, frame.layout.name
        if not run or run.form != form or not -OVERLAP < time - expected < GAP:
            if run:
                run.write(last=True)
            run = _Run(canvas, time, form, mix)
        run.add(frame)
    if not run:
        return None
    run.write(last=True)
    return canvas[: max(1, round(max(duration, run.end) * RATE))]


class _Run:
    """Unbroken sound in one format, written onto the canvas a block at a time."""

    def __init__(self, canvas: Floats, start: float, form: tuple[int, str, str], mix: Mix) -> None:
        self.form, self.end, self._mix = form, start, mix
        self._canvas, self._position = canvas, round(start * RATE)
        self._resampler = soxr.ResampleStream(form[0], RATE, 1)
        self._waiting = av.AudioFifo()
        self._written = start

    def add(self, frame: av.AudioFrame) -> None:
        if self.end - self._written >= BLOCK_SECONDS:
            self.write(last=False)
        frame.pts = None  # the queue would refuse times that jitter
        self._waiting.write(frame)
        self.end += frame.samples / frame.sample_rate

    def write(self, last: bool) -> None:
        block = self._waiting.read()
        assert block
        values = block.to_ndarray()
        values = values if block.format.is_planar else values.reshape(block.samples, -1).T
        wanted = [n for n, channel in enumerate(block.layout.channels) if channel.name != "LFE"]
        channels = _as_float(values[wanted or [0]])
        mixed = np.ascontiguousarray(self._mix(channels, block.sample_rate))
        mono = self._resampler.resample_chunk(mixed, last)
        start, end = max(0, self._position), min(len(self._canvas), self._position + len(mono))
        if start < end:
            self._canvas[start:end] = mono[start - self._position : end - self._position]
        self._position += len(mono)
        self._written = self.end


def _as_float(values: np.ndarray) -> Floats:
    if values.dtype.kind == "f":
        return np.nan_to_num(values).clip(-LOUDEST, LOUDEST).astype(np.float32)
    scaled = values.astype(np.float32) / np.float32(2.0 ** (8 * values.itemsize - 1))
    return scaled - 1 if values.dtype.kind == "u" else scaled
