"""The frames on show at given moments, for as little decoding as they allow."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import BinaryIO

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from thinslice.core.cores import usable_cores
from thinslice.core.limits import Limits
from thinslice.core.traits import Floats
from thinslice.media import refusals
from thinslice.media.container import open_container, packets
from thinslice.media.picture import Frame
from thinslice.media.survey import Progress, Track

Frames = Generator[Frame | None]

NEAR = 0.5  # seconds; a frame this close may stand in for one that doesn't decode
ROUNDING = 0.002  # containers round times differently, and a moment may fall just on a frame
TRAIL = 2  # packets decoded after a wanted one, which may be half a frame or an invisible one
# HEVC calls a frame unreferenced even when a higher temporal layer refers to it.
LEAD = {"hevc": 8}
# These can change their parameters at any key frame, so they must be shown each one.
IN_BAND_PARAMETERS = ("h264", "hevc")
PIXEL_RATE = 1280 * 720 * 30  # a second; one thread decodes this while the encoders do their work
BATCH_PIXELS, BATCHES = 4e6, 4  # how much is decoded ahead
# Deblocking H.264's B-frames takes a tenth of the time, and moves scores no more than int8 does.
SHORT_CUTS = {"h264": {"skip_loop_filter": "bidir"}}


def frames_at(
    file: BinaryIO,
    track: Track,
    moments: Sequence[float],
    limits: Limits,
    progress: Progress,
    skip: bool = True,
    exact: bool = True,
) -> Frames:
    """One frame for each moment, in order; None where the video is too damaged to give one.

    With `skip`, packets that no wanted frame depends on are read but not decoded. That is nearly
    as fast as seeking, and works without an index or an orderly clock.
    """
    wanted = _on_show(track, moments)
    waiting = deque(track.times[wanted])
    scaler = VideoReformatter()
    with open_container(file) as container:
        stream = container.streams[track.index]
        assert isinstance(stream, av.VideoStream)
        declared_shape = stream.sample_aspect_ratio
        lead = LEAD.get(stream.codec_context.name, 0)
        plan = _plan(track, wanted, lead) | (not skip)
        stream.codec_context.thread_count = _threads(stream, track)
        stream.codec_context.options = (
            {} if exact else SHORT_CUTS.get(stream.codec_context.name, {})
        )
        for time, frame in _decode(stream, track, plan, limits, progress):
            shown = None
            while waiting and waiting[0] <= time:
                if time - waiting.popleft() > NEAR:
                    yield None
                    continue
                if shown is None:
                    shape = declared_shape or stream.codec_context.sample_aspect_ratio or 1
                    shown = Frame(frame, float(shape), scaler)
                yield shown
            if not waiting:
                return
    yield from (None for _ in waiting)


@contextmanager
def decoded_ahead(frames: Frames) -> Iterator[Iterator[Frame | None]]:
    """The same frames, decoded on another thread that begins at once."""

    def batch() -> list[Frame | None]:
        taken, pixels = [], 0
        for frame in frames:
            taken.append(frame)
            if (pixels := pixels + (frame.pixels if frame else 0)) >= BATCH_PIXELS:
                break
        return taken

    def in_order() -> Iterator[Frame | None]:
        while taken := coming.popleft().result():
            coming.append(thread.submit(batch))
            yield from taken

    with closing(frames), ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(batch) for _ in range(BATCHES))
        yield in_order()


def cheap_moments(track: Track, moments: Floats, tolerance: float) -> Floats:
    """Each moment, or the time of the nearest frame within `tolerance` that is decoded anyway,
    because others refer to it. Most files then need only half of their frames decoded."""
    times = np.sort(track.times[_references(track) & ~track.hidden])
    if not len(times):
        return moments
    after = np.searchsorted(times, moments).clip(0, len(times) - 1)
    around = times[np.stack([(after - 1).clip(0), after])]
    nearest = np.take_along_axis(around, np.abs(around - moments).argmin(0)[None], 0)[0]
    return np.where(np.abs(nearest - moments) <= tolerance, nearest, moments)


def _threads(stream: av.VideoStream, track: Track) -> int:
    """Threads cost more in all, so a small machine uses them only where it would wait for one."""
    rate = stream.width * stream.height * len(track.times) / max(1, float(np.ptp(track.times)))
    cores = usable_cores()
    return min(4, cores, max(1, cores // 4, round(rate / PIXEL_RATE)))


def _references(track: Track) -> NDArray[np.bool_]:
    """Frames that others must refer to: those stored before one that is shown earlier."""
    earliest_later = np.minimum.accumulate(np.append(track.times[1:], np.inf)[::-1])[::-1]
    return track.key | (earliest_later < track.times)


def _on_show(track: Track, moments: Sequence[float]) -> NDArray[np.intp]:
    """The packet that holds the frame on show at each moment."""
    shown = np.flatnonzero(~track.hidden)
    decodable = shown[shown >= track.key.argmax()]  # a recording may start between key frames
    shown = decodable if len(decodable) else shown
    shown = shown[np.argsort(track.times[shown], kind="stable")]
    after = np.searchsorted(track.times[shown], np.add(moments, ROUNDING))
    return shown[(after - 1).clip(0)]


def _plan(track: Track, wanted: NDArray[np.intp], lead: int) -> NDArray[np.bool_]:
    """Which packets to decode at all, and which of them even if no other frame refers to them."""
    needed, in_full = plan = np.zeros((2, len(track.times)), bool)
    keys, references = np.flatnonzero(track.key), _references(track)
    for index in wanted:
        # A frame can be stored after a key frame and shown before it: then it needs the last one.
        earlier = keys[: np.searchsorted(keys, index, "right")][-2:]
        earlier = earlier[track.times[earlier] <= track.times[index]]
        needed[earlier[-1] if len(earlier) else 0 : index + 1] = True
        trail = slice(index + 1, index + 1 + TRAIL)
        needed[trail] |= ~track.key[trail]
        in_full[max(0, index - lead) : index + 1 if references[index] else trail.stop] = True
    return plan


def _decode(
    stream: av.VideoStream,
    track: Track,
    plan: NDArray[np.bool_],
    limits: Limits,
    progress: Progress,
) -> Iterator[tuple[float, av.VideoFrame]]:
    """Frames in the order shown, each with its time."""
    decoder = stream.codec_context
    decoder.thread_type = av.codec.context.ThreadType.AUTO
    # Twice the limit leaves room for padding, and stops a huge frame before it is allocated.
    decoder.options = decoder.options | {"max_pixels": str(min(2 * limits.max_pixels, 2**31 - 1))}
    try:
        decoder.open()
    except av.FFmpegError:
        refusals.rule_out_memory()
        raise refusals.undecodable() from None
    needed, in_full = plan
    running = True  # whether the last packet was decoded
    anchored = True  # a packet marked as a key frame may not be one: only the decoder knows

    def feed(packet: av.Packet | None) -> Iterator[tuple[float, av.VideoFrame]]:
        nonlocal anchored
        had_size = bool(decoder.width)
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            refusals.rule_out_memory()
            frames = []
        # FFmpeg zeroes the size when it turns a frame down for being over max_pixels.
        sizes = [decoder.width * decoder.height, *(each.width * each.height for each in frames)]
        if max(sizes) > limits.max_pixels or (had_size and not decoder.width):
            raise refusals.too_many_pixels(limits)
        for frame in frames:
            anchored = anchored or frame.key_frame
            if anchored and frame.pts is not None and 0 <= frame.pts < len(track.times):
                yield track.times[frame.pts], frame

    container = stream.container
    assert isinstance(container, av.container.InputContainer)
    own = (packet for packet in packets(container) if packet.stream_index == track.index)
    for index, packet in zip(range(len(needed)), own, strict=False):
        progress()
        packet.pts = packet.dts = index  # each frame comes out with its packet's number
        if needed[index]:
            decoder.skip_frame = "DEFAULT" if in_full[index] else "NONREF"
            anchored, running = anchored and running, True
            yield from feed(packet)
            continue
        if running:
            yield from feed(None)
            decoder.flush_buffers()
            running = False
        if track.key[index] and decoder.name in IN_BAND_PARAMETERS:
            decoder.skip_frame = "ALL"
            yield from feed(packet)
    yield from feed(None)
