"""Seeing deletions through: their videos, workers' copies of those, and SQLite's files."""

import threading
import time
from contextlib import suppress

from filelock import FileLock, Timeout

from thinslice_app.infra import ids
from thinslice_app.infra.folder import RUN
from thinslice_app.infra.logs import fields, log
from thinslice_app.infra.problems import StorageUnavailableError
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.deletions import ASKED, PASSED, RETRY_SECONDS, start_due_scrub
from thinslice_app.jobs.videos import empty_trash
from thinslice_app.store import deletions, vacuum, videos

GATHER_SECONDS = 0.05  # deletions that follow each other this closely share one VACUUM
MOST_GATHERED = 40
REST = 4  # the pause after a VACUUM is this many times as long as it took
QUIET_SECONDS = 15.0  # a large file is rewritten once no job has been posted for this long


class Finisher:
    """Call it again and again. Each call waits for its turn, then finishes what it can."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._asked = ctx, threading.Event()
        self._lock = FileLock(ctx.settings.data_dir / RUN / "deletions.lock", blocking=False)
        self._rewritten: set[str] = set()  # deletions that wait only for the log's truncation
        self._next_vacuum = 0.0
        ctx.signals.listen(ASKED, self._asked.set)

    def __call__(self) -> None:
        self._asked.wait(RETRY_SECONDS)
        time.sleep(max(0.0, self._next_vacuum - time.monotonic()))
        for _ in range(MOST_GATHERED):
            self._asked.clear()
            if not (self._ctx.db.is_sqlite and self._asked.wait(GATHER_SECONDS)):
                break
        with suppress(Timeout), self._lock:  # one of a data folder's processes does it for all
            start_due_scrub(self._ctx)
            self._finish()

    def _finish(self) -> None:
        ctx, done = self._ctx, self._without_videos()
        if done and ctx.db.is_sqlite:
            done = self._off_the_disk(done)
        if done:
            with ctx.db.write() as conn:
                deletions.finish(conn, done, time.time())
            ctx.signals.send(PASSED)

    def _without_videos(self) -> set[str]:
        """The ids of the pending deletions that have no video left anywhere."""
        ctx = self._ctx
        with ctx.db.read() as conn:
            pending = deletions.pending(conn, 10_000)
        if not pending:
            return set()
        with suppress(StorageUnavailableError):
            empty_trash(ctx, [row.id for row in pending])
        running = {run for row in pending for run in row.runs}
        for pause in (0, 0.05, 0.1, 0.2):  # a worker lets go within moments of its signal
            time.sleep(pause)
            if not (running := ctx.engine.running(running)):
                break
        with ctx.db.read() as conn:
            return {
                row.id
                for row in pending
                if running.isdisjoint(row.runs) and not videos.discarded(conn, 1, [row.id])
            }

    def _off_the_disk(self, deletion_ids: set[str]) -> set[str]:
        """Those of them that have left no trace in SQLite's files."""
        db = self._ctx.db
        # While a reader holds on to the log, each VACUUM would add a whole copy of the file to it.
        if (
            not deletion_ids <= self._rewritten
            and self._may_hold_up_writes(ids.age(min(deletion_ids)))
            and vacuum.truncate_log(db)
        ):
            self._rewrite()
            self._rewritten = deletion_ids
        done = deletion_ids & self._rewritten
        return done if done and vacuum.truncate_log(db) else set()

    def _may_hold_up_writes(self, waited: float) -> bool:
        db = self._ctx.db
        if vacuum.size(db) <= vacuum.LARGE_BYTES or waited > self._ctx.settings.vacuum_wait_seconds:
            return True
        with db.read() as conn:
            newest = vacuum.newest_job(conn)
        return newest is None or ids.age(newest) > QUIET_SECONDS

    def _rewrite(self) -> None:
        started, size = time.monotonic(), vacuum.size(self._ctx.db)
        try:
            vacuum.rewrite(self._ctx.db)
        finally:  # also if it fails, as on a full disk
            took = time.monotonic() - started
            self._next_vacuum = time.monotonic() + REST * took
        details = fields(seconds=round(took, 2), megabytes=size // 10**6)
        log.info("Vacuumed the database", extra=details)
        if size > vacuum.LARGE_BYTES:
            log.warning(
                "The SQLite file is so large that deletions wait for a quiet moment, and then hold "
                "up all writes. PostgreSQL is the better home for this much data",
                extra=details,
            )


def truncate_log(ctx: Context) -> None:
    """Drop the older versions of rows that have expired or changed."""
    if ctx.db.is_sqlite:
        vacuum.truncate_log(ctx.db)


def scrub_at_stop(ctx: Context) -> None:
    """Do what `scrub_later` put off, unless the file is so large that the stop would overrun."""
    if ctx.db.is_sqlite and vacuum.size(ctx.db) <= vacuum.LARGE_BYTES:
        start_due_scrub(ctx, early=True)
        with ctx.db.read() as conn:
            pending = deletions.pending(conn, 1)
        if pending:  # the next start marks them as done
            vacuum.rewrite(ctx.db)
    truncate_log(ctx)
