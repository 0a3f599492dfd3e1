"""The recogniser's word error rate, languages, invented words and cost.

    python -m benchmarks.speech [--corpus CORPUS] [--languages FOLDER] [--music FILE ...] [--write]

FOLDER holds sound files and an `index.tsv` with the columns `file` and `language`. Each of the
music files is cut into 15 seconds, none of which may give a word. About a minute for all three.
"""

import argparse
import csv
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np
from benchmarks.tables import DOCS, cpu, publish, table

from thinslice.core.features import Utterance
from thinslice.core.recipes import Recipe
from thinslice.core.traits import Floats
from thinslice.media.sound import RATE
from thinslice.runtime.choice import Runtime
from thinslice.runtime.inference import Inference
from thinslice.speech.base import Recogniser, load_recogniser
from thinslice.speech.transcripts import normalise

CUT, MOST_CUTS = 15 * RATE, 6
MISMATCHED = 0.8  # an error rate that nearly always means a transcript of another clip


def sound_of(path: Path) -> Floats:
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(path) as file:
        frames = [each for frame in file.decode(audio=0) for each in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def edits(heard: list[str], typed: list[str]) -> int:
    """Levenshtein's distance, in words."""
    row = list(range(len(typed) + 1))
    for word in heard:
        above, row = row, [row[0] + 1]
        for index, other in enumerate(typed):
            row.append(min(row[-1] + 1, above[index + 1] + 1, above[index] + (word != other)))
    return row[-1]


def hear(recogniser: Recogniser, sound: Floats) -> Utterance | None:
    """The longest stretch in one language."""
    found = recogniser.listen(sound, 0, len(sound) / RATE)
    return max(found, key=lambda each: each.end - each.start, default=None)


def errors(recogniser: Recogniser, corpus: Path) -> Iterator[tuple[str, str]]:
    with (corpus / "clips.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["video"]]
    sounds = [sound_of(corpus / row["video"]) for row in rows]
    start = time.process_time()
    found = [hear(recogniser, sound) for sound in sounds]
    cost = (time.process_time() - start) / sum(map(len, sounds)) * CUT
    heard = [[word.text for word in each.words] if each else [] for each in found]
    typed = [normalise(row["transcript"]) for row in rows]
    wrong, words = np.array(list(map(edits, heard, typed))), np.array(list(map(len, typed)))
    kept = wrong <= MISMATCHED * words
    yield f"Word error rate, {len(rows)} videos", f"{wrong.sum() / words.sum():.3f}"
    yield (
        f"The same without the {(~kept).sum()} that are over {MISMATCHED}",
        f"{wrong[kept].sum() / words[kept].sum():.3f}",
    )
    english = sum(bool(each and each.language == "en") for each in found)
    yield "Videos named English", f"{english} of {len(rows)}"
    yield "Core-seconds for 15 s, voice detector and word times included", f"{cost:.2f}"


def languages(recogniser: Recogniser, folder: Path) -> Iterator[tuple[str, str]]:
    with (folder / "index.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    found = [hear(recogniser, sound_of(folder / row["file"])) for row in rows]
    named = [
        (row["language"], each and each.language) for row, each in zip(rows, found, strict=True)
    ]
    for title, english in ("English files", True), ("Files in other languages", False):
        group = [(true, said) for true, said in named if (true == "en") == english]
        wrong = [f"{true} as {said or 'no speech'}" for true, said in group if said != true]
        misses = f" (not {', '.join(wrong)})" if wrong else ""
        yield f"{title} named rightly", f"{len(group) - len(wrong)} of {len(group)}{misses}"
    yield "Files with words", f"{sum(map(bool, found))} of {len(rows)}"


def inventions(recogniser: Recogniser, music: list[Path]) -> Iterator[tuple[str, str]]:
    white = np.random.default_rng(0).normal(0, 0.05, CUT).astype(np.float32)
    cuts = [0 * white, white, white.cumsum() / 100]
    for sound in map(sound_of, music):
        cuts += [sound[i * CUT : (i + 1) * CUT] for i in range(min(MOST_CUTS, len(sound) // CUT))]
    invented = sum(bool(hear(recogniser, cut)) for cut in cuts)
    yield "Cuts of silence, noise and music with words", f"{invented} of {len(cuts)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--languages", type=Path)
    parser.add_argument("--music", type=Path, nargs="*", default=[])
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--runtime", default="onnx-int8")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    with closing(Inference(Runtime.choose("cpu", options.runtime))) as inference:
        recogniser = load_recogniser(Recipe.load(options.recipe).recogniser, inference)
        parts = (errors, options.corpus), (languages, options.languages)
        rows = [row for measure, folder in parts if folder for row in measure(recogniser, folder)]
        rows += inventions(recogniser, options.music)
    text = table([f"On {cpu()}", f"`{inference.runtime.name}`"], rows)
    publish({"speech": text}, DOCS / "results.md" if options.write else None)


if __name__ == "__main__":
    main()
