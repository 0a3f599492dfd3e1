"""The degraded copies, and the released model that was trained without the newer ones."""

from pathlib import Path

import numpy as np
import pytest
from harness.media import writing

from thinslice.pipeline import Pipeline
from thinslice.training import degrade_sound
from thinslice.training.degrade import degrade
from thinslice.training.stills import portraits_of


@pytest.fixture(scope="module")
def views(sample_clip):
    frame = next(writing.frames_of(sample_clip)).to_ndarray(format="rgb24")
    return portraits_of([frame])[0].views


# The scene is cut from a twin at 3:4, so a narrow selfie's scene is less high than the selfie.
@pytest.mark.parametrize(
    ("kind", "least", "most"), [("close-up", 0.9, 1.55), ("selfie", 1.1, 2.2), ("border", 2.2, 3.3)]
)
def test_a_reframed_twin_shows_the_face_at_its_kinds_size(views, kind, least, most):
    twins = portraits_of([degrade(views, kind, np.random.default_rng(seed)) for seed in range(3)])
    heights = [1 / (twin.views.box[3] - twin.views.box[1]) for twin in twins]  # in face sizes
    assert len(heights) == 3 and least < min(heights) and max(heights) < most


@pytest.mark.parametrize("kind", degrade_sound.KINDS)
def test_degraded_sound_is_the_same_speech_in_step(sample_clip, kind):
    speech = writing.voice_of(sample_clip)[::2][:100_000]
    worse = degrade_sound.KINDS[kind](speech, np.random.default_rng(0))[: len(speech)]
    assert 0.5 < np.corrcoef(speech[: len(worse)], worse)[0, 1] < 0.999


def test_the_model_of_release_0_2_scores_as_it_did_and_is_unaudited(sample_clip):
    with Pipeline(Path(__file__).parents[1] / "released" / "model-0.2", device="cpu") as released:
        scores = released.read(sample_clip).scores
    assert scores == pytest.approx([0.6885, 0.6264, 0.6566, 0.6622, 0.3574], abs=0.015)
    assert released.bundle.manifest.vector == "unaudited"
