"""Portraits that show one setting, which therefore has to be read only once."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from thinslice.core.features import Portrait
from thinslice.core.traits import Floats

T = TypeVar("T")

CELLS = 3, 4


class Shot:
    """Holds what the encoders made of its first portrait, for as long as it is referred to."""

    def __init__(self, first: Portrait) -> None:
        self.first, self.colours = first, _colours(first)
        self._made: dict[object, Any] = {}
        self._making = threading.Lock()

    def once(self, key: object, make: Callable[[], T]) -> T:
        with self._making:
            if key not in self._made:
                self._made[key] = make()
            return self._made[key]


def shots_of(
    portraits: Sequence[Portrait], most_change: float, earlier: Sequence[Shot] = ()
) -> list[Shot]:
    """The shot of each of a window's portraits, after those whose shots were `earlier`.

    A portrait joins the latest shot whose colours differ from its own by under `most_change`.
    """
    shots = list(earlier)
    for portrait in portraits:
        new = Shot(portrait)
        alike = (s for s in reversed(shots) if np.abs(s.colours - new.colours).mean() < most_change)
        shots.append(next(alike, new))
    return shots[len(earlier) :]


def _colours(portrait: Portrait) -> Floats:
    """In `CELLS`, as shares of their mean level."""
    scene = Image.fromarray(np.asarray(portrait.views.scene))
    cells = np.asarray(scene.resize(CELLS, Image.Resampling.BOX), float)
    return cells / (cells.mean() + 1)
