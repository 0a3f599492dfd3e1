"""A table of any format as columns of text, each with what it is known to hold."""

import re
from collections import Counter
from dataclasses import dataclass, field

from thinslice.labels.problems import too_large
from thinslice.labels.values import Scale

MAX_CELLS = 2_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
IGNORE = "ignore"


@dataclass(eq=False)
class Column:
    """A column, or one of the names in a long table's trait column."""

    parts: tuple[str, ...]  # its text in each row of the header, the main row first
    cells: list[str | None] = field(default_factory=list)  # None where a JSON entry lacks the key
    name: str = ""  # what messages call it, and its key in `columns`
    mapped: bool = False  # whether `columns` said what it holds
    role: str | None = None  # what it holds, if not ratings of one measure
    measure: str | None = None  # the trait or the questionnaire's item that it rates
    reversed: bool = False
    scale: Scale | None = None  # its own, which overrides the table's
    from_zero: bool = False  # whether the tool numbered the scale's points from zero
    rater: str | None = None
    video: str | None = None  # the video that it rates, if that is the same in every row
    video_column: "Column | None" = None  # or else the column that names that video
    skip: frozenset[str] = frozenset()  # rows that have one of these cells don't count
    note: str | None = None  # why it isn't read

    def __getitem__(self, index: int) -> str:
        return self.cells[index] or ""

    @property
    def free(self) -> bool:
        return not (self.role or self.measure)

    def values(self, most: int | None = None) -> list[str]:
        """Its different cells, without the empty one."""
        return [cell for cell in dict.fromkeys(self.cells) if cell][:most]

    def set_aside(self, note: str | None = None) -> None:
        self.role, self.measure, self.note = IGNORE, None, note


@dataclass
class Grid:
    columns: list[Column]
    rows: list[int]  # each row's number
    header_rows: list[int] = field(default_factory=list)  # none in JSON
    too_long: set[int] = field(default_factory=set)  # rows that have more cells than the header
    recognised: int = 0  # how many of its headings are ones that a label table has
    # These are set by the reader of the tool that wrote the table.
    raters: list[Column] = field(default_factory=list)  # columns that tell raters apart, best first
    missing: frozenset[str] = frozenset()  # codes for no answer, wherever they are off the scale
    notes: list[str] = field(default_factory=list)

    def headed(self, pattern: str) -> list[Column]:
        """The columns that have a heading which the regular expression matches, in any case."""
        matches = re.compile(pattern, re.IGNORECASE).fullmatch
        return [column for column in self.columns if any(map(matches, column.parts))]

    def add(self, heading: str, cells: list[str | None]) -> Column:
        check_size((len(self.columns) + 1) * len(self.rows), columns=len(self.columns) + 1)
        self.columns.append(Column((heading,), cells))
        return self.columns[-1]

    def name_columns(self) -> None:
        """By the main heading; where that is repeated, by all headings, and then by a number."""
        names = [next(filter(None, column.parts), "") for column in self.columns]
        counts = Counter(names)
        names = [
            name if counts[name] == 1 else " / ".join(dict.fromkeys(filter(None, column.parts)))
            for name, column in zip(names, self.columns, strict=True)
        ]
        counts, seen = Counter(names), Counter[str]()
        for name, column in zip(names, self.columns, strict=True):
            seen[name] += 1
            column.name = name if counts[name] == 1 else f"{name} ({seen[name]})".strip()


def tidy(cell: str) -> str:
    """Without padding, visible or not."""
    return cell.strip().strip("\ufeff\u200b\x1a").strip()


def check_size(cells: int, rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise too_large(f"it has more than {MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise too_large(f"it has more than {MAX_COLUMNS:,} columns")
    if cells > MAX_CELLS:
        raise too_large(f"it spans more than {MAX_CELLS:,} cells")
