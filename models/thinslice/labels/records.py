"""JSON, in the shapes that scripts, data frames and Label Studio write."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from thinslice.labels.grid import Column, Grid, check_size, tidy
from thinslice.labels.header import Recogniser, find_header
from thinslice.labels.problems import quote, unreadable

KEY_COLUMN = "(key)"
VALUE_KEYS = {"rating", "number", "choices", "text", "value", "score"}

Record = dict[str, str]
Entry = dict[str, Any]


def read_records(text: str, recognise: Recogniser) -> Grid | None:
    check_size(text.count(","))  # before parsing, which takes far more memory than the text
    try:
        try:
            value = parse_json(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            value = [parse_json(line) for line in re.split("[\r\n]", text) if line.strip()]
        return _grid(value, recognise)
    except json.JSONDecodeError as error:
        raise unreadable(
            f"it is not valid JSON ({error.msg}, at line {error.lineno}, column {error.colno})."
        ) from error
    except RecursionError as error:
        raise unreadable("its JSON is nested too deeply.") from error


def parse_json(text: str) -> Any:
    """Numbers stay as they are written, and a repeated key is refused."""

    def unique(pairs: list[tuple[str, Any]]) -> Entry:
        if len(members := dict(pairs)) < len(pairs):
            ((repeated, _),) = Counter(name for name, _ in pairs).most_common(1)
            raise unreadable(f"an object has the key {quote(repeated)} twice. Keep one.")
        return members

    return json.loads(
        text, object_pairs_hook=unique, parse_float=str, parse_int=str, parse_constant=str
    )


def _grid(value: Any, recognise: Recogniser) -> Grid | None:
    if isinstance(value, list):
        if all(isinstance(line, list) for line in value):
            return find_header((list(map(_text, line)) for line in value), recognise)
        return _from_entries(value, recognise)
    if not isinstance(value, dict):
        return None
    header, lines, index = value.get("columns"), value.get("data"), value.get("index")
    if isinstance(header, list) and _all(lines, list):  # pandas' orient="split"
        if isinstance(index, list):
            header = [*header, KEY_COLUMN]
            lines = [[*line, name] for line, name in zip(value["data"], index, strict=False)]
        return _grid([header, *(lines or ())], recognise)
    if "schema" in value and lines:  # pandas' orient="table"
        return _grid(lines, recognise)

    def headings(names: Iterable[str]) -> int:
        return len(set(map(recognise, list(names)[:100])) - {None})

    nested: Entry = {name: item for name, item in value.items() if isinstance(item, list | dict)}
    tables = {n: item for n, item in nested.items() if _all(item, dict) and _rates(item, recognise)}
    if _is_task(value) or (headings(value.keys() - nested.keys()) > (1 if tables else 0)):
        return _from_entries([value], recognise)
    if tables:  # a wrapper such as {"labels": [...]}, or each video's raters under its name
        entries = [{KEY_COLUMN: name, "ratings": items} for name, items in tables.items()]
        only, *others = tables.values()
        whole = not others and any(_is_task(e) or "video" in map(recognise, e) for e in only)
        return _from_entries(only if whole else entries, recognise)
    objects = {name: item for name, item in nested.items() if isinstance(item, dict)}
    inner = max(map(headings, objects.values()), default=0)
    if not inner and len(nested) == 1 and len(value.keys() & {"labels", "data"}) == 1:
        return _grid(nested.popitem()[1], recognise)
    # One letter may be a video's name as well as a trait's, so only longer keys count here.
    if inner > headings(name for name in nested if len(name) > 1):
        return _from_entries([{KEY_COLUMN: n, **item} for n, item in objects.items()], recognise)
    by_row: dict[str | int, Entry] = {}
    for heading, cells in nested.items():
        for name, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            by_row.setdefault(name, {KEY_COLUMN: name} if isinstance(name, str) else {})
            by_row[name][heading] = cell
    return _from_entries(list(by_row.values()), recognise)


def _from_entries(entries: list[Any], recognise: Recogniser) -> Grid | None:
    numbers: list[int] = []
    records: list[Record] = []
    headings: dict[str, None] = {}
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise unreadable(f"entry {number} is not an object with a video and its traits.")
        for record in _task_records(entry) if _is_task(entry) else _records(entry, recognise):
            numbers.append(number)
            records.append(record)
            headings.update(dict.fromkeys(record))
            check_size(len(headings) * len(records), len(records), len(headings))
    columns = [Column((name,), [record.get(name) for record in records]) for name in headings]
    return Grid(columns, numbers) if columns else None


def _records(entry: Entry, recognise: Recogniser) -> Iterator[Record]:
    """An entry's row, or a row for each member of its list of ratings."""
    lists = [name for name, item in entry.items() if _all(item, dict) and _rates(item, recognise)]
    if len(lists) > 1:
        raise unreadable(f"{' and '.join(map(quote, lists))} each hold ratings. Keep only one.")
    shared = flatten({name: item for name, item in entry.items() if name not in lists})
    if not lists:
        yield shared
    for outer in lists:
        for place, member in enumerate(entry[outer], 1):
            own = {f"{outer}.{n}" if n in shared else n: c for n, c in flatten(member).items()}
            if not {"rater", "trait"} & set(map(recognise, own)):
                own["annotation_id"] = str(place)
            yield shared | own


