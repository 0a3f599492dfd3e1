import numpy as np
import pytest
from harness.media import odd
from harness.media.writing import RATE as WRITTEN_RATE
from harness.media.writing import Audio, voice_of, write
from scipy.signal import butter, correlate, sosfiltfilt

from thinslice.core.limits import Limits
from thinslice.media.container import open_file
from thinslice.media.sound import RATE, read_sound, voices
from thinslice.media.survey import survey

GAINS = {
    "near-music-under-speech.mp4": 0.7,
    "same-quiet.mp4": 10 ** (-18 / 20),
    "same-very-quiet.mov": 0.01,
}


def heard(path):
    return read_sound(path, Limits()).samples


@pytest.fixture(scope="module")
def original(sample_clip):
    return heard(sample_clip)


def find(original, start, samples):
    """Where three seconds of the original are in `samples`, and how loud below 3 kHz."""
    part = original[round(start * RATE) : round((start + 3) * RATE)]
    low = sosfiltfilt(butter(8, 3000, fs=RATE, output="sos"), part)
    match = correlate(samples, low, "valid") / (part @ low)
    return match.argmax() / RATE, match.max()


@pytest.mark.parametrize("name", odd.named("same", "near"))
def test_the_voice_is_kept_at_its_time_and_level(name, odd_file, original):
    samples = heard(odd_file(name))
    assert samples.dtype == np.float32
    shift = odd.shift_of(name)
    for start in 2, 9:  # either side of every join and gap
        time, gain = find(original, start, samples)
        assert time == pytest.approx(start + shift, abs=0.04)
        assert gain == pytest.approx(GAINS.get(name, 1), rel=0.15)


def test_late_starts_and_gaps_are_zeros(odd_file):
    assert not heard(odd_file("same-late-sound.mkv"))[: int((odd.LATE - 0.05) * RATE)].any()
    start, end = (np.add(odd.GAP, (0.05, -0.05)) * RATE).astype(int)
    assert not heard(odd_file("same-gap-in-sound.mkv"))[start:end].any()


def test_no_track_is_none_and_a_silent_one_is_zeros(odd_file):
    assert read_sound(odd_file("warn-no_speech-no-track.mp4"), Limits()) is None
    assert not heard(odd_file("warn-no_speech-silent.mp4")).any()


def test_a_track_that_cannot_be_decoded_is_none(sample_clip, tmp_path):
    path = write(tmp_path / "a.mov", sample_clip, Audio(voice_of(sample_clip), codec="pcm_s16le"))
    path.write_bytes(b"apac".join(path.read_bytes().rsplit(b"sowt", 1)))
    assert read_sound(path, Limits()) is None


def test_short_sound_is_padded_and_long_sound_is_kept(sample_clip, tmp_path):
    voice = voice_of(sample_clip)
    short = write(tmp_path / "short.mp4", sample_clip, Audio(voice[: 3 * WRITTEN_RATE]))
    long = write(tmp_path / "long.mp4", sample_clip, Audio(np.tile(voice, 2)))
    assert len(heard(short)) == 14 * RATE
    assert len(heard(long)) / RATE == pytest.approx(28, abs=0.1)


def test_a_channel_that_is_inverted_midway(sample_clip, tmp_path, original):
    voice = voice_of(sample_clip)
    other = np.where(np.arange(len(voice)) < 5 * WRITTEN_RATE, voice, -voice)
    path = write(tmp_path / "a.mp4", sample_clip, Audio(np.stack([voice, other]), layout="stereo"))
    assert [find(original, start, heard(path))[1] for start in (1, 9)] == pytest.approx(
        [1, 1], abs=0.05
    )


@pytest.mark.parametrize(
    ("mixing", "count"),
    [
        ([[1, 0], [0, 1]], 2),
        ([[1, 0.1], [0.1, 1]], 2),  # each microphone also hears the other speaker
        ([[1, 0.7], [0.7, 1]], 1),
        ([[1, 0], [0.3, 0]], 1),
        ([[0, 0], [1, 0]], 1),
    ],
)
def test_channels_with_different_speech_are_tracks(mixing, count, sample_clip, tmp_path, original):
    voice = voice_of(sample_clip)
    channels = np.float32(mixing) @ np.stack([voice, np.roll(voice, 5 * WRITTEN_RATE)]) / 2
    with open_file(
        write(tmp_path / "a.mp4", sample_clip, Audio(channels, layout="stereo"))
    ) as file:
        sounds = voices(file, survey(file, Limits(), lambda: None), Limits(), lambda: None)
    assert len(sounds) == count
    times = [find(original, 2, each.samples)[0] for each in sounds]
    assert count == 1 or times == pytest.approx([2, 7], abs=0.04)


def test_samples_that_are_not_numbers_are_dropped(sample_clip, tmp_path, original):
    voice = voice_of(sample_clip).copy()
    voice[1000:1003] = np.nan, np.inf, -np.inf
    samples = heard(write(tmp_path / "a.mov", sample_clip, Audio(voice, codec="pcm_f32le")))
    assert np.isfinite(samples).all()
    assert find(original, 2, samples) == pytest.approx((2, 1), abs=0.02)


def test_sound_on_an_unrelated_clock_starts_with_the_picture(sample_clip, tmp_path, original):
    path = write(tmp_path / "a.ts", sample_clip, Audio(voice_of(sample_clip), start=3000))
    assert find(original, 2, heard(path))[0] == pytest.approx(2, abs=0.05)
