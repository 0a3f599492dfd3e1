"""What a domain adds to the base model: a linear correction, its intervals and percentiles."""

import hashlib
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from thinslice.core.bundle import Bundle
from thinslice.core.clips import Features
from thinslice.core.formats import Array, Stored, check_model
from thinslice.core.reading import Reading
from thinslice.core.traits import COVERAGE, TRAITS, Floats

# The columns of a head's input.
CONSTANT = 0
SCORES = slice(1, 1 + len(TRAITS))
EMBEDDING = slice(SCORES.stop, None)
MIDDLE = 0.5
NORMAL_QUANTILE = NormalDist().inv_cdf((1 + COVERAGE) / 2)


def design(scores: Floats, embeddings: Floats) -> Floats:
    """A head's input for one clip or many: a one, the centred base scores, the embedding."""
    ones = np.ones((*scores.shape[:-1], 1))
    return np.concatenate([ones, scores.astype(float) - MIDDLE, embeddings], axis=-1)


def base_scores(inputs: Floats, traits: int) -> Floats:
    """The scores that a head's correction is added to. A user's own trait starts at 0.5."""
    own = np.full((*inputs.shape[:-1], traits - len(TRAITS)), MIDDLE)
    return np.concatenate([inputs[..., SCORES] + MIDDLE, own], axis=-1)


def corrected(inputs: Floats, weights: Floats) -> Floats:
    """The scores that a head with these weights gives."""
    return np.clip(base_scores(inputs, weights.shape[1]) + inputs @ weights, 0, 1)


@dataclass(frozen=True)
class TraitScore:
    score: float
    low: float
    high: float
    # These three place the score and the interval's ends among the population's labels.
    percentile: int
    percentile_low: int
    percentile_high: int
    score_percentile: int  # this places the score among the population's scores, which vary less


class ScoresOnly(BaseModel, frozen=True):
    """A head for clips whose embedding wasn't kept: its expected output, given the base scores."""

    weights: Array  # a one and the base scores x traits
    lost: Array  # for each trait, the 90% half-width of the error made by leaving the embedding out


class OwnTrait(BaseModel, frozen=True):
    """A trait that a domain has beside the Big Five."""

    name: str
    learned: bool  # false if its scores did no better than one score for everyone
    half_width: float  # on the domain's typical clip, and the least that any clip is given


