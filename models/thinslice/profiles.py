"""One person's traits across their clips, in any domain and version, from what each clip keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from thinslice.core.bundle import Bundle
from thinslice.core.clips import Features
from thinslice.core.formats import FORMAT, Stored, check_format, check_model
from thinslice.core.head import (
    EMBEDDING,
    NORMAL_QUANTILE,
    Head,
    ScoresOnly,
    TraitScore,
    corrected,
    design,
)
from thinslice.core.population import Distribution
from thinslice.core.reading import Reading
from thinslice.core.traits import BIG_FIVE, TRAITS, Floats
from thinslice.core.vector import VectorSpace

# The least half-width. It keeps a clip's weight so small that a tally can subtract it accurately.
NARROWEST = 1e-3
PRIOR_CLIPS = 0.5  # a vector is shrunk as if by this many whole clips of an average person
OWN_SPEECH = 3.0  # seconds of the person's own speech with which a clip counts beside other voices
# The standard deviation of one person's scores from clip to clip, in half-widths of those clips.
OWN_SPREAD = 0.2
# A profile is widened where its clips disagree more than those of nine in ten people do.
TOLERATED_QUANTILE = NormalDist().inv_cdf(0.9)

Exclusion = Literal[
    "no_face",
    "still_picture",
    "multiple_speakers",
    "speaker_unsure",
    "multiple_faces",
    "other_voice",
]
EXCLUSIONS: dict[Exclusion, str] = {
    "no_face": "No face was seen, so the voice may be anyone's.",
    "still_picture": "The face is a still picture, which may not show the person who speaks.",
    "multiple_speakers": "Several people speak, and the one who was scored may not be the subject.",
    "speaker_unsure": "It could not be told which of the faces is speaking.",
    "multiple_faces": "More than one person appears, and any of them might be the subject.",
    "other_voice": "The speech is someone else's, or under 3 seconds of it is the subject's own.",
}


def exclusion(reading: Reading) -> Exclusion | None:
    """Why a clip stays out of its subject's profile by default, or None if it counts."""
    # The warning `multiple_faces` is no reason in itself: the other face may be on a poster.
    reasons = {warning.code for warning in reading.warnings} - {"multiple_faces"}
    if reading.speaker and reading.speaker.living_faces > 1:
        reasons.add("multiple_faces")
    if reading.speaker and sum(t.end - t.start for t in reading.speaker.turns) >= OWN_SPEECH:
        reasons.discard("other_voice")
    return next((reason for reason in EXCLUSIONS if reason in reasons), None)


def _terms(scores: Floats, half_widths: Floats) -> Floats:
    """What a clip, or each of many, adds to a tally's sums."""
    half_widths = np.maximum(half_widths, NARROWEST)
    return np.array([np.ones_like(scores), scores, half_widths]) / half_widths**2


def _pool(sums: Floats, shared_error: Floats) -> tuple[Floats, Floats]:
    """The weighted mean and its half-width. Only the error that clips don't share averages out."""
    weight, scores, half_widths = sums
    shared = shared_error * (half_widths / weight) ** 2
    return scores / weight, np.sqrt(shared + (1 - shared_error) / weight)


def _disagreement(clips: Sequence["ProfileClip"], sizes: NDArray[np.int_]) -> Floats:
    """For each person, the variance of their clips' base scores beyond what one person's show.

    It is in squared half-widths, and averaged over the traits, which move together.
    """
    scores, half_widths = np.array([(c.scores, c.half_widths) for c in clips]).swapaxes(0, 1)
    weights, starts = np.maximum(half_widths, NARROWEST) ** -2.0, np.cumsum(sizes) - sizes
    means = np.add.reduceat(weights * scores, starts) / np.add.reduceat(weights, starts)
    squares = np.add.reduceat(weights * (scores - means.repeat(sizes, axis=0)) ** 2, starts)
    freedom = np.maximum(sizes - 1, 1)
    # Wilson and Hilferty's approximation of a chi-squared quantile, over its degrees of freedom.
    tolerance = (1 - 2 / (9 * freedom) + TOLERATED_QUANTILE * np.sqrt(2 / (9 * freedom))) ** 3
    return np.maximum(squares.mean(1) / freedom - tolerance * OWN_SPREAD**2, 0)


