"""The process that holds the model. It calls this module's functions for `process.py`."""

import ctypes
import gc
import os
import resource
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thinslice.core.errors import InputError, SetupError, Stopped, ThinsliceError
from thinslice.core.limits import Limits
from thinslice_app.infra import logs
from thinslice_app.infra.settings import Settings
from thinslice_app.models.scorer import Scorer

if TYPE_CHECKING:
    from thinslice.adaptation import Adaptation, Clip
    from thinslice.core.bundle import Bundle
    from thinslice.core.reading import Reading

PR_SET_PDEATHSIG = 1


class ModelError(Exception):
    """The model raised something unforeseen. The message is its type; the log has the rest."""


@dataclass(frozen=True)
class Loaded:
    bundle: "Bundle"
    device: str
    runtime: str
    concurrency: int  # clips at once, in each process
    processes: int


class Host:
    """Each method takes first the event that asks it to stop."""

    def load(
        self, _: threading.Event, loader: Callable[[Settings], Scorer], settings: Settings
    ) -> Loaded:
        logs.configure(settings.log_level)
        # The model's libraries make many objects that never die. Searching them for garbage
        # would slow the start, and then stall a clip now and again.
        gc.disable()
        try:
            self._scorer = scorer = loader(settings)
        except ThinsliceError:
            raise
        except Exception as error:
            traceback.print_exc()  # it can hold nobody's data yet
            raise SetupError("model_failed", f"The model didn't load: {error!r}") from None
        gc.freeze()
        gc.enable()
        return Loaded(
            scorer.bundle, scorer.device, scorer.runtime, scorer.concurrency, scorer.processes
        )

    def read(self, stop: threading.Event, path: Path, limits: Limits | None = None) -> "Reading":
        return self._scorer.read(path, stop, limits)

    def try_sample(self, stop: threading.Event) -> None:
        from thinslice.core.bundle import BUNDLED

        with suppress(InputError):  # as under a low limit on length; the pipeline did answer
            self.read(stop, BUNDLED.parent / "sample.mp4")

    def adapt(
        self, stop: threading.Event, clips: Sequence["Clip"], options: dict[str, Any]
    ) -> "Adaptation":
        from thinslice.adaptation import adapt

        def give_way(_: float) -> None:
            if stop.is_set():
                raise Stopped

        return adapt(self._scorer.bundle, clips, progress=give_way, **options)


def main() -> None:
    # The parent decides when to stop, so that it can finish its work first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # A closed socket ends this process anywhere; Linux can end it even while it hangs.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold someone's face
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
    os._exit(0)


def _serve(parent: Connection) -> None:
    """A message is a call's id, a method of `Host` and its arguments. No method stops the call."""
    host, sending = Host(), threading.Lock()
    stops: dict[str, threading.Event] = {}

    def answer(call_id: str, method: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        try:
            outcome = method(host, stops[call_id], *arguments)
        except (ThinsliceError, Stopped) as error:
            outcome = error
        except BaseException as error:
            logs.log.exception("The model failed")
            outcome = ModelError(type(error).__name__)
        del stops[call_id]
        with sending:
            parent.send((call_id, outcome))

    # Idle threads are used first, which matters: the libraries keep memory for each caller.
    threads = ThreadPoolExecutor(1024, "model")
    while True:
        call_id, method, arguments = parent.recv()
        if method:
            stops[call_id] = threading.Event()
            threads.submit(answer, call_id, method, arguments)
        elif stop := stops.get(call_id):
            stop.set()
