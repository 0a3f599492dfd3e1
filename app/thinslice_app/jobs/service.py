"""A job's record, from creation to its one ending."""

import time
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from thinslice_app.infra import logs
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import deletions, videos
from thinslice_app.jobs.announcements import announce_ending
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.schemas import Job
from thinslice_app.store import domains, jobs
from thinslice_app.store.database import Connection, after_commit
from thinslice_app.store.jobs import JobRow, Kind, Lane, Status

HEAD_START_SECONDS = 60  # an urgent job passes others of its key that are up to this much older
MAX_STARTS = 5


def queue_name(lane: Lane, model_id: str) -> str:
    return f"{lane}:{model_id}"


def view(conn: Connection, job: JobRow) -> Job:
    domain = domains.by_id(conn, job.domain_id) if job.domain_id else None
    return Job(
        **vars(job),
        progress=1.0 if job.status == Status.SUCCEEDED else job.done / (job.total + 1),
        clips_done=job.done,
        clips_total=job.total,
        domain=domain.name if domain else None,
    )


def require(job: JobRow | None) -> JobRow:
    if job is None:
        raise Problem(404, "unknown_job", "No job has this id. It may have been deleted.")
    return job


def _partition(job: JobRow) -> str:
    """A key's single requests, its batches and its sources that have failed take turns."""
    if job.waiting_reason:
        return f"{job.caller} retries"
    return f"{job.caller} batches" if job.batched else job.caller


def _enqueue(ctx: Context, conn: Connection, job: JobRow, delay: float = 0) -> None:
    if job.model_id is None:
        return
    # Each part of the work has a deadline of its own. This one is for whatever they miss. A
    # download has none, as it may take any time while it keeps up the least rate.
    timeout = (MAX_STARTS + 1) * ctx.settings.deadline(ctx.settings.max_seconds)
    ctx.engine.enqueue(
        conn,
        queue_name(job.lane, job.model_id),
        job.run_id,
        job.id,
        job.run_id,
        delay=delay,
        partition=_partition(job),
        due=time.time() + (0 if job.urgent else HEAD_START_SECONDS),
        timeout=None if job.lane == Lane.DOWNLOAD else timeout,
    )


def _stop_owner(ctx: Context, conn: Connection, job: JobRow) -> None:
    if job.owner:
        after_commit(conn, partial(ctx.signals.send, job.owner))


def create(ctx: Context, conn: Connection, job: JobRow) -> None:
    """Record a job and queue it, in the one transaction."""
    job = replace(job, run_id=new_id(), request_id=logs.request_id.get())
    jobs.insert(conn, job)
    _enqueue(ctx, conn, job)


def requeue(ctx: Context, conn: Connection, job: JobRow, delay: float = 0, **changes: Any) -> None:
    """Take a job from its owner and queue it again, unless it has moved on since it was read.

    `changes` may name another `lane` or `model_id`.
    """
    if not job.done:
        changes |= {"status": Status.QUEUED, "stage": "waiting"}
    if queued := jobs.change(conn, job, run_id=new_id(), owner=None, **changes):
        _stop_owner(ctx, conn, job)
        _enqueue(ctx, conn, queued, delay)


def finish(
    ctx: Context,
    conn: Connection,
    job: JobRow,
    status: Status,
    problem: Problem | None = None,
    **values: Any,
) -> JobRow | None:
    """End a job, unless it has moved on since it was read. Of all who try, exactly one does."""
    ending = {"stage": "finished", "finished_at": time.time(), "waiting_reason": None}
    error = problem.body if problem else None
    ended = jobs.change(conn, job, status=status, error=error, **ending, **values)
    if ended is None:
        return None
    if status != Status.SUCCEEDED:
        _stop_owner(ctx, conn, job)
    _discard_inputs(ctx, conn, ended)
    announce_ending(ctx, conn, ended)
    after_commit(conn, partial(ctx.signals.send, job.id))
    details = logs.fields(job=job.id, kind=job.kind, status=status, code=problem and problem.code)
    after_commit(conn, partial(logs.log.info, "Job ended", extra=details))
    return ended


def _discard_inputs(ctx: Context, conn: Connection, job: JobRow) -> None:
    """However a prediction ends, its video goes, or its address, which may be signed."""
    if job.source:
        jobs.amend(conn, job.id, source=None)
        deletions.scrub_addresses(ctx, conn, [job.source])
    if job.kind == Kind.PREDICTION:
        videos.discard(ctx, conn, [job.id])


def cancel(ctx: Context, job_id: str) -> Job:
    with ctx.db.write() as conn:
        job = require(jobs.hold(conn, job_id))
        if job.status in (Status.SUCCEEDED, Status.FAILED):
            raise Problem(409, "job_finished", f"The job has already {job.status}.")
        return view(conn, finish(ctx, conn, job, Status.CANCELED) or job)


def delete(ctx: Context, conn: Connection, job_ids: Collection[str]) -> list[JobRow]:
    """Delete jobs, stop any work on them, and answer whoever waits."""
    deleted = jobs.delete(conn, job_ids)
    for job in deleted:
        if job.finished_at is None:
            _stop_owner(ctx, conn, job)
            after_commit(conn, partial(ctx.signals.send, job.id))
    return deleted


def requeue_stranded(ctx: Context) -> None:
    """Queue unfinished jobs whose run is over, as when it timed out or couldn't be recorded."""
    with ctx.db.read() as conn:
        active = jobs.queued_or_running(conn)
    unfinished = ctx.engine.unfinished([job.run_id for job in active])
    for job in active:
        if job.run_id not in unfinished:
            with ctx.db.write() as conn:
                requeue(ctx, conn, job)
