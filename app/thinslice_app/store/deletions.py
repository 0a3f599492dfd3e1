"""Deletions whose last traces may still be on a disk. None holds a name."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from thinslice_app.store import erasures
from thinslice_app.store.database import Connection
from thinslice_app.store.schema import JSON, Time, columns, every, first, metadata

table = sa.Table(
    "deletions",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("runs", JSON, nullable=False),
    sa.Column("finished_at", Time, index=True),
    sa.Column("target", sa.Text),
)


@dataclass(frozen=True)
class DeletionRow:
    id: str
    runs: list[str]  # the job engine's runs that may hold a copy of a deleted video
    target: str | None = None  # the digest of what was asked to be deleted, until it is done
    finished_at: float | None = None


_rows = sa.select(*columns(DeletionRow, table))
_pending = _rows.where(table.c.finished_at.is_(None)).order_by(table.c.id.desc())


def insert(conn: Connection, deletion: DeletionRow) -> None:
    conn.execute(table.insert(), vars(deletion))


def find(conn: Connection, deletion_id: str) -> DeletionRow | None:
    return first(DeletionRow, conn.execute(_rows.filter_by(id=deletion_id)))


def set_runs(conn: Connection, deletion_id: str, runs: list[str]) -> None:
    conn.execute(table.update().filter_by(id=deletion_id).values(runs=runs))


def pending_for(conn: Connection, target: str) -> DeletionRow | None:
    return first(DeletionRow, conn.execute(_pending.filter_by(target=target)))


def pending(conn: Connection, limit: int) -> list[DeletionRow]:
    """Those whose records are all deleted, the newest first."""
    still_searching = sa.exists().where(erasures.unread.c.deletion_id == table.c.id)
    return every(DeletionRow, conn.execute(_pending.where(~still_searching).limit(limit)))


def finish(conn: Connection, deletion_ids: Collection[str], moment: float) -> None:
    these = table.update().where(table.c.id.in_(deletion_ids))
    conn.execute(these.values(finished_at=moment, target=None))


def forget_before(conn: Connection, moment: float, limit: int) -> int:
    old = sa.select(table.c.id).where(table.c.finished_at < moment).limit(limit)
    return conn.execute(table.delete().where(table.c.id.in_(list(conn.scalars(old))))).rowcount
