import re
import threading
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from anyio.to_thread import run_sync
from fastapi import Depends, Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BeforeValidator

from thinslice_app.api.admission import admit, admit_form
from thinslice_app.api.errors import problems
from thinslice_app.api.exports import Format, export, exported
from thinslice_app.api.parameters import Ctx, Id, IdempotencyKey, Key, Paging, State, seconds
from thinslice_app.api.precheck import refuse_past_limits
from thinslice_app.api.routing import forbidden, needs, new_router
from thinslice_app.api.state import ProcessState
from thinslice_app.api.uploads import FileField, file_schema, form_schema, is_json, receive_json
from thinslice_app.api.waiting import DELETION_REPLIES, deleting, wait_until
from thinslice_app.infra.keys import Scope
from thinslice_app.infra.names import DomainName, SearchText, SubjectId, Text
from thinslice_app.infra.problems import Problem, invalid
from thinslice_app.jobs import videos
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.intake import key_digest
from thinslice_app.predictions import service
from thinslice_app.predictions.export import COLUMNS, flat, trait_columns
from thinslice_app.predictions.schemas import (
    Batch,
    BatchResult,
    Include,
    Prediction,
    PredictionFields,
    PredictionPage,
    SourceRequest,
)
from thinslice_app.predictions.submission import submit, submit_batch
from thinslice_app.store import domains, jobs
from thinslice_app.store.jobs import ACTIVE, Kind, Status
from thinslice_app.store.predictions import Filter

router = new_router("/v1", "predictions")
PATH = "/v1/predictions"


def _split(values: Any) -> Any:
    return values and [name.strip() for value in values for name in value.split(",")]


_Asked = Annotated[
    list[Include],
    BeforeValidator(_split),
    Query(default_factory=list, description="Repeat it, or separate names with commas."),
]


async def _includes(key: Key, include: _Asked) -> list[Include]:
    if Include.EMBEDDING in include and Scope.READ not in key.scopes:
        raise forbidden(Scope.READ)
    return include


Includes = Annotated[list[Include], Depends(_includes)]


def _patience(prefer: str, longest: float) -> float:
    """How long the client wants to wait, by RFC 7240."""
    if wait := re.search(r"\bwait\s*=\s*\"?(\d{1,9})", prefer, re.IGNORECASE):
        return min(float(wait[1]), longest)
    return 0 if "respond-async" in prefer.lower() else longest


def _has_ended(ctx: Context, prediction_id: str) -> bool:
    with ctx.db.read() as conn:
        job = jobs.find(conn, prediction_id)
    return job is None or job.status not in ACTIVE


async def _wait_for(
    ctx: Context, prediction_id: str, include: list[Include], seconds: float
) -> Prediction:
    """The prediction once it has ended and its video is deleted, or as it is after `seconds`."""
    signalled = threading.Event()
    with ctx.signals.listening(prediction_id, signalled.set):
        ended = partial(_has_ended, ctx, prediction_id)
        await wait_until(ctx, prediction_id, lambda: signalled.is_set() or ended(), seconds)
    video_is_deleted = signalled.is_set()  # a worker deletes it before it sends the signal
    prediction = await run_sync(service.just_posted, ctx, prediction_id, include)
    if not video_is_deleted:
        await run_sync(videos.try_to_delete, ctx, [prediction_id])
    return prediction


async def _submit_upload(
    state: ProcessState, request: Request, key: str | None, *, urgent: bool
) -> str:
    files = {"video": FileField(state.ctx.settings.max_upload_bytes)}
    async with admit_form(request, Kind.PREDICTION, key, files, PredictionFields) as (intake, form):
        fields = form.fields(PredictionFields)
        if not form.files("video"):
            raise invalid("video", "send a file in this field; with curl, -F video=@clip.mp4")
        [video] = form.files("video")
        if urgent and (intake.ahead or state.loading):
            await run_sync(refuse_past_limits, state.prober, video.path)
        return await run_sync(partial(submit, intake, video, fields, urgent=urgent))


async def _submit_source(request: Request, key: str | None, *, urgent: bool) -> str:
    body = await receive_json(request, SourceRequest)
    async with admit(request, Kind.PREDICTION, key) as (intake, _):
        return await run_sync(partial(submit, intake, body.source, body, urgent=urgent))


