"""All that a fit is a function of: a snapshot, its sources' snapshots, and a model's readings."""

from dataclasses import dataclass
from typing import Any

from thinslice.adaptation import MIN_CLIPS, Clip, Features, SourceDomain
from thinslice_app.jobs.runner import Postpone
from thinslice_app.store import clips, domains, snapshots
from thinslice_app.store.database import Connection
from thinslice_app.store.snapshots import Snapshot


@dataclass(frozen=True)
class FitInputs:
    snapshot: Snapshot
    sources: dict[str, Snapshot]  # the released snapshot of each source, by the domain's name
    borrowed: list[int]  # the ids of those
    unused: list[str]  # the names of the sources that have released none

    @classmethod
    def of(cls, conn: Connection, snapshot_id: int) -> "FitInputs":
        snapshot = snapshots.get(conn, snapshot_id)
        named = domains.these(conn, snapshot.sources)
        used = {each.name: each.base_id for each in named if each.released and each.base_id}
        return cls(
            snapshot,
            sources={name: snapshots.get(conn, key) for name, key in used.items()},
            borrowed=sorted(used.values()),
            unused=[each.name for each in named if each.name not in used],
        )

    @property
    def lineage(self) -> set[str]:
        """The ids of its own clips, and of its sources' clips."""
        return self.snapshot.clip_ids.union(*(each.clip_ids for each in self.sources.values()))

    def arguments(self, conn: Connection, model_id: str, *, requested: bool) -> dict[str, Any]:
        """Those of `thinslice.adaptation.adapt`, once this model has read every clip."""
        own, method = self.snapshot, self.snapshot.method
        usable, set_aside = _read_clips(conn, own, model_id)
        labelled = own.labelled.intersection(clip.name for clip in usable if not clip.split)
        if len(labelled) < MIN_CLIPS and not requested:
            method = "auto"  # an erasure may have taken the labels that the chosen method needs
        sources = {
            name: SourceDomain(_read_clips(conn, each, model_id)[0], each.ratings, each.comparisons)
            for name, each in self.sources.items()
        }
        return {
            "clips": usable,
            "ratings": own.ratings,
            "comparisons": own.comparisons,
            "traits": own.traits,
            "sources": sources,
            "method": method,
            "set_aside": set_aside,
        }


def _read_clips(
    conn: Connection, snapshot: Snapshot, model_id: str
) -> tuple[list[Clip], dict[str, str]]:
    """The clips that the model could read, and by name why it couldn't read the others."""
    readings, usable, set_aside = clips.read_by(conn, snapshot.clip_ids, model_id), [], {}
    digests = {row.id: row.sha256 for row in clips.these(conn, snapshot.clip_ids)}
    for name, clip in snapshot.clips.items():
        if (reading := readings.get(clip.id)) is None:
            raise Postpone  # it has been erased since the snapshot was read
        if reading.features:
            features = Features.from_json(reading.features)
            split = "test" if clip.held_out else None
            usable.append(
                Clip(name, features, subject=clip.subject, split=split, sha256=digests[clip.id])
            )
        elif reading.error:
            set_aside[name] = reading.error["detail"]
    return usable, set_aside
