"""The drift report. It is made from the stored predictions each time, and keeps nothing."""

from dataclasses import dataclass
from datetime import datetime
from itertools import compress

from pydantic import BaseModel, Field

from thinslice.core.clips import Features
from thinslice.core.traits import TRAITS
from thinslice.drift import DriftComparison, Observation, Sample, compare, repeats, telling_clips
from thinslice_app.models import fleet
from thinslice_app.predictions.heads import HeadChoice, ProfileModel, chosen_head
from thinslice_app.store import clips, models, predictions, snapshots
from thinslice_app.store import versions as stored_versions
from thinslice_app.store.database import Connection
from thinslice_app.store.jobs import Status
from thinslice_app.store.predictions import Filter, PredictionRow
from thinslice_app.store.versions import HeadId

RECENT_CLIPS = 200  # where the request names no time
MOST_CLIPS = 1000  # of each period, the newest
LEAST_CLIPS = 20


class Period(BaseModel):
    clips: int = Field(description="How many were compared: one for each person.")
    start: datetime | None
    end: datetime | None


class ClipToLabel(BaseModel):
    prediction: str
    filename: str
    reference: str | None
    subject: str | None


class Drift(BaseModel):
    model: ProfileModel
    all_clips: bool = Field(description="False if it covers only clips posted to the domain.")
    drifted: bool = Field(description="By `earlier`, or by `fitted` where that is null.")
    label_clips: bool = Field(description="Whether it is worth labelling some recent clips.")
    advice: str
    suggestions: list[ClipToLabel] = Field(description="The recent clips to start with.")
    recent_period: Period
    earlier_period: Period
    earlier: DriftComparison | None = Field(
        description="With the clips before the recent ones. Null if either are fewer than 20."
    )
    fitted: DriftComparison | None = Field(
        description="With the clips of the domain's active version, or else those of the model."
    )


@dataclass(frozen=True)
class _Scored:
    row: PredictionRow
    observation: Observation


def report(conn: Connection, domain: str | None, since: float | None) -> Drift:
    head = chosen_head(conn, HeadChoice(domain=domain))
    # A domain that only serves profiles has no clips of its own, and is applied to everyone's.
    posted = head.domain_id and predictions.page(conn, None, 1, Filter(domain_id=head.domain_id))
    recent, earlier = _periods(conn, head.model_id, head.domain_id if posted else None, since)
    before = fitted = reference = None
    if len(recent) >= LEAST_CLIPS:
        sample = Sample.of([each.observation for each in recent])
        if fitted_on := _fitted_on(conn, head):
            fitted = compare(sample, fitted_on)
            reference = fitted_on if fitted.drifted else None
        if len(earlier) >= LEAST_CLIPS:
            before = compare(sample, past := Sample.of([each.observation for each in earlier]))
            reference = past if before.drifted else reference
    chosen = telling_clips([each.observation for each in recent], reference) if reference else []
    decisive = before or fitted
    return Drift(
        model=ProfileModel(id=head.model_id, domain=domain, version=head.version),
        all_clips=not posted,
        drifted=bool(decisive and decisive.drifted),
        label_clips=bool(chosen),
        advice=_advice(len(recent), before, fitted, domain),
        suggestions=[
            ClipToLabel(prediction=recent[n].row.id, **vars(recent[n].row)) for n in chosen
        ],
        recent_period=_period(recent),
        earlier_period=_period(earlier),
        earlier=before,
        fitted=fitted,
    )


