"""Whether living faces are told from photos, and the thresholds that do so best.

    python -m benchmarks.liveness CORPUS/videos FOLDER [--photos 12] [--tune] [--write]

Each video is decoded once, and how its faces change is kept in FOLDER. Half of the people are for
tuning, and the other half for the table in docs/results.md.
"""

import argparse
import pickle
import zlib
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from benchmarks.tables import DOCS, publish, table
from harness.media import edits

from thinslice.core.limits import Limits
from thinslice.faces.liveness import CHANGES, judge
from thinslice.faces.mouths import STEP
from thinslice.faces.options import FaceOptions
from thinslice.faces.viewing import Viewing
from thinslice.media.container import open_file
from thinslice.media.frames import frames_at
from thinslice.media.survey import survey

PHOTOS = {
    "one_photo": "A photo, panned, zoomed and compressed",
    "filmed_photo": "A photo that is filmed by a shaking camera",
    "drawing": "A photo made to look like a drawing",
    "slideshow": "A slideshow, with cuts or cross-fades",
}
GRID = {
    "expression": (0.04, 0.06, 0.08, 0.1, 0.12),
    "noise_ratio": (1.0, 1.15, 1.3, 1.5),
    "restless": (0.1, 0.125, 0.15, 0.2),
}


def changes_in(path: Path) -> list[np.ndarray]:
    with open_file(path) as file:
        found = survey(file, Limits(), lambda: None)
        read = partial(frames_at, file, found.video, limits=Limits(), progress=lambda: None)
        viewing = Viewing(read, found, (), FaceOptions(), lambda: None).run()
    return [person.series("change", CHANGES) for person in viewing.people()]


def cases(people: list[Path], photos: int, folder: Path) -> dict[str, tuple[bool, list]]:
    """By kind: whether its clips live, and the changes of each clip's faces."""

    def kept(name, video):
        if not (path := folder / f"{name}.pickle").exists():
            path.write_bytes(pickle.dumps(changes_in(video())))
        return pickle.loads(path.read_bytes())

    def edited(kind, index):
        random = np.random.default_rng([index, zlib.crc32(kind.encode())])
        others = [people[(index + step) % len(people)] for step in (7, 3, 11)]
        return edits.KINDS[kind](people[index], others, random).save(folder / "draft.mkv")

    talking = [kept(video.stem, lambda video=video: video)[0] for video in people]
    silent = [each[:, [0, 2, 2, 3]] for each in talking]
    found = {
        "A person who talks": (True, [[each] for each in talking]),
        "Three seconds of them": (True, [[each[: round(3 / STEP)]] for each in talking]),
        "The same person, with the mouth left out": (True, [[each] for each in silent]),
    }
    for kind, title in PHOTOS.items():
        names = [f"{kind}-{video.stem}" for video in people[:photos]]
        found[title] = False, [kept(n, partial(edited, kind, i)) for i, n in enumerate(names)]
    return found


def right(living: bool, clips: list, options: FaceOptions) -> int:
    return sum(any(judge(each, options).living for each in clip) == living for clip in clips)


def tune(found: dict[str, tuple[bool, list]]) -> None:
    """Prints the best values, with the living and the photos weighing the same."""
    results = []
    for values in product(*GRID.values()):
        options = replace(FaceOptions(), **dict(zip(GRID, values, strict=True)))
        shares = {True: [], False: []}
        for living, clips in found.values():
            shares[living].append(right(living, clips, options) / len(clips))
        results.append((np.mean([np.mean(each) for each in shares.values()]), values))
    for share, values in sorted(results, reverse=True)[:12]:
        print(f"{share:.3f}", dict(zip(GRID, values, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of 15-second MP4 clips")
    parser.add_argument("folder", type=Path, help="where each clip's changes are kept")
    parser.add_argument("--photos", type=int, default=12, help="people of whom photos are made")
    parser.add_argument("--tune", action="store_true", help="search for the options' values")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    videos = sorted(options.videos.glob("*.mp4"))
    people = sorted({video.name.split(".")[0]: video for video in videos}.values())
    found = cases(people[options.tune :: 2], options.photos, options.folder)
    if options.tune:
        return tune(found)
    rows = (
        (title, f"{right(living, clips, FaceOptions())} of {len(clips)}")
        for title, (living, clips) in found.items()
    )
    text = table(("Alive or not", "Right"), rows)
    return publish({"liveness": text}, DOCS / "results.md" if options.write else None)


if __name__ == "__main__":
    main()
