"""Named measures of the person's voice and pace, for researchers. The model reads none of them."""

from collections.abc import Sequence

import numpy as np

from thinslice.core.features import Utterance
from thinslice.core.reading import Measures
from thinslice.encoders.prosody.contours import STEP
from thinslice.encoders.prosody.encoder import (
    PROMINENCE,
    SHORTEST,
    prominent_peaks,
    spoken_contours,
)
from thinslice.media.timeline import length, merged, windows

LONGEST_PAUSE = 2.0  # seconds; a longer silence is not part of speaking
SHORTEST_PAUSE = 0.3


def speech_measures(utterance: Utterance) -> dict[str, float]:
    """Those that the utterance allows. A whisper has no pitch."""
    spans = [(word.start, word.end) for word in utterance.voiced]
    seconds = length(merged(spans, LONGEST_PAUSE))
    _, found = spoken_contours(utterance)
    if not found or seconds < SHORTEST:
        return {}
    voiced, loudness = found.pitch > 0, found.loudness
    peaks = prominent_peaks(loudness, PROMINENCE * float(np.ptp(loudness)))
    measures = {
        "speech_seconds": seconds,
        "words_per_minute": 60 * len(utterance.words or utterance.voiced) / seconds,
        "loudness_peaks_per_second": len(peaks) / (STEP * len(loudness)),
        "voiced_share": voiced.mean(),
        "loudness_variation": loudness.std() / loudness.mean(),
        "pauses_per_minute": 60 * _pauses(voiced) / (STEP * len(voiced)),
    }
    if voiced.any():
        low, middle, high = np.percentile(found.pitch[voiced], (20, 50, 80))
        measures |= {"pitch_hz": middle, "pitch_range_semitones": 12 * np.log2(high / low)}
    return {name: float(value) for name, value in measures.items()}


def window_measures(
    duration: float, utterances: Sequence[Utterance], faces: Sequence[dict[str, float]]
) -> tuple[Measures, ...]:
    """For each window, the measures of its utterances, weighted by how long each is spoken, and
    those of the face. `faces` is empty, or has an entry for each window."""
    spans = windows(duration)
    middles = [(each.start + each.end) / 2 for each in utterances]
    own = np.searchsorted([end for _, end in spans[:-1]], middles, "right")
    result = []
    for index, span in enumerate(spans):
        parts = [each.measures for each, at in zip(utterances, own, strict=True) if at == index]
        values = dict(faces[index]) if faces else {}
        for name in dict.fromkeys(name for part in parts for name in part):
            found, seconds = zip(
                *((p[name], p["speech_seconds"]) for p in parts if name in p), strict=True
            )
            is_total = name == "speech_seconds"
            values[name] = sum(found) if is_total else float(np.average(found, weights=seconds))
        result.append(Measures(*span, {name: round(float(v), 3) for name, v in values.items()}))
    return tuple(result)


def _pauses(voiced: np.ndarray) -> int:
    """Stretches without voice, between voiced ones, that are too long to be consonants."""
    return int(np.sum(STEP * np.diff(np.flatnonzero(voiced)) > SHORTEST_PAUSE))
