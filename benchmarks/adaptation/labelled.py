"""Ten labelled clips of First Impressions: the default beside its baselines, and ablations."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from benchmarks.adaptation import baselines
from benchmarks.adaptation.common import accuracy, pearson
from benchmarks.adaptation.episodes import CASES, NO_SHIFT, WEIGHTS, Episode, Protocol
from benchmarks.tables import table

from thinslice.adaptation.borrowing import SHARPNESS
from thinslice.adaptation.calibration import interval_scale
from thinslice.adaptation.moments import Moments
from thinslice.adaptation.shots import Fit
from thinslice.adaptation.similarity import fit_similarity
from thinslice.adaptation.validation import cross_validate
from thinslice.core.head import corrected
from thinslice.core.traits import BIG_FIVE, Floats
from thinslice.papers.gradient_similarity import Schedule, descend

Method = Callable[[Episode], Floats]  # gives a head's weights
Runs = Sequence[Sequence[Episode]]  # seeds x topics

FINE_TUNING_STEPS = (1, 3, 10, 30, 100, 1000)
EMBEDDING_SIZES = (0.3, 1.0, 3.0, 8.0)
FEWER_SEEDS = 3  # for the ablations and the other numbers of shots


def default(episode: Episode, sources: int | None = None, sharpness: float = SHARPNESS) -> Fit:
    setting = replace(episode.setting, steps=episode.setting.steps[:sources])
    return fit_similarity(episode.shots, setting, sharpness)


def unadapted(episode: Episode) -> Floats:
    return baselines.unadapted(episode.shots)


def paper(episode: Episode, sources: int | None = None, **changes: object) -> Floats:
    return descend(Moments.of(episode.shots), episode.sources[:sources], Schedule(**changes))[0]


def outputs(runs: Runs, method: Method) -> list[tuple[Floats, Floats]]:
    """For each seed, the scores and labels of every topic's scored clips together."""
    return [
        (
            np.concatenate([corrected(episode.inputs, method(episode)) for episode in episodes]),
            np.concatenate([episode.scored.labels for episode in episodes]),
        )
        for episodes in runs
    ]


def accuracies(runs: Runs, method: Method) -> Floats:
    return np.array([accuracy(*pair) for pair in outputs(runs, method)])


def spread(values: Floats) -> str:
    return f"{values.mean():.4f} ± {values.std(ddof=1):.4f}"


def main_tables(protocol: Protocol, runs: dict[str, Runs]) -> dict[str, str]:
    columns, details = {}, {}
    for case, seeds in runs.items():
        columns[case], details[case] = _measure(protocol, seeds)
    return {
        "labelled": _by_case("Accuracy", columns, spread),
        "details": _by_case("The default", details, str),
    }


def _measure(protocol: Protocol, runs: Runs) -> tuple[dict[str, Floats], dict[str, str]]:
    fits = {id(episode): default(episode) for episodes in runs for episode in episodes}

    def ours(episode: Episode) -> Floats:
        return fits[id(episode)].weights

    def tuned(steps: int, size: float) -> Floats:
        return accuracies(runs, lambda e: baselines.fine_tuned(e.shots, e.training, steps, size))

    mean = protocol.data.train.labels.mean(0)
    settings = [tuned(*each) for each in product(FINE_TUNING_STEPS, EMBEDDING_SIZES)]
    column = {
        "The constant": accuracies(runs, lambda e: baselines.constant(e.shots, mean)),
        "No adaptation": (before := accuracies(runs, unadapted)),
        "Plain fine-tuning": tuned(100, 1.0),
        "Plain fine-tuning, at its best for the case": max(settings, key=np.mean),
        "Ridge": accuracies(runs, lambda e: baselines.ridge(e.shots)),
        "Algorithm 1": accuracies(runs, paper),
        "**The default**": (after := accuracies(runs, ours)),
    }
    correlations = [np.mean([pearson(*p) for p in outputs(runs, m)]) for m in (unadapted, ours)]
    coverage, width = _coverage(protocol, runs, fits)
    return column, {
        "Gain over no adaptation": f"{(after - before).mean():+.4f}",
        "Pearson's r, before and after": "{:.3f}, {:.3f}".format(*correlations),
        "Runs that left the base model": f"{np.mean([f.weights.any() for f in fits.values()]):.0%}",
        "Labels inside the 90% interval": f"{coverage:.1%}",
        "Mean half-width": f"{width:.3f}",
    }


