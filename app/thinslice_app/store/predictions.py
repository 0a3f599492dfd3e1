"""Predictions, each beside its job, and their transcripts and face boxes."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sa

from thinslice_app.infra.ids import first_id_at
from thinslice_app.infra.problems import ProblemDetails
from thinslice_app.store import domains, jobs
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import Kind, Status
from thinslice_app.store.schema import (
    JSON,
    EnumText,
    Json,
    Time,
    columns,
    every,
    first,
    in_chunks,
    metadata,
    parent,
)
from thinslice_app.store.versions import HeadId

STORING_SECONDS = 3600.0  # at most this long after its id is made, a prediction is created


class ProfileChoice(StrEnum):
    """Whether a clip counts toward its subject's profile. `auto`: if it shows one person."""

    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


table = sa.Table(
    "predictions",
    metadata,
    parent("id", jobs.table.c.id, primary_key=True),  # also the stored video's key
    sa.Column("filename", sa.Text, nullable=False),
    sa.Column("sha256", sa.Text),
    sa.Column("subject", sa.Text, index=True),
    sa.Column("reference", sa.Text),
    sa.Column("profile", EnumText(ProfileChoice), nullable=False),
    sa.Column("allow_erased", sa.Boolean, nullable=False, server_default="1"),
    sa.Column("in_profile", sa.Boolean),
    sa.Column("model_id", sa.Text),
    sa.Column("result", JSON),
    sa.Index(None, "sha256", "subject"),
    sa.Index(None, "reference", "id"),
)

alignments = sa.Table(
    "alignments",
    metadata,
    parent("id", table.c.id, primary_key=True),
    sa.Column("body", JSON, nullable=False),
    sa.Column("created_at", Time, nullable=False, index=True),
)


@dataclass(frozen=True)
class FileRow:
    """What was posted."""

    id: str
    filename: str
    sha256: str | None  # a source has none until it is fetched
    subject: str | None
    reference: str | None
    profile: ProfileChoice
    allow_erased: bool


@dataclass(frozen=True)
class PredictionRow(FileRow):
    model_id: str | None
    result: Json | None
    in_profile: bool | None
    domain: str | None
    status: Status
    domain_id: str | None
    version: int | None
    caller: str
    waiting_reason: str | None
    error: ProblemDetails | None
    created_at: float
    finished_at: float | None


@dataclass(frozen=True)
class Filter:
    subject: str | None = None
    reference: str | None = None
    domain_id: str | None = None
    status: Status | None = None
    since: float | None = None  # this and `before` bound `created_at`
    before: float | None = None
    search: str | None = None  # a part of the file name, the subject or the reference


_FROM_JOB = (
    "status",
    "domain_id",
    "version",
    "caller",
    "waiting_reason",
    "error",
    "created_at",
    "finished_at",
)
_joined = {name: jobs.table.c[name] for name in _FROM_JOB} | {"domain": domains.table.c.name}
_rows = sa.select(*columns(PredictionRow, table, **_joined)).select_from(
    table.join(jobs.table).outerjoin(domains.table)
)
_files = sa.select(*columns(FileRow, table))
_this = table.c.id == sa.bindparam("prediction")
_find, _file, _update = _rows.where(_this), _files.where(_this), table.update().where(_this)
_insert, _insert_alignment = table.insert(), alignments.insert()


def find(conn: Connection, prediction_id: str) -> PredictionRow | None:
    return first(PredictionRow, conn.execute(_find, {"prediction": prediction_id}))


def file(conn: Connection, prediction_id: str) -> FileRow | None:
    return first(FileRow, conn.execute(_file, {"prediction": prediction_id}))


def these(conn: Connection, prediction_ids: Collection[str]) -> list[PredictionRow]:
    return every(PredictionRow, conn.execute(_rows.where(table.c.id.in_(prediction_ids))))


