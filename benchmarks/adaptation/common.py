"""The scored corpus, and the measures that the adaptation benchmarks share."""

import argparse
import pickle
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from platformdirs import user_cache_path

from thinslice.adaptation import Clip, Features, Head, Sources
from thinslice.core.bundle import MANIFEST, Bundle
from thinslice.core.scored import Scored
from thinslice.core.traits import Floats

T = TypeVar("T")


@dataclass(frozen=True)
class Data:
    bundle: Bundle
    train: Scored
    split: str
    scored: Scored  # the rows of that split, on which results are measured

    def features(self, rows: Scored, index: int) -> Features:
        half_widths = rows.half_widths[index]
        widening = max(float(np.mean(half_widths / self.bundle.half_widths)), 1.0)
        scores, embedding = rows.scores[index], rows.embeddings[index]
        return Features(self.bundle.id, scores, half_widths, widening, embedding)

    def clips(self, rows: Scored, labels: Floats | None = None) -> list[Clip]:
        return [
            Clip(str(name), self.features(rows, i), None if labels is None else labels[i], person)
            for i, (name, person) in enumerate(zip(rows.clips, rows.sources.tolist(), strict=True))
        ]

    def caption(self) -> dict[str, str]:
        return {"model": f"Measured with the model `{self.bundle.id}` on `{self.split}`."}

    def bundle_with(self, sources: Sources, folder: Path) -> Bundle:
        """The same model with other source summaries."""
        (folder / MANIFEST).write_text(self.bundle.manifest.model_dump_json())
        sources.save(folder)
        return Bundle.open(folder)


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("corpus", type=Path, help="the First Impressions folder")
    options.add_argument("--model", type=Path, help="a model folder; the bundled one by default")
    options.add_argument("--split", choices=["validation", "test"], default="test")
    options.add_argument("--seeds", type=int, default=20)
    options.add_argument("--write", action="store_true", help="put the tables in the docs")
    return options


def cached(name: str, compute: Callable[[], T]) -> T:
    path = user_cache_path("thinslice") / "benchmarks" / f"{name}.pickle"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


def load(corpus: Path, model: Path | None, split: str, people: Collection[str] = ()) -> Data:
    """With `people`, only their rows."""

    def score() -> Scored:
        from thinslice.training.corpus import read_corpus
        from thinslice.training.evaluate import score_rows

        rows = read_corpus(corpus).rows
        return score_rows([row for row in rows if not people or row.source in people], model)

    bundle = Bundle.open(model)
    rows = cached(f"{corpus.resolve().name}-{bundle.id}-{min(people, default='')}", score)
    return Data(bundle, rows.take(rows.splits == "train"), split, rows.take(rows.splits == split))


def estimates(head: Head, clips: Sequence[Clip]) -> Floats:
    """Scores and half-widths, as 2 x clips x traits."""
    return np.stack([head.estimate(clip.features) for clip in clips], axis=1)


def accuracy(scores: Floats, labels: Floats) -> float:
    return float(1 - np.abs(scores - labels).mean())


def pearson(scores: Floats, labels: Floats) -> float:
    return float(
        np.mean([np.corrcoef(pair)[0, 1] for pair in zip(scores.T, labels.T, strict=True)])
    )
