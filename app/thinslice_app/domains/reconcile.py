"""Bringing a domain's jobs and its active version into line with its snapshots.

Requests, finished fits, erasures and new models each change some records, and then call
`reconcile` in the same write, with the domains' lock held. Calling it again changes nothing.
"""

import time
from dataclasses import replace

from thinslice_app.feed import record
from thinslice_app.infra.ids import new_id
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.context import Context
from thinslice_app.models import fleet
from thinslice_app.store import clips, domains, fits, jobs, snapshots, versions, workers
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import DomainRow
from thinslice_app.store.jobs import JobRow, Kind, Lane, Reason, Status
from thinslice_app.store.snapshots import Snapshot


def reconcile(
    ctx: Context, conn: Connection, domain_id: str, reason: Reason = Reason.MODEL_CHANGED
) -> None:
    """`reason` is given to any refit that this queues for the serving model."""
    if domain := domains.by_id(conn, domain_id):
        domain = _line_up_edits(ctx, conn, domain)
        _queue_refits(ctx, conn, domain, reason)
        _choose_version(ctx, conn, domain)
        drop_unused_snapshots(conn, domain)


def _line_up_edits(ctx: Context, conn: Connection, domain: DomainRow) -> DomainRow:
    """Make each waiting edit build on the one before it, and the first on the domain's base."""
    requests = [fit for fit in fits.of_domains(conn, domain.id) if fit.requested]
    base_id = domain.base_id
    for fit in requests:
        # The first request's clips stay however it ends, for the next request to build on. So do a
        # failed request's, until a version has been activated.
        if base_id is None or (fit.status == Status.FAILED and not domain.released):
            base_id = fit.snapshot_id
    fits.delete(conn, [fit.job_id for fit in requests if fit.has_ended])

    tip_id, released = base_id, domain.released
    for fit in (each for each in requests if not each.has_ended):
        snapshot_id = fit.snapshot_id
        if fit.base_id not in (tip_id, None):
            snapshot = fits.edit(conn, fit.job_id).applied_to(snapshots.get(conn, tip_id))
            snapshot_id = store_snapshot(conn, domain.id, snapshot)
            fits.update(conn, fit.job_id, snapshot_id=snapshot_id, base_id=tip_id)
            restart(ctx, conn, fit.job_id)
        if fit.activate or not released:
            tip_id, released = snapshot_id, released or fit.activate
    domains.update(conn, domain.id, base_id=base_id, tip_id=tip_id)
    return replace(domain, base_id=base_id, tip_id=tip_id)


def _queue_refits(ctx: Context, conn: Connection, domain: DomainRow, reason: Reason) -> None:
    """The released snapshot needs a version on each model in use, and the newest one on any."""
    serving, wanted = fleet.serving_model(conn), {}
    if domain.released and domain.base_id:
        in_use = {fleet.current_model(conn), fleet.staged_model(conn)}
        live = {worker.model_id for worker in workers.alive(conn)}
        wanted[domain.base_id] = {serving, *in_use & live}
    if domain.newest_id and not versions.fitted(conn, domain.newest_id):
        wanted.setdefault(domain.newest_id, {serving})

    refits = [fit for fit in fits.of_domains(conn, domain.id) if not fit.requested]
    spent = [f for f in refits if f.snapshot_id not in wanted or f.status == Status.SUCCEEDED]
    for fit in spent:
        if not fit.has_ended and (job := jobs.hold(conn, fit.job_id)):
            job_service.finish(ctx, conn, job, Status.CANCELED)
    fits.delete(conn, [fit.job_id for fit in spent])

    for snapshot_id, model_ids in wanted.items():
        tried = {f.model_id for f in refits if f.snapshot_id == snapshot_id and f not in spent}
        for model_id in model_ids - tried - versions.fitted(conn, snapshot_id).keys():
            cause = reason if model_id == serving else Reason.MODEL_CHANGED
            job = new_job(domain.id, snapshots.outline(conn, snapshot_id).clips, model_id, cause)
            job_service.create(ctx, conn, job)
            fits.insert(conn, job.id, snapshot_id, requested=False)


def _choose_version(ctx: Context, conn: Connection, domain: DomainRow) -> None:
    """The released snapshot's version on the active model, or failing that on another."""
    fitted = versions.fitted(conn, domain.base_id) if domain.released else {}
    preferred = fleet.current_model(conn), domain.model_id, fleet.serving_model(conn)
    model_id = next((each for each in preferred if each in fitted), None)
    if (number := fitted.get(model_id)) != domain.active_version:
        domains.update(conn, domain.id, active_version=number)
        record.domain_activated(ctx, conn, domain.id, domain.name, number, model_id)


def drop_unused_snapshots(conn: Connection, domain: DomainRow) -> None:
    used = {fit.snapshot_id for fit in fits.of_domains(conn, domain.id)}
    used.update(filter(None, (domain.base_id, domain.newest_id)))
    snapshots.keep_only(conn, domain.id, used | versions.snapshot_ids(conn, domain.id))


def store_snapshot(conn: Connection, domain_id: str, snapshot: Snapshot) -> int:
    named = {clip.id: clip.subject for clip in snapshot.clips.values() if clip.subject}
    clips.file_under(conn, domain_id, named)
    return snapshots.insert(conn, domain_id, snapshot)


def new_job(domain_id: str, total: int, model_id: str | None, reason: Reason) -> JobRow:
    return JobRow(
        id=new_id(),
        kind=Kind.DOMAIN,
        lane=Lane.DOMAIN,
        model_id=model_id,
        created_at=time.time(),
        domain_id=domain_id,
        reason=reason,
        total=total,
        urgent=reason in (Reason.SUBJECT_ERASED, Reason.SOURCE_DELETED),  # these encode no clip
    )


def restart(ctx: Context, conn: Connection, job_id: str) -> JobRow | None:
    """Queue a job again if a worker has it, since its snapshot has changed. Gives it if so."""
    job = jobs.hold(conn, job_id)
    if job is None or job.owner is None or job.finished_at:
        return None
    job_service.requeue(ctx, conn, job, starts=0)
    return job
