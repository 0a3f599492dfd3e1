"""A decoder's whole job: one file's sound, and what is seen of the person who speaks."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from thinslice.core.bundle import BUNDLED_LIPS, SAMPLE
from thinslice.core.errors import Notice
from thinslice.core.features import Portrait
from thinslice.core.limits import Limits
from thinslice.faces import detector
from thinslice.faces.candidate import Candidate
from thinslice.faces.face import Face
from thinslice.faces.footage import Footage
from thinslice.faces.lips import LipModel
from thinslice.faces.measures import face_measures
from thinslice.faces.mouths import steps
from thinslice.faces.options import FaceOptions
from thinslice.faces.people import Person
from thinslice.faces.portraits import choose_frames
from thinslice.faces.speaker import Choice, choose
from thinslice.faces.turns import during, spans_of
from thinslice.faces.viewing import Viewing
from thinslice.media import refusals, voice_activity
from thinslice.media.container import open_file
from thinslice.media.frames import Frames, frames_at
from thinslice.media.sound import SPEECH_SECONDS, Sound, voices
from thinslice.media.survey import Progress, check, survey
from thinslice.media.timeline import Span, merged, moments, windows

FIRST_GUESS = 5.0  # seconds of lips that are enough to begin encoding their likeliest owner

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
    """Each as soon as it is known: the clip's length, the sound and the portraits of whoever seems
    so far to be its speaker, and last its footage. A sound replaces any that came before it. Unless
    it must be `exact`, the picture is decoded with `frames.SHORT_CUTS`."""
    options = FaceOptions()
    with open_file(path) as file, open_file(path) as picture_file:
        found = survey(file, limits, progress)
        yield (duration := found.duration)
        model, sampled = LipModel.load(lips) if lips else None, moments(duration, frames_per_window)

        def view(skip: bool, hints: Sequence[Face] = ()) -> Viewing:
            def read(times: Sequence[float]) -> Frames:
                return frames_at(picture_file, found.video, times, limits, progress, skip, exact)

            return Viewing(read, found, sampled, options, progress, hints)

        def decide(people: Sequence[Person]) -> Choice:
            candidates = [each.candidate for each in people]
            return choose(candidates, sounds, duration, model, options, progress)

        with (viewing := view(skip=True)).start() as passed:
            sounds = voices(file, found, limits, progress)
            if sent := sounds[0] if len(sounds) == 1 else None:
                sent.speech  # noqa: B018 (once found, it is sent along)
                yield sent
            yield from _early_portraits(viewing, passed, decide)
        if viewing.damaged:  # skipping trusts the file's key frame marks, so try without
            viewing = view(skip=False).run()
        if viewing.undecodable:
            raise refusals.undecodable()
        choice = decide(people := viewing.people())
        doubt = _longest_doubt(choice, duration)
        if doubt and (overlooked := viewing.look_closer(doubt)):
            viewing = view(not viewing.damaged, overlooked).run()
            choice = decide(people := viewing.people())
        if choice.sound and choice.sound is not sent:
            yield choice.sound
        person = None if choice.person is None else people[choice.person]
        yield _footage(viewing, person, choice, duration, frames_per_window, options)


def read_footage(
    path: Path, limits: Limits, frames_per_window: int, lips: Path | None = BUNDLED_LIPS
) -> Footage:
    """In this process, which a damaged file may crash."""
    reports = watch(path, limits, frames_per_window, lips)
    return next(report for report in reports if isinstance(report, Footage))


def read_candidates(
    path: Path, limits: Limits, progress: Progress = lambda: None, seconds: float = math.inf
) -> tuple[list[Candidate], list[Sound], float]:
    """What `choose` would be given for the first `seconds` of a file, and how long those last."""
    with open_file(path) as file:
        found = survey(file, limits, progress)
        sounds = voices(file, found, limits, progress)
        read = partial(frames_at, file, found.video, limits=limits, progress=progress)
        start = replace(found, duration=min(seconds, found.duration))
        viewing = Viewing(read, start, (), FaceOptions(), progress).run()
    return [each.candidate for each in viewing.people()], sounds, start.duration


def warm_up() -> None:
    """What is loaded here is shared by all decoders, and not loaded again for each file."""
    cv2.setNumThreads(0)
    np.percentile([0], 50)  # which imports numpy.ma
    np.fft.rfft(np.asarray(Image.new("L", (1, 1))))  # which imports numpy.fft and more of Pillow
    check(SAMPLE, Limits())  # which lists FFmpeg's decoders
    detector.warm_up()
    voice_activity.warm_up()


def _early_portraits(
    viewing: Viewing, passed: Iterator[float], decide: Callable[[Sequence[Person]], Choice]
) -> Iterator[Portrait]:
    """As each sampled moment is `passed`, the portraits of whoever seems so far to be the speaker.
    Among several people that is guessed anew each time that twice as much has been seen."""
    likeliest, guess_at, waiting = None, FIRST_GUESS, list[float]()
    for moment in passed:
        waiting.append(moment)
        people = viewing.people()
        if len(people) == 1:
            likeliest = people[0].tracklets[0]
        elif people and moment >= guess_at:
            likeliest, guess_at = people[decide(people).person or 0].tracklets[0], 2 * moment
        for person in (each for each in people if likeliest in each.tracklets):
            yield from viewing.portraits(person, waiting, decode=False)
            waiting = []


def _longest_doubt(choice: Choice, duration: float) -> Span | None:
    """The longest stretch in which a face that was too small to be found might be the speaker."""
    if not (choice.speaker and choice.speaker.living_faces):
        speech = choice.sound.speech if choice.sound else []
        return max(merged(speech, 1), key=np.ptp, default=(0, duration))
    unseen = ((turn.start, turn.end) for turn in choice.speaker.other_turns if not turn.on_screen)
    spans = [span for span in merged(unseen, 1) if np.ptp(span) >= SPEECH_SECONDS]
    return max(spans, key=np.ptp, default=None)


def _footage(
    viewing: Viewing,
    person: Person | None,
    choice: Choice,
    duration: float,
    frames: int,
    options: FaceOptions,
) -> Footage:
    verdict = choice.speaker, choice.heard, choice.warnings + (DAMAGED_VIDEO,) * viewing.damaged
    if not person:
        boxes = np.full((len(steps(duration)), 4), np.nan)
        return Footage(duration, boxes, (), (), tuple({} for _ in windows(duration)), *verdict)
    own = person.candidate.seen & ~person.life.frozen
    if choice.heard and (speaking := own & during(choice.heard, len(own))).any():
        own = speaking
    return Footage(
        duration,
        person.series("box", 4).astype(float).round(4),
        tuple(spans_of(own)),
        tuple(viewing.portraits(person, choose_frames(person, own, duration, frames, options))),
        face_measures(person, own, duration, options),
        *verdict,
    )
