"""From a file's bytes to a grid, whatever its format."""

import csv
import io
from collections.abc import Iterator

import chardet

from thinslice.core.cells import from_text
from thinslice.core.traits import TRAITS
from thinslice.labels.grid import Grid
from thinslice.labels.header import SURE, Recogniser, find_header
from thinslice.labels.problems import too_large, unreadable
from thinslice.labels.records import read_records
from thinslice.labels.workbook import OTHER_FORMAT, read_workbook

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
DELIMITERS = ",;\t|"
END = "\0"  # a line that no text has


def decode(data: bytes) -> str | None:
    """A table's text, or None if it isn't text."""
    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    return data.decode(found["encoding"], errors="replace") if found["encoding"] else None


def read_grid(data: bytes, filename: str, max_bytes: int, recognise: Recogniser) -> Grid:
    if len(data) > max_bytes:
        raise too_large(f"it has more than {max_bytes:,} bytes")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise unreadable(OTHER_FORMAT)
    if data.startswith(b"PK\x03\x04"):
        grid = read_workbook(data, max_bytes, recognise)
    else:
        if (text := decode(data)) is None:
            raise unreadable("it is not text. Send CSV, TSV, XLSX or JSON, saved as UTF-8.")
        if not text.strip():
            raise unreadable("the file is empty.")
        opening = "".join(text.lstrip()[:100].split())
        is_json = opening.startswith(("[{", "[[", '{"')) or (
            filename.lower().endswith(".json") and opening.startswith(("[", "{"))
        )
        grid = (read_records if is_json else _read_delimited)(text, recognise)
    if grid is None:
        raise unreadable(
            "it has no header that names the video and the traits, such as "
            f"video,{','.join(TRAITS)}. Send CSV, TSV, XLSX or JSON."
        )
    return grid


def _read_delimited(text: str, recognise: Recogniser) -> Grid | None:
    """The delimiter is the one that makes the best header."""
    grids, fault = [], None
    spaced = " " if '" "' in text[:200] else ""  # as R's write.table separates quoted headings
    for delimiter in filter(text.__contains__, DELIMITERS + spaced):
        try:
            if grid := find_header(_lines(text, delimiter), recognise):
                grids.append(grid)
        except csv.Error as error:
            fault = fault or f"{error}. Check its quotation marks."
    if fault and all(grid.recognised < SURE for grid in grids):
        raise unreadable(fault)
    return max(grids, key=lambda g: (g.recognised, -len(g.too_long), len(g.columns)), default=None)


def _lines(text: str, delimiter: str) -> Iterator[list[str]]:
    """A quotation mark that is never closed swallows the END line, and so is noticed.

    The csv module's strict mode would notice too, but it also refuses padding after a quoted cell.
    """
    lines = io.StringIO(f"{text}\n{END}", newline="")
    for number, row in enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1):
        if row == [END]:
            return
        if row and row[-1].endswith(END):
            raise csv.Error(f"a quoted cell in row {number} is never closed")
        yield [from_text(cell) if cell.startswith("'") else cell for cell in row]
