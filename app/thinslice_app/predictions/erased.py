"""Keeping new and queued predictions from undoing an erasure."""

from thinslice.core.errors import Stopped
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import deletions
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.runner import Attempt
from thinslice_app.store import erasures, jobs, predictions
from thinslice_app.store.database import Connection
from thinslice_app.store.predictions import FileRow


def subject_erased() -> Problem:
    detail = (
        "This clip's subject has been erased. If they are to be scored again, "
        "send `allow_erased`, or run the backfill with --allow-erased."
    )
    return Problem(410, "subject_erased", detail)


def refuse_if_erased(conn: Connection, file: FileRow) -> None:
    """A clip that names nobody is known by its content. The caller holds the erasures' lock."""
    if file.allow_erased:
        return
    if file.subject:
        erased = erasures.erased_at(conn, "subject", [file.subject])
    else:
        erased = erasures.erased_at(conn, "file", [file.sha256] if file.sha256 else [])
    if erased:
        raise subject_erased()


def identify(attempt: Attempt, sha256: str) -> None:
    """Record which file a source turned out to be, so that erasures reach it as they do an upload.

    If one has come since it was queued, the prediction is deleted, and `Stopped` is raised.
    """
    ctx, job = attempt.ctx, attempt.job
    with ctx.db.write() as conn:
        erasures.lock(conn, shared=True)
        if (file := predictions.file(conn, job.id)) is None:
            raise Stopped
        erased = {} if file.subject else erasures.erased_at(conn, "file", [sha256])
        if erased and erased[sha256] >= job.created_at:
            jobs.spend_keys(conn, deleted := job_service.delete(ctx, conn, [job.id]))
            deletions.start(ctx, conn, [], deleted)
        elif erased and not file.allow_erased:
            raise subject_erased()
        else:
            predictions.set_sha256(conn, job.id, sha256)
            return
    raise Stopped
