"""What decoding a clip and choosing its speaker cost, in CPU time and memory.

    python -m benchmarks.decoding CORPUS/originals FOLDER

Needs no model. The files that it makes are kept in FOLDER. Memory is that of the server and one
decoder together, with shared pages counted once.
"""

import argparse
import time
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from statistics import median

import psutil
from benchmarks.duets import side_by_side
from benchmarks.tables import cpu, publish, table
from harness.media.writing import Audio, Video, copy, filtered, frames_of, voice_of, write

from thinslice.core.bundle import BUNDLED_LIPS
from thinslice.core.limits import Limits
from thinslice.core.recipes import Recipe
from thinslice.extraction import WARM_UP, WATCH
from thinslice.media.decoders import Decoders

# About as costly to decode as a camera's stream, and quick to encode.
CAMERA = {"preset": "ultrafast", "crf": "26", "x264opts": "cabac:deblock=0,0"}


def cost(decoders: Decoders, path: Path, frames: int) -> tuple[float, float]:
    """CPU seconds, and the peak in MB of the server and the decoder, with shared pages once."""
    (server,) = psutil.Process().children()
    peak = 0

    def measure() -> None:
        nonlocal peak
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_full_info().pss for p in (server, *server.children())))

    start = sum(server.cpu_times()[:4])
    list(decoders.run(WATCH, path, frames, BUNDLED_LIPS, False, pause=measure))
    while server.children():  # a child's time counts once it has been waited for
        time.sleep(0.01)
    return sum(server.cpu_times()[:4]) - start, peak / 1e6


def repeated(clips: list[Path], path: Path) -> None:
    path.write_bytes(4 * copy(clips[0], path).read_bytes())


def phone(clips: list[Path], path: Path) -> None:
    def doubled():
        for frame in filtered(
            frames_of(clips[0]), "crop=ih*9/16:ih,scale=1080:1920:flags=bilinear"
        ):
            start = round(60 * frame.time)
            for tick in start, start + 1:
                frame.pts, frame.time_base = tick, Fraction(1, 60)
                yield frame

    video = Video(doubled(), options={**CAMERA, "g": "60"}, rate=60)
    write(path, video, Audio(voice_of(clips[0])))


def duet(clips: list[Path], path: Path) -> None:
    write(path, Video(side_by_side(*clips[:2]), options=CAMERA), Audio(voice_of(clips[0])))


MADE = {
    "One of them four times over": repeated,
    "One as 1080p portrait, 60 frames and a key frame a second": phone,
    "Two side by side in 720p, which needs lip reading": duet,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of 15-second MP4 clips at 720p")
    parser.add_argument("folder", type=Path, help="where the other files are kept")
    parser.add_argument(
        "--frames", type=int, default=Recipe.load("default").frames, help="to a window"
    )
    arguments = parser.parse_args()
    clips = sorted(arguments.clips.glob("*.mp4"))
    arguments.folder.mkdir(parents=True, exist_ok=True)
    files = {f"15 s at 720p, two key frames (median of {len(clips)} clips)": clips}
    for name, make in MADE.items():
        files[name] = [path := arguments.folder / f"{make.__name__}.ts"]
        if not path.exists():
            make(clips, draft := path.with_stem("draft"))
            draft.rename(path)
    rows = []
    with Decoders(Limits(), WARM_UP) as decoders:
        cost(decoders, clips[0], arguments.frames)  # waits for the server to start
        for name, paths in files.items():
            seconds, memory = zip(
                *(cost(decoders, p, arguments.frames) for p in paths), strict=True
            )
            rows.append((name, f"{median(seconds):.2f}", f"{max(memory):.0f}"))
    text = table(("Video", "CPU seconds", "Peak memory, MB"), rows)
    publish({"cost": f"{text}\n\n{cpu()}, {arguments.frames} frames a window."}, None)


if __name__ == "__main__":
    main()
