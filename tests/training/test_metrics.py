import numpy as np
import pytest

from thinslice.training.metrics import measure, shared_error, summarise


def test_figures_of_a_known_case():
    labels = np.tile(np.array([[0.2], [0.4], [0.6], [np.nan]]), 5)
    scores = np.nan_to_num(labels) + 0.1
    figures = measure(scores, labels, np.array([[0.05], [0.2], [0.2], [0.2]]), np.full(5, 0.4))
    variance = 0.08 / 3
    assert {name: values[0] for name, values in figures.items()} == pytest.approx(
        {
            "accuracy": 0.9,
            "pearson": 1,
            "ccc": 2 * variance / (2 * variance + 0.01),
            "constant_accuracy": 1 - 0.4 / 3,
            "gain": 0.4 / 3 - 0.1,
            "coverage": 2 / 3,
        }
    )


def test_copies_of_a_source_do_not_narrow_the_bootstrap():
    scores, labels = np.random.default_rng(0).uniform(size=(2, 40, 5))
    once, often = (
        summarise(scores[rows], labels[rows], scores[rows], np.full(5, 0.5), rows.astype(str))
        for rows in (np.arange(40), np.arange(40).repeat(5))
    )
    assert often["intervals"]["accuracy"] == pytest.approx(once["intervals"]["accuracy"], abs=1e-4)


def test_the_shared_part_of_the_error_is_recovered():
    random, people = np.random.default_rng(0), np.arange(2000).repeat(3)
    errors = random.normal(0, 0.6, (2000, 5))[people] + random.normal(0, 0.8, (6000, 5))
    assert shared_error(errors, people.astype(str)) == pytest.approx(0.36, abs=0.05)
    assert shared_error(errors, np.arange(6000).astype(str)) == pytest.approx(1)
