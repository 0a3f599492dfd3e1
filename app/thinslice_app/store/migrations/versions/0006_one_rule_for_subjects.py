"""Subjects' ids that differ only in padding or in Unicode form become one."""

import time
from typing import Any

import sqlalchemy as sa
from alembic import op

from thinslice.core.subjects import stored_id

revision = "0006"
down_revision = "0005"

# Each table that has a `subject` column, with the rest of its primary key if that is part of it.
FILED = {
    "predictions": [],
    "profile_clips": ["sha256", "domain_id", "model_id", "version"],
    "clip_subjects": ["clip_id"],
}
DOCUMENTS = {"domains": "plan", "versions": "plan", "edits": "edit"}


def upgrade() -> None:
    tables = sa.MetaData()
    tables.reflect(op.get_bind(), only=[*FILED, *DOCUMENTS, "subjects", "changes"])
    for name, key in FILED.items():
        _refile(tables.tables[name], key)
    for name, column in DOCUMENTS.items():
        _rewrite(tables.tables[name], column)
    _merge(tables.tables["subjects"], tables.tables["changes"])


def _renamed(column: sa.Column[str]) -> dict[str, str]:
    names = op.get_bind().scalars(sa.select(column).where(column.is_not(None)).distinct())
    return {name: stored_id(name) for name in names if name != stored_id(name)}


def _refile(table: sa.Table, key: list[str]) -> None:
    other = table.alias()
    for old, new in _renamed(table.c.subject).items():
        if key:
            twin = sa.exists().where(
                other.c.subject == new, *(other.c[k] == table.c[k] for k in key)
            )
            op.execute(table.delete().where(table.c.subject == old, twin))
        op.execute(table.update().where(table.c.subject == old).values(subject=new))


def _with_new_ids(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _with_new_ids(each, key) for key, each in value.items()}
    return stored_id(value) if name == "subject" and isinstance(value, str) else value


def _rewrite(table: sa.Table, column: str) -> None:
    conn = op.get_bind()
    for key in conn.execute(sa.select(*table.primary_key)).mappings().all():
        old = conn.scalar(sa.select(table.c[column]).filter_by(**key))
        if (new := _with_new_ids(old)) != old:
            conn.execute(table.update().filter_by(**key).values({column: new}))


def _merge(subjects: sa.Table, changes: sa.Table) -> None:
    """The feed tells copies to drop the `uid` that was merged away, and to read the other anew."""
    conn, now = op.get_bind(), time.time()

    def uid_of(name: str) -> str | None:
        return conn.scalar(sa.select(subjects.c.uid).filter_by(name=name))

    for old, new in _renamed(subjects.c.name).items():
        if uid_of(new):
            conn.execute(
                changes.insert().values(type="subject.erased", uid=uid_of(old), created_at=now)
            )
            conn.execute(subjects.delete().filter_by(name=old))
        same = subjects.update().where(subjects.c.name.in_([old, new]))
        conn.execute(same.values(name=new, updated_at=now))
        conn.execute(
            changes.insert().values(type="subject.updated", uid=uid_of(new), created_at=now)
        )
