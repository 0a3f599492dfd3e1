from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import count, islice
from typing import Any

from thinslice_client._files import File, part
from thinslice_client._session import (
    Session,
    back_off,
    given,
    listed,
    once,
    parse,
    require_success,
    segment,
)
from thinslice_client._steps import Items, Steps, iteration, operation
from thinslice_client.errors import ApiError, ThinsliceError
from thinslice_client.models import (
    BatchItem,
    BatchOutcome,
    BatchResult,
    Drift,
    Prediction,
    PredictionPage,
    ProblemDetails,
)

PATH = "/v1/predictions"
BATCH_SIZE = 1000
HELD_SECONDS = 25  # how long one request waits, under the timeouts that proxies usually have


def _path(id: str) -> str:
    return f"{PATH}/{segment(id)}"


def _item(item: str | Mapping[str, Any] | BatchItem) -> dict[str, Any]:
    return {"source": item} if isinstance(item, str) else given(**dict(item))


def _as_problem(error: ThinsliceError) -> ProblemDetails:
    if isinstance(error, ApiError):
        return error.problem
    return ProblemDetails(title="No reply", status=503, code=error.code, detail=error.detail)


class Predictions(Session):
    @operation
    def predict(
        self,
        video: File | None = None,
        *,
        source: str | None = None,
        subject: str | None = None,
        reference: str | None = None,
        domain: str | None = None,
        version: int | None = None,
        profile: str | None = None,
        allow_erased: bool | None = None,
        include: Iterable[str] | None = None,
        wait: bool = True,
        timeout: float | None = None,
        idempotency_key: str | None = None,
    ) -> Steps[Prediction]:
        """Score a file, or the video at the address `source`. Raises if it can't be scored.

        With `wait=False` it returns as soon as the prediction is queued.
        """
        if (video is None) == (source is None):
            raise ValueError("Give either a video or a source.")
        query = given(include=listed(include))
        fields = given(
            source=source,
            subject=subject,
            reference=reference,
            domain=domain,
            version=version,
            profile=profile,
            allow_erased=allow_erased,
        )
        body = (
            {"json": fields} if video is None else {"data": fields, "files": [part("video", video)]}
        )
        # Half of a timeout is left for the upload, and for the reply that tells the id.
        held = HELD_SECONDS if timeout is None else int(max(0, min(timeout / 2, HELD_SECONDS)))
        headers = once(idempotency_key) | {"Prefer": f"wait={held}" if wait else "respond-async"}
        found = yield from self._call(
            Prediction, "POST", PATH, params=query, headers=headers, **body
        )
        if wait:
            found = yield from self._finish(found, _path(found.id), **query)
            require_success(found)
        return found

    @operation
    def predict_batch(
        self, items: Iterable[str | Mapping[str, Any] | BatchItem], *, allow_erased: bool = False
    ) -> Steps[list[BatchOutcome]]:
        """Queue any number of sources. Each outcome, in order, has a `prediction` or an `error`.

        An item is an address, or a `source` with the fields of `predict`. Where the queue is
        full, this waits for as long as room keeps opening. People who were erased are
        refused, unless `allow_erased` is set.
        """
        outcomes: list[BatchOutcome] = []
        left = map(_item, items)
        while chunk := list(islice(left, BATCH_SIZE)):
            try:
                outcomes += yield from self._queue(chunk, allow_erased)
            except ThinsliceError as error:
                if not outcomes:
                    raise
                outcomes += [BatchOutcome(prediction=None, error=_as_problem(error))] * len(chunk)
        return outcomes

    def _queue(self, items: list[dict[str, Any]], allow_erased: bool) -> Steps[list[BatchOutcome]]:
        body = {"items": items, "allow_erased": allow_erased}
        key = once(None)  # under one key, a repeat adds only the rest
        fewest, progressed = len(items), 0
        for attempt in count():
            try:
                response = yield from self._send("POST", f"{PATH}:batch", json=body, headers=key)
                outcomes = parse(BatchResult, response.content).items
            except ThinsliceError:
                if not attempt:
                    raise
                break  # the last reply's outcomes stand
            waiting = sum(bool(each.error and each.error.code == "queue_full") for each in outcomes)
            if waiting < fewest:
                fewest, progressed = waiting, attempt
            if not waiting or attempt - progressed >= self.retries:
                break
            yield back_off(attempt - progressed, response)
        return outcomes

    @operation
    def get_prediction(self, id: str, *, include: Iterable[str] | None = None) -> Steps[Prediction]:
        return self._get(Prediction, _path(id), include=listed(include))

    @operation
    def wait_for_prediction(
        self, id: str, *, include: Iterable[str] | None = None, timeout: float | None = None
    ) -> Steps[Prediction]:
        """The prediction once it has ended. Its `status` says how."""
        parts = listed(include)
        found = yield from self._get(Prediction, _path(id), include=parts)
        return (yield from self._finish(found, _path(id), include=parts))

    @iteration
    def predictions(
        self,
        *,
        subject: str | None = None,
        reference: str | None = None,
        domain: str | None = None,
        status: str | None = None,
        created_since: datetime | None = None,
        created_before: datetime | None = None,
        search: str | None = None,
        include: Iterable[str] | None = None,
        page_size: int | None = None,
        export: bool = False,
    ) -> Items[Prediction]:
        """Every prediction that matches, the newest first. With `export`, in one stream."""
        query = given(
            subject=subject,
            reference=reference,
            domain=domain,
            status=status,
            created_since=created_since,
            created_before=created_before,
            search=search,
            include=listed(include),
        )
        if export:
            yield from self._send("GET", f"{PATH}:export", params=query, stream=True)
            yield from self._lines(Prediction)
        else:
            yield from self._pages(PredictionPage, PATH, limit=page_size, **query)

    @operation
    def get_drift(
        self, *, domain: str | None = None, since: datetime | None = None
    ) -> Steps[Drift]:
        """How recent clips differ from earlier ones, and whether to label some."""
        return self._get(Drift, "/v1/drift", domain=domain, since=since)

    @operation
    def delete_prediction(self, id: str, *, timeout: float | None = None) -> Steps[None]:
        """Returns once it has left the service's disks."""
        return self._delete(_path(id))
