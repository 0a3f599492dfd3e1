"""Erasing a person."""

import threading
import time
from collections.abc import Collection
from contextlib import suppress

from thinslice.core.errors import Stopped
from thinslice_app.domains import removal
from thinslice_app.feed import record
from thinslice_app.infra.downloads import SourceUnavailableError
from thinslice_app.infra.logs import fields, log
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs import deletions
from thinslice_app.jobs import service as job_service
from thinslice_app.jobs.context import Context
from thinslice_app.store import clips, domains, erasures, jobs, predictions, profiles, videos
from thinslice_app.store.clips import ClipRow
from thinslice_app.store.database import Connection
from thinslice_app.store.erasures import UnreadRow
from thinslice_app.store.jobs import JobRow
from thinslice_app.store.predictions import FileRow
from thinslice_app.subjects.schemas import ErasurePreview, Erasures, ErasuresLookup

SHORT_WAIT_SECONDS = 10.0  # for a queued address, when no stored video can be a copy of it


def erase(ctx: Context, subject: str) -> str:
    """Delete what is filed under the subject, and copies of those files filed under nobody.

    Gives the deletion's id.
    """
    with ctx.db.write() as conn:
        domains.lock(conn)
        erasures.lock(conn)
        profiles.lock(conn, subject)
        files, scored, kept = _filed_under(conn, subject)
        profiles.uncount_subject(conn, subject)
        addresses = predictions.unread_addresses(conn, subject)
        addresses |= {clip.id: clip.source for clip in kept if clip.source}
        now = time.time()
        erasures.remember(conn, "subject", [subject], now)
        keys, stopped = _delete(ctx, conn, files, scored, kept, now)
        record.clips_removed(ctx, conn, subject)
        deletion_id = deletions.start(ctx, conn, keys, stopped, target=("subject", subject))
        if addresses and (wait := _wait_for_addresses(ctx, conn)):
            unread = [
                UnreadRow(key, deletion_id, url, now + wait) for key, url in addresses.items()
            ]
            erasures.insert_unread(conn, unread)
        return deletion_id


def preview(ctx: Context, subject: str) -> ErasurePreview:
    with ctx.db.read() as conn:
        files, scored, kept = _filed_under(conn, subject)
        return ErasurePreview(
            predictions=len(scored) + len(predictions.unfiled_copies(conn, files)),
            files=sorted(files),
            domains=removal.effects(conn, kept + clips.copies(conn, files, unfiled=True)),
        )


def _filed_under(conn: Connection, subject: str) -> tuple[set[str], list[FileRow], list[ClipRow]]:
    """The SHA-256 of each of their files, their predictions, and their clips in domains."""
    scored, kept = predictions.of_subject(conn, subject), clips.of_subject(conn, subject)
    files = profiles.files_of(conn, subject)
    files.update(filter(None, [row.sha256 for row in scored] + [clip.sha256 for clip in kept]))
    if not (files or scored or kept):
        raise Problem(404, "unknown_subject", "Nothing is stored about this subject.")
    return files, scored, kept


def _delete(
    ctx: Context,
    conn: Connection,
    files: Collection[str],
    scored: list[FileRow],
    kept: list[ClipRow],
    moment: float,
) -> tuple[list[str], list[JobRow]]:
    """Delete these predictions and clips, and the copies of `files` that name nobody.

    Gives the keys of their stored videos, and the jobs that were stopped.
    """
    copies = [row.id for row in predictions.unfiled_copies(conn, files)]
    kept = kept + clips.copies(conn, files, unfiled=True)
    erasures.remember(conn, "file", files, moment)
    erasures.remember(conn, "prediction", copies, moment)
    deleted = job_service.delete(ctx, conn, [row.id for row in scored] + copies)
    jobs.spend_keys(conn, deleted)
    restarted = removal.erase_clips(ctx, conn, kept)
    # A finished prediction's video is gone, unless it is still in the trash. One that still has
    # its address may have a video too, if a worker died just after copying it.
    keys = [job.id for job in deleted if job.finished_at is None]
    keys += [clip.id for clip in kept]
    keys += videos.still_discarded(conn, [job.id for job in deleted])
    return keys, deleted + restarted


def _wait_for_addresses(ctx: Context, conn: Connection) -> float:
    """How long it is worth trying to read a queued address, in order to find its copies."""
    if clips.any_unfiled(conn):
        return max(ctx.settings.source_wait_seconds, SHORT_WAIT_SECONDS)
    return SHORT_WAIT_SECONDS if predictions.any_unfiled(conn) else 0


def find_copies(ctx: Context) -> None:
    """Read the addresses that were queued for erased people, and delete those files' copies."""
    with ctx.db.read() as conn:
        unread = erasures.all_unread(conn)
    for row in unread:
        sha256 = None
        try:
            with suppress(Problem):  # the file is gone, or was never one that could be scored
                sha256 = _sha256_of(ctx, row)
        except (SourceUnavailableError, Stopped):
            if time.time() < row.give_up_at:
                continue
            log.warning(
                "An erased person's source stayed out of reach, so its copies were not found",
                extra=fields(deletion=row.deletion_id),
            )
        with ctx.db.write() as conn:
            domains.lock(conn)
            erasures.lock(conn)
            if erasures.delete_unread(conn, row.id):
                files = [sha256] if sha256 else []
                keys, stopped = _delete(ctx, conn, files, [], [], time.time())
                deletions.extend(ctx, conn, row.deletion_id, keys, stopped)


def _sha256_of(ctx: Context, row: UnreadRow) -> str:
    stop = threading.Event()
    timer = threading.Timer(max(row.give_up_at - time.time(), 1.0), stop.set)
    timer.daemon = True
    timer.start()
    try:
        with ctx.downloader.fetch(row.address, stop) as fetched:
            return fetched.sha256
    finally:
        timer.cancel()


def look_up(ctx: Context, lookup: ErasuresLookup) -> Erasures:
    with ctx.db.read() as conn:
        subjects = erasures.erased_at(conn, "subject", lookup.subjects)
        copies = erasures.erased_at(conn, "prediction", lookup.predictions)
    return Erasures.model_validate({"subjects": subjects, "predictions": copies})


def forget_old(ctx: Context) -> None:
    moment = time.time() - ctx.settings.erased_seconds
    ctx.db.in_batches(lambda conn: erasures.forget_before(conn, moment, 500))
