"""Who speaks when. Mouths are simulated from the sound, so that no video is encoded or decoded."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file
from tests.speech.conftest import sound_of

from thinslice.core.bundle import BUNDLED_LIPS, SAMPLE, Bundle
from thinslice.faces.candidate import Candidate
from thinslice.faces.lips import LipModel, band_powers
from thinslice.faces.mouths import CELLS, KINDS, STEP
from thinslice.faces.options import FaceOptions
from thinslice.faces.speaker import choose
from thinslice.faces.turns import during
from thinslice.media.sound import RATE, Sound
from thinslice.media.timeline import length, outside, within
from thinslice.training.lips import fit_lips

SECONDS, STEPS = 12.0, 150
SPEECH = Path(__file__).parents[1] / "media" / "speech"
FILES = {"own": SAMPLE, "other": SPEECH / "de.opus", "third": SPEECH / "es.opus"}
WIRING = np.random.default_rng(0).normal(size=(12, KINDS * CELLS))
CHIP = np.random.default_rng(0).normal(size=(48, 36))
MASKED = CHIP * (np.arange(48) < 24)[:, None]


@cache
def voice(name):
    samples = np.resize(sound_of(FILES[name]), round(SECONDS * RATE))
    return 0.05 * samples / samples.std()


def face(samples, seed=0, **changes):
    """Its mouth follows the loudness of each band and how that changes, under noise."""
    powers = band_powers(samples, STEPS)[::2]
    levels = np.log(powers + 0.01 * np.percentile(powers, 90, 0) + 1e-12)
    drive = np.hstack([levels, np.gradient(levels, axis=0)])
    mouth = (drive - drive.mean(0)) / (drive.std(0) + 1e-9) @ WIRING
    noise = np.random.default_rng(seed).normal(size=(STEPS, 12)) @ WIRING
    mouth = (mouth + 1.3 * noise).reshape(STEPS, KINDS, CELLS).astype(np.float32)
    return replace(Candidate(mouth, np.ones(STEPS, bool), 0.3, 100, 0.5, True, CHIP), **changes)


@cache
def lips():
    sounds = [np.roll(voice(name), n * RATE) for name in FILES for n in range(7)]
    pairs = [(face(each, 9 + n).mouth, band_powers(each, STEPS)) for n, each in enumerate(sounds)]
    return fit_lips(pairs)


def chosen(faces, *sounds):
    choice = choose(faces, [Sound(each) for each in sounds], SECONDS, lips(), FaceOptions())
    return choice, {notice.code for notice in choice.warnings}


def only(samples, spans):
    return samples * np.repeat(during(spans, STEPS), round(STEP * RATE))


def spans(turns):
    return [(each.start, each.end) for each in turns]


def test_a_persons_own_voice_is_heard_whole():
    choice, codes = chosen([face(voice("own"))], voice("own"))
    assert (choice.heard, codes) == (None, set())
    assert length(spans(choice.speaker.turns)) > 10
    assert (choice.speaker.other_turns, choice.speaker.sound_delay) == ((), 0)


@pytest.mark.parametrize("moves_with", [1, 0])
def test_a_dub_or_a_voice_over_a_silent_face_is_left_out(moves_with):
    choice, codes = chosen([face(moves_with * voice("own"))], voice("other"))
    assert (choice.heard, choice.speaker.turns, codes) == ((), (), {"other_voice"})
    assert not any(turn.on_screen for turn in choice.speaker.other_turns)


@pytest.mark.parametrize("turn", [(0, 4), (4, 8), (8, 12)])
def test_an_unseen_interviewers_turn_is_left_out(turn):
    own = only(voice("own"), outside([turn]))
    choice, codes = chosen([face(own)], own + only(voice("other"), [turn]))
    assert codes == {"other_voice"}
    assert length(within(spans(choice.speaker.turns), [turn])) <= 1
    assert length(spans(choice.speaker.turns)) > 6
    assert length(within(spans(choice.speaker.other_turns), [turn])) > 2


def test_a_listener_whose_mouth_is_at_rest_is_not_given_the_questions():
    questions = [(0, 1.6), (5, 6.6), (10.4, 12)]
    talking = face(voice("own"))
    at_rest = during(questions, STEPS)[:, None, None]
    listening = replace(talking, mouth=talking.mouth * np.where(at_rest, 0.01, 1))
    sound = only(voice("own"), outside(questions)) + only(voice("other"), questions)
    choice, codes = chosen([listening], sound)
    assert codes == {"other_voice"}
    assert length(within(spans(choice.speaker.turns), questions)) <= 1
    assert length(spans(choice.speaker.turns)) > 5


def test_of_two_who_take_turns_the_one_who_speaks_longest_is_scored():
    sound = only(voice("other"), [(0, 4)]) + only(voice("own"), [(4, 12)])
    choice, codes = chosen([face(voice("other")), face(voice("own"), 1, size=0.2)], sound)
    assert (choice.person, choice.speaker.reason) == (1, "speaks_longest")
    assert codes == {"multiple_faces", "multiple_speakers", "other_voice"}
    assert choice.heard[0][0] == pytest.approx(4, abs=1)
    assert all(turn.on_screen for turn in choice.speaker.other_turns)


@pytest.mark.parametrize("delay", [-1.4, -0.6, 0.6, 1.4])
def test_sound_that_is_out_of_step_is_moved_to_the_pictures_clock(delay):
    late = Sound(voice("own")).moved(delay).samples
    choice, codes = chosen([face(voice("other")), face(voice("own"), 1, size=0.2)], late)
    assert (choice.person, codes) == (1, {"multiple_faces"})
    assert choice.speaker.sound_delay == pytest.approx(delay, abs=0.05)
    pause = Sound(voice("own")).speech[1][1]
    assert any(end == pytest.approx(pause, abs=0.1) for _, end in choice.sound.speech)


def test_another_track_is_another_voice_only_while_the_person_is_silent():
    choice, codes = chosen([face(voice("own"))], voice("other"), voice("own"))
    assert choice.sound.samples is voice("own")
    assert (codes, choice.speaker.reason) == (set(), "lips_match")

    own = only(voice("own"), [(6, 12)])
    choice, codes = chosen([face(own)], only(voice("other"), [(0, 6)]), own)
    assert choice.sound.samples is own
    assert codes == {"other_voice"}


def test_the_persons_voice_on_two_tracks_leaves_no_doubt():
    assert chosen([face(voice("own"))], voice("own"), 0.5 * voice("own"))[1] == set()


def test_a_lip_model_that_overrates_itself_accuses_nobody():
    """As one does that was fitted on few videos."""
    overfitted = replace(lips(), correlations=np.full(6, 0.97))
    faces, sounds = [face(voice("own"))], [Sound(voice("own"))]
    assert choose(faces, sounds, SECONDS, overfitted, FaceOptions()).warnings == ()


@pytest.mark.parametrize("format", [1, 2, 3])
def test_only_models_of_the_same_corpus_borrow_the_non_commercial_lip_model(format, tmp_path):
    manifest = Bundle.open().manifest
    assert Bundle(tmp_path, manifest).lips == BUNDLED_LIPS
    own = manifest.model_copy(update={"label_set": "ours", "format": format})
    assert Bundle(tmp_path, own).lips is None


def test_lips_that_cannot_be_read_are_not_accused():
    unseen = np.full((STEPS, KINDS, CELLS), np.nan, np.float32)
    for changes in {"pixels": 18}, {"chip": MASKED}, {"mouth": unseen}:
        faces = [face(voice(name), n, **changes) for n, name in enumerate(["own", "third"])]
        choice, codes = chosen(faces[:1], voice("other"))
        assert (choice.heard, codes) == (None, set())
        assert chosen(faces, voice("other"))[1] == {"multiple_faces", "speaker_unsure"}


def test_a_photo_keeps_its_voice_unless_its_lips_show_that_it_lives():
    photo = face(voice("own"), living=False)
    assert chosen([photo], voice("other"))[1] == {"still_picture"}
    assert chosen([photo], voice("own"))[1] == set()


def test_a_lip_model_of_few_videos_or_an_unknown_number_only_chooses_among_faces(tmp_path):
    lips().save(path := tmp_path / "lips")
    assert LipModel.load(path).videos == lips().videos
    assert LipModel.load(BUNDLED_LIPS).videos >= FaceOptions().least_lip_videos
    save_file({name: getattr(lips(), name) for name in ("mouth", "sound", "correlations")}, path)
    faces, sounds = [face(voice("own")), face(voice("other"), 1)], [Sound(voice("other"))]
    for model in LipModel.load(path), replace(lips(), videos=10):
        assert choose(faces[:1], sounds, SECONDS, model, FaceOptions()).warnings == ()
        assert choose(faces, sounds, SECONDS, model, FaceOptions()).person == 1


def test_without_a_lip_model_nobody_is_accused():
    choice = choose([face(voice("own"))], [Sound(voice("other"))], SECONDS, None, FaceOptions())
    assert (choice.heard, choice.warnings) == (None, ())


def test_the_search_for_turns_reports_progress():
    """In a long clip of many people it takes many seconds, and a silent decoder is stopped."""
    faces, calls = [face(voice("own")), face(voice("other"))], []
    choose(faces, [Sound(voice("own"))], SECONDS, lips(), FaceOptions(), lambda: calls.append(1))
    assert len(calls) > 1


@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(FILES)), st.integers(0, STEPS), st.booleans()), max_size=3
    ),
    st.lists(st.sampled_from(list(FILES)), max_size=2),
    st.sampled_from([1, 5, 12, 40, STEPS]),
)
def test_any_clip_gets_turns_that_are_in_order_and_apart(people, tracks, count):
    faces = []
    for name, leaves, living in people:
        each, seen = face(voice(name), living=living), np.arange(count) <= leaves
        mouth = np.where(seen[:, None, None], each.mouth[:count], np.nan)
        faces.append(replace(each, mouth=mouth, seen=seen))
    sounds = [Sound(voice(name)[: round(count * STEP * RATE)]) for name in tracks]
    choice = choose(faces, sounds, count * STEP, lips(), FaceOptions())
    assert (choice.speaker is None) == (not faces)
    if choice.speaker:
        own, others = spans(choice.speaker.turns), spans(choice.speaker.other_turns)
        assert own == sorted(own)
        assert not within(own, others)
        assert all(0 <= start < end <= count * STEP + 0.01 for start, end in own + others)
        assert bool(others) == any(notice.code == "other_voice" for notice in choice.warnings)
