"""90% intervals: conformal half-widths for each pattern of modalities."""

import math
from collections.abc import Iterable, Mapping
from itertools import compress, product

import numpy as np

from thinslice.core.traits import COVERAGE, MODALITIES, Floats

# Each combination of present and missing modalities. A pattern comes after all its supersets.
PATTERNS = tuple(product((True, False), repeat=len(MODALITIES)))
LEAST_WIDENING = 1.005


def pattern_name(used: Iterable[bool]) -> str:
    return "+".join(compress(MODALITIES, used)) or "none"


def conformal(errors: Floats) -> Floats:
    """For each column, the error that 90% of new clips stay within. NaN is unlabelled."""
    widths = []
    for column in np.abs(errors).T:
        known = np.sort(column[~np.isnan(column)])
        rank = math.ceil((len(known) + 1) * COVERAGE)
        widths.append(known[rank - 1] if rank <= len(known) else 1.0)
    return np.array(widths)


def calibrate(errors: Floats) -> dict[str, list[float]]:
    """Half-widths from held-out errors, which are clips x PATTERNS x traits.

    A pattern is always made wider than every pattern that has more modalities.
    """
    widths: dict[tuple[bool, ...], Floats] = {}
    for index, pattern in enumerate(PATTERNS):
        fuller = [
            LEAST_WIDENING * width
            for other, width in widths.items()
            if all(has or not needs for has, needs in zip(other, pattern, strict=True))
        ]
        widths[pattern] = np.max([conformal(errors[:, index]), *fuller], axis=0)
    return {pattern_name(pattern): width.round(5).tolist() for pattern, width in widths.items()}


def half_widths(table: Mapping[str, list[float]], shares: Iterable[float]) -> Floats:
    """A clip's half-widths. `shares` says how much of each modality it has, from 0 to 1.

    Shares of 0 and 1 give that pattern's own width. Other shares mix the patterns' variances, as
    if each modality were present with that probability.
    """
    odds = np.array(list(shares), float)
    chances = np.where(PATTERNS, odds, 1 - odds).prod(1)
    return np.sqrt(chances @ np.square([table[pattern_name(pattern)] for pattern in PATTERNS]))
