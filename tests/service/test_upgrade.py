"""What each release stored, made by scripts/make_release_fixtures.py, opens whole."""

import json
import tarfile
from itertools import count

import numpy as np
import psycopg
import pytest
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations
from harness.server import ROOT, code_of, scores_of, until

from thinslice.core.bundle import Bundle
from thinslice_app.infra.settings import Settings
from thinslice_app.store import domains, fits, snapshots
from thinslice_app.store.database import Database, database_url
from thinslice_app.store.migrate import altering, migrate

RELEASED = ROOT / "tests" / "released"


@pytest.fixture(params=["0.1-sqlite", "0.1-postgres"])
def released(request, tmp_path):
    """The settings of a service whose data a release wrote."""
    folder, url = tmp_path / "released", ""
    with tarfile.open(RELEASED / f"{request.param}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    if request.param.endswith("postgres"):
        url = request.getfixturevalue("postgres").new_database()
        with psycopg.connect(url) as conn:
            conn.execute((folder / "dump.sql").read_bytes())
    return {"data_dir": folder, "database_url": url}


def within(old, new):
    """Whether a reply holds all that the release's did."""
    if isinstance(old, dict):
        return all(within(value, new[key]) for key, value in old.items() if key != "format")
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == pytest.approx(new, abs=1e-12) if isinstance(old, float) else old == new


def replies_of(released):
    return json.loads((released["data_dir"] / "replies.json").read_bytes())


def database_of(released):
    return Database(database_url(Settings(**{key: x or None for key, x in released.items()})))


def queued_video(server, stored):
    [video] = [path.read_bytes() for path in server.kept if path.name == stored["queued"]]
    return video


def test_every_record_is_kept(released, new_server):
    stored = replies_of(released)
    server = new_server(worker=False, **released).start(ready=False)
    for path, reply in stored["replies"].items():
        now = server.http.get(path).json()
        if "subjects" in path:  # a profile now pools what each version had apart
            assert now["clips"] == reply["clips"]
            np.testing.assert_allclose(scores_of(now), scores_of(reply), atol=2e-4)
        else:
            assert within(reply, now), path
    first = server.get("/v1/predictions", subject="ann")["items"][-1]
    for trait in first["traits"].values():
        assert trait["percentile_low"] < trait["percentile"] < trait["percentile_high"]
    headers = {"Idempotency-Key": "first"}
    assert server.predict(queued_video(server, stored), subject="ann", headers=headers) == first
    ann = server.get("/v1/subjects/ann", domain="raters")
    assert (ann["clips"], ann["model"]["version"], first["in_profile"]) == (2, 2, True)
    assert [each["id"] for each in server.export("subjects")] == ["ann"]  # bob has no base scores
    assert [each["subject"] for each in server.get("/v1/changes")["items"]] == ["ann", "bob"]

    one, two = (server.get(f"/v1/domains/raters/versions/{n}")["videos"] for n in (1, 2))
    assert [videos[1]["labels"]["openness"] for videos in (one, two)] == [0.8, 0.9]
    assert all(video["scores"] for video in one)
    assert server.http.get("/v1/domains/raters/versions/1/report").status_code == 200
    archive = server.http.get("/v1/domains/raters:export").content
    imported = server.http.post(
        "/v1/domains:import", files={"archive": archive}, data={"name": "b"}
    )
    assert (
        imported.json()["versions"][0]["report"]
        == server.get("/v1/domains/raters")["versions"][1]["report"]
    )
    unsure = server.post_domain("raters", labels=b"video,openness\npart0,1\n", add=True)
    assert code_of(unsure) == (422, "invalid_scale")


@pytest.mark.parametrize("released", ["0.1-sqlite"], indirect=True)
def test_the_new_model_takes_over_with_nothing_refused_or_lost(released, new_server):
    stored = replies_of(released)
    server = new_server(real=True, device="cpu", **released).start(ready=False)
    video, before = queued_video(server, stored), server.get("/v1/domains/raters")
    early = server.enqueue(video, subject="bob", domain="raters", profile="always")
    steady, polls = [], count()

    def has_switched():
        """Meanwhile, clips keep coming and profiles keep being read."""
        if next(polls) % 50 == 0 and len(steady) < 8:
            steady.append(server.enqueue(video, domain=("", "raters")[len(steady) % 2]))
        assert server.get("/v1/subjects/ann", domain="raters")["clips"] == 2
        return server.get("/v1/domains/raters")["active_version"] == 3

    until(has_switched, 900)
    assert {server.ended(each)["status"] for each in (stored["queued"], *steady)} == {"succeeded"}
    assert server.ended(early)["version"] == 3
    states = {model["id"]: model["state"] for model in server.get("/v1/models")["items"]}
    assert states == {before["versions"][0]["model_id"]: "retired", Bundle.open().id: "active"}
    after = server.get("/v1/domains/raters")
    assert (after["active_version"], after["videos"]) == (3, before["videos"])
    assert after["versions"][2]["report"]["clips"]["labelled"] == 4
    assert 'thinslice_clips_read_total{kind="domain"} 4.0' in server.http.get("/metrics").text
    for subject, domain, clips in (
        ("ann", {}, 2),
        ("bob", {"domain": "raters"}, 2),
        ("cat", {}, 1),
    ):
        profile = server.get(f"/v1/subjects/{subject}", **domain)
        assert (profile["clips"], profile["current"]) == (clips, True)

    server.delete("/v1/subjects/zoë")
    [version] = server.settled("raters")["versions"]
    assert (version["version"], version["report"]["clips"]["labelled"]) == (4, 3)


@pytest.mark.parametrize("released", ["0.1-postgres"], indirect=True)
def test_the_old_model_scores_the_queued_job_as_the_release_would(
    released, new_server, released_model
):
    stored = replies_of(released)
    settings = {"model": released_model, "runtime": "torch-fp32", "device": "cpu"}
    server = new_server(real=True, **settings, **released).start()
    assert server.ended(stored["queued"])["status"] == "succeeded"
    first = server.get("/v1/predictions", subject="ann")["items"][-1]
    queued = server.get(f"/v1/predictions/{stored['queued']}")
    # The release cut the face by another detector, which may move a score by this much.
    np.testing.assert_allclose(scores_of(queued), scores_of(first), atol=0.015)
    assert server.fit("raters", method="auto", add=True)["job"]["version"] == 2


def outline(reply):
    """A version that was fitted again has the same labels and scores, but not the same report."""
    keys = (
        "version",
        "active",
        "reason",
        "refit_of",
        "state",
        "active_version",
        "scale",
        "sources",
    )
    videos = [[each[key] for key in ("filename", "labels", "raters")] for each in reply["videos"]]
    return [reply.get(key) for key in keys], videos


@pytest.mark.parametrize("released", ["0.2-sqlite", "0.2-postgres"], indirect=True)
def test_domains_in_every_state_are_kept_and_their_waiting_jobs_end_as_they_would_have(
    released, new_server
):
    stored = replies_of(released)
    server = new_server(worker=False, **released).start(ready=False)
    for path, reply in stored["replies"].items():
        now = server.http.get(path).json()
        if "subjects" in path:
            np.testing.assert_allclose(scores_of(now), scores_of(reply), atol=2e-4)
        else:
            assert within(reply, now), path
    for path in ("versions/1/report", "versions/3/report", "versions/3/report.svg"):
        assert server.http.get(f"/v1/domains/raters/{path}").status_code == 200
    again = {"labels": b"video,openness\np0.mp4,5\n", "headers": {"Idempotency-Key": "first"}}
    assert server.post_domain("raters", add=True, **again).json()["job"]["version"] == 3

    new_server("worker", **released).start()
    for job_id in stored["waiting"]:
        server.ended(job_id)
    until(lambda: len(server.get("/v1/domains/erased")["versions"]) == 2)
    for path, reply in stored["once_fitted"].items():
        if "videos" in reply:
            assert outline(server.get(path)) == outline(reply), path
    assert server.fit("raters", method="auto", add=True)["job"]["version"] == 8

    server.delete("/v1/subjects/zoë 0")
    after = server.settled("raters")
    assert {each["reason"] for each in after["versions"]} == {"subject_erased"}
    assert after["state"] == "ready"
    for name in ("replies.json", "dump.sql"):  # the fixture's own files
        (server.data / name).unlink(missing_ok=True)
    assert not any(map(server.holds, ("zoë 0", "p0.mp4", "A letter.")))


@pytest.mark.parametrize("released", ["0.2-sqlite"], indirect=True)
def test_a_migrated_edit_can_be_canceled_and_a_released_archive_gives_its_scores(
    released, new_server
):
    stored = replies_of(released)
    server = new_server(worker=False, **released).start(ready=False)
    server.http.post(f"/v1/jobs/{stored['waiting'][0]}/cancel").raise_for_status()
    videos = stored["replies"]["/v1/domains/raters"]["videos"]
    assert within(videos[:-1], server.get("/v1/domains/raters")["videos"])

    archive = {"archive": (RELEASED / "0.2.zip").read_bytes()}
    imported = server.http.post("/v1/domains:import", files=archive, data={"name": "copy"})
    assert (imported.status_code, imported.json()["sources"]) == (201, ["panel"])
    version = stored["replies"]["/v1/domains/raters/versions/3"]
    copy = server.get("/v1/domains/copy/versions/1")
    assert within(version["videos"], copy["videos"])
    assert within(version["report"], copy["report"])


def test_labels_that_no_version_held_become_an_inactive_version(released):
    db = database_of(released)
    with db.write() as conn:  # as a canceled job left them
        conn.execute(sa.text("UPDATE clips SET labels = '[0.1, null, null, null, null]'"))
    migrate(db)
    with db.read() as conn:
        domain = domains.by_name(conn, "raters")
        [fit] = fits.of_domains(conn, domain.id)
        both = [snapshots.get(conn, key).ratings for key in (domain.tip_id, fit.snapshot_id)]
    assert not fit.activate
    active, kept = (
        [each.value for each in ratings if each.trait == "openness"] for ratings in both
    )
    assert (active, kept) == ([0.8, 0.9, 0.8, 0.8], [0.1] * 4)
    db.engine.dispose()


def test_altering_the_table_of_domains_deletes_nothing_that_refers_to_it(released):
    db = database_of(released)
    tables = ("domains", "clips", "versions", "version_clips", "jobs", "predictions")

    def counts():
        with db.read() as conn:
            return [conn.scalar(sa.text(f"SELECT count(*) FROM {table}")) for table in tables]

    before = counts()
    migrate(db)
    with (
        altering(db) as conn,
        Operations(MigrationContext.configure(conn)).batch_alter_table("domains") as batch,
    ):
        batch.alter_column("last_version", nullable=True)
    assert all(before)
    assert counts() == before
    with db.write() as conn:  # foreign keys are enforced again
        conn.execute(sa.text("DELETE FROM domains"))
    assert counts()[:4] == [0] * 4
    db.engine.dispose()
