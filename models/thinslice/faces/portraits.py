"""The frames that the model reads: which they are, and their views of the person."""

from dataclasses import replace
from statistics import median

import numpy as np
from numpy.typing import NDArray

from thinslice.core.features import Views
from thinslice.faces.crop import cut_views
from thinslice.faces.detector import measure
from thinslice.faces.face import upright
from thinslice.faces.mouths import STEP, step_at, steps
from thinslice.faces.networks import WINDOW
from thinslice.faces.options import FaceOptions
from thinslice.faces.people import Person
from thinslice.faces.search import Turned, surroundings
from thinslice.faces.tracklet import Tracklet
from thinslice.media.picture import Frame
from thinslice.media.timeline import moments, windows

SPARE_STEPS = 19  # one frame in this many steps is kept, in case a sampled one is of no use


def views_of(frame: Frame, tracklet: Tracklet, step: int, options: FaceOptions) -> Views:
    """The picture is levelled only if the face has mostly been tilted, and not for a passing tilt
    of the head."""
    rolls = (each.face.roll for at, each in tracklet.sightings.items() if at <= step)
    turn = upright(median(rolls), options.tilted)
    guess = replace(tracklet.sightings[step].face, turn=turn)
    part, origin, height = surroundings(frame, guess, WINDOW, reach=1.6)
    if not part.size:
        return Views(None, None)
    face = measure(part, guess.scaled(height).shifted(-origin)).shifted(origin)
    picture = frame.picture()
    face = face.scaled(len(picture) / height)
    if not turn:
        return cut_views(picture, face)
    turned = Turned(picture, turn)
    return cut_views(np.asarray(turned.image), turned.inward(face))


def choose_frames(
    person: Person, own: NDArray[np.bool_], duration: float, frames: int, options: FaceOptions
) -> list[float]:
    """The times of up to `frames` frames in each window, among the `own` steps.

    A frame stays at the middle of its part of the window, as the training stills are, if the face
    is clear there. The others are spread among the clear steps, or failing those among any. A
    spare frame costs no decoding, so it is taken unless another has twice as much room round it.
    """
    times, chosen = steps(duration), []
    clear = own & _is_clear(person, options)
    usual = moments(duration, frames)
    for start, end in windows(duration):
        inside = (start <= times) & (times < max(end, STEP))
        good = inside & (clear if (inside & clear).any() else own)
        kept = [t for t in usual if start <= t < end and good[step_at(t, len(times))]]
        while len(kept) < frames and good.any():
            # The clip's or a turn's edge is as poor a place as one next to a frame that is taken.
            edges = STEP * np.flatnonzero(np.diff(good, prepend=False, append=False))
            taken = np.abs(times[good, None] - np.array([*kept, np.inf])).min(1)
            room = np.minimum(taken, 2 * np.abs(times[good, None] - edges).min(1) + STEP)
            if room.max() < STEP / 2:
                break
            is_spare = np.flatnonzero(good) % SPARE_STEPS == 0
            kept.append(float(times[good][(room * (1 + is_spare)).argmax()]))
        chosen += sorted(kept)
    return chosen


def _is_clear(person: Person, options: FaceOptions) -> NDArray[np.bool_]:
    """For each step, whether the face is neither blurred nor turned away, for this person."""
    sharpness, yaw = person.series("sharpness"), np.abs(person.series("yaw"))
    usual = np.nanmedian(sharpness) if np.isfinite(sharpness).any() else 0.0
    turned = yaw > np.nanpercentile(yaw, 25) + options.turned_away
    return ~(turned | (sharpness < options.blurred * usual))
