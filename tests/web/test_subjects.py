"""The fourth journey: from a person's id to their profile, and to their erasure."""

from urllib.parse import quote

import pytest
from harness.backends import unmounted
from harness.browser import MARKUP, answer, button, choose, drop, misfits, open_section, press
from harness.cheap import clip
from harness.server import scores_of, shots, unique
from playwright.sync_api import expect


def look_up(page, subject):
    page.get_by_role("searchbox").fill(subject)
    page.keyboard.press("Enter")


def erase(page):
    press(page, "Erase this person")
    button(page, "Erase for good").dblclick()
    expect(page.get_by_text("data has been deleted.")).to_be_visible()


def everything_shown(page):
    """The text of the page, with what its fields hold, where its links lead and what it stores."""
    return page.evaluate(
        """() => [
            document.body.innerHTML,
            ...[...document.querySelectorAll("input")].map((each) => each.value),
            location.href,
            JSON.stringify(sessionStorage),
        ].join()"""
    )


def expect_profile(page, profile):
    expect(page.locator(".profile .value")).to_have_count(5)
    shown = [float(text) for text in page.locator(".profile .value").all_text_contents()]
    assert shown == pytest.approx(scores_of(profile), abs=0.0051)


def test_a_profile_its_clips_and_its_erasure(page, cheap, visit):
    subject = f"a/b?c#{MARKUP} %41"
    path = f"/v1/subjects/{quote(subject, safe='')}"
    for name, video in {
        "one.mp4": clip(1, says=subject),
        "two.mp4": clip(2, says=subject),
        "duet.mp4": clip(3, faces=2),
    }.items():
        cheap.predict(video, filename=name, subject=subject)
    domain = cheap.fit(unique(), **shots(range(70, 75), subjects={"p70.mp4": subject}))["name"]
    visit("subjects")
    look_up(page, f" {subject} ")
    page.reload()
    expect_profile(page, cheap.get(path))
    behind = ["Stays out. More than one person", "Counts toward", "Counts toward", domain]
    expect(page.locator(".behind li")).to_contain_text(behind)
    assert page.locator("main img").count() == 0
    assert not misfits(page)
    page.get_by_label("As scored by").select_option(domain)
    expect(page.get_by_text("compare with the domain")).to_be_visible()
    expect_profile(page, cheap.get(path, domain=domain))
    cheap.delete(f"/v1/domains/{domain}")
    page.reload()
    expect(page.get_by_text(f"The domain {domain} no longer exists")).to_be_visible()
    expect_profile(page, cheap.get(path))
    page.get_by_role("link", name="duet.mp4").click()
    page.locator(".facts").get_by_role("link", name=subject).click()

    press(page, "Erase this person")
    answer(page, "Keep it")
    assert cheap.http.get(path).status_code == 200
    erase(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert cheap.http.get(path).status_code == 404
    look_up(page, subject)
    expect(page.get_by_role("alert")).to_have_text("Nothing is stored under this id.")
    expect(page.get_by_text("has been deleted")).to_have_count(0)


def test_subjects_are_paged_and_searched_with_or_without_a_profile(page, cheap, visit):
    stem = unique()
    for number in range(10):
        cheap.predict(clip(number), subject=f"{stem}-{number}")
    cheap.predict(clip(faces=2), subject=f"{stem}-duet")
    cheap.fit(unique(), **shots(range(3), subjects={"p0.mp4": f"{stem}-rated"}))
    visit("subjects")
    page.get_by_role("searchbox").fill(stem)
    expect(page.locator(".results a")).to_have_text([f"{stem}-{n}" for n in range(10)])
    press(page, "Next")
    expect(page.locator(".results li")).to_have_text(
        [f"{stem}-duet1 result, no profile", f"{stem}-rated1 clip in domains, no profile"]
    )
    assert not misfits(page)


def test_an_erased_person_is_gone_from_every_view_of_the_tab(page, cheap, keys, visit, video):
    subject, theirs = unique("ann"), video(300, says="zebra")
    others = shots(range(301, 304))["videos"]
    # The domain holds their file with no subject, and has too few clips without it.
    domain = cheap.fit(unique(), videos={"hers.mp4": theirs, **dict([*others.items()][:2])})["name"]
    visit()
    choose(page, "Choose a video", {"unnamed.mp4": theirs})
    expect(page.locator(".traits .value")).to_have_count(5)
    page.get_by_text("File it under a person").click()
    page.get_by_role("textbox", name="Subject").fill(subject)
    choose(page, "Choose a video", {"named.mp4": theirs})
    expect(page.locator(".facts")).to_contain_text(subject)
    result = page.url

    open_section(page, "Domains")
    table = f"video,subject,openness\nlisted.mp4,{subject},0.5".encode()
    files = {"typed.mp4": clip(305), "copy.mp4": theirs, "listed.mp4": clip(306), "a.csv": table}
    drop(page.get_by_text("Drop clips here"), files | others)
    page.get_by_label("Person (optional)").fill(subject)
    expect(page.locator(".read-labels")).to_contain_text(subject)
    page.get_by_role("link", name=domain).click()
    press(page, "Label p301.mp4")
    expect(page.get_by_role("slider", name="openness")).to_be_focused()
    page.keyboard.press("7")
    page.locator(".pick", has_text="hers.mp4").click()
    expect(page.locator("video")).to_have_js_property("videoWidth", 640)

    second_tab = page.context.new_page()
    second_tab.goto(result)
    second_tab.get_by_label("API key").fill(keys["all"])
    second_tab.keyboard.press("Enter")
    expect(second_tab.get_by_text("zebra")).to_be_visible()

    open_section(page, "Subjects")
    look_up(page, subject)
    press(page, "Erase this person")
    question = page.get_by_role("dialog")
    expect(question).to_contain_text("2 results")
    expect(question).to_contain_text(f"In the domain {domain}: hers.mp4 and version 1.")
    expect(question).to_contain_text("it stops answering")
    assert not misfits(page)
    answer(page, "Keep it")
    erase(page)

    def assert_gone():
        shown = everything_shown(page)
        traces = [subject, "zebra", "named.mp4", "hers.mp4", "typed.mp4", "copy.mp4", "listed.mp4"]
        assert [each for each in traces if each in shown] == []

    assert_gone()
    expect(second_tab.get_by_role("alert")).to_contain_text("There is no such result")
    open_section(page, "Domains")
    expect(page.locator(".pick bdi")).to_have_text(list(others))
    assert_gone()
    page.get_by_role("link", name=domain).click()
    expect(page.locator(".pick bdi")).to_have_text(["p301.mp4", "p302.mp4"])
    expect(page.get_by_text("A person was erased")).to_be_visible()
    expect(page.locator(".pick", has_text="p301.mp4")).to_contain_text("1/5")
    assert_gone()
    open_section(page, "Score")
    expect(page.get_by_text("Drop a video here")).to_be_visible()
    assert_gone()
    choose(page, "Choose a video", {"next.mp4": clip(307)})
    expect(page.locator(".facts")).to_contain_text("no subject was named")

    page.goto(result)  # Only the part after the # differs, so the page is not loaded again.
    expect(page.get_by_role("alert")).to_contain_text("There is no such result")
    expect(page.locator("video")).to_have_count(0)
    assert_gone()


@pytest.mark.parametrize("from_proxy", [None, 504])
def test_the_page_forgets_a_person_whose_erasure_gets_no_answer(page, cheap, visit, from_proxy):
    def lose_the_answer(route):
        if route.request.method != "DELETE":
            return route.fallback()
        route.fetch()
        return route.fulfill(status=from_proxy) if from_proxy else route.abort()

    subject = unique("ann")
    visit()
    page.get_by_text("File it under a person").click()
    page.get_by_role("textbox", name="Subject").fill(subject)
    choose(page, "Choose a video", {"named.mp4": clip(308)})
    expect(page.locator(".facts")).to_contain_text(subject)
    open_section(page, "Subjects")
    look_up(page, subject)
    page.route("**/v1/subjects/*", lose_the_answer)
    press(page, "Erase this person")
    answer(page, "Erase for good")
    expect(page.get_by_text("may not have been deleted")).to_be_visible()
    open_section(page, "Score")
    expect(page.get_by_text("Drop a video here")).to_be_visible()
    assert subject not in everything_shown(page)


def test_an_erasure_is_not_called_done_while_a_clip_is_still_on_disk(page, cheap, visit):
    subject = unique()
    cheap.fit(unique(), **shots(range(80, 84), subjects={"p80.mp4": subject}))
    visit(f"subjects/{subject}")
    with unmounted(cheap.settings["storage_url"]):
        press(page, "Erase this person")
        answer(page, "Erase for good")
        expect(page.get_by_text("but is not yet off")).to_be_visible()
        page.reload()
        expect(page.get_by_text("but is not yet off")).to_be_visible()
        expect(page.get_by_text("has been deleted")).to_have_count(0)
        assert subject not in page.evaluate("JSON.stringify(sessionStorage)")
    expect(page.get_by_text("data has been deleted.")).to_be_visible()
