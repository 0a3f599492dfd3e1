"""How much of each modality a clip really gave, and what to tell the user about it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from thinslice.core.errors import Notice
from thinslice.core.features import Word
from thinslice.core.traits import Floats
from thinslice.extraction import Extraction
from thinslice.media.timeline import length, windows, within

# What a training clip has.
WHOLE_FACE_SHARE = 0.4  # of a window, in which the face is seen
WHOLE_SECONDS = 7.0
LONGEST_PAUSE = 2.0  # seconds between two words that still count as speaking
# With these, the picture and the sound may be of different people, so each counts for less.
DOUBTS, DOUBTED = ("still_picture", "speaker_unsure"), 0.5

NO_FACE = Notice(
    "no_face",
    "No face was found, so the scores rest on the sound alone. "
    "Film the person from the front, in good light.",
)
NO_SPEECH = Notice(
    "no_speech",
    "No speech was heard, so the scores rest on the picture alone. Check the microphone.",
)
NOT_ENGLISH = Notice(
    "not_english",
    "Some or all of the speech was not recognised as English, so its words don't count. "
    "Accuracy has been measured on English only.",
)
SHORT_CLIP = Notice(
    "short_clip", "The clip lasts only a few seconds, so the intervals are wider. Send about 15."
)
FEW_FACES = Notice(
    "few_faces", "The face was found in only a few frames, so the intervals are wider."
)
LITTLE_SPEECH = Notice(
    "little_speech", "Only a few seconds of speech were heard, so the intervals are wider."
)


def weigh(
    found: Extraction, used: NDArray[np.bool_], weights: Floats
) -> tuple[Floats, tuple[Notice, ...]]:
    """Each window's share of a training clip's evidence for each modality, and the warnings.

    `used` is windows x modalities, and `weights` is how much each window counts in the score.
    """
    duration = found.features.duration
    spans = windows(duration)
    starts = [start for start, _ in spans]

    def by_window(times: Sequence[float], amounts: Sequence[float] | None = None) -> Floats:
        own = np.searchsorted(starts[1:], times, "right")
        return np.bincount(own, amounts, len(starts)).astype(float)

    seen = np.array([length(within(found.footage.shown, [span])) for span in spans])
    faces = np.minimum(1, seen / (WHOLE_FACE_SHARE * duration / len(spans)))
    spoken = by_window(
        [(each.start + each.end) / 2 for each in found.utterances],
        [_seconds_spoken(each.voiced) for each in found.utterances],
    )
    speech = np.minimum(1, spoken / WHOLE_SECONDS)
    long_enough = min(1.0, duration / WHOLE_SECONDS)
    picture = 0.5 + 0.5 * faces * long_enough  # a glimpse already shows most of what it has to say
    shares = np.column_stack([picture, picture, speech, speech]) * used
    codes = {warning.code for warning in found.footage.warnings}
    if codes.intersection(DOUBTS):
        shares *= DOUBTED

    def mostly_thin(evidence: Floats) -> bool:
        return bool(evidence.any() and np.average(evidence < 1, weights=weights) > 0.5)

    warnings = {
        NO_FACE: not faces.any(),
        NO_SPEECH: not speech.any() and "other_voice" not in codes,
        NOT_ENGLISH: any(language != "en" for language in found.languages),
        SHORT_CLIP: long_enough < 1,
        FEW_FACES: mostly_thin(faces),
        LITTLE_SPEECH: mostly_thin(speech) and long_enough == 1,
    }
    return shares, (*found.footage.warnings, *(notice for notice, due in warnings.items() if due))


def _seconds_spoken(words: Sequence[Word]) -> float:
    pauses = [after.start - before.end for before, after in pairwise(words)]
    return words[-1].end - words[0].start - sum(each for each in pauses if each > LONGEST_PAUSE)
