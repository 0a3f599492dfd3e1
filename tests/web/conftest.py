import os
from functools import partial
from urllib.parse import urlsplit

import pytest
from harness.browser import PATIENCE_MS, chromium, fake_camera, find_chromium
from harness.cheap import make_model, playable
from harness.server import Server

from thinslice_app.infra.keys import Scope, new_key


@pytest.fixture(scope="session")
def camera_flags(tmp_path_factory, sample_clip):
    if not find_chromium():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("no Chromium: put it on PATH, or name it in THINSLICE_CHROMIUM")
    return fake_camera(sample_clip, tmp_path_factory.mktemp("camera"))


@pytest.fixture(scope="module")
def browser(request, camera_flags):
    """It answers a page that asks for the camera with `allow`, unless a test names `deny`."""
    answer = getattr(request, "param", "allow")
    with chromium(*camera_flags, f"--use-fake-ui-for-media-stream={answer}") as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A tab that must end with no script error, no breach of the policy and no foreign request."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    page, faults, hosts = context.new_page(), [], set()
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda sent: hosts.add(urlsplit(sent.url.removeprefix("blob:")).netloc))
    yield page
    own = urlsplit(page.url).netloc
    context.close()
    assert not faults
    assert hosts - {""} == {own}


@pytest.fixture(scope="session")
def real(tmp_path_factory, camera_flags):
    with Server(tmp_path_factory.mktemp("real"), real=True, device="cpu") as server:
        yield server.start()


@pytest.fixture(scope="session")
def keys():
    return {"all": new_key(), **{scope.value: new_key([scope]) for scope in Scope}}


@pytest.fixture(scope="session")
def cheap(tmp_path_factory, keys):
    """The service with the cheap scorer, whose clips say any word and can be held at a gate."""
    folder = tmp_path_factory.mktemp("cheap")
    settings = {
        "model": make_model(folder / "made-up", "made-up"),
        "storage_url": folder / "share",
        "api_keys": ",".join(keys.values()),
        "max_upload_bytes": 1_000_000,
    }
    with Server(folder, **settings) as server:
        yield server.start()


@pytest.fixture(scope="session")
def video(sample_clip):
    """Makes clips for the cheap scorer that a browser can play."""
    return partial(playable, sample_clip.read_bytes())


@pytest.fixture
def visit(page, cheap, keys):
    """Opens an address of the cheap service's page, and gives it a key."""

    def open_at(address="score", key="all"):
        page.goto(f"{cheap.url}/#/{address}")
        page.get_by_label("API key").fill(keys[key])
        page.keyboard.press("Enter")
        page.wait_for_selector("h1")

    return open_at
