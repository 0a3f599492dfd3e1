"""Example requests and replies. The numbers are made up."""

from typing import Any

from pydantic import BaseModel

from thinslice.core.traits import MODALITIES, TRAITS
from thinslice_app.api.schemas import KeyRights, Readiness
from thinslice_app.feed.schemas import ChangePage
from thinslice_app.jobs.schemas import Deletion, Job
from thinslice_app.predictions.schemas import (
    PROFILE_REASONS,
    BatchResult,
    Prediction,
    PredictionPage,
)
from thinslice_app.subjects.schemas import LookupResult, Subject, SubjectPage

ID = "06653a1c2f4e80d1b7a94c3e5f60728a"
UID = "u9f2c41d07be84a36c5d1e0f8a7b36254"
MODEL = "default-3f9a1c07b2e4"
CREATED, FINISHED = "2027-01-04T09:30:00Z", "2027-01-04T09:30:01.250000Z"
SCORES = {
    trait: {
        "score": score,
        "low": round(score - 0.17, 2),
        "high": round(score + 0.17, 2),
        "percentile": percentile,
        "percentile_low": percentile // 8,
        "percentile_high": 90 + percentile // 8,
        "score_percentile": round(50 + 1.4 * (percentile - 50)),
    }
    for trait, score, percentile in zip(
        TRAITS, (0.63, 0.58, 0.55, 0.6, 0.41), (73, 69, 76, 72, 25), strict=True
    )
}
PREDICTION = {
    "id": ID,
    "status": "succeeded",
    "subject": "user-17",
    "reference": "video-4021",
    "filename": "clip.mp4",
    "model": {"id": MODEL, "domain": None, "version": None, "device": "cpu", "runtime": "onnx"},
    "release": "0.3.0",
    "traits": SCORES,
    "modalities": {name: {"used": True} for name in MODALITIES},
    "warnings": [],
    "language": "en",
    "speaker": {"reason": "only_face", "faces": 1, "living_faces": 1},
    "in_profile": True,
    "profile_reason": {"code": "shows_subject", "message": PROFILE_REASONS["shows_subject"]},
    "error": None,
    "duration": 15.3,
    "timings": {"total": 1.2},
    "created_at": CREATED,
    "finished_at": FINISHED,
}
QUEUED = {
    **{name: PREDICTION[name] for name in ("id", "subject", "reference", "filename", "created_at")},
    "status": "queued",
    "model": {},
    "finished_at": None,
}
REFUSAL = {
    "title": "Not Found",
    "status": 404,
    "code": "unknown_domain",
    "detail": "There is no domain 'cooking'. GET /v1/domains lists them.",
}
SUBJECT = {
    "id": "user-17",
    "uid": UID,
    "model": {"id": MODEL, "domain": "cooking", "version": 2},
    "current": True,
    "clips": 11,
    "other_model_clips": 0,
    "estimated_clips": 0,
    "traits": SCORES,
    "vector": [0.31, 0.08, 0.62, 0.19, -0.44],
    "updated_at": FINISHED,
    "release": "0.3.0",
    "runtime": "onnx",
}
CHANGE = {
    "id": "5812-6653a1c3f1d20",
    "type": "subject.updated",
    "created_at": FINISHED,
    "subject": "user-17",
    "uid": UID,
    **dict.fromkeys(("domain", "version", "model")),
}
JOB = {
    "id": ID,
    "kind": "domain",
    "status": "running",
    "reason": "requested",
    "progress": 0.39,
    "stage": "encoding",
    "clips_done": 12,
    "clips_total": 30,
    "domain": "cooking",
    "created_at": CREATED,
    **dict.fromkeys(("version", "error", "finished_at")),
}

SOURCE = {"source": "s3://videos/4021.mp4", "subject": "user-17", "reference": "video-4021"}
# The JSON body of each operation that takes one.
REQUESTS = {
    "create_prediction": SOURCE,
    "create_predictions": {"items": [SOURCE]},
    "set_active_version": {"version": 1},
    "look_up_erasures": {"subjects": ["user-17"]},
    "look_up_subjects": {"ids": ["user-17", "user-18"]},
    "set_active_model": {"id": MODEL},
}

EXAMPLES: dict[type[BaseModel], Any] = {
    Prediction: PREDICTION,
    PredictionPage: {"items": [PREDICTION], "next_cursor": None},
    BatchResult: {
        "items": [{"prediction": QUEUED, "error": None}, {"prediction": None, "error": REFUSAL}]
    },
    Subject: SUBJECT,
    SubjectPage: {"items": [SUBJECT], "unavailable": 0, "next_cursor": "dXNlci0xNw=="},
    LookupResult: {"items": [SUBJECT], "missing": ["user-18"], "unavailable": 0},
    ChangePage: {"items": [CHANGE], "next_cursor": CHANGE["id"], "has_more": False},
    Job: JOB,
    Deletion: {"id": ID, "status": "pending"},
    Readiness: {
        "model": MODEL,
        "device": "cpu",
        "runtime": "onnx",
        "workers": 1,
        "key_required": True,
    },
    KeyRights: {"fingerprint": "5b1e09c47a2d", "scopes": ["predict", "read"]},
}
