"""Run a model over a corpus's examples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch

from thinslice.core.intervals import PATTERNS, half_widths
from thinslice.core.scored import Scored
from thinslice.core.traits import TRAITS, Floats
from thinslice.networks.model import Model, with_own_traits
from thinslice.training.encoding import Example
from thinslice.training.rows import GENDER


def score_patterns(examples: Sequence[Example], model: Model) -> Floats:
    """Clips x PATTERNS x traits."""
    return model.predict([each.features for each in examples], torch.tensor(PATTERNS)).all_scores


def score_examples(
    examples: Sequence[Example],
    model: Model,
    widths: Mapping[str, list[float]],
    out_of_fold: Floats | None = None,
) -> Scored:
    """`out_of_fold`, clips x PATTERNS x traits, stands in for the model's own scores."""
    rows, clips = [each.row for each in examples], [each.features for each in examples]
    output = model.predict(clips)
    streams = model.recipe.streams.items()
    text = next((name for name, stream in streams if stream.encoder == "word_embeddings"), "")
    topics = np.zeros((len(clips), model.widths.get(text, 1)))
    for topic, clip in zip(topics, clips, strict=True):
        if len(clip.streams.get(text, ())):
            topic[:] = clip.streams[text].vectors.mean(0)
    used, scores = output.used, (output.all_scores if out_of_fold is None else out_of_fold)[:, 0]
    return Scored(
        clips=np.array([row.clip for row in rows]),
        sources=np.array([row.source for row in rows]),
        splits=np.array([row.split for row in rows]),
        genders=np.array([row.columns.get(GENDER, "") for row in rows]),
        transcripts=np.array([" ".join(word.text for word in clip.words) for clip in clips]),
        topics=topics,
        labels=np.array([row.labels for row in rows]),
        scores=scores,
        half_widths=np.array([half_widths(widths, pattern) for pattern in used]),
        embeddings=with_own_traits(output.embeddings, scores),
        used=used,
    )


def big_five(rows: Scored) -> Scored:
    names = "labels", "scores", "half_widths"
    return replace(rows, **{name: getattr(rows, name)[:, : len(TRAITS)] for name in names})
