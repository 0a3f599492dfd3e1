"""Deadlines, a model that breaks, and who waits for whom."""

import os
import signal

import pytest
from harness.cheap import clip
from harness.server import Server, code_of, shots, unique, until

from thinslice_app.jobs.service import MAX_STARTS


@pytest.fixture(scope="module")
def server(tmp_path_factory, cheap_model):
    folder = tmp_path_factory.mktemp("hasty")
    env = {"CHEAP_BROKEN": str(folder / "broken"), "CHEAP_CONCURRENCY": "1"}
    with Server(folder, model=cheap_model, env=env, deadline_factor=0.2, stall_seconds=1) as hasty:
        yield hasty.start()


@pytest.fixture
def spell(tmp_path):
    """A clip's fault lasts while this file exists."""
    (path := tmp_path / "spell").touch()
    return path


def test_a_hang_meets_its_deadline_and_the_worker_recovers(server, spell):
    hung = server.enqueue(clip(1, fault="hang", during=str(spell)))
    assert "hung" in until(server.unready)
    spell.unlink()
    assert server.ended(hung)["status"] == "succeeded"
    assert not server.unready()


def test_cancel_frees_the_worker_of_a_clip_that_would_take_an_hour(server, gate):
    endless = server.enqueue(clip(2, gate=str(gate), length=18_000))
    until(lambda: 2 in server.reads)
    server.http.post(f"/v1/jobs/{endless}/cancel")
    assert server.predict(clip(length=600))
    assert server.reads.count(2) == 1


@pytest.mark.parametrize("fault", ["raise", "decoder"])
def test_a_broken_model_ends_no_job_and_readiness_says_why(server, fault):
    (broken := server.folder / "broken").write_text(fault)
    try:
        ids = [server.enqueue(clip(3)) for _ in range(3)]
        ids.append(server.start_fit(name := unique(), **shots(range(20, 24))))
        assert "sample clip" in until(server.unready)
        until(lambda: {server.job(each)["status"] for each in ids} == {"queued"})
    finally:
        broken.unlink()
    assert {server.ended(each)["status"] for each in ids} == {"succeeded"}
    assert server.get(f"/v1/domains/{name}")["versions"][0]["report"]["clips"]["labelled"] == 4


def test_a_model_that_is_killed_is_replaced_and_its_clip_scored(server, spell):
    victim = server.enqueue(clip(4, fault="die", during=str(spell)))
    assert "died" in until(server.unready)
    spell.unlink()
    assert server.ended(victim)["status"] == "succeeded"


def test_several_processes_share_the_clips_and_cover_for_one_that_dies(new_server, gate, tmp_path):
    (loading := tmp_path / "may-load").touch()
    env = {"CHEAP_PROCESSES": "3", "CHEAP_CONCURRENCY": "1", "CHEAP_LOAD_GATE": str(loading)}
    server = new_server(env=env).start()
    until(lambda: '"processes": 3' in server.log)
    ids = [server.enqueue(clip(person, gate=str(gate))) for person in (1, 2, 3)]
    until(lambda: len(server.reads) == 3)
    readers = {int(line.split()[0]) for line in (server.folder / "reads").read_text().splitlines()}
    assert len(readers) == 3
    loading.unlink()  # so that the one that is killed stays away
    os.kill(min(readers), signal.SIGKILL)
    until(lambda: "died" in server.log)
    assert not server.unready()
    gate.touch()
    assert {server.ended(each)["status"] for each in ids} == {"succeeded"}
    assert len(server.reads) == 4


def test_a_fault_that_kills_every_process_ends_no_job(new_server, tmp_path):
    env = {"CHEAP_PROCESSES": str(MAX_STARTS), "CHEAP_BROKEN": str(tmp_path / "broken")}
    server = new_server(env=env).start()
    until(lambda: "processes have started" in server.log)
    (tmp_path / "broken").write_text("die")
    waiting = server.enqueue(clip())
    until(server.unready)
    (tmp_path / "broken").unlink()
    assert server.ended(waiting)["status"] == "succeeded"


def test_a_file_that_breaks_only_itself_fails_after_a_few_tries(on_sqlite):
    server, word, name = on_sqlite, unique(), unique()
    form = shots(range(4))
    form["videos"]["p3.mp4"] = clip(3, fault="decoder")
    fit = server.start_fit(name, **form)
    bug = server.enqueue(clip(fault="raise", says=word))
    assert code_of(server.post_clip(clip(391, fault="decoder"))) == (422, "decoder_failed")
    assert server.reads.count(391) == MAX_STARTS
    assert server.ended(bug)["error"]["code"] == "internal_error"
    assert server.ended(fit)["status"] == "succeeded"
    [aside] = server.get(f"/v1/domains/{name}")["versions"][0]["report"]["clips"]["set_aside"]
    assert aside["name"] == "p3.mp4"
    assert "ValueError" in server.log
    assert not server.holds(word)


def test_short_clips_flow_past_long_ones(service, gate):
    long = [service.enqueue(clip(length=600, gate=str(gate))) for _ in range(3)]
    assert all(service.predict(clip()) for _ in range(3))
    assert {service.job(each)["status"] for each in long} <= {"queued", "running"}
    gate.touch()
    assert {service.ended(each)["status"] for each in long} == {"succeeded"}
