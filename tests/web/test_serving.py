"""What is served, under which policy, and the API reference."""

import os
import subprocess

import pytest
from harness.browser import button, press
from harness.server import code_of, shots, unique
from playwright.sync_api import Error, expect


@pytest.mark.parametrize("path", ["/", "/static/index.html", "/static/js/main.js"])
def test_everything_comes_under_a_strict_policy(cheap, path):
    response = cheap.http.get(path)
    assert response.status_code == 200
    policy = response.headers["content-security-policy"]
    allowed = {word for rule in policy.split(";") for word in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert allowed == {"'none'", "'self'", "'script'", "blob:", "vue"}
    assert (
        cheap.http.get(path, headers={"If-None-Match": response.headers["etag"]}).status_code == 304
    )


@pytest.mark.parametrize("name", ["nothing.js", "js", "..%2Froutes.py", "%2Fetc%2Fhosts", "a%00"])
def test_only_the_pages_own_files_are_served(cheap, name):
    assert code_of(cheap.http.get(f"/static/{name}"))[0] == 404


def test_the_browser_refuses_to_turn_text_into_markup(page, cheap):
    page.goto(cheap.url)
    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>bold</b>'")


def test_the_page_follows_the_colour_scheme(page, cheap):
    page.goto(cheap.url)
    brightness = """() => [["#page", "color"], ["body", "backgroundColor"]].map(([of, part]) =>
        Number(getComputedStyle(document.querySelector(of))[part].match(/\\d+/)))"""
    ink, paper = page.evaluate(brightness)
    assert ink < 60 < 200 < paper
    page.emulate_media(color_scheme="dark")
    ink, paper = page.evaluate(brightness)
    assert paper < 60 < 200 < ink


def test_a_request_is_tried_in_the_reference_and_its_command_works_as_printed(
    page, cheap, keys, tmp_path
):
    name, videos = unique(), shots(range(3))["videos"]
    for filename, content in videos.items():
        (tmp_path / filename).write_bytes(content)
    page.goto(f"{cheap.url}/docs")
    paths = cheap.get("/openapi.json")["paths"]
    expect(page.locator(".opblock-tag-section .opblock")).to_have_count(
        sum(map(len, paths.values()))
    )
    press(page, "Authorize")
    page.locator(".modal-ux input").fill(keys["all"])
    page.locator(".modal-ux button.authorize").click()
    page.locator(".modal-ux button.btn-done").click()

    operation = page.locator("#operations-domains-create_domain")
    operation.locator(".opblock-summary-control").click()
    operation.locator("[data-property-name=name] input[type=text]").fill(name)
    files = operation.locator("[data-property-name=videos]")
    for index, filename in enumerate(videos):
        files.locator(".json-schema-form-item-add").click()
        files.locator("input[type=file]").nth(index).set_input_files(tmp_path / filename)
    button(operation, "Execute").click()
    status = operation.locator(".live-responses-table .response .response-col_status")
    expect(status).to_have_text("202")
    assert cheap.settled(name)["clips"] == 3

    command = operation.locator("pre.curl").text_content().replace(name, another := unique())
    direct = os.environ | {"no_proxy": "*"}
    subprocess.run(["sh", "-c", command], cwd=tmp_path, env=direct, check=True, capture_output=True)
    assert cheap.settled(another)["state"] == "ready"


def test_every_json_example_of_a_request_is_one_that_the_service_can_read(cheap):
    api, tried = cheap.get("/openapi.json"), 0
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                address = path.replace("{name}", "nothing")
                reply = cheap.http.request(method, address, json=body["example"])
                assert reply.status_code not in (400, 422), reply.text
                tried += 1
    assert tried >= 6
