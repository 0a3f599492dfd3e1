"""Finding a domain, its snapshots, the version of it that answers, and that version's head."""

from thinslice.core.errors import Stopped
from thinslice.core.head import Head
from thinslice_app.infra.problems import Problem
from thinslice_app.jobs.runner import Postpone
from thinslice_app.models import fleet
from thinslice_app.store import domains, fits, snapshots, versions
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import DomainRow
from thinslice_app.store.fits import FitRow
from thinslice_app.store.snapshots import Snapshot
from thinslice_app.store.versions import HeadId, VersionRow


def require(conn: Connection, name: str) -> DomainRow:
    if domain := domains.by_name(conn, name):
        return domain
    detail = f"There is no domain {name!r}. GET /v1/domains lists them."
    raise Problem(404, "unknown_domain", detail)


def etag(domain: DomainRow) -> str:
    return f'"{domain.id[-8:]}-{domain.revision}"'


def require_match(conn: Connection, name: str, if_match: str | None) -> DomainRow:
    """The domain, unless it has changed since the client read it."""
    domain = require(conn, name)
    # A proxy that compresses replies marks their tags as weak.
    tags = {tag.strip().removeprefix("W/").strip('"') for tag in (if_match or "*").split(",")}
    if tags.isdisjoint({"*", etag(domain).strip('"')}):
        detail = "The domain has changed since you read it. Read it again, and repeat your edit."
        raise Problem(412, "domain_changed", detail)
    return domain


def base_of(conn: Connection, name: str, number: int | None) -> Snapshot:
    """What an edit builds on: that version, or else the active one with the waiting edits."""
    domain = require(conn, name)
    return snapshots.get(conn, require_snapshot(conn, domain, number) if number else domain.tip_id)


def require_clip(snapshot: Snapshot, filename: str) -> str:
    """Gives its id."""
    if clip := snapshot.clips.get(filename):
        return clip.id
    detail = f"The version has no clip named {filename!r}. Its `videos` lists them."
    raise Problem(404, "unknown_clip", detail)


def require_snapshot(conn: Connection, domain: DomainRow, number: int) -> int:
    """The id of that version's snapshot."""
    if snapshot_id := versions.snapshot_of(conn, domain.id, number):
        return snapshot_id
    detail = f"The domain has no version {number}. GET /v1/domains/{domain.name} lists them."
    raise Problem(404, "unknown_version", detail)


def require_version(conn: Connection, domain: DomainRow, number: int | None) -> VersionRow:
    """That version, or by default the active one, or with none active the newest."""
    if number:
        require_snapshot(conn, domain, number)
    number = number or domain.active_version or newest(conn, domain)
    if version := versions.find(conn, domain.id, number):
        return version
    raise not_ready(conn, domain)


def newest(conn: Connection, domain: DomainRow) -> int | None:
    """The version that holds the last request's work, on the serving model if it has one."""
    fitted = versions.fitted(conn, domain.newest_id)
    return fitted.get(fleet.serving_model(conn), min(fitted.values(), default=None))


def outdated(domain: DomainRow, number: int) -> Problem:
    detail = (
        f"Version {number} was fitted on another base model. To fit its clips and labels again, "
        f"post base_version={number} to /v1/domains/{domain.name}/clips."
    )
    return Problem(409, "version_outdated", detail)


def not_ready(conn: Connection, domain: DomainRow) -> Problem:
    advice = "See its last job, and add clips to fit it again."
    if is_busy(conn, domain):
        advice = "Wait for its job."
    elif domain.active_version is None and versions.snapshot_ids(conn, domain.id):
        advice = f"Choose one with PUT /v1/domains/{domain.name}/active-version."
    detail = f"The domain {domain.name!r} has no active version for the current model. {advice}"
    return Problem(409, "domain_not_ready", detail)


def is_busy(conn: Connection, domain: DomainRow) -> bool:
    return not all(fit.has_ended for fit in fits.of_domains(conn, domain.id))


def in_use(conn: Connection, domain: DomainRow, model_id: str | None) -> int | None:
    """The released snapshot's version on this model."""
    if domain.active_version and domain.model_id == model_id:
        return domain.active_version
    return versions.fitted(conn, domain.base_id).get(model_id) if domain.released else None


def refit_on(conn: Connection, domain: DomainRow, model_id: str | None) -> FitRow | None:
    """The refit of the released snapshot on this model, if one waits, runs or has failed."""
    refits = (fit for fit in fits.of_domains(conn, domain.id) if not fit.requested)
    return next(
        (f for f in refits if (f.snapshot_id, f.model_id) == (domain.base_id, model_id)), None
    )


def is_coming(conn: Connection, domain: DomainRow, model_id: str | None) -> bool:
    """Whether the service will by itself fit the released snapshot on this model."""
    refit = refit_on(conn, domain, model_id)
    return domain.released and not (refit and refit.has_ended)


def _answering(
    conn: Connection, domain: DomainRow, model_id: str | None, number: int | None
) -> int | None:
    """The version that scores on this model. None if it is worth waiting for."""
    if number is None or number == domain.active_version:
        if (found := in_use(conn, domain, model_id)) or is_coming(conn, domain, model_id):
            return found
        raise not_ready(conn, domain)
    if found := versions.fitted(conn, require_snapshot(conn, domain, number)).get(model_id):
        return found
    raise outdated(domain, number)


def accepting(conn: Connection, name: str, version: int | None = None) -> DomainRow:
    """The domain, if a prediction can use it now or after a refit."""
    domain = require(conn, name)
    _answering(conn, domain, fleet.serving_model(conn), version)
    return domain


def scoring_head(
    conn: Connection, model_id: str, domain_id: str | None, version: int | None = None
) -> HeadId:
    """The head with which this model scores a prediction. `Postpone` means that it must wait."""
    if domain_id is None:
        return HeadId(model_id)
    if (domain := domains.by_id(conn, domain_id)) is None:
        raise Stopped  # deleting it has ended the job
    if (serving := fleet.serving_model(conn)) != model_id:
        raise Postpone(0, model_id=serving)
    if number := _answering(conn, domain, model_id, version):
        return HeadId(model_id, domain.id, number)
    # A refit for a new model encodes every clip, while one after an erasure takes seconds.
    raise Postpone(2.0 if domain.active_version else 0.5)


def head_of(conn: Connection, head: HeadId) -> Head:
    """The caller has found the version in this same transaction, so it exists."""
    if head.domain_id:
        return versions.head(conn, head.domain_id, head.version)
    return Head.base(fleet.recorded_model(conn, head.model_id))
