"""JSON, in the shapes that scripts, data frames and Label Studio write."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from thinslice.labels.grid import Column, Grid, check_size, tidy
from thinslice.labels.header import Recogniser, find_header
from thinslice.labels.names import EXTENSION
from thinslice.labels.problems import quote, unreadable

KEY_COLUMN = "(key)"
VALUE_KEYS = {"rating", "number", "choices", "text", "value", "score"}

JsonObject = dict[str, Any]


def read_records(text: str, recognise: Recogniser) -> Grid | None:
    check_size(text.count(","))  # before parsing, which takes far more memory than the text
    try:
        try:
            value = parse_json(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            value = [parse_json(line) for line in re.split("[\r\n]", text) if line.strip()]
        entries = _as_list(value, recognise)
        if _all(entries, list):
            return find_header((list(map(_text, line)) for line in entries), recognise)
        return _grid(entries, recognise)
    except json.JSONDecodeError as error:
        raise unreadable(f"it is not valid JSON ({error}).") from error
    except RecursionError as error:
        raise unreadable("its JSON is nested too deeply.") from error


def parse_json(text: str) -> Any:
    """Numbers stay as they are written, and a repeated key is refused."""

    def unique(pairs: list[tuple[str, Any]]) -> JsonObject:
        if len(members := dict(pairs)) < len(pairs):
            ((repeated, _),) = Counter(name for name, _ in pairs).most_common(1)
            raise unreadable(f"an object has the key {quote(repeated)} twice. Keep one.")
        return members

    return json.loads(
        text, object_pairs_hook=unique, parse_float=str, parse_int=str, parse_constant=str
    )


def _as_list(value: JsonObject | list[Any], recognise: Recogniser) -> list[Any]:
    """The entries or rows that an object wraps, or holds by video or by column."""

    def headings(names: Iterable[str]) -> set[str | None]:
        return set(map(recognise, list(names)[:100])) - {None}

    if isinstance(value, list):
        return value
    if isinstance(value.get("columns"), list) and _all(value.get("data"), list):  # pandas' "split"
        index = value["index"] if isinstance(value.get("index"), list) else []
        lines = ([*line, *index[place : place + 1]] for place, line in enumerate(value["data"]))
        return [[*value["columns"], KEY_COLUMN], *lines]
    nested = {name: item for name, item in value.items() if isinstance(item, list | dict)}
    if _is_task(value) or "video" in headings(value.keys() - nested.keys()):
        return [value]
    tables = {name: item for name, item in nested.items() if _all(item, list) or _all(item, dict)}
    if len(tables) == 1 and not _is_file(*tables):
        return list(*tables.values())
    if not tables and len(wrapped := nested.keys() & {"labels", "data"}) == 1:
        return _as_list(nested[wrapped.pop()], recognise)
    members = (item[0] if _all(item, dict) else item for item in nested.values())
    inner = max((len(headings(each)) for each in members if isinstance(each, dict)), default=0)
    # One letter may be a video's name as well as a trait's, so only longer keys count here.
    if inner > len(headings(n for n in nested if len(n) > 1)) or all(map(_is_file, nested)):
        by_video = {n: item if isinstance(item, dict) else {"": item} for n, item in nested.items()}
        return [{KEY_COLUMN: name} | item for name, item in by_video.items()]
    by_row: dict[str | int, JsonObject] = {}
    for heading, cells in nested.items():
        for name, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            by_row.setdefault(name, {KEY_COLUMN: name} if isinstance(name, str) else {})
            by_row[name][heading] = cell
    return list(by_row.values())


def _grid(entries: list[Any], recognise: Recogniser) -> Grid | None:
    rows: dict[int, int] = {}
    cells: dict[str, dict[int, str]] = defaultdict(dict)
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise unreadable(f"entry {number} is not an object with a video and its traits.")
        for record in _annotations(entry) if _is_task(entry) else _records(entry, recognise):
            for name, cell in flatten(record).items():
                cells[name][len(rows)] = cell
            rows[len(rows)] = number
            check_size(len(cells) * len(rows), len(rows), len(cells))
    return Grid([Column((name,), each) for name, each in cells.items()], rows) if cells else None


def _records(entry: JsonObject, recognise: Recogniser) -> Iterator[JsonObject]:
    """An entry's row, or a row for each member of its list of ratings."""
    lists = [
        name
        for name, item in entry.items()
        if _all(item, dict) and any(map(recognise, flatten(item[0]).keys() - VALUE_KEYS))
    ]
    if len(lists) > 1:
        raise unreadable(f"{' and '.join(map(quote, lists))} each hold ratings. Keep only one.")
    shared = {name: item for name, item in entry.items() if name not in lists}
    for member in entry[lists[0]] if lists else [{}]:
        yield shared | {f"{lists[0]}.{n}" if n in shared else n: c for n, c in member.items()}


def _is_task(entry: JsonObject) -> bool:
    """Whether it is a task in Label Studio's full export."""
    done = entry.get("annotations")
    has_results = done == [] or (_all(done, dict) and all("result" in each for each in done or ()))
    return has_results and isinstance(entry.get("data"), dict)


def _annotations(task: JsonObject) -> Iterator[JsonObject]:
    """A row for each annotation. The task's predictions and drafts are not ratings."""
    data = {name: item for name, item in task["data"].items() if not isinstance(item, list)}
    for name in sorted(task["data"].keys() - data.keys()):
        for place, item in enumerate(task["data"][name]):  # as a repeater numbers its questions
            data |= {f"{heading}_{place}": cell for heading, cell in flatten({name: item}).items()}
    for annotation in task["annotations"] or [{"result": []}]:
        rater, reviews = annotation.get("completed_by"), annotation.get("reviews")
        rejected = _all(reviews, dict) and reviews[-1].get("accepted") is False
        record = data | {
            "annotator": rater.get("email") or rater.get("id") if _all([rater], dict) else rater,
            "annotation_id": annotation.get("id"),
            "was_cancelled": annotation.get("was_cancelled"),
            "last_action": annotation.get("last_action") or ("rejected" if rejected else ""),
        }
        for result in annotation["result"] if _all(annotation["result"], dict) else ():
            name = _text(result.get("from_name"))
            while name in record:  # a second answer to one question is asked about, not dropped
                name += "'"
            record[name] = _text(result.get("value"))
        yield record


def _is_file(name: str) -> bool:
    return bool(re.search(f"(?i){EXTENSION}$", name))


def _all(items: Any, kind: type) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)


def flatten(entry: JsonObject, prefix: str = "") -> dict[str, str]:
    """An object's members as text. Nested members get dotted names."""
    record: dict[str, str] = {}
    for name, item in entry.items():
        if isinstance(item := _unwrap(item), dict):
            record |= flatten(item, f"{prefix}{_text(name)}.")
        else:
            record[prefix + _text(name)] = _text(item)
    return record


def _unwrap(item: Any) -> Any:
    """The 4 of `[{"rating": 4}]`."""
    if isinstance(item, dict) and len(item) == 1 and item.keys() <= VALUE_KEYS:
        item = list(item.values())
    return _unwrap(item[0]) if isinstance(item, list) and len(item) == 1 else item


def _text(item: Any) -> str:
    if isinstance(item := _unwrap(item), str):
        return tidy(item.encode(errors="replace").decode())  # JSON can spell half a surrogate pair
    return "" if item in (None, [], {}) else json.dumps(item)
