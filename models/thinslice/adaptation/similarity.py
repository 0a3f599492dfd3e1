"""The Big Five from labels: a step along similar sources' gradients, then a Bayesian regression.

The base model stays unless the labels clearly call for a change.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thinslice.adaptation.borrowing import SHARPNESS, Candidates, posterior_of, stepping
from thinslice.adaptation.moments import Moments
from thinslice.adaptation.priors import PRIORS, directions, log_prior_odds
from thinslice.adaptation.regression import Regression, whitened
from thinslice.adaptation.shots import Fit, Shots
from thinslice.adaptation.sources import Population
from thinslice.core.head import EMBEDDING
from thinslice.core.traits import TRAITS, Floats

SOURCE_DEVIATION = 0.1  # the prior on a source's offsets, slopes and embedding weights
# The odds, before any label is seen, that a source is similar and one step length is right.
TOPIC_ODDS = 0.005
DOMAIN_ODDS = 0.1  # a domain that the user names is likelier to be similar than a topic
CORRELATION_KEPT = 0.85  # the share of the training errors' correlation that a domain is given


@dataclass(frozen=True)
class Setting:
    """What is known of a domain before its labels are read."""

    domain: Population
    novelty: float
    steps: Floats  # sources x inputs x traits
    topics: int  # how many of the sources, which come first, are the base model's own

    @cached_property
    def directions(self) -> list[Floats]:
        return directions(self.domain)


def source_steps(sources: Sequence[Moments], training: Population) -> Floats:
    """Each source's gradient at the base model, scaled by its curvature into a full step."""
    deviations = np.full(len(training.mean), SOURCE_DEVIATION)
    deviations[EMBEDDING] /= training.embedding_spread
    steps = [source.step(deviations, _decorrelated(training.noise)) for source in sources]
    return np.array(steps).reshape(-1, len(deviations), len(TRAITS))


def fit_similarity(shots: Shots, setting: Setting, sharpness: float = SHARPNESS) -> Fit:
    """A sharpness of zero weighs all sources equally."""
    inputs, targets = whitened(shots, _decorrelated(setting.domain.noise, shots.label_noise))
    steps = setting.steps.reshape(len(setting.steps), inputs.shape[1])
    regression = Regression.solve(
        inputs,
        np.column_stack([targets, inputs @ steps.T]),
        setting.directions,
        np.array([prior.variances() for prior in PRIORS]),
        np.array([prior.noise**2 for prior in PRIORS]) + shots.label_noise,
    )
    odds = np.where(np.arange(len(steps)) < setting.topics, TOPIC_ODDS, DOMAIN_ODDS)
    candidates = Candidates(regression, steps, np.log(odds), float(shots.sample_weights.sum()))
    support = candidates.log_likelihoods + log_prior_odds(setting.novelty)
    posterior = _choose(support, one_person=not shots.people.any())
    weights, taken = candidates.average(posterior, sharpness)

    strength = {"sources": float(taken.sum())}
    for prior, probability in zip(PRIORS, posterior.sum(0).tolist(), strict=True):
        for name, size in prior.sizes().items():
            strength[name] = strength.get(name, 0.0) + probability * size
    log_odds = np.logaddexp.reduce(support.ravel()[1:]) - support[0, 0]
    return Fit(
        weights.reshape(-1, len(TRAITS)) * shots.known.any(0),
        candidates.cosines[0],
        taken / (taken.sum() or 1),
        {**strength, "novelty": setting.novelty, "log_odds": float(log_odds)},
    )


def _decorrelated(noise: Floats, label_noise: float = 0.0) -> Floats:
    """The errors' covariance, shrunk toward its diagonal, and further where raters are few."""
    kept = CORRELATION_KEPT / (1 + 2 * label_noise)
    return kept * noise + (1 - kept) * np.diag(np.diag(noise))


def _choose(support: Floats, one_person: bool) -> Floats:
    """Each candidate's weight, as step lengths x priors. The first is the base model.

    A part that is less likely than not to be needed is left out altogether: the sources' step,
    then the embedding, then any change at all. One person can show no more than an offset.
    """
    borrows = stepping(support)
    reads_embedding = np.broadcast_to([prior.embedding > 0 for prior in PRIORS], support.shape)
    changes = np.arange(support.size).reshape(support.shape) > 0
    if one_person:
        slopes = np.array([prior.slope > 0 for prior in PRIORS])
        support = np.where(borrows | reads_embedding | slopes, -np.inf, support)
    return posterior_of(support, borrows, reads_embedding, changes)
