"""The named measures, on sounds whose pitch and pace are known."""

import numpy as np
import pytest

from thinslice.core.features import Utterance, Word
from thinslice.measures import speech_measures, window_measures
from thinslice.media.sound import RATE


def hummed(pitch, gain=1.0):
    """Four syllables a second for 6 s, with the middle second silent but for a little noise."""
    time = np.arange(6 * RATE) / RATE
    tone = sum(np.sin(2 * np.pi * pitch * n * time) / n for n in range(1, 8))
    tone *= np.sin(4 * np.pi * time) ** 2 * (abs(time - 3) > 0.5)
    samples = gain * (tone + np.random.default_rng(0).normal(0, 0.003, len(time)))
    words = tuple(Word("la", at, at + 0.5) for at in np.arange(0, 6, 0.5) if not 2.4 < at < 3.4)
    return Utterance(0, 6, words, samples.astype(np.float32), None, words)


@pytest.mark.parametrize("pitch", [110, 220])
def test_pitch_and_pace_are_measured_at_any_gain(pitch):
    found = speech_measures(hummed(pitch))
    assert found["pitch_hz"] == pytest.approx(pitch, rel=0.02)
    assert found["pitch_range_semitones"] < 0.5
    assert found["words_per_minute"] == pytest.approx(100)
    assert found["loudness_peaks_per_second"] == pytest.approx(20 / 6, rel=0.1)
    assert found["pauses_per_minute"] == pytest.approx(10, rel=0.05)
    assert speech_measures(hummed(pitch, 0.01)) == pytest.approx(found, abs=0.01)


def test_a_window_weighs_its_own_utterances_by_their_length():
    def said(start, seconds, pitch):
        measures = {"speech_seconds": seconds, "pitch_hz": pitch}
        return Utterance(start, start + seconds, (), measures=measures)

    first, second = window_measures(30, [said(0, 2, 100), said(5, 6, 200)], [{}, {"face_size": 1}])
    assert first.values == {"speech_seconds": 8, "pitch_hz": 175}
    assert (second.start, second.values) == (15, {"face_size": 1})
