"""Features for the rows of a corpus: from the cache, or made and cached."""

import functools
import hashlib
import json
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from importlib.metadata import version
from itertools import product
from typing import Self, TypeVar

import numpy as np

from thinslice.core.errors import DecoderKilled, FileUnavailable, InputError
from thinslice.core.features import EncodedClip, Portrait, Series, Word
from thinslice.core.limits import Limits
from thinslice.core.recipes import Recipe
from thinslice.core.traits import PICTURED, Floats, Pixels
from thinslice.encoders.voice import SPAN
from thinslice.extraction import Extractor
from thinslice.runtime.choice import Runtime
from thinslice.training.cache import Cache
from thinslice.training.degrade import KINDS, degrade
from thinslice.training.progress import Progress
from thinslice.training.rows import Row, Stills
from thinslice.training.stills import SECONDS, portraits_of, utterance_of

T = TypeVar("T")
Item = TypeVar("Item")
# Names the cache's entries. Raise it when finding or cutting faces, or degrading, changes a feature
# at all. `PREPROCESSING` rises only for a change so large that trained models must be refused.
REVISION = 2
TIMING = f"timing-{REVISION}"
TWINS = 300  # at most, of each kind of degradation


@dataclass(frozen=True)
class Example:
    row: Row
    features: EncodedClip


