"""The faces of One Million Impressions, read by a model, with their raters' labels."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from benchmarks.adaptation.common import cached
from PIL import Image

from thinslice.adaptation import Clip, Features
from thinslice.core.bundle import Bundle
from thinslice.core.ratings import Rating
from thinslice.core.traits import Floats

FIRST_REPORTED = 400  # choices are made on the files before this one


@dataclass(frozen=True)
class Impressions:
    bundle: Bundle
    clips: list[Clip]  # with no labels
    means: dict[str, dict[str, str]]  # by face and attribute, from 0 to 100
    ratings: dict[tuple[str, str], list[float]]  # by face and attribute, from 0 to 1

    @classmethod
    def load(cls, bundle: Bundle, folder: Path, split: str) -> "Impressions":
        with (folder / "means.csv").open(encoding="utf-8") as file:
            means = {row["face"]: row for row in csv.DictReader(file)}
        found = cached(f"faces-{bundle.id}", lambda: _score(bundle, folder, list(means)))
        clips = [
            Clip(name, Features.from_json(features))
            for name, features in zip(means, found, strict=True)
            if features and (int(Path(name).stem) >= FIRST_REPORTED) == (split == "test")
        ]
        ratings = defaultdict(list)
        with (folder / "ratings.csv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                ratings[row["face"], row["attribute"]].append(float(row["rating"]) / 100)
        return cls(bundle, clips, means, ratings)

    def split(self, count: int, seed: int) -> tuple[list[Clip], list[Clip]]:
        """So many faces at random, and the rest."""
        shuffled = [self.clips[i] for i in np.random.default_rng(seed).permutation(len(self.clips))]
        return shuffled[:count], shuffled[count:]

    def labels(self, clips: Sequence[Clip], attributes: Sequence[str]) -> Floats:
        """The mean of all ratings, as clips x attributes."""
        cells = [[self.means[clip.name][each] for each in attributes] for clip in clips]
        return np.array(cells, dtype=float) / 100

    def mean_ratings(self, clips: Sequence[Clip], attributes: Sequence[str]) -> list[Rating]:
        return [
            Rating(clip.name, attribute, float(self.means[clip.name][attribute]) / 100)
            for clip in clips
            for attribute in attributes
        ]


def _score(bundle: Bundle, folder: Path, names: list[str]) -> list[dict | None]:
    from thinslice.training.evaluate import score_pictures

    with ZipFile(folder / "faces.zip") as archive:
        pictures = [np.array(Image.open(archive.open(name)).convert("RGB")) for name in names]
    return [found and found.to_json() for found in score_pictures(pictures, bundle.folder)]
