import hashlib
import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
from fastapi.testclient import TestClient
from harness.cheap import PEOPLE, clip
from harness.server import scores_of, shots, table, unique, until
from opentelemetry import trace

from thinslice_app.api.app import build


def test_a_transcript_is_in_no_log_metric_or_history_and_goes_with_its_prediction(on_sqlite):
    word, subject, filename = unique(), unique(), unique()
    prediction = on_sqlite.predict(clip(says=word), subject=subject, filename=filename)
    on_sqlite.get(f"/v1/subjects/{subject}")
    assert on_sqlite.holds(word)
    with closing(sqlite3.connect(on_sqlite.data / "thinslice.db")) as conn:
        tables = {line.split('"')[1] for line in conn.iterdump() if word in line}
    assert tables == {"alignments"}
    for secret in (word, subject, filename):
        assert secret not in on_sqlite.log + on_sqlite.http.get("/metrics").text

    on_sqlite.http.delete(f"/v1/predictions/{prediction['id']}")
    assert not any(map(on_sqlite.holds, (word, subject, filename)))


def test_a_domain_keeps_no_transcript_beside_its_videos(on_sqlite):
    name, word = unique(), unique()
    on_sqlite.fit(name, **shots(range(3), says=word))
    assert all(word.encode() not in p.read_bytes() for p in on_sqlite.data.glob("thinslice.db*"))
    on_sqlite.http.delete(f"/v1/domains/{name}")
    assert not on_sqlite.holds(word)


def test_alignment_expires_from_the_disk_and_the_scores_stay(new_server):
    server, word = new_server(alignment_seconds=3).start(), unique()
    prediction = server.predict(clip(says=word))
    assert server.holds(word)
    until(lambda: not server.holds(word))
    assert server.get(f"/v1/predictions/{prediction['id']}", include="alignment") == prediction

    def history():
        with closing(sqlite3.connect(server.data / "thinslice.db")) as conn:
            return conn.execute("SELECT count(*) FROM workflow_status").fetchone()[0]

    until(lambda: history() == 0)
    assert server.log.count("Vacuumed") <= 1  # the one that follows a migration


def test_expired_predictions_go_and_their_profile_stays_until_it_is_erased(new_server):
    server, filename = new_server(prediction_seconds=1).start(), unique()
    for person in (1, 2):
        server.predict(clip(person), subject="ann", filename=filename)
    profile = server.get("/v1/subjects/ann")
    until(lambda: not server.holds(filename))
    assert server.get("/v1/predictions")["items"] == []
    assert server.get("/v1/subjects/ann") == profile
    server.predict(clip(1), subject="ann")
    assert server.get("/v1/subjects/ann")["clips"] == 2
    until(lambda: not server.get("/v1/predictions")["items"])
    server.delete("/v1/subjects/ann")
    assert not server.holds(hashlib.sha256(clip(2)).hexdigest())


def test_embeddings_are_kept_unless_turned_off_make_profiles_exact_and_are_erased(
    on_sqlite, new_server
):
    keeping, turned_off, subject = on_sqlite, new_server(keep_embeddings=False).start(), unique()
    score, number = (json.dumps(x[333, 0].item()) for x in (PEOPLE.scores, PEOPLE.embeddings))
    for server in (turned_off, keeping):
        server.predict(clip(333), subject=subject)
        assert (server.holds(score), server.holds(number)) == (True, server is keeping)
    assert turned_off.predict(clip(), params={"include": "embedding"})["embedding"] is None

    labels = {
        f"p{n}.mp4": PEOPLE.scores[n] + 0.2 * np.sign(PEOPLE.embeddings[n, 7]) for n in range(30)
    }
    keeping.fit("taste", videos=shots(range(30))["videos"], labels=table(labels))
    profile = keeping.get(f"/v1/subjects/{subject}", domain="taste")
    again = keeping.predict(clip(333), domain="taste")
    assert (profile["traits"], profile["estimated_clips"]) == (again["traits"], 0)
    assert np.abs(scores_of(profile) - PEOPLE.scores[333]).max() > 0.01

    for server in (turned_off, keeping):
        server.delete(f"/v1/subjects/{subject}")
        assert not any(map(server.holds, (subject, score, number)))


def test_a_204_is_true_under_load_and_a_withdrawn_version_keeps_nothing(on_sqlite):
    server, name, stop = on_sqlite, unique(), threading.Event()
    people = {f"p{person}.mp4": unique("erased") for person in range(3)}
    server.fit(name, **shots(range(8), subjects=people))

    def load():
        while not stop.is_set():
            server.predict(clip(), subject=unique())

    with ThreadPoolExecutor(2) as threads:
        clients = [threads.submit(load) for _ in range(2)]
        try:
            for subject in people.values():
                server.delete(f"/v1/subjects/{subject}")
                assert not server.holds(subject)
        finally:
            stop.set()
    assert not any(client.result() for client in clients)
    with closing(sqlite3.connect(server.data / "thinslice.db")) as conn:
        query = "SELECT number FROM versions JOIN domains ON id = domain_id WHERE name = ?"
        assert (1,) not in conn.execute(query, [name]).fetchall()


def test_no_span_is_made_that_could_name_a_subject(monkeypatch):
    started = []

    class Recorder(trace.NoOpTracer, trace.TracerProvider):
        def get_tracer(self, *_, **__):
            return self

        def start_span(self, *args, **kwargs):
            started.append((args, kwargs))
            return super().start_span(*args, **kwargs)

    monkeypatch.setattr(trace, "get_tracer_provider", Recorder)
    TestClient(build(), raise_server_exceptions=False).get("/v1/subjects/ann?subject=ann")
    assert not started
