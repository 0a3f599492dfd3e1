"""A decoder's job for training: how one person's mouth moves, and the sound that it makes."""

from contextlib import closing
from functools import partial
from pathlib import Path

from thinslice.core.limits import Limits
from thinslice.core.traits import Floats
from thinslice.faces.lips import FEWEST_STEPS, band_powers, is_seen
from thinslice.faces.looks import Look
from thinslice.faces.viewing import Viewing
from thinslice.media.container import open_file
from thinslice.media.frames import frames_at
from thinslice.media.sound import has_speech, voices
from thinslice.media.survey import Progress, survey
from thinslice.media.timeline import moments

SECONDS, LOOKS = 20.0, 6  # from the start of each video


def read_example(
    path: Path, limits: Limits, progress: Progress = lambda: None
) -> tuple[Floats, Floats] | None:
    """The mouth and the sound's band powers, or None unless one person is seen and heard."""
    with open_file(path) as file:
        found = survey(file, limits, progress)
        sounds = voices(file, found, limits, progress)
        if len(sounds) != 1 or not has_speech(sounds[0]):
            return None
        read = partial(frames_at, file, found.video, limits=limits, progress=progress)
        seconds = min(SECONDS, found.duration)
        times = moments(seconds, LOOKS)
        looks = [Look(time, ()) for time in times]
        with closing(Viewing(read, looks, times, seconds, progress)) as viewing:
            list(viewing.look(list))
            people = [person for person in viewing.follower.people if person.shown()]
            if len(people) != 1:
                return None
            (mouth,) = viewing.mouths(people)
    if is_seen(mouth).sum() < FEWEST_STEPS:
        return None
    return mouth, band_powers(sounds[0].samples, len(mouth))
