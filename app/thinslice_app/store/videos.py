"""Which stored videos are needed, and which must no longer exist."""

from collections.abc import Collection

import sqlalchemy as sa

from thinslice_app.store import clips, jobs
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import Kind
from thinslice_app.store.schema import in_chunks, metadata

# A row stays until upkeep has seen that its video is gone.
trash = sa.Table(
    "trash",
    metadata,
    sa.Column("key", sa.Text, nullable=False, index=True),
    sa.Column("deletion_id", sa.Text),  # the deletion that waits for it
)

_keys: sa.BindParameter[str] = sa.bindparam("keys", expanding=True)
_needed = sa.union_all(
    sa.select(clips.table.c.id).where(clips.table.c.id.in_(_keys), ~clips.is_refused),
    sa.select(jobs.table.c.id).where(jobs.table.c.id.in_(_keys), jobs.unfinished),
)
_insert = trash.insert()


def needed(conn: Connection, keys: Collection[str]) -> set[str]:
    """Those of the keys that belong to an unfinished job, or to a clip that wasn't refused."""
    return {key for chunk in in_chunks(keys) for key in conn.scalars(_needed, {"keys": chunk})}


def any_needed(conn: Connection) -> bool:
    uploaded = (jobs.table.c.kind == Kind.PREDICTION) & jobs.table.c.source.is_(None)
    waiting = sa.exists().where(jobs.unfinished, uploaded)
    kept = sa.select(clips.table.c.id).where(~clips.is_refused).exists()
    return bool(conn.scalar(sa.select(waiting | kept)))


def discard(conn: Connection, keys: Collection[str], deletion_id: str | None = None) -> None:
    if keys:
        conn.execute(_insert, [{"key": key, "deletion_id": deletion_id} for key in keys])


def discarded(
    conn: Connection, limit: int, deletion_ids: Collection[str] | None = None
) -> list[str]:
    """Keys in the trash: any, or those that these deletions wait for."""
    query = sa.select(trash.c.key).limit(limit)
    if deletion_ids is not None:
        query = query.where(trash.c.deletion_id.in_(deletion_ids))
    return list(conn.scalars(query))


def forget(conn: Connection, keys: Collection[str]) -> None:
    conn.execute(trash.delete().where(trash.c.key.in_(keys)))


def still_discarded(conn: Connection, keys: Collection[str]) -> list[str]:
    queries = (sa.select(trash.c.key).where(trash.c.key.in_(chunk)) for chunk in in_chunks(keys))
    return [key for query in queries for key in conn.scalars(query)]
