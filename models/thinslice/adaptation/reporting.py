"""Putting a version's report together."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from thinslice.adaptation import findings, wording
from thinslice.adaptation.methods import Outcome
from thinslice.adaptation.report import (
    ClipError,
    Comparisons,
    Holdout,
    OwnTraitResult,
    Report,
    ReportClips,
    SetAside,
    Similarity,
)
from thinslice.adaptation.rows import Rows
from thinslice.adaptation.shots import Shots
from thinslice.adaptation.target import Target
from thinslice.adaptation.validation import LeftOut
from thinslice.core.bundle import Bundle
from thinslice.core.head import Head, corrected
from thinslice.core.population import NORMAL_QUANTILE
from thinslice.core.traits import TRAITS, Floats


@dataclass(frozen=True)
class Results:
    """A domain's fit, before its intervals are set."""

    big_five: Outcome
    weights: Floats  # inputs x all of the head's traits
    left_out: LeftOut | None = None  # None where no label was used
    learned: dict[str, bool] = field(default_factory=dict)  # by own trait, as is the next
    similarity: dict[str, list[Similarity]] = field(default_factory=dict)


def write_report(
    target: Target, results: Results, head: Head, every: Rows, set_aside: Mapping[str, str]
) -> Report:
    """`every` has the held-out clips too, and the declared traits that have too few labels."""
    five, people = results.big_five, len(target.embeddings)
    moves = findings.moves(target.rows.inputs, five.weights) if five.weights.any() else None
    half_widths = head.widths(target.bundle.half_widths)
    report = Report(
        model_id=target.bundle.id,
        terms=target.bundle.terms,
        method=five.method if moves else "similarity" if results.learned else "base",
        adapted=bool(moves or results.learned),
        summary=five.summary,
        effect=wording.effect(moves, bool(results.learned)),
        notes=five.notes,
        clips=ReportClips(
            used=target.rows.names.tolist(),
            labelled=len(target.labelled),
            people=people,
            set_aside=[SetAside(name=name, reason=reason) for name, reason in set_aside.items()],
            held_out=every.names[every.held_out].tolist(),
        ),
        errors=None,
        agreement=target.agreement,
        moves=moves,
        similarity=five.similarity,
        similarity_summary=None if five.method == "paper" else wording.sources(five.similarity),
        shift=findings.shift_tests(shift, people) if (shift := target.big_five.shift) else None,
        strength=five.strength,
        intervals=dict(zip(head.traits, half_widths.tolist(), strict=True)),
    )
    if results.left_out:
        _add_left_out(report, target, five, results.left_out)
    _add_own_traits(report, every.traits[len(TRAITS) :], results, five)
    _add_holdout(report, target, head, every.only(target.rows.traits))
    report.clip_errors.sort(key=lambda clip: (not clip.suspect, -(clip.worst_error or 0)))
    report.next_step = wording.next_step(report, len(target.labelled.one_each))
    return report


def _add_left_out(report: Report, target: Target, five: Outcome, left_out: LeftOut) -> None:
    shots, judgements = target.shots, target.labelled.judgements
    report.errors = findings.trait_errors(shots, left_out)
    report.ranking = findings.ranking(shots, left_out)
    report.clip_errors += findings.clip_errors(
        target.labelled.names.tolist(), shots, left_out, held_out=False
    )
    report.turned_round = findings.reverse_coded(shots)

    notes = [] if shots.people.any() else [wording.ONE_PERSON]
    if five.refit and (errors := findings.mean_errors(shots, left_out)):
        if unlabelled := [trait for trait in TRAITS if not report.errors[trait].clips]:
            notes.append(wording.unlabelled_traits(unlabelled))
        notes += map(wording.reverse_coded, report.turned_round)
        if five.weights.any():
            report.summary = wording.adapted(len(target.big_five.labelled), *errors)
            notes += [wording.UNCONFIRMED] if errors[1] >= errors[0] else []
    for index, trait in enumerate(shots.traits):
        if len(choices := judgements.choices_of(index)):
            agreement = findings.choice_agreement(choices, left_out.centred[:, index], shots.folds)
            report.comparisons[trait] = Comparisons(
                count=len(choices),
                ties=int((choices.outcome == 0.5).sum()),
                clips=len(choices.clips),
                groups=choices.groups,
                agreement=agreement,
                scale=wording.scale(trait, judgements.is_rated(index)),
                summary=wording.comparisons(trait, len(choices), agreement),
            )
            notes += [wording.disconnected(trait, choices.groups)] if choices.groups > 1 else []
    report.notes[:0] = notes


