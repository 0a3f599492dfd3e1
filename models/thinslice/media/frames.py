"""The frames on show at given moments, for as little decoding as they allow."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import BinaryIO

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from thinslice.core.cores import usable_cores
from thinslice.core.limits import Limits
from thinslice.media import refusals
from thinslice.media.container import open_container, packets
from thinslice.media.picture import Frame
from thinslice.media.survey import Progress, Track

NEAR = 0.5  # seconds; a frame this close may stand in for one that doesn't decode
ROUNDING = 0.002  # containers round times differently, and a moment may fall just on a frame
TRAIL = 2  # packets decoded after a wanted one, which may be half a frame or an invisible one
# HEVC calls a frame unreferenced even when a higher temporal layer refers to it.
LEAD = {"hevc": 8}
# These can change their parameters at any key frame, so they must be shown each one.
IN_BAND_PARAMETERS = ("h264", "hevc")
THREADS = min(4, max(1, usable_cores() // 4))  # the encoders need the cores more
# Deblocking H.264's B-frames takes a tenth of the time, and moves scores no more than int8 does.
SHORT_CUTS = {"h264": {"skip_loop_filter": "bidir"}}


def frames_at(
    file: BinaryIO,
    track: Track,
    moments: Sequence[float],
    limits: Limits,
    progress: Progress,
    skip: bool = True,
    optional: Collection[float] = (),
    still_wanted: Callable[[], bool] = lambda: True,
    exact: bool = True,
) -> Iterator[Frame | None]:
    """One frame for each moment, in order; None where the video is too damaged to give one.

    With `skip`, packets that no wanted frame depends on are read but not decoded. That is nearly
    as fast as seeking, and works without an index or an orderly clock.

    `still_wanted` is asked at each key frame. While it says no, nothing is decoded for the sake of
    the moments in `optional`, and they may give None.
    """
    wanted = _on_show(track, moments)
    required = np.array([moment not in optional for moment in moments])
    waiting = deque(zip(track.times[wanted], required, strict=True))
    scaler = VideoReformatter()
    with open_container(file) as container:
        stream = container.streams[track.index]
        assert isinstance(stream, av.VideoStream)
        declared_shape = stream.sample_aspect_ratio
        lead = LEAD.get(stream.codec_context.name, 0)
        plans = [_plan(track, each, lead) for each in (wanted[required], wanted)]
        if not skip:
            plans = [np.ones_like(plans[0])] * 2
        stream.codec_context.thread_count = THREADS
        stream.codec_context.options = (
            {} if exact else SHORT_CUTS.get(stream.codec_context.name, {})
        )
        frames = _decode(stream, track, lambda: plans[still_wanted()], limits, progress)
        for time, frame in frames:
            shown = None
            while waiting and waiting[0][0] <= time:
                due, may_stand_in = waiting.popleft()
                if time - due > NEAR * may_stand_in:
                    yield None
                    continue
                if shown is None:
                    shape = declared_shape or stream.codec_context.sample_aspect_ratio or 1
                    shown = Frame(frame, float(shape), scaler)
                yield shown
            if not waiting:
                return
    yield from (None for _ in waiting)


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
    keys = np.flatnonzero(track.key)
    for index in wanted:
        # A frame can be stored after a key frame and shown before it: then it needs the last one.
        earlier = keys[: np.searchsorted(keys, index, "right")][-2:]
        earlier = earlier[track.times[earlier] <= track.times[index]]
        needed[earlier[-1] if len(earlier) else 0 : index + 1] = True
        trail = slice(index + 1, index + 1 + TRAIL)
        needed[trail] |= ~track.key[trail]
        in_full[max(0, index - lead) : trail.stop] = True
    return plan


def _decode(
    stream: av.VideoStream,
    track: Track,
    plan: Callable[[], NDArray[np.bool_]],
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
    needed, in_full = plan()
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
        if track.key[index]:
            needed, in_full = plan()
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
