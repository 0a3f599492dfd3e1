"""An erasure holds against repeated requests, queued work, batches and backfills."""

import csv
import json
import random
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from urllib.parse import quote

import httpx
import psycopg
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from harness.backends import unmounted
from harness.cheap import clip
from harness.server import ASYNC, Server, code_of, shots, unique, until
from pyarrow import parquet
from typer.testing import CliRunner

from thinslice_app.cli import app
from thinslice_app.infra.settings import Settings
from thinslice_app.store.database import Database, database_url
from thinslice_app.store.migrate import MIGRATIONS, altering, migrate


@pytest.fixture(scope="module")
def share(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("shares") / "videos").mkdir()
    return folder


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def server(request, tmp_path_factory, cheap_model, share):
    url = request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else ""
    settings = {"model": cheap_model, "database_url": url, "sources": share.as_uri()}
    with Server(tmp_path_factory.mktemp("erasure"), **settings) as started:
        yield started.start()


def put(share, content):
    (path := share / f"{unique()}.mp4").write_bytes(content)
    return path.as_uri()


def test_a_reply_is_about_its_own_target(on_sqlite):
    server, subject = on_sqlite, unique()
    server.predict(clip(), subject=subject)
    with closing(sqlite3.connect(server.data / "thinslice.db")) as reader:
        reader.execute("BEGIN")  # which keeps the deletion pending
        reader.execute("SELECT count(*) FROM jobs").fetchall()
        with ThreadPoolExecutor(2) as threads:
            replies = [threads.submit(server.http.delete, f"/v1/subjects/{subject}") for _ in "ab"]
            until(lambda: server.http.get(f"/v1/subjects/{subject}").status_code == 404)
            assert server.predict(clip())
            for path in (f"subjects/{subject}x", f"predictions/{subject}", f"domains/{subject}"):
                assert server.http.delete(f"/v1/{path}").status_code == 404
        assert [reply.result().status_code for reply in replies] == [202, 202]
        [location] = {reply.result().headers["location"] for reply in replies}
        assert server.get(location)["status"] == "pending"
    until(lambda: server.get(location)["status"] == "done")
    assert not server.holds(subject)


def test_a_batch_brings_nobody_back_unless_it_is_told_to(server, share):
    subject, video = unique(), clip(says=unique())
    server.predict(video, subject=subject)
    server.delete(f"/v1/subjects/{subject}")
    items = [{"source": put(share, clip(2)), "subject": subject}, {"source": put(share, video)}]
    named, unfiled = server.post_batch(items)
    assert (named["error"]["status"], named["error"]["code"]) == (410, "subject_erased")
    assert server.ended(unfiled["prediction"]["id"])["error"]["code"] == "subject_erased"
    assert code_of(server.post_clip(video, allow_erased="false")) == (410, "subject_erased")
    assert not server.holds(subject)

    told = server.http.post("/v1/predictions:batch", json={"items": items, "allow_erased": True})
    for each in told.json()["items"]:
        assert server.ended(each["prediction"]["id"])["status"] == "succeeded"
    server.predict(video, subject=subject)
    assert server.get(f"/v1/subjects/{subject}")["clips"] == 2


def test_a_copy_that_is_queued_by_address_goes_as_an_upload_would(server, share):
    subject, other, name, video = unique(), unique(), unique(), clip(9, says=unique())
    address = put(share, video)
    server.predict(video, subject=subject)
    with unmounted(share):
        copy, anothers = (
            server.post_source(address, ASYNC, subject=each).json()["id"] for each in (None, other)
        )
        server.start_fit(name, videos=shots(range(3))["videos"], source=address)
        server.delete(f"/v1/subjects/{subject}")
    until(lambda: server.http.get(f"/v1/predictions/{copy}").status_code == 404)
    assert server.ended(anothers)["status"] == "succeeded"
    [version] = server.settled(name)["versions"]
    assert len(server.get(f"/v1/domains/{name}/versions/{version['version']}")["videos"]) == 3
    until(lambda: not server.holds(video.decode()))


def test_a_person_known_only_by_a_queued_address_takes_their_copies_with_them(server, share):
    subject, name, form = unique(), unique(), shots(range(4), says=unique())
    video = form["videos"]["p0.mp4"]
    server.fit(name, **form)
    copy, address = server.predict(video)["id"], put(share, video)
    with unmounted(share):
        assert server.post_source(address, ASYNC, subject=subject).status_code == 202
        reply = server.http.delete(f"/v1/subjects/{subject}")
        assert reply.status_code == 202
    until(lambda: server.get(reply.headers["location"])["status"] == "done")
    assert server.http.get(f"/v1/predictions/{copy}").status_code == 404
    assert not any(map(server.holds, (subject, video.decode(), address)))


