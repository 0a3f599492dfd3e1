"""Gradient similarity: how far to step along each source's gradient before a regression.

A candidate is a length for that step and a prior for the regression that fits what is left.
Candidates are averaged by their marginal likelihood.
"""

from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.regression import Regression
from thinslice.adaptation.shots import Mask
from thinslice.core.traits import Floats

STEP_LENGTHS = np.array([0.0, 0.6, 1.0, 1.5])  # multiples of the sources' weighted step
SHARPNESS = 2.0  # the softmax's inverse temperature, with cosines in their standard errors
# Past this many labels, a sharper choice would only throw away equally good sources.
SHARPEST_LABELS = 100


@dataclass(frozen=True)
class Candidates:
    regression: Regression  # of the labels, and then of each step's effect on the labelled clips
    steps: Floats  # sources x weights
    source_log_odds: Floats  # the prior log odds that each source is similar
    labels: float  # the sum of the labels' sample weights

    @property
    def cosines(self) -> Floats:
        """The cosine between the target's gradient and each source's step, as priors x sources.

        Both are measured by what they do to the target's own clips, beyond what the prior explains.
        """
        products = self.regression.products
        squares = np.diagonal(products, axis1=1, axis2=2)
        return products[:, 0, 1:] / np.sqrt(np.maximum(squares[:, :1] * squares[:, 1:], 1e-18))

    @property
    def log_likelihoods(self) -> Floats:
        """Each candidate's, as step lengths x priors. The sources are summed out by their odds."""
        products = self.regression.products.transpose(1, 2, 0)
        sources, lengths = np.arange(1, len(products)), STEP_LENGTHS[1:, None, None]
        squares = products[0, 0] - 2 * lengths * products[0, sources]
        squares += lengths**2 * products[sources, sources]
        by_source = self.regression.log_likelihood(squares, self.labels)
        by_source += self.source_log_odds[:, None]
        no_step = self.regression.log_likelihood(products[0, 0], self.labels)
        return np.vstack([no_step, np.logaddexp.reduce(by_source, axis=1)])

    def average(self, posterior: Floats, sharpness: float = SHARPNESS) -> tuple[Floats, Floats]:
        """The head's weights, and how much of each source's step is in them.

        `posterior` is step lengths x priors. A sharpness of zero ignores the cosines.
        """
        from scipy.special import softmax

        evidence = sharpness * self.cosines * np.sqrt(min(self.labels, SHARPEST_LABELS))
        shares = softmax(self.source_log_odds + evidence, axis=1) if len(self.steps) else evidence
        taken = (STEP_LENGTHS @ posterior)[:, None] * shares  # priors x sources
        regressed = self.regression.weights(np.c_[posterior.sum(0), -taken])
        return taken.sum(0) @ self.steps + regressed, taken.sum(0)


def posterior_of(support: Floats, *optional: Mask) -> Floats:
    """Each candidate's probability, from its logarithm up to a constant.

    Each `optional` set of candidates in turn is dropped if it is less likely than not.
    """
    from scipy.special import softmax

    posterior = softmax(support)
    for part in optional:
        if posterior[part].sum() < 0.5:
            posterior[part] = 0
            posterior /= posterior.sum()
    return posterior


def stepping(support: Floats) -> Mask:
    """The candidates that borrow from a source."""
    return np.indices(support.shape)[0] > 0
