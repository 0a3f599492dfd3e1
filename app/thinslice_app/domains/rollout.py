"""Moving the service to another base model: stage it, refit every domain on it, then switch."""

from thinslice.core.bundle import Bundle
from thinslice_app.domains.reconcile import reconcile
from thinslice_app.domains.versions import in_use, is_coming, refit_on
from thinslice_app.feed import record
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs.context import Context
from thinslice_app.models import fleet
from thinslice_app.models.schemas import Model, ModelList, ModelState
from thinslice_app.store import domains, fits, models, properties, workers
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import DomainRow
from thinslice_app.store.workers import WorkerRow


class Rollout:
    """One worker's part in a roll-out."""

    def __init__(self, ctx: Context, bundle: Bundle, worker: WorkerRow) -> None:
        self._ctx, self._worker = ctx, worker
        # A retired model is staged again if its worker starts while no other model has one.
        self._may_return = True
        with ctx.db.write() as conn:
            domains.lock(conn)
            unseen = bundle.id not in models.ids(conn)
            fleet.record_model(conn, bundle)
            if fleet.current_model(conn) is None:
                _switch(ctx, conn, bundle.id)
            elif unseen:
                _stage(conn, bundle.id)

    def follow(self) -> None:
        """Call this every few seconds."""
        with self._ctx.db.read() as conn:
            if not self._returns(conn) and _at_rest(conn):
                return
        with self._ctx.db.write() as conn:
            domains.lock(conn)
            if self._returns(conn):
                _stage(conn, self._worker.model_id)
            advance(self._ctx, conn)

    def _returns(self, conn: Connection) -> bool:
        if not self._may_return:
            return False
        wanted = {fleet.current_model(conn), fleet.staged_model(conn)}
        # A worker that was killed seems alive for a while, so only a later heartbeat counts.
        heard = _models_of(workers.alive(conn, since=self._worker.started_at))
        self._may_return = wanted.isdisjoint({self._worker.model_id, *heard})
        return self._may_return and wanted.isdisjoint(_models_of(workers.alive(conn)))


def _models_of(live: list[WorkerRow]) -> set[str]:
    return {worker.model_id for worker in live}


def _at_rest(conn: Connection) -> bool:
    active = fleet.current_model(conn) or ""
    return (
        fleet.serving_model(conn) == active
        and fleet.staged_model(conn) not in _models_of(workers.alive(conn))
        and not _untried(conn, active)
    )


def _untried(conn: Connection, model_id: str) -> list[DomainRow]:
    """The domains that need a refit on this model, and have had none queued."""
    return [each for each in domains.lacking(conn, model_id) if not refit_on(conn, each, model_id)]


def _stage(conn: Connection, model_id: str, *, chosen: bool = False) -> None:
    properties.put(conn, fleet.STAGED, model_id)
    properties.put(conn, fleet.CHOSEN, model_id if chosen else None)
    fits.forget_failed_refits(conn)


def _switch(ctx: Context, conn: Connection, model_id: str) -> None:
    changes = fleet.current_model(conn) != model_id
    for name in (fleet.ACTIVE, fleet.SERVING):
        properties.put(conn, name, model_id)
    for name in (fleet.STAGED, fleet.CHOSEN):
        properties.put(conn, name, None)
    for domain in domains.page(conn):
        reconcile(ctx, conn, domain.id)
    if changes:
        record.model_activated(ctx, conn, model_id)


def _behind(conn: Connection, model_id: str) -> tuple[list[DomainRow], list[DomainRow]]:
    """The domains with no version for this model: those that will get one, and those that won't."""
    lacking = domains.lacking(conn, model_id)
    pending = [domain for domain in lacking if is_coming(conn, domain, model_id)]
    return pending, [domain for domain in lacking if domain not in pending]


def advance(ctx: Context, conn: Connection) -> None:
    """Take every step that is due. The caller holds the domains' lock."""
    active, staged = fleet.current_model(conn), fleet.staged_model(conn)
    alive = workers.alive(conn)
    live = _models_of(alive)
    serving = staged if staged in live and active not in live else active
    if serving != fleet.serving_model(conn):
        properties.put(conn, fleet.SERVING, serving)
    for model_id in live & {active, staged}:
        for domain in _untried(conn, model_id):
            reconcile(ctx, conn, domain.id)
    if staged and any(worker.model_id == staged and not worker.trouble for worker in alive):
        pending, failed = _behind(conn, staged)
        # A domain that answers now is not taken down, unless an operator has asked for the switch.
        spared = serving != staged and properties.get(conn, fleet.CHOSEN) != staged
        if not pending and not (spared and any(in_use(conn, each, active) for each in failed)):
            _switch(ctx, conn, staged)


def _view(conn: Connection, model_id: str) -> Model:
    states = {
        fleet.current_model(conn): ModelState.ACTIVE,
        fleet.staged_model(conn): ModelState.STAGED,
    }
    pending, failed = _behind(conn, model_id) if model_id in states else ([], [])
    manifest = models.get(conn, model_id).manifest
    return Model(
        id=model_id,
        state=states.get(model_id, ModelState.RETIRED),
        serving=model_id == fleet.serving_model(conn),
        workers=sum(worker.model_id == model_id for worker in workers.alive(conn)),
        label_set=manifest.label_set,
        terms=manifest.terms,
        domains_pending=[domain.name for domain in pending],
        domains_failed=[domain.name for domain in failed],
        coverage=fleet.coverage(conn, model_id),
    )


def listing(ctx: Context) -> ModelList:
    with ctx.db.read() as conn:
        return ModelList(items=[_view(conn, model_id) for model_id in models.ids(conn)])


def choose(ctx: Context, model_id: str) -> Model:
    """Stage a model, to be active as soon as it can be. Choosing the active one ends a roll-out."""
    with ctx.db.write() as conn:
        domains.lock(conn)
        if model_id not in models.ids(conn):
            detail = "No worker has been started with this model. GET /v1/models lists them."
            raise Problem(404, "unknown_model", detail)
        if model_id == fleet.current_model(conn):
            _switch(ctx, conn, model_id)
            fits.forget_failed_refits(conn)
        else:
            _stage(conn, model_id, chosen=True)
        advance(ctx, conn)
    with ctx.db.read() as conn:
        return _view(conn, model_id)
