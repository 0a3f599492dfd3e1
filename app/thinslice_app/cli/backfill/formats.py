"""The output's rows, and reading and writing them in each format."""

import csv
import json
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import IO, Any, Protocol, get_origin

from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic_core import to_json

from thinslice.core.cells import from_text
from thinslice.core.subjects import stored_id
from thinslice.core.traits import TRAITS
from thinslice_app.infra.tables import csv_lines
from thinslice_app.predictions import export, measures
from thinslice_client.models import Prediction

Row = dict[str, Any]


def _trait_types(traits: Iterable[str]) -> dict[str, type]:
    names = export.trait_columns(traits)
    return {name: int if name.endswith("_percentile") else float for name in names}


TYPES: dict[str, type] = {
    **dict.fromkeys(("video", "path", *export.COLUMNS), str),
    **_trait_types(TRAITS),
    "version": int,
    "duration": float,
    "in_profile": bool,
    "created_at": datetime,
    "finished_at": datetime,
}
# The further columns of each part that `--include` can name. A list is JSON text in a CSV file.
INCLUDED: dict[str, dict[str, Any]] = {
    "embedding": {"embedding": list[float]},
    "measures": {**dict.fromkeys(measures.NAMES, float), "measures": list[dict[str, float | None]]},
}
ALL_TYPES = TYPES | {name: kind for part in INCLUDED.values() for name, kind in part.items()}
REQUIRED = {"video", "path", "id", "status"}  # a file from an earlier release may lack the others
ROW_GROUP = 10_000


def columns(parts: Collection[str], own_traits: Iterable[str]) -> list[str]:
    included = (name for part in INCLUDED if part in parts for name in INCLUDED[part])
    return [*TYPES, *export.trait_columns(own_traits), *included]


def own_traits(columns: Iterable[str]) -> tuple[str, ...]:
    """The traits beside the Big Five that a row or a file has columns for."""
    further = (name for name in columns if name not in ALL_TYPES)
    return tuple(n.removesuffix("_percentile") for n in further if n.endswith("_percentile"))


@cache
def _row_model(traits: tuple[str, ...]) -> type[BaseModel]:
    """Its fields are numbered, and have the columns' names as aliases, which may be any text."""
    fields: dict[str, Any] = {
        f"column_{number}": (kind, Field(alias=name))
        if name in REQUIRED
        else (kind | None, Field(None, alias=name))
        for number, (name, kind) in enumerate((ALL_TYPES | _trait_types(traits)).items())
    }
    return create_model("StoredRow", __config__=ConfigDict(extra="forbid"), **fields)


def included_cells(prediction: Prediction) -> Row:
    """The windows' measures, and beside them each one's mean over the windows that have it."""
    windows = [each.model_dump() for each in prediction.measures or ()]
    row: Row = {"measures": windows or None}
    for name in measures.NAMES:
        values = [each[name] for each in windows if each[name] is not None]
        row[name] = round(fmean(values), 3) if values else None
    return row


def _typed(cells: Any) -> Row:
    """Raises ValueError for a row that isn't one of ours."""
    if not isinstance(cells, dict):
        raise ValueError("it is not a row")
    row = _row_model(own_traits(cells)).model_validate(cells).model_dump(by_alias=True)
    return row | {"subject": row["subject"] and stored_id(row["subject"])}


def _unmarked(row: dict[str, str]) -> Row:
    """Release 0.2 marked every cell that didn't start with a letter, and so each row's id."""
    if from_text(row["id"]).startswith("'"):
        return {name: cell.removeprefix("'") or None for name, cell in row.items()}
    cells: Row = {name: from_text(cell) or None for name, cell in row.items()}
    lists = (
        name for name, cell in cells.items() if cell and get_origin(ALL_TYPES.get(name)) is list
    )
    return cells | {name: json.loads(cells[name]) for name in lists}


class Appendable(Protocol):
    """A format that can grow a row at a time. Reading leaves out a last row that was cut off."""

    def head(self, columns: list[str]) -> bytes: ...
    def line(self, row: Row) -> bytes: ...
    def read(self, path: Path) -> Iterator[Row]: ...


class Csv:
    def head(self, columns: list[str]) -> bytes:
        return next(csv_lines([], columns, dict)).encode()

    def line(self, row: Row) -> bytes:
        _, text = csv_lines([[row]], [*row], dict)
        return text.encode()

    def read(self, path: Path) -> Iterator[Row]:
        with path.open("rb") as file:
            rows = csv.reader(line.decode("utf-8-sig") for line in file if line.endswith(b"\n"))
            header = next(rows, [])
            if not REQUIRED <= set(header) <= {*ALL_TYPES, *_trait_types(own_traits(header))}:
                raise ValueError("it has other columns")
            for cells in rows:
                if len(cells) < len(header) and not file.peek(1):  # cut at a break inside a name
                    return
                yield _typed(_unmarked(dict(zip(header, cells, strict=True))))


class JsonLines:
    def head(self, columns: list[str]) -> bytes:
        return b""

    def line(self, row: Row) -> bytes:
        return to_json(row) + b"\n"

    def read(self, path: Path) -> Iterator[Row]:
        start = b'{"video":'
        with path.open("rb") as file:
            for line in file:
                if line.endswith(b"\n") or not start.startswith(line[: len(start)]):
                    yield _typed(json.loads(line))


def read_parquet(path: Path) -> Iterator[Row]:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        for batch in file.iter_batches(ROW_GROUP):
            yield from map(_typed, batch.to_pylist())


def write_parquet(rows: Iterable[Row], columns: list[str], file: IO[bytes]) -> None:
    import pyarrow
    from pyarrow import parquet

    window = pyarrow.struct(dict.fromkeys(measures.Measures.model_fields, pyarrow.float64()))
    kinds = {
        **{str: "string", int: "int64", float: "float64", bool: "bool"},
        datetime: pyarrow.timestamp("us", "UTC"),
        list[float]: pyarrow.list_(pyarrow.float64()),
        ALL_TYPES["measures"]: pyarrow.list_(window),
    }
    types = ALL_TYPES | _trait_types(own_traits(columns))
    schema = pyarrow.schema({name: kinds[types[name]] for name in columns})
    left = iter(rows)
    with parquet.ParquetWriter(file, schema) as writer:
        while group := list(islice(left, ROW_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
