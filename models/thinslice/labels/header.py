"""Which rows of a sheet are its header."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

from thinslice.labels.grid import Column, Grid, check_size, tidy
from thinslice.labels.names import FILE_NAME
from thinslice.labels.values import is_rating

# Says what a text would name if it were a heading: a role, a trait or a key of `columns`.
Recogniser = Callable[[str], str | None]

SEARCHED_ROWS = 50
MOST_HEADER_ROWS = 4
SURE = 2  # a row with this many recognised headings is not a title


def find_header(lines: Iterable[Sequence[str]], recognise: Recogniser) -> Grid | None:
    """Skip a title, empty rows and a repeated header. None where nothing can be a header."""
    rows: list[list[str]] = []
    numbers, size = [], 0
    for number, line in enumerate(lines, 1):
        size += len(line) + 1
        cells = [tidy(cell) for cell in line]
        check_size(size, len(rows), _width(cells))
        if any(cells):
            numbers.append(number)
            rows.append(cells)
    if (found := _main_row(rows[:SEARCHED_ROWS], recognise)) is None:
        return None
    main, recognised = found
    start, end = main, main + 1
    while end < min(len(rows), main + MOST_HEADER_ROWS) and _continues(rows, main, end, recognise):
        end += 1
    header = [row for row in rows[main:end] if not _is_import_row(row)]
    width = max(map(len, header))
    if main and numbers[main - 1] + 1 == numbers[main] and not _is_data(rows[main - 1], recognise):
        above, filled = (rows[main - 1] + [""] * width)[:width], list(filter(None, rows[main]))
        if len(set(filled)) < len(filled) and sum(map(bool, above)) > 1:
            # One cell stands over a group of columns, such as a rater's five traits.
            for place in range(1, width):
                above[place] = above[place] or above[place - 1]
        if _width(above) > 2:
            header.append(above)
            start -= 1

    body = {i: rows[i] for i in range(end, len(rows)) if rows[i] not in rows[start:end]}
    headings = list(zip_longest(*header, fillvalue=""))
    if _has_row_names(rows[main], list(body.values()), recognise):
        headings.insert(0, ("",))
    check_size(len(headings) * len(body))
    columns = [
        Column(parts, {i: row[place] if place < len(row) else "" for i, row in body.items()})
        for place, parts in enumerate(headings)
    ]
    too_long = {i for i, row in body.items() if any(row[len(columns) :])}
    return Grid(columns, {i: numbers[i] for i in body}, numbers[start:end], too_long, recognised)


def _main_row(rows: list[list[str]], recognise: Recogniser) -> tuple[int, int] | None:
    """Of the rows above the data, the one with the most recognised headings, and their count."""
    merits: dict[int, tuple[int, int]] = {}
    for place, row in enumerate(rows):
        if _width(row) < 2:
            continue
        names = set(map(recognise, row)) - {None}
        # Videos' names may head columns, beside a first column that names the traits.
        if not _is_data(row, recognise) or "trait" in names or (not row[0] and not merits):
            merits[place] = len(names), _width(row)
        elif max(merits.values(), default=(0, 0))[0] >= SURE or _width(row) > 2:
            break
    if not merits:
        return None
    main = max(merits, key=merits.__getitem__)
    return main, merits[main][0]


def _continues(rows: list[list[str]], main: int, place: int, recognise: Recogniser) -> bool:
    """Whether a row below the main headings is more of the header."""
    row = rows[place]
    if any(map(_is_import_row, rows[place : place + 2])):
        return True
    if _is_data(row, recognise):
        return False
    names = list(map(recognise, row))
    if any(name and name == recognise(a) for name, a in zip(names, rows[main], strict=False)):
        return True
    # pandas starts a row of its header with the level's name or none, and ends with the index's.
    starts_level = names[0] in ("video", "rater") or not (row[0] or rows[main][0])
    return starts_level and (_width(row) == 1 or all(row[1:]))


def _has_row_names(header: list[str], body: list[list[str]], recognise: Recogniser) -> bool:
    """R's write.table gives its first column no heading, not even an empty one."""
    if not body or any(len(row) != len(header) + 1 for row in body):
        return False
    numbered = all(row[0].isdecimal() and not is_rating(row[1]) for row in body)
    named = "video" not in map(recognise, header) and not any(is_rating(row[0]) for row in body)
    return any(row[-1] for row in body) and (numbered or (named and bool(recognise(header[0]))))


def _is_import_row(row: list[str]) -> bool:
    """Qualtrics ends its header with a row of ids for its own use."""
    return any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row)


def _is_data(row: list[str], recognise: Recogniser) -> bool:
    """A header may hold a number or a video's name, but then it has several headings too."""
    valued = any(
        is_rating(cell) or (FILE_NAME.search(cell[:1000]) and not recognise(cell)) for cell in row
    )
    return valued and len(set(map(recognise, row)) - {None}) <= SURE


def _width(row: list[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)
