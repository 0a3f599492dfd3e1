import unicodedata
from datetime import datetime
from enum import StrEnum
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from thinslice.adaptation import METHODS, Report, SuggestedPair
from thinslice.core.agreement import Agreement
from thinslice.labels import TableLayout
from thinslice_app.infra.names import DomainName, Text, VersionNumber
from thinslice_app.infra.paging import Page
from thinslice_app.infra.problems import Fault
from thinslice_app.infra.sources import Address
from thinslice_app.jobs.schemas import Job
from thinslice_app.store.jobs import Reason

# Uploads' names are kept in Unicode's composed form.
FileName = Annotated[str, AfterValidator(partial(unicodedata.normalize, "NFC"))]


def _listed(value: Any) -> Any:
    """A form's field that may be repeated."""
    return [value] if isinstance(value, str) else value


def _split(separator: str) -> BeforeValidator:
    """A form's field that may be repeated, or hold several values."""

    def values(value: Any) -> list[str]:
        parts = (part.strip() for text in _listed(value) for part in text.split(separator))
        return list(filter(None, parts))

    return BeforeValidator(values)


class GivenRating(BaseModel):
    """One entry of `ratings`."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    clip: FileName
    trait: Text
    value: Annotated[float, Field(strict=True, allow_inf_nan=False)] | None = Field(
        description="Null clears the clip's label for this trait."
    )
    rater: Text | Literal[""] | None = None


class LabelFields(BaseModel):
    scale: Text | None = Field(
        default=None, description="The labels' range, such as `1-5`. Else the domain's, or 0-1."
    )
    columns: str | None = Field(
        default=None, description='JSON that maps headings to ours, as `{"Q1_1": "openness"}`.'
    )
    ratings_scale: Text | None = Field(
        default=None,
        description="The range of `ratings`. Else the table's or the domain's, or 0-1.",
    )
    traits: Annotated[list[Text], _split(",")] | None = Field(
        default=None, description="Traits of your own, beside the Big Five: with commas."
    )


class Release(BaseModel):
    activate: bool = Field(default=True, description="False fits a version without activating it.")


class BaseFields(BaseModel):
    base_version: VersionNumber | None = Field(
        default=None, description="The version to build on. Else the active one."
    )
    remove: Annotated[list[FileName], BeforeValidator(_listed)] | None = Field(
        default=None, description="The file name of a clip to leave out. It may be repeated."
    )


class ClipFields(LabelFields, Release):
    source: Annotated[list[Address], _split("\n")] | None = Field(
        default=None, description="Addresses of videos: repeated, or one on each line."
    )
    sources: Annotated[list[DomainName], _split(",")] | None = Field(
        default=None, description="Other labelled domains to learn from: repeated, or with commas."
    )
    method: Text | None = Field(default=None, description=f"One of {', '.join(METHODS)}.")


class DomainFields(ClipFields):
    name: DomainName


class EditFields(ClipFields, BaseFields):
    clear_sources: bool = Field(default=False, description="Stop learning from other domains.")


class ImportFields(Release):
    name: DomainName | None = Field(default=None, description="Else the name that it had.")
    replace: bool = Field(
        default=False, description="If the domain exists, add the archive as its next version."
    )
    allow_erased: bool = Field(
        default=False,
        description="Take in clips of people who were erased. Without it: `subject_erased`.",
    )


class PreviewFields(LabelFields, BaseFields):
    filenames: Annotated[list[FileName], _split("\n")] | None = Field(
        default=None, description="Of the videos to be sent: repeated, or one on each line."
    )
    domain: DomainName | None = Field(default=None, description="Whose clips and scale apply.")


class TraitValues(BaseModel):
    """A domain's own traits follow the Big Five."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float | None]

    openness: float | None
    conscientiousness: float | None
    extraversion: float | None
    agreeableness: float | None
    neuroticism: float | None


