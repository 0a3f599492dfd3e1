"""A table of videos, each with an optional subject and reference."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from python_calamine import CalamineError, CalamineWorkbook

from thinslice.core.cells import from_text
from thinslice.core.errors import InputError
from thinslice.labels.files import decode
from thinslice.labels.grid import tidy
from thinslice_app.cli.backfill.entries import Entry
from thinslice_app.predictions.schemas import PredictionFields

VIDEO = ("video", "source", "path", "file", "filename", "url")  # the first that is there is read
FIELDS = ("subject", "reference")
DELIMITERS = ",;\t"
MOST_FAULTS = 10

Rows = Iterator[Sequence[Any]]


def read_manifest(path: Path, note: Callable[[str], None]) -> list[Entry]:
    """Its paths are relative to its own folder. Nothing is scored unless every row can be used."""
    try:
        entries, faults = _entries(_rows(path.read_bytes()), path.parent, note)
    except (OSError, ValueError, csv.Error, CalamineError) as error:
        entries, faults = [], [str(error)]
    if entries and not faults:
        return entries
    more = [f"And {len(faults) - MOST_FAULTS} more."] if len(faults) > MOST_FAULTS else []
    lines = [f"{path} can't be used.", *(faults[:MOST_FAULTS] or ["It names no video."]), *more]
    raise InputError("invalid_manifest", "\n".join(lines))


def _text(cell: Any) -> str:
    """A workbook keeps the id 17 as 17.0."""
    whole = isinstance(cell, float) and cell.is_integer()
    return "" if cell is None else tidy(str(int(cell) if whole else cell))


def _headings(row: Iterable[Any]) -> list[str]:
    return [_text(cell).lower() for cell in row]


def _rows(data: bytes) -> Rows:
    if data.startswith(b"PK\x03\x04"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = book.get_sheet_by_index(0, load_merged_cells=False)
        return map(_unmarked, sheet.to_python(skip_empty_area=False))
    if (text := decode(data)) is None:
        raise ValueError("It is not CSV, TSV, XLSX or JSON Lines.")
    if text.lstrip().startswith("{"):
        return _json_rows(text.split("\n"))

    def rows(delimiter: str) -> Rows:
        return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)

    def known_headings(delimiter: str) -> int:
        return len({*VIDEO, *FIELDS} & set(_headings(next(filter(any, rows(delimiter)), []))))

    return map(_unmarked, rows(max(DELIMITERS, key=known_headings)))


def _unmarked(row: Iterable[Any]) -> list[Any]:
    """Our CSV files mark some text with an apostrophe, which a spreadsheet keeps when it saves."""
    return [from_text(cell) if isinstance(cell, str) else cell for cell in row]


def _json_rows(lines: list[str]) -> Rows:
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records.append(dict(json.loads(line.strip() or "{}").items()))
        except (ValueError, AttributeError):
            raise ValueError(f"Line {number} is not one JSON object.") from None
    names = list(dict.fromkeys(name for record in records for name in record))
    return iter([names, *([record.get(name) for name in names] for record in records)])


def _entries(
    rows: Rows, folder: Path, note: Callable[[str], None]
) -> tuple[list[Entry], list[str]]:
    texts = ((number, [*map(_text, row)]) for number, row in enumerate(rows, 1))
    filled = ((number, cells) for number, cells in texts if any(cells))
    headings = _headings(next(filled, (0, []))[1])
    video = next((name for name in VIDEO if name in headings), None)
    if video is None or any(headings.count(name) > 1 for name in (video, *FIELDS)):
        return [], ["Its first row must name each column once, as in video,subject,reference."]
    if unread := [name for name in headings if name and name not in (video, *FIELDS)]:
        note(f"These columns of the manifest are not read: {', '.join(unread)}.")
    entries, faults = [], []
    for number, cells in filled:
        row = dict(zip(headings, cells, strict=False))
        fields = {name: row[name] for name in FIELDS if row.get(name)}
        if fault := _fault(row.get(video, ""), fields, surplus=any(cells[len(headings) :])):
            faults.append(f"Row {number}: {fault}.")
        else:
            entries.append(Entry.of(row[video], folder, **fields))
    return entries, faults


def _fault(video: str, fields: dict[str, str], surplus: bool) -> str | None:
    if surplus:
        return "it has more cells than there are headings; quote a name that holds a comma"
    if not video:
        return "it names no video"
    if {"\n", "\0"} & set(video):
        return "the video's name has a line break or a NUL in it; check the quotation marks"
    try:
        PredictionFields.model_validate(fields)
    except ValidationError as error:
        return "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
    return None
