"""A subject as one row of a table."""

from typing import Any

from thinslice.core.traits import TRAITS
from thinslice_app.predictions.export import TRAIT_COLUMNS, flat_traits
from thinslice_app.subjects.schemas import Subject

VECTOR_COLUMNS = [f"vector_{trait}" for trait in TRAITS]
COLUMNS = (
    *("id", "model", "domain", "version", "current", "clips", "updated_at", *TRAIT_COLUMNS),
    *("uid", "other_model_clips", "estimated_clips", *VECTOR_COLUMNS, "release", "runtime"),
)


def flat(subject: Subject) -> dict[str, Any]:
    model = subject.model
    return {
        **vars(subject),
        **flat_traits(subject.traits),
        **dict(zip(VECTOR_COLUMNS, subject.vector, strict=True)),
        "model": model.id,
        "domain": model.domain,
        "version": model.version,
    }
