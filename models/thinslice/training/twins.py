"""How features move when a clip is degraded. A twin is one degraded copy of a picture or sound."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice, product
from pathlib import Path

import av
import numpy as np

from thinslice.core.features import Portrait, Series
from thinslice.core.limits import Limits
from thinslice.core.reading import Box
from thinslice.core.traits import Floats, Pixels
from thinslice.faces.detector import largest_face
from thinslice.media.sound import RATE, read_sound
from thinslice.media.timeline import WINDOW_SECONDS
from thinslice.training import degrade, degrade_sound
from thinslice.training.encoding import Encoding
from thinslice.training.reframe import FRAMINGS
from thinslice.training.rows import Row, Stills
from thinslice.training.stills import portraits_of

PICTURES = 300  # the most twins of each kind
VIDEOS, DRAWS = 40, 2  # the most videos that are degraded, and how often in each way
FRAME_STEP = 100  # between the frames of a video that are reframed
CLOSER = ("close-up", "selfie", "headroom")

Vectors = dict[str, Floats]  # one for each stream that could be read
Twins = dict[str, dict[str, Series]]  # by kind and stream: each twin's vector less the original's
Shifts = dict[str, dict[str, Floats]]  # by stream and kind: those moves, as rows


def measure_shifts(encoding: Encoding, rows: Sequence[Row], videos: Sequence[Row]) -> Shifts:
    """From the training rows, and from any further `videos`. No label is read."""
    moves: dict[str, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    for person in *_of_scenes(encoding, rows), *_of_videos(encoding, [*rows, *videos]):
        for kind, twins in person.items():
            for name, moved in twins.items():
                if len(moved):
                    moves[name][kind].append(moved.vectors)
    return {n: {kind: np.vstack(own) for kind, own in kinds.items()} for n, kinds in moves.items()}


def _of_scenes(encoding: Encoding, rows: Sequence[Row]) -> list[Twins]:
    """The kinds are dealt out among the people, so that as many as possible have a twin."""
    people = _one_each(rows)
    kinds: dict[int, list[str]] = defaultdict(list)
    for index, (turn, kind) in product(range(min(PICTURES, len(people))), enumerate(degrade.KINDS)):
        kinds[(turn * PICTURES + index) % len(people)].append(kind)

    def encode(person: int) -> Twins:
        return _scene_twins(encoding, people[person], kinds[person])

    return encoding.each("Encoding degraded pictures", encode, list(kinds))


def _of_videos(encoding: Encoding, rows: Sequence[Row]) -> list[Twins]:
    people = _one_each([row for row in rows if isinstance(row.content, Path)])[:VIDEOS]

    def encode(row: Row) -> Twins:
        return _frame_twins(encoding, row) | _sound_twins(encoding, row)

    return encoding.each("Encoding degraded videos", encode, people)


def _scene_twins(encoding: Encoding, row: Row, kinds: Sequence[str]) -> Twins:
    @cache
    def portraits() -> list[Portrait]:
        if isinstance(row.content, Stills):
            return portraits_of(row.content.pictures())[:1]
        return encoding.extractor.portraits(row.content)[:1]

    def encode(kind: str) -> dict[str, Series]:
        random = _random(row, kind)
        worse = portraits_of([degrade.degrade(each.views, kind, random) for each in portraits()])
        # The first portrait's own vector is the first of the row's series.
        before = encoding.features(row).streams
        return {
            name: Series(moved.times, moved.vectors - before[name].vectors[:1])
            if len(moved) and len(before[name])
            else Series.of([], [])
            for name, moved in encoding.extractor.streams.see(worse).items()
        }

    return {
        kind: encoding.cached(
            encoding.pictured, f"{encoding.key(row)}-{kind}", partial(encode, kind)
        )
        for kind in kinds
    }


def _frame_twins(encoding: Encoding, row: Row) -> Twins:
    """Closer cuts of whole frames. They keep detail that a cut of the small scene view has lost."""

    def see(picture: Pixels) -> Vectors:
        seen = encoding.extractor.streams.see(portraits_of([picture]))
        return {name: series.vectors[0] for name, series in seen.items() if len(series)}

    @cache
    def originals() -> list[tuple[Pixels, Box, Vectors]]:
        found = []
        for picture in _frames(Path(str(row.content))):
            if face := largest_face(picture):
                shares = np.reshape(face.box, (2, 2)) / picture.shape[1::-1]
                found.append((picture, tuple(shares.flatten().tolist()), see(picture)))
        return found

    def encode(kind: str) -> dict[str, Series]:
        random, reframe = _random(row, kind), FRAMINGS[kind]
        pairs = [
            (before, see(reframe(picture, box, random))) for picture, box, before in originals()
        ]
        return _moves(encoding.pictured, pairs)

    key = f"{encoding.key(row)}-frames"
    return {
        f"{kind} of a frame": encoding.cached(
            encoding.pictured, f"{key}-{kind}", partial(encode, kind)
        )
        for kind in CLOSER
    }


def _frames(video: Path) -> list[Pixels]:
    """Up to `DRAWS` frames, turned upright. A short or damaged video gives fewer."""
    found: list[Pixels] = []
    with suppress(av.FFmpegError), av.open(video.absolute()) as container:
        for frame in islice(
            container.decode(video=0), FRAME_STEP // 2, DRAWS * FRAME_STEP, FRAME_STEP
        ):
            picture = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
            found.append(np.ascontiguousarray(picture, np.uint8))
    return found


def _sound_twins(encoding: Encoding, row: Row) -> Twins:
    names = [n for n, stream in encoding.recipe.streams.items() if stream.modality == "voice"]

    def hear(samples: Floats) -> Vectors:
        """Each stream's mean vector, if speech is heard."""
        samples, extractor = samples.astype(np.float32), encoding.extractor
        utterances = extractor.recogniser.listen(samples, 0, len(samples) / RATE)
        longest = max(utterances, key=lambda each: each.end - each.start, default=None)
        heard = extractor.streams.hear(longest) if longest else {}
        return {name: series.vectors.mean(0) for name, series in heard.items() if len(series)}

    @cache
    def original() -> tuple[Floats, Vectors]:
        sound = read_sound(Path(str(row.content)), Limits())
        samples = sound.samples[: round(WINDOW_SECONDS * RATE)] if sound else np.zeros(0)
        return samples, hear(samples) if samples.any() else {}

    def encode(kind: str) -> dict[str, Series]:
        (samples, before), random = original(), _random(row, kind)
        worse = (degrade_sound.KINDS[kind](samples, random) for _ in range(DRAWS) if before)
        return _moves(names, [(before, hear(each)) for each in worse])

    return {
        kind: encoding.cached(names, f"{encoding.key(row)}-{kind}", partial(encode, kind))
        for kind in degrade_sound.KINDS
    }


def _moves(names: Sequence[str], pairs: Sequence[tuple[Vectors, Vectors]]) -> dict[str, Series]:
    """For each stream, each twin's vector less its original's, where both have one."""
    moves = {n: [twin[n] - own[n] for own, twin in pairs if n in own and n in twin] for n in names}
    return {name: Series.of([0] * len(rows), rows) for name, rows in moves.items()}


def _one_each(rows: Sequence[Row]) -> list[Row]:
    return sorted({row.source: row for row in rows}.values(), key=lambda row: row.digest)


def _random(row: Row, kind: str) -> np.random.Generator:
    return np.random.default_rng([int(row.digest, 16), *kind.encode()])
