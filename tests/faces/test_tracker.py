from types import SimpleNamespace

import av
import numpy as np
import pytest
from av.video.reformatter import VideoReformatter
from harness.media.writing import frames_of
from matplotlib.cbook import get_sample_data
from PIL import Image
from skimage import data

from thinslice.core.limits import Limits
from thinslice.faces.detector import largest_face
from thinslice.faces.face import rotation
from thinslice.faces.motion import correlation
from thinslice.faces.mouths import STEP
from thinslice.faces.options import FaceOptions
from thinslice.faces.speaker import choose
from thinslice.faces.viewing import Viewing
from thinslice.faces.watch import read_footage
from thinslice.media.picture import Frame
from thinslice.media.survey import Survey, Track

# Two public-domain portraits, cut so that the face is about 0.4 of the height.
ONE = Image.fromarray(data.astronaut()).crop((130, 20, 320, 260))
OTHER = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).crop((70, 60, 450, 540))


def frame(*people, size=(960, 360), room=data.brick):
    """Each person is a portrait, its centre as a share of the width, and its height in pixels."""
    picture = Image.fromarray(room()).convert("RGB").resize(size)
    for portrait, across, height in people:
        scaled = portrait.resize((round(height * portrait.width / portrait.height), height))
        picture.paste(scaled, (round(across * size[0] - scaled.width / 2), size[1] - height))
    return np.asarray(picture)


def follow(*pictures, seconds=2):
    """Each picture is shown for some `seconds`. Gives where the followed face is near the end of
    each, and the whole result."""
    frames = [
        None if each is None else Frame(av.VideoFrame.from_ndarray(each), 1, VideoReformatter())
        for each in (each if each is None else np.ascontiguousarray(each) for each in pictures)
    ]
    duration, times = (
        seconds * len(frames),
        [seconds * (n + 1) - STEP / 2 for n in range(len(frames))],
    )
    video = Track(0, np.zeros(1), np.zeros(1, bool), np.zeros(1, bool))

    def read(moments):
        return (frames[int(moment / seconds)] for moment in moments)

    viewing = Viewing(read, Survey(duration, video, ()), times, FaceOptions(), lambda: None)
    people = viewing.run().people()
    choice = choose([each.candidate for each in people], [], duration, None, FaceOptions())
    if choice.person is None:
        return [None] * len(frames), SimpleNamespace(speaker=None)
    person = people[choice.person]
    boxes = [(seen := person.sightings.get(int(time / STEP))) and seen.box for time in times]
    views = [each.views for each in viewing.portraits(person, times)]
    result = SimpleNamespace(speaker=choice.speaker, boxes=boxes, views=views, person=person)
    return [box and (box[0] + box[2]) / 2 for box in boxes], result


def near(*places):
    return [place and pytest.approx(place, abs=0.03) for place in places]


def test_the_larger_face_is_followed():
    places, followed = follow(*[frame((ONE, 0.5, 230), (OTHER, 0.8, 350))] * 3)
    assert places == near(0.8, 0.8, 0.8)
    assert followed.speaker.faces == 2


def test_of_equals_the_most_central_then_the_leftmost():
    assert follow(frame((ONE, 0.15, 300), (OTHER, 0.55, 300)))[0] == near(0.55)
    assert follow(frame((ONE, 0.72, 300), (OTHER, 0.25, 300)))[0] == near(0.25)


def test_a_brief_close_up_does_not_outweigh_the_one_who_stays():
    alone = frame((ONE, 0.2, 240))
    places, followed = follow(frame((ONE, 0.2, 240), (OTHER, 0.6, 360)), alone, alone, alone)
    assert places == near(0.2, 0.2, 0.2, 0.2)
    assert followed.speaker.faces == 2


def test_someone_who_walks_in_is_noticed():
    alone, joined = frame((ONE, 0.3, 340)), frame((ONE, 0.3, 340), (OTHER, 0.55, 300))
    assert follow(alone, joined, seconds=6)[1].speaker.faces == 2


def test_people_who_change_places_are_told_apart():
    before, after = (frame((ONE, x, 350), (OTHER, 1 - x, 240)) for x in (0.25, 0.75))
    assert follow(before, after, before)[0] == near(0.25, 0.75, 0.25)


def test_someone_else_in_the_same_place_after_a_cut_is_left_out():
    one, other = frame((ONE, 0.5, 320)), frame((OTHER, 0.5, 320))
    places, followed = follow(other, one, one, other, one)
    assert places == near(None, 0.5, 0.5, None, 0.5)
    assert followed.speaker.faces == 2
    assert len(followed.views) == 3


