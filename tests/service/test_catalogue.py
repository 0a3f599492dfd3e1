"""A scored catalogue stays right as domains and models change, and its drift is reported."""

import csv
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pytest
from harness.cheap import PEOPLE, clip, make_model
from harness.server import Server, code_of, shots, unique, until
from typer.testing import CliRunner

from thinslice_app.cli import app
from thinslice_app.infra.keys import Scope, new_key
from thinslice_app.infra.release import RELEASE
from thinslice_client import Client

EXPORT = "/v1/subjects:export"
PREDICT_KEY = new_key([Scope.PREDICT])


@pytest.fixture(scope="module")
def server(tmp_path_factory, cheap_model):
    settings = {"model": cheap_model, "api_keys": f"{new_key(list(Scope))},{PREDICT_KEY}"}
    with Server(tmp_path_factory.mktemp("catalogue"), **settings) as started:
        yield started.start()


def post_all(server, videos, **fields):
    def post(video):
        return server.predict(video, subject=unique(), **fields)

    with ThreadPoolExecutor(4) as threads:
        return list(threads.map(post, videos))


def exported_rows(server, name, **query):
    reply = server.http.get(f"/v1/{name}:export", params={"format": "csv", **query})
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


def test_drift_is_flagged_with_clips_to_label_and_forgets_an_erased_person(server):
    assert server.get("/v1/drift")["recent_period"]["clips"] == 0
    post_all(server, map(clip, range(80)))
    steady = server.get("/v1/drift")
    assert (steady["drifted"], steady["label_clips"], steady["suggestions"]) == (False, False, [])
    assert (steady["earlier"]["clips"], steady["fitted"]["drifted"]) == (40, False)

    since = datetime.now(UTC).isoformat()
    dubbed = post_all(server, (clip(n, warns="other_voice", language="de") for n in range(80, 95)))
    post_all(server, map(clip, range(95, 120)))
    found = server.get("/v1/drift", since=since)
    assert (found["drifted"], found["recent_period"]["clips"]) == (True, 40)
    assert "their languages and their warnings" in found["advice"]
    assert len(suggested := {each["prediction"] for each in found["suggestions"]}) == 10
    assert suggested <= {each["id"] for each in dubbed}

    server.delete(f"/v1/subjects/{(erased := found['suggestions'][0]['subject'])}")
    after = server.get("/v1/drift", since=since)
    assert (after["recent_period"]["clips"], erased in json.dumps(after)) == (39, False)

    metrics = server.http.get("/metrics").text
    assert 'thinslice_warnings_total{code="other_voice"} 15.0' in metrics
    assert 'thinslice_languages_total{language="de"} 15.0' in metrics
    below = re.search(r'thinslice_score_bucket{le="0.5",trait="openness"} (\d+)', metrics)
    assert int(below[1]) == (PEOPLE.scores[:120, 0] <= 0.5).sum()

    server.fit("raters", **shots(range(200, 210)))
    in_domain = server.get("/v1/drift", domain="raters")
    assert (in_domain["all_clips"], in_domain["fitted"]["clips"]) == (True, 10)
    server.predict(clip(), domain="raters")
    assert server.get("/v1/drift", domain="raters")["recent_period"]["clips"] == 1


def test_a_predictions_embedding_is_given_on_request_to_a_key_that_may_read(server):
    asked, reference = {"include": "embedding"}, unique()
    prediction = server.predict(clip(7), params=asked, reference=reference)
    np.testing.assert_allclose(prediction["embedding"], PEOPLE.embeddings[7], atol=1e-5)
    assert server.get(f"/v1/predictions/{prediction['id']}")["embedding"] is None
    assert server.export("predictions", reference=reference, **asked) == [prediction]
    [row] = exported_rows(server, "predictions", reference=reference, **asked)
    assert json.loads(row["embedding"]) == prediction["embedding"]

    headers = {"Authorization": f"Bearer {PREDICT_KEY}"}
    own = f"/v1/predictions/{server.predict(clip(), headers=headers)['id']}"
    for reply in (
        server.post_clip(clip(), headers, asked),
        server.http.get(own, params=asked, headers=headers),
    ):
        assert code_of(reply) == (403, "insufficient_scope")


