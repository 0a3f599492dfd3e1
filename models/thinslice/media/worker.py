"""The server that forks a process for each file. Its standard input brings each one's socket."""

import gc
import os
import resource
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from pkgutil import resolve_name

import thinslice.media.survey  # noqa: F401
from thinslice.core.errors import SetupError, ThinsliceError
from thinslice.media.decoders import TICK_SECONDS, killed


def main() -> None:
    # The parent decides when to stop, so that it can finish its work first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, _reap)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold someone's face
    if sys.argv[1]:
        resolve_name(sys.argv[1])()
    gc.freeze()  # collecting would copy the shared pages into every decoder

    requests = socket.socket(fileno=sys.stdin.fileno())
    while descriptors := socket.recv_fds(requests, 1, 1)[1]:
        with Connection(descriptors[0]) as connection:
            if not os.fork():
                try:
                    requests.close()
                    _decode(connection)
                finally:
                    os._exit(0)
    os.killpg(0, signal.SIGKILL)  # the parent is gone, and so must even hung decoders be


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _decode(parent: Connection) -> None:
    last_sent, sending = time.monotonic(), threading.Lock()

    def send(kind: str, value: object = None) -> None:
        nonlocal last_sent
        with sending:
            parent.recv_bytes()  # withheld while the file gives way to others
            parent.send((kind, value))
            last_sent = time.monotonic()

    def progress() -> None:
        if time.monotonic() - last_sent > TICK_SECONDS:
            send("working")

    parent.send(os.getpid())
    job, arguments = parent.recv()
    try:
        result = resolve_name(job)(*arguments, progress=progress)
        for item in result if isinstance(result, Iterator) else [result]:
            send("item", item)
    except (EOFError, ConnectionError):  # the parent has hung up
        return
    except Exception as error:
        send("error", _blame(error))
    else:
        send("done")


def _blame(error: Exception) -> ThinsliceError:
    if isinstance(error, MemoryError):
        return killed("ran out of memory")
    if isinstance(error, ThinsliceError):
        return error
    traceback.print_exception(error)
    if isinstance(error, ImportError):
        return SetupError("decoder_unavailable", f"The decoder lacks a library: {error}.")
    return killed("failed")


if __name__ == "__main__":
    main()
