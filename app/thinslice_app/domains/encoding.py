"""Reading a domain's clips, once for each base model."""

import time

from thinslice.adaptation import Features
from thinslice.core.errors import InputError
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import videos
from thinslice_app.jobs.runner import Attempt, Postpone
from thinslice_app.models.reader import Reader
from thinslice_app.store import clips, domains
from thinslice_app.store.clips import ReadingRow
from thinslice_app.store.jobs import Lane, Reason
from thinslice_app.store.plans import Plan

TURN_SECONDS = 10.0  # a long job then lets the next in the queue have a turn


def encode(reader: Reader, attempt: Attempt, domain_id: str, plan: Plan) -> None:
    """Store the features of each clip that this model has not read."""
    db, job, model_id = attempt.ctx.db, attempt.job, reader.loaded.bundle.id
    with db.read() as conn:
        # A request tries again what only this model refused, as a limit may have been raised.
        done = {
            key
            for key, reading in clips.read_by(conn, domain_id, model_id).items()
            if reading.features or job.reason != Reason.REQUESTED or reading.job_id == job.id
        }
        todo = clips.these(conn, sorted(plan.clips.keys() - done))
        refused = clips.lost(conn, domain_id)
        for key in clips.accepted(conn, domain_id):
            refused.pop(key, None)
    if any(clip.source for clip in todo):
        raise Postpone(0, lane=Lane.DOWNLOAD)
    total, turn_ends = len(plan.clips), time.monotonic() + TURN_SECONDS
    for count, clip in enumerate(todo, total - len(todo) + 1):
        if attempt.draining.is_set() or time.monotonic() > turn_ends:
            raise Postpone(0)
        features, error = None, refused.get(clip.id)
        try:
            if error is None:
                features = Features.of(reader.read(attempt, clip.id)).to_json()
        except (InputError, Problem) as refusal:
            error = {"code": refusal.code, "detail": refusal.detail}
        with db.write() as conn:
            domains.lock(conn, shared=True)
            attempt.progress(conn, done=count, total=total)
            if clips.these(conn, [clip.id]):
                clips.put_reading(conn, ReadingRow(clip.id, model_id, features, error, job.id))
        videos.discard_unneeded(attempt.ctx, clip.id)
    with db.write() as conn:
        attempt.update(conn, stage="fitting", done=total, total=total)
