"""One version of a domain as files: its report, and the archive that moves it elsewhere."""

import threading
from collections.abc import Iterator, Sequence
from typing import IO

from pydantic import TypeAdapter, ValidationError

from thinslice.adaptation import Report, archive
from thinslice.adaptation.archive import ArchivedClip, ArchiveLimits, Index
from thinslice.adaptation.markdown import write_markdown
from thinslice.adaptation.plot import plot_labels
from thinslice.core.head import Head
from thinslice_app.domains import arrivals, editing, publishing
from thinslice_app.domains.reconcile import reconcile
from thinslice_app.domains.schemas import ImportFields
from thinslice_app.domains.versions import require, require_version
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.names import DomainName, SubjectId, base_name
from thinslice_app.infra.problems import Problem, invalid
from thinslice_app.infra.settings import Settings
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.intake import Intake, Upload
from thinslice_app.models import fleet
from thinslice_app.store import clips, domains, erasures, jobs, snapshots, versions
from thinslice_app.store.clips import ReadingRow
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import DomainRow
from thinslice_app.store.jobs import Reason, Status
from thinslice_app.store.snapshots import Snapshot, SnapshotClip

# The parts that an archive's index has in common with a version, and with a snapshot.
FITTED = ("model_id", "suggestions", "pairs", "release", "runtime")
LABELLED = ("ratings", "comparisons", "traits", "scale", "method")
NAMES = TypeAdapter(tuple[DomainName, list[SubjectId | None]])
REFITTED = (
    "The archive was fitted on the base model {}, so its clips and labels were fitted again, and "
    "the scores differ from those that it gave."
)
PLOT = "report.svg"
_PLOTTING = threading.Lock()  # matplotlib's settings are shared by all threads
ABSENT_SOURCE = "The source domain {!r} is not here, so later fits lack it."


def limits(settings: Settings) -> ArchiveLimits:
    return ArchiveLimits(
        video_bytes=settings.max_upload_bytes,
        clips=settings.max_domain_clips,
        table_bytes=settings.max_table_bytes,
    )


def _index(conn: Connection, name: str, number: int | None) -> tuple[Index, list[str]]:
    """A version's index, and the id of each clip in it. It has only the videos that are held."""
    domain = require(conn, name)
    version = require_version(conn, domain, number)
    whole = snapshots.get(conn, version.snapshot_id)
    held = clips.accepted(conn, domain.id).difference(clips.lost(conn, domain.id))
    snapshot = whole.without(whole.clip_ids - held)
    lineage = clips.these(conn, versions.lineage_of(conn, domain.id, version.number))
    files = {clip.id: clip.sha256 for clip in lineage}
    readings = clips.read_by(conn, snapshot.clip_ids, version.model_id)
    archived = [
        ArchivedClip(
            filename=filename,
            sha256=files[clip.id],
            features=readings[clip.id].features if clip.id in readings else None,
            **clip.model_dump(exclude={"id"}),
        )
        for filename, clip in snapshot.clips.items()
    ]
    index = Index(
        name=name,
        clips=archived,
        head=version.head.to_json(),
        report=version.report.to_json(),
        sources=domains.names(conn, snapshot.sources),
        borrowed_clips=sorted({files[key] for key in files.keys() - whole.clip_ids} - {""}),
        **{part: getattr(snapshot, part) for part in LABELLED},
        **{part: getattr(version, part) for part in FITTED},
    )
    if snapshot.other_scales:  # an archive has room for only one, so later tables must state theirs
        index.scale = None
    return index, [clip.id for clip in snapshot.clips.values()]


def export(ctx: Context, name: str, number: int | None) -> Iterator[bytes]:
    """Raises at once what can be known before the first byte."""
    ctx.storage.require_available()
    with ctx.db.read() as conn:
        index, clip_ids = _index(conn, name, number)

    def opened(key: str) -> IO[bytes]:
        with ctx.storage.fetch(key) as path:  # so no copy has a name while a slow client reads
            return path.open("rb")

    return archive.pack(index, map(opened, clip_ids))


def markdown_report(ctx: Context, name: str, number: int, by: Sequence[str]) -> str:
    with ctx.db.read() as conn:
        index, _ = _index(conn, name, number)
        bundle = fleet.recorded_model(conn, index.model_id)
    if unknown := set(by).difference(*(clip.columns for clip in index.clips)):
        raise invalid("by", f"the version's label tables had no other column {min(unknown)!r}")
    return write_markdown(index, bundle, PLOT if index.report.get("clip_errors") else None, by)


