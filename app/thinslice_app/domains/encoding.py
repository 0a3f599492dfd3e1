"""Reading a domain's clips, once for each base model."""

import time

from thinslice.adaptation import Features
from thinslice.core.errors import InputError
from thinslice_app.domains.inputs import FitInputs
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import videos
from thinslice_app.jobs.runner import Attempt, Postpone
from thinslice_app.models.reader import Reader
from thinslice_app.store import clips, domains
from thinslice_app.store.clips import ReadingRow
from thinslice_app.store.jobs import Lane
from thinslice_app.store.schema import Json

TURN_SECONDS = 10.0  # a long job then lets the next in the queue have a turn


def encode(reader: Reader, attempt: Attempt, inputs: FitInputs, *, retry_refused: bool) -> None:
    """Store the features of each clip, and each source's clip, that this model has not read.

    A video that this model refused is still kept if another model accepted it. With
    `retry_refused` it is read again, since a limit may have been raised.
    """
    db, job, model_id = attempt.ctx.db, attempt.job, reader.loaded.bundle.id
    own = inputs.snapshot.clip_ids
    refused: dict[str, Json] = {}  # the errors of clips whose files are no longer kept
    with db.read() as conn:
        done = {
            key
            for key, reading in clips.read_by(conn, inputs.lineage, model_id).items()
            if reading.features or reading.job_id == job.id or not (retry_refused and key in own)
        }
        todo = clips.these(conn, sorted(inputs.lineage - done))
        for domain_id in {clip.domain_id for clip in todo}:
            accepted, lost = clips.accepted(conn, domain_id), clips.lost(conn, domain_id)
            refused |= {key: error for key, error in lost.items() if key not in accepted}
    if any(clip.source for clip in todo if clip.id in own):
        raise Postpone(0, lane=Lane.DOWNLOAD)
    total, count, turn_ends = len(own), len(own & done), time.monotonic() + TURN_SECONDS
    for clip in todo:
        count += clip.id in own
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
