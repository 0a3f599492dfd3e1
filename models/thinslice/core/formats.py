"""The format number on the heads, features and profile clips that callers store."""

from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, PlainSerializer, PlainValidator

from thinslice.core.errors import SetupError
from thinslice.core.traits import Floats

# Adding a field that has a default needs no new format, since earlier data can still be read.
FORMAT = 1

Array = Annotated[
    Floats,
    PlainValidator(lambda values: np.asarray(values, dtype=float)),
    PlainSerializer(np.ndarray.tolist),
]


class Stored(BaseModel):
    """Something that is kept as JSON, and read again by a later release."""

    noun: ClassVar[str]  # what an error message calls it

    format: int = FORMAT

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        check_format(data, cls.noun)
        return cls.model_validate(data)


def check_format(data: dict[str, Any], what: str) -> None:
    if data.get("format") != FORMAT:
        raise SetupError(
            "format_mismatch",
            f"This {what} was stored in format {data.get('format')}, and this release reads "
            f"format {FORMAT}. Use the release that stored it.",
        )


def check_model(expected: str, found: str, what: str) -> None:
    if found != expected:
        raise SetupError(
            "model_mismatch",
            f"{what} was read by model {found}, not {expected}. "
            "Read the domain's clips with the model in use, and adapt again.",
        )
