"""From a domain's clips and labels to its head and report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from thinslice.adaptation import findings, wording
from thinslice.adaptation.calibration import calibrated_head
from thinslice.adaptation.methods import MIN_CLIPS, check_method, fit_big_five
from thinslice.adaptation.moments import Moments
from thinslice.adaptation.own_traits import OwnTraitRegression
from thinslice.adaptation.report import Report, Similarity
from thinslice.adaptation.reporting import Results, write_report
from thinslice.adaptation.rows import HELD_OUT, Rows, is_usable
from thinslice.adaptation.shots import Mask
from thinslice.adaptation.sources import Sources
from thinslice.adaptation.suggestions import SuggestedPair, Suggestion, next_clips, next_pairs
from thinslice.adaptation.target import Target
from thinslice.adaptation.validation import cross_validate
from thinslice.core.agreement import Agreement, measure_agreement
from thinslice.core.bundle import Bundle
from thinslice.core.clips import Clip
from thinslice.core.errors import InputError
from thinslice.core.fitted import fitted_among
from thinslice.core.head import Head
from thinslice.core.own_traits import check_trait_names
from thinslice.core.ratings import Comparison, Rating, check_labels
from thinslice.core.traits import TRAITS, Floats

SUGGESTIONS = 100  # clips to rate, and pairs to compare on each trait


@dataclass(frozen=True)
class SourceDomain:
    """Another domain, whose labels the one being fitted may learn from."""

    clips: Sequence[Clip]
    ratings: Sequence[Rating] = ()
    comparisons: Sequence[Comparison] = ()


@dataclass(frozen=True)
class Adaptation:
    """All that a version keeps. Every part depends on every clip, so an erasure discards it all."""

    head: Head
    report: Report
    suggestions: list[Suggestion]
    pairs: list[SuggestedPair]


def adapt(
    bundle: Bundle,
    clips: Sequence[Clip],
    *,
    ratings: Sequence[Rating] = (),
    comparisons: Sequence[Comparison] = (),
    traits: Sequence[str] = (),
    sources: Mapping[str, SourceDomain] | None = None,
    method: str = "auto",
    set_aside: Mapping[str, str] | None = None,
    agreement: Agreement | None = None,
    progress: Callable[[float], None] | None = None,
) -> Adaptation:
    """Fit a domain's head. The same clips and labels, in any order, give the same result.

    `ratings` and `comparisons` name their clips, and are ignored for a clip that isn't here.
    `traits` are the domain's own, beside the Big Five. `sources` are other domains, by name.
    `set_aside` names clips that the caller could not read, with the reason, for the report.
    `agreement` is only for clips that carry their `labels`; that of `ratings` is measured here.
    `progress` is called with the share done; raise from it to cancel.

    Raises InputError for too few clips, a label that can't be used, or an unknown method.
    """
    progress = progress or (lambda done: None)
    progress(0.0)
    traits, (usable, aside) = check_trait_names(traits), _usable(bundle, clips, set_aside or {})
    named = [each.clip for each in ratings] + [n for c in comparisons for n in (c.left, c.right)]
    check_labels(named, traits, ratings, comparisons)
    every = Rows.of(usable, ratings, comparisons, traits)
    fitted = every.take(~every.held_out)
    counts = dict(zip(fitted.traits, fitted.judgements.known.sum(0), strict=True))
    own = [trait for trait in traits if counts[trait] >= MIN_CLIPS]
    target = Target(
        bundle,
        Sources.load(bundle),
        fitted.only([*TRAITS, *own]),
        agreement or _agreement(fitted, ratings),
    )
    check_method(method, len(target.labelled) >= MIN_CLIPS)

    source_domains = _source_domains(target, sources or {}, every)
    results = _fit(method, target, source_domains, progress)
    digests = every.digests[every.labelled].tolist()
    trained_on = fitted_among(bundle, filter(None, digests))
    if trained_on:
        # Left-out errors can't overrule the base model's own verdict on clips that it has seen.
        results.learned.update({t: False for t in Head.base(bundle).unlearned if t in own})
    head = calibrated_head(
        target, results.weights, results.left_out, results.learned, in_sample=bool(trained_on)
    )
    report = write_report(target, results, head, every, aside)
    report.notes += [wording.unused_source(n) for n in sources or {} if n not in source_domains]
    report.notes += [wording.trained_on(len(trained_on))] if trained_on else []

    declared = Target(bundle, target.sources, fitted)
    suggestions, pairs = next_clips(declared, SUGGESTIONS), next_pairs(declared, SUGGESTIONS)
    progress(1.0)
    return Adaptation(head, report, suggestions, pairs)


def _usable(
    bundle: Bundle, clips: Sequence[Clip], set_aside: Mapping[str, str]
) -> tuple[list[Clip], dict[str, str]]:
    """The clips that can be used, in the order of their names, and why the others can't."""
    usable, aside = [], dict(set_aside)
    for clip in sorted(clips, key=attrgetter("name")):
        if is_usable(clip, bundle):
            usable.append(clip)
        else:
            aside[clip.name] = "The model gave no usable features for it."
    if (count := sum(clip.split != HELD_OUT for clip in usable)) < MIN_CLIPS:
        besides = " besides those marked `test`" if count < len(usable) else ""
        reasons = "".join(f" {name}: {reason}" for name, reason in list(aside.items())[:10])
        raise InputError(
            "too_few_clips",
            f"A domain needs at least {MIN_CLIPS} usable clips, and this one has {count}{besides}. "
            f"Add more; 10 labelled clips of different people work well.{reasons}",
        )
    return usable, aside


