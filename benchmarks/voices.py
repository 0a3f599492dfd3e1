"""Whether speech goes to the right face, or to nobody: dubs, second speakers, delays and duets.

    python -m benchmarks.voices CORPUS/videos FOLDER [--tune] [--write]

Each video is decoded once, and its faces and sound are kept in FOLDER. The edits then mix those,
with no encoding. Half of the people are for tuning, and the other half for the table in
docs/results.md. Each half's lips are read by a model that was fitted on the other half.
"""

import argparse
import pickle
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from benchmarks.tables import DOCS, publish, table
from scipy import ndimage, signal

from thinslice.core.limits import Limits
from thinslice.faces.candidate import Candidate
from thinslice.faces.lips import LipModel, band_powers
from thinslice.faces.mouths import STEP
from thinslice.faces.options import FaceOptions
from thinslice.faces.speaker import choose
from thinslice.faces.turns import during
from thinslice.faces.watch import read_candidates
from thinslice.media.sound import RATE, Sound
from thinslice.media.timeline import Span, length, outside, within
from thinslice.training.lips import fit_lips

STEPS = 186
SECONDS = STEPS * STEP
SAMPLES = round(SECONDS * RATE)
TUNED = {
    "lip_correlation": (0.34, 0.38, 0.42),
    "lip_fidelities": ((1.0, 0.5), (1.0, 0.6)),
    "faint_lips_cost": (3.0, 4.0, 5.0),
    "lip_weight": (0.2, 0.25, 0.3),
    "delay_cost": (12.0, 15.0),
    "unseen_speaker_cost": (2.0, 3.0, 4.0),
    "most_voice_evidence": (2.0, 3.0, 4.0),
    "same_voice": (0.9, 1.1, 1.3),
    "voice_weight": (0.07, 0.1, 0.15),
    "same_voice_cost": (2.5, 5.0),
    "edge_voice_weight": (0.04, 0.06, 0.09),
    "change_cost": (2.0, 3.0, 4.0),
    "least_speech": (1.2, 1.6, 2.0),
}


@dataclass(frozen=True)
class Person:
    source: str
    face: Candidate
    voice: np.ndarray


@dataclass(frozen=True)
class Case:
    """The first face and the first sound are the person's. `others` is when someone else speaks."""

    faces: list[Candidate]
    sounds: list[Sound]
    others: tuple[Span, ...] = ()
    delay: float = 0.0


def level(voice):
    return voice / np.percentile(np.abs(voice), 99) / 4


def spliced(own, other, span):
    sound, part = own.copy(), slice(round(span[0] * RATE), round(span[1] * RATE))
    sound[part] = other[part]
    return Sound(sound.astype(np.float32))


def any_turn(random, least, most):
    """At the start, at the end or in between."""
    seconds = random.uniform(least, most)
    start = random.choice([0, SECONDS - seconds, random.uniform(2, SECONDS - seconds - 2)])
    return start, start + seconds


def equalised(voice, like):
    """With the other's long-term spectrum, so that the microphone and the room give little away."""
    wanted, found = (signal.welch(each, nperseg=512)[1] for each in (like, voice))
    gains = ndimage.gaussian_filter1d(np.log((wanted + 1e-12) / (found + 1e-12)) / 2, 4)
    taps = signal.firwin2(257, np.linspace(0, 1, len(gains)), np.exp(gains))
    return level(signal.fftconvolve(voice, taps, "same"))


def only_during(face, spans):
    seen = during(spans, STEPS)
    return replace(
        face, seen=face.seen & seen, mouth=np.where(seen[:, None, None], face.mouth, np.nan)
    )


def plain(own, others, random):
    """Unedited: nothing is left out"""
    return Case([own.face], [Sound(own.voice)])


def babble(own, others, random):
    """Six other voices at once, 0 to 10 dB quieter in all: nothing is left out"""
    noise = sum(each.voice for each in others[:6])
    noise *= own.voice.std() / noise.std() * 10 ** (-random.uniform(0, 10) / 20)
    return Case([own.face], [Sound((own.voice + noise).astype(np.float32))])


