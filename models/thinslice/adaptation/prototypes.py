"""The training rows in a form that can ship: averages of many people, with their spread."""

from dataclasses import dataclass

import numpy as np

from thinslice.adaptation.shots import Indices, Shots
from thinslice.adaptation.topics import MIN_PEOPLE
from thinslice.core.head import EMBEDDING
from thinslice.core.traits import Floats

MOST = 512


@dataclass(frozen=True)
class Prototypes:
    inputs: Floats  # prototypes x inputs
    residuals: Floats  # prototypes x traits
    spreads: Floats  # prototypes x embedding: the standard deviation of the clips averaged
    people: Floats  # how many each averages, all with the same weight

    @classmethod
    def fit(cls, rows: Shots) -> "Prototypes":
        """Group similar people. Fewer than MIN_PEOPLE in all give no prototype."""
        share = 1 / np.bincount(rows.people)[rows.people]
        count = rows.people.max() + 1
        centres = np.zeros((count, rows.inputs[:, EMBEDDING].shape[1]))
        np.add.at(centres, rows.people, share[:, None] * rows.inputs[:, EMBEDDING])
        groups = _halve(centres, np.arange(count), min(count // MIN_PEOPLE, MOST))
        members = np.array([np.isin(rows.people, group) * share / len(group) for group in groups])
        members = members.reshape(len(groups), len(rows))
        inputs = members @ rows.inputs
        variances = members @ rows.inputs[:, EMBEDDING] ** 2 - inputs[:, EMBEDDING] ** 2
        return cls(
            inputs,
            members @ rows.residuals,
            np.sqrt(np.maximum(variances, 0)),
            np.array([len(group) for group in groups], dtype=float),
        )

    def __len__(self) -> int:
        return len(self.people)

    def stand_ins(self) -> tuple[Floats, Indices]:
        """Made-up embeddings, one for each person, and the prototype that each belongs to.

        Averages vary less than single clips, so the two can't be compared directly. Each
        prototype's stand-ins have exactly its mean and spread.
        """
        random = np.random.default_rng(0)
        sizes = np.minimum(self.people, 4 * MIN_PEOPLE).astype(np.intp)
        draws = [random.standard_normal((size, self.spreads.shape[1])) for size in sizes]
        unit = np.concatenate([(draw - draw.mean(0)) / draw.std(0) for draw in draws])
        owners = np.repeat(np.arange(len(self)), sizes)
        return self.inputs[owners, EMBEDDING] + unit * self.spreads[owners], owners


def _halve(points: Floats, members: Indices, parts: int) -> list[Indices]:
    """Split along the widest direction, again and again, into parts of nearly equal size."""
    if parts <= 1:
        return [members] * parts
    centred = points[members] - points[members].mean(0)
    widest = np.linalg.svd(centred, full_matrices=False)[2][0]
    order = members[np.argsort(centred @ widest, kind="stable")]
    left = parts // 2
    cut = len(members) * left // parts
    return _halve(points, order[:cut], left) + _halve(points, order[cut:], parts - left)
