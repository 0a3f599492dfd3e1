"""The third journey: from clips and labels to a domain, its versions, and its end."""

import json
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
    misfits,
    open_section,
    press,
)
from harness.cheap import PEOPLE, clip
from harness.server import SHIFT, scores_of, shots, table, unique
from playwright.sync_api import expect

from thinslice.core.traits import TRAITS


def begin(page, videos):
    name = unique()
    page.get_by_role("textbox", name="Name").fill(name)
    drop(page.get_by_text("Drop clips here"), videos)
    return name


def expect_report(page, version, standing="active"):
    title = f"Report on version {version} {standing}"
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()


def figures(locator):
    return [float(re.search(r"\d\.\d+", text)[0]) for text in locator.all_text_contents()]


def slider(page, trait):
    return page.get_by_role("slider", name=trait)


def pick(page, name):
    page.locator(".clip-list .pick", has=page.get_by_text(name, exact=True)).click()


def videos_of(server, name, version):
    videos = server.get(f"/v1/domains/{name}/versions/{version}")["videos"]
    return {video["filename"]: video for video in videos}


def test_suggested_clips_play_and_are_labelled_by_keyboard(page, cheap, visit, video):
    visit("domains")
    name = begin(page, {f"{person}.mp4": video(person) for person in range(4)})
    press(page, "Adapt the model")
    answer(page, "Fit without labels")
    expect_report(page, 1)
    suggested = cheap.get(f"/v1/domains/{name}/suggestions")["items"]
    *order, last = [each["filename"] for each in suggested]

    press(page, "Label suggested clips")
    player = page.locator(".editor video")
    for number, filename in enumerate(order, 1):
        expect(page.locator(".pick[aria-pressed=true] bdi")).to_have_text(filename)
        expect(player).to_have_js_property("videoWidth", 640)
        expect(player).to_have_js_property("paused", False)
        page.keyboard.press("Space")
        expect(player).to_have_js_property("paused", True)
        page.keyboard.type(f"{number}9555")
        page.keyboard.press("Backspace")
        page.keyboard.press("Enter")
    assert asks_before_leaving(page)
    assert not misfits(page)
    page.keyboard.press("Enter")
    expect(button(page, "Fit a new version")).to_be_focused()
    page.keyboard.press("Enter")
    expect_report(page, 2, "not active")
    assert not asks_before_leaving(page)
    videos = videos_of(cheap, name, 2)
    labels = [list(videos[filename]["labels"].values()) for filename in order]
    assert labels == [[openness, 0.9, 0.5, 0.5, None] for openness in (0.1, 0.2, 0.3)]

    page.get_by_role("link", name="Version 1", exact=True).click()  # Work goes on from version 2.
    expect_report(page, 1)
    press(page, "Label suggested clips")
    expect(page.locator(".pick[aria-pressed=true] bdi")).to_have_text(last)
    expect(page.locator(".pick small")).to_have_text(["0/5", "4/5", "4/5", "4/5"])


