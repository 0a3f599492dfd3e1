"""The job that makes sure that a snapshot has a version on this worker's model."""

from collections.abc import Collection
from importlib import metadata

from thinslice.adaptation import Adaptation
from thinslice.core.errors import InputError, Stopped
from thinslice_app.domains import publishing, rollout
from thinslice_app.domains.encoding import encode
from thinslice_app.domains.inputs import FitInputs
from thinslice_app.domains.reconcile import reconcile
from thinslice_app.infra.problems import Problem, refusal
from thinslice_app.jobs.runner import Attempt, Postpone
from thinslice_app.models import fleet
from thinslice_app.models.reader import Reader
from thinslice_app.store import clips, domains, fits, snapshots, versions
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import DomainRow
from thinslice_app.store.fits import FitRow
from thinslice_app.store.jobs import Status
from thinslice_app.store.snapshots import Snapshot
from thinslice_app.store.versions import VersionRow

HELD_BACK = (
    "This version was not activated, because the labels for {} seem reverse-coded. Correct them, "
    "or activate it yourself if they are right."
)
UNUSED_SOURCE = "The source domain {!r} has no active version, and so went unused."


def fit_domain(reader: Reader, attempt: Attempt) -> None:
    ctx, model_id = attempt.ctx, reader.loaded.bundle.id
    with ctx.db.read() as conn:
        domain, fit = _in_turn(conn, attempt, model_id)
        inputs = FitInputs.of(conn, fit.snapshot_id)
    encode(reader, attempt, inputs, retry_refused=fit.requested)
    outcome: VersionRow | Adaptation | Problem | None
    with ctx.db.read() as conn:
        arguments = inputs.arguments(conn, model_id, requested=fit.requested)
        set_aside = arguments["set_aside"]
        outcome = _repeated(conn, domain, inputs, model_id, set_aside) if fit.requested else None
    try:
        outcome = outcome or reader.adapt(attempt, **arguments)
    except InputError as error:
        outcome = refusal(error)

    # A write that changes this job's snapshot also queues the job again, so `finish` then raises.
    with ctx.db.write() as conn:
        domains.lock(conn)
        domain, fit = _in_turn(conn, attempt, model_id)
        if len(clips.these(conn, inputs.lineage)) < len(inputs.lineage):
            raise Postpone(0)  # a source has lost a clip meanwhile
        if isinstance(outcome, Problem):
            attempt.finish(conn, Status.FAILED, outcome)
        else:
            number = _conclude(conn, attempt, domain, fit, inputs, outcome, reader.loaded.runtime)
            attempt.finish(conn, Status.SUCCEEDED, version=number)
        reconcile(ctx, conn, domain.id)
        rollout.advance(ctx, conn)


def _in_turn(conn: Connection, attempt: Attempt, model_id: str) -> tuple[DomainRow, FitRow]:
    """A refit can run at any time. A request waits until it is known what it builds on."""
    domain, fit = domains.by_id(conn, attempt.job.domain_id), fits.find(conn, attempt.job.id)
    if domain is None or fit is None:
        raise Stopped
    if fit.requested:
        if (serving := fleet.serving_model(conn)) != model_id:
            raise Postpone(0, model_id=serving)
        source_ids = snapshots.outline(conn, fit.snapshot_id).sources
        for other in fits.of_domains(conn, domain.id, *source_ids):
            is_due = other.requested or (other.model_id == model_id and not other.has_ended)
            if is_due and other.position < fit.position:
                raise Postpone(1.0)
    return domain, fit


def _repeated(
    conn: Connection,
    domain: DomainRow,
    inputs: FitInputs,
    model_id: str,
    set_aside: Collection[str],
) -> VersionRow | None:
    """The active or the newest version, if it was fitted on the same inputs."""
    given = _comparable(inputs.snapshot, set_aside)
    for snapshot_id in dict.fromkeys((domain.base_id, domain.newest_id)):
        version = versions.find(conn, domain.id, versions.fitted(conn, snapshot_id).get(model_id))
        if (
            version
            and version.borrowed == inputs.borrowed
            and {each.name for each in version.report.clips.set_aside} == set(set_aside)
            and _comparable(snapshots.get(conn, snapshot_id), set_aside) == given
        ):
            return version
    return None


def _comparable(snapshot: Snapshot, set_aside: Collection[str]) -> Snapshot:
    """Blank the ids of clips that were set aside, as such a file gets a new one when resent."""
    blank = {
        n: c.model_copy(update={"id": ""}) for n, c in snapshot.clips.items() if n in set_aside
    }
    return snapshot.model_copy(update={"clips": snapshot.clips | blank})


def _conclude(
    conn: Connection,
    attempt: Attempt,
    domain: DomainRow,
    fit: FitRow,
    inputs: FitInputs,
    outcome: VersionRow | Adaptation,
    runtime: str,
) -> int:
    """Publish the version if it is new, release it if the request asks, and give its number."""
    report = outcome.report
    # The user has accepted the traits that seem reverse-coded in the active version.
    active = versions.find(conn, domain.id, domain.active_version) if report.turned_round else None
    accepted = active.report.turned_round if active else []
    doubts = [trait for trait in report.turned_round if trait not in accepted]
    if isinstance(outcome, VersionRow):
        snapshot_id, number = outcome.snapshot_id, outcome.number
        if versions.snapshot_of(conn, domain.id, number) is None:
            raise Postpone(0)  # an erasure has removed it meanwhile
    else:
        snapshot_id = fit.snapshot_id
        held_back = [HELD_BACK.format(", ".join(doubts))] if doubts and fit.activate else []
        unused = map(UNUSED_SOURCE.format, inputs.unused)
        report.notes = [*held_back, *report.notes, *unused, *fit.notes]
        number = versions.fitted(conn, snapshot_id).get(report.model_id) or publishing.publish(
            conn,
            domain,
            snapshot_id,
            inputs.lineage,
            model_id=report.model_id,
            reason=attempt.job.reason,
            head=outcome.head,
            report=report,
            suggestions=[each.model_dump() for each in outcome.suggestions],
            pairs=[each.model_dump() for each in outcome.pairs],
            borrowed=inputs.borrowed,
            release=metadata.version("thinslice"),
            runtime=runtime,
        )
    if fit.requested:
        publishing.settle(conn, domain, snapshot_id, activate=fit.activate and not doubts)
    return number
