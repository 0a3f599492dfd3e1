"""Decoding in child processes, so that a crash or a hang costs one file and nothing else."""

import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from thinslice.errors import SetupError
from thinslice.limits import Limits
from thinslice.media import refusals
from thinslice.media.footage import Footage, read_footage
from thinslice.media.sound import Sound, read_sound

T = TypeVar("T")

START_SECONDS = 120.0
LOST = (OSError, EOFError, pickle.UnpicklingError)


class Decoders:
    """Thread-safe. The children start and warm up in the background."""

    def __init__(self, limits: Limits, processes: int) -> None:
        self._limits = limits
        self._children = [_Child(limits.stall_seconds) for _ in range(processes)]
        self._idle: SimpleQueue[_Child] = SimpleQueue()
        # Only these threads start children: Linux ties a child's life to the starting thread.
        self._threads = ThreadPoolExecutor(processes, "decoder")
        for child in self._children:
            self._threads.submit(self._prepare, child)

    def sound(self, path: Path) -> Future[Sound | None]:
        return self._threads.submit(self._run, read_sound, Path(path).absolute(), self._limits)

    def footage(self, path: Path, frames_per_window: int) -> Future[Footage]:
        arguments = Path(path).absolute(), self._limits, frames_per_window
        return self._threads.submit(self._run, read_footage, *arguments)

    def close(self) -> None:
        """Waiting calls are cancelled, and running ones raise RuntimeError."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for child in self._children:
            child.retire()
        self._threads.shutdown()
        for child in self._children:
            child.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prepare(self, child: "_Child") -> None:
        try:
            child.start()
        finally:  # one that failed to start is tried again by the first call, which reports why
            self._idle.put(child)

    def _run(self, read: Callable[..., T], *arguments: object) -> T:
        child = self._idle.get()
        try:
            return child.call(read, arguments)
        finally:
            self._idle.put(child)


class _Child:
    """One process, replaced whenever it is lost. Used by one thread at a time, but for `retire`."""

    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._retired = False
        self._lock = threading.Lock()

    def start(self) -> None:
        self.stop()
        with self._lock:
            self._check_open()
            self._socket, theirs = socket.socketpair()
            self._replies = self._socket.makefile("rb")
            threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "thinslice.media.worker"],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    env={**os.environ, **threads, "PYTHONPATH": os.pathsep.join(sys.path)},
                    start_new_session=True,  # out of reach of the terminal's Ctrl-C
                )
        self._socket.settimeout(START_SECONDS)

    def call(self, read: Callable[..., T], arguments: tuple[object, ...]) -> T:
        try:
            self._hand_over(read, arguments)
        except LOST:  # it was lost while idle, which is no fault of this file
            self.start()
            try:
                self._hand_over(read, arguments)
            except LOST:
                self.stop()
                self._check_open()
                raise SetupError(
                    "decoder_unavailable", "The decoder process did not start. The log says why."
                ) from None
        try:
            while (reply := pickle.load(self._replies))[0] == "working":
                pass
        except LOST as error:
            self._check_open()
            with suppress(OSError):
                self.start()
            how = "stopped making progress" if isinstance(error, TimeoutError) else "crashed"
            raise refusals.decoder_failed(how) from None
        kind, value = reply
        if kind == "refusal":
            raise value
        return value

    def retire(self) -> None:
        with self._lock:
            self._retired = True
            if self._process:
                self._process.kill()

    def stop(self) -> None:
        with self._lock:
            if self._process:
                self._process.kill()
                self._process.wait()
                self._replies.close()
                self._socket.close()
                self._process = None

    def _hand_over(self, read: Callable[..., Any], arguments: tuple[object, ...]) -> None:
        if not self._process:
            raise EOFError
        self._socket.sendall(pickle.dumps((read, arguments)))
        while pickle.load(self._replies)[0] != "working":
            pass
        self._socket.settimeout(self._stall_seconds)

    def _check_open(self) -> None:
        if self._retired:
            raise RuntimeError("The decoders are closed.")
