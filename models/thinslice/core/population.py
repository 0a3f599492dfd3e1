"""How a head's inputs are spread over a population of clips, and what a head makes of that."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from thinslice.core.bundle import Bundle
from thinslice.core.head import CONSTANT, EMBEDDING, NORMAL_QUANTILE, SCORES, ScoresOnly, design
from thinslice.core.traits import FAVOUR, TRAITS, Floats

PRIOR_PEOPLE = 10.0  # with this many people, a domain's own covariance has half the weight
SCORE_NOISE = 0.01  # base models don't agree on differences between traits finer than this
# For a model that recorded no covariance: one overall impression, and a power-law spectrum.
IMPRESSION_SHARE = 0.8
SPECTRUM_DECAY = 0.75


@dataclass(frozen=True)
class Distribution:
    mean: Floats  # of a head's inputs
    covariance: Floats

    @classmethod
    def typical(cls, bundle: Bundle, width: int = 0) -> "Distribution":
        """The training clips, as far as the manifest alone tells.

        An embedding is `width` centred principal components, with a mean variance of one.
        """
        centre, deviations = summarise_quantiles(bundle.quantiles)
        spectrum = np.arange(1, width + 1) ** -SPECTRUM_DECAY
        variances = np.r_[0, deviations**2, spectrum * width / (spectrum.sum() or 1)]
        covariance = np.diag(variances)
        if recorded := bundle.manifest.calibration.score_covariance:
            covariance[SCORES, SCORES] = recorded
        else:
            shared = np.outer(FAVOUR * deviations, FAVOUR * deviations)
            covariance[SCORES, SCORES] += IMPRESSION_SHARE * (shared - np.diag(deviations**2))
        return Distribution(design(centre, np.zeros(width)), covariance)

    @property
    def embedding_spread(self) -> float:
        """The root mean square distance of an embedding from the mean."""
        return float(np.sqrt(np.diag(self.covariance)[EMBEDDING].sum())) or 1.0

    def toward(self, inputs: Floats, sample_weights: Floats) -> Self:
        """The distribution of a domain with these clips, weighted by `sample_weights`.

        The clips set its mean and its total variance. Its covariance is shrunk toward this
        distribution's, the more so the fewer they are.
        """
        count = sample_weights.sum()
        mean = sample_weights @ inputs / count
        scatter = (inputs - mean).T * sample_weights @ (inputs - mean)
        freedom = max(count - 1, 0)
        size = (np.diag(scatter)[EMBEDDING].sum() / self.embedding_spread**2 + 1) / (freedom + 1)
        covariance = (PRIOR_PEOPLE * size * self.covariance + scatter) / (PRIOR_PEOPLE + freedom)
        return replace(self, mean=mean, covariance=covariance)

    def score_covariance(self, weights: Floats) -> Floats:
        """The covariance of the scores that a head with these weights gives."""
        whole = weights.copy()
        whole[SCORES] += np.eye(len(TRAITS), weights.shape[1])
        return whole.T @ self.covariance @ whole

    def scores_only(self, weights: Floats) -> ScoresOnly:
        """The head, with its embedding term replaced by that term's regression on the scores."""
        among_scores = self.covariance[SCORES, SCORES] + SCORE_NOISE**2 * np.eye(len(TRAITS))
        with_scores = self.covariance[SCORES, EMBEDDING] @ weights[EMBEDDING]
        reduced = weights.copy()
        reduced[SCORES] += np.linalg.solve(among_scores, with_scores)
        reduced[EMBEDDING] = 0
        reduced[CONSTANT] += self.mean @ (weights - reduced)
        missed = np.diag((weights - reduced).T @ self.covariance @ (weights - reduced))
        lost = NORMAL_QUANTILE * np.sqrt(np.maximum(missed, 0))
        return ScoresOnly(weights=reduced[: SCORES.stop], lost=lost)


def summarise_quantiles(quantiles: Floats) -> tuple[Floats, Floats]:
    """Each trait's mean and standard deviation, from its percentiles 0 to 100."""
    middles = (quantiles[:-1] + quantiles[1:]) / 2
    return middles.mean(0), middles.std(0)
