"""What the clients do with replies that a healthy service of this version doesn't give."""

import base64
import copy
import io
import json
import os
import pickle
import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest
from standardwebhooks import Webhook

import thinslice_client as api
from thinslice_client import models, webhooks

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
NOW = "2027-01-01T00:00:00Z"
PREDICTION = {
    **{"id": "p", "status": "succeeded", "subject": None, "filename": "a.mp4", "model": {}},
    **{"created_at": NOW, "finished_at": NOW},
}


def problem(status, code, **headers):
    body = {"title": "No", "status": status, "code": code, "detail": "Why."}
    return httpx.Response(status, json=body, headers=headers)


@pytest.fixture(autouse=True)
def sleeps(monkeypatch):
    seconds = []

    async def sleep(duration):
        seconds.append(duration)

    monkeypatch.setattr("time.sleep", seconds.append)
    monkeypatch.setattr("anyio.sleep", sleep)
    return seconds


def test_a_retry_sends_the_whole_file_under_one_key_after_the_wait_asked(
    scripted, sleeps, tmp_path
):
    content = os.urandom(200_000)
    (tmp_path / "a.mp4").write_bytes(content)
    later = format_datetime(datetime.now(UTC) + timedelta(minutes=10), usegmt=True)
    client = scripted(
        httpx.ReadError("lost"),
        problem(429, "queue_full", **{"Retry-After": "40"}),
        problem(503, "not_ready", **{"Retry-After": later}),
        httpx.Response(201, json=PREDICTION),
    )
    assert client.predict(tmp_path / "a.mp4").id == "p"
    assert len({each.headers["idempotency-key"] for each in client.sent}) == 1
    assert [content in each.content for each in client.sent] == [True] * 4
    assert sleeps[0] < 1
    assert 40 <= sleeps[1] < 41
    assert 300 < sleeps[2] < 602


@pytest.mark.parametrize(
    ("reply", "kind", "code", "attempts"),
    [
        (problem(429, "queue_full"), api.QueueFull, "queue_full", 3),
        (httpx.ConnectError("refused"), api.Unreachable, "unreachable", 3),
        (httpx.Response(502, text="<html>"), api.Unavailable, "unexpected_reply", 3),
        (httpx.Response(200, text="<html>"), api.Unreachable, "unexpected_reply", 1),
        (problem(422, "a_later_code"), api.Refused, "a_later_code", 1),
        (problem(500, "internal_error"), api.ApiError, "internal_error", 1),
    ],
)
def test_only_passing_failures_are_retried(scripted, reply, kind, code, attempts):
    client = scripted(*(copy.copy(reply) for _ in range(3)), retries=2)
    with pytest.raises(kind) as raised:
        client.get_prediction("p")
    assert len(client.sent) == attempts
    assert pickle.loads(pickle.dumps(raised.value)).code == code


