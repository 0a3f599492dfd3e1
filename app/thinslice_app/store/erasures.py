"""What is remembered of an erasure, so that queued work and backfills can't undo it.

Names are stored only as digests, under a random key that belongs to this database.
"""

import hmac
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from thinslice_app.store import database, properties
from thinslice_app.store.database import Connection
from thinslice_app.store.schema import Time, columns, every, in_chunks, metadata

KEY = "digest key"  # the property, which a migration sets
Named = Literal["subject", "file", "prediction", "domain"]

tombstones = sa.Table(
    "tombstones",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("erased_at", Time, nullable=False, index=True),
)

# Addresses that were queued for an erased person. Only by reading one can its copies be found.
unread = sa.Table(
    "unread_sources",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # of the prediction that was erased
    sa.Column("deletion_id", sa.Text, nullable=False, index=True),
    sa.Column("address", sa.Text, nullable=False),
    sa.Column("give_up_at", Time, nullable=False),
)


@dataclass(frozen=True)
class UnreadRow:
    id: str
    deletion_id: str
    address: str
    give_up_at: float


def lock(conn: Connection, *, shared: bool = False) -> None:
    """An erasure takes it alone. A write that acts on a missing tombstone shares it."""
    database.lock(conn, "erasures", shared=shared)


def digests(conn: Connection, kind: Named, names: Collection[str]) -> dict[str, str]:
    """Each name, by its digest."""
    key = str(properties.get(conn, KEY)).encode()
    return {hmac.digest(key, f"{kind} {name}".encode(), "sha256").hex(): name for name in names}


def remember(conn: Connection, kind: Named, names: Collection[str], moment: float) -> None:
    for chunk in in_chunks(digests(conn, kind, names)):
        conn.execute(tombstones.delete().where(tombstones.c.digest.in_(chunk)))
        conn.execute(tombstones.insert(), [{"digest": each, "erased_at": moment} for each in chunk])


def erased_at(conn: Connection, kind: Named, names: Collection[str]) -> dict[str, float]:
    """When each of these was last erased, for those that were."""
    named = digests(conn, kind, names)
    queries = (tombstones.select().where(tombstones.c.digest.in_(c)) for c in in_chunks(named))
    return {named[digest]: moment for query in queries for digest, moment in conn.execute(query)}


def forget_before(conn: Connection, moment: float, limit: int) -> int:
    old = sa.select(tombstones.c.digest).where(tombstones.c.erased_at < moment).limit(limit)
    statement = tombstones.delete().where(tombstones.c.digest.in_(list(conn.scalars(old))))
    return conn.execute(statement).rowcount


def insert_unread(conn: Connection, rows: Collection[UnreadRow]) -> None:
    if rows:
        conn.execute(unread.insert(), [vars(row) for row in rows])


def all_unread(conn: Connection) -> list[UnreadRow]:
    """Those that have the least time left come first."""
    query = sa.select(*columns(UnreadRow, unread)).order_by(unread.c.give_up_at)
    return every(UnreadRow, conn.execute(query))


def delete_unread(conn: Connection, prediction_id: str) -> bool:
    return conn.execute(unread.delete().filter_by(id=prediction_id)).rowcount > 0
