from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from thinslice.core.manifest import Manifest
from thinslice_app.infra.names import Text

TERMS = "What the model, and each domain adapted from it, is fit for."


class ModelCard(BaseModel):
    """The base model's card. Its other keys are whatever `thinslice evaluate` wrote."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Any]

    id: str
    terms: str = Field(description=TERMS)
    vector: Literal["neutral", "unaudited"] = Field(
        description="`neutral` if profiles' vectors leave out the difference between the perceived "
        "genders. `unaudited` if the model was trained with no such column, so they may reveal it."
    )

    @classmethod
    def of(cls, manifest: Manifest, card: dict[str, Any]) -> "ModelCard":
        about = {"id": manifest.id, "terms": manifest.terms, "vector": manifest.vector}
        return cls.model_validate(card | about)


class ModelState(StrEnum):
    """A `staged` model becomes `active` once every domain has been refitted on it."""

    STAGED = "staged"
    ACTIVE = "active"
    RETIRED = "retired"


class Coverage(BaseModel):
    """How much of the catalogue a model covers. Running the backfills again fills the gaps."""

    profiles: int = Field(description="Subjects who have a profile on this model.")
    profiles_missing: int = Field(
        description="Subjects whose clips were all scored by models with another `label_set`."
    )
    clips_missing: int = Field(description="Counted clips that only other models have scored.")


class Model(BaseModel):
    """A base model that a worker has been started with."""

    id: str
    state: ModelState
    serving: bool = Field(description="Whether it takes new jobs.")
    workers: int = Field(description="How many live workers have it.")
    label_set: str = Field(description="Clips pool in a profile across models that share this.")
    terms: str = Field(description=TERMS)
    domains_pending: list[str] = Field(description="Those that it has yet to be refitted for.")
    domains_failed: list[str] = Field(description="Those whose refit failed or was canceled.")
    coverage: Coverage


class ModelList(BaseModel):
    items: list[Model]


class ActiveModel(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: Text
