"""Where videos are kept, each under an id: a folder or an S3-style bucket.

An unmounted share looks like an empty folder, so the place holds a marker file. Only while that is
there does a missing video count as missing, or as deleted.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from fsspec.core import url_to_fs

from thinslice.core.errors import SetupError
from thinslice_app.infra import ids
from thinslice_app.infra.logs import log
from thinslice_app.infra.problems import NO_ROOM, Problem, StorageUnavailableError

T = TypeVar("T")

MARKER = "thinslice-storage"
PATIENCE_SECONDS = 10.0
LEAST_BYTES_A_SECOND = 1_000_000
LISTING_SECONDS = 120.0
# Up to this size, a video is streamed in one request. rclone holds an upload in parts in memory.
WHOLE_BYTES = 1 << 30
PART_BYTES = 8 << 20
S3_CONFIG = {
    "connect_timeout": 3,
    "read_timeout": 10,
    # Google Cloud Storage and other S3-style servers refuse the checksums that AWS added later.
    "request_checksum_calculation": "when_required",
    "response_checksum_validation": "when_required",
}
S3_OPTIONS = {
    "max_concurrency": 1,  # with PART_BYTES, bounds the memory of a transfer
    "config_kwargs": S3_CONFIG | {"retries": {"max_attempts": 2}},
}


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Storage:
    def __init__(self, url: str, installation: str, spool: Path, **s3_account: str | None) -> None:
        """Keep files under the database's own id, so that no other database's sweep finds them.

        The `AWS_` variables fill in whichever of `endpoint_url`, `key` and `secret` is not given.
        """
        self.trouble: str | None = None  # why it can't be used at the moment
        self._spool, self._is_s3 = spool, url.startswith("s3://")
        self._threads = ThreadPoolExecutor(64, "storage")
        self._failed: Callable[[], object] | None = None  # tries again what last went wrong
        try:
            options = S3_OPTIONS | s3_account if self._is_s3 else {}
            self._fs, root = url_to_fs(url, use_listings_cache=False, **options)
        except ImportError as error:
            detail = f"{error}. For S3, install thinslice with its `s3` extra."
            raise SetupError("storage_unavailable", detail) from error
        self._root = f"{root.rstrip('/')}/{installation}"
        self._marker = f"{self._root}/{MARKER}"
        if self._is_s3:
            self._fs.retries = 1  # botocore repeats a request instead, as it rewinds the file
            self._bucket, _, self._prefix = self._root.partition("/")

    def _call(self, action: Callable[[], T], seconds: float = PATIENCE_SECONDS) -> T:
        """Bound the time of any action, and give the many errors of its back end one type."""
        try:
            return self._threads.submit(action).result(seconds)
        except FileNotFoundError:
            raise
        except Exception as error:
            if getattr(error, "errno", None) in NO_ROOM:
                raise
            cause = "it does not answer" if isinstance(error, TimeoutError) else error
            raise self._away(f"{type(error).__name__}: {cause}") from error

    def _away(self, cause: str) -> StorageUnavailableError:
        if self.trouble is None:
            log.error("The video storage can't be used: %s", cause)
        self.trouble = cause
        return StorageUnavailableError(cause)

    def require_available(self) -> None:
        """Refuse at once what would only wait for a storage that is known to be away."""
        if trouble := self.trouble:
            raise StorageUnavailableError(trouble)

    def is_marked(self) -> bool:
        try:
            self._call(partial(self._fs.cat_file, self._marker))
        except FileNotFoundError:
            return False
        return True

    def mark(self) -> None:
        """Make this place the storage. A folder is created, and a bucket never."""
        try:
            if not self._is_s3:
                self._call(partial(self._fs.makedirs, self._root, exist_ok=True))
            self._call(self._write_marker)
        except FileNotFoundError as error:
            raise self._away(f"{self._root}: {error}") from error

    def _write_marker(self) -> None:
        self._fs.pipe_file(self._marker, b"")

    def _require_marker(self) -> None:
        if not self.is_marked():
            raise self._away(
                f"the file {self._marker} is missing. Mount or restore the storage, or create "
                "that file if its videos are gone for good"
            )

    def check(self) -> None:
        """Clear `trouble` if all is well again, and otherwise raise."""
        self._require_marker()
        if failed := self._failed:
            with suppress(FileNotFoundError):
                self._call(failed)
        if self.trouble:
            log.info("The video storage is back")
        self.trouble = self._failed = None

    def put(self, key: str, spooled: Path) -> None:
        """Store a spooled file durably. The spooled file may be gone afterwards."""
        self.require_available()
        seconds = PATIENCE_SECONDS + spooled.stat().st_size / LEAST_BYTES_A_SECOND
        try:
            self._call(partial(self._put, spooled, f"{self._root}/{key}"), seconds)
        except FileNotFoundError as error:
            raise self._away(f"{self._root} is gone") from error
        except StorageUnavailableError:
            self._failed = self._write_marker
            raise

    def _put(self, spooled: Path, target: str) -> None:
        if self._is_s3 and spooled.stat().st_size > WHOLE_BYTES:
            self._fs.put_file(str(spooled), target, chunksize=PART_BYTES)
        elif self._is_s3:
            with spooled.open("rb") as file:
                key = target.partition("/")[2]
                self._fs.call_s3("put_object", Bucket=self._bucket, Key=key, Body=file)
        else:
            shutil.move(spooled, target)
            _sync(Path(target))
            _sync(Path(self._root))

    @contextmanager
    def fetch(self, key: str) -> Iterator[Path]:
        """The video in the spool, where no fault of the storage can pass for one of the file."""
        source, copy = f"{self._root}/{key}", self._spool / ids.new_id()
        try:
            try:
                self._get(source, copy)
            except FileNotFoundError:
                self._require_marker()
                if self._call(partial(self._fs.exists, source)):
                    raise StorageUnavailableError("it was away for a moment") from None
                detail = "The video has been removed from the server's storage. Upload it again."
                raise Problem(422, "video_missing", detail) from None
            except StorageUnavailableError:
                self._failed = partial(self._fs.cat_file, source, 0, 1)
                raise
            yield copy
        finally:
            copy.unlink(missing_ok=True)

    def _get(self, source: str, copy: Path) -> None:
        def link_or_measure() -> int | None:
            if not self._is_s3:
                with suppress(OSError), Path(source).open("rb"):  # no link between file systems
                    copy.hardlink_to(source)
                    return None
            return self._fs.size(source)

        if (size := self._call(link_or_measure)) is not None:
            seconds = PATIENCE_SECONDS + size / LEAST_BYTES_A_SECOND
            self._call(partial(self._fs.get_file, source, str(copy)), seconds)

    def delete(self, keys: Iterable[str]) -> None:
        """Returns only if they are all gone."""
        absent = False
        for key in keys:
            try:
                self._call(partial(self._fs.rm_file, f"{self._root}/{key}"))
            except FileNotFoundError:
                absent = True
        if absent:
            self._require_marker()

    def keys(self) -> list[str]:
        try:
            paths = self._call(partial(self._fs.ls, self._root, detail=False), LISTING_SECONDS)
        except FileNotFoundError:
            return []
        names = (path.rpartition("/")[2] for path in paths)
        return [name for name in names if re.fullmatch(ids.PATTERN, name)]

    def abort_uploads(self, older_than: float) -> None:
        """Drop the parts of uploads to S3 that a killed process never completed."""
        if not self._is_s3:
            return
        call = partial(self._fs.call_s3, Bucket=self._bucket)
        try:  # not through `_call`, since a bucket that refuses this still stores videos
            listing = call("list_multipart_uploads", Prefix=f"{self._prefix}/")
        except FileNotFoundError:  # rclone answers NoSuchUpload when there is none
            return
        for upload in listing.get("Uploads", ()):
            key = upload["Key"].rpartition("/")[2]
            if re.fullmatch(ids.PATTERN, key) and ids.age(key) > older_than:
                call("abort_multipart_upload", Key=upload["Key"], UploadId=upload["UploadId"])
