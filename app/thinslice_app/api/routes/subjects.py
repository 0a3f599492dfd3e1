from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import Depends, Path, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import AfterValidator

from thinslice.core.subjects import stored_id
from thinslice_app.api.errors import problems
from thinslice_app.api.exports import Format, export, exported
from thinslice_app.api.parameters import Ctx, Paging, State, seconds
from thinslice_app.api.routing import needs, new_router
from thinslice_app.api.waiting import DELETION_REPLIES, deleting
from thinslice_app.infra.keys import Scope
from thinslice_app.infra.names import DomainName, SearchText, Text, VersionNumber
from thinslice_app.predictions import heads
from thinslice_app.subjects import erasure
from thinslice_app.subjects.export import COLUMNS, flat
from thinslice_app.subjects.schemas import (
    UNAVAILABLE,
    ErasurePreview,
    Erasures,
    ErasuresLookup,
    FoundSubjectPage,
    Lookup,
    LookupResult,
    ProfilePart,
    ProfileQuery,
    Subject,
    SubjectPage,
)
from thinslice_app.subjects.service import Subjects

router = new_router("/v1", "subjects")
READS = needs(Scope.READ)
LEFT_OUT = "X-Profiles-Unavailable"


async def _subjects(state: State) -> Subjects:
    return Subjects(state.ctx, state.profilers)


Service = Annotated[Subjects, Depends(_subjects)]
Since = Annotated[
    datetime | None, Query(description="Only subjects changed at or after this time.")
]
InPath = Annotated[Text, AfterValidator(stored_id), Path()]


async def _query(
    include: Annotated[list[ProfilePart], Query(default_factory=list)],
    domain: Annotated[DomainName | None, Query(description=heads.DOMAIN)] = None,
    version: Annotated[VersionNumber | None, Query(description=heads.VERSION)] = None,
    model: Annotated[Text | None, Query(description=heads.MODEL)] = None,
) -> ProfileQuery:
    return ProfileQuery(domain=domain, version=version, model=model, include=include)


Asked = Annotated[ProfileQuery, Depends(_query)]


@router.get("/subjects", dependencies=READS, responses=problems(404, 409))
def list_subjects(
    service: Service, paging: Paging, query: Asked, updated_since: Since = None
) -> SubjectPage:
    """Every profile, in the order of the subjects' ids."""
    return service.page(query, seconds(updated_since), paging)


@router.get("/subjects:search", dependencies=READS)
def search_subjects(
    service: Service,
    paging: Paging,
    search: Annotated[SearchText | None, Query(description="A part of the id.")] = None,
) -> FoundSubjectPage:
    """Everyone of whom anything is stored, also those who have no profile."""
    return service.search(search, paging)


@router.get("/subjects/{id:path}", dependencies=READS, responses=problems(404, 409))
def get_subject(service: Service, id: InPath, query: Asked) -> Subject:
    """A person's traits over all their clips."""
    return service.get(id, query)


@router.delete(
    "/subjects/{id:path}",
    status_code=204,
    dependencies=needs(Scope.ERASE),
    responses=DELETION_REPLIES,
)
async def erase_subject(ctx: Ctx, id: InPath) -> Response:
    """Erase a person's predictions, profiles and clips in domains, and refit those domains."""
    return await deleting(ctx, erasure.erase, "subject", id)


@router.get(
    "/erasures:preview", dependencies=needs(Scope.READ, Scope.ERASE), responses=problems(404)
)
def preview_erasure(
    ctx: Ctx, subject: Annotated[Text, AfterValidator(stored_id), Query()]
) -> ErasurePreview:
    """What erasing this person would take, and which domains it would stop. Nothing is changed."""
    return erasure.preview(ctx, subject)


@router.post(
    "/erasures:lookup",
    dependencies=needs(Scope.PREDICT, Scope.READ, Scope.ERASE),
    responses=problems(413),
)
def look_up_erasures(ctx: Ctx, body: ErasuresLookup) -> Erasures:
    """Which of these were erased, so that you can take them out of your own files."""
    return erasure.look_up(ctx, body)


@router.post("/subjects:lookup", dependencies=READS, responses=problems(404, 409, 413))
def look_up_subjects(service: Service, body: Lookup) -> LookupResult:
    """Up to 1,000 profiles in one request."""
    return service.look_up(body)


@router.get(
    "/subjects:export",
    dependencies=READS,
    response_class=StreamingResponse,
    responses=exported({LEFT_OUT: f"How many subjects are left out, who {UNAVAILABLE}."})
    | problems(404, 409),
)
def export_subjects(
    service: Service, query: Asked, format: Format = "jsonl", updated_since: Since = None
) -> StreamingResponse:
    """Stream every profile, all on the model and version with which the export begins."""
    since = seconds(updated_since)
    query, unavailable = service.plan_export(query, since)
    columns = [*COLUMNS, *query.include]
    response = export("subjects", format, partial(service.page, query, since), columns, flat)
    response.headers[LEFT_OUT] = str(unavailable)
    return response
