"""Requests that change a domain. Each stores its snapshot at once, and queues a job to fit it."""

import mimetypes
import time
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from thinslice.adaptation import MIN_CLIPS, check_method
from thinslice.labels import TableLayout
from thinslice_app.domains.labels import Labels
from thinslice_app.domains.reconcile import new_job, reconcile, store_snapshot
from thinslice_app.domains.schemas import ClipFields, EditFields
from thinslice_app.domains.versions import require, require_snapshot
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.problems import Fault, Problem, invalid
from thinslice_app.infra.signatures import unsigned
from thinslice_app.jobs import videos
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.intake import Intake, Upload, digest
from thinslice_app.models import fleet
from thinslice_app.store import clips, domains, fits, snapshots
from thinslice_app.store.clips import ClipRow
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
    arrivals = [ClipRow(key, "", video.filename, video.sha256) for key, video in uploads.items()]
    addressed, aliases = _addressed(ctx, request.fields.source or ())
    arrivals += addressed
    _check_distinct([clip.filename for clip in arrivals])
    names = [clip.source if clip.source in aliases else clip.filename for clip in arrivals]
    # A large table takes a while, so it is read before the write, and again only if need be.
    with ctx.db.read() as conn:
        seen = base_of(conn, require(conn, name), options.base_version) if is_edit else Snapshot()
    edit, layouts = request.labels.read(seen.without(ids_of(seen, removed)), names)
    with intake.accepting(request.content, uploads) as (conn, job_id, intake):
        if job_id is None:
            domains.lock(conn)
            if is_edit:
                reconcile(ctx, conn, require_match(conn, name, request.if_match).id)
            else:
                create(conn, name, f"Add to it with POST /v1/domains/{name}/clips")
            domain = require(conn, name)
            if (base := base_of(conn, domain, options.base_version)) != seen:
                edit, layouts = request.labels.read(base.without(ids_of(base, removed)), names)
            gone = [require_clip(base, each) for each in removed]
            edit = edit.renamed(aliases).bound_to(base, hold(ctx, conn, domain.id, arrivals), gone)
            job_id = _apply(conn, intake, request, domain, base, edit, layouts)
            reconcile(ctx, conn, domain.id)
    return job_id, next(iter(layouts), None)


def _apply(
    conn: Connection,
    intake: Intake,
    request: Submission,
    domain: DomainRow,
    base: Snapshot,
    edit: Edit,
    layouts: list[TableLayout],
) -> str:
    _check_namesakes(conn, domain, edit)
    sources = _sources(conn, domain, request)
    edit = edit.model_copy(update={"method": request.fields.method, "sources": sources})
    snapshot = edit.applied_to(base)
    if sources and not snapshot.outline.labelled:
        raise invalid("sources", "sources are weighed by this domain's labels, and it has none")
    notes = [note for layout in layouts for note in layout.notes]
    if snapshot.labelled and (bare := edit.added.keys() - edit.cells.keys() - snapshot.labelled):
        notes.append(f"{len(bare)} of the new videos came with no labels.")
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
    check(snapshot, intake.ctx.settings.max_domain_clips)
    snapshot_id = store_snapshot(conn, domain.id, snapshot)
    job = new_job(domain.id, len(snapshot.clips), fleet.serving_model(conn), Reason.REQUESTED)
    intake.create(conn, job)
    fits.insert(conn, job.id, snapshot_id, requested=True, activate=activate, **values)
    domains.revise(conn, domain.id)
    return job.id, snapshot_id


def check(snapshot: Snapshot, max_clips: int) -> None:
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
    check_method(snapshot.method, snapshot.outline.labelled >= MIN_CLIPS)


def etag(domain: DomainRow) -> str:
    return f'"{domain.id[-8:]}-{domain.revision}"'


