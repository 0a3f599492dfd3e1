"""A domain's clips, checked and laid out as arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from thinslice.adaptation.labelling import Judgements
from thinslice.adaptation.shots import Indices, Mask, Shots, sample_weights_of
from thinslice.core.bundle import Bundle
from thinslice.core.clips import Clip
from thinslice.core.errors import InputError
from thinslice.core.formats import check_model
from thinslice.core.head import base_scores, design
from thinslice.core.ratings import Comparison, Rating
from thinslice.core.traits import TRAITS, Floats

HELD_OUT = "test"


@dataclass(frozen=True)
class Rows:
    names: NDArray[np.str_]
    digests: NDArray[np.object_]  # of the videos; None where the caller gave none
    inputs: Floats
    widening: Floats
    identities: NDArray[np.object_]  # for each clip, the set of keys by which its person is known
    people: Indices
    held_out: Mask
    judgements: Judgements

    @classmethod
    def of(
        cls,
        clips: Sequence[Clip],
        ratings: Iterable[Rating] = (),
        comparisons: Iterable[Comparison] = (),
        own_traits: Sequence[str] = (),
    ) -> "Rows":
        """A clip's own `labels` are used for the traits on which `ratings` has none for it."""
        names = [clip.name for clip in clips]
        judgements = Judgements.of(names, (*TRAITS, *own_traits), ratings, comparisons)
        for row, clip in enumerate(clips):
            unrated = np.flatnonzero(np.isnan(judgements.means[row, : len(TRAITS)]))
            judgements.means[row, unrated] = _labels(clip)[unrated]
            judgements.raters[row, unrated] = _raters(clip)[unrated]
        identities = [_identity(clip) for clip in clips]
        return cls(
            np.array(names, dtype=object),
            np.array([clip.sha256 for clip in clips], dtype=object),
            np.array([design(clip.features.scores, clip.features.embedding) for clip in clips]),
            np.array([clip.features.widening for clip in clips]),
            np.array(identities, dtype=object),
            _people(identities),
            np.array([clip.split == HELD_OUT for clip in clips], dtype=bool),
            judgements,
        )

    def __len__(self) -> int:
        return len(self.names)

    def take(self, rows: Mask) -> "Rows":
        """These clips, with only the comparisons between two of them."""
        arrays = {name: each[rows] for name, each in vars(self).items() if name != "judgements"}
        return Rows(**arrays, judgements=self.judgements.take(rows))

    def only(self, traits: Sequence[str]) -> "Rows":
        return replace(self, judgements=self.judgements.only(traits))

    @property
    def traits(self) -> tuple[str, ...]:
        return self.judgements.traits

    @property
    def labelled(self) -> Mask:
        return self.judgements.known.sum(1) > 0

    @property
    def one_each(self) -> Indices:
        """The first clip of each person."""
        return np.unique(self.people, return_index=True)[1]

    def other_than(self, identities: NDArray[np.object_]) -> Mask:
        """The clips that show none of these people, who may be another domain's."""
        keys = frozenset().union(*identities)
        return np.array([keys.isdisjoint(own) for own in self.identities], dtype=bool)

    def sample_weights(self, bundle: Bundle) -> Floats:
        return sample_weights_of(self.people, bundle.shared_error.mean())

    def shots(self, bundle: Bundle, rating_variance: Floats) -> Shots:
        """`rating_variance` is that of one rating about a clip's consensus, for each trait."""
        labels = self.judgements.labels(rating_variance, base_scores(self.inputs, len(self.traits)))
        return Shots.of(
            self.inputs,
            labels.values,
            self.people,
            bundle.shared_error.mean(),
            self.widening,
            labels.variances,
            self.traits,
        )


def is_usable(clip: Clip, bundle: Bundle) -> bool:
    features = clip.features
    check_model(bundle.id, features.model_id, f"The clip {clip.name!r}")
    return bool(np.isfinite(np.r_[features.scores, features.embedding, features.widening]).all())


def _labels(clip: Clip) -> Floats:
    if clip.labels is None:
        return np.full(len(TRAITS), np.nan)
    labels = np.array(clip.labels, dtype=float)
    if labels.shape != (len(TRAITS),) or ((labels < 0) | (labels > 1)).any():
        raise InputError(
            "invalid_labels",
            f"The clip {clip.name!r} needs {len(TRAITS)} labels, each from 0 to 1 or NaN.",
        )
    return labels


def _raters(clip: Clip) -> Floats:
    raters = np.array(clip.raters, dtype=float)
    if raters.shape not in ((), (len(TRAITS),)) or not (raters >= 0).all():
        raise InputError(
            "invalid_labels",
            f"The clip {clip.name!r} needs one number of raters, or one for each trait.",
        )
    return np.maximum(raters, np.ones(len(TRAITS)))


def _identity(clip: Clip) -> frozenset[str | bytes]:
    """Clips show one person if they have the same subject, the same file or the same features."""
    features = clip.features.embedding.astype(float).tobytes()
    return frozenset(filter(None, [features, (clip.sha256 or "").encode(), clip.subject]))


def _people(identities: Sequence[frozenset[str | bytes]]) -> Indices:
    """Number the people, in the order in which they first appear."""
    people = np.arange(len(identities))
    first: dict[str | bytes, int] = {}
    for index, keys in enumerate(identities):
        same = people[[first.setdefault(key, index) for key in keys]]
        people[np.isin(people, [index, *same])] = same.min()
    return np.unique(people, return_inverse=True)[1]
