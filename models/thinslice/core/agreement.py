"""How far several raters agree, and so how accurate any model of their mean can seem."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel, Field

from thinslice.core.ratings import Rating

LEAST_CLIPS = 2
LEAST_SHARED = 10  # ratings that others gave too, before a rater is judged
STANDARD_ERRORS = 2.5
SWEEPS = 20
LEAST_FREEDOM = 5
CONFIDENCE = 0.95


class TraitAgreement(BaseModel):
    clips: int = Field(description="Clips with two or more ratings of this trait.")
    icc: float | None = Field(description="ICC(1,1): how far single raters agree. 0 is chance.")
    reliability: float | None = Field(description="ICC(1,k): the same for the clips' means.")
    icc_interval: list[float] | None = Field(default=None, description="At 95% confidence.")
    reliability_interval: list[float] | None = Field(default=None, description="The same.")
    within_sd: float = Field(description="The standard deviation of ratings of one clip, on 0-1.")
    rater_sd: float = Field(description="The same with each rater's own bias taken out.")
    best_accuracy: float = Field(description="What a perfect model would score against the means.")
    best_correlation: float | None = Field(description="And how it would correlate with them.")


class OutlyingRater(BaseModel):
    rater: str
    ratings: int = Field(description="Their ratings of a clip and trait that others rated too.")
    correlation: float = Field(description="Of their ratings with the others'.")
    correlation_among_others: float


class Agreement(BaseModel):
    """Raters' agreement. Correlations are null where there is too little to measure them on."""

    raters: int
    raters_per_clip: float = Field(description="The mean over labelled clips.")
    icc: float | None = Field(description="The mean over the traits.")
    reliability: float | None = Field(description="The mean over the traits.")
    best_accuracy: float = Field(description="The mean over the traits.")
    traits: dict[str, TraitAgreement]
    outlying_raters: list[OutlyingRater] = Field(
        description="Those who disagree with all the others. Their ratings still count."
    )


def measure_agreement(ratings: Sequence[Rating]) -> Agreement | None:
    """None where no two raters rated the same thing."""
    ratings = _with_raters(ratings)
    if len({rating.rater for rating in ratings}) < 2:
        return None
    videos, raters = [each.clip for each in ratings], [each.rater for each in ratings]
    traits = list(dict.fromkeys(each.trait for each in ratings))
    video, rater = _numbered(videos), _numbered(raters)
    trait = _numbered([each.trait for each in ratings])
    label = np.array([each.value for each in ratings], dtype=float)
    by_trait = {}
    for index, name in enumerate(traits):
        own = trait == index
        label[own] -= label[own].mean()
        clip, judge = _numbered(video[own].tolist()), _numbered(rater[own].tolist())
        if found := _trait_agreement(clip, judge, label[own]):
            by_trait[name] = found
    if not by_trait:
        return None

    def mean(values: list[float | None]) -> float | None:
        known = [value for value in values if value is not None]
        return float(np.mean(known)) if known else None

    return Agreement(
        raters=len(set(raters)),
        raters_per_clip=len(set(zip(videos, raters, strict=True))) / len(set(videos)),
        icc=mean([each.icc for each in by_trait.values()]),
        reliability=mean([each.reliability for each in by_trait.values()]),
        best_accuracy=float(np.mean([each.best_accuracy for each in by_trait.values()])),
        traits=by_trait,
        outlying_raters=_outlying(
            list(dict.fromkeys(raters)), rater, video * len(traits) + trait, label
        ),
    )


def _with_raters(ratings: Sequence[Rating]) -> list[Rating]:
    """Several unnamed ratings of one thing are taken to come from people who rated no other clip.

    A lone unnamed rating may be a mean already, so it says nothing of how far raters agree.
    """
    counts = Counter((each.clip, each.trait) for each in ratings)
    seen: Counter[tuple[str, str]] = Counter()
    named = []
    for each in ratings:
        cell = each.clip, each.trait
        if each.rater:
            named.append(each)
        elif counts[cell] > 1:
            seen[cell] += 1
            named.append(replace(each, rater=f"unnamed rater {seen[cell]} of {each.clip}"))
    return named


