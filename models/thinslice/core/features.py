"""What the encoders read, and what they make of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from thinslice.core.reading import Box
from thinslice.core.traits import Floats, Pixels

# Raise this whenever decoding, cropping or an encoder changes what a trained model is fed.
PREPROCESSING = 1


@dataclass(frozen=True)
class Word:
    text: str
    start: float
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


@dataclass(frozen=True)
class Series:
    """One stream's vectors, each with the time it stands for."""

    times: Floats
    vectors: Floats

    @classmethod
    def of(cls, times: Sequence[float], vectors: Sequence[Floats] | Floats) -> "Series":
        if not len(times):
            return cls(np.zeros(0), np.zeros((0, 0), np.float32))
        return cls(np.array(times, float), np.asarray(vectors))

    @classmethod
    def join(cls, parts: Sequence["Series"]) -> "Series":
        return cls.of(
            [time for part in parts for time in part.times],
            [vector for part in parts for vector in part.vectors],
        )

    def __len__(self) -> int:
        return len(self.times)

    def between(self, start: float, end: float) -> "Series":
        first, last = np.searchsorted(self.times, (start, end))
        return Series(self.times[first:last], self.vectors[first:last])


@dataclass(frozen=True)
class Views:
    """Two crops of a frame. Both are placed by the face, so both are None where there is none."""

    face: Pixels | None
    scene: Pixels | None
    box: Box | None = None  # of the face, as shares of the scene view


@dataclass(frozen=True)
class Portrait:
    """The followed person at one moment."""

    time: float
    views: Views


@dataclass(frozen=True)
class Utterance:
    """About 15 seconds in which someone speaks. Times are on the picture's timeline."""

    start: float
    end: float
    words: tuple[Word, ...]  # empty when the speech isn't English
    samples: Floats | None = None  # at the decoder's rate; None for a row that has no sound file
    states: Series | None = None  # the recogniser's hidden states
    voiced: tuple[Word, ...] = ()  # whatever was heard as speech, in any language
    language: str | None = None  # ISO 639-1
    measures: dict[str, float] = field(default_factory=dict)  # of the voice and the pace, by name

    @cached_property
    def worked_out(self) -> dict[str, Any]:
        """For what several readers need of the samples. A copy by `replace` starts without it."""
        return {}


@dataclass(frozen=True)
class EncodedClip:
    """A whole clip. A stream with nothing to read has an empty series."""

    duration: float
    words: tuple[Word, ...]
    streams: dict[str, Series]
