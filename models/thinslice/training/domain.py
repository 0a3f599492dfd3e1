"""A fitted domain, as evaluation needs it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from thinslice.adaptation.archive import read_index
from thinslice.adaptation.labelling import clip_labels
from thinslice.core.bundle import Bundle
from thinslice.core.head import MIDDLE, Head, corrected, design
from thinslice.core.scored import Scored
from thinslice.core.traits import TRAITS, Floats
from thinslice.training.metrics import known_mean


@dataclass(frozen=True)
class Domain:
    name: str
    head: Head
    fitted: frozenset[str]  # the digests of the videos whose labels it was fitted on
    mean_labels: Floats  # of those, for each of the head's traits

    @classmethod
    def read(cls, archive: Path, bundle: Bundle) -> "Domain":
        index = read_index(archive)
        index.check_fitted_on(bundle, archive)
        head, clips = Head.from_json(index.head), [c for c in index.clips if not c.held_out]
        names = [clip.filename for clip in clips]
        labels = clip_labels(names, head.traits, index.ratings, index.comparisons).values
        fitted = frozenset(clips[n].sha256 for n in np.flatnonzero(~np.isnan(labels).all(1)))
        return cls(index.name, head, fitted, np.nan_to_num(known_mean(labels), nan=MIDDLE))

    def apply(self, rows: Scored) -> Scored:
        """The rows with the domain's scores in place of the base model's."""
        scores = rows.scores[:, : len(TRAITS)]
        if self.head.weights is not None:
            scores = corrected(design(scores, rows.embeddings), self.head.weights)
        return replace(rows, scores=scores)
