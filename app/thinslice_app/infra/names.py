"""What users may call a domain, a subject or a file."""

import unicodedata
from functools import partial
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints, TypeAdapter, WithJsonSchema

from thinslice.core.subjects import subject_id

NO_CONTROLS = r"^[^\x00-\x1f\x7f]+$"


def base_name(path: str) -> str:
    """A file's name as it is shown and matched to labels."""
    name = unicodedata.normalize("NFC", path).replace("\\", "/").rpartition("/")[2]
    return "".join(c for c in name if unicodedata.category(c) != "Cc")[-255:]


DomainName = Annotated[
    str, StringConstraints(max_length=64, pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")
]
VersionNumber = Annotated[int, Field(ge=1, le=1_000_000_000)]
Text = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=NO_CONTROLS)]
SearchText = Annotated[Text, AfterValidator(partial(unicodedata.normalize, "NFC"))]
SubjectId = Annotated[
    str, AfterValidator(subject_id), WithJsonSchema(TypeAdapter(Text).json_schema())
]
