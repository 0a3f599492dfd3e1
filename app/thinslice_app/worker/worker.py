"""A worker: it takes jobs from the queues, shows that it is alive, and covers for dead workers."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from thinslice_app.domains.downloading import download_clips
from thinslice_app.domains.fitting import fit_domain
from thinslice_app.domains.rollout import Rollout
from thinslice_app.infra.background import repeat
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.logs import fields, log
from thinslice_app.infra.problems import outage
from thinslice_app.jobs import announcements
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.engine import Handler
from thinslice_app.jobs.runner import Attempt, Runner
from thinslice_app.jobs.service import queue_name
from thinslice_app.models import fleet
from thinslice_app.models.reader import Reader
from thinslice_app.predictions.downloading import download_video
from thinslice_app.predictions.scoring import score_prediction
from thinslice_app.store import workers
from thinslice_app.store.database import clock
from thinslice_app.store.jobs import Kind, Lane
from thinslice_app.store.workers import HEARTBEAT_SECONDS, WorkerRow
from thinslice_app.webhooks.delivery import Courier
from thinslice_app.worker.events import render

WEBHOOK_THREADS = 8


def _download(attempt: Attempt) -> None:
    (download_video if attempt.job.kind == Kind.PREDICTION else download_clips)(attempt)


class Worker:
    def __init__(self, ctx: Context, reader: Reader) -> None:
        self._ctx, self._reader, loaded = ctx, reader, reader.loaded
        self._runner = Runner(ctx, self._trouble)
        self._stopped, self._beating = threading.Event(), threading.Lock()
        with ctx.db.write() as conn:
            # This process holds the workspace's lock, so the worker that last used it is dead.
            workers.vacate(conn, ctx.workspace.token)
            about = (loaded.bundle.id, loaded.device, loaded.runtime)
            self._row = WorkerRow(new_id(), ctx.workspace.token, *about, clock(conn))
        self._rollout = Rollout(ctx, loaded.bundle, self._row)

    def status(self) -> WorkerRow:
        return replace(self._row, trouble=self._trouble())

    def _trouble(self) -> str | None:
        if cause := self._ctx.storage.trouble:
            return f"The video storage can't be used: {cause}."
        return self._reader.pool.trouble

    def start(self) -> None:
        self._beat()
        self._rollout.follow()
        repeat(self._beat, HEARTBEAT_SECONDS, self._stopped)
        self._ctx.engine.start(self._row.id, self._handlers())
        repeat(self._watch, HEARTBEAT_SECONDS, self._runner.draining)
        row = self._row
        about = fields(model=row.model_id, device=row.device, runtime=row.runtime)
        log.info(f"Ready to score. {self._reader.loaded.bundle.terms}", extra=about)

    def _handlers(self) -> dict[str, Handler]:
        reader = self._reader
        concurrency = reader.loaded.processes * reader.loaded.concurrency
        downloads = self._ctx.settings.max_downloads

        def lane(work: Callable[[Attempt], None], threads: int, share: int = 1) -> Handler:
            return Handler(partial(self._runner.run, work), threads, max(1, threads // share))

        lanes = {
            # A third for each partition, so that one key's sources can't take them all.
            Lane.DOWNLOAD: lane(_download, downloads, share=3),
            Lane.SHORT: lane(partial(score_prediction, reader), concurrency),
            Lane.LONG: lane(partial(score_prediction, reader), max(1, concurrency - 1)),
            Lane.DOMAIN: lane(partial(fit_domain, reader), 1),
        }
        queues = {queue_name(name, self._row.model_id): each for name, each in lanes.items()}
        courier = Courier(self._ctx, render)
        return queues | {announcements.QUEUE: Handler(courier.deliver, WEBHOOK_THREADS)}

    def stop(self) -> None:
        """Give running jobs their time to end. Another worker resumes the rest."""
        self._runner.draining.set()
        self._ctx.engine.stop(self._ctx.settings.drain_seconds)
        self._stopped.set()
        try:
            with self._beating, self._ctx.db.write() as conn:
                workers.vacate(conn, self._row.workspace)
        except Exception as error:
            if outage(error) is None:
                raise

    def _beat(self) -> None:
        with self._beating, self._ctx.db.write() as conn:
            if not self._stopped.is_set():
                workers.beat(conn, self.status())

    def _watch(self) -> None:
        busy = self._ctx.engine.busy_workers()  # read first: a worker beats before it takes a job
        with self._ctx.db.read() as conn:
            dead = busy - {worker.id for worker in workers.alive(conn)} - {self._row.id}
        if dead:
            log.warning("Taking over from dead workers", extra=fields(workers=sorted(dead)))
            self._ctx.engine.take_over(dead)
        self._runner.stop_lost_attempts()
        self._rollout.follow()
        fleet.route_jobs(self._ctx)
