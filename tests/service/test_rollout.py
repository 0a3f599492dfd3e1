"""A base model is staged, then activated."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest
from harness.cheap import PEOPLE, clip, make_model
from harness.server import SHIFT, code_of, scores_of, shots, until


@pytest.fixture(scope="module")
def second_model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("models") / "second", "second")


def states(server):
    return {model["id"]: model["state"] for model in server.get("/v1/models")["items"]}


def choose(server, model_id):
    return server.http.put("/v1/models/active", json={"id": model_id})


def test_one_machine_refuses_nothing_on_a_new_model_and_goes_back(
    new_server, cheap_model, second_model, gate
):
    server = new_server().start()
    server.fit("fed", **shots(range(10)))
    gate.touch()
    server.fit("source", **shots(range(20, 25), gate=str(gate)))
    server.fit("fed", sources="source", add=True)
    server.fit("fed", labels=shots(range(10), -SHIFT)["labels"], add=True)
    server.activate("fed", 2)
    server.predict(clip(101), subject="ann", domain="fed")
    server.kill()
    gate.unlink()

    server.start(model=second_model)
    assert states(server) == {"first": "active", "second": "staged"}
    assert server.get("/v1/models")["items"][1]["domains_pending"] == ["fed", "source"]
    assert server.get("/v1/model")["id"] == server.predict(clip(102))["model"]["id"] == "second"
    assert server.get("/v1/subjects/ann", domain="fed")["clips"] == 1
    waiting = [server.enqueue(clip(300), domain="fed", subject="ann", version=n) for n in ("", 2)]
    gate.touch()
    assert [server.ended(each)["version"] for each in waiting] == [4, 4]
    assert states(server) == {"first": "retired", "second": "active"}
    *old, new = server.get("/v1/domains/fed")["versions"]
    assert (new["reason"], new["refit_of"], new["active"]) == ("model_changed", 2, True)
    assert "source" in [row["source"] for row in new["report"]["similarity"]]
    assert not any(version["usable"] for version in old)
    scores = scores_of(server.get(f"/v1/predictions/{waiting[0]}"))
    np.testing.assert_allclose(scores - PEOPLE.scores[300], SHIFT, atol=0.07)
    assert code_of(server.activate("fed", 3)) == (409, "version_outdated")
    assert server.fit("fed", base_version="3", activate="false", add=True)["versions"][4]["usable"]
    server.fit("source", **shots([25]), add=True)
    server.kill()

    reads = len(server.reads)
    server.start(model=cheap_model)
    until(lambda: states(server) == {"first": "active", "second": "retired"})
    assert server.reads[reads:] == [25]
    assert server.get("/v1/domains/fed")["active_version"] == 2
    assert server.get("/v1/domains/source")["clips"] == 6


@pytest.mark.long
def test_a_rolling_upgrade_under_load_outlasts_restarts_of_the_old_worker(
    new_server, postgres, second_model, gate, tmp_path
):
    shared = {"database_url": postgres.new_database(), "storage_url": tmp_path / "share"}
    api = new_server(worker=False, **shared).start(ready=False)
    old = new_server("worker", **shared).start()
    gate.touch()
    api.fit("a", **shots(range(5), gate=str(gate)))
    api.fit("b", **shots(range(10, 15)))
    gate.unlink()
    stop, replies = threading.Event(), []

    def load():
        for number in count(1):
            domain = ("a", "b", "")[number % 3]
            job_id = api.enqueue(clip(100, says=str(number)), subject="ann", domain=domain)
            assert api.ended(job_id)["status"] == "succeeded"
            replies.append(api.get(f"/v1/predictions/{job_id}")["model"]["id"])
            assert api.get("/v1/subjects/ann", domain="a")["clips"] == number
            if stop.wait(0.3):
                return

    def next_replies():
        seen = len(replies) + 1  # one may be under way
        until(lambda: client.done() or len(replies) >= seen + 3)
        return set(replies[seen:]) if not client.done() else client.result()

    with ThreadPoolExecutor(1) as threads:
        client = threads.submit(load)
        try:
            new = new_server("worker", model=second_model, **shared).start()
            until(lambda: new.reads)
            old.kill()
            old.start()
            assert states(api) == {"first": "active", "second": "staged"}
            assert next_replies() == {"first"}
            api.fit("b", **shots([15]), add=True)
            gate.touch()
            until(lambda: states(api) == {"first": "retired", "second": "active"})
            old.kill()
            old.start(ready=False)
            until(lambda: old.log.count("Ready to score") == 3)
            assert next_replies() == {"second"}
            assert states(api) == {"first": "retired", "second": "active"}
            assert choose(api, "first").json()["state"] == "active"
            assert next_replies() == {"first"}
        finally:
            stop.set()
    client.result()
    for worker in (old, new):
        assert sorted(n for n in worker.reads if n < 100) == [*range(5), *range(10, 16)]
    changes = api.get("/v1/changes", limit=1000)["items"]
    activated = [each["model"] for each in changes if each["type"] == "model.activated"]
    assert activated[-3:] == ["first", "second", "first"]
    assert code_of(choose(api, "third")) == (404, "unknown_model")


def test_a_domain_that_the_new_model_refuses_holds_up_the_switch(
    new_server, second_model, tmp_path
):
    server, fault = new_server().start(), tmp_path / "fault"
    server.fit("a", **shots(range(3), fault="refuse", during=str(fault)))
    fault.touch()
    new_server("worker", model=second_model, data_dir=server.data).start()
    until(lambda: server.get("/v1/models")["items"][1]["domains_failed"] == ["a"])
    assert server.predict(clip(), domain="a")["model"]["id"] == "first"
    assert choose(server, "second").status_code == 202
    until(lambda: states(server)["second"] == "active")
    assert server.get("/v1/domains/a")["state"] == "failed"
    fault.unlink()
    assert server.fit("a", method="auto", add=True)["state"] == "ready"
