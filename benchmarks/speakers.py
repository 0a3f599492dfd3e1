"""Whether the right person is scored in duets, stitches, calls, slides and photos.

    python -m benchmarks.speakers CORPUS/videos FOLDER

Edits real clips, keeps the edits in FOLDER, and writes the tables of docs/results.md. It
needs no encoders. Lips are read by a model that was fitted without the people in the edits.
"""

import argparse
import pickle
import zlib
from collections import Counter
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from benchmarks.tables import DOCS, publish, table
from harness.media import edits
from harness.media.hard_faces import CONDITIONS, is_found

from thinslice.core.bundle import LIPS
from thinslice.core.limits import Limits
from thinslice.core.recipes import Recipe
from thinslice.faces.example import read_example
from thinslice.faces.watch import read_footage
from thinslice.media.survey import check
from thinslice.profiles import exclusion
from thinslice.training.lips import fit_lips

FRAMES = Recipe.load("default").frames
TITLES = {
    "duet": "Two talking faces side by side, one heard",
    "reaction": "Two talking faces, one an inset over the other",
    "poster": "A speaker beside a photo, still or panned",
    "portrait_on_slide": "An inset speaker on a slide with a portrait",
    "stitch": "People take turns, one in the picture at a time",
    "conversation": "People take turns, and both mouths move throughout",
    "call": "Another voice or music on another track",
    "turned": "Sideways or upside down",
    "tilted": "Tilted by 30 to 50 degrees",
    "low_light": "A quarter of the light, with noise",
    "thumbnail": "A thumbnail beside slides",
}


def source(video: Path) -> str:
    return video.name.split(".")[0]


def edits_table(people, kinds, lips, folder, kept) -> str:
    counts = {kind: Counter() for kind in kinds}
    for index, own in enumerate(people):
        others = [people[(index + step) % len(people)] for step in (7, 3, 11)]
        for kind in kinds:

            def judged(kind=kind, own=own, others=others, index=index):
                random = np.random.default_rng([index, zlib.crc32(kind.encode())])
                edit, path = (
                    edits.KINDS[kind](own, others, random),
                    folder / f"{kind}-{own.stem}.mkv",
                )
                if not path.exists():
                    edit.save(folder / "draft.mkv").rename(path)
                return edits.judge(edit, path, FRAMES, lips)

            verdict = kept(f"{kind}-{own.stem}", judged)
            if verdict.faults:
                print(kind, own.stem, verdict.faults, verdict.footage.speaker, flush=True)
            unsure = "speaker_unsure" in verdict.codes
            counts[kind].update(
                right=verdict.right_person,
                silently_wrong=not verdict.right_person and not unsure,
                unsure=unsure,
                faultless=not verdict.faults,
            )
    columns = {
        "right": "Right face and track",
        "silently_wrong": "Wrong, without `speaker_unsure`",
        "unsure": "`speaker_unsure`",
        "faultless": "Warnings and turns also right",
    }
    rows = ((TITLES[kind], *(count[each] for each in columns)) for kind, count in counts.items())
    return table((f"Edit, of {len(people)} people", *columns.values()), rows)


def plain_table(videos, kept) -> str:
    counts = Counter()
    for video in videos:
        footage = kept(video.stem, lambda video=video: read_footage(video, Limits(), FRAMES))
        counts.update(notice.code for notice in footage.warnings)
        reading = SimpleNamespace(warnings=footage.warnings, speaker=footage.speaker)
        counts["kept"] += bool(footage.faces) and not exclusion(reading)
    codes = "still_picture", "multiple_speakers", "speaker_unsure", "multiple_faces"
    rows = [("Stay in their profiles", counts["kept"]), *((f"`{c}`", counts[c]) for c in codes)]
    return table((f"The {len(videos)} unedited videos", "Clips"), rows)


def hard_faces_table(people, kept) -> str:
    found = [kept(f"hard-{clip.stem}", lambda clip=clip: is_found(clip)) for clip in people]
    rows = ((name, sum(each[name] for each in found)) for name in CONDITIONS)
    return table((f"One frame, of {len(people)} people", "Face found"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of 15-second MP4 clips")
    parser.add_argument("folder", type=Path, help="where the edits are kept")
    parser.add_argument("--people", type=int, default=20, help="at least 12")
    parser.add_argument("--kinds", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--resume", action="store_true", help="keep the last run's verdicts")
    arguments = parser.parse_args()
    folder = arguments.folder
    (folder / "verdicts").mkdir(parents=True, exist_ok=True)

    def kept(name, compute):
        path = folder / "verdicts" / name
        if not (arguments.resume and path.exists()):
            path.write_bytes(pickle.dumps(compute()))
        return pickle.loads(path.read_bytes())

    videos = sorted(arguments.videos.glob("*.mp4"))
    firsts = sorted({source(video): video for video in reversed(videos)}.values())
    firsts = [video for video in firsts if check(video, Limits()) >= edits.SECONDS]
    people = firsts[:: len(firsts) // arguments.people][: arguments.people]
    mouths = {v: kept(f"lips-{v.stem}", partial(read_example, v, Limits())) for v in videos}
    examples = {video: example for video, example in mouths.items() if example}
    edited, lips = set(map(source, people)), folder / LIPS
    fit_lips([each for video, each in examples.items() if source(video) not in edited]).save(lips)
    tables = {
        "speaker edits": edits_table(people, arguments.kinds, lips, folder, kept),
        "unedited": plain_table(videos, kept),
    }
    publish(tables, DOCS / "results.md")
    publish({"hard faces": hard_faces_table(people, kept)}, None)


if __name__ == "__main__":
    main()