@dataclass(frozen=True)
class Tally:
    """Sums over clips scored by one head. A clip's weight is 1 / its half-width squared."""

    clips: int
    sums: Floats  # 3 x traits: of weights, of weighted scores, of weighted half-widths

    @classmethod
    def empty(cls) -> "Tally":
        return cls(0, np.zeros((3, len(TRAITS))))

    @classmethod
    def of(cls, head: Head, reading: Reading | Features) -> "Tally":
        return cls(1, _terms(*head.estimate(reading)))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.clips + other.clips, self.sums + other.sums)

    def __sub__(self, other: "Tally") -> "Tally":
        if other.clips > self.clips:
            raise ValueError("A tally can't lose more clips than it has.")
        if other.clips == self.clips:
            return Tally.empty()
        return Tally(self.clips - other.clips, self.sums - other.sums)

    def profile(self, head: Head) -> dict[str, TraitScore]:
        if not self.clips:
            raise ValueError("A profile needs at least one clip.")
        return head.describe(*_pool(self.sums, head.shared_error))

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "clips": self.clips, "sums": self.sums.tolist()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Tally":
        check_format(data, "profile")
        return cls(data["clips"], np.array(data["sums"]))


class ProfileClip(Stored):
    """What a scored clip keeps, so that it can count in any domain and under any later model."""

    noun = "profile clip"

    model_id: str
    label_set: str | None  # None if the scores are a domain's, and so fit no other domain
    scores: list[float]  # the base model's
    half_widths: list[float]
    embedding: list[float] | None = None
    head: str | None = None  # the fingerprint of the head that scored it
    result: list[float] | None = None  # the scores that this head gave
    file: str | None = None  # clips that share one, such as a hash of the video, count once
    runtime: str | None = None  # what ran the encoders, if the caller records it

    @classmethod
    def of(
        cls,
        reading: Reading | Features,
        bundle: Bundle,
        head: Head | None = None,
        *,
        keep_embedding: bool = False,
        file: str | None = None,
    ) -> "ProfileClip":
        """A clip that `bundle` has read, and that `head` has scored."""
        check_model(bundle.id, reading.model_id, "The clip")
        head = head if head and head.weights is not None else None
        return cls(
            model_id=bundle.id,
            label_set=bundle.manifest.label_set,
            scores=reading.scores.tolist(),
            half_widths=reading.half_widths.tolist(),
            embedding=reading.embedding.tolist() if keep_embedding else None,
            head=head.fingerprint if head else None,
            result=head.estimate(reading)[0].tolist() if head else None,
            file=file,
        )


@dataclass(frozen=True)
class Profile:
    traits: dict[str, TraitScore]
    vector: list[float]  # see `core.vector`; shrunk toward zero where clips are few or thin
    clips: int
    other_model_clips: int  # of those, how many another base model read
    estimated_clips: int  # how many this head could not score exactly


@dataclass(frozen=True)
class ProfileTable:
    """Many people's profiles as arrays, with a row for each person."""

    scores: Floats  # x traits
    half_widths: Floats
    vectors: Floats
    other_model_clips: list[int]
    estimated_clips: list[int]


class Basis(IntEnum):
    """What a clip's scores under a head are found from, the best first."""

    RESULT = 0  # this head scored the clip
    EMBEDDING = 1  # the clip kept its embedding, so this head can score it exactly
    SCORES = 2  # the base scores alone
    OTHER_MODEL = 3  # another base model's scores
    EARLIER_RESULT = 4  # a domain's scores, stored without the base scores


