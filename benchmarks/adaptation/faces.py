"""Measure adaptation on a real shift: One Million Impressions, with its own raters and traits."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from benchmarks.adaptation import baselines, own_traits
from benchmarks.adaptation.common import accuracy, estimates, pearson
from benchmarks.adaptation.impressions import Impressions
from benchmarks.adaptation.own_traits import Figures, averaged
from benchmarks.tables import DOCS, publish, table

from thinslice.adaptation import Clip, Sources, adapt, suggest
from thinslice.adaptation.rows import Rows
from thinslice.core.bundle import Bundle
from thinslice.core.head import corrected
from thinslice.core.ratings import Rating
from thinslice.core.traits import TRAITS

# The attributes are not the Big Five. These three stand in, and two traits stay unlabelled.
ATTRIBUTES = {
    "outgoing": "extraversion",
    "trustworthy": "agreeableness",
    "well-groomed": "conscientiousness",
}
RATED = [TRAITS.index(trait) for trait in ATTRIBUTES.values()]
POOL, RATERS = 200, 3


@dataclass(frozen=True)
class Trial:
    clips: list[Clip]  # what the domain is given
    ratings: list[Rating]  # of the attributes, by their own names
    scored: list[Clip]

    @property
    def big_five_ratings(self) -> list[Rating]:
        return [replace(each, trait=ATTRIBUTES[each.trait]) for each in self.ratings]


def at_random(faces: Impressions, count: int, seed: int) -> Trial:
    given, scored = faces.split(count, seed)
    return Trial(given, faces.mean_ratings(given, list(ATTRIBUTES)), scored)


def few_raters(faces: Impressions, count: int, seed: int) -> Trial:
    (given, scored), random = faces.split(count, seed), np.random.default_rng(seed)
    ratings = [
        Rating(clip.name, attribute, value)
        for clip in given
        for attribute in ATTRIBUTES
        for value in random.permutation(faces.ratings[clip.name, attribute])[:RATERS]
    ]
    return Trial(given, ratings, scored)


def from_pool(faces: Impressions, count: int, seed: int, suggested: bool = False) -> Trial:
    """Some of a pool of faces are labelled, and the rest stay in the domain unlabelled."""
    pool, scored = faces.split(min(POOL, 2 * len(faces.clips) // 3), seed)
    chosen = suggest(faces.bundle, pool, count) if suggested else pool[:count]
    labelled = [clip for clip in pool if clip.name in {each.name for each in chosen}]
    return Trial(pool, faces.mean_ratings(labelled, list(ATTRIBUTES)), scored)


def measure(faces: Impressions, draw: Callable[[int], Trial], seed: int) -> Figures:
    bundle, trial = faces.bundle, draw(seed)
    ratings = trial.big_five_ratings
    given, inputs = Rows.of(trial.clips, ratings), Rows.of(trial.scored).inputs
    shots = given.take(given.labelled).shots(bundle, np.zeros(len(TRAITS)))
    training = Sources.load(bundle).population
    scores, half_widths = estimates(adapt(bundle, trial.clips, ratings=ratings).head, trial.scored)
    labels = faces.labels(trial.scored, list(ATTRIBUTES))
    yield "The constant", accuracy(shots.labels[:, RATED].mean(0), labels)
    for name, found in {
        "No adaptation": corrected(inputs, baselines.unadapted(shots)),
        "Plain fine-tuning": corrected(inputs, baselines.fine_tuned(shots, training)),
        "Ridge": corrected(inputs, baselines.ridge(shots)),
        "**The default**": scores,
    }.items():
        yield name, accuracy(found[:, RATED], labels)
        yield f"{name}, r", pearson(found[:, RATED], labels)
    yield "coverage", float((np.abs(scores[:, RATED] - labels) <= half_widths[:, RATED]).mean())


def big_five_table(faces: Impressions, seeds: int) -> str:
    designs = {
        **{f"{count} faces": partial(at_random, faces, count) for count in (10, 30, 100)},
        f"30 faces, {RATERS} ratings each": partial(few_raters, faces, 30),
        f"10 of {POOL}, at random": partial(from_pool, faces, 10),
        f"10 of {POOL}, suggested": partial(from_pool, faces, 10, suggested=True),
    }
    methods = ["No adaptation", "Plain fine-tuning", "Ridge", "**The default**"]
    rows = []
    for name, draw in designs.items():
        runs = averaged(partial(measure, faces, draw), seeds)
        mean = {figure: values.mean() for figure, values in runs.items()}
        error = runs[methods[-1]].std(ddof=1) / seeds**0.5
        cells = [f"{mean[method]:.4f} (r {mean[f'{method}, r']:.2f})" for method in methods]
        last = [f"{error:.4f}", f"{mean['coverage']:.1%}"]
        rows.append([name, f"{mean['The constant']:.4f}", *cells, *last])
    return table(["Labelled", "The constant", *methods, "Its standard error", "Its coverage"], rows)


TABLES = {
    "big-five": big_five_table,
    "own-traits": own_traits.ratings_table,
    "noise": own_traits.noise_table,
    "borrowing": own_traits.borrowing_table,
    "comparisons": own_traits.comparisons_table,
}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("faces", type=Path, help="the One Million Impressions folder")
    options.add_argument("--model", type=Path, help="a model folder; the bundled one by default")
    options.add_argument("--split", choices=["validation", "test"], default="test")
    options.add_argument("--seeds", type=int, default=20)
    options.add_argument("--only", choices=list(TABLES), action="append")
    options.add_argument("--write", action="store_true", help="put the tables in the docs")
    arguments = options.parse_args()
    faces = Impressions.load(Bundle.open(arguments.model), arguments.faces, arguments.split)
    page = DOCS / "results.md" if arguments.write else None
    publish({"faces-model": f"Measured with the model `{faces.bundle.id}`."}, page)
    for name in arguments.only or TABLES:
        publish({name: TABLES[name](faces, arguments.seeds)}, page)


if __name__ == "__main__":
    main()
