"""The change feed. Its oldest row only marks where it starts, and is never served."""

from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sa

from thinslice_app.store import profiles
from thinslice_app.store.database import Connection
from thinslice_app.store.schema import EnumText, Time, columns, every, first, metadata


class ChangeType(StrEnum):
    SUBJECT_UPDATED = "subject.updated"
    SUBJECT_ERASED = "subject.erased"
    DOMAIN_ACTIVATED = "domain.activated"
    DOMAIN_DELETED = "domain.deleted"
    MODEL_ACTIVATED = "model.activated"


# An entry stores only a person's uid. Their name is joined in, so an erasure leaves it nowhere.
table = sa.Table(
    "changes",
    metadata,
    sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("type", EnumText(ChangeType), nullable=False),
    sa.Column("created_at", Time, nullable=False),
    sa.Column("uid", sa.Text),
    sa.Column("domain", sa.Text),
    sa.Column("version", sa.Integer),
    sa.Column("model", sa.Text),
)


@dataclass(frozen=True)
class ChangeRow:
    number: int
    type: ChangeType
    created_at: float
    subject: str | None
    uid: str | None
    domain: str | None
    version: int | None
    model: str | None


_people = profiles.subjects
_rows = sa.select(*columns(ChangeRow, table, subject=_people.c.name)).select_from(
    table.outerjoin(_people, _people.c.uid == table.c.uid)
)
_insert = table.insert().returning(table.c.number)


def insert(conn: Connection, kind: ChangeType, stamp: float, **values: str | int | None) -> int:
    """Gives its number. `stamp` must be this write's, as that keeps numbers in commit order."""
    return conn.execute(_insert, {"type": kind, "created_at": stamp, **values}).scalar_one()


def find(conn: Connection, number: int) -> ChangeRow | None:
    return first(ChangeRow, conn.execute(_rows.where(table.c.number == number)))


def oldest(conn: Connection) -> ChangeRow:
    return ChangeRow(*conn.execute(_rows.order_by(table.c.number).limit(1)).one())


def newest(conn: Connection) -> ChangeRow:
    return ChangeRow(*conn.execute(_rows.order_by(table.c.number.desc()).limit(1)).one())


def between(conn: Connection, after: int, last: int, limit: int) -> list[ChangeRow]:
    query = _rows.where(table.c.number > after, table.c.number <= last)
    return every(ChangeRow, conn.execute(query.order_by(table.c.number).limit(limit)))


def delete_before(conn: Connection, moment: float, limit: int) -> int:
    """All but the newest of the old ones, which then marks the start. Gives how many."""
    head = sa.select(table.c.number, table.c.created_at).order_by(table.c.number).limit(limit)
    start = max((row.number for row in conn.execute(head) if row.created_at < moment), default=0)
    return conn.execute(table.delete().where(table.c.number < start)).rowcount
