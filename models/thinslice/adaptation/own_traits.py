"""A domain's own traits: a Bayesian regression on the base scores and the embedding.

Each trait may first step along the gradient of a similar trait, of this domain or of a source.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.borrowing import Candidates, posterior_of, stepping
from thinslice.adaptation.labelling import LABEL_DEVIATION
from thinslice.adaptation.regression import Regression, compressed
from thinslice.adaptation.report import Similarity
from thinslice.adaptation.shots import Shots
from thinslice.adaptation.target import Target
from thinslice.core.head import CONSTANT, EMBEDDING, SCORES, Head
from thinslice.core.population import SCORE_NOISE
from thinslice.core.traits import TRAITS, Floats

# The shares of a trait's variance that the head may explain, all equally likely beforehand.
EXPLAINED = np.array([0.0, 0.3, 0.5, 0.65, 0.75, 0.85, 0.93])
SCORES_SHARE = 0.55  # of what is explained, the share expected from the five base scores
OFFSET_DEVIATION = 0.5

FEWEST_SOURCE_LABELS = 5
SOURCE_EXPLAINED = 0.75  # the share of a source trait's variance that its step is taken to explain
# The odds, before any label is seen, that a trait is similar and one step length is right.
SAME_NAME_ODDS = 1.0  # a source domain's trait of the same name
OTHER_ODDS = 0.05  # all other traits together, and as much again for their opposites


@dataclass(frozen=True)
class SourceTrait:
    """Another trait's gradient, scaled by its curvature into a full step."""

    domain: str | None  # None for the domain that is being fitted, and for the base model
    trait: str
    step: Floats


class OwnTraitRegression:
    """The regression of one trait, which can be repeated on any part of the labelled clips."""

    def __init__(self, name: str, target: Target, sources: Mapping[str, Target]) -> None:
        self.name, self._column = name, target.rows.traits.index(name)
        self._centre = target.population.mean
        self._basis = prior_basis(target)
        self._sources = list(self._find_sources(target, sources))
        same_name = np.array([each.trait.casefold() == name.casefold() for each in self._sources])
        other = OTHER_ODDS / max(len(same_name) - same_name.sum(), 1)
        steps = np.reshape([each.step for each in self._sources], (-1, len(self._centre)))
        # An opposite trait, as `submissive` is to `dominant`, teaches as much as a like one.
        self._steps = np.vstack([steps, -steps])
        odds = np.r_[np.where(same_name, SAME_NAME_ODDS, other), np.full(len(steps), other)]
        self._log_odds = np.log(odds)

    def fit(self, shots: Shots) -> tuple[Floats, list[Similarity]]:
        """The trait's column of the head's weights, and how similar each other trait is."""
        known = shots.known[:, self._column]
        if not known.any():
            return np.zeros(len(self._centre)), []
        sample_weights = shots.sample_weights[known, self._column]
        weights, deviation = _weights(shots, self._column)[known], spread_of(shots, self._column)
        roots = np.sqrt(weights) / deviation
        inputs, targets = compressed(
            shots.inputs[known] * roots[:, None], shots.residuals[known, self._column] * roots
        )
        rater_noise = np.average(shots.label_variance[known, self._column], weights=weights)
        reliability = max(1 - rater_noise / deviation**2, 0.25)
        explained = EXPLAINED * reliability
        regression = Regression.solve(
            inputs,
            np.column_stack([targets, inputs @ self._steps.T]),
            [np.eye(len(self._centre), 1), self._basis],
            np.c_[np.full(len(explained), OFFSET_DEVIATION**2), explained * deviation**2],
            1 - explained,
        )
        candidates = Candidates(regression, self._steps, self._log_odds, sample_weights.sum())
        support = candidates.log_likelihoods
        found, taken = candidates.average(posterior_of(support, stepping(support)))
        shares = taken.reshape(2, -1).sum(0) / (taken.sum() or 1)
        similarity = [
            Similarity(
                source=source.domain or source.trait,
                kind="domain" if source.domain else "trait",
                trait=source.trait,
                cosine=cosine,
                weight=share,
            )
            for source, cosine, share in zip(
                self._sources, candidates.cosines[0], shares, strict=False
            )
        ]
        return found, sorted(similarity, key=lambda each: -abs(each.cosine))

    def _find_sources(self, target: Target, sources: Mapping[str, Target]) -> Iterator[SourceTrait]:
        """The base model's own traits, and others fitted to people whom this one has no label for.

        A fit to the same people would resemble this trait's labels by the errors that the two
        share, and that resemblance would not hold for anyone else.
        """
        base = Head.base(target.bundle)
        if base.weights is not None:
            steps = base.weights.T.copy()
            steps[:, CONSTANT] -= steps @ self._centre  # this leaves the mean score to the offset
            for column in range(len(TRAITS), len(base.traits)):
                yield SourceTrait(None, base.traits[column], steps[column])
        own = target.labelled.identities[target.shots.known[:, self._column]]
        for domain, each in [(None, target), *sources.items()]:
            others = each.labelled.other_than(own)
            for column, trait in enumerate(each.rows.traits):
                rows = others & each.shots.known[:, column]
                if rows.sum() >= FEWEST_SOURCE_LABELS:
                    inputs, labels = each.shots.inputs[rows], each.shots.labels[rows, column]
                    weights = _weights(each.shots, column)[rows]
                    yield SourceTrait(domain, trait, self._step(inputs, labels, weights))

    def _step(self, inputs: Floats, labels: Floats, weights: Floats) -> Floats:
        """A damped Newton step from the constant. It leaves this domain's mean score alone."""
        centred = (inputs - np.average(inputs, axis=0, weights=weights)) @ self._basis
        damping = (1 / SOURCE_EXPLAINED - 1) * np.eye(centred.shape[1])
        curvature = centred.T * weights @ centred + damping
        return self._basis @ np.linalg.solve(curvature, centred.T * weights @ labels)


def spread_of(shots: Shots, column: int) -> float:
    """The standard deviation of a trait's labels. It is never zero, even if they are all equal."""
    known = shots.known[:, column]
    labels, weights = shots.labels[known, column], _weights(shots, column)[known]
    squares = weights @ (labels - np.average(labels, weights=weights)) ** 2
    return float(np.sqrt((squares + LABEL_DEVIATION**2) / max(weights.sum(), 1)))


def _weights(shots: Shots, column: int) -> Floats:
    """One trait's `shots.weights`, scaled so that the other traits' labels don't affect them."""
    weights = shots.weights[:, column]
    return weights * shots.sample_weights[:, column].sum() / weights.sum()


def prior_basis(target: Target) -> Floats:
    """A square root of the weights' prior covariance, under which scores have unit variance.

    The inputs are centred on the domain's mean, so only the offset moves its mean score.
    """
    domain = target.population
    centred = np.eye(len(domain.mean))
    centred[CONSTANT, 1:] = -domain.mean[1:]
    # The base scores are mostly one overall impression. Whitening them half way lets a trait
    # follow the contrasts between them too.
    variances, axes = np.linalg.eigh(target.sources.population.covariance[SCORES, SCORES])
    contrasts = axes / (np.maximum(variances, 0) + SCORE_NOISE**2) ** 0.25
    floor = SCORE_NOISE**2 * np.eye(len(TRAITS))
    size = np.trace(contrasts.T @ (domain.covariance[SCORES, SCORES] + floor) @ contrasts)
    return np.c_[
        centred[:, SCORES] @ contrasts * np.sqrt(SCORES_SHARE / size),
        centred[:, EMBEDDING] * np.sqrt(1 - SCORES_SHARE) / domain.embedding_spread,
    ]
