"""How a mouth moves, twelve and a half times a second."""

import numpy as np

from thinslice.core.traits import Floats

STEP = 0.08  # seconds
KINDS, CELLS = 4, 27  # of features, and of each kind


def steps(duration: float) -> Floats:
    """The time of each. The shortest clip has one."""
    return np.arange(STEP / 2, max(duration, STEP), STEP)


def step_at(time: float, count: int) -> int:
    """Which of a clip's `count` steps is nearest."""
    return max(0, min(int(time / STEP), count - 1))


def mouth_features(before: Floats, after: Floats) -> Floats:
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
