"""The bundled model's recipe under ChaLearn's official split, to compare with papers.

    python -m benchmarks.official_split CORPUS

That split shares source videos between its parts, and its training part includes rows of our
`test`. So this model is thrown away: never ship it, and never choose anything by its figure.
It is steadied by the bundled model's degraded copies, which have no labels.
"""

import json
import sys
from pathlib import Path

import numpy as np

from thinslice.core.bundle import Bundle
from thinslice.runtime.choice import Runtime
from thinslice.training.cache import Cache
from thinslice.training.corpus import read_corpus
from thinslice.training.encoding import Encoding
from thinslice.training.fitting import fit
from thinslice.training.metrics import summarise
from thinslice.training.progress import silent
from thinslice.training.train import measure_priors


def main(folder: Path) -> None:
    corpus, bundle, cache = read_corpus(folder), Bundle.open(), Cache.open()
    recipe = bundle.manifest.recipe
    runtime = Runtime.choose(int8=recipe.int8)
    with Encoding(recipe, runtime, cache, silent) as encoding:
        ours = [row for row in corpus.rows if row.split != "test"]
        priors = measure_priors(encoding, ours, corpus.unlabelled, runtime)
    with Encoding(recipe, runtime, cache, silent, bundle.lips) as encoding:
        examples, _ = encoding.examples(corpus.rows)
    training, held = (
        [each for each in examples if each.row.official_split == name]
        for name in ("train", "validation")
    )
    fitted = fit(recipe, training, priors, seed=0, device="cpu", cache=cache, progress=silent)
    results = summarise(
        fitted.model.predict([each.features for each in held]).scores[:, 0],
        np.array([each.row.labels for each in held]),
        bundle.half_widths * np.ones((len(held), 1)),
        np.mean([each.row.labels for each in training], 0),
        np.array([each.row.source for each in held]),
    )
    shown = ("accuracy", "pearson", "constant_accuracy")
    figures = {name: [results[name], *results["intervals"][name]] for name in shown}
    print(json.dumps({"fitted": len(training), "scored": len(held), **figures}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
