"""The job that scores one video."""

import time

from thinslice.core.errors import Stopped
from thinslice.core.head import Head
from thinslice.core.reading import Reading
from thinslice.core.traits import TRAITS
from thinslice.profiles import ProfileClip
from thinslice_app.domains import versions
from thinslice_app.feed import record
from thinslice_app.infra import metrics
from thinslice_app.jobs.runner import Attempt
from thinslice_app.models.reader import Reader
from thinslice_app.predictions.results import alignment_of, profile_reason, result_of
from thinslice_app.store import domains, predictions, profiles
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import Status
from thinslice_app.store.versions import HeadId


def score_prediction(reader: Reader, attempt: Attempt) -> None:
    ctx, job, loaded = attempt.ctx, attempt.job, reader.loaded

    def head_now(conn: Connection) -> HeadId:
        return versions.scoring_head(conn, loaded.bundle.id, job.domain_id, job.version)

    if job.domain_id:
        with ctx.db.read() as conn:  # learn of a wait before paying for the clip
            head_now(conn)
    reading = reader.read(attempt, job.id)
    alignment = alignment_of(reading).model_dump()
    with ctx.db.write() as conn:
        if job.domain_id:
            domains.lock(conn, shared=True)
        head_id = head_now(conn)
        head = versions.head_of(conn, head_id) if job.domain_id else Head.base(loaded.bundle)
        head, keep = head.with_labels(loaded.bundle), ctx.settings.keep_embeddings
        if (file := predictions.file(conn, job.id)) is None:
            raise Stopped
        sha256 = str(file.sha256)
        reason = profile_reason(reading, file.subject, file.profile)
        if file.subject:
            profiles.lock(conn, file.subject)
        attempt.finish(conn, Status.SUCCEEDED, version=head_id.version, done=1)
        result = result_of(reading, head, loaded.device, loaded.runtime, keep_embedding=keep)
        result["profile_reason"] = reason.model_dump()
        predictions.set_result(conn, job.id, head_id.model_id, result, reason.counts)
        if ctx.settings.alignment_seconds:
            predictions.insert_alignment(conn, job.id, alignment, time.time())
        if file.subject and reason.counts:
            clip = ProfileClip.of(reading, loaded.bundle, head, keep_embedding=keep)
            clip.runtime = loaded.runtime
            if profiles.count(conn, file.subject, sha256, head_id, clip):
                record.subject_updated(ctx, conn, file.subject)
    _count(reading)


def _count(reading: Reading) -> None:
    for trait, score in zip(TRAITS, reading.scores.tolist(), strict=True):
        metrics.SCORES.labels(trait).observe(score)
    for warning in reading.warnings:
        metrics.WARNINGS.labels(warning.code).inc()
    metrics.LANGUAGES.labels(reading.language or "none").inc()
