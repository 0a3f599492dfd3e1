import cmath

import av
import numpy as np
import pytest
from av.video.reformatter import VideoReformatter
from scipy.ndimage import gaussian_filter

from thinslice.faces.face import Face
from thinslice.faces.motion import NOSE_ROW, Patch, Pose, align, correlation
from thinslice.media.picture import Frame

FACE = Face(0.5, 0.45, 0.3, 1.0)
PIXEL = abs(Pose.of(FACE).zoom)  # one of a chip's


def texture(random, blur, face=FACE):
    values = gaussian_filter(random.random((300, 300)), blur)
    grey = (255 * (values - values.min()) / np.ptp(values)).astype(np.uint8)
    return Patch(Frame(av.VideoFrame.from_ndarray(grey, "gray"), 1, VideoReformatter()), face)


@pytest.mark.parametrize("seed", range(10))
def test_a_chip_is_found_where_it_was_cut(seed):
    random, start = np.random.default_rng(seed), Pose.of(FACE)
    patch, zoom = texture(random, 7), cmath.rect(*random.uniform((0.95, -0.05), (1.05, 0.05)))
    true = Pose(start.eyes + PIXEL * complex(*random.uniform(-12, 12, 2)), start.zoom * zoom)
    pose, _ = align(patch.chip(true), patch, start)
    assert abs(pose.eyes - true.eyes) < 0.2 * PIXEL
    assert abs(pose.zoom / true.zoom - 1) < 0.01


def test_a_chip_of_another_picture_never_passes_for_the_same_face():
    random = np.random.default_rng(0)
    for _ in range(60):
        face = FACE.at(complex(*random.uniform(-1, 2, 2)))  # also beyond the frame's edge
        chip = texture(random, random.uniform(1, 6)).chip(Pose.of(FACE))
        fit = align(chip, texture(random, random.uniform(1, 6), face), Pose.of(face))
        assert not fit or correlation(chip[:NOSE_ROW], fit[1][:NOSE_ROW]) < 0.9
