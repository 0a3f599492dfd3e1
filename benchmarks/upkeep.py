"""The slowest upload while transcripts expire and people are erased in an SQLite file.

python -m benchmarks.upkeep [--megabytes 100]
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from benchmarks.tables import publish, table
from harness.cheap import clip, make_model
from harness.server import Server, until

from thinslice_app.infra.ids import new_id
from thinslice_app.infra.settings import Settings
from thinslice_app.store import jobs, predictions
from thinslice_app.store.database import Database, database_url
from thinslice_app.store.predictions import FileRow

EXPIRING = 0.05  # the share of transcripts that are past their time
ERASED = 3
AUTO = predictions.ProfileChoice.AUTO
TRANSCRIPT = {"words": [{"text": "word", "start": 1.0, "end": 1.5, "box": None}] * 120, "faces": []}


def grow(data: Path, prediction_id: str, megabytes: int) -> int:
    """Copy one real prediction, each with a transcript of a usual size. Gives how many."""
    db, count = Database(database_url(Settings(data_dir=data))), 0
    with db.read() as conn:
        job, real = jobs.find(conn, prediction_id), predictions.find(conn, prediction_id)
    while (data / "thinslice.db").stat().st_size < megabytes * 1e6:
        with db.write() as conn:
            for number in range(count, count := count + 1000):
                jobs.insert(conn, replace(job, id=(key := new_id())))
                subject = f"user-{number // 10}-"
                predictions.insert(
                    conn, FileRow(key, "clip.mp4", key * 2, subject, None, AUTO, True)
                )
                predictions.set_result(conn, key, real.model_id, real.result, False)
                created_at = 0 if number % round(1 / EXPIRING) == 0 else time.time()
                predictions.insert_alignment(conn, key, TRANSCRIPT, created_at)
    db.engine.dispose()
    return count


def erase(server: Server) -> float:
    """The mean time until an erasure is done."""
    started = time.perf_counter()
    for number in range(ERASED):
        server.delete(f"/v1/subjects/user-{number}-")
    return (time.perf_counter() - started) / ERASED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--page", type=Path, help="write the table into this page")
    options = parser.parse_args()
    megabytes = options.megabytes
    with tempfile.TemporaryDirectory() as name:
        model = make_model(Path(name) / "model", "no-op")
        with Server(Path(name) / "server", model=model) as server:
            prediction_id = server.start().predict(clip())["id"]
            server.kill()
            count = grow(server.data, prediction_id, megabytes)
            server.start(ready=False, worker=False, max_queue=10**6, vacuum_wait_seconds=5)
            times = []
            with ThreadPoolExecutor(1) as threads:
                erasing = threads.submit(erase, server)
                while not erasing.done():
                    started = time.perf_counter()
                    server.enqueue(clip())
                    times.append(1000 * (time.perf_counter() - started))
                    time.sleep(0.02)
            until(lambda: not server.holds("user-0-"))
    header = (
        "SQLite file",
        "Predictions",
        "Uploads",
        "Median",
        "Slowest",
        "An erasure is done after",
    )
    waits = (f"{each:,.0f} ms" for each in (statistics.median(times), max(times)))
    row = f"{megabytes:,} MB", f"{count:,}", len(times), *waits, f"{erasing.result():.1f} s"
    publish({"erasure": table(header, [row])}, options.page)


if __name__ == "__main__":
    main()
