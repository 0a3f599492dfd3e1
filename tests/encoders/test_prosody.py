import csv

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from thinslice.core.errors import SetupError
from thinslice.core.features import Utterance, Word
from thinslice.core.limits import Limits
from thinslice.core.recipes import Stream
from thinslice.encoders.prosody.encoder import Prosody, prominent_peaks
from thinslice.encoders.prosody.table import COLUMNS, MEASURES, from_table
from thinslice.media.sound import RATE, read_sound


@pytest.fixture(scope="module")
def speech(sample_clip):
    samples = read_sound(sample_clip, Limits()).samples
    return samples + hiss(len(samples) / RATE)


def hiss(seconds, level=1e-3):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE)).astype(np.float32)


def syllables(count=24, rate=4.0, pitch=150.0):
    """A buzz that swells and dies away `rate` times a second."""
    t = np.arange(round(count / rate * RATE)) / RATE
    buzz = sum(np.sin(2 * np.pi * k * pitch * t) / k for k in range(1, 12))
    return 0.2 * buzz * np.sin(np.pi * rate * t) ** 4 + hiss(count / rate)


def encode(samples, spans=None, start=0.0, **options):
    end = start + len(samples) / RATE
    words = tuple(Word("", *span) for span in spans or [(start, end)])
    encoder = Prosody(Stream(modality="voice", encoder="prosody", options=options), None)
    return encoder.encode(Utterance(start, end, (), samples, voiced=words))


def measures(samples):
    return dict(zip(MEASURES, encode(samples).vectors[0], strict=True))


def scaled(samples, spans=None, start=0.0):
    """In standard deviations of the table."""
    (vector,) = encode(samples, spans, start, scale="egemaps").vectors
    return vector


@pytest.mark.parametrize(("rate", "pitch"), [(2, 70), (3, 110), (4, 220), (6, 440)])
def test_syllables_are_counted_and_their_pitch_is_found(rate, pitch):
    found = measures(syllables(24, rate, pitch))
    assert found["peak_rate"] == pytest.approx(rate, rel=0.02)
    assert found["high_pitch"] == pytest.approx(12 * np.log2(pitch / 27.5), abs=0.2)


def test_quicker_syllables_are_steeper_and_have_more_flux():
    slow, quick = measures(syllables(rate=2)), measures(syllables(rate=4))
    assert quick["steepness"] == pytest.approx(2 * slow["steepness"], rel=0.15)
    assert quick["flux"] > slow["flux"]


def test_a_pause_spreads_the_pauses_even_with_a_chord_under_it():
    paused = np.concatenate([syllables(12), hiss(1.5), syllables(12)])
    t = np.arange(len(paused)) / RATE
    chord = 0.02 * (np.sin(2 * np.pi * 200 * t) + np.sin(2 * np.pi * 300 * t))
    expected = np.log(np.std([1.5] + [0] * 24) + 0.2)
    for samples in paused, paused + chord:
        assert measures(samples)["pause_spread"] == pytest.approx(expected, abs=0.05)
    assert measures(syllables())["pause_spread"] < expected - 0.7


@settings(max_examples=15, deadline=None, derandomize=True)
@given(decibels=st.floats(-70, 20), offset=st.floats(-0.05, 0.05))
def test_gain_changes_nothing(speech, decibels, offset):
    changed = (speech + offset) * 10 ** (decibels / 20)
    assert scaled(changed) == pytest.approx(scaled(speech), abs=0.05)


def test_a_telephones_band_changes_little(speech):
    narrow = soxr.resample(soxr.resample(speech, RATE, 8000), 8000, RATE)
    moved = np.abs(scaled(narrow) - scaled(speech))
    assert moved[:5].max() < 0.1
    assert moved[COLUMNS.index("timbre_spread")] < 1


def test_digital_silence_is_not_a_pause(speech):
    gapped = np.insert(speech, 5 * RATE, np.zeros(4 * RATE))
    assert scaled(gapped) == pytest.approx(scaled(speech), abs=0.2)


def test_only_the_sound_round_the_words_counts():
    quiet = hiss(0.5)
    alone = np.concatenate([quiet, syllables(), quiet])
    among = np.concatenate([hiss(4, 0.3), alone, hiss(6, 0.3)])
    assert scaled(among, [(34.5, 40.5)], start=30) == pytest.approx(scaled(alone), abs=0.15)


def test_a_long_interlude_counts_as_a_pause_of_two_seconds():
    short, long = (np.concatenate([syllables(), hiss(gap), syllables()]) for gap in (2, 10))
    assert scaled(long, [(0, 6), (16, 22)]) == pytest.approx(scaled(short), abs=0.15)


def test_two_seconds_count_for_less_than_twenty_two():
    short, long = (scaled(syllables(count, pitch=330))[3] for count in (8, 88))
    assert 0 < short < long / 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"scale": "egemaps"}])
@pytest.mark.parametrize(
    "samples",
    [hiss(0.3), hiss(3, 1e-9), np.sin(np.arange(RATE) * np.pi / 10), np.linspace(0, 1, RATE)],
    ids=["brief", "faint", "tone", "ramp"],
)
def test_any_sound_gives_numbers(samples, options):
    vectors = encode(samples, **options).vectors
    assert vectors.shape == (1, len(COLUMNS if options else MEASURES))
    assert np.isfinite(vectors).all()


@pytest.mark.parametrize("samples", [np.zeros(RATE), hiss(0.1), hiss(0.001)])
def test_no_sound_gives_no_vector(samples):
    assert not len(encode(samples))


def test_an_unknown_scale_is_refused():
    with pytest.raises(SetupError, match="'egemaps', not 'gemaps'"):
        encode(hiss(1), scale="gemaps")


def test_the_measures_are_the_tables(corpus):
    with (corpus / "egemaps.csv").open(encoding="utf-8") as file:
        table = {row["clip"]: from_table(row) for row in csv.DictReader(file)}
    assert np.isfinite(list(table.values())).all()
    videos = [path for path in sorted((corpus / "videos").iterdir()) if path.stem in table]
    ours = np.array([scaled(read_sound(path, Limits()).samples) for path in videos])
    theirs = np.array([table[path.stem] for path in videos])
    assert len(videos) > 50
    for name, x, y in zip(COLUMNS, ours.T, theirs.T, strict=True):
        assert np.corrcoef(x, y)[0, 1] > 0.85, name
        assert abs(np.mean(x - y)) < 0.1, name


@pytest.mark.parametrize("seed", range(20))
def test_peaks_are_scipys(seed):
    random = np.random.default_rng(seed)
    values = np.convolve(random.normal(size=500), np.ones(1 + seed))
    least = random.uniform(0.02, 0.3) * np.ptp(values)
    expected, _ = signal.find_peaks(values, prominence=least)
    assert prominent_peaks(values, least).tolist() == expected.tolist()
