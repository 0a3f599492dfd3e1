"""Compare `thinslice predict --out` with the bare pipeline on the same clips, killing it twice.

    python -m benchmarks.backfill VIDEOS_FOLDER [--count 300] [--baseline 40] [--write]

The folder's videos are used in turn, each use under its own reference, so each is scored anew.
Both rates are seconds of video a second, from a run's first result to its last.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from itertools import cycle, islice, pairwise
from pathlib import Path

import psutil
from benchmarks.tables import DOCS, cpu, publish, table

from thinslice import Pipeline
from thinslice.core.errors import InputError

Finish = tuple[float, float]  # when a clip was done, and its length


def rate(runs: list[list[Finish]]) -> float:
    runs = [sorted(run) for run in runs if run]
    video = sum(length for run in runs for _, length in run[1:])
    return video / sum(run[-1][0] - run[0][0] for run in runs)


def bare(videos: list[Path]) -> list[Finish]:
    def read(video: Path) -> Finish:
        length = 0.0
        with suppress(InputError):
            length = pipeline.read(video).duration
        return time.time(), length

    with Pipeline() as pipeline, ThreadPoolExecutor(pipeline.concurrency) as threads:
        return list(threads.map(read, videos))


def backfill(manifest: Path, out: Path, kill_at: float) -> tuple[int, float, float]:
    """The rows when it ended, and its peak memory in GB in its first half and last quarter."""
    command = [
        sys.executable,
        "-m",
        "thinslice_app",
        "predict",
        "--manifest",
        manifest,
        "--out",
        out,
    ]
    memory, start = [], rows_in(out)
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and (rows := rows_in(out)) < kill_at:
            if rows > start:
                memory.append(process.memory_info().rss / 1e9)
            time.sleep(0.5)
        with suppress(psutil.NoSuchProcess):
            process.kill()
    memory = [each for each in memory if each] or [float("nan")]
    quarter = max(1, len(memory) // 4)
    return rows_in(out), max(memory[: 2 * quarter]), max(memory[-quarter:])


def rows_in(out: Path) -> int:
    return out.read_bytes().count(b"\n") if out.exists() else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--baseline", type=int, default=40, help="clips for the bare pipeline")
    parser.add_argument("--write", action="store_true", help="put the table in docs/results.md")
    options = parser.parse_args()
    some = sorted(options.folder.resolve().iterdir())[: options.baseline]
    videos = list(islice(cycle(some), options.count))
    own = rate([bare(some)])
    with tempfile.TemporaryDirectory() as folder:
        manifest, out = Path(folder, "manifest.csv"), Path(folder, "out.jsonl")
        with manifest.open("w", newline="") as file:
            csv.writer(file).writerows([("reference", "video"), *enumerate(videos)])
        # The kills come early, which leaves one long run in which a leak would show.
        kills = (max(2, options.count // 10), max(4, options.count // 5), float("inf"))
        ends = [backfill(manifest, out, kill_at) for kill_at in kills]
        rows = [json.loads(line) for line in out.read_bytes().splitlines()]
    done = [
        (datetime.fromisoformat(r["finished_at"]).timestamp(), r["duration"] or 0) for r in rows
    ]
    ours = rate([done[a:b] for a, b in pairwise([0, *(end[0] for end in ends)])])
    once = sorted(int(row["reference"]) for row in rows) == list(range(options.count))
    figures = [
        ("The bare pipeline, seconds of video a second", f"{own:.1f}"),
        ("The backfill, the same", f"{ours:.1f} ({ours / own:.0%})"),
        (
            "Peak memory in the last run's first half; last quarter",
            "{:.2f}; {:.2f} GB".format(*ends[-1][1:]),
        ),
        ("Rows after two kills", f"{len(rows)}, {'each clip once' if once else 'NOT each once'}"),
    ]
    text = table([f"{options.count} clips on {cpu()}", ""], figures)
    publish({"backfill": text}, DOCS / "results.md" if options.write else None)


if __name__ == "__main__":
    main()
