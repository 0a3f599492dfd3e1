"""Versions: the fits of a domain's snapshots, each on one base model."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from thinslice.adaptation import Report
from thinslice.core.head import Head
from thinslice_app.store import clips, domains, snapshots
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import Reason
from thinslice_app.store.schema import (
    JSON,
    Document,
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

table = sa.Table(
    "versions",
    metadata,
    parent("domain_id", domains.table.c.id, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("model_id", sa.Text, nullable=False),
    sa.Column("reason", EnumText(Reason), nullable=False),
    sa.Column("snapshot_id", sa.Integer, sa.ForeignKey(snapshots.table.c.id), nullable=False),
    sa.Column("head", Document(Head), nullable=False),
    sa.Column("report", Document(Report), nullable=False),
    sa.Column("suggestions", JSON, nullable=False),
    sa.Column("pairs", JSON, nullable=False),
    sa.Column("borrowed", JSON, nullable=False),
    sa.Column("created_at", Time, nullable=False),
    sa.Column("release", sa.Text),
    sa.Column("runtime", sa.Text),
    # `fitted` reads only this index, and so none of the large columns.
    sa.Index(None, "snapshot_id", "model_id", "number"),
)

# Every clip that a version derives from: the domain's own, and those of its sources.
lineage = sa.Table(
    "version_clips",
    metadata,
    sa.Column("domain_id", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("clip_id", sa.Text, primary_key=True, index=True),
    sa.ForeignKeyConstraint(
        ["domain_id", "number"], [table.c.domain_id, table.c.number], ondelete="CASCADE"
    ),
)


@dataclass(frozen=True)
class HeadId:
    """What gave a score: a base model, alone or with a version of a domain."""

    model_id: str
    domain_id: str | None = None
    version: int | None = None


@dataclass(frozen=True)
class VersionRow:
    domain_id: str
    number: int
    model_id: str
    reason: Reason
    snapshot_id: int
    head: Head
    report: Report
    suggestions: list[Json]  # the clips to label next
    pairs: list[Json]  # and the pairs to compare next
    borrowed: list[int]  # the snapshots of the source domains that it learnt from
    created_at: float
    release: str | None  # of thinslice, that fitted it. This and the next are None if unknown
    runtime: str | None


_rows = sa.select(*columns(VersionRow, table)).order_by(table.c.number)


def of_domain(conn: Connection, domain_id: str) -> list[VersionRow]:
    """The oldest first."""
    return every(VersionRow, conn.execute(_rows.filter_by(domain_id=domain_id)))


def find(conn: Connection, domain_id: str, number: int | None) -> VersionRow | None:
    return first(VersionRow, conn.execute(_rows.filter_by(domain_id=domain_id, number=number)))


def fitted(conn: Connection, snapshot_id: int | None) -> dict[str | None, int]:
    """The number of the snapshot's version on each model that has one."""
    query = sa.select(table.c.model_id, table.c.number).filter_by(snapshot_id=snapshot_id)
    return dict(conn.execute(query.order_by(table.c.number.desc())).all())


def snapshot_of(conn: Connection, domain_id: str, number: int) -> int | None:
    query = sa.select(table.c.snapshot_id).filter_by(domain_id=domain_id, number=number)
    return conn.scalar(query)


def snapshot_ids(conn: Connection, domain_id: str) -> set[int]:
    """Those of the domain's snapshots that have a version."""
    has_version = sa.exists().where(table.c.snapshot_id == snapshots.table.c.id)
    query = sa.select(snapshots.table.c.id).filter_by(domain_id=domain_id).where(has_version)
    return set(conn.scalars(query))


def head(conn: Connection, domain_id: str, number: int | None) -> Head:
    query = sa.select(table.c.head).filter_by(domain_id=domain_id, number=number)
    return conn.execute(query).scalar_one()


def insert(conn: Connection, version: VersionRow, clip_ids: Collection[str]) -> None:
    conn.execute(table.insert(), vars(version))
    key = {"domain_id": version.domain_id, "number": version.number}
    conn.execute(lineage.insert(), [key | {"clip_id": clip_id} for clip_id in clip_ids])


def lineage_of(conn: Connection, domain_id: str, number: int) -> set[str]:
    query = sa.select(lineage.c.clip_id).filter_by(domain_id=domain_id, number=number)
    return set(conn.scalars(query))


def derived_from(conn: Connection, clip_ids: Collection[str]) -> set[tuple[str, int]]:
    """The domain and number of each version that has one of these clips in its lineage."""
    query = sa.select(lineage.c.domain_id, lineage.c.number).distinct()
    found = (conn.execute(query.where(lineage.c.clip_id.in_(ids))) for ids in in_chunks(clip_ids))
    return {(row.domain_id, row.number) for rows in found for row in rows}


def dependants(conn: Connection, domain_id: str) -> list[str]:
    """The ids of the other domains that have a version which learnt from this one."""
    own = sa.select(clips.table.c.id).filter_by(domain_id=domain_id)
    query = sa.select(lineage.c.domain_id).distinct().where(lineage.c.clip_id.in_(own))
    return list(conn.scalars(query.where(lineage.c.domain_id != domain_id)))


def unfitted_clips(conn: Connection) -> dict[str, str]:
    """The domain's id for each clip that is in no version's lineage."""
    is_fitted = sa.exists().where(lineage.c.clip_id == clips.table.c.id)
    query = sa.select(clips.table.c.id, clips.table.c.domain_id).where(~is_fitted)
    return {row.id: row.domain_id for row in conn.execute(query)}


def delete(conn: Connection, domain_id: str, number: int | None = None) -> None:
    """One version, or all of the domain's."""
    which = table.c.number == number if number else sa.true()
    conn.execute(table.delete().filter_by(domain_id=domain_id).where(which))
