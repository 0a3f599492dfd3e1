"""Which of the people in a video is scored, what is heard of them, and what the user is told."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from thinslice.core.errors import Notice
from thinslice.core.reading import OtherTurn, Reason, Speaker, Turn
from thinslice.core.traits import Floats
from thinslice.faces.candidate import Candidate
from thinslice.faces.lips import FEWEST_STEPS, LipModel, is_seen
from thinslice.faces.options import FaceOptions
from thinslice.faces.turns import NOBODY, Account, Hearing, during, spans_of
from thinslice.media.sound import SPEECH_SECONDS, Sound
from thinslice.media.survey import Progress
from thinslice.media.timeline import Span, length, merged, outside, within

BREATH = 0.5  # seconds; a shorter pause doesn't end a turn
LONGEST_PAUSE = 2.0  # seconds; a shorter pause still counts towards how long someone speaks

MULTIPLE_FACES = Notice(
    "multiple_faces", "More than one face is seen. One person's is scored, and the others left out."
)
MULTIPLE_SPEAKERS = Notice(
    "multiple_speakers",
    "People take turns to speak. The one who speaks longest is scored, from their own turns only.",
)
SOME_OTHER_VOICE = Notice(
    "other_voice",
    "Some of the speech is someone else's, and was left out. The voice and the words that were "
    "scored are those of the person's own turns.",
)
ONLY_OTHER_VOICE = Notice(
    "other_voice",
    "The speech doesn't match the face's lips, as in a dub or a voice-over, so the scores rest on "
    "the picture alone. Send a clip with the person's own voice.",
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
    """All times are on the picture's clock."""

    person: int | None  # which of the candidates is scored
    sound: Sound | None  # the track that goes with them, moved if it was out of step
    heard: tuple[Span, ...] | None  # the parts of it that are scored; None if all of it is
    speaker: Speaker | None
    warnings: tuple[Notice, ...]


@dataclass(frozen=True)
class _Finding:
    person: int
    sound: Sound | None
    heard: tuple[Span, ...] | None = None
    others: tuple[OtherTurn, ...] = ()
    delay: float = 0.0
    matched: bool = False  # whether the person's lips are known to move with the sound
    sure: bool = False  # whether no other face or track could be the speaker's


def choose(
    candidates: Sequence[Candidate],
    sounds: Sequence[Sound],
    duration: float,
    lips: LipModel | None,
    options: FaceOptions,
    progress: Progress = lambda: None,
) -> Choice:
    """Without a lip model, the most prominent living face is scored with the first sound."""
    first = sounds[0] if sounds else None
    if not candidates:
        return Choice(None, first, None, None, (SPEAKER_UNSURE,) * (len(sounds) > 1))
    order = _by_prominence(candidates, options)
    living = [index for index in order if candidates[index].living]
    finding = _Finding((living or order)[0], first)
    spoken = [each for each in sounds if during(each.speech, len(candidates[0].seen)).any()]
    rivals = list(living)
    if lips and spoken:
        hearings = [Hearing(sound, candidates, lips, options, progress) for sound in spoken]
        support = np.max([[each.support(index) for index in order] for each in hearings], 0)
        moving = np.array(order)[support >= 2 * options.sure]
        living = [index for index in order if index in living or index in moving]
        if rivals := _without_copies(living, candidates, lips, options):
            unseen = [NOBODY] if lips.videos >= options.least_lip_videos else []
            accounts = [each.best(rivals + unseen) for each in hearings]
            finding = _find(hearings, accounts, rivals, duration, options)

    chosen = candidates[finding.person]
    beside = [
        index
        for index, each in enumerate(candidates)
        if each is not chosen and not _is_bystander(each, chosen, index in living, options)
    ]
    alive = sum(index in living for index in (finding.person, *beside))
    speech = finding.sound.speech if finding.sound else []
    own = speech if finding.heard is None else within(speech, finding.heard)
    takes_turns = any(turn.on_screen for turn in finding.others)
    contested = bool(spoken) and (len(sounds) > 1 or any(index in rivals for index in beside))
    warnings = {
        MULTIPLE_FACES: beside,
        MULTIPLE_SPEAKERS: takes_turns,
        SOME_OTHER_VOICE if own else ONLY_OTHER_VOICE: finding.others,
        SPEAKER_UNSURE: contested and not finding.sure,
        STILL_PICTURE: not living,
    }
    reasons: dict[Reason, object] = {
        "speaks_longest": takes_turns,
        "lips_match": contested and finding.sure and finding.matched,
        "only_face": not beside,
        "living_face": alive == 1,
        "largest_face": True,
    }
    speaker = Speaker(
        next(reason for reason, holds in reasons.items() if holds),
        1 + len(beside),
        alive,
        tuple(Turn(*span) for span in _turns(own, duration, finding.others)),
        finding.others,
        round(finding.delay, 2),
    )
    notices = tuple(notice for notice, due in warnings.items() if due)
    return Choice(finding.person, finding.sound, finding.heard, speaker, notices)


