"""A table of any format as columns of text, each with what it is known to hold."""

import re
from collections import Counter
from dataclasses import dataclass, field

from thinslice.labels.problems import too_large
from thinslice.labels.values import Scale, is_rating

MAX_CELLS = 2_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
IGNORE = "ignore"


@dataclass(eq=False)
class Column:
    parts: tuple[str, ...]  # its text in each row of the header, the main row first
    cells: dict[int, str]  # by the row's index; a JSON entry that lacks the key has no cell
    name: str = ""  # what messages call it, and its key in `columns`
    mapped: bool = False  # whether `columns` said what it holds
    role: str | None = None  # what it holds, if not ratings
    measure: str | None = None  # the trait or the questionnaire's item that it rates
    reversed: bool = False
    scale: Scale | None = None  # its own, which overrides the table's
    from_zero: set[int] = field(default_factory=set)  # rows whose scale the tool numbered from 0
    rater: str | None = None
    video: "str | Column | None" = None  # the video that it rates, or the column that names it
    skip: frozenset[str] = frozenset()  # rows that have one of these cells don't count
    note: str | None = None  # why it isn't read

    def __getitem__(self, index: int) -> str:
        return self.cells.get(index, "")

    @property
    def free(self) -> bool:
        return not (self.role or self.measure)

    @property
    def has_ratings(self) -> bool:
        return any(map(is_rating, self.values(20)))

    def values(self, most: int | None = None) -> list[str]:
        """Its different cells, without the empty one."""
        return [cell for cell in dict.fromkeys(self.cells.values()) if cell][:most]

    def overlaps(self, other: "Column") -> bool:
        return not self.cells.keys().isdisjoint(other.cells)

    def set_aside(self, note: str | None = None) -> None:
        self.role, self.measure, self.note = IGNORE, None, note


@dataclass
class Grid:
    columns: list[Column]
    rows: dict[int, int]  # each row's number, by its index
    header_rows: list[int] = field(default_factory=list)  # none in JSON
    too_long: set[int] = field(default_factory=set)  # rows that have more cells than the header
    recognised: int = 0  # how many of its headings are ones that a label table has
    missing: frozenset[str] = frozenset()  # a tool's codes for no answer, if they are off the scale
    notes: dict[str, None] = field(default_factory=dict)

    def note(self, text: str) -> None:
        self.notes[text] = None

    def headed(self, pattern: str) -> list[Column]:
        """The columns that have a heading which the regular expression matches, in any case."""
        matches = re.compile(pattern, re.IGNORECASE).fullmatch
        return [column for column in self.columns if any(map(matches, column.parts))]

    def add(self, column: Column) -> Column:
        check_size(columns=len(self.columns) + 1)
        self.columns.append(column)
        return column


def name_columns(columns: list[Column]) -> None:
    """By the main heading; where that is repeated, by all headings, and then by a number."""
    for column in columns:
        column.name = next(filter(None, column.parts), "")
    counts = Counter(column.name for column in columns)
    for column in columns:
        if counts[column.name] > 1:
            column.name = " / ".join(dict.fromkeys(filter(None, column.parts)))
    counts, seen = Counter(column.name for column in columns), Counter[str]()
    for column in columns:
        if counts[column.name] > 1:
            seen[column.name] += 1
            column.name = f"{column.name} ({seen[column.name]})".strip()


def tidy(cell: str) -> str:
    """Without padding, visible or not."""
    return cell.strip().strip("\ufeff\u200b\x1a").strip()


def check_size(cells: int = 0, rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise too_large(f"it has more than {MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise too_large(f"it has more than {MAX_COLUMNS:,} columns")
    if cells > MAX_CELLS:
        raise too_large(f"it spans more than {MAX_CELLS:,} cells")
