"""How a clip's windows come together in one score."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from thinslice.core.features import Series
from thinslice.speech.units import Window

# About how much each modality can explain. A window counts for its length times these.
EVIDENCE = torch.tensor([1.0, 1.0, 1.0, 0.2])
ENOUGH_UNITS = 15  # with fewer words, a window's sound counts for less


def filled(windows: Sequence[Window]) -> list[Window]:
    """One clip's windows, each with any stream that it lacks from the nearest one that has it.

    A window that is scored without a modality lies nearer the average, and would drag the clip
    there. All the windows show one person, so another window knows better than the average does.
    """

    def nearest(name: str, span: int) -> Series:
        best = min(windows, key=lambda w: (not len(w.streams[name]), abs(w.span - span)))
        return best.streams[name]

    return [
        replace(w, streams={name: nearest(name, w.span) for name in w.streams}) for w in windows
    ]


def weigh_windows(windows: Sequence[Window], kept: Tensor) -> Tensor:
    """Windows x patterns. `kept` says, for each of those, which modalities are the window's own."""
    speech = torch.tensor([min(1.0, len(window.times) / ENOUGH_UNITS) for window in windows])
    shares = torch.column_stack([torch.ones(len(windows), 2), speech, speech])
    seconds = torch.tensor([window.seconds for window in windows])
    return seconds[:, None] * ((kept * shares[:, None]) @ EVIDENCE + 1e-6)


def mean_by(owner: Tensor, values: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean of the rows that each owner has."""
    zeros = torch.zeros(int(owner.max()) + 1, *values.shape[1:])
    total = zeros.index_add(0, owner, weights.expand_as(values))
    return zeros.index_add(0, owner, values * weights) / total
