"""Cross-validation: what a method makes of each labelled clip when it has not seen that person."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.shots import Mask, Shots
from thinslice.core.head import SCORES, corrected
from thinslice.core.traits import BIG_FIVE, Floats

MOST_FOLDS = 15
# With this many people, four fifths of them teach nearly as much as all, so five folds do.
MANY_PEOPLE, FEWEST_FOLDS = 150, 5


@dataclass(frozen=True)
class LeftOut:
    scores: Floats  # clips x traits
    # The scores less the mean score under the same fold's fit, for correlations. Leaving out a high
    # label lowers that fold's offset, so plain left-out scores would rank worse than one head does.
    centred: Floats
    constant: Floats  # clips x traits: the mean of the labels that that clip's fit was given

    @classmethod
    def under(cls, weights: Floats, shots: Shots, fitted: Shots) -> "LeftOut":
        """For clips that had no part in the weights, which were fitted on `fitted`."""
        scores = corrected(shots.inputs, weights)
        constant = np.broadcast_to(fitted.mean_labels, scores.shape)
        return cls(scores, scores - scores.mean(0), constant)


def cross_validate(
    refit: Callable[[Mask], Floats],
    shots: Shots,
    weights: Floats,
    progress: Callable[[float], None] | None = None,
) -> LeftOut:
    """Repeat the fit that gave `weights`, every choice included, without each group of people.

    `refit` gives the weights that some of the `shots` lead to.
    """
    folds = shots.folds % (FEWEST_FOLDS if shots.folds.max() >= MANY_PEOPLE else MOST_FOLDS)
    scores, centred, constant = np.empty((3, *shots.residuals.shape))
    for fold in range(folds.max() + 1):
        if progress:
            progress(fold / (folds.max() + 1))
        held = folds == fold
        found = LeftOut.under(refit(~held), shots, shots.take(~held))
        scores[held], centred[held] = found.scores[held], found.centred[held]
        constant[held] = found.constant[held]
    # An offset and a gentle slope can't change the order, however they vary between folds.
    slopes = np.diag(weights[SCORES])
    only_slope = np.count_nonzero(weights[SCORES.start :, BIG_FIVE], axis=0) == (slopes != 0)
    same_order = np.flatnonzero(only_slope & (slopes > -1))
    centred[:, same_order] = shots.scores[:, same_order]
    return LeftOut(scores, centred, constant)
