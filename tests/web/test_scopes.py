"""A key sees only what it can do."""

import pytest
from harness.browser import answer, button, choose, press
from harness.cheap import clip
from harness.server import shots, unique
from playwright.sync_api import expect


@pytest.fixture(autouse=True)
def nothing_is_refused(page):
    statuses = []
    page.on("response", lambda reply: statuses.append(reply.status))
    yield
    assert 403 not in statuses


@pytest.fixture(scope="module")
def domain(cheap):
    return cheap.fit(unique(), **shots(range(90, 93)))["name"]


def expect_tabs(page, *names):
    tabs = page.get_by_role("navigation", name="Sections").get_by_role("link")
    expect(tabs).to_have_text([*names, "API"])


def expect_buttons(page, *names):
    expect(page.get_by_role("main").get_by_role("button")).to_have_text(list(names))


def test_predict_scores_and_lists_only_its_own_results(page, cheap, visit):
    cheap.predict(clip(), filename="theirs.mp4")
    visit("domains", "predict")
    expect_tabs(page, "Score")
    choose(page, "Choose a video", {"mine.mp4": clip()})
    expect(page.locator(".traits .value")).to_have_count(5)
    page.reload()
    expect(page.locator(".recent a")).to_have_text(["mine.mp4"])
    expect(page.locator(".receipt")).to_be_visible()
    expect(button(page, "Delete the result")).to_be_hidden()


def test_read_changes_nothing(page, cheap, visit, domain):
    result = cheap.predict(clip(), subject=(subject := unique()))["id"]
    visit(f"score/{result}", "read")
    expect_tabs(page, "Score", "Domains", "Subjects", "Drift")
    expect(page.locator(".scoring").get_by_role("button")).to_have_text(
        ["Play it from your device"]
    )
    page.get_by_role("link", name=subject).click()
    expect(page.locator(".profile .value")).to_have_count(5)
    expect_buttons(page)
    page.get_by_role("link", name="Domains").click()
    page.get_by_role("link", name=domain).click()
    expect(page.get_by_role("heading", name="Report on version 1")).to_be_visible()
    expect_buttons(page)
    expect(page.get_by_role("link", name="New domain")).to_be_hidden()


def test_adapt_edits_domains_but_neither_scores_nor_deletes(page, visit, domain):
    visit("score", "adapt")
    expect_tabs(page, "Domains")
    page.get_by_role("link", name=domain).click()
    expect_buttons(page, "Compare pairs", "Add clips or correct labels", *["Label", "Remove"] * 3)


def test_erase_removes_a_person_whom_it_cannot_see(page, cheap, visit):
    cheap.predict(clip(200), subject=(subject := unique()))
    visit(f"subjects/{subject}", "erase")
    expect_tabs(page, "Subjects")
    expect(page.get_by_text("but not see their data")).to_be_visible()
    press(page, "Erase this person")
    answer(page, "Erase for good")
    expect(page.get_by_text("data has been deleted.")).to_be_visible()
    assert cheap.http.get(f"/v1/subjects/{subject}").status_code == 404
