"""Reading videos from where they already are, in the folders that the operator allows."""

import asyncio
import hashlib
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import IO, Annotated

from pydantic import StringConstraints

from thinslice.core.errors import Stopped
from thinslice_app.infra.addresses import Location
from thinslice_app.infra.downloads import SourceReader, SourceUnavailableError, not_allowed
from thinslice_app.infra.folder import has_room
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.names import NO_CONTROLS
from thinslice_app.infra.pace import TransferPace
from thinslice_app.infra.problems import Problem
from thinslice_app.infra.settings import Settings

POLL_SECONDS = 0.1

Address = Annotated[str, StringConstraints(min_length=1, max_length=4096, pattern=NO_CONTROLS)]


@dataclass(frozen=True)
class Fetched:
    path: Path
    sha256: str


class Downloader:
    def __init__(self, settings: Settings, spool: Path) -> None:
        self._settings, self._spool = settings, spool
        prefixes = [*filter(None, map(Location.of, settings.sources))]
        self._reader = SourceReader(prefixes, settings.max_downloads)
        if prefixes:
            self._loop = asyncio.new_event_loop()
            # Threads for reading files and looking up hosts, with spares for a share that hangs.
            self._loop.set_default_executor(ThreadPoolExecutor(4 * settings.max_downloads))
            Thread(target=self._loop.run_forever, name="downloads", daemon=True).start()

    def admit(self, address: str) -> str:
        """Refuse an address that isn't allowed, and give the name of its file."""
        if (location := Location.of(address)) and self._reader.allows(location):
            return location.filename
        raise not_allowed()

    @contextmanager
    def fetch(self, address: str, *stops: Event) -> Iterator[Fetched]:
        """A copy in the spool, which is deleted when the block ends.

        Raises `Stopped` as soon as one of the `stops` is set. One deadline covers connecting, the
        headers and the body, and only bytes of the body put it off.
        """
        location, copy = Location.of(address), self._spool / new_id()
        if location is None or not self._reader.names(location):
            raise not_allowed()
        try:
            with copy.open("xb+") as file:
                self._download(location, file, stops)
                file.seek(0)
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            yield Fetched(copy, sha256)
        finally:
            copy.unlink(missing_ok=True)

    def _download(self, location: Location, file: IO[bytes], stops: tuple[Event, ...]) -> None:
        pace = TransferPace(self._settings)
        copying = asyncio.run_coroutine_threadsafe(self._copy(location, file, pace), self._loop)
        try:
            while not wait([copying], POLL_SECONDS).done:
                if any(stop.is_set() for stop in stops):
                    raise Stopped
                if time.monotonic() > pace.deadline:
                    raise SourceUnavailableError("it comes too slowly")
            copying.result()
        finally:
            copying.cancel()

    async def _copy(self, location: Location, file: IO[bytes], pace: TransferPace) -> None:
        limit = self._settings.max_upload_bytes
        async with aclosing(self._reader.read(location)) as chunks:
            async for declared, chunk in chunks:
                if max(file.tell() + len(chunk), declared) > limit:
                    detail = f"A source may have at most {limit:,} bytes."
                    raise Problem(413, "file_too_large", detail)
                if not has_room(self._spool, len(chunk)):
                    raise SourceUnavailableError("the worker's disk has no room for it")
                pace.received(len(chunk))
                file.write(chunk)
