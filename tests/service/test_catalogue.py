"""A scored catalogue stays right as domains and models change, and its drift is reported."""

import csv
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pytest
from harness.cheap import PEOPLE, clip
from harness.server import Server, code_of, shots, unique

from thinslice_app.infra.keys import Scope, new_key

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
    query = {"reference": reference, "format": "csv", **asked}
    [row] = csv.DictReader(
        io.StringIO(server.http.get("/v1/predictions:export", params=query).text)
    )
    assert json.loads(row["embedding"]) == prediction["embedding"]

    headers = {"Authorization": f"Bearer {PREDICT_KEY}"}
    own = f"/v1/predictions/{server.predict(clip(), headers=headers)['id']}"
    for reply in (
        server.post_clip(clip(), headers, asked),
        server.http.get(own, params=asked, headers=headers),
    ):
        assert code_of(reply) == (403, "insufficient_scope")


def test_a_restart_that_names_no_model_does_not_go_back_to_the_bundled_one(server, new_server):
    forgetful = new_server("worker", real=True, data_dir=server.data).spawn()
    assert forgetful.process.wait(120) == 1
    assert "The active model is your own, first" in " ".join(forgetful.log.split())
    assert [model["id"] for model in server.get("/v1/models")["items"]] == ["first"]
