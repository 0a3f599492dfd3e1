"""All that raters said about some clips, and the one label for each clip and trait that follows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from thinslice.adaptation.comparisons import Choices, bradley_terry
from thinslice.adaptation.shots import Indices, Mask
from thinslice.core.head import MIDDLE
from thinslice.core.ratings import Comparison, Rating
from thinslice.core.traits import Floats

# Comparisons give an order and no scale. Without ratings, the labels get this standard deviation,
# which is about that of the labels of First Impressions.
LABEL_DEVIATION = 0.15
LEAST_RATED = 3  # the fewest rated clips that set a scale
TYPICAL_RATING_VARIANCE = 0.2**2  # of one rating about the consensus, where it wasn't measured


@dataclass(frozen=True)
class ClipLabels:
    values: Floats  # clips x traits, from 0 to 1; NaN is unlabelled
    variances: Floats  # of each about the label that many raters would give


@dataclass(frozen=True)
class Judgements:
    traits: tuple[str, ...]
    means: Floats  # clips x traits: the mean rating, or NaN for none
    raters: Floats  # clips x traits: how many ratings each mean has, and 1 where there is none
    choices: Choices

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        traits: Sequence[str],
        ratings: Iterable[Rating],
        comparisons: Iterable[Comparison],
    ) -> "Judgements":
        """Records of other clips and traits are ignored. The records' order makes no difference."""
        row = {name: index for index, name in enumerate(names)}
        column = {trait: index for index, trait in enumerate(traits)}
        sums, counts = np.zeros((2, len(names), len(traits)))
        for rating in sorted(ratings, key=attrgetter("value")):
            if rating.clip in row and rating.trait in column:
                cell = row[rating.clip], column[rating.trait]
                sums[cell] += rating.value
                counts[cell] += 1
        met = []
        for pair in comparisons:
            if pair.left in row and pair.right in row and pair.trait in column:
                left, right = sorted((pair.left, pair.right))
                half_wins = 1 if pair.winner is None else 2 * (pair.winner == left)
                met.append((row[left], row[right], column[pair.trait], half_wins))
        table = np.array(sorted(met), dtype=np.intp).reshape(-1, 4)
        choices = Choices(table[:, 0], table[:, 1], table[:, 2], table[:, 3] / 2)
        raters = np.maximum(counts, 1)
        return cls(tuple(traits), np.where(counts, sums / raters, np.nan), raters, choices)

    def take(self, clips: Mask) -> "Judgements":
        choices = self.choices.among(clips)
        return Judgements(self.traits, self.means[clips], self.raters[clips], choices)

    def only(self, traits: Sequence[str]) -> "Judgements":
        """These traits must be in the order that they have here."""
        kept = np.isin(self.traits, traits)
        choices = self.choices.take(kept[self.choices.trait])
        numbers = (np.cumsum(kept) - 1)[choices.trait]
        choices = Choices(choices.left, choices.right, numbers, choices.outcome)
        return Judgements(tuple(traits), self.means[:, kept], self.raters[:, kept], choices)

    def choices_of(self, trait: int) -> Choices:
        return self.choices.take(self.choices.trait == trait)

    @property
    def known(self) -> Mask:
        """Clips x traits: whether there is a rating or a comparison."""
        known = ~np.isnan(self.means)
        for side in self.choices.left, self.choices.right:
            known[side, self.choices.trait] = True
        return known

    def is_rated(self, trait: int) -> bool:
        """Whether the trait has enough ratings to set the scale for its comparisons."""
        return bool(np.isfinite(self.means[:, trait]).sum() >= LEAST_RATED)

    def labels(
        self, rating_variance: Floats | None = None, expected: Floats | None = None
    ) -> ClipLabels:
        """The mean rating, averaged by precision with the score from any comparisons.

        `rating_variance` is that of one rating, for each trait, and zero if it is unknown.
        Where no ratings set the scale, compared clips have the same mean as in `expected`
        (clips x traits), or else the middle of the scale.
        """
        measured = np.zeros(len(self.traits)) if rating_variance is None else rating_variance
        values, variances = self.means.copy(), measured / self.raters
        for trait in np.unique(self.choices.trait).tolist():
            choices = self.choices_of(trait)
            clips, means = choices.clips, self.means[:, trait]
            scores, errors = bradley_terry(choices)
            centre = MIDDLE if expected is None else expected[clips, trait].mean()
            deviation = LABEL_DEVIATION
            if self.is_rated(trait):
                centre, deviation = _scale_of(means, variances[:, trait], clips, scores, errors)
            compared, precision = centre + deviation * scores, 1 / (deviation**2 * errors)

            one_rating = measured[trait] or TYPICAL_RATING_VARIANCE
            rated = np.nan_to_num(means[clips])
            rated_precision = np.isfinite(means[clips]) * self.raters[clips, trait] / one_rating
            # The compared clips may be higher or lower than the rest. Their own ratings show it.
            both = precision * rated_precision / (precision + rated_precision)
            compared += both @ (rated - compared) / (both.sum() + 1 / deviation**2)

            total = precision + rated_precision
            values[clips, trait] = (precision * compared + rated_precision * rated) / total
            variances[clips, trait] = 1 / total
        return ClipLabels(np.clip(values, 0, 1), variances)


def clip_labels(
    names: Sequence[str],
    traits: Sequence[str],
    ratings: Iterable[Rating],
    comparisons: Iterable[Comparison] = (),
) -> ClipLabels:
    """One label for each of these clips and traits. It owes nothing to any model."""
    return Judgements.of(names, traits, ratings, comparisons).labels()


def _scale_of(
    means: Floats, variances: Floats, compared: Indices, scores: Floats, errors: Floats
) -> tuple[float, float]:
    """The offset and slope that give the rated clips' strengths their ratings' mean and spread.

    `scores` and `errors` are those of the `compared` clips. The rated clips need not be typical:
    users may rate only the extremes. Both sides' noise is taken out of the spreads.
    """
    rated = np.isfinite(means)
    seen = means[rated].var(ddof=1)
    variance = max(seen - variances[rated].mean(), seen / 4, (LABEL_DEVIATION / 10) ** 2)
    # These are each strength's posterior mean and variance. An uncompared clip keeps the prior's.
    strengths, doubts = np.zeros(len(means)), np.ones(len(means))
    strengths[compared], doubts[compared] = scores / (1 + errors), errors / (1 + errors)
    slope = np.sqrt(variance / (strengths[rated].var(ddof=1) + doubts[rated].mean()))
    return float(means[rated].mean() - slope * strengths[rated].mean()), float(slope)
