"""A source domain reduced to the sums from which a linear head's gradient is exact."""

from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.shots import Shots
from thinslice.core.head import CONSTANT
from thinslice.core.traits import TRAITS, Floats


@dataclass(frozen=True)
class Moments:
    gram: Floats  # XᵀX: traits x inputs x inputs, or 1 x ... where every trait has the same rows
    cross: Floats  # XᵀR for the residuals R: inputs x traits

    @classmethod
    def of(cls, shots: Shots) -> "Moments":
        alike = (shots.weights == shots.weights[:, :1]).all()
        weights = shots.weights[:, :1] if alike else shots.weights
        gram = (weights.T[:, None, :] * shots.inputs.T) @ shots.inputs
        return cls(gram, shots.inputs.T @ (shots.weights * shots.residuals))

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of a head's weights."""
        return self.cross.shape

    @property
    def counts(self) -> Floats:
        """For each trait, the sum of the rows' sample weights."""
        return np.broadcast_to(self.gram[:, CONSTANT, CONSTANT], len(TRAITS))

    def gradient(self, weights: Floats) -> Floats:
        """The gradient of the mean squared error, at one head's weights or at a stack of them."""
        if len(self.gram) == 1:
            fitted = self.gram[0] @ weights
        else:
            fitted = np.einsum("tij,...jt->...it", self.gram, weights)
        return 2 * (fitted - self.cross) / np.maximum(self.counts, 1e-12)

    def step(self, deviations: Floats, noise: Floats) -> Floats:
        """The Newton step from the base model, damped by a prior deviation for each input.

        Where all traits have the same rows, it is damped most along the noisiest mix of them.
        """
        variances, axes = np.diag(noise), np.eye(len(TRAITS))
        if len(self.gram) == 1:
            variances, axes = np.linalg.eigh(noise)
        damping = variances[:, None, None] * np.diag(deviations**-2)
        steps = np.linalg.solve(self.gram + damping, (self.cross @ axes).T[:, :, None])
        return steps[:, :, 0].T @ axes.T
