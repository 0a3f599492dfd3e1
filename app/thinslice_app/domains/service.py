"""Reading a domain, choosing its version and deleting it."""

from thinslice_app.domains import editing, refits, releasing, views
from thinslice_app.domains.schemas import (
    Domain,
    DomainPage,
    SuggestedClip,
    Suggestions,
    VersionDetail,
)
from thinslice_app.domains.versions import outdated, require, require_version
from thinslice_app.feed import record
from thinslice_app.infra.paging import PageRequest
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import deletions
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.context import Context
from thinslice_app.store import clips, domains, jobs
from thinslice_app.store.clips import ClipRow
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import Kind, Reason, Status

BATCH = 200


def get(ctx: Context, name: str, job_id: str | None = None) -> Domain:
    with ctx.db.read() as conn:
        return views.domain_view(conn, require(conn, name), job_id)


def page(ctx: Context, request: PageRequest) -> DomainPage:
    with ctx.db.read() as conn:
        found = domains.page(conn, request.after, request.limit + 1)
        rows, cursor = request.cut(found, lambda row: row.name)
        return DomainPage(items=[views.domain_view(conn, row) for row in rows], next_cursor=cursor)


def version(ctx: Context, name: str, number: int) -> VersionDetail:
    with ctx.db.read() as conn:
        domain = require(conn, name)
        return views.version_view(conn, domain, require_version(conn, domain, number))


def suggestions(ctx: Context, name: str, number: int | None, limit: int) -> Suggestions:
    with ctx.db.read() as conn:
        domain = require(conn, name)
        found = require_version(conn, domain, number)
    if found.suggestions is None:
        raise outdated(domain, found.number, "by a release that made no suggestions")
    items = [SuggestedClip(filename=each["name"], gain=each["gain"]) for each in found.suggestions]
    return Suggestions(version=found.number, items=items[:limit])


def stored_clip(ctx: Context, name: str, filename: str, number: int | None) -> ClipRow:
    with ctx.db.read() as conn:
        plan = editing.base_plan(conn, require(conn, name), number)
        [clip] = clips.these(conn, [editing.require_clip(plan, filename)])
        if clip.id in clips.accepted(conn, clip.domain_id):
            return clip
    raise Problem(404, "unknown_clip", "The clip was set aside, or has not been read yet.")


def activate(ctx: Context, name: str, number: int, if_match: str | None) -> Domain:
    with ctx.db.write() as conn:
        domains.lock(conn)
        domain = editing.require_match(conn, name, if_match)
        chosen = require_version(conn, domain, number)
        if chosen.model_id not in views.usable_models(conn):
            raise outdated(domain, number)
        releasing.activate(ctx, conn, domain, chosen)
    return get(ctx, name)


def delete(ctx: Context, name: str, if_match: str | None = None) -> str:
    """Gives the deletion's id. The bulk goes first, a little at a time, so that nobody waits."""
    with ctx.db.read() as conn:
        domain_id = editing.require_match(conn, name, if_match).id

    def delete_some(conn: Connection) -> int:
        domains.lock(conn)
        deleted = jobs.delete_predictions_in_domain(conn, domain_id, BATCH)
        return deleted or record.leave_domain(ctx, conn, domain_id, BATCH)

    ctx.db.in_batches(delete_some)
    with ctx.db.write() as conn:
        domains.lock(conn)
        domain = require(conn, name)
        gone = Problem(404, "unknown_domain", "The domain was deleted before the clip was scored.")
        for waiting in jobs.unfinished_in_domain(conn, domain.id, Kind.PREDICTION):
            if job := jobs.hold(conn, waiting.id):
                job_service.finish(ctx, conn, job, Status.FAILED, gone, domain_id=None)
        fits = job_service.delete(ctx, conn, [job.id for job in jobs.fits(conn, domain.id)])
        clip_ids = [clip.id for clip in clips.of_domain(conn, domain.id)]
        domains.delete(conn, domain.id)
        record.leave_domain(ctx, conn, domain.id)
        record.domain_deleted(ctx, conn, domain.id, name)
        refits.withdraw(ctx, conn, clip_ids, Reason.SOURCE_DELETED)
        return deletions.start(ctx, conn, clip_ids, fits, target=("domain", name))
