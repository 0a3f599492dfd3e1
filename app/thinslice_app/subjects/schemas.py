from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from thinslice_app.domains.schemas import AffectedDomain
from thinslice_app.infra.names import DomainName, SubjectId, Text
from thinslice_app.infra.paging import Page
from thinslice_app.predictions.schemas import Traits

MAX_LOOKUP = 1000


class ProfileModel(BaseModel):
    """The base model and the domain's version that the profile is given on."""

    id: str
    domain: str | None
    version: int | None


class Profile(BaseModel):
    model: ProfileModel
    current: bool = Field(description="Whether that is the active base model and version.")
    clips: int = Field(description="How many different files it pools.")
    other_model_clips: int = Field(description="How many of those another base model scored.")
    estimated_clips: int = Field(
        description="How many have only an estimate of this version's scores, and wider intervals."
    )
    traits: Traits
    vector: list[float] = Field(
        min_length=5,
        max_length=5,
        description="The scores, centred and whitened for distances and cosines, and shrunk toward "
        "zero where clips are few or thin. Compare only vectors with the same `model`.",
    )
    updated_at: datetime = Field(description="When its clips, version or base model last changed.")


class Subject(Profile):
    """A person's profile over all their counted clips, whichever domain those were posted to."""

    id: str
    uid: str = Field(description="A random id, by which the change feed names an erased person.")
    others: list[Profile] = Field(
        description="Profiles from base models trained on other labels, whose clips don't pool."
    )


class SubjectPage(Page):
    items: list[Subject]


class FoundSubject(BaseModel):
    id: str
    has_profile: bool
    predictions: int
    domain_clips: int


class FoundSubjectPage(Page):
    items: list[FoundSubject] = Field(description="In the order of their ids.")


class Lookup(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[SubjectId] = Field(max_length=MAX_LOOKUP)
    domain: DomainName | None = None


class LookupResult(BaseModel):
    items: list[Subject] = Field(description="In the order asked.")
    missing: list[str] = Field(description="The ids with no profile.")


class ErasuresLookup(BaseModel):
    model_config = ConfigDict(extra="forbid")

    subjects: list[SubjectId] = Field(default=[], max_length=MAX_LOOKUP)
    predictions: list[Text] = Field(
        default=[], max_length=MAX_LOOKUP, description="Ids of predictions that named no subject."
    )


class ErasurePreview(BaseModel):
    """What erasing a person would take, besides their profile."""

    predictions: int = Field(description="With the copies of their files that name nobody.")
    domains: list[AffectedDomain]
    files: list[str] = Field(description="The SHA-256 of each file, to find your own copies by.")


class Erasures(BaseModel):
    """When each was last erased. The others are left out."""

    subjects: dict[str, datetime]
    predictions: dict[str, datetime] = Field(description="Copies of an erased person's files.")
