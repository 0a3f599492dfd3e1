"""The webhooks' endpoints, and the requests that they get, for the OpenAPI document."""

from fastapi import APIRouter

from thinslice_app.api.errors import problems
from thinslice_app.api.parameters import Ctx, Id
from thinslice_app.api.routing import needs, new_router
from thinslice_app.domains.schemas import DomainEvent
from thinslice_app.feed.schemas import ChangeEvent
from thinslice_app.infra.keys import Scope
from thinslice_app.predictions.schemas import PredictionEvent
from thinslice_app.webhooks import endpoints
from thinslice_app.webhooks.endpoints import WebhookEndpoint, WebhookEndpoints

router = new_router("/v1", "webhooks")
sent = APIRouter(tags=["webhooks"], generate_unique_id_function=lambda route: route.name)


@router.get("/webhooks", dependencies=needs(Scope.READ, Scope.ADAPT))
def list_webhooks(ctx: Ctx) -> WebhookEndpoints:
    """The endpoints that the operator has named, and whether each still gets events."""
    return endpoints.listing(ctx)


@router.post("/webhooks/{id}/resume", dependencies=needs(Scope.ADAPT), responses=problems(404, 507))
def resume_webhook(ctx: Ctx, id: Id) -> WebhookEndpoint:
    """Send new events again to an endpoint that answered 410."""
    return endpoints.resume(ctx, id)


@sent.post("prediction")
def prediction_finished(event: PredictionEvent) -> None:
    """Sent to each configured endpoint, signed as Standard Webhooks. Answer with any 2xx."""


@sent.post("domain")
def domain_job_finished(event: DomainEvent) -> None:
    """Sent to each configured endpoint, signed as Standard Webhooks. Answer with any 2xx."""


@sent.post("change")
def profiles_changed(event: ChangeEvent) -> None:
    """Each entry of the change feed, sent likewise where THINSLICE_WEBHOOK_CHANGES is set."""