def new_microphone(own, others, random):
    """The person's own voice changes its tone for 3 to 6 s: nothing is left out"""
    changed = equalised(own.voice, others[0].voice)
    return Case([own.face], [spliced(own.voice, changed, any_turn(random, 3, 6))])


def dub(own, others, random):
    """A dub: all of it is left out"""
    return Case([own.face], [Sound(others[0].voice)], ((0, SECONDS),))


def second_speaker(own, others, random):
    """An unseen speaker for 3 to 7 s: found, and at most 1 s of their speech is scored"""
    turn = any_turn(random, 3, 7)
    return Case([own.face], [spliced(own.voice, others[0].voice, turn)], (turn,))


def same_room(own, others, random):
    """The same, with the second voice equalised to sound like the first"""
    turn, other = any_turn(random, 3, 7), equalised(others[0].voice, own.voice)
    return Case([own.face], [spliced(own.voice, other, turn)], (turn,))


def two_tracks(own, others, random):
    """Another voice on another track or channel: the right one is heard"""
    return Case([own.face], [Sound(own.voice), Sound(others[0].voice)])


def channels(own, others, random):
    """An unseen speaker on one channel, and then the person on the other: only theirs is heard"""
    turn, silence = (0, random.uniform(4, 9)), np.zeros(SAMPLES)
    sounds = [spliced(own.voice, silence, turn), spliced(silence, others[0].voice, turn)]
    return Case([own.face], sounds, (turn,))


def out_of_step(own, others, random):
    """The sound is 0.7 to 1.5 s early or late: it is moved back, and nothing is left out"""
    delay = random.uniform(0.7, 1.5) * random.choice([-1, 1])
    return Case([own.face], [Sound(own.voice).moved(delay)], delay=delay)


def duet(own, others, random):
    """Two talking faces, one heard: the right person"""
    return Case([own.face, others[0].face], [Sound(own.voice)])


def duet_out_of_step(own, others, random):
    """The same, and out of step: the right person, and the sound is moved back"""
    return replace(out_of_step(own, others, random), faces=[own.face, others[0].face])


def conversation(own, others, random):
    """Turns, with both mouths moving throughout: the right person and turns"""
    turn = any_turn(random, 3.5, 5.8)
    return Case([own.face, others[0].face], [spliced(own.voice, others[0].voice, turn)], (turn,))


def stitch(own, others, random):
    """Turns, with one person in the picture at a time: the right person and turns"""
    turn = any_turn(random, 3.5, 5.8)
    faces = [only_during(own.face, outside([turn])), only_during(others[0].face, [turn])]
    return Case(faces, [spliced(own.voice, others[0].voice, turn)], (turn,))


# In tuning, each kind's errors count this many times. Most uploads are unedited.
TUNING_KINDS = {
    plain: 8,
    new_microphone: 1,
    dub: 1,
    second_speaker: 1,
    same_room: 1,
    conversation: 1,
}
KINDS = (
    *(plain, babble, new_microphone, dub, second_speaker, same_room, two_tracks, channels),
    *(out_of_step, duet, duet_out_of_step, conversation, stitch),
)


def speaks_longest(case: Case) -> bool:
    """Someone who is mostly silent may not, and the other is then rightly scored."""
    speech = case.sounds[0].speech
    return length(within(speech, case.others)) < length(speech) / 2


def cases(people: list[Person], kind, repeats: int) -> Iterator[Case]:
    random = np.random.default_rng(zlib.crc32(kind.__name__.encode()))
    for own in people * (1 if kind is plain else repeats):
        others = [people[index] for index in random.permutation(len(people))]
        case = kind(own, [each for each in others if each.source != own.source], random)
        if len(case.faces) == 1 or not case.others or speaks_longest(case):
            yield case


