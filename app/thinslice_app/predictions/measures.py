"""The named measures of a prediction's windows."""

from typing import Any

from pydantic import BaseModel, Field


def _measure(description: str) -> Any:
    return Field(default=None, description=description)


class Measures(BaseModel):
    """One window of the clip, measured on the scored person's own speech and face. A measure is
    null if the window holds nothing to take it from. The scores don't depend on them."""

    start: float = Field(description="Seconds on the picture's timeline.")
    end: float
    speech_seconds: float | None = _measure("How long they speak, with pauses of up to 2 seconds.")
    words_per_minute: float | None = _measure("Recognised words in each minute of that time.")
    loudness_peaks_per_second: float | None = _measure("About the syllables in each second.")
    pauses_per_minute: float | None = _measure("Stretches of over 0.3 seconds with no voicing.")
    pitch_hz: float | None = _measure("The median fundamental frequency.")
    pitch_range_semitones: float | None = _measure("From its 20th to its 80th percentile.")
    loudness_variation: float | None = _measure("The standard deviation of loudness over its mean.")
    voiced_share: float | None = _measure("The share of the speech that has a pitch.")
    face_share: float | None = _measure("The share of the window in which the face is measured.")
    face_size: float | None = _measure("The face's median height, in frame heights.")
    facing_share: float | None = _measure("The share of that time in which it faces the camera.")
    head_speed: float | None = _measure("The head's mean speed, in face heights a second.")
    head_roll_spread: float | None = _measure("The standard deviation of its tilt, in degrees.")


NAMES = tuple(name for name in Measures.model_fields if name not in ("start", "end"))
