"""What every operation is made of: a request with its retries, waiting, paging and streaming."""

import random
import time
import uuid
from collections.abc import Callable, Iterable
from datetime import datetime
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError

from thinslice_client._steps import Emit, Items, Read, Send, Sleep, Steps, TimeLeft
from thinslice_client.errors import ApiError, StillRunning, Unreachable
from thinslice_client.models import Deletion, Job, Prediction, ProblemDetails

M = TypeVar("M", bound=BaseModel)
Work = TypeVar("Work", Prediction, Job, Deletion)

PASSING = (408, 429, 502, 503, 504)
UNFINISHED = ("queued", "running", "pending")
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.5, 30.0
FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS = 0.1, 2.0


def segment(name: str) -> str:
    """A name as one part of a path."""
    if name in ("", ".", ".."):  # a URL drops these, and would name something else
        raise ValueError(f"{name!r} can't be a name or an id.")
    return quote(name, safe="")


def given(**values: Any) -> dict[str, Any]:
    """The fields that have a value, with times as text. A time with no zone is local."""
    return {
        name: value.astimezone().isoformat() if isinstance(value, datetime) else value
        for name, value in values.items()
        if value is not None
    }


def listed(names: str | Iterable[str] | None) -> list[str] | None:
    """One name is a list of one, and not of its letters."""
    return [names] if isinstance(names, str) else None if names is None else list(names)


def once(key: str | None) -> dict[str, str]:
    """The header that makes a request safe to send again."""
    return {"Idempotency-Key": key or uuid.uuid4().hex}


def parse(model: type[M], body: bytes) -> M:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        detail = f"The reply is not a {model.__name__}. Is this the address of a thinslice service?"
        raise Unreachable("unexpected_reply", detail) from error


def require_success(work: Prediction | Job) -> None:
    if work.error:
        raise ApiError.of(work.error)
    if work.status == "canceled":
        code = "prediction_canceled" if isinstance(work, Prediction) else "job_canceled"
        detail = f"{work.id} was canceled."
        raise ApiError.of(ProblemDetails(title="Conflict", status=409, code=code, detail=detail))


def _problem(response: httpx.Response) -> ProblemDetails:
    try:
        return ProblemDetails.model_validate_json(response.content)
    except ValidationError:  # a proxy's page
        status, title = response.status_code, response.reason_phrase
        detail = f"Something other than thinslice answered {status} {title}."
        return ProblemDetails(title=title, status=status, code="unexpected_reply", detail=detail)


def back_off(attempt: int, response: httpx.Response | None) -> Sleep:
    """Twice as long each time, with jitter, and never less than the response asked for."""
    usual = min(FIRST_RETRY_SECONDS * 2 ** min(attempt, 16), LONGEST_RETRY_SECONDS)
    asked = _retry_after(response.headers.get("retry-after", "")) if response else 0
    return Sleep(max(asked, usual / 2) + random.uniform(0, usual / 2))


def _retry_after(header: str) -> float:
    if header.isdecimal():
        return float(header)
    date = parsedate_tz(header)
    return mktime_tz(date) - time.time() if date else 0


def _unreachable(error: httpx.RequestError) -> Unreachable:
    address = error.request.url.netloc.decode()
    cause = str(error) or type(error).__name__
    return Unreachable("unreachable", f"No whole reply came from {address} ({cause}).")


def _next_chunk() -> Steps[bytes | None]:
    try:
        return (yield Read())
    except httpx.RequestError as error:
        raise _unreachable(error) from error


class Session:
    _http: Any
    retries: int

    def _send(
        self,
        method: str,
        path: str,
        *,
        stream: bool = False,
        retry: bool = True,
        deletes: bool = False,
        **parts: Any,
    ) -> Steps[httpx.Response]:
        """A successful response. The request must be one that is safe to repeat.

        If it `deletes`, a 404 is returned too where an unanswered attempt may have caused that.
        """
        request = self._http.build_request(method, path, **parts)
        unanswered = False  # whether an earlier attempt may have been carried out
        for attempt in count():
            last = not retry or attempt >= self.retries
            try:
                response: httpx.Response = yield Send(request, stream)
            except httpx.RequestError as error:
                left = yield TimeLeft()
                if last or left <= 0 or isinstance(error, httpx.LocalProtocolError):
                    raise _unreachable(error) from error
                unanswered |= not isinstance(error, httpx.ConnectError)
                yield Sleep(min(back_off(attempt, None).seconds, left))
                continue
            if response.is_success:
                break
            pause = back_off(attempt, response)
            if last or response.status_code not in PASSING or pause.seconds > (yield TimeLeft()):
                if deletes and unanswered and response.status_code == httpx.codes.NOT_FOUND:
                    break
                raise ApiError.of(_problem(response))
            unanswered |= response.status_code in (502, 504)
            yield pause
        return response

    def _call(self, model: type[M], method: str, path: str, **parts: Any) -> Steps[M]:
        return parse(model, (yield from self._send(method, path, **parts)).content)

    def _get(self, model: type[M], path: str, /, **query: Any) -> Steps[M]:
        return self._call(model, "GET", path, params=given(**query))

    def _pages(self, page: type[Any], path: str, **query: Any) -> Items[Any]:
        cursor = None
        while True:
            found = yield from self._get(page, path, cursor=cursor, **query)
            for item in found.items:
                yield Emit(item)
            if not (cursor := found.next_cursor):
                return

    def _lines(self, model: type[M]) -> Items[M]:
        """The records of the response that is being streamed."""
        rest = b""
        while (chunk := (yield from _next_chunk())) is not None:
            *lines, rest = (rest + chunk).split(b"\n")
            for line in lines:
                yield Emit(parse(model, line))

    def _download(self, path: str, to: Path, **query: Any) -> Steps[Path]:
        """The file appears only once it is whole."""
        draft = to.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("wb") as file:
                yield from self._send("GET", path, params=given(**query), stream=True)
                while (chunk := (yield from _next_chunk())) is not None:
                    file.write(chunk)
            return draft.replace(to)
        finally:
            draft.unlink(missing_ok=True)

    def _finish(self, work: Work, path: str, **query: Any) -> Steps[Work]:
        """Poll `path` until the work has ended, however it ends."""
        pause = FIRST_POLL_SECONDS
        while work.status in UNFINISHED:
            if (left := (yield TimeLeft())) <= 0:
                raise StillRunning(work.id)
            yield Sleep(min(pause, left))
            pause = min(1.5 * pause, LONGEST_POLL_SECONDS)
            try:
                work = yield from self._get(type(work), path, **query)
            except Unreachable:
                if (yield TimeLeft()) > 0:  # otherwise the next round raises, with the work's id
                    raise
        return work

    def _delete(
        self, path: str, was_deleted: Callable[[], Steps[bool]] | None = None, **parts: Any
    ) -> Steps[None]:
        """After a lost reply, `was_deleted` tells a deletion that worked from a mistyped name."""
        response = yield from self._send("DELETE", path, deletes=True, **parts)
        if not response.is_success and was_deleted and not (yield from was_deleted()):
            raise ApiError.of(_problem(response))
        if response.status_code == httpx.codes.ACCEPTED:
            deletion = parse(Deletion, response.content)
            yield from self._finish(deletion, f"/v1/deletions/{deletion.id}")
