"""Measure what a profile gains over one clip, and what it keeps through a new version or model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
from benchmarks.adaptation.common import Data, load, parser, pearson
from benchmarks.adaptation.episodes import OFFSET, SCALE, SHOTS, shift
from benchmarks.adaptation.faces import ATTRIBUTES, RATED, at_random
from benchmarks.adaptation.impressions import Impressions
from benchmarks.tables import DOCS, publish, table

from thinslice.adaptation import Clip, Head, adapt
from thinslice.core.bundle import Bundle
from thinslice.core.scored import Scored
from thinslice.core.traits import TRAITS, Floats
from thinslice.profiles import ProfileClip, Profiler

People = Sequence[Sequence[Clip]]
EARLIER_PEOPLE = 100  # an earlier model may be slow


@dataclass(frozen=True)
class Version:
    head: Head
    people: People  # none of whom it was fitted on


def people_of(data: Data, rows: Scored) -> list[list[Clip]]:
    people = defaultdict(list)
    for clip in data.clips(rows, rows.labels):
        people[clip.subject].append(clip)
    return list(people.values())


def kept(bundle: Bundle, clips: Sequence[Clip], embeddings: bool = False) -> list[ProfileClip]:
    return [ProfileClip.of(clip.features, bundle, keep_embedding=embeddings) for clip in clips]


def numbers(profiler: Profiler, people: Sequence[Sequence[ProfileClip]]) -> Floats:
    """Scores, lows and highs, as 3 x people x traits."""
    found = [profile.traits.values() for profile in profiler.profiles(people)]
    return np.moveaxis([[(t.score, t.low, t.high) for t in traits] for traits in found], -1, 0)


def mean_labels(people: People) -> Floats:
    return np.array([np.mean([clip.labels for clip in clips], axis=0) for clips in people])


def coverage(found: Floats, labels: Floats) -> float:
    return float(((found[1] <= labels) & (labels <= found[2]))[~np.isnan(labels)].mean())


def gain_table(data: Data) -> str:
    profiler, rows = Profiler(Head.base(data.bundle), data.bundle), []
    sizes = {"2": (2, 2), "3": (3, 3), "4 or more": (4, np.inf), "2 or more": (2, np.inf)}
    for name, (fewest, most) in sizes.items():
        group = [each for each in people_of(data, data.scored) if fewest <= len(each) <= most]
        truth = mean_labels(group)
        singles = [np.array([clip.features.scores for clip in clips]) for clips in group]
        one = np.array([np.abs(s - t).mean() for s, t in zip(singles, truth, strict=True)])
        found = numbers(profiler, [kept(data.bundle, clips) for clips in group])
        gain = one - np.abs(found[0] - truth).mean(1)
        first = np.array([scores[0] for scores in singles])
        rows.append(
            [
                name,
                len(group),
                f"{1 - np.abs(truth - data.train.labels.mean(0)).mean():.4f}",
                f"{1 - one.mean():.4f} (r {pearson(first, truth):.2f})",
                f"{1 - one.mean() + gain.mean():.4f} (r {pearson(found[0], truth):.2f})",
                f"{gain.mean():+.4f} ± {gain.std(ddof=1) / np.sqrt(len(gain)):.4f}",
                f"{(found[2] - found[1]).mean() / 2:.3f}",
                f"{coverage(found, truth):.1%}",
            ]
        )
    header = ["Clips", "People", "The constant", "One clip", "The profile", "Gain"]
    return table([*header, "Half-width", "Coverage"], rows)


def unseen_table(data: Data) -> str:
    profiler, rows = Profiler(Head.base(data.bundle), data.bundle), []
    people = [clips[:6] for clips in people_of(data, data.scored) if len(clips) >= 4]
    for count in (1, 2, 3):
        errors = []
        for clips in people:
            stored, labels = kept(data.bundle, clips), np.array([clip.labels for clip in clips])
            choices = list(combinations(range(len(clips)), count))
            scores = numbers(profiler, [[stored[i] for i in used] for used in choices])[0]
            others = np.array([np.delete(labels, used, 0) for used in choices])
            errors.append(np.abs(others - scores[:, None]).mean())
        rows.append([count, len(people), f"{1 - np.mean(errors):.4f}"])
    return table(["Clips in the profile", "People", "Accuracy on their other clips"], rows)


def simulated_version(data: Data, case: str, seed: int) -> Version:
    people = people_of(data, shift(data.scored, case))
    people = [people[i] for i in np.random.default_rng(seed).permutation(len(people))]
    head = adapt(data.bundle, [clips[0] for clips in people[:SHOTS]]).head
    return Version(head, [clips for clips in people[SHOTS:] if len(clips) > 1])


def real_version(faces: Impressions, count: int, seed: int) -> Version:
    trial = at_random(faces, count, seed)
    head = adapt(faces.bundle, trial.clips, ratings=trial.big_five_ratings).head
    labels = np.full((len(trial.scored), len(TRAITS)), np.nan)
    labels[:, RATED] = faces.labels(trial.scored, list(ATTRIBUTES))
    pairs = zip(trial.scored, labels, strict=True)
    return Version(head, [[replace(clip, labels=own)] for clip, own in pairs])


def version_table(data: Data, versions: dict[str, list[Version]]) -> str:
    rows = []
    for name, each in versions.items():
        for embeddings in (True, False):
            figures = np.mean([_against_rescoring(data, one, embeddings) for one in each], axis=0)
            cells = "{:.4f} {:.4f} {:.4f} {:.3f} {:.1%}".format(*figures).split()
            rows.append([name, "Kept" if embeddings else "Not kept", *cells])
    header = ["New version", "Embeddings", "Mean distance", "Largest", "Accuracy"]
    return table([*header, "Half-width", "Coverage"], rows)


def _against_rescoring(data: Data, version: Version, embeddings: bool) -> list[float]:
    head, labels = version.head, mean_labels(version.people)
    stored = [kept(data.bundle, clips, embeddings) for clips in version.people]
    profiler = Profiler(head, data.bundle)
    found = numbers(profiler, stored)
    scored = [
        [ProfileClip.of(c.features, data.bundle, head) for c in own] for own in version.people
    ]
    rescored = numbers(profiler, scored)[0]
    distances = np.abs(found[0] - rescored)[~np.isnan(labels)]
    return [distances.mean(), distances.max(), *_quality(found, labels)]


def _quality(found: Floats, labels: Floats) -> list[float]:
    """Accuracy, half-width and coverage."""
    width = (found[2] - found[1])[~np.isnan(labels)].mean() / 2
    return [1 - np.nanmean(np.abs(found[0] - labels)), width, coverage(found, labels)]


def model_table(data: Data, earlier: Data, versions: dict[str, list[Version]]) -> str:
    """Profiles whose clips were read by the `earlier` model: every other one, or all."""
    old = {clip.name: clip for clip in earlier.clips(earlier.scored)}

    def measure(version: Version, every: int) -> list[float]:
        people = [clips for clips in version.people if all(clip.name in old for clip in clips)]
        stored = [kept(data.bundle, clips) for clips in people]
        for clips, own in zip(people, stored, strict=True):
            own[::every] = kept(earlier.bundle, [old[clip.name] for clip in clips[::every]])
        return _quality(numbers(Profiler(version.head, data.bundle), stored), mean_labels(people))

    rows = []
    for name, each in versions.items():
        for share, every in (("Half", 2), ("All", 1)):
            figures = np.mean([measure(version, every) for version in each], axis=0)
            rows.append([name, share, *"{:.4f} {:.3f} {:.1%}".format(*figures).split()])
    header = ["Domain", f"Clips read by `{earlier.bundle.id}`"]
    return table([*header, "Accuracy", "Half-width", "Coverage"], rows)


def vector_table(data: Data) -> str:
    profiler = Profiler(Head.base(data.bundle), data.bundle)
    people = [kept(data.bundle, clips) for clips in people_of(data, data.scored) if len(clips) > 1]
    halves = [profiler.profiles(clips[start::2] for clips in people) for start in (0, 1)]
    forms = {
        "Scores": lambda p: [t.score for t in p.traits.values()],
        "`vector`": lambda p: p.vector,
    }
    rows = []
    for name, form in forms.items():
        vectors = np.array([[form(profile) for profile in half] for half in halves])
        first, second = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
        cosines = first @ second.T
        others = np.percentile(cosines[~np.eye(len(people), dtype=bool)], [5, 50, 95])
        rows.append([name, *(f"{each:.2f}" for each in [*others, np.median(np.diag(cosines))])])
    header = ["Cosine", "Two people: 5th percentile", "Median", "95th", "One person: median"]
    return table(header, rows)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("faces", type=Path, help="the One Million Impressions folder")
    options.add_argument("--earlier", type=Path, help="another model's folder, to pool clips with")
    arguments = options.parse_args()
    data = load(arguments.corpus, arguments.model, arguments.split)
    faces, seeds = (
        Impressions.load(data.bundle, arguments.faces, data.split),
        range(arguments.seeds),
    )
    simulated = {
        f"{case} (simulated)": [simulated_version(data, case, seed) for seed in seeds]
        for case in (OFFSET, SCALE)
    }
    real = {f"{n} faces": [real_version(faces, n, seed) for seed in seeds] for n in (10, 30)}
    tables = {
        **data.caption(),
        "gain": gain_table(data),
        "versions": version_table(data, simulated | real),
    }
    publish(tables, DOCS / "results.md" if arguments.write else None)
    tables = {"unseen": unseen_table(data), "vector": vector_table(data)}
    if arguments.earlier:
        people = [clips for clips in people_of(data, data.scored) if len(clips) > 1]
        some = sorted(clips[0].subject for clips in people)[:EARLIER_PEOPLE]
        earlier = load(arguments.corpus, arguments.earlier, arguments.split, some)
        base = {"None": [Version(Head.base(data.bundle), people)]}
        tables["models"] = model_table(data, earlier, base | simulated)
    publish(tables, None)


if __name__ == "__main__":
    main()
