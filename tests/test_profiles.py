import json
from dataclasses import astuple

import numpy as np
import pytest
from harness.world import HALF_WIDTH, SHARED, features, make_rows

from thinslice.adaptation import Head
from thinslice.profiles import Tally

HEAD = Head(
    model_id="made-up",
    weights=None,
    interval_scale=np.ones(5),
    quantiles=np.linspace([0] * 5, 1, 101),
    shared_error=np.full(5, SHARED),
)
ROWS = make_rows(300, clips_each=5)


def tally(*indices, widening=1.0):
    return sum((Tally.of(HEAD, features(ROWS, i, widening)) for i in indices), Tally.empty())


def numbers(traits):
    """Scores, lows, highs and percentiles."""
    return np.array([astuple(trait)[:4] for trait in traits.values()]).T


def test_one_clips_profile_is_its_prediction():
    np.testing.assert_allclose(
        numbers(tally(0, widening=1.3).profile(HEAD)), numbers(HEAD.apply(features(ROWS, 0, 1.3)))
    )


def test_thin_clips_count_for_less():
    scores = numbers((tally(0) + tally(7, widening=2.0)).profile(HEAD))[0]
    np.testing.assert_allclose(scores, 0.8 * ROWS.scores[0] + 0.2 * ROWS.scores[7])


def test_the_interval_never_narrows_past_the_shared_error():
    _, low, high, _ = numbers(tally(*range(1000)).profile(HEAD))
    np.testing.assert_allclose((high - low) / 2, HALF_WIDTH * SHARED**0.5, rtol=1e-3)


def test_the_interval_covers_a_persons_mean_label():
    inside = []
    for own in np.arange(len(ROWS)).reshape(-1, 5):
        _, low, high, _ = numbers(tally(*own).profile(HEAD))
        inside.append((low <= ROWS.labels[own].mean(0)) & (ROWS.labels[own].mean(0) <= high))
    assert 0.87 < np.mean(inside) < 0.93


def test_a_stored_clip_can_be_taken_out_again():
    stored = Tally.from_json(json.loads(json.dumps(tally(0, 1, 2).to_json())))
    rest = stored - tally(1)
    assert rest.clips == 2
    np.testing.assert_allclose(numbers(rest.profile(HEAD)), numbers(tally(0, 2).profile(HEAD)))
    assert (rest - tally(2) - tally(0)).to_json() == Tally.empty().to_json()
    with pytest.raises(ValueError, match="at least one"):
        Tally.empty().profile(HEAD)
