"""How much a face and a sound can tell about who speaks, before any lip model reads them."""

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats
from thinslice.faces.candidate import Candidate
from thinslice.faces.lips import is_seen
from thinslice.faces.options import FaceOptions

EYES, MOUTH = np.s_[7:17, 6:30], np.s_[28:43, 11:25]  # of a chip
REST_STEPS = 7  # a mouth's movement is averaged over this many, which is a few syllables
LIVELIEST = 90  # the percentile of that average


def face_clarity(face: Candidate, options: FaceOptions) -> float:
    """How well a face's lips can be read, from 0 to 1. They can't if it is tiny or masked."""
    edges = np.abs(np.diff(face.chip, axis=0))
    detail = edges[MOUTH].mean() / (edges[EYES].mean() + 1e-6)
    large = np.interp(face.pixels, options.readable_pixels, (0, 1))
    return float(large * np.interp(detail, options.readable_detail, (0, 1)))


def sound_clarity(powers: Floats, speech: NDArray[np.bool_], options: FaceOptions) -> float:
    """How well the `speech` steps of a sound's `band_powers` show its syllables, from 0 to 1."""
    decibels = 10 * np.log10(powers[np.repeat(speech, 2)] + 1e-12)
    quiet, loud = np.percentile(decibels, (10, 90), axis=0)
    return float(np.interp(np.median(loud - quiet), options.readable_decibels, (0, 1)))


def stillness(mouth: Floats, options: FaceOptions) -> Floats:
    """For each step, how surely the mouth is at rest, from 0 to 1.

    A lip model can't tell: it finds a listener's mouth neither like the sound nor unlike it.
    """
    still, seen = np.zeros(len(mouth)), is_seen(mouth)
    if seen.sum() >= REST_STEPS:
        speeds = np.sqrt(np.mean(mouth[seen, 0] ** 2, 1))  # of the flow up and down
        padded = np.pad(speeds, REST_STEPS // 2, "reflect")
        speeds = np.convolve(padded, np.ones(REST_STEPS) / REST_STEPS, "valid")
        limit = min(options.still_mouth, options.still_share * np.percentile(speeds, LIVELIEST))
        still[seen] = (2 * (limit - speeds) / (limit + 1e-9)).clip(0, 1)
    return still
