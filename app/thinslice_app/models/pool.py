"""All of one worker's processes that hold the model. Beside a GPU there are several, since one
Python process can't keep up with the decoders of many cores."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager

from thinslice_app.infra.logs import fields, log
from thinslice_app.infra.settings import Settings
from thinslice_app.models.process import ModelProcess
from thinslice_app.models.scorer import Scorer


class ModelPool:
    """Ready once its first process is. That one says how many more are worth starting."""

    def __init__(self, settings: Settings, loader: Callable[[Settings], Scorer]) -> None:
        first = ModelProcess(settings, loader)
        self.loaded = first.loaded
        self._calls = {first: 0}  # how many each process has under way
        self._lock = threading.Lock()
        threading.Thread(target=self._grow, args=(settings, loader), daemon=True).start()

    @property
    def trouble(self) -> str | None:
        """Why none of the processes can be used at the moment."""
        with self._lock:
            troubles = [each.trouble for each in self._calls]
        return troubles[0] if all(troubles) else None

    @contextmanager
    def borrow(self) -> Iterator[ModelProcess]:
        """The least busy process that works, if any does."""
        with self._lock:
            chosen = min(self._calls, key=lambda each: (bool(each.trouble), self._calls[each]))
            self._calls[chosen] += 1
        try:
            yield chosen
        finally:
            with self._lock:
                self._calls[chosen] -= 1

    def close(self) -> None:
        with self._lock:
            for each in self._calls:
                each.close()

    def _grow(self, settings: Settings, loader: Callable[[Settings], Scorer]) -> None:
        if self.loaded.exception():
            return
        loaded = self.loaded.result()
        others = [ModelProcess(settings, loader, loaded) for _ in range(1, loaded.processes)]
        with self._lock:
            self._calls |= dict.fromkeys(others, 0)
        wait([each.loaded for each in others])
        log.info("The model's processes have started", extra=fields(processes=loaded.processes))