class Head(Stored):
    """Each array has a column for each of `traits`, unless it says otherwise."""

    noun = "head"
    model_config = ConfigDict(frozen=True)

    model_id: str
    weights: Array | None  # inputs x traits; None leaves the base model's scores as they are
    # The domain's half-width over the base model's. Before release 0.3 it was stored as `stretch`.
    interval_scale: Array = Field(validation_alias=AliasChoices("interval_scale", "stretch"))
    quantiles: Array  # 101 x traits: percentiles 0 to 100 of the domain's scores
    shared_error: Array
    own_traits: tuple[OwnTrait, ...] = ()
    label_quantiles: Array | None = None  # as `quantiles`, of its labels. See `with_labels`
    # Heads that release 0.1 stored have neither of these.
    scores_only: ScoresOnly | None = None  # None without weights
    score_covariance: Array | None = None  # of the Big Five; None leaves the base model's

    @classmethod
    def base(cls, bundle: Bundle) -> "Head":
        """The head for requests that name no domain. It has weights only for own traits."""
        if bundle.manifest.head:
            return cls.from_json(bundle.manifest.head)
        labels = bundle.manifest.calibration.label_quantiles
        return cls(
            model_id=bundle.id,
            weights=None,
            interval_scale=np.ones(len(TRAITS)),
            quantiles=bundle.quantiles,
            shared_error=bundle.shared_error,
            label_quantiles=None if labels is None else np.array(labels),
        ).with_labels(bundle)

    def with_labels(self, bundle: Bundle) -> "Head":
        """The head with `label_quantiles`, which those from before release 0.3 lack.

        Where they were not recorded, a label is taken to be a score plus a normal error.
        """
        if self.label_quantiles is not None:
            return self
        draws = np.array([NormalDist().inv_cdf(step / 200) for step in range(1, 200, 2)])
        errors = draws[:, None, None] * self.widths(bundle.half_widths) / NORMAL_QUANTILE
        labels = np.clip((self.quantiles[:-1] + self.quantiles[1:]) / 2 + errors, 0, 1)
        ordered = np.sort(labels.reshape(-1, len(self.traits)), axis=0)
        quantiles = ordered[np.linspace(0, len(ordered) - 1, 101).astype(int)]
        return self.model_copy(update={"label_quantiles": quantiles})

    @property
    def traits(self) -> tuple[str, ...]:
        return (*TRAITS, *(each.name for each in self.own_traits))

    @property
    def unlearned(self) -> list[str]:
        """The domain's own traits that did no better than one score for everyone."""
        return [each.name for each in self.own_traits if not each.learned]

    @property
    def fingerprint(self) -> str:
        """A hash that is equal for heads that give the same scores."""
        weights = b"" if self.weights is None else self.weights.astype("<f8").tobytes()
        return hashlib.sha256(self.model_id.encode() + weights).hexdigest()[:16]

    def estimate(self, reading: Reading | Features) -> tuple[Floats, Floats]:
        """A clip's scores and half-widths. A short or incomplete clip keeps its wider interval."""
        check_model(self.model_id, reading.model_id, "The clip")
        scores = reading.scores.astype(float)
        if self.weights is not None:
            scores = corrected(design(scores, reading.embedding), self.weights)
        return scores, self.widths(reading.half_widths)

    def widths(self, base: Floats) -> Floats:
        """The half-widths in this domain, from the base model's for one clip or many."""
        own = np.repeat(base.mean(-1, keepdims=True), len(self.own_traits), axis=-1)
        least = [0] * len(TRAITS) + [each.half_width for each in self.own_traits]
        return np.maximum(np.concatenate([base, own], axis=-1) * self.interval_scale, least)

    def apply(self, reading: Reading | Features) -> dict[str, TraitScore]:
        return self.describe(*self.estimate(reading))

    def describe(self, scores: Floats, half_widths: Floats) -> dict[str, TraitScore]:
        return self.describe_many(scores[None], half_widths[None])[0]

    def describe_many(self, scores: Floats, half_widths: Floats) -> list[dict[str, TraitScore]]:
        """From arrays of clips x traits."""
        ends, ranks = self.place(scores, half_widths)
        return [
            {name: TraitScore(*a, *b) for name, a, b in zip(self.traits, *clip, strict=True)}
            for clip in zip(ends.tolist(), ranks.tolist(), strict=True)
        ]

    def place(self, scores: Floats, half_widths: Floats) -> tuple[Floats, NDArray[np.int_]]:
        """For clips x traits, a `TraitScore`'s scores and its percentiles, along a last axis."""
        ends = np.stack([scores, scores - half_widths, scores + half_widths], -1).clip(0, 1)
        labels = self.quantiles if self.label_quantiles is None else self.label_quantiles
        ranks = [
            np.c_[_percentiles(ends[:, n], labels[:, n]), _percentiles(ends[:, n, 0], own)]
            for n, own in enumerate(self.quantiles.T)
        ]
        return ends, np.stack(ranks, axis=1)


def _percentiles(scores: Floats, quantiles: Floats) -> NDArray[np.int_]:
    """A score that equals several quantiles, as a clipped one does, gets the middle of them."""
    scores, quantiles = scores.round(12), quantiles.round(12)
    first, past = quantiles.searchsorted(scores), quantiles.searchsorted(scores, "right")
    between = np.interp(scores, quantiles, np.arange(len(quantiles)))
    return np.where(past > first, (first + past - 1) / 2, between).round().astype(int)
