"""A decoder's whole job: one file's sound, and what is seen of the person who speaks."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from thinslice.core.bundle import BUNDLED_LIPS
from thinslice.core.errors import Notice
from thinslice.core.features import Portrait
from thinslice.core.limits import Limits
from thinslice.core.reading import FaceSighting
from thinslice.core.traits import Floats
from thinslice.faces import identity
from thinslice.faces.follow import Person
from thinslice.faces.footage import Footage
from thinslice.faces.lips import LipModel
from thinslice.faces.looks import plan_looks
from thinslice.faces.speaker import Choice, choose, only_candidate, rivals_so_far
from thinslice.faces.turns import Finding, who_speaks
from thinslice.faces.viewing import Viewing
from thinslice.media import refusals, voice_activity
from thinslice.media.container import open_file
from thinslice.media.frames import frames_at
from thinslice.media.sound import Sound, voices
from thinslice.media.survey import Progress, survey
from thinslice.media.timeline import moments, windows

GUESS_AFTER = 6.0  # seconds of lips that are enough to begin encoding their likeliest owner

DAMAGED_VIDEO = Notice(
    "damaged_video", "Parts of the picture could not be decoded, and were left out."
)


def watch(
    path: Path,
    limits: Limits,
    frames_per_window: int,
    lips: Path = BUNDLED_LIPS,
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

        def rivals() -> list[Person]:
            return rivals_so_far(viewing.follower.people, sounds)

        def listen(mouths: Sequence[Floats]) -> Finding | None:
            return who_speaks(mouths, sounds, found.duration, LipModel.load(lips))

        yield found.duration
        viewing = view(skip=True)
        sounds = voices(file, found, limits, progress)
        if len(sounds) == 1:
            yield sounds[0]
        yield from _early_portraits(viewing, rivals, listen, sampled)
        if viewing.missing:  # skipping trusts the file's key frame marks, so try without
            viewing = view(skip=False)
            list(viewing.look(rivals))
        if viewing.missing == len(viewing.times):
            raise refusals.undecodable()
        choice = choose(viewing.follower.people, sounds, lambda some: listen(viewing.mouths(some)))
    if len(sounds) > 1:
        yield sounds[choice.track]
    yield _footage(choice, found.duration, viewing.times, sampled, viewing.missing > 0)


def _early_portraits(
    viewing: Viewing,
    rivals: Callable[[], list[Person]],
    listen: Callable[[Sequence[Floats]], Finding | None],
    sampled: list[float],
) -> Iterator[Portrait]:
    """Views the video, and gives the portraits of whoever seems so far to be its speaker."""
    likeliest, guessed, sent = None, False, -math.inf
    for time in viewing.look(rivals):
        if not (people := rivals()):
            likeliest = only_candidate(viewing.follower.people)
        elif not guessed:
            guessed = time >= GUESS_AFTER
            finding = listen(viewing.mouths_so_far(people)) if guessed else None
            likeliest = people[finding.person] if finding and not finding.turns else None
        for moment in sampled:
            if likeliest and sent < moment <= time and moment in likeliest.faces:
                yield Portrait(sent := moment, likeliest.views[moment])


def _footage(
    choice: Choice, duration: float, times: list[float], sampled: list[float], damaged: bool
) -> Footage:
    boxes, views = (choice.person.boxes, choice.person.views) if choice.person else ({}, {})
    own = [t for t in times if any(start <= t < end for start, end in choice.turns or ())]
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
        choice.turns,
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
