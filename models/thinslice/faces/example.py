"""A decoder's job for training: how one person's mouth moves, and the sound that it makes."""

from pathlib import Path

from thinslice.core.limits import Limits
from thinslice.core.traits import Floats
from thinslice.faces.lips import FEWEST_STEPS, band_powers, is_seen
from thinslice.faces.watch import read_candidates
from thinslice.media.sound import has_speech
from thinslice.media.survey import Progress

SECONDS = 20.0  # from the start of each video


def read_example(
    path: Path, limits: Limits, progress: Progress = lambda: None
) -> tuple[Floats, Floats] | None:
    """The mouth and the sound's band powers, or None unless one person is seen and heard."""
    people, sounds, _ = read_candidates(path, limits, progress, SECONDS)
    if len(people) != 1 or len(sounds) != 1 or not has_speech(sounds[0]):
        return None
    if is_seen(mouth := people[0].mouth).sum() < FEWEST_STEPS:
        return None
    return mouth, band_powers(sounds[0].samples, len(mouth))
