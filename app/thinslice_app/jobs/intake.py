"""Taking on a job: room in the caller's share of the queue, idempotency, and storing its videos."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import service, videos
from thinslice_app.jobs.context import Context
from thinslice_app.store import jobs
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import JobRow, Kind


@dataclass(frozen=True)
class Upload:
    field: str
    filename: str  # for display and for matching labels, never a path
    path: Path
    sha256: str


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def key_digest(path: str, idempotency_key: str | None, *more: int) -> str | None:
    return digest(path, idempotency_key, *more) if idempotency_key else None


def queue_full(limit: int, what: str) -> Problem:
    detail = f"The queue holds this key's limit of {limit} {what}. "
    detail += "Try again after the time in Retry-After."
    return Problem(429, "queue_full", detail, headers={"Retry-After": "5"})


@dataclass(frozen=True)
class Intake:
    ctx: Context
    kind: Kind
    caller: str  # the key's fingerprint
    idempotency_key: str | None  # a digest of the route and that header
    ahead: int = 0  # the caller's unfinished jobs and uploads when the request began
    request_digest: str | None = None

    def in_line(self, arriving: int) -> "Intake":
        """Refuse if the caller's share is full, unless this repeats a request that was taken."""
        with self.ctx.db.read() as conn:
            if self._first(conn):
                return self
            return replace(self, ahead=self._require_room(conn, arriving))

    @contextmanager
    def accepting(
        self, content: Any, uploads: Mapping[str, Upload]
    ) -> Iterator[tuple[Connection, str | None, "Intake"]]:
        """Store `uploads` by key, and open the write in which the request is recorded.

        Gives the connection, the first job's id if this request repeats an idempotency key, and
        the intake whose `create` records a new job. `content` is what a repeat must have in common
        with the first request. The uploads are deleted on a repeat, and if the block raises.
        """
        intake = replace(self, request_digest=digest(content))
        try:
            for key, upload in uploads.items():
                self.ctx.storage.put(key, upload.path)
            with self.ctx.db.write() as conn:
                jobs.lock_requests(conn, [self.idempotency_key] if self.idempotency_key else [])
                if first := intake.repeated(conn):
                    videos.discard(self.ctx, conn, list(uploads))
                else:
                    self._require_room(conn)
                yield conn, first, intake
        except BaseException:
            with suppress(Exception):  # upkeep sweeps what this misses
                videos.delete_unneeded(self.ctx, list(uploads))
            raise

    def repeated(self, conn: Connection) -> str | None:
        """The id of the job that this request started before. The caller holds its key's lock."""
        if (first := self._first(conn)) is None:
            return None
        if first.request_digest != self.request_digest:
            raise Problem(
                422,
                "idempotency_key_reused",
                "This Idempotency-Key was used with another file or other fields. "
                "Use a new key for a new request.",
            )
        return first.id

    def create(self, conn: Connection, job: JobRow) -> None:
        """Record and queue the job as this request's."""
        job = replace(
            job,
            caller=self.caller,
            idempotency_key=self.idempotency_key,
            request_digest=self.request_digest,
        )
        service.create(self.ctx, conn, job)

    def _first(self, conn: Connection) -> JobRow | None:
        if self.idempotency_key is None:
            return None
        first = jobs.repeated(conn, self.caller, self.idempotency_key)
        if first is None and jobs.is_spent(conn, self.caller, self.idempotency_key):
            detail = "The subject of this Idempotency-Key's request has been erased. "
            detail += "Use a new key only if they are to be scored again."
            raise Problem(410, "subject_erased", detail)
        return first

    def _require_room(self, conn: Connection, arriving: int = 0) -> int:
        ahead = arriving + jobs.count_unfinished(conn, self.caller, self.kind)
        if ahead >= self.ctx.settings.max_queue:
            raise queue_full(self.ctx.settings.max_queue, f"{self.kind} jobs")
        return ahead
