"""The face, by the dlib models that the face_recognition library uses."""

from collections.abc import Sequence
from functools import cache

import dlib
import numpy as np
import torch

from thinslice.core.features import Portrait, Series
from thinslice.core.recipes import Stream
from thinslice.core.traits import Pixels
from thinslice.encoders.base import PictureEncoder
from thinslice.faces.crop import FACE_MARGIN, FACE_SIDE
from thinslice.faces.face import Face
from thinslice.faces.networks import CHIP_SIDE
from thinslice.faces.weights import dlib_weights
from thinslice.papers.face_graph import pack
from thinslice.papers.face_tower import FaceTower
from thinslice.papers.pixels import resized
from thinslice.runtime.inference import Inference

# Where the face view puts the face, so that it needn't be searched for again.
_SIZE = FACE_SIDE / FACE_MARGIN
PLACE = Face(FACE_SIDE / 2, FACE_SIDE / 2 - 0.15 * _SIZE, _SIZE, 1.0)


class FaceRecognition(PictureEncoder):
    """The 128 numbers of each face, after alignment by five landmarks."""

    def __init__(self, stream: Stream, inference: Inference) -> None:
        super().__init__(stream, inference)
        example = torch.zeros(1, 1, CHIP_SIDE, CHIP_SIDE, 3, dtype=torch.uint8)
        self.tower = inference.load("face recognition", FaceTower, example)

    def encode(self, portraits: Sequence[Portrait]) -> Series:
        faces = resized(portraits, "face", FACE_SIDE, FACE_SIDE)
        chips = [dlib.get_face_chip(face, _landmarks(face, 5), CHIP_SIDE) for face in faces]
        (vectors,) = self.inference.run(self.tower, [torch.from_numpy(np.stack(chips))])
        return Series.of([each.time for each in portraits], vectors)


class FaceLandmarks(PictureEncoder):
    """Each face's pixels and 68 landmarks, as bytes, for a network that learns from them.

    Option `side`: the picture's height and width. The 68-point model is for non-commercial use.
    """

    def encode(self, portraits: Sequence[Portrait]) -> Series:
        points = [
            [(point.x, point.y) for point in _landmarks(face, 68).parts()]
            for face in resized(portraits, "face", FACE_SIDE, FACE_SIDE)
        ]
        side = self.stream.options.get("side", 64)
        vectors = pack(resized(portraits, "face", side, side), np.array(points) / FACE_SIDE)
        return Series.of([each.time for each in portraits], list(vectors))


def _landmarks(face: Pixels, count: int) -> dlib.full_object_detection:
    return _predictor(count)(face, dlib.rectangle(*(round(edge) for edge in PLACE.box)))


@cache
def _predictor(count: int) -> dlib.shape_predictor:
    return dlib.shape_predictor(dlib_weights(f"shape_predictor_{count}_face_landmarks.dat"))
