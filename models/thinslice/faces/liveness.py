"""Whether a face lives, or is a photo or a drawing; and when a living one's picture is frozen.

However a picture is panned, zoomed or faded, one frame of it is a blend of the frames before and
after it, slightly warped. What is left is the noise of compression, which is much the same all over
the face. A blink or a word leaves more at the eyes or the mouth than at the brow and the cheeks.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats
from thinslice.faces.motion import COLUMNS, ROWS, slopes
from thinslice.faces.mouths import STEP
from thinslice.faces.options import FaceOptions

CHANGES = 4  # see `changes`
LAG = 2  # steps, so that a blink falls between the two chips that are blended


class Life(NamedTuple):
    living: bool
    frozen: NDArray[np.bool_]  # for each step; never in a face that doesn't live


def changes(chips: Floats) -> Floats:
    """For each of a run's chips but the first: what no blend explains at the eyes, at the mouth and
    elsewhere, and how far it is from the chip before. All are in pixels by which its edges would
    have to move."""
    own = np.arange(1, len(chips))
    now, (across, down) = chips[1:], slopes(chips[1:])
    before, after = chips[(own - LAG).clip(0)], chips[(own + LAG).clip(0, len(chips) - 1)]
    warps = [each * by for each in (across, down) for by in (1, COLUMNS, ROWS)]
    basis = _cells(np.stack([before, after, np.ones_like(now), *warps], 1)).astype(float)
    basis, target = basis.reshape(len(now), 9, -1), _cells(now).reshape(len(now), -1, 1)
    weights = np.linalg.solve(basis @ basis.mT + 0.01 * np.eye(9), basis @ target)
    left = (target - basis.mT @ weights).reshape(len(now), 20, 14)
    parts = left[:, 2:6, 1:13], left[:, 11:18, 3:11], left[:, [0, 1, 7, 8, 9, 10]]
    sharpness = _size(np.hypot(across, down)[:, 6:42, 6:30]) + 0.3
    return np.stack([*map(_size, parts), _size(now - chips[:-1])], 1) / sharpness[:, None]


def judge(changed: Floats, options: FaceOptions) -> Life:
    """`changed` has the `changes` of each step, and NaN where they are unknown. A face that is
    seen too briefly to tell has the benefit of the doubt."""
    eyes, mouth, elsewhere, step = changed.T
    known, most = np.isfinite(step), np.maximum(eyes, mouth)
    noise = np.maximum(options.noise_ratio * elsewhere, options.fade_share * step)
    expressive = most - noise > options.expression
    # The median passes over key frames, at which even a frozen picture flickers. It also passes
    # over the few new frames of a slow video, but those show expressions.
    calm = cv2.medianBlur(np.where(known, step, 1)[:, None], 5) < options.frozen_change
    calm[expressive] = False
    span = np.ones((round(options.frozen_seconds / STEP) | 1, 1), np.uint8)
    frozen = cv2.morphologyEx(calm.astype(np.uint8), cv2.MORPH_OPEN, span, borderValue=0)[:, 0] > 0
    living = bool(
        known.sum() * STEP < options.shortest_judged
        or expressive.sum() >= max(2, options.expression_share * np.sum(known & ~frozen))
        or np.median(most[known]) > options.restless
    )
    return Life(living, frozen & living)


def _cells(chips: Floats) -> Floats:
    """The face itself, at half the resolution."""
    rows = chips[..., 4:44:2, 4:32] + chips[..., 5:44:2, 4:32]
    return (rows[..., ::2] + rows[..., 1::2]) / 4


def _size(values: Floats) -> Floats:
    return np.sqrt(np.mean(values**2, axis=(1, 2)))
