"""Which base model is active, which is staged to follow it, and whose workers take the jobs."""

import json
from pathlib import Path

import numpy as np

from thinslice.adaptation import Sources
from thinslice.core.bundle import BUNDLED, Bundle
from thinslice.core.errors import SetupError
from thinslice.core.population import Distribution
from thinslice_app.infra.release import EARLIER_BUNDLED
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.context import Context
from thinslice_app.models.schemas import Coverage
from thinslice_app.store import jobs, models, profiles, properties, workers
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import Reason, Status
from thinslice_app.store.models import ModelRow
from thinslice_app.store.workers import WorkerRow

# Properties that each hold a model's id. They change only under the domains' lock.
ACTIVE, STAGED, SERVING = "model", "staged", "serving"
CHOSEN = "chosen"  # the staged model, if an operator asked for it


def current_model(conn: Connection) -> str | None:
    """The active model's id. None until a worker has run."""
    return properties.get(conn, ACTIVE)


def staged_model(conn: Connection) -> str | None:
    return properties.get(conn, STAGED)


def serving_model(conn: Connection) -> str | None:
    """The model that takes new jobs: the active one, or the staged one while it alone can."""
    return properties.get(conn, SERVING)


def serving_workers(conn: Connection) -> list[WorkerRow]:
    """The live workers that take new jobs, the newest first."""
    model_id = serving_model(conn)
    return [worker for worker in workers.alive(conn) if worker.model_id == model_id]


def record_model(conn: Connection, bundle: Bundle) -> None:
    models.put(conn, ModelRow(bundle.id, bundle.manifest, bundle.card))
    inputs = Sources.load(bundle).population
    summary = json.dumps([inputs.mean.tolist(), inputs.covariance.tolist()])
    properties.put(conn, f"population {bundle.id}", summary)


def training_population(conn: Connection, model_id: str) -> Distribution | None:
    """None until a worker of this release has been started with the model."""
    summary = properties.get(conn, f"population {model_id}")
    return Distribution(*map(np.array, json.loads(summary))) if summary else None


def coverage(conn: Connection, model_id: str) -> Coverage:
    covered = profiles.count_scored_by(conn, models.sharing_labels(conn, model_id))
    return Coverage(
        profiles=covered,
        profiles_missing=profiles.count_known(conn) - covered,
        clips_missing=profiles.count_clips_lacking(conn, model_id),
    )


def refuse_accidental_switch(ctx: Context) -> None:
    """A worker that names no model takes the bundled one, which must not oust a chosen model.

    It may follow an earlier release's bundled model, as that is how an upgrade brings a new one.
    """
    bundled, own = Bundle.open().id, Bundle.open(ctx.settings.model).id
    with ctx.db.write() as conn:
        properties.put(conn, f"origin {own}", "bundled" if own == bundled else "named")
        in_use = serving_model(conn) or current_model(conn)
        if ctx.settings.model or in_use is None or properties.get(conn, CHOSEN) == bundled:
            return
        origin = properties.get(conn, f"origin {in_use}")
    if origin == "named" or (origin is None and in_use not in EARLIER_BUNDLED):
        raise SetupError(
            "model_not_named",
            f"The service was last run with the model {in_use}, but no model was named. Start "
            "with --model or THINSLICE_MODEL set to its folder. To go back to the bundled model, "
            f"name that: --model {BUNDLED}",
        )


def recorded_model(conn: Connection, model_id: str) -> Bundle:
    """A model's calibration and terms, with no folder behind it."""
    return Bundle(Path(), models.get(conn, model_id).manifest)


def route_jobs(ctx: Context) -> None:
    """Move unfinished jobs to the serving model's queues, from another model's or from none.

    A refit for another model stays with that model, and ends when it is retired.
    """
    left: list[str] = []

    def move_some(conn: Connection) -> int:
        serving = serving_model(conn)
        refitting = [each for each in (current_model(conn), staged_model(conn)) if each]
        waiting = jobs.waiting_for_other_models(conn, serving, refitting, 50) if serving else []
        for job in waiting:
            if job.reason == Reason.MODEL_CHANGED and job.model_id:
                job_service.finish(ctx, conn, job, Status.CANCELED)
            else:
                job_service.requeue(ctx, conn, job, model_id=serving)
            left.append(job.run_id)
        return len(waiting)

    ctx.db.in_batches(move_some)
    ctx.engine.cancel(left)
