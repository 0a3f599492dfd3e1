"""Every route, through each client, against a real server."""

import hashlib
from datetime import UTC, datetime

import httpx
import pytest
from harness.cheap import PEOPLE, clip
from harness.server import SHIFT, shots, table, unique

import thinslice_client as api

AREAS = {
    "predictions": ("/v1/predictions", "/v1/drift"),
    "subjects": ("/v1/subjects", "/v1/erasures", "/v1/changes"),
    "domains": ("/v1/domains", "/v1/labels"),
    "service": (
        "/v1/jobs",
        "/v1/deletions",
        "/v1/model",
        "/v1/limits",
        "/v1/key",
        "/v1/webhooks",
        "/health",
        "/metrics",
    ),
}


def test_each_route_belongs_to_one_of_these_tests(client, untried):
    assert sorted(untried(client, "/")) == sorted(
        route for prefixes in AREAS.values() for route in untried(client, *prefixes)
    )


def test_predictions(client, untried, bucket, tmp_path):
    subject, began = unique(), datetime.now(UTC)
    (tmp_path / "Zoë.mp4").write_bytes(clip(3))
    first = client.predict(
        tmp_path / "Zoë.mp4", subject=subject, reference="a&b", include="alignment"
    )
    assert first.traits.openness.score == pytest.approx(PEOPLE.scores[3, 0], abs=1e-3)
    assert (first.filename, first.alignment.words[0].text) == ("Zoë.mp4", "hello")
    assert client.get_prediction(first.id, include=["alignment"]) == first

    (bucket / "a.mp4").write_bytes(clip(4))
    source = (bucket / "a.mp4").as_uri()
    client.predict(source=source, subject=subject)
    # One more than the queue has room for.
    *queued, refused = client.predict_batch(
        [*[{"source": source, "subject": subject}] * 3, "file:///a"]
    )
    assert refused.error.code == "source_not_allowed"
    assert {client.wait_for_prediction(each.prediction.id).status for each in queued} == {
        "succeeded"
    }

    paged = list(client.predictions(subject=subject, created_since=began, page_size=2))
    assert len(paged) == 5
    assert paged == list(client.predictions(subject=subject, export=True))
    assert [each.id for each in client.predictions(subject=subject, search="zoë")] == [first.id]
    assert not list(client.predictions(subject=subject, search="%"))
    assert first.sha256 == hashlib.sha256(clip(3)).hexdigest()
    client.delete_prediction(first.id)
    assert not list(client.predictions(subject=subject, reference="a&b"))
    with pytest.raises(api.Refused) as raised:
        client.predict(("a.mp4", b"A letter."))
    assert (raised.value.status, raised.value.code) == (422, "not_a_video")
    assert client.get_drift().advice
    assert not untried(client, *AREAS["predictions"])


def test_subjects(client, untried):
    cursor, odd, plain = client.get_changes("latest").next_cursor, unique("a/b?c #%2F é"), unique()
    for subject in (odd, plain):
        client.predict(("a.mp4", clip(5)), subject=subject)
    profile = client.get_subject(odd)
    assert len(client.get_subject(odd, model="first", include="embedding").embedding) > 5
    found = client.look_up([*map(str, range(1000)), odd])
    assert (found.items, len(found.missing)) == ([profile], 1000)
    assert profile in client.subjects(page_size=1)
    assert profile in client.subjects(export=True)
    client.predict(("a.mp4", clip(6, faces=2)), subject=f"{plain}-duet")
    listed = client.search_subjects(plain.upper(), page_size=1)
    assert [(each.id, each.has_profile, each.predictions) for each in listed] == [
        *((plain, True, 1), (f"{plain}-duet", False, 1))
    ]
    assert client.preview_erasure(odd).predictions == 1
    client.erase_subject(odd)
    assert list(client.look_up_erasures([odd, plain], predictions=["a"]).subjects) == [odd]
    assert [(each.type, each.subject) for each in client.follow(cursor, poll=None)] == [
        *(("subject.updated", None), ("subject.updated", plain), ("subject.erased", None))
    ]
    with pytest.raises(api.CursorExpired):
        client.get_changes("999999-1")
    with pytest.raises(api.NotFound):
        client.get_subject(odd)
    assert not untried(client, *AREAS["subjects"])


