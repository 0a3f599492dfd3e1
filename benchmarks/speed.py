"""Time the default model through each interface, beside the baseline in the same run.

    python -m benchmarks.speed VIDEO... [--beside CHECKOUT] [--write]

The videos should last about 15 seconds. The other inputs are made from the last of them. No result
is kept between requests, so every clip is scored anew. `--beside` also times another version.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from benchmarks.decoding import duet
from benchmarks.tables import DOCS, cpu, publish, table, version_of
from harness.media import writing
from harness.server import ROOT, Server, environment, search_path

CLIENTS = 8
QUICK = {"preset": "ultrafast", "crf": "23", "coder": "cabac", "bf": "3", "g": "60"}
# Runs in either version's checkout, and prints the seconds for each video.
THROUGH_PYTHON = """
import json, sys, time
from pathlib import Path
from thinslice.pipeline import Pipeline
with Pipeline() as pipeline:
    times = []
    for name in sys.argv[1:2] + sys.argv[1:]:
        start = time.perf_counter()
        pipeline.read(Path(name))
        times.append(time.perf_counter() - start)
print(json.dumps(times[1:]))
"""


def other_inputs(video: Path, folder: Path) -> dict[str, Path]:
    voice = writing.voice_of(video)

    def filmed(name: str, chain: str, rate: int, repeats: int) -> Path:
        frames = list(writing.filtered(writing.frames_of(video), chain))
        length = len(voice) / writing.RATE

        def retimed():
            for index in range(round(length * rate * repeats)):
                frame = frames[int(index / rate % length / length * len(frames))]
                frame.pts = round(index / rate / frame.time_base)
                yield frame

        picture = writing.Video(retimed(), options=QUICK, rate=rate)
        return writing.write(folder / name, picture, writing.Audio(np.tile(voice, repeats)))

    portrait = "crop=ih*9/16:ih,scale=1080:1920,setsar=1"
    return {
        "1080p portrait, 60 frames a second": filmed("portrait.mp4", portrait, 60, 1),
        "60 s at 720p": filmed("long.mp4", "null", 30, 4),
        "No speech": writing.write(
            folder / "music.mp4", video, writing.Audio(writing.music(voice))
        ),
    }


def memory(server: Server) -> float:
    """In GB, with the pages that the processes share counted once."""
    process, total = psutil.Process(server.process.pid), 0
    for each in process, *process.children(recursive=True):
        try:
            total += each.memory_full_info().pss
        except psutil.NoSuchProcess:  # a decoder that has just finished
            continue
    return total / 1e9


def timed(server: Server, video: Path) -> dict[str, float]:
    data, start = video.read_bytes(), time.perf_counter()
    timings = server.predict(data)["timings"]
    return {**timings, "reply": time.perf_counter() - start}


def headline(server: Server, videos: list[Path], baseline: float) -> list[list[str]]:
    start = time.perf_counter()
    server.start()
    ready = time.perf_counter() - start
    runs = [timed(server, video) for video in videos * 5][len(videos) :]
    stages = {stage: median(run[stage] for run in runs) for stage in runs[0]}
    reply, total = stages.pop("reply"), stages.pop("total")
    most, start = 0.0, time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        busy = [pool.submit(timed, server, video) for video in islice(cycle(videos), 3 * CLIENTS)]
        for each in busy[::3]:
            each.result()
            most = max(most, memory(server))
    together = len(busy) / (time.perf_counter() - start)
    return [
        ["Runtime", f"`{server.get('/health/ready')['runtime']}`"],
        ["The baseline, s a clip", f"{baseline:.1f}"],
        ["**Upload to reply, s**", f"**{reply:.2f}**"],
        ["Times the baseline's speed", f"{baseline / reply:.1f}"],
        ["HTTP, queue and database, s", f"{reply - total:.3f}"],
        *([f"`{stage}`, s", f"{seconds:.2f}"] for stage, seconds in stages.items()),
        [f"Clips a second, {CLIENTS} clients", f"{together:.2f}"],
        ["Start to ready with warm caches, s", f"{ready:.1f}"],
        [f"Memory of all processes under {CLIENTS} clients, GB", f"{most:.2f}"],
    ]


def by_interface(server: Server, checkout: Path, inputs: list[Path], folder: Path) -> list[float]:
    """Seconds for each input through HTTP and through Python, then for the whole folder."""
    timed(server, inputs[0])
    http = [timed(server, video)["reply"] for video in inputs]
    server.kill()
    env = environment() | {"PYTHONPATH": search_path(checkout)}

    def run(*arguments: object) -> bytes:
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, env=env, cwd=checkout, stderr=subprocess.DEVNULL)

    python = json.loads(run("-c", THROUGH_PYTHON, *inputs))
    start = time.perf_counter()
    run("-m", "thinslice_app", "predict", folder)
    return [*http, *python, time.perf_counter() - start]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    videos = [video.resolve() for video in options.videos]
    command = [sys.executable, "-m", "benchmarks.baseline", *videos]
    baseline = json.loads(subprocess.check_output(command))["seconds_per_clip"]
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch) / "videos").mkdir()
        plain = writing.copy(videos[-1], folder / "plain.mp4")
        duet(videos, pair := folder / "duet.ts")
        inputs = {"15 s at 720p": plain, **other_inputs(videos[-1], folder), "A duet at 720p": pair}
        with Server(Path(scratch) / "ours", real=True) as server:
            figures = headline(server, videos, baseline)
            columns = {"Seconds": by_interface(server, ROOT, [*inputs.values()], folder)}
        if checkout := options.beside:
            with Server(Path(scratch) / "theirs", real=True, checkout=checkout) as server:
                theirs = by_interface(server.start(), checkout, [*inputs.values()], folder)
            columns[f"Version {version_of(checkout)}"] = theirs
    rows = [[route, name] for route in ("HTTP", "`Pipeline`") for name in inputs]
    rows.append(["`thinslice predict`", "A folder of those five, with start-up"])
    for column in columns.values():
        for row, seconds in zip(rows, column, strict=True):
            row.append(f"{seconds:.2f}")
    tables = {
        "speed": table(["Processor", cpu()], figures),
        "inputs": table(["Interface", "Input", *columns], rows),
    }
    publish(tables, DOCS / "results.md" if options.write else None)


if __name__ == "__main__":
    main()
