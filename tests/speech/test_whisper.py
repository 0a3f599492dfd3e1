from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soxr
import torch
from harness.media import writing
from tests.speech.conftest import WHISPER, sound_of

from thinslice.core.errors import SetupError
from thinslice.media.sound import RATE
from thinslice.runtime.choice import Runtime
from thinslice.runtime.inference import Inference
from thinslice.speech import whisper as module
from thinslice.speech.base import load_recogniser
from thinslice.speech.transcripts import normalise

SPEECH = Path(__file__).parents[1] / "media" / "speech"
SAID = normalise(
    "Good day, and welcome to this short sample. The voice that you hear was made by a computer, "
    "and the picture is an old photograph. You can use it to check that everything is working. "
    "Then try a clip of your own."
)
LIKE = np.zeros(6 * writing.RATE)
MUSIC, NOISE = (
    soxr.resample(make(LIKE), writing.RATE, RATE).astype(np.float32)
    for make in (writing.music, writing.noise)
)


@pytest.fixture(scope="module")
def voice(sample_clip):
    return sound_of(sample_clip)


def hear(recogniser, sound):
    found = recogniser.listen(sound, 0, len(sound) / RATE)
    assert len(found) <= 1
    return found[0] if found else None


def texts(*utterances):
    return [word.text for utterance in utterances for word in utterance.words]


def is_all_there(heard):
    """A word may be misheard, but each has its place."""
    assert len(heard) == len(SAID), " ".join(heard)
    return sum(map(str.__ne__, heard, SAID)) <= 2


def quiet(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


@pytest.mark.parametrize("gain", [1, 0.003])
def test_english_is_written_as_said_and_as_the_text_encoder_reads_it(whisper, voice, gain):
    heard = hear(whisper, gain * voice)
    assert heard.language == "en"
    assert texts(heard) == SAID
    assert [word.text for word in heard.voiced[7:9]] == ["sample.", "The"]
    assert all(a.start < a.end <= b.start for a, b in pairwise(heard.voiced))
    # The voice pauses from 2.98 to 3.33 s.
    assert heard.voiced[7].end == pytest.approx(2.98, abs=0.2)
    assert heard.voiced[8].start == pytest.approx(3.33, abs=0.2)


@pytest.mark.parametrize(("language", "opening"), [("de", "Guten Morgen"), ("es", "Buenos días")])
def test_another_language_is_named_and_written_but_gives_no_words(whisper, language, opening):
    heard = hear(whisper, sound_of(SPEECH / f"{language}.opus"))
    assert heard.language == language
    assert " ".join(word.text for word in heard.voiced).startswith(opening)
    assert heard.words == ()


@pytest.mark.parametrize("english_first", [True, False])
def test_each_stretch_is_read_in_its_own_language(whisper, voice, english_first):
    parts = {"en": voice[: round(8.1 * RATE)], "es": sound_of(SPEECH / "es.opus")[: 7 * RATE]}
    order = list(parts)[:: 1 if english_first else -1]
    sound = np.concatenate([0.05 * parts[name] / parts[name].std() for name in order])
    found = whisper.listen(sound, 0, len(sound) / RATE)
    assert [each.language for each in found] == order
    assert found[0].end == found[1].start == pytest.approx(len(parts[order[0]]) / RATE, abs=1.2)
    assert texts(*found)[2:8] == SAID[2:8]
    assert len(texts(*found)) <= 27


@pytest.mark.parametrize("sound", [quiet(0), quiet(0.001), quiet(5), MUSIC, NOISE])
def test_nothing_is_heard_in_silence_music_or_noise(whisper, sound):
    assert hear(whisper, sound) is None


@pytest.mark.parametrize("sound", [MUSIC, NOISE])
def test_a_false_alarm_of_the_voice_detector_gives_no_words(whisper, sound, monkeypatch):
    monkeypatch.setattr(module, "speech_spans", lambda *_: [(2.0, 2.6)])
    assert hear(whisper, sound) is None


def test_a_burst_of_speech_at_each_end_is_heard_at_its_own_time(whisper, voice):
    first, last = voice[round(0.2 * RATE) :][: round(1.5 * RATE)], voice[round(11.4 * RATE) :]
    heard = hear(whisper, np.concatenate([first, quiet(12), last[: round(1.7 * RATE)]]))
    early = [word.text for word in heard.words if word.end < 2]
    late = [word.text for word in heard.words if word.start > 13]
    assert early + late == texts(heard)
    assert "welcome" in early
    assert late == SAID[-7:]
    assert len(heard.states.between(3, 12)) == 0
    assert len(heard.states.between(13.5, 15)) > 60


@pytest.mark.parametrize("edge", [4.6, 6.6, 9.5])
def test_no_word_is_lost_or_doubled_at_a_windows_edge(whisper, voice, edge):
    (before,), (after,) = whisper.listen(voice, 0, edge), whisper.listen(voice, edge, 14)
    assert is_all_there(texts(before, after))
    assert before.words[-1].end <= before.end + 0.001 == after.start + 0.001
    assert after.words[-1].start == pytest.approx(12.9, abs=0.3)


def test_a_sentence_that_is_really_said_again_is_written_again(whisper, voice):
    sentence = voice[round(8.2 * RATE) : round(11.3 * RATE)]
    assert texts(hear(whisper, np.tile(sentence, 3))) == 3 * SAID[25:35]


@pytest.mark.parametrize("written", [1, 10, 25])
def test_speech_that_whisper_drops_is_read_again(whisper, voice, written, monkeypatch):
    transcriber, passes = whisper._transcriber, []

    def stops_early(*batch):
        (decoded,) = transcriber(*batch)
        passes.append(decoded)
        count = None if passes[1:] else written
        return [replace(decoded, tokens=decoded.tokens[:count], looks=decoded.looks[:count])]

    monkeypatch.setattr(whisper, "_transcriber", stops_early)
    assert is_all_there(texts(hear(whisper, voice)))
    assert len(passes) == 2


def test_a_checkpoint_without_whispers_other_files_is_refused(whisper):
    checkpoint = replace(WHISPER.checkpoint, files=("config.json", "model.safetensors"))
    with pytest.raises(SetupError, match=r"generation_config\.json"):
        load_recogniser(WHISPER.model_copy(update={"checkpoint": checkpoint}), whisper._inference)


def test_in_torch_a_batch_gives_each_clip_what_it_gets_alone(whisper, voice):
    sounds = [voice[: 3 * RATE], sound_of(SPEECH / "es.opus")[: 3 * RATE]]
    with closing(Inference(Runtime.choose("cpu", "torch-fp32"))) as inference:
        plain = load_recogniser(WHISPER, inference)
        states = [each.states(sounds[0]).vectors.mean(0) for each in (plain, whisper)]
    assert np.linalg.norm(states[0] - states[1]) < 0.1 * np.linalg.norm(states[0])

    batch = [module.padded(torch.tensor(soxr.resample(each, RATE, 16_000))) for each in sounds]
    detect = torch.full((2,), module.DETECT)
    together = plain._transcriber(torch.stack(batch), detect)
    assert together[0].language != together[1].language
    for sound, found in zip(batch, together, strict=True):
        (alone,) = plain._transcriber(sound[None], detect[:1])
        assert found.tokens == alone.tokens
        np.testing.assert_allclose(found.looks, alone.looks, atol=1e-3)
