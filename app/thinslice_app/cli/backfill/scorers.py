"""The two ways to a prediction: the model in this process, or a server's."""

import hashlib
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import Any, Protocol

import thinslice_client as api
from thinslice.adaptation.archive import read_index
from thinslice.core.bundle import Bundle
from thinslice.core.errors import DecoderKilled, FileUnavailable, InputError, SetupError
from thinslice.core.head import Head
from thinslice_app.cli.backfill.entries import Entry, key_of
from thinslice_app.cli.backfill.formats import Row
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.problems import Problem, refusal
from thinslice_app.models.scorer import Scorer
from thinslice_app.predictions import schemas
from thinslice_app.predictions.results import alignment_of, result_of
from thinslice_client.models import Prediction

IN_FLIGHT = 16
RETRIES = 12  # about three minutes of an outage


class Predictor(Protocol):
    """`predict` is thread-safe. A video's own fault is a failed prediction, and is not raised."""

    model_id: str
    terms: str
    concurrency: int

    def predict(self, entry: Entry) -> Prediction: ...
    def erased(self, rows: Iterable[Row]) -> set[str]:
        """The ids of those of an output's rows that an erasure has taken from the service."""

    def close(self) -> None: ...


def _reply(entry: Entry, started: float, include: list[str], **fields: Any) -> Prediction:
    """What the API would answer, built by its own code."""
    record = {
        "id": new_id(),
        "subject": entry.subject,
        "reference": entry.reference,
        "filename": Path(entry.path).name,
        "model_id": None,
        "created_at": started,
        "finished_at": time.time(),
    }
    reply = schemas.Prediction.of(record | fields, [*map(schemas.Include, include)])
    return Prediction.model_validate(reply.model_dump(mode="json"))


def _unreadable() -> InputError:
    return InputError("unreadable", "The file is missing, or can't be opened.")


def _sha256(path: Path) -> str:
    try:
        if path.is_file():  # reading a pipe or a device might never end
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    raise _unreadable()


@dataclass(frozen=True)
class ArchivedDomain:
    name: str
    head: Head

    @classmethod
    def read(cls, path: Path, bundle: Bundle) -> "ArchivedDomain":
        index = read_index(path)
        index.check_fitted_on(bundle, path)
        return cls(index.name, Head.from_json(index.head).with_labels(bundle))

    @property
    def version(self) -> int:
        """An archive has no number of its own. This one differs between fits that score apart."""
        return 1 + int(self.head.fingerprint, 16) % 999_999


class Local:
    def __init__(
        self, scorer: Scorer, include: list[str], domain: ArchivedDomain | None = None
    ) -> None:
        self._scorer, self._include, self._stop = scorer, include, Event()
        self._head = domain.head if domain else Head.base(scorer.bundle)
        self._domain = {"domain": domain.name, "version": domain.version} if domain else {}
        self.model_id, self.terms = scorer.bundle.id, scorer.bundle.terms
        self.concurrency = scorer.concurrency

    def predict(self, entry: Entry) -> Prediction:
        scorer, started = self._scorer, time.time()
        fields: dict[str, Any] = {"model_id": self.model_id, **self._domain}
        try:
            fields["sha256"] = _sha256(Path(entry.location))
            reading = scorer.read(Path(entry.location), self._stop)
        except (InputError, DecoderKilled, FileUnavailable) as error:
            fields |= {"status": "failed", "error": refusal(error).body}
        else:
            result = result_of(reading, self._head, scorer.device, scorer.runtime)
            fields |= {"status": "succeeded", "result": result, "alignment": alignment_of(reading)}
        return _reply(entry, started, self._include, **fields)

    def erased(self, rows: Iterable[Row]) -> set[str]:
        return set()

    def close(self) -> None:
        self._stop.set()
        self._scorer.close()


@dataclass(frozen=True)
class Server:
    url: str
    key: str | None
    domain: str | None
    profile: str | None
    allow_erased: bool


@contextmanager
def _as_setup_error() -> Iterator[None]:
    try:
        yield
    except api.ThinsliceError as error:
        advice = " Give a key in THINSLICE_API_KEY." if error.code == "unauthorized" else ""
        raise SetupError(error.code, error.detail + advice) from None


class Remote:
    """Its requests don't wait in the queue's fast lane, so the key's live traffic goes first."""

    concurrency = IN_FLIGHT

    def __init__(self, server: Server, include: list[str], run_id: str) -> None:
        self._server, self._include, self._run_id = server, include, run_id
        try:
            self._client = api.Client(server.url, server.key, retries=2)
        except ValueError as error:
            raise InputError("invalid_option", str(error)) from None
        with _as_setup_error():
            card = self._client.get_model()
        self.model_id, self.terms = card.id, card.terms
        self._client.retries = RETRIES
        self._erased_at: dict[str, datetime] = {}  # by subject, as far as `erased` has found

    def erased(self, rows: Iterable[Row]) -> set[str]:
        # A failed row may have no prediction behind it, so its time says nothing.
        made = {
            row["id"]: (row["subject"], row["status"] == "succeeded" and row["created_at"])
            for row in rows
        }
        subjects = {subject for subject, _ in made.values() if subject}
        unfiled = [id for id, (subject, _) in made.items() if not subject]
        with _as_setup_error():
            found = self._client.look_up_erasures(subjects, predictions=unfiled)
        self._erased_at |= found.subjects
        return set(found.predictions) | {
            id
            for id, (subject, created_at) in made.items()
            if subject in found.subjects
            and (not created_at or created_at <= found.subjects[subject])
        }

    def predict(self, entry: Entry) -> Prediction:
        started = time.time()
        with _as_setup_error():
            try:
                queued = self._submit(entry)
                return self._client.wait_for_prediction(queued.id, include=self._include)
            except OSError:
                problem = refusal(_unreadable())
            except api.ApiError as error:
                deleted = error.status == 410 or error.code == "unknown_prediction"
                misnamed = any(fault.field == "domain" for fault in error.errors)
                if misnamed or not (deleted or isinstance(error, api.Refused)):
                    raise
                problem = Problem(error.status, error.code, error.detail)
        return _reply(entry, started, [], status="failed", error=problem.body)

    def _submit(self, entry: Entry) -> Prediction:
        """After a kill, the same key finds the prediction that the server had already taken."""
        server, file = self._server, entry.file
        state = (file.stat().st_size, file.stat().st_mtime_ns) if file else entry.location
        parts = [self._run_id, entry.key.hex(), state, server.domain, server.profile, self.model_id]
        # The service refuses an idempotency key that was used before the subject's erasure.
        if server.allow_erased and entry.subject in self._erased_at:
            parts.append(self._erased_at[entry.subject].isoformat())
        key = key_of(*parts).hex()
        while True:
            with suppress(api.QueueFull):
                return self._client.predict(
                    file,
                    source=None if file else entry.location,
                    subject=entry.subject,
                    reference=entry.reference,
                    domain=server.domain,
                    profile=server.profile,
                    allow_erased=server.allow_erased,
                    wait=False,
                    idempotency_key=key,
                )

    def close(self) -> None:
        self._client.close()
