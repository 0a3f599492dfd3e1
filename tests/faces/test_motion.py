import cmath

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from thinslice.faces.detect import Face
from thinslice.faces.motion import NOSE_ROW, PATCH_SIDE, Pose, align, cut_patch, smooth
from thinslice.media.picture import Grey


def texture(random, blur):
    values = gaussian_filter(random.random((PATCH_SIDE, PATCH_SIDE)), blur)
    return smooth((255 * (values - values.min()) / np.ptp(values)).astype(np.uint8))


@pytest.mark.parametrize("seed", range(10))
def test_a_chip_is_found_where_it_was_cut(seed):
    random = np.random.default_rng(seed)
    patch, zoom = texture(random, 3), cmath.rect(*random.uniform((0.95, -0.05), (1.05, 0.05)))
    true = Pose(Pose().eyes + complex(*random.uniform(-8, 8, 2)), zoom)
    pose, _ = align(true.chip(patch), patch, Pose(), NOSE_ROW)
    assert abs(pose.eyes - true.eyes) < 0.2
    assert abs(pose.zoom - true.zoom) < 0.01


def test_a_chip_of_another_picture_is_seldom_found_wherever_the_search_starts():
    random, found = np.random.default_rng(0), 0
    for _ in range(200):
        one, other = (texture(random, random.uniform(0.5, 3)) for _ in range(2))
        start = Pose(complex(*random.uniform(-100, 200, 2)), random.uniform(0.6, 1.6))
        found += align(Pose().chip(one), other, start, NOSE_ROW) is not None
    assert found <= 4


@pytest.mark.parametrize(("x", "lit"), [(0.5, 1), (0, 0.5), (1, 0.5), (3, 0), (-3, 0)])
def test_beyond_the_frames_edge_is_black(x, lit):
    patch = cut_patch(Grey(np.full((200, 200), 255, np.uint8), 1.0), Face(x, 0.46, 0.2, 1.0))
    assert patch.mean() / 255 == pytest.approx(lit, abs=0.02)
