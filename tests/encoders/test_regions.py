"""The face and the scene from one pass, and later faces in that scene."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from harness.media import writing
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.encoders.test_towers import SMALL, seeded

from thinslice.core.features import EncodedClip, Portrait, Series
from thinslice.encoders.exposure import even_exposure, exposure_gain
from thinslice.encoders.regions import Regions, RegionTower
from thinslice.encoders.shots import shots_of
from thinslice.training.degrade import KINDS, degrade
from thinslice.training.reframe import FRAMINGS
from thinslice.training.stills import portraits_of


@pytest.fixture(scope="module")
def portrait(sample_clip) -> Portrait:
    return portraits_of([next(writing.frames_of(sample_clip)).to_ndarray(format="rgb24")])[0]


@pytest.fixture(params=["torch-fp32", "onnx"])
def regions(request, start):
    config = transformers.SiglipVisionConfig(num_hidden_layers=3, image_size=64, **SMALL)
    tower = RegionTower(seeded(transformers.SiglipVisionModel(config)), [2], (160, 128))
    return Regions("regions", lambda: tower, (160, 128), 16, start(request.param))


def test_the_scene_knows_nothing_of_the_face_so_another_face_can_be_read_in_it(regions):
    pictures = torch.randint(0, 256, (1, 160, 128, 4), dtype=torch.uint8).repeat(2, 1, 1, 1)
    pictures[..., 3] = 0
    pictures[:, 16:48, 16:48, 3] = 255
    pictures[1, 16:48, 16:48, :3] = 0
    one, other = regions.scenes(pictures)
    face, scene = (one.vector - other.vector).abs().chunk(2)
    assert face.max() > 0.1
    assert scene.max() < 1e-5

    pictures[1, 128:, :, :3] = 0  # far from the face, so it is not read again
    (alone,) = regions.faces(pictures[1:], [one])
    assert torch.allclose(alone, other.vector, atol=1e-4)


def test_a_setting_is_read_once_until_it_changes(pipeline, portrait):
    scene = portrait.views.scene
    scenes = scene, np.roll(scene, 4, 1) // 2, scene[::-1, :, ::-1], scene[::-1, :, ::-1], scene
    portraits = [Portrait(n, replace(portrait.views, scene=each)) for n, each in enumerate(scenes)]
    assert [shot.first.time for shot in shots_of(portraits, 0.12)] == [0, 0, 2, 2, 0]
    assert [shot.first for shot in shots_of(portraits, 0)] == portraits
    see = pipeline.extractor.streams.see
    first, moved, other = (see([each])["scene"].vectors[0] for each in portraits[:3])
    together = see(portraits[:3])["scene"].vectors
    assert np.array_equal(together[[0, 2]], [first, other])
    assert 0 < np.linalg.norm(together[1] - moved) < np.linalg.norm(first - moved)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.floats(0.25, 1))
def test_less_light_gives_the_same_picture(portrait, light):
    scene = portrait.views.scene
    dim = (scene * light).round().astype(np.uint8)
    assert np.abs(even_exposure(dim).astype(int) - even_exposure(scene)).mean() < 2.5


def test_a_white_caption_does_not_set_the_exposure(portrait):
    dim = portrait.views.scene // 2
    captioned = dim.copy()
    captioned[190:210] = 255
    assert exposure_gain(captioned) == pytest.approx(exposure_gain(dim), rel=0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_a_degraded_copy_scores_nearly_as_the_picture_does(pipeline, portrait, kind):
    def score(picture):
        streams = dict.fromkeys(pipeline.model.widths, Series.of([], []))
        streams |= pipeline.extractor.streams.see(portraits_of([picture]))
        output = pipeline.model.predict([EncodedClip(15.0, (), streams)])
        assert output.used[0, 0]
        return output.scores

    scene = portrait.views.scene
    worse = degrade(portrait.views, kind, np.random.default_rng(0))
    assert worse.shape != scene.shape or np.abs(worse.astype(int) - scene).mean() > 0.5
    # Another framing shows another scene, so it gets the bound of a video that lost something.
    assert np.abs(score(worse) - score(scene)).mean() < (0.06 if kind in FRAMINGS else 0.05)
