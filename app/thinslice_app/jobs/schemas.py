from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from thinslice_app.infra.problems import ProblemDetails
from thinslice_app.store.jobs import Kind, Reason, Stage, Status

WaitingReason = Annotated[
    str | None, Field(description="Why a source can't be read, while the job waits to try again.")
]


class Job(BaseModel):
    """Background work. A prediction's job has the prediction's id."""

    id: str
    kind: Kind
    status: Status
    reason: Reason
    progress: float = Field(description="From 0 to 1.")
    stage: Stage
    clips_done: int
    clips_total: int
    domain: str | None
    version: int | None = Field(description="The domain's version that was fitted or used.")
    waiting_reason: WaitingReason = None
    error: ProblemDetails | None
    created_at: datetime
    finished_at: datetime | None


class Deletion(BaseModel):
    """No request can read what was deleted. It is `done` once it has left the disks too."""

    id: str
    status: Literal["pending", "done"]
