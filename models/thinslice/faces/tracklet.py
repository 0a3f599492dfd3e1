"""One face, followed from step to step within one shot."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

from thinslice.core.features import Views
from thinslice.core.reading import Box
from thinslice.core.traits import Floats
from thinslice.faces.detector import recognition_chip
from thinslice.faces.face import Face
from thinslice.faces.liveness import changes
from thinslice.faces.motion import (
    CHIP_HEIGHT,
    CHIP_WIDTH,
    FACE_PIXELS,
    NOSE_ROW,
    Patch,
    Pose,
    align,
    correlation,
)
from thinslice.faces.mouths import STEP, mouth_features
from thinslice.faces.networks import face_descriptor
from thinslice.faces.options import FaceOptions
from thinslice.faces.search import locate, surroundings
from thinslice.media.picture import Frame


@dataclass(slots=True)
class Sighting:
    """A face at one step. What compares it with earlier steps is None where there were none."""

    face: Face
    aspect: float  # the frame's width over its height
    height: int  # the frame's, in pixels
    moved: float | None = None  # face sizes since the step before
    sharpness: float | None = None
    mouth: Floats | None = None  # see `mouth_features`
    change: Floats | None = None  # see `liveness.changes`
    views: Views | None = None  # only at the steps that the model has been given

    @property
    def box(self) -> Box:
        left, top, right, bottom = self.face.box
        return max(0, left / self.aspect), max(0, top), min(1, right / self.aspect), min(1, bottom)

    @property
    def yaw(self) -> float:
        return self.face.yaw


class Tracklet:
    """Each step's chip is aligned with the last one's. That drifts, so the detector and the
    landmarks place the face anew now and then; the steps between two such placings are a run."""

    def __init__(self, step: int, frame: Frame, face: Face, options: FaceOptions) -> None:
        self.sightings: dict[int, Sighting] = {}  # by step, in order
        self.successor: Tracklet | None = None  # the next one to begin where this one was lost
        self.chip_sum = np.zeros((CHIP_HEIGHT, CHIP_WIDTH), np.float32)
        self._options, self._chips = options, list[Floats]()
        self._clarity = -math.inf
        self._descriptor: Floats | None = None
        self._pose: Pose
        self._confirm(step, frame, face)

    @property
    def descriptor(self) -> Floats:
        """Of its most frontal sighting."""
        if self._descriptor is None:
            self._descriptor = face_descriptor(self._clearest)
        return self._descriptor

    def follow(self, step: int, frame: Frame, jolted: bool) -> bool:
        """Whether the face is still there. If the whole picture has `jolted`, as at a cut or with
        a shaking camera, the face must be all but unchanged."""
        options, anchor = self._options, self._anchor
        patch = Patch(frame, replace(self.face, size=anchor.size))
        if not (fit := align(self._chips[-1], patch, self._pose)):
            return False
        pose, chip = fit
        growth = pose.zoom / Pose.of(anchor).zoom
        alike = correlation(self._chips[-1][:NOSE_ROW], chip[:NOSE_ROW])
        is_same = alike >= options.same_face or (
            not jolted and alike >= options.same_head and self._same_head(patch, pose)
        )
        if not is_same or max(abs(growth), 1 / abs(growth)) > options.most_growth:
            return False
        roll = anchor.roll + math.degrees(cmath.phase(growth))
        face = replace(anchor.at(pose.eyes), size=abs(pose.zoom) * FACE_PIXELS, roll=roll)
        self._add(step, frame, face)
        self.sightings[step].moved = abs(pose.eyes - self._pose.eyes) / face.size
        self._patch, self._pose = patch, pose
        self._chips.append(chip)
        if (len(self._chips) - 1) * STEP < options.run_seconds:
            return True
        if found := locate(frame, face, options) or locate(frame, face, options, thorough=True):
            self._confirm(step, frame, found)
        else:
            self._begin_run(step, frame, replace(face, confidence=0.0))
        return (step - self._confirmed) * STEP < options.unconfirmed_seconds

    def resume(self, step: int, frame: Frame, face: Face) -> bool:
        """Whether a face that is found where this one was lost looks enough like it to be it."""
        if alike := self._same_head(Patch(frame, face), Pose(face.eyes, self._pose.zoom)):
            self._confirm(step, frame, face)
        return alike

    def end(self) -> None:
        """If the detector has denied the face since it last confirmed it, those steps go."""
        self._end_run()
        if not self.face.confidence:
            self.sightings = {at: s for at, s in self.sightings.items() if at <= self._confirmed}

    def _same_head(self, patch: Patch, pose: Pose) -> bool:
        alike = correlation(self._patch.head(self._pose), patch.head(pose))
        return alike >= self._options.same_head

    def _confirm(self, step: int, frame: Frame, face: Face) -> None:
        self._begin_run(step, frame, face)
        self._confirmed = step
        if (clarity := face.confidence - 2 * abs(face.yaw)) > self._clarity + 0.1:
            part, origin, height = surroundings(frame, face, 100)
            inside = face.scaled(height).shifted(-origin)
            self._clearest, self._clarity = recognition_chip(part, inside), clarity
            self._descriptor = None

    def _begin_run(self, step: int, frame: Frame, face: Face) -> None:
        self._end_run()
        self._anchor, self._patch, self._pose = face, Patch(frame, face), Pose.of(face)
        self._chips = [self._patch.chip(self._pose)]
        self._add(step, frame, face)

    def _add(self, step: int, frame: Frame, face: Face) -> None:
        self.face, self.step = face, step
        self.sightings.setdefault(step, Sighting(face, frame.aspect, frame.height)).face = face

    def _end_run(self) -> None:
        """Its chips are read together, which takes far less time than one by one."""
        chips, self._chips = np.array(self._chips), []
        if len(chips) < 2:
            return
        self.chip_sum += chips[1:].sum(0)
        faces = chips[1:, 6:42, 6:30]
        detail = sum(np.abs(np.diff(faces, 2, axis)).mean((1, 2)) for axis in (1, 2))
        sharp = detail / (faces.std((1, 2)) + 2)
        read = zip(mouth_features(chips[:-1], chips[1:]), changes(chips), sharp, strict=True)
        for step, (mouth, change, sharpness) in enumerate(read, self.step - len(chips) + 2):
            sighting = self.sightings[step]
            sighting.mouth, sighting.change, sighting.sharpness = mouth, change, float(sharpness)
