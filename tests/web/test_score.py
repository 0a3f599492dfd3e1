"""The first journey: from a file, the sample or the camera to five traits."""

import hashlib
import re

import pytest
from harness.browser import (
    MARKUP,
    answer,
    asks_before_leaving,
    button,
    choose,
    drop,
    failing_uploads,
    held_reply,
    in_view,
    misfits,
    open_section,
    press,
)
from harness.cheap import clip
from harness.server import unique, until
from playwright.sync_api import expect

from thinslice.core.traits import TRAITS

CAMERA_TRACKS = "document.querySelector('video').srcObject.getTracks()"


def latest(server):
    return server.get("/v1/predictions", limit=1)["items"][0]


def expect_scores(page, server):
    """The page shows the newest prediction's figures, each under its own trait."""
    expect(page.locator(".traits .value")).to_have_count(5)
    prediction = latest(server)
    for name, row in zip(TRAITS, page.locator(".traits li").all(), strict=True):
        trait, text = prediction["traits"][name], row.text_content()
        assert text.lower().startswith(name)
        *shown, percentile = re.findall(r"\d\.\d\d|\d+(?=\w\w percentile)", text)
        for figure, key in zip(shown, ("low", "high", "score"), strict=True):
            assert abs(float(figure) - trait[key]) < 0.0051
        assert int(percentile) == trait["percentile"]
        ends = trait["percentile_low"], trait["percentile_high"]
        assert "({}\N{EN DASH}{})".format(*ends) in text
        assert ("than most" in text) == (ends[0] > 50 or ends[1] < 50)
    return prediction


def ids(server):
    return [each["id"] for each in server.get("/v1/predictions", limit=100)["items"]]


def saved(page):
    with page.expect_download() as download:
        press(page, "Save it")
    return download.value.path().read_bytes()


def record(page):
    press(page, "Record 15 seconds")
    expect(page.get_by_text(re.compile(r"^(1[0-3]|\d) s left"))).to_be_visible()


