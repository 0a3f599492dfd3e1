"""Which video a cell or a heading means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote, unquote_plus

EXTENSION = r"\.(?:mp4|m4v|mov|mkv|webm|avi|wmv|flv|mpe?g|m2?ts|ts|3gp|ogv)(?![a-z\d])"
FILE_NAME = re.compile(rf"(?i)[\w.-]{{1,200}}{EXTENSION}")
# Label Studio stores an upload in its project's folder, behind eight random digits.
UPLOAD = re.compile(r"(?:^|/)upload/(?:\d+/)?[\da-f]{8}-([^/]+)$")


class VideoNames:
    """Finds videos by name, allowing for what spreadsheets, addresses and uploads do to one."""

    def __init__(self, videos: Iterable[str]) -> None:
        self.exact = dict.fromkeys(videos)
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._stems: dict[str, list[str]] = defaultdict(list)
        self._endings: dict[str, list[str]] = defaultdict(list)
        self._numbers: dict[str, list[str]] = defaultdict(list)
        self._uploads: dict[str, list[str]] = defaultdict(list)
        for video in self.exact:
            parts = _parts(video)
            stem = parts[-1].rpartition(".")[0] or parts[-1]
            self._whole["/".join(parts)].append(video)
            self._stems["/".join([*parts[:-1], stem])].append(video)
            for start in range(1, len(parts)):
                for last in {parts[-1], stem}:
                    self._endings["/".join([*parts[start:-1], last])].append(video)
            self._uploads[re.sub(r"[^-\w.]", "", parts[-1].replace(" ", "_"))].append(video)
            if stem.isdecimal():  # a spreadsheet turns 007 into 7
                self._numbers[stem.lstrip("0") or "0"].append(video)

    def find(self, name: str) -> list[str]:
        """The closest kind of match. More than one video means that the name is ambiguous."""
        if name in self.exact:
            return [name]
        for parts in map(_parts, _forms(name)):
            upload = UPLOAD.search("/".join(parts))
            if found := self._by_path(parts) or (upload and self._uploads.get(upload[1])):
                return found
        return []

    def _by_path(self, parts: list[str]) -> list[str]:
        path = "/".join(parts)
        for index in (self._whole, self._stems, self._endings, self._numbers):
            if path in index:
                return index[path]
        # The row may give a longer path than the video has, but never a different one.
        for start in range(max(1, len(parts) - 16), len(parts)):
            path = "/".join(parts[start:])
            if found := self._whole.get(path) or self._stems.get(path):
                return found
        return []

    def within(self, heading: str, *, whole: bool = False) -> tuple[str | None, str]:
        """The name of a video or of another file in a heading, and the rest of the heading.

        With `whole`, a name counts only with its extension.
        """
        heading = unicodedata.normalize("NFC", heading[:1000])
        file = FILE_NAME.search(heading)
        # `anna` inside `session1_anna.mp4` is part of another file's name.
        known = (
            each
            for each in (self._pattern.finditer(heading) if file or not whole else ())
            if not file or (each.start() <= file.start() and file.end() <= each.end())
        )
        if not (found := next(known, file)):
            return None, heading
        name = self._spellings.get(_spelling(found[0]), found[0])
        return name, f"{heading[: found.start()]} {heading[found.end() :]}"

    @cached_property
    def _spellings(self) -> dict[str, str]:
        files = [_parts(video)[-1] for video in self.exact]
        stems = [file.rpartition(".")[0] for file in files]
        # A short or numeric name would match any question's number or letter.
        return {_spelling(n): n for n in (*stems, *files) if len(n) > 2 and not n.isdecimal()}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        names = sorted(self._spellings, key=len, reverse=True)
        choices = "|".join(re.escape(name).replace("_", "[ _]") for name in names) or "(?!)"
        return re.compile(rf"(?i)(?<![^\W_])(?:{choices})(?![^\W_])")


def folder_of(name: str) -> str:
    """The folder that a cell's path or address gives, if any."""
    path = next((form for form in _forms(name)[1:] if FILE_NAME.search(form[:1000])), name)
    return "" if UPLOAD.search(path) else "".join(_parts(path)[-2:-1]).strip(".")


def _forms(name: str) -> list[str]:
    """The name as written, and any that stands in an address's path or query, or in markup."""
    if not re.search(r'://|^/|\?\w+=|%[\dA-F]{2}|^\["|src=', name):
        return [name]
    first, *others = re.split(r"""[?#&=<>"]""", name)[:20]
    named = [each for each in others if FILE_NAME.search(unquote(each[:1000]))]
    return [name, *(undo(each) for each in [first, *named] for undo in (unquote, unquote_plus))]


def _spelling(name: str) -> str:
    return name.casefold().replace(" ", "_")


def _parts(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", name).casefold().strip()
    # Browsers and curl send a quotation mark in a file's name as %22.
    return plain.replace("%22", '"').replace("\\", "/").split("/")
