"""Replies that wait for background work, holding no thread meanwhile."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from anyio.to_thread import run_sync
from fastapi import Response

from thinslice_app.api.errors import problems
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import deletions
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.schemas import Deletion
from thinslice_app.store.erasures import Named

POLL_SECONDS = 0.5
DELETION_SECONDS = 5.0
DELETION_REPLIES: dict[int | str, dict[str, Any]] = {
    202: {"model": Deletion, "description": "Deleted, but not yet off the disks. Poll `Location`."},
    **problems(404, 507),
}


async def wait_until(ctx: Context, topic: str, done: Callable[[], bool], seconds: float) -> bool:
    """Whether `done` came true in time. It is asked at each signal of `topic`, and between."""
    signalled = asyncio.Event()
    listener = partial(asyncio.get_running_loop().call_soon_threadsafe, signalled.set)
    deadline = time.monotonic() + seconds
    with ctx.signals.listening(topic, listener):
        while not await run_sync(done):
            if (left := deadline - time.monotonic()) <= 0:
                return False
            with suppress(TimeoutError):
                await asyncio.wait_for(signalled.wait(), min(left, POLL_SECONDS))
            signalled.clear()
    return True


async def _unfinished(ctx: Context, deletion_id: str) -> Response | None:
    def done() -> bool:
        deletion = deletions.get(ctx, deletion_id)
        return deletion is None or deletion.status == "done"

    if await wait_until(ctx, deletions.PASSED, done, DELETION_SECONDS):
        return None
    body = Deletion(id=deletion_id, status="pending").model_dump_json()
    headers = {"Location": f"/v1/deletions/{deletion_id}", "Retry-After": "2"}
    return Response(body, 202, headers, "application/json")


async def deleting(
    ctx: Context, delete: Callable[[Context, str], str], kind: Named, name: str
) -> Response:
    """204 once the thing has left the disks, and 202 if that takes longer than a moment.

    A repeated request gets 202 for as long as the first one's deletion is pending, and then 404.
    """
    try:
        deletion_id = await run_sync(delete, ctx, name)
    except Problem as problem:
        if problem.status == 404:
            earlier = await run_sync(deletions.pending_for, ctx, (kind, name))
            if earlier and (reply := await _unfinished(ctx, earlier)):
                return reply
        raise
    return await _unfinished(ctx, deletion_id) or Response(status_code=204)
