"""The report's figures: labels against the scores before and after."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from thinslice.adaptation import wording
from thinslice.adaptation.report import (
    ClipError,
    Holdout,
    Move,
    Ranking,
    ShiftTests,
    Similarity,
    TraitError,
    Verdict,
)
from thinslice.adaptation.shift import LEVEL, Shift
from thinslice.adaptation.shots import Fit, Shots
from thinslice.adaptation.validation import LeftOut
from thinslice.core.head import MIDDLE, SCORES, corrected
from thinslice.core.traits import TRAITS, Floats

FEWEST_TO_RANK = 5
LEAST_RANKING_CHANGE = 0.02  # and at least one standard error
SUSPECT = 6.0  # median errors: about four standard deviations
LEAST_SUSPECT = 0.2  # no smaller error is suspect, however well the others fit


def trait_errors(shots: Shots, after: LeftOut) -> dict[str, TraitError]:
    errors = {}
    for index, (trait, known) in enumerate(zip(TRAITS, shots.known.T, strict=True)):
        labels, terms = shots.labels[known, index], _rank_terms(shots, after, index)
        ranks = [None, None] if terms is None else terms[known].mean(0).tolist()
        errors[trait] = TraitError(
            clips=len(labels),
            before=_mean(np.abs(labels - shots.scores[known, index])),
            after=_mean(np.abs(labels - after.scores[known, index])),
            ranking_before=ranks[0],
            ranking_after=ranks[1],
        )
    return errors


def mean_errors(shots: Shots, after: LeftOut) -> tuple[float, float]:
    """Over all labels, before and after."""
    errors = np.abs([shots.scores, after.scores] - shots.labels)
    before, later = np.nanmean(errors, axis=(1, 2)).tolist()
    return before, later


def ranking(shots: Shots, after: LeftOut) -> Ranking | None:
    """None where no trait has enough different labels to rank."""
    shares = [
        terms / known.sum()
        for trait, known in enumerate(shots.known.T)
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


def holdout(shots: Shots, after: LeftOut, half_widths: Floats) -> Holdout:
    """`half_widths` are for each label, with what its few raters add."""
    inside = np.abs(shots.labels - after.scores) <= half_widths
    return Holdout(
        clips=len(shots),
        errors=trait_errors(shots, after),
        ranking=ranking(shots, after),
        coverage=float(inside[shots.known].mean()),
        summary=wording.holdout(len(shots), *mean_errors(shots, after)),
    )


def clip_errors(
    names: Sequence[str], shots: Shots, after: LeftOut, held_out: bool
) -> list[ClipError]:
    errors = np.abs(shots.labels - after.scores)
    sizes = errors * np.sqrt(shots.weights / np.maximum(shots.worth, 1e-12))
    suspect = (sizes > SUSPECT * np.nanmedian(sizes)) & (errors > LEAST_SUSPECT)

    def by_trait(values: Floats, row: int) -> dict[str, float]:
        return dict(compress(zip(TRAITS, values[row].tolist(), strict=True), shots.known[row]))

    labels, before = shots.labels, shots.scores
    return [
        ClipError(
            name=name,
            held_out=held_out,
            labels=by_trait(labels.round(12), row),
            before=by_trait(before, row),
            after=by_trait(after.scores, row),
            error=float(np.nanmean(errors[row])),
            suspect=bool(suspect[row].any()),
        )
        for row, name in enumerate(names)
    ]


def turned_round(shots: Shots) -> list[str]:
    """Traits whose labels fall as the base scores rise, by Fisher's test at 2.5%."""
    found = []
    for index, (trait, known) in enumerate(zip(TRAITS, shots.known.T, strict=True)):
        pair = np.array([shots.labels[known, index], shots.scores[known, index]])
        count = shots.worth[:, index].sum()
        if count > 3 and pair.std(1).min() > 1e-6:
            correlation = np.clip(np.corrcoef(pair)[0, 1], -0.999, 0.999)
            if np.arctanh(correlation) * np.sqrt(count - 3) < -1.96:
                found.append(trait)
    return found


def moves(inputs: Floats, weights: Floats) -> dict[str, Move]:
    before, after = inputs[:, SCORES] + MIDDLE, corrected(inputs, weights)
    spreads = (after.std(0) + 1e-6) / (before.std(0) + 1e-6)
    return {
        trait: Move(mean=mean, spread=spread)
        for trait, mean, spread in zip(TRAITS, (after - before).mean(0), spreads, strict=True)
    }


def similarities(fit: Fit, topics: Sequence[str], domains: Sequence[str]) -> list[Similarity]:
    found = [
        Similarity(
            source=name, kind="topic" if index < len(topics) else "domain", cosine=cosine, weight=w
        )
        for index, (name, cosine, w) in enumerate(
            zip([*topics, *domains], fit.cosines, fit.shares, strict=True)
        )
    ]
    return sorted(found, key=lambda each: -each.cosine)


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


def _rank_terms(shots: Shots, after: LeftOut, trait: int) -> Floats | None:
    """Clips x 2: the terms whose means are Spearman's correlations, before and after."""
    known = shots.known[:, trait]
    columns = np.array([shots.labels[:, trait], shots.scores[:, trait], after.centred[:, trait]])
    # Twice the mean rank of equals, without the second that `scipy.stats` takes to import.
    values = columns[:, known].round(9)
    ranks = np.array(
        [
            ordered.searchsorted(row, "left") + ordered.searchsorted(row, "right")
            for ordered, row in zip(np.sort(values), values, strict=True)
        ]
    )
    if known.sum() < FEWEST_TO_RANK or not np.ptp(ranks[0]):
        return None
    ranks = (ranks - ranks.mean(1, keepdims=True)) / np.maximum(ranks.std(1, keepdims=True), 1e-9)
    terms = np.zeros((len(shots), 2))
    terms[known] = (ranks[0] * ranks[1:]).T
    return terms
