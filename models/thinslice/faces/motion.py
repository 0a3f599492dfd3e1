"""A face from one frame to the next, with the movement of the head and the camera taken out."""

import math
from typing import NamedTuple, Self

import cv2
import numpy as np

from thinslice.core.traits import Floats
from thinslice.faces.face import Face, rotation
from thinslice.faces.search import surroundings
from thinslice.media.picture import Frame

# A chip is a small, level, grey cut of a face. Lip models are trained on chips of this shape.
FACE_PIXELS, CHIP_WIDTH, CHIP_HEIGHT, EYE_ROW = 40, 36, 48, 12
NOSE_ROW = 26  # the face above this row moves with the skull
BLUR = 0.83  # a chip's, as a variance in its pixels; it hides resampling and compression
HEAD_MARGIN = 20  # chip pixels round a chip, in which the face is looked for in the next frame
ITERATIONS = 6

ROWS = (np.arange(CHIP_HEIGHT)[:, None] - EYE_ROW + 0.5).astype(np.float32)
COLUMNS = (np.arange(CHIP_WIDTH) - CHIP_WIDTH / 2 + 0.5).astype(np.float32)
_DAMPING = np.diag([1, 1, 1e3, 1e3, 1])


class Pose(NamedTuple):
    """Where a chip lies in a frame: its point `p` is at `eyes + p * zoom`, in frame heights."""

    eyes: complex
    zoom: complex

    @classmethod
    def of(cls, face: Face) -> Self:
        return cls(face.eyes, rotation(face.turn) * face.size / FACE_PIXELS)


class Patch:
    """A face's surroundings in one frame, from which chips are cut."""

    def __init__(self, frame: Frame, face: Face) -> None:
        part, self._origin, self._height = surroundings(frame, face, FACE_PIXELS)
        # Halving the frame and cutting the chip each add a little blur of their own.
        variance = BLUR * (face.size * self._height / FACE_PIXELS) ** 2 - 0.25
        sigma = math.sqrt(max(0.1, variance))
        values = part.astype(np.float32) if part.size else np.zeros((1, 1), np.float32)
        self._values = cv2.GaussianBlur(values, (2 * math.ceil(2 * sigma) + 1,) * 2, sigma)

    def chip(self, pose: Pose) -> Floats:
        return self._cut(pose, 0, 1)

    def head(self, pose: Pose) -> Floats:
        """The chip with `HEAD_MARGIN` round it, at half its resolution."""
        return self._cut(pose, HEAD_MARGIN, 2)

    def _cut(self, pose: Pose, margin: int, step: int) -> Floats:
        first = complex(COLUMNS[0] - margin, ROWS[0, 0] - margin)
        # OpenCV counts from the middle of the first pixel.
        start = (pose.eyes + first * pose.zoom) * self._height - self._origin - (0.5 + 0.5j)
        across = pose.zoom * self._height * step
        matrix = [[across.real, -across.imag, start.real], [across.imag, across.real, start.imag]]
        size = (CHIP_WIDTH + 2 * margin) // step, (CHIP_HEIGHT + 2 * margin) // step
        how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self._values, np.array(matrix), size, None, how, cv2.BORDER_REPLICATE)


def align(chip: Floats, patch: Patch, pose: Pose) -> tuple[Pose, Floats] | None:
    """Where in `patch`, near `pose`, the chip's upper face fits best, and the chip cut there.

    This is the inverse compositional form of Lucas and Kanade's method, with gain and offset.
    """
    found = patch.chip(pose)
    if correlation(chip, found) < 0.9:  # too far for the method, which follows slopes
        fits = cv2.matchTemplate(patch.head(pose), chip[::2, ::2], cv2.TM_CCOEFF_NORMED)
        shift = 2 * complex(*cv2.minMaxLoc(fits)[3]) - HEAD_MARGIN * (1 + 1j)
        found = patch.chip(pose := Pose(pose.eyes + pose.zoom * shift, pose.zoom))
    upper, rows = chip[:NOSE_ROW], ROWS[:NOSE_ROW]
    across, down = slopes(upper)
    outward, around = across * COLUMNS + down * rows, down * COLUMNS - across * rows
    changes = np.array([across, down, outward, around, upper]).reshape(5, -1)
    changes -= changes.sum(1, keepdims=True) / changes.shape[1]
    solver = np.linalg.inv(changes @ changes.T + _DAMPING).astype(np.float32) @ changes
    for _ in range(ITERATIONS):
        x, y, grow, turn, gain = (solver @ found[:NOSE_ROW].ravel()).tolist()
        if gain < 0.1 or abs(complex(grow, turn)) > 0.3 * gain or math.hypot(x, y) > 20 * gain:
            return None  # it has run away
        shift, zoom = complex(x, y) / gain, pose.zoom / (1 + complex(grow, turn) / gain)
        found = patch.chip(pose := Pose(pose.eyes - zoom * shift, zoom))
        if abs(shift) < 0.1:
            break
    return pose, found


def slopes(chips: Floats) -> tuple[Floats, Floats]:
    """Across and down, of one chip or of a stack of them."""
    rows, border = chips.reshape(-1, CHIP_WIDTH), cv2.BORDER_REPLICATE
    across, down = (
        cv2.Sobel(rows, -1, x, 1 - x, None, 1, 0.5, 0, border).reshape(chips.shape) for x in (1, 0)
    )
    down[..., 0, :], down[..., -1, :] = down[..., 1, :], down[..., -2, :]
    return across, down


def correlation(one: np.ndarray, other: np.ndarray) -> float:
    both = np.array([one, other], np.float32).reshape(2, -1)
    both -= both.sum(1, keepdims=True) / one.size
    (first, shared), (_, second) = (both @ both.T).tolist()
    return shared / (math.sqrt(first * second) + 1e-6)