def _find(
    hearings: Sequence[Hearing],
    accounts: Sequence[Account],
    faces: Sequence[int],
    duration: float,
    options: FaceOptions,
) -> _Finding:
    """`faces` are those who may speak, the most prominent first."""
    talk = [during(each.sound.speech, len(each.speech), LONGEST_PAUSE / 2) for each in hearings]

    def best_track(face: int) -> int:
        speaks = [(each.path == face).any() for each in accounts]
        return max(range(len(hearings)), key=lambda n: (speaks[n], accounts[n].score))

    def steps_spoken(face: int) -> int:
        return int(np.sum(accounts[track := best_track(face)].path[talk[track]] == face))

    person = max(faces, key=steps_spoken)
    track = best_track(person)
    hearing, account = hearings[track], accounts[track]
    own = account.path == person
    support, delay = hearing.support(person, own), hearing.matches[person].delay
    if support <= 0 or abs(delay) < options.shortest_corrected_delay:
        delay = 0.0
    others = [
        OtherTurn(*span, on_screen)
        for on_screen, spans in _other_turns(hearings, accounts, track, person, options).items()
        for span in _turns(_earlier(spans, delay), duration)
    ]
    matched, rivals = support >= options.sure, []
    if other_faces := [face for face in faces if face != person]:
        rivals.append(hearing.best(other_faces))
    if not matched:  # else another track that fits the lips is only a copy of the person's voice
        rivals += [each for each in accounts if each is not account and person in each.path]
    return _Finding(
        person,
        hearing.sound.moved(-delay) if delay else hearing.sound,
        None if own[hearing.speech].all() else tuple(_earlier(spans_of(own), delay)),
        tuple(sorted(others, key=lambda turn: turn.start)),
        delay,
        matched,
        all(account.score - rival.score >= options.sure for rival in rivals),
    )


def _other_turns(
    hearings: Sequence[Hearing],
    accounts: Sequence[Account],
    track: int,
    person: int,
    options: FaceOptions,
) -> dict[bool, list[Span]]:
    """Others' speech on the sound's clock, by whether its speaker is one of the faces. Another
    track counts only while the person is silent, since it may be the same speech in translation."""
    own = within(hearings[track].sound.speech, spans_of(accounts[track].path == person))
    silent = outside(merged(own, LONGEST_PAUSE))
    turns: dict[bool, list[Span]] = {False: [], True: []}
    for index, (hearing, account) in enumerate(zip(hearings, accounts, strict=True)):
        unseen, theirs = account.path == NOBODY, account.path == person
        seen = ~unseen & ~theirs
        if index != track and hearing.support(person, theirs) < options.sure:
            unseen |= theirs
        for on_screen, steps in (False, unseen), (True, seen):
            spans = within(hearing.sound.speech, spans_of(steps))
            if index != track:
                spans = merged(within(spans, silent), BREATH)
                spans = [span for span in spans if length([span]) >= SPEECH_SECONDS]
            turns[on_screen] += spans
    return turns


def _earlier(spans: Sequence[Span], seconds: float) -> list[Span]:
    return within([(start - seconds, end - seconds) for start, end in spans], [(0, math.inf)])


def _turns(speech: Sequence[Span], duration: float, others: Sequence[Turn] = ()) -> list[Span]:
    """Stretches of speech, joined across breaths in which none of the `others` speaks."""
    free = within(outside([(turn.start, turn.end) for turn in others]), [(0, duration)])
    turns = [(round(a, 2), round(b, 2)) for a, b in within(merged(speech, BREATH), free)]
    return [(start, end) for start, end in turns if start < end]


def _without_copies(
    faces: Sequence[int], candidates: Sequence[Candidate], model: LipModel, options: FaceOptions
) -> list[int]:
    """Of mirror images and other copies of one mouth, only the first."""
    kept, movements = list[int](), list[Floats]()
    for face in faces:
        if len(faces) > 1 and is_seen(candidates[face].mouth).sum() >= FEWEST_STEPS:
            moves = model.movements(candidates[face].mouth).ravel()
            if any(moves @ other > options.same_footage * (moves @ moves) for other in movements):
                continue
            movements.append(moves)
        kept.append(face)
    return kept


def _is_bystander(face: Candidate, chosen: Candidate, living: bool, options: FaceOptions) -> bool:
    """A small face is background, unless it lives and stays: it may be the uploader's reaction."""
    stays = living and 2 * face.seen.sum() >= chosen.seen.sum()
    return not stays and face.size < options.bystander_size * chosen.size


def _by_prominence(candidates: Sequence[Candidate], options: FaceOptions) -> list[int]:
    """The living before photos. First comes the largest for longest; of equals, the most central;
    and of those, the leftmost."""
    equals = [each for each in candidates if each.living] or list(candidates)
    most = max(each.prominence for each in equals)
    equals = [each for each in equals if each.prominence >= options.equally_prominent * most]
    furthest = min(abs(each.across - 0.5) for each in equals) + options.equally_central
    first = min((e for e in equals if abs(e.across - 0.5) <= furthest), key=lambda e: e.across)
    ranks = [(each is not first, not each.living, -each.prominence) for each in candidates]
    return sorted(range(len(candidates)), key=ranks.__getitem__)
