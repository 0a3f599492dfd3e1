"""Subjects, and the clips that count toward them. A profile is made from those when it is read."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json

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
    sa.Column("label_set", sa.Text),  # null if the scores are the domain's, and count only there
    sa.Column("embedding", JSON),
    sa.Column("head", sa.Text),
    sa.Column("result", JSON),
    sa.Column("runtime", sa.Text),
)
TEXTS = ("model_id", "label_set", "head", "runtime")
ARRAYS = ("scores", "half_widths", "embedding", "result")


@dataclass(frozen=True)
class Pool:
    """Which counted clips make the profiles on one head."""

    model_ids: list[str]  # the models that score on the head's scale
    domain_id: str | None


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
_counting = sa.and_(
    counted.c.subject == subjects.c.name,
    counted.c.model_id.in_(sa.bindparam("model_ids", expanding=True)),
    counted.c.label_set.is_not(None) | (counted.c.domain_id == sa.bindparam("domain_id")),
)
# This subquery is run for each subject, where a join might start from all the clips.
_a_counting_clip = sa.select(counted.c.subject).where(_counting).limit(1).scalar_subquery()
_count_subjects = sa.select(sa.func.count()).select_from(subjects)
_with_clips = (
    sa.select(subjects, counted.c.sha256, *counted.c[TEXTS])
    # The arrays are read as text, since `from_json` parses them several times as fast.
    .add_columns(*(sa.cast(column, sa.Text) for column in counted.c[ARRAYS]))
    .join_from(subjects, counted, _counting)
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
    conn.execute(_insert, key | {name: getattr(clip, name) for name in TEXTS + ARRAYS})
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
    """Adding an empty string makes the database use the subject's index, not the domain's."""
    return counted.c.domain_id.concat("") == domain_id


def has_clips(conn: Connection, subject: str) -> bool:
    return bool(conn.scalar(sa.select(sa.exists().where(counted.c.subject == subject))))


def touch_subject(conn: Connection, name: str, stamp: float) -> str:
    """Gives their uid, made if they are new. It is random, as a `new_id` would tell the time."""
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


def of_subjects(conn: Connection, pool: Pool, names: Collection[str]) -> dict[str, SubjectRow]:
    """Those who have clips in the pool, with those clips, by name."""
    found = conn.execute(_with_clips, vars(pool) | {"names": list(names)}).all()
    people: dict[str, SubjectRow] = {}
    for name, uid, updated_at, *clip in found:
        people.setdefault(name, SubjectRow(name, uid, updated_at, [])).clips.append(_clip(clip))
    return people


def _clip(row: Sequence[Any]) -> ProfileClip:
    sha256, model_id, label_set, head, runtime, scores, half_widths, embedding, result = row
    return ProfileClip(
        file=sha256,
        model_id=model_id,
        label_set=label_set,
        head=head,
        runtime=runtime,
        scores=from_json(scores),
        half_widths=from_json(half_widths),
        embedding=embedding and from_json(embedding),
        result=result and from_json(result),
    )


def _listed(after: str | None, since: float | None) -> list[sa.ColumnElement[bool]]:
    conditions = [] if after is None else [subjects.c.name > after]
    return conditions if since is None else [*conditions, subjects.c.updated_at >= since]


def names(
    conn: Connection, pool: Pool, after: str | None, limit: int, since: float | None
) -> list[str]:
    """Of those who have clips in the pool, in order."""
    query = sa.select(subjects.c.name).where(*_listed(after, since), _a_counting_clip.is_not(None))
    return list(conn.scalars(query.order_by(subjects.c.name).limit(limit), vars(pool)))


def count_outside(
    conn: Connection, pool: Pool, after: str | None, last: str | None, since: float | None
) -> int:
    """How many subjects, with names up to `last`, have no clip in the pool."""
    query = _count_subjects.where(*_listed(after, since), _a_counting_clip.is_(None))
    if last is not None:
        query = query.where(subjects.c.name <= last)
    return conn.execute(query, vars(pool)).scalar_one()


def count_known(conn: Connection, names: Collection[str] | None = None) -> int:
    """How many of these subjects, or of all, have any counted clip."""
    among = sa.true() if names is None else subjects.c.name.in_(names)
    return conn.execute(_count_subjects.where(among)).scalar_one()


def count_scored_by(conn: Connection, model_ids: Collection[str]) -> int:
    """How many subjects have a counted clip that one of these models scored."""
    query = sa.select(sa.func.count(counted.c.subject.distinct()))
    return conn.execute(query.where(counted.c.model_id.in_(model_ids))).scalar_one()


def count_clips_lacking(conn: Connection, model_id: str) -> int:
    """How many counted clips only other models have scored."""
    records = sa.func.count().filter(counted.c.model_id == model_id)
    files = sa.select(counted.c.subject).group_by(counted.c.subject, counted.c.sha256)
    query = sa.select(sa.func.count()).select_from(files.having(records == 0).subquery())
    return conn.execute(query).scalar_one()
