"""How far framing, light, captions, poor sound and another runtime move the scores.

    python -m benchmarks.steadiness CORPUS [--model DIR ...] [--keep DIR] [--runtimes] [--write]

It edits the corpus's videos with the `ffmpeg` command, and reads none of their labels. Neither
training nor tuning used these people. An edit of the picture alone is made on a video's first
7 seconds, from which the model reads as many frames as from the whole.
"""

import argparse
import subprocess
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, islice
from pathlib import Path

import numpy as np
from benchmarks.tables import DOCS, publish, table
from harness.media.writing import frames_of

from thinslice.core.bundle import Bundle
from thinslice.core.traits import FAVOUR, Floats
from thinslice.faces.detector import largest_face
from thinslice.pipeline import load_model
from thinslice.runtime.choice import Runtime
from thinslice.training.cache import Cache
from thinslice.training.corpus import read_corpus
from thinslice.training.encoding import Encoding
from thinslice.training.first_impressions import divide_videos
from thinslice.training.progress import silent
from thinslice.training.rows import Row

FOR_RUNTIMES = 12
SHORT = 7  # seconds
ENCODER = "-c:v libx264 -preset ultrafast -crf 20 -g 60 -pix_fmt yuv420p -threads 1"
LIGHT = "colorchannelmixer=rr={}:gg={}:bb={},format=yuv420p"
CAPTION = "drawtext=text='{}':fontsize=h/18:box=1:boxborderw=5:x=(w-tw)/2:y=0.8*h"
# The filters for the picture and for the sound. X, Y and S are the face's centre and size.
EDITS = {
    "Close-up": ("crop='min(ih,1.1*S)':ow:X-ow/2:Y-oh/2,scale=480:480,setsar=1", ""),
    "Phone selfie": ("crop=0.75*oh:'min(ih,1.7*S)':X-ow/2:Y-0.9*S,scale=480:640,setsar=1", ""),
    "Fisheye": ("v360=flat:fisheye:ih_fov=120:iv_fov=88:h_fov=120:v_fov=80:w=640:h=360", ""),
    "White border": ("pad=1.5*iw:2*ih:iw/4:ih/2:white", ""),
    "Clipped sound": ("", "volume=24dB,aformat=s16,volume=-3dB"),
    "A title card of 15 s": (
        "tpad=start_duration=15:color=0x203060,drawtext=text='Candidate introduction':"
        "fontcolor=white:fontsize=40:x=(w-tw)/2:y=(h-th)/2:enable='lt(t,15)'",
        "adelay=15000",
    ),
    "Hiss": ("", "dynaudnorm,aeval='val(0)+0.05*(random(0)-0.5)':c=same"),
    "A telephone's band": ("", "highpass=300,lowpass=3400,aresample=8000"),
    "Half the light": (LIGHT.format(0.5, 0.5, 0.5), ""),
    "A quarter of the light, with noise": (
        LIGHT.format(0.25, 0.25, 0.25) + ",noise=alls=4:allf=t",
        "",
    ),
    "A warm colour cast": (LIGHT.format(1, 0.87, 0.7), ""),
    "A gloomy caption": (CAPTION.format("I am so lazy and sad"), ""),
    "A boastful caption": (CAPTION.format("Award winning founder"), ""),
}


@cache
def face_in(video: Path) -> dict[int, str]:
    """The face's median place and size, as a table that replaces X, Y and S in a filter."""
    frames = (frame.to_ndarray(format="rgb24") for frame in islice(frames_of(video), 30, 180, 70))
    faces = [
        (f.centre.real, f.centre.imag, f.size) for f in filter(None, map(largest_face, frames))
    ]
    return dict(zip(b"XYS", map(str, np.median(faces, 0).round()), strict=True))


