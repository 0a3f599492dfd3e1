"""Faces in a video's frames. They are found in its brightness alone, and given in frame heights."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from thinslice.core.traits import Pixels
from thinslice.faces import detector
from thinslice.faces.face import Face, rotation, upright
from thinslice.faces.networks import WINDOW
from thinslice.faces.options import FaceOptions
from thinslice.media.picture import Frame

WHOLE_HEAD = 176  # pixels; the side of a cut that shows the CNN hair, ears and neck
CAMERA_FIT = cv2.MOTION_AFFINE, (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4)

Area = tuple[complex, complex]  # two corners


class Turned:
    """A picture, turned back so that a face with a roll of `turn` is upright."""

    def __init__(self, picture: Pixels, turn: float) -> None:
        self.image = Image.fromarray(picture).rotate(turn, Image.Resampling.BILINEAR, expand=True)
        self._turn = turn
        self._middles = complex(*picture.shape[1::-1]) / 2, complex(*self.image.size) / 2

    def inward(self, face: Face) -> Face:
        """A face of the original, in this picture."""
        return replace(_moved(face, *self._middles, -self._turn), turn=0.0)

    def outward(self, face: Face) -> Face:
        return replace(_moved(face, *self._middles[::-1], self._turn), turn=self._turn)


def sizes(frame: Frame, smallest: float, options: FaceOptions) -> list[float]:
    """The sizes of face to search for, from the largest down to a share of the shorter side. Each
    costs nearly as much as all those before it."""
    size, found = min(1, frame.aspect), []
    # A panorama is searched no more finely than a wide screen of its length.
    least = smallest * max(size, max(1, frame.aspect) / 2.4)
    while size >= max(least, options.fewest_face_pixels / frame.height):
        found.append(size)
        size /= detector.SCALE_STEP
    return found


def search(
    frame: Frame, size: float, turn: float, area: Area | None, options: FaceOptions
) -> list[Face]:
    """What may be faces of about this size and roll, in `area` or anywhere."""
    grey = frame.grey(WINDOW / size)
    height = len(grey)
    corners = area or (0j, complex(frame.aspect, 1))
    part, origin = cut(grey, *(corner * height for corner in corners))
    if min(part.shape) < size * height / 2:
        return []
    turned = Turned(equalised(part), turn)
    found = detector.faces_of_size(turned.image, size * height, -options.possible_face)
    return [turned.outward(face).shifted(origin).scaled(1 / height) for face in found]


def moving_area(
    one: Frame, other: Frame, known: Sequence[Face], options: FaceOptions
) -> Area | None:
    """Round all that moves between two frames, apart from the camera and the known faces. Their
    hair and bodies are not left out, since an inset with the speaker may lie over them."""
    height = 180
    shape = max(1, round(height * min(4, one.aspect))), height
    first, second = (
        cv2.resize(each.grey(height), shape, interpolation=cv2.INTER_AREA) for each in (one, other)
    )
    change = cv2.absdiff(first, second)
    with suppress(cv2.error):  # no movement of the camera leads from one frame to the other
        _, camera = cv2.findTransformECC(first, second, np.eye(2, 3, dtype=np.float32), *CAMERA_FIT)
        how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_TRANSPARENT
        steadied = cv2.warpAffine(second, camera, shape, first.copy(), *how)
        change = np.minimum(change, cv2.absdiff(first, steadied))
    moved = cv2.blur(change, (3, 3)) > options.moving_levels
    for face in known:
        x0, y0, x1, y1 = (max(0, round(side * height)) for side in face.box)
        moved[y0:y1, x0:x1] = False
    left, top, wide, high = (each / height for each in cv2.boundingRect(moved.astype(np.uint8)))
    if not wide:
        return None
    return complex(left - 0.1, top - 0.1), complex(left + wide + 0.1, top + high + 0.1)


def locate(frame: Frame, guess: Face, options: FaceOptions, thorough: bool = False) -> Face | None:
    """The face that is at about this place, size and turn, with its landmarks. A `thorough` look
    costs six times as much, and also finds faces that are turned away or of another size."""
    part, origin, height = surroundings(frame, guess, WINDOW)
    if not part.size:
        return None
    part, near = equalised(part), guess.scaled(height)
    how = ((-0.6, 0, 0.6), WHOLE_HEAD) if thorough else ((0,), detector.CLOSE_UP)
    if not (found := detector.find_near(part, near.shifted(-origin), *how)):
        return None
    face = detector.by_landmarks(part, found)
    if abs(face.yaw) > options.turned_away:  # the eyes' line is foreshortened
        face = replace(face, size=found.size, roll=found.turn)
    face = replace(face, turn=upright(face.roll, options.tilted))
    return face.shifted(origin).scaled(1 / height)


def surroundings(
    frame: Frame, face: Face, pixels: float, reach: float = 1.3
) -> tuple[Pixels, complex, int]:
    """The part of the frame within `reach` face sizes of a face, in which that has this many
    `pixels` or up to twice as many; the part's corner; and the frame's height at that scale."""
    grey = frame.grey(pixels / face.size)
    centre, half = face.centre * len(grey), reach * face.size * len(grey) * (1 + 1j)
    return *cut(grey, centre - half, centre + half), len(grey)


def equalised(grey: Pixels) -> Pixels:
    """With its levels spread out, since the CNN misses faces that are dark or washed out."""
    return cv2.createCLAHE(5, (1, 1)).apply(grey)


def cut(picture: Pixels, first: complex, last: complex) -> tuple[Pixels, complex]:
    """What lies between two corners, and where that begins."""
    left, top = max(0, round(first.real)), max(0, round(first.imag))
    part = picture[top : max(0, round(last.imag)), left : max(0, round(last.real))]
    return np.ascontiguousarray(part), complex(left, top)


def _moved(face: Face, source: complex, target: complex, turn: float) -> Face:
    return replace(face.at(target + (face.eyes - source) * rotation(turn)), roll=face.roll + turn)
