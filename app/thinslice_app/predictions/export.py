"""A prediction as one row of a table."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any

from thinslice.core.traits import TRAITS
from thinslice_app.predictions.schemas import Prediction, Traits

PARTS = {"score": "", "low": "_low", "high": "_high", "percentile": "_percentile"}


def trait_columns(traits: Iterable[str]) -> list[str]:
    return [trait + end for trait in traits for end in PARTS.values()]


_parts_of, _columns_of = attrgetter(*PARTS), lru_cache(trait_columns)
TRAIT_COLUMNS = trait_columns(TRAITS)
COLUMNS = (
    *("id", "reference", "subject", "filename", "status", "model", "domain", "version"),
    *TRAIT_COLUMNS,
    *("language", "duration", "warnings", "in_profile", "profile_reason", "error", "error_detail"),
    *("created_at", "finished_at", "release", "runtime"),
)


def flat_traits(traits: Traits | None) -> dict[str, Any]:
    """The Big Five's cells, even with no scores, and then those of a domain's own traits."""
    if traits is None:
        return dict.fromkeys(TRAIT_COLUMNS)
    named = dict(iter(traits))
    cells = chain.from_iterable(map(_parts_of, named.values()))
    return dict(zip(_columns_of(tuple(named)), cells, strict=True))


def flat(prediction: Prediction) -> dict[str, Any]:
    """A plain value, or None, for each of `COLUMNS`, the embedding, and any own traits."""
    model, reason, error = prediction.model, prediction.profile_reason, prediction.error
    traits = flat_traits(prediction.traits)
    values = vars(prediction) | {
        "model": model.id,
        "domain": model.domain,
        "version": model.version,
        "runtime": model.runtime,
        "warnings": " ".join(notice.code for notice in prediction.warnings),
        "profile_reason": reason and reason.code,
        "error": error and error.code,
        "error_detail": error and error.detail,
    }
    return {column: values.get(column) for column in (*COLUMNS, "embedding")} | traits
