"""A domain and its versions, as replies show them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

from thinslice.core.clips import Features
from thinslice.core.traits import TRAITS, Floats
from thinslice_app.domains.schemas import (
    Domain,
    DomainState,
    DomainSummary,
    DomainVideo,
    ScoredVideo,
    TraitValues,
    Version,
    VersionDetail,
)
from thinslice_app.domains.versions import etag, in_use, is_busy, is_coming, newest
from thinslice_app.jobs import service as job_service
from thinslice_app.models import fleet
from thinslice_app.store import clips, domains, jobs, snapshots, versions
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import DomainRow
from thinslice_app.store.edits import by_cell
from thinslice_app.store.jobs import JobRow, Reason
from thinslice_app.store.snapshots import Outline, Snapshot
from thinslice_app.store.versions import VersionRow


def usable_models(conn: Connection) -> set[str | None]:
    return {fleet.current_model(conn), fleet.serving_model(conn)}


def videos(
    snapshot: Snapshot, set_aside: Mapping[str, str], names: Collection[str] | None = None
) -> list[DomainVideo]:
    """All of its clips, or those with these names. `set_aside` has the reasons, by clip id."""
    cells, traits, shown = by_cell(snapshot.ratings), (*TRAITS, *snapshot.traits), []
    compared = Counter(name for each in snapshot.comparisons for name in (each.left, each.right))
    for name in snapshot.clips if names is None else names:
        clip, given = snapshot.clips[name], {trait: cells[name, trait] for trait in traits}
        means = {t: fmean([r.value for r in each]) if each else None for t, each in given.items()}
        raters = max(map(len, given.values()))
        video = DomainVideo(
            filename=name,
            subject=clip.subject,
            labels=TraitValues.model_validate(means) if raters else None,
            raters=raters,
            comparisons=compared[name],
            split="test" if clip.held_out else None,
            set_aside=set_aside.get(clip.id),
        )
        shown.append(video)
    return shown


def _outline(conn: Connection, outline: Outline) -> dict[str, Any]:
    return vars(outline) | {"sources": domains.names(conn, outline.sources)}


def _state(conn: Connection, domain: DomainRow) -> DomainState:
    serving = fleet.serving_model(conn)
    if in_use(conn, domain, serving):
        return DomainState.READY
    if is_coming(conn, domain, serving) or is_busy(conn, domain):
        return DomainState.PENDING
    if domain.active_version is None and versions.snapshot_ids(conn, domain.id):
        return DomainState.INACTIVE
    return DomainState.FAILED


def _latest_job(conn: Connection, domain: DomainRow) -> JobRow:
    """A refit for a staged model may wait for days, and changes nothing until the switch."""
    recent, serving = jobs.fits(conn, domain.id, limit=3), fleet.serving_model(conn)
    shown = (
        job
        for job in recent
        if job.finished_at or job.reason != Reason.MODEL_CHANGED or job.model_id == serving
    )
    return next(shown, recent[0])


def summary(conn: Connection, domain: DomainRow, job_id: str | None = None) -> DomainSummary:
    job = jobs.find(conn, job_id) if job_id else _latest_job(conn, domain)
    return DomainSummary(
        name=domain.name,
        state=_state(conn, domain),
        active_version=domain.active_version,
        newest_version=newest(conn, domain),
        job=job_service.view(conn, job_service.require(job)),
        etag=etag(domain),
        created_at=datetime.fromtimestamp(domain.created_at, UTC),
        **_outline(conn, snapshots.outline(conn, domain.tip_id)),
    )


def domain_view(conn: Connection, domain: DomainRow, job_id: str | None = None) -> Domain:
    set_aside = clips.set_aside(conn, domain.id, fleet.serving_model(conn))
    return Domain(
        **vars(summary(conn, domain, job_id)),
        versions=[_version(conn, domain, row) for row in versions.of_domain(conn, domain.id)],
        videos=videos(snapshots.get(conn, domain.tip_id), set_aside),
        used_by=domains.names(conn, versions.dependants(conn, domain.id)),
    )


def _version(conn: Connection, domain: DomainRow, row: VersionRow) -> Version:
    first = min(versions.fitted(conn, row.snapshot_id).values())
    return Version(
        version=row.number,
        active=row.number == domain.active_version,
        usable=row.model_id in usable_models(conn),
        refit_of=first if first != row.number else None,
        **vars(row),
    )


def _values(traits: Sequence[str], scores: Floats) -> TraitValues:
    return TraitValues(**dict(zip(traits, scores.tolist(), strict=True)))


def version_view(conn: Connection, domain: DomainRow, row: VersionRow) -> VersionDetail:
    head, snapshot = row.head, snapshots.get(conn, row.snapshot_id)
    readings = clips.read_by(conn, snapshot.clip_ids, row.model_id)
    errors = {clip.name: clip.error for clip in row.report.clip_errors}
    reasons = {clip.name: clip.reason for clip in row.report.clips.set_aside}
    set_aside = {clip.id: reasons[name] for name, clip in snapshot.clips.items() if name in reasons}
    scored = []
    for video, clip in zip(videos(snapshot, set_aside), snapshot.clips.values(), strict=True):
        reading = None if video.set_aside else readings.get(clip.id)
        read = Features.from_json(reading.features) if reading and reading.features else None
        scored.append(
            ScoredVideo(
                **vars(video),
                base_scores=_values(TRAITS, read.scores) if read else None,
                scores=_values(head.traits, head.estimate(read)[0]) if read else None,
                error=errors.get(video.filename),
            )
        )
    about = vars(_version(conn, domain, row)) | _outline(conn, snapshot.outline)
    return VersionDetail(**about, videos=scored)
