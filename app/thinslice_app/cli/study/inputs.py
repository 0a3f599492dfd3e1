"""The videos and labels that `thinslice adapt` is given."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from thinslice.adaptation.archive import ArchivedClip, Index, unpacked
from thinslice.core.errors import InputError
from thinslice.core.own_traits import check_trait_names
from thinslice.core.ratings import Comparison, Rating
from thinslice.labels import LabelError, LabelTable, read_labels
from thinslice_app.cli.backfill.entries import SUFFIXES, printable
from thinslice_app.infra.names import DomainName, base_name

Record = TypeVar("Record", Rating, Comparison)


@dataclass
class Study:
    clips: list[ArchivedClip]
    videos: dict[str, Path]  # by each clip's `filename`
    traits: list[str]
    ratings: list[Rating] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    scale: str | None = None
    notes: list[str] = field(default_factory=list)  # on how the labels were read
    archive: Index | None = None  # that it came from
    paths: dict[str, str] = field(default_factory=dict)  # by `filename`, as tables name the videos


def domain_name(given: str | None, out: Path) -> str:
    """A name that a service will take when the archive is imported."""
    from_file = re.sub(r"[^A-Za-z0-9._-]+", "-", out.stem).strip("._-")[:64] or "domain"
    try:
        return TypeAdapter(DomainName).validate_python(from_file if given is None else given)
    except ValidationError:
        detail = "--name takes up to 64 letters, digits, dots, hyphens and underscores."
        raise InputError("invalid_option", detail) from None


@contextmanager
def opened(
    path: Path, tables: Sequence[Path], traits: str | None, scale: str | None, columns: str | None
) -> Iterator[Study]:
    """A folder with its tables, or an archive, whose videos are on the disk until this ends."""
    if path.is_dir():
        yield _from_folder(path, tables, list(check_trait_names(traits)), scale, columns)
        return
    with unpacked(path) as (index, files):
        videos = {clip.filename: file for clip, file in zip(index.clips, files, strict=True)}
        labels = index.traits, index.ratings, index.comparisons, index.scale
        yield Study(index.clips, videos, *labels, archive=index)


def check_columns(study: Study, wanted: Sequence[str]) -> None:
    headings = sorted({heading for clip in study.clips for heading in clip.columns})
    if unknown := [heading for heading in wanted if heading not in headings]:
        raise InputError(
            "invalid_option",
            f"--by takes a column that has one value for each video, and {unknown[0]!r} is not "
            f"one. The labels have {', '.join(map(repr, headings)) or 'none'}.",
        )


def _from_folder(
    folder: Path, tables: Sequence[Path], traits: list[str], scale: str | None, columns: str | None
) -> Study:
    found = {
        printable(path.relative_to(folder).as_posix()): path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES and path.is_file()
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    }
    if not found:
        raise InputError("no_videos", f"{printable(folder)} holds no video.")
    names = _flat_names(list(found))
    clips = {
        path: ArchivedClip(filename=names[path], sha256=_digest(file))
        for path, file in found.items()
    }
    study = Study(list(clips.values()), {names[path]: found[path] for path in found}, traits)
    study.paths = {name: path for path, name in names.items()}
    for file in dict.fromkeys(each.resolve() for each in tables):
        try:
            table = read_labels(
                file.read_bytes(),
                file.name,
                list(found),
                scale=scale,
                columns=columns,
                traits=traits,
                require_rows=False,
            )
        except LabelError as error:
            raise InputError(error.code, f"{file.name}: {error.detail}") from None
        _add(study, table, clips)
    return study


def _add(study: Study, table: LabelTable, clips: dict[str, ArchivedClip]) -> None:
    """`clips` is by the videos' paths, which is how the table's records name them."""
    name = {path: clip.filename for path, clip in clips.items()}
    study.notes += table.layout.notes
    study.scale = study.scale or (table.layout.scale if table.ratings else None)
    ratings = [Rating(name[r.clip], r.trait, r.value, r.rater) for r in table.ratings]
    comparisons = [
        Comparison(name[c.left], name[c.right], c.trait, c.winner and name[c.winner], c.rater)
        for c in table.comparisons
    ]
    earlier = {(r.clip, r.trait, r.rater): r.value for r in study.ratings if r.rater}
    for r in ratings:
        if earlier.get((r.clip, r.trait, r.rater), r.value) != r.value:
            detail = f"The tables give two ratings of {r.trait} in {r.clip!r} by {r.rater!r}."
            raise InputError("invalid_labels", f"{detail} Keep one of them.")
    study.ratings += _unrepeated(ratings, study.ratings)
    study.comparisons += _unrepeated(comparisons, study.comparisons)
    for path, row in table.rows.items():
        clip = clips[path]
        if row.subject and clip.subject not in (None, row.subject):
            detail = f"The tables give {path!r} two subjects: {clip.subject!r} and {row.subject!r}."
            raise InputError("invalid_labels", detail)
        clip.subject = row.subject or clip.subject
        clip.held_out = row.held_out or clip.held_out
        clip.columns = clip.columns | row.other


def _unrepeated(records: list[Record], earlier: list[Record]) -> list[Record]:
    """Without those that a named rater gave in an earlier table, as a later export repeats them."""
    return list((Counter(records) - Counter(each for each in earlier if each.rater)).elements())


def _flat_names(paths: Sequence[str]) -> dict[str, str]:
    """A domain has no folders. Where two files have one name, their folders become part of it."""
    uses = Counter(map(base_name, paths))
    names = {p: base_name(p if uses[base_name(p)] == 1 else p.replace("/", "_")) for p in paths}
    [(commonest, count)] = Counter(names.values()).most_common(1)
    if count > 1:
        raise InputError("invalid_option", f"Two videos would be called {commonest!r}. Rename one.")
    return names


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        detail = f"{printable(path)} can't be opened: {error.strerror}."
        raise InputError("unreadable", detail) from None
