"""The ways in which a domain's raters may differ from the base model, as priors on a head."""

from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.sources import Population
from thinslice.core.head import CONSTANT, EMBEDDING, SCORES
from thinslice.core.traits import TRAITS, Floats


@dataclass(frozen=True)
class Prior:
    """How far each part of a head is expected to move, as a standard deviation."""

    offset: float = 0.0  # of each trait by itself
    rater_bias: float = 0.0  # an offset of the overall impression, and so of every trait at once
    slope: float = 0.0  # on the trait's own base score
    embedding: float = 0.0  # the embedding weights' whole effect on a score, in this domain
    noise: float = 1.0  # the error that is left, as a share of the base model's on training clips
    only: int | None = None  # the one trait whose offset may move

    def variances(self) -> Floats:
        """The prior variance of each group of `directions`."""
        offsets = np.full(len(TRAITS), self.offset)
        if self.only is not None:
            offsets *= np.arange(len(TRAITS)) == self.only
        return np.r_[offsets, self.rater_bias, self.slope, self.embedding] ** 2

    def sizes(self) -> dict[str, float]:
        """The deviations, under the documented keys of the report's `strength`."""
        sizes = self.offset, self.rater_bias, self.slope, self.embedding
        return dict(zip(("offset", "generosity", "slope", "taste"), sizes, strict=True))


# Each prior's odds, in a domain whose clips look like the training clips and in one whose
# clips don't. The first is the base model.
PRIORS = {
    Prior(): (0.2, 0.1),
    Prior(offset=0.1): (0.025, 0.02),
    Prior(rater_bias=0.15): (0.02, 0.01),
    Prior(offset=0.03, rater_bias=0.1): (0.02, 0.01),
    **{Prior(offset=0.15, only=trait): (0.003, 0.002) for trait in range(len(TRAITS))},
    Prior(offset=0.2, slope=0.4): (0.02, 0.02),
    Prior(offset=0.2, slope=1.2): (0.01, 0.01),
    Prior(offset=0.15, slope=0.5, noise=0.65): (0.02, 0.02),
    Prior(embedding=0.04): (0.01, 0.01),
    Prior(offset=0.15, slope=0.15, embedding=0.08): (0.015, 0.05),
    Prior(offset=0.1, slope=0.1, embedding=0.09, noise=0.65): (0.003, 0.16),
    Prior(offset=0.1, slope=0.1, embedding=0.1, noise=0.45): (0.002, 0.6),
}
SHARED_SLOPE = 0.75  # raters who use little of the scale do so for every trait
SHARED_EMBEDDING = 0.6  # the traits' embedding weights correlate by this share of their errors'
HALF_NOVEL = 0.12  # the mean squared standardised distance between centres that gives novelty 0.5


def novelty(training: Population, domain: Population, people: int) -> float:
    """From 0 where a domain's clips look like the training clips, to 1 where they don't at all."""
    variances = np.diag(training.covariance)[EMBEDDING]
    squares = (domain.mean - training.mean)[EMBEDDING] ** 2
    varies = variances > 1e-9  # a small model pads its embedding
    distance = (squares[varies] / variances[varies]).sum() / max(varies.sum(), 1)
    # By chance alone, the mean of a sample lies at a squared distance of about 1 / people.
    excess = max(distance - 1.3 / people, 0)
    return float(excess**4 / (excess**4 + HALF_NOVEL**4))


def log_prior_odds(novelty: float) -> Floats:
    """The logarithm of the odds of each of PRIORS, for a domain of this novelty."""
    return np.log(np.array(list(PRIORS.values())) @ [1 - novelty, novelty])


def directions(domain: Population) -> list[Floats]:
    """For each part of a head, the independent changes to the weights that make it up.

    Each is (inputs x traits) x changes. The inputs are centred on the domain's mean, so only
    the offsets move its mean score.
    """
    traits = np.eye(len(TRAITS))
    centred = np.eye(len(domain.mean))
    centred[CONSTANT, 1:] = -domain.mean[1:]
    constant = centred[:, [CONSTANT]]
    impression = np.linalg.eigh(domain.noise)[1][:, -1:] * len(TRAITS) ** 0.5
    slopes = np.kron(centred[:, SCORES], traits)[:, traits.ravel() > 0]
    errors = np.sqrt(np.diag(domain.noise))
    shared = traits + SHARED_EMBEDDING * (domain.noise / np.outer(errors, errors) - traits)
    return [
        *(np.kron(constant, trait[:, None]) for trait in traits),
        np.kron(constant, impression),
        slopes @ np.linalg.cholesky(traits + SHARED_SLOPE * (1 - traits)),
        np.kron(centred[:, EMBEDDING] / domain.embedding_spread, np.linalg.cholesky(shared)),
    ]