def test_a_bad_clip_stands_out_and_the_version_without_it_is_compared_and_activated(
    page, cheap, visit
):
    given = shots(range(40, 52))
    labels = {f"p{person}.mp4": PEOPLE.scores[person] + SHIFT for person in range(40, 52)}
    labels["p45.mp4"] = 0.5 - 2.4 * SHIFT
    name = unique()
    report = cheap.fit(name, videos=given["videos"], labels=table(labels))["versions"][0]["report"]
    visit(f"domains/{name}")
    expect_report(page, 1)
    errors = [report["errors"][t][when] for t in TRAITS for when in ("before", "after")]
    assert figures(page.locator(".bar")) == pytest.approx(errors, abs=0.00051)
    for part in ("effect", "next_step"):
        expect(page.locator(".report")).to_contain_text(report[part])
    worst = page.locator(".fit tbody tr").first
    expect(worst.locator("th")).to_have_text(
        f"p45.mp4 check {report['clip_errors'][0]['worst_trait']}"
    )
    assert figures(worst.locator("b")) == pytest.approx(labels["p45.mp4"], abs=0.0051)
    page.get_by_text("4 more clips").click()
    expect(page.locator(".fit tbody tr")).to_have_count(12)
    assert not misfits(page)

    press(page, "Remove p45.mp4")
    expect(page.get_by_text("The new version leaves out p45.mp4")).to_be_visible()
    button(page, "Fit a new version").dblclick()
    expect_report(page, 2, "not active")
    page.reload()
    expect(page.locator(".candidate")).to_contain_text("It has 1 clip removed.")
    before, after, _ = figures(page.locator(".beside tbody tr").first.locator("td"))
    assert after < before
    domain = cheap.get(f"/v1/domains/{name}")
    assert (domain["active_version"], len(domain["versions"])) == (1, 2)

    choose(page, "Choose a video", {"try.mp4": clip(7)})
    expect(page.locator(".comparison thead th")).to_contain_text(["Version 1", "Version 2"])
    second, first = cheap.get("/v1/predictions", limit=2)["items"]
    assert (first["model"]["version"], second["model"]["version"]) == (1, 2)
    shown = figures(page.locator(".comparison .value"))
    assert shown[::2] == pytest.approx(scores_of(first), abs=0.0051)
    assert shown[1::2] == pytest.approx(scores_of(second), abs=0.0051)
    assert not misfits(page)

    button(page, "Activate version 2").dblclick()
    expect_report(page, 2)
    page.get_by_role("link", name="Version 1", exact=True).click()
    expect_report(page, 1, "not active")
    cheap.activate(name, 1)
    cheap.activate(name, 2)
    press(page, "Activate version 1")
    expect(page.get_by_role("alert")).to_contain_text("The domain had changed, so nothing was done")
    assert cheap.get(f"/v1/domains/{name}")["active_version"] == 2


def test_deleting_asks_first_and_a_double_click_brings_no_error(page, cheap, visit):
    name = cheap.fit(unique(), **shots(range(3)))["name"]
    visit(f"domains/{name}")
    button(page, "Delete").dblclick()
    page.keyboard.press("Enter")  # the safe button has the focus
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert cheap.http.get(f"/v1/domains/{name}").status_code == 200
    press(page, "Delete")
    button(page, "Delete for good").dblclick()
    expect(page.get_by_text(f"The domain {name} has been deleted.")).to_be_visible()
    expect(page.get_by_role("heading", name="New domain")).to_be_visible()
    expect(page.get_by_role("link", name=name)).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)
    page.goto(f"{cheap.url}/#/domains/{name}")
    expect(page.get_by_role("alert")).to_contain_text("There is no such domain")
    expect(page.get_by_text(f"The domain {name} has been deleted.")).to_have_count(0)


