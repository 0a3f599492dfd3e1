"""Exporting one version of a domain, and importing it elsewhere with the same scores."""

from collections.abc import Iterator
from typing import IO

from thinslice_app.domains import archive, editing, releasing
from thinslice_app.domains.archive import ArchivedClip, Index
from thinslice_app.domains.schemas import ImportFields
from thinslice_app.domains.versions import require, require_version
from thinslice_app.infra.ids import new_id
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.intake import Intake, Upload
from thinslice_app.models import fleet
from thinslice_app.store import clips, domains, jobs, versions
from thinslice_app.store.clips import ClipRow, ReadingRow
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import DomainRow
from thinslice_app.store.jobs import Reason, Status
from thinslice_app.store.plans import Edit, Entry, Plan
from thinslice_app.store.versions import VersionRow

REFITTED = (
    "The archive was fitted on the base model {}, so its clips and labels were fitted again, and "
    "the scores differ from those that it gave."
)


def export(ctx: Context, name: str, number: int | None) -> Iterator[bytes]:
    """Raises at once what can be known before the first byte."""
    ctx.storage.require_available()
    with ctx.db.read() as conn:
        domain = require(conn, name)
        version = require_version(conn, domain, number)
        traced = clips.these(conn, versions.traces_of(conn, domain.id, version.number))
        readings = clips.read_by(conn, domain.id, version.model_id)
        sources = domains.names(conn, version.plan.sources)
        held = clips.accepted(conn, domain.id).difference(clips.lost(conn, domain.id))
    own = {key: entry for key, entry in version.plan.clips.items() if key in held}
    left_out = version.plan.clips.keys() - own.keys()
    files = {clip.id: clip.sha256 for clip in traced if clip.sha256 and clip.id not in left_out}
    index = Index.model_construct(
        name=name,
        clips=[
            ArchivedClip.model_construct(
                **vars(entry),
                sha256=files[key],
                features=readings[key].features if key in readings else None,
            )
            for key, entry in own.items()
        ],
        scale=version.plan.scale,
        method=version.plan.method,
        sources=sources,
        borrowed_clips=sorted({files[key] for key in files.keys() - own.keys()}),
        **{part: getattr(version, part) for part in ("model_id", *archive.FITTED)},
    )

    def opened(key: str) -> IO[bytes]:
        with ctx.storage.fetch(key) as path:  # so no copy has a name while a slow client reads
            return path.open("rb")

    return archive.pack(index, map(opened, own))


def import_(intake: Intake, upload: Upload, fields: ImportFields) -> tuple[str, str]:
    """Gives the domain's name and the job's id. On the archive's own model, that job has ended."""
    ctx = intake.ctx
    with archive.unpacked(upload.path, ctx.workspace.spool, ctx.settings) as (index, videos):
        name, uploads = fields.name or index.name, {new_id(): video for video in videos}
        arrivals = [ClipRow(key, "", each.filename, each.sha256) for key, each in uploads.items()]

        def record(conn: Connection, intake: Intake) -> str:
            domains.lock(conn)
            domain = domains.by_name(conn, name) if fields.replace else None
            domain = domain or editing.create(conn, name, "Send replace=true")
            ids = editing.hold(ctx, conn, domain.id, arrivals)
            plan, notes = _plan(conn, domain, index, ids)
            as_fitted = index.is_encoded and index.model_id == fleet.serving_model(conn)
            notes += [] if as_fitted else [REFITTED.format(index.model_id)]
            edit = Edit(start=plan, notes=notes, activate=fields.activate)
            job_id = editing.queue(conn, intake, domain, Plan(), edit)
            if as_fitted:
                version = _publish(conn, domain, index, plan, notes)
                job = job_service.require(jobs.find(conn, job_id))
                outcome = {"version": version.number, "done": job.total}
                job_service.finish(ctx, conn, job, Status.SUCCEEDED, None, **outcome)
                if fields.activate:
                    releasing.activate(ctx, conn, domain, version)
            return job_id

        return name, intake.accept((fields.model_dump(), upload.sha256), uploads, record)


def _plan(
    conn: Connection, domain: DomainRow, index: Index, ids: dict[str, str]
) -> tuple[Plan, list[str]]:
    """With the notes for its report."""
    sources = {name: domains.by_name(conn, name) for name in index.sources if name != domain.name}
    plan = Plan(
        clips=dict(sorted((ids[clip.filename], Entry(**vars(clip))) for clip in index.clips)),
        scale=index.scale,
        method=index.method,
        sources=[source.id for source in sources.values() if source],
    )
    absent = [name for name, source in sources.items() if source is None]
    return plan, [f"The source domain {n!r} is not here, so later fits lack it." for n in absent]


def _publish(
    conn: Connection, domain: DomainRow, index: Index, plan: Plan, notes: list[str]
) -> VersionRow:
    ids, read = plan.ids, clips.read_by(conn, domain.id, index.model_id)
    for clip in index.clips:
        if clip.features and (key := ids[clip.filename]) not in read:
            clips.put_reading(conn, ReadingRow(key, index.model_id, clip.features))
    borrowed = {
        clip.id
        for clip in clips.copies(conn, index.borrowed_clips)
        if clip.domain_id in plan.sources
    }
    fitted = index.model_dump(include={"model_id", *archive.FITTED})
    fitted["report"]["notes"] += notes
    traces = borrowed.union(plan.clips)
    return releasing.publish(
        conn, domain, traces, reason=Reason.REQUESTED, plan=plan, borrowed={}, **fitted
    )