def subjects_in(path):
    if path.suffix == ".parquet":
        rows = parquet.read_table(path).to_pylist()
    else:
        lines = path.read_text("utf-8-sig").splitlines()
        rows = csv.DictReader(lines) if path.suffix == ".csv" else map(json.loads, lines)
    return sorted(row["subject"] or "" for row in rows)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_backfill_drops_an_erased_person_and_does_not_bring_them_back(
    on_sqlite, tmp_path, suffix
):
    ann, bob, out = unique("ann"), unique("bob"), tmp_path / f"out.{suffix}"
    for name in "ab":
        (tmp_path / f"{name}.mp4").write_bytes(clip(says=unique()))
    (tmp_path / "m.csv").write_text(f"video,subject\na.mp4,{ann}\na.mp4,\nb.mp4,{bob}\n")

    def backfill(to, *more):
        options = ["--manifest", tmp_path / "m.csv", "--server", on_sqlite.url, "--out", to, *more]
        return CliRunner().invoke(app, ["predict", *map(str, options)], catch_exceptions=False)

    assert backfill(out).exit_code == 0
    on_sqlite.delete(f"/v1/subjects/{ann}")
    for to in (out, out.with_stem("new")):
        assert backfill(to).stderr.count("has been erased") == 2
        assert subjects_in(to) == [bob]
        assert not on_sqlite.holds(ann)
    assert backfill(out, "--allow-erased").exit_code == 0
    assert on_sqlite.get(f"/v1/subjects/{ann}")["clips"] == 1
    assert backfill(out).exit_code == 0
    assert subjects_in(out) == ["", ann, bob]


def test_an_id_is_the_same_however_it_is_padded_or_composed(server, share):
    stem = unique()
    composed, decomposed = f"{stem}-Jos\u00e9", f"{stem}-Jose\u0301"
    server.predict(clip(1, says=stem), subject=f"{decomposed} ")
    [queued] = server.post_batch(
        [{"source": put(share, clip(2, says=stem)), "subject": f" {composed}"}]
    )
    server.ended(queued["prediction"]["id"])
    server.fit(unique(), **shots(range(4), subjects={"p0.mp4": f" {composed}"}, says=unique()))
    profile = server.get(f"/v1/subjects/{quote(decomposed)}")
    assert (profile["id"], profile["clips"]) == (composed, 2)
    assert len(server.get("/v1/predictions", subject=decomposed)["items"]) == 2
    before = server.kept
    server.delete(f"/v1/subjects/{quote(composed)}%20")
    assert len(before - server.kept) == 1
    assert not server.holds(stem)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_stored_ids_that_are_now_the_same_are_merged(request, tmp_path, database):
    url = request.getfixturevalue("postgres").new_database() if database != "sqlite" else None
    db, config = Database(database_url(Settings(data_dir=tmp_path, database_url=url))), Config()
    config.set_main_option("script_location", str(MIGRATIONS))
    counted = [("trail", "a"), ("trail ", "a"), ("trail ", "b"), ("Jose\u0301", "c"), (" ", "d")]
    with altering(db) as conn:
        config.attributes["connection"] = conn
        command.upgrade(config, "0004")
        for name in dict(counted):
            conn.execute(sa.text("INSERT INTO subjects VALUES (:name, :name, 0)"), {"name": name})
        insert = (
            "INSERT INTO profile_clips (subject, sha256, domain_id, model_id, version, scores, "
            "half_widths) VALUES (:name, :file, '', 'm', 0, '[]', '[]')"
        )
        conn.execute(sa.text(insert), [{"name": name, "file": file} for name, file in counted])
    migrate(db)
    with db.read() as conn:
        files, people, feed = (
            {tuple(row) for row in conn.execute(sa.text(f"SELECT {columns}"))}
            for columns in (
                "subject, sha256 FROM profile_clips",
                "name, uid FROM subjects",
                "type, uid FROM changes",
            )
        )
    db.engine.dispose()
    assert files == {("trail", "a"), ("trail", "b"), ("Jos\u00e9", "c"), (" ", "d")}
    assert people == {("trail", "trail"), ("Jos\u00e9", "Jose\u0301"), (" ", " ")}
    assert {("subject.erased", "trail "), ("subject.updated", "trail")} <= feed


def vacuums(server):
    return server.log.count("Vacuumed the database")


