"""A face from one frame to the next, with the movement of the head and the camera taken out."""

import cmath
import math
from dataclasses import dataclass, replace

import dlib
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from thinslice.core.traits import Floats, Pixels
from thinslice.faces.detect import Face
from thinslice.faces.upright import TILTED
from thinslice.media.picture import Frame, Grey

# A patch is the face's surroundings, and a chip the face itself. Both have 40 pixels to a face.
FACE_PIXELS, PATCH_SIDE = 40, 112
CHIP_WIDTH, CHIP_HEIGHT, EYE_ROW = 36, 48, 12
NOSE_ROW = 26  # the face above this row moves with the skull
COARSE = 4  # the first search is at this many pixels to a cell,
REACH = 4  # and this many cells each way
STEPS = 6
BARELY_MOVED = 0.9  # chips that correlate this well need no first search
SAME_FACE = 0.7  # chips that correlate less than this are across a cut, or hidden

_CHIP = dlib.chip_dims(CHIP_HEIGHT, CHIP_WIDTH)
_ROWS = np.arange(CHIP_HEIGHT)[:, None] - EYE_ROW + 0.5
_COLUMNS = np.arange(CHIP_WIDTH) - CHIP_WIDTH / 2 + 0.5
_DAMPING = np.diag([1, 1, 1e3, 1e3, 1])


def cut_patch(frame: Frame | Grey, face: Face) -> Pixels:
    """Level, and with the face's centre in its middle. `face` is in frame heights."""
    if abs(face.roll - face.turn) > TILTED:
        face = replace(face, turn=face.roll)
    height, width = frame.luma.shape
    side = PATCH_SIDE if abs(face.turn) % 90 == 0 else 3 * PATCH_SIDE // 2
    reach, across = face.size * side / FACE_PIXELS / 2, width / frame.aspect
    x, y = face.centre.real, face.centre.imag
    box = (x - reach) * across, (y - reach) * height, (x + reach) * across, (y + reach) * height
    left, top, right, bottom = *map(math.floor, box[:2]), *map(math.ceil, box[2:])
    seen = frame.luma[max(0, top) : max(0, bottom), max(0, left) : max(0, right)]
    part = np.zeros((bottom - top, right - left), np.uint8)  # beyond the frame's edge is black
    part[max(0, -top) :, max(0, -left) :][: len(seen), : seen.shape[1]] = seen
    box = box[0] - left, box[1] - top, box[2] - left, box[3] - top
    patch = Image.fromarray(part).resize((side, side), Image.Resampling.BILINEAR, box, 1.5)
    margin = (side - PATCH_SIDE) // 2
    level = np.asarray(patch.rotate(face.turn, Image.Resampling.BILINEAR) if face.turn else patch)
    return level[margin : margin + PATCH_SIDE, margin : margin + PATCH_SIDE]


@dataclass(frozen=True)
class Pose:
    """Where a chip lies in a patch: its point `p` is at `eyes + p * zoom`."""

    eyes: complex = complex(PATCH_SIDE / 2, PATCH_SIDE / 2 - 0.2 * FACE_PIXELS)
    zoom: complex = 1

    def chip(self, patch: Floats) -> Floats:
        # dlib counts from the middle of the first pixel.
        middle = self.eyes + 1j * (CHIP_HEIGHT / 2 - EYE_ROW) * self.zoom - (0.5 + 0.5j)
        reach = abs(self.zoom) * complex(CHIP_WIDTH - 1, CHIP_HEIGHT - 1) / 2
        first, last = middle - reach, middle + reach
        box = dlib.drectangle(first.real, first.imag, last.real, last.imag)
        return dlib.extract_image_chip(patch, dlib.chip_details(box, _CHIP, cmath.phase(self.zoom)))


def smooth(patch: Pixels) -> Floats:
    """Blurred a little, so that resampling it and compression change it less."""
    values = patch.astype(np.float32)
    values[1:-1] = (values[:-2] + values[2:] + 2 * values[1:-1]) / 4
    values[:, 1:-1] = (values[:, :-2] + values[:, 2:] + 2 * values[:, 1:-1]) / 4
    return values


def align(chip: Floats, patch: Floats, pose: Pose, rows: int) -> tuple[Pose, Floats] | None:
    """Where in `patch`, near `pose`, the chip's first `rows` fit best, and the chip cut there.

    This is the inverse compositional form of Lucas and Kanade's method, with gain and offset.
    """
    found = pose.chip(patch)
    if correlation(chip, found) < BARELY_MOVED:
        pose = Pose(pose.eyes + _coarse_shift(chip, patch, pose), pose.zoom)
        found = pose.chip(patch)
    down, across = np.gradient(chip[:rows])
    outward = across * _COLUMNS + down * _ROWS[:rows]
    around = down * _COLUMNS - across * _ROWS[:rows]
    changes = np.array([across, down, outward, around, chip[:rows]]).reshape(5, -1)
    changes -= changes.sum(1, keepdims=True) / changes.shape[1]
    solver = np.linalg.inv(changes @ changes.T + _DAMPING) @ changes
    for _ in range(STEPS):
        x, y, grow, turn, gain = (solver @ found[:rows].ravel()).tolist()
        if gain < 0.1:
            return None
        shift, zoom = complex(x, y) / gain, pose.zoom / (1 + complex(grow, turn) / gain)
        if not 0.25 < abs(zoom) < 2 or abs(shift) > PATCH_SIDE:  # it has run away
            return None
        pose = Pose(pose.eyes - zoom * shift, zoom)
        found = pose.chip(patch)
        if abs(shift) < 0.05:
            break
    fits = 0.6 < abs(pose.zoom) < 1.6 and correlation(chip[:rows], found[:rows]) > SAME_FACE
    return (pose, found) if fits else None


def correlation(one: np.ndarray, other: np.ndarray) -> float:
    both = np.array([one, other], np.float32).reshape(2, -1)
    one, other = both - both.sum(1, keepdims=True) / one.size
    return float(one @ other) / (math.sqrt(float(one @ one) * float(other @ other)) + 1e-6)


def _coarse_shift(chip: Floats, patch: Floats, pose: Pose) -> complex:
    small = np.asarray(Image.fromarray(chip).reduce(COARSE))
    corner = pose.eyes - complex(CHIP_WIDTH / 2, EYE_ROW)
    left, top, margin = round(corner.real), round(corner.imag), REACH * COARSE
    box = left - margin, top - margin, left + CHIP_WIDTH + margin, top + CHIP_HEIGHT + margin
    around = np.asarray(Image.fromarray(patch).crop(box).reduce(COARSE))
    places = sliding_window_view(around, small.shape)
    errors = (places - small).var(axis=(2, 3))
    row, column = np.unravel_index(errors.argmin(), errors.shape)
    return COARSE * complex(column - REACH, row - REACH)
