"""An example of each reply about domains and models. The numbers are made up."""

from typing import Any

from pydantic import BaseModel

from thinslice.core.traits import TRAITS
from thinslice_app.api.examples import CREATED, FINISHED, JOB, MODEL
from thinslice_app.domains.schemas import (
    Domain,
    DomainPage,
    EditedDomain,
    LabelPreview,
    Suggestions,
    VersionDetail,
)
from thinslice_app.models.schemas import Model, ModelList

TERMS = "CC BY-NC 4.0."


def _traits(*values: float) -> dict[str, float]:
    return dict(zip(TRAITS, values, strict=True))


VIDEOS = [
    {"filename": f"{name}.mp4", "subject": name, "labels": labels, "raters": 3}
    | {"comparisons": 0, "split": None, "set_aside": None}
    for name, labels in (
        ("anna", _traits(0.75, 0.5, 0.83, 0.67, 0.25)),
        ("ben", _traits(0.67, 0.58, 0.5, 0.58, 0.42)),
        ("chen", _traits(0.83, 0.67, 0.75, 0.75, 0.33)),
    )
]
SCORED = {
    "base_scores": _traits(0.63, 0.58, 0.55, 0.6, 0.41),
    "scores": _traits(0.71, 0.58, 0.64, 0.64, 0.36),
    "error": 0.08,
}
REPORT = {
    "model_id": MODEL,
    "terms": TERMS,
    "method": "similarity",
    "adapted": True,
    "summary": "Adapted to 3 labelled clips.",
    "notes": [],
    "clips": {"used": [v["filename"] for v in VIDEOS], "labelled": 3, "people": 3, "set_aside": []},
    "errors": {trait: {"clips": 3, "before": 0.12, "after": 0.08} for trait in TRAITS},
    "similarity": [],
    "shift": None,
    "strength": {},
    "intervals": dict.fromkeys(TRAITS, 0.17),
}
VERSION = {
    "version": 1,
    "active": True,
    "model_id": MODEL,
    "usable": True,
    "reason": "requested",
    "refit_of": None,
    "created_at": FINISHED,
    "report": REPORT,
}
INPUTS = {"clips": 3, "scale": "1-5", "sources": [], "method": "auto"}
INPUTS |= {"labelled": 3, "comparisons": 0, "traits": []}
DOMAIN = {
    "name": "cooking",
    "state": "ready",
    "active_version": 1,
    "newest_version": 1,
    **INPUTS,
    "versions": [VERSION],
    "job": JOB | {"progress": 0.25, "clips_done": 1, "clips_total": 3},
    "videos": VIDEOS,
    "used_by": [],
    "etag": '"5f60728a-3"',
    "created_at": CREATED,
}
TABLE = {
    "header_rows": [1],
    "columns": [{"heading": name, "becomes": name} for name in ("video", "rater", *TRAITS)],
    "scale": "1-5",
    "scale_from": "given",
    "rows": 9,
    "videos": 3,
    "raters": 3,
    "notes": [],
    "problems": [],
}
BASE_MODEL = {
    "id": MODEL,
    "state": "active",
    "serving": True,
    "workers": 2,
    "label_set": "first-impressions-v2",
    "terms": TERMS,
    "domains_pending": [],
    "domains_failed": [],
    "coverage": {"profiles": 4180, "profiles_missing": 0, "clips_missing": 0},
}

DOMAIN_EXAMPLES: dict[type[BaseModel], Any] = {
    Domain: DOMAIN,
    EditedDomain: DOMAIN | {"table": TABLE},
    DomainPage: {"items": [DOMAIN], "next_cursor": None},
    VersionDetail: {**VERSION, **INPUTS, "videos": [{**video, **SCORED} for video in VIDEOS]},
    Suggestions: {
        "version": 1,
        "items": [{"filename": "dara.mp4", "gain": 0.14}],
        "pairs": [{"left": "anna.mp4", "right": "dara.mp4", "trait": "openness"}],
    },
    LabelPreview: {"table": TABLE, "videos": VIDEOS, "agreement": None, "targets": [*TRAITS]},
    Model: BASE_MODEL,
    ModelList: {"items": [BASE_MODEL]},
}
