"""The data folder, and each process's own corner of it."""

import itertools
import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from thinslice.core.errors import SetupError
from thinslice_app.infra.addresses import Location
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.settings import Settings

SPOOL, FILES, RUN = "spool", "files", "run"
RESERVED_BYTES = 64_000_000  # left free, so that the database can finish what was accepted


@dataclass(frozen=True)
class Workspace:
    """A place in the data folder that one live process holds."""

    token: str  # the same for each process that takes it, so it knows who went before
    spool: Path  # for videos in transit; emptied when the workspace is taken
    lock: BaseFileLock


def make_private(folder: Path) -> None:
    """Create the data folder, and keep it and all that this process writes from other users."""
    os.umask(0o077)
    for name in (RUN, SPOOL):
        (folder / name).mkdir(parents=True, exist_ok=True)
    shared = folder.stat().st_mode & stat.S_ISVTX or any(
        entry.is_dir() and entry.name not in (SPOOL, FILES, RUN) for entry in folder.iterdir()
    )
    if not shared:  # a folder such as /tmp isn't ours to close; our entries in it are private
        with suppress(PermissionError):
            folder.chmod(0o700)


def has_room(spool: Path, size: int) -> bool:
    """Whether that many more bytes of video leave room on the disk for the database."""
    disk = shutil.disk_usage(spool)
    return disk.free - size >= min(RESERVED_BYTES, disk.total // 20)


def require_sources_apart(settings: Settings) -> None:
    """Refuse a folder of sources that overlaps the service's own data.

    A request could name other people's videos there. It could also name the database, and SQLite
    loses its locks when anything else in the process opens and closes that file.
    """
    own = [str(settings.data_dir / name) for name in (FILES, SPOOL, RUN)]
    if settings.storage_url and not settings.storage_endpoint:  # or else it is another server's
        own.append(settings.storage_url)
    for allowed in settings.sources:
        for place in own:
            one, other = _as_folder(allowed), _as_folder(place)
            if one.startswith(other) or other.startswith(one):
                raise SetupError(
                    "sources_hold_own_data",
                    f"THINSLICE_SOURCES allows {allowed}, which overlaps the service's own data in "
                    f"{place}. Allow only folders that are apart from it.",
                )


def _as_folder(place: str) -> str:
    """One spelling of an address or a path, with links followed, that ends in a slash."""
    location = Location.of(place)
    if location and location.scheme != "file":
        place = f"{location.scheme}://{location.host}{location.path}"
    else:
        place = os.path.realpath(Path(location.path if location else place).expanduser())
    return place.rstrip("/") + "/"


def _take(folder: Path, name: str) -> Workspace:
    lock = FileLock(folder / RUN / f"{name}.lock", mode=0o600, thread_local=False)
    lock.acquire(blocking=False)
    spool = folder / SPOOL / f"thinslice-{name}"
    shutil.rmtree(spool, ignore_errors=True)
    spool.mkdir()
    token = folder / RUN / f"{name}.id"
    if not token.exists() or not token.stat().st_size:
        token.write_text(new_id())
    return Workspace(token.read_text(), spool, lock)


def server_workspace(folder: Path) -> Workspace:
    try:
        return _take(folder, "serve")
    except Timeout:
        raise SetupError(
            "data_dir_in_use",
            f"Another `thinslice serve` is using {folder}. Stop it, or name another --data-dir.",
        ) from None


def worker_workspace(folder: Path) -> Workspace:
    """The first free workspace, as any number of workers may share a folder."""
    for number in itertools.count(1):
        with suppress(Timeout):
            return _take(folder, f"worker-{number}")
    raise AssertionError
