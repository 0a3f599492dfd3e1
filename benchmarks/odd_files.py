"""Every kind of odd file, made from real clips and put through the whole pipeline.

    python -m benchmarks.odd_files CORPUS/videos FOLDER [--write]

The files are kept in FOLDER for the next run. Prints the worst distance for each kind, and
exits with 1 if any file did not get what its name promises.
"""

import argparse
import os
import re
from collections.abc import Collection
from pathlib import Path

from benchmarks.tables import DOCS, publish, table
from harness.media import odd
from harness.media.verdict import Verdict, judge
from rich.console import Console
from rich.progress import track

from thinslice.pipeline import Pipeline

GROUPS = {
    "same": "The same content",
    "near": "Something lost",
    "warn": "Scored with a warning, with no bound on the distance",
    "refuse": "Refused",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of 15-second MP4 clips")
    parser.add_argument("folder", type=Path, help="where the odd files are kept")
    parser.add_argument("--clips", type=int, default=5, help="spread evenly over the folder")
    parser.add_argument(
        "--only", default="", help="kinds whose names match this regular expression"
    )
    parser.add_argument("--model", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    os.environ.setdefault("SVT_LOG", "0")
    videos = sorted(arguments.videos.glob("*.mp4"))
    clips = videos[:: max(1, len(videos) // arguments.clips)][: arguments.clips]
    verdicts: dict[str, dict[str, Verdict]] = {
        n: {} for n in odd.KINDS if re.search(arguments.only, n)
    }
    with Pipeline(arguments.model) as pipeline:
        for clip in clips:
            folder = arguments.folder / clip.stem
            folder.mkdir(parents=True, exist_ok=True)
            original = pipeline.read(clip)
            for name in track(verdicts, clip.stem, console=Console(stderr=True)):
                verdicts[name][clip.stem] = judge(pipeline, odd.build(name, clip, folder), original)

    rows = [
        (name, *summary(by_clip.values()), faults(by_clip)) for name, by_clip in verdicts.items()
    ]
    print(table(("Kind", "Right", "Worst distance", "Faults"), rows))
    by_kind = table(("Kind", "Right", "Worst distance"), (row[:3] for row in rows))
    groups = {
        title: [v for name in verdicts if name.startswith(start) for v in verdicts[name].values()]
        for start, title in GROUPS.items()
    }
    rows = [(title, *summary(group)) for title, group in groups.items() if group]
    text = table((f"Files, from {len(clips)} of the clips", "Right", "Worst distance"), rows)
    tables = {"some kinds": by_kind} if arguments.only else {"odd files": text}
    publish(tables, DOCS / "results.md" if arguments.write and not arguments.only else None)
    return int(any(map(faults, verdicts.values())))


def summary(verdicts: Collection[Verdict]) -> tuple[str, str]:
    distances = [each.distance for each in verdicts if each.distance is not None]
    right = sum(not each.faults for each in verdicts)
    return f"{right} of {len(verdicts)}", f"{max(distances):.3f}" if distances else ""


def faults(by_clip: dict[str, Verdict]) -> str:
    return "; ".join(f"{clip}: {', '.join(v.faults)}" for clip, v in by_clip.items() if v.faults)


if __name__ == "__main__":
    raise SystemExit(main())
