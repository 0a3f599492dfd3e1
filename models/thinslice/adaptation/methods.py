"""Fitting the Big Five by one of the methods, with labels or without."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from thinslice.adaptation import wording
from thinslice.adaptation.moments import Moments
from thinslice.adaptation.refit import FOCUS, refit_prototypes
from thinslice.adaptation.report import Similarity
from thinslice.adaptation.rows import Rows
from thinslice.adaptation.shots import Fit, Shots
from thinslice.adaptation.similarity import Setting, fit_similarity, source_steps
from thinslice.adaptation.target import MIN_PEOPLE_FOR_SHIFT, MIN_PROTOTYPES, Target
from thinslice.core.errors import InputError
from thinslice.core.traits import TRAITS, Floats
from thinslice.papers.gradient_similarity import Schedule, descend
from thinslice.papers.reweighting import REWEIGHTINGS

MIN_CLIPS = 3
WITH_LABELS = ("similarity", "paper")
DEFAULT_REWEIGHTING = "adaptive_knn_2"
METHODS = ("auto", *WITH_LABELS, *REWEIGHTINGS)


@dataclass(frozen=True)
class Outcome:
    method: str
    weights: Floats
    summary: str  # the report replaces it with measured errors if labels changed the weights
    strength: dict[str, float] = field(default_factory=dict)
    refit: Callable[[Rows], Floats] | None = None  # repeats the fit; None if it used no label
    similarity: list[Similarity] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def check_method(method: str, labelled: bool) -> None:
    if method not in METHODS:
        raise InputError(
            "invalid_method", f"There is no method {method!r}. Choose from {', '.join(METHODS)}."
        )
    if method in WITH_LABELS and not labelled:
        raise InputError(
            "invalid_method",
            f"The method {method!r} needs labels for at least {MIN_CLIPS} clips. "
            "Send a label table, or leave the method out.",
        )


def fit_big_five(method: str, target: Target, domains: Mapping[str, Moments]) -> Outcome:
    """`domains` are the source domains, by name."""
    if len(target.labelled) >= MIN_CLIPS and method not in REWEIGHTINGS:
        return _with_labels(method, target, domains)
    outcome = _reweigh(method if method in REWEIGHTINGS else DEFAULT_REWEIGHTING, target)
    if unused := len(target.labelled):
        return replace(outcome, notes=[wording.labels_unused(unused, method in REWEIGHTINGS)])
    return outcome


def _with_labels(method: str, target: Target, domains: Mapping[str, Moments]) -> Outcome:
    topics = target.sources.topics
    moments = [*topics.values(), *domains.values()]
    run: Callable[[Shots], Fit] = partial(_fit_paper, sources=moments)
    if method != "paper":
        method, steps = "similarity", source_steps(moments, target.sources.population)
        setting = Setting(target.population, target.novelty, steps, len(topics))
        run = partial(fit_similarity, setting=setting)
    fit = run(target.shots)

    def refit(rows: Rows) -> Floats:
        """If the fit to all labels kept the base model, every fold keeps it too."""
        if not (fit.weights.any() and rows.labelled.any()):
            return np.zeros_like(fit.weights)
        return run(target.shots_of(rows.take(rows.labelled))).weights

    similarity = [
        Similarity(
            source=name, kind="topic" if index < len(topics) else "domain", cosine=cosine, weight=w
        )
        for index, (name, cosine, w) in enumerate(
            zip([*topics, *domains], fit.cosines, fit.shares, strict=True)
        )
    ]
    similarity.sort(key=lambda each: -each.cosine)
    return Outcome(method, fit.weights, wording.NO_LABEL_SHIFT, fit.strength, refit, similarity)


def _fit_paper(shots: Shots, sources: Sequence[Moments]) -> Fit:
    schedule = Schedule()
    weights, cosines = descend(Moments.of(shots), sources, schedule)
    strength = {"rate": schedule.rate, "iterations": float(schedule.iterations)}
    return Fit(weights * shots.known.any(0), cosines, cosines, strength)


def _reweigh(method: str, target: Target) -> Outcome:
    sources, shift, embeddings = target.sources, target.shift, target.embeddings
    nothing = np.zeros((len(sources.population.mean), len(TRAITS)))
    if len(sources.prototypes) < MIN_PROTOTYPES:
        return Outcome(method, nothing, wording.SMALL_MODEL)
    if shift is None:
        return Outcome(
            method, nothing, wording.too_few_people(len(embeddings), MIN_PEOPLE_FOR_SHIFT)
        )
    if not len(shift.shifted):
        return Outcome(method, nothing, wording.NO_COVARIATE_SHIFT)
    refit = refit_prototypes(
        sources.prototypes,
        embeddings,
        shift.shifted[:FOCUS],
        REWEIGHTINGS[method],
        sources.population,
    )
    strength = {"gain": refit.gain, "effective_people": refit.effective_rows}
    if not refit.helps:
        return Outcome(method, nothing, wording.HARMLESS_SHIFT, strength)
    return Outcome(method, refit.weights, wording.REWEIGHTED, strength)
