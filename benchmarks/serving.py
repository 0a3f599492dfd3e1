"""Time the service under a growing load, and see which of its processes use the cores.

    python -m benchmarks.serving VIDEO... [--device cuda] [--random-weights] [--write]

The videos should last about 15 seconds. In the last row they are cut to many lengths and sent at
random moments, so that the encoders' batches keep changing in size and shape.
"""

import argparse
import random
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from benchmarks import random_weights
from benchmarks.tables import DOCS, cpu, publish, table
from harness.media import writing
from harness.server import Server, until

from thinslice.core.cores import usable_cores

CUTS = range(0, 12, 2)  # seconds taken off a video's start


def processor_seconds(server: Server) -> np.ndarray:
    """Of the decoders, the model's processes and the service's own, so far."""
    service = psutil.Process(server.process.pid)
    models = [each for each in service.children() if "models.child" in each.cmdline()[-2]]
    decoders = [sum(each.cpu_times()[:4]) for model in models for each in model.children()]
    own = [sum(each.cpu_times()[:2]) for each in models]
    return np.array([sum(decoders), sum(own), sum(service.cpu_times()[:2])])


def reply_seconds(server: Server, video: bytes) -> float:
    start = time.perf_counter()
    server.predict(video)
    return time.perf_counter() - start


def load(
    server: Server, videos: Sequence[bytes], clients: int, seconds: float, rest: float = 0
) -> list[str]:
    """Each client sends one clip after another, and rests up to `rest` seconds before each. The
    figures are of `seconds` that begin once every client has had a reply."""
    replies, answered, done = list[float](), set[int](), threading.Event()

    def client(seed: int) -> None:
        chance = random.Random(seed)
        while not done.wait(chance.uniform(0, rest)):
            replies.append(reply_seconds(server, chance.choice(videos)))
            answered.add(seed)

    with ThreadPoolExecutor(clients) as pool:
        sending = pool.map(client, range(clients))
        try:
            until(lambda: len(answered) == clients)
            first, before = len(replies), processor_seconds(server)
            time.sleep(seconds)
            counted, cores = replies[first:], (processor_seconds(server) - before) / seconds
        finally:
            done.set()
        list(sending)  # raises what a client met
    return [
        f"{len(counted) / seconds:.1f}",
        *(f"{each:.2f}" for each in np.percentile(counted, [50, 95])),
        *(f"{each:.1f}" for each in cores),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--random-weights", action="store_true")
    parser.add_argument("--seconds", type=float, default=20, help="for each row")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    cores, seconds = usable_cores(), options.seconds
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        whole = [video.read_bytes() for video in options.videos]
        cuts = [
            writing.copy(video, folder / "cut.mp4", skip=skip).read_bytes()
            for video in options.videos
            for skip in CUTS
        ]
        settings = random_weights.install(folder) if options.random_weights else {}
        with Server(folder / "server", real=True, device=options.device, **settings) as server:
            start = time.perf_counter()
            server.start()
            ready, first = time.perf_counter() - start, reply_seconds(server, whole[0])
            until(lambda: "processes have started" in server.log)
            rows = [
                ["1", *load(server, whole, 1, seconds / 2)],
                [f"{cores}", *load(server, whole, cores, seconds)],
                [f"{4 * cores}", *load(server, whole, 4 * cores, seconds)],
                [f"{4 * cores}, cut clips", *load(server, cuts, 4 * cores, seconds, rest=2)],
            ]
            runtime = server.get("/health/ready")["runtime"]
    header = ["Clients", "Clips a second", "Median reply, s", "95th percentile, s"]
    header += ["Cores: decoders", "Model", "HTTP and queue"]
    about = (
        f"With `{runtime}` beside {cpu()}, the service was ready {ready:.0f} s after its start, "
        f"and its first reply took {first:.2f} s."
    )
    page = DOCS / "results.md" if options.write else None
    publish({"serving": f"{about}\n\n{table(header, rows)}"}, page)


if __name__ == "__main__":
    main()
