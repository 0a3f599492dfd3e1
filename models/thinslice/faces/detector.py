"""Faces in one picture: found by the CNN, and measured by five landmarks."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import dlib
import numpy as np
from PIL import Image

from thinslice.core.traits import Floats, Pixels
from thinslice.faces import networks
from thinslice.faces.face import Face, rotation
from thinslice.faces.networks import CHIP_SIDE, FIRST, STRIDE, WINDOW, face_scores
from thinslice.faces.weights import MEAN_COLOUR, dlib_weights

# The CNN finds faces of 70 to 100 pixels, so a picture is searched at sizes this far apart.
SCALE_STEP = 1.35
MARGIN = 11  # pixels of grey round a picture, as dlib gives it
CLOSE_UP = 112  # pixels; the side of the smallest cut in which a clear face is found
# How far apart the landmarks are in the median training face, in face sizes.
EYE_SPAN, NOSE_DROP = 0.575, 0.30
LANDMARK_SIZE = 128  # pixels; every face is measured at this size, whatever the video's


def find_faces(picture: Pixels, smallest: float) -> Iterator[Face]:
    """The upright faces of at least this many pixels, roughly placed. The largest come first, and
    cost least, so a caller who wants only one should stop there."""
    image, found = Image.fromarray(picture), list[Face]()
    size = smallest * math.sqrt(SCALE_STEP)
    levels = 1 + math.floor(math.log(1.2 * min(image.size) / size, SCALE_STEP))
    for level in reversed(range(levels)):
        for face in faces_of_size(image, size * SCALE_STEP**level):
            if not any(map(face.overlaps, found)):
                found.append(face)
                yield face


def faces_of_size(image: Image.Image, size: float, doubt: float = 0.0) -> list[Face]:
    """The upright faces of about this many pixels, the surest first. Each score is raised by
    `doubt`, which lets in places that may prove to be faces at a closer look."""
    zoom = WINDOW / size
    shape = round(image.width * zoom), round(image.height * zoom)
    resized = np.asarray(image.resize(shape, Image.Resampling.BILINEAR, reducing_gap=2.0))
    peaks = _peaks(face_scores(resized, MARGIN) + np.float32(doubt))
    return [_around((at - MARGIN * (1 + 1j)) / zoom, size, score, 0.0) for at, score in peaks]


def largest_face(picture: Pixels) -> Face | None:
    """Measured, and only if it is at least a fifth as high as the picture. This is for stills."""
    face = next(find_faces(picture, len(picture) / 5), None)
    return face and measure(picture, face)


def find_near(
    picture: Pixels, guess: Face, steps: Sequence[float] = (0,), side: int = CLOSE_UP
) -> Face | None:
    """The face at about this place and turn. It is looked for at the guess's size times
    `SCALE_STEP` to the power of each of `steps`, and what those looks find is averaged.
    A larger `side` shows the CNN the whole head, which it needs for a profile or a mask."""
    finds = []
    for size in (guess.size * SCALE_STEP**step for step in steps):
        cut = close_up(picture, guess.centre, WINDOW / size, guess.turn, side)
        for centre, score in _peaks(face_scores(cut))[:1]:
            shift = (centre - side * (0.5 + 0.5j)) * rotation(guess.turn) * size / WINDOW
            finds.append((guess.centre + shift, math.log(size), score))
    if not finds:
        return None
    centres, sizes, scores = zip(*finds, strict=True)
    size = math.exp(np.average(sizes, weights=scores))
    return _around(complex(np.average(centres, weights=scores)), size, max(scores), guess.turn)


def measure(picture: Pixels, face: Face) -> Face:
    """Steadily enough to place the crop that the model reads."""
    return by_landmarks(picture, find_near(picture, face, (-1, -0.5, 0, 0.5, 1)) or face)


def by_landmarks(picture: Pixels, face: Face) -> Face:
    """With its eyes, size, roll and yaw corrected by five landmarks."""
    cut, shape = _landmarks(picture, face)
    # The outer and inner corner of the eye on the right, the same on the left, and the nose.
    points = np.array([complex(each.x, each.y) for each in shape.parts()]) - len(cut) * (0.5 + 0.5j)
    points = face.centre + points * rotation(face.turn) * face.size / LANDMARK_SIZE
    eyes, across = complex(points[:4].mean()), complex(points[0] - points[2])
    nose = complex(points[4]) - eyes
    return replace(
        face.at(eyes),
        size=(abs(across) / EYE_SPAN + abs(nose) / NOSE_DROP + face.size) / 3,
        roll=face.turn + math.degrees(cmath.phase(across / rotation(face.turn))),
        yaw=(nose / across).real if across else 1.0,
    )


def recognition_chip(picture: Pixels, face: Face) -> Pixels:
    """The face in the standard pose that `face_descriptor` takes."""
    cut, shape = _landmarks(picture, face)
    return dlib.get_face_chip(np.dstack([cut] * 3) if cut.ndim == 2 else cut, shape, CHIP_SIDE)


def warm_up() -> None:
    networks.warm_up()
    _predictor()


def close_up(picture: Pixels, centre: complex, zoom: float, turn: float, side: int) -> Pixels:
    """A square round `centre`, in which a face with a roll of `turn` is level. It is grey beyond
    the picture's edge."""
    across = rotation(turn) / zoom
    reach = (abs(across.real) + abs(across.imag)) * (side / 2 + 1)
    left, top = (max(0, math.floor(each - reach)) for each in (centre.real, centre.imag))
    right, bottom = (max(0, math.ceil(each + reach)) for each in (centre.real, centre.imag))
    part = Image.fromarray(picture[top:bottom, left:right])
    shape = max(1, round(part.width * zoom)), max(1, round(part.height * zoom))
    wide, high = shape[0] / max(1, part.width), shape[1] / max(1, part.height)
    corner = centre - complex(left, top) - across * side * (0.5 + 0.5j)
    matrix = (
        *(wide * each for each in (across.real, -across.imag, corner.real)),
        *(high * each for each in (across.imag, across.real, corner.imag)),
    )
    part = part.resize(shape, Image.Resampling.BILINEAR, reducing_gap=2.0)
    colour = tuple(MEAN_COLOUR.round().astype(int).tolist())
    grey = colour if picture.ndim == 3 else colour[1]
    return np.asarray(part.transform((side, side), Image.Transform.AFFINE, matrix, fillcolor=grey))


