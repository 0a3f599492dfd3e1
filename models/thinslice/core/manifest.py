"""`model.json`: everything about a trained model but its weights."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from thinslice.core.recipes import Recipe

FORMAT = 3
READABLE = (1, 2, 3)
FIRST_IMPRESSIONS = "first-impressions-v2"


class Calibration(BaseModel):
    """What the training clips were like. The innermost lists have the Big Five."""

    model_config = ConfigDict(frozen=True)

    half_widths: dict[str, list[float]]  # of the 90% interval, by pattern of modalities
    shared_error: list[float]  # the share of error variance that one person's clips have in common
    mean_labels: list[float]  # also for the model's own traits, after the Big Five
    quantiles: list[list[float]]  # percentiles 0 to 100 of the cross-validated scores
    score_covariance: list[list[float]] | None = None  # of those scores; format 1 has none
    # Formats 1 and 2 have neither of these.
    label_quantiles: list[list[float]] | None = None  # percentiles 0 to 100 of the labels
    # Each perceived gender's mean head input (see `core.head.design`), less the commonest one's.
    gender_gaps: list[list[float]] = []


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    id: str
    label_set: str  # the training labels' name; models that share it score on the same scale
    preprocessing: int
    recipe: Recipe
    widths: dict[str, int]  # of each stream's vectors
    weights_sha256: str
    clips: dict[str, int]  # how many of each split were fitted or calibrated on
    terms: str
    credit: str
    seed: int
    signature: dict[str, list[float]]  # each encoder's output for a fixed input
    whole_videos: bool  # false if any training row was stills
    calibration: Calibration
    cross_validated_groups: dict[str, Any] = {}
    # Formats 1 and 2 have none of these.
    trait_people: dict[str, int] = {}  # how many people's labels each trait was fitted on
    release: str | None = None  # that trained it
    runtime: str | None = None  # that made its features
    head: dict[str, Any] | None = None  # the stored head that gives its own traits, if it has any

    @property
    def vector(self) -> Literal["neutral", "unaudited"]:
        """Whether profiles' vectors are made neutral to perceived gender."""
        return "neutral" if self.calibration.gender_gaps else "unaudited"

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, data: Any) -> Any:
        """Format 1 has no `label_set`, so it is found from the credit."""
        if isinstance(data, dict) and data.get("format") == 1 and "label_set" not in data:
            chalearn = str(data.get("credit")).startswith("First Impressions V2, by ChaLearn")
            return {**data, "label_set": FIRST_IMPRESSIONS if chalearn else data.get("id")}
        return data
