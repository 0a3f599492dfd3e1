"""Traits of any name, from ratings and from comparisons, on One Million Impressions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from benchmarks.adaptation.baselines import PENALTIES
from benchmarks.adaptation.common import accuracy, estimates, pearson
from benchmarks.adaptation.impressions import Impressions
from benchmarks.tables import table
from sklearn.linear_model import RidgeCV

from thinslice.adaptation import Adaptation, Clip, SourceDomain, adapt
from thinslice.adaptation.labelling import LABEL_DEVIATION
from thinslice.core.head import design
from thinslice.core.ratings import Comparison, Rating
from thinslice.core.traits import TRAITS, Floats

OWN = ("dominant", "smart", "happy")
WITH_SINGLE_RATINGS = ("outgoing", "trustworthy", "well-groomed")
NOISE_TRAITS = tuple(f"noise {number}" for number in range(5))

Figures = Iterator[tuple[str, float]]


def averaged(measure: Callable[[int], Figures], seeds: int) -> dict[str, Floats]:
    """Each figure's values over the seeds."""
    found = defaultdict(list)
    for seed in range(seeds):
        for name, value in measure(seed):
            found[name].append(value)
    return {name: np.array(values) for name, values in found.items()}


def own_estimates(result: Adaptation, clips: Sequence[Clip]) -> Floats:
    return estimates(result.head, clips)[..., len(TRAITS) :]


def share_learned(result: Adaptation) -> float:
    return float(np.mean([each.learned for each in result.head.own_traits]))


def ratings_table(faces: Impressions, seeds: int) -> str:
    def measure(count: int, seed: int) -> Figures:
        given, scored = faces.split(count, seed)
        result = adapt(faces.bundle, given, ratings=faces.mean_ratings(given, OWN), traits=OWN)
        (scores, widths), labels = own_estimates(result, scored), faces.labels(scored, OWN)
        inputs = [
            [design(clip.features.scores, clip.features.embedding) for clip in clips]
            for clips in (given, scored)
        ]
        ridge = RidgeCV(PENALTIES, alpha_per_target=True).fit(inputs[0], faces.labels(given, OWN))
        for name, found in {"ridge": ridge.predict(inputs[1]), "ours": scores}.items():
            yield name, accuracy(found, labels)
            yield f"{name} r", pearson(found, labels)
        yield "constant", accuracy(faces.labels(given, OWN).mean(0), labels)
        yield "coverage", float((np.abs(scores - labels) <= widths).mean())
        yield "learned", share_learned(result)
        for index, trait in enumerate(OWN):
            yield trait, pearson(scores[:, [index]], labels[:, [index]])

    rows = []
    for count in (10, 30, 100):
        runs = averaged(lambda seed, count=count: measure(count, seed), seeds)
        mean = {name: values.mean() for name, values in runs.items()}
        error = runs["ours r"].std(ddof=1) / seeds**0.5
        rows.append(
            [
                f"{count} faces",
                f"{mean['constant']:.4f}",
                f"{mean['ridge']:.4f} (r {mean['ridge r']:.3f})",
                f"{mean['ours']:.4f} (r {mean['ours r']:.3f} ± {error:.3f})",
                ", ".join(f"{mean[trait]:.2f}" for trait in OWN),
                f"{mean['coverage']:.1%}",
                f"{mean['learned']:.0%}",
            ]
        )
    header = ["Labelled", "The constant", "Ridge", "**The default**", f"r: {', '.join(OWN)}"]
    return table([*header, "Coverage", "Called learned"], rows)


def noise_table(faces: Impressions, seeds: int) -> str:
    def measure(count: int, seed: int) -> Figures:
        (given, scored), random = faces.split(count, seed), np.random.default_rng(seed)
        ratings = [
            Rating(clip.name, trait, float(np.clip(random.normal(0.5, 0.15), 0, 1)))
            for trait in NOISE_TRAITS
            for clip in given
        ]
        result = adapt(faces.bundle, given, ratings=ratings, traits=NOISE_TRAITS)
        scores, widths = own_estimates(result, scored)
        yield "coverage", (np.abs(scores - random.normal(0.5, 0.15, scores.shape)) <= widths).mean()
        yield "ratings", 1 - share_learned(result)
        tossed = [
            Comparison(left, right, trait, left)
            for trait in NOISE_TRAITS
            for left, right in random_pairs(given, 5 * count, random)
        ]
        result = adapt(faces.bundle, given, comparisons=tossed, traits=NOISE_TRAITS)
        yield "comparisons", 1 - share_learned(result)

    rows = []
    for count in (10, 30, 100):
        runs = averaged(lambda seed, count=count: measure(count, seed), seeds)
        cells = (f"{runs[name].mean():.1%}" for name in ("ratings", "coverage", "comparisons"))
        rows.append([f"{count} faces", *cells])
    header = ["Random ratings: no better than the constant", "Their coverage"]
    return table(["Labelled", *header, "Random choices: no better than the constant"], rows)


