"""Features for the rows of a corpus: from the cache, or made and cached."""

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from thinslice.core.errors import DecoderKilled, FileUnavailable, InputError
from thinslice.core.features import EncodedClip, Series, Word
from thinslice.core.limits import Limits
from thinslice.core.recipes import Recipe
from thinslice.core.traits import PICTURED, Pixels
from thinslice.encoders.voice import SPAN
from thinslice.extraction import Extractor
from thinslice.runtime.choice import Runtime
from thinslice.training.cache import Cache
from thinslice.training.progress import Progress
from thinslice.training.rows import Row, Stills
from thinslice.training.stills import SECONDS, portraits_of, utterance_of

T = TypeVar("T")
Item = TypeVar("Item")
# Names the cache's entries. Raise it when finding or cutting faces, or degrading, changes a feature
# at all. `PREPROCESSING` rises only for a change so large that trained models must be refused.
REVISION = 2
TIMING = f"timing-{REVISION}"


@dataclass(frozen=True)
class Example:
    row: Row
    features: EncodedClip


class Encoding:
    """The encoders load only once something is missing from the cache.

    `lips` is the lip model that tells who speaks in a video. Without one, no lips are read.
    """

    def __init__(
        self,
        recipe: Recipe,
        runtime: Runtime,
        cache: Cache,
        progress: Progress,
        lips: Path | None = None,
    ) -> None:
        self.recipe, self.cache, self.progress = recipe, cache, progress
        self.pictured = [n for n, s in recipe.streams.items() if s.modality in PICTURED]
        self._runtime, self._lips = runtime, lips
        self._kinds = {
            name: f"{stream.fingerprint}-{runtime.name}-{REVISION}"
            for name, stream in recipe.streams.items()
        }
        # What a video's features depend on beside each stream's own encoder.
        decoding = f"{recipe.frames} {recipe.recogniser} {runtime.name} {version('thinslice')}"
        lip_weights = lips.read_bytes() if lips else b""
        self._decoding = hashlib.sha256(decoding.encode() + lip_weights).hexdigest()[:16]
        self._extractor: Extractor | None = None
        self._loading = threading.Lock()

    @property
    def extractor(self) -> Extractor:
        with self._loading:
            if not self._extractor:
                self._extractor = Extractor(self.recipe, self._runtime, Limits(), self._lips)
            return self._extractor

    def examples(self, rows: Sequence[Row]) -> tuple[list[Example], dict[str, str]]:
        """The rows that could be read, and why the others could not."""
        results = list(zip(rows, self.each("Encoding clips", self._attempt, rows), strict=True))
        return (
            [Example(row, result) for row, result in results if isinstance(result, EncodedClip)],
            {row.clip: result for row, result in results if isinstance(result, str)},
        )

    def pictures(self, pictures: Sequence[Pixels]) -> list[EncodedClip]:
        """Each picture as a silent clip."""

        def encode(picture: Pixels) -> EncodedClip:
            seen = self.cached(
                self.pictured,
                hashlib.sha256(picture.tobytes()).hexdigest(),
                lambda: self.extractor.streams.see(portraits_of([picture])),
            )
            return EncodedClip(SECONDS, (), dict.fromkeys(self._kinds, Series.of([], [])) | seen)

        return self.each("Encoding pictures", encode, pictures)

    def features(self, row: Row) -> EncodedClip:
        if isinstance(row.content, Stills):
            return self._from_stills(row.content, self.key(row))
        return self._from_video(row.content, self.key(row))

    def key(self, row: Row) -> str:
        return row.digest if isinstance(row.content, Stills) else f"{row.digest}-{self._decoding}"

    def cached(
        self, names: list[str], key: str, make: Callable[[], dict[str, Series]]
    ) -> dict[str, Series]:
        """These streams from the cache. If any is missing, it is made and stored."""
        found = {name: self.cache.read_series(self._kinds[name], key) for name in names}
        series = {name: each for name, each in found.items() if each is not None}
        if missing := [name for name in names if name not in series]:
            made = make()
            for name in missing:
                self.cache.write_series(self._kinds[name], key, made[name])
                series[name] = made[name]
        return series

    def each(self, stage: str, work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        """The work's result for each item, from enough threads to fill the cores."""
        results = []
        pool = ThreadPoolExecutor(self._runtime.cores + 1)
        try:
            for result in pool.map(work, items):
                results.append(result)
                self.progress(stage, len(results), len(items))
        finally:
            pool.shutdown(cancel_futures=True)
        return results

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._extractor:
            self._extractor.close()

    def _attempt(self, row: Row) -> EncodedClip | str:
        try:
            return self.features(row)
        except (InputError, DecoderKilled, FileUnavailable) as error:
            return error.detail

    def _from_video(self, path: Path, key: str) -> EncodedClip:
        def extract() -> dict[str, Series]:
            features = self.extractor.extract(path).features
            timing = [features.duration, [astuple(word) for word in features.words]]
            self.cache.write(TIMING, key, json.dumps(timing).encode())
            return features.streams

        series = self.cached(list(self._kinds), key, extract)
        duration, words = json.loads(self.cache.read(TIMING, key) or "")
        return EncodedClip(duration, tuple(Word(*word) for word in words), series)

    def _from_stills(self, stills: Stills, key: str) -> EncodedClip:
        utterance = utterance_of(stills)
        streams = self.recipe.streams
        series = self.cached(
            self.pictured, key, lambda: self.extractor.streams.see(portraits_of(stills.pictures()))
        )
        given = {"voice_statistics": stills.voice, "prosody": stills.prosody}
        for name in (name for name, stream in streams.items() if stream.encoder in given):
            values = given[streams[name].encoder]
            series[name] = Series.of([SPAN / 2] if values else [], np.array([values], np.float32))
        typed = [name for name in streams if name not in series]
        series |= self.cached(typed, key, lambda: self.extractor.streams.hear(utterance))
        return EncodedClip(SECONDS, utterance.words, series)
