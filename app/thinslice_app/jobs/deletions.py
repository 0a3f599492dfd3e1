"""Recording a deletion in the write that makes it. `finisher` then sees it through."""

import time
from collections.abc import Collection, Iterable
from functools import partial

from thinslice_app.infra.ids import new_id
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.schemas import Deletion
from thinslice_app.store import deletions, erasures, properties, videos
from thinslice_app.store.database import Connection, after_commit
from thinslice_app.store.deletions import DeletionRow
from thinslice_app.store.erasures import Named
from thinslice_app.store.jobs import JobRow

ASKED, PASSED = "deletion asked", "deletions passed"  # signals
RETRY_SECONDS = 1.0
REMEMBERED_SECONDS = 7 * 86_400.0
SCRUB_WANTED = "scrub wanted since"  # a property

Target = tuple[Named, str]  # what a request asked to delete: its kind, and its name


def start(
    ctx: Context,
    conn: Connection,
    keys: Collection[str],
    stopped: Iterable[JobRow] = (),
    *,
    target: Target | None = None,
) -> str:
    """Note that this write deletes personal data, with these videos, and give the note's id.

    The workers of the `stopped` jobs may have copies of the videos, so they are waited for.
    A request that is repeated finds the note by its `target`.
    """
    deletions.insert(conn, deletion := DeletionRow(new_id(), [], target and _digest(conn, target)))
    extend(ctx, conn, deletion.id, keys, stopped)
    return deletion.id


def extend(
    ctx: Context,
    conn: Connection,
    deletion_id: str,
    keys: Collection[str],
    stopped: Iterable[JobRow],
) -> None:
    """Make a pending deletion wait for these videos and jobs too."""
    runs = [job.run_id for job in stopped if job.owner and job.finished_at is None]
    if runs and (deletion := deletions.find(conn, deletion_id)):
        deletions.set_runs(conn, deletion_id, deletion.runs + runs)
    videos.discard(conn, keys, deletion_id)
    after_commit(conn, partial(ctx.signals.send, ASKED))


def _digest(conn: Connection, target: Target) -> str:
    [digest] = erasures.digests(conn, target[0], [target[1]])
    return digest


def scrub_later(ctx: Context, conn: Connection) -> None:
    """For a write that deletes a secret with nobody waiting. Those of an hour share one VACUUM."""
    if ctx.db.is_sqlite and properties.get(conn, SCRUB_WANTED) is None:
        properties.put(conn, SCRUB_WANTED, repr(time.time()))


def scrub_addresses(ctx: Context, conn: Connection, dropped: Iterable[str]) -> None:
    """For a write that drops sources' addresses. Only those on the web can be signed."""
    if any(address.lower().startswith("https:") for address in dropped):
        scrub_later(ctx, conn)


def start_due_scrub(ctx: Context, *, early: bool = False) -> None:
    """Turn what `scrub_later` noted into a deletion, once it has waited its time."""
    with ctx.db.read() as conn:
        since = properties.get(conn, SCRUB_WANTED)
    if since and (early or time.time() - float(since) > ctx.settings.vacuum_wait_seconds):
        with ctx.db.write() as conn:
            properties.put(conn, SCRUB_WANTED, None)
            start(ctx, conn, [])


def get(ctx: Context, deletion_id: str) -> Deletion | None:
    with ctx.db.read() as conn:
        row = deletions.find(conn, deletion_id)
    return Deletion(id=row.id, status="done" if row.finished_at else "pending") if row else None


def pending_for(ctx: Context, target: Target) -> str | None:
    """The id of this target's deletion, if it is not done yet."""
    with ctx.db.read() as conn:
        row = deletions.pending_for(conn, _digest(conn, target))
    return row.id if row else None


def forget_old(ctx: Context) -> None:
    moment = time.time() - REMEMBERED_SECONDS
    ctx.db.in_batches(lambda conn: deletions.forget_before(conn, moment, 500))
