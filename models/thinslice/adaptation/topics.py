"""Source domains as the paper cuts them: k-means on what is said, named by their top words."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from thinslice.adaptation.shots import Indices
from thinslice.traits import Floats

TOPICS = 20
MIN_PEOPLE = 10  # nothing that ships describes fewer source videos: no topic, prototype or word
NAME_WORDS = 3
WORD = re.compile(r"(?<![\w'])[^\W\d_]{3,}(?![\w'])")


def squared_distances(a: Floats, b: Floats) -> Floats:
    return np.maximum((a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T, 0)


def cluster_centres(points: Floats, count: int, seed: int, starts: int = 1) -> Floats:
    from sklearn.cluster import KMeans

    count = min(count, len(np.unique(points, axis=0)))
    if count <= 1:
        return points.mean(0, keepdims=True)
    return KMeans(count, n_init=starts, random_state=seed).fit(points).cluster_centers_


@dataclass(frozen=True)
class Topics:
    centres: Floats

    @classmethod
    def find(cls, spoken: Floats, people: NDArray[np.str_], seed: int) -> "Topics":
        """Cluster transcript embeddings. A topic of too few people is shared among the rest."""
        has_words = spoken.any(1)
        count = min(TOPICS, len(set(people)) // MIN_PEOPLE)
        centres = cluster_centres(spoken[has_words] if has_words.any() else spoken, count, seed, 4)
        while len(centres) > 1:
            found = cls(centres).assign(spoken)
            sizes = [len(set(people[found == topic])) for topic in range(len(centres))]
            if min(sizes) >= MIN_PEOPLE:
                break
            centres = np.delete(centres, np.argmin(sizes), axis=0)
        return cls(centres)

    def assign(self, spoken: Floats) -> Indices:
        return squared_distances(spoken, self.centres).argmin(1)


def name_topics(
    topics: Indices, transcripts: NDArray[np.str_], people: NDArray[np.str_]
) -> list[str]:
    """Number each topic, and add the words that most set it apart among those many people use."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    said = {
        (int(topic), str(person), word)
        for topic, person, text in zip(topics, people, transcripts, strict=True)
        for word in WORD.findall(text.lower())
        if word not in ENGLISH_STOP_WORDS
    }
    everywhere = Counter(word for _, _, word in said)
    sizes = Counter(topic for topic, _ in set(zip(topics.tolist(), people, strict=True)))
    names = []
    for topic in range(len(sizes)):
        here = Counter(word for where, _, word in said if where == topic)
        share = sizes[topic] / sizes.total()
        ranked = sorted(
            (-count * np.log(count / everywhere[word] / share), word)
            for word, count in here.items()
            if count >= MIN_PEOPLE
        )
        words = ", ".join(word for _, word in ranked[:NAME_WORDS])
        names.append(f"topic {topic + 1}: {words}" if words else f"topic {topic + 1}")
    return names
