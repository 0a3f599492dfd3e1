"""A labelled corpus, in any of the forms that `train` and `evaluate` read."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from thinslice.adaptation.archive import unpacked
from thinslice.adaptation.labelling import clip_labels
from thinslice.core.agreement import Agreement, measure_agreement
from thinslice.core.errors import InputError
from thinslice.core.manifest import FIRST_IMPRESSIONS
from thinslice.core.traits import TRAITS
from thinslice.labels import LabelTable, read_labels
from thinslice.training import first_impressions
from thinslice.training.rows import ETHNICITY, GENDER, Row, column_name

SPLITS = ("train", "validation", "test")
SPLIT_NAMES = {"training": "train", "val": "validation", "valid": "validation", "dev": "validation"}
HELD_OUT = 0.15  # of the sources, for each of validation and test
LEAST_HELD_OUT = 9  # with fewer errors to rank, no finite 90% interval exists
TABLES = {".csv", ".tsv", ".xlsx", ".json"}
VIDEOS = {
    *(".3g2", ".3gp", ".asf", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg"),
    *(".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv"),
}
OWN_TERMS = (
    "Trained on its owner's clips, and under the terms of those clips and labels. "
    "Its scores are first impressions, unfit for deciding about a person."
)


@dataclass(frozen=True)
class Corpus:
    rows: list[Row]
    credit: str
    terms: str
    label_set: str  # see the manifest
    skipped: dict[str, str] = field(default_factory=dict)  # a clip's name, and why
    notes: tuple[str, ...] = ()  # how the label table was read, and how far its raters agree
    traits: tuple[str, ...] = TRAITS  # of each row's labels: the Big Five, then the owner's own
    unlabelled: Sequence[Row] = ()  # further videos to degrade, whose labels training never reads

    def digests(self, row: Row) -> set[str]:
        """What a model records of a row that it was fitted on: the digest of its content.

        First Impressions comes as stills or as videos, so there its source's name is recorded too.
        """
        if self.label_set != FIRST_IMPRESSIONS:
            return {row.digest}
        return {row.digest, hashlib.sha256(row.source.encode()).hexdigest()}

    def with_traits(self, traits: Sequence[str]) -> "Corpus":
        """With labels for these traits, in this order. One that the corpus lacks is unlabelled."""
        places = [self.traits.index(name) if name in self.traits else -1 for name in traits]
        rows = [replace(row, labels=np.append(row.labels, np.nan)[places]) for row in self.rows]
        return replace(self, rows=rows, traits=tuple(traits))


@contextmanager
def open_corpus(path: Path, seed: int = 0, **table: Any) -> Iterator[Corpus]:
    """A domain's archive, whose videos are unpacked meanwhile, or a folder for `read_corpus`."""
    if not path.is_file():
        yield read_corpus(path, seed=seed, **table)
        return
    if given := [name for name in ("labels", "scale", "columns") if table.get(name)]:
        raise InputError(
            "no_corpus", f"An archive holds its own labels, so leave out --{given[0]}."
        )
    with unpacked(path) as (index, videos):
        names, traits = [clip.filename for clip in index.clips], (*TRAITS, *index.traits)
        labels = clip_labels(names, traits, index.ratings, index.comparisons).values
        rows = [
            Row(
                name,
                source=clip.subject or name,
                split="test" if clip.held_out else "",
                labels=own,
                content=video,
                columns=_cells(clip.columns),
            )
            for name, clip, own, video in zip(names, index.clips, labels, videos, strict=True)
        ]
        corpus = _own_corpus(index.name, rows, traits, seed)
        yield replace(corpus, notes=tuple(_on_raters(measure_agreement(index.ratings))))


def read_corpus(
    folder: Path,
    labels: Path | None = None,
    scale: str | None = None,
    seed: int = 0,
    columns: str | None = None,
    traits: Sequence[str] = (),
) -> Corpus:
    """`traits` are names of the owner's own, which the label table may use."""
    if not folder.is_dir():
        raise InputError("no_corpus", f"{folder} is not a folder, or a domain's archive.")
    chalearn = first_impressions.CREDIT, first_impressions.TERMS, FIRST_IMPRESSIONS
    if not labels and all((folder / name).is_file() for name in ("clips.csv", "voice.csv")):
        rows = first_impressions.read_stills_corpus(folder)
        return Corpus(rows, *chalearn, unlabelled=first_impressions.divide_videos(rows)[1])
    if not labels and any(folder.rglob(first_impressions.ANNOTATIONS)):
        rows, skipped = first_impressions.read_official(folder, list(_files(folder, VIDEOS)))
        return Corpus(split_by_source(rows, seed), *chalearn, skipped)
    labels = labels or _only_table(folder)
    if not labels.is_file():
        raise InputError("no_corpus", f"There is no label table at {labels}.")
    videos = {path.relative_to(folder).as_posix(): path for path in _files(folder, VIDEOS)}
    table = read_labels(
        labels.read_bytes(),
        labels.name,
        list(videos),
        scale=scale,
        columns=columns,
        traits=traits,
        strict=False,
    )
    traits = (*TRAITS, *traits)
    corpus = _own_corpus(folder.resolve().name, _table_rows(table, videos, traits), traits, seed)
    skipped = dict.fromkeys(table.rows_without_video, "No video has this name.")
    skipped |= dict.fromkeys(table.videos_without_row, "The label table has no row for it.")
    notes = (*table.layout.notes, *_on_raters(table.agreement))
    return replace(corpus, skipped=skipped | corpus.skipped, notes=notes)


