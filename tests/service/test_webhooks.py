import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness.cheap import clip
from harness.server import code_of, shots, until
from standardwebhooks import Webhook

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        status = self.server.statuses.get(self.path, 204)
        self.server.seen.append((self.path, status, body, dict(self.headers)))
        self.send_response(status)
        self.send_header("Retry-After", "7200" if status == 429 else "")
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.seen, server.statuses = [], {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(new_server, receiver):
    urls = [f"http://127.0.0.1:{receiver.server_port}{path}" for path in ("/a", "/b?token=t0k")]
    options = {"webhook_secret": SECRET, "webhook_retry_seconds": 0.3}
    return new_server(webhook_urls=",".join(urls), **options).start()


def events(receiver, path, status=204):
    """Each verified event that this path answered with this status, by its webhook id."""
    return [
        (headers["webhook-id"], Webhook(SECRET).verify(body, headers))
        for seen_path, seen_status, body, headers in list(receiver.seen)
        if (seen_path, seen_status) == (path, status)
    ]


def test_a_delivery_is_signed_follows_no_redirect_and_outlasts_failures_and_a_kill(
    server, receiver
):
    receiver.statuses["/a"] = 500
    prediction = server.predict(clip(says="zebra"), filename="zoë.mp4", subject="ann")
    [(message_id, event)] = until(lambda: events(receiver, "/b?token=t0k"))
    assert (event["type"], event["data"]) == ("prediction.succeeded", prediction)
    until(lambda: events(receiver, "/a", 500))
    receiver.statuses["/a"] = 307
    until(lambda: events(receiver, "/a", 307))
    server.kill()
    receiver.statuses.clear()
    server.start()
    assert until(lambda: events(receiver, "/a"))[0] == (message_id, event)
    assert {path for path, *_ in receiver.seen} == {"/a", "/b?token=t0k"}
    assert not any(b"zebra" in body for _, _, body, _ in receiver.seen)
    assert not server.holds("t0k")


def test_each_ending_is_delivered_unless_it_was_erased(server, receiver, gate):
    receiver.statuses["/a"] = 500
    server.predict(clip(9), subject="ann")
    until(lambda: events(receiver, "/a", 500))
    server.http.delete("/v1/subjects/ann")
    receiver.statuses.clear()

    expected = {
        "domain.succeeded": server.fit("hooked", **shots(range(3)))["job"]["id"],
        "prediction.failed": server.enqueue(b"text"),
        "prediction.canceled": server.enqueue(clip(gate=str(gate))),
    }
    server.http.post(f"/v1/jobs/{expected['prediction.canceled']}/cancel")
    until(lambda: len(events(receiver, "/a")) >= 3)
    assert {event["type"]: event["data"]["id"] for _, event in events(receiver, "/a")} == expected
    asked = server.post_clip(clip(), webhook=f"http://127.0.0.1:{receiver.server_port}/c")
    assert code_of(asked) == (422, "invalid_request")


def test_changes_go_out_where_they_are_asked_for_and_lose_an_erased_name(new_server, receiver):
    url = f"http://127.0.0.1:{receiver.server_port}/a"
    options = {"webhook_secret": SECRET, "webhook_retry_seconds": 0.3, "webhook_changes": True}
    server = new_server(webhook_urls=url, **options).start()
    until(lambda: events(receiver, "/a"))  # the first model's activation
    receiver.statuses["/a"] = 500
    server.predict(clip(), subject="ann", reference="video-1")

    def refused():
        return {event["type"]: event["data"] for _, event in events(receiver, "/a", 500)}

    until(lambda: len(refused()) == 2)
    assert refused()["prediction.succeeded"]["reference"] == "video-1"
    assert refused()["subject.updated"]["subject"] == "ann"
    server.delete("/v1/subjects/ann")
    until(lambda: "subject.erased" in refused())
    receiver.statuses.clear()
    until(lambda: len(events(receiver, "/a")) == 3)
    delivered = sorted(
        (event["data"] for _, event in events(receiver, "/a")), key=lambda x: x["id"]
    )
    assert delivered == server.get("/v1/changes")["items"]


def test_410_stops_an_endpoint_until_it_is_resumed_and_retry_after_is_honoured_with_jitter(
    server, receiver
):
    receiver.statuses |= {"/a": 410, "/b?token=t0k": 429}
    server.predict(clip())
    until(lambda: server.get("/v1/webhooks")["items"][0]["stopped_at"])

    def delays():
        return [line["delay"] for line in server.log_lines if "delay" in line]

    until(delays)
    for _ in range(4):
        server.predict(clip())
    until(lambda: len(delays()) == 5)
    assert min(delays()) >= 7200
    assert len(set(delays())) > 1
    assert len(events(receiver, "/a", 410)) == 1
    stopped, active = server.get("/v1/webhooks")["items"]
    assert (stopped["state"], active["state"]) == ("stopped", "active")
    assert "t0k" not in str(active)
    del receiver.statuses["/a"]
    assert server.http.post(f"/v1/webhooks/{stopped['id']}/resume").json()["state"] == "active"
    prediction = server.predict(clip())
    until(lambda: prediction in [event["data"] for _, event in events(receiver, "/a")])
