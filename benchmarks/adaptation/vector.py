"""Whether a profile's `vector` stays neutral to perceived gender under a domain's head."""

import numpy as np
from benchmarks.adaptation.common import Data
from benchmarks.adaptation.episodes import WEIGHT_DEVIATION
from benchmarks.tables import table
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from thinslice.adaptation import Head, adapt
from thinslice.core.scored import Scored
from thinslice.core.traits import TRAITS, Floats
from thinslice.profiles import ProfileClip, Profiler

LABELLED, SEEDS = 100, 3
STEREOTYPE = np.array([0.0, 0.0, 0.1, -0.1, 0.0])  # what the raters add for one perceived gender


def heads(data: Data, seed: int) -> dict[str, Head]:
    random = np.random.default_rng(seed)
    rows = data.train.take(random.permutation(len(data.train))[:LABELLED])
    planted = rows.embeddings @ random.normal(size=(rows.embeddings.shape[1], len(TRAITS)))
    shifts = {
        "Raters with embedding weights of their own": WEIGHT_DEVIATION * planted / planted.std(0),
        "Raters who go by perceived gender": np.outer(rows.genders == "female", STEREOTYPE),
    }
    found = {"No domain": Head.base(data.bundle)}
    for name, shift in shifts.items():
        clips = data.clips(rows, np.clip(rows.labels + shift, 0, 1))
        found[f"{name} (simulated)"] = adapt(data.bundle, clips).head
    return found


def auc(values: Floats, rows: Scored) -> float:
    """Of a logistic regression, on people that it was not fitted on."""
    model, female = make_pipeline(StandardScaler(), LogisticRegression()), rows.genders == "female"
    folds = GroupKFold().split(values, groups=rows.sources)
    return float(cross_val_score(model, values, female, cv=folds, scoring="roc_auc").mean())


def vector_table(data: Data) -> str:
    rows = data.scored.take(data.scored.genders != "")
    kept = [ProfileClip.of(c.features, data.bundle, keep_embedding=True) for c in data.clips(rows)]
    without_embeddings = [[clip.model_copy(update={"embedding": None})] for clip in kept]

    def measure(head: Head) -> list[float]:
        profiler = Profiler(head, data.bundle)
        exact, rough = profiler.table([[clip] for clip in kept]), profiler.table(without_embeddings)
        return [auc(values, rows) for values in (exact.scores, exact.vectors, rough.vectors)]

    runs = [{name: measure(head) for name, head in heads(data, s).items()} for s in range(SEEDS)]
    cells = (
        [name, *(f"{value:.2f}" for value in np.mean([run[name] for run in runs], axis=0))]
        for name in runs[0]
    )
    return table(["AUC", "Scores", "`vector`", "`vector`, with no embeddings kept"], cells)
