"""Decoding in child processes, so that a crash or a hang costs one file and nothing else."""

import os
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

from thinslice.core.errors import DecoderKilled, SetupError
from thinslice.core.limits import Limits

START_SECONDS = 120.0
TICK_SECONDS = 0.1
LOST = (OSError, EOFError)
STALLED = (TimeoutError, BlockingIOError)
THREAD_VARIABLES = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"

Pause = Callable[[], None]


class Decoders:
    """Gives each file a process of its own, forked from a server that has the libraries loaded.

    So no file waits for another, the processes share their models' memory, and nothing of a file
    outlives its process. Thread-safe. The server starts in the background, and first calls the
    function that `warm_up` names, as `module:function`.
    """

    _server: subprocess.Popen[bytes]
    _requests: socket.socket
    _patience: float  # seconds to wait for a decoder

    def __init__(self, limits: Limits, warm_up: str | None = None) -> None:
        self._limits, self._warm_up = limits, warm_up
        self._lock = threading.Lock()
        self._closed = False
        self._start()

    def check(self, path: Path, pause: Pause = lambda: None) -> float:
        """The length in seconds, or any refusal that needs no decoding. This is quick."""
        (seconds,) = self.run("thinslice.media.survey:check", path, pause=pause)
        return seconds

    def run(
        self, job: str, path: Path, *arguments: object, pause: Pause, limits: Limits | None = None
    ) -> Generator[Any]:
        """What the function named `job` returns, or each thing that it yields. It is called with
        the path, the limits, `arguments` and a `progress` that it must call often.

        `pause` is called several times a second. While it blocks the decoder waits, and if it
        raises, or the iterator is closed, the decoder is killed.
        """
        limits = limits or self._limits
        with self._decoder(pause) as connection:
            kind = "working"
            value: Any = None
            try:
                connection.send((job, (Path(path).absolute(), limits, *arguments)))
                while kind in ("working", "item"):
                    connection.send_bytes(b"")  # leave to send one more message
                    if kind == "item":
                        yield value
                    kind, value = self._receive(connection, limits.stall_seconds, pause)
            except LOST as error:
                self._check_open()
                how = "stopped making progress" if isinstance(error, STALLED) else "died"
                raise killed(how) from None
        if kind == "error":
            raise value

    def close(self) -> None:
        """Running calls raise RuntimeError."""
        with self._lock:
            if not self._closed:
                self._closed = True
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._server.pid, signal.SIGKILL)
                self._end_server()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _decoder(self, pause: Pause) -> Iterator[Connection]:
        for _ in range(2):  # a server that was lost while idle is replaced
            with self._lock:
                self._check_open()
                server, requests, patience = self._server, self._requests, self._patience
            try:
                connection = self._connect(requests)
            except LOST:
                self._replace(server)
                continue
            with connection:
                try:
                    process_id = self._receive(connection, patience, pause)
                except LOST:
                    self._replace(server)
                    continue
                self._patience = self._limits.stall_seconds
                try:
                    yield connection
                except BaseException:
                    if _is_open(connection):  # else the number may be another process's by now
                        with suppress(ProcessLookupError):
                            os.kill(process_id, signal.SIGKILL)
                    raise
                return
        raise SetupError("decoder_unavailable", "The decoder did not start. The log says why.")

    def _connect(self, requests: socket.socket) -> Connection:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.setblocking(True)
            # For a decoder that stalls in the middle of a message.
            timeout = struct.pack("ll", int(self._limits.stall_seconds) + 1, 0)
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timeout)
            theirs.setblocking(True)
            socket.send_fds(requests, [b"."], [theirs.fileno()])
            return Connection(ours.detach())

    def _receive(self, connection: Connection, seconds: float, pause: Pause) -> Any:
        deadline = time.monotonic() + seconds
        while True:
            self._check_open()
            pause()
            if connection.poll(TICK_SECONDS):
                return connection.recv()
            if time.monotonic() > deadline:
                raise TimeoutError

    def _replace(self, server: subprocess.Popen[bytes]) -> None:
        with self._lock:
            self._check_open()
            if server is self._server:
                self._end_server()
                self._start()

    def _start(self) -> None:
        self._patience = START_SECONDS
        self._requests, theirs = socket.socketpair()
        theirs.setblocking(True)
        # A process with threads can't be forked safely.
        threads = dict.fromkeys(THREAD_VARIABLES, "1")
        search_path = os.pathsep.join(map(str, sys.path))
        try:
            with theirs:
                self._server = subprocess.Popen(
                    [sys.executable, "-P", "-m", "thinslice.media.worker", self._warm_up or ""],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    env={**os.environ, **threads, "PYTHONPATH": search_path},
                    start_new_session=True,  # out of reach of the terminal's Ctrl-C
                )
        except OSError as error:
            self._requests.close()
            raise SetupError(
                "decoder_unavailable", f"The decoder did not start: {error.strerror}."
            ) from None

    def _end_server(self) -> None:
        self._server.kill()
        self._server.wait()
        self._requests.close()

    def _check_open(self) -> None:
        if self._closed:
            raise RuntimeError("The decoders are closed.")


def killed(how: str) -> DecoderKilled:
    return DecoderKilled(
        "decoder_failed",
        f"The decoder {how} on this file. If that happens again, export the file anew, "
        "for example as H.264 in MP4.",
    )


def _is_open(connection: Connection) -> bool:
    try:
        connection.send_bytes(b"")
    except OSError:
        return False
    return True