def _agreement(rows: Rows, ratings: Sequence[Rating]) -> Agreement | None:
    """Among these rows alone. It weighs the clips in the fit, so no held-out rating may enter."""
    names, order = set(rows.names), {trait: index for index, trait in enumerate(rows.traits)}
    own = [each for each in ratings if each.clip in names]
    return measure_agreement(sorted(own, key=lambda r: (order[r.trait], r.clip, r.rater, r.value)))


def _source_domains(
    target: Target, sources: Mapping[str, SourceDomain], every: Rows
) -> dict[str, Target]:
    """The source domains that have labels to learn from.

    Their `test` clips are left out. So are the people whom this domain has labelled or holds out,
    since cross-validation could not otherwise keep a person's labels from the fit.
    """
    found, own_people = {}, every.identities[every.held_out | every.labelled]
    for name, source in sorted(sources.items()):
        clips = [c for c in source.clips if is_usable(c, target.bundle) and c.split != HELD_OUT]
        if not clips:
            continue
        traits = {each.trait for each in source.ratings} | {c.trait for c in source.comparisons}
        clips.sort(key=attrgetter("name"))
        rows = Rows.of(clips, source.ratings, source.comparisons, sorted(traits - {*TRAITS}))
        rows = rows.take(rows.other_than(own_people))
        if rows.labelled.any():
            agreement = _agreement(rows, source.ratings)
            found[name] = Target(target.bundle, target.sources, rows, agreement)
    return found


def _fit(
    method: str, target: Target, sources: Mapping[str, Target], progress: Callable[[float], None]
) -> Results:
    """Fit the Big Five and the domain's own traits, and cross-validate them together."""
    moments = {
        name: Moments.of(each.big_five.shots)
        for name, each in sources.items()
        if len(each.big_five.labelled)
    }
    five = fit_big_five(method, target.big_five, moments)
    own = [OwnTraitRegression(name, target, sources) for name in target.rows.traits[len(TRAITS) :]]
    if not own and five.refit is None:
        return Results(five, five.weights)

    def refit(kept: Mask) -> Floats:
        rows = target.labelled.take(kept)
        columns = [five.refit(rows.only(TRAITS)) if five.refit else five.weights]
        if own:
            shots = target.shots_of(rows)
            columns += [each.fit(shots)[0] for each in own]
        return np.column_stack(columns)

    columns, similarity = [five.weights], dict[str, list[Similarity]]()
    for each in own:
        column, similarity[each.name] = each.fit(target.shots)
        columns.append(column)
    weights = np.column_stack(columns)
    left_out = cross_validate(refit, target.shots, weights, progress)
    learned = {
        each.name: findings.beats_constant(target.shots, left_out, each.name) for each in own
    }
    return Results(five, weights, left_out, learned, similarity)
