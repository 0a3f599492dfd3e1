from functools import partial
from typing import Annotated, Any, Literal

from anyio.to_thread import run_sync
from fastapi import Header, Path, Query, Request, Response

from thinslice_app.api.admission import admit, admit_form
from thinslice_app.api.errors import problems
from thinslice_app.api.parameters import Ctx, IdempotencyKey, Paging
from thinslice_app.api.routing import needs, new_router
from thinslice_app.api.uploads import FileField, Form, file_schema, form_schema
from thinslice_app.api.waiting import DELETION_REPLIES, deleting
from thinslice_app.domains import editing, removal, service, versions
from thinslice_app.domains.labels import Labels
from thinslice_app.domains.schemas import (
    ActiveVersion,
    Domain,
    DomainFields,
    DomainPage,
    EditedDomain,
    EditFields,
    FileName,
    LabelFields,
    LabelPreview,
    PreviewFields,
    Suggestions,
    VersionDetail,
)
from thinslice_app.infra.keys import Scope
from thinslice_app.infra.names import Text, VersionNumber
from thinslice_app.infra.problems import invalid
from thinslice_app.jobs.context import Context
from thinslice_app.store.jobs import Kind

router = new_router("/v1", "domains")
ADAPTS, READS = needs(Scope.ADAPT), needs(Scope.READ, Scope.ADAPT)

Name = Annotated[Text, Path()]
Filename = Annotated[FileName, Path(max_length=255)]
OfVersion = Annotated[VersionNumber | None, Query(description="Else the active one.")]
IfMatch = Annotated[
    str | None, Header(description="The domain's `etag`. If it has changed since, nothing is done.")
]
JSON_PARTS = {
    "ratings": 'Labels as `[{"clip", "trait", "value", "rater"}]`. They overrule the table\'s.',
    "comparisons": 'Choices as `[{"left", "right", "trait", "winner", "rater"}]`, or a table.',
    "subjects": "The person in each clip, by its file name. Null clears one.",
}
LABELS: dict[str, Any] = {
    "labels": file_schema("CSV, TSV, XLSX or JSON, with a row for each labelled video."),
    **{
        name: {"type": "string", "contentMediaType": "application/json", "description": text}
        for name, text in JSON_PARTS.items()
    },
}
VIDEOS = {"type": "array", "items": file_schema("A clip, under a name of its own.")}
REFUSALS = problems(404, 408, 409, 413, 415, 429, 507)


def _require(ctx: Context, name: str) -> None:
    with ctx.db.read() as conn:
        versions.require(conn, name)


def _label_parts(ctx: Context) -> dict[str, FileField]:
    size = ctx.settings.max_table_bytes
    return {name: FileField(size, may_be_text=name in JSON_PARTS) for name in LABELS}


def _labels(ctx: Context, form: Form, fields: LabelFields) -> Labels:
    parts = {part.field: part for name in LABELS for part in form.files(name)}
    return Labels(fields, parts, ctx.settings.max_table_bytes)


def tagged(response: Response, domain: Domain) -> Domain:
    response.headers["ETag"] = domain.etag
    return domain


async def started(ctx: Context, response: Response, name: str, job_id: str) -> Domain:
    """The reply to a request that started a job."""
    response.headers["Location"] = f"/v1/jobs/{job_id}"
    return tagged(response, await run_sync(service.get, ctx, name, job_id))


async def _register(
    ctx: Context,
    request: Request,
    response: Response,
    key: str | None,
    name: str | None = None,
    if_match: str | None = None,
) -> EditedDomain:
    videos = FileField(ctx.settings.max_upload_bytes, ctx.settings.max_domain_clips)
    files = {"videos": videos, **_label_parts(ctx)}
    texts = EditFields if name else DomainFields
    async with admit_form(request, Kind.DOMAIN, key, files, texts) as (intake, form):
        fields = form.fields(texts)
        submission = editing.Submission(
            name=name or form.fields(DomainFields).name,
            fields=fields,
            labels=_labels(ctx, form, fields),
            videos=form.files("videos"),
            if_match=if_match,
        )
        job_id, table = await run_sync(editing.submit, intake, submission)
    return EditedDomain(**vars(await started(ctx, response, submission.name, job_id)), table=table)


@router.post(
    "/domains",
    status_code=202,
    dependencies=ADAPTS,
    responses=REFUSALS,
    openapi_extra=form_schema("DomainForm", DomainFields, [], videos=VIDEOS, **LABELS),
)
async def create_domain(
    ctx: Ctx, request: Request, response: Response, idempotency_key: IdempotencyKey = None
) -> EditedDomain:
    """Register at least 3 clips, with labels or without, and start the job that adapts to them."""
    return await _register(ctx, request, response, idempotency_key)


