"""Deleting clips for good: in an erasure, with their domain, or when no snapshot has them."""

import time
from collections.abc import Collection, Sequence

from thinslice.adaptation import MIN_CLIPS
from thinslice_app.domains.reconcile import drop_unused_snapshots, reconcile, restart
from thinslice_app.domains.schemas import AffectedDomain
from thinslice_app.domains.versions import require_match
from thinslice_app.feed import record
from thinslice_app.infra.ids import age
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import deletions
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.context import Context
from thinslice_app.store import clips, domains, erasures, fits, jobs, snapshots, versions
from thinslice_app.store.clips import ClipRow
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import Deleted, DomainRow
from thinslice_app.store.jobs import JobRow, Kind, Reason, Status

BATCH = 200


def effects(conn: Connection, erased: Sequence[ClipRow]) -> list[AffectedDomain]:
    """What `erase_clips` would do to each domain."""
    clip_ids = {clip.id for clip in erased}
    lost = versions.derived_from(conn, clip_ids)
    affected = []
    for domain in domains.these(conn, {c.domain_id for c in erased} | {key for key, _ in lost}):
        unusable = clip_ids.union(clips.set_aside(conn, domain.id, domain.model_id))
        rest = snapshots.get(conn, domain.base_id).without(unusable).clips.values()
        affected.append(
            AffectedDomain(
                name=domain.name,
                clips=sorted({clip.filename for clip in erased if clip.domain_id == domain.id}),
                versions=sorted(number for key, number in lost if key == domain.id),
                stops=sum(not clip.held_out for clip in rest) < MIN_CLIPS,
            )
        )
    return affected


def erase_clips(ctx: Context, conn: Connection, erased: Sequence[ClipRow]) -> list[JobRow]:
    """Delete one person's clips, with their labels and every version that derives from them.

    Jobs that are at work on those domains start again, and are returned.
    """
    clip_ids, restarted = {clip.id for clip in erased}, []
    affected = _withdraw(conn, clip_ids)
    clips.delete(conn, clip_ids)
    for domain in domains.these(conn, {clip.domain_id for clip in erased}):
        restarted += _forget(ctx, conn, domain, clip_ids)
        affected.add(domain.id)
    _refit(ctx, conn, affected, Reason.SUBJECT_ERASED)
    return restarted


def erase_late_copy(ctx: Context, conn: Connection, clip_id: str, sha256: str) -> None:
    """Erase a clip that names nobody, if its file was erased while its address waited to be read.

    The caller holds the domains' lock alone.
    """
    erased_at = erasures.erased_at(conn, "file", [sha256]).get(sha256, 0)
    if erased_at >= time.time() - age(clip_id):
        late = [clip for clip in clips.copies(conn, [sha256], unfiled=True) if clip.id == clip_id]
        if late:
            deletions.start(ctx, conn, [clip_id], erase_clips(ctx, conn, late))


def _withdraw(conn: Connection, clip_ids: Collection[str]) -> set[str]:
    """Delete the versions that derive from these clips, and give the ids of their domains."""
    derived = versions.derived_from(conn, clip_ids)
    for domain_id, number in derived:
        versions.delete(conn, domain_id, number)
    return {domain_id for domain_id, _ in derived}


def _forget(ctx: Context, conn: Connection, domain: DomainRow, clip_ids: set[str]) -> list[JobRow]:
    """Take the clips out of a domain's snapshots and jobs.

    Every version that held them is gone by now, so a snapshot that has a version needs no change.
    """
    drop_unused_snapshots(conn, domain)
    for snapshot_id in snapshots.ids(conn, domain.id) - versions.snapshot_ids(conn, domain.id):
        snapshots.erase_clips(conn, snapshot_id, clip_ids)
    # Notes and errors can name clips.
    for fit in fits.of_domains(conn, domain.id):
        fits.update(conn, fit.job_id, edit=fits.edit(conn, fit.job_id).without(clip_ids), notes=[])
    restarted = []
    for job in jobs.fits(conn, domain.id):
        if job.error:
            blank = {"detail": "The detail was erased with a subject."}
            jobs.amend(conn, job.id, error=job.error.model_copy(update=blank))
        elif job.finished_at is None and (running := restart(ctx, conn, job.id)):
            restarted.append(running)
    return restarted


