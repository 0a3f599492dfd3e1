"""Seeing a deletion through: its videos, workers' copies of them, and SQLite's files."""

import threading
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial

from thinslice_app.infra.ids import new_id
from thinslice_app.infra.problems import StorageUnavailableError
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.schemas import Deletion
from thinslice_app.jobs.videos import empty_trash
from thinslice_app.store import deletions, erasures, videos
from thinslice_app.store.database import Connection, after_commit
from thinslice_app.store.deletions import DeletionRow
from thinslice_app.store.erasures import Named
from thinslice_app.store.jobs import JobRow
from thinslice_app.store.scrub import Scrubber

ASKED, PASSED = "deletion asked", "deletions passed"  # signals
RETRY_SECONDS = 1.0
# How many times as long as a pass took the next one waits, with a request behind it and without.
REST, IDLE_REST = 2, 50
REMEMBERED_SECONDS = 7 * 86_400.0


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
    """For a write that deletes personal data with nobody waiting."""
    if ctx.db.is_sqlite:
        deletions.insert(conn, DeletionRow(new_id(), []))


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


class Finisher:
    """Call it again and again. Each call waits for its turn, then finishes what it can."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._scrubber = Scrubber(str(ctx.db.url.database)) if ctx.db.is_sqlite else None
        self._asked, self._pause = threading.Event(), RETRY_SECONDS
        ctx.signals.listen(ASKED, self._asked.set)

    def __call__(self) -> None:
        self._asked.wait(self._pause)
        self._asked.clear()
        ctx, self._pause = self._ctx, RETRY_SECONDS
        with ctx.db.read() as conn:
            pending = deletions.pending(conn, 1000)
        if not pending:
            return
        cleared = self._clear_videos(pending)
        started = time.monotonic()
        scrubbed = self._scrubber is None or self._scrubber.scrub()
        took = time.monotonic() - started
        if scrubbed and cleared:
            with ctx.db.write() as conn:
                deletions.finish(conn, cleared, time.time())
            ctx.signals.send(PASSED)
        if scrubbed and len(cleared) == len(pending):
            self._pause = max(RETRY_SECONDS, IDLE_REST * took)
        time.sleep(REST * took)

    def _clear_videos(self, pending: list[DeletionRow]) -> list[str]:
        """The ids of the deletions that have no video left anywhere."""
        ctx = self._ctx
        with suppress(StorageUnavailableError):
            empty_trash(ctx, [row.id for row in pending])
        running = {run for row in pending for run in row.runs}
        for pause in (0, 0.05, 0.1, 0.2):  # a worker lets go within moments of its signal
            time.sleep(pause)
            if not (running := ctx.engine.running(running)):
                break
        with ctx.db.read() as conn:
            return [
                row.id
                for row in pending
                if running.isdisjoint(row.runs) and not videos.discarded(conn, 1, [row.id])
            ]
