"""A request's place in the queue, held while its body arrives."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from anyio.to_thread import run_sync
from fastapi import Request
from pydantic import BaseModel

from thinslice_app.api.guard import caller_of
from thinslice_app.api.state import ProcessState
from thinslice_app.api.uploads import FileField, Form, receive_form
from thinslice_app.infra.pace import TransferPace
from thinslice_app.jobs.intake import Intake, key_digest
from thinslice_app.store.jobs import Kind


@asynccontextmanager
async def admit(
    request: Request, kind: Kind, idempotency_key: str | None
) -> AsyncIterator[tuple[Intake, TransferPace]]:
    """Hold a place in the caller's share of the queue, or refuse before the body is read."""
    state: ProcessState = request.app.state.process
    caller = caller_of(request.scope).fingerprint
    key = key_digest(request.scope["path"], idempotency_key)
    others, pace = state.arriving[caller, kind], TransferPace(state.ctx.settings)
    ahead = sum(not other.behind for other in others)
    others.add(pace)
    try:
        yield await run_sync(Intake(state.ctx, kind, caller, key).in_line, ahead), pace
    finally:
        others.remove(pace)


@asynccontextmanager
async def admit_form(
    request: Request,
    kind: Kind,
    idempotency_key: str | None,
    files: Mapping[str, FileField],
    texts: type[BaseModel],
) -> AsyncIterator[tuple[Intake, Form]]:
    """Admit an upload, and read the whole of it."""
    async with admit(request, kind, idempotency_key) as (intake, pace):
        intake.ctx.storage.require_available()
        async with receive_form(intake.ctx, request, files, texts, pace) as form:
            yield intake, form
