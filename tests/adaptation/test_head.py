import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from harness.world import HALF_WIDTH, as_clips, features, make_rows

from thinslice.adaptation import Features, Head, Report, adapt
from thinslice.core.errors import SetupError
from thinslice.core.traits import TRAITS


@pytest.fixture(scope="module")
def adaptation(bundle):
    rows = make_rows(10, seed=1)
    return adapt(bundle, as_clips(rows, rows.labels + 0.2))


def test_the_base_head_changes_nothing(bundle, others):
    traits = Head.base(bundle).apply(features(others, 0))
    assert tuple(traits) == TRAITS
    for trait, score in zip(traits.values(), others.scores[0], strict=True):
        assert (trait.score, trait.low, trait.high) == (
            score,
            score - HALF_WIDTH,
            score + HALF_WIDTH,
        )


def test_percentiles_rank_against_the_training_population(bundle, train):
    head = Head.base(bundle)
    for rank in (3.1, 50, 88.9):
        traits = head.describe(np.percentile(train.scores, rank, axis=0), np.zeros(5))
        assert {trait.score_percentile for trait in traits.values()} == {round(rank)}
    ends = head.describe(np.array([0, 1, 0, 1, 0.0]), np.full(5, 0.2))
    assert [(t.percentile, t.low >= 0, t.high <= 1) for t in ends.values()][:2] == [
        (0, True, True),
        (100, True, True),
    ]


def test_thin_input_stays_wider_in_a_domain(adaptation, others):
    whole, thin = (adaptation.head.estimate(features(others, 0, w))[1] for w in (1.0, 1.5))
    np.testing.assert_allclose(thin, 1.5 * whole)


def test_a_head_refuses_another_models_features(adaptation, others):
    with pytest.raises(SetupError, match="another"):
        adaptation.head.apply(replace(features(others, 0), model_id="another"))


def test_stored_forms_round_trip_and_carry_their_format(adaptation, others):
    clip = features(others, 0)
    for kind, value in (
        (Head, adaptation.head),
        (Features, clip),
        (Report, adaptation.report),
    ):
        stored = json.loads(json.dumps(value.to_json(), allow_nan=False))
        assert kind.from_json(stored).to_json() == stored
        assert pickle.loads(pickle.dumps(value)).to_json() == stored
        with pytest.raises(SetupError, match="format 99"):
            kind.from_json({**stored, "format": 99})
    assert Head.from_json(adaptation.head.to_json()).apply(clip) == adaptation.head.apply(clip)


def test_what_the_first_release_stored_opens_whole(others):
    stored = json.loads((Path(__file__).parent / "first_release.json").read_bytes())
    head = Head.from_json(stored["head"])
    np.testing.assert_allclose(head.estimate(features(others, 0)), stored["estimate"])
    stored["head"]["interval_scale"] = stored["head"].pop("stretch")
    assert head.to_json().items() >= stored["head"].items()
    for report in stored["reports"]:
        assert Report.from_json(report).model_dump(exclude_unset=True) == report


def test_importing_loads_nothing_heavy():
    code = (
        "import sys, thinslice.adaptation, thinslice.labels, thinslice.profiles;"
        "print(*{'torch', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize("recorded", [False, True])
def test_a_score_and_its_interval_are_placed_among_the_labels(bundle, train, recorded):
    quantiles = np.percentile(train.labels, range(101), axis=0).tolist() if recorded else None
    calibration = bundle.manifest.calibration.model_copy(update={"label_quantiles": quantiles})
    manifest = bundle.manifest.model_copy(update={"calibration": calibration})
    head = Head.base(replace(bundle, manifest=manifest))
    for row in range(20):
        trait = head.apply(features(train, row))[TRAITS[0]]
        ranks = [
            100 * np.mean(train.labels[:, 0] < x) for x in (trait.low, trait.score, trait.high)
        ]
        found = trait.percentile_low, trait.percentile, trait.percentile_high
        assert found == pytest.approx(ranks, abs=4)