def page(conn: Connection, before: str | None, limit: int, only: Filter) -> list[PredictionRow]:
    """The newest first. The narrowest filter's index is read, which keeps the cost flat."""
    query, key, job = _rows, table.c.id, jobs.table.c
    filters = [
        (table.c.reference, only.reference),
        (table.c.subject, only.subject),
        (job.status, only.status if only.status != Status.SUCCEEDED else None),
        (job.domain_id, only.domain_id),
        (job.status, only.status if only.status == Status.SUCCEEDED else None),
    ]
    for rank, (column, value) in enumerate(each for each in filters if each[1]):
        # Adding an empty string to a column stops the database from using its index.
        query = query.where((column.concat("") if rank else column) == value)
        if not rank and column.table is jobs.table:
            query, key = query.where(job.kind == Kind.PREDICTION), job.id
    if only.since is not None:
        earliest = first_id_at(only.since - STORING_SECONDS)
        query = query.where(job.created_at >= only.since, key >= earliest)
    if only.before is not None:
        query = query.where(job.created_at < only.before, key < first_id_at(only.before + 1))
    if only.search:
        texts = table.c.filename, table.c.subject, table.c.reference
        query = query.where(sa.or_(*(c.icontains(only.search, autoescape=True) for c in texts)))
    if before:
        query = query.where(key < before)
    return every(PredictionRow, conn.execute(query.order_by(key.desc()).limit(limit)))


def of_subject(conn: Connection, subject: str) -> list[FileRow]:
    return every(FileRow, conn.execute(_files.filter_by(subject=subject)))


def unread_addresses(conn: Connection, subject: str) -> dict[str, str]:
    """The addresses of the subject's predictions that have not been fetched yet, by id."""
    query = sa.select(table.c.id, jobs.table.c.source).join(jobs.table)
    query = query.where(table.c.subject == subject, table.c.sha256.is_(None))
    return {key: address for key, address in conn.execute(query) if address}


def any_unfiled(conn: Connection) -> bool:
    return bool(conn.scalar(sa.select(sa.exists().where(table.c.subject.is_(None)))))


def unfiled_copies(conn: Connection, sha256s: Collection[str]) -> list[FileRow]:
    """Predictions of these files that name no subject."""
    unfiled = _files.where(sa.func.coalesce(table.c.subject, "") == "")
    queries = (unfiled.where(table.c.sha256.in_(chunk)) for chunk in in_chunks(sha256s))
    return [row for query in queries for row in every(FileRow, conn.execute(query))]


def has_counted(conn: Connection, subject: str, sha256: str, head: HeadId) -> bool:
    """Whether a prediction of this file by this head counts toward the subject."""
    query = _rows.where(
        table.c.sha256 == sha256, table.c.subject == subject, table.c.model_id == head.model_id
    ).where(table.c.in_profile)
    found = every(PredictionRow, conn.execute(query))
    return any((row.domain_id, row.version) == (head.domain_id, head.version) for row in found)


def insert(conn: Connection, posted: FileRow) -> None:
    conn.execute(_insert, vars(posted))


def set_sha256(conn: Connection, prediction_id: str, sha256: str) -> None:
    conn.execute(_update, {"prediction": prediction_id, "sha256": sha256})


def set_result(
    conn: Connection, prediction_id: str, model_id: str, result: Json, in_profile: bool
) -> None:
    values = {"model_id": model_id, "result": result, "in_profile": in_profile}
    conn.execute(_update, {"prediction": prediction_id, **values})


def insert_alignment(conn: Connection, prediction_id: str, body: Json, created_at: float) -> None:
    conn.execute(_insert_alignment, {"id": prediction_id, "body": body, "created_at": created_at})


def alignment(conn: Connection, prediction_id: str, since: float) -> Json | None:
    query = sa.select(alignments.c.body).filter_by(id=prediction_id)
    return conn.scalar(query.where(alignments.c.created_at > since))


def delete_alignments_before(conn: Connection, moment: float, limit: int) -> int:
    old = sa.select(alignments.c.id).where(alignments.c.created_at <= moment).limit(limit)
    ids = list(conn.scalars(old.with_for_update(skip_locked=True)))
    return conn.execute(alignments.delete().where(alignments.c.id.in_(ids))).rowcount
