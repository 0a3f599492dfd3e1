"""How often the drift report is flagged, on real clips that have and have not changed.

python -m benchmarks.drift CORPUS FACES [--write]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from benchmarks.adaptation.common import cached
from benchmarks.tables import DOCS, publish, table
from PIL import Image

from thinslice.core.bundle import Bundle
from thinslice.core.traits import Pixels
from thinslice.drift import Observation, Sample, compare, telling_clips
from thinslice.training.corpus import read_corpus
from thinslice.training.evaluate import score_pictures, score_rows
from thinslice.training.rows import Row, Stills

RECENT, EARLIER, CHANGED, SPOILT = 200, 300, 60, 120
LIGHT = 0.35  # what is left of each pixel's value

Draw = tuple[list[Observation], int]  # recent clips, and how many of the first of them changed


@dataclass(frozen=True)
class Dark(Stills):
    def pictures(self) -> list[Pixels]:
        return [(LIGHT * picture).astype(np.uint8) for picture in super().pictures()]

    @property
    def digest(self) -> str:
        return f"{super().digest}-{LIGHT}"


def observed(rows: list[Row], *warnings: str) -> list[Observation]:
    scored = score_rows(rows)
    assert len(scored) == len(rows)
    pairs = zip(scored.scores, scored.embeddings, strict=True)
    return [Observation(scores, embedding, None, warnings) for scores, embedding in pairs]


def score(corpus: Path, folder: Path, splits: list[str]) -> dict[str, list[Observation]]:
    rows = read_corpus(corpus).rows
    usable = (row for row in rows if isinstance(row.content, Stills) and row.split in splits)
    people = list({row.source: row for row in usable}.values())[-650:]
    dark = [replace(row, content=Dark(**vars(row.content))) for row in people[:SPOILT]]
    # The service leaves out a voice that is not the face's.
    unheard = {"voice": None, "prosody": None, "transcript": ""}
    dubbed = [replace(row, content=replace(row.content, **unheard)) for row in dark]
    with ZipFile(folder / "faces.zip") as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".jpg"))[-240:]
        pictures = [np.array(Image.open(archive.open(name)).convert("RGB")) for name in names]
    return {
        "plain": observed(people),
        "dark": observed(dark),
        "dubbed": observed(dubbed, "other_voice"),
        "faces": [Observation(f.scores, f.embedding) for f in score_pictures(pictures) if f],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the First Impressions folder")
    parser.add_argument("faces", type=Path, help="the One Million Impressions folder")
    parser.add_argument("--splits", nargs="+", default=["validation", "test"])
    parser.add_argument("--draws", type=int, default=400)
    parser.add_argument("--write", action="store_true")
    options, random, model = parser.parse_args(), np.random.default_rng(0), Bundle.open().id
    name = "-".join(["drift", model, *options.splits])
    clips = cached(name, lambda: score(options.corpus, options.faces, options.splits))
    plain = clips["plain"]

    def draw(kind: str, changed: int, edit: Callable = lambda clip: clip) -> tuple[list, list]:
        """Recent clips, the changed ones first, and earlier ones. Nobody is in both."""
        first = random.choice(len(clips[kind]), changed, replace=False)
        others = random.permutation(np.setdiff1d(range(len(plain)), first * (kind != "faces")))
        recent = [edit(clips[kind][n]) for n in first] + [
            plain[n] for n in others[: RECENT - changed]
        ]
        return recent, [plain[n] for n in others[-EARLIER:]]

    cases = {
        "Drawn like the earlier ones": ("plain", 0),
        "Synthetic faces (One Million Impressions)": ("faces", RECENT),
        "30% darkened and dubbed": ("dubbed", CHANGED),
        "The same, without the warning": ("dubbed", CHANGED, lambda c: replace(c, warnings=())),
        "30% darkened only": ("dark", CHANGED),
    }
    rows = []
    for title, case in cases.items():
        flagged, hits = [], []
        for _ in range(options.draws):
            recent, earlier = draw(*case)
            flagged.append(compare(Sample.of(recent), reference := Sample.of(earlier)).drifted)
            if flagged[-1] and case[1] == CHANGED:
                hits.append(np.mean(np.less(telling_clips(recent, reference), CHANGED)))
        rows.append([title, f"{np.mean(flagged):.1%}", f"{np.mean(hits):.0%}" if hits else ""])
    header = f"{RECENT} recent clips", "Draws flagged", "Suggestions that are changed clips"
    text = f"{table(header, rows)}\n\nMeasured with the model `{model}`."
    publish({"drift": text}, DOCS / "catalogue.md" if options.write else None)


if __name__ == "__main__":
    main()
