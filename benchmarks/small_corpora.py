"""The learning curve: what a model trained from nothing reaches on one clip of each person.

    python -m benchmarks.small_corpora CORPUS [--people 10 30 100 300 1000] [--write]

Each draw fits the default recipe's linear path on some of `train`'s people, and scores one clip of
each of `validation`'s. It leaves out the degraded copies that steady a model.
"""

import argparse
from pathlib import Path

import numpy as np
from benchmarks.tables import DOCS, publish, table

from thinslice.core.bundle import Bundle
from thinslice.core.intervals import conformal
from thinslice.core.recipes import Recipe
from thinslice.runtime.choice import Runtime
from thinslice.training.cache import Cache
from thinslice.training.corpus import read_corpus
from thinslice.training.encoding import Encoding, Example
from thinslice.training.fitting import fit
from thinslice.training.hints import directions_of
from thinslice.training.linear import Priors
from thinslice.training.metrics import measure, summarise
from thinslice.training.progress import silent
from thinslice.training.verdicts import LEARNED, verdict

FIGURES = {"accuracy": ".4f", "pearson": ".2f", "constant_accuracy": ".4f", "coverage": ".0%"}


def draw(recipe: Recipe, training: list[Example], held: list[Example]) -> list[float]:
    """`FIGURES` on the held people, and the share of traits that `train` would call learned."""
    options = {"seed": 0, "device": "cpu", "cache": Cache.open(), "progress": silent}
    priors = Priors(hints=directions_of(recipe, None, Cache.open()))
    fitted = fit(recipe, training, priors, **options)
    assert fitted.out_of_fold is not None
    labels, held_labels = (np.array([e.row.labels for e in part]) for part in (training, held))
    left_out, constant = fitted.out_of_fold[:, 0], labels.mean(0)
    widths = conformal(left_out - labels)
    people = np.array([each.row.source for each in training])
    own = summarise(left_out, labels, np.tile(widths, (len(labels), 1)), constant, people)
    scores = fitted.model.predict([each.features for each in held]).scores[:, 0]
    figures = measure(scores, held_labels, widths, constant)
    learned = np.mean([verdict(each) == LEARNED for each in own["traits"].values()])
    return [*(figures[name].mean() for name in FIGURES), learned]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--people", type=int, nargs="+", default=[10, 30, 100, 300, 1000, 1900])
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    recipe = Bundle.open().manifest.recipe.model_copy(update={"network": None})
    people = {row.source: row for row in read_corpus(options.corpus).rows if row.split != "test"}
    with Encoding(recipe, Runtime.choose(int8=recipe.int8), Cache.open(), silent) as encoding:
        examples, _ = encoding.examples(list(people.values()))
    pool, held = ([e for e in examples if e.row.split == name] for name in ("train", "validation"))
    lines = []
    for count in options.people:
        seeds = range(min(8, max(1, 2000 // count)))  # larger draws differ less
        chosen = (np.random.default_rng(seed).permutation(len(pool))[:count] for seed in seeds)
        means = np.mean([draw(recipe, [pool[i] for i in own], held) for own in chosen], 0)
        lines.append([count, *map(format, means, [*FIGURES.values(), ".0%"])])
    header = ["People", "Accuracy", "r", "Constant", "Inside the interval", "Traits called learned"]
    publish({"small": table(header, lines)}, DOCS / "results.md" if options.write else None)


if __name__ == "__main__":
    main()
