"""Deleting what has been kept for long enough, a little at a time."""

import time

from thinslice_app.infra.ids import first_id_at
from thinslice_app.jobs.context import Context
from thinslice_app.store import jobs, predictions

BATCH = 200


def expire(ctx: Context) -> None:
    """Transcripts and face boxes, and whole predictions if so set. Profiles keep their clips."""
    moment = time.time() - ctx.settings.alignment_seconds
    ctx.db.in_batches(lambda conn: predictions.delete_alignments_before(conn, moment, BATCH))
    if ctx.settings.prediction_seconds:
        oldest_kept = first_id_at(time.time() - ctx.settings.prediction_seconds)
        ctx.db.in_batches(lambda conn: jobs.delete_predictions_before(conn, oldest_kept, BATCH))