def test_a_profiles_embedding_is_the_mean_of_its_clips_and_exports_name_the_release(server):
    subject, asked = unique(), {"include": "embedding"}
    for person in (8, 9):
        server.predict(clip(person), subject=subject)
    profile = server.get(f"/v1/subjects/{subject}", **asked)
    np.testing.assert_allclose(profile["embedding"], PEOPLE.embeddings[8:10].mean(0), atol=1e-5)
    assert server.get(f"/v1/subjects/{subject}") == profile | {"embedding": None}
    lookup = {"ids": [subject], "include": ["embedding"]}
    assert server.http.post("/v1/subjects:lookup", json=lookup).json()["items"] == [profile]
    since = {"updated_since": profile["updated_at"]}
    assert server.export("subjects", **since, **asked) == [profile]
    [row] = exported_rows(server, "subjects", **since, **asked)
    assert json.loads(row["embedding"]) == profile["embedding"]
    for each in (row, *exported_rows(server, "predictions", subject=subject)):
        assert (each["release"], each["runtime"]) == (RELEASE, "cheap")


def test_profiles_are_given_on_the_version_asked_for_and_on_no_other(server, gate):
    name, subject, labelled = unique(), unique(), unique()
    path, query = f"/v1/subjects/{subject}", {"domain": name}
    server.predict(clip(11), subject=subject)

    def assert_refused():
        for reply in (
            *(server.http.get(x, params=query) for x in (path, "/v1/subjects", EXPORT)),
            server.http.post("/v1/subjects:lookup", json={"ids": [subject], **query}),
        ):
            assert code_of(reply) == (409, "domain_not_ready")

    form = shots(range(3), subjects={"p0.mp4": labelled}, gate=str(gate))
    job_id = server.start_fit(name, **form)
    assert_refused()
    gate.touch()
    server.ended(job_id)
    first = server.get(path, **query)
    server.fit(name, labels=shots(range(3), shift=0)["labels"], add=True)
    assert server.get(path, **query)["traits"] != first["traits"]
    earlier = server.get(path, version=1, **query)
    assert (earlier["traits"], earlier["current"]) == (first["traits"], False)
    server.delete(f"/v1/subjects/{labelled}")  # which leaves too few clips for any version
    assert_refused()
    assert code_of(server.http.get(path, params=query | {"version": 1})) == (404, "unknown_version")


def test_a_catalogue_moves_to_your_own_model_and_never_falls_back(new_server, tmp_path):
    server, out = new_server().start(), tmp_path / "out.jsonl"
    rows = {"0.mp4": "ann", "1.mp4": "ann", "2.mp4": "bob", "3.mp4": "cat"}
    for person, name in enumerate(rows):
        (tmp_path / name).write_bytes(clip(person))

    def backfill(*names):
        lines = ["video,subject", *(f"{name},{rows[name]}" for name in names)]
        (tmp_path / "m.csv").write_text("\n".join(lines))
        options = ["--manifest", tmp_path / "m.csv", "--server", server.url, "--out", out]
        assert CliRunner().invoke(app, ["predict", *map(str, options)]).exit_code == 0

    def coverage():
        return tuple(server.get("/v1/models")["items"][1]["coverage"].values())

    backfill(*rows)
    before = server.get("/v1/subjects/ann")
    server.kill()
    server.start(model=make_model(tmp_path / "own", "own", label_set="our raters"))
    until(lambda: server.get("/v1/models")["items"][1]["state"] == "active")
    assert code_of(server.http.get("/v1/subjects/ann")) == (409, "profile_unavailable")
    assert code_of(server.http.get("/v1/subjects/dora")) == (404, "unknown_subject")
    old = server.get("/v1/subjects/ann", model="first")
    assert (old["traits"], old["current"]) == (before["traits"], False)
    assert coverage() == (0, 3, 4)

    backfill("2.mp4")
    assert coverage() == (1, 2, 3)
    with Client(server.url) as client:
        found = client.look_up(["ann", "bob", "dora"])
        assert (found.missing, found.unavailable) == (["ann", "dora"], 1)
        for export in (False, True):
            with pytest.warns(UserWarning, match="2 subjects were left out"):
                assert list(client.subjects(export=export, page_size=1)) == found.items
    assert [(each.id, each.model.id) for each in found.items] == [("bob", "own")]

    backfill(*rows)
    assert (coverage(), sorted(server.reads)) == ((3, 0, 0), [0, 0, 1, 1, 2, 2, 3, 3])
    assert [json.loads(line)["model"] for line in out.read_text().splitlines()] == ["own"] * 4

    server.kill()
    forgetful = new_server(real=True, data_dir=server.data).spawn()
    assert forgetful.process.wait(120) == 1
    assert "last run with the model own" in " ".join(forgetful.log.split())
