"""Reading a large catalogue: look-ups, exports, coverage and drift, and an activation and erasure.

WORLD_WIDTH=64 python -m benchmarks.subjects_scale      (needs PostgreSQL installed)

WORLD_WIDTH gives the made-up embeddings the size of the bundled model's. Each subject has one
prediction, scored before the domain was fitted, so every profile is made from an embedding.
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import psutil
import sqlalchemy as sa
from benchmarks.tables import publish, table
from harness import world
from harness.backends import Postgres
from harness.cheap import clip, make_model
from harness.server import Server, shots, unique

from thinslice_app.infra.ids import new_id
from thinslice_app.infra.settings import Settings
from thinslice_app.store import jobs, predictions, profiles
from thinslice_app.store.database import Database, database_url

DOMAIN = "raters"
BATCH = 5000
DRIFTED = 200  # the newest clips, so that the report has to choose some to suggest
TABLES = (jobs.table, predictions.table, profiles.subjects, profiles.counted)


def grow(db: Database, count: int) -> None:
    """Copy the one real subject's records, with other ids, scores and embeddings."""
    with db.read() as conn:
        job, prediction, subject, counted = (
            dict(conn.execute(sa.select(each)).mappings().one()) for each in TABLES
        )
    for first in range(1, count, BATCH):
        numbers = range(first, min(first + BATCH, count))
        people, rows = world.make_rows(len(numbers), seed=first), []
        for number, scores, embedding in zip(
            numbers, people.scores, people.embeddings, strict=True
        ):
            key, name = new_id(), f"user-{number}"
            embedding[0] += 2 * (number >= count - DRIFTED)
            own = {"subject": name, "sha256": key * 2}
            result = {"base_scores": scores.tolist(), "embedding": embedding.round(5).tolist()}
            rows.append(
                (
                    job | {"id": key, "created_at": time.time()},
                    prediction | own | {"id": key, "result": prediction["result"] | result},
                    subject | {"name": name, "uid": f"u{key}"},
                    counted | own | {"scores": scores.tolist(), "embedding": embedding.tolist()},
                )
            )
        with db.write() as conn:
            for each, values in zip(TABLES, zip(*rows, strict=True), strict=True):
                conn.execute(each.insert(), values)
    if not db.is_sqlite:  # autovacuum does this for a table that takes over a minute to grow
        with db.write() as conn:
            conn.exec_driver_sql("ANALYZE")


def measure(server: Server, count: int, clock: Callable[[], float]) -> dict[str, str]:
    dice, versions = random.Random(0), itertools.cycle([1, 2])

    def median(request: Callable[[], object], repeats: int = 1) -> str:
        times = []
        for _ in range(repeats):
            started = clock()
            request()
            times.append(clock() - started)
        return f"{1000 * statistics.median(times):,.0f} ms"

    def anyone() -> dict:
        return server.get(f"/v1/subjects/user-{dice.randrange(count)}", domain=DOMAIN)

    def activate() -> None:
        """Until a profile is read on that version."""
        server.activate(DOMAIN, version := next(versions)).raise_for_status()
        assert anyone()["model"]["version"] == version

    def look_up() -> None:
        body = {"ids": [f"user-{n}" for n in dice.sample(range(count), 1000)], "domain": DOMAIN}
        assert server.http.post("/v1/subjects:lookup", json=body).content.count(b'"uid"') == 1000

    def export(format: str) -> None:
        query = {"domain": DOMAIN, "format": format}
        with server.http.stream("GET", "/v1/subjects:export", params=query) as response:
            lines = sum(chunk.count(b"\n") for chunk in response.iter_bytes())
        assert lines == count + (format == "csv")

    def drift() -> None:
        assert server.get("/v1/drift")["suggestions"]

    figures = {
        "Activating a version": median(activate, 6),
        "One profile": median(anyone, 100),
        "A look-up of 1,000": median(look_up, 15),
        "A full export, JSON Lines": median(lambda: export("jsonl")),
        "A full export, CSV": median(lambda: export("csv")),
        "The first drift report": median(drift),
        "A later drift report": median(drift, 5),
        "A model's coverage": median(lambda: server.get("/v1/models"), 3),
        "Memory": f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB",
    }
    server.predict(clip(99), subject=(erased := unique()))
    figures["An erasure, until it is done"] = median(
        lambda: server.delete(f"/v1/subjects/{erased}")
    )
    assert not server.holds(erased)
    return figures


def run(folder: Path, model: Path, url: str | None, count: int, cpu: bool) -> dict[str, str]:
    with Server(folder, model=model, database_url=url or "", vacuum_wait_seconds=0) as server:
        server.start().predict(clip(), subject="user-0")
        db = Database(database_url(Settings(data_dir=server.data, database_url=url)))
        grow(db, count)
        db.engine.dispose()
        server.fit(DOMAIN, **shots(range(10)))
        server.fit(DOMAIN, **shots([10]), add=True)
        used = psutil.Process(server.process.pid).cpu_times
        return measure(server, count, (lambda: sum(used()[:2])) if cpu else time.perf_counter)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, default=100_000)
    parser.add_argument("--sqlite-only", action="store_true")
    parser.add_argument("--cpu", action="store_true", help="count the service's processor time")
    parser.add_argument("--page", type=Path, help="write the table into this page")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model, urls = make_model(folder / "model", "no-op"), {"SQLite": None}
        if not options.sqlite_only:
            urls["PostgreSQL"] = stack.enter_context(Postgres()).new_database()
        found = [
            run(folder / name, model, url, options.subjects, options.cpu)
            for name, url in urls.items()
        ]
    header = f"{options.subjects:,} subjects, embeddings of {world.WIDTH} numbers", *urls
    rows = [(name, *(figures[name] for figures in found)) for name in found[0]]
    publish({"subjects": table(header, rows)}, options.page)


if __name__ == "__main__":
    main()
