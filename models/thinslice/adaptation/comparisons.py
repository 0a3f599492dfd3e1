"""Choices between two clips, turned into a score for each clip by the Bradley-Terry model."""

from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.shots import Indices, Mask
from thinslice.core.traits import Floats

# The standard deviation of the clips' strengths, in log odds, is estimated within these limits.
LEAST_DEVIATION, MOST_DEVIATION = 0.6, 4.0
DEVIATION_PRIOR = 3.0  # the starting value of 1 counts for as much as this many well-known clips
ROUNDS = 3
LEAST_ERROR_SHARE = 0.6  # of the error's variance as Fisher's information gives it


@dataclass(frozen=True)
class Choices:
    """Comparisons as arrays, with clips and traits by their numbers."""

    left: Indices  # always the lower number of the two
    right: Indices
    trait: Indices
    outcome: Floats  # 1 where the left clip won, 0 where the right did, and 0.5 for a tie

    def __len__(self) -> int:
        return len(self.outcome)

    def take(self, chosen: Mask) -> "Choices":
        return Choices(**{name: values[chosen] for name, values in vars(self).items()})

    def among(self, clips: Mask) -> "Choices":
        """Those between two of these clips, which are numbered anew."""
        kept, numbers = self.take(clips[self.left] & clips[self.right]), np.cumsum(clips) - 1
        return Choices(numbers[kept.left], numbers[kept.right], kept.trait, kept.outcome)

    @property
    def clips(self) -> Indices:
        return np.union1d(self.left, self.right)

    @property
    def groups(self) -> int:
        """Into how many sets the clips fall, with no chain of comparisons from one to another."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        clips = self.clips
        ends = clips.searchsorted(self.left), clips.searchsorted(self.right)
        graph = coo_array((np.ones(len(self)), ends), shape=(len(clips), len(clips)))
        return int(connected_components(graph, directed=False)[0])


def bradley_terry(choices: Choices) -> tuple[Floats, Floats]:
    """For each of `choices.clips`, a score and its error's variance. Give one trait's choices.

    The unit is the standard deviation of the clips' true strengths, and their mean is zero. The
    model is a logistic regression on which clips met, with a normal prior on the strengths, so a
    clip that always won has a finite one. A tie is half a win for each side.
    """
    from scipy.sparse import csr_matrix, vstack
    from scipy.special import expit
    from sklearn.linear_model import LogisticRegression

    clips, count = choices.clips, len(choices)
    places = np.tile(np.arange(count), 2), clips.searchsorted(np.r_[choices.left, choices.right])
    meetings = csr_matrix((np.repeat([1.0, -1.0], count), places))
    # Each meeting appears as a win and as a loss, weighted by how far it was either.
    twice, won = vstack([meetings, meetings]), np.repeat([1, 0], count)
    shares = np.r_[choices.outcome, 1 - choices.outcome]

    variance = 1.0
    for _ in range(ROUNDS):
        model = LogisticRegression(C=variance, fit_intercept=False, solver="newton-cg", tol=1e-6)
        strengths = model.fit(twice, won, sample_weight=shares).coef_[0]
        chances = expit(meetings @ strengths)
        information = abs(meetings).T @ (chances * (1 - chances))
        reliability = variance * information / (1 + variance * information)
        # MacKay's update, which moves the prior's variance toward the likeliest one.
        variance = (strengths @ strengths + DEVIATION_PRIOR) / (reliability.sum() + DEVIATION_PRIOR)
        variance = float(np.clip(variance, LEAST_DEVIATION**2, MOST_DEVIATION**2))
    # The prior's pull toward zero is undone, as the head's regression has a prior of its own.
    scores, errors = strengths / reliability / variance**0.5, 1 / (information * variance)
    # Fisher's information overstates the error of few choices, and a domain's intervals would then
    # be too narrow. The errors can add up to no more than the scores' variance beyond the unit.
    return scores, errors * np.clip((scores.var() - 1) / errors.mean(), LEAST_ERROR_SHARE, 1)
