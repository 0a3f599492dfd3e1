from thinslice_app.api.errors import problems
from thinslice_app.api.parameters import Ctx, Id, Key
from thinslice_app.api.routing import forbidden, needs, new_router
from thinslice_app.domains.service import after_cancel
from thinslice_app.infra.keys import Caller, Scope
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import deletions, service
from thinslice_app.jobs.schemas import Deletion, Job
from thinslice_app.store import jobs
from thinslice_app.store.jobs import JobRow, Kind

router = new_router("/v1", "jobs")

STARTED_BY = {Kind.PREDICTION: Scope.PREDICT, Kind.DOMAIN: Scope.ADAPT}


def _require_sight(key: Caller, job: JobRow) -> None:
    """Without `read`, a key sees its own jobs, and with `adapt` those of every domain."""
    adapting = job.kind == Kind.DOMAIN and Scope.ADAPT in key.scopes
    if not adapting and not key.may_read(job.caller):
        raise forbidden(Scope.READ)


@router.get(
    "/jobs/{id}",
    dependencies=needs(Scope.READ, Scope.PREDICT, Scope.ADAPT),
    responses=problems(404),
)
def get_job(ctx: Ctx, key: Key, id: Id) -> Job:
    with ctx.db.read() as conn:
        job = service.require(jobs.find(conn, id))
        _require_sight(key, job)
        return service.view(conn, job)


@router.post(
    "/jobs/{id}/cancel",
    dependencies=needs(Scope.PREDICT, Scope.ADAPT),
    responses=problems(404, 409, 507),
)
def cancel_job(ctx: Ctx, key: Key, id: Id) -> Job:
    """Stop a prediction or a domain job. It publishes nothing, and asking again is harmless."""
    with ctx.db.read() as conn:
        job = service.require(jobs.find(conn, id))
    if STARTED_BY[job.kind] not in key.scopes:
        raise forbidden(STARTED_BY[job.kind])
    if job.kind == Kind.PREDICTION and not key.may_cancel(job.caller):
        detail = "Only the key that posted a prediction, or a key with every scope, can cancel it."
        raise Problem(403, "insufficient_scope", detail)
    canceled = service.cancel(ctx, id)
    if job.kind == Kind.DOMAIN and job.domain_id:
        after_cancel(ctx, job.domain_id)
    return canceled


@router.get("/deletions/{id}", dependencies=needs(Scope.ERASE), responses=problems(404))
def get_deletion(ctx: Ctx, id: Id) -> Deletion:
    """How a deletion that was answered with 202 stands. It is remembered for a week."""
    if deletion := deletions.get(ctx, id):
        return deletion
    raise Problem(404, "unknown_deletion", "No deletion of the last week has this id.")
