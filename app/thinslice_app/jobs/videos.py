"""Keeping the storage in step with the records. A video is deleted when none needs it."""

from collections.abc import Collection
from contextlib import suppress

from thinslice_app.infra import ids
from thinslice_app.infra.problems import StorageUnavailableError
from thinslice_app.jobs.context import Context
from thinslice_app.store import properties, videos
from thinslice_app.store.database import Connection, after_commit

LOCATION = "storage"  # the property that says where the marker was last written
UNCLAIMED_SECONDS = 6 * 3600.0  # longer than any upload takes from the storage to its record
BATCH = 500


def delete_unneeded(ctx: Context, keys: Collection[str]) -> None:
    """Delete those of the videos that no record needs, or raise."""
    if keys:
        ctx.storage.require_available()
        with ctx.db.read() as conn:
            needed = videos.needed(conn, keys)
        ctx.storage.delete(set(keys) - needed)


def discard(ctx: Context, conn: Connection, keys: Collection[str]) -> None:
    """Delete these videos once the write is committed, or else when upkeep next can."""
    videos.discard(conn, keys)

    def delete() -> None:
        with suppress(StorageUnavailableError):
            ctx.storage.require_available()
            ctx.storage.delete(keys)

    after_commit(conn, delete)


def discard_unneeded(ctx: Context, key: str) -> None:
    with ctx.db.read() as conn:
        needed = videos.needed(conn, [key])
    if not needed:
        with ctx.db.write() as conn:
            discard(ctx, conn, [key])


def try_to_delete(ctx: Context, keys: Collection[str]) -> None:
    with suppress(StorageUnavailableError):
        delete_unneeded(ctx, keys)


def empty_trash(ctx: Context, deletion_ids: Collection[str] | None = None) -> None:
    """All of it, or what these deletions wait for."""
    while True:
        with ctx.db.read() as conn:
            keys = videos.discarded(conn, BATCH, deletion_ids)
        if keys:
            delete_unneeded(ctx, keys)
            with ctx.db.write() as conn:
                videos.forget(conn, keys)
        if len(keys) < BATCH:
            return


def sweep(ctx: Context, older_than: float = UNCLAIMED_SECONDS) -> None:
    """Delete what a process stored, or began to store, and didn't live to record."""
    delete_unneeded(ctx, [key for key in ctx.storage.keys() if ids.age(key) > older_than])  # noqa: SIM118
    ctx.storage.abort_uploads(older_than)


def adopt_storage(ctx: Context, *, may_move: bool) -> None:
    """Mark the configured place as the storage, unless it may be a share that is not mounted.

    That is so if it had a marker and has lost it, or if it holds none of the videos on record.
    """
    location = ctx.settings.storage_url or ""
    with ctx.db.read() as conn:
        recorded, expected = properties.get(conn, LOCATION), videos.any_needed(conn)
    if not ctx.storage.is_marked():
        moved = may_move and (location != recorded or not location)
        if recorded is not None and not moved:
            return
        if expected:
            stored = ctx.storage.keys()
            with ctx.db.read() as conn:
                if not videos.needed(conn, stored):
                    return
        ctx.storage.mark()
    if recorded is None or (may_move and location != recorded):
        with ctx.db.write() as conn:
            properties.put(conn, LOCATION, location)


def watch_storage(ctx: Context) -> None:
    with suppress(StorageUnavailableError):  # the storage has logged it, and readiness tells it
        if ctx.storage.trouble:
            adopt_storage(ctx, may_move=False)
        ctx.storage.check()
