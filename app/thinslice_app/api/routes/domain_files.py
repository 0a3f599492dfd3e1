"""A domain's files: a video to watch, a version's report, and its archive."""

import mimetypes
from contextlib import ExitStack
from typing import Annotated, Any

from anyio.to_thread import run_sync
from fastapi import Path, Query, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from starlette.types import Receive, Scope, Send

from thinslice_app.api.admission import admit_form
from thinslice_app.api.errors import problems
from thinslice_app.api.parameters import Ctx, IdempotencyKey
from thinslice_app.api.routes.domains import ADAPTS, READS, Filename, Name, OfVersion, started
from thinslice_app.api.routing import new_router
from thinslice_app.api.uploads import FileField, file_schema, form_schema
from thinslice_app.domains import service, transfer
from thinslice_app.domains.schemas import Domain, ImportFields
from thinslice_app.infra.names import VersionNumber
from thinslice_app.infra.problems import invalid
from thinslice_app.jobs.context import Context
from thinslice_app.store.clips import ClipRow
from thinslice_app.store.jobs import Kind

router = new_router("/v1", "domains")

# A stored file is whatever someone uploaded, so a browser must neither run it nor keep it.
PRIVATE = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; media-src 'self'",
}


def _binary(description: str, *media_types: str) -> dict[str, Any]:
    content = {each: {"schema": {"type": "string", "format": "binary"}} for each in media_types}
    return {"description": description, "content": content}


class ClipResponse(FileResponse):
    """Sends a copy from the spool, whole or by `Range`, and then deletes the copy."""

    def __init__(self, ctx: Context, clip: ClipRow) -> None:
        self._copy = ExitStack()
        guessed = mimetypes.guess_type(clip.filename)[0] or ""
        super().__init__(
            self._copy.enter_context(ctx.storage.fetch(clip.id)),
            headers=PRIVATE | {"ETag": f'"{clip.sha256}"'},
            media_type=guessed if guessed.startswith("video/") else "video/mp4",
            filename=clip.filename,
            content_disposition_type="inline",
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._copy:
            await super().__call__(scope, receive, send)


@router.get(
    "/domains/{name}/clips/{filename}",
    dependencies=ADAPTS,
    response_class=Response,
    responses={
        200: _binary("The video, as it was sent.", "video/*"),
        206: _binary("The part of it that `Range` asked for.", "video/*"),
        416: {"description": "The `Range` lies past the end of the video."},
        **problems(404, 507),
    },
)
def get_clip(ctx: Ctx, name: Name, filename: Filename, version: OfVersion = None) -> Response:
    """Watch one clip."""
    return ClipResponse(ctx, service.stored_clip(ctx, name, filename, version))


@router.get(
    "/domains/{name}/versions/{version}/report",
    dependencies=READS,
    response_class=Response,
    responses={200: _binary("The report.", "text/markdown"), **problems(404)},
)
def get_report(
    ctx: Ctx,
    name: Name,
    version: Annotated[VersionNumber, Path()],
    by: Annotated[
        list[str] | None, Query(description="A column of the label table, to give errors by.")
    ] = None,
) -> Response:
    """A version's report as Markdown, for a methods section. Save `report.svg` beside it."""
    text = transfer.markdown_report(ctx, name, version, by or ())
    return Response(text, headers=PRIVATE, media_type="text/markdown")


@router.get(
    "/domains/{name}/versions/{version}/report.svg",
    dependencies=READS,
    response_class=Response,
    responses={200: _binary("The picture.", "image/svg+xml"), **problems(404)},
)
def get_report_plot(ctx: Ctx, name: Name, version: Annotated[VersionNumber, Path()]) -> Response:
    """Each trait's labels against scores that were fitted without them."""
    styled = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    picture = transfer.plot(ctx, name, version)
    return Response(picture, headers=PRIVATE | styled, media_type="image/svg+xml")


@router.get(
    "/domains/{name}:export",
    dependencies=ADAPTS,
    response_class=Response,
    responses={200: _binary("The archive.", "application/zip"), **problems(404, 409)},
)
def export_domain(ctx: Ctx, name: Name, version: OfVersion = None) -> Response:
    """One version as a ZIP file, with its videos, labels, head and report."""
    chunks = transfer.export(ctx, name, version)
    headers = PRIVATE | {"Content-Disposition": f'attachment; filename="{name}.zip"'}
    return StreamingResponse(chunks, headers=headers, media_type="application/zip")


@router.post(
    "/domains:import",
    status_code=201,
    dependencies=ADAPTS,
    responses={
        202: {"model": Domain, "description": "It has another base model, so a job refits it."},
        **problems(408, 409, 410, 413, 415, 429, 507),
    },
    openapi_extra=form_schema(
        "ImportForm", ImportFields, ["archive"], archive=file_schema("What an export gave.")
    ),
)
async def import_domain(
    ctx: Ctx, request: Request, response: Response, idempotency_key: IdempotencyKey = None
) -> Domain:
    """Take in an exported domain. On the same base model it gives the same scores at once."""
    files = {"archive": FileField(transfer.limits(ctx.settings).archive_bytes)}
    async with admit_form(request, Kind.DOMAIN, idempotency_key, files, ImportFields) as admitted:
        intake, form = admitted
        if not (sent := form.files("archive")):
            raise invalid("archive", "send the archive; with curl, -F archive=@FILE")
        name, job_id = await run_sync(transfer.import_, intake, sent[0], form.fields(ImportFields))
    domain = await started(ctx, response, name, job_id)
    if domain.job.finished_at is None:
        response.status_code = 202
    return domain
