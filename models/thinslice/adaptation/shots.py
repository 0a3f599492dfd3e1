"""The labelled clips of a few-shot fit, as arrays with their sample weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from thinslice.core.head import MIDDLE, base_scores
from thinslice.core.traits import TRAITS, Floats

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

TYPICAL_ERROR = 0.11  # the standard deviation of a base model's error on a whole clip


def sample_weights_of(people: Indices, shared_error: float) -> Floats:
    """Each clip's sample weight. It is under 1 where a person has several, which share an error."""
    return 1 / (1 + (np.bincount(people)[people] - 1) * shared_error)


@dataclass(frozen=True)
class Shots:
    inputs: Floats  # clips x inputs
    residuals: Floats  # clips x traits: label minus base score, zero where unlabelled
    sample_weights: Floats  # clips x traits, in independent clips; zero where unlabelled
    people: Indices  # numbered from zero with no gaps
    widening: Floats  # clips x 1: each one's base half-width over a whole clip's
    label_variance: Floats  # clips x traits: the variance that comes from having few raters
    traits: tuple[str, ...] = TRAITS  # the Big Five, then any of the domain's own

    @classmethod
    def of(
        cls,
        inputs: Floats,
        labels: Floats,
        people: NDArray[np.generic],
        shared_error: float,
        widening: Floats | None = None,
        label_variance: Floats | None = None,
        traits: tuple[str, ...] = TRAITS,
    ) -> "Shots":
        numbered = np.unique(people, return_inverse=True)[1]
        known = ~np.isnan(labels)
        return cls(
            inputs,
            np.where(known, labels - base_scores(inputs, len(traits)), 0),
            known * sample_weights_of(numbered, shared_error)[:, None],
            numbered,
            (np.ones(len(inputs)) if widening is None else widening)[:, None],
            np.zeros(labels.shape) if label_variance is None else label_variance,
            traits,
        )

    def __len__(self) -> int:
        return len(self.inputs)

    @cached_property
    def known(self) -> Mask:
        return self.sample_weights > 0

    @property
    def scores(self) -> Floats:
        """The base model's scores."""
        return base_scores(self.inputs, len(self.traits))

    @property
    def labels(self) -> Floats:
        return np.where(self.known, self.scores + self.residuals, np.nan)

    @property
    def mean_labels(self) -> Floats:
        """Each trait's mean label, or the middle of the scale if it has none."""
        sums = (self.sample_weights * np.nan_to_num(self.labels - MIDDLE)).sum(0)
        return MIDDLE + sums / np.maximum(self.sample_weights.sum(0), 1e-12)

    @cached_property
    def weights(self) -> Floats:
        """The sample weights over each label's relative error variance, with the same total.

        A clip therefore counts for less than the others if it is incomplete or has few raters.
        """
        weights = self.sample_weights / (self.widening**2 + self.label_variance / TYPICAL_ERROR**2)
        return weights * self.sample_weights.sum() / (weights.sum() or 1)

    @property
    def label_noise(self) -> float:
        """What few raters add to a typical error's variance here, as a share of it."""
        return float(np.average(self.label_variance, weights=self.weights) / TYPICAL_ERROR**2)

    @cached_property
    def folds(self) -> Indices:
        """What is left out together: a person, or a clip where there is only one person."""
        return self.people if self.people.any() else np.arange(len(self))

    def take(self, rows: Mask) -> "Shots":
        return Shots(
            self.inputs[rows],
            self.residuals[rows],
            self.sample_weights[rows],
            np.unique(self.people[rows], return_inverse=True)[1],
            self.widening[rows],
            self.label_variance[rows],
            self.traits,
        )


@dataclass(frozen=True)
class Fit:
    """What a method makes of labelled clips."""

    weights: Floats  # inputs x traits; all zero keeps the base model
    cosines: Floats  # for each source
    shares: Floats  # for each source: its weight in the update
    strength: dict[str, float]
