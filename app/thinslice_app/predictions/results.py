"""What a reading becomes in a reply."""

from dataclasses import asdict, replace
from typing import Any

from thinslice.core.errors import Notice
from thinslice.core.head import Head
from thinslice.core.reading import Reading
from thinslice.core.traits import TRAITS, Floats
from thinslice.profiles import exclusion
from thinslice_app.infra.release import RELEASE
from thinslice_app.predictions.schemas import (
    DECIMALS,
    PROFILE_REASONS,
    Alignment,
    ProfileReason,
    Traits,
)
from thinslice_app.store.predictions import ProfileChoice


def rounded_embedding(embedding: Floats | None) -> list[float] | None:
    return None if embedding is None else embedding.astype(float).round(DECIMALS + 1).tolist()


def _scored(reading: Reading, head: Head) -> dict[str, Any]:
    return {
        "traits": Traits.of(head.apply(reading)).model_dump(),
        "modalities": {name: {"used": bool(used)} for name, used in reading.used.items()},
    }


def _not_learned(head: Head) -> list[Notice]:
    message = (
        f"The scores for {', '.join(head.unlearned)} did no better than one score for everyone. "
        "Don't rely on them until more clips are labelled."
    )
    return [Notice("trait_not_learned", message)] if head.unlearned else []


def result_of(
    reading: Reading, head: Head, device: str, runtime: str, *, keep_embedding: bool = True
) -> dict[str, Any]:
    """The fields of a `Prediction` that scoring supplies, as JSON."""
    segments = []
    for segment in reading.segments:
        window = vars(segment).copy()
        span = {end: round(float(window.pop(end)), 3) for end in ("start", "end")}
        segments.append(span | _scored(replace(reading, **window), head))
    return _scored(reading, head) | {
        "model": {"device": device, "runtime": runtime},
        "release": RELEASE,
        "warnings": [asdict(notice) for notice in (*reading.warnings, *_not_learned(head))],
        "language": reading.language,
        "speaker": asdict(reading.speaker) if reading.speaker else None,
        "duration": round(float(reading.duration), 3),
        "timings": {stage: round(float(s), DECIMALS) for stage, s in reading.seconds.items()},
        "contributions": {
            name: {t: round(float(v), DECIMALS) for t, v in zip(TRAITS, values, strict=True)}
            for name, values in reading.contributions.items()
        },
        "segments": segments,
        "embedding": rounded_embedding(reading.embedding if keep_embedding else None),
        "base_scores": [round(float(score), DECIMALS) for score in reading.scores],  # for drift
        "measures": [
            {"start": round(each.start, 3), "end": round(each.end, 3), **each.values}
            for each in reading.measures
        ],
    }


def alignment_of(reading: Reading) -> Alignment:
    words, faces = map(asdict, reading.words), map(asdict, reading.faces)
    return Alignment.model_validate({"words": words, "faces": faces})


def profile_reason(reading: Reading, subject: str | None, choice: ProfileChoice) -> ProfileReason:
    code: str = choice.value
    if not subject:
        code = "no_subject"
    elif choice == ProfileChoice.AUTO:
        code = exclusion(reading) or "shows_subject"
    return ProfileReason.model_validate({"code": code, "message": PROFILE_REASONS[code]})