def test_domains(client, untried, bucket, tmp_path):
    name, copy, sent = unique(), unique(), shots(range(8))
    labels = ("labels.csv", sent["labels"].replace(b"openness", b"Q1"))
    columns = {"Q1": "openness"}
    assert len(client.preview_labels(labels, columns=columns).videos) == 8
    created = client.create_domain(name, sent["videos"].items(), labels, columns=columns)
    assert (created.active_version, created.job.status, created.clips) == (1, "succeeded", 8)
    assert created.table is not None

    (bucket / "p9.mp4").write_bytes(clip(9))
    added = client.add_clips(name, source=[(bucket / "p9.mp4").as_uri()], activate=False)
    assert (added.active_version, len(added.versions)) == (1, 2)
    assert [each.filename for each in client.get_suggestions(name, version=2).items] == ["p9.mp4"]
    correction = ("labels.csv", table({"p0.mp4": PEOPLE.scores[0] + SHIFT / 2}))
    with pytest.raises(api.Conflict):
        client.add_clips(name, labels=correction, if_match='"stale"')
    assert client.activate_version(name, 2, if_match=added.etag).active_version == 2
    rating = {"clip": "p9.mp4", "trait": "openness", "value": 0.5}
    typed = client.preview_labels(domain=name, ratings=[rating], subjects={"p9.mp4": "ann"})
    assert [(each.labels.openness, each.subject) for each in typed.videos] == [(0.5, "ann")]
    assert client.delete_clip(name, "p9.mp4").clips == 8
    assert len(client.get_version(name, 2).videos) == 9
    assert "(report.svg)" in client.download_report(name, 1, tmp_path / "a").read_text()
    assert b"<svg" in client.download_plot(name, 1, tmp_path / "a").read_bytes()
    assert client.download_clip(name, "p1.mp4", tmp_path / "a").read_bytes() == clip(1)

    own = {
        "traits": ["warm"],
        "ratings": [{"clip": f"p{n}.mp4", "trait": "warm", "value": 1 + n % 5} for n in range(8)],
        "ratings_scale": "1-5",
        "comparisons": [{"left": "p0.mp4", "right": "p1.mp4", "trait": "warm", "winner": None}],
    }
    assert len(client.preview_labels(domain=name, remove=[], **own).videos) == 8
    assert client.add_clips(name, **own).comparisons == 1

    saved = client.export_domain(name, tmp_path / "a.zip")
    client.import_domain(saved, name=copy, allow_erased=True)
    here, there = (client.predict(("a.mp4", clip(30)), domain=each) for each in (name, copy))
    assert here.traits == there.traits
    assert here.traits.warm.low < dict(here.traits)["warm"].score
    assert {name, copy} <= {each.name for each in client.domains(page_size=1)}
    for each in (name, copy):
        client.delete_domain(each)
    with pytest.raises(api.NotFound):
        client.export_domain(name, tmp_path / "b.zip")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "a.zip"]
    assert not untried(client, *AREAS["domains"])


def test_the_service(client, untried, connect, server, tmp_path):
    with pytest.raises(api.StillRunning) as raised:
        client.predict(("a.mp4", clip(gate=str(tmp_path / "never"))), timeout=0.2)
    assert client.get_job(raised.value.id).finished_at is None
    client.cancel_job(raised.value.id)
    assert client.wait_for_job(raised.value.id).status == "canceled"
    with pytest.raises(api.NotFound, match="unknown_deletion"):
        client.get_deletion("none")
    [model] = client.get_models()
    assert client.activate_model(model.id).state == "active"
    assert client.get_model().id == client.get_readiness().model == model.id
    assert client.get_limits().max_queue == 100
    assert "erase" in client.get_key().scopes
    assert client.get_webhooks() == []
    with pytest.raises(api.NotFound, match="unknown_webhook"):
        client.resume_webhook("none")
    assert client.get_liveness().status == "alive"
    assert "thinslice_" in client.get_metrics()
    with pytest.raises(api.NotAllowed):
        connect(server.url, key="another").get_limits()
    assert not untried(client, *AREAS["service"])


def test_a_lost_reply_scores_nothing_twice(server):
    class Losing(httpx.HTTPTransport):
        lost = False

        def handle_request(self, request):
            response = super().handle_request(request)
            if self.lost:
                return response
            self.lost = True
            response.close()
            raise httpx.ReadError("lost")

    with api.Client(server.url, "a-key", transport=Losing()) as client:
        scored = client.predict(("a.mp4", clip(6)), reference=unique())
        assert list(client.predictions(reference=scored.reference)) == [scored]
