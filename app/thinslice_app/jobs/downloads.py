"""A job's first stage if it names sources: copying them into the storage, in a lane of its own.

From there on they are like uploads. So no thread that scores ever waits for a source.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from thinslice.core.errors import Stopped
from thinslice_app.infra.downloads import SourceUnavailableError
from thinslice_app.infra.logs import fields, log
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import videos
from thinslice_app.jobs.runner import Attempt, Postpone

LONGEST_PAUSE_SECONDS = 300.0


class SourceAway(Postpone):
    """The job waits for a source that can't be reached, and shows why."""


@contextmanager
def stored(attempt: Attempt, address: str, key: str) -> Iterator[str]:
    """Store the source under `key`, and give its SHA-256 to the block that records it.

    The video is deleted again if its job or clip has been deleted meanwhile.
    """
    ctx = attempt.ctx
    try:
        with ctx.downloader.fetch(address, attempt.stop, attempt.draining) as fetched:
            ctx.storage.put(key, fetched.path)
    except Stopped:
        raise Postpone(0) from None  # which does nothing to a job that is no longer this attempt's
    except SourceUnavailableError as error:
        raise _wait_or_fail(attempt, error) from None
    try:
        yield fetched.sha256
    finally:
        videos.discard_unneeded(ctx, key)


def _wait_or_fail(attempt: Attempt, cause: SourceUnavailableError) -> Exception:
    waited = time.time() - attempt.job.created_at
    if waited > attempt.ctx.settings.source_wait_seconds:
        detail = f"The source could not be reached ({cause}). Send it again once it is back."
        return Problem(503, "source_unavailable", detail)
    log.warning("A job waits for its source", extra=fields(job=attempt.job.id, cause=cause))
    reason = f"A source can't be reached ({cause}). It will be tried again."
    return SourceAway(min(1 + waited / 4, LONGEST_PAUSE_SECONDS), waiting_reason=reason)
