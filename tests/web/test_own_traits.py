"""Traits of any name, from sliders or pairs to the report and the result."""

import json

import pytest
from harness.browser import choose, drop, misfits, open_section, press
from harness.cheap import clip
from harness.server import shots, unique
from playwright.sync_api import expect


def test_a_trait_of_any_name_is_rated_reported_and_scored(page, cheap, visit):
    name, trait = unique(), "constructor"  # Every JavaScript object has a property of this name.
    visit("domains")
    page.get_by_role("textbox", name="Name").fill(name)
    page.get_by_label("Traits of your own").fill("rater")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("already has a meaning in tables")
    page.get_by_label("Traits of your own").fill(f"{trait}, süß")
    page.keyboard.press("Enter")
    expect(page.locator(".chip")).to_have_text([trait, "süß"])
    drop(page.get_by_text("Drop clips here"), shots(range(9))["videos"])
    page.locator(".pick").first.click()
    for number in range(1, 10):
        page.keyboard.type(f"{number}\n")
    page.keyboard.press("Enter")

    findings = page.locator(".trait-findings li")
    expect(findings).to_contain_text(["Constructor", "Süß too few labels"])
    version = cheap.get(f"/v1/domains/{name}/versions/1")
    assert [each["labels"][trait] for each in version["videos"]] == [n / 10 for n in range(1, 10)]
    expect(findings.first).to_contain_text(version["report"]["own_traits"][trait]["summary"])
    expect(page.locator(".errors tbody tr").first).to_contain_text(
        f"{version['report']['errors'][trait]['after']:.3f}"
    )
    assert not misfits(page)

    open_section(page, "Score")
    page.get_by_text("or choose a domain").click()
    page.get_by_label("Score with").select_option(name)
    choose(page, "Choose a video", {"clip.mp4": clip(20)})
    expect(page.locator(".traits .value")).to_have_count(6)
    [prediction] = cheap.get("/v1/predictions", limit=1)["items"]
    expect(page.locator(".traits h3").first).to_have_text("Constructor")
    shown = float(page.locator(".traits .value").first.text_content())
    assert shown == pytest.approx(prediction["traits"][trait]["score"], abs=0.0051)


def test_pairs_are_compared_by_keyboard(page, cheap, visit, video):
    videos = {f"{person}.mp4": video(person) for person in range(5)}
    name = cheap.fit(unique(), videos=videos, traits="warmth")["name"]
    first = cheap.get(f"/v1/domains/{name}/suggestions")["pairs"][0]
    visit(f"domains/{name}")
    press(page, "Compare pairs")
    names, players = page.locator(".pair figcaption"), page.locator(".pair video")
    expect(names).to_have_text([first["left"], first["right"]])
    expect(page.get_by_role("group", name="Pairs")).to_be_focused()
    expect(players).to_have_count(2)
    expect(players.first).to_have_js_property("paused", False)
    page.keyboard.press("Space")
    expect(players.last).to_have_js_property("paused", False)
    expect(players.first).to_have_js_property("paused", True)
    assert not misfits(page)

    for key in ("ArrowRight", "Backspace"):
        page.keyboard.press(key)
    expect(names).to_have_text([first["left"], first["right"]])
    expected = []
    for key in ("ArrowLeft", "ArrowRight", "s", "ArrowDown", "ArrowLeft"):
        left, right = names.all_text_contents()
        page.keyboard.press(key)
        if key != "s":
            winner = {"ArrowLeft": left, "ArrowRight": right, "ArrowDown": ""}[key]
            expected.append({"left": left, "right": right, "trait": "warmth", "winner": winner})
    assert len({frozenset((each["left"], each["right"])) for each in expected}) == 4
    page.evaluate(
        """() => {
            const { send } = XMLHttpRequest.prototype;
            XMLHttpRequest.prototype.send = function (body) {
                window.sent ??= body?.get("comparisons");
                send.call(this, body);
            };
        }"""
    )
    press(page, "Fit a new version")
    expect(page.locator(".candidate")).to_contain_text("It has 4 comparisons added.")
    assert json.loads(page.evaluate("sent")) == expected
    compared = cheap.get(f"/v1/domains/{name}/versions/2")["report"]["comparisons"]["warmth"]
    assert (compared["count"], compared["ties"]) == (4, 1)
    expect(page.locator(".trait-findings")).to_contain_text(compared["summary"])
