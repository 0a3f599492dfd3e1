"""What a domain adds to the base model: a linear correction, its intervals and percentiles."""

import hashlib
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict

from thinslice.core.bundle import Bundle
from thinslice.core.clips import Features
from thinslice.core.formats import Array, Stored, check_model
from thinslice.core.reading import Reading
from thinslice.core.traits import TRAITS, Floats

# The columns of a head's input.
CONSTANT = 0
SCORES = slice(1, 1 + len(TRAITS))
EMBEDDING = slice(SCORES.stop, None)
MIDDLE = 0.5


def design(scores: Floats, embeddings: Floats) -> Floats:
    """A head's input for one clip or many: a one, the centred base scores, the embedding."""
    ones = np.ones((*scores.shape[:-1], 1))
    return np.concatenate([ones, scores.astype(float) - MIDDLE, embeddings], axis=-1)


def base_scores(inputs: Floats, traits: int) -> Floats:
    """What a head with so many traits corrects. A user's own trait starts from the middle."""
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
    percentile: int
    percentile_low: int  # of the interval's ends
    percentile_high: int


class ScoresOnly(BaseModel, frozen=True):
    """A head for clips whose embedding wasn't kept: its expected output, given the base scores."""

    weights: Array  # a one and the base scores x traits
    lost: Array  # for each trait, the 90% half-width of the whole head's output about this one's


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
    stretch: Array  # for each trait: the domain's half-width over the base model's
    quantiles: Array  # 101 x traits: percentiles 0 to 100 of the domain's scores
    shared_error: Array
    own_traits: tuple[OwnTrait, ...] = ()
    # Heads that release 0.1 stored have neither of these.
    scores_only: ScoresOnly | None = None  # None without weights
    score_covariance: Array | None = None  # of the Big Five; None leaves the base model's

    @classmethod
    def base(cls, bundle: Bundle) -> "Head":
        return cls(
            model_id=bundle.id,
            weights=None,
            stretch=np.ones(len(TRAITS)),
            quantiles=bundle.quantiles,
            shared_error=bundle.shared_error,
        )

    @property
    def traits(self) -> tuple[str, ...]:
        return (*TRAITS, *(each.name for each in self.own_traits))

    @property
    def unlearned(self) -> list[str]:
        """The domain's own traits that did no better than one score for everyone."""
        return [each.name for each in self.own_traits if not each.learned]

    @property
    def fingerprint(self) -> str:
        """The same for heads that give the same scores. The weights can't be told from it."""
        weights = b"" if self.weights is None else self.weights.astype("<f8").tobytes()
        return hashlib.sha256(self.model_id.encode() + weights).hexdigest()[:16]

    def estimate(self, reading: Reading | Features) -> tuple[Floats, Floats]:
        """A clip's scores and half-widths. Thin input stays as much wider as it was."""
        check_model(self.model_id, reading.model_id, "The clip")
        scores = reading.scores.astype(float)
        if self.weights is not None:
            scores = corrected(design(scores, reading.embedding), self.weights)
        return scores, self.widths(reading.half_widths)

    def widths(self, base: Floats) -> Floats:
        """The half-widths in this domain, from the base model's for one clip or many."""
        own = np.repeat(base.mean(-1, keepdims=True), len(self.own_traits), axis=-1)
        least = [0] * len(TRAITS) + [each.half_width for each in self.own_traits]
        return np.maximum(np.concatenate([base, own], axis=-1) * self.stretch, least)

    def apply(self, reading: Reading | Features) -> dict[str, TraitScore]:
        return self.describe(*self.estimate(reading))

    def describe(self, scores: Floats, half_widths: Floats) -> dict[str, TraitScore]:
        return self.describe_many(scores[None], half_widths[None])[0]

    def describe_many(self, scores: Floats, half_widths: Floats) -> list[dict[str, TraitScore]]:
        """From arrays of clips x traits."""
        ends = np.clip([scores, scores - half_widths, scores + half_widths], 0, 1)
        by_trait = [
            map(TraitScore, *own.tolist(), *_percentiles(own, quantiles))
            for own, quantiles in zip(np.moveaxis(ends, -1, 0), self.quantiles.T, strict=True)
        ]
        return [dict(zip(self.traits, row, strict=True)) for row in zip(*by_trait, strict=True)]


def _percentiles(scores: Floats, quantiles: Floats) -> list[list[int]]:
    """Halfway through any run of equal quantiles, which clipped or constant scores produce."""
    scores, quantiles = scores.round(12), quantiles.round(12)
    first, past = quantiles.searchsorted(scores), quantiles.searchsorted(scores, "right")
    between = np.interp(scores, quantiles, np.arange(len(quantiles)))
    return np.where(past > first, (first + past - 1) / 2, between).round().astype(int).tolist()
