"""Which snapshot each of a domain's jobs is to fit."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from thinslice_app.store import jobs, snapshots
from thinslice_app.store.database import Connection
from thinslice_app.store.edits import Edit
from thinslice_app.store.jobs import ENDED, Status
from thinslice_app.store.schema import JSON, Document, columns, every, first, metadata, parent

# A row goes when its job has ended. That of a refit which failed stays, so it isn't queued again.
table = sa.Table(
    "fits",
    metadata,
    sa.Column("position", sa.Integer, primary_key=True),
    parent("job_id", jobs.table.c.id, nullable=False, unique=True),
    sa.Column("snapshot_id", sa.Integer, sa.ForeignKey(snapshots.table.c.id), nullable=False),
    sa.Column("requested", sa.Boolean, nullable=False),
    sa.Column("activate", sa.Boolean, nullable=False, default=False),
    sa.Column("base_id", sa.Integer),
    sa.Column("notes", JSON, nullable=False, default=[]),
    sa.Column("edit", Document(Edit)),  # which led from `base_id` to `snapshot_id`
)


@dataclass(frozen=True)
class FitRow:
    position: int  # the database numbers them, so the order doesn't depend on any host's clock
    job_id: str
    snapshot_id: int
    requested: bool  # False for a refit, which the service queues by itself
    activate: bool
    base_id: int | None  # the snapshot that it built on; None if the request chose its own
    notes: list[str]  # for the report
    domain_id: str
    model_id: str | None
    status: Status

    @property
    def has_ended(self) -> bool:
        return self.status in ENDED


_of_job = {name: jobs.table.c[name] for name in ("domain_id", "model_id", "status")}
_rows = (
    sa.select(*columns(FitRow, table, **_of_job))
    .join_from(table, jobs.table)
    .order_by(table.c.position)
)
_in_domain = snapshots.table.c.domain_id


def find(conn: Connection, job_id: str) -> FitRow | None:
    return first(FitRow, conn.execute(_rows.where(table.c.job_id == job_id)))


def of_domains(conn: Connection, *domain_ids: str) -> list[FitRow]:
    """The earliest first."""
    theirs = sa.select(snapshots.table.c.id).where(_in_domain.in_(domain_ids))
    return every(FitRow, conn.execute(_rows.where(table.c.snapshot_id.in_(theirs))))


def ended_requests(conn: Connection) -> list[FitRow]:
    return every(FitRow, conn.execute(_rows.where(table.c.requested, ~jobs.unfinished)))


def edit(conn: Connection, job_id: str) -> Edit:
    """Empty for a fit with no `base_id`."""
    return conn.scalar(sa.select(table.c.edit).filter_by(job_id=job_id)) or Edit()


def insert(conn: Connection, job_id: str, snapshot_id: int, **values: Any) -> None:
    conn.execute(table.insert().values(job_id=job_id, snapshot_id=snapshot_id, **values))


def update(conn: Connection, job_id: str, **values: Any) -> None:
    conn.execute(table.update().filter_by(job_id=job_id).values(values))


def delete(conn: Connection, job_ids: Collection[str]) -> None:
    conn.execute(table.delete().where(table.c.job_id.in_(job_ids)))


def forget_failed_refits(conn: Connection, domain_id: str | None = None) -> None:
    """Let them be queued again, in one domain or in all."""
    refits = _rows.where(~table.c.requested, ~jobs.unfinished)
    ended = every(FitRow, conn.execute(refits))
    delete(conn, [fit.job_id for fit in ended if domain_id in (fit.domain_id, None)])
