"""Requests that change a domain. Each stores its snapshot at once, and queues a job to fit it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from thinslice.adaptation import MIN_CLIPS, check_method
from thinslice.labels import TableLayout
from thinslice_app.domains import arrivals
from thinslice_app.domains.labels import Labels, ParsedLabels
from thinslice_app.domains.reconcile import new_job, reconcile, store_snapshot
from thinslice_app.domains.schemas import ClipFields, EditFields
from thinslice_app.domains.versions import base_of, require, require_clip, require_match
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.problems import Problem, invalid
from thinslice_app.jobs.intake import Intake, Upload
from thinslice_app.models import fleet
from thinslice_app.store import clips, domains, fits, snapshots
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import DomainRow
from thinslice_app.store.edits import Edit
from thinslice_app.store.jobs import Reason
from thinslice_app.store.snapshots import Snapshot


@dataclass(frozen=True)
class Submission:
    name: str
    fields: ClipFields  # with `EditFields` the domain must exist, and otherwise it is created
    labels: Labels
    videos: Sequence[Upload] = ()
    if_match: str | None = None

    @property
    def options(self) -> EditFields:
        """For a new domain, the fields that only an edit has are at their defaults."""
        return self.fields if isinstance(self.fields, EditFields) else EditFields()

    @property
    def content(self) -> tuple[Any, ...]:
        """What a repeat must have in common. Its digest is stored, so its form must not change."""
        given = self.fields.model_dump(exclude_defaults=True)
        files = sorted((video.filename, video.sha256) for video in self.videos)
        parts = {name: part.sha256 for name, part in self.labels.parts.items()}
        table = parts.pop("labels", None)
        return dict.fromkeys(("scale", "sources", "method")) | given | parts, files, table


def submit(intake: Intake, request: Submission) -> tuple[str, TableLayout | None]:
    """Start a job and give its id, with how the label table was read, or store nothing."""
    ctx, name, options = intake.ctx, request.name, request.options
    is_edit, removed = isinstance(request.fields, EditFields), options.remove or []
    uploads = {new_id(): video for video in request.videos}
    addressed, aliases = arrivals.addressed(ctx, request.fields.source or ())
    arrivals.check_names(new := arrivals.uploaded(uploads) + addressed)
    names = [clip.source if clip.source in aliases else clip.filename for clip in new]

    def read_labels(base: Snapshot) -> ParsedLabels:
        return request.labels.read(base.without(base.ids_of(removed)), names)

    # A large table takes a while, so it is read before the write, and again only if need be.
    with ctx.db.read() as conn:
        seen = base_of(conn, name, options.base_version) if is_edit else Snapshot()
    if (labels := read_labels(seen)).refusal:
        if is_edit:  # another editor's change may be the cause, and is what the client must hear of
            with ctx.db.read() as conn:
                require_match(conn, name, request.if_match)
        raise labels.refusal
    with intake.accepting(request.content, uploads) as (conn, job_id, intake):
        if job_id:
            return job_id, labels.table
        domains.lock(conn)
        if is_edit:
            reconcile(ctx, conn, require_match(conn, name, request.if_match).id)
        else:
            create(conn, name, f"Add to it with POST /v1/domains/{name}/clips")
        domain, base = require(conn, name), base_of(conn, name, options.base_version)
        if base != seen and (labels := read_labels(base)).refusal:
            raise labels.refusal
        gone = [require_clip(base, each) for each in removed]
        added = arrivals.hold(ctx, conn, domain.id, new) if new else {}
        edit = labels.edit.renamed(aliases).bound_to(base, added, gone)
        job_id = _apply(conn, intake, request, domain, base, edit, labels.notes)
        reconcile(ctx, conn, domain.id)
        return job_id, labels.table


def _apply(
    conn: Connection,
    intake: Intake,
    request: Submission,
    domain: DomainRow,
    base: Snapshot,
    edit: Edit,
    notes: list[str],
) -> str:
    _check_namesakes(conn, domain, edit)
    sources = _sources(conn, domain, request)
    edit = edit.model_copy(update={"method": request.fields.method, "sources": sources})
    snapshot = edit.applied_to(base)
    if sources and not snapshot.outline.labelled:
        raise invalid("sources", "sources are weighed by this domain's labels, and it has none")
    if snapshot.labelled and (bare := edit.added.keys() - edit.cells.keys() - snapshot.labelled):
        notes = [*notes, f"{len(bare)} of the new videos came with no labels."]
    follows = {} if request.options.base_version else {"base_id": domain.tip_id, "edit": edit}
    return queue(conn, intake, domain, snapshot, request.fields.activate, notes=notes, **follows)[0]


def queue(
    conn: Connection,
    intake: Intake,
    domain: DomainRow,
    snapshot: Snapshot,
    activate: bool,
    **values: Any,
) -> tuple[str, int]:
    """Store a snapshot and start a job to fit it. Gives the job's id, then the snapshot's."""
    _check_size(snapshot, intake.ctx.settings.max_domain_clips)
    check_method(snapshot.method, snapshot.outline.labelled >= MIN_CLIPS)
    snapshot_id = store_snapshot(conn, domain.id, snapshot)
    job = new_job(domain.id, len(snapshot.clips), fleet.serving_model(conn), Reason.REQUESTED)
    intake.create(conn, job)
    fits.insert(conn, job.id, snapshot_id, requested=True, activate=activate, **values)
    domains.revise(conn, domain.id)
    return job.id, snapshot_id


def create(conn: Connection, name: str, advice: str) -> DomainRow:
    if domains.by_name(conn, name):
        detail = f"The domain {name!r} exists. {advice}, delete it, or choose another name."
        raise Problem(409, "domain_exists", detail)
    domains.insert(conn, new_id(), name, time.time())
    return require(conn, name)


def _check_size(snapshot: Snapshot, max_clips: int) -> None:
    total, count = len(snapshot.clips), sum(not each.held_out for each in snapshot.clips.values())
    if count < MIN_CLIPS:
        besides = " besides those marked `test`" if count < total else ""
        detail = (
            f"A domain needs at least {MIN_CLIPS} clips, and this one would have {count}{besides}. "
            "Repeat the field `videos` for each; 10 labelled clips of different people work well."
        )
        raise Problem(422, "too_few_clips", detail)
    if total > max_clips:
        detail = f"A domain may hold {max_clips:,} clips, and this one would hold {total:,}."
        raise Problem(413, "too_many_clips", f"{detail} Send fewer.")


def _check_namesakes(conn: Connection, domain: DomainRow, edit: Edit) -> None:
    """A video may take the name, and the labels, of another only if that one was set aside."""
    set_aside = clips.set_aside(conn, domain.id, fleet.serving_model(conn)) if edit.added else {}
    for name, key in edit.added.items():
        if (old := edit.known.get(name, key)) != key and old not in set_aside:
            detail = (
                f"The domain holds another video named {name!r}. "
                "Rename this one, or name that one in `remove`."
            )
            raise Problem(422, "duplicate_video", detail)


def _sources(conn: Connection, domain: DomainRow, request: Submission) -> list[str] | None:
    """Their ids, or None to leave them as they are."""
    names = request.fields.sources
    if request.options.clear_sources:
        if names:
            raise invalid("clear_sources", "send this or `sources`, and not both")
        return []
    return None if names is None else [_source(conn, domain, each) for each in dict.fromkeys(names)]


def _source(conn: Connection, domain: DomainRow, name: str) -> str:
    source = domains.by_name(conn, name)
    if source is None or source.id == domain.id:
        detail = f"There is no other domain {name!r} to use as a source."
        raise Problem(422, "unknown_source", f"{detail} GET /v1/domains lists them.")
    if not snapshots.outline(conn, source.tip_id).labelled:
        raise Problem(422, "unlabelled_source", f"The source {name!r} has no labels to learn from.")
    return source.id
