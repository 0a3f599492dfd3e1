"""Chores that every process repeats: expiry, and whatever a crash left half done."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from thinslice_app.domains import removal
from thinslice_app.feed import service as feed
from thinslice_app.infra.background import repeat
from thinslice_app.infra.problems import StorageUnavailableError
from thinslice_app.jobs import deletions, finisher, videos
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.service import requeue_stranded
from thinslice_app.predictions.expiry import expire
from thinslice_app.subjects import erasure

INTERVAL_SECONDS = 30.0
STORAGE_SECONDS = 3.0
DOMAIN_SECONDS = 5.0
SWEEP_SECONDS = 3600.0


def start_upkeep(ctx: Context, until: threading.Event) -> None:
    """Each chore has a thread, so that one that waits or fails holds up no other."""
    lives = (ctx.settings.alignment_seconds, ctx.settings.prediction_seconds or INTERVAL_SECONDS)
    interval = min(INTERVAL_SECONDS, max(min(lives), 1.0))
    chores: list[tuple[Callable[[Context], object], float]] = [
        (expire, interval),
        (feed.forget_old, min(INTERVAL_SECONDS, max(ctx.settings.change_seconds, 1.0))),
        (lambda ctx: ctx.engine.purge_history(), interval),
        (finisher.truncate_log, interval),
        (requeue_stranded, INTERVAL_SECONDS),
        (videos.empty_trash, INTERVAL_SECONDS),
        (videos.watch_storage, STORAGE_SECONDS),
        (removal.sweep, DOMAIN_SECONDS),
        (videos.sweep, SWEEP_SECONDS),
        (deletions.forget_old, SWEEP_SECONDS),
        (erasure.find_copies, deletions.RETRY_SECONDS),
        (erasure.forget_old, min(SWEEP_SECONDS, max(ctx.settings.erased_seconds, 1.0))),
    ]
    for chore, seconds in chores:
        repeat(partial(_do, chore, ctx), seconds, until)
    repeat(finisher.Finisher(ctx), 0, until)


def _do(chore: Callable[[Context], object], ctx: Context) -> None:
    with suppress(StorageUnavailableError):  # logged once, and told by readiness
        chore(ctx)
