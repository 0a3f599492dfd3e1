"""Profiles, made when they are read by applying the active head to each person's clips."""

from dataclasses import replace
from typing import Any

from thinslice.profiles import Profile, Profiler
from thinslice_app.domains import versions
from thinslice_app.models import fleet
from thinslice_app.predictions.schemas import DECIMALS, Traits
from thinslice_app.store import profiles
from thinslice_app.store.database import Connection
from thinslice_app.store.profiles import SubjectRow
from thinslice_app.store.versions import HeadId
from thinslice_app.subjects.schemas import Subject

MOST_PROFILERS = 500


class Profilers:
    """A process's profilers: one for each base model, and the last one used for each domain."""

    def __init__(self) -> None:
        self._kept: dict[HeadId, tuple[HeadId, Profiler]] = {}

    def of(self, conn: Connection, head_id: HeadId) -> Profiler:
        place = replace(head_id, version=None)
        if (kept := self._kept.get(place)) and kept[0] == head_id:
            return kept[1]
        head = versions.head_of(conn, head_id)
        profiler = Profiler(head, fleet.recorded_model(conn, head_id.model_id))
        if len(self._kept) >= MOST_PROFILERS:
            self._kept.clear()
        self._kept[place] = head_id, profiler
        return profiler


class Directory:
    """Profiles on the base model, or in one domain, as one transaction sees them."""

    def __init__(self, conn: Connection, profilers: Profilers, domain: str | None) -> None:
        self._conn, self._profilers, self._name = conn, profilers, domain
        found = versions.require(conn, domain) if domain else None
        self._domain_id = found.id if found else None
        self._head = HeadId(fleet.current_model(conn) or "")  # with no model there are no clips
        self._current = found is None or found.model_id == self._head.model_id
        if found and found.model_id:
            self._head = HeadId(found.model_id, found.id, found.active_version)
        self._activated_at = profiles.all_touched_at(conn, self._domain_id)

    def these(self, ids: list[str]) -> list[Subject]:
        rows = {row.name: row for row in profiles.of_subjects(self._conn, self._domain_id, ids)}
        if not (found := [rows[id] for id in ids if id in rows]):
            return []
        profiler = self._profilers.of(self._conn, self._head)
        made = profiler.profiles(row.clips for row in found)
        return [self._subject(*each, profiler) for each in zip(found, made, strict=True)]

    def after(self, subject: str | None, limit: int, since: float | None) -> list[str]:
        if since is not None:
            since -= 1e-6  # replies round their times to a microsecond
            since = since if since > self._activated_at else None
        return profiles.names(self._conn, self._domain_id, subject, limit, since)

    def _subject(self, row: SubjectRow, profile: Profile | None, profiler: Profiler) -> Subject:
        """Clips that are on another scale than the head's get a profile from their own model."""
        found = [self._describe(row, profile, self._head)] if profile else []
        left = [clip for clip in row.clips if not profiler.counts(clip)]
        for head_id in map(HeadId, sorted({clip.model_id for clip in left})):
            other = self._profilers.of(self._conn, head_id)
            if profile := other.profile(left):
                found.append(self._describe(row, profile, head_id))
            left = [clip for clip in left if not other.counts(clip)]
        first, *others = found
        return Subject.model_validate(first | {"id": row.name, "uid": row.uid, "others": others})

    def _describe(self, row: SubjectRow, profile: Profile, head_id: HeadId) -> dict[str, Any]:
        asked = head_id == self._head
        domain = self._name if asked else None
        return vars(profile) | {
            "model": {"id": head_id.model_id, "domain": domain, "version": head_id.version},
            "current": asked and self._current,
            "traits": Traits.of(profile.traits),
            "vector": [round(value, DECIMALS) for value in profile.vector],
            "updated_at": max(row.updated_at, self._activated_at),
        }
