"""An utterance's prosody, as one number for each of `table.MEASURES`."""

from itertools import pairwise

import numpy as np
import soxr
from numpy.typing import NDArray

from thinslice.core.errors import SetupError
from thinslice.core.features import Series, Utterance
from thinslice.core.recipes import Stream
from thinslice.core.traits import Floats
from thinslice.encoders.base import SpeechEncoder
from thinslice.encoders.prosody.contours import HOP, RATE, STEP, Contours, contours
from thinslice.encoders.prosody.table import EgemapsScale, pause_spread
from thinslice.media import sound
from thinslice.runtime.inference import Inference

MARGIN = 0.5  # seconds kept before the first word and after the last
LONGEST_PAUSE = 2.0  # a longer stretch without words is cut to this
SHORTEST = 0.25  # seconds of sound that can be measured
ENOUGH = 10.0  # seconds of sound that are trusted in full
PROMINENCE = 0.1  # of a loudness peak, as a share of the whole range
BACKGROUND = 0.5  # of the stillest frames' flux is taken off, since music keeps them moving
MIDDLING_PITCH = 200.0  # Hz; stands in when nothing is voiced, as in a whisper


class Prosody(SpeechEncoder):
    """Option `scale`: `"egemaps"` for a model that learned from a table of eGeMAPS features.
    It gives `table.COLUMNS`. Without it the measures are left as they are, and owe nothing to
    any corpus."""

    def __init__(self, stream: Stream, inference: Inference) -> None:
        super().__init__(stream, inference)
        scale = stream.options.get("scale")
        if scale not in (None, "egemaps"):
            raise SetupError(
                "invalid_recipe", f"The prosody encoder's scale can be 'egemaps', not {scale!r}."
            )
        self._scale = EgemapsScale.load() if scale else None

    def encode(self, utterance: Utterance) -> Series:
        seconds, found = spoken_contours(utterance)
        if not found:
            return Series.of([], [])
        vector = _measure(found)
        if self._scale:
            # A few syllables say little, and would give values that no training clip had.
            vector = self._scale.apply(vector) * min(1.0, seconds / ENOUGH) ** 0.5
        return Series.of([utterance.voiced[0].middle], vector[None].astype(np.float32))


def spoken_contours(utterance: Utterance) -> tuple[float, Contours | None]:
    """The seconds of sound round the words, and their contours unless they are too few."""
    if "contours" not in utterance.worked_out:
        samples, found = _spoken_sound(utterance), None
        if (seconds := len(samples) / RATE) >= SHORTEST:
            found = contours((samples - samples.mean()) / samples.std())
        utterance.worked_out["contours"] = seconds, found
    return utterance.worked_out["contours"]


def _spoken_sound(utterance: Utterance) -> Floats:
    """The sound round the words, at `RATE`. Digital silence is a gap, and not a pause."""
    assert utterance.samples is not None
    samples = soxr.resample(utterance.samples.astype(np.float32), sound.RATE, RATE)
    blocks = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    times = utterance.start + STEP * np.arange(len(blocks))[:, None]
    starts, ends = np.array([(word.start, word.end) for word in utterance.voiced]).T
    distance = np.maximum(starts - times, times - ends).min(1)
    within = (times[:, 0] >= starts.min() - MARGIN) & (times[:, 0] <= ends.max() + MARGIN)
    swing = np.ptp(blocks, axis=1)
    sounding = swing > 1e-5 * swing.max(initial=0)
    return blocks[within & sounding & (distance <= LONGEST_PAUSE / 2)].ravel()


def _measure(found: Contours) -> Floats:
    loudness, voiced = found.loudness, found.pitch > 0
    peaks = prominent_peaks(loudness, PROMINENCE * float(np.ptp(loudness)))
    unvoiced = STEP * np.diff(np.flatnonzero(np.diff(np.r_[True, voiced, True])))[::2]
    pitch = np.percentile(found.pitch[voiced], 80) if voiced.any() else MIDDLING_PITCH
    flux = found.flux.mean() - BACKGROUND * np.percentile(found.flux, 10)
    return np.array(
        [
            len(peaks) / (STEP * len(loudness)),
            _steepness(loudness, peaks) / loudness.mean(),
            pause_spread(unvoiced.std() if len(unvoiced) else 0.0),
            12 * np.log2(pitch / 27.5),
            20 * np.log10(flux + 1e-3),
            np.cbrt(found.cepstra.std(0).prod()),
        ]
    )


def prominent_peaks(values: Floats, least: float) -> NDArray[np.intp]:
    """As SciPy's `find_peaks` with a `prominence`. Its module takes most of a second to import."""
    peaks, low, high, rising = [], np.inf, -np.inf, False
    for index, value in enumerate(values.tolist()):
        if not rising:
            low = min(low, value)
            rising, high, top = value - low >= least > 0, value, index
        elif value > high:
            high, top = value, index
        elif high - value >= least:
            peaks.append(top)
            rising, low = False, value
    return np.array(peaks, np.intp)


def _steepness(loudness: Floats, peaks: NDArray[np.intp]) -> float:
    """The geometric mean of the mean fall from a peak to a valley, and of the mean rise."""
    slopes = []
    for pair in pairwise(peaks):
        ends, valley = np.array(pair), pair[0] + loudness[slice(*pair)].argmin()
        slopes.append((loudness[ends] - loudness[valley]) / (STEP * np.abs(ends - valley)))
    return float(np.sqrt(np.mean(slopes, axis=0).prod())) if slopes else 0.0
