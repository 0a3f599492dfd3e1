"""A corpus with a model's output for every row: what evaluation and benchmarks work from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from thinslice.intervals import half_widths
from thinslice.traits import Floats

if TYPE_CHECKING:
    from thinslice.networks.model import Model
    from thinslice.training.encoding import Example


@dataclass(frozen=True)
class Scored:
    """Every field has one entry for each clip."""

    clips: NDArray[np.str_]
    sources: NDArray[np.str_]  # clips that share one show the same person
    splits: NDArray[np.str_]
    genders: NDArray[np.str_]  # as perceived, for auditing only; empty where unknown
    ethnicities: NDArray[np.str_]
    transcripts: NDArray[np.str_]  # normalised
    topics: Floats  # the transcript's sentence embedding; zeros where there are no words
    labels: Floats  # in TRAITS order
    scores: Floats
    half_widths: Floats
    embeddings: Floats
    used: NDArray[np.bool_]  # in MODALITIES order

    @classmethod
    def of(
        cls, examples: Sequence["Example"], model: "Model", widths: Mapping[str, list[float]]
    ) -> "Scored":
        rows, clips = [each.row for each in examples], [each.features for each in examples]
        output = model.predict(clips)
        streams = model.recipe.streams.items()
        text = next((name for name, stream in streams if stream.encoder == "word_embeddings"), "")
        topics = np.zeros((len(clips), model.widths.get(text, 1)))
        for topic, clip in zip(topics, clips, strict=True):
            if len(clip.tracks.get(text, ())):
                topic[:] = clip.tracks[text].vectors.mean(0)
        used = output.used.numpy()
        return cls(
            clips=np.array([row.clip for row in rows]),
            sources=np.array([row.source for row in rows]),
            splits=np.array([row.split for row in rows]),
            genders=np.array([row.gender for row in rows]),
            ethnicities=np.array([row.ethnicity for row in rows]),
            transcripts=np.array([" ".join(word.text for word in clip.words) for clip in clips]),
            topics=topics,
            labels=np.array([row.labels for row in rows]),
            scores=output.scores[:, 0],
            half_widths=np.array([half_widths(widths, pattern) for pattern in used]),
            embeddings=output.embeddings,
            used=used,
        )

    def __len__(self) -> int:
        return len(self.clips)

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Scored":
        return Scored(**{item.name: getattr(self, item.name)[rows] for item in fields(self)})
