"""The first stage of a domain's job, if some of its clips came by address."""

from thinslice_app.domains.removal import erase_late_copy
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import deletions, downloads
from thinslice_app.jobs.runner import Attempt
from thinslice_app.store import clips, domains, fits, snapshots
from thinslice_app.store.clips import ClipRow, ReadingRow
from thinslice_app.store.jobs import Lane


def download_clips(attempt: Attempt) -> None:
    """Copy those of the job's clips that can be reached, and then wait for the rest."""
    db, away = attempt.ctx.db, None
    with db.read() as conn:
        fit = fits.find(conn, attempt.job.id)
        own = clips.these(conn, snapshots.get(conn, fit.snapshot_id if fit else None).clip_ids)
    for clip in (each for each in own if each.source):
        try:
            _download(attempt, clip)
        except downloads.SourceAway as error:
            away = error
    if away:
        raise away
    with db.write() as conn:
        attempt.pass_on(conn, Lane.DOMAIN)


def _download(attempt: Attempt, clip: ClipRow) -> None:
    ctx, job, address = attempt.ctx, attempt.job, str(clip.source)
    try:
        with downloads.stored(attempt, address, clip.id) as sha256, ctx.db.write() as conn:
            domains.lock(conn)
            clips.copied(conn, clip.id, sha256)
            erase_late_copy(ctx, conn, clip.id, sha256)
            deletions.scrub_addresses(ctx, conn, [address])
    except Problem as refusal:
        error = {"code": refusal.code, "detail": refusal.detail}
        with ctx.db.write() as conn:
            domains.lock(conn)
            if clips.forget_source(conn, clip.id):
                clips.put_reading(conn, ReadingRow(clip.id, str(job.model_id), None, error, job.id))
                deletions.scrub_addresses(ctx, conn, [address])
