"""The second journey: the face, the words and the modalities behind a score."""

import pytest
from harness.browser import button, choose, misfits, press
from harness.cheap import BOX, clip, playable
from harness.media import odd, writing
from playwright.sync_api import expect

from thinslice.core.traits import MODALITIES, TRAITS

INCLUDE = "alignment,contributions,segments"


def explained(page, server):
    expect(page.get_by_role("heading", name="What moved the scores")).to_be_visible()
    return server.get("/v1/predictions", limit=1, include=INCLUDE)["items"][0]


def boxed(page):
    """The box's edges, as shares of the part of the player that the picture fills."""
    video, box = page.locator("video"), page.locator(".player .face-box")
    expect(box).to_be_visible()
    outer, inner = video.bounding_box(), box.bounding_box()
    shape = video.evaluate("(v) => v.videoWidth / v.videoHeight")
    width = min(outer["width"], outer["height"] * shape)
    height = width / shape
    left = (inner["x"] - outer["x"] - (outer["width"] - width) / 2) / width
    top = (inner["y"] - outer["y"] - (outer["height"] - height) / 2) / height
    return [left, top, left + inner["width"] / width, top + inner["height"] / height]


def test_by_keyboard_words_seek_and_light_up_and_the_face_is_boxed(page, real):
    page.goto(real.url)
    expect(button(page, "Use the sample")).to_be_visible()
    for _ in range(8):  # These lead past the masthead and the file button.
        page.keyboard.press("Tab")
    expect(button(page, "Use the sample")).to_be_focused()
    page.keyboard.press("Enter")
    prediction = explained(page, real)
    words = prediction["alignment"]["words"]
    shown = page.get_by_role("toolbar", name="Transcript").get_by_role("button")
    expect(shown).to_have_text([word["text"] for word in words])
    lit = page.locator(".transcript [aria-current]")

    def position():
        return page.locator("video").evaluate("(v) => v.currentTime")

    shown.nth(20).click()
    assert position() == pytest.approx(words[20]["start"], abs=0.02)
    expect(lit).to_have_text(words[20]["text"])
    assert boxed(page) == pytest.approx(words[20]["box"], abs=0.06)

    for key in ("Home", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(lit).to_have_text(words[2]["text"])
    page.keyboard.press("Tab")
    expect(button(page, "Delete the result")).to_be_focused()

    button(page, "Play").press("Space")
    expect(page.locator(".transcript button:nth-child(n + 6)[aria-current]")).to_be_visible()
    press(page, "Pause")
    assert position() >= words[5]["start"]

    cells = page.locator(".contributions td").all_inner_texts()
    moved = [prediction["contributions"][each][trait] for trait in TRAITS for each in MODALITIES]
    figures = [float(cell.replace("\N{MINUS SIGN}", "-")) for cell in cells]
    assert figures == pytest.approx(moved, abs=0.00051)
    expect(page.get_by_text("Nothing was missing")).to_be_visible()
    expect(page.get_by_text("with the face left out of the picture")).to_be_visible()
    expect(page.locator(".facts dd")).to_contain_text(
        ["The only face", "person speaks at", "English", "toward none"]
    )
    assert not misfits(page)


def test_it_opens_on_the_scored_person_and_shows_who_speaks_when(page, cheap, visit, video):
    seen = [round(6 + 0.24 * step, 2) for step in range(26)]
    turns = {"turns": [(6.5, 9), (9.5, 12)], "other_turns": [(0, 5, True), (12.5, 14, False)]}
    visit()
    choose(page, "Choose a video", {"talk.mp4": video(faces=2, sightings=seen, **turns)})
    assert boxed(page) == pytest.approx(BOX, abs=0.01)
    assert 6.5 < page.locator("video").evaluate("(v) => v.currentTime") < 7

    def drawn(lane):
        """The starts and ends of a lane's marks, in seconds."""
        whole = page.locator(f".marks.{lane}").bounding_box()
        marks = [each.bounding_box() for each in page.locator(f".marks.{lane} i").all()]
        edges = [x for mark in marks for x in (mark["x"], mark["x"] + mark["width"])]
        return pytest.approx([15 * (x - whole["x"]) / whole["width"] for x in edges], abs=0.05)

    assert drawn("own") == [6.5, 9, 9.5, 12]
    assert drawn("others") == [0, 5, 12.5, 14]
    assert drawn("left-out") == [0, 6, 12, 15]
    told = page.locator(".facts").text_content().replace("\N{EN DASH}", "-")
    assert "theirs is on the left" in told
    assert "The scored person speaks at 0:06-0:12." in told
    assert "Another person in the picture speaks at 0:00-0:05." in told
    assert "The face is not seen at 0:00-0:06, 0:12-0:15" in told
    assert not misfits(page)
    page.get_by_role("button", name="0:05").click()
    expect(page.locator(".player .face-box")).to_have_count(0)

    page.reload()  # The timeline needs no video.
    expect(page.locator(".marks.own i")).to_have_count(2)


def test_words_keep_time_with_a_file_whose_clock_starts_late(
    page, cheap, visit, sample_clip, tmp_path
):
    late = writing.copy(sample_clip, tmp_path / "late.mp4", skip=-5)
    visit()
    choose(page, "Choose a video", {late.name: playable(late.read_bytes())})
    [word] = explained(page, cheap)["alignment"]["words"]
    expect(page.locator(".player .face-box")).to_be_visible()
    page.get_by_role("toolbar").get_by_role("button").click()
    expect(page.locator("video")).to_have_js_property("seeking", False)
    painted = page.locator("video").evaluate("(v) => new VideoFrame(v).timestamp / 1e6")
    assert painted == pytest.approx(5 + word["start"], abs=0.15)
    expect(page.locator(".transcript [aria-current]")).to_have_text(word["text"])


def test_each_window_has_its_scores_and_words_run_the_way_of_their_script(page, cheap, visit):
    visit()
    choose(
        page, "Choose a video", {"talk.mp4": clip(windows=3, language="ar", says="مرحبا", faces=2)}
    )
    segments = explained(page, cheap)["segments"]
    assert len(segments) == 3
    for window, segment in zip(page.locator(".track button").all(), segments, strict=True):
        window.click()
        shown = [float(text) for text in page.locator(".readout b").all_text_contents()]
        assert shown == pytest.approx([segment["traits"][t]["score"] for t in TRAITS], abs=0.0051)
    expect(page.locator(".facts dd")).to_contain_text(["mouth moves with the sound", "Arabic"])
    expect(page.get_by_role("toolbar")).to_have_css("direction", "rtl")
    assert not misfits(page)


def test_words_are_no_surer_than_the_interval(page, cheap):
    page.goto(cheap.url)
    words = page.evaluate(
        """async () => {
            const { inWords, BIG_FIVE } = await import("./static/js/shared/traits.js");
            const ranks = [[90, 25, 100], [90, 55, 100], [5, 0, 40], [55, 10, 95], [5, 0, 70]];
            return ranks.map(([percentile, percentile_low, percentile_high]) =>
                inWords(BIG_FIVE[2], { percentile, percentile_low, percentile_high }));
        }"""
    )
    assert words == [
        "Leans outgoing, but may be average",
        "Seems more outgoing than most",
        "Seems more reserved than most",
        "No clear lean",
        "Leans reserved, but may be average",
    ]


def test_a_silent_upright_clip_is_boxed_and_says_what_was_missing(
    page, real, sample_clip, tmp_path
):
    upright = odd.build("near-vertical.mp4", sample_clip, tmp_path)
    silent = odd.build("warn-no_speech-no-track.mp4", upright, tmp_path)
    page.goto(real.url)
    choose(page, "Choose a video", {"silent.mp4": silent.read_bytes()})
    prediction = explained(page, real)
    [warning] = [each for each in prediction["warnings"] if each["code"] == "no_speech"]
    expect(page.get_by_text(warning["message"])).to_be_visible()
    expect(page.get_by_text("Missing from this clip: voice, words.")).to_be_visible()
    headings = ["Trait", "Face", "Scene", "Voice missing", "Words missing"]
    expect(page.get_by_role("columnheader")).to_have_text(headings)
    assert boxed(page) == pytest.approx(prediction["alignment"]["faces"][0]["box"], abs=0.01)
    assert not misfits(page)


def test_the_box_glides_only_between_close_sightings_in_one_place(page, cheap):
    page.goto(cheap.url)
    edges = page.evaluate(
        """async () => {
            const { faceAt } = await import("./static/js/score/faces.js");
            const lefts = [[1, 0.1], [1.25, 0.15], [1.5, 0.7], [5, 0.7]];
            const seen = lefts.map(([time, left]) => ({ time, box: [left, 0, left + 0.2, 0.3] }));
            return [0, 1.125, 1.375, 1.47, 3, 5, 6].map((time) => faceAt(seen, time)?.[0] ?? null);
        }"""
    )
    assert edges == [None, pytest.approx(0.125), None, 0.7, None, 0.7, None]
