"""The videos to score, and finding them in folders."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from thinslice.core.errors import InputError
from thinslice.core.subjects import stored_id
from thinslice_app.infra.signatures import unsigned

ADDRESS = re.compile(r"(s3|file|https?)://", re.IGNORECASE)
WEB_ADDRESS = re.compile(r"(?is)(?P<scheme>https?://)([^/?]*@)?(?P<place>[^?]*)(?P<query>.*)")
# A file with one of these is meant as a video, so it is a failure if it isn't one.
SUFFIXES = frozenset(
    f".{name}"
    for name in """3g2 3gp asf avi divx dv f4v flv gif m2t m2ts m4v mkv mod mov mp4 mpeg mpg mts
    mxf nut ogv qt ts vob webm wmv y4m""".split()  # noqa: SIM905
)


def printable(path: str | Path) -> str:
    """A name that isn't UTF-8 is given with escapes, so that it stays unlike its neighbours."""
    return os.fsencode(path).decode(errors="backslashreplace")


def key_of(*parts: object) -> bytes:
    """It is short, as one is kept in memory for each row."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:16]


@dataclass(frozen=True, slots=True)
class Entry:
    video: str  # as the user named it
    location: str  # an absolute path, or an address
    subject: str | None = None
    reference: str | None = None

    @classmethod
    def of(
        cls,
        video: str,
        folder: Path = Path(),
        subject: str | None = None,
        reference: str | None = None,
    ) -> "Entry":
        location = video if ADDRESS.match(video) else str((folder / video).absolute())
        return cls(video, location, subject and stored_id(subject), reference)

    @property
    def file(self) -> Path | None:
        """None for an address, which only a server can read."""
        return None if ADDRESS.match(self.location) else Path(self.location)

    @property
    def name(self) -> str:
        return printable(self.video) if self.file else self.path

    @property
    def path(self) -> str:
        """The same from any working folder. A query may hold a secret, so only its digest shows."""
        if self.file:
            return printable(os.path.normpath(self.location))
        if not (web := WEB_ADDRESS.fullmatch(unsigned(self.location))):
            return self.location
        query = f"?query-{key_of(web['query']).hex()[:16]}" if web["query"] else ""
        return web["scheme"] + web["place"] + query

    @property
    def key(self) -> bytes:
        """What its row is known by when a run resumes."""
        return key_of(self.path, self.subject, self.reference)


@dataclass(frozen=True)
class Search:
    why_not_a_video: Callable[[Entry], str | None]  # judged by content
    skip: Callable[[str, str], None]  # is told of each name that is passed over, and why
    own: Collection[Path]  # the manifest and the output, which may lie among the videos

    def under(self, path: Path) -> list[Entry]:
        """The file itself, or each video at any depth in the folder."""
        if not path.is_dir():
            return [Entry.of(str(path))]
        if found := list(self._walk(path)):
            return found
        raise InputError("no_videos", f"{printable(path)} holds no video.")

    def _walk(self, folder: Path) -> Iterator[Entry]:
        try:
            inside = sorted(folder.iterdir())
        except OSError as error:
            self.skip(printable(folder), f"The folder can't be read: {error.strerror}.")
            return
        for path in inside:
            entry, reason = Entry.of(str(path)), None
            if Path(entry.path) in self.own:
                continue
            if path.name.startswith("."):
                reason = "It is hidden."
            elif not os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises if it is forbidden)
                reason = None if path.suffix.lower() in SUFFIXES else self.why_not_a_video(entry)
                if not reason:
                    yield entry
            elif path.is_symlink():
                reason = "It is a link to a folder. Name it to have it searched."
            else:
                yield from self._walk(path)
            if reason:
                self.skip(entry.name, reason)
