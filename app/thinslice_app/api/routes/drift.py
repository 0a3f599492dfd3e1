from datetime import datetime
from typing import Annotated

from fastapi import Query

from thinslice_app.api.errors import problems
from thinslice_app.api.parameters import Ctx, seconds
from thinslice_app.api.routing import needs, new_router
from thinslice_app.infra.keys import Scope
from thinslice_app.infra.names import DomainName
from thinslice_app.predictions.drift import Drift, report

router = new_router("/v1", "predictions")


@router.get("/drift", dependencies=needs(Scope.READ), responses=problems(404, 409))
def get_drift(
    ctx: Ctx,
    domain: DomainName | None = None,
    since: Annotated[
        datetime | None,
        Query(description="When the recent clips begin. By default they are the newest 200."),
    ] = None,
) -> Drift:
    """How recent clips differ from earlier ones, and from those that were fitted on."""
    with ctx.db.read() as conn:
        return report(conn, domain, seconds(since))
