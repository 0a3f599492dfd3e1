"""How often the drift report is flagged, on real clips that have and have not changed.

No clip names its subject, which is the harder case.

python -m benchmarks.drift CORPUS FACES [--write]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress, islice
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from benchmarks.adaptation.common import cached
from benchmarks.tables import DOCS, publish, table
from PIL import Image

from thinslice.adaptation import Sources
from thinslice.core.bundle import Bundle
from thinslice.core.traits import Pixels
from thinslice.drift import Observation, Sample, compare, repeats, telling_clips
from thinslice.training.corpus import read_corpus
from thinslice.training.evaluate import score_pictures, score_rows
from thinslice.training.rows import Row, Stills

PEOPLE, RECENT, EARLIER, CHANGED, SPOILT = 650, 200, 300, 60, 120
LIGHT = 0.35  # what is left of each pixel's value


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


def score(corpus: Path, folder: Path, splits: list[str]) -> dict[str, list]:
    rows = read_corpus(corpus).rows
    own: dict[str, list[Row]] = {}
    for row in rows:
        if isinstance(row.content, Stills) and row.split in splits:
            own.setdefault(row.source, []).append(row)
    everyone = list(own.values())[-PEOPLE:]
    people, scored = [each[0] for each in everyone], iter(observed([*chain(*everyone)]))
    by_person = [[*islice(scored, len(each))] for each in everyone]
    dark = [replace(row, content=Dark(**vars(row.content))) for row in people[:SPOILT]]
    # The service leaves out a voice that is not the face's.
    unheard = {"voice": None, "prosody": None, "transcript": ""}
    dubbed = [replace(row, content=replace(row.content, **unheard)) for row in dark]
    with ZipFile(folder / "faces.zip") as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".jpg"))[-240:]
        pictures = [np.array(Image.open(archive.open(name)).convert("RGB")) for name in names]
    return {
        "by person": by_person,
        "plain": [each[0] for each in by_person],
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
    parser.add_argument("--write", action="store_true", help="put the table in the docs")
    options, random, bundle = parser.parse_args(), np.random.default_rng(0), Bundle.open()
    name = "-".join(["drift", bundle.id, *options.splits])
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

    def draw_several_each() -> tuple[list, list]:
        drawn = [*chain(*(clips["by person"][n] for n in random.permutation(len(plain))))]
        return drawn[:RECENT], drawn[-EARLIER:]

    cases = {
        "Drawn like the earlier ones": (partial(draw, "plain", 0), 0),
        "The same, with several clips of each person": (draw_several_each, 0),
        "Synthetic faces (One Million Impressions)": (partial(draw, "faces", RECENT), 0),
        "30% darkened and dubbed": (partial(draw, "dubbed", CHANGED), CHANGED),
        "The same, without the warning": (
            partial(draw, "dubbed", CHANGED, lambda clip: replace(clip, warnings=())),
            CHANGED,
        ),
        "30% darkened only": (partial(draw, "dark", CHANGED), CHANGED),
    }
    trained = Sample.of_population(Sources.load(bundle).population, bundle.manifest.clips["train"])
    rows = []
    for title, (sides, changed) in cases.items():
        flagged, hits = [], []
        for _ in range(options.draws):
            drawn, earlier = sides()
            kept = np.flatnonzero(~repeats(drawn))
            recent = [drawn[n] for n in kept]
            sample, past = Sample.of(recent), Sample.of([*compress(earlier, ~repeats(earlier))])
            flagged.append([compare(sample, each).drifted for each in (past, trained)])
            if flagged[-1][0] and changed:
                hits.append(np.mean(kept[telling_clips(recent, past)] < changed))
        shares = (f"{share:.1%}" for share in np.mean(flagged, axis=0))
        rows.append([title, *shares, f"{np.mean(hits):.0%}" if hits else ""])
    header = (
        f"{RECENT} recent clips",
        "Draws flagged against earlier clips",
        "Against the training clips",
        "Suggestions that are changed clips",
    )
    text = f"{table(header, rows)}\n\nMeasured with the model `{bundle.id}`."
    publish({"drift": text}, DOCS / "results.md" if options.write else None)


if __name__ == "__main__":
    main()