@router.post(
    "/predictions",
    status_code=201,
    dependencies=needs(Scope.PREDICT),
    response_description="Scored.",
    responses={
        202: {"model": Prediction, "description": "Accepted. Poll the `Location`."},
        **problems(404, 408, 409, 410, 413, 415, 429, 507),
    },
    openapi_extra=form_schema(
        "PredictionForm",
        PredictionFields,
        ["video"],
        SourceRequest,
        video=file_schema("The clip to score."),
    ),
)
async def create_prediction(
    state: State,
    request: Request,
    response: Response,
    include: Includes,
    prefer: Annotated[str, Header(description="`respond-async`, or `wait=SECONDS`.")] = "",
    idempotency_key: IdempotencyKey = None,
) -> Prediction:
    """Score an upload or a source. Waits up to 60 seconds for that, and otherwise answers 202."""
    ctx = state.ctx
    patience = _patience(prefer, ctx.settings.wait_seconds)
    if is_json(request):
        prediction_id = await _submit_source(request, idempotency_key, urgent=patience > 0)
    else:
        prediction_id = await _submit_upload(state, request, idempotency_key, urgent=patience > 0)
    if patience:
        prediction = await _wait_for(ctx, prediction_id, include, patience)
        if error := prediction.error:
            if error.status < 500 and not idempotency_key:  # a repeat must find the same refusal
                await run_sync(service.forget_refusal, ctx, prediction_id)
            raise Problem(error.status, error.code, error.detail)
        if prediction.status == Status.CANCELED:
            raise Problem(409, "prediction_canceled", "The prediction was canceled meanwhile.")
    else:
        prediction = await run_sync(service.just_posted, ctx, prediction_id, include)
    if not patience or prediction.status in ACTIVE:
        response.status_code = 202
    query = f"?include={','.join(include)}" if include else ""
    response.headers["Location"] = f"{PATH}/{prediction_id}{query}"
    return prediction


@router.post(
    "/predictions:batch",
    status_code=202,
    dependencies=needs(Scope.PREDICT),
    response_description="Each item's outcome.",
    responses=problems(413, 507),
)
def create_predictions(
    ctx: Ctx, key: Key, response: Response, body: Batch, idempotency_key: IdempotencyKey = None
) -> BatchResult:
    """Queue up to 1,000 sources. The header's key covers, by position, items without their own."""
    keys = [
        key_digest(PATH, item.idempotency_key) or key_digest(PATH, idempotency_key, position)
        for position, item in enumerate(body.items)
    ]
    outcomes = submit_batch(ctx, key.fingerprint, body, keys)
    for outcome in outcomes:
        if isinstance(outcome, Problem):
            response.headers.update(outcome.headers)
    return service.batch_result(ctx, outcomes)


async def _filter(
    subject: SubjectId | None = None,
    reference: Text | None = None,
    status: Status | None = None,
    created_since: Annotated[datetime | None, Query(description="At or after this time.")] = None,
    created_before: datetime | None = None,
    search: Annotated[
        SearchText | None, Query(description="A part of the file name, subject or reference.")
    ] = None,
) -> Filter:
    # Replies round their times to a microsecond.
    since, before = (each and each - 1e-6 for each in map(seconds, (created_since, created_before)))
    return Filter(subject, reference, None, status, since, before, search)


Only = Annotated[Filter, Depends(_filter)]


@router.get("/predictions", dependencies=needs(Scope.READ), responses=problems(404))
def list_predictions(
    ctx: Ctx, paging: Paging, include: Includes, only: Only, domain: DomainName | None = None
) -> PredictionPage:
    """The newest first."""
    return service.page(ctx, only, domain, include, paging)


@router.get(
    "/predictions:export",
    dependencies=needs(Scope.READ),
    response_class=StreamingResponse,
    responses=exported({}) | problems(404),
)
def export_predictions(
    ctx: Ctx,
    include: Includes,
    only: Only,
    domain: DomainName | None = None,
    format: Format = "jsonl",
) -> StreamingResponse:
    """Stream the whole list."""
    if set(include) - {Include.EMBEDDING} and format == "csv":
        raise invalid("include", "these parts don't fit a table; use format=jsonl")
    page = partial(service.page, ctx, only, domain, include)
    with ctx.db.read() as conn:
        own = trait_columns(domains.own_traits(conn, domain))
    return export("predictions", format, page, [*COLUMNS, *dict.fromkeys(include), *own], flat)


@router.get(
    "/predictions/{id}", dependencies=needs(Scope.READ, Scope.PREDICT), responses=problems(404)
)
def get_prediction(ctx: Ctx, key: Key, id: Id, include: Includes) -> Prediction:
    """Without the scope `read`, a key gets only the predictions that it posted."""
    with ctx.db.read() as conn:
        row = service.require(conn, id)
        if not key.may_read(row.caller):
            raise forbidden(Scope.READ)
        return service.view(ctx, conn, row, include)


@router.delete(
    "/predictions/{id}",
    status_code=204,
    dependencies=needs(Scope.ERASE),
    responses=DELETION_REPLIES,
)
async def delete_prediction(ctx: Ctx, id: Id) -> Response:
    """Delete a prediction, finished or not, and take it out of its subject's profile."""
    return await deleting(ctx, service.delete, "prediction", id)
