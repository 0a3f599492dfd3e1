"""The names that users may give to traits of their own."""

import re
import unicodedata
from collections.abc import Iterable

from thinslice.core.errors import InputError
from thinslice.core.traits import TRAITS

MAX_OWN_TRAITS = 20
MAX_LENGTH = 40
# A trait's name becomes a heading, in label tables and in exports, beside these.
OTHER_HEADINGS = {
    *("video", "clip", "file", "filename", "path", "subject", "source", "split", "transcript"),
    *("rater", "trait", "score", "value", "rating", "left", "right", "winner", "ignore"),
    *("id", "uid", "reference", "status", "model", "domain", "version", "current", "clips"),
    *("language", "duration", "warnings", "error", "vector", "embedding", "measures"),
    *("in profile", "profile reason", "error detail", "created at", "updated at", "finished at"),
    *("other model clips", "estimated clips", "emotional stability", "release", "runtime"),
}
DERIVED_HEADING = re.compile(r"^(vector|embedding) | (low|high|percentile)$")


def check_trait_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """The user's own traits, in their order, from a list or from text with commas.

    Repeats and the Big Five are dropped. Raises InputError for a name that can't be used.
    """
    found: dict[str, str] = {}
    for given in names.split(",") if isinstance(names, str) else names or ():
        name = unicodedata.normalize("NFC", given).strip()
        heading = re.sub(r"[ _-]+", " ", name.casefold())
        if not name or heading in TRAITS:
            continue
        if not _is_plain(name):
            raise _invalid(
                f"{name[:60]!r} can't name a trait. Begin with a letter, and use at most "
                f"{MAX_LENGTH} letters, digits, spaces, hyphens and underscores."
            )
        if heading in OTHER_HEADINGS or DERIVED_HEADING.search(heading):
            raise _invalid(f"{name!r} already has a meaning in tables. Choose another name.")
        if found.setdefault(heading, name) != name:
            raise _invalid(f"{found[heading]!r} and {name!r} are too alike. Keep one of them.")
    if len(found) > MAX_OWN_TRAITS:
        raise _invalid(
            f"A domain may have {MAX_OWN_TRAITS} traits beside the Big Five, not {len(found)}."
        )
    return tuple(found.values())


def _is_plain(name: str) -> bool:
    """Letters of any script are allowed, with their combining marks."""
    allowed = all(each in " _-" or unicodedata.category(each)[0] in "LMN" for each in name)
    return allowed and name[0].isalpha() and len(name) <= MAX_LENGTH


def _invalid(detail: str) -> InputError:
    return InputError("invalid_traits", detail)
