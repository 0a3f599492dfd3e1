"""Subjects, and the clips that count toward them. A profile is made from those when it is read."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from thinslice.profiles import ProfileClip
from thinslice_app.store import database, properties
from thinslice_app.store.database import Connection
from thinslice_app.store.schema import JSON, Time, metadata
from thinslice_app.store.versions import HeadId

# A subject has a row for as long as one of their clips counts.
subjects = sa.Table(
    "subjects",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("uid", sa.Text, nullable=False, unique=True),
    sa.Column("updated_at", Time, nullable=False),
)

# One row for each file and each head that scored it. It outlasts a prediction that expires.
counted = sa.Table(
    "profile_clips",
    metadata,
    sa.Column("subject", sa.Text, primary_key=True),
    sa.Column("sha256", sa.Text, primary_key=True),
    sa.Column("domain_id", sa.Text, primary_key=True, index=True),  # "" for the base model
    sa.Column("model_id", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),  # 0 for the base model
    sa.Column("scores", JSON, nullable=False),
    sa.Column("half_widths", JSON, nullable=False),
    sa.Column("label_set", sa.Text),  # null where release 0.1 kept only a domain's scores
    sa.Column("embedding", JSON),
    sa.Column("head", sa.Text),
    sa.Column("result", JSON),
)
KEPT = ("model_id", "scores", "half_widths", "label_set", "embedding", "head", "result")


@dataclass(frozen=True)
class SubjectRow:
    name: str
    uid: str
    updated_at: float
    clips: list[ProfileClip]


def _key(subject: str, sha256: str, head: HeadId) -> dict[str, Any]:
    where = {"domain_id": head.domain_id or "", "version": head.version or 0}
    return {"subject": subject, "sha256": sha256, "model_id": head.model_id, **where}


_by_key = sa.and_(*(column == sa.bindparam(column.name) for column in counted.primary_key))
_held = sa.select(counted.c.label_set, counted.c.embedding).where(_by_key)
_insert, _delete = counted.insert(), counted.delete().where(_by_key)
_touch = sa.text(
    "INSERT INTO subjects (name, uid, updated_at) VALUES (:name, :uid, :stamp) "
    "ON CONFLICT (name) DO UPDATE SET updated_at = excluded.updated_at RETURNING uid"
)
_counting = (counted.c.subject == subjects.c.name) & (
    counted.c.label_set.is_not(None) | (counted.c.domain_id == sa.bindparam("domain"))
)
_with_clips = (
    sa.select(subjects, counted.c.sha256, *(counted.c[name] for name in KEPT))
    .join(counted, _counting)
    .where(subjects.c.name.in_(sa.bindparam("names", expanding=True)))
    # Of a file's equally good records, the first is used.
    .order_by(subjects.c.name, counted.c.version.desc(), *counted.primary_key)
)


def lock(conn: Connection, subject: str) -> None:
    """Taken by a write that changes what counts toward this subject's profile."""
    database.lock(conn, f"subject {subject}")


def count(conn: Connection, subject: str, sha256: str, head: HeadId, clip: ProfileClip) -> bool:
    """False if as much is known of this file already."""
    key = _key(subject, sha256, head)
    if held := conn.execute(_held, key).first():
        if held.label_set and (held.embedding or not clip.embedding):
            return False
        conn.execute(_delete, key)
    conn.execute(_insert, key | {name: getattr(clip, name) for name in KEPT})
    return True


def uncount(conn: Connection, subject: str, sha256: str, head: HeadId) -> bool:
    return conn.execute(_delete, _key(subject, sha256, head)).rowcount > 0


def files_of(conn: Connection, subject: str) -> set[str]:
    """The SHA-256 of each file that counts."""
    return set(conn.scalars(sa.select(counted.c.sha256).filter_by(subject=subject)))


def uncount_subject(conn: Connection, subject: str) -> None:
    conn.execute(counted.delete().filter_by(subject=subject))


def uncount_in_domain(conn: Connection, domain_id: str, limit: int | None) -> list[str]:
    """What was posted to the domain, for up to `limit` subjects. Locks those, and gives them."""
    some = sa.select(counted.c.subject).filter_by(domain_id=domain_id).limit(limit)
    names = sorted(set(conn.scalars(some)))
    for name in names:
        lock(conn, name)
        conn.execute(counted.delete().filter_by(subject=name).where(_posted_to(domain_id)))
    return names


def _posted_to(domain_id: str) -> sa.ColumnElement[bool]:
    """The empty string keeps the planner off the index of domains."""
    return counted.c.domain_id.concat("") == domain_id


def domain_ids(conn: Connection, subject: str) -> set[str]:
    """Where the subject's counted clips were posted."""
    return set(conn.scalars(sa.select(counted.c.domain_id).distinct().filter_by(subject=subject)))


def touch_subject(conn: Connection, name: str, stamp: float) -> str:
    """Gives their uid, which is made if they are new. It is no `new_id`, as those tell the time."""
    fresh = {"name": name, "uid": f"u{secrets.token_hex(16)}", "stamp": stamp}
    return conn.execute(_touch, fresh).scalar_one()


def delete_subject(conn: Connection, name: str) -> str | None:
    """Gives the uid that they had."""
    return conn.scalar(subjects.delete().filter_by(name=name).returning(subjects.c.uid))


def touch_all(conn: Connection, domain_id: str | None, stamp: float | None) -> None:
    """Note when every profile changed, in one domain or in all. None forgets it."""
    properties.put(conn, f"activated {domain_id or 'model'}", repr(stamp) if stamp else None)


def all_touched_at(conn: Connection, domain_id: str | None) -> float:
    names = {"model", domain_id or "model"}
    return max(float(properties.get(conn, f"activated {name}") or 0) for name in names)


def of_subjects(
    conn: Connection, domain_id: str | None, names: Collection[str]
) -> list[SubjectRow]:
    """Those who have clips that count in the domain, with those clips."""
    found = conn.execute(_with_clips, {"domain": domain_id or "", "names": list(names)})
    return [
        SubjectRow(name, uid, updated_at, [*map(_clip, rows)])
        for (name, uid, updated_at), rows in groupby(found, lambda row: row[:3])
    ]


def _clip(row: Sequence[Any]) -> ProfileClip:
    return ProfileClip(file=row[3], **dict(zip(KEPT, row[4:], strict=True)))


def names(
    conn: Connection, domain_id: str | None, after: str | None, limit: int, since: float | None
) -> list[str]:
    # Such a subquery is run for each subject, where a join might start from all the clips.
    has_clips = sa.select(counted.c.subject).where(_counting).limit(1).scalar_subquery()
    query = sa.select(subjects.c.name).where(has_clips.is_not(None))
    if after is not None:
        query = query.where(subjects.c.name > after)
    if since is not None:
        query = query.where(subjects.c.updated_at >= since)
    query = query.order_by(subjects.c.name).limit(limit)
    return list(conn.scalars(query, {"domain": domain_id or ""}))
