"""Which of the people in a video is scored, and what the user is told about that choice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Any

from thinslice.core.errors import Notice
from thinslice.core.reading import Speaker
from thinslice.faces.follow import Person
from thinslice.faces.liveness import PLAINLY_MOVES
from thinslice.faces.turns import Finding
from thinslice.media.sound import Sound, has_speech
from thinslice.media.timeline import Span

EQUALLY_PROMINENT = 0.75  # share of the greatest prominence
EQUALLY_CENTRAL = 0.1  # frame widths
BYSTANDER = 0.4  # share of the chosen face's size

MULTIPLE_FACES = Notice(
    "multiple_faces", "More than one face is seen. One person's is scored, and the others left out."
)
MULTIPLE_SPEAKERS = Notice(
    "multiple_speakers",
    "People take turns to speak. The one who speaks longest is scored, from their own turns only.",
)
SPEAKER_UNSURE = Notice(
    "speaker_unsure",
    "It is not clear which face or sound track is the speaker's, so the face and the voice that "
    "were scored may be two people's. Send a clip of one person talking to the camera.",
)
STILL_PICTURE = Notice(
    "still_picture",
    "The face is a photo or a drawing, so it may not be the speaker's. "
    "Send a clip of the person talking to the camera.",
)


@dataclass(frozen=True)
class Choice:
    person: Person | None
    track: int
    turns: tuple[Span, ...] | None
    speaker: Speaker | None
    warnings: tuple[Notice, ...]


def choose(
    people: Sequence[Person],
    sounds: Sequence[Sound],
    read_lips: Callable[[Sequence[Person]], Finding | None],
) -> Choice:
    """`read_lips` is slow, so it is never called for one living face and one sound."""
    tracks = len(sounds)
    if not people:
        return Choice(None, 0, None, None, (SPEAKER_UNSURE,) * (tracks > 1))
    living = _living(people)
    chosen, *others = _by_prominence(living or people)
    others += [each for each in people if living and each not in living]
    candidates = [chosen] * chosen.liveness.stirs
    candidates += [each for each in others if _might_speak(each, bool(living))]
    in_doubt = tracks > 1 or len(candidates) > bool(living)
    in_doubt = in_doubt and any(map(has_speech, sounds))
    finding = read_lips(candidates) if in_doubt and candidates else None
    if finding and not finding.sure:
        # A photo, or someone who passes by, may match a little by chance.
        brief = 2 * len(candidates[finding.person].faces) < len(chosen.faces) and not finding.turns
        finding = None if brief or candidates[finding.person] not in living else finding
    turns = finding.turns if finding else None
    if finding:
        chosen = candidates[finding.person]
        living = [*living, *(candidates if turns else [chosen])]

    beside = [each for each in people if each is not chosen and _counts(each, chosen)]
    alive = sum(each in living for each in (chosen, *beside))
    rivals = tracks > 1 or (in_doubt and bool(living) and len(candidates) > 1)
    warnings = {
        MULTIPLE_FACES: beside,
        MULTIPLE_SPEAKERS: turns,
        SPEAKER_UNSURE: rivals and not (finding and finding.sure),
        STILL_PICTURE: not living,
    }
    reasons: dict[Any, object] = {
        "speaks_longest": turns,
        "lips_match": rivals and finding and finding.sure,
        "only_face": not beside,
        "living_face": alive == 1,
        "largest_face": True,
    }
    reason = next((reason for reason, holds in reasons.items() if holds))
    return Choice(
        chosen,
        finding.track if finding else 0,
        turns,
        Speaker(reason, 1 + len(beside), alive),
        tuple(notice for notice, due in warnings.items() if due),
    )


def only_candidate(people: Sequence[Person]) -> Person | None:
    """The one person so far, or the one among photos."""
    stirring = [each for each in people if each.liveness.stirs] or people
    return stirring[0] if len(stirring) == 1 else None


def rivals_so_far(people: Sequence[Person], sounds: Sequence[Sound]) -> list[Person]:
    """Whose lips `choose` is likely to ask for, judged before the video's end. Nobody's, until
    two faces have been seen to stir, or one where there are several voices."""
    stirring = sum(bool(p.liveness.bursts) and p.liveness.stirs and p.shown() for p in people)
    if stirring < (1 if len(sounds) > 1 else 2) or not any(map(has_speech, sounds)):
        return []
    return [each for each in people if _might_speak(each, beside_living=True)]


def _might_speak(person: Person, beside_living: bool) -> bool:
    """Someone who was glimpsed at a calm moment may be a photo, or the other half of a stitch."""
    glimpsed = beside_living and len(person.liveness.bursts) < 2
    return person.shown() and (person.liveness.stirs or glimpsed)


def _counts(person: Person, chosen: Person) -> bool:
    """A small face is background, unless it lives and stays: it may be the uploader's reaction."""
    lives = len(person.liveness.bursts) > 1 and person.liveness.living
    stays = lives and 2 * len(person.faces) >= len(chosen.faces)
    return person.shown() and (stays or person.size >= BYSTANDER * chosen.size)


def _living(people: Sequence[Person]) -> list[Person]:
    """Among photos, a face that moved in a single burst was caught in a slide's transition."""
    bursts = [change for person in people for change in person.liveness.bursts]
    photos = any(not person.liveness.living for person in people)
    slideshow = photos and median_low(bursts) < PLAINLY_MOVES
    return [
        person
        for person in people
        if person.liveness.living and (len(person.liveness.bursts) > 1 or not slideshow)
    ]


def _by_prominence(people: Sequence[Person]) -> list[Person]:
    """First the largest for longest; of equals, the most central; of those, the leftmost."""
    most = max(each.prominence for each in people)
    equals = [each for each in people if each.prominence >= EQUALLY_PROMINENT * most]
    nearest = min(abs(each.across - 0.5) for each in equals)
    equals = [each for each in equals if abs(each.across - 0.5) <= nearest + EQUALLY_CENTRAL]
    first = min(equals, key=lambda each: each.across)
    return sorted(people, key=lambda each: (each is not first, -each.prominence))
