"""What surrounds every job's own work: claiming it, and turning each way it can stop into one.

Work ends in one of these ways:

- It returns, having finished the job.
- An `InputError` or a `Problem` fails the job.
- `Postpone`, or an outage of the storage, the disk or the database, sends it back to wait.
- `Stopped` means that the job is no longer this attempt's.
- Anything else may be this job's doing, so it is tried again, but only a few times.
- Its worker dies. That is seldom the job's doing, as files are read in other processes. So the job
  waits twice as long after each crash, and fails only if none of those pauses helps.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from thinslice.core.errors import InputError, Stopped
from thinslice_app.infra import logs
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.problems import Problem, internal_error, outage, refusal
from thinslice_app.jobs import service
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.service import MAX_STARTS
from thinslice_app.store import jobs
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import JobRow, Lane, Status

MAX_CRASHES = 10


class Postpone(Exception):
    """Raised by a job that should give up its place and go on later, with these `changes`."""

    def __init__(self, delay: float = 0.5, **changes: Any) -> None:
        self.delay, self.changes = delay, changes


@dataclass
class Attempt:
    """One worker's hold on a job. Once the job is another's, its writes raise `Stopped`."""

    ctx: Context
    job: JobRow
    draining: threading.Event  # the worker is shutting down
    stop: threading.Event = field(default_factory=threading.Event)

    @property
    def is_last(self) -> bool:
        return self.job.starts >= MAX_STARTS

    def update(self, conn: Connection, **values: Any) -> None:
        self.job = _held(jobs.change(conn, self.job, **values))

    def progress(self, conn: Connection, **values: Any) -> None:
        """Record that the job has got further, which wipes out its earlier false starts."""
        self.update(conn, starts=1, crashes=0, **values)

    def pass_on(self, conn: Connection, lane: Lane, **values: Any) -> None:
        """Queue the job for its next stage, with a fresh count of tries."""
        self.update(conn, starts=0, crashes=0, waiting_reason=None, **values)
        service.requeue(self.ctx, conn, self.job, lane=lane)

    def finish(
        self, conn: Connection, status: Status, problem: Problem | None = None, **values: Any
    ) -> None:
        _held(service.finish(self.ctx, conn, self.job, status, problem, **values))


def _held(job: JobRow | None) -> JobRow:
    if job is None:
        raise Stopped
    return job


class Runner:
    def __init__(self, ctx: Context, trouble: Callable[[], str | None]) -> None:
        """`trouble` says why this worker can't work at the moment, if it can't."""
        self.draining = threading.Event()
        self._ctx, self._trouble = ctx, trouble
        self._attempts: dict[str, Attempt] = {}  # by owner

    def run(self, work: Callable[[Attempt], None], job_id: str, run_id: str) -> None:
        """Return only once the job has ended, or is queued again, or belongs to another run."""
        owner, stop = new_id(), threading.Event()
        with self._ctx.signals.listening(owner, stop.set):
            with self._ctx.db.write() as conn:
                if not (job := jobs.claim(conn, job_id, run_id, owner)):
                    self._recover(conn, job_id, run_id)
            if job:
                self._attempts[owner] = attempt = Attempt(self._ctx, job, self.draining, stop)
                token = logs.request_id.set(job.request_id)
                try:
                    self._attempt(work, attempt)
                finally:
                    logs.request_id.reset(token)
                    del self._attempts[owner]
        # A worker in trouble has given the job back. It keeps the thread, so that it gets no more.
        while self._trouble() and not self.draining.wait(0.2):
            pass

    def stop_lost_attempts(self) -> None:
        """For jobs that were canceled or taken over where no signal of it arrived."""
        if attempts := self._attempts.copy():
            with self._ctx.db.read() as conn:
                owners = jobs.owners(conn, [attempt.job.id for attempt in attempts.values()])
            for owner in attempts.keys() - owners:
                attempts[owner].stop.set()

    def _recover(self, conn: Connection, job_id: str, run_id: str) -> None:
        """A run that finds its own job taken is repeating one whose worker was lost."""
        job = jobs.hold(conn, job_id)
        if job is None or job.run_id != run_id:
            return
        if (crashes := job.crashes + 1) >= MAX_CRASHES:
            service.finish(self._ctx, conn, job, Status.FAILED, worker_lost())
        else:
            pause = 2**job.crashes - 1
            service.requeue(self._ctx, conn, job, pause, starts=job.starts - 1, crashes=crashes)

    def _attempt(self, work: Callable[[Attempt], None], attempt: Attempt) -> None:
        try:
            if self._trouble():
                raise Postpone(0)
            if attempt.job.starts > MAX_STARTS:
                raise worker_lost()
            work(attempt)
        except Stopped:
            pass
        except Postpone as postponed:
            self._excuse(attempt.job, postponed.delay, **postponed.changes)
        except InputError as error:
            self._fail(attempt.job, refusal(error))
        except Problem as problem:
            self._fail(attempt.job, problem)
        except Exception as error:
            logs.log.exception("A job was interrupted", extra=logs.fields(job=attempt.job.id))
            if outage(error):
                self._excuse(attempt.job, 1.0)
            elif attempt.is_last:
                self._fail(attempt.job, internal_error())
            else:
                self._requeue(attempt.job, delay=(attempt.job.starts - 1) / 2)

    def _excuse(self, job: JobRow, delay: float, **changes: Any) -> None:
        self._requeue(job, delay, starts=job.starts - 1, **changes)

    def _requeue(self, job: JobRow, delay: float, **changes: Any) -> None:
        with self._ctx.db.write() as conn:
            service.requeue(self._ctx, conn, job, delay, **changes)

    def _fail(self, job: JobRow, problem: Problem) -> None:
        with self._ctx.db.write() as conn:
            service.finish(self._ctx, conn, job, Status.FAILED, problem)


def worker_lost() -> Problem:
    detail = (
        "A worker stopped or overran its deadline at every try of this job. "
        "Check that workers have enough memory, and send it again."
    )
    return Problem(422, "worker_lost", detail)
