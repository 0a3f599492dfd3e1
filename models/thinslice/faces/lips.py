"""Whether a mouth moves with a sound.

Canonical correlation analysis gives a few mixtures of the mouth's movements, and as many of the
sound's loudness in six bands, that rise and fall together when the one makes the other. The
evidence is the likelihood ratio between the two being correlated as they were in training, and
being independent.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from thinslice.core.traits import Floats
from thinslice.faces.mouths import STEP
from thinslice.faces.options import FaceOptions
from thinslice.media.sound import RATE

# These define a lip model's inputs, so stored models depend on them.
EDGES = (100, 400, 800, 1400, 2400, 4000, 8000)  # of the bands, in hertz
FRAMES_A_STEP = 4
FRAME, HOP, BLOCK = 1024, round(RATE * STEP / FRAMES_A_STEP), 64
FLOOR = 0.01  # of a band's loud level
MOUTH_LAGS, SOUND_LAGS = range(-1, 2), range(-4, 4)  # in steps, and in half steps

FEWEST_STEPS = 10  # of a mouth that can be read
CARRY_OVER = 0.3  # the share of a mixture's value that is still there one step later
TAILS = 6  # degrees of freedom of the Student's t that the mixtures follow
TURN_STEPS = 38  # a delay is judged on stretches this long, since others may speak in the rest


@dataclass(frozen=True)
class Match:
    """A mouth against a sound, at the delay at which they agree best."""

    # For each step of the picture, the log odds that the mouth makes the sound. The first row is
    # for lips that show speech plainly, and the second for lips that show it faintly.
    evidence: Floats
    offset: int  # the half steps by which the sound is early
    cost: float  # log odds against a file being out of step by that much

    @property
    def delay(self) -> float:
        """The seconds by which the sound is late."""
        return -self.offset * STEP / 2


@dataclass(frozen=True)
class LipModel:
    mouth: Floats  # inputs by mixtures
    sound: Floats
    correlations: Floats
    videos: int = 0  # that it was fitted on; release 0.2 did not record this

    @classmethod
    def load(cls, path: Path) -> Self:
        parts = load_file(path)
        videos = int(parts.get("videos", 0))
        return cls(parts["mouth"], parts["sound"], parts["correlations"], videos)

    def save(self, path: Path) -> None:
        path.write_bytes(save({name: np.asarray(part) for name, part in vars(self).items()}))

    def movements(self, mouth: Floats) -> Floats:
        seen = is_seen(mouth)
        return _innovations(mouth_inputs(mouth) @ self.mouth, 1, seen) * seen[:, None]

    def match(
        self,
        mouth: Floats,
        powers: Floats,
        options: FaceOptions,
        clarity: float = 1.0,
        speaking: NDArray[np.bool_] | None = None,
    ) -> Match:
        """`clarity` is how well the lips and the sound can be read, from 0 to 1. It scales the
        correlation that is expected, so what can't be read gives no evidence either way.
        `speaking` marks the steps of the sound that count."""
        seen = is_seen(mouth)
        if seen.sum() < FEWEST_STEPS:
            return Match(np.zeros((2, len(seen))), 0, 0.0)
        counts = np.repeat(np.ones_like(seen) if speaking is None else speaking, 2)
        moves = self.movements(mouth)
        heard = _innovations(sound_inputs(powers, seen) @ self.sound, 2, np.repeat(seen, 2))
        reach = round(2 * options.longest_delay / STEP)
        offsets = np.arange(-reach, reach + 1)

        def by_offset(rho: Floats) -> Floats:
            """The log likelihood ratio of two normal distributions, as a product of the terms
            that the mouth gives and those that the sound gives."""
            shared, apart = rho / (1 - rho**2), rho**2 / (1 - rho**2) / 2
            of_mouth = -np.log1p(-(rho**2)).sum() / 2 - moves**2 @ apart
            left = np.column_stack([moves * shared, of_mouth, np.ones(len(moves))])
            right = np.column_stack([heard, np.ones(len(heard)), -(heard**2) @ apart])
            right = np.pad(right * counts[:, None], ((reach, reach), (0, 0)))
            shifted = sliding_window_view(right, len(offsets), 0)[::2, :, ::-1]
            return options.lip_weight * seen * np.einsum("sm,smo->os", left, shifted)

        strength = np.sqrt(np.mean(self.correlations**2))
        expected = clarity * self.correlations * min(1, options.lip_correlation / strength)
        evidence = np.array([by_offset(share * expected) for share in options.lip_fidelities])
        turns = np.add.reduceat(evidence.mean(0), np.arange(0, len(seen), TURN_STEPS), 1)
        costs = np.minimum(options.delay_cost * STEP / 2 * abs(offsets), options.highest_delay_cost)
        best = (np.logaddexp(0, turns).sum(1) - costs).argmax()
        return Match(evidence[:, best], int(offsets[best]), float(costs[best]))


def spectra(samples: Floats, count: int, edges: Floats | tuple[int, ...]) -> Floats:
    """The power between each two `edges`, in hertz, in each frame of `count` steps and one more."""
    frames_wanted = FRAMES_A_STEP * count + 1
    padded = np.pad(samples, (FRAME // 2, FRAME + max(0, frames_wanted * HOP - len(samples))))
    frames = sliding_window_view(padded, FRAME)[::HOP][:frames_wanted]
    bins = np.searchsorted(np.fft.rfftfreq(FRAME, 1 / RATE), edges)
    window = np.hanning(FRAME).astype(np.float32)
    return np.concatenate(
        [
            np.add.reduceat(np.abs(np.fft.rfft(frames[at : at + BLOCK] * window)) ** 2, bins, 1)
            for at in range(0, len(frames), BLOCK)
        ]
    )[:, :-1]


def band_powers(samples: Floats, count: int) -> Floats:
    """Two rows for each of `count` steps."""
    powers = spectra(samples, count, EDGES)
    return (powers[:-1] + powers[1:]).reshape(2 * count, 2, -1).mean(1)


def is_seen(mouth: Floats) -> NDArray[np.bool_]:
    return np.isfinite(mouth[:, 0, 0])


def mouth_inputs(mouth: Floats) -> Floats:
    centred = mouth - np.nanmean(mouth, 0)
    spread = np.sqrt(np.nanmean(centred**2, (0, 2)))[:, None] + 1e-6
    return _lagged(np.tanh(np.nan_to_num(centred) / spread / 2).reshape(len(mouth), -1), MOUTH_LAGS)


def sound_inputs(powers: Floats, seen: NDArray[np.bool_]) -> Floats:
    """Levels are relative to those while the mouth is seen, since the rest may be another's."""
    own = np.repeat(seen, 2)
    levels = np.log(powers + FLOOR * np.percentile(powers[own], 90, axis=0) + 1e-12)
    levels -= levels[own].mean(0)
    return _lagged(levels / (levels[own].std() + 1e-6), SOUND_LAGS)


def delayed(rows: Floats, offset: int) -> Floats:
    """From two rows a step to one, `offset` half steps later."""
    return _lagged(rows, range(-offset, 1 - offset))[::2]


def _lagged(rows: Floats, lags: range) -> Floats:
    reach = max(map(abs, lags))
    padded = np.pad(rows, ((reach, reach), (0, 0)))
    return np.hstack([padded[reach + lag : reach + lag + len(rows)] for lag in lags])


def _innovations(rows: Floats, rows_a_step: int, among: NDArray[np.bool_]) -> Floats:
    """What is new in each row, standardised on the rows `among`, and with outliers drawn in."""
    rows = rows - rows[among].mean(0)
    rows[rows_a_step:] -= CARRY_OVER * rows[:-rows_a_step]
    rows /= rows[among].std(0) + 1e-6
    return rows / np.sqrt((TAILS + (rows**2).sum(1, keepdims=True)) / (TAILS + rows.shape[1]))
