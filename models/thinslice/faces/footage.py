"""What a decoder reports of the person whom it followed."""

from dataclasses import dataclass

import numpy as np

from thinslice.core.errors import Notice
from thinslice.core.features import Portrait
from thinslice.core.reading import Box, FaceSighting, Speaker
from thinslice.core.traits import Floats
from thinslice.faces.mouths import STEP, step_at
from thinslice.media.timeline import Span

STEPS_APART = 3  # of the sightings that a reading lists


@dataclass(frozen=True, eq=False)
class Footage:
    duration: float
    boxes: Floats  # the face's at each step; NaN where it is not seen
    shown: tuple[Span, ...]  # when the face gives evidence: not frozen, nor in another's turn
    portraits: tuple[Portrait, ...]  # at most the recipe's frames for each window
    measures: tuple[dict[str, float], ...]  # of the face and the head, for each window
    speaker: Speaker | None
    heard: tuple[Span, ...] | None  # the parts of the sound that are scored; None if all of it is
    warnings: tuple[Notice, ...]

    @property
    def faces(self) -> tuple[FaceSighting, ...]:
        """Just over four a second, and wherever the face comes or goes."""
        seen = np.pad(np.isfinite(self.boxes[:, 0]), 1)
        due = (np.arange(len(self.boxes)) % STEPS_APART == 0) | ~seen[:-2] | ~seen[2:]
        times = (round((step + 0.5) * STEP, 2) for step in np.flatnonzero(due).tolist())
        return tuple(FaceSighting(time, box) for time in times if (box := self.box_at(time)))

    def box_at(self, time: float) -> Box | None:
        left, top, right, bottom = self.boxes[step_at(time, len(self.boxes))].tolist()
        return None if np.isnan(left) else (left, top, right, bottom)
