"""The model in a process of its own, where a hang or a broken device can be ended and replaced."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any, Concatenate, ParamSpec, TypeVar

from thinslice.core.errors import SetupError, Stopped, ThinsliceError
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.logs import log
from thinslice_app.infra.settings import Settings
from thinslice_app.models.child import Host, Loaded
from thinslice_app.models.scorer import Scorer

P = ParamSpec("P")
T = TypeVar("T")

TICK_SECONDS = 0.05
RELOAD_SECONDS = 900.0
LONGEST_PAUSE_SECONDS = 30.0


class ModelAway(Exception):
    """The model is being replaced, through no fault of this call."""


class ModelLost(Exception):
    """The process died, or had to be killed, and this call may be why."""


class Overdue(Exception):
    """The call was stopped at its deadline."""


class _Child:
    """One process, and the calls that it has yet to answer."""

    def __init__(self, grace: float) -> None:
        self.gone = threading.Event()
        self.cause: str | None = None  # set if we killed it
        self._grace = grace
        self._calls: dict[str, Future[Any]] = {}
        self._sender = ThreadPoolExecutor(1)  # a hung child would block whoever writes to it
        self._pipe, theirs = Pipe()
        with theirs:
            code = "from thinslice_app.models.child import main; main()"
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", code, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # out of reach of the terminal's Ctrl-C
            )
        threading.Thread(target=self._receive, name="model", daemon=True).start()

    def _receive(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    call_id, outcome = self._pipe.recv()
                    self._calls.pop(call_id).set_result(outcome)
        finally:
            self._process.kill()
            self._process.wait()
            self.gone.set()

    def call(
        self,
        method: Callable[..., T],
        arguments: tuple[Any, ...],
        seconds: float,
        stop: threading.Event | None = None,
    ) -> T:
        if self.gone.is_set():
            raise ModelAway
        call_id, deadline = new_id(), time.monotonic() + seconds
        answer: Future[T | Exception] = Future()
        self._calls[call_id] = answer
        self._sender.submit(self._pipe.send, (call_id, method, arguments))
        while not wait([answer], TICK_SECONDS).done:
            if self.gone.is_set():
                raise ModelAway if self.cause else ModelLost
            if stop and stop.is_set():
                threading.Thread(target=self._halt, args=(call_id, answer), daemon=True).start()
                raise Stopped
            if time.monotonic() > deadline:
                raise Overdue if self._halt(call_id, answer) else ModelLost
        if isinstance(outcome := answer.result(), Exception):
            raise outcome
        return outcome

    def _halt(self, call_id: str, answer: Future[Any]) -> bool:
        """Ask a call to stop, and kill the process if it doesn't."""
        self._sender.submit(self._pipe.send, (call_id, None, ()))
        if wait([answer], self._grace).done:
            return True
        self.kill("The model hung")
        return False

    def kill(self, cause: str) -> None:
        self.cause = self.cause or cause
        self._process.kill()


class ModelProcess:
    """Starts loading at once. A model is put to work only after it has scored the sample clip.

    Every start must give the model and the device of `like`, which by default is the first start.
    """

    def __init__(
        self, settings: Settings, loader: Callable[[Settings], Scorer], like: Loaded | None = None
    ) -> None:
        self.loaded: Future[Loaded] = Future()  # with no `like`, it fails if the first start does
        self._settings, self._loader, self._like = settings, loader, like
        self._failure: str | None = "The model is loading."
        self._closed = threading.Event()
        self._child: _Child | None = None
        # One thread starts every child, as Linux ties a child's life to that thread.
        threading.Thread(target=self._supervise, name="supervisor", daemon=True).start()

    @property
    def trouble(self) -> str | None:
        """Why the model can't be used at the moment."""
        child = self._child
        if not self._failure and child and (child.cause or child.gone.is_set()):
            return f"{child.cause or 'The process of the model died'}, so it is being restarted."
        return self._failure

    def call(
        self,
        seconds: float,
        stop: threading.Event | None,
        method: Callable[Concatenate[Host, threading.Event, P], T],
        *arguments: P.args,
        **_: P.kwargs,
    ) -> T:
        """Call a method of `Host`, for at most `seconds`, or until `stop` is set."""
        child = self._child
        if child is None or self.trouble:
            raise ModelAway
        return child.call(method, arguments, seconds, stop)

    def works(self) -> bool:
        """Whether the sample clip can still be scored. If not, the model is replaced."""
        child = self._child
        try:
            self.call(self._settings.deadline(), None, Host.try_sample)
        except ModelAway:
            return False
        except Exception as error:
            if child:
                child.kill(_failing(error))
            return False
        return True

    def close(self) -> None:
        self._closed.set()
        if self._child:
            self._child.kill("The worker is stopping")

    def _supervise(self) -> None:
        pause = 0.5
        while not self._closed.is_set():
            try:
                child = self._start()
            except Exception as error:
                if self._child:
                    self._child.kill(_failing(error))
                if not self._like:
                    known = isinstance(error, SetupError)
                    failure = SetupError("model_failed", f"{_failing(error)}. See the log.")
                    return self.loaded.set_exception(error if known else failure)
                self._failure = f"{_failing(error)}, so it is being restarted."
                log.error(self._failure)
                self._closed.wait(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
            else:
                pause = 0.5
                child.gone.wait()
                self._failure = self.trouble
                if not self._closed.is_set():
                    log.error(self._failure)
        return None

    def _start(self) -> _Child:
        self._child = child = _Child(self._settings.stall_seconds)
        settings, like = self._settings, self._like
        if like:  # on a GPU that is full, `auto` would take the CPU
            settings = settings.model_copy(update={"device": like.device})
        seconds = RELOAD_SECONDS if like else float("inf")  # the first may download the encoders
        loaded = child.call(Host.load, (self._loader, settings), seconds)
        if like and loaded.bundle.id != like.bundle.id:
            raise SetupError("model_mismatch", "its folder now holds another; restart the worker")
        child.call(Host.try_sample, (), settings.deadline() if like else seconds)
        self._failure, self._like = None, like or loaded
        if not self.loaded.done():
            self.loaded.set_result(loaded)
        return child


def _failing(error: Exception) -> str:
    cause = error.detail if isinstance(error, ThinsliceError) else str(error)
    return f"The model can't score the sample clip ({cause or type(error).__name__})"
