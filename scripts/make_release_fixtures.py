"""Fill a service of a released commit, and keep what it stored.

    python -m scripts.make_release_fixtures RELEASE CHECKOUT tests/released

Each archive holds the database, the stored videos and `replies.json`, which is what that release
answered. Release 0.1 scores cuts of the sample clip with its real model, and 0.2 scores made-up
clips with the tests' cheap scorer. It needs PostgreSQL and the `ffmpeg` command.
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from harness.backends import Postgres
from harness.cheap import PEOPLE, clip
from harness.server import Server, environment, search_path, shots, table, until

from thinslice.core.bundle import BUNDLED

SAMPLE = BUNDLED.parent / "sample.mp4"
LABELS = {f"part{n}.mp4": [0.8, 0.3, 0.7 + n / 50, 0.3, 0.6] for n in range(4)}
SUBJECTS = {"part0.mp4": "ann", "part3.mp4": "zoë"}


def cut(folder: Path, name: str, start: float) -> bytes:
    """Three small seconds of the sample."""
    command = ["ffmpeg", "-v", "error", "-ss", str(start), "-t", "3", "-i", str(SAMPLE)]
    command += ["-vf", "scale=-2:240,fps=8", "-crf", "34", "-b:a", "24k", "-map_metadata", "-1"]
    subprocess.run([*command, folder / name], check=True)
    return (folder / name).read_bytes()


def stop(server: Server) -> None:
    server.process.terminate()
    server.process.wait()


def replies(server: Server, paths: list[str]) -> dict[str, Any]:
    return {path: server.http.get(path).raise_for_status().json() for path in paths}


def fill_0_1(server: Server, _: Path, keep: Callable[[], None]) -> dict[str, Any]:
    videos = {name: cut(server.folder, name, 3 * n) for n, name in enumerate(LABELS)}
    first, second, third = list(videos.values())[:3]
    server.start(runtime="torch-fp32", device="cpu")
    server.predict(first, subject="ann", headers={"Idempotency-Key": "first"})
    server.predict(second, subject="ann")
    server.ended(server.enqueue(b"A letter."))
    server.fit("raters", videos=videos, labels=table(LABELS, SUBJECTS))
    server.predict(third, subject="bob", domain="raters")
    server.fit("raters", labels=table({"part1.mp4": [0.9] * 5}), add=True)
    for _ in range(2):
        server.predict(third, subject="bob", domain="raters")
    stop(server)

    server.start(ready=False, worker=False)
    queued = server.enqueue(first, subject="cat")
    paths = ["/v1/predictions?include=contributions", "/v1/domains/raters"]
    found = replies(server, [*paths, "/v1/subjects/ann", "/v1/subjects/bob?domain=raters"])
    stop(server)
    keep()
    return {"queued": queued, "replies": found}


def cheap_model(server: Server, checkout: Path, model_id: str) -> Path:
    """A made-up model, as the release's own code writes it."""
    folder = server.folder / model_id
    code = "import pathlib, sys; from harness.cheap import make_model; "
    code += "make_model(pathlib.Path(sys.argv[1]), sys.argv[2])"
    env = environment() | {"PYTHONPATH": search_path(checkout)}
    command = [sys.executable, "-c", code, str(folder), model_id]
    subprocess.run(command, env=env, cwd=checkout, check=True)
    return folder


def domain_replies(server: Server) -> dict[str, Any]:
    paths = []
    for domain in server.get("/v1/domains")["items"]:
        paths.append(path := f"/v1/domains/{domain['name']}")
        for number in (version["version"] for version in domain["versions"]):
            paths += [f"{path}/versions/{number}", f"{path}/suggestions?version={number}"]
    return replies(server, paths)


