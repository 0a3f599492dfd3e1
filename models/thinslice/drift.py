"""Whether recent clips differ from a reference, and which of them show the difference best.

A difference counts only if it is both unlikely by chance and large enough to matter, since with
enough clips every difference is unlikely by chance.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from thinslice.core.head import EMBEDDING, MIDDLE, SCORES
from thinslice.core.population import Distribution
from thinslice.core.traits import TRAITS, Floats

LEVEL = 0.005  # the chance of a false alarm, for each of scores, embedding, languages and warnings
LEAST_SHIFT = 0.2  # of a trait's mean, in standard deviations
LEAST_DISTANCE = 0.5  # between the mean embeddings, likewise
LEAST_CHANGE = 0.05  # of the share of clips with a language or a warning
CLIPS_PER_COMPONENT = 4  # small samples are compared on the embedding's first components only
TELLING_SHARE = 0.3  # suggestions come from this share of the clips, the most unlike the reference
# The cosine of two standardised embeddings from which they are taken to show one person. On
# training clips, over 95% of one person's pairs are above it, and under 0.1% of strangers'.
SAME_PERSON = 0.55


class ScoreShift(BaseModel):
    recent: float = Field(description="The mean of the base model's scores.")
    reference: float
    recent_deviation: float = Field(description="Their standard deviation.")
    reference_deviation: float
    shift: float = Field(description="The change of the mean, in standard deviations.")
    p_value: float
    drifted: bool


class EmbeddingShift(BaseModel):
    distance: float = Field(
        description="Mahalanobis distance between the means, less what chance would give."
    )
    p_value: float
    drifted: bool


class ShareShift(BaseModel):
    name: str
    recent: float = Field(description="The share of clips that have it.")
    reference: float
    p_value: float
    drifted: bool


class DriftComparison(BaseModel):
    clips: int = Field(description="How many clips the reference has.")
    drifted: bool = Field(description="Whether any of the parts below has drifted.")
    scores: dict[str, ScoreShift]
    embedding: EmbeddingShift | None = Field(description="Null if too few embeddings were kept.")
    languages: list[ShareShift] = Field(description="Empty if the reference records none.")
    warnings: list[ShareShift]


@dataclass(frozen=True)
class Observation:
    """One clip. The tests take clips to be independent, so give one for each person.

    Where it isn't known whom they show, `repeats` finds the ones to leave out.
    """

    scores: Sequence[float] | Floats
    embedding: Sequence[float] | Floats | None = None
    language: str | None = None
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Summary:
    """The count, mean and covariance of a set of vectors."""

    count: int
    mean: Floats
    covariance: Floats

    @classmethod
    def of(cls, rows: Sequence[Sequence[float] | Floats]) -> Self:
        points = np.array(rows)
        return cls(len(points), points.mean(0), np.cov(points.T))

    def pooled(self, other: "Summary") -> tuple[Floats, int, float]:
        """The two sets' common covariance, its degrees of freedom, and their effective size."""
        freedom = self.count + other.count - 2
        scatter = (self.count - 1) * self.covariance + (other.count - 1) * other.covariance
        return scatter / freedom, freedom, 1 / (1 / self.count + 1 / other.count)


@dataclass(frozen=True)
class Sample:
    scores: Summary
    embeddings: Summary | None
    languages: Counter[str] | None = None
    warnings: Counter[str] | None = None

    @classmethod
    def of(cls, clips: Sequence[Observation], *, described: bool = True) -> Self:
        """From three clips or more. Turn `described` off if they lack languages and warnings."""
        embeddings = [clip.embedding for clip in clips if clip.embedding is not None]
        return cls(
            Summary.of([clip.scores for clip in clips]),
            Summary.of(embeddings) if len(embeddings) > 2 else None,
            Counter(clip.language or "none" for clip in clips) if described else None,
            Counter(code for clip in clips for code in set(clip.warnings)) if described else None,
        )

    @classmethod
    def of_population(cls, inputs: Distribution, count: int) -> Self:
        """From what a model keeps of its training clips."""
        mean, covariance = inputs.mean, inputs.covariance
        return cls(
            Summary(count, mean[SCORES] + MIDDLE, covariance[SCORES, SCORES]),
            Summary(count, mean[EMBEDDING], covariance[EMBEDDING, EMBEDDING]),
        )


def repeats(clips: Sequence[Observation]) -> NDArray[np.bool_]:
    """Whether each clip looks and sounds so like an earlier one that it is probably that person."""
    found = np.zeros(len(clips), bool)
    rows = {n: clip.embedding for n, clip in enumerate(clips) if clip.embedding is not None}
    if rows:
        points = np.array(list(rows.values()))
        points = (points - points.mean(0)) / np.maximum(points.std(0), 1e-6)
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-6)
        found[list(rows)] = (np.tril(points @ points.T, -1) >= SAME_PERSON).any(1)
    return found


def compare(recent: Sample, reference: Sample) -> DriftComparison:
    sizes = recent.scores.count, reference.scores.count
    scores = _score_shifts(recent.scores, reference.scores)
    embedding = None
    if recent.embeddings and reference.embeddings:
        embedding = _embedding_shift(recent.embeddings, reference.embeddings)
    languages = _share_shifts(recent.languages, reference.languages, *sizes)
    warnings = _share_shifts(recent.warnings, reference.warnings, *sizes)
    parts: list[ScoreShift | ShareShift | EmbeddingShift] = [
        *scores.values(),
        *languages,
        *warnings,
    ]
    return DriftComparison(
        clips=reference.scores.count,
        drifted=any(part.drifted for part in parts) or bool(embedding and embedding.drifted),
        scores=scores,
        embedding=embedding,
        languages=languages,
        warnings=warnings,
    )


