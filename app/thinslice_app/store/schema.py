"""What each resource's table is made from, and how its rows become typed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from enum import StrEnum
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

T = TypeVar("T")

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

JSON = sa.JSON(none_as_null=True)
Json = dict[str, Any]
Time = sa.Double  # seconds since 1970


class EnumText(sa.TypeDecorator[Any]):
    """Text that is read as a member of an enumeration."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, kind: type[StrEnum]) -> None:
        super().__init__()
        self.kind = kind

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return None if value is None else self.kind(value)


class Document(sa.TypeDecorator[Any]):
    """JSON that is read and written as a pydantic model."""

    impl = sa.JSON
    cache_ok = True

    def __init__(self, model: type[BaseModel]) -> None:
        super().__init__(none_as_null=True)
        self.model = model

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        return None if value is None else value.model_dump(mode="json")

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return None if value is None else self.model.model_validate(value)


def parent(name: str, target: sa.Column[Any], **options: Any) -> sa.Column[str]:
    """A reference to the row with which this one is deleted."""
    return sa.Column(name, sa.Text, sa.ForeignKey(target, ondelete="CASCADE"), **options)


def columns(row: Any, table: sa.Table, **others: sa.ColumnElement[Any]) -> list[Any]:
    """The column for each field of a row's dataclass: the table's, unless another is named."""
    return [others[f.name] if f.name in others else table.c[f.name] for f in fields(row)]


def first(row: Callable[..., T], result: sa.Result[Any]) -> T | None:
    found = result.first()
    return None if found is None else row(*found)


def every(row: Callable[..., T], result: sa.Result[Any]) -> list[T]:
    return [row(*found) for found in result]


def in_chunks(values: Iterable[T]) -> Iterator[list[T]]:
    """Few enough at a time for one statement's parameters."""
    remaining = iter(values)
    while chunk := list(islice(remaining, 1000)):
        yield chunk
