"""How good scores are, with intervals from resampling whole sources."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import FAVOUR, TRAITS, Floats

RESAMPLES = 1000


def measure(scores: Floats, labels: Floats, widths: Floats, constant: Floats) -> dict[str, Floats]:
    """Each figure for each trait. `constant` is the answer of a model that knows nothing."""
    known = ~np.isnan(labels)

    def mean(values: Floats) -> Floats:
        return np.where(known, values, 0).sum(0) / known.sum(0)

    with np.errstate(invalid="ignore", divide="ignore"):
        x, y = scores - mean(scores), labels - mean(labels)
        xx, yy, xy = mean(x * x), mean(y * y), mean(x * y)
        errors, constant_errors = np.abs(scores - labels), np.abs(constant - labels)
        return {
            "accuracy": 1 - mean(errors),
            "pearson": xy / np.sqrt(xx * yy),
            "ccc": 2 * xy / (xx + yy + mean(scores - labels) ** 2),
            "constant_accuracy": 1 - mean(constant_errors),
            "gain": mean(constant_errors - errors),
            "coverage": mean((errors <= widths).astype(float)),
        }


def summarise(
    scores: Floats,
    labels: Floats,
    widths: Floats,
    constant: Floats,
    sources: NDArray[np.str_],
    traits: Sequence[str] = TRAITS,
) -> dict[str, Any]:
    """The figures over all traits and for each, and under `intervals` their 95% bounds."""
    names = list(measure(scores, labels, widths, constant))

    def table(rows: NDArray[np.intp]) -> Floats:
        figures = np.array([*measure(scores[rows], labels[rows], widths[rows], constant).values()])
        return np.column_stack([known_mean(figures.T), figures])

    values, bounds = bootstrap(table, sources)
    counts = [len(labels), *(~np.isnan(labels)).sum(0).tolist()]
    overall, *each = (
        {
            **dict(zip(names, plain(values[:, column]), strict=True)),
            "clips": count,
            "intervals": dict(zip(names, plain(bounds[:, :, column].T), strict=True)),
        }
        for column, count in enumerate(counts)
    )
    return {**overall, "traits": dict(zip(traits, each, strict=True))}


def distinctness(scores: Floats, labels: Floats) -> dict[str, Any] | None:
    """How well one person's traits are told apart, on the clips that have every label.

    `pearson` is for each trait less the clip's mean over the traits, with neuroticism
    reverse-coded. `first_component` is the share of variance that one overall impression holds.
    """
    scores, labels = scores[:, : len(TRAITS)], labels[:, : len(TRAITS)]
    whole = ~np.isnan(labels).any(1)
    if whole.sum() < 3:
        return None
    ours, theirs = ((each[whole] - each[whole].mean(0)) * FAVOUR for each in (scores, labels))
    our_rest, their_rest = (each - each.mean(1, keepdims=True) for each in (ours, theirs))
    with np.errstate(invalid="ignore", divide="ignore"):
        pearson = np.corrcoef(our_rest.T, their_rest.T).diagonal(len(TRAITS))
        variances = np.linalg.svd([ours, theirs], compute_uv=False) ** 2
        first = plain(variances[:, 0] / variances.sum(1))
    return {
        "pearson": dict(zip(TRAITS, plain(pearson), strict=True)),
        "first_component": dict(zip(("scores", "labels"), first, strict=True)),
    }


def bootstrap(
    statistic: Callable[[NDArray[np.intp]], Floats], sources: NDArray[np.str_]
) -> tuple[Floats, Floats]:
    """A statistic of all the rows, and its 2.5th and 97.5th percentile over resampled sources."""
    _, codes, counts = np.unique(sources, return_inverse=True, return_counts=True)
    groups = np.split(np.argsort(codes, kind="stable"), counts.cumsum()[:-1])
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    values = [statistic(np.concatenate([groups[index] for index in draw])) for draw in draws]
    with warnings.catch_warnings(action="ignore"):  # a figure that never exists stays NaN
        return statistic(np.arange(len(sources))), np.nanpercentile(values, [2.5, 97.5], axis=0)


def known_mean(values: Floats) -> Floats:
    """Each column's mean without its NaNs, or NaN if it has nothing else."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, 0) / (~np.isnan(values)).sum(0)


def shared_error(errors: Floats, sources: NDArray[np.str_]) -> Floats:
    """For each trait, the correlation between the errors of two clips of one source.

    With few pairs it leans to 1, under which more clips never narrow an interval.
    """
    codes = np.unique(sources, return_inverse=True)[1]
    shares = []
    for column in errors.T:
        known = ~np.isnan(column)
        sums, squares, counts = (np.bincount(codes[known], column[known] ** p) for p in (1, 2, 0))
        prior = 10 * np.mean(column[known] ** 2) if known.any() else 1
        shares.append(
            ((sums**2 - squares).sum() + prior) / ((squares * (counts - 1)).sum() + prior)
        )
    return np.clip(shares, 0, 1)


def plain(values: Floats) -> Any:
    """Rounded lists for JSON, with null for a figure that doesn't exist."""
    rounded = np.array(np.round(values, 5), object)
    rounded[~np.isfinite(values)] = None
    return rounded.tolist()
