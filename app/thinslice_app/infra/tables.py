"""Records as JSON Lines or CSV, a batch at a time."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from thinslice.core.cells import as_text

T = TypeVar("T")
NUMBERS = (float, int)  # most cells are, and need no converting


def as_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, list):
        return to_json(value).decode()
    return as_text(str(value)) if isinstance(value, str) else value


def json_lines(batches: Iterable[Sequence[BaseModel]]) -> Iterator[str]:
    for batch in batches:
        yield "".join(record.model_dump_json() + "\n" for record in batch)


def csv_lines(
    batches: Iterable[Sequence[T]], columns: Sequence[str], flat: Callable[[T], Mapping[str, Any]]
) -> Iterator[str]:
    yield "\ufeff" + ",".join(columns) + "\r\n"  # without the mark, Excel garbles other alphabets
    for batch in batches:
        text = io.StringIO()
        rows = (
            [cell if type(cell) in NUMBERS else as_cell(cell) for cell in map(row.get, columns)]
            for row in map(flat, batch)
        )
        # Quoted, or a spreadsheet that splits on semicolons would start a new cell inside an id.
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
        yield text.getvalue()