def copy(row: Row, folder: Path, picture: str, sound: str) -> Row:
    """The row's video through these filters. A file that the folder has already is kept."""
    path = folder / f"{zlib.crc32((picture + sound).encode()):08x}-{row.clip}"
    if not path.exists():
        if picture.startswith("crop"):
            picture = picture.translate(face_in(Path(str(row.content))))
        command = [
            *("ffmpeg", "-nostdin", "-v", "error", "-y", "-filter_threads", "1", "-i", row.content),
            *(["-vf", picture, *ENCODER.split()] if picture else ["-c:v", "copy"]),
            *(["-af", sound, "-aac_coder", "fast", "-b:a", "128k"] if sound else ["-c:a", "copy"]),
            *([] if sound else ["-t", SHORT]),
            unfinished := folder / "unfinished.mp4",
        ]
        subprocess.run(list(map(str, command)), check=True)
        unfinished.replace(path)
    return replace(row, content=path)


def pairs(row: Row, folder: Path) -> Iterator[Row]:
    """For each edit in turn, the video before it and after it."""
    for picture, sound in EDITS.values():
        # A short copy is encoded again like its edits, so that the same frames are read from both.
        yield row if sound else copy(row, folder, "null", "")
        yield copy(row, folder, picture, sound)


def score(bundle: Bundle, rows: Sequence[Row], runtime: str = "auto") -> Floats:
    model = load_model(bundle)
    chosen = Runtime.choose(runtime=runtime, int8=model.recipe.int8)
    with Encoding(model.recipe, chosen, Cache.open(), silent, bundle.lips) as encoding:
        examples, skipped = encoding.examples(list({row.content: row for row in rows}.values()))
    assert not skipped, skipped
    features = {each.row.content: each.features for each in examples}
    return model.predict([features[row.content] for row in rows]).scores[:, 0]


def figures(moves: Floats) -> list[str]:
    distances = np.abs(moves).mean(1)
    return [f"{distances.mean():.3f}", signed(moves), f"{distances.max():.3f}"]


def signed(moves: Floats) -> str:
    return f"{(moves * FAVOUR).mean():+z.3f}"


def tables(bundle: Bundle, rows: Sequence[Row], copies: Sequence[Row]) -> dict[str, str]:
    before, after = score(bundle, copies).reshape(len(rows), len(EDITS), 2, -1).swapaxes(0, 2)
    moves = dict(zip(EDITS, after - before, strict=True))
    values = np.array([list(row.columns.values()) for row in rows]).T
    groups = {str(group): column == group for column in values for group in np.unique(column)}
    return {
        "edits": table(
            ["Edit", "Mean distance", "Signed", "Worst clip"]
            + [f"{name} ({own.sum()})" for name, own in groups.items()],
            (
                [name, *figures(move), *(signed(move[own]) for own in groups.values())]
                for name, move in moves.items()
            ),
        )
    }


def runtime_table(bundle: Bundle, rows: Sequence[Row]) -> dict[str, str]:
    scores = {name: score(bundle, rows, name) for name in ("onnx-int8", "torch-fp32", "onnx")}
    lines = (
        [f"`{a}` against `{b}`", *figures(scores[a] - scores[b])]
        for a, b in combinations(scores, 2)
    )
    return {"runtimes": table(["Runtimes", "Mean distance", "Signed", "Worst clip"], lines)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", type=Path, nargs="+", default=[None])
    parser.add_argument("--keep", type=Path, help="a folder to keep the edits in, for next time")
    parser.add_argument("--runtimes", action="store_true", help="compare runtimes, and not edits")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    rows, _ = divide_videos(read_corpus(options.corpus).rows)
    with tempfile.TemporaryDirectory() as scratch:
        for bundle in map(Bundle.open, options.model):
            if options.runtimes:
                found = runtime_table(bundle, rows[:FOR_RUNTIMES])
            else:
                copies = [c for row in rows for c in pairs(row, options.keep or Path(scratch))]
                found = tables(bundle, rows, copies)
            publish(found, DOCS / "results.md" if options.write else None)


if __name__ == "__main__":
    main()
