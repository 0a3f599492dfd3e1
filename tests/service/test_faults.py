import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from harness.chaos import Chaos
from harness.cheap import clip
from harness.server import code_of, shots, until

from thinslice_app.jobs.runner import MAX_CRASHES
from thinslice_app.jobs.service import MAX_STARTS


def is_sound(server):
    with closing(sqlite3.connect(server.data / "thinslice.db")) as conn:
        return conn.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def kill_while_scoring(server, gate, counter, count):
    """Gives the id of the job, which then looks as if it had counted this far."""
    prediction_id = server.enqueue(clip(gate=str(gate)))
    until(lambda: server.reads)
    server.kill()
    with closing(sqlite3.connect(server.data / "thinslice.db")) as conn, conn:
        conn.execute(f"UPDATE jobs SET {counter} = ?", [count])
    return prediction_id


@pytest.mark.long
@pytest.mark.parametrize(("database", "kills"), [("sqlite", 14), ("postgres", 6)])
def test_kills_among_deletes_and_erasures_lose_double_and_bring_back_nothing(
    request, new_server, database, kills
):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    server = new_server(database_url=url)
    chaos = Chaos(server).run(kills)
    assert chaos.audit() == {"lost": [], "doubled": [], "brought back": []}
    assert len(chaos.answers) > kills
    assert chaos.fits
    assert chaos.deleted
    assert chaos.erased
    assert url or is_sound(server)


def test_a_killed_domain_job_resumes_without_encoding_finished_clips_again(new_server, gate):
    server, form = new_server().start(), shots(range(6))
    form["videos"]["p3.mp4"] = clip(3, gate=str(gate))
    job_id = server.start_fit("resumed", **form)
    until(lambda: 3 in server.reads)
    assert server.job(job_id)["clips_done"] == 3
    server.kill()
    gate.touch()
    assert server.start().ended(job_id)["version"] == 1
    assert Counter(server.reads) == Counter([*range(6), 3])


def test_a_worker_that_is_killed_again_and_again_uses_up_none_of_a_jobs_tries(new_server, gate):
    server = new_server().start()
    prediction_id = kill_while_scoring(server, gate, "starts", MAX_STARTS)
    server.start()
    until(lambda: len(server.reads) == 2)
    server.kill()
    gate.touch()
    assert server.start().ended(prediction_id)["status"] == "succeeded"


def test_a_job_whose_worker_never_survives_it_is_given_up_on(new_server, gate):
    server = new_server().start()
    prediction_id = kill_while_scoring(server, gate, "crashes", MAX_CRASHES - 1)
    assert server.start().ended(prediction_id)["error"]["code"] == "worker_lost"
    until(lambda: not server.stored)


def test_sigterm_answers_open_requests_and_leaves_the_rest_for_the_next_start(new_server, gate):
    server = new_server().start()
    job_id = server.start_fit("paused", **shots(range(10, 40), gate=str(gate), seconds=0.2))
    until(lambda: 10 in server.reads)
    with ThreadPoolExecutor(1) as threads:
        waiting = threads.submit(server.predict, clip(1, gate=str(gate)))
        until(lambda: 1 in server.reads)
        server.process.terminate()
        until(lambda: "Draining" in server.log)
        gate.touch()
        assert waiting.result()["status"] == "succeeded"
    assert server.process.wait(60) == 0
    assert len(server.reads) < 31
    assert server.start().ended(job_id)["status"] == "succeeded"
    assert len(server.reads) == 31


def test_sigterm_does_not_wait_for_ever(new_server, gate):
    server = new_server(drain_seconds=1).start()
    prediction_id = server.enqueue(clip(gate=str(gate)))
    until(lambda: server.reads)
    server.process.terminate()
    assert server.process.wait(60) == 0
    gate.touch()
    assert server.start().ended(prediction_id)["status"] == "succeeded"


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux's prlimit")
def test_writes_that_find_no_room_give_507_and_corrupt_nothing(new_server, gate):
    server = new_server().start()
    accepted = server.enqueue(clip(gate=str(gate)))
    until(lambda: server.reads)
    process, unlimited = psutil.Process(server.process.pid), psutil.RLIM_INFINITY
    process.rlimit(psutil.RLIMIT_FSIZE, (20_000, unlimited))  # less than the database's files
    assert code_of(server.post_clip(clip().ljust(50_000))) == (507, "disk_full")
    assert code_of(server.post_clip(clip())) == (507, "disk_full")
    assert [path.name for path in server.kept] == [accepted]
    gate.touch()
    until(lambda: "A job was interrupted" in server.log)
    assert server.get("/health/live")
    process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
    assert server.ended(accepted)["status"] == "succeeded"
    assert server.predict(clip())
    assert is_sound(server)


def test_a_job_whose_run_was_lost_is_queued_again(new_server, gate):
    server = new_server().start()
    prediction_id = server.enqueue(clip(gate=str(gate)))
    server.kill()
    gate.touch()
    with closing(sqlite3.connect(server.data / "thinslice.db")) as conn, conn:
        assert conn.execute("UPDATE workflow_status SET status = 'ERROR'").rowcount
    assert server.start().ended(prediction_id)["status"] == "succeeded"
