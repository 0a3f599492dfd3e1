"""The one rule for a subject's id, whether it comes in a request, a URL, a table or a manifest."""

import re
import unicodedata

MAX_LENGTH = 200
PADDING = re.compile(r"^[\s\ufeff\u200b]+|[\s\ufeff\u200b]+$")
CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")  # with surrogates, which JSON can escape


def subject_id(text: str) -> str:
    """The id in Unicode's composed form, without white space around it. Case is kept.

    Raises ValueError, with the cause, for text that can't be an id.
    """
    subject = PADDING.sub("", unicodedata.normalize("NFC", text[: 10 * MAX_LENGTH]))
    if not 0 < len(subject) <= MAX_LENGTH or len(text) > 10 * MAX_LENGTH:
        raise ValueError(f"a subject has 1 to {MAX_LENGTH} characters besides any padding")
    if CONTROL.search(subject):
        raise ValueError("a subject can't hold a line break or another control character")
    if subject in (".", ".."):
        raise ValueError("a subject can't be `.` or `..`, as clients drop those from a URL")
    return subject


def stored_id(text: str) -> str:
    """The id to look for. One that only an earlier release accepted is stored as it was given."""
    try:
        return subject_id(text)
    except ValueError:
        return text
