"""Snapshots: a domain's clips and labels as one request left them. Only an erasure changes one."""

from collections.abc import Collection
from typing import Self

import sqlalchemy as sa
from pydantic import BaseModel

from thinslice.core.ratings import Comparison, Rating
from thinslice_app.store import domains
from thinslice_app.store.database import Connection
from thinslice_app.store.schema import Document, metadata, parent


class SnapshotClip(BaseModel, frozen=True):
    id: str  # of its row in `clips`
    subject: str | None = None
    held_out: bool = False
    columns: dict[str, str] = {}  # the label table's other cells, by heading


class Outline(BaseModel, frozen=True):
    """What a listing says of a snapshot. Its size doesn't depend on the number of clips."""

    clips: int
    labelled: int
    comparisons: int
    traits: list[str]
    scale: str | None
    method: str
    sources: list[str]


class Snapshot(BaseModel, frozen=True):
    """All that a user gave for a fit. Ratings and comparisons refer to clips by file name."""

    clips: dict[str, SnapshotClip] = {}  # by file name, in the order in which they came
    ratings: list[Rating] = []
    comparisons: list[Comparison] = []
    traits: list[str] = []  # those beside the Big Five
    scale: str | None = None  # on which the labels were given, if that is known
    other_scales: dict[str, str] = {}  # by trait, for those that were given on another
    method: str = "auto"
    sources: list[str] = []  # ids of domains

    @property
    def clip_ids(self) -> set[str]:
        return {clip.id for clip in self.clips.values()}

    @property
    def labelled(self) -> set[str]:
        """The names of the clips that have a rating or a comparison."""
        compared = (name for each in self.comparisons for name in (each.left, each.right))
        return {rating.clip for rating in self.ratings}.union(compared)

    @property
    def outline(self) -> Outline:
        return Outline(
            clips=len(self.clips),
            labelled=sum(not self.clips[name].held_out for name in self.labelled),
            comparisons=len(self.comparisons),
            **self.model_dump(include={"traits", "scale", "method", "sources"}),
        )

    def in_order(self) -> Self:
        """With its labels sorted, so that snapshots which hold the same ones are equal."""
        ratings = sorted(self.ratings, key=lambda r: (r.clip, r.trait, r.rater, r.value))
        pairs = sorted(
            self.comparisons, key=lambda c: (c.trait, c.left, c.right, c.rater, c.winner or "")
        )
        return self.model_copy(update={"ratings": ratings, "comparisons": pairs})

    def ids_of(self, names: Collection[str]) -> list[str]:
        """The ids of those of these clips that it has."""
        return [self.clips[name].id for name in names if name in self.clips]

    def without(self, clip_ids: Collection[str]) -> Self:
        clips = {name: clip for name, clip in self.clips.items() if clip.id not in clip_ids}
        ratings = [rating for rating in self.ratings if rating.clip in clips]
        pairs = [each for each in self.comparisons if each.left in clips and each.right in clips]
        return self.model_copy(update={"clips": clips, "ratings": ratings, "comparisons": pairs})


table = sa.Table(
    "snapshots",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    parent("domain_id", domains.table.c.id, nullable=False, index=True),
    sa.Column("outline", Document(Outline), nullable=False),
    sa.Column("content", Document(Snapshot), nullable=False),
    sqlite_autoincrement=True,  # so that a deleted snapshot's id never comes to name another
)


def get(conn: Connection, snapshot_id: int | None) -> Snapshot:
    """Empty for None, which is what a domain has before its first request."""
    return conn.scalar(sa.select(table.c.content).filter_by(id=snapshot_id)) or Snapshot()


def outline(conn: Connection, snapshot_id: int | None) -> Outline:
    return conn.execute(sa.select(table.c.outline).filter_by(id=snapshot_id)).scalar_one()


def ids(conn: Connection, domain_id: str) -> set[int]:
    return set(conn.scalars(sa.select(table.c.id).filter_by(domain_id=domain_id)))


def insert(conn: Connection, domain_id: str, snapshot: Snapshot) -> int:
    values = {"domain_id": domain_id, "outline": snapshot.outline, "content": snapshot}
    return conn.execute(table.insert().returning(table.c.id), values).scalar_one()


def erase_clips(conn: Connection, snapshot_id: int, clip_ids: Collection[str]) -> None:
    rest = get(conn, snapshot_id).without(clip_ids)
    conn.execute(
        table.update().filter_by(id=snapshot_id), {"outline": rest.outline, "content": rest}
    )


def keep_only(conn: Connection, domain_id: str, snapshot_ids: Collection[int]) -> None:
    conn.execute(table.delete().filter_by(domain_id=domain_id).where(~table.c.id.in_(snapshot_ids)))
