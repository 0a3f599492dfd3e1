"""Taking on predictions: an upload, a source, or a batch of sources."""

import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from thinslice_app.domains import versions
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.intake import Intake, Upload, digest, queue_full
from thinslice_app.models import fleet
from thinslice_app.predictions.erased import refuse_if_erased
from thinslice_app.predictions.schemas import Batch, BatchItem, PredictionFields
from thinslice_app.store import domains, erasures, jobs, predictions
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import JobRow, Kind, Lane
from thinslice_app.store.predictions import FileRow

CHUNK = 50  # items in one write, as on SQLite every other write waits for it

Route = Callable[[str | None, int | None], tuple[str | None, str | None]]


class _Admitted(NamedTuple):
    position: int
    item: BatchItem
    file: FileRow
    intake: Intake


def _content(video: str, fields: PredictionFields) -> list[Any]:
    """What a repeated request must have in common with the first.

    Only its digest is stored, so a field that is added must leave it unchanged at its default.
    """
    later = fields.model_dump(include={"version", "reference", "profile"}, exclude_defaults=True)
    return [video, fields.domain, fields.subject, *later.items()]


def _file(
    filename: str, sha256: str | None, fields: PredictionFields, allow_erased: bool = True
) -> FileRow:
    """`allow_erased` is the default, for fields that leave it out."""
    allowed = allow_erased if fields.allow_erased is None else fields.allow_erased
    return FileRow(
        new_id(), filename, sha256, fields.subject, fields.reference, fields.profile, allowed
    )


def _route(
    conn: Connection, domain: str | None, version: int | None
) -> tuple[str | None, str | None]:
    """The ids of the domain and the model that a new job goes to."""
    domain_id = versions.accepting(conn, domain, version).id if domain else None
    return domain_id, fleet.serving_model(conn)


def _record(
    conn: Connection,
    intake: Intake,
    route: Route,
    file: FileRow,
    fields: PredictionFields,
    **about: Any,
) -> str:
    refuse_if_erased(conn, file)
    domain_id, model_id = route(fields.domain, fields.version)
    about |= {"domain_id": domain_id, "version": fields.version}
    lane = Lane.DOWNLOAD if about["source"] else Lane.SHORT
    intake.create(conn, JobRow(file.id, Kind.PREDICTION, lane, model_id, time.time(), **about))
    predictions.insert(conn, file)
    return file.id


def submit(intake: Intake, video: Upload | str, fields: PredictionFields, *, urgent: bool) -> str:
    """`video` is an upload, or a source's address."""
    if isinstance(video, Upload):
        file, source = _file(video.filename, video.sha256, fields), None
        content, uploads = _content(video.sha256, fields), {file.id: video}
    else:
        file, source = _file(intake.ctx.downloader.admit(video), None, fields), video
        content, uploads = _content(video, fields), {}
    with intake.accepting(content, uploads) as (conn, repeated, intake):
        if repeated:
            return repeated
        if fields.domain:
            domains.lock(conn, shared=True)
        if not file.allow_erased:
            erasures.lock(conn, shared=True)
        route = partial(_route, conn)
        return _record(conn, intake, route, file, fields, urgent=urgent, source=source)


def submit_batch(
    ctx: Context, caller: str, batch: Batch, keys: Sequence[str | None]
) -> list[str | Problem]:
    """For each item, with the digest of its idempotency key: its id, or why it was refused."""
    outcomes: dict[int, str | Problem] = {}
    admitted = []
    for position, (item, key) in enumerate(zip(batch.items, keys, strict=True)):
        try:
            file = _file(ctx.downloader.admit(item.source), None, item, batch.allow_erased)
        except Problem as problem:
            outcomes[position] = problem
            continue
        intake = Intake(ctx, Kind.PREDICTION, caller, key, 0, digest(_content(item.source, item)))
        admitted.append(_Admitted(position, item, file, intake))
    for start in range(0, len(admitted), CHUNK):
        with ctx.db.write() as conn:
            outcomes |= _record_chunk(ctx, conn, caller, admitted[start : start + CHUNK])
    return [outcomes[position] for position in range(len(keys))]


def _record_chunk(
    ctx: Context, conn: Connection, caller: str, chunk: Sequence[_Admitted]
) -> dict[int, str | Problem]:
    jobs.lock_requests(conn, {*filter(None, (each.intake.idempotency_key for each in chunk))})
    if any(each.item.domain for each in chunk):
        domains.lock(conn, shared=True)
    erasures.lock(conn, shared=True)
    limit, route = ctx.settings.max_batch_queue, cache(partial(_route, conn))
    room = limit - jobs.count_unfinished(conn, caller, Kind.PREDICTION, batched=True)
    outcomes: dict[int, str | Problem] = {}
    for position, item, file, intake in chunk:
        try:  # each refusal comes before anything of that item is written
            if (job_id := intake.repeated(conn)) is None:
                if room <= 0:
                    raise queue_full(limit, "predictions from batches")
                job_id = _record(conn, intake, route, file, item, batched=True, source=item.source)
                room -= 1
            outcomes[position] = job_id
        except Problem as problem:
            outcomes[position] = problem
    return outcomes
