"""JSON, in the shapes that scripts and data frames write."""

import json
from typing import Any

from thinslice.labels.columns import FULL_NAMES, KNOWN, key, trait_of
from thinslice.labels.grid import Grid, Row, check_size, tidy
from thinslice.labels.problems import unreadable

KEY_COLUMN = "(key)"


class _Object(tuple[tuple[str, Any], ...]):
    """An object's pairs. A dict would drop a duplicate without a word."""


DECODER = json.JSONDecoder(
    object_pairs_hook=_Object, parse_float=str, parse_int=str, parse_constant=str
)


def read_records(text: str) -> Grid | None:
    check_size(text.count(","))  # before parsing, which takes far more memory than the text
    try:
        return _grid(_parse(text))
    except json.JSONDecodeError as error:
        raise unreadable(
            f"it is not valid JSON ({error.msg}, at line {error.lineno}, column {error.colno})."
        ) from error
    except RecursionError as error:
        raise unreadable("its JSON is nested too deeply.") from error


def _parse(text: str) -> Any:
    """One value, or a list of them for JSON Lines."""
    values, end = [], 0
    while (end := json.decoder.WHITESPACE.match(text, end).end()) < len(text):  # type: ignore[attr-defined]
        value, end = DECODER.raw_decode(text, end)
        values.append(value)
    return values[0] if len(values) == 1 else values


def _grid(value: Any) -> Grid | None:
    if isinstance(value, list):
        if all(isinstance(item, list) for item in value):
            return Grid.below_header([_text(cell) for cell in line] for line in value)
        return _from_entries(value)
    if not isinstance(value, _Object):
        return None
    members = dict(value)
    nested = [item for _, item in value if isinstance(item, list | _Object)]
    if isinstance(members.get("columns"), list) and isinstance(members.get("data"), list):
        return _grid([members["columns"], *members["data"]])
    if len(nested) < len(value) and any(map(trait_of, members)):
        return _from_entries([value])
    by_video = [item for item in nested if isinstance(item, _Object) and _is_entry(item)]
    # One letter may as well be a video's name as a trait's.
    if any(key(name) in FULL_NAMES for name in members) or (
        not by_video and any(map(trait_of, members))
    ):
        return _from_entries(_transpose(value))
    if by_video:
        return _from_entries(
            [
                _Object([(KEY_COLUMN, name), *item]) if isinstance(item, _Object) else item
                for name, item in value
            ]
        )
    grids = [grid for grid in map(_grid, nested) if grid]  # a wrapper, such as {"labels": [...]}
    return grids[0] if len(grids) == 1 else None


def _is_entry(item: _Object) -> bool:
    return any(key(name) in KNOWN and not isinstance(cell, list | _Object) for name, cell in item)


def _transpose(columns: _Object) -> list[_Object]:
    entries: dict[str | int, list[tuple[str, Any]]] = {}
    for heading, cells in columns:
        if isinstance(cells, list | _Object):
            for name, cell in cells if isinstance(cells, _Object) else enumerate(cells):
                start = [(KEY_COLUMN, name)] if isinstance(name, str) else []
                entries.setdefault(name, start).append((heading, cell))
    return [_Object(entry) for entry in entries.values()]


def _from_entries(entries: list[Any]) -> Grid | None:
    """A key that an entry repeats becomes a repeated column, which is refused where it matters."""
    columns: dict[tuple[str, int], None] = {}
    records = []
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, _Object):
            raise unreadable(f"entry {number} is not an object with a video and its traits.")
        record: dict[tuple[str, int], str] = {}
        for name, cell in _flatten(entry):
            heading = key(name) if key(name) in KNOWN and len(key(name)) > 2 else name
            if heading == "emotionalstability":
                heading = "emotional_stability"
            record[heading, int((heading, 0) in record)] = tidy(_text(cell))
        columns.update(dict.fromkeys(record))
        check_size(len(columns) * len(entries), len(entries))
        records.append(record)
    headings = [name for name, _ in columns]
    if not any(key(name) in KNOWN for name in headings):
        return None
    rows = [Row(i, [each.get(name) for name in columns]) for i, each in enumerate(records, 1)]
    return Grid(None, headings, rows)


def _flatten(entry: _Object) -> list[tuple[str, Any]]:
    """Lift traits out of a member such as `"traits": {...}`."""
    pairs: list[tuple[str, Any]] = []
    for name, cell in entry:
        grouped = isinstance(cell, _Object) and any(trait_of(inner) for inner, _ in cell)
        pairs.extend(cell if grouped else [(name, cell)])
    return pairs


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair
    if isinstance(cell, bool):
        return str(cell).lower()
    return "" if cell is None else "[...]" if isinstance(cell, list) else "{...}"
