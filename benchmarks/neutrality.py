"""How well a profile's vector tells perceived gender, in domains that are fitted on 30 clips.

    python -m benchmarks.neutrality CORPUS FACES [--write]

Each domain then scores the split's other people, with one clip to a profile. A cell has the mean
and the highest AUC over the seeds, of a logistic regression that is cross-validated by person.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from benchmarks.adaptation.common import Data, load, parser
from benchmarks.adaptation.episodes import SCALE, WEIGHT_DEVIATION, WEIGHTS, shift
from benchmarks.adaptation.faces import at_random
from benchmarks.adaptation.impressions import Impressions
from benchmarks.tables import DOCS, publish, table

from thinslice.adaptation import Head, adapt
from thinslice.core.scored import Scored
from thinslice.core.traits import FAVOUR, TRAITS
from thinslice.profiles import ProfileClip, Profiler
from thinslice.training.leakage import group_auc

CLIPS = 30
Relabel = Callable[[Scored, np.random.Generator], Scored]


def other_weights(rows: Scored, random: np.random.Generator) -> Scored:
    weights = random.normal(size=(rows.embeddings.shape[1], len(TRAITS)))
    return shift(rows, WEIGHTS, WEIGHT_DEVIATION * weights / (rows.embeddings @ weights).std(0))


def prejudiced(rows: Scored, _: np.random.Generator) -> Scored:
    bonus = np.outer(np.where(rows.genders == "male", 0.075, -0.075), FAVOUR)
    return replace(rows, labels=(rows.labels + bonus).clip(0, 1))


RATERS: dict[str, Relabel] = {
    "The corpus's raters": lambda rows, _: rows,
    "Raters with another scale (simulated)": lambda rows, _: shift(rows, SCALE),
    "Raters who weigh other things (simulated)": other_weights,
    "Raters who favour one gender by 0.15 (simulated)": prejudiced,
}


def on_corpus(data: Data, relabel: Relabel, seed: int) -> tuple[Head, Scored]:
    """A domain's head, and the rows of the people whom it was not fitted on."""
    random = np.random.default_rng(seed)
    rows = relabel(data.scored, random)
    given = rows.take(random.permutation(len(rows))[:CLIPS])
    head = adapt(data.bundle, data.clips(given, given.labels)).head
    return head, rows.take(~np.isin(rows.sources, given.sources))


def on_faces(data: Data, faces: Impressions, seed: int) -> tuple[Head, Scored]:
    trial = at_random(faces, CLIPS, seed)
    return adapt(data.bundle, trial.clips, ratings=trial.big_five_ratings).head, data.scored


def aucs(data: Data, head: Head, rows: Scored) -> list[float | None]:
    """From the domain's scores, and from its vector for clips posted to it and to no domain."""
    profiler, rows = Profiler(head, data.bundle), rows.take(rows.genders != "")
    features = [clip.features for clip in data.clips(rows)]
    inside, outside = (
        profiler.table([[ProfileClip.of(each, data.bundle, scorer)] for each in features])
        for scorer in (head, None)
    )
    outputs = inside.scores, inside.vectors, outside.vectors
    return [group_auc(each, rows.genders == "female", rows.sources) for each in outputs]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("faces", type=Path, help="the One Million Impressions folder")
    arguments = options.parse_args()
    data = load(arguments.corpus, arguments.model, arguments.split)
    faces = Impressions.load(data.bundle, arguments.faces, arguments.split)
    domains = {name: partial(on_corpus, data, relabel) for name, relabel in RATERS.items()}
    domains["One Million Impressions"] = partial(on_faces, data, faces)
    lines = []
    for name, fit in domains.items():
        found = np.array([aucs(data, *fit(seed)) for seed in range(arguments.seeds)])
        lines.append([name, *(f"{own.mean():.2f} ({own.max():.2f})" for own in found.T)])
    header = ["Labels from", "Scores", "Vector", "Vector, of clips posted to no domain"]
    publish({"neutrality": table(header, lines)}, DOCS / "results.md" if arguments.write else None)


if __name__ == "__main__":
    main()
