"""The same measures from a table of eGeMAPS features, and the map from ours to that table's."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from thinslice.core.traits import Floats

MEASURES = ("peak_rate", "steepness", "pause_spread", "high_pitch", "flux", "timbre_spread")
COLUMNS = (*MEASURES, "timbre_oddness")
SCALE_FILE = Path(__file__).with_name("egemaps.json")  # written by benchmarks.prosody
REACH = 3.0  # standard deviations from the table's mean, past which a value is cut off


@dataclass(frozen=True)
class EgemapsScale:
    """For each measure, a straight line from our value to the table's."""

    slope: Floats
    intercept: Floats
    mean: Floats  # of the table
    deviation: Floats

    @staticmethod
    @cache
    def load() -> "EgemapsScale":
        stored = json.loads(SCALE_FILE.read_text(encoding="utf-8"))
        return EgemapsScale(**{name: np.array(values) for name, values in stored.items()})

    def apply(self, measures: Floats) -> Floats:
        return self.standardise(self.slope * measures + self.intercept)

    def standardise(self, measures: Floats) -> Floats:
        """The table's `MEASURES` as `COLUMNS`, each with a mean near 0 and a deviation near 1."""
        values = ((measures - self.mean) / self.deviation).clip(-REACH, REACH)
        # A timbre that ranges unusually much is rated as low as one that ranges little.
        oddness = (values[..., -1:] ** 2 - 1) / 2**0.5
        return np.concatenate([values, oddness.clip(max=REACH)], axis=-1)


def pause_spread(deviation: float) -> float:
    """From the deviation of the unvoiced stretches' seconds, which one long pause can rule."""
    return float(np.log(deviation + 0.2))


def from_table(row: Mapping[str, str]) -> tuple[float, ...]:
    """From a line of eGeMAPSv02 functionals, what `Prosody` gives with `scale = "egemaps"`."""
    return tuple(EgemapsScale.load().standardise(read_measures(row)).tolist())


def read_measures(row: Mapping[str, str]) -> Floats:
    """Whatever follows the recording's gain is divided by something that does."""

    def value(name: str) -> float:
        return float(row[name])

    def deviation(name: str) -> float:
        return abs(value(f"{name}_stddevNorm") * value(f"{name}_amean"))

    slopes = value("loudness_sma3_meanRisingSlope") * value("loudness_sma3_meanFallingSlope")
    flux = 20 * np.log10(max(value("spectralFlux_sma3_amean"), 1e-6))
    return np.array(
        [
            value("loudnessPeaksPerSec"),
            abs(slopes) ** 0.5 / max(value("loudness_sma3_amean"), 1e-6),
            pause_spread(value("StddevUnvoicedSegmentLength")),
            value("F0semitoneFrom27.5Hz_sma3nz_percentile80.0"),
            flux - value("equivalentSoundLevel_dBp"),
            np.cbrt(np.prod([deviation(f"mfcc{number}_sma3") for number in (2, 3, 4)])),
        ]
    )
