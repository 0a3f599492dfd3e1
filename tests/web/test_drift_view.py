"""From the picture of drift to a version with the clips that show it."""

from harness.browser import drop, misfits, press
from harness.cheap import clip
from harness.server import shots, unique
from playwright.sync_api import expect


def test_drift_is_drawn_and_leads_to_labelling_its_clips(page, cheap, visit):
    name = cheap.fit(unique(), **shots(range(100, 110)))["name"]
    sent = {unique(): clip(n, language="en" if n < 130 else "de") for n in range(110, 150)}
    for subject, video in sent.items():
        cheap.predict(video, domain=name, subject=subject)  # All of them are named clip.mp4.
    drift = cheap.get("/v1/drift", domain=name)
    visit("drift")
    page.get_by_label("Model").select_option(name)
    expect(page.locator(".verdict")).to_contain_text(drift["advice"])
    expect(page.get_by_role("row", name="German drifted")).to_contain_text("0%100%")
    shift = drift["earlier"]["scores"]["openness"]
    means = [page.locator(f".band.{kind} i").first.bounding_box() for kind in ("before", "after")]
    assert (means[0]["x"] < means[1]["x"]) == (shift["reference"] < shift["recent"])
    assert not misfits(page)

    press(page, "Label the suggested clips")
    expect(page.locator(".wanted li")).to_have_count(len(drift["suggestions"]))
    subject = drift["suggestions"][-1]["subject"]
    drop(page.get_by_text("Drop clips here"), {"clip.mp4": sent[subject]})
    expect(page.locator(".wanted li")).to_have_count(len(drift["suggestions"]) - 1)
    page.get_by_role("slider", name="openness").fill("0.8")
    press(page, "Fit a new version")
    expect(page.locator(".candidate")).to_contain_text("It has 1 clip added.")
    videos = cheap.get(f"/v1/domains/{name}/versions/2")["videos"]
    [added] = [each for each in videos if each["filename"] == "clip.mp4"]
    assert (added["subject"], added["labels"]["openness"]) == (subject, 0.8)
