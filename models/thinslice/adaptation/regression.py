"""Bayesian linear regression of a head on labelled clips, under many priors at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.shots import Shots
from thinslice.core.traits import TRAITS, Floats

NOISE_PRIOR = 6.0  # a prior's expected noise counts for as much as this many labels


def whitened(shots: Shots, noise: Floats) -> tuple[Floats, Floats]:
    """Inputs and targets with independent errors of unit size, for a head's flattened weights.

    Most of a clip's error is one overall impression that moves all five traits. With that taken
    out, ten clips show a shift that would otherwise need dozens.
    """
    both = shots.known[:, :, None] & shots.known[:, None, :]
    lower = np.linalg.cholesky(np.where(both, noise, np.eye(len(TRAITS))))
    whiten = np.linalg.inv(lower) * np.sqrt(shots.weights)[:, None, :]
    inputs = np.einsum("nst,ni->nsit", whiten, shots.inputs)[shots.known]
    targets = (whiten @ shots.residuals[..., None])[shots.known]
    return compressed(inputs.reshape(len(inputs), -1), targets[:, 0])


def compressed(inputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """No more rows than there are columns, with the same sums of products."""
    rows = np.column_stack([inputs, targets])
    if len(rows) > rows.shape[1]:
        rows = np.asarray(np.linalg.qr(rows, mode="r"))
    return rows[:, :-1], rows[:, -1]


@dataclass(frozen=True)
class Regression:
    """Each column of some targets, regressed under each prior.

    The fit is linear in its targets, so this also gives it for any mixture of the columns.
    """

    directions: Sequence[Floats]
    effects: Sequence[Floats]  # what each group of directions does to the rows
    variances: Floats  # priors x groups, each divided by its prior's noise
    noise: Floats  # for each prior, the variance that it expects of the errors
    duals: Floats  # priors x rows x columns
    products: Floats  # priors x columns x columns: inner products, less what a prior explains
    log_determinants: Floats

    @classmethod
    def solve(
        cls,
        inputs: Floats,
        targets: Floats,
        directions: Sequence[Floats],
        variances: Floats,
        noise: Floats,
    ) -> "Regression":
        from scipy.linalg import cho_solve

        variances = variances / noise[:, None]
        effects = [inputs @ group for group in directions]
        kernels = np.tensordot(variances, [each @ each.T for each in effects], 1)
        kernels += np.eye(len(inputs))
        factors = np.linalg.cholesky(kernels)
        duals = np.array([cho_solve((each, True), targets, check_finite=False) for each in factors])
        determinants = 2 * np.log(np.diagonal(factors, axis1=1, axis2=2)).sum(1)
        return cls(directions, effects, variances, noise, duals, targets.T @ duals, determinants)

    def log_likelihood(self, squares: Floats, labels: float) -> Floats:
        """The marginal likelihood, from sums of squares (priors last) over so many labels.

        The size of the noise is integrated out, so quiet raters are not taken for noisy ones.
        """
        misfit = (NOISE_PRIOR + labels) * np.log(NOISE_PRIOR + squares / self.noise)
        return -(misfit + self.log_determinants + labels * np.log(self.noise)) / 2

    def weights(self, mixtures: Floats) -> Floats:
        """The sum over the priors of the fit to each one's mixture (priors x columns)."""
        duals = self.variances.T @ np.einsum("prc,pc->pr", self.duals, mixtures)
        parts = zip(self.directions, self.effects, duals, strict=True)
        return np.sum([group @ (effect.T @ dual) for group, effect, dual in parts], axis=0)
