"""Whether the whole pipeline gave an odd file what its name promises."""

from dataclasses import dataclass

import numpy as np

from harness.media import odd
from thinslice.core.errors import InputError

UNUSED = {"no_speech": ("words", "voice"), "not_english": ("words",), "no_face": ("face", "scene")}
WORD_SECONDS = 0.08


@dataclass(frozen=True)
class Verdict:
    faults: list[str]
    distance: float | None = None  # mean absolute difference from the original's scores


def judge(pipeline, path, original):
    expected = path.name.split("-")[0]
    try:
        reading = pipeline.read(path)
    except InputError as error:
        right = expected == "refuse" and error.code == odd.code_of(path.name)
        return Verdict([] if right else [f"refused as {error.code}"])
    if expected == "refuse":
        return Verdict(["scored"])
    distance = float(np.abs(reading.scores - original.scores).mean())
    if expected == "warn":
        return Verdict(list(_warning_faults(odd.code_of(path.name), reading, original)), distance)
    faults = list(_ordinary_faults(path.name, reading, original))
    if distance > odd.DISTANCES[expected]:
        faults.append(f"distance {distance:.3f}")
    return Verdict(faults, distance)


def _codes(reading):
    return {notice.code for notice in reading.warnings}


def _warning_faults(code, reading, original):
    if code not in _codes(reading):
        yield f"no {code} warning"
    for modality in UNUSED.get(code, ()):
        if reading.used[modality]:
            yield f"{modality} used"
    if code != "multiple_faces" and not reading.half_widths.mean() > original.half_widths.mean():
        yield "interval no wider"
    if code == "no_speech" and reading.words:
        yield "invented words"
    if code == "no_face" and reading.faces:
        yield "invented faces"


def _ordinary_faults(name, reading, original):
    if new := _codes(reading) - _codes(original):
        yield f"warned {sorted(new)}"
    if reading.used != original.used:
        yield f"used {reading.used}"
    if not original.words:
        return
    shift = odd.shift_of(name) - (reading.speaker.sound_delay if reading.speaker else 0)
    for half in np.array_split(np.array(original.words, object), 2):
        errors = [
            min(abs(again.start - word.start - shift) for again in same)
            for word in half
            if (same := [again for again in reading.words if again.text == word.text])
        ]
        if not errors or np.median(errors) > WORD_SECONDS:
            yield "words off the picture's timeline"