def _is_task(entry: Entry) -> bool:
    """Whether it is a task in Label Studio's full export."""
    annotations = entry.get("annotations")
    if not (isinstance(entry.get("data"), dict) and isinstance(annotations, list)):
        return False
    return all(isinstance(each, dict) and "result" in each for each in annotations)


def _task_records(task: Entry) -> Iterator[Record]:
    """A row for each annotation. The task's predictions and drafts are not ratings."""
    data: Entry = {}
    for name, item in task["data"].items():
        if isinstance(item, list):  # a repeater numbers its questions as it does these items
            for place, member in enumerate(item):
                data |= {f"{n}_{place}": cell for n, cell in flatten({name: member}).items()}
        else:
            data[name] = item
    if not task["annotations"]:
        yield flatten(data)
    for annotation in task["annotations"]:
        rater, reviews = annotation.get("completed_by"), annotation.get("reviews")
        action = annotation.get("last_action")
        if not action and _all(reviews, dict) and reviews[-1].get("accepted") is False:
            action = "rejected"
        record = data | {
            "annotator": rater.get("email") or rater.get("id")
            if isinstance(rater, dict)
            else rater,
            "annotation_id": annotation.get("id"),
            "was_cancelled": annotation.get("was_cancelled"),
            "last_action": action,
        }
        for result in annotation["result"] if _all(annotation["result"], dict) else ():
            name = _text(result.get("from_name"))
            while name in record:  # a second answer to one question is asked about, not dropped
                name += "'"
            record[name] = _text(result.get("value"))
        yield flatten(record)


def _all(items: Any, kind: type) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)


def _rates(members: list[Entry], recognise: Recogniser) -> bool:
    """Whether a list's members are rows, and not wrapped values such as [{"rating": 4}]."""
    names = {name for member in members[:100] for name in flatten(member)}
    return any(map(recognise, names - VALUE_KEYS)) or _is_task(members[0])


def flatten(entry: Entry, prefix: str = "") -> Record:
    """An object's members as text. Nested members get dotted names."""
    record: Record = {}
    for name, item in entry.items():
        if isinstance(item := _unwrap(item), dict):
            record |= flatten(item, f"{prefix}{_text(name)}.")
        else:
            record[prefix + _text(name)] = _text(item)
    return record


def _unwrap(item: Any) -> Any:
    while True:
        if isinstance(item, list) and len(item) == 1:
            item = item[0]
        elif isinstance(item, dict) and len(item) == 1 and item.keys() <= VALUE_KEYS:
            (item,) = item.values()
        else:
            return item


def _text(item: Any) -> str:
    if isinstance(item := _unwrap(item), str):
        return tidy(item.encode(errors="replace").decode())  # JSON can spell half a surrogate pair
    return "" if item in (None, [], {}) else json.dumps(item)
