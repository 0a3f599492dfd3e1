"""One attempt to deliver one event, as Standard Webhooks has it. A failure queues the next."""

import asyncio
import random
import ssl
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property

import httpx
from pydantic import BaseModel
from standardwebhooks import Webhook

from thinslice_app.infra import metrics
from thinslice_app.infra.logs import fields, log
from thinslice_app.jobs.announcements import endpoints, schedule
from thinslice_app.jobs.context import Context
from thinslice_app.store.database import Connection
from thinslice_app.webhooks.endpoints import resume, stop, stopped_at

ATTEMPTS = 11  # at the default first wait, the last is about 41 hours after the first
BACK_OFF = 3
JITTER = 0.2
TIMEOUT_SECONDS = 15
LONGEST_RETRY_AFTER = 86_400.0

# The event with this id as it stands now, or None if what it tells of has been deleted.
Render = Callable[[Context, Connection, str], BaseModel | None]


def _retry_after(header: str) -> float:
    """Seconds, from a number of them or from a date."""
    if header.isascii() and header.isdigit():
        return min(float(header), LONGEST_RETRY_AFTER)
    date = parsedate_tz(header)
    return min(mktime_tz(date) - time.time(), LONGEST_RETRY_AFTER) if date else 0


class Courier:
    def __init__(self, ctx: Context, render: Render) -> None:
        """Starting one gives each endpoint that had answered 410 another chance."""
        self._ctx, self._render, self._urls = ctx, render, endpoints(ctx.settings)
        for endpoint in self._urls:
            resume(ctx, endpoint)

    def deliver(self, event_id: str, endpoint: str, attempt: int) -> None:
        with self._ctx.db.read() as conn:
            if stopped_at(conn, endpoint):
                metrics.DELIVERIES.labels("abandoned").inc()
                return
            event = self._render(self._ctx, conn, event_id)
        if event is None:
            return
        reply = self._send(endpoint, f"msg_{event_id}", event.model_dump_json())
        if isinstance(reply, str):
            self._failed(event_id, endpoint, attempt, reply)
        elif reply.is_success:
            metrics.DELIVERIES.labels("delivered").inc()
        elif reply.status_code == httpx.codes.GONE:
            metrics.DELIVERIES.labels("abandoned").inc()
            stop(self._ctx, endpoint)
            log.error(
                "An endpoint answered 410, and gets no more until POST /v1/webhooks/{id}/resume",
                extra=fields(endpoint=endpoint),
            )
        else:
            asked = _retry_after(reply.headers.get("retry-after", ""))
            self._failed(event_id, endpoint, attempt, f"HTTP {reply.status_code}", asked)

    def _failed(
        self, event_id: str, endpoint: str, attempt: int, outcome: str, least_wait: float = 0
    ) -> None:
        details = fields(job=event_id, endpoint=endpoint, attempt=attempt, outcome=outcome)
        if attempt >= ATTEMPTS:
            metrics.DELIVERIES.labels("abandoned").inc()
            log.error("Gave up on a webhook", extra=details)
            return
        usual = self._ctx.settings.webhook_retry_seconds * BACK_OFF ** (attempt - 1)
        delay = max(usual * (1 - JITTER), least_wait) + usual * random.uniform(0, 2 * JITTER)
        details["fields"]["delay"] = round(delay, 3)
        metrics.DELIVERIES.labels("failed").inc()
        log.warning("A webhook wasn't accepted, and will be sent again", extra=details)
        with self._ctx.db.write() as conn:
            schedule(self._ctx, conn, event_id, endpoint, attempt + 1, delay)

    def _send(self, endpoint: str, message_id: str, body: str) -> httpx.Response | str:
        """The reply without its body, or why there was none."""
        url, secret = self._urls.get(endpoint), self._ctx.settings.webhook_secret
        if url is None or secret is None:
            return "endpoint not configured on this worker"
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(secret.get_secret_value()).sign(message_id, now, body),
        }
        try:
            return asyncio.run(self._post(url, headers, body))
        except (httpx.HTTPError, OSError) as error:
            return type(error).__name__

    async def _post(self, url: str, headers: dict[str, str], body: str) -> httpx.Response:
        """Asynchronous for the one limit on the whole exchange, however slowly a reply drips."""
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            httpx.AsyncClient(verify=self._tls, trust_env=False, timeout=None) as client,
            client.stream("POST", url, headers=headers, content=body) as response,
        ):
            return response

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()