class Encoding:
    """The encoders load only once something is missing from the cache."""

    def __init__(self, recipe: Recipe, runtime: Runtime, cache: Cache, progress: Progress) -> None:
        self.recipe, self.cache, self.progress = recipe, cache, progress
        self._runtime = runtime
        self._kinds = {
            name: f"{stream.fingerprint}-{runtime.name}-{REVISION}"
            for name, stream in recipe.streams.items()
        }
        # What a video's features depend on beside each stream's own encoder.
        decoding = f"{recipe.frames} {recipe.recogniser} {runtime.name} {version('thinslice')}"
        self._decoding = hashlib.sha256(decoding.encode()).hexdigest()[:16]
        self._pictured = [n for n, s in recipe.streams.items() if s.modality in PICTURED]
        self._extractor: Extractor | None = None
        self._loading = threading.Lock()

    @property
    def extractor(self) -> Extractor:
        with self._loading:
            self._extractor = self._extractor or Extractor(self.recipe, self._runtime, Limits())
            return self._extractor

    def examples(self, rows: Sequence[Row]) -> tuple[list[Example], dict[str, str]]:
        """The rows that could be read, and why the others could not."""
        results = list(zip(rows, self._each("Encoding clips", self._attempt, rows), strict=True))
        return (
            [Example(row, result) for row, result in results if isinstance(result, EncodedClip)],
            {row.clip: result for row, result in results if isinstance(result, str)},
        )

    def pictures(self, pictures: Sequence[Pixels]) -> list[EncodedClip]:
        """Each picture as a silent clip."""

        def encode(picture: Pixels) -> EncodedClip:
            seen = self._cached(
                self._pictured,
                hashlib.sha256(picture.tobytes()).hexdigest(),
                lambda: self.extractor.streams.see(portraits_of([picture])),
            )
            return EncodedClip(SECONDS, (), dict.fromkeys(self._kinds, Series.of([], [])) | seen)

        return self._each("Encoding pictures", encode, pictures)

    def shifts(self, rows: Sequence[Row]) -> dict[str, dict[str, Floats]]:
        """For each picture stream and kind of degradation, how a sample's vectors move, as rows."""
        people = sorted({row.source: row for row in rows}.values(), key=lambda row: row.digest)
        kinds: dict[int, list[str]] = defaultdict(list)
        for index, (turn, kind) in product(range(min(TWINS, len(people))), enumerate(KINDS)):
            kinds[(turn * TWINS + index) % len(people)].append(kind)
        twins = self._each(
            "Encoding degraded copies", lambda n: self._twins(people[n], kinds[n]), list(kinds)
        )
        moves: dict[str, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
        for kind, twin in (pair for own in twins for pair in own.items()):
            for name, moved in twin.items():
                if len(moved):
                    moves[name][kind].append(moved.vectors[0])
        return {n: {kind: np.array(v) for kind, v in kinds.items()} for n, kinds in moves.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._extractor:
            self._extractor.close()

    def _each(self, stage: str, work: Callable[[Item], T], rows: Sequence[Item]) -> list[T]:
        results = []
        pool = ThreadPoolExecutor(self._runtime.cores + 1)
        try:
            for result in pool.map(work, rows):
                results.append(result)
                self.progress(stage, len(results), len(rows))
        finally:
            pool.shutdown(cancel_futures=True)
        return results

    def _attempt(self, row: Row) -> EncodedClip | str:
        try:
            if isinstance(row.content, Stills):
                return self._from_stills(row.content, row.digest)
            return self._from_video(row)
        except (InputError, DecoderKilled, FileUnavailable) as error:
            return error.detail

    def _from_video(self, row: Row) -> EncodedClip:
        assert not isinstance(row.content, Stills)
        key = f"{row.digest}-{self._decoding}"

        def extract() -> dict[str, Series]:
            features = self.extractor.extract(path).features
            timing = [features.duration, [astuple(word) for word in features.words]]
            self.cache.write(TIMING, key, json.dumps(timing).encode())
            return features.streams

        path = row.content
        series = self._cached(list(self._kinds), key, extract)
        duration, words = json.loads(self.cache.read(TIMING, key) or "")
        return EncodedClip(duration, tuple(Word(*word) for word in words), series)

    def _from_stills(self, stills: Stills, key: str) -> EncodedClip:
        utterance = utterance_of(stills)
        streams = self.recipe.streams
        series = self._cached(
            self._pictured,
            key,
            lambda: self.extractor.streams.see(portraits_of(stills.pictures())),
        )
        given = {"voice_statistics": stills.voice, "prosody": stills.prosody}
        for name in (name for name, stream in streams.items() if stream.encoder in given):
            values = given[streams[name].encoder]
            series[name] = Series.of([SPAN / 2] if values else [], np.array([values], np.float32))
        typed = [name for name in streams if name not in series]
        series |= self._cached(typed, key, lambda: self.extractor.streams.hear(utterance))
        return EncodedClip(SECONDS, utterance.words, series)

    def _twins(self, row: Row, kinds: Sequence[str]) -> dict[str, dict[str, Series]]:
        @functools.cache
        def portraits() -> list[Portrait]:
            if isinstance(row.content, Stills):
                return portraits_of(row.content.pictures())
            return self.extractor.portraits(row.content)

        def encode(kind: str) -> dict[str, Series]:
            random = np.random.default_rng([int(row.digest, 16), *kind.encode()])
            worse = portraits_of([degrade(each.views, kind, random) for each in portraits()[:1]])
            # The first portrait's own vector is the first of the row's series.
            before = self._attempt(row)
            assert isinstance(before, EncodedClip)
            return {
                name: Series(moved.times, moved.vectors - before.streams[name].vectors[:1])
                if len(moved) and len(before.streams[name])
                else Series.of([], [])
                for name, moved in self.extractor.streams.see(worse).items()
            }

        return {
            kind: self._cached(
                self._pictured, f"{row.digest}-{kind}", functools.partial(encode, kind)
            )
            for kind in kinds
        }

    def _cached(
        self, names: list[str], key: str, make: Callable[[], dict[str, Series]]
    ) -> dict[str, Series]:
        found = {name: self.cache.read_series(self._kinds[name], key) for name in names}
        series = {name: each for name, each in found.items() if each is not None}
        if missing := [name for name in names if name not in series]:
            made = make()
            for name in missing:
                self.cache.write_series(self._kinds[name], key, made[name])
                series[name] = made[name]
        return series
