"""A decoded frame as a viewer sees it: upright, square-pixelled, progressive, ordinary RGB."""

import math

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import ColorPrimaries, Interpolation, VideoReformatter

from thinslice.core.traits import Pixels
from thinslice.media.hdr import HLG, PQ, tone_map

MAX_PIXELS = 4096 * 2160  # anything larger is scaled down to this
MAX_STRETCH = 4.0  # a pixel shape beyond this is a broken header
EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
# FFmpeg's numbers for RGB, BT.709, unspecified, FCC, BT.601 (two), SMPTE 240M and BT.2020.
KNOWN_MATRICES = (0, 1, 2, 4, 5, 6, 7, 9)
PLAIN_LUMA = ("yuv420p", "yuvj420p", "yuv420p10le")


class Frame:
    """Converted only as far as it is used. `pixel_shape` is a stored pixel's width over height."""

    def __init__(self, frame: av.VideoFrame, pixel_shape: float, scaler: VideoReformatter) -> None:
        self._frame, self._scaler = frame, scaler
        # frame.side_data would make a reference cycle, which keeps whole frames in memory.
        matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
        turn = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]] if matrix else (1, 0, 0, 1)
        self._turn = tuple(map(int, turn))
        self._size = width, height = _shown_size(frame.width, frame.height, pixel_shape)
        width, height = (height, width) if abs(turn[1]) > abs(turn[0]) else (width, height)
        self.aspect, self.height, self.pixels = width / height, height, frame.width * frame.height
        self._halvings: list[Pixels] = []
        if frame.colorspace not in KNOWN_MATRICES:
            frame.colorspace = 2

    def picture(self) -> Pixels:
        frame = self._frame
        transfer, wide_gamut = frame.color_trc, frame.color_primaries != ColorPrimaries.BT709
        if frame.interlaced_frame:
            frame = _deinterlace(frame)
        # An untagged frame is read as BT.601 at any size, so that resizing keeps a clip's colours.
        rgb = self._scaler.reformat(frame, *self._size, "rgb24", interpolation=EXACT, threads=1)
        picture = rgb.to_ndarray().astype(np.uint8, copy=False)
        if transfer in (HLG, PQ):
            picture = tone_map(picture, transfer, wide_gamut)
        return np.ascontiguousarray(_upright(picture, *self._turn))

    def grey(self, height: float) -> Pixels:
        """Brightness alone, which is nearly free; halved for as long as it stays this high."""
        levels = self._halvings = self._halvings or [self._luma()]
        halvings = max(0, int(math.log2(min(self.height / height, *self._size))))
        while len(levels) <= halvings:
            rows, columns = (side // 2 for side in levels[-1].shape)
            even = levels[-1][: 2 * rows, : 2 * columns]
            levels.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        return _upright(levels[halvings], *self._turn)

    def _luma(self) -> Pixels:
        """Not yet upright, but with square pixels."""
        frame, pixel = self._frame, "u1"
        if frame.format.name not in PLAIN_LUMA or frame.planes[0].line_size < 0:
            frame = VideoReformatter().reformat(frame, format="gray", threads=1)
        elif frame.format.name == "yuv420p10le":
            pixel = "<u2"
        plane = frame.planes[0]
        values = np.frombuffer(plane, pixel)  # type: ignore[call-overload]
        rows = values.reshape(plane.height, -1)[:, : plane.width]
        rows = rows if pixel == "u1" else cv2.convertScaleAbs(rows, alpha=0.25)
        return rows if rows.shape[::-1] == self._size else cv2.resize(rows, self._size)


def _shown_size(width: float, height: float, pixel_shape: float) -> tuple[int, int]:
    if 1 / MAX_STRETCH <= pixel_shape <= MAX_STRETCH:
        width, height = width * max(1, pixel_shape), height / min(1, pixel_shape)
    scale = min(1, math.sqrt(MAX_PIXELS / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def _upright(picture: Pixels, a: int, b: int, c: int, d: int) -> Pixels:
    """The display matrix takes x, y to a x + c y, b x + d y."""
    if abs(b) > abs(a):
        picture, a, d = picture.swapaxes(0, 1), c, b
    return picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


def _deinterlace(frame: av.VideoFrame) -> av.VideoFrame:
    """Given one frame, yadif redraws the second field where it combs, and keeps it elsewhere."""
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base="1/1",
        colorspace=str(frame.colorspace),
        range=str(frame.color_range),
    )
    graph.link_nodes(source, graph.add("yadif"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()