def _refit(ctx: Context, conn: Connection, domain_ids: Collection[str], reason: Reason) -> None:
    for domain_id in sorted(domain_ids):
        domains.revise(conn, domain_id)
        fits.forget_failed_refits(conn, domain_id)
        reconcile(ctx, conn, domain_id, reason)


def delete_domain(
    ctx: Context, name: str, if_match: str | None = None, with_predictions: bool = False
) -> str:
    """Gives the deletion's id."""
    with ctx.db.write() as conn:
        domains.lock(conn)
        domain = require_match(conn, name, if_match)
        gone = Problem(404, "unknown_domain", "The domain was deleted before the clip was scored.")
        for waiting in jobs.unfinished_in_domain(conn, domain.id, Kind.PREDICTION):
            if job := jobs.hold(conn, waiting.id):
                job_service.finish(ctx, conn, job, Status.FAILED, gone, domain_id=None)
        stopped = job_service.delete(ctx, conn, [job.id for job in jobs.fits(conn, domain.id)])
        clip_ids = [clip.id for clip in clips.of_domain(conn, domain.id)]
        versions.delete(conn, domain.id)
        snapshots.keep_only(conn, domain.id, ())
        dependants = _withdraw(conn, clip_ids)
        clips.delete(conn, clip_ids)
        how = Deleted.WITH_PREDICTIONS if with_predictions else Deleted.KEEPING_PREDICTIONS
        domains.update(conn, domain.id, deleted=how, active_version=None)
        record.domain_deleted(ctx, conn, domain.id, name)
        _refit(ctx, conn, dependants, Reason.SOURCE_DELETED)
        deletion_id = deletions.start(ctx, conn, clip_ids, stopped, target=("domain", name))
    if with_predictions:
        return _purge(ctx, domain.id, name, clip_ids, stopped)
    return deletion_id


def _purge(
    ctx: Context,
    domain_id: str,
    name: str,
    keys: Collection[str] = (),
    stopped: Sequence[JobRow] = (),
) -> str:
    """Delete what was posted to a deleted domain, a little at a time so that nobody waits.

    Gives the id of a deletion that also waits for these videos and jobs.
    """

    def delete_some(conn: Connection) -> int:
        domains.lock(conn)
        deleted = jobs.delete_predictions_in_domain(conn, domain_id, BATCH)
        return deleted or record.leave_domain(ctx, conn, domain_id, BATCH)

    ctx.db.in_batches(delete_some)
    with ctx.db.write() as conn:
        domains.purge(conn, domain_id)
        return deletions.start(ctx, conn, keys, stopped, target=("domain", name))


def _unheld_clips(conn: Connection) -> set[str]:
    """The ids of the clips that no snapshot has."""
    unfitted = versions.unfitted_clips(conn)
    unheld = set(unfitted)
    for domain_id in set(unfitted.values()):
        for snapshot_id in snapshots.ids(conn, domain_id) - versions.snapshot_ids(conn, domain_id):
            unheld -= snapshots.get(conn, snapshot_id).clip_ids
    return unheld


def sweep(ctx: Context) -> None:
    """Finish what a lost process left, and drop what only ended jobs needed."""
    with ctx.db.read() as conn:
        half_deleted = domains.awaiting_purge(conn)
        finders = fits.ended_requests, domains.unreferenced, clips.idle_sources, _unheld_clips
        is_due = any(find(conn) for find in finders)
    for domain_id, name in half_deleted.items():
        _purge(ctx, domain_id, name)
    if not is_due:
        return
    with ctx.db.write() as conn:
        domains.lock(conn)
        for domain_id in {fit.domain_id for fit in fits.ended_requests(conn)}:
            reconcile(ctx, conn, domain_id)
        for domain_id in domains.unreferenced(conn):
            domains.purge(conn, domain_id)
        for clip_id, address in clips.idle_sources(conn).items():
            clips.forget_source(conn, clip_id)
            deletions.scrub_addresses(ctx, conn, [address])
        if unheld := _unheld_clips(conn):
            clips.delete(conn, unheld)
            deletions.start(ctx, conn, unheld)
