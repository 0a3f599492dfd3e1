"""Reading domains, previewing an edit, and choosing a version."""

from thinslice.adaptation import SuggestedPair
from thinslice.core.agreement import measure_agreement
from thinslice.labels import COLUMN_TARGETS
from thinslice_app.domains import publishing, views
from thinslice_app.domains.labels import Labels
from thinslice_app.domains.reconcile import reconcile
from thinslice_app.domains.schemas import (
    Domain,
    DomainPage,
    LabelPreview,
    PreviewFields,
    SuggestedClip,
    Suggestions,
    VersionDetail,
)
from thinslice_app.domains.versions import (
    base_of,
    outdated,
    require,
    require_clip,
    require_match,
    require_version,
)
from thinslice_app.infra.paging import PageRequest
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs.context import Context
from thinslice_app.store import clips, domains
from thinslice_app.store.clips import ClipRow
from thinslice_app.store.snapshots import Snapshot


def get(ctx: Context, name: str, job_id: str | None = None) -> Domain:
    with ctx.db.read() as conn:
        return views.domain_view(conn, require(conn, name), job_id)


def page(ctx: Context, request: PageRequest) -> DomainPage:
    with ctx.db.read() as conn:
        found = domains.page(conn, request.after, request.limit + 1)
        rows, cursor = request.cut(found, lambda row: row.name)
        return DomainPage(items=[views.summary(conn, row) for row in rows], next_cursor=cursor)


def version(ctx: Context, name: str, number: int) -> VersionDetail:
    with ctx.db.read() as conn:
        domain = require(conn, name)
        return views.version_view(conn, domain, require_version(conn, domain, number))


def suggestions(ctx: Context, name: str, number: int | None, limit: int) -> Suggestions:
    with ctx.db.read() as conn:
        found = require_version(conn, require(conn, name), number)
    items = [SuggestedClip(filename=each["name"], gain=each["gain"]) for each in found.suggestions]
    pairs = [SuggestedPair(**each) for each in found.pairs[:limit]]
    return Suggestions(version=found.number, items=items[:limit], pairs=pairs)


def stored_clip(ctx: Context, name: str, filename: str, number: int | None) -> ClipRow:
    with ctx.db.read() as conn:
        [clip] = clips.these(conn, [require_clip(base_of(conn, name, number), filename)])
        if clip.id in clips.accepted(conn, clip.domain_id):
            return clip
    raise Problem(404, "unknown_clip", "The clip was set aside, or has not been read yet.")


def preview(ctx: Context, fields: PreviewFields, labels: Labels) -> LabelPreview:
    """What an edit with these labels would store for each clip that they name."""
    with ctx.db.read() as conn:
        base = base_of(conn, fields.domain, fields.base_version) if fields.domain else Snapshot()
    base = base.without([require_clip(base, each) for each in fields.remove or ()])
    parsed = labels.read(base, fields.filenames or ([] if fields.domain else None))
    targets = list(dict.fromkeys([*COLUMN_TARGETS, *labels.own_traits(base)]))
    if parsed.refusal:
        return LabelPreview(table=parsed.table, problems=parsed.refusal.errors, targets=targets)
    added = {name: "" for name in parsed.edit.cells if name not in base.clips}
    edit = parsed.edit.bound_to(base, added, [])
    return LabelPreview(
        table=parsed.table,
        videos=views.videos(edit.applied_to(base), {}, edit.cells),
        agreement=measure_agreement(edit.ratings),
        targets=targets,
    )


def activate(ctx: Context, name: str, number: int, if_match: str | None) -> Domain:
    with ctx.db.write() as conn:
        domains.lock(conn)
        domain = require_match(conn, name, if_match)
        chosen = require_version(conn, domain, number)
        if chosen.model_id not in views.usable_models(conn):
            raise outdated(domain, number)
        publishing.settle(conn, domain, chosen.snapshot_id, activate=True)
        reconcile(ctx, conn, domain.id)
    return get(ctx, name)


def after_cancel(ctx: Context, domain_id: str) -> None:
    """The edits that waited behind a canceled one no longer build on it."""
    with ctx.db.write() as conn:
        domains.lock(conn)
        reconcile(ctx, conn, domain_id)
