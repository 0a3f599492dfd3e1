"""A row of stills, made to look like a decoded clip."""

import numpy as np

from thinslice.core.features import Portrait, Utterance, Word
from thinslice.core.traits import Pixels
from thinslice.faces.crop import cut_views
from thinslice.faces.detector import largest_face
from thinslice.speech.transcripts import normalise
from thinslice.training.rows import Stills

SECONDS = 15.3  # the length of every First Impressions clip


def portraits_of(pictures: list[Pixels]) -> list[Portrait]:
    """The stills that show a face, spaced evenly over the clip."""
    found = []
    for picture in pictures:
        face = largest_face(picture)
        if face and (views := cut_views(picture, face)).face is not None:
            found.append(views)
    return [Portrait((i + 0.5) * SECONDS / len(found), views) for i, views in enumerate(found)]


def utterance_of(stills: Stills) -> Utterance:
    """A typed transcript has no times, so its words are spaced evenly too."""
    texts = normalise(stills.transcript)
    edges = np.linspace(0, SECONDS, len(texts) + 1).tolist()
    words = tuple(map(Word, texts, edges, edges[1:]))
    return Utterance(0.0, SECONDS, words, voiced=words)
