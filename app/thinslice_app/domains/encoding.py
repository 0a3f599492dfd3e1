"""Reading a domain's clips, once for each base model."""

import time

from thinslice.adaptation import Features
from thinslice.core.errors import InputError
from thinslice_app.domains.refits import erase_late_copy
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import sources, videos
from thinslice_app.jobs.runner import Attempt, Postpone
from thinslice_app.models.reader import Reader
from thinslice_app.store import clips, domains
from thinslice_app.store import videos as stored_videos
from thinslice_app.store.clips import ClipRow, ReadingRow
from thinslice_app.store.jobs import Reason
from thinslice_app.store.plans import Plan
from thinslice_app.store.schema import Json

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
    total, turn_ends = len(plan.clips), time.monotonic() + TURN_SECONDS
    for count, clip in enumerate(todo, total - len(todo) + 1):
        if attempt.draining.is_set() or time.monotonic() > turn_ends:
            raise Postpone(0)
        features, error, sha256 = None, refused.get(clip.id), clip.sha256
        try:
            if error is None:
                features, sha256 = _read(reader, attempt, clip)
        except (InputError, Problem) as refusal:
            error = {"code": refusal.code, "detail": refusal.detail}
        with db.write() as conn:
            domains.lock(conn, shared=not clip.source)
            if clips.these(conn, [clip.id]):
                clips.put_reading(conn, ReadingRow(clip.id, model_id, features, error, job.id))
            if clip.source:
                clips.copied(conn, clip.id, sha256)
                erase_late_copy(attempt.ctx, conn, clip.id, sha256)
            if not stored_videos.needed(conn, [clip.id]):
                videos.discard(attempt.ctx, conn, [clip.id])
        with db.write() as conn:  # apart, since it raises if the job has been stopped
            attempt.progress(conn, done=count, total=total)
    with db.write() as conn:
        attempt.update(conn, stage="fitting", done=total, total=total)


def _read(reader: Reader, attempt: Attempt, clip: ClipRow) -> tuple[Json, str]:
    """Its features and SHA-256. A source is stored only once it has been accepted."""
    if clip.source is None:
        return Features.of(reader.read(attempt, clip.id)).to_json(), clip.sha256
    with sources.fetch(attempt, clip.source) as fetched:
        reading = reader.read_file(attempt, fetched.path)
        attempt.ctx.storage.put(clip.id, fetched.path)
    return Features.of(reading).to_json(), fetched.sha256
