"""Every page of a list, as one stream."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Literal

from fastapi.responses import StreamingResponse

from thinslice_app.infra import tables
from thinslice_app.infra.paging import PageRequest
from thinslice_app.predictions.export import trait_columns

BATCH = 500
Format = Literal["jsonl", "csv"]
MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


def exported(headers: Mapping[str, str]) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI description of an export's reply, which has these headers too."""
    meanings = {"Content-Disposition": "A name for the file.", **headers}
    text = {"schema": {"type": "string"}}
    return {
        200: {
            "description": "One record a line.",
            "content": dict.fromkeys(MEDIA_TYPES.values(), text),
            "headers": {name: {"description": each, **text} for name, each in meanings.items()},
        }
    }


def _batches(page: Callable[[PageRequest], Any]) -> Iterator[list[Any]]:
    """No transaction is left open while a slow client reads."""
    found = page(PageRequest(BATCH, None))
    yield found.items
    while found.next_cursor:
        found = page(PageRequest.at(BATCH, found.next_cursor))
        yield found.items


def export(
    name: str,
    format: Format,
    page: Callable[[PageRequest], Any],
    columns: Sequence[str],
    flat: Callable[[Any], Mapping[str, Any]],
) -> StreamingResponse:
    """A CSV file has `columns`, and those of the own traits that its first page has."""
    rest = _batches(page)
    first = next(rest)  # so that an unknown domain is an error, not a cut stream
    traits = dict.fromkeys(name for each in first for name, _ in each.traits or ())
    batches, columns = chain([first], rest), [*dict.fromkeys([*columns, *trait_columns(traits)])]
    lines = (
        tables.csv_lines(batches, columns, flat) if format == "csv" else tables.json_lines(batches)
    )
    headers = {"Content-Disposition": f'attachment; filename="{name}.{format}"'}
    return StreamingResponse(lines, headers=headers, media_type=MEDIA_TYPES[format])