def test_a_table_is_previewed_and_mapped_and_slider_edits_are_saved_with_it(page, cheap, visit):
    source = cheap.fit(unique(), **shots(range(20, 26)))["name"]
    rows = [
        f"p{person}.mp4,{rater},{rating},{rating}"
        for person in range(4)
        for rater, rating in (("a", 2), ("b", 4))
    ]
    heading, stored = MARKUP.replace('"', ""), cheap.stored
    text = "\n".join([f"video,rater,extraversion,{heading}", *rows]).encode()
    visit("domains")
    name = begin(page, shots(range(4))["videos"])
    slider(page, "extraversion").fill("0.9")
    page.get_by_label("Person (optional)").fill("ann")
    choose(page, "Choose a table", {"ratings.csv": text + b"\n<i>nobody</i>,a,1,1"})
    expect(page.get_by_role("alert")).to_contain_text("<i>nobody</i>")
    assert "`" not in page.get_by_role("main").text_content()
    press(page, "Adapt the model")
    expect(page.get_by_text("Mend the label table first")).to_be_visible()

    page.get_by_label(f"Read {heading} as").select_option("openness")
    page.get_by_label("Scale").fill("1-9")
    page.keyboard.press("Enter")
    open_section(page, "Score")  # the form outlives a look elsewhere
    page.go_back()
    page.get_by_label(f"{heading} is reverse-coded").check()
    choose(page, "Choose a table", {"mended.csv": text})
    expect(page.get_by_text("8 rows for 4 videos, by 2 raters")).to_be_visible()
    first = page.locator(".read-labels tbody tr").first.locator("td")
    expect(first).to_contain_text(["0.75", "0.25"])
    expect(slider(page, "openness")).to_have_value("0.75")
    assert cheap.stored <= stored
    assert page.locator("main img").count() == 0
    assert not misfits(page)

    page.get_by_label(source).check()
    button(page, "Adapt the model").dblclick()
    expect_report(page, 1)
    videos = videos_of(cheap, name, 1).values()
    assert {video["labels"]["openness"] for video in videos} == {0.75}
    assert {video["raters"] for video in videos} == {2}
    edits = {
        video["filename"]: (video["subject"], video["labels"]["extraversion"]) for video in videos
    }
    assert edits == {"p0.mp4": ("ann", 0.9)} | {f"p{n}.mp4": (None, 0.25) for n in (1, 2, 3)}
    domain = cheap.get(f"/v1/domains/{name}")
    assert (domain["sources"], domain["scale"], len(domain["versions"])) == ([source], "1-9", 1)


def test_an_edit_outlives_a_failed_upload_a_cancel_and_a_lost_reply(page, cheap, visit, tmp_path):
    name, gate = cheap.fit(unique(), **shots(range(3)))["name"], tmp_path / "gate"
    path = f"/v1/domains/{name}/clips"
    visit(f"domains/{name}")
    press(page, "Label p1.mp4")
    expect(slider(page, "openness")).to_be_focused()
    page.keyboard.press("3")
    choose(page, "Choose clips", {"p0.mp4": clip(60, gate=str(gate))})
    expect(page.get_by_text("so this one is p0 (2).mp4")).to_be_visible()
    press(page, "Discard")
    answer(page, "Keep it")
    with failing_uploads(page, path):
        press(page, "Fit a new version")
        expect(page.get_by_role("alert")).to_contain_text("Check that it is running")
    with held_reply(page, path) as answered:
        press(page, "Fit a new version")
        answered()
        press(page, "Cancel")
    expect(page.get_by_role("alert")).to_have_text("Cancelled.")
    assert cheap.get(f"/v1/domains/{name}")["job"]["status"] == "canceled"
    assert asks_before_leaving(page)
    gate.touch()
    with held_reply(page, path, lose=True):
        press(page, "Fit a new version")
    expect(page.get_by_role("alert")).to_contain_text("Check that it is running")
    job = cheap.settled(name)["job"]["id"]
    button(page, "Fit a new version").dblclick()
    expect_report(page, 2, "not active")
    assert cheap.get(f"/v1/domains/{name}")["job"]["id"] == job
    old, new = videos_of(cheap, name, 1), videos_of(cheap, name, 2)
    assert new["p0 (2).mp4"]["labels"] is None
    assert new["p0.mp4"]["labels"] == old["p0.mp4"]["labels"]
    assert new["p1.mp4"]["labels"] == old["p1.mp4"]["labels"] | {"openness": 0.3}

    press(page, "Label p2.mp4")  # it builds on the candidate
    press(page, "Clear openness")
    press(page, "Fit a new version")
    expect_report(page, 3, "not active")
    third = videos_of(cheap, name, 3)
    assert [third[each]["labels"]["openness"] for each in ("p1.mp4", "p2.mp4")] == [0.3, None]