def _score_shifts(recent: Summary, reference: Summary) -> dict[str, ScoreShift]:
    """Student's t-test for each trait."""
    from scipy.special import stdtr  # far quicker to import than scipy.stats

    covariance, freedom, size = recent.pooled(reference)
    shifts = (recent.mean - reference.mean) / np.sqrt(np.maximum(np.diag(covariance), 1e-12))
    p_values = 2 * stdtr(freedom, -np.abs(shifts) * size**0.5)
    return {
        trait: ScoreShift(
            recent=round(recent.mean[n], 4),
            reference=round(reference.mean[n], 4),
            recent_deviation=round(recent.covariance[n, n] ** 0.5, 4),
            reference_deviation=round(reference.covariance[n, n] ** 0.5, 4),
            shift=round(shifts[n], 2),
            p_value=p_values[n],
            drifted=bool(p_values[n] < LEVEL / len(TRAITS) and abs(shifts[n]) >= LEAST_SHIFT),
        )
        for n, trait in enumerate(TRAITS)
    }


def _discriminant(recent: Summary, reference: Summary) -> tuple[Floats, int]:
    """The direction that best tells the sets apart, and how many dimensions it was sought in."""
    covariance, freedom, _ = recent.pooled(reference)
    used = slice(max(1, freedom // CLIPS_PER_COMPONENT))
    direction = np.zeros_like(recent.mean)
    gap = (recent.mean - reference.mean)[used]
    direction[used], _, rank, _ = np.linalg.lstsq(covariance[used, used], gap, rcond=1e-8)
    return direction, max(1, int(rank))


def _embedding_shift(recent: Summary, reference: Summary) -> EmbeddingShift:
    """Hotelling's test."""
    from scipy.special import fdtrc

    direction, rank = _discriminant(recent, reference)
    _, freedom, size = recent.pooled(reference)
    squared = max(0.0, float(direction @ (recent.mean - reference.mean)))
    left = freedom - rank + 1
    p_value = float(fdtrc(rank, left, squared * size * left / (freedom * rank)))
    distance = max(0, squared * (left - 2) / freedom - rank / size) ** 0.5
    drifted = p_value < LEVEL and distance >= LEAST_DISTANCE
    return EmbeddingShift(distance=round(distance, 2), p_value=p_value, drifted=drifted)


def _share_shifts(
    recent: Counter[str] | None, reference: Counter[str] | None, size: int, reference_size: int
) -> list[ShareShift]:
    """A two-proportion test for each name, with Yates's correction. The largest rise is first."""
    from scipy.special import ndtr

    if recent is None or reference is None:
        return []
    shifts, names, rarity = [], sorted({*recent, *reference}), 1 / size + 1 / reference_size
    for name in names:
        now, then = recent[name] / size, reference[name] / reference_size
        share = (recent[name] + reference[name]) / (size + reference_size)
        error = max(share * (1 - share) * rarity, 1e-12) ** 0.5
        p_value = float(2 * ndtr(-max(0, abs(now - then) - rarity / 2) / error))
        drifted = p_value < LEVEL / len(names) and abs(now - then) >= LEAST_CHANGE
        shares = {"recent": round(now, 4), "reference": round(then, 4)}
        shifts.append(ShareShift(name=name, p_value=p_value, drifted=drifted, **shares))
    return sorted(shifts, key=lambda shift: shift.reference - shift.recent)


def telling_clips(clips: Sequence[Observation], reference: Sample, count: int = 10) -> list[int]:
    """The positions of clips that are unlike the reference, and together cover those that are."""
    recent = Sample.of(clips)
    found = compare(recent, reference)
    rows = {n: clip.embedding for n, clip in enumerate(clips) if clip.embedding is not None}
    if recent.embeddings and reference.embeddings:
        direction, _ = _discriminant(recent.embeddings, reference.embeddings)
    else:
        rows = dict(enumerate(clip.scores for clip in clips))
        direction, _ = _discriminant(recent.scores, reference.scores)
    positions, points = np.array(list(rows)), np.array(list(rows.values()))
    risen = {
        s.name for s in found.languages + found.warnings if s.drifted and s.recent > s.reference
    }
    marked = [not risen.isdisjoint([clips[n].language or "none", *clips[n].warnings]) for n in rows]
    unlike = np.lexsort((points @ direction, marked))[
        -max(count, round(TELLING_SHARE * len(rows))) :
    ]
    return positions[unlike[_medoids(points[unlike], count)]].tolist()


def _medoids(points: Floats, count: int) -> list[int]:
    """Greedy k-medoids: each step adds the point that most shortens the others' distances."""
    squares = (points**2).sum(1)
    distances = np.sqrt(np.maximum(squares + squares[:, None] - 2 * points @ points.T, 0))
    nearest = np.full(len(points), np.inf)
    chosen: list[int] = []
    for _ in range(min(count, len(points))):
        costs = np.minimum(nearest, distances).sum(1)
        costs[chosen] = np.inf
        chosen.append(best := int(costs.argmin()))
        nearest = np.minimum(nearest, distances[best])
    return chosen
