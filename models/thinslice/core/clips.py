"""A domain's clips, as adaptation sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from thinslice.core.formats import FORMAT, check_format
from thinslice.core.reading import Reading
from thinslice.core.traits import Floats


@dataclass(frozen=True)
class Features:
    """The part of a Reading that a head is fitted on and applied to."""

    model_id: str
    scores: Floats
    half_widths: Floats
    widening: float
    embedding: Floats

    @classmethod
    def of(cls, reading: Reading) -> "Features":
        return cls(
            reading.model_id,
            reading.scores,
            reading.half_widths,
            float(reading.widening),
            reading.embedding,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "model_id": self.model_id,
            "scores": self.scores.tolist(),
            "half_widths": self.half_widths.tolist(),
            "widening": self.widening,
            "embedding": self.embedding.tolist(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Features":
        check_format(data, "clip")
        return cls(
            data["model_id"],
            np.array(data["scores"], dtype=float),
            np.array(data["half_widths"], dtype=float),
            data["widening"],
            np.array(data["embedding"], dtype=float),
        )


@dataclass(frozen=True)
class Clip:
    name: str
    features: Features
    labels: Sequence[float | None] | Floats | None = None  # in TRAITS order; NaN is unlabelled
    subject: str | None = None  # clips that share one show the same person
    raters: int | Sequence[int] = 1  # how many ratings its labels average, or each label does
    split: str | None = None  # "test" keeps it out of the fit, to measure the fit on
    sha256: str | None = None  # of its video, by which a model knows its own training clips
