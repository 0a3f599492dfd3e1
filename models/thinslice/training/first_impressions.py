"""ChaLearn's First Impressions V2: the official download, or `clips.csv` with stills."""

import csv
import pickle
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from thinslice.core.errors import InputError
from thinslice.core.traits import TRAITS
from thinslice.encoders.prosody.table import from_table
from thinslice.training.rows import ETHNICITY, GENDER, Row, Stills

CREDIT = (
    "First Impressions V2, by ChaLearn Looking at People (Ponce-López et al. 2016; Escalante et "
    "al. 2020). Labels: Amazon Mechanical Turk workers. Transcripts: Rev. Perceived groups: made "
    "available by Heysem Kaya and Albert Ali Salah."
)
TERMS = (
    "Non-commercial use only (CC BY-NC 4.0, the licence of its training data, First Impressions "
    "V2). Its scores are strangers' first impressions, unfit for deciding about a person: the "
    "data's publishers advise against decisions or recommendations that affect people's lives."
)
MEASURED_PEOPLE = 30
ANNOTATIONS = "annotation_*.pkl"
VOICE_COLUMNS = (
    "chroma_stft",
    "spectral_centroid",
    "spectral_bandwidth",
    "spectral_rolloff",
    "zero_crossing_rate",
    *(f"mfcc{number}" for number in range(2, 21)),
)


def read_stills_corpus(folder: Path) -> list[Row]:
    voices = {
        line["clip"]: tuple(float(line[column]) for column in VOICE_COLUMNS)
        for line in _table(folder / "voice.csv")
    }
    lines = _table(folder / "clips.csv")
    prosody = _prosody(folder / "egemaps.csv", lines, voices)
    rows = []
    for line in lines:
        stills = Stills(
            folder / line["stills_archive"],
            tuple(line["stills"].split()),
            voices.get(line["clip"]),
            line["transcript"],
            prosody.get(line["clip"]),
        )
        labels = [*(float(line[t]) for t in TRAITS[:4]), 1 - float(line["emotional_stability"])]
        rows.append(
            Row(
                line["clip"],
                line["source"],
                line["split"],
                np.array(labels),
                folder / line["video"] if line["video"] else stills,
                line["official_split"],
                {column: line[column] for column in (GENDER, ETHNICITY)},
            )
        )
    return rows


def divide_videos(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """One video of each person: those that steadiness is measured on, and those that
    training may degrade. The first take all people of the smaller perceived groups."""
    people = {row.source: row for row in rows if isinstance(row.content, Path)}.values()
    ordered = sorted(people, key=lambda row: (row.columns[ETHNICITY] == "caucasian", row.clip))
    return ordered[:MEASURED_PEOPLE], ordered[MEASURED_PEOPLE:]


def _prosody(
    table: Path, lines: list[dict[str, str]], voices: dict[str, tuple[float, ...]]
) -> dict[str, tuple[float, ...]]:
    """Each clip's prosody: from the table, or else as its voice statistics and pace predict it.

    The clips that the table lacks have higher labels, so a gap or a flag would give those away.
    """
    measured = {line["clip"]: from_table(line) for line in _table(table)} if table.exists() else {}
    lines = [line for line in lines if line["clip"] in voices]
    known = [line["clip"] in measured and line["split"] != "test" for line in lines]
    if not any(known):
        return {}
    inputs = np.array([[1, len(line["transcript"]), *voices[line["clip"]]] for line in lines])
    targets = [measured[line["clip"]] for line in compress(lines, known)]
    predicted = inputs @ np.linalg.lstsq(inputs[known], targets)[0]
    return {line["clip"]: tuple(row) for line, row in zip(lines, predicted, strict=True)} | measured


def read_official(folder: Path, videos: list[Path]) -> tuple[list[Row], dict[str, str]]:
    """The rows, with no split yet since the official one shares sources, and those skipped."""
    paths = {path.name: path for path in videos}
    rows, skipped = [], {}
    for file in sorted(folder.rglob(ANNOTATIONS)):
        part = file.stem.removeprefix("annotation_").replace("training", "train")
        try:
            with file.open("rb") as stream:
                table = _NumbersOnly(stream, encoding="latin1").load()
            labels = {name: [float(table[t][name]) for t in TRAITS] for name in table[TRAITS[0]]}
        except (pickle.UnpicklingError, EOFError, LookupError, TypeError, ValueError) as error:
            raise InputError(
                "invalid_labels", f"{file} is not a ChaLearn annotation file: {error!r}."
            ) from error
        for name, (*others, stability) in sorted(labels.items()):
            # What the dataset calls neuroticism is emotional stability.
            if name in paths:
                values = np.array([*others, 1 - stability])
                rows.append(Row(name, name.split(".")[0], "", values, paths[name], part))
            else:
                skipped[name] = "No video has this name."
    return rows, skipped


class _Type:
    """Stands in for the `numpy.dtype` of a pickled number."""

    def __init__(self, code: str, *_: object) -> None:
        if code not in ("f4", "f8"):
            raise pickle.UnpicklingError(f"it holds numbers of type {code}")
        self.code = code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.code = state[1] + self.code  # the byte order


def _number(kind: _Type, data: str | bytes) -> float:
    return float(
        np.frombuffer(data.encode("latin1") if isinstance(data, str) else data, kind.code)[0]
    )


class _NumbersOnly(pickle.Unpickler):
    """A pickle can name any function. This one gets two of ours, which only make floats."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            "numpy.dtype": _Type,
            "numpy.core.multiarray.scalar": _number,
            "numpy._core.multiarray.scalar": _number,
            "_codecs.encode": lambda text, _: text,  # how Python 3 writes bytes for Python 2
        }
        if f"{module}.{name}" not in allowed:
            raise pickle.UnpicklingError(f"it would call {module}.{name}")
        return allowed[f"{module}.{name}"]


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