def judge(case: Case, lips: LipModel, options: FaceOptions) -> dict[str, bool]:
    """The person's face and sound come last, so that a tie doesn't favour them."""
    choice = choose(case.faces[::-1], case.sounds[::-1], SECONDS, lips, options)
    assert choice.sound and choice.speaker
    codes = {notice.code for notice in choice.warnings}
    own = within(case.sounds[0].speech, outside(case.others))
    heard = within(choice.sound.speech, outside([]) if choice.heard is None else choice.heard)
    right_track = len(case.sounds) == 1 or choice.sound is not case.sounds[1]
    right_person = choice.person == len(case.faces) - 1 and right_track
    # A recording may itself be out of step by a third of a second.
    in_step = not case.delay or abs(choice.speaker.sound_delay - case.delay) < 0.35
    warned = ("other_voice" in codes) == bool(case.others)
    clean = length(within(heard, case.others)) <= 1
    return {
        "right": right_person and in_step and warned and clean,
        "other_voice": "other_voice" in codes,
        "lost": choice.heard is not None and length(heard) < length(own) - 2,
        "unsure": "speaker_unsure" in codes,
        "unwarned": not right_person and "speaker_unsure" not in codes,
    }


def counted(edits: Iterable[Case], lips: LipModel, options: FaceOptions) -> Counter[str]:
    verdicts = ({"edits": True} | judge(each, lips, options) for each in edits)
    return Counter(name for verdict in verdicts for name, holds in verdict.items() if holds)


def tune(people: list[Person], lips: LipModel) -> None:
    """One pass of coordinate descent from the defaults."""
    edits = [list(cases(people, kind, 2)) for kind in TUNING_KINDS]

    def errors(options: FaceOptions) -> int:
        counts = [counted(own, lips, options) for own in edits]
        wrong = [count["edits"] - count["right"] + count["lost"] for count in counts]
        print(wrong, [getattr(options, name) for name in TUNED], flush=True)
        return int(np.dot(wrong, list(TUNING_KINDS.values())))

    best = FaceOptions()
    least = errors(best)
    for name, values in TUNED.items():
        for value in sorted(set(values) - {getattr(best, name)}):
            if (found := errors(options := replace(best, **{name: value}))) < least:
                best, least = options, found
    print("Best:", {name: getattr(best, name) for name in TUNED})


def report(people: list[Person], lips: LipModel, repeats: int) -> str:
    columns = {
        "edits": "Edits",
        "right": "Right",
        "other_voice": "`other_voice`",
        "lost": "Over 2 s of their own speech left out",
        "unsure": "`speaker_unsure`",
        "unwarned": "Wrong person or track, without it",
    }
    counts = {kind: counted(cases(people, kind, repeats), lips, FaceOptions()) for kind in KINDS}
    rows = ((kind.__doc__, *(count[name] for name in columns)) for kind, count in counts.items())
    return table(("Edit, and the right result", *columns.values()), rows)


def read_people(videos: Path, folder: Path) -> list[Person]:
    people = []
    folder.mkdir(parents=True, exist_ok=True)
    for video in sorted(videos.glob("*.mp4")):
        if not (kept := folder / f"{video.stem}.pickle").exists():
            kept.write_bytes(pickle.dumps(read_candidates(video, Limits())))
        faces, sounds, duration = pickle.loads(kept.read_bytes())
        if faces and sounds and duration > SECONDS:
            face = replace(faces[0], mouth=faces[0].mouth[:STEPS], seen=faces[0].seen[:STEPS])
            people.append(
                Person(video.name.split(".")[0], face, level(sounds[0].samples[:SAMPLES]))
            )
    return people


def halves(people: list[Person]) -> list[tuple[list[Person], LipModel]]:
    """Two groups that share no source video, each with a lip model fitted on the other."""
    sources = sorted({each.source for each in people})
    groups = [[each for each in people if each.source in sources[n::2]] for n in (0, 1)]
    models = [
        fit_lips([(p.face.mouth, band_powers(p.voice, STEPS)) for p in own]) for own in groups
    ]
    return list(zip(groups, models[::-1], strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of 15-second MP4 clips")
    parser.add_argument("folder", type=Path, help="where each video's faces and sound are kept")
    parser.add_argument("--tune", action="store_true", help="search for the options' values")
    parser.add_argument("--write", action="store_true", help="put the table in the docs")
    parser.add_argument("--repeats", type=int, default=2, help="edits of each kind and person")
    arguments = parser.parse_args()
    tuning, held_out = halves(read_people(arguments.videos, arguments.folder))
    if arguments.tune:
        tune(*tuning)
    else:
        page = DOCS / "results.md" if arguments.write else None
        publish({"voices": report(*held_out, arguments.repeats)}, page)


if __name__ == "__main__":
    main()
