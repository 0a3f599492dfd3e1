"""Domains, and which of its snapshots and versions each one uses."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from thinslice_app.store import database
from thinslice_app.store.database import Connection
from thinslice_app.store.schema import JSON, EnumText, Time, columns, every, first, metadata


class Deleted(StrEnum):
    """A deleted domain's row stays while its predictions do, since they show its name."""

    KEEPING_PREDICTIONS = "keeping_predictions"
    WITH_PREDICTIONS = "with_predictions"


_EXISTS = sa.text("deleted IS NULL")

table = sa.Table(
    "domains",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("active_version", sa.Integer),
    sa.Column("last_version", sa.Integer, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("created_at", Time, nullable=False),
    sa.Column("released", sa.Boolean, nullable=False),
    sa.Column("base_id", sa.Integer),
    sa.Column("tip_id", sa.Integer),
    sa.Column("newest_id", sa.Integer),
    sa.Column("deleted", EnumText(Deleted)),
    sa.Column("own_traits", JSON, nullable=False),  # all that any of its versions has scored
    sa.Index(None, "name", unique=True, sqlite_where=_EXISTS, postgresql_where=_EXISTS),
)


@dataclass(frozen=True)
class DomainRow:
    id: str
    name: str
    active_version: int | None
    last_version: int  # the highest number that has been given out
    revision: int  # counts edits, activations and erasures, for the `etag`
    created_at: float
    released: bool  # whether a version has ever been activated
    # The ids of three snapshots:
    base_id: int | None  # the one that was activated last; until then, the last request's
    tip_id: int | None  # that one with the waiting edits, which the next edit builds on
    newest_id: int | None  # that of the last version which a request made
    model_id: str | None  # the active version's base model


_versions = sa.table(
    "versions", *map(sa.column, ("domain_id", "number", "model_id", "snapshot_id"))
)
_active = (_versions.c.domain_id == table.c.id) & (_versions.c.number == table.c.active_version)
_rows = (
    sa.select(*columns(DomainRow, table, model_id=_versions.c.model_id))
    .select_from(table.outerjoin(_versions, _active))
    .where(_EXISTS)
)


def lock(conn: Connection, *, shared: bool = False) -> None:
    """Taken by a write that changes any domain, clip or version, or the current model.

    A write that only needs them to stay as they are takes it with `shared`.
    """
    database.lock(conn, "domains", shared=shared)


def by_id(conn: Connection, domain_id: str | None) -> DomainRow | None:
    return first(DomainRow, conn.execute(_rows.where(table.c.id == domain_id)))


def by_name(conn: Connection, name: str) -> DomainRow | None:
    return first(DomainRow, conn.execute(_rows.where(table.c.name == name)))


def these(conn: Connection, domain_ids: Collection[str]) -> list[DomainRow]:
    """Those that still exist, by name."""
    query = _rows.where(table.c.id.in_(domain_ids)).order_by(table.c.name)
    return every(DomainRow, conn.execute(query))


def names(conn: Connection, domain_ids: Collection[str]) -> list[str]:
    return [domain.name for domain in these(conn, domain_ids)] if domain_ids else []


def page(conn: Connection, after: str | None = None, limit: int | None = None) -> list[DomainRow]:
    query = _rows.where(table.c.name > (after or "")).order_by(table.c.name).limit(limit)
    return every(DomainRow, conn.execute(query))


def lacking(conn: Connection, model_id: str) -> list[DomainRow]:
    """The domains whose released snapshot has not been fitted on this model."""
    other = _versions.alias()
    fitted = sa.exists().where(other.c.snapshot_id == table.c.base_id, other.c.model_id == model_id)
    query = _rows.where(table.c.released, ~fitted).order_by(table.c.name)
    return every(DomainRow, conn.execute(query))


def awaiting_purge(conn: Connection) -> dict[str, str]:
    """By id, the names of the deleted domains whose predictions have yet to follow them."""
    query = sa.select(table.c.id, table.c.name).filter_by(deleted=Deleted.WITH_PREDICTIONS)
    return dict(conn.execute(query).all())


def unreferenced(conn: Connection) -> list[str]:
    """The ids of the deleted domains whose predictions were kept, and have gone since."""
    jobs = sa.table("jobs", sa.column("domain_id"))
    query = sa.select(table.c.id).filter_by(deleted=Deleted.KEEPING_PREDICTIONS)
    return list(conn.scalars(query.where(~sa.exists().where(jobs.c.domain_id == table.c.id))))


def own_traits(conn: Connection, name: str | None) -> list[str]:
    """The own traits that predictions may have: in this domain, or with no name in any domain."""
    query = sa.select(table.c.own_traits).order_by(table.c.id)
    found = conn.scalars(query.filter_by(name=name).where(_EXISTS) if name else query)
    return list(dict.fromkeys(trait for traits in found for trait in traits))


def insert(conn: Connection, domain_id: str, name: str, created_at: float) -> None:
    fresh = {"last_version": 0, "revision": 0, "released": False, "own_traits": []}
    conn.execute(table.insert().values(id=domain_id, name=name, created_at=created_at, **fresh))


def update(conn: Connection, domain_id: str, **values: Any) -> None:
    conn.execute(table.update().filter_by(id=domain_id).values(values))


def revise(conn: Connection, domain_id: str, **values: Any) -> None:
    """Update the domain and change its `etag`, so that an editor with the old one is stopped."""
    update(conn, domain_id, revision=table.c.revision + 1, **values)


def purge(conn: Connection, domain_id: str) -> None:
    conn.execute(table.delete().filter_by(id=domain_id))
