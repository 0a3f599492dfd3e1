"""Which clips to rate next, and which pairs to compare: greedy optimal designs for the head."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

import numpy as np
from pydantic import BaseModel, Field

from thinslice.adaptation.comparisons import Choices
from thinslice.adaptation.own_traits import prior_basis
from thinslice.adaptation.priors import Prior, directions
from thinslice.adaptation.rows import HELD_OUT, Rows, is_usable
from thinslice.adaptation.shots import TYPICAL_ERROR, Indices
from thinslice.adaptation.sources import Sources
from thinslice.adaptation.target import Target
from thinslice.core.bundle import Bundle
from thinslice.core.clips import Clip
from thinslice.core.head import EMBEDDING
from thinslice.core.traits import TRAITS, Floats

PRIOR = Prior(offset=0.1, slope=0.1, embedding=0.1, noise=0.55)
LEAST_REMOTENESS = 0.5
SAME_PERSON = 4.0  # a labelled clip makes its person's others count as this much noisier

CANDIDATE_PAIRS = 3000  # where there are more pairs, about this many are drawn at random
# Variances, as shares of that of the clips' true strengths.
EXPLAINED = 0.7  # what a head can predict
CHOICE_NOISE = 5.0  # of what one choice says about the difference between two clips


class Suggestion(BaseModel):
    name: str
    gain: float = Field(
        description="The share of the head's remaining uncertainty, over all the domain's clips, "
        "that this clip's labels should remove once those before it are labelled."
    )


class SuggestedPair(BaseModel):
    left: str
    right: str
    trait: str


def suggest(bundle: Bundle, clips: Sequence[Clip], count: int = 10) -> list[Suggestion]:
    """Up to `count` of the unlabelled clips, in the order in which to label them.

    It reads which clips have labels, and never what they are. Clips marked `test` are left out.
    """
    rows = Rows.of([clip for clip in clips if is_usable(clip, bundle) and clip.split != HELD_OUT])
    return next_clips(Target(bundle, Sources.load(bundle), rows), count) if len(rows) else []


def next_clips(target: Target, count: int) -> list[Suggestion]:
    rows = target.rows
    if rows.labelled.all():
        return []
    design = _clip_design(target)

    def label(row: int) -> None:
        design.observe(row)
        design.noise[rows.people == rows.people[row]] *= SAME_PERSON

    for row in np.flatnonzero(rows.labelled).tolist():
        label(row)
    waiting, suggestions = ~rows.labelled, []
    for _ in range(min(count, waiting.sum())):
        gains = np.where(waiting, design.gains(), -np.inf)
        best = int(gains.argmax())
        suggestions.append(Suggestion(name=rows.names[best], gain=gains[best]))
        waiting[best] = False
        label(best)
    return suggestions


def next_pairs(target: Target, count: int) -> list[SuggestedPair]:
    """Up to `count` pairs for each trait that has comparisons or is the domain's own.

    The traits take turns, so any first part of the list serves them all.
    """
    rows, by_trait = target.rows, []
    for index, trait in enumerate(rows.traits):
        choices = rows.judgements.choices_of(index)
        if len(choices) or trait not in TRAITS:
            names = (rows.names[pair] for pair in islice(_best_pairs(target, choices), count))
            by_trait.append([SuggestedPair(left=a, right=b, trait=trait) for a, b in names])
    return list(filter(None, chain(*zip_longest(*by_trait))))


def _best_pairs(target: Target, made: Choices) -> Iterator[list[int]]:
    """Pairs of different people that were not compared yet, the most informative first."""
    rows, random = target.rows, np.random.default_rng(0)
    size = len(rows)
    drawn = random.choice(size**2, min(size**2, 2 * CANDIDATE_PAIRS), replace=False)
    left, right = np.divmod(drawn[~np.isin(drawn, made.left * size + made.right)], size)
    allowed = (left < right) & (rows.people[left] != rows.people[right])
    # Raters favour one side, so neither side may always hold the earlier name.
    pairs = random.permuted(np.c_[left, right][allowed], axis=1)

    inputs = rows.inputs @ prior_basis(target) * EXPLAINED**0.5
    uses = np.bincount(np.r_[made.left, made.right], minlength=len(rows))

    def noise(ends: Indices) -> Floats:
        """A clip's unpredictable part repeats in each of its pairs, so reusing it teaches less."""
        return CHOICE_NOISE + (1 - EXPLAINED) * (2 * uses[ends] + 1).sum(1)

    seen = inputs[made.left] - inputs[made.right]
    precision = seen.T / noise(np.c_[made.left, made.right]) @ seen + np.eye(inputs.shape[1])
    differences = inputs[pairs[:, 0]] - inputs[pairs[:, 1]]
    design = _Design(differences, np.linalg.inv(precision), inputs.T @ inputs, noise(pairs))
    waiting = np.ones(len(pairs), dtype=bool)
    while waiting.any():
        best = int(np.where(waiting, design.gains(), -np.inf).argmax())
        yield pairs[best].tolist()
        design.observe(best)
        waiting[best] = False
        uses[pairs[best]] += 1
        design.noise = noise(pairs)


def _clip_design(target: Target) -> "_Design":
    rows, domain = target.rows, target.population
    # Every trait's regression has the same form, so the first stands for all.
    groups = zip(directions(domain), np.sqrt(PRIOR.variances()), strict=True)
    basis = np.hstack([group * size for group, size in groups])[:: len(TRAITS)]
    moments = rows.inputs.T * rows.sample_weights(target.bundle) @ rows.inputs
    # A linear head fits worst far from the centre, so an outlier's label says less of others.
    centred = (rows.inputs - domain.mean)[:, EMBEDDING] / domain.embedding_spread
    remoteness = np.maximum((centred**2).sum(1), LEAST_REMOTENESS)
    noise = (TYPICAL_ERROR * PRIOR.noise * rows.widening) ** 2 * remoteness
    return _Design(rows.inputs, basis @ basis.T, moments, noise)


class _Design:
    """The posterior covariance of one trait's weights, as candidates are observed one by one.

    A candidate is a clip's inputs, or the difference between two clips'. `moments` are the sums
    of products of all the domain's inputs, over which the scores' uncertainty is added up.
    """

    def __init__(
        self, candidates: Floats, covariance: Floats, moments: Floats, noise: Floats
    ) -> None:
        self.noise = noise  # the variance of each candidate's observation
        self._candidates, self._covariance, self._moments = candidates, covariance, moments
        # For each candidate: its own variance, and its squared covariances with all the clips.
        reach = candidates @ covariance
        self._variances = (reach * candidates).sum(1)
        self._influences = (reach @ moments * reach).sum(1)

    def gains(self) -> Floats:
        """The share of the remaining uncertainty that observing each candidate would remove."""
        removed = self._influences / (self._variances + self.noise)
        return removed / max((self._covariance * self._moments).sum(), 1e-18)

    def observe(self, index: int) -> None:
        """The covariance loses the square of one vector, and the other sums follow from that."""
        reach = self._covariance @ self._candidates[index]
        lost = reach / np.sqrt(self._variances[index] + self.noise[index])
        spread = self._moments @ lost
        along, across = (self._candidates @ np.c_[lost, self._covariance @ spread]).T
        self._influences += along**2 * (lost @ spread) - 2 * along * across
        self._variances -= along**2
        self._covariance -= np.outer(lost, lost)
