"""A table of any format as a header and numbered rows of text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from thinslice.labels.columns import header_likeness
from thinslice.labels.problems import too_large

MAX_CELLS = 2_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
HEADER_ROWS = 50  # filled rows among which the header is sought


@dataclass(frozen=True)
class Row:
    number: int
    cells: Sequence[str | None]  # None where a JSON entry has no such key

    def __getitem__(self, column: int) -> str:
        return (self.cells[column] or "") if column < len(self.cells) else ""


@dataclass(frozen=True)
class Grid:
    header_row: int | None
    headings: Sequence[str]
    rows: Sequence[Row]

    @classmethod
    def below_header(cls, lines: Iterable[Sequence[str]]) -> "Grid | None":
        """Skip a title and empty rows. None where nothing looks like a header."""
        rows: list[tuple[int, list[str]]] = []
        size = 0
        for number, line in enumerate(lines, 1):
            size += len(line) + 1
            check_size(size, len(rows))
            cells = [tidy(cell) for cell in line]
            if any(cells):
                rows.append((number, cells))
                if len(rows) == HEADER_ROWS and not any(_likeness(each) for _, each in rows):
                    return None
        likeness = [_likeness(cells) for _, cells in rows[:HEADER_ROWS]]
        if not any(likeness):
            return None
        start = likeness.index(max(likeness))
        header_row, headings = rows[start]
        body = [Row(number, cells) for number, cells in rows[start + 1 :] if cells != headings]
        return cls(header_row, headings, body)


def tidy(cell: str) -> str:
    """Without padding, visible or not."""
    return cell.strip().strip("\ufeff\u200b\x1a").strip()


def check_size(cells: int, rows: int = 0) -> None:
    if rows > MAX_ROWS:
        raise too_large(f"it has more than {MAX_ROWS:,} rows")
    if cells > MAX_CELLS:
        raise too_large(f"it spans more than {MAX_CELLS:,} cells")


def _likeness(cells: Sequence[str]) -> int:
    return header_likeness(cells[:MAX_COLUMNS])
