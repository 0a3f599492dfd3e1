from collections.abc import Collection, Mapping
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from thinslice.core.errors import WarningCode
from thinslice.core.head import TraitScore
from thinslice.profiles import EXCLUSIONS, Exclusion
from thinslice_app.domains.schemas import TraitValues
from thinslice_app.infra.codes import WARNINGS, described
from thinslice_app.infra.names import DomainName, SubjectId, Text, VersionNumber
from thinslice_app.infra.paging import Page
from thinslice_app.infra.problems import ProblemDetails
from thinslice_app.infra.sources import Address
from thinslice_app.jobs.schemas import WaitingReason
from thinslice_app.predictions.measures import Measures
from thinslice_app.store.jobs import Status
from thinslice_app.store.predictions import ProfileChoice

DECIMALS = 4
MAX_BATCH = 1000
PROFILE_REASONS = {
    "shows_subject": "The clip shows one living person, who is taken to be the subject.",
    "always": "The request asked for the clip to count.",
    "never": "The request asked for the clip to stay out.",
    "no_subject": "The request named no subject.",
    **{str(code): message for code, message in EXCLUSIONS.items()},
}
SPEAKER_REASONS = {
    "only_face": "No other face was seen.",
    "living_face": "The other faces are still pictures.",
    "lips_match": "This face's mouth moves with the sound.",
    "speaks_longest": "Several people speak, and this one for longest.",
    "largest_face": "It could not be told who speaks, so the largest face was followed.",
}

Box = Annotated[
    list[float],
    Field(
        min_length=4,
        max_length=4,
        description="Left, top, right and bottom, as shares of the upright frame.",
    ),
]


class Include(StrEnum):
    ALIGNMENT = "alignment"
    CONTRIBUTIONS = "contributions"
    EMBEDDING = "embedding"
    MEASURES = "measures"
    SEGMENTS = "segments"


class PredictionFields(BaseModel):
    domain: DomainName | None = Field(
        default=None, description="Score with this domain's active version."
    )
    version: VersionNumber | None = Field(
        default=None, description="Score with this version of it instead."
    )
    subject: SubjectId | None = Field(default=None, description="The person whom the clip shows.")
    reference: Text | None = Field(default=None, description="Your own id for the video.")
    profile: ProfileChoice = ProfileChoice.AUTO
    allow_erased: bool | None = Field(
        default=None,
        description="Whether to score a person who was erased. By default a single request does, "
        "and an item of a batch follows its batch.",
    )

    @field_validator("version")
    @classmethod
    def _needs_a_domain(cls, version: int | None, info: ValidationInfo) -> int | None:
        if version and not info.data.get("domain"):
            raise ValueError("name the `domain` whose version this is")
        return version


class SourceRequest(PredictionFields):
    model_config = ConfigDict(extra="forbid")

    source: Address = Field(
        description="An `s3://`, `file://` or `https://` address in an allowed folder."
    )


class BatchItem(SourceRequest):
    idempotency_key: str | None = Field(
        default=None, max_length=255, description="As the header of a single request."
    )


class Batch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    items: list[BatchItem] = Field(min_length=1, max_length=MAX_BATCH)
    allow_erased: bool = Field(
        default=False,
        description="Score clips of people who were erased. Without it they get `subject_erased`.",
    )


class Trait(BaseModel):
    score: float = Field(description="From 0 to 1.")
    low: float = Field(description="The lower end of a 90% interval.")
    high: float
    percentile: int = Field(
        description="Of `score`, among the labels of the training clips or of the domain's."
    )
    percentile_low: int = Field(description="The percentile of `low`.")
    percentile_high: int
    score_percentile: int | None = Field(
        default=None,
        description="Of `score`, among the same clips' scores, which vary less than labels. "
        "Null in results from before release 0.3, whose `percentile` means this.",
    )


class Traits(BaseModel):
    """The Big Five, and under their own names any further traits that the domain has learned."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Trait] = Field(init=False)

    openness: Trait
    conscientiousness: Trait
    extraversion: Trait
    agreeableness: Trait
    neuroticism: Trait = Field(description="High means more neurotic.")

    @classmethod
    def of(cls, scores: Mapping[str, TraitScore]) -> Self:
        return cls.model_validate(
            {
                trait: {name: round(value, DECIMALS) for name, value in vars(score).items()}
                for trait, score in scores.items()
            }
        )


class Modality(BaseModel):
    used: bool


class Modalities(BaseModel):
    face: Modality
    scene: Modality
    voice: Modality
    words: Modality


class Contributions(BaseModel):
    """The base model's scores minus its scores without each modality. Null for an unused one."""

    face: TraitValues | None = None
    scene: TraitValues | None = None
    voice: TraitValues | None = None
    words: TraitValues | None = None


