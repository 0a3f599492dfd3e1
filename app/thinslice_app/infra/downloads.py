"""A source's bytes, by each scheme. No error repeats an address, as it may be signed."""

import asyncio
import errno
import os
import socket
import ssl
import stat
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import ExitStack, aclosing, closing
from functools import cached_property
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx

from thinslice_app.infra.addresses import Location
from thinslice_app.infra.problems import Problem
from thinslice_app.infra.storage import S3_CONFIG

CHUNK_BYTES = 1 << 18
TIMEOUTS = httpx.Timeout(10, connect=3, pool=None)
MAX_REDIRECTS = 5
PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS)
# S3's other errors are about the service's account, or about S3.
S3_MISSING = ("NoSuchKey", "NoSuchBucket", "KeyTooLongError")
S3_DENIED = (
    "AccessDenied",
    "AllAccessDisabled",
    "InvalidObjectState",
    "InvalidRequest",
    "InvalidURI",
)

# Each chunk comes with the size that the source declares, or 0.
Chunks = AsyncGenerator[tuple[int, bytes], None]


class SourceUnavailableError(Exception):
    """A later try may succeed. The message says what went wrong."""


def not_allowed(what: str = "The source is") -> Problem:
    detail = f"{what} not in any s3://, file:// or https:// folder that THINSLICE_SOURCES names."
    return Problem(403, "source_not_allowed", detail)


def _missing() -> Problem:
    return Problem(422, "source_missing", "There is no file at the source's address. Check it.")


def _denied(cause: str) -> Problem:
    detail = f"The source can't be read ({cause}). Check its permissions, or sign it again."
    return Problem(422, "source_denied", detail)


def _unavailable(error: BaseException) -> SourceUnavailableError:
    """With the cause in plain words. The libraries' own messages may quote the address."""
    inner: BaseException | None = error
    while inner:
        match inner:
            case socket.gaierror():
                return SourceUnavailableError("its host's name can't be resolved")
            case ssl.SSLCertVerificationError(verify_message=str(why)):
                why = why.partition(",")[0]
                return SourceUnavailableError(f"its host's certificate is not trusted: {why}")
            case ConnectionRefusedError():
                return SourceUnavailableError("its host refuses connections")
            case TimeoutError() | httpx.TimeoutException():
                return SourceUnavailableError("its host does not answer")
        inner = inner.__cause__ or inner.__context__
    return SourceUnavailableError(type(error).__name__)