def test_one_person_across_cuts_and_changes_of_light_is_one_person():
    dim = (frame((ONE, 0.8, 200), room=data.grass) * [0.7, 0.6, 0.5]).astype(np.uint8)
    places, followed = follow(frame((ONE, 0.3, 360)), dim, None, frame(), frame((ONE, 0.5, 300)))
    assert places == near(0.3, 0.8, None, None, 0.5)
    assert followed.speaker.faces == 1


def test_a_small_picture_on_the_wall_is_nobody():
    wall = (OTHER, 0.9, 110)
    here = frame((ONE, 0.4, 360), wall)
    places, followed = follow(here, frame(wall), here, here)
    assert places == near(0.4, None, 0.4, 0.4)
    assert followed.speaker.faces == 1


@pytest.mark.parametrize(("size", "height"), [((640, 360), 110), ((1920, 1080), 180)])
def test_a_small_face_is_found_and_kept_as_it_moves(size, height):
    pictures = [frame((ONE, x, height), size=size) for x in (0.2, 0.21, 0.7)]
    assert follow(*pictures)[0] == near(0.2, 0.21, 0.7)


def test_a_face_that_moves_is_followed_at_every_step():
    places = 0.5 + 0.25 * np.sin(np.arange(50) / 6)
    pictures = [frame((ONE, x, 300), size=(640, 360)) for x in places]
    found, followed = follow(*pictures, seconds=STEP)
    assert found == near(*places)
    assert len(followed.person.tracklets) == 1


def test_a_face_that_fills_the_frame():
    assert follow(np.asarray(ONE.crop((35, 45, 155, 165)).resize((1080, 1080))))[0] == near(0.5)


@pytest.mark.parametrize("angle", [90, 180, 270, 35, -50, 125])
def test_a_turned_picture_is_seen_upright_and_its_box_stays_as_shown(angle):
    upright = Image.fromarray(frame((ONE, 0.4, 360), size=(520, 520)))
    expected = follow(np.asarray(upright))[1]
    found = follow(*[np.asarray(upright.rotate(angle, Image.Resampling.BICUBIC))] * 2)[1]
    centre = complex(*np.reshape(expected.boxes[0], (2, 2)).mean(0) - 0.5) * rotation(-angle)
    for index in 0, 1:
        shown = complex(*np.reshape(found.boxes[index], (2, 2)).mean(0) - 0.5)
        assert abs(shown - centre) < 0.04
        assert correlation(found.views[index].face, expected.views[0].face) > 0.85


def test_real_faces_that_are_upside_down_are_not_taken_for_sideways(corpus):
    for name in "05l5bteT_qA", "Tr3A7WODEuM", "_fJcW5234bY", "vr5FWHUkYRM":
        first = next(frames_of(min((corpus / "videos").glob(f"{name}.*"))))
        seen = follow(first.to_ndarray(format="rgb24")[::-1, ::-1], seconds=0.2)[1].person.sightings
        assert abs(rotation(seen[0].face.turn) + 1) < 0.5, name


def test_a_passing_tilt_of_the_head_is_left_as_it_is():
    level, tilted = frame((ONE, 0.5, 340)), frame((ONE.rotate(25), 0.5, 340))
    assert largest_face(follow(level, level, tilted, level)[1].views[2].scene).roll < -15


def test_poor_light_is_not_taken_for_black_bars():
    bright = frame((ONE, 0.5, 360), room=data.rocket)
    views = [follow(each)[1].views[0] for each in (bright, bright // 5)]
    assert views[1].box == pytest.approx(views[0].box, abs=0.04)


@pytest.mark.parametrize("room", [data.brick, data.grass, data.coffee, data.coins, data.rocket])
def test_things_are_not_faces(room):
    places, followed = follow(*[frame(size=(640, 360), room=room)] * 2)
    assert places == [None, None]
    assert followed.speaker is None


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 2), (20, 20)])
def test_tiny_pictures(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert follow(noise)[0] == [None]


def test_real_speakers_are_followed_without_false_alarms(corpus):
    clips = sorted((corpus / "videos").iterdir())
    seen = {clip.name: read_footage(clip, Limits(), 3) for clip in clips[::16]}
    found = [len(each.portraits) for each in seen.values()]
    assert set(found) == {3}
    # This speaker sits beside a film that shows other people.
    warned = {name.split(".")[0] for name, each in seen.items() if each.warnings}
    assert warned <= {"_01AyUz9J9I"}
