"""A running process: its HTTP server, its worker and its chores, and the order they stop in."""

import math
import os
import signal
import socket
import threading
import time
from typing import NoReturn

import uvicorn

from thinslice_app.api.app import create_app
from thinslice_app.api.state import ProcessState
from thinslice_app.infra.folder import Workspace
from thinslice_app.infra.logs import log
from thinslice_app.infra.settings import Settings
from thinslice_app.jobs import finisher, videos
from thinslice_app.jobs.context import Context
from thinslice_app.models import fleet
from thinslice_app.models.pool import ModelPool
from thinslice_app.models.reader import Reader
from thinslice_app.models.scorer import Prober
from thinslice_app.worker.upkeep import start_upkeep
from thinslice_app.worker.worker import Worker


class Process:
    def __init__(
        self,
        settings: Settings,
        workspace: Workspace,
        listener: socket.socket | None,
        model: ModelPool | None,
        prober: Prober,
        *,
        api: bool,
    ) -> None:
        self._ctx = ctx = Context.open(settings, workspace)
        self._listener, self._model = listener, model
        if model:
            fleet.refuse_accidental_switch(ctx)
        videos.adopt_storage(ctx, may_move=api)
        videos.watch_storage(ctx)
        if api and ctx.db.is_sqlite:  # this is the only API, and it has taken no upload yet
            try:
                videos.sweep(ctx, older_than=0)
            except OSError:
                log.warning("Unclaimed videos are left for later", exc_info=True)
        self._state = ProcessState(ctx, prober, loading=model is not None)
        config = uvicorn.Config(
            create_app(self._state, probes_only=not api),
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_keep_alive=75,  # longer than proxies and clients keep an idle connection
            timeout_graceful_shutdown=math.ceil(settings.drain_seconds) + 1,
        )
        self._server = uvicorn.Server(config)
        self._http = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._worker: Worker | None = None
        self._signalled = False

    def run(self) -> NoReturn:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._on_signal)
        if self._listener:
            host, port = self._listener.getsockname()[:2]
            self._http.start()
            log.info("Listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
        stopped, state = threading.Event(), self._state
        start_upkeep(self._ctx, stopped)
        while not self._signalled:
            if self._listener and not self._http.is_alive():
                raise RuntimeError("The HTTP server stopped.")
            if self._model and self._model.loaded.done() and not self._worker:
                reader = Reader(self._model.loaded.result(), self._model, state.prober)
                self._worker = Worker(self._ctx, reader)
                self._worker.start()
                state.own_worker, state.loading = self._worker.status, False
            time.sleep(0.02 if state.loading else 0.1)
        self._drain(stopped)

    def _on_signal(self, *_: object) -> None:
        if self._signalled:
            os._exit(1)  # asked twice; accepted jobs resume at the next start
        self._signalled = True

    def _drain(self, stopped: threading.Event) -> NoReturn:
        """Answer open requests while the worker still works for them, then let it finish."""
        log.info("Draining")
        self._server.should_exit = True
        if self._listener:
            self._http.join()
        stopped.set()
        if self._worker:
            self._worker.stop()
        finisher.scrub_at_stop(self._ctx)
        log.info("Stopped")
        os._exit(0)  # waits for no thread that is still at work; the child processes end with this
