"""The second stage of adapting without labels: a regression on the reweighted source rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.prototypes import Prototypes
from thinslice.adaptation.ridge import batch_folds, ridge
from thinslice.adaptation.shots import Indices, Shots
from thinslice.adaptation.sources import Population
from thinslice.core.head import CONSTANT, EMBEDDING
from thinslice.core.traits import TRAITS, Floats

FOCUS = 4  # neighbours are sought in this many shifted columns: in 64, every row is far from all
SIZES = (0.01, 0.03, 0.1)  # prior deviations of the correction
CONFIDENCE = 2.0  # standard errors by which a refit must beat no transfer

Reweighting = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Refit:
    weights: Floats
    gain: float  # the share of importance-weighted, left-out squared error that it removes
    helps: bool  # whether that gain is clear of chance
    effective_rows: float


def refit_head(rows: Shots, importance: Floats, columns: Indices, population: Population) -> Refit:
    """What importance weights change in the head's fit, along the embedding's shifted `columns`.

    Equal weights change nothing, and so give the base model.
    """
    sample_weights = rows.weights.mean(1)
    weighted = sample_weights * importance
    effective = weighted.sum() ** 2 / (weighted * importance).sum()
    weighted = weighted * effective / weighted.sum()
    batches = batch_folds(rows.folds)
    free = np.append(CONSTANT, EMBEDDING.start + columns)
    spreads = np.append(1, np.sqrt(np.diag(population.covariance)[free[1:]]))
    noise = np.sqrt(np.diag(population.noise).mean())

    def fit(row_weights: Floats, size: float) -> tuple[Floats, Floats]:
        """The head's weights, and the left-out errors weighted by importance."""
        root, freedom = np.sqrt(np.maximum(row_weights, 1e-12))[:, None], size / noise / spreads
        found, errors = ridge(rows.inputs[:, free] * freedom * root, rows.residuals * root, batches)
        weights = np.zeros((rows.inputs.shape[1], len(TRAITS)))
        weights[free] = found * freedom[:, None]
        return weights, errors / root * np.sqrt(weighted)[:, None]

    refits = []
    for size in SIZES:
        (local, local_errors), (plain, plain_errors) = (
            fit(weighted, size),
            fit(sample_weights, size),
        )
        before, after = (plain_errors**2).sum(), (local_errors**2).sum()
        # The gain's standard error: how far the noise left in each fold could have moved it.
        by_chance = 2 * ((plain_errors - local_errors) * local_errors).sum(1)
        standard_error = np.linalg.norm(np.bincount(rows.folds, by_chance))
        helps = before - after > CONFIDENCE * standard_error + 1e-12
        gain = float((before - after) / max(before, 1e-18))
        refits.append(Refit(local - plain, gain, bool(helps), float(effective)))
    return max(refits, key=lambda refit: (refit.helps, refit.gain))


def refit_prototypes(
    prototypes: Prototypes,
    target: Floats,
    columns: Indices,
    reweigh: Reweighting,
    population: Population,
) -> Refit:
    """`refit_head` on the shipped prototypes, each as important as its stand-ins are on average."""
    stand_ins, owners = prototypes.stand_ins()
    importance = reweigh(stand_ins[:, columns], target[:, columns])
    count = len(prototypes)
    rows = Shots(
        prototypes.inputs,
        prototypes.residuals,
        np.repeat(prototypes.people[:, None], len(TRAITS), axis=1),
        np.arange(count),
        np.ones((count, 1)),
        np.zeros(prototypes.residuals.shape),
    )
    return refit_head(
        rows, np.bincount(owners, importance) / np.bincount(owners), columns, population
    )