def test_a_job_is_watched_through_a_reload_cancelled_and_run_again(page, cheap, visit, tmp_path):
    gate = tmp_path / "gate"
    videos = shots(range(3))["videos"] | {"slow.mp4": clip(4, gate=str(gate))}
    visit("domains")
    name = begin(page, videos | {f"{MARKUP}.mp4": b"Not a video."})
    press(page, "Adapt the model")
    answer(page, "Fit without labels")
    expect(page.get_by_text(re.compile(r"Reading clips: \d of 5 done"))).to_be_visible()
    assert not asks_before_leaving(page)
    page.reload()
    press(page, "Cancel")
    expect(page.get_by_text("The last job was cancelled")).to_be_visible()
    assert cheap.get(f"/v1/domains/{name}")["job"]["status"] == "canceled"
    press(page, "Add clips or correct labels")
    press(page, "Remove p1.mp4")
    press(page, "Fit a new version")
    link = page.get_by_role("link", name=name)
    expect(link).to_contain_text("adapting")
    page.get_by_role("link", name="New domain").click()
    gate.touch()
    expect(link).to_contain_text("version 1")
    link.click()
    expect(page.get_by_text(f"{MARKUP}.mp4 was set aside")).to_be_visible()
    expect(page.get_by_text("What it borrowed")).to_have_count(0)
    assert page.locator("main img").count() == 0
    assert not misfits(page)
    assert "p1.mp4" not in videos_of(cheap, name, 1)


def test_clips_with_one_name_or_odd_names_each_keep_their_own_label(page, cheap, visit):
    names = ["clip.mp4", f"{MARKUP}.mp4", "=1+1,2 #?%.mp4", "e\N{COMBINING ACUTE ACCENT}.mp4"]
    visit("domains")
    name = begin(page, {each: clip(person) for person, each in enumerate(names)})
    choose(page, "Choose clips", {"clip.mp4": clip(100), "extra.mp4": clip(6)})
    press(page, "Remove extra.mp4")
    pick(page, "clip.mp4")
    for number in range(5):
        slider(page, "openness").fill(f"0.{number + 1}")
        page.get_by_label("Person (optional)").fill(f"00{number}")
        page.keyboard.press("Enter")
    press(page, "Adapt the model")
    expect(page.get_by_role("heading", name="Report on version 1")).to_be_visible()
    videos = sorted(videos_of(cheap, name, 1).values(), key=lambda each: each["subject"])
    assert [each["filename"] for each in videos] == [*names[:3], "é.mp4", "clip (2).mp4"]
    assert [each["subject"] for each in videos] == ["000", "001", "002", "003", "004"]
    assert [each["labels"]["openness"] for each in videos] == [0.1, 0.2, 0.3, 0.4, 0.5]
    press(page, f"Remove {names[2]}")
    press(page, "Fit a new version")
    expect(page.get_by_role("heading", name="Report on version 2")).to_be_visible()
    assert names[2] not in videos_of(cheap, name, 2)


def test_a_dropped_folder_brings_its_clips_and_table(page, cheap, visit, tmp_path):
    taken = cheap.fit(unique(), **shots(range(30, 33)))["name"]
    visit("domains")
    begin(page, {"p0.mp4": clip(0)})
    press(page, "Adapt the model")
    expect(page.get_by_role("alert")).to_contain_text("from 3 to 1000 clips, and this one has 1")

    (tmp_path / "clips").mkdir()
    (tmp_path / ".DS_Store").write_text("hidden")
    (tmp_path / "labels.csv").write_bytes(shots(range(4))["labels"])
    for name, video in shots(range(1, 4))["videos"].items():
        (tmp_path / "clips" / name).write_bytes(video)
    zone = page.get_by_text("Drop clips here")
    zone.scroll_into_view_if_needed()
    place = {axis: zone.bounding_box()[axis] + 5 for axis in "xy"}
    data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    mouse = page.context.new_cdp_session(page)  # a script can't make a drop that holds a folder
    for step in ("dragEnter", "dragOver", "drop"):
        mouse.send("Input.dispatchDragEvent", {"type": step, "data": data, **place})
    expect(page.locator(".clip-list li")).to_have_count(4)

    page.get_by_role("textbox", name="Name").fill(taken)
    press(page, "Adapt the model")
    expect(page.get_by_role("alert")).to_contain_text("A domain has that name already")
    page.get_by_role("textbox", name="Name").fill(unique())
    press(page, "Adapt the model")
    expect(page.get_by_text("4 clips, 4 labelled")).to_be_visible()


