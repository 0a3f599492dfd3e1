from fractions import Fraction

import av
import numpy as np
import pytest
from harness.media import odd
from harness.media.writing import Video, filtered, frames_from, write

from thinslice.core.limits import Limits
from thinslice.media.container import open_file
from thinslice.media.frames import cheap_moments, frames_at
from thinslice.media.survey import survey

FRAME_RATE, FRAMES = 30, 240


def pictures(path, moments, skip=True):
    with open_file(path) as file:
        track = survey(file, Limits(), lambda: None).video
        frames = frames_at(file, track, moments, Limits(), lambda: None, skip)
        return [frame and frame.picture() for frame in frames]


def numbered():
    """Each frame shows its number in binary, as eight stripes."""
    for number in range(FRAMES):
        bits = np.unpackbits(np.uint8([number]))
        yield np.broadcast_to(np.repeat(100 + 40 * bits, 16)[:, None], (64, 128, 3))


def number_of(picture):
    return np.packbits(picture[32, 8::16, 1] > 120).item()


def x264(settings):
    return {"options": {"crf": "18", "x264opts": f"scenecut=0:{settings}"}}


@pytest.mark.parametrize(
    ("name", "video"),
    [
        ("one-key-frame.mp4", x264("keyint=999")),
        ("short-groups.mkv", x264("keyint=7")),
        ("open-groups.ts", x264("keyint=16:open-gop:b-adapt=0")),
        ("hevc.mp4", {**odd.HEVC, "options": {"x265-params": "log-level=none:keyint=24"}}),
        ("mpeg2.mpg", odd.quality("mpeg2video", b_frames=2)),
        ("vp9.webm", odd.VP9),
        ("av1.mp4", {"codec": "libsvtav1", "options": {"preset": "12", "g": "33"}}),
    ],
)
@pytest.mark.parametrize("threads", [1, 4])
def test_skipping_gives_exactly_the_frame_on_show(name, video, threads, tmp_path, monkeypatch):
    monkeypatch.setattr("thinslice.media.frames._threads", lambda *_: threads)
    path = write(tmp_path / name, Video(frames_from(numbered(), FRAME_RATE), **video))
    wanted = [0, 14, 15, 15, 47, 100, 101, 158, 191, 239]
    moments = [(number + 0.5) / FRAME_RATE for number in wanted]
    quick = pictures(path, moments)
    assert [number_of(picture) for picture in quick] == wanted
    assert np.array_equal(quick, pictures(path, moments, skip=False))


@pytest.mark.parametrize("b_frames", [0, 1, 2, 3, 5])
def test_cheap_moments_give_frames_within_their_tolerance(b_frames, tmp_path):
    video = Video(frames_from(numbered(), FRAME_RATE), **x264(f"bframes={b_frames}:b-adapt=0"))
    path, wanted = write(tmp_path / "a.mp4", video), np.arange(0.04, 7.9, 0.08)
    with open_file(path) as file:
        moments = cheap_moments(survey(file, Limits(), lambda: None).video, wanted, 0.04)
    quick = pictures(path, moments)
    assert np.array([number_of(each) for each in quick]) / FRAME_RATE == pytest.approx(
        wanted, abs=0.041
    )
    assert np.array_equal(quick, pictures(path, moments, skip=False))


def test_a_held_frame_is_on_show_until_the_next(tmp_path):
    frames = (each for each in frames_from(numbered(), FRAME_RATE) if not 10 < each.pts < 200)
    path = write(tmp_path / "screen.mp4", Video(frames))
    assert [number_of(each) for each in pictures(path, [1, 6, 7, 60])] == [10, 10, 210, 239]


def test_a_recording_that_starts_between_key_frames(tmp_path):
    video = Video(frames_from(numbered(), FRAME_RATE), **x264("keyint=90"))
    data = write(tmp_path / "a.ts", video).read_bytes()
    (tmp_path / "a.ts").write_bytes(data[188 * 30 :])
    assert number_of(*pictures(tmp_path / "a.ts", [0.1])) == 90


def test_new_parameters_in_a_skipped_stretch_are_noticed(tmp_path):
    """Joined without encoding, the second part's size is told only at its first key frame."""
    path = tmp_path / "joined.mkv"
    with av.open(str(path), "w") as file:
        parts = []
        for size in "128:64", "256:128":
            frames = filtered(frames_from(numbered(), FRAME_RATE), f"scale={size}")
            with av.open(write(tmp_path / "part.mkv", Video(frames, **x264("keyint=30")))) as part:
                if not parts:
                    stream = file.add_stream_from_template(part.streams.video[0])
                parts.append([packet for packet in part.demux() if packet.size])
                header = part.streams.video[0].codec_context.extradata
        sequence_end = 8 + int.from_bytes(header[6:8])
        units = header[8:sequence_end], header[sequence_end + 3 :][: header[sequence_end + 2]]
        first = av.Packet(b"".join(len(u).to_bytes(4) + u for u in units) + bytes(parts[1][0]))
        first.pts, first.time_base, first.is_keyframe = 0, parts[1][0].time_base, True
        parts[1][0] = first
        for index, packet in enumerate(parts[0] + parts[1]):
            packet.pts += 8000 * (index >= FRAMES)
            packet.stream, packet.dts = stream, index - 100
            file.mux(packet)
    early, late = pictures(path, [1.01, 14.01])
    assert (number_of(early), number_of(late[::2, ::2])) == (30, 180)


def test_combing_is_removed(tmp_path):
    comb = np.full((96, 128, 3), 60, np.uint8)
    comb[0::2, 20:50] = comb[1::2, 70:100] = 200  # a bar that moved between the fields
    frames = filtered(frames_from([comb] * 4, FRAME_RATE), "setfield=tff")
    path = write(tmp_path / "a.ts", Video(frames, options={"crf": "10", "flags": "+ildct+ilme"}))
    (picture,) = pictures(path, [0.05])
    assert picture[4:-4, 35].min() > 180
    assert picture[4:-4, 85].max() < 80


@pytest.mark.parametrize("matrix", ["ITU601", "ITU709", "BT2020"])
@pytest.mark.parametrize("span", ["MPEG", "JPEG"])
def test_colours_follow_the_matrix_and_range(matrix, span, tmp_path):
    colour = np.uint8([220, 60, 30])
    frames = []
    for index in range(2):
        frame = av.VideoFrame.from_ndarray(np.tile(colour, (64, 64, 1)))
        frame = frame.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range=span)
        frame.pts, frame.time_base = index, Fraction(1, 30)
        frames.append(frame)
    (picture,) = pictures(write(tmp_path / "a.mp4", Video(frames)), [0])
    assert picture[32, 32].tolist() == pytest.approx(colour.tolist(), abs=3)