def require_match(conn: Connection, name: str, if_match: str | None) -> DomainRow:
    """The domain, unless it has changed since the client read it."""
    domain = require(conn, name)
    # A proxy that compresses replies marks their tags as weak.
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in (if_match or "*").split(",")}
    if tags.isdisjoint({"*", etag(domain).strip('"')}):
        detail = "The domain has changed since you read it. Read it again, and repeat your edit."
        raise Problem(412, "domain_changed", detail)
    return domain


def create(conn: Connection, name: str, advice: str) -> DomainRow:
    if domains.by_name(conn, name):
        detail = f"The domain {name!r} exists. {advice}, delete it, or choose another name."
        raise Problem(409, "domain_exists", detail)
    domains.insert(conn, new_id(), name, time.time())
    return require(conn, name)


def base_of(conn: Connection, domain: DomainRow, version: int | None) -> Snapshot:
    """What an edit builds on: that version, or else the active one with the waiting edits."""
    return snapshots.get(
        conn, require_snapshot(conn, domain, version) if version else domain.tip_id
    )


def ids_of(snapshot: Snapshot, names: Collection[str]) -> list[str]:
    """Of those that it has. Uploads' names are kept in Unicode's composed form."""
    found = (
        snapshot.clips.get(unicodedata.normalize("NFC", n), snapshot.clips.get(n)) for n in names
    )
    return [clip.id for clip in found if clip]


def require_clip(snapshot: Snapshot, name: str) -> str:
    """Gives its id."""
    if found := ids_of(snapshot, [name]):
        return found[0]
    detail = f"The version has no clip named {name!r}. Its `videos` lists them."
    raise Problem(404, "unknown_clip", detail)


def hold(
    ctx: Context, conn: Connection, domain_id: str, arrivals: Collection[ClipRow]
) -> dict[str, str]:
    """Record the clips that the domain doesn't have yet, and give each file name's clip id."""
    if not arrivals:
        return {}
    lost = clips.lost(conn, domain_id)
    known = {
        (clip.filename, mark): clip.id
        for clip in clips.of_domain(conn, domain_id)
        for mark in (clip.sha256, clip.source_digest)
        if mark and clip.id not in lost
    }
    ids = {c.filename: known.get((c.filename, c.source_digest or c.sha256), c.id) for c in arrivals}
    for clip in arrivals:
        if ids[clip.filename] == clip.id:
            clips.insert(conn, replace(clip, domain_id=domain_id))
        elif clip.source:
            clips.renew_source(conn, ids[clip.filename], clip.source)
    videos.discard(ctx, conn, [clip.id for clip in arrivals if ids[clip.filename] != clip.id])
    return ids


def _addressed(ctx: Context, addresses: Sequence[str]) -> tuple[list[ClipRow], dict[str, str]]:
    """The clips, and the names of those that labels must refer to by their whole address.

    Such a clip's file is chosen by a query, as in `get?id=1`. The query may be a secret, so a
    digest of it goes in the name.
    """
    names = [ctx.sources.admit(address) for address in addresses]
    counts, rows, aliases = Counter(names), [], {}
    for address, name in zip(addresses, names, strict=True):
        mark = digest(plain := unsigned(address))
        is_video = (mimetypes.guess_type(name)[0] or "").startswith("video/")
        if plain.startswith("http") and "?" in plain and (counts[name] > 1 or not is_video):
            aliases[address] = f"{mark[:8]}-{name}"
        rows.append(ClipRow(new_id(), "", aliases.get(address, name), "", address, mark))
    return rows, aliases


def _check_distinct(names: list[str]) -> None:
    if "" in names:
        raise invalid("videos", "give each video a file name, which labels and reports refer to")
    faults = [
        Fault(field="videos", message=f"{count} videos are named {name!r}.")
        for name, count in Counter(names).items()
        if count > 1
    ]
    if faults:
        detail = f"{faults[0].message} Give each video its own name."
        raise Problem(422, "duplicate_video", detail, errors=faults)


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
