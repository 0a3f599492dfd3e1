import gc
import re
import shutil

import av
import numpy as np
import pytest
from harness.media import odd
from harness.media.writing import Audio, Video, copy, filtered, frames_of, voice_of, write

from thinslice.core.limits import Limits
from thinslice.faces.watch import read_footage, watch
from thinslice.media.picture import Frame
from thinslice.media.timeline import moments

REFRAMED = ("near-vertical.mp4", "near-letterboxed.mp4", "near-pillarboxed.mp4")
# Those that change only the sound are in test_sound, and the turned ones in test_end_to_end.
SAME_FRAMING = [
    name
    for name in odd.named("same", "near-hdr", "near-messenger")
    if not re.search("unflagged|channel|centre|quiet|gap|late-sound.mkv", name)
]


def seen(path, count=2):
    return read_footage(path, Limits(), count)


@pytest.fixture(scope="module")
def original(sample_clip):
    return seen(sample_clip)


def codes(footage):
    """But for the one that the sample, which is a photo, always gets."""
    return [notice.code for notice in footage.warnings if notice.code != "still_picture"]


def sampled_boxes(footage):
    return np.array([footage.box_at(portrait.time) for portrait in footage.portraits])


def assert_same_views(footage, original):
    for shot, expected in zip(footage.portraits, original.portraits, strict=True):
        difference = shot.views.scene - expected.views.scene.astype(float)
        assert np.abs(difference).mean() < 9
        assert np.abs(difference.mean(axis=(0, 1))).max() < 4.5


def test_the_sample(original):
    assert original.duration == 14
    assert [shot.time for shot in original.portraits] == moments(14, 2)
    assert [notice.code for notice in original.warnings] == ["still_picture"]
    assert np.diff([0, *(face.time for face in original.faces), 14]).max() <= 0.25
    for box in sampled_boxes(original):
        assert box == pytest.approx((0.35, 0.26, 0.57, 0.65), abs=0.05)


@pytest.mark.parametrize("name", SAME_FRAMING)
def test_the_same_face_is_seen_at_the_same_moments(name, odd_file, original):
    footage = seen(odd_file(name))
    assert footage.duration == pytest.approx(original.duration, abs=0.1)
    assert not codes(footage)
    assert_same_views(footage, original)
    assert sampled_boxes(footage) == pytest.approx(sampled_boxes(original), abs=0.02)


@pytest.mark.parametrize("name", REFRAMED)
def test_black_bars_are_left_out_of_the_scene(name, odd_file):
    portraits = seen(odd_file(name)).portraits
    assert len(portraits) == 2
    for shot in portraits:
        lit = shot.views.scene.max(axis=2) > 20
        assert lit.any(axis=0)[1:-1].all()
        assert lit.any(axis=1)[1:-1].all()


def test_hidden_frames_are_not_part_of_the_clip(odd_file):
    assert seen(odd_file("near-trimmed.mp4")).duration == pytest.approx(14 - odd.TRIM)


def test_no_face_is_never_replaced_by_the_frame(odd_file):
    for name in "blank", "room":
        footage = seen(odd_file(f"warn-no_face-{name}.mp4"))
        assert (footage.faces, footage.portraits, footage.speaker) == ((), (), None)


def test_of_two_equal_faces_the_left_is_followed(odd_file, original, monkeypatch):
    monkeypatch.setattr("thinslice.faces.viewing.KEPT_PIXELS", 0)  # so frames are decoded again
    footage = seen(odd_file("warn-multiple_faces.mp4"))
    assert codes(footage) == ["multiple_faces"]
    assert_same_views(footage, original)


@pytest.mark.parametrize("name", ["clip", "concat:a|b.m3u8", "-i %d ünï?.jpg", "pipe:0"])
def test_the_name_plays_no_part(name, sample_clip, tmp_path, monkeypatch, original):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_clip, name)
    assert seen(type(tmp_path)(name)).faces == original.faces


def test_metadata_that_is_not_utf8_and_bytes_after_the_end(sample_clip, tmp_path):
    path = write(tmp_path / "a.mp4", sample_clip, metadata={"title": "XXXX"})
    path.write_bytes(path.read_bytes().replace(b"XXXX", b"\xe9t\xe9\xff") + b"a phone's trailer")
    assert seen(path).duration == 14


def test_the_last_frame_is_held_while_sound_goes_on(sample_clip, tmp_path):
    frames = (each for each in frames_of(sample_clip) if each.time < 1)
    footage = seen(write(tmp_path / "a.mp4", Video(frames), Audio(voice_of(sample_clip))))
    assert footage.duration == pytest.approx(14, abs=0.1)
    assert np.isfinite(footage.boxes).all()


@pytest.fixture(scope="module")
def short_groups(sample_clip, tmp_path_factory):
    video = Video(frames_of(sample_clip), **odd.quality("mpeg4"))
    return write(tmp_path_factory.mktemp("groups") / "a.mov", video)


def test_false_key_frame_marks_change_nothing(short_groups, tmp_path):
    path = tmp_path / "a.mov"
    path.write_bytes(short_groups.read_bytes().replace(b"stss", b"free"))  # now all are marked
    assert_same_views(seen(path), seen(short_groups))


def test_a_damaged_stretch_is_left_out_with_a_warning(odd_file, tmp_path):
    whole = copy(odd_file("same-open-gop.mp4"), tmp_path / "a.mp4")
    data = bytearray(whole.read_bytes())
    with av.open(whole) as file:
        for packet in file.demux(video=0):
            if packet.size and 9 < packet.pts * packet.time_base < 12:
                data[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    whole.write_bytes(data)
    footage = seen(whole)
    assert codes(footage) == ["damaged_video"]
    assert 3.5 in [portrait.time for portrait in footage.portraits]
    assert not [face for face in footage.faces if 9.2 < face.time < 11.4]


def test_a_small_face_in_4k(sample_clip, tmp_path):
    frames = [each for each in frames_of(sample_clip) if each.time < 0.1]
    wide = filtered(frames, "pad=3840:2160:2900:1500:gray,transpose=clock")
    video = Video(wide, options={"preset": "ultrafast"}, turn=(90, False))
    faces = seen(write(tmp_path / "a.mp4", video)).faces
    assert faces
    for shot in faces:
        assert shot.box == pytest.approx((0.81, 0.738, 0.85, 0.8), abs=0.01)


def test_a_long_clip_is_seen_throughout_and_few_frames_are_kept(sample_clip, tmp_path):
    path = tmp_path / "long.ts"
    path.write_bytes(3 * copy(sample_clip, path).read_bytes())
    for footage in watch(path, Limits(), 2):  # noqa: B007
        assert sum(type(each) is Frame for each in gc.get_objects()) < 150  # of 525
    assert footage.duration == pytest.approx(42)
    assert [shot.time for shot in footage.portraits] == moments(footage.duration, 2)
    assert not codes(footage)
