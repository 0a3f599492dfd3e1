"""The first stage of a prediction that names a source."""

import threading

from thinslice_app.jobs import deletions, downloads
from thinslice_app.jobs.runner import Attempt
from thinslice_app.predictions import erased
from thinslice_app.store import jobs
from thinslice_app.store.jobs import Lane

POLL_SECONDS = 1.0


def download_video(attempt: Attempt) -> None:
    ctx, job, address = attempt.ctx, attempt.job, str(attempt.job.source)
    with downloads.stored(attempt, address, job.id) as sha256:
        erased.identify(attempt, sha256)
        with ctx.db.write() as conn:
            attempt.pass_on(conn, Lane.SHORT, source=None)
            deletions.scrub_addresses(ctx, conn, [address])
    if job.batched:
        _wait_for_its_end(attempt)


def _wait_for_its_end(attempt: Attempt) -> None:
    """Keep the thread until the clip is scored, so that a large batch can't fill the storage."""
    ctx, job_id, ended = attempt.ctx, attempt.job.id, threading.Event()
    with ctx.signals.listening(job_id, ended.set):
        while not attempt.draining.is_set():
            with ctx.db.read() as conn:
                job = jobs.find(conn, job_id)
            if job is None or job.finished_at or ended.wait(POLL_SECONDS):
                return
