"""All that a fit is made from, and the call that fits it."""

from dataclasses import dataclass
from typing import Any

from thinslice.adaptation import MIN_CLIPS, Clip, DomainSource, Features
from thinslice.core.traits import TRAITS
from thinslice.labels import Rating, measure_agreement
from thinslice_app.domains.versions import in_use, refits, unfinished_fits
from thinslice_app.jobs.runner import Attempt, Postpone
from thinslice_app.models.reader import Reader
from thinslice_app.store import clips, domains, edits, versions
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import JobRow, Reason
from thinslice_app.store.plans import Plan
from thinslice_app.store.schema import Json
from thinslice_app.store.versions import VersionRow


@dataclass(frozen=True)
class Material:
    model_id: str
    plan: Plan
    features: dict[str, Json]  # by clip id
    set_aside: dict[str, str]  # why, by file name
    sources: dict[str, VersionRow]  # by the domain's name
    missing_sources: int

    @property
    def borrowed(self) -> dict[str, int]:
        return {source.domain_id: source.number for source in self.sources.values()}

    @property
    def traces(self) -> set[str]:
        """The ids of its own clips, and of its sources' clips."""
        return set(self.plan.clips).union(*(each.plan.clips for each in self.sources.values()))

    def gave(self, version: VersionRow) -> bool:
        """Whether a fit would only repeat this version."""
        set_aside = {clip["name"] for clip in version.report["clips"]["set_aside"]}
        return (
            (version.model_id, version.plan) == (self.model_id, self.plan)
            and (version.borrowed, set_aside) == (self.borrowed, set(self.set_aside))
            and version.suggestions is not None
        )


def gather(conn: Connection, job: JobRow, model_id: str, domain_id: str, plan: Plan) -> Material:
    readings = clips.read_by(conn, domain_id, model_id)
    if not plan.clips.keys() <= readings.keys():
        raise Postpone
    features, set_aside = {}, {}
    for key, entry in plan.clips.items():
        if error := readings[key].error:
            set_aside[entry.filename] = error["detail"]
        elif found := readings[key].features:
            features[key] = found
    sources, missing = {}, 0
    for source in filter(None, (domains.by_id(conn, each) for each in plan.sources)):
        version = versions.find(conn, source.id, in_use(conn, source, model_id))
        if version is None and _waits_for(conn, job, model_id, source.id):
            raise Postpone
        if version and version.source:
            sources[source.name] = version
        else:
            missing += 1
    return Material(model_id, plan, features, set_aside, sources, missing)


def _waits_for(conn: Connection, job: JobRow, model_id: str, source_id: str) -> bool:
    """Refits wait only for earlier refits, so two domains can't wait for each other."""
    coming = refits(conn, source_id, model_id)
    if edits.find(conn, job.id) is None:
        return any(other.id < job.id for other in coming)
    requested = (fit for fit in unfinished_fits(conn, source_id) if fit.reason == Reason.REQUESTED)
    return bool(coming) or any(other.id < job.id for other in requested)


def fit(reader: Reader, attempt: Attempt, material: Material) -> dict[str, Any]:
    """The fields of the version that this material gives."""
    plan, usable, ratings = material.plan, [], []
    for key, features in material.features.items():
        entry = plan.clips[key]
        clip = Clip(
            entry.filename,
            Features.from_json(features),
            list(entry.labels.values()) if entry.ratings else None,
            entry.subject,
            raters=[len(entry.ratings.get(trait, ())) for trait in TRAITS],
            split="test" if entry.held_out else None,
        )
        usable.append(clip)
        ratings += [
            Rating(entry.filename, trait, label, rater)
            for trait, given in entry.ratings.items()
            if given.keys() != {""}
            for rater, label in given.items()
        ]
    method, labelled = plan.method, plan.without(plan.clips.keys() - material.features).labelled
    if attempt.job.reason != Reason.REQUESTED and labelled < MIN_CLIPS:
        method = "auto"  # an erasure may have taken the labels that the chosen method needs
    adaptation, suggestions = reader.adapt(
        attempt,
        usable,
        extra_sources={
            name: DomainSource.from_json(version.source or {})
            for name, version in material.sources.items()
        },
        method=method,
        set_aside=material.set_aside,
        agreement=measure_agreement(ratings),
    )
    if material.missing_sources:
        adaptation.report.notes.append(
            f"{material.missing_sources} of the source domains had no active, labelled version for "
            "this model, and so went unused."
        )
    return {
        "model_id": material.model_id,
        "plan": plan,
        "head": adaptation.head.to_json(),
        "report": adaptation.report.to_json(),
        "source": adaptation.source.to_json() if adaptation.source else None,
        "suggestions": [suggestion.model_dump() for suggestion in suggestions],
        "borrowed": material.borrowed,
    }