def ablation_table(runs: dict[str, Runs]) -> str:
    methods: dict[str, Method] = {
        "Default": lambda episode: default(episode).weights,
        "Default, equal source weights": lambda episode: default(episode, sharpness=0).weights,
        "Default, 5 sources": lambda episode: default(episode, 5).weights,
        "Default, no sources": lambda episode: default(episode, 0).weights,
        "Algorithm 1": paper,
        "Algorithm 1, 5 sources": partial(paper, sources=5),
        "Algorithm 1, no similarity": partial(paper, similarity=False),
        "Algorithm 1, no adaptive rate": partial(paper, rate_change=0.0),
        "Algorithm 1, SGD": partial(paper, optimiser="sgd"),
        "Algorithm 1, Adam": partial(paper, optimiser="adam"),
    }
    columns = {
        case: {name: accuracies(seeds[:FEWER_SEEDS], each) for name, each in methods.items()}
        for case, seeds in runs.items()
    }
    return _by_case("Accuracy", columns, spread)


def shots_table(protocol: Protocol) -> str:
    columns: dict[str, dict[str, Floats]] = {case: {} for case in CASES}
    for case, column in columns.items():
        for count in (3, 5, 20):
            runs = [list(protocol.episodes(case, seed, count)) for seed in range(FEWER_SEEDS)]
            gain = accuracies(runs, lambda e: default(e).weights) - accuracies(runs, unadapted)
            column[f"{count} clips"] = gain
    return _by_case("Gain", columns, lambda gain: f"{gain.mean():+.4f}")


def draw_heat_map(protocol: Protocol, runs: dict[str, Runs], path: Path) -> None:
    from matplotlib.figure import Figure

    names = [name.removeprefix("topic ") for name in protocol.names]
    figure = Figure(figsize=(12, 5), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    titles = {NO_SHIFT: "Real labels", WEIGHTS: "Planted embedding weights (simulated)"}
    for axes, (case, title) in zip(panels, titles.items(), strict=True):
        cosines = np.diag(np.full(len(names), np.nan))
        for episodes in runs[case]:
            for each in episodes:
                cosines[each.topic, each.source_topics] += default(each).cosines / len(runs[case])
        image = axes.imshow(cosines, cmap="RdBu_r", vmin=-0.7, vmax=0.7)
        axes.set(title=title, xlabel="Source topic")
        axes.set_xticks(range(len(names)), [str(i + 1) for i in range(len(names))], fontsize=8)
        axes.set_yticks(range(len(names)), names, fontsize=8)
    panels[0].set_ylabel("Target topic")
    figure.colorbar(image, ax=panels, label="Mean cosine", shrink=0.8)
    figure.savefig(path, dpi=100)


def _coverage(protocol: Protocol, runs: Runs, fits: dict[int, Fit]) -> tuple[float, float]:
    misses, widths = [], []
    for episode in (episode for episodes in runs for episode in episodes):
        fit = fits[id(episode)]
        scale = _interval_scale(episode, fit, protocol.data.bundle.half_widths)
        misses.append(np.abs(corrected(episode.inputs, fit.weights) - episode.scored.labels))
        widths.append(episode.scored.half_widths * scale)
    allowed = np.concatenate(widths)
    return float((np.concatenate(misses) <= allowed).mean()), float(allowed.mean())


def _interval_scale(episode: Episode, fit: Fit, half_widths: Floats) -> Floats:
    shots, left_out = episode.shots, episode.shots.scores
    if fit.weights.any():
        left_out = cross_validate(
            lambda kept: fit_similarity(shots.take(kept), episode.setting).weights,
            shots,
            fit.weights,
        ).scores
    return interval_scale(shots, left_out, BIG_FIVE, half_widths * shots.widening)


def _by_case(corner: str, columns: dict[str, dict], show: Callable) -> str:
    header = [corner, *(case if case == NO_SHIFT else f"{case} (simulated)" for case in columns)]
    names = next(iter(columns.values()))
    return table(header, ([name, *(show(c[name]) for c in columns.values())] for name in names))