@router.get("/domains", dependencies=READS)
def list_domains(ctx: Ctx, paging: Paging) -> DomainPage:
    """Each domain's state, without its clips and versions."""
    return service.page(ctx, paging)


@router.get("/domains/{name}", dependencies=READS, responses=problems(404))
def get_domain(ctx: Ctx, response: Response, name: Name) -> Domain:
    return tagged(response, service.get(ctx, name))


@router.delete(
    "/domains/{name}",
    status_code=204,
    dependencies=needs(Scope.ERASE),
    responses=DELETION_REPLIES | problems(412),
)
async def delete_domain(
    ctx: Ctx,
    name: Name,
    predictions: Annotated[
        Literal["keep", "delete"],
        Query(description="`delete` also deletes its predictions, and takes them out of profiles."),
    ] = "keep",
    if_match: IfMatch = None,
) -> Response:
    """Delete its clips, labels and versions, and refit the domains in its `used_by`."""
    purge = predictions == "delete"
    delete = partial(removal.delete_domain, if_match=if_match, with_predictions=purge)
    return await deleting(ctx, delete, "domain", name)


@router.post(
    "/domains/{name}/clips",
    status_code=202,
    dependencies=ADAPTS,
    responses=REFUSALS | problems(412),
    openapi_extra=form_schema("ClipsForm", EditFields, [], videos=VIDEOS, **LABELS),
)
async def add_clips(
    ctx: Ctx,
    request: Request,
    response: Response,
    name: Name,
    idempotency_key: IdempotencyKey = None,
    if_match: IfMatch = None,
) -> EditedDomain:
    """Add clips or correct labels, and start a job that fits the active version with that edit."""
    await run_sync(_require, ctx, name)
    return await _register(ctx, request, response, idempotency_key, name, if_match)


@router.delete(
    "/domains/{name}/clips/{filename}",
    status_code=202,
    dependencies=ADAPTS,
    responses=problems(404, 412, 413, 429, 507),
)
async def remove_clip(
    ctx: Ctx,
    request: Request,
    response: Response,
    name: Name,
    filename: Filename,
    activate: Annotated[bool, Query(description="False leaves the new version inactive.")] = True,
    base_version: OfVersion = None,
    idempotency_key: IdempotencyKey = None,
    if_match: IfMatch = None,
) -> Domain:
    """Start a job that fits a version without this clip. Earlier versions keep it."""
    fields = EditFields(remove=[filename], activate=activate, base_version=base_version)
    submission = editing.Submission(name, fields, Labels(fields, {}, 0), if_match=if_match)
    async with admit(request, Kind.DOMAIN, idempotency_key) as (intake, _):
        job_id, _ = await run_sync(editing.submit, intake, submission)
    return await started(ctx, response, name, job_id)


@router.get("/domains/{name}/versions/{version}", dependencies=READS, responses=problems(404))
def get_version(ctx: Ctx, name: Name, version: Annotated[VersionNumber, Path()]) -> VersionDetail:
    """One version, with each of its clips' labels and scores."""
    return service.version(ctx, name, version)


@router.put(
    "/domains/{name}/active-version",
    dependencies=ADAPTS,
    responses=problems(404, 409, 412, 413, 507),
)
def set_active_version(
    ctx: Ctx, response: Response, name: Name, body: ActiveVersion, if_match: IfMatch = None
) -> Domain:
    """Release a version, or roll back."""
    return tagged(response, service.activate(ctx, name, body.version, if_match))


@router.get("/domains/{name}/suggestions", dependencies=READS, responses=problems(404, 409))
def list_suggestions(
    ctx: Ctx, name: Name, limit: Annotated[int, Query(ge=1, le=100)] = 10, version: OfVersion = None
) -> Suggestions:
    """The unlabelled clips that are most worth labelling next, and the pairs to compare."""
    return service.suggestions(ctx, name, version, limit)


@router.post(
    "/labels:preview",
    dependencies=ADAPTS,
    responses=problems(404, 408, 413, 415, 429, 507),
    openapi_extra=form_schema("PreviewForm", PreviewFields, [], **LABELS),
)
async def preview_labels(ctx: Ctx, request: Request) -> LabelPreview:
    """What an edit with these labels would store. It needs no video, and stores nothing."""
    files = _label_parts(ctx)
    async with admit_form(request, Kind.DOMAIN, None, files, PreviewFields) as (_, form):
        fields = form.fields(PreviewFields)
        if not (labels := _labels(ctx, form, fields)).parts:
            raise invalid("labels", "send the table, or `ratings`; with curl, -F labels=@FILE")
        return await run_sync(service.preview, ctx, fields, labels)
