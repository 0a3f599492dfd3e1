"""How long uploads and healthy sources take while 20 other sources hang or trickle.

python -m benchmarks.slow_sources
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.tables import publish, table
from harness import origins
from harness.backends import S3_ACCOUNT
from harness.cheap import clip, make_model
from harness.server import ASYNC, Server

SLOW_SOURCES = 20


def measure(posts: dict[str, Callable[[], object]], seconds: float) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in posts}
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for name, post in posts.items():
            started = time.monotonic()
            post()
            times[name].append(time.monotonic() - started)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=40, help="enough for deadlines to pass")
    parser.add_argument("--scoring", type=float, default=0.1, help="the seconds that a clip takes")
    parser.add_argument("--page", type=Path, help="write the table into this page")
    options = parser.parse_args()
    video = clip(seconds=options.scoring)
    with (
        tempfile.TemporaryDirectory() as name,
        origins.serve(Path(name)) as web,
        origins.serve() as s3,
    ):
        web.replies["/videos/a.mp4"] = s3.replies["/videos/a.mp4"] = (200, video)
        env = S3_ACCOUNT | {"AWS_ENDPOINT_URL": s3.url.removesuffix("/videos")}
        folders, model = (web.url, "s3://videos"), make_model(Path(name, "model"), "no-op")
        env["SSL_CERT_FILE"] = str(web.pem)
        with Server(
            Path(name, "server"), model=model, env=env, sources=",".join(folders)
        ) as server:
            posts: dict[str, Callable[[], object]] = {
                "An upload": lambda: server.predict(video),
                "An https source": lambda: server.post_source(
                    f"{web.url}/a.mp4"
                ).raise_for_status(),
                "An s3 source": lambda: server.post_source("s3://videos/a.mp4").raise_for_status(),
            }
            server.start()
            measure(posts, 2)  # the first of each loads its libraries
            usual = measure(posts, options.seconds / 3)
            slow = [f"{folder}/{way}" for folder in folders for way in origins.SLOW]
            for number in range(SLOW_SOURCES):
                server.post_source(slow[number % len(slow)], ASYNC).raise_for_status()
            beside = measure(posts, options.seconds)
    rows = []
    for kind in posts:
        figures = (f(times[kind]) for times in (usual, beside) for f in (statistics.median, max))
        rows.append([kind, *(f"{1000 * each:,.0f} ms" for each in figures)])
    header = "", "Median, alone", "Slowest", "Median, beside 20 slow sources", "Slowest"
    publish({"sources": table(header, rows)}, options.page)


if __name__ == "__main__":
    main()
