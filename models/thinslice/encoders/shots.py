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
SAME_SETTING = 0.12  # how far the cells' colours may differ on average, over their mean


class Shot:
    """Holds what the encoders made of its first portrait, for as long as it is referred to."""

    def __init__(self, first: Portrait) -> None:
        self.first = first
        self._made: dict[object, Any] = {}
        self._making = threading.Lock()

    def goes_on_in(self, portrait: Portrait) -> bool:
        one, other = _colours(self.first), _colours(portrait)
        return bool(np.abs(one - other).mean() < SAME_SETTING)

    def once(self, key: object, make: Callable[[], T]) -> T:
        with self._making:
            if key not in self._made:
                self._made[key] = make()
            return self._made[key]


def shots_of(portraits: Sequence[Portrait], earlier: Sequence[Shot] = ()) -> list[Shot]:
    """The shot of each of a window's portraits, after those whose shots were `earlier`."""
    shots = list(earlier)
    for portrait in portraits:
        going_on = (shot for shot in reversed(shots) if shot.goes_on_in(portrait))
        shots.append(next(going_on, None) or Shot(portrait))
    return shots[len(earlier) :]


def _colours(portrait: Portrait) -> Floats:
    scene = Image.fromarray(np.asarray(portrait.views.scene))
    cells = np.asarray(scene.resize(CELLS, Image.Resampling.BOX), float)
    return cells / (cells.mean() + 1)
