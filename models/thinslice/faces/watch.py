"""A decoder's whole job: one file's sound, and what is seen of the person who speaks."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import numpy as np

from thinslice.core.bundle import BUNDLED_LIPS
from thinslice.core.errors import Notice
from thinslice.core.features import Portrait
from thinslice.core.limits import Limits
from thinslice.core.reading import FaceSighting
from thinslice.core.traits import Floats
from thinslice.faces import identity
from thinslice.faces.candidate import Candidate
from thinslice.faces.follow import Person
from thinslice.faces.footage import Footage
from thinslice.faces.lips import LipModel, is_seen
from thinslice.faces.looks import plan_looks
from thinslice.faces.motion import CHIP_HEIGHT, CHIP_WIDTH
from thinslice.faces.mouths import STEP
from thinslice.faces.options import FaceOptions
from thinslice.faces.speaker import Choice, choose
from thinslice.faces.viewing import Viewing
from thinslice.media import refusals, voice_activity
from thinslice.media.container import open_file
from thinslice.media.frames import frames_at
from thinslice.media.sound import Sound, voices
from thinslice.media.survey import Progress, survey
from thinslice.media.timeline import moments, windows

DAMAGED_VIDEO = Notice(
    "damaged_video", "Parts of the picture could not be decoded, and were left out."
)


def watch(
    path: Path,
    limits: Limits,
    frames_per_window: int,
    lips: Path | None = BUNDLED_LIPS,
    exact: bool = True,
    progress: Progress = lambda: None,
) -> Iterator[float | Sound | Portrait | Footage]:
    """Each as soon as it is known: the clip's length, its sound if it has any, the portraits of
    whoever seems so far to be its speaker, and last its footage. Unless it must be
    `exact`, the picture is decoded with `frames.SHORT_CUTS`."""
    with open_file(path) as file, open_file(path) as pictures, ExitStack() as stack:
        found = survey(file, limits, progress)
        sampled = moments(found.duration, frames_per_window)
        looks = plan_looks(found.video, found.duration, sampled)
        read = partial(frames_at, pictures, found.video, limits=limits, progress=progress)

        def view(skip: bool) -> Viewing:
            stack.close()
            frames = partial(read, skip=skip, exact=exact)
            return stack.enter_context(
                closing(Viewing(frames, looks, sampled, found.duration, progress))
            )

        def people() -> list[Person]:
            return [person for person in viewing.follower.people if person.shown()]

        yield found.duration
        viewing = view(skip=True)
        sounds = voices(file, found, limits, progress)
        if len(sounds) == 1:
            yield sounds[0]
        sent = -math.inf
        for time in viewing.look(people):
            for moment in sampled:
                if len(people()) == 1 and sent < moment <= time and moment in people()[0].faces:
                    yield Portrait(sent := moment, people()[0].views[moment])
        if viewing.missing:  # skipping trusts the file's key frame marks, so try without
            viewing = view(skip=False)
            list(viewing.look(people))
        if viewing.missing == len(viewing.times):
            raise refusals.undecodable()
        shown = people() or viewing.follower.people
        candidates = list(map(_candidate, shown, viewing.mouths(shown))) if shown else []
    choice = choose(
        candidates, sounds, found.duration, LipModel.load(lips) if lips else None, FaceOptions()
    )
    if choice.sound and (len(sounds) > 1 or choice.sound is not sounds[0]):
        yield choice.sound
    person = None if choice.person is None else shown[choice.person]
    yield _footage(choice, person, found.duration, viewing.times, sampled, viewing.missing > 0)


def _candidate(person: Person, mouth: Floats) -> Candidate:
    seen = is_seen(mouth)
    seen[[min(int(time / STEP), len(seen) - 1) for time in person.faces]] = True
    chip = np.zeros((CHIP_HEIGHT, CHIP_WIDTH))
    return Candidate(
        mouth, seen, person.size, math.inf, person.across, person.liveness.living, chip
    )


def _footage(
    choice: Choice,
    person: Person | None,
    duration: float,
    times: list[float],
    sampled: list[float],
    damaged: bool,
) -> Footage:
    boxes, views = (person.boxes, person.views) if person else ({}, {})
    own = [t for t in times if any(start <= t < end for start, end in choice.heard or ())]
    searched = own if boxes.keys() & own else times
    seen = [time for time in searched if time in boxes]
    # The other looks stand in for the sampled moments at which the person isn't seen.
    spans, shown = windows(duration), []
    for start, end in spans:
        inside = sorted((t for t in seen if start <= t < end), key=lambda t: t not in sampled)
        shown += sorted(inside[: len(sampled) // len(spans)])
    return Footage(
        duration,
        tuple(searched),
        tuple(FaceSighting(time, boxes[time]) for time in seen),
        tuple(Portrait(time, views[time]) for time in shown),
        choice.speaker,
        choice.heard,
        choice.warnings + (DAMAGED_VIDEO,) * damaged,
    )


def read_footage(
    path: Path, limits: Limits, frames_per_window: int, lips: Path = BUNDLED_LIPS
) -> Footage:
    """In this process, which a damaged file may crash."""
    reports = watch(path, limits, frames_per_window, lips)
    return next(report for report in reports if isinstance(report, Footage))


def warm_up() -> None:
    identity.warm_up()
    voice_activity.warm_up()
