"""Whether unedited videos get the right result, and whether the face's box is on the face.

    python -m benchmarks.real_videos FOLDER [--write]

FOLDER has the videos and `index.tsv`, whose columns `file` and `expect` give each one's right
result: `one`, `face`, `other_voice`, `several`, `left` or `right`. It needs no encoders.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from benchmarks.tables import DOCS, publish, table

from thinslice.core.limits import Limits
from thinslice.faces.detector import find_near
from thinslice.faces.face import Face
from thinslice.faces.footage import Footage
from thinslice.faces.search import WHOLE_HEAD
from thinslice.faces.watch import read_footage
from thinslice.media.container import open_file
from thinslice.media.frames import frames_at
from thinslice.media.survey import survey
from thinslice.profiles import exclusion


def is_right(footage: Footage, expected: str) -> bool:
    if not footage.portraits:
        return False
    codes = {notice.code for notice in footage.warnings}
    across = np.nanmedian(footage.boxes[:, [0, 2]].mean(1))
    return {
        "one": not exclusion(footage),
        "face": True,
        "other_voice": "other_voice" in codes,
        "several": "multiple_faces" in codes,
        "left": across < 0.5,
        "right": across > 0.5,
    }[expected]


def boxes_on_faces(path: Path, footage: Footage) -> list[bool]:
    """For each box that a reading lists, whether the detector, shown that very frame in colour,
    finds a face whose middle is within a third of its size of the box's."""
    right = []
    with open_file(path) as file:
        video, times = survey(file, Limits(), lambda: None).video, [f.time for f in footage.faces]
        frames = frames_at(file, video, times, Limits(), lambda: None)
        for shown, frame in zip(footage.faces, frames, strict=True):
            picture = frame.picture()
            left, top, end, bottom = np.multiply(shown.box, picture.shape[1::-1] * 2).tolist()
            size = max(end - left, bottom - top)
            box = Face((left + end) / 2, (top + bottom) / 2 - 0.2 * size, size, 0.0)
            looks = (find_near(picture, box, [step], WHOLE_HEAD) for step in (0, 0.6, -0.6, 1.2))
            face = next(filter(None, looks), None)
            right.append(bool(face and abs(face.centre - box.centre) < face.size / 3))
    return right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    with (options.folder / "index.tsv").open(encoding="utf-8") as file:
        index = list(csv.DictReader(file, delimiter="\t"))
    verdicts, boxes = [], []
    for row in index:
        footage = read_footage(path := options.folder / row["file"], Limits(), 3)
        verdicts.append(is_right(footage, row["expect"]))
        boxes += (own := boxes_on_faces(path, footage))
        codes = [notice.code for notice in footage.warnings]
        print(row["file"], verdicts[-1], codes, f"{sum(own)} of {len(own)} boxes", flush=True)
    rows = [
        ("Get the right result", f"{sum(verdicts)} of {len(verdicts)}"),
        ("Boxes that are on the face", f"{np.mean(boxes):.1%} of {len(boxes):,}"),
    ]
    page = DOCS / "results.md" if options.write else None
    publish({"real videos": table(("Real videos", ""), rows)}, page)


if __name__ == "__main__":
    main()
