"""The report's figures: labels against the scores before and after."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from thinslice.adaptation import wording
from thinslice.adaptation.comparisons import Choices
from thinslice.adaptation.report import (
    ChoiceAgreement,
    ClipError,
    Move,
    Ranking,
    ShiftTests,
    TraitError,
    Verdict,
)
from thinslice.adaptation.shift import LEVEL, Shift
from thinslice.adaptation.shots import Indices, Shots
from thinslice.adaptation.validation import LeftOut
from thinslice.core.agreement import CONFIDENCE
from thinslice.core.head import MIDDLE, SCORES, corrected
from thinslice.core.traits import BIG_FIVE, TRAITS, Floats

FEWEST_TO_RANK = 5
LEAST_RANKING_CHANGE = 0.02  # a clear change exceeds both this and its standard error
SUSPECT = 6.0  # a suspect error is this many times the median one, or four standard deviations
# No smaller error is suspect, however well the others fit. A domain's own traits have a higher
# limit, since the median of one trait's few errors is often small by chance.
LEAST_SUSPECT, LEAST_SUSPECT_OWN = 0.2, 0.3
RATER_DEVIATIONS = 3.0  # the limit also allows for this much of the raters' own noise
FEWEST_FOR_MEDIAN = 3


def trait_errors(shots: Shots, after: LeftOut) -> dict[str, TraitError]:
    errors = {}
    for index, (trait, known) in enumerate(zip(shots.traits, shots.known.T, strict=True)):
        labels, terms = shots.labels[known, index], _rank_terms(shots, after, index)
        ranks = [None, None] if terms is None else terms[known].mean(0).tolist()
        pearson, interval = _correlation(shots, after.centred, index)
        errors[trait] = TraitError(
            clips=len(labels),
            before=_mean(np.abs(labels - shots.scores[known, index])) if trait in TRAITS else None,
            after=_mean(np.abs(labels - after.scores[known, index])),
            constant=_mean(np.abs(labels - after.constant[known, index])),
            ranking_before=ranks[0] if trait in TRAITS else None,
            ranking_after=ranks[1],
            correlation=pearson,
            correlation_interval=interval,
        )
    return errors


def beats_constant(shots: Shots, after: LeftOut, trait: str) -> bool:
    """Whether left-out scores lie nearer the labels than the constant, and rise with them."""
    index = shots.traits.index(trait)
    known = shots.known[:, index]
    errors = np.array([after.scores, after.constant])[:, known, index] - shots.labels[known, index]
    ours, constant = errors**2 @ shots.weights[known, index]
    _, interval = _correlation(shots, after.centred, index)
    return bool(ours < constant and interval and interval[0] > 0)


def mean_errors(shots: Shots, after: LeftOut) -> tuple[float, float] | None:
    """The Big Five's mean absolute error before and after, or None if they have no labels."""
    if not shots.known[:, BIG_FIVE].any():
        return None
    errors = np.abs([shots.scores, after.scores] - shots.labels)[..., BIG_FIVE]
    before, later = np.nanmean(errors, axis=(1, 2)).tolist()
    return before, later


def ranking(shots: Shots, after: LeftOut) -> Ranking | None:
    """None where none of the Big Five has enough different labels to rank."""
    shares = [
        terms / known.sum()
        for trait, known in enumerate(shots.known.T[BIG_FIVE])
        if (terms := _rank_terms(shots, after, trait)) is not None
    ]
    if not shares:
        return None
    by_clip = np.mean(shares, axis=0)
    before, later = by_clip.sum(0).tolist()
    gains = np.bincount(shots.folds, by_clip[:, 1] - by_clip[:, 0])
    clear = abs(later - before) > max(LEAST_RANKING_CHANGE, gains.std(ddof=1) * len(gains) ** 0.5)
    verdict: Verdict = ("better" if later > before else "worse") if clear else "no_clear_change"
    summary = wording.ranking(verdict, before, later)
    return Ranking(before=before, after=later, verdict=verdict, summary=summary)


def choice_agreement(choices: Choices, scores: Floats, people: Indices) -> ChoiceAgreement | None:
    """How often the clip that raters chose has the higher score. Each array has a row a clip.

    A person who is scored wrongly spoils all of their comparisons at once. So Wilson's interval
    uses the effective number of choices, from a jackknife that leaves out one person at a time.
    """
    from scipy.stats import binomtest

    decided = choices.take(choices.outcome != 0.5)
    if not (count := len(decided)):
        return None
    margins = (scores[decided.left] - scores[decided.right]) * (decided.outcome - 0.5)
    agrees = (np.sign(margins) + 1) / 2  # equal scores are right half the time
    share, ends = float(agrees.mean()), np.sort(people[[decided.left, decided.right]], axis=0)
    others = np.maximum(count - np.bincount(ends.ravel()), 1)
    by_person = np.bincount(ends.ravel(), np.tile(agrees - share, 2)) / others
    by_pair = np.bincount(np.unique(ends, axis=1, return_inverse=True)[1].ravel(), agrees - share)
    # Each pair of people is in the jackknife twice, so their own part is taken off once.
    variance = by_person @ by_person - by_pair @ by_pair / count**2
    independent = share * (1 - share) / count
    effective = math.ceil(count * independent / variance) if variance > independent else count
    interval = binomtest(round(share * effective), effective).proportion_ci(CONFIDENCE, "wilson")
    return ChoiceAgreement(choices=count, share=share, interval=[*interval])


