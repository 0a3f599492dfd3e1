"""A profile's `vector`: the five scores, centred, whitened, and neutral to perceived gender.

Whitening enlarges the small contrasts between traits, and what a model can predict of those is
largely perceived gender. So the line between the groups' mean vectors is projected out, which
leaves a linear classifier nothing to go by. The means are those of the model's training clips,
and the same projection serves everyone: nobody's gender is estimated.
"""

from dataclasses import dataclass

import numpy as np

from thinslice.core.bundle import Bundle
from thinslice.core.head import SCORES
from thinslice.core.population import summarise_quantiles
from thinslice.core.traits import TRAITS, Floats

LEAST_DEVIATION = 0.01  # a trait that varies less than this in a domain says nothing of a person
CORRELATION_RIDGE = 0.03  # keeps whitening from blowing up directions in which scores hardly vary


@dataclass(frozen=True)
class VectorSpace:
    centre: Floats
    matrix: Floats

    @classmethod
    def of(
        cls, bundle: Bundle, quantiles: Floats, covariance: Floats, weights: Floats | None = None
    ) -> "VectorSpace":
        """For scores with these percentiles and this covariance, from a head with these weights."""
        gaps = np.zeros((0, len(TRAITS)))
        if recorded := bundle.manifest.calibration.gender_gaps:
            inputs = np.array(recorded)
            gaps = inputs[:, SCORES]
            if weights is not None:
                gaps = gaps + inputs[:, : len(weights)] @ weights[:, : len(TRAITS)]
        centre, deviations = summarise_quantiles(quantiles[:, : len(TRAITS)])
        return cls.whitening(centre, deviations, covariance).without(gaps)

    @classmethod
    def whitening(cls, centre: Floats, deviations: Floats, covariance: Floats) -> "VectorSpace":
        """ZCA whitening of standardised scores, which leaves each number closest to its trait."""
        own = np.sqrt(np.maximum(np.diag(covariance), LEAST_DEVIATION**2))
        correlation = covariance / np.outer(own, own)
        np.fill_diagonal(correlation, 1)
        variances, axes = np.linalg.eigh(correlation)
        whitener = axes / np.sqrt(np.maximum(variances, 0) + CORRELATION_RIDGE) @ axes.T
        return cls(centre, whitener / np.maximum(deviations, LEAST_DEVIATION))

    def without(self, gaps: Floats) -> "VectorSpace":
        """The space in which scores that differ by any row of `gaps` have the same vector."""
        lines = self.matrix @ gaps.T
        return VectorSpace(self.centre, self.matrix - lines @ np.linalg.pinv(lines) @ self.matrix)

    def vectors(self, scores: Floats) -> Floats:
        """A vector for each row of Big Five scores."""
        return (scores - self.centre) @ self.matrix.T