def _add_own_traits(
    report: Report, declared: tuple[str, ...], results: Results, five: Outcome
) -> None:
    for trait in declared:
        if report.errors is None or trait not in results.learned:
            summary = wording.own_trait_unlabelled(trait, trait in report.intervals)
            report.own_traits[trait] = OwnTraitResult(verdict="unlabelled", summary=summary)
            report.notes.append(summary)
            continue
        learned, similarity = results.learned[trait], results.similarity[trait]
        report.own_traits[trait] = OwnTraitResult(
            verdict="learned" if learned else "no_better_than_constant",
            summary=wording.own_trait(trait, learned, report.errors[trait], similarity),
            similarity=similarity,
        )
    if results.learned:
        # The Big Five are mentioned only if they have labels or have changed.
        about_five = [f"The Big Five: {report.summary}"] if five.refit or five.weights.any() else []
        report.summary = " ".join([wording.own_traits(results.learned), *about_five])


def _add_holdout(report: Report, target: Target, head: Head, every: Rows) -> None:
    if not (every.held_out & every.labelled).any():
        return
    report.holdout, errors = _measure(
        target.bundle, head, every, target.shots, target.rating_variance
    )
    report.clip_errors += errors
    if np.isin(every.people[every.held_out & every.labelled], target.labelled.people).any():
        report.notes.append(wording.LEAKY_HOLDOUT)


def _measure(
    bundle: Bundle, head: Head, every: Rows, fitted: Shots, rating_variance: Floats
) -> tuple[Holdout, list[ClipError]]:
    """A head's figures on the labelled rows that are held out. It was fitted on `fitted`.

    A held-out clip may have been compared with any other, so labels are found for all together.
    """
    rows = every.take(every.labelled)
    shots = rows.shots(bundle, rating_variance).take(rows.held_out)
    # The head's last columns may be traits of the base model's, which the domain does not label.
    traits, unchanged = slice(len(rows.traits)), np.zeros((rows.inputs.shape[1], len(TRAITS)))
    weights = unchanged if head.weights is None else head.weights[:, traits]
    scored = LeftOut.under(weights, shots, fitted)
    from_raters = NORMAL_QUANTILE * np.sqrt(shots.label_variance)
    half_widths = np.hypot(head.widths(bundle.half_widths * shots.widening)[:, traits], from_raters)
    inside = np.abs(shots.labels - scored.scores) <= half_widths

    agreements, scores = {}, corrected(rows.inputs, weights)
    for index, trait in enumerate(rows.traits):
        choices = rows.judgements.choices_of(index)
        unseen = choices.take(rows.held_out[choices.left] | rows.held_out[choices.right])
        if agreement := findings.choice_agreement(unseen, scores[:, index], rows.people):
            agreements[trait] = agreement
    errors = findings.trait_errors(shots, scored)
    holdout = Holdout(
        clips=len(shots),
        errors=errors,
        ranking=findings.ranking(shots, scored),
        comparisons=agreements,
        coverage=float(inside[shots.known].mean()),
        summary=wording.holdout(len(shots), findings.mean_errors(shots, scored), errors),
    )
    names = rows.names[rows.held_out].tolist()
    return holdout, findings.clip_errors(names, shots, scored, held_out=True)
