"""How much longer a duet takes than a plain clip of the same size and encoding.

    python -m benchmarks.duets CORPUS FOLDER [--people 20] [--write]

Each duet is the middle halves of two people's videos, side by side. The files are kept in FOLDER.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, mode

import av
import numpy as np
from benchmarks.tables import DOCS, cpu, publish, table
from harness.media.writing import Audio, Video, filtered, frames_of, voice_of, write

from thinslice import Pipeline

UPLOAD = {"preset": "veryfast", "crf": "23"}


def side_by_side(own: Path, other: Path) -> Iterator[av.VideoFrame]:
    halves = (filtered(frames_of(each), "crop=iw/2:ih") for each in (own, other))
    for both in zip(*halves, strict=False):
        frame = av.VideoFrame.from_ndarray(np.hstack([e.to_ndarray(format="rgb24") for e in both]))
        frame.pts, frame.time_base = both[0].pts, both[0].time_base
        yield frame.reformat(format="yuv420p")


def made(path: Path, frames: Iterator[av.VideoFrame], heard: Path) -> Path:
    if not path.exists():
        draft = path.with_stem("draft")
        write(draft, Video(frames, options=UPLOAD), Audio(voice_of(heard))).rename(path)
    return path


def shape(video: Path) -> tuple[int, int]:
    frame = next(frames_of(video))
    return frame.height, frame.width


def row(pipeline: Pipeline, videos: list[Path], folder: Path) -> list[object]:
    def seconds(path: Path) -> float:
        start = time.perf_counter()
        pipeline.read(path)
        return time.perf_counter() - start

    times, size = [], shape(videos[0])[0]
    for own, other in zip(videos, [*videos[1:], videos[0]], strict=True):
        plain = made(folder / f"plain-{size}-{own.name}", frames_of(own), own)
        duet = made(folder / f"duet-{size}-{own.name}", side_by_side(own, other), own)
        if (speaker := pipeline.read(duet).speaker) and speaker.living_faces > 1:
            times.append([seconds(plain), seconds(duet)])
    ratios = [duet / plain for plain, duet in times]
    figures = *np.median(times, 0), median(ratios), max(ratios)
    return [f"{size}p", len(times), *(f"{each:.2f}" for each in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    rows = []
    with Pipeline() as pipeline:
        for name in "videos", "originals":
            people = {v.name.split(".")[0]: v for v in sorted(options.corpus.glob(f"{name}/*.mp4"))}
            usual = mode(map(shape, people.values()))
            alike = [video for video in people.values() if shape(video) == usual]
            rows.append(row(pipeline, alike[: options.people], options.folder))
    header = "Size", "Duets", "Plain, s", "Duet, s", "Median ratio", "Worst ratio"
    text = f"{table(header, rows)}\n\n{cpu()}."
    publish({"duets": text}, DOCS / "results.md" if options.write else None)


if __name__ == "__main__":
    main()
