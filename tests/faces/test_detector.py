import dlib
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image
from skimage import data

from thinslice.faces.detector import MARGIN, find_faces, largest_face, recognition_chip
from thinslice.faces.networks import FIRST, STRIDE, face_descriptor, face_scores
from thinslice.faces.weights import dlib_weights

ONE = Image.fromarray(data.astronaut()).crop((130, 20, 320, 260))
OTHER = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).crop((70, 60, 450, 540))


@pytest.mark.parametrize("portrait", [ONE, OTHER])
def test_the_network_agrees_with_dlib(portrait):
    """dlib's first scale is the picture itself, so a face of about 80 pixels is found there."""
    reference = dlib.cnn_face_detection_model_v1(dlib_weights("mmod_human_face_detector.dat"))
    compared = 0
    for height in (160, 180, 200):
        picture = np.asarray(portrait.resize((height * 19 // 24, height)))
        (theirs,) = reference(picture, 0)
        middle = complex(theirs.rect.center().x, theirs.rect.center().y)
        (ours,) = find_faces(picture, 40)
        assert abs(ours.centre - middle) < 0.2 * ours.size
        if theirs.rect.width() == 80:
            scores = face_scores(picture, MARGIN)
            row, column = np.unravel_index(scores.argmax(), scores.shape)
            assert scores.max() == pytest.approx(theirs.confidence, abs=1e-4)
            assert abs(complex(column, row) * STRIDE + (FIRST - MARGIN) * (1 + 1j) - middle) < 1
            compared += 1
    assert compared


def test_the_descriptor_is_dlibs():
    file = dlib_weights("dlib_face_recognition_resnet_model_v1.dat")
    chip = recognition_chip(np.asarray(ONE), largest_face(np.asarray(ONE)))
    expected = dlib.face_recognition_model_v1(file).compute_face_descriptor(chip)
    assert face_descriptor(chip) == pytest.approx(np.array(expected), abs=1e-5)


def test_a_face_measures_the_same_at_any_size_and_place():
    random, found = np.random.default_rng(0), []
    for _ in range(8):
        zoom, left, top = random.uniform(0.6, 3), *random.integers(0, 15, 2).tolist()
        cut = ONE.crop((left, top, 190, 240))
        face = largest_face(np.asarray(cut.resize([round(side * zoom) for side in cut.size])))
        found.append((face.x / zoom + left, face.y / zoom + top, face.size / zoom))
    assert (np.std(found, axis=0) < 0.03 * found[0][2]).all()


def test_pictures_of_other_things_have_no_face():
    for picture in data.coffee(), data.rocket(), np.zeros((3, 500, 3), np.uint8):
        assert largest_face(picture) is None
