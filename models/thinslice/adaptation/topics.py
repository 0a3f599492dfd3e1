"""Source domains as the paper cuts them: k-means on what is said, named by their top words."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from thinslice.adaptation.shots import Indices
from thinslice.core.traits import Floats

TOPICS = 20
MIN_PEOPLE = 10  # nothing that ships describes fewer source videos: no topic, prototype or word
NAME_WORDS = 3
FILLERS = {
    *("actually", "did", "does", "doing", "going", "gonna", "got", "just", "kind", "know", "like"),
    *("lot", "really", "right", "said", "say", "thing", "things", "yeah"),
}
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
        """Cluster transcript embeddings, with none of the topics left to a few people."""
        points = _directions(spoken)
        count = min(TOPICS, len(set(people)) // MIN_PEOPLE)
        centres = cluster_centres(points, count, seed, starts=4)
        splits_left = 2 * count
        while len(centres) > 1:
            found = squared_distances(points, centres).argmin(1)
            sizes = [len(set(people[found == topic])) for topic in range(len(centres))]
            if min(sizes) >= MIN_PEOPLE:
                break
            # The smallest topic gives its place to half of the largest, while that is worth trying.
            smallest, largest = np.argsort(sizes, kind="stable")[[0, -1]]
            if splits_left and sizes[largest] >= 3 * MIN_PEOPLE:
                splits_left -= 1
                halves = cluster_centres(points[found == largest], 2, seed + splits_left)
                centres = np.concatenate([np.delete(centres, [smallest, largest], axis=0), halves])
            else:
                centres = np.delete(centres, smallest, axis=0)
        return cls(centres)

    def distances(self, spoken: Floats) -> Floats:
        return squared_distances(_directions(spoken), self.centres)

    def assign(self, spoken: Floats) -> Indices:
        return self.distances(spoken).argmin(1)


def _directions(spoken: Floats) -> Floats:
    """Unit vectors. An embedding's length depends on how much was said, and not on the topic."""
    return spoken / np.maximum(np.linalg.norm(spoken, axis=1, keepdims=True), 1e-12)


def name_topics(
    topics: Indices, transcripts: NDArray[np.str_], people: NDArray[np.str_]
) -> list[str]:
    """Number each topic, and add the words that most set it apart among those many people use."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    said = {
        (int(topic), str(person), word)
        for topic, person, text in zip(topics, people, transcripts, strict=True)
        for word in WORD.findall(text.lower())
        if word not in ENGLISH_STOP_WORDS and word not in FILLERS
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