def plot(ctx: Context, name: str, number: int) -> bytes:
    with ctx.db.read() as conn:
        report = require_version(conn, require(conn, name), number).report
    if not report.clip_errors:
        raise Problem(404, "not_found", "The version has no labels to plot.")
    with _PLOTTING:
        return plot_labels(report)


def import_(intake: Intake, upload: Upload, fields: ImportFields) -> tuple[str, str]:
    """Gives the domain's name and the job's id. On the archive's own model, that job has ended."""
    ctx, content = intake.ctx, (fields.model_dump(), upload.sha256)
    with archive.unpacked(upload.path, ctx.workspace.spool, limits(ctx.settings)) as (index, paths):
        _apply_naming_rules(index)
        name = fields.name or index.name
        uploads = {
            new_id(): Upload("archive", clip.filename, path, clip.sha256)
            for clip, path in zip(index.clips, paths, strict=True)
        }
        with intake.accepting(content, uploads) as (conn, job_id, intake):
            if job_id is None:
                domains.lock(conn)
                if not fields.allow_erased:
                    _refuse_erased(conn, index)
                domain = domains.by_name(conn, name) if fields.replace else None
                domain = domain or editing.create(conn, name, "Send replace=true")
                ids = arrivals.hold(ctx, conn, domain.id, arrivals.uploaded(uploads))
                job_id = _record(conn, intake, domain, index, ids, fields.activate)
                reconcile(ctx, conn, domain.id)
    return name, job_id


def _apply_naming_rules(index: Index) -> None:
    """The service's rules for names are stricter than an archive's."""
    detail = "The archive can't be used: the name of its domain, a clip or a subject is not valid."
    try:
        _, subjects = NAMES.validate_python((index.name, [clip.subject for clip in index.clips]))
    except ValidationError:
        raise Problem(422, "invalid_archive", detail) from None
    for clip, subject in zip(index.clips, subjects, strict=True):
        if clip.filename != base_name(clip.filename):
            raise Problem(422, "invalid_archive", detail)
        clip.subject = subject


def _refuse_erased(conn: Connection, index: Index) -> None:
    """A clip that names nobody is known by its content. The domains' lock holds erasures off."""
    subjects = erasures.erased_at(conn, "subject", {c.subject for c in index.clips if c.subject})
    files = erasures.erased_at(conn, "file", {c.sha256 for c in index.clips if not c.subject})
    if count := sum(c.subject in subjects if c.subject else c.sha256 in files for c in index.clips):
        detail = (
            f"The archive holds {count} clip(s) of people who have been erased. Export the domain "
            "again without them. If they are to come back, send `allow_erased`."
        )
        raise Problem(410, "subject_erased", detail)


def _record(
    conn: Connection,
    intake: Intake,
    domain: DomainRow,
    index: Index,
    ids: dict[str, str],
    activate: bool,
) -> str:
    """Store the archive's snapshot, and its version too if that was fitted on the serving model."""
    sources = {name: domains.by_name(conn, name) for name in index.sources if name != domain.name}
    snapshot = Snapshot(
        clips={c.filename: SnapshotClip(id=ids[c.filename], **vars(c)) for c in index.clips},
        sources=[source.id for source in sources.values() if source],
        **{part: getattr(index, part) for part in LABELLED},
    ).in_order()
    notes = [ABSENT_SOURCE.format(name) for name, source in sources.items() if source is None]
    if not index.is_encoded or index.model_id != fleet.serving_model(conn):
        notes.append(REFITTED.format(index.model_id))
        return editing.queue(conn, intake, domain, snapshot, activate, notes=notes)[0]

    job_id, snapshot_id = editing.queue(conn, intake, domain, snapshot, activate)
    read = clips.read_by(conn, ids.values(), index.model_id)
    for clip in index.clips:
        if clip.features and (key := ids[clip.filename]) not in read:
            clips.put_reading(conn, ReadingRow(key, index.model_id, clip.features))
    copies = clips.copies(conn, index.borrowed_clips)
    lineage = snapshot.clip_ids | {clip.id for clip in copies if clip.domain_id in snapshot.sources}
    head, report = Head.from_json(index.head), Report.from_json(index.report)
    report.notes += notes
    fitted = index.model_dump(mode="json", include=set(FITTED)) | {"head": head, "report": report}
    number = publishing.publish(
        conn, domain, snapshot_id, lineage, reason=Reason.REQUESTED, borrowed=[], **fitted
    )
    publishing.settle(conn, domain, snapshot_id, activate=activate)
    job = job_service.require(jobs.find(conn, job_id))
    job_service.finish(intake.ctx, conn, job, Status.SUCCEEDED, version=number, done=job.total)
    return job_id
