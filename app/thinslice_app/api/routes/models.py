from fastapi import Response

from thinslice.core.bundle import Bundle
from thinslice.core.errors import SetupError
from thinslice_app.api.errors import problems
from thinslice_app.api.parameters import Ctx, State
from thinslice_app.api.routing import needs, new_router
from thinslice_app.domains import rollout
from thinslice_app.infra.keys import Scope
from thinslice_app.infra.problems import not_ready
from thinslice_app.models import fleet
from thinslice_app.models.schemas import ActiveModel, Model, ModelCard, ModelList, ModelState
from thinslice_app.store import models

router = new_router("/v1", "service")


@router.get("/model", dependencies=needs(*Scope))
def get_model(state: State) -> ModelCard:
    """The card of the model that takes new jobs, as data."""
    with state.ctx.db.read() as conn:
        if not state.loading and (model_id := fleet.serving_model(conn)):
            recorded = models.get(conn, model_id)
            return ModelCard.of(recorded.manifest, recorded.card)
    try:
        bundle = Bundle.open(state.ctx.settings.model)
    except SetupError:
        raise not_ready("No worker has run yet. Start one with `thinslice worker`.") from None
    return ModelCard.of(bundle.manifest, bundle.card)


@router.get("/models", dependencies=needs(*Scope))
def list_models(ctx: Ctx) -> ModelList:
    """Every base model that a worker has been started with, and how a roll-out stands."""
    return rollout.listing(ctx)


@router.put(
    "/models/active",
    dependencies=needs(Scope.ADAPT),
    responses={
        202: {"model": Model, "description": "Staged, until it has a worker and every domain."},
        **problems(404, 413, 507),
    },
)
def set_active_model(ctx: Ctx, response: Response, body: ActiveModel) -> Model:
    """Go back to a retired model, force a staged one through, or end a roll-out."""
    model = rollout.choose(ctx, body.id)
    response.status_code = 200 if model.state == ModelState.ACTIVE else 202
    return model
