"""Jobs: one row for each prediction and each fit of a domain."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

import sqlalchemy as sa

from thinslice_app.infra.keys import ANYONE
from thinslice_app.infra.problems import ProblemDetails
from thinslice_app.store import domains
from thinslice_app.store.database import Connection, lock
from thinslice_app.store.schema import (
    Document,
    EnumText,
    Time,
    columns,
    every,
    first,
    in_chunks,
    metadata,
    parent,
)


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"


class Kind(StrEnum):
    """What a job does."""

    PREDICTION = "prediction"
    DOMAIN = "domain"


class Reason(StrEnum):
    """Why a job was started: on request, or as an automatic refit."""

    REQUESTED = "requested"
    MODEL_CHANGED = "model_changed"
    SUBJECT_ERASED = "subject_erased"
    SOURCE_DELETED = "source_deleted"


class Lane(StrEnum):
    """Each has its own threads on a worker, so that no lane's jobs wait for another's."""

    DOWNLOAD = "download"
    SHORT = "short"
    LONG = "long"
    DOMAIN = "domain"


Stage = Literal["waiting", "encoding", "fitting", "finished"]
ACTIVE = (Status.QUEUED, Status.RUNNING)
ENDED = (Status.SUCCEEDED, Status.FAILED, Status.CANCELED)
_UNFINISHED = sa.text("finished_at IS NULL")

table = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", EnumText(Kind), nullable=False),
    sa.Column("status", EnumText(Status), nullable=False),
    parent("domain_id", domains.table.c.id),
    sa.Column("version", sa.Integer),
    sa.Column("reason", EnumText(Reason), nullable=False),
    sa.Column("lane", EnumText(Lane), nullable=False),
    sa.Column("model_id", sa.Text),
    sa.Column("urgent", sa.Boolean, nullable=False),
    sa.Column("batched", sa.Boolean, nullable=False),
    sa.Column("source", sa.Text),
    sa.Column("run_id", sa.Text, nullable=False),
    sa.Column("owner", sa.Text),
    sa.Column("starts", sa.Integer, nullable=False),
    sa.Column("crashes", sa.Integer, nullable=False),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("done", sa.Integer, nullable=False),
    sa.Column("total", sa.Integer, nullable=False),
    sa.Column("waiting_reason", sa.Text),
    sa.Column("error", Document(ProblemDetails)),
    sa.Column("caller", sa.Text, nullable=False),
    sa.Column("idempotency_key", sa.Text),
    sa.Column("request_digest", sa.Text),
    sa.Column("request_id", sa.Text),
    sa.Column("created_at", Time, nullable=False),
    sa.Column("finished_at", Time),
    sa.UniqueConstraint("idempotency_key", "caller"),
    sa.Index(None, "status", "kind", "id"),
    sa.Index(None, "domain_id", "kind", "id"),
    sa.Index(
        None, "caller", "kind", "batched", sqlite_where=_UNFINISHED, postgresql_where=_UNFINISHED
    ),
)

# The idempotency keys of predictions that were erased with their subject.
spent_keys = sa.Table(
    "spent_keys",
    metadata,
    sa.Column("idempotency_key", sa.Text, primary_key=True),
    sa.Column("caller", sa.Text, primary_key=True),
)


@dataclass(frozen=True)
class JobRow:
    id: str
    kind: Kind
    lane: Lane
    model_id: str | None  # only this model's workers take it; None until any worker has run
    created_at: float
    run_id: str = ""  # its latest place in the job engine
    owner: str | None = None  # the one attempt that may change it
    starts: int = 0  # attempts that count against it since it last made progress
    crashes: int = 0  # workers that died while they held it, since then
    status: Status = Status.QUEUED
    stage: Stage = "waiting"
    done: int = 0
    total: int = 1
    reason: Reason = Reason.REQUESTED
    domain_id: str | None = None
    version: int | None = None  # of the domain: the one fitted, asked for or scored with
    urgent: bool = False  # whether someone waits for it
    batched: bool = False  # batches have a share of the queue, and a turn, of their own
    source: str | None = field(default=None, repr=False)  # the video's address, until it is copied
    caller: str = ANYONE  # the fingerprint of the key that asked
    idempotency_key: str | None = None  # a digest of that header and the route
    request_digest: str | None = None  # of what a repeat must have in common
    request_id: str | None = None
    waiting_reason: str | None = None  # why its source couldn't be read at the last try
    error: ProblemDetails | None = None
    finished_at: float | None = None


_columns = columns(JobRow, table)
_rows = sa.select(*_columns)
unfinished = table.c.finished_at.is_(None)
_this = table.c.id == sa.bindparam("job")
_same_run = table.c.run_id == sa.bindparam("run")

# Built once, as building a statement costs more than running it.
_find = _rows.where(_this)
_insert = table.insert()
_count = sa.select(sa.func.count()).where(
    unfinished, *(table.c[name] == sa.bindparam(name) for name in ("caller", "kind", "batched"))
)
_amend = table.update().where(_this)
_change = table.update().where(_this, unfinished).returning(*_columns)
_change_as_seen = _change.where(
    _same_run, sa.func.coalesce(table.c.owner, "") == sa.bindparam("seen_owner")
)
_claim = _change.where(_same_run, table.c.owner.is_(None)).values(
    status=Status.RUNNING, stage="encoding", starts=table.c.starts + 1
)


def _of_request(of: sa.Table) -> sa.ColumnElement[bool]:
    """What was posted while the service had no API keys counts as posted by each of them."""
    caller = (of.c.caller == sa.bindparam("caller")) | (of.c.caller == ANYONE)
    return (of.c.idempotency_key == sa.bindparam("key")) & caller


_repeated = _rows.where(_of_request(table))
_spent = spent_keys.select().where(_of_request(spent_keys))


def find(conn: Connection, job_id: str) -> JobRow | None:
    return first(JobRow, conn.execute(_find, {"job": job_id}))


def insert(conn: Connection, job: JobRow) -> None:
    conn.execute(_insert, vars(job))


def claim(conn: Connection, job_id: str, run_id: str, owner: str) -> JobRow | None:
    """Take a job, unless it has an owner, has ended or has been queued again."""
    return first(JobRow, conn.execute(_claim, {"job": job_id, "run": run_id, "owner": owner}))


def change(conn: Connection, job: JobRow, **values: Any) -> JobRow | None:
    """Change a job, unless it has ended or passed to another run or owner since it was read."""
    seen = {"job": job.id, "run": job.run_id, "seen_owner": job.owner or ""}
    return first(JobRow, conn.execute(_change_as_seen, seen | values))


def hold(conn: Connection, job_id: str) -> JobRow | None:
    """Read a job, and keep other writes from changing it until this one ends."""
    return first(JobRow, conn.execute(_find.with_for_update(), {"job": job_id}))


def lock_requests(conn: Connection, idempotency_keys: Collection[str]) -> None:
    for key in sorted(idempotency_keys):
        lock(conn, f"request {key}")


def repeated(conn: Connection, caller: str, idempotency_key: str) -> JobRow | None:
    """The job that this request started before."""
    return first(JobRow, conn.execute(_repeated, {"key": idempotency_key, "caller": caller}))


def is_spent(conn: Connection, caller: str, idempotency_key: str) -> bool:
    return conn.execute(_spent, {"key": idempotency_key, "caller": caller}).first() is not None


def spend_keys(conn: Connection, erased: Collection[JobRow]) -> None:
    keys = [{"idempotency_key": job.idempotency_key, "caller": job.caller} for job in erased]
    if keys := [key for key in keys if key["idempotency_key"]]:
        conn.execute(spent_keys.insert(), keys)


def count_unfinished(conn: Connection, caller: str, kind: Kind, *, batched: bool = False) -> int:
    return conn.execute(_count, {"caller": caller, "kind": kind, "batched": batched}).scalar_one()


def counts(conn: Connection) -> dict[tuple[Kind, Status], int]:
    query = sa.select(table.c.kind, table.c.status, sa.func.count()).group_by("status", "kind")
    return {(kind, status): count for kind, status, count in conn.execute(query)}


def queued_or_running(conn: Connection) -> list[JobRow]:
    """Those that should have a run in the job engine."""
    return every(JobRow, conn.execute(_rows.where(unfinished, table.c.model_id.is_not(None))))


def waiting_for_other_models(
    conn: Connection, model_id: str, refitting: Collection[str], limit: int
) -> list[JobRow]:
    """Without the refits for the models in `refitting`."""
    own = sa.func.coalesce(table.c.model_id, "")
    stays = (table.c.reason == Reason.MODEL_CHANGED) & own.in_(refitting)
    query = _rows.where(table.c.status.in_(ACTIVE), own != model_id, ~stays)
    return every(JobRow, conn.execute(query.limit(limit).with_for_update(skip_locked=True)))


def owners(conn: Connection, job_ids: Collection[str]) -> set[str]:
    return set(conn.scalars(sa.select(table.c.owner).where(table.c.id.in_(job_ids), unfinished)))


def unfinished_in_domain(conn: Connection, domain_id: str, kind: Kind) -> list[JobRow]:
    query = _rows.filter_by(domain_id=domain_id, kind=kind).where(unfinished)
    return every(JobRow, conn.execute(query))


def fits(conn: Connection, domain_id: str, limit: int | None = None) -> list[JobRow]:
    """A domain's own jobs, the newest first."""
    query = _rows.filter_by(domain_id=domain_id, kind=Kind.DOMAIN).order_by(table.c.id.desc())
    return every(JobRow, conn.execute(query.limit(limit)))