def test_a_timeout_ends_a_call_to_a_server_that_hangs(connect, scripted, monkeypatch):
    monkeypatch.setattr("thinslice_client._steps.GRACE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as hung:  # it connects, and never answers
        client = connect(f"http://127.0.0.1:{hung.getsockname()[1]}")
        for call in (
            lambda: client.predict(("a.mp4", b"video"), timeout=0.1),
            lambda: client.create_domain("a", timeout=0.1),
            lambda: client.wait_for_job("j", timeout=0.1),
            lambda: client.erase_subject("anna", timeout=0.1),
        ):
            with pytest.raises(api.Unreachable):
                call()
        assert len(client.sent) == 4
    with pytest.raises(api.QueueFull):
        scripted(problem(429, "queue_full", **{"Retry-After": "40"})).wait_for_job("j", timeout=5)


def test_a_batch_keeps_its_ids_when_a_later_request_fails(scripted, monkeypatch):
    monkeypatch.setattr("thinslice_client._predictions.BATCH_SIZE", 1)
    queued = httpx.Response(202, json={"items": [{"prediction": PREDICTION, "error": None}]})
    replies = (queued, problem(422, "invalid_request"), httpx.ReadError("lost"), copy.copy(queued))
    outcomes = scripted(*replies, retries=0).predict_batch(["s3://a/b"] * 4)
    said = [each.prediction.id if each.prediction else each.error.code for each in outcomes]
    assert said == ["p", "invalid_request", "unreachable", "p"]
    with pytest.raises(api.NotAllowed):
        scripted(problem(401, "unauthorized")).predict_batch(["s3://a/b"] * 4)


def test_an_erasure_returns_once_it_is_done_even_if_its_reply_was_lost(scripted):
    states = ("pending", "pending", "done")
    client = scripted(*(httpx.Response(202, json={"id": "d", "status": each}) for each in states))
    client.erase_subject("anna")
    assert [each.url.path for each in client.sent[1:]] == ["/v1/deletions/d"] * 2

    def after_a_lost_reply(**erased):
        found = httpx.Response(200, json={"subjects": erased, "predictions": {}})
        return scripted(httpx.ReadError("lost"), problem(404, "unknown_subject"), found)

    after_a_lost_reply(anna=NOW).erase_subject("anna")
    with pytest.raises(api.NotFound):
        after_a_lost_reply().erase_subject("mistyped")
    with pytest.raises(api.NotFound):
        scripted(httpx.ConnectError("down"), problem(404, "unknown_subject")).erase_subject("anna")


def test_an_export_that_breaks_off_is_an_error_and_not_a_short_list(scripted):
    class Cut(httpx.SyncByteStream, httpx.AsyncByteStream):
        def __iter__(self):
            yield json.dumps(PREDICTION).encode() + b"\n"
            raise httpx.RemoteProtocolError("incomplete")

        async def __aiter__(self):
            for chunk in self:
                yield chunk

    with pytest.raises(api.Unreachable):
        list(scripted(httpx.Response(200, stream=Cut())).predictions(export=True))


def test_a_later_servers_fields_and_values_are_kept(scripted):
    later = {"status": "archived", "mood": 3, "warnings": [{"code": "new", "message": "", "at": 1}]}
    found = scripted(httpx.Response(200, json=PREDICTION | later)).get_prediction("p")
    assert (found.status, found.mood, found.warnings[0].at) == ("archived", 3, 1)


def test_what_could_go_wrong_silently_is_refused_before_anything_is_sent(scripted):
    client = scripted()
    with pytest.raises(ValueError, match="can't be a name"):
        client.delete_clip("reviews", "..")  # a URL would make this the domain itself
    with pytest.raises(ValueError, match="can't seek"):
        client.predict(("a.mp4", io.RawIOBase()))
    with pytest.raises(ValueError, match="Copy it again") as raised:
        api.Client("http://localhost", "s3cret\nkey")
    assert "s3cret" not in str(raised.value)
    assert not client.sent


def signed(event, secret=SECRET, age=0):
    body, when = json.dumps({"timestamp": NOW} | event), datetime.now(UTC) - timedelta(seconds=age)
    return body.encode(), {
        "Webhook-Id": "msg_1",
        "Webhook-Timestamp": str(int(when.timestamp())),
        "Webhook-Signature": "v1,AAAA " + Webhook(secret).sign("msg_1", when, body),
    }


def test_only_fresh_webhooks_signed_with_the_secret_pass():
    event = {"type": "prediction.succeeded", "data": PREDICTION}
    body, headers = signed(event)
    assert api.verify_webhook(body, headers, SECRET).data == models.Prediction(**PREDICTION)
    assert api.verify_webhook(*signed({"type": "later", "data": 1}), SECRET).data == 1
    for forged in (
        (body + b" ", headers),
        (body, {}),
        (body, headers | {"Webhook-Signature": "v1,é"}),
        signed(event, secret=b"another secret"),
        signed(event, age=3600),
    ):
        with pytest.raises(api.InvalidSignature):
            api.verify_webhook(*forged, SECRET)
    with pytest.raises(ValueError, match="empty"):
        api.verify_webhook(body, headers, "")


def test_each_type_of_webhook_has_its_model():
    from thinslice_app.api.routes.webhooks import sent

    expected = {}
    for route in sent.routes:
        event = route.endpoint.__annotations__["event"]
        schema = event.model_json_schema()
        kind = schema["properties"]["type"]
        kind = schema["$defs"][kind["$ref"].split("/")[-1]] if "$ref" in kind else kind
        expected |= dict.fromkeys(kind["enum"], getattr(models, event.__name__))
    assert expected == webhooks.EVENTS