class Profiler:
    """Makes profiles under one head. Building it costs more than using it, so keep it.

    `bundle` is the head's base model, of which only the manifest is read.
    """

    def __init__(self, head: Head, bundle: Bundle) -> None:
        check_model(bundle.id, head.model_id, "The head's domain")
        self.head = head.with_labels(bundle)
        self._fingerprint, self.label_set = head.fingerprint, bundle.manifest.label_set
        self._whole_clip = head.widths(bundle.half_widths)[BIG_FIVE]
        self._weights = (
            np.zeros((EMBEDDING.start, len(TRAITS))) if head.weights is None else head.weights
        )
        population = Distribution.typical(bundle, len(self._weights[EMBEDDING]))
        self._scores_only: ScoresOnly = head.scores_only or population.scores_only(self._weights)
        covariance = head.score_covariance
        if covariance is None:
            covariance = population.score_covariance(self._weights[:, BIG_FIVE])
        # Scores found without an embedding depend on perceived gender in another direction, so
        # they need a projection of their own.
        self._space, self._scores_only_space = (
            VectorSpace.of(bundle, head.quantiles, covariance, weights)
            for weights in (self._weights, self._scores_only.weights)
        )

    def counts(self, clip: ProfileClip) -> bool:
        """Whether the clip is on this head's scale. Models trained on other labels don't pool."""
        return clip.label_set in (None, self.label_set)

    def profile(self, clips: Iterable[ProfileClip]) -> Profile | None:
        """The profile from those of one person's clips that count, or None if none does."""
        return self.profiles([clips])[0]

    def profiles(self, people: Iterable[Iterable[ProfileClip]]) -> list[Profile | None]:
        """`profile` for each person, at a small part of its cost."""
        counted = [self.counted(clips) for clips in people]
        if not (known := [clips for clips in counted if clips]):
            return [None] * len(counted)
        table = self.table(known)
        traits = self.head.describe_many(table.scores, table.half_widths)
        counts = map(len, known), table.other_model_clips, table.estimated_clips
        found = map(Profile, traits, table.vectors.tolist(), *counts)
        return [next(found) if clips else None for clips in counted]

    def embedding(self, counted: Sequence[ProfileClip]) -> Floats | None:
        """The mean over those of a person's `counted` clips that kept one of this base model's."""
        kept = [c.embedding for c in counted if c.embedding and c.model_id == self.head.model_id]
        return np.mean(kept, axis=0) if kept else None

    def counted(self, clips: Iterable[ProfileClip]) -> list[ProfileClip]:
        """Those of one person's clips that count, with each file once, by its best record."""
        files: dict[str | int, ProfileClip] = {}
        for index, clip in enumerate(sorted(filter(self.counts, clips), key=self._rank)):
            files.setdefault(clip.file or index, clip)
        return list(files.values())

    def table(self, people: Sequence[Sequence[ProfileClip]]) -> ProfileTable:
        """From each person's `counted` clips, of which they must have one or more."""
        clips, sizes = list(chain(*people)), np.array([len(own) for own in people])
        starts = np.cumsum(sizes) - sizes
        bases = np.array([self._basis(clip) for clip in clips])
        terms = _terms(*self._score(clips, bases))
        sums = np.add.reduceat(terms, starts, axis=1)
        means, half_widths = _pool(sums, self.head.shared_error)

        # Clips that disagree may not all show this person, and more of them don't settle which do.
        doubt = NORMAL_QUANTILE * np.sqrt(_disagreement(clips, sizes))[:, None]
        half_widths = np.hypot(half_widths, doubt * sums[2] / sums[0])

        # Scoring without the embedding makes much the same error on all of one person's clips, so
        # that error does not shrink with their number.
        blind = (bases == Basis.SCORES) | (bases == Basis.OTHER_MODEL)
        blind_share = np.add.reduceat(terms[0] * blind[:, None], starts) / sums[0]
        half_widths = np.hypot(half_widths, blind_share * self._scores_only.lost)

        five = means[:, BIG_FIVE]
        whole_clips = (sums[0][:, BIG_FIVE] * self._whole_clip**2).mean(1, keepdims=True)
        exact, rough = self._space.vectors(five), self._scores_only_space.vectors(five)
        vectors = exact + blind_share[:, BIG_FIVE].mean(1, keepdims=True) * (rough - exact)
        vectors *= whole_clips / (whole_clips + PRIOR_CLIPS)
        other_model = [clip.model_id != self.head.model_id for clip in clips]
        estimated = (bases == Basis.EARLIER_RESULT) | (blind & self._scores_only.lost.any())
        counts = np.add.reduceat([other_model, estimated], starts, axis=1, dtype=int)
        return ProfileTable(means, half_widths, vectors, *counts.tolist())

    def _rank(self, clip: ProfileClip) -> tuple[bool, Basis]:
        return not (clip.embedding and clip.model_id == self.head.model_id), self._basis(clip)

    def _basis(self, clip: ProfileClip) -> Basis:
        if clip.label_set is None:
            return Basis.EARLIER_RESULT
        if clip.model_id != self.head.model_id:
            return Basis.OTHER_MODEL
        if clip.head == self._fingerprint:
            return Basis.RESULT
        return Basis.EMBEDDING if clip.embedding and self.head.weights is not None else Basis.SCORES

    def _score(self, clips: Sequence[ProfileClip], bases: Floats) -> tuple[Floats, Floats]:
        """Each clip's scores and half-widths in the head's domain."""
        kept = np.array([clip.scores for clip in clips])
        scores = corrected(design(kept, kept[:, :0]), self._scores_only.weights)
        for index in np.flatnonzero(bases == Basis.RESULT).tolist():
            scores[index] = clips[index].result
        if rows := np.flatnonzero(bases == Basis.EMBEDDING).tolist():
            embeddings = np.array([clips[index].embedding for index in rows])
            scores[rows] = corrected(design(kept[rows], embeddings), self._weights)
        half_widths = np.array([clip.half_widths for clip in clips])
        widths, as_given = self.head.widths(half_widths), bases == Basis.EARLIER_RESULT
        scores[as_given, BIG_FIVE] = kept[as_given]
        widths[as_given, BIG_FIVE] = half_widths[as_given]
        return scores, widths
