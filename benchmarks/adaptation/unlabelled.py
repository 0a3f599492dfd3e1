"""No labels: each reweighting beside no transfer and kernel mean matching (KMM)."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from benchmarks.adaptation.common import Data, accuracy, estimates
from benchmarks.tables import table
from scipy.optimize import Bounds, minimize
from sklearn.kernel_approximation import Nystroem

from thinslice.adaptation import Sources, adapt
from thinslice.adaptation.methods import DEFAULT_REWEIGHTING
from thinslice.adaptation.refit import FOCUS, refit_prototypes
from thinslice.adaptation.shift import Shift
from thinslice.adaptation.topics import Topics, cluster_centres, squared_distances
from thinslice.core.head import corrected, design
from thinslice.core.scored import Scored
from thinslice.core.traits import Floats
from thinslice.papers.mars import fit_mars
from thinslice.papers.reweighting import REWEIGHTINGS, SHARPER, variance_gamma

CLUSTERS = 4
CURVE = 0.06  # times a component's square, in standard units
PLANTED_COMPONENTS = 5
NO_TRANSFER, DEFAULT = "No transfer", "**The default, with its checks**"


@dataclass(frozen=True)
class Task:
    source: Scored
    target: Scored  # its labels serve only to score


def kmm(source: Floats, target: Floats) -> Floats:
    """Kernel mean matching, with the Gaussian kernel approximated on 150 landmarks."""
    kernel = Nystroem(gamma=SHARPER * variance_gamma(source, target), n_components=150)
    mapped = kernel.set_params(random_state=0).fit_transform(source).astype(float)
    ours = np.c_[mapped, np.ones(len(source))] / len(source)  # the last column keeps the mean at 1
    theirs = np.r_[kernel.transform(target).mean(0), 1]

    def distance(weights: Floats) -> tuple[float, Floats]:
        gap = weights @ ours - theirs
        return len(source) * gap @ gap, 2 * len(source) * ours @ gap

    start = np.ones(len(source))
    found = minimize(distance, start, jac=True, bounds=Bounds(0, 1000), options={"maxiter": 40})
    return found.x / found.x.mean()


def across_gender(data: Data) -> Iterator[Task]:
    for ours, theirs in (("female", "male"), ("male", "female")):
        yield Task(
            data.train.take(data.train.genders == ours),
            data.scored.take(data.scored.genders == theirs),
        )


def across_clusters(data: Data) -> Iterator[Task]:
    centres = cluster_centres(data.train.embeddings, CLUSTERS, seed=0, starts=4)
    ours, theirs = (
        squared_distances(rows.embeddings, centres).argmin(1) for rows in (data.train, data.scored)
    )
    for cluster in range(CLUSTERS):
        yield Task(data.train.take(ours != cluster), data.scored.take(theirs == cluster))


def planted(data: Data) -> Iterator[Task]:
    """Labels curve along one component, and the target gathers at one end of it."""
    train, held = data.train, data.scored
    for column in range(PLANTED_COMPONENTS):
        ours, theirs = (
            rows.embeddings[:, column] / train.embeddings[:, column].std() for rows in (train, held)
        )
        # The base model would have learnt the straight part of the curve.
        line = np.polyfit(ours, CURVE * ours**2, 1)
        source, target = (
            replace(
                rows,
                labels=np.clip(rows.labels + (CURVE * at**2 - np.polyval(line, at))[:, None], 0, 1),
            )
            for rows, at in ((train, ours), (held, theirs))
        )
        chance = np.exp(-((theirs - 1.8 * (-1) ** column) ** 2) / (2 * 0.6**2))
        yield Task(source, target.take(np.random.default_rng(column).random(len(held)) < chance))


def run(data: Data, task: Task, folder: Path) -> dict[str, float]:
    """Accuracy by method."""
    source, target = task.source, task.target
    sources = Sources.fit(source, topics=Topics(source.topics[:1]))
    inputs, theirs = design(target.scores, target.embeddings), _one_each(target).embeddings
    shift = Shift.between(_one_each(source).embeddings, theirs)
    columns = shift.shifted[:FOCUS] if len(shift.shifted) else np.argsort(shift.p_values)[:1]

    scores = {NO_TRANSFER: target.scores}
    for name, reweigh in ({"KMM": kmm} | {f"`{n}`": f for n, f in REWEIGHTINGS.items()}).items():
        refit = refit_prototypes(sources.prototypes, theirs, columns, reweigh, sources.population)
        scores[name] = corrected(inputs, refit.weights)
    clips = data.clips(target)
    scores[DEFAULT] = estimates(adapt(data.bundle_with(sources, folder), clips).head, clips)[0]

    ours = source.embeddings[:, columns]
    importance = REWEIGHTINGS[DEFAULT_REWEIGHTING](ours, theirs[:, columns])
    if find_spec("pyearth"):
        curve = fit_mars(ours, source.labels - source.scores, importance)
        found = np.clip(target.scores + curve(target.embeddings[:, columns]), 0, 1)
        scores[f"`{DEFAULT_REWEIGHTING}` on full rows, with MARS for the head"] = found
    return {name: accuracy(found, target.labels) for name, found in scores.items()}


def reweighting_table(data: Data) -> str:
    families = {
        "Across perceived gender": across_gender,
        "Across visual clusters": across_clusters,
        "Curved response (simulated)": planted,
    }
    with tempfile.TemporaryDirectory() as folder:
        columns = [
            [run(data, task, Path(folder)) for task in tasks(data)] for tasks in families.values()
        ]

    def cell(method: str, runs: list[dict[str, float]]) -> str:
        mean = f"{np.mean([each[method] for each in runs]):.4f}"
        changes = [each[method] - each[NO_TRANSFER] for each in runs]
        return (
            mean
            if method == NO_TRANSFER
            else f"{mean} ({min(changes):+.4f} to {max(changes):+.4f})"
        )

    rows = ([method, *(cell(method, runs) for runs in columns)] for method in columns[0][0])
    return table(["Accuracy", *families], rows)


def false_alarm_table(data: Data, draws: int = 100) -> str:
    """Targets drawn at random from held-out people, against the model's own prototypes."""
    people = np.unique(data.scored.sources)
    random = np.random.default_rng(0)
    rows = []
    for size in (20, 50, 100):
        reports = []
        for _ in range(draws):
            chosen = np.isin(data.scored.sources, random.choice(people, size, replace=False))
            reports.append(adapt(data.bundle, data.clips(data.scored.take(chosen))).report)
        found = sum(report.shift.detected for report in reports)
        rows.append([size, draws, found, sum(report.adapted for report in reports)])
    return table(["People", "Draws", "Shift reported", "Scores changed"], rows)


def _one_each(rows: Scored) -> Scored:
    return rows.take(np.unique(rows.sources, return_index=True)[1])
