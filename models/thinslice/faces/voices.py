"""Whether the turns of a clip sound like different people.

Each supposed speaker gets a normal distribution over cepstra, fitted on the clip itself. No frame
is judged by a distribution that it helped to fit. Nothing is trained, and nothing is kept.
"""

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats
from thinslice.faces.lips import FRAMES_A_STEP, spectra

# Mel bands that are narrow enough, with this many cepstra, to show the pitch of a voice.
BANDS, CEPSTRA = 64, 36
EDGES = 500 * np.expm1(np.linspace(np.log1p(60 / 500), np.log1p(7600 / 500), BANDS + 1))
QUIET = 10  # this percentage of the frames of speech, the quietest, is left out
FOLDS, FOLD_STEPS = 5, 6  # the folds take turns, this many steps at a time
# A speaker's mean and covariance start as this many frames of the whole clip's.
MEAN_PRIOR, COVARIANCE_PRIOR = 50, 600
FURTHEST = 3.0  # the most log odds that one frame can give

_COSINES = np.cos(np.outer(np.arange(BANDS) + 0.5, np.arange(1, CEPSTRA + 1)) * np.pi / BANDS)


class Voices:
    def __init__(self, samples: Floats, speech: NDArray[np.bool_]) -> None:
        """`speech` marks the steps in which someone speaks, of which there is at least one."""
        powers = spectra(samples, len(speech), EDGES)[:-1]
        inside = np.flatnonzero(np.repeat(speech, FRAMES_A_STEP))
        loudness = powers[inside].sum(1)
        frames = inside[loudness >= np.percentile(loudness, QUIET)]
        powers = powers[frames]
        self._cepstra = np.log(powers + 1e-6 * powers.sum(1, keepdims=True) + 1e-20) @ _COSINES
        self._steps = frames // FRAMES_A_STEP
        self._folds = self._steps // FOLD_STEPS % FOLDS
        self.frames = np.bincount(self._steps, minlength=len(speech))  # that each step gives

    def likeness(self, speakers: NDArray[np.intp]) -> Floats:
        """`speakers` names the speaker of each step, and there are at least two. For each of them
        in order, and each step: the log odds that it has their voice and not the likeliest other's.
        """
        fits = np.array([self._fit(speakers[self._steps] == each) for each in np.unique(speakers)])
        second, best = np.sort(fits, 0)[-2:]
        odds = (fits - np.where(fits == best, second, best)).clip(-FURTHEST, FURTHEST)
        return np.array([np.bincount(self._steps, row, len(speakers)) for row in odds])

    def _fit(self, own: NDArray[np.bool_]) -> Floats:
        """Each frame's log likelihood, by the distribution of the `own` frames of other folds."""

        def weights(known: NDArray[np.bool_], prior: int) -> Floats:
            amounts = known * (own + prior / len(own))
            return amounts / (amounts.sum() + 1e-9)

        result = np.zeros(len(own))
        for fold in np.unique(self._folds):
            held = self._folds == fold
            centred = self._cepstra - weights(~held, MEAN_PRIOR) @ self._cepstra
            covariance = (centred.T * weights(~held, COVARIANCE_PRIOR)) @ centred
            covariance += 1e-2 * np.eye(CEPSTRA)
            distances = (centred[held] @ np.linalg.inv(covariance) * centred[held]).sum(1)
            result[held] = -(distances + np.linalg.slogdet(covariance)[1]) / 2
        return result
