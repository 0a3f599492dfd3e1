"""Ridge regression with its exact leave-one-fold-out errors."""

import numpy as np

from thinslice.adaptation.shots import Indices
from thinslice.traits import Floats


def batch_folds(folds: Indices) -> list[Indices]:
    """Row numbers as folds x size, one array for each size of fold."""
    order = np.argsort(folds, kind="stable")
    sizes = np.bincount(folds)[folds[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def ridge(
    inputs: Floats, targets: Floats, weights: Floats, freedom: Floats, batches: list[Indices]
) -> tuple[Floats, Floats]:
    """Coefficients for each column of `targets`, and each row's error with its fold left out.

    `freedom` is each coefficient's prior deviation over the noise's: zero fixes it at zero.
    """
    free = np.flatnonzero(freedom)
    coefficients = np.zeros((len(freedom), targets.shape[1]))
    if not len(free):
        return coefficients, targets
    scaled = inputs[:, free] * freedom[free]
    weighted = scaled * weights[:, None]
    solver = np.linalg.solve(scaled.T @ weighted + np.eye(len(free)), weighted.T)
    solution = solver @ targets
    coefficients[free] = solution * freedom[free, None]
    errors = targets - scaled @ solution
    for rows in batches:
        leverage = scaled[rows] @ solver.T[rows].mT
        errors[rows] = np.linalg.solve(np.eye(rows.shape[1]) - leverage, errors[rows])
    return coefficients, errors
