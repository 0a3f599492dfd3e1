"""An erasure holds against repeated requests, queued work, batches and backfills."""

import csv
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from harness.backends import unmounted
from harness.cheap import clip
from harness.server import ASYNC, Server, code_of, shots, unique, until
from pyarrow import parquet
from typer.testing import CliRunner

from thinslice_app.cli import app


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