def test_a_burst_of_deletions_shares_its_vacuums(on_sqlite):
    paths = [f"/v1/predictions/{on_sqlite.predict(clip())['id']}" for _ in range(20)]
    before = vacuums(on_sqlite)
    with ThreadPoolExecutor(20) as threads:
        list(threads.map(on_sqlite.delete, paths))
    assert 1 <= vacuums(on_sqlite) - before <= 5


def test_on_postgres_with_s3_no_row_or_object_is_left(new_server, postgres, s3, gate):
    url, bucket = postgres.new_database(), s3.new_bucket()
    server = new_server(database_url=url, storage_url=bucket, env=s3.env).start()
    subject, word = unique(), unique()
    form = shots(range(4), subjects={"p0.mp4": subject})
    form["videos"]["p0.mp4"] = clip(0, says=word)
    server.fit("raters", **form)
    server.predict(clip(5, says=word), subject=subject, filename=word, domain="raters")
    server.enqueue(clip(6, says=word, gate=str(gate)), subject=subject)

    def traces():
        name = bucket.split("/")[2]
        keys = [each["Key"] for each in s3.client.list_objects_v2(Bucket=name)["Contents"]]
        objects = [s3.client.get_object(Bucket=name, Key=key)["Body"].read() for key in keys]
        with psycopg.connect(url) as conn:
            query = "SELECT schemaname, relname FROM pg_stat_user_tables"
            tables = [".".join(names) for names in conn.execute(query).fetchall()]
            rows = str([conn.execute(f"SELECT * FROM {each}").fetchall() for each in tables])
        return [subject in rows, word in rows, any(word.encode() in each for each in objects)]

    assert all(traces())
    server.delete(f"/v1/subjects/{subject}")
    assert not any(traces())
    assert not server.holds(word)


# Rows that grow split their pages, and those that shrink leave free pages. It is a process of its
# own, because reading the file as `holds` does would drop the locks of a connection in this one.
CHURN = """
import random, sqlite3, sys, time
conn = sqlite3.connect(sys.argv[1], isolation_level=None, timeout=60)
while not time.sleep(0.05):
    row = f"churn {random.randrange(50)}", "x" * random.choice([0, 900, 20_000])
    conn.execute("INSERT OR REPLACE INTO properties VALUES (?, ?)", row)
"""


@pytest.mark.long
def test_200_erasures_hold_among_scoring_updates_batches_and_kills(new_server, share):
    server = new_server(sources=share.as_uri(), max_queue=1000).start()
    people, begun, kept = [unique("gone") for _ in range(200)], [], {}
    address, stop = put(share, clip(3)), threading.Event()

    def insist(request):
        """Through any kill."""
        while True:
            with suppress(httpx.TransportError, RuntimeError):  # the second: a closed client
                return request()
            time.sleep(0.1)

    def post(subject, headers):
        video = clip(len(begun), says=subject)
        headers = headers | {"Idempotency-Key": unique()}
        reply = insist(lambda: server.post_clip(video, headers, subject=subject, reference=subject))
        assert reply.is_success, reply.text
        return reply.json()["id"]

    def erase(subject):
        if len(begun) % 4 == 0:
            other = unique("kept")
            kept[post(other, ASYNC)] = other
        post(subject, ASYNC if len(begun) % 2 else {})
        begun.append(subject)
        while insist(lambda: server.http.delete(f"/v1/subjects/{subject}")).status_code == 202:
            pass
        assert not server.holds(subject)

    def backfill():
        while not stop.wait(0.3):
            items = [{"source": address, "subject": each} for each in begun[-20:]]
            if items:
                insist(partial(server.post_batch, items))

    command = [sys.executable, "-c", CHURN, server.data / "thinslice.db"]
    with subprocess.Popen(command) as churn, ThreadPoolExecutor(31) as threads:
        backfilling = threads.submit(backfill)
        erasures = [threads.submit(erase, subject) for subject in people]
        try:
            for count in (40, 120):
                until(lambda: len(begun) >= count, 300)  # noqa: B023
                time.sleep(random.Random(count).uniform(0, 0.3))
                server.kill()
                server.start()
            for erasure in erasures:
                erasure.result()
        finally:
            stop.set()
            churn.kill()
    backfilling.result()
    server.idle()
    assert not server.holds("gone-")
    held = {
        each["id"]: each["subject"] for each in server.export("predictions", status="succeeded")
    }
    assert held == kept
    assert {each["id"] for each in server.export("subjects")} == set(kept.values())