def fill_0_2(server: Server, checkout: Path, keep: Callable[[], None]) -> dict[str, Any]:
    """Domains in every state, with jobs of every kind waiting."""

    def cell(video: str, value: float, **fields: str) -> dict[str, Any]:
        return {"labels": f"video,openness\n{video},{value}\n".encode(), "add": True, **fields}

    rows = ["video,rater,openness,extraversion,subject,split"] + [
        f"p{n}.mp4,{rater},{one:.1f},{two:.1f},zoë {n},{'test' if n == 7 else ''}"
        for n in range(8)
        for rater, bias in (("ann", 0.3), ("ben", 0.6))
        for one, two in [1 + bias + 4 * PEOPLE.scores[n, [0, 2]]]
    ]
    videos = shots(range(10))["videos"] | {"letter.mp4": b"A letter."}
    server.start(model=cheap_model(server, checkout, "earlier"))
    server.fit("panel", **shots(range(20, 26)))
    form = {"labels": "\n".join(rows).encode(), "scale": "1-5", "sources": "panel"}
    server.fit("raters", videos=videos, **form)
    stop(server)

    server.start(model=cheap_model(server, checkout, "first"))
    until(lambda: server.get("/v1/domains/raters")["active_version"] == 2)
    server.fit("raters", **cell("p0.mp4", 5), headers={"Idempotency-Key": "first"})
    server.fit("raters", **cell("p1.mp4", 4, activate="false"))
    server.fit("erased", **shots(range(30, 36), subjects={"p30.mp4": "dan"}))
    server.fit("erased", **shots([36]), activate="false", add=True)
    server.fit("inactive", **shots(range(40, 44)), activate="false")
    server.ended(server.start_fit("failed", videos={"a": clip(50), "b": b"b", "c": b"c"}))
    server.predict(clip(101), subject="ann")
    server.predict(clip(102), subject="ann", domain="raters")
    archive = server.http.get("/v1/domains/raters:export").raise_for_status().content
    stop(server)

    server.start(ready=False, worker=False)
    canceled = server.start_fit("raters", **cell("p2.mp4", 1))
    server.http.post(f"/v1/jobs/{canceled}/cancel").raise_for_status()
    waiting = [
        server.start_fit("raters", **shots([10]), scale="0-1", add=True),
        server.start_fit("raters", **cell("p3.mp4", 4, base_version="4", activate="false")),
        server.start_fit("raters", **cell("p4.mp4", 2)),
        server.http.delete("/v1/domains/raters/clips/p5.mp4").json()["job"]["id"],
        server.start_fit("new", **shots(range(60, 64))),
        server.start_fit("new", **shots([64]), add=True),
    ]
    server.delete("/v1/subjects/dan")
    paths = ["/v1/predictions", "/v1/subjects/ann", "/v1/subjects/ann?domain=raters"]
    found = replies(server, paths) | domain_replies(server)
    stop(server)
    keep()

    server.start(worker=True)
    until(lambda: all(each["job"]["finished_at"] for each in server.get("/v1/domains")["items"]))
    (server.folder / "archive.zip").write_bytes(archive)
    return {"waiting": waiting, "replies": found, "once_fitted": domain_replies(server)}


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def copy_data(server: Server, postgres: Postgres, kept: Path) -> None:
    """Copy the data of a service that has stopped."""
    shutil.copytree(server.data, kept)
    if url := server.settings["database_url"]:
        (kept / "dump.sql").write_text(postgres.dump(url), encoding="utf-8")
    else:
        with closing(sqlite3.connect(kept / "thinslice.db")) as conn:
            conn.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", choices=["0.1", "0.2"])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    fill, real = (fill_0_1, True) if options.release == "0.1" else (fill_0_2, False)
    with tempfile.TemporaryDirectory() as name, Postgres() as postgres:
        for kind, url in (("sqlite", ""), ("postgres", postgres.new_database())):
            folder = Path(name, kind)
            with Server(folder, real=real, checkout=options.checkout, database_url=url) as server:
                keep = partial(copy_data, server, postgres, folder / "kept")
                answers = fill(server, options.checkout, keep)
            (folder / "kept" / "replies.json").write_text(json.dumps(answers))
            with tarfile.open(options.out / f"{options.release}-{kind}.tar.xz", "w:xz") as archive:
                archive.add(folder / "kept", ".", filter=anonymous)
            if (exported := folder / "archive.zip").exists():
                shutil.copy(exported, options.out / f"{options.release}.zip")


if __name__ == "__main__":
    main()