def _periods(
    conn: Connection, model_id: str, domain_id: str | None, since: float | None
) -> tuple[list[_Scored], list[_Scored]]:
    """The recent clips and the earlier ones, the newest first."""

    def newest(limit: int, since: float | None, before: float | None) -> list[PredictionRow]:
        only = Filter(domain_id=domain_id, status=Status.SUCCEEDED, since=since, before=before)
        return [r for r in predictions.page(conn, None, limit, only) if r.model_id == model_id]

    if since is not None:
        recent, earlier = newest(MOST_CLIPS, since, None), newest(MOST_CLIPS, None, since)
    else:
        rows = newest(RECENT_CLIPS + MOST_CLIPS, None, None)
        count = min(RECENT_CLIPS, len(rows) // 2 if len(rows) >= 2 * LEAST_CLIPS else len(rows))
        recent, earlier = rows[:count], rows[count:]
    return _independent(recent), _independent(earlier)


def _independent(rows: list[PredictionRow]) -> list[_Scored]:
    """Each file once, and the newest clip of each person, whether or not it names them."""
    found, subjects, files = [], set(), set()
    for row in rows:
        if row.subject not in subjects and row.sha256 not in files and (seen := _observed(row)):
            found.append(_Scored(row, seen))
            subjects.add(row.subject or "")
            files.add(row.sha256)
    alike = repeats([each.observation for each in found])
    return [
        each for each, repeat in zip(found, alike, strict=True) if each.row.subject or not repeat
    ]


def _observed(row: PredictionRow) -> Observation | None:
    """None for a domain's prediction from before release 0.3, which has no base scores."""
    result = row.result or {}
    scores = result.get("base_scores")
    if scores is None and row.version is None:
        scores = [result["traits"][trait]["score"] for trait in TRAITS]
    codes = [warning["code"] for warning in result.get("warnings", ())]
    return scores and Observation(scores, result.get("embedding"), result.get("language"), codes)


def _fitted_on(conn: Connection, head: HeadId) -> Sample | None:
    if head.domain_id is None or head.version is None:
        inputs = fleet.training_population(conn, head.model_id)
        count = models.get(conn, head.model_id).manifest.clips["train"]
        return Sample.of_population(inputs, count) if inputs else None
    snapshot = snapshots.get(conn, stored_versions.snapshot_of(conn, head.domain_id, head.version))
    readings = clips.read_by(conn, snapshot.clip_ids, head.model_id).values()
    found = [Features.from_json(reading.features) for reading in readings if reading.features]
    seen = [Observation(features.scores, features.embedding) for features in found]
    seen = list(compress(seen, ~repeats(seen)))
    return Sample.of(seen, described=False) if len(seen) > 2 else None


def _period(scored: list[_Scored]) -> Period:
    times = [each.row.created_at for each in scored]
    ends = {"start": min(times, default=None), "end": max(times, default=None)}
    return Period.model_validate({"clips": len(scored), **ends})


def _advice(
    count: int, earlier: DriftComparison | None, fitted: DriftComparison | None, domain: str | None
) -> str:
    if count < LEAST_CLIPS:
        return f"It takes recent clips of {LEAST_CLIPS} people to tell, and there are {count}."
    origin = f"those that the {'version' if domain else 'model'} was fitted on"
    remedy = f"add them to the domain {domain!r}" if domain else "register them as a domain"
    remedy = f"so label the suggested ones and {remedy}."
    if earlier and earlier.drifted:
        return f"Recent clips differ from earlier ones in {_differences(earlier)}, {remedy}"
    if fitted and fitted.drifted:
        steady = "are like earlier ones, but " if earlier else ""
        return f"Recent clips {steady}differ from {origin} in {_differences(fitted)}, {remedy}"
    references = {"earlier ones": earlier, origin: fitted}
    alike = " and ".join(name for name, compared in references.items() if compared)
    if not alike:
        return "There is nothing yet to compare recent clips with."
    return f"Recent clips are like {alike}, so there is no need to label more."


def _differences(found: DriftComparison) -> str:
    parts = {
        "their scores": any(shift.drifted for shift in found.scores.values()),
        "how they look or sound": found.embedding and found.embedding.drifted,
        "their languages": any(shift.drifted for shift in found.languages),
        "their warnings": any(shift.drifted for shift in found.warnings),
    }
    *others, last = [name for name, drifted in parts.items() if drifted]
    return f"{', '.join(others)} and {last}" if others else last