def split_by_source(rows: list[Row], seed: int) -> list[Row]:
    """Give a split to the rows that name none. No source is ever in two splits."""
    chosen: dict[str, str] = {}
    for row in (row for row in rows if row.split):
        if chosen.setdefault(row.source, row.split) != row.split:
            raise InputError(
                "invalid_split",
                f"{row.source} has clips in both {chosen[row.source]} and {row.split}, so its "
                "scores would flatter the model. Keep each person in one split.",
            )
    sources = {row.source for row in rows}
    # By hash, so that the order of the table and the files changes nothing.
    free = sorted(
        sources - set(chosen), key=lambda s: hashlib.sha256(f"{seed} {s}".encode()).digest()
    )
    share = round(HELD_OUT * len(sources))
    for split, count in ("validation", max(share, LEAST_HELD_OUT)), ("test", share):
        if split not in chosen.values():
            chosen |= dict.fromkeys(free[:count], split)
            free = free[count:]
    return [replace(row, split=chosen.get(row.source, "train")) for row in rows]


def _table_rows(table: LabelTable, videos: dict[str, Path], traits: Sequence[str]) -> list[Row]:
    labels = clip_labels(list(table.rows), traits, table.ratings, table.comparisons).values
    rows = []
    for (name, line), own in zip(table.rows.items(), labels, strict=True):
        split = "test" if line.held_out else (line.split or "").lower()
        split = SPLIT_NAMES.get(split, split)
        if split and split not in SPLITS:
            raise InputError(
                "invalid_split", f"{name} has the split {line.split!r}. Use {', '.join(SPLITS)}."
            )
        person = line.subject or line.source or name
        rows.append(Row(name, person, split, own, videos[name], columns=_cells(line.other)))
    return rows


def _cells(cells: Mapping[str, str]) -> dict[str, str]:
    """In a perceived group's name, the letter case makes no difference."""
    named = {column_name(heading): cell.strip() for heading, cell in cells.items()}
    return named | {name: named[name].casefold() for name in (GENDER, ETHNICITY) if name in named}


def _own_corpus(name: str, rows: list[Row], traits: Sequence[str], seed: int) -> Corpus:
    """Without its copies and its unlabelled clips."""
    kept: dict[str, Row] = {}
    skipped = {}
    for row in sorted(rows, key=lambda row: row.clip):
        if np.isnan(row.labels).all():
            skipped[row.clip] = "It has no labels."
        elif (first := kept.setdefault(row.digest, row)) is not row:
            skipped[row.clip] = f"It is a copy of {first.clip}."
    big_five = sorted((row.digest, row.labels[: len(TRAITS)].tolist()) for row in kept.values())
    return Corpus(
        split_by_source(list(kept.values()), seed),
        f"Clips and labels: {name}.",
        OWN_TERMS,
        hashlib.sha256(repr(big_five).encode()).hexdigest()[:16],
        skipped,
        traits=tuple(traits),
    )


def _on_raters(agreement: Agreement | None) -> Iterator[str]:
    if agreement:
        yield (
            f"{agreement.raters} raters gave the labels. By their agreement, a perfect model "
            f"would score an accuracy of about {agreement.best_accuracy:.3f} against them."
        )
        for each in agreement.outlying_raters:
            yield f"The rater {each.rater} disagrees with the others (r {each.correlation:.2f})."


def _only_table(folder: Path) -> Path:
    tables = [path for path in _files(folder, TABLES) if path.parent == folder]
    if len(tables) != 1:
        found = ", ".join(path.name for path in tables) or "none"
        raise InputError(
            "no_corpus",
            f"{folder} needs one label table (CSV, TSV, XLSX or JSON), and has {found}. "
            "Name the one to use with --labels.",
        )
    return tables[0]


def _files(folder: Path, suffixes: set[str]) -> Iterator[Path]:
    """Without hidden files, macOS's shadow files and Excel's lock files."""
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        if path.suffix.lower() in suffixes and path.is_file() and not hidden:
            yield path
