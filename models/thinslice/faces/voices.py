"""Whether the turns of a clip sound like different people.

Each supposed speaker gets a normal distribution over cepstra, fitted on the clip itself. No frame
is judged by a distribution that it helped to fit. Nothing is trained, and nothing is kept.
"""

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats
from thinslice.faces.lips import FRAMES_A_STEP, spectra

EDGES = 700 * np.expm1(np.linspace(np.log1p(60 / 700), np.log1p(7600 / 700), 41))  # 40 mel bands
CEPSTRA = 24
QUIET = 25  # this percentage of the frames of speech, the quietest, is left out
FOLDS, FOLD_STEPS = 6, 5  # the folds take turns, this many steps at a time
PRIOR_FRAMES = 250  # a speaker's distribution starts as this many frames of the whole clip's
FURTHEST = 6.0  # the most log odds that one frame can give

_COSINES = np.cos(
    np.outer(np.arange(len(EDGES) - 1) + 0.5, np.arange(1, CEPSTRA + 1)) * np.pi / (len(EDGES) - 1)
)


class Voices:
    def __init__(self, samples: Floats, speech: NDArray[np.bool_]) -> None:
        """`speech` marks the steps in which someone speaks."""
        powers = spectra(samples, len(speech), EDGES)[:-1]
        inside = np.flatnonzero(np.repeat(speech, FRAMES_A_STEP))
        loudness = powers[inside].sum(1)
        frames = inside[loudness >= np.percentile(loudness, QUIET)]
        powers = powers[frames]
        cepstra = np.log(powers + 1e-6 * powers.sum(1, keepdims=True) + 1e-20) @ _COSINES
        self._cepstra = cepstra - cepstra.mean(0)
        self._steps, self._count = frames // FRAMES_A_STEP, len(speech)
        self._folds = self._steps // FOLD_STEPS % FOLDS
        self._anyone = self._log_likelihood(np.ones(len(frames), bool))

    def frames(self) -> Floats:
        """How many frames of each step are used."""
        return np.bincount(self._steps, minlength=self._count).astype(float)

    def likeness(self, turns: NDArray[np.bool_]) -> Floats:
        """For each step, the log odds that it is the voice of `turns` and not anyone's."""
        odds = self._log_likelihood(turns[self._steps]) - self._anyone
        return np.bincount(self._steps, odds.clip(-FURTHEST, FURTHEST), self._count)

    def _log_likelihood(self, own: NDArray[np.bool_]) -> Floats:
        result = np.zeros(len(own))
        for fold in np.unique(self._folds):
            held = self._folds == fold
            weights = ~held * (own + PRIOR_FRAMES / len(own))
            weights = weights / (weights.sum() + 1e-9)
            centred = self._cepstra - weights @ self._cepstra
            covariance = (centred.T * weights) @ centred + 1e-2 * np.eye(CEPSTRA)
            distances = (centred[held] @ np.linalg.inv(covariance) * centred[held]).sum(1)
            result[held] = -(distances + np.linalg.slogdet(covariance)[1]) / 2
        return result
