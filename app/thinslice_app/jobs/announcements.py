"""Queueing webhooks. The engine holds an event's id and an endpoint's digest, never a payload."""

import hashlib

from thinslice_app.infra.settings import Settings
from thinslice_app.jobs.context import Context
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import JobRow, Status

QUEUE = "webhook"
# A failure's webhook waits this long. If a client is waiting for the job, it gets the failure as
# its reply, and the record is deleted, so that no webhook goes out.
REFUSAL_SECONDS = 1.0


def endpoints(settings: Settings) -> dict[str, str]:
    """Each configured URL by its digest."""
    urls = map(str, settings.webhook_urls)
    return {hashlib.sha256(url.encode()).hexdigest()[:16]: url for url in urls}


def schedule(
    ctx: Context, conn: Connection, event_id: str, endpoint: str, attempt: int, delay: float
) -> None:
    run_id = f"{event_id}-{endpoint}-{attempt}"
    ctx.engine.enqueue(conn, QUEUE, run_id, event_id, endpoint, attempt, delay=delay)


def announce(ctx: Context, conn: Connection, event_id: str, delay: float = 0) -> None:
    """Queue a delivery to each endpoint, in the transaction that causes the event."""
    for endpoint in endpoints(ctx.settings):
        schedule(ctx, conn, event_id, endpoint, 1, delay)


def announce_ending(ctx: Context, conn: Connection, job: JobRow) -> None:
    announce(ctx, conn, job.id, REFUSAL_SECONDS if job.status == Status.FAILED else 0)
