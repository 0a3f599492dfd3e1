"""What is known of each person in a clip when it is decided who speaks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats


@dataclass(frozen=True, eq=False)
class Candidate:
    mouth: Floats  # its movements in each of the mouths' steps; NaN where they are unknown
    seen: NDArray[np.bool_]  # for each step, whether the face is in the picture
    size: float  # in frame heights
    pixels: float  # the same size, in the file's pixels
    across: float  # where the face's centre is, as a share of the frame's width
    living: bool
    chip: Floats  # the mean of the grey, aligned cuts of the face that gave `mouth`

    @property
    def prominence(self) -> float:
        return self.size * float(self.seen.sum())