class DomainVideo(BaseModel):
    filename: str
    subject: str | None
    labels: TraitValues | None = Field(description="The raters' means, from 0 to 1.")
    raters: int = Field(description="How many gave it a label.")
    comparisons: int = Field(description="How many it is in.")
    split: Literal["test"] | None = Field(description="`test` if it is held out of the fit.")
    set_aside: str | None = Field(description="Why it couldn't be used, if it couldn't.")


class ScoredVideo(DomainVideo):
    base_scores: TraitValues | None = Field(description="The base model's.")
    scores: TraitValues | None = Field(description="This version's, which has seen the labels.")
    error: float | None = Field(description="Its mean error under a fit that left it out.")


class Version(BaseModel):
    version: int
    active: bool
    model_id: str
    usable: bool = Field(description="Whether it was fitted on the current base model.")
    reason: Reason
    refit_of: int | None = Field(description="The version that it repeats on another base model.")
    created_at: datetime
    report: Report


class Contents(BaseModel):
    clips: int
    labelled: int = Field(description="Clips with a rating or a comparison, but for `test` ones.")
    comparisons: int
    traits: list[str] = Field(description="Its own, beside the Big Five.")
    scale: str | None = Field(description="The range on which a correction's labels are read.")
    sources: list[str] = Field(description="The domains that it learns from.")
    method: str


class VersionDetail(Contents, Version):
    """A version with the clips and labels that it was fitted on."""

    videos: list[ScoredVideo]


class DomainState(StrEnum):
    """`ready` takes predictions, and `pending` waits for a job.

    `inactive` waits for one of its versions to be activated, and `failed` for a request.
    """

    READY = "ready"
    PENDING = "pending"
    INACTIVE = "inactive"
    FAILED = "failed"


class DomainSummary(Contents):
    """Its clips, traits, scale, sources and method are those that the next edit builds on."""

    name: str
    state: DomainState
    active_version: int | None
    newest_version: int | None = Field(description="The last one that a request made.")
    job: Job = Field(description="The job that this request started, or else the latest.")
    etag: str = Field(description="Send it as `If-Match` to edit only what you have seen.")
    created_at: datetime


class Domain(DomainSummary):
    """A domain with its versions, and with the clips that the next edit builds on."""

    versions: list[Version] = Field(description="The oldest first.")
    videos: list[DomainVideo]
    used_by: list[str] = Field(description="Domains that would lose versions if it were deleted.")


class EditedDomain(Domain):
    table: TableLayout | None = Field(description="How this request's label table was read.")


class DomainPage(Page):
    items: list[DomainSummary]


class ActiveVersion(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: VersionNumber


class SuggestedClip(BaseModel):
    filename: str
    gain: float = Field(
        description="The share of the remaining uncertainty that its labels should remove, once "
        "those before it are labelled."
    )


class Suggestions(BaseModel):
    version: int
    items: list[SuggestedClip] = Field(description="In the order in which to label them.")
    pairs: list[SuggestedPair] = Field(description="The pairs to compare next, in order.")


class LabelPreview(BaseModel):
    """Labels that would be refused have `problems`, and no `videos`."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    table: TableLayout | None = Field(description="How the table was read, if one was sent.")
    problems: list[Fault] = Field(default=[], description="The `errors` that an edit would get.")
    videos: list[DomainVideo] = Field(default=[], description="As an edit would store them.")
    agreement: Agreement | None = None
    targets: list[str] = Field(description="The values that `columns` may give a heading.")


class AffectedDomain(BaseModel):
    """What an erasure takes from one domain."""

    name: str
    clips: list[str] = Field(description="Their file names. Empty if it only learnt from them.")
    versions: list[int] = Field(description="These are removed, and the active one is refitted.")
    stops: bool = Field(description="Whether too few clips are left, so that it stops answering.")


class DomainEvent(BaseModel):
    type: Literal["domain.succeeded", "domain.failed", "domain.canceled"]
    timestamp: datetime
    data: Job
