"""Reading and deleting predictions."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace

from thinslice_app.domains import versions
from thinslice_app.feed import record
from thinslice_app.infra.paging import PageRequest
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import deletions
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.context import Context
from thinslice_app.predictions.schemas import (
    BatchOutcome,
    BatchResult,
    Include,
    Prediction,
    PredictionPage,
)
from thinslice_app.store import domains, jobs, predictions, profiles
from thinslice_app.store.database import Connection
from thinslice_app.store.predictions import Filter, PredictionRow
from thinslice_app.store.versions import HeadId


def deleted_meanwhile() -> Problem:
    return Problem(409, "prediction_deleted", "The prediction was deleted meanwhile.")


def require(conn: Connection, prediction_id: str) -> PredictionRow:
    if row := predictions.find(conn, prediction_id):
        return row
    raise Problem(404, "unknown_prediction", "No prediction has this id. It may have been deleted.")


def view(
    ctx: Context, conn: Connection, row: PredictionRow, include: Collection[Include] = ()
) -> Prediction:
    alignment = None
    if Include.ALIGNMENT in include:
        since = time.time() - ctx.settings.alignment_seconds
        alignment = predictions.alignment(conn, row.id, since)
    return Prediction.of(vars(row) | {"alignment": alignment}, include)


def just_posted(ctx: Context, prediction_id: str, include: Collection[Include]) -> Prediction:
    with ctx.db.read() as conn:
        if (row := predictions.find(conn, prediction_id)) is None:
            raise deleted_meanwhile()
        return view(ctx, conn, row, include)


def batch_result(ctx: Context, outcomes: Sequence[str | Problem]) -> BatchResult:
    """From each item's id or refusal."""
    with ctx.db.read() as conn:
        rows = predictions.these(conn, [each for each in outcomes if isinstance(each, str)])
        found = {row.id: view(ctx, conn, row) for row in rows}

    def outcome(each: str | Problem) -> BatchOutcome:
        answer = found.get(each, deleted_meanwhile()) if isinstance(each, str) else each
        if isinstance(answer, Problem):
            return BatchOutcome(prediction=None, error=answer.body)
        return BatchOutcome(prediction=answer, error=None)

    return BatchResult(items=[*map(outcome, outcomes)])


def page(
    ctx: Context,
    only: Filter,
    domain: str | None,
    include: Collection[Include],
    request: PageRequest,
) -> PredictionPage:
    with ctx.db.read() as conn:
        if domain:
            only = replace(only, domain_id=versions.require(conn, domain).id)
        found = predictions.page(conn, request.after, request.limit + 1, only)
        rows, cursor = request.cut(found, lambda row: row.id)
        items = [view(ctx, conn, row, include) for row in rows]
    return PredictionPage(items=items, next_cursor=cursor)


def delete(ctx: Context, prediction_id: str) -> str:
    """Delete it with its share of a profile, and give the deletion's id."""
    with ctx.db.write() as conn:
        domains.lock(conn, shared=True)
        if subject := require(conn, prediction_id).subject:
            profiles.lock(conn, subject)
        row = require(conn, prediction_id)  # again, as it may have been scored meanwhile
        deleted = job_service.delete(ctx, conn, [row.id])
        if subject and row.in_profile and row.sha256 and row.model_id:
            clip = subject, row.sha256, HeadId(row.model_id, row.domain_id, row.version)
            # Another prediction of the same file keeps the clip in the profile.
            if not predictions.has_counted(conn, *clip) and profiles.uncount(conn, *clip):
                record.clips_removed(ctx, conn, subject)
        return deletions.start(ctx, conn, [row.id], deleted, target=("prediction", row.id))


def forget_refusal(ctx: Context, prediction_id: str) -> None:
    """Delete the record of a failed prediction whose client has been told."""
    with ctx.db.write() as conn:
        jobs.delete(conn, [prediction_id])
        deletions.scrub_later(ctx, conn)
