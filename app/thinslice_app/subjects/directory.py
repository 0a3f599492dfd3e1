"""Profiles, made when they are read by applying one head to each person's clips."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from thinslice.core.head import Head
from thinslice.profiles import Profiler, ProfileTable
from thinslice_app.domains import versions
from thinslice_app.infra.release import RELEASE
from thinslice_app.models import fleet
from thinslice_app.predictions.heads import HeadChoice, ProfileModel, chosen_head, is_active
from thinslice_app.predictions.results import rounded_embedding
from thinslice_app.predictions.schemas import DECIMALS
from thinslice_app.store import models, profiles
from thinslice_app.store.database import Connection
from thinslice_app.store.profiles import Pool
from thinslice_app.store.versions import HeadId
from thinslice_app.subjects.schemas import Subject

MOST_PROFILERS = 500
SUBJECTS = TypeAdapter(list[Subject])


class Profilers:
    """A process's profilers, which cost more to build than to use."""

    def __init__(self) -> None:
        self._kept: dict[HeadId, Profiler] = {}

    def of(self, conn: Connection, head: HeadId) -> Profiler:
        if (profiler := self._kept.get(head)) is None:
            if len(self._kept) >= MOST_PROFILERS:
                self._kept.clear()
            bundle = fleet.recorded_model(conn, head.model_id)
            self._kept[head] = profiler = Profiler(versions.head_of(conn, head), bundle)
        return profiler


class Directory:
    """Profiles on the head that was asked for, as one transaction sees them."""

    def __init__(self, conn: Connection, profilers: Profilers, choice: HeadChoice) -> None:
        self._conn, self._profilers = conn, profilers
        self._head = head = chosen_head(conn, choice)
        self._pool = Pool(models.sharing_labels(conn, head.model_id), head.domain_id)
        self._activated_at = profiles.all_touched_at(conn, head.domain_id)
        self.model = ProfileModel(id=head.model_id, domain=choice.domain, version=head.version)

    def these(self, ids: list[str], *, embeddings: bool = False) -> list[Subject]:
        """Those of the subjects who have a profile, in the order asked."""
        by_name = profiles.of_subjects(self._conn, self._pool, ids)
        if not (rows := [by_name[id] for id in ids if id in by_name]):
            return []
        profiler = self._profilers.of(self._conn, self._head)
        people = [profiler.counted(row.clips) for row in rows]
        table = profiler.table(people)
        traits, vectors = _traits(profiler.head, table), table.vectors.round(DECIMALS).tolist()
        current = is_active(self._conn, self._head)
        # Validating them all in one call costs far less than building a model for each.
        return SUBJECTS.validate_python(
            {
                "id": row.name,
                "uid": row.uid,
                "model": self.model,
                "current": current,
                "clips": len(clips),
                "other_model_clips": table.other_model_clips[n],
                "estimated_clips": table.estimated_clips[n],
                "traits": next(traits),
                "vector": vectors[n],
                "embedding": rounded_embedding(profiler.embedding(clips) if embeddings else None),
                "updated_at": max(row.updated_at, self._activated_at),
                "release": RELEASE,
                "runtime": " ".join(sorted({c.runtime for c in clips if c.runtime})) or None,
            }
            for n, (row, clips) in enumerate(zip(rows, people, strict=True))
        )

    def after(self, subject: str | None, limit: int, since: float | None) -> list[str]:
        """The next ids of those who have a profile."""
        return profiles.names(self._conn, self._pool, subject, limit, self._changed_since(since))

    def unavailable(self, after: str | None, last: str | None, since: float | None) -> int:
        """How many subjects in this range of ids have counted clips, but no profile here."""
        since = self._changed_since(since)
        return profiles.count_outside(self._conn, self._pool, after, last, since)

    def _changed_since(self, since: float | None) -> float | None:
        """None if every profile has changed since then, as an activation changes them all."""
        if since is None:
            return None
        since -= 1e-6  # replies round their times to a microsecond
        return since if since > self._activated_at else None


def _traits(head: Head, table: ProfileTable) -> Iterator[dict[str, Any]]:
    """The fields of each person's `Traits`."""
    names, (ends, ranks) = head.traits, head.place(table.scores, table.half_widths)
    for person in np.concatenate([ends.round(DECIMALS), ranks], axis=-1, dtype=object).tolist():
        yield {
            name: {
                "score": score,
                "low": low,
                "high": high,
                "percentile": rank,
                "percentile_low": low_rank,
                "percentile_high": high_rank,
                "score_percentile": score_rank,
            }
            for name, (score, low, high, rank, low_rank, high_rank, score_rank) in zip(
                names, person, strict=True
            )
        }
