"""Refits that nobody asks for: for another base model, after an erasure or a deleted source."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from thinslice_app.domains import releasing
from thinslice_app.domains.versions import refits
from thinslice_app.infra.ids import age, new_id
from thinslice_app.jobs import deletions
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.context import Context
from thinslice_app.models import fleet
from thinslice_app.store import clips, domains, edits, erasures, jobs, versions
from thinslice_app.store.clips import ClipRow
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import JobRow, Kind, Lane, Reason
from thinslice_app.store.plans import Edit, Plan


def new_fit(conn: Connection, domain_id: str, plan: Plan, reason: Reason) -> JobRow:
    return JobRow(
        id=new_id(),
        kind=Kind.DOMAIN,
        lane=Lane.DOMAIN,
        model_id=fleet.serving_model(conn),
        created_at=time.time(),
        domain_id=domain_id,
        reason=reason,
        total=len(plan.clips),
        urgent=reason in (Reason.SUBJECT_ERASED, Reason.SOURCE_DELETED),  # these encode no clip
    )


def _refit(
    ctx: Context,
    conn: Connection,
    domain_ids: Collection[str],
    reason: Reason,
    model_id: str | None,
) -> None:
    """Queue a refit of each domain that has none waiting, its sources before it."""
    plans = {domain_id: domains.plan(conn, domain_id) for domain_id in domain_ids}

    def sources_first(ids: Collection[str]) -> Iterator[tuple[str, Plan]]:
        for domain_id in ids:
            if plan := plans.pop(domain_id, None):
                yield from sources_first(plan.sources)
                yield domain_id, plan

    for domain_id, plan in sources_first(sorted(plans)):
        for_model = reason == Reason.MODEL_CHANGED
        waiting = refits(conn, domain_id, model_id)
        if not any((job.reason == Reason.MODEL_CHANGED) == for_model for job in waiting):
            job = replace(new_fit(conn, domain_id, plan, reason), model_id=model_id)
            job_service.create(ctx, conn, job)


def refit_for(ctx: Context, conn: Connection, model_id: str) -> None:
    """Queue a refit on this model of each active version that hasn't had one."""
    untried = [d for d in domains.lacking(conn, model_id) if model_id not in d.refitted_for]
    _refit(ctx, conn, [domain.id for domain in untried], Reason.MODEL_CHANGED, model_id)
    for domain in untried:
        domains.update(conn, domain.id, refitted_for=[*domain.refitted_for, model_id])


def withdraw(ctx: Context, conn: Connection, clip_ids: Collection[str], reason: Reason) -> None:
    """Remove every version that these clips left a trace in.

    The active one is fitted again without them, and so is the newest, so that no work is lost.
    """
    traced = versions.traced_by(conn, clip_ids)
    stranded, candidates = [], {}
    for domain in filter(None, (domains.by_id(conn, each) for each in {key for key, _ in traced})):
        newest = versions.newest(conn, domain.id)
        if newest and newest.number != domain.origin and (domain.id, newest.number) in traced:
            candidates[domain.id] = newest.plan.without(clip_ids)
        if (domain.id, domain.active_version) in traced:
            releasing.deactivate(ctx, conn, domain)
            stranded.append(domain.id)
        domains.update(conn, domain.id, refitted_for=[])
    for domain_id, number in traced:
        versions.withdraw(conn, domain_id, number)
    _refit(ctx, conn, stranded, reason, fleet.serving_model(conn))
    for domain_id, plan in candidates.items():
        job_service.create(ctx, conn, job := new_fit(conn, domain_id, plan, reason))
        edits.put(conn, job.id, Edit(start=plan, activate=False))


def erase_clips(ctx: Context, conn: Connection, erased: Sequence[ClipRow]) -> list[JobRow]:
    """Delete one person's clips, with their labels wherever those were copied.

    Fits that are at work on those domains start again, and are returned.
    """
    clip_ids, restarted = {clip.id for clip in erased}, []
    clips.delete(conn, clip_ids)
    for domain_id in {clip.domain_id for clip in erased}:
        domains.revise(conn, domain_id, plan=domains.plan(conn, domain_id).without(clip_ids))
        for fit in jobs.fits(conn, domain_id):
            job = jobs.hold(conn, fit.id) or fit
            if edit := edits.find(conn, job.id):
                edits.put(conn, job.id, edit.without(clip_ids))
            if job.error:  # the detail can name clips
                blank = {"detail": "The detail was erased with a subject."}
                jobs.amend(conn, job.id, error=job.error.model_copy(update=blank))
            if job.owner and job.finished_at is None:
                job_service.requeue(ctx, conn, job, starts=0)
                restarted.append(job)
    withdraw(ctx, conn, clip_ids, Reason.SUBJECT_ERASED)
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


def _unheld(conn: Connection) -> set[str]:
    untraced = versions.untraced_clips(conn)
    unheld = set(untraced)
    for domain_id in set(untraced.values()):
        unheld -= domains.plan(conn, domain_id).clips.keys()
        for edit in edits.pending(conn, domain_id).values():
            unheld -= {*edit.added, *(edit.start.clips if edit.start else ())}
    return unheld


def discard_unheld(ctx: Context) -> None:
    """Delete the clips and labels that only a canceled or failed job, or a lost version, held."""
    with ctx.db.read() as conn:
        if not edits.any_spent(conn) and not _unheld(conn):
            return
    with ctx.db.write() as conn:
        domains.lock(conn)
        edits.delete_spent(conn)
        if unheld := _unheld(conn):
            clips.delete(conn, unheld)
            deletions.start(ctx, conn, unheld)
