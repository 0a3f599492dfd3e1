"""The few-shot protocol: each topic as the target in turn, with labels shifted in known ways."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from benchmarks.adaptation.common import Data

from thinslice.adaptation import Sources
from thinslice.adaptation.moments import Moments
from thinslice.adaptation.rows import Rows
from thinslice.adaptation.shots import Indices, Shots
from thinslice.adaptation.similarity import Setting, source_steps
from thinslice.adaptation.sources import SHARED_ERROR, Population
from thinslice.adaptation.target import Target
from thinslice.adaptation.topics import Topics, name_topics
from thinslice.core.head import design
from thinslice.core.scored import Scored
from thinslice.core.traits import TRAITS, Floats

SHOTS = 10
POOL = 30  # a topic with fewer clips borrows those nearest to it, to draw shots from
RATER_POOLS, WEIGHTED_COMPONENTS, WEIGHT_DEVIATION = 4, 16, 0.08

NO_SHIFT, OFFSET, SCALE, WEIGHTS = "No shift", "Offset", "Scale", "Embedding weights"
CASES: dict[str, Callable[[Floats], Floats]] = {
    NO_SHIFT: lambda labels: labels,
    OFFSET: lambda labels: labels + np.array([0.1, -0.1, 0.1, -0.1, 0.1]),
    SCALE: lambda labels: 0.6 * (labels - 0.5) + 0.65,
    WEIGHTS: lambda labels: labels,
}


@dataclass(frozen=True)
class Episode:
    topic: int
    shots: Shots
    sources: list[Moments]  # every other topic, in an order drawn at random
    source_topics: Indices
    setting: Setting
    training: Population
    scored: Scored  # with shifted labels; no clip shares a source video with a shot

    @property
    def inputs(self) -> Floats:
        return design(self.scored.scores, self.scored.embeddings)


class Protocol:
    def __init__(self, data: Data) -> None:
        self.data = data
        self._sources = Sources.load(data.bundle)
        self.training = self._sources.population
        self.topics = Topics.find(data.train.topics, data.train.sources, seed=0)
        self._train_topics = self.topics.assign(data.train.topics)
        self.names = name_topics(self._train_topics, data.train.transcripts, data.train.sources)

    def episodes(self, case: str, seed: int, count: int = SHOTS) -> Iterator[Episode]:
        data = self.data
        planted = self._planted(seed) * (case == WEIGHTS)
        moments = [self._source(k, planted[k % RATER_POOLS]) for k in range(len(self.names))]
        steps = source_steps(moments, self.training)
        distances = self.topics.distances(data.scored.topics)
        for topic in range(len(moments)):
            random = np.random.default_rng([seed, topic])
            shifted = shift(data.scored, case, planted[topic % RATER_POOLS])
            own = distances.argmin(1) == topic
            pool = np.lexsort((distances[:, topic], ~own))[: max(POOL, count, own.sum())]
            drawn = shifted.take(random.permutation(pool)[:count])
            target = Target(data.bundle, self._sources, Rows.of(data.clips(drawn, drawn.labels)))
            others = random.permutation(np.delete(np.arange(len(moments)), topic))
            yield Episode(
                topic,
                target.shots,
                [moments[i] for i in others],
                others,
                Setting(target.population, target.novelty, steps[others], len(others)),
                self.training,
                shifted.take(own & ~np.isin(shifted.sources, drawn.sources)),
            )

    def _planted(self, seed: int) -> Floats:
        """Pools of raters x the embedding's principal components x traits."""
        embeddings = self.data.train.embeddings
        planted = np.random.default_rng(seed).normal(
            size=(RATER_POOLS, embeddings.shape[1], len(TRAITS))
        )
        planted[:, WEIGHTED_COMPONENTS:] = 0
        return planted * WEIGHT_DEVIATION / (embeddings @ planted).std(1, keepdims=True)

    def _source(self, topic: int, weights: Floats) -> Moments:
        rows = shift(self.data.train.take(self._train_topics == topic), WEIGHTS, weights)
        inputs = design(rows.scores, rows.embeddings)
        return Moments.of(Shots.of(inputs, rows.labels, rows.sources, SHARED_ERROR))


def shift(rows: Scored, case: str, weights: Floats | None = None) -> Scored:
    labels = CASES[case](rows.labels) + (0 if weights is None else rows.embeddings @ weights)
    return replace(rows, labels=np.clip(labels, 0, 1))
