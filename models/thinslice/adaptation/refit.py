"""The second stage of adapting without labels: a regression on the reweighted source rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.prototypes import Prototypes
from thinslice.adaptation.shots import Indices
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


def refit_prototypes(
    prototypes: Prototypes,
    target: Floats,
    columns: Indices,
    reweigh: Reweighting,
    population: Population,
) -> Refit:
    """The change in the head when the prototypes are weighted by their likeness to `target`.

    Only the embedding's shifted `columns` are used. Equal weights give the base model.
    """
    stand_ins, owners = prototypes.stand_ins()
    likeness = reweigh(stand_ins[:, columns], target[:, columns])
    importance = np.bincount(owners, likeness) / np.bincount(owners)
    weighted = prototypes.people * importance
    effective = weighted.sum() ** 2 / (weighted * importance).sum()
    weighted *= effective / weighted.sum()
    free = np.append(CONSTANT, EMBEDDING.start + columns)
    spreads = np.append(1, np.sqrt(np.diag(population.covariance)[free[1:]]))
    noise = np.sqrt(np.diag(population.noise).mean())
    inputs, residuals = prototypes.inputs[:, free], prototypes.residuals

    def ridge(sample_weights: Floats, size: float) -> tuple[Floats, Floats]:
        """The head's weights, and the leave-one-out errors weighted by importance."""
        penalty = np.diag((noise * spreads / size) ** 2)
        scaled = inputs.T * sample_weights
        solver = np.linalg.solve(scaled @ inputs + penalty, scaled)
        weights = np.zeros((prototypes.inputs.shape[1], len(TRAITS)))
        weights[free] = solver @ residuals
        leverage = (inputs * solver.T).sum(1)
        errors = (residuals - inputs @ weights[free]) / (1 - leverage[:, None])
        return weights, errors * np.sqrt(weighted)[:, None]

    refits = []
    for size in SIZES:
        local, local_errors = ridge(weighted, size)
        plain, plain_errors = ridge(prototypes.people, size)
        before, after = (plain_errors**2).sum(), (local_errors**2).sum()
        # This is how far the noise that is left in each prototype could have moved the gain.
        standard_error = np.linalg.norm(2 * ((plain_errors - local_errors) * local_errors).sum(1))
        helps = before - after > CONFIDENCE * standard_error + 1e-12
        gain = float((before - after) / max(before, 1e-18))
        refits.append(Refit(local - plain, gain, bool(helps), float(effective)))
    return max(refits, key=lambda refit: (refit.helps, refit.gain))
