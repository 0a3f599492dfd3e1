import numpy as np
import pytest

from thinslice.core.traits import TRAITS
from thinslice.labels import Agreement, read_labels


def read(ratings, scale):
    """`ratings` is raters x clips x traits, with NaN where a rater skipped a clip."""
    lines = [",".join(["rater", "video", *TRAITS[: ratings.shape[2]]])]
    for rater, clips in enumerate(ratings):
        lines += [f"r{rater},v{i},{','.join(map(str, row))}" for i, row in enumerate(clips)]
    return read_labels("\n".join(lines).encode(), "t", None, scale=scale)


def simulated(seed, raters, clips, noise):
    random = np.random.default_rng(seed)
    truth = random.normal(size=(clips, 5)) + np.linspace(-1, 1, 5)
    return truth, truth + random.normal(0, noise, (raters, clips, 5))


def test_the_intraclass_correlations_of_shrout_and_fleiss_example():
    judges = [[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]]
    agreement = read(np.array(judges)[:, :, None], "1-10").agreement
    assert (round(agreement.icc, 2), round(agreement.reliability, 2)) == (0.17, 0.44)
    trait = agreement.traits["openness"]  # the paper's mean squares, on its scale of nine steps
    assert (round((9 * trait.within_sd) ** 2, 2), round((9 * trait.rater_sd) ** 2, 2)) == (
        6.26,
        1.02,
    )
    assert (agreement.raters, agreement.raters_per_clip) == (4, 4)
    assert Agreement.model_validate_json(agreement.model_dump_json()) == agreement


def test_the_best_accuracy_is_what_the_truth_itself_scores():
    truth, ratings = simulated(0, 5, 200, 1)
    ratings[2:][np.random.default_rng(0).random((3, 200)) < 0.5] = np.nan
    table = read(ratings, "-10..10")
    means = np.array([row.labels for row in table.rows.values()])
    error = np.abs(means - (truth + 10) / 20).mean()
    assert 1 - table.agreement.best_accuracy == pytest.approx(error, rel=0.08)
    correlation = np.corrcoef(means[:, 0], truth[:, 0])[0, 1]
    best = table.agreement.traits["openness"].best_correlation
    assert best == pytest.approx(correlation, abs=0.04)
    assert {row.raters for row in table.rows.values()} == {2, 3, 4, 5}


@pytest.mark.parametrize("raters", [3, 6])
@pytest.mark.parametrize("habit", ["reverse-coded", "careless", "constant"])
def test_a_rater_who_disagrees_with_all_the_others_is_named(habit, raters):
    _, ratings = simulated(1, raters, 20, 0.7)
    ratings[1] = {"reverse-coded": -ratings[1], "careless": ratings[1, ::-1], "constant": 0}[habit]
    outlying = read(ratings, "-10..10").agreement.outlying_raters
    assert [each.rater for each in outlying] == ["r1"]


def test_raters_who_are_all_noisy_are_seldom_named():
    tables = [read(simulated(seed, 4, 10, 1.5)[1], "-10..10") for seed in range(40)]
    assert sum(len(table.agreement.outlying_raters) for table in tables) <= 3


def test_of_two_raters_neither_is_named_and_equal_ratings_have_no_correlation():
    _, ratings = simulated(2, 2, 20, 0.1)
    ratings[1] *= -1
    assert read(ratings, "-10..10").agreement.outlying_raters == []
    agreement = read(np.ones((3, 4, 5)), "0-3").agreement
    assert (agreement.icc, agreement.best_accuracy) == (None, pytest.approx(1))
