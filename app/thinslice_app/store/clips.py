"""The videos that domains hold, who is in them, and what each base model read from them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from thinslice_app.store import domains, jobs
from thinslice_app.store.database import Connection, lock
from thinslice_app.store.jobs import Kind
from thinslice_app.store.schema import JSON, Json, columns, every, in_chunks, metadata, parent

table = sa.Table(
    "clips",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # also the stored video's key
    parent("domain_id", domains.table.c.id, nullable=False, index=True),
    sa.Column("filename", sa.Text, nullable=False),
    sa.Column("sha256", sa.Text, nullable=False, index=True),
    sa.Column("source", sa.Text),
    sa.Column("source_digest", sa.Text),
)

# Everyone whom any request has named for a clip, since a roll-back can make it theirs again.
subjects = sa.Table(
    "clip_subjects",
    metadata,
    parent("clip_id", table.c.id, primary_key=True),
    sa.Column("subject", sa.Text, primary_key=True, index=True),
)

readings = sa.Table(
    "clip_readings",
    metadata,
    parent("clip_id", table.c.id, primary_key=True),
    sa.Column("model_id", sa.Text, primary_key=True),
    sa.Column("features", JSON),
    sa.Column("error", JSON),
    sa.Column("job_id", sa.Text),
)


@dataclass(frozen=True)
class ClipRow:
    id: str
    domain_id: str
    filename: str
    sha256: str  # empty until a clip with a `source` has been copied
    source: str | None = None  # the address to copy it from, which may be signed
    source_digest: str | None = None  # by which the address is known when it comes again


@dataclass(frozen=True)
class ReadingRow:
    clip_id: str
    model_id: str
    features: Json | None = None
    error: Json | None = None  # or the code and detail with which the clip was refused
    job_id: str | None = None


_rows = sa.select(*columns(ClipRow, table)).order_by(table.c.id)
_any = readings.alias()
_was_read = sa.exists().where(_any.c.clip_id == table.c.id)
_was_accepted = _was_read.where(_any.c.features.is_not(None))
# A file that was only ever refused may be anything, so it is not kept.
is_refused = _was_read & ~_was_accepted


def _among(
    conn: Connection, query: sa.Select[Any], name: str, values: Collection[str]
) -> list[ClipRow]:
    queries = (query.where(table.c[name].in_(chunk)) for chunk in in_chunks(values))
    return [clip for each in queries for clip in every(ClipRow, conn.execute(each))]


def these(conn: Connection, clip_ids: Collection[str]) -> list[ClipRow]:
    return _among(conn, _rows, "id", clip_ids)


def of_domain(conn: Connection, domain_id: str) -> list[ClipRow]:
    return every(ClipRow, conn.execute(_rows.filter_by(domain_id=domain_id)))


def of_subject(conn: Connection, subject: str) -> list[ClipRow]:
    return every(ClipRow, conn.execute(_rows.join(subjects).filter_by(subject=subject)))


def copies(conn: Connection, sha256s: Collection[str], *, unfiled: bool = False) -> list[ClipRow]:
    """The clips that are one of these files: all, or those that are filed under nobody."""
    filed = sa.exists().where(subjects.c.clip_id == table.c.id)
    query = _rows.where(~filed) if unfiled else _rows
    return _among(conn, query, "sha256", set(sha256s) - {""})


def any_unfiled(conn: Connection) -> bool:
    filed = sa.exists().where(subjects.c.clip_id == table.c.id)
    return conn.scalar(sa.select(table.c.id).where(~filed).limit(1)) is not None


def insert(conn: Connection, clip: ClipRow) -> None:
    conn.execute(table.insert(), vars(clip))


def renew_source(conn: Connection, clip_id: str, source: str) -> None:
    """A clip that has not been copied yet takes this address, whose signature may be newer."""
    waiting = table.update().filter_by(id=clip_id, sha256="")
    conn.execute(waiting.values(source=source))


def copied(conn: Connection, clip_id: str, sha256: str) -> None:
    """Forget a clip's address, now that the storage has its file."""
    conn.execute(table.update().filter_by(id=clip_id).values(sha256=sha256, source=None))


def forget_source(conn: Connection, clip_id: str) -> bool:
    """Give up on copying a clip. False if it has been copied or deleted meanwhile."""
    waiting = table.update().filter_by(id=clip_id).where(table.c.source.is_not(None))
    return bool(conn.execute(waiting.values(source=None)).rowcount)


def idle_sources(conn: Connection) -> dict[str, str]:
    """By clip id, the addresses in domains that have no unfinished job."""
    fits = sa.select(jobs.table.c.domain_id).filter_by(kind=Kind.DOMAIN)
    busy = fits.where(jobs.table.c.status.in_(jobs.ACTIVE), jobs.table.c.domain_id.is_not(None))
    query = sa.select(table.c.id, table.c.source).where(table.c.source.is_not(None))
    return {row.id: row.source for row in conn.execute(query.where(table.c.domain_id.not_in(busy)))}


def file_under(conn: Connection, domain_id: str, named: Mapping[str, str]) -> None:
    """Record a subject for each of these ids of the domain's clips."""
    known = sa.select(subjects).join(table).where(table.c.domain_id == domain_id)
    if new := set(named.items()) - set(map(tuple, conn.execute(known))):
        conn.execute(subjects.insert(), [{"clip_id": key, "subject": who} for key, who in new])


def read_by(
    conn: Connection, clip_ids: Collection[str], model_id: str | None
) -> dict[str, ReadingRow]:
    """What this model has made of these clips, by their ids."""
    query = sa.select(*columns(ReadingRow, readings)).filter_by(model_id=model_id)
    queries = (query.where(readings.c.clip_id.in_(chunk)) for chunk in in_chunks(clip_ids))
    return {row.clip_id: row for each in queries for row in every(ReadingRow, conn.execute(each))}


def set_aside(conn: Connection, domain_id: str, model_id: str | None) -> dict[str, str]:
    """By id, why each of the domain's clips that this model can't use was set aside."""
    query = sa.select(readings.c.clip_id, readings.c.error).filter_by(model_id=model_id)
    query = query.join(table).where(table.c.domain_id == domain_id, readings.c.error.is_not(None))
    errors = lost(conn, domain_id) | dict(conn.execute(query).all())
    return {key: error["detail"] for key, error in errors.items()}


def accepted(conn: Connection, domain_id: str) -> set[str]:
    """The ids of the domain's clips that some model has read as videos. No other is given out."""
    query = sa.select(table.c.id).where(table.c.domain_id == domain_id, _was_accepted)
    return set(conn.scalars(query))


def lost(conn: Connection, domain_id: str) -> dict[str, Json]:
    """By id, why a clip has no video: it was refused, or has gone from the storage."""
    query = sa.select(readings.c.clip_id, readings.c.error, is_refused.label("refused"))
    query = query.join_from(readings, table).where(table.c.domain_id == domain_id)
    return {
        row.clip_id: row.error
        for row in conn.execute(query.where(readings.c.error.is_not(None)))
        if row.refused or row.error["code"] == "video_missing"
    }


def put_reading(conn: Connection, reading: ReadingRow) -> None:
    lock(conn, f"clip {reading.clip_id}")
    conn.execute(readings.delete().filter_by(clip_id=reading.clip_id, model_id=reading.model_id))
    conn.execute(readings.insert(), vars(reading))


def delete(conn: Connection, clip_ids: Collection[str]) -> None:
    for chunk in in_chunks(clip_ids):
        conn.execute(table.delete().where(table.c.id.in_(chunk)))
