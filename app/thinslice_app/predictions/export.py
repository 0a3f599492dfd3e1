"""A prediction as one row of a table."""

from typing import Any

from thinslice.core.traits import TRAITS
from thinslice_app.predictions.schemas import Prediction, Traits

PARTS = {"score": "", "low": "_low", "high": "_high", "percentile": "_percentile"}
TRAIT_COLUMNS = {trait + end: (trait, part) for trait in TRAITS for part, end in PARTS.items()}
COLUMNS = (
    *("id", "reference", "subject", "filename", "status", "model", "domain", "version"),
    *TRAIT_COLUMNS,
    *("language", "duration", "warnings", "in_profile", "profile_reason", "error", "error_detail"),
    *("created_at", "finished_at"),
)


def flat_traits(traits: Traits | None) -> dict[str, Any]:
    return {
        column: traits and getattr(getattr(traits, trait), part)
        for column, (trait, part) in TRAIT_COLUMNS.items()
    }


def flat(prediction: Prediction) -> dict[str, Any]:
    """A plain value, or None, for each of `COLUMNS`, and the embedding."""
    model, reason, error = prediction.model, prediction.profile_reason, prediction.error
    values = vars(prediction) | flat_traits(prediction.traits)
    values |= {
        "model": model.id,
        "domain": model.domain,
        "version": model.version,
        "warnings": " ".join(notice.code for notice in prediction.warnings),
        "profile_reason": reason and reason.code,
        "error": error and error.code,
        "error_detail": error and error.detail,
    }
    return {column: values[column] for column in (*COLUMNS, "embedding")}