class Notice(BaseModel):
    code: WarningCode = Field(json_schema_extra=described(WARNINGS))
    message: str


class ProfileReason(BaseModel):
    """Why a clip counts toward its subject's profile, or stays out."""

    code: Literal["shows_subject", "always", "never", "no_subject", Exclusion] = Field(
        json_schema_extra=described(PROFILE_REASONS)
    )
    message: str

    @property
    def counts(self) -> bool:
        return self.code in ("shows_subject", "always")


class Turn(BaseModel):
    start: float = Field(description="Seconds on the picture's timeline.")
    end: float


class OtherTurn(Turn):
    on_screen: bool = Field(description="Whether its speaker is one of the other faces.")


class Speaker(BaseModel):
    """Whose face was followed and why, and who speaks when. `alignment` has their boxes."""

    reason: str = Field(json_schema_extra=described(SPEAKER_REASONS))
    faces: int = Field(description="How many people were seen, alive or in pictures.")
    living_faces: int
    turns: list[Turn] | None = Field(
        default=None,
        description="When this person speaks. Null in results from before release 0.3.",
    )
    other_turns: list[OtherTurn] | None = Field(
        default=None, description="When others speak. That speech was left out."
    )
    sound_delay: float | None = Field(
        default=None,
        description="Seconds by which the sound is later than the lips; negative if it is earlier. "
        "All times have been corrected for it. It is 0 unless the sound is plainly out of step.",
    )


class Segment(BaseModel):
    """One window of the clip, scored alone."""

    start: float = Field(description="Seconds on the picture's timeline.")
    end: float
    traits: Traits
    modalities: Modalities


class Word(BaseModel):
    text: str
    start: float = Field(description="Seconds on the picture's timeline.")
    end: float
    box: Box | None


class FaceSighting(BaseModel):
    time: float
    box: Box


class Alignment(BaseModel):
    words: list[Word] = Field(description="The scored person's words, and nobody else's.")
    faces: list[FaceSighting] = Field(description="Where the followed face was seen.")


class ModelUsed(BaseModel):
    """What gave the scores. Until there are any, only what the request named is set."""

    id: str | None = None
    domain: str | None = None
    version: int | None = Field(default=None, description="The domain's version.")
    device: str | None = None
    runtime: str | None = None


class Prediction(BaseModel):
    id: str
    status: Status
    subject: str | None
    reference: str | None = None
    filename: str
    sha256: str | None = Field(
        default=None, description="Of the video's file. Null until a source has been read."
    )
    model: ModelUsed
    release: str | None = Field(
        default=None, description="The release of thinslice that scored it, from 0.3 on."
    )
    traits: Traits | None = None
    modalities: Modalities | None = None
    warnings: list[Notice] = []
    language: str | None = Field(default=None, description="The ISO 639-1 code of the speech.")
    speaker: Speaker | None = Field(default=None, description="Null if no face was followed.")
    in_profile: bool | None = Field(
        default=None,
        description="Whether it counts toward its subject's profile. Null until it is scored.",
    )
    profile_reason: ProfileReason | None = None
    waiting_reason: WaitingReason = None
    error: ProblemDetails | None = None
    duration: float | None = Field(default=None, description="The video's length in seconds.")
    timings: dict[str, float] = Field(
        default={}, description="Seconds in each stage. Stages overlap."
    )
    contributions: Contributions | None = Field(
        default=None, description="With `include=contributions`."
    )
    alignment: Alignment | None = Field(
        default=None, description="With `include=alignment`, until it expires."
    )
    segments: list[Segment] | None = Field(default=None, description="With `include=segments`.")
    embedding: list[float] | None = Field(
        default=None,
        description="With `include=embedding`, if it was kept: the base model's vector for the "
        "clip. It reveals how the person looks and sounds.",
    )
    measures: list[Measures] | None = Field(default=None, description="With `include=measures`.")
    created_at: datetime
    finished_at: datetime | None

    @classmethod
    def of(cls, record: Mapping[str, Any], include: Collection[Include]) -> Self:
        """From a stored row's fields, with the output of `result_of` as its `result`."""
        result = dict(record.get("result") or {})
        model = {"id": record["model_id"]} | {key: record.get(key) for key in ("domain", "version")}
        fields = {**record, **result, "model": model | result.get("model", {})}
        return cls.model_validate(fields | dict.fromkeys(set(Include) - set(include)))


class PredictionPage(Page):
    items: list[Prediction]


class BatchOutcome(BaseModel):
    """Either the prediction, or why this item was refused."""

    prediction: Prediction | None
    error: ProblemDetails | None


class BatchResult(BaseModel):
    items: list[BatchOutcome] = Field(description="In the order sent.")


class PredictionEvent(BaseModel):
    type: Literal["prediction.succeeded", "prediction.failed", "prediction.canceled"]
    timestamp: datetime
    data: Prediction