def _numbered(names: Sequence[object]) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _trait_agreement(
    clip: np.ndarray, rater: np.ndarray, centred: np.ndarray
) -> TraitAgreement | None:
    """One-way analysis of variance, which lets each clip have its own raters, and any number."""
    from scipy.special import fdtri

    counts = np.bincount(clip)
    total, clips = len(clip), len(counts)
    if total == clips:
        return None
    means = np.bincount(clip, centred) / counts
    within = np.sum((centred - means[clip]) ** 2) / (total - clips)
    icc = reliability = icc_interval = reliability_interval = None
    if clips >= LEAST_CLIPS and np.ptp(centred) > 1e-9:
        between = np.sum(counts * means**2) / (clips - 1)
        size = (total - np.sum(counts**2) / total) / (clips - 1)

        def correlations(mean_square: float) -> tuple[float, float]:
            signal = max(0.0, (mean_square - within) / size)
            return signal / (signal + within), signal / (signal + np.mean(within / counts))

        icc, reliability = correlations(between)
        # Shrout and Fleiss's interval, from the F distribution of the two mean squares' ratio.
        tails = fdtri(clips - 1, total - clips, [(1 + CONFIDENCE) / 2, (1 - CONFIDENCE) / 2])
        icc_interval, reliability_interval = np.transpose(
            [correlations(between / tail) for tail in tails]
        ).tolist()
    return TraitAgreement(
        clips=int(np.sum(counts > 1)),
        icc=icc,
        reliability=reliability,
        icc_interval=icc_interval,
        reliability_interval=reliability_interval,
        within_sd=math.sqrt(within),
        rater_sd=math.sqrt(min(within, _residual_variance(clip, rater, centred))),
        # The mean absolute value of normal noise with each mean's standard error.
        best_accuracy=1 - np.mean(np.sqrt(2 / np.pi * within / counts)),
        best_correlation=None if reliability is None else math.sqrt(reliability),
    )


def _residual_variance(clip: np.ndarray, rater: np.ndarray, centred: np.ndarray) -> float:
    """After a mean for each clip and an offset for each rater. Infinite if those explain it all."""
    freedom = len(clip) - clip.max() - rater.max() - 1
    rest = centred
    for group in (clip, rater) * SWEEPS:
        rest = rest - (np.bincount(group, rest) / np.bincount(group))[group]
    return float(rest @ rest / freedom) if freedom >= LEAST_FREEDOM else math.inf


def _outlying(
    names: list[str], rater: np.ndarray, cell: np.ndarray, centred: np.ndarray
) -> list[OutlyingRater]:
    """Compare the pairs of ratings of one thing that include a rater with those that don't.

    Comparing each with the others' mean would fail with three raters: one who rates in reverse
    cancels a second in that mean, and so makes the third look like the outlier.
    """
    others = np.bincount(cell)[cell] - 1
    squared = centred**2
    products = np.bincount(rater, centred * (np.bincount(cell, centred)[cell] - centred))
    own = np.bincount(rater, others * squared)
    theirs = np.bincount(rater, np.bincount(cell, squared)[cell] - squared)
    shared, pairs = np.bincount(rater, others > 0), np.bincount(rater, others)
    correlation = products / np.sqrt(np.maximum(own * theirs, 1e-12))
    rest = (products.sum() - 2 * products) / np.maximum(own.sum() - own - theirs, 1e-12)
    gap = np.arctanh(np.clip(rest, -0.99, 0.99)) - np.arctanh(np.clip(correlation, -0.99, 0.99))
    outlying = (
        (np.minimum(shared, pairs.sum() / 2 - pairs) >= LEAST_SHARED)
        & (rest > 0)
        & (correlation < rest / 4)
        & (gap * np.sqrt(np.maximum(shared - 3, 0)) > STANDARD_ERRORS)
    )
    return [
        OutlyingRater(
            rater=names[i],
            ratings=int(shared[i]),
            correlation=correlation[i],
            correlation_among_others=rest[i],
        )
        for i in np.flatnonzero(outlying)
    ]
