"""Tracklets joined into people, across cuts. Face descriptors never leave the decoder's process."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from thinslice.core.traits import Floats
from thinslice.faces import liveness
from thinslice.faces.candidate import Candidate
from thinslice.faces.mouths import CELLS, KINDS, STEP
from thinslice.faces.options import FaceOptions
from thinslice.faces.tracklet import Sighting, Tracklet


class Person:
    """Everything that is seen of one person in a clip of `count` steps."""

    def __init__(self, tracklets: Sequence[Tracklet], count: int, options: FaceOptions) -> None:
        self.tracklets, self._count, self._options = tracklets, count, options
        pairs = (pair for each in tracklets for pair in each.sightings.items())
        self.sightings: dict[int, Sighting] = dict(sorted(pairs, key=lambda pair: pair[0]))

    def series(self, name: str, *shape: int) -> Floats:
        """One of the sightings' attributes for each step; NaN where it is unknown."""
        values = np.full((self._count, *shape), np.nan, np.float32)
        for step, sighting in self.sightings.items():
            if (value := getattr(sighting, name)) is not None:
                values[step] = value
        return values

    @cached_property
    def life(self) -> liveness.Life:
        return liveness.judge(self.series("change", liveness.CHANGES), self._options)

    @cached_property
    def candidate(self) -> Candidate:
        mouth, boxes = self.series("mouth", KINDS, CELLS), self.series("box", 4)
        chips = max(1, np.isfinite(mouth[:, 0, 0]).sum())
        mouth[self.life.frozen] = np.nan
        seen = self.sightings.values()
        return Candidate(
            mouth,
            np.isfinite(boxes[:, 0]),
            float(np.median([each.face.size for each in seen])),
            float(np.median([each.face.size * each.height for each in seen])),
            float(np.nanmedian(boxes[:, 0] + boxes[:, 2]) / 2),
            self.life.living,
            np.sum([each.chip_sum for each in self.tracklets], axis=0) / chips,
        )


def people_of(tracklets: Sequence[Tracklet], count: int, options: FaceOptions) -> list[Person]:
    """Each tracklet, from the longest down, joins the person whom it is most like among those who
    are never seen at the same time as it. Only the most prominent people are kept."""
    groups: list[tuple[list[Tracklet], set[int]]] = []
    for tracklet in sorted(tracklets, key=lambda each: -len(each.sightings)):
        distances = {
            index: min(_distance(tracklet, each, options) for each in members)
            for index, (members, steps) in enumerate(groups)
            if steps.isdisjoint(tracklet.sightings)
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is None or distances[nearest] > options.same_person:
            groups.append(([tracklet], set(tracklet.sightings)))
        else:
            groups[nearest][0].append(tracklet)
            groups[nearest][1].update(tracklet.sightings)
    people = [Person(members, count, options) for members, _ in groups]
    people.sort(key=lambda person: -sum(each.face.size for each in person.sightings.values()))
    least = min(options.glimpse / STEP, len(people[0].sightings) / 5) if people else 0
    return [each for each in people if len(each.sightings) >= least][: options.most_faces]


def _distance(one: Tracklet, other: Tracklet, options: FaceOptions) -> float:
    follows = one.successor is other or other.successor is one
    return float(np.linalg.norm(one.descriptor - other.descriptor)) - follows * options.same_place