def test_a_second_editor_is_told_and_undoes_nothing(page, cheap, visit):
    name = cheap.fit(unique(), **shots(range(4)))["name"]
    visit(f"domains/{name}")
    press(page, "Label p1.mp4")
    slider(page, "openness").fill("0.3")
    theirs = json.dumps([{"clip": "p2.mp4", "trait": "openness", "value": 0.9}])
    cheap.fit(name, add=True, ratings=theirs, activate="false")
    press(page, "Fit a new version")
    expect(page.get_by_role("alert")).to_contain_text("The domain had changed")
    assert len(cheap.get(f"/v1/domains/{name}")["versions"]) == 2
    press(page, "Fit a new version")
    expect_report(page, 3, "not active")
    videos = videos_of(cheap, name, 3)
    assert [videos[each]["labels"]["openness"] for each in ("p1.mp4", "p2.mp4")] == [0.3, 0.9]


def test_building_on_a_version_that_lacks_a_labelled_clip_asks_first(page, cheap, visit):
    name = cheap.fit(unique(), **shots(range(4)))["name"]
    cheap.fit(name, add=True, **shots([4]))
    visit(f"domains/{name}")
    press(page, "Label p4.mp4")
    slider(page, "openness").fill("0.3")
    base = page.get_by_label("Build on").and_(page.locator("select"))
    base.select_option("1")
    answer(page, "Keep it")
    expect(base).to_have_value("2")
    expect(slider(page, "openness")).to_have_value("0.3")
    base.select_option("1")
    answer(page, "Drop them")
    expect(page.locator(".clip-list .pick")).to_have_count(4)


def test_a_scale_is_one_question_and_a_deleted_source_is_dropped(page, cheap, visit):
    source = cheap.fit(unique(), **shots(range(20, 24)))["name"]
    rows = [f"p{n}.mp4,{','.join(str(1 + (n + k) % 5) for k in range(5))}" for n in range(10)]
    sheet = "\n".join([f"video,{','.join(TRAITS)}", *rows]).encode()
    visit("domains")
    name = begin(page, shots(range(10))["videos"] | {"sheet.csv": sheet})
    expect(page.locator(".faults li")).to_have_count(1)
    assert not misfits(page)
    page.locator(".faults").get_by_role("button").first.click()
    expect(page.get_by_text("Its scale is taken as 1-5")).to_be_visible()

    page.get_by_label(source).check()
    page.get_by_role("link", name=source).click()
    press(page, "Delete")
    answer(page, "Delete for good")
    expect(page.get_by_text("so this form no longer learns from it")).to_be_visible()
    page.get_by_label("Scale").fill("0-5")
    press(page, "Adapt the model")
    expect_report(page, 1)
    domain = cheap.get(f"/v1/domains/{name}")
    assert (domain["scale"], domain["sources"]) == ("0-5", [])


def test_the_whole_file_takes_the_name_and_labels_of_one_set_aside(page, cheap, visit):
    given = shots(range(4))
    name = cheap.fit(unique(), videos=given["videos"] | {"p3.mp4": b"Cut"}, labels=given["labels"])
    name = name["name"]
    visit(f"domains/{name}")
    press(page, "Add clips or correct labels")
    choose(page, "Choose clips", {"p3.mp4": clip(3)})
    press(page, "Fit a new version")
    expect_report(page, 2, "not active")
    old, new = videos_of(cheap, name, 1), videos_of(cheap, name, 2)
    assert (list(new), new["p3.mp4"]["set_aside"]) == (list(old), None)
    assert new["p3.mp4"]["labels"] == old["p3.mp4"]["labels"] is not None
