"""What the client raises."""

from thinslice_client.models import ProblemDetails


class ThinsliceError(Exception):
    """A failure with a stable `code` to branch on, and a `detail` to show."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


class Unreachable(ThinsliceError):
    """No whole reply came. The request may still have been carried out."""


class InvalidSignature(ThinsliceError):
    """A webhook that the service didn't sign, or signed too long ago."""


class StillRunning(ThinsliceError):
    """The wait ran out. The work goes on, under `id`."""

    def __init__(self, id: str) -> None:
        super().__init__("still_running", f"{id} has not finished yet.")
        self.args, self.id = (id,), id


class ApiError(ThinsliceError):
    """The service refused a request, or the job that it started didn't succeed."""

    def __init__(self, problem: ProblemDetails) -> None:
        super().__init__(problem.code, problem.detail)
        self.args, self.problem = (problem,), problem
        self.status = problem.status
        self.errors = problem.errors

    @staticmethod
    def of(problem: ProblemDetails) -> "ApiError":
        """The class for its code, or else for its status, so that a new code has one too."""
        return (BY_CODE.get(problem.code) or BY_STATUS.get(problem.status, ApiError))(problem)


class NotAllowed(ApiError):
    """The key is missing or wrong, or lacks the scope."""


class NotFound(ApiError):
    """There is no such prediction, job, subject, domain or version, or it has been deleted."""


class Conflict(ApiError):
    """The request doesn't fit the present state, as when a domain isn't ready."""


class Refused(ApiError):
    """A video, a source, a table or a field can't be used. Sending it again won't help."""


class QueueFull(ApiError):
    """The key's share of the queue stayed full through every retry."""


class CursorExpired(ApiError):
    """The feed no longer reaches back to the cursor. Start again from an export."""


class Unavailable(ApiError):
    """The service can't do this at the moment."""


BY_CODE: dict[str, type[ApiError]] = {
    "source_not_allowed": Refused,
    "cursor_expired": CursorExpired,
}
BY_STATUS: dict[int, type[ApiError]] = {
    **dict.fromkeys((401, 403), NotAllowed),
    **dict.fromkeys((404, 410), NotFound),
    **dict.fromkeys((409, 412), Conflict),
    **dict.fromkeys((413, 422), Refused),
    429: QueueFull,
    **dict.fromkeys((502, 503, 504, 507), Unavailable),
}