def test_a_result_outlives_a_reload_and_takes_only_its_own_video(page, cheap, visit, video):
    visit()
    before = ids(cheap)
    page.get_by_text("File it under a person").click()
    page.get_by_role("textbox", name="Subject").fill("photo")
    mine = video(1, warns="still_picture", sightings=[0.04])
    choose(page, "Choose a video", {"recording.mp4": mine})
    expect_scores(page, cheap)
    expect(page.locator(".facts")).to_contain_text("It stays out of the profile of photo.")

    page.reload()
    expect_scores(page, cheap)
    assert not misfits(page)
    choose(page, "Play it from your device", {"recording.mp4": video(2)})
    expect(page.get_by_role("alert")).to_contain_text("not the video that was scored")
    expect(page.locator("video")).to_have_count(0)
    choose(page, "Play it from your device", {"recording (1).mp4": mine})
    expect(page.locator(".player .face-box")).to_be_visible()

    page.route(
        "**/v1/predictions/*",
        lambda route: route.abort() if route.request.method == "DELETE" else route.fallback(),
    )
    press(page, "Delete the result")
    button(page, "Delete for good").click()
    expect(page.get_by_role("alert")).to_contain_text("Check that it is running")
    page.unroute("**/v1/predictions/*")

    press(page, "Delete the result")
    button(page, "Delete for good").dblclick()
    expect(page.get_by_text("The result has been deleted.")).to_be_visible()
    expect(page.get_by_text("Drop a video here")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert ids(cheap) == before
    choose(page, "Choose a video", {"next.mp4": clip(3)})
    expect_scores(page, cheap)
    expect(page.get_by_text("has been deleted")).to_have_count(0)
    open_section(page, "Score")
    expect(page.get_by_text("Drop a video here")).to_be_visible()
    expect(page.get_by_text("has been deleted")).to_have_count(0)


def test_fifteen_seconds_from_the_camera_are_scored_and_can_be_saved(page, real):
    page.goto(real.url)
    press(page, "Record 15 seconds")
    expect(button(page, "Stop and score")).to_be_visible()
    tracks = page.evaluate_handle(CAMERA_TRACKS)
    prediction = expect_scores(page, real)
    assert tracks.evaluate("(all) => all.map((each) => each.readyState)") == ["ended"] * 2
    assert prediction["duration"] > 14
    assert all(modality["used"] for modality in prediction["modalities"].values())

    word = page.get_by_role("toolbar").get_by_role("button").nth(15)  # A recording must seek too.
    word.click()
    until(lambda: page.locator("video").evaluate("(v) => !v.seeking && v.currentTime > 2"))
    expect(word).to_have_attribute("aria-current", "true")
    assert asks_before_leaving(page)
    assert hashlib.sha256(saved(page)).hexdigest() == prediction["sha256"]
    assert not asks_before_leaving(page)


def test_a_recording_is_lost_only_after_a_question(page, cheap, visit):
    visit()
    record(page)
    assert asks_before_leaving(page)
    tracks = page.evaluate_handle(CAMERA_TRACKS)
    open_section(page, "Domains")
    expect(page.get_by_role("heading", name="New domain")).to_be_visible()
    assert tracks.evaluate("(all) => all.map((each) => each.readyState)") == ["ended"] * 2
    page.go_back()
    expect(page.get_by_text("is kept only in this tab")).to_be_visible()
    choose(page, "Choose a video", {"other.mp4": clip()})
    expect_scores(page, cheap)
    press(page, "Discard")
    answer(page, "Keep it")
    with failing_uploads(page, "/v1/predictions"):
        press(page, "Score it")
        expect(page.get_by_role("alert")).to_contain_text("Check that it is running")
    assert asks_before_leaving(page)
    assert not misfits(page)
    press(page, "Score it")
    expect(page.get_by_role("alert")).to_have_text("The file is not a video.")
    press(page, "Discard")
    answer(page, "Discard it")
    expect(page.get_by_text("Drop a video here")).to_be_visible()
    assert not asks_before_leaving(page)

    record(page)
    with held_reply(page, "/v1/predictions") as answered:
        press(page, "Stop and score")
        answered()
        press(page, "Cancel")
        expect(page.get_by_text("Cancelling")).to_be_visible()
        assert len(saved(page)) > 1000


@pytest.mark.parametrize("browser", ["deny"], indirect=True)
def test_a_camera_that_fails_leaves_the_result(page, cheap, visit):
    visit()
    choose(page, "Choose a video", {"good.mp4": clip()})
    expect_scores(page, cheap)
    press(page, "Record 15 seconds")
    expect(page.get_by_role("alert")).to_contain_text("Allow both for this page")
    expect_scores(page, cheap)


def test_a_dropped_file_shows_progress_and_its_name_and_words_stay_text(
    page, cheap, visit, tmp_path
):
    visit()
    gate, name = tmp_path / "gate", f"{MARKUP * 4}.mp4"
    page.get_by_text("File it under a person").click()
    page.get_by_role("textbox", name="Subject").fill(MARKUP)
    page.get_by_label("Count it even if").check()
    expect(page.locator(".filing summary")).to_contain_text("count whomever they show")
    video = clip(3, says=MARKUP * 3, gate=str(gate), warns="still_picture")
    drop(page.get_by_text("Drop a video here"), {name: video})
    expect(page.get_by_text("Watching and listening")).to_be_visible()
    gate.touch()
    assert expect_scores(page, cheap)["in_profile"]
    expect(page.get_by_role("progressbar")).to_have_count(0)
    expect(page.get_by_text("These may not be the person")).to_be_visible()
    expect(page.locator(".filename")).to_have_text(name)
    expect(page.locator(".facts")).to_contain_text(f"It counts toward the profile of {MARKUP}.")
    expect(page.get_by_role("toolbar", name="Transcript")).to_have_text(MARKUP * 3)
    expect(page.get_by_text("more kinds of video than browsers do")).to_be_visible()
    assert page.locator("main img").count() == 0
    assert not misfits(page)


def test_cancel_just_after_the_upload_cancels_or_says_that_it_came_too_late(
    page, cheap, visit, tmp_path
):
    visit()
    gate = tmp_path / "gate"
    with held_reply(page, "/v1/predictions") as answered:
        choose(page, "Choose a video", {"clip.mp4": clip(1, gate=str(gate))})
        answered()
        press(page, "Cancel")
    expect(page.get_by_role("alert")).to_have_text("Cancelled.")
    assert latest(cheap)["status"] == "canceled"

    gate.touch()
    with held_reply(page, "/v1/predictions") as answered:
        press(page, "Score it")
        answered()
        cheap.ended(latest(cheap)["id"])
        press(page, "Cancel")
    expect(page.get_by_text("It had finished before it could be cancelled.")).to_be_visible()
    expect_scores(page, cheap)


def test_sending_again_after_a_lost_reply_makes_one_result(page, cheap, visit):
    visit()
    before = ids(cheap)
    with held_reply(page, "/v1/predictions", lose=True):
        choose(page, "Choose a video", {"clip.mp4": clip(5)})
    button(page, "Score it").dblclick()
    assert [expect_scores(page, cheap)["id"], *before] == ids(cheap)


def test_a_second_clip_or_a_reload_leaves_a_job_running_and_listed(page, cheap, visit, tmp_path):
    visit()
    gate, first = tmp_path / "gate", f"{unique()}.mp4"
    choose(page, "Choose a video", {first: clip(1, gate=str(gate))})
    expect(page.get_by_text("Watching and listening")).to_be_visible()
    choose(page, "Choose a video", {"second.mp4": clip(2)})
    second = expect_scores(page, cheap)
    page.get_by_role("link", name=first).click()
    expect(page.get_by_text("Watching and listening")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Watching and listening")).to_be_visible()
    gate.touch()
    expect(page.locator(".traits .value")).to_have_count(5)
    expect(page.locator(".stage")).to_contain_text(first)
    expect(page.locator(".recent li", has_text=first)).not_to_contain_text("scoring")
    page.go_back()
    expect(page.locator(".stage")).to_contain_text(second["filename"])


def test_bad_files_get_one_reason_and_never_the_last_clips_scores(page, cheap, visit):
    visit()
    choose(page, "Choose a video", {"good.mp4": clip()})
    expect_scores(page, cheap)
    choose(page, "Choose a video", {"letter.mp4": b"Dear all"})
    expect(page.get_by_role("alert")).to_have_text("The file is not a video.")
    expect(page.get_by_text("more kinds of video")).to_be_hidden()
    expect(button(page, "Score it")).to_be_hidden()
    expect(page.locator(".traits .value")).to_have_count(0)
    choose(page, "Choose a video", {"huge.mp4": bytes(1_500_000)})
    expect(page.get_by_role("alert")).to_contain_text("huge.mp4 has 1.5 MB, and the limit is 1 MB")
    assert latest(cheap)["filename"] == "letter.mp4"
    page.goto(f"{cheap.url}/#/score/nothing")
    expect(page.get_by_text("There is no such result")).to_be_visible()


def test_on_a_phone_progress_and_scores_are_in_view(page, cheap, visit, video, tmp_path):
    page.set_viewport_size({"width": 360, "height": 640})
    visit()
    gate, name = tmp_path / "gate", f"{unique()}.mp4"
    choose(page, "Choose a video", {name: video(gate=str(gate), warns="little_speech")})
    expect(page.get_by_text("Watching and listening")).to_be_visible()
    assert in_view(page.get_by_role("progressbar"))
    gate.touch()
    expect_scores(page, cheap)
    assert in_view(page.locator(".traits li").nth(2))
    open_section(page, "Score")
    page.get_by_role("link", name=name).click()
    expect_scores(page, cheap)
    assert in_view(page.locator(".traits li").nth(2))


def test_results_are_paged_and_searched_and_one_that_fails_to_load_is_tried_again(
    page, cheap, visit
):
    stem = unique()
    made = [cheap.predict(clip(n), filename=f"{stem}-{n}.mp4")["id"] for n in range(12)]
    cheap.predict(clip(), filename="other.mp4")  # its going shows that the search has been made
    visit()
    page.get_by_role("searchbox").fill(stem.upper())
    links = page.locator(".recent li a")
    expect(links).to_have_text([f"{stem}-{n}.mp4" for n in range(11, 1, -1)])
    press(page, "Next")
    expect(links).to_have_text([f"{stem}-1.mp4", f"{stem}-0.mp4"])
    page.route(f"**/{made[0]}?*", lambda route: route.fulfill(status=500), times=1)
    links.last.click()
    press(page, "Try again")
    expect(page.locator(".traits .value")).to_have_count(5)


def test_a_key_is_asked_for_and_a_job_is_followed_through_a_restart(page, cheap, keys, tmp_path):
    page.goto(cheap.url)
    expect(page.get_by_label("API key")).to_be_focused()
    page.get_by_label("API key").fill("another")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("That key was refused")
    assert not misfits(page)
    page.get_by_label("API key").fill(f" {keys['all']} ")
    page.keyboard.press("Enter")
    gate = tmp_path / "gate"
    choose(page, "Choose a video", {"clip.mp4": clip(gate=str(gate))})
    expect(page.get_by_text("Watching and listening")).to_be_visible()

    cheap.kill()
    try:
        expect(page.get_by_text("Waiting for the service to come back")).to_be_visible()
        gate.touch()
    finally:
        cheap.start(port=cheap.url.rpartition(":")[2])
    expect_scores(page, cheap)

    page.reload()
    expect(page.get_by_role("contentinfo")).to_contain_text(cheap.get("/v1/model")["terms"])
    assert page.evaluate("localStorage.length + document.cookie.length") == 0
    press(page, "Forget my key")
    expect(page.get_by_label("API key")).to_be_visible()
