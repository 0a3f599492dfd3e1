from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from harness.world import MAPPING, SPREAD, as_clips, features, make_rows, with_embedding_weights
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from thinslice.adaptation import Head, adapt
from thinslice.core.bundle import Bundle
from thinslice.core.head import design
from thinslice.profiles import ProfileClip, Profiler

GAP = 0.6 * SPREAD * np.random.default_rng(3).choice([-1, 1], len(SPREAD))
GROUP = np.arange(800) % 2


@pytest.fixture(scope="module")
def people():
    rows, moves = make_rows(len(GROUP), seed=9), np.outer(GROUP - 0.5, GAP)
    return replace(rows, embeddings=rows.embeddings + moves, scores=rows.scores + moves @ MAPPING)


@pytest.mark.parametrize("case", ["base", "domain", "domain, with no embeddings kept"])
def test_the_vector_does_not_tell_the_groups_apart_and_the_scores_are_unchanged(
    bundle, people, case
):
    gap = design(GAP @ MAPPING, GAP) - design(np.zeros(5), 0 * GAP)
    calibration = bundle.manifest.calibration.model_copy(update={"gender_gaps": [gap.tolist()]})
    neutral = Bundle(Path(), bundle.manifest.model_copy(update={"calibration": calibration}))
    assert (bundle.manifest.vector, neutral.manifest.vector) == ("unaudited", "neutral")
    domain, head = make_rows(30, seed=1), Head.base(bundle)
    if case != "base":
        head = adapt(bundle, as_clips(domain, with_embedding_weights(1)(domain))).head
    clips = [
        [ProfileClip.of(features(people, index), bundle, keep_embedding=case == "domain")]
        for index in range(len(people))
    ]
    before, after = (Profiler(head, each).profiles(clips) for each in (bundle, neutral))

    def auc(profiles):
        vectors = [profile.vector for profile in profiles]
        return cross_val_score(LogisticRegression(), vectors, GROUP, scoring="roc_auc").mean()

    assert auc(before) > 0.75 and auc(after) < 0.58
    assert [each.traits for each in before] == [each.traits for each in after]
