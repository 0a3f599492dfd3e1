"""How each person's mouth moves, twelve and a half times a second."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Generic, TypeVar

import numpy as np

from thinslice.core.traits import Floats
from thinslice.faces.detect import Face
from thinslice.faces.motion import NOSE_ROW, Pose, align, correlation, cut_patch, smooth
from thinslice.media.picture import Grey
from thinslice.media.survey import Progress

STEP = 0.08  # seconds
FURTHEST = 4.0  # seconds for which a face is tracked from a frame in which it was found
SAME_SHOT = 0.6  # the least correlation of a face's surroundings from one step to the next
KINDS, CELLS = 4, 27  # of features, and of each kind

Who = TypeVar("Who")


def steps(duration: float) -> Floats:
    return np.arange(STEP / 2, duration, STEP)


class _Track:
    """A face, from the step in which it was found, in one direction."""

    def __init__(self, face: Face, step: int, frame: Grey) -> None:
        self.step = self._found_at = step
        self._face, self._patch, self._pose = face, cut_patch(frame, face), Pose()
        self._chip = self._pose.chip(smooth(self._patch))

    def move(self, step: int, frame: Grey | None) -> tuple[Floats, Floats] | None:
        """Its chips in the earlier and the later of the last step and this one. None if the face
        is lost, or the shot is cut."""
        if not frame or abs(step - self._found_at) * STEP > FURTHEST:
            return None
        patch = cut_patch(frame, self._face)
        if correlation(self._patch, patch) < SAME_SHOT:
            return None
        if not (fit := align(self._chip, smooth(patch), self._pose, NOSE_ROW)):
            return None
        chips = (self._chip, fit[1]) if step > self.step else (fit[1], self._chip)
        self.step, self._patch, (self._pose, self._chip) = step, patch, fit
        return chips


class Mouths(Generic[Who]):
    """Tracks each face forward and back from the looks at which it was found. It keeps only the
    frames since the last look."""

    def __init__(self, count: int, progress: Progress) -> None:
        self._count, self._progress = count, progress
        self._features: dict[Who, Floats] = {}
        self._tracks: dict[Who, _Track] = {}
        self._frames: dict[int, Grey | None] = {}  # by step

    def has(self, person: Who) -> bool:
        return person in self._features

    def of(self, person: Who) -> Floats:
        """What changed in each step; NaN where they are not seen."""
        if person not in self._features:
            self._features[person] = np.full((self._count, KINDS, CELLS), np.nan, np.float32)
        return self._features[person]

    def follow(self, frames: Sequence[Grey | None], time: float, faces: Mapping[Who, Face]) -> None:
        """`frames` are those of the next steps, up to about `time`, when `faces` were found."""
        self._frames.update(enumerate(frames, max(self._frames, default=-1) + 1))
        if not self._frames:
            return
        # Never the step before, since a look is often at the first frame of a shot.
        first, now = min(self._frames), min(math.ceil(time / STEP - 0.5), max(self._frames))
        for person, track in list(self._tracks.items()):
            # A track drifts, so each look answers for the half that is nearer to it.
            if not self._run(person, track, (first + now) // 2 if person in faces else now):
                del self._tracks[person]
        for person, face in faces.items():
            if frame := self._frames[now]:
                before = self._tracks.get(person)
                self._tracks[person] = track = _Track(face, now, frame)
                self._run(person, copy(track), before.step if before else first)
        self._frames = {step: frame for step, frame in self._frames.items() if step >= now}

    def _run(self, person: Who, track: _Track, last: int) -> bool:
        """Whether the track gets to that step."""
        way, later, pairs = 1 if last > track.step else -1, [], []
        for step in range(track.step + way, last + way, way):
            self._progress()
            if not (chips := track.move(step, self._frames[step])):
                break
            later.append(max(step, step - way))
            pairs.append(chips)
        features = self.of(person)
        if pairs:
            features[later] = _features(*np.stack(pairs, 1))
        return track.step == last


def _features(before: Floats, after: Floats) -> Floats:
    """For each pair of chips, on a grid over the mouth and chin that is folded about its middle:
    optical flow downward and outward, the change of brightness, and how much changed."""
    mean, change = (before + after) / 2, after - before
    contrast = mean[:, 6:42, 6:30].std((1, 2), keepdims=True) + 2
    change = (change - change[:, :24, 6:30].mean((1, 2), keepdims=True)) / contrast
    slopes = np.gradient(mean / contrast, axis=(1, 2))
    down, across, change = (each[:, 21:48, 6:30] for each in (*slopes, change))
    maps = np.stack([change * down, down**2, change * across, across**2, change, change**2])
    cells = maps.reshape(6, -1, 9, 3, 24).sum(3).reshape(6, -1, 9, 6, 4) @ np.full(4, 1 / 12, "f")
    flows = -cells[[0, 2]] / (cells[[1, 3]] + 0.02)
    kinds = np.concatenate([flows, cells[4:]]).swapaxes(0, 1)
    folded = kinds[..., :3] + kinds[..., :2:-1] * np.array([1, -1, 1, 1], np.float32)[:, None, None]
    folded[:, 3] = np.log(folded[:, 3] + 0.01)
    return folded.reshape(-1, KINDS, CELLS)
