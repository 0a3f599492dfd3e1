"""Every code that a reply can carry, for the OpenAPI document."""

from collections.abc import Mapping
from typing import Any

ERRORS = {
    400: {
        "malformed_body": "The body is cut short, or is not a valid form.",
        "bad_request": "The request can't be parsed.",
    },
    401: {"unauthorized": "None of the service's API keys was presented."},
    403: {
        "insufficient_scope": "The key lacks a scope that the request needs.",
        "foreign_host": "With no API key, the service answers only as localhost.",
        "foreign_origin": "With no API key, the service answers only its own page.",
        "source_not_allowed": "The source, or where it leads, is outside the allowed folders.",
    },
    404: {
        "unknown_prediction": "No prediction has this id.",
        "unknown_job": "No job has this id.",
        "unknown_domain": "No domain has this name.",
        "unknown_version": "The domain has no such version.",
        "unknown_clip": "The version has no clip with this file name.",
        "unknown_model": "No worker has been started with this model.",
        "unknown_subject": "The subject has no profile, or nothing to erase.",
        "unknown_deletion": "No deletion of the last week has this id.",
        "unknown_webhook": "No webhook endpoint has this id.",
        "not_found": "No route has this path.",
    },
    405: {"method_not_allowed": "The path doesn't take this method."},
    408: {"upload_stalled": "The upload stalled, or came too slowly."},
    409: {
        "domain_exists": "A domain has this name already.",
        "domain_not_ready": "The domain has no version to score or give profiles with.",
        "profile_unavailable": "The person has no profile on the model that was asked for.",
        "version_outdated": "The version was fitted on another base model.",
        "job_finished": "The job can't be canceled, as it has ended.",
        "prediction_canceled": "The prediction was canceled while the request waited.",
        "prediction_deleted": "The prediction was deleted while the request waited.",
    },
    410: {
        "cursor_expired": "The change feed no longer reaches back to this cursor.",
        "subject_erased": "The person was erased, and the request would bring them back.",
    },
    412: {"domain_changed": "The domain has changed since its `etag` was read."},
    413: {
        "file_too_large": "A file has more bytes than the limit.",
        "too_long": "The video is longer than the limit.",
        "too_many_pixels": "The video's frames are larger than the limit.",
        "too_many_clips": "The domain would hold more clips than the limit.",
        "labels_too_large": "The label table unpacks to more than the limit.",
        "archive_too_large": "The archive holds more, or larger, files than the limits.",
        "body_too_large": "The JSON body, or the text of a form, is over the limit.",
    },
    415: {"unsupported_media_type": "The body has a type that the request doesn't take."},
    422: {
        "invalid_request": "A parameter or field is unknown, missing or wrong. See `errors`.",
        "idempotency_key_reused": "The idempotency key was used for another request.",
        "source_missing": "There is no file at the source's address.",
        "source_denied": "The source refuses to be read, as when its signature has expired.",
        "empty_file": "The file has no bytes.",
        "not_a_video": "The file is in no known format, or is a still image.",
        "no_video_track": "The file holds only sound.",
        "unsupported_format": "The file is a playlist, or in a format that isn't read.",
        "truncated": "The file ends before its declared size or length.",
        "undecodable": "The codec is unknown, or the file is encrypted or damaged throughout.",
        "decoder_failed": "The decoder crashed or stalled on this file at every try.",
        "nobody_there": "The video holds neither a face nor speech.",
        "video_missing": "The video was removed from the service's storage.",
        "worker_lost": "A worker stopped or overran its deadline on this job at every try.",
        "invalid_labels": "The labels can't be used. See `errors`.",
        "invalid_columns": "`columns` is not a mapping of the table's headings.",
        "invalid_traits": "A name in `traits` can't be used, or there are too many.",
        "invalid_archive": "The archive is damaged, or is not one that an export gave.",
        "invalid_scale": "`scale` names no scale, or is needed. See `errors`.",
        "invalid_method": "The method is unknown, or needs labels that the clips lack.",
        "too_few_clips": "A domain needs more usable clips.",
        "duplicate_video": "Two videos have the same name.",
        "unknown_source": "`sources` names a domain that doesn't exist.",
        "unlabelled_source": "`sources` names a domain that has no labels.",
    },
    429: {"queue_full": "The key's share of the queue is full."},
    500: {"internal_error": "The server failed unexpectedly."},
    503: {
        "not_ready": "No worker can score at the moment.",
        "database_unavailable": "The database can't be reached.",
        "storage_unavailable": "The video storage can't be used.",
        "source_unavailable": "The source stayed out of reach for as long as a job waits.",
    },
    507: {"disk_full": "The server's disk is full."},
}
ERROR_MEANINGS = {
    code: f"{status}: {meaning}"
    for status, codes in ERRORS.items()
    for code, meaning in codes.items()
}
WARNINGS = {
    "no_face": "No face was found.",
    "few_faces": "The face was found in only a few frames.",
    "multiple_faces": "More than one face was seen.",
    "multiple_speakers": "Several people speak, and the one who speaks longest was scored.",
    "other_voice": "Some or all of the speech is not the face's, and was left out.",
    "speaker_unsure": "It could not be told which face is speaking.",
    "still_picture": "The face is a photo, a drawing or a slideshow.",
    "no_speech": "No speech was heard.",
    "little_speech": "Only a few seconds of speech were heard.",
    "not_english": "The speech is not English, on which alone accuracy was measured.",
    "short_clip": "The clip lasts only a few seconds.",
    "damaged_video": "Parts of the picture could not be decoded.",
    "trait_not_learned": "A trait of your own is so far scored no better than by a constant.",
}


def described(meanings: Mapping[str, str]) -> dict[str, Any]:
    """The part of a JSON schema that lists a field's values, each with its meaning."""
    return {"enum": list(meanings), "x-enumDescriptions": dict(meanings)}
