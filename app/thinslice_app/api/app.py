"""The HTTP application, and its OpenAPI document."""

from typing import Any

from fastapi import FastAPI

from thinslice_app.api.errors import install_handlers, problems
from thinslice_app.api.guard import Guard
from thinslice_app.api.observe import Observe
from thinslice_app.api.reference import complete
from thinslice_app.api.routes import (
    changes,
    domain_files,
    domains,
    drift,
    jobs,
    models,
    predictions,
    service,
    subjects,
    webhooks,
)
from thinslice_app.api.state import ProcessState
from thinslice_app.infra.release import RELEASE
from thinslice_app.web import router as web

DESCRIPTION = (
    "Apparent Big Five personality from short video. The scores are first impressions, unfit "
    "for deciding about a person. `GET /v1/model` gives the model's terms."
)


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            complete(super().openapi())
        return super().openapi()


def build(*, probes_only: bool = False) -> FastAPI:
    """The routes alone, which is enough to describe them."""
    app = Api(
        title="thinslice",
        version=RELEASE,
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        openapi_url=None if probes_only else "/openapi.json",
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
        # FastAPI's OpenTelemetry spans and logs hold paths, queries and bodies, which name people.
        telemetry={"tracing": False, "logs": False},
    )
    install_handlers(app)
    if not probes_only:
        # `{name}:export` comes before the `{name}` that would match it.
        features = (
            predictions,
            drift,
            domain_files,
            domains,
            jobs,
            subjects,
            changes,
            models,
            service,
        )
        for routes in (*features, webhooks):
            app.include_router(routes.router, responses=problems(400, 401, 403, 422, 503))
        app.webhooks.include_router(webhooks.sent)
        app.include_router(web)
    app.include_router(service.probes, responses=problems(403))
    return app


def create_app(state: ProcessState, *, probes_only: bool = False) -> FastAPI:
    app = build(probes_only=probes_only)
    app.state.process = state
    app.add_middleware(Guard, settings=state.ctx.settings)
    app.add_middleware(Observe)
    return app
