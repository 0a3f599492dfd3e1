"""Whether each configured endpoint still gets events."""

from datetime import UTC, datetime
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from thinslice_app.infra.problems import Problem
from thinslice_app.jobs.announcements import endpoints
from thinslice_app.jobs.context import Context
from thinslice_app.store import properties
from thinslice_app.store.database import Connection


class WebhookEndpoint(BaseModel):
    id: str = Field(description="As logs name the endpoint.")
    host: str = Field(description="The rest of its URL is not shown, as it may hold a secret.")
    state: Literal["active", "stopped"] = Field(description="It is stopped once it answers 410.")
    stopped_at: datetime | None = Field(description="Events since then were not sent.")


class WebhookEndpoints(BaseModel):
    items: list[WebhookEndpoint] = Field(description="In the order of THINSLICE_WEBHOOK_URLS.")


def _property(endpoint_id: str) -> str:
    return f"webhook stopped {endpoint_id}"


def stopped_at(conn: Connection, endpoint_id: str) -> datetime | None:
    moment = properties.get(conn, _property(endpoint_id))
    return datetime.fromisoformat(moment) if moment else None


def stop(ctx: Context, endpoint_id: str) -> None:
    with ctx.db.write() as conn:
        properties.put(conn, _property(endpoint_id), datetime.now(UTC).isoformat())


def resume(ctx: Context, endpoint_id: str) -> WebhookEndpoint:
    if (url := endpoints(ctx.settings).get(endpoint_id)) is None:
        detail = "No webhook endpoint has this id. GET /v1/webhooks lists them."
        raise Problem(404, "unknown_webhook", detail)
    with ctx.db.write() as conn:
        properties.put(conn, _property(endpoint_id), None)
        return _view(conn, endpoint_id, url)


def listing(ctx: Context) -> WebhookEndpoints:
    with ctx.db.read() as conn:
        items = [_view(conn, *each) for each in endpoints(ctx.settings).items()]
    return WebhookEndpoints(items=items)


def _view(conn: Connection, endpoint_id: str, url: str) -> WebhookEndpoint:
    moment = stopped_at(conn, endpoint_id)
    return WebhookEndpoint(
        id=endpoint_id,
        host=urlsplit(url).netloc,
        state="stopped" if moment else "active",
        stopped_at=moment,
    )
