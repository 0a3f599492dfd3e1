"""Headless Chromium, and the few moves that every journey makes."""

import base64
import os
import shutil
import wave
from contextlib import contextmanager
from itertools import islice

from playwright.sync_api import expect, sync_playwright

from harness.media.writing import RATE, frames_of, voice_of
from harness.server import until

PATIENCE_MS = 90_000
# The shell has no interface of its own to draw, which saves a second or two in each test.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
MARKUP = '<img src=x onerror="alert(1)"> & <b>é'
expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    return os.environ.get("THINSLICE_CHROMIUM") or next(
        filter(None, map(shutil.which, NAMES)), None
    )


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server", *flags]
        yield playwright.chromium.launch(executable_path=find_chromium(), args=flags)


def fake_camera(clip, folder):
    """The flags that give Chromium a camera and a microphone which play `clip`."""
    pictures, sound = folder / "camera.y4m", folder / "microphone.wav"
    frames = [frame.to_ndarray(format="yuv420p") for frame in islice(frames_of(clip), 0, None, 5)]
    rows, width = frames[0].shape
    with pictures.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{rows * 2 // 3} F5:1 Ip A1:1 C420jpeg\n".encode())
        file.writelines(b"FRAME\n" + frame.tobytes() for frame in frames)
    with wave.open(str(sound), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((voice_of(clip) * 32767).astype("<i2").tobytes())
    return [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={pictures}",
        f"--use-file-for-fake-audio-capture={sound}",
    ]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()


def choose(page, name, files):
    """Give `files`, the contents by name, to the file picker that a button opens."""
    with page.expect_file_chooser() as picker:
        press(page, name)
    picker.value.set_files([{"name": n, "mimeType": "", "buffer": b} for n, b in files.items()])


def drop(target, files):
    transfer = target.page.evaluate_handle(
        """(files) => {
            const transfer = new DataTransfer();
            for (const [name, data] of files) {
                const bytes = Uint8Array.from(atob(data), (each) => each.charCodeAt());
                transfer.items.add(new File([bytes], name));
            }
            return transfer;
        }""",
        [[name, base64.b64encode(data).decode()] for name, data in files.items()],
    )
    target.dispatch_event("drop", {"dataTransfer": transfer})


def answer(page, name):
    """Press a button of the open dialog."""
    press(page.get_by_role("dialog"), name)


def open_section(page, name):
    page.get_by_role("navigation", name="Sections").get_by_role("link", name=name).click()


@contextmanager
def failing_uploads(page, path):
    """Posts to this path never reach the service."""

    def fail(route):
        route.abort() if route.request.method == "POST" else route.fallback()

    page.route(f"**{path}", fail)
    yield
    page.unroute(f"**{path}", fail)


@contextmanager
def held_reply(page, path, *, lose=False):
    """The service gets the request, but the page gets no reply until the end, if then.

    It gives a function that waits until the service has answered.
    """
    session, held = page.context.new_cdp_session(page), []

    def pause(event):
        if event["request"]["method"] == "POST":
            held.append(event["requestId"])
        else:
            session.send("Fetch.continueRequest", {"requestId": event["requestId"]})

    def answered():
        until(lambda: page.wait_for_timeout(20) or held)

    session.on("Fetch.requestPaused", pause)
    pattern = {"urlPattern": f"*{path}", "requestStage": "Response"}
    session.send("Fetch.enable", {"patterns": [pattern]})
    yield answered
    answered()
    if lose:
        session.send("Fetch.failRequest", {"requestId": held[0], "errorReason": "ConnectionReset"})
    session.detach()


def asks_before_leaving(page):
    """Whether the browser would ask before a reload."""
    return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def in_view(locator):
    """Whether all of it is on the screen, with no scrolling."""
    return locator.evaluate(
        """(element) => {
            const { top, bottom } = element.getBoundingClientRect();
            return top >= 0 && bottom <= innerHeight;
        }"""
    )


def misfits(page):
    """On a screen 320 pixels wide: what sticks out sideways, and words of ours that break."""
    before = page.viewport_size
    page.set_viewport_size({"width": 320, "height": 640})
    found = page.evaluate(
        """() => {
            const found = document.documentElement.scrollWidth > innerWidth ? ["the page"] : [];
            const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
            for (let text; (text = texts.nextNode()); ) {
                const parent = text.parentElement;
                if (parent.closest("bdi, .transcript, .unseen")) continue;
                for (const word of text.data.matchAll(/\\b[A-Za-z]{2,20}\\b/g)) {
                    const range = new Range();
                    range.setStart(text, word.index);
                    range.setEnd(text, word.index + word[0].length);
                    if (range.getClientRects().length > 1) found.push(word[0]);
                }
            }
            return found;
        }"""
    )
    page.set_viewport_size(before)
    return found
