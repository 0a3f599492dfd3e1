"""The names, and their order in every array, that all of thinslice shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")
BIG_FIVE = slice(len(TRAITS))  # of an array in which a domain's own traits follow them
FAVOUR = np.array([1, 1, 1, 1, -1])  # the direction of the better impression, for each trait
MODALITIES = ("face", "scene", "voice", "words")
PICTURED = ("face", "scene")
COVERAGE = 0.9
UNITS = 70  # the most words in one window

Floats = NDArray[np.floating[Any]]
Pixels = NDArray[np.uint8]  # height x width x RGB
