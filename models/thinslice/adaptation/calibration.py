"""A domain's intervals and percentiles: its own, shrunk toward the base model's."""

from collections.abc import Collection, Mapping

import numpy as np

from thinslice.adaptation.own_traits import spread_of
from thinslice.adaptation.shots import Shots
from thinslice.adaptation.target import Target
from thinslice.adaptation.validation import LeftOut
from thinslice.core.head import SCORES, Head, OwnTrait, corrected
from thinslice.core.own_traits import MAX_OWN_TRAITS
from thinslice.core.population import NORMAL_QUANTILE
from thinslice.core.traits import BIG_FIVE, COVERAGE, TRAITS, Floats

# Each is the number of people at which the domain's estimate and the prior weigh the same.
OVERALL_WIDTH = 2.0
TRAIT_WIDTH = 15.0
ERROR_SHAPE = 60.0
PERCENTILES = 20.0
SCALE_DEVIATION = 0.5  # the prior deviation of log(a domain's errors / the expected ones)
LEARNED_ERROR = 0.65  # the expected error of an own trait that was learned, over the constant's


def calibrated_head(
    target: Target,
    weights: Floats,
    left_out: LeftOut | None,
    learned: Mapping[str, bool],
    in_sample: bool,
) -> Head:
    """`learned` says of each of the domain's own traits whether it beat the constant.

    `in_sample` says that the base model was trained on some labelled clips. Their errors are too
    small, so no interval may then become narrower than the base model's.
    """
    bundle, population, base = target.bundle, target.population, Head.base(target.bundle)
    if left_out is None and target.big_five.shift is None:
        return base
    scales, own_traits = np.ones(weights.shape[1]), []
    if left_out:
        shots = target.labelled.shots(bundle, target.rating_variance)
        if shots.known[:, BIG_FIVE].any():
            expected = bundle.half_widths * shots.widening
            scales[BIG_FIVE] = interval_scale(shots, left_out.scores, BIG_FIVE, expected)
        base_widths = {each.name: each.half_width for each in base.own_traits}
        if in_sample:
            scales = np.maximum(scales, 1)
        for column, name in enumerate(learned, len(TRAITS)):
            half_width, widening = _own_half_width(shots, left_out, column, learned[name])
            if in_sample:
                half_width = max(half_width, base_widths.get(name, 0))
            own_traits.append(OwnTrait(name=name, learned=learned[name], half_width=half_width))
            scales[column] = half_width / (bundle.half_widths.mean() * widening)
    if kept := _kept_traits(base, learned):
        assert base.weights is not None
        weights = np.c_[weights, base.weights[:, list(kept)]]
        scales = np.r_[scales, base.interval_scale[list(kept)]]
        own_traits += kept.values()
    shared_error = np.r_[bundle.shared_error, [bundle.shared_error.mean()] * len(own_traits)]
    return Head(
        model_id=bundle.id,
        weights=weights if weights.any() or own_traits else None,
        interval_scale=scales,
        quantiles=_quantiles(target, weights),
        shared_error=shared_error,
        own_traits=tuple(own_traits),
        scores_only=population.scores_only(weights) if weights.any() or own_traits else None,
        score_covariance=population.score_covariance(weights[:, BIG_FIVE]),
    ).with_labels(bundle)


def _kept_traits(base: Head, fitted: Collection[str]) -> dict[int, OwnTrait]:
    """The base model's own traits that the domain does not fit again, by their columns."""
    names = {name.casefold() for name in fitted}
    own = enumerate(base.own_traits, len(TRAITS))
    others = [(column, each) for column, each in own if each.name.casefold() not in names]
    return dict(others[: MAX_OWN_TRAITS - len(names)])


def _own_half_width(
    shots: Shots, left_out: LeftOut, column: int, learned: bool
) -> tuple[float, float]:
    """The half-width for the typical clip that has this trait's label, and that clip's widening.

    A trait that was not learned gets at least the width that the constant would need.
    """
    known = shots.known[:, column]
    typical = float(np.median(shots.widening[known]))
    seen = spread_of(shots, column) ** 2
    from_raters = float(np.median(shots.label_variance[known, column]))
    deviation = np.sqrt(max(seen - from_raters, seen / 4))
    expected = NORMAL_QUANTILE * deviation * (LEARNED_ERROR if learned else 1)
    by_clip = expected * np.maximum(shots.widening / typical, 1)
    [scale] = interval_scale(shots, left_out.scores, slice(column, column + 1), by_clip)
    return float(expected * (scale if learned else max(scale, 1))), typical


