"""Failures that know their HTTP status, and the RFC 9457 body that they become."""

import errno
import sqlite3
from http import HTTPStatus

import sqlalchemy as sa
from pydantic import BaseModel, Field

from thinslice.core.errors import ThinsliceError
from thinslice.labels.problems import Answer, ProblemCode
from thinslice_app.infra.codes import ERROR_MEANINGS, described

POSTGRES_DISK_FULL = "53100"
PAST_A_LIMIT = ("too_long", "too_many_pixels", "labels_too_large", "archive_too_large")
# SQLite reports a spent quota, and a full disk under its index, as failed writes.
SQLITE_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Fault(BaseModel):
    """One thing that is wrong with a request or a label table."""

    message: str
    row: int | None = Field(
        default=None, description="The table's row, as a spreadsheet numbers it."
    )
    column: str | None = Field(default=None, description="The table's column.")
    field: str | None = Field(default=None, description="The parameter or form field.")
    code: ProblemCode | None = Field(default=None, description="The kind of fault in labels.")
    question: str | None = Field(default=None, description="The message without its `answers`.")
    answers: list[Answer] = Field(
        default=[], description="If it is a question: what to send for each, the likeliest first."
    )


class ProblemDetails(BaseModel):
    """RFC 9457 problem details."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(
        description="Stable: branch on this.", json_schema_extra=described(ERROR_MEANINGS)
    )
    detail: str = Field(description="What went wrong, and what to do about it.")
    errors: list[Fault] = []


class Problem(ThinsliceError):
    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        *,
        errors: list[Fault] | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(code, detail)
        self.status = status
        self.errors = errors or []
        self.headers = headers or {}

    @property
    def body(self) -> ProblemDetails:
        return ProblemDetails(
            title=HTTPStatus(self.status).phrase,
            status=self.status,
            code=self.code,
            detail=self.detail,
            errors=self.errors,
        )


class StorageUnavailableError(OSError):
    """The place where videos are kept can't be used. The message says why."""


def invalid(field: str, message: str) -> Problem:
    errors = [Fault(field=field, message=message)]
    return Problem(422, "invalid_request", f"{field}: {message}", errors=errors)


def refusal(error: ThinsliceError, field: str | None = None) -> Problem:
    """The problem for a video or a table that the library can't use."""
    faults = [Fault(**vars(each), field=field) for each in getattr(error, "problems", ())]
    status = 413 if error.code in PAST_A_LIMIT else 422
    return Problem(status, error.code, error.detail, errors=faults)


def not_ready(detail: str) -> Problem:
    return Problem(503, "not_ready", detail, headers={"Retry-After": "2"})


def disk_full() -> Problem:
    detail = "The server's disk is full, and nothing was stored. Free some space and try again."
    return Problem(507, "disk_full", detail)


def internal_error() -> Problem:
    detail = "The server failed unexpectedly. Its log has the details: please report them."
    return Problem(500, "internal_error", detail)


def outage(error: BaseException) -> Problem | None:
    """The problem for a full disk or an unreachable store, which a later try may get past."""
    cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
    if (
        getattr(cause, "errno", None) in NO_ROOM
        or getattr(cause, "sqlite_errorcode", None) in SQLITE_NO_ROOM
        or getattr(cause, "sqlstate", None) == POSTGRES_DISK_FULL
    ):
        return disk_full()
    if isinstance(error, StorageUnavailableError):
        code, detail = "storage_unavailable", f"The video storage can't be used: {error}."
    elif isinstance(error, sa.exc.OperationalError | sa.exc.TimeoutError) or getattr(
        error, "connection_invalidated", False
    ):
        code, detail = "database_unavailable", "The database can't be reached."
    else:
        return None
    return Problem(503, code, f"{detail} Try again shortly.", headers={"Retry-After": "5"})
