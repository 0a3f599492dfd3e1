from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from thinslice_app.domains.schemas import AffectedDomain
from thinslice_app.infra.names import SubjectId, Text
from thinslice_app.infra.paging import Page
from thinslice_app.predictions.heads import HeadChoice, ProfileModel
from thinslice_app.predictions.schemas import Traits

MAX_LOOKUP = 1000
UNAVAILABLE = "have counted clips, but none that counts on this model"

ProfilePart = Literal["embedding"]


class ProfileQuery(HeadChoice):
    include: list[ProfilePart] = Field(default=[], description="Further parts of each profile.")


class Subject(BaseModel):
    """A person's profile over all their counted clips, whichever domain those were posted to."""

    id: str
    uid: str = Field(description="A random id, by which the change feed names an erased person.")
    model: ProfileModel
    current: bool = Field(
        description="Whether that is the active base model and version. It is, unless the request "
        "named another or one was activated during an export."
    )
    clips: int = Field(description="How many different files it pools.")
    other_model_clips: int = Field(
        description="How many of those another base model scored, which has the same `label_set`."
    )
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
    embedding: list[float] | None = Field(
        default=None,
        description="With `include=embedding`: the mean over the clips that kept this base "
        "model's. Unlike `vector`, it reveals how the person looks and sounds.",
    )
    updated_at: datetime = Field(description="When its clips, version or base model last changed.")
    release: str = Field(description="The release of thinslice that made the profile.")
    runtime: str | None = Field(
        description="What ran the encoders for its clips, with spaces between several. Null if "
        "they were all scored before release 0.3."
    )
    others: list[Any] = Field(
        default_factory=list, description="Always empty. Name a `model` to get its profile."
    )


class SubjectPage(Page):
    items: list[Subject]
    unavailable: int = Field(
        description=f"How many subjects this page passes over, who {UNAVAILABLE}."
    )


class FoundSubject(BaseModel):
    id: str
    has_profile: bool
    predictions: int
    domain_clips: int


class FoundSubjectPage(Page):
    items: list[FoundSubject] = Field(description="In the order of their ids.")


class Lookup(ProfileQuery):
    model_config = ConfigDict(extra="forbid")

    ids: list[SubjectId] = Field(max_length=MAX_LOOKUP)


class LookupResult(BaseModel):
    items: list[Subject] = Field(description="In the order asked.")
    missing: list[str] = Field(description="The ids with no profile.")
    unavailable: int = Field(description=f"How many of the missing {UNAVAILABLE}.")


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
