"""Whether two faces in one video are the same person. Nothing computed here is kept."""

from functools import cache, cached_property

import dlib
import numpy as np
from PIL import Image

from thinslice.faces.detect import Face, dlib_weights, find_faces
from thinslice.traits import Floats, Pixels

CHIP_SIDE = 150
# Correlations of tiny colour pictures that different people hardly ever reach together.
SAME_FACE, SAME_SCENE = 0.55, 0.75
SAME_PERSON = 0.6  # the distance that the recognition model was trained to separate people at


class Likeness:
    """A face turned and scaled to a standard pose, and its surroundings."""

    def __init__(self, picture: Pixels, face: Face, scene: Pixels) -> None:
        box = dlib.rectangle(*(round(edge) for edge in face.box))
        self._chip = dlib.get_face_chip(picture, _models()[0](picture, box), CHIP_SIDE)
        self._face, self._scene = _sketch(self._chip, 10), _sketch(scene, 30)

    def same_take(self, other: "Likeness") -> bool:
        """Nearly free. False says nothing: the person may have moved."""
        return bool(
            self._face @ other._face > SAME_FACE and self._scene @ other._scene > SAME_SCENE
        )

    def same_person(self, other: "Likeness") -> bool:
        """By face recognition, which costs as much as decoding seconds of video."""
        return bool(np.linalg.norm(self._embedding - other._embedding) < SAME_PERSON)

    @cached_property
    def _embedding(self) -> Floats:
        return np.array(_models()[1].compute_face_descriptor(self._chip))


def _sketch(picture: Pixels, cell: int) -> Floats:
    small = np.asarray(Image.fromarray(picture).reduce(cell), np.float32).ravel()
    small -= small.mean()
    return small / (np.linalg.norm(small) + 1e-6)


def warm_up() -> None:
    find_faces(np.zeros((80, 80, 3), np.uint8), 1.0)
    _models()


@cache
def _models() -> tuple[dlib.shape_predictor, dlib.face_recognition_model_v1]:
    return (
        dlib.shape_predictor(dlib_weights("shape_predictor_5_face_landmarks.dat")),
        dlib.face_recognition_model_v1(dlib_weights("dlib_face_recognition_resnet_model_v1.dat")),
    )