def interval_scale(shots: Shots, left_out: Floats, traits: slice, expected: Floats) -> Floats:
    """By how much to multiply the `expected` half-widths, so that they hold the left-out errors.

    `expected` is clips x the chosen `traits`. The interval is for the label that many raters
    would give, so the noise of a few is taken out.
    """
    errors = np.where(shots.known, shots.labels - left_out, 0)[:, traits]
    weights, label_variance = shots.sample_weights[:, traits], shots.label_variance[:, traits]
    share = _model_share(errors, weights, expected / NORMAL_QUANTILE, label_variance)
    sizes = np.abs(errors) / expected * np.sqrt(share)
    counts, squares = weights.sum(0), (weights * (sizes * NORMAL_QUANTILE) ** 2).sum(0)
    labelled = counts > 0
    freedom = (weights * share**2).sum(0)  # an error that is mostly the raters' says little
    overall = (OVERALL_WIDTH + squares[labelled].mean()) / (OVERALL_WIDTH + counts[labelled].mean())
    scale = np.sqrt((TRAIT_WIDTH * overall + squares) / (TRAIT_WIDTH + counts))
    for trait in np.flatnonzero(labelled):
        # A width estimated from few errors covers less than a known one: Student's correction.
        scale[trait] *= 1 + 0.75 / (OVERALL_WIDTH + freedom[trait])
        seen = np.quantile(
            sizes[:, trait], COVERAGE, weights=weights[:, trait], method="inverted_cdf"
        )
        scale[trait] += (seen - scale[trait]) * counts[trait] / (counts[trait] + ERROR_SHAPE)
    return np.where(labelled, scale, 1.0)


def _model_share(
    errors: Floats, weights: Floats, deviations: Floats, label_variance: Floats
) -> Floats:
    """Of each error's variance, the share that more raters would not remove.

    The model's part is `deviations` times an unknown factor, here at its posterior mean.
    """
    logs = np.linspace(-3, 3, 61) * SCALE_DEVIATION
    variances = np.multiply.outer(np.exp(2 * logs), deviations**2) + label_variance
    misfit = (weights * (errors**2 / variances + np.log(variances))).sum((1, 2))
    misfit += (logs / SCALE_DEVIATION) ** 2
    factor = np.average(np.exp(2 * logs), weights=np.exp((misfit.min() - misfit) / 2))
    return factor * deviations**2 / (factor * deviations**2 + label_variance)


def _quantiles(target: Target, weights: Floats) -> Floats:
    """Percentiles 0 to 100, between the domain's scores and those of the clips to be expected.

    The base model's percentiles are first moved to where the head puts the expected clips.
    Otherwise raters who give everyone high labels would put everyone near the top.
    """
    training = target.sources.population
    expected = training.between(target.population, target.novelty)
    centre = corrected(training.mean, np.zeros_like(weights[:, BIG_FIVE]))
    deviations = np.sqrt(np.maximum(np.diag(training.covariance)[SCORES], 1e-12))
    shapes = (target.bundle.quantiles - centre) / deviations
    # An own trait has no base percentiles, and takes the mean shape of the Big Five's.
    shapes = np.column_stack([shapes, *[shapes.mean(1)] * (weights.shape[1] - len(TRAITS))])
    spreads = np.sqrt(np.maximum(np.diag(expected.score_covariance(weights)), 0))
    moved = corrected(expected.mean, weights) + shapes * spreads

    scores = corrected(target.rows.inputs, weights)
    counts, own = target.rows.sample_weights(target.bundle), np.empty_like(moved)
    for trait, order in enumerate(np.argsort(scores, axis=0).T):
        ranks = (np.cumsum(counts[order]) - counts[order] / 2) / counts.sum()
        own[:, trait] = np.interp(np.linspace(0, 1, len(moved)), ranks, scores[order, trait])
    share = counts.sum() / (counts.sum() + PERCENTILES)
    return np.clip(moved + share * (own - moved), 0, 1)