def _landmarks(picture: Pixels, face: Face) -> tuple[Pixels, dlib.full_object_detection]:
    side = LANDMARK_SIZE
    cut = close_up(picture, face.centre, side / face.size, face.turn, 3 * side // 2)
    box = dlib.rectangle(side // 4, side // 4, 5 * side // 4 - 1, 5 * side // 4 - 1)
    return cut, _predictor()(cut, box)


def _peaks(scores: Floats) -> list[tuple[complex, float]]:
    """The middle and the score of each patch of scores above 0, the best first."""
    scores, peaks = scores.clip(0), []
    while (best := float(scores.max())) > 0:
        row, column = map(int, np.unravel_index(scores.argmax(), scores.shape))
        top, left = max(0, row - 4), max(0, column - 4)
        patch = scores[top : row + 5, left : column + 5]
        rows, columns = np.indices(patch.shape)
        middle = np.average(left + columns + 1j * (top + rows), weights=patch)
        peaks.append((complex(FIRST * (1 + 1j) + STRIDE * middle), best))
        patch[:] = 0
    return peaks


def _around(centre: complex, size: float, confidence: float, turn: float) -> Face:
    """The face in the CNN's window, whose middle is a little below the eyes."""
    eyes = centre - 0.12j * size * rotation(turn)
    return Face(eyes.real, eyes.imag, size, confidence, turn, turn)


@cache
def _predictor() -> dlib.shape_predictor:
    return dlib.shape_predictor(dlib_weights("shape_predictor_5_face_landmarks.dat"))
