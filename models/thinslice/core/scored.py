"""A corpus with a model's output for every row: what evaluation and benchmarks work from."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats


@dataclass(frozen=True)
class Scored:
    """Every field has one entry for each clip."""

    clips: NDArray[np.str_]
    sources: NDArray[np.str_]  # clips that share one show the same person
    splits: NDArray[np.str_]
    genders: NDArray[np.str_]  # as perceived, for auditing only; empty where unknown
    transcripts: NDArray[np.str_]  # normalised
    topics: Floats  # the transcript's sentence embedding; zeros where there are no words
    labels: Floats  # in TRAITS order
    scores: Floats
    half_widths: Floats
    embeddings: Floats
    used: NDArray[np.bool_]  # in MODALITIES order

    def __len__(self) -> int:
        return len(self.clips)

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Scored":
        return Scored(**{item.name: getattr(self, item.name)[rows] for item in fields(self)})