def clip_errors(
    names: Sequence[str], shots: Shots, after: LeftOut, held_out: bool
) -> list[ClipError]:
    labels, before = shots.labels, shots.scores
    distances, suspect = _outliers(shots, after)

    def by_trait(
        values: Floats, row: int, traits: Sequence[str] = shots.traits
    ) -> dict[str, float]:
        return dict(compress(zip(traits, values[row].tolist(), strict=False), shots.known[row]))

    found = []
    for row, name in enumerate(names):
        worst = np.lexsort((np.nan_to_num(distances[row], nan=-1), suspect[row]))[-1]
        found.append(
            ClipError(
                name=name,
                held_out=held_out,
                labels=by_trait(labels.round(12), row),
                before=by_trait(before, row, TRAITS),
                after=by_trait(after.scores, row),
                error=float(np.nanmean(np.abs(labels[row] - after.scores[row]))),
                worst_trait=shots.traits[worst],
                worst_error=float(distances[row, worst]),
                suspect=bool(suspect[row, worst]),
            )
        )
    return found


def _outliers(shots: Shots, after: LeftOut) -> tuple[Floats, Floats]:
    """How far each label's error is from its trait's median error, and whether that is suspect.

    One wrong label among a few can stop a shift from being fitted. Every label is then far from
    its score, and only the median shows which of them stands apart.
    """
    errors = shots.labels - after.scores
    for column, known in zip(errors.T, shots.known.T, strict=True):
        if known.sum() >= FEWEST_FOR_MEDIAN:
            column -= np.median(column[known])
    distances = np.abs(errors)
    sizes = distances * np.sqrt(shots.weights / np.maximum(shots.sample_weights, 1e-12))
    typical = np.zeros(len(shots.traits))
    # The Big Five are about equally noisy. Each of a domain's own traits has its own noise.
    for group in BIG_FIVE, *range(len(TRAITS), len(shots.traits)):
        beside_median = sizes[:, group][sizes[:, group] > 0]
        typical[group] = np.median(beside_median) if len(beside_median) else 0
    limits = np.where(np.isin(shots.traits, TRAITS), LEAST_SUSPECT, LEAST_SUSPECT_OWN)
    least = np.hypot(limits, RATER_DEVIATIONS * np.sqrt(shots.label_variance))
    # A wrong label also spoils the scores of the other clips, by less than its own error.
    least = np.maximum(least, np.nan_to_num(distances).max(0) / 2)
    return distances, (sizes > SUSPECT * typical) & (distances > least)


def reverse_coded(shots: Shots) -> list[str]:
    """The Big Five whose labels fall as the base scores rise, by Fisher's test at 2.5%."""
    intervals = [_correlation(shots, shots.scores, i)[1] for i in range(len(TRAITS))]
    return [trait for trait, ends in zip(TRAITS, intervals, strict=True) if ends and ends[1] < 0]


def moves(inputs: Floats, weights: Floats) -> dict[str, Move]:
    before, after = inputs[:, SCORES] + MIDDLE, corrected(inputs, weights)
    spreads = (after.std(0) + 1e-6) / (before.std(0) + 1e-6)
    return {
        trait: Move(mean=mean, spread=spread)
        for trait, mean, spread in zip(TRAITS, (after - before).mean(0), spreads, strict=True)
    }


def shift_tests(shift: Shift, people: int) -> ShiftTests:
    return ShiftTests(
        detected=bool(len(shift.shifted)),
        people=people,
        dimensions=len(shift.t_test),
        t_test=int((shift.t_test < LEVEL).sum()),
        ks_test=int((shift.ks_test < LEVEL).sum()),
        shifted=shift.shifted.tolist(),
        p_value=float(shift.p_values.min()),
    )


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None


def _correlation(
    shots: Shots, scores: Floats, trait: int
) -> tuple[float | None, list[float] | None]:
    """Pearson's r of a trait's labels with these scores, and Fisher's interval for it.

    A person's several clips count for their sample weights, and not as independent ones.
    """
    from scipy.special import ndtri

    known, count = shots.known[:, trait], shots.sample_weights[:, trait].sum()
    pair = np.array([shots.labels[known, trait], scores[known, trait]])
    if count <= 3 or pair.std(1).min() < 1e-6:
        return None, None
    pearson = float(np.corrcoef(pair)[0, 1])
    margin = ndtri((1 + CONFIDENCE) / 2) / np.sqrt(count - 3)
    middle = np.arctanh(np.clip(pearson, -0.999, 0.999))
    return pearson, np.tanh([middle - margin, middle + margin]).tolist()


def _rank_terms(shots: Shots, after: LeftOut, trait: int) -> Floats | None:
    """Clips x 2: the terms whose means are Spearman's correlations, before and after."""
    from scipy.stats import rankdata

    known = shots.known[:, trait]
    if known.sum() < FEWEST_TO_RANK:
        return None
    columns = np.array([shots.labels[:, trait], shots.scores[:, trait], after.centred[:, trait]])
    ranks = rankdata(columns[:, known].round(9), axis=1)
    if not np.ptp(ranks[0]):
        return None
    ranks = (ranks - ranks.mean(1, keepdims=True)) / np.maximum(ranks.std(1, keepdims=True), 1e-9)
    terms = np.zeros((len(shots), 2))
    terms[known] = (ranks[0] * ranks[1:]).T
    return terms
