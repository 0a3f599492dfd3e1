"""What a model keeps of its training rows so that it can be adapted: never one person's row."""

import json
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from thinslice.adaptation.moments import Moments
from thinslice.adaptation.prototypes import Prototypes
from thinslice.adaptation.shots import TYPICAL_ERROR, Shots
from thinslice.adaptation.topics import MIN_PEOPLE, Topics, name_topics
from thinslice.core.bundle import Bundle
from thinslice.core.errors import SetupError
from thinslice.core.formats import FORMAT, check_format
from thinslice.core.head import CONSTANT, design
from thinslice.core.population import Distribution
from thinslice.core.scored import Scored
from thinslice.core.traits import TRAITS, Floats

ARRAYS = "sources.safetensors"
NAMES = "sources.json"
SHARED_ERROR = 0.5  # weighs a prolific person's clips down; the exact value matters little


@dataclass(frozen=True)
class Population(Distribution):
    """The training rows as a whole, or a domain's clips."""

    noise: Floats  # traits x traits: the covariance of the base model's errors

    def between(self, other: "Population", share: float) -> "Population":
        """This share of the way to `other`."""
        ends = zip(astuple(self), astuple(other), strict=True)
        return Population(*(start + share * (end - start) for start, end in ends))


@dataclass(frozen=True)
class Sources:
    topics: dict[str, Moments]
    prototypes: Prototypes
    population: Population

    @classmethod
    def fit(cls, rows: Scored, seed: int = 0, topics: Topics | None = None) -> "Sources":
        """Summarise training rows, whose scores should be out of fold."""
        inputs = design(rows.scores, rows.embeddings)
        shots = Shots.of(inputs, rows.labels, rows.sources, SHARED_ERROR)
        moments = {}
        if len(set(rows.sources)) >= MIN_PEOPLE:
            found = (topics or Topics.find(rows.topics, rows.sources, seed)).assign(rows.topics)
            for topic, name in enumerate(name_topics(found, rows.transcripts, rows.sources)):
                moments[name] = _topic_moments(shots.take(found == topic))
        centred = inputs - inputs.mean(0)
        covariance = centred.T @ centred / len(inputs)
        if len(inputs) <= inputs.shape[1]:
            covariance = _diagonal(covariance)
        known = shots.known.astype(float)
        # A typical error stands in as far as a trait's rows are too few to show its own.
        prior = MIN_PEOPLE * TYPICAL_ERROR**2 * np.eye(len(TRAITS))
        size = np.sqrt(known.sum(0) + MIN_PEOPLE)
        noise = (shots.residuals.T @ shots.residuals + prior) / np.outer(size, size)
        return cls(moments, Prototypes.fit(shots), Population(inputs.mean(0), covariance, noise))

    def save(self, folder: Path) -> None:
        groups: dict[str, Moments | Prototypes | Population] = {
            "prototypes": self.prototypes,
            "population": self.population,
            **{f"topic{index}": moments for index, moments in enumerate(self.topics.values())},
        }
        arrays = {
            f"{group}.{name}": np.ascontiguousarray(array, dtype=np.float32)
            for group, parts in groups.items()
            for name, array in asdict(parts).items()
        }
        (folder / ARRAYS).write_bytes(save(arrays))
        names = {"format": FORMAT, "topics": list(self.topics)}
        (folder / NAMES).write_text(json.dumps(names, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, bundle: Bundle) -> "Sources":
        try:
            names = json.loads((bundle.folder / NAMES).read_bytes())
            arrays = load_file(bundle.folder / ARRAYS)
        except (OSError, ValueError, SafetensorError) as error:
            raise SetupError(
                "model_unreadable",
                f"The model in {bundle.folder} has no readable source summaries ({error}), "
                "so it can't be adapted. Name a folder that `thinslice train` wrote.",
            ) from error
        check_format(names, "source summary")

        def parts(group: str, kind: type) -> list[Floats]:
            return [arrays[f"{group}.{item.name}"].astype(float) for item in fields(kind)]

        return cls(
            {name: Moments(*parts(f"topic{i}", Moments)) for i, name in enumerate(names["topics"])},
            Prototypes(*parts("prototypes", Prototypes)),
            Population(*parts("population", Population)),
        )


def _topic_moments(rows: Shots) -> Moments:
    moments = Moments.of(rows)
    if len(rows) > rows.inputs.shape[1]:
        return moments
    sums = moments.gram[:, CONSTANT, :, None]
    outer = sums * sums.mT / np.maximum(sums[:, CONSTANT, None], 1e-12)
    return Moments(outer + _diagonal(moments.gram - outer), moments.cross)


def _diagonal(scatter: Floats) -> Floats:
    """The diagonal alone. With fewer rows than columns, the rest would reveal the rows."""
    return scatter * np.eye(scatter.shape[-1])