def amend(conn: Connection, job_id: str, **values: Any) -> None:
    """Change what a job holds, whoever owns it and whether or not it has ended."""
    conn.execute(_amend, {"job": job_id, **values})


def delete(conn: Connection, job_ids: Collection[str]) -> list[JobRow]:
    """With their predictions. Gives the jobs as they were at that moment."""
    statements = (table.delete().where(table.c.id.in_(chunk)) for chunk in in_chunks(job_ids))
    return [
        job for each in statements for job in every(JobRow, conn.execute(each.returning(*_columns)))
    ]


def _delete_predictions(conn: Connection, limit: int, *conditions: sa.ColumnElement[bool]) -> int:
    query = sa.select(table.c.id).filter_by(kind=Kind.PREDICTION).where(*conditions).limit(limit)
    return len(delete(conn, list(conn.scalars(query.with_for_update(skip_locked=True)))))


def delete_predictions_before(conn: Connection, oldest_kept_id: str, limit: int) -> int:
    """Only finished ones. Gives how many."""
    return _delete_predictions(conn, limit, table.c.status.in_(ENDED), table.c.id < oldest_kept_id)


def delete_predictions_in_domain(conn: Connection, domain_id: str, limit: int) -> int:
    """Only finished ones. Gives how many."""
    return _delete_predictions(conn, limit, table.c.domain_id == domain_id, ~unfinished)
