"""Adding to the feed, in the write that makes the change and after it has taken its locks."""

from thinslice_app.feed.schemas import change_id
from thinslice_app.jobs.announcements import announce
from thinslice_app.jobs.context import Context
from thinslice_app.store import changes, profiles
from thinslice_app.store.changes import ChangeType
from thinslice_app.store.database import Connection, stamp


def _add(
    ctx: Context, conn: Connection, kind: ChangeType, moment: float, **values: str | int | None
) -> None:
    number = changes.insert(conn, kind, moment, **values)
    if ctx.settings.webhook_changes:
        announce(ctx, conn, change_id(number, moment))


def subject_updated(ctx: Context, conn: Connection, subject: str) -> None:
    moment = stamp(conn)
    uid = profiles.touch_subject(conn, subject, moment)
    _add(ctx, conn, ChangeType.SUBJECT_UPDATED, moment, uid=uid)


def clips_removed(ctx: Context, conn: Connection, subject: str) -> None:
    """With their last clip, a subject's name and uid go too."""
    if profiles.has_clips(conn, subject):
        subject_updated(ctx, conn, subject)
    elif uid := profiles.delete_subject(conn, subject):
        _add(ctx, conn, ChangeType.SUBJECT_ERASED, stamp(conn), uid=uid)


def leave_domain(ctx: Context, conn: Connection, domain_id: str, limit: int | None = None) -> int:
    """Take what was posted to a domain out of up to `limit` profiles. Gives how many changed."""
    subjects = profiles.uncount_in_domain(conn, domain_id, limit)
    for subject in subjects:
        clips_removed(ctx, conn, subject)
    return len(subjects)


def domain_activated(
    ctx: Context,
    conn: Connection,
    domain_id: str,
    name: str,
    version: int | None,
    model_id: str | None,
) -> None:
    profiles.touch_all(conn, domain_id, moment := stamp(conn))
    about = {"domain": name, "version": version, "model": model_id}
    _add(ctx, conn, ChangeType.DOMAIN_ACTIVATED, moment, **about)


def domain_deleted(ctx: Context, conn: Connection, domain_id: str, name: str) -> None:
    profiles.touch_all(conn, domain_id, None)
    _add(ctx, conn, ChangeType.DOMAIN_DELETED, stamp(conn), domain=name)


def model_activated(ctx: Context, conn: Connection, model_id: str) -> None:
    profiles.touch_all(conn, None, moment := stamp(conn))
    _add(ctx, conn, ChangeType.MODEL_ACTIVATED, moment, model=model_id)
