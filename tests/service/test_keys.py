"""Scoped keys, and what each key has of its own."""

import itertools
import random
import re

import pytest
import yaml
from harness.cheap import clip
from harness.server import ASYNC, ROOT, Server, code_of, unique, until
from typer.testing import CliRunner

from thinslice_app.cli import app
from thinslice_app.infra.keys import Scope, new_key, scopes_of

COMBINATIONS = {
    " ".join(scopes): set(scopes)
    for count in range(1, len(Scope) + 1)
    for scopes in itertools.combinations(Scope, count)
}
KEYS = {"all": "a-key-from-before-scopes"} | {
    name: new_key(scopes) for name, scopes in COMBINATIONS.items()
}
ANY = "predict read adapt erase"
ALLOWED = {
    "create_prediction": "predict",
    "create_predictions": "predict",
    "export_predictions": "read",
    "get_drift": "read",
    "list_changes": "read",
    "list_predictions": "read",
    "get_prediction": "read predict",
    "delete_prediction": "erase",
    "create_domain": "adapt",
    "list_domains": "read adapt",
    "get_domain": "read adapt",
    "delete_domain": "erase",
    "add_clips": "adapt",
    "set_active_version": "adapt",
    "get_version": "read adapt",
    "get_report": "read adapt",
    "get_report_plot": "read adapt",
    "list_suggestions": "read adapt",
    "remove_clip": "adapt",
    "get_clip": "adapt",
    "export_domain": "adapt",
    "import_domain": "adapt",
    "preview_labels": "adapt",
    "list_models": ANY,
    "set_active_model": "adapt",
    "get_job": "read predict adapt",
    "cancel_job": "predict adapt",
    "get_deletion": "erase",
    "list_subjects": "read",
    "search_subjects": "read",
    "get_subject": "read",
    "erase_subject": "erase",
    "preview_erasure": "read erase",
    "look_up_erasures": "predict read erase",
    "look_up_subjects": "read",
    "export_subjects": "read",
    "get_model": ANY,
    "get_limits": ANY,
    "get_key": ANY,
    "get_metrics": "read",
    "list_webhooks": "read adapt",
    "resume_webhook": "adapt",
}
OPERATIONS = [
    pytest.param(method, path, operation, id=operation["operationId"])
    for path, methods in yaml.safe_load((ROOT / "openapi.yaml").read_bytes())["paths"].items()
    for method, operation in methods.items()
    if not path.startswith("/health")
]


def using(name, **headers):
    return {"Authorization": f"Bearer {KEYS[name]}", **headers}


@pytest.fixture(scope="module")
def server(tmp_path_factory, cheap_model):
    settings = {"api_keys": ",".join(KEYS.values()), "max_queue": 20}
    env = {"CHEAP_CONCURRENCY": "1"}
    with Server(tmp_path_factory.mktemp("keys"), model=cheap_model, env=env, **settings) as keyed:
        yield keyed.start()


@pytest.mark.parametrize(("method", "path", "operation"), OPERATIONS)
def test_every_route_admits_its_scopes_and_no_others(server, method, path, operation):
    expected = set(ALLOWED[operation["operationId"]].split())
    assert {each["key"][0] for each in operation["security"] if each} == expected
    url = re.sub(r"\{\w+\}", "none", path)
    replies = {name: server.http.request(method, url, headers=using(name)) for name in KEYS}
    refused = {name for name, reply in replies.items() if reply.status_code == 403}
    assert refused == {name for name, held in COMBINATIONS.items() if held.isdisjoint(expected)}
    assert {code_of(replies[name])[1] for name in refused} <= {"insufficient_scope"}


def test_a_key_learns_its_scopes_and_logs_name_it_by_its_fingerprint(server):
    rights = server.http.get("/v1/key", headers=using("read")).json()
    assert rights["scopes"] == ["read"]
    assert server.get("/v1/key")["scopes"] == ANY.split()
    until(lambda: rights["fingerprint"] in {line.get("key") for line in server.log_lines})
    assert not any(server.holds(key[-20:]) for key in KEYS.values())
    widened = {"Authorization": "Bearer " + KEYS["read"].replace("read", "read.erase", 1)}
    assert code_of(server.http.get("/v1/key", headers=widened)) == (401, "unauthorized")


def test_a_key_that_only_predicts_sees_only_its_own(server):
    own, other = (server.predict(clip(), headers=using(name))["id"] for name in ("predict", "all"))
    for path in ("/v1/predictions/{}", "/v1/jobs/{}"):
        replies = [server.http.get(path.format(x), headers=using("predict")) for x in (own, other)]
        assert [reply.status_code for reply in replies] == [200, 403]


def test_a_prediction_is_canceled_only_by_its_own_key_or_by_one_with_every_scope(server):
    posted = server.predict(clip(), headers=using("predict erase"))["id"]
    replies = {
        name: server.http.post(f"/v1/jobs/{posted}/cancel", headers=using(name)) for name in KEYS
    }
    admitted = {name for name, reply in replies.items() if reply.status_code != 403}
    assert admitted == {"predict erase", ANY, "all"}


def slips(key):
    """The key as it may be after one slip in copying or configuring it."""
    for at, character in enumerate(key):
        yield from (key[:at] + key[at + 1 :], key[:at] + character + key[at:], key[at:])
        yield from (key[:at] + typed + key[at + 1 :] for typed in (character.upper(), "_", " "))
    yield from (f'"{key}"', f"Bearer {key}", f"{KEYS['all']} {key}", key.upper())
    yield from (key.replace(".", mark) for mark in "_-")


def test_no_slip_in_a_scoped_key_widens_it():
    for held in random.Random(0).sample(list(COMBINATIONS.values())[:-1], 6):
        key = new_key(held)[:-43] + ("Se_cret-0" * 5)[:43]
        # With its scopes cut off altogether, nothing tells it from a key that an operator chose.
        for damaged in (each for each in slips(key) if len(each) > 43):
            try:
                assert scopes_of(damaged) <= held, damaged
            except ValueError as error:
                assert key[-20:] not in str(error)


@pytest.mark.parametrize(
    "key", [pytest.param(new_key(), id="new"), "a-key", "my.own.key", "reader-key", "ts_mine"]
)
def test_a_key_without_scopes_can_do_everything(key):
    assert scopes_of(key) == set(Scope)


def test_idempotency_keys_are_each_keys_own(server):
    header = {"Idempotency-Key": unique()}
    names = ("all", "predict", "all", "predict")
    ids = [server.predict(clip(), headers=using(name, **header))["id"] for name in names]
    assert ids[0] == ids[2] != ids[1] == ids[3]


def test_one_keys_flood_neither_fills_nor_delays_anothers_queue(server, gate):
    flood = [server.enqueue(clip(50, gate=str(gate))) for _ in range(20)]
    assert code_of(server.post_clip(clip(), ASYNC)) == (429, "queue_full")
    modest = server.post_clip(clip(51), using("predict", **ASYNC)).json()["id"]
    gate.touch()
    assert {server.ended(each)["status"] for each in [modest, *flood]} == {"succeeded"}
    assert server.reads[-1] == 50


@pytest.mark.parametrize("arguments", ["read predict", "read,predict", "read --scope predict"])
def test_the_command_prints_a_key_with_its_scopes(arguments):
    printed = CliRunner().invoke(app, ["key", "--scope", *arguments.split()]).stdout
    assert printed.startswith("ts.predict.read.")
    assert CliRunner().invoke(app, ["key", "--scope", "raed"]).exit_code == 2