def borrowing_table(faces: Impressions, seeds: int) -> str:
    def measure(seed: int) -> Figures:
        given, scored = faces.split(110, seed)
        few, many = given[:10], given[10:]
        ratings = faces.mean_ratings(few, OWN)
        related = faces.mean_ratings(many, WITH_SINGLE_RATINGS)
        values = np.random.default_rng(seed).permutation([each.value for each in related])
        shuffled = [replace(each, value=v) for each, v in zip(related, values, strict=True)]

        def with_source(lent: list[Rating]) -> Adaptation:
            sources = {"source": SourceDomain(many, lent)}
            return adapt(faces.bundle, few, ratings=ratings, traits=OWN, sources=sources)

        for name, result in {
            "Nothing": adapt(faces.bundle, few, ratings=ratings, traits=OWN),
            "Three other traits in the domain": adapt(
                faces.bundle, given, ratings=ratings + related, traits=OWN + WITH_SINGLE_RATINGS
            ),
            "A source domain with three other traits": with_source(related),
            "A source domain with the same traits": with_source(faces.mean_ratings(many, OWN)),
            "A source domain whose labels are shuffled": with_source(shuffled),
        }.items():
            scores, widths = own_estimates(result, scored)[..., : len(OWN)]
            labels = faces.labels(scored, OWN)
            inside = np.abs(scores - labels) <= widths
            yield name, (accuracy(scores, labels), pearson(scores, labels), inside.mean())

    rows = (
        [name, "{:.4f} (r {:.3f})".format(*runs.mean(0)), f"{runs[:, 2].mean():.1%}"]
        for name, runs in averaged(measure, seeds).items()
    )
    return table(["Beside 10 labelled faces, 100 others give", "The default", "Coverage"], rows)


def random_pairs(clips: Sequence[Clip], count: int, random: np.random.Generator) -> list[list[str]]:
    names = [clip.name for clip in clips]
    return [random.choice(names, 2, replace=False).tolist() for _ in range(count)]


def comparisons_table(faces: Impressions, seeds: int) -> str:
    traits = WITH_SINGLE_RATINGS

    def measure(seed: int) -> Figures:
        (pool, scored), random = faces.split(120, seed), np.random.default_rng(seed)
        few, labels = pool[:30], faces.labels(scored, traits)

        def judged(left: str, right: str, trait: str) -> Comparison:
            """The face wins that has the higher of two single ratings, drawn at random."""
            a, b = (random.choice(faces.ratings[name, trait]) for name in (left, right))
            return Comparison(left, right, trait, None if a == b else left if a > b else right)

        def rated(raters: int) -> list[Rating]:
            return [
                Rating(clip.name, trait, value)
                for clip in few
                for trait in traits
                for value in random.permutation(faces.ratings[clip.name, trait])[:raters]
            ]

        def at_random(clips: list[Clip], count: int) -> list[Comparison]:
            return [judged(*pair, t) for t in traits for pair in random_pairs(clips, count, random)]

        def as_suggested(clips: list[Clip], rounds: int) -> list[Comparison]:
            """50 pairs of each trait are judged before the next are suggested."""
            made: list[Comparison] = []
            for _ in range(rounds):
                pairs = adapt(faces.bundle, clips, comparisons=made, traits=traits).pairs
                made += [judged(p.left, p.right, p.trait) for p in pairs[: 50 * len(traits)]]
            return made

        for name, (clips, ratings, comparisons) in {
            "30 faces, 5 ratings each": (few, rated(5), []),
            "30 faces, 150 random pairs": (few, [], at_random(few, 150)),
            "30 faces, 150 suggested pairs": (few, [], as_suggested(few, 3)),
            "30 faces, 2 ratings each": (few, rated(2), []),
            "The same, and 150 random pairs": (few, rated(2), at_random(few, 150)),
            "120 faces, 50 random pairs": (pool, [], at_random(pool, 50)),
            "120 faces, 50 suggested pairs": (pool, [], as_suggested(pool, 1)),
        }.items():
            result = adapt(
                faces.bundle, clips, ratings=ratings, comparisons=comparisons, traits=traits
            )
            (scores, widths), truth = own_estimates(result, scored), labels
            if not ratings:  # the true labels are put on the scale that the report states
                own = faces.labels(clips, traits)
                truth = 0.5 + LABEL_DEVIATION * (labels - own.mean(0)) / own.std(0)
            inside = np.abs(scores - truth) <= widths
            yield name, (pearson(scores, labels), inside.mean(), share_learned(result))

    rows = (
        [
            name,
            f"{runs[:, 0].mean():.3f} ± {runs[:, 0].std(ddof=1) / seeds**0.5:.3f}",
            *(f"{share:.0%}" for share in runs[:, 1:].mean(0)),
        ]
        for name, runs in averaged(measure, seeds).items()
    )
    return table(["For each trait", "r", "Coverage", "Called learned"], rows)
