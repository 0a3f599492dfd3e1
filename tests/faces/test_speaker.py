"""Who is scored in edited videos: of puppets, which need no corpus, and of real people."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from harness.media import edits
from harness.media.composing import PLAIN, SECONDS, WHOLE, Edit, Layer, slide
from harness.media.edits import judge
from harness.media.writing import RATE, music, voice_of
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageFilter
from scipy.ndimage import gaussian_filter1d, map_coordinates
from skimage import data

from thinslice.core.limits import Limits
from thinslice.faces.detector import largest_face
from thinslice.faces.watch import read_footage
from thinslice.media.timeline import length

ONE = Image.fromarray(data.astronaut()).crop((130, 20, 320, 260))
OTHER = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).crop((70, 60, 450, 540))
GERMAN = Path(__file__).parents[1] / "media" / "speech" / "de.opus"
LEFT, RIGHT = (20, 0, 285, 360), (400, 100, 190, 240)


def puppet(portrait, sound):
    """Its jaw drops as the sound grows louder, and its eyes wander."""
    grey = np.asarray(portrait.convert("L").resize((152, 192)))
    face = largest_face(grey)
    rows, columns = np.indices(grey.shape, np.float32)
    down, across = (rows - face.y) / face.size, (columns - face.x) / face.size
    jaw = np.clip((down - 0.44) / 0.08, 0, 1) * np.exp(-((across / 0.35) ** 4) - (down - 0.5) ** 2)
    eyes = np.exp(-((down / 0.12) ** 2) - (across / 0.4) ** 4)
    loudness = gaussian_filter1d(sound[: SECONDS * RATE].reshape(-1, RATE // 100).std(1), 3)
    loudness = np.sqrt(loudness / loudness.max())

    def show(time):
        moved = rows - face.size * (0.25 * loudness[round(100 * time)] * jaw)
        aside = columns - face.size * 0.07 * np.sin(0.7 * time) * eyes
        return Image.fromarray(map_coordinates(grey, (moved, aside), order=1, mode="nearest"))

    return show


@pytest.fixture(scope="module")
def voices(sample_clip):
    voice = np.resize(voice_of(sample_clip), SECONDS * RATE)
    return voice, np.roll(voice, 5 * RATE)


@pytest.fixture
def watch(tmp_path):
    def watch(edit, frames=3):
        path = tmp_path / "edit.mkv"
        verdict = judge(edit, path if path.exists() else edit.save(path), frames)
        assert not verdict.faults
        return verdict.footage

    return watch


def test_the_face_that_is_heard_wins_over_a_larger_one_for_any_number_of_frames(voices, watch):
    layers = [
        Layer(puppet(ONE, voices[1]), LEFT),
        Layer(puppet(OTHER, voices[0]), RIGHT, speaker=True),
    ]
    for frames in 1, 6:
        footage = watch(Edit(PLAIN, layers, [voices[0]]), frames)
        assert (footage.speaker.reason, footage.speaker.living_faces) == ("lips_match", 2)
        assert len(footage.portraits) == frames


def test_a_voice_that_is_neither_faces_is_not_guessed_at(voices, tmp_path):
    layers = [
        Layer(puppet(ONE, voices[1]), LEFT, speaker=True),
        Layer(puppet(OTHER, voices[1][::-1]), RIGHT),
    ]
    edit = Edit(PLAIN, layers, [voices[0]])
    assert "other_voice" in judge(edit, edit.save(tmp_path / "a.mkv"), 3).codes


def test_a_small_living_face_wins_over_a_large_photo(voices, watch):
    inset = Layer(puppet(OTHER, voices[0]), (520, 220, 95, 120), speaker=True)
    footage = watch(Edit(PLAIN, [Layer(lambda _: ONE, LEFT), inset], [voices[0]]))
    assert footage.speaker == replace(
        footage.speaker, reason="living_face", faces=2, living_faces=1
    )


def test_the_track_that_matches_the_face_is_heard(voices, watch):
    layer = Layer(puppet(ONE, voices[0]), LEFT, speaker=True)
    sounds = [music(voices[0]), voices[1], voices[0]]
    assert watch(Edit(PLAIN, [layer], sounds, track=2)).speaker.reason == "lips_match"


@pytest.fixture(scope="module")
def stitch(voices):
    """The one who speaks longest has the smaller face, and comes second."""
    sound = np.concatenate([voice_of(GERMAN)[: 5 * RATE], voices[0][5 * RATE :]])
    layers = [
        Layer(puppet(ONE, sound), LEFT, (0, 5)),
        Layer(puppet(OTHER, sound), RIGHT, (5, SECONDS), speaker=True),
    ]
    return Edit(PLAIN, layers, [sound], edits.MULTIPLE, turns=((5, SECONDS),))


def test_others_turns_reach_no_encoder(stitch, watch, pipeline, tmp_path):
    assert watch(stitch).speaker.reason == "speaks_longest"
    found = pipeline.extractor.extract(tmp_path / "edit.mkv")
    assert {each.language for each in found.utterances} == {"en"}
    assert found.languages == {"de", "en"}
    assert len(found.features.words) > 10
    assert min(found.footage.shown[0][0], *(each.start for each in found.utterances)) > 4.8
    assert all(min(stream.times, default=5) > 4.8 for stream in found.features.streams.values())


def test_a_picture_that_freezes_gives_no_evidence_from_then_on(voices, watch):
    show = puppet(ONE, voices[0])
    layer = Layer(lambda time: show(min(time, 4)), LEFT, speaker=True)
    footage = watch(Edit(PLAIN, [layer], [voices[0]]))
    assert footage.shown[-1][1] == pytest.approx(4, abs=0.5)
    assert [each.time < 4.5 for each in footage.portraits] == [True] * 3
    assert footage.box_at(10)


def test_a_video_of_five_frames_a_second_is_not_frozen(voices, tmp_path):
    show = puppet(ONE, voices[0])
    layer = Layer(lambda time: show(int(5 * time) / 5), LEFT, speaker=True)
    footage = read_footage(Edit(PLAIN, [layer], [voices[0]]).save(tmp_path / "a.mkv"), Limits(), 3)
    assert footage.speaker.living_faces == 1
    assert length(footage.shown) > 0.8 * SECONDS


def test_someone_who_only_blinks_is_alive(voices, watch):
    grey = np.asarray(ONE.convert("L"))
    face, shut = largest_face(grey), grey.copy()
    top, height = round(face.y - 0.06 * face.size), round(0.12 * face.size)
    eyes = slice(round(face.x - 0.3 * face.size), round(face.x + 0.3 * face.size))
    shut[top : top + height, eyes] = grey[top + 2 * height, eyes]
    pictures = Image.fromarray(grey), Image.fromarray(shut)
    layer = Layer(lambda time: pictures[1 < time % 5 < 1.2], LEFT, speaker=True)
    assert watch(Edit(PLAIN, [layer], [music(voices[0])])).speaker.living_faces == 1


def test_a_blurred_frame_is_passed_over(voices, watch):
    show = puppet(ONE, voices[0])
    layer = Layer(
        lambda t: show(t).filter(ImageFilter.BoxBlur(5 * (6.5 < t < 7.5))), LEFT, speaker=True
    )
    first, second, third = (
        each.time for each in watch(Edit(PLAIN, [layer], [voices[0]])).portraits
    )
    assert (first, third) == pytest.approx((14 / 6, 70 / 6), abs=0.05)
    assert not 6.5 < second < 7.5


def test_a_slideshow_of_two_people_is_still(voices, watch):
    def show(time):
        slides = [each.convert("RGB").resize((285, 360)) for each in (ONE, OTHER)]
        return Image.blend(*slides, float(np.clip(0.5 + 2 * np.sin(time), 0, 1)))

    layers = [Layer(slide, WHOLE), Layer(show, LEFT, speaker=True)]
    assert watch(Edit(PLAIN, layers, [voices[0]], edits.STILL, crf=32)).speaker.living_faces == 0


@pytest.mark.parametrize("kind", ["reaction", "stitch", "call", "one_photo", "turned"])
def test_real_people(kind, corpus, watch):
    names = "BWAEpai6FK0.003", "Yj36y7ELRZE.004"
    own, other = (corpus / "videos" / f"{name}.mp4" for name in names)
    watch(edits.KINDS[kind](own, [other], np.random.default_rng(0)))


def test_a_speaker_who_hardly_moves_is_no_photo(corpus):
    footage = read_footage(corpus / "videos" / "98fnGDVky00.005.mp4", Limits(), 3)
    assert not footage.warnings


def test_a_speaker_with_half_a_face_is_found(corpus, pipeline, tmp_path):
    """Hair hides one of the speaker's eyes, and the other face is plain to see."""
    own, other = (corpus / "videos" / f"{n}.mp4" for n in ("YPnuq0tDDqk.000", "BWAEpai6FK0.003"))
    edit = edits.duet(own, [other], np.random.default_rng(0))
    reading = pipeline.read(edit.save(tmp_path / "duet.mkv"))
    assert reading.speaker.reason == "lips_match"
    assert all(map(edit.shows_speaker, reading.faces))
