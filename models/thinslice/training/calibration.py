"""What a fitted model records of its training clips: intervals, percentiles and its own head."""

import numpy as np

from thinslice.core.bundle import Bundle
from thinslice.core.head import MIDDLE, Head, OwnTrait, design
from thinslice.core.intervals import PATTERNS, calibrate, pattern_name
from thinslice.core.manifest import Calibration
from thinslice.core.population import Distribution
from thinslice.core.scored import Scored
from thinslice.core.traits import TRAITS, Floats
from thinslice.networks.model import OWN_TRAIT_UNIT
from thinslice.training.leakage import group_gaps
from thinslice.training.metrics import known_mean, plain

BIG_FIVE, OWN = slice(len(TRAITS)), slice(len(TRAITS), None)
PERCENTILES = range(101)
WHOLE = pattern_name(PATTERNS[0])


def interval_table(errors: Floats) -> dict[str, list[float]]:
    """Half-widths by pattern of modalities, from errors as clips x PATTERNS x traits.

    An unlabelled trait's interval spans the whole scale. It still grows with the others' as
    modalities go, because the Big Five's half-widths tell a head how thin a clip is.
    """
    table, labelled = calibrate(errors), ~np.isnan(errors[:, 0]).all(0)
    widths = np.array(list(table.values()))
    widths[:, ~labelled] = MIDDLE * (widths / widths[0])[:, labelled].mean(1, keepdims=True)
    return dict(zip(table, plain(widths), strict=True))


def describe(population: Scored, table: dict[str, list[float]], shared: Floats) -> Calibration:
    """`population` is the training clips, with out-of-fold scores where there are folds."""
    scores = population.scores[:, BIG_FIVE]
    labels = _labels(population)
    inputs = design(scores, population.embeddings)
    return Calibration(
        half_widths={pattern: widths[BIG_FIVE] for pattern, widths in table.items()},
        shared_error=plain(shared[BIG_FIVE]),
        mean_labels=plain(known_mean(labels)),
        quantiles=plain(np.percentile(scores, PERCENTILES, axis=0)),
        label_quantiles=plain(np.nanpercentile(labels[:, BIG_FIVE], PERCENTILES, axis=0)),
        score_covariance=np.cov(scores.T).round(8).tolist(),
        gender_gaps=plain(group_gaps(inputs, population.genders, population.sources)),
    )


def own_head(
    bundle: Bundle,
    learned: dict[str, bool],
    population: Scored,
    table: dict[str, list[float]],
    shared: Floats,
) -> Head:
    """The head that reads a model's own traits off the end of its embedding."""
    base, widths = Head.base(bundle), np.array(table[WHOLE])[OWN]
    inputs = design(population.scores[:, BIG_FIVE], population.embeddings)
    weights = np.zeros((inputs.shape[1], len(TRAITS) + len(learned)))
    weights[-len(learned) :, OWN] = OWN_TRAIT_UNIT * np.eye(len(learned))
    quantiles = np.percentile(population.scores[:, OWN], PERCENTILES, axis=0)
    changes = {
        "weights": weights,
        "interval_scale": np.r_[base.interval_scale, widths / bundle.half_widths.mean()],
        "quantiles": np.hstack([base.quantiles, quantiles]),
        "label_quantiles": np.nanpercentile(_labels(population), PERCENTILES, axis=0),
        "shared_error": shared,
        "scores_only": Distribution(inputs.mean(0), np.cov(inputs.T)).scores_only(weights),
        "own_traits": tuple(
            OwnTrait(name=name, learned=learned[name], half_width=width)
            for name, width in zip(learned, widths.tolist(), strict=True)
        ),
    }
    return base.model_copy(update=changes)


def _labels(population: Scored) -> Floats:
    """With the middle of the scale for a trait that has none."""
    return np.where(np.isnan(population.labels).all(0), MIDDLE, population.labels)