class SourceReader:
    """Reads on one event loop, where a cancellation stops any stage of a request at once."""

    def __init__(self, prefixes: Sequence[Location], connections: int) -> None:
        self._prefixes, self._connections = prefixes, connections
        self._s3: Any = None
        self._making_s3 = asyncio.Lock()

    def names(self, location: Location) -> bool:
        """Whether the address is in an allowed folder, wherever any link there may lead."""
        return any(prefix.holds(location) for prefix in self._prefixes)

    def allows(self, location: Location) -> bool:
        if not self.names(location):
            return False
        return location.scheme != "file" or self._real_path(location) is not None

    def read(self, location: Location) -> Chunks:
        readers = {"file": self._file, "s3": self._s3_object, "https": self._https}
        return readers[location.scheme](location)

    def _real_path(self, location: Location) -> Path | None:
        """Where the file's links lead, if that is allowed too."""
        real = Path(os.path.realpath(location.path))
        roots = (os.path.realpath(each.path) for each in self._prefixes if each.scheme == "file")
        return real if any(map(real.is_relative_to, roots)) else None

    async def _file(self, location: Location) -> Chunks:
        """Read in threads, since a network share can hang. The file closes when a read returns."""
        chunks = self._file_chunks(location)
        while chunk := await asyncio.to_thread(next, chunks, None):
            yield chunk

    def _file_chunks(self, location: Location) -> Iterator[tuple[int, bytes]]:
        if (real := self._real_path(location)) is None:
            raise not_allowed()
        try:
            with ExitStack() as stack:
                descriptor = _open_without_links(real, stack)
                about = os.fstat(descriptor)
                if not stat.S_ISREG(about.st_mode):
                    raise _missing()
                while chunk := os.read(descriptor, CHUNK_BYTES):
                    yield about.st_size, chunk
        except PermissionError:
            raise _denied("permission denied") from None
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG):
                raise SourceUnavailableError(error.strerror) from None
            if not all(_has_entries(each.path) for each in self._prefixes if each.holds(location)):
                cause = "its folder is missing or empty, like a share that isn't mounted"
                raise SourceUnavailableError(cause) from None
            raise _missing() from None

    async def _s3_object(self, location: Location) -> Chunks:
        try:
            from botocore.exceptions import ClientError, ParamValidationError
        except ImportError:
            raise SourceUnavailableError("the worker lacks thinslice's `s3` extra") from None
        try:
            client = await self._s3_client()
            found = await client.get_object(Bucket=location.host, Key=location.path[1:])
            with closing(found["Body"]) as body:
                async for chunk in body.iter_chunks(CHUNK_BYTES):
                    yield found["ContentLength"], chunk
        except ParamValidationError:
            raise _missing() from None
        except ClientError as error:
            if (code := error.response["Error"].get("Code")) in S3_MISSING:
                raise _missing() from None
            refusal = _denied if code in S3_DENIED else SourceUnavailableError
            raise refusal(f"S3 answers {code}") from None
        except Exception as error:  # botocore's, aiohttp's and the system's have no common type
            raise _unavailable(error) from None

    async def _s3_client(self) -> Any:
        from aiobotocore.config import AioConfig
        from aiobotocore.session import get_session

        async with self._making_s3:
            if self._s3 is None:
                options = {
                    "retries": {"max_attempts": 0},
                    "max_pool_connections": self._connections,
                }
                config = AioConfig(**S3_CONFIG, **options)
                self._s3 = await get_session().create_client("s3", config=config).__aenter__()
        return self._s3

    async def _https(self, location: Location) -> Chunks:
        try:
            for _ in range(MAX_REDIRECTS + 1):
                request = httpx.Request("GET", location.url or "", headers=self._web.headers)
                async with aclosing(await self._web.send(request, stream=True)) as reply:
                    if reply.next_request is None:
                        _require_content(reply.status_code)
                        declared = int(reply.headers.get("content-length", 0))
                        async for chunk in reply.aiter_raw():
                            yield declared, chunk
                        return
                target = Location.of(str(reply.next_request.url))
                if target is None or target.url is None or not self.names(target):
                    raise not_allowed("The source redirects to a place that is")
                location = target
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise _unavailable(error) from None
        raise _denied("it redirects too often")

    @cached_property
    def _web(self) -> httpx.AsyncClient:
        """Requests are built apart from it, so that none carries another's cookies."""
        return httpx.AsyncClient(
            verify=ssl.create_default_context(),
            trust_env=False,
            timeout=TIMEOUTS,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
            headers={"Accept-Encoding": "identity", "User-Agent": "thinslice"},
        )


def _require_content(status: int) -> None:
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise _missing()
    if status in PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise SourceUnavailableError(f"its host answers HTTP {status}")
    if status != HTTPStatus.OK:
        raise _denied(f"HTTP {status}")


def _open_without_links(path: Path, stack: ExitStack) -> int:
    """A step at a time, so that a link made since the path was checked leads nowhere."""
    descriptor, last = -1, len(path.parts) - 1
    for index, part in enumerate(path.parts):
        # O_PATH passes a folder that may be entered but not listed. A pipe must not block.
        mode = os.O_RDONLY if index == last else getattr(os, "O_PATH", 0) | os.O_DIRECTORY
        folder = descriptor if index else None
        descriptor = os.open(part, mode | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        stack.callback(os.close, descriptor)
    return descriptor


def _has_entries(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError as error:
        return isinstance(error, PermissionError)
