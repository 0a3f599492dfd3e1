"""Which video a row means."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable


class VideoNames:
    """Finds videos by name, forgiving letter case, folders, the extension and lost zeros."""

    def __init__(self, videos: Iterable[str]) -> None:
        self.exact = dict.fromkeys(videos)
        self.whole: dict[str, list[str]] = defaultdict(list)
        self.stems: dict[str, list[str]] = defaultdict(list)
        self.endings: dict[str, list[str]] = defaultdict(list)
        self.numbers: dict[str, list[str]] = defaultdict(list)
        for video in self.exact:
            parts = _parts(video)
            stem = parts[-1].rpartition(".")[0] or parts[-1]
            self.whole["/".join(parts)].append(video)
            self.stems["/".join([*parts[:-1], stem])].append(video)
            for start in range(1, len(parts)):
                for last in {parts[-1], stem}:
                    self.endings["/".join([*parts[start:-1], last])].append(video)
            if stem.isdecimal():  # a spreadsheet turns 007 into 7
                self.numbers[stem.lstrip("0") or "0"].append(video)

    def find(self, name: str) -> list[str]:
        """The closest kind of match. More than one video means that the name is ambiguous."""
        if name in self.exact:
            return [name]
        parts = _parts(name)
        key = "/".join(parts)
        for index in (self.whole, self.stems, self.endings, self.numbers):
            if key in index:
                return index[key]
        # The row may give a longer path than the video has, but never a different one.
        for start in range(max(1, len(parts) - 16), len(parts)):
            key = "/".join(parts[start:])
            if found := self.whole.get(key) or self.stems.get(key):
                return found
        return []


def _parts(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", name).casefold().strip()
    # Browsers and curl send a quotation mark in a file's name as %22.
    return plain.replace("%22", '"').replace("\\", "/").split("/")
