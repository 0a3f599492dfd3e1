import re
import struct

import numpy as np
import pytest
from harness.media import odd
from harness.media.writing import RATE, Audio, Video, copy, frames_from, voice_of, write
from hypothesis import given, settings
from hypothesis import strategies as st

from thinslice.core.errors import InputError
from thinslice.core.limits import Limits
from thinslice.faces.watch import read_footage
from thinslice.media.sound import read_sound
from thinslice.media.survey import check

DEFAULTS = Limits()


def see(path, limits=DEFAULTS):
    return read_footage(path, limits, 2)


def refusal(read, path, limits=DEFAULTS):
    with pytest.raises(InputError) as caught:
        read(path, limits)
    assert path.parent.name not in caught.value.detail
    return caught.value.code


def grey(width, height, count, rate=30):
    return frames_from([np.full((height, width, 3), 128, np.uint8)] * count, rate)


@pytest.mark.parametrize("name", [n for n in odd.named("refuse") if "nobody_there" not in n])
def test_the_cause_is_named(name, odd_file):
    needs_decoding = "scrambled" in name
    for read in [see] if needs_decoding else [see, read_sound, check]:
        assert refusal(read, odd_file(name)) == odd.code_of(name)


def test_a_folder(tmp_path):
    assert refusal(see, tmp_path) == "not_a_video"


@pytest.mark.parametrize(
    "name", ["same-remuxed.mkv", "same-browser-no-duration.webm", "same-size-changes.webm"]
)
def test_length_is_counted_whatever_the_header_says(name, odd_file):
    assert refusal(check, odd_file(name), Limits(max_seconds=13)) == "too_long"
    check(odd_file(name), Limits(max_seconds=14))


@pytest.mark.parametrize("milliseconds", [1000.0, 3_600_000.0])
def test_a_whole_file_with_a_wrong_declared_length(milliseconds, sample_clip, tmp_path):
    path = copy(sample_clip, tmp_path / "a.mkv")
    before, mark, after = path.read_bytes().partition(b"\x44\x89\x88")
    path.write_bytes(before + mark + struct.pack(">d", milliseconds) + after[8:])
    assert see(path).duration == pytest.approx(14)
    assert refusal(see, path, Limits(max_seconds=10)) == "too_long"


def test_an_avi_written_live_is_not_cut_off(odd_file, tmp_path):
    data = bytearray(odd_file("same-mpeg4.avi").read_bytes())
    data[4:8] = b"\xff" * 4
    struct.pack_into("<I", data, data.index(b"strh") + 40, 1 << 30)
    (tmp_path / "a.avi").write_bytes(data)
    assert see(tmp_path / "a.avi").duration == pytest.approx(14, abs=0.1)


def test_long_sound_counts_as_length(sample_clip, tmp_path):
    path = write(tmp_path / "a.mp4", sample_clip, Audio(np.zeros(30 * RATE)))
    assert refusal(read_sound, path, Limits(max_seconds=20)) == "too_long"


def test_sound_is_counted_as_it_decodes(sample_clip, tmp_path):
    class Squeezed(Audio):
        def _encode(self, stream):
            for packet in super()._encode(stream):
                packet.time_base /= 10
                yield packet

    path = write(tmp_path / "a.mkv", sample_clip, Squeezed(np.zeros(60 * RATE), codec="flac"))
    assert refusal(read_sound, path, Limits(max_seconds=20)) == "too_long"


def test_frames_are_counted_too(tmp_path):
    path = write(tmp_path / "a.mp4", Video(grey(16, 16, 1000, rate=2000), rate=2000))
    assert refusal(check, path, Limits(max_seconds=1)) == "too_long"


def test_the_declared_size_is_limited(sample_clip):
    assert refusal(check, sample_clip, Limits(max_pixels=640 * 360 - 1)) == "too_many_pixels"
    assert see(sample_clip, Limits(max_pixels=640 * 360)).faces


@pytest.mark.parametrize("side", [112, 640])
@pytest.mark.parametrize(
    ("extension", "video"), [("ts", {}), ("ts", odd.HEVC), ("webm", odd.VP8), ("webm", odd.VP9)]
)
@pytest.mark.parametrize("threads", [1, 4])
def test_a_size_that_grows_midway_is_limited(
    extension, video, side, threads, tmp_path, monkeypatch
):
    monkeypatch.setattr("thinslice.media.frames._threads", lambda *_: threads)
    path = tmp_path / f"a.{extension}"
    live = {"live": "1"} if extension == "webm" else None
    parts = [
        write(path, Video(grey(each, each, 30), **video), options=live).read_bytes()
        for each in (64, side)
    ]
    path.write_bytes(b"".join(parts))
    assert refusal(see, path, Limits(max_pixels=100 * 100)) == "too_many_pixels"


@pytest.fixture(scope="module")
def small_files(sample_clip, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    sound = voice_of(sample_clip)[:RATE]
    return [
        write(folder / f"a.{extension}", Video(grey(64, 48, 30)), Audio(sound, bit_rate=16000))
        for extension in ("mp4", "mkv", "flv", "ts", "avi")
    ]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(data=st.data())
def test_any_damage_gives_a_result_or_a_refusal(small_files, data):
    whole = data.draw(st.sampled_from(small_files))
    content = bytearray(whole.read_bytes())
    random = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    for position in random.integers(len(content), size=random.integers(1, 40)):
        content[position] = random.integers(256)
    path = whole.with_name("damaged")
    path.write_bytes(content)
    try:
        sound, footage = read_sound(path, DEFAULTS), see(path)
    except InputError as error:
        assert re.fullmatch("[a-z_]+", error.code)
    else:
        assert 0 < footage.duration <= DEFAULTS.max_seconds + 1
        assert sound is None or np.isfinite(sound.samples).all()
