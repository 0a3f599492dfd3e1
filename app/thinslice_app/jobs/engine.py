"""The durable queue. This is the only module that knows DBOS.

A run is a workflow that takes ids and returns nothing. It happens at least once, so handlers
keep their state in our own tables and publish on a condition.
"""

import contextvars
import math
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions

from thinslice_app.infra.logs import log
from thinslice_app.infra.problems import outage
from thinslice_app.jobs.signals import Signals
from thinslice_app.store.database import Connection, Database, after_commit, open_engine
from thinslice_app.store.schema import in_chunks

APPLICATION = "thinslice"
VERSION = "1"  # DBOS strands runs queued under another version, so upgrades must keep this
WORKFLOW = "run"
POLL_SECONDS = 0.5
EPOCH = 1_700_000_000  # priorities are seconds since then, which fit DBOS's 31 bits
UNFINISHED = ["ENQUEUED", "DELAYED", "PENDING"]
FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


@dataclass(frozen=True)
class Handler:
    """How one process serves a queue."""

    work: Callable[..., None]
    threads: int
    # If set, every run names a partition. They take turns, and each gets at most this many threads.
    partition_threads: int | None = None


class Interrupted(Exception):
    """The database is away. It has no message, as the engine logs and stores those."""


class Engine:
    def __init__(self, db: Database, signals: Signals) -> None:
        self._signals = signals
        # A lost record of the engine's own only repeats a run, so it needn't wait for the disk.
        self._engine = open_engine(db.url, sync_commits=False)
        DBOS.migrate(db.url.render_as_string(hide_password=False))
        self._client = DBOSClient(
            system_database_engine=self._engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
        )
        self._stopped = threading.Event()
        self._run_ended = threading.Event()
        self._ended_queues: set[str] = set()

    def enqueue(
        self,
        conn: Connection,
        queue: str,
        run_id: str,
        *args: str | int,
        delay: float = 0,
        partition: str | None = None,
        due: float | None = None,
        timeout: float | None = None,
    ) -> None:
        """Queue a run in the caller's transaction. A run id that is in use is left as it is.

        In a partition, the run that is `due` first starts first. One that outlasts its `timeout`
        counts as over.
        """
        options = EnqueueOptions(
            workflow_name=WORKFLOW, queue_name=queue, workflow_id=run_id, app_version=VERSION
        )
        if delay:
            options["delay_seconds"] = delay
        if partition is not None:
            options["queue_partition_key"] = f"@{partition}"
        if due:
            options["priority"] = int(due) - EPOCH
        if timeout:
            options["workflow_timeout"] = timeout
        self._client.enqueue_in_transaction(conn, options, queue, *args)
        if not delay:
            after_commit(conn, partial(self._signals.send, queue))

    def unfinished(self, run_ids: Collection[str]) -> set[str]:
        return self._among(run_ids, UNFINISHED)

    def running(self, run_ids: Collection[str]) -> set[str]:
        return self._among(run_ids, ["PENDING"])

    def _among(self, run_ids: Collection[str], statuses: list[str]) -> set[str]:
        found = (self._runs(workflow_ids=chunk, status=statuses) for chunk in in_chunks(run_ids))
        return {run.workflow_id for runs in found for run in runs}

    def cancel(self, run_ids: Collection[str]) -> None:
        """Take runs out of queues that no worker may ever serve again."""
        for chunk in in_chunks(run_ids):
            self._client.cancel_workflows(chunk)

    def busy_workers(self) -> set[str]:
        return {run.executor_id for run in self._runs(status="PENDING")}

    def purge_history(self) -> None:
        while runs := self._runs(status=FINISHED, limit=200):
            self._client.delete_workflows([run.workflow_id for run in runs])
            time.sleep(0.05)  # on SQLite, other writers need a turn

    def _runs(self, **where: Any) -> list[Any]:
        return self._client.list_workflows(load_input=False, load_output=False, **where)

    def start(self, worker_id: str, handlers: Mapping[str, Handler]) -> None:
        """Serve these queues and no others. Once for a process."""

        def handle(queue: str, *args: str | int) -> None:
            try:
                handlers[queue].work(*args)
            except Exception as error:
                log.exception("A run was interrupted")
                raise (Interrupted if outage(error) else RuntimeError) from None
            finally:
                self._ended_queues.add(queue)
                self._run_ended.set()

        keep_trying = DBOS.step(
            name="handle",
            retries_allowed=True,
            should_retry=lambda error: isinstance(error, Interrupted),
            max_attempts=sys.maxsize,
            backoff_rate=1,
        )(handle)

        # Jobs count their own starts, as they must record the failure when they give up.
        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)
        def run(queue: str, *args: str | int) -> None:
            try:  # outside any step, whose record would cost each run two more transactions
                contextvars.Context().run(handle, queue, *args)
            except Interrupted:
                keep_trying(queue, *args)

        dbos = DBOS(
            config={
                "name": APPLICATION,
                "application_version": VERSION,
                "executor_id": worker_id,
                "system_database_engine": self._engine,
                "serializer": DBOSPortableJSONSerializer(),
                "run_migrations": False,
                "log_level": "WARNING",
            }
        )
        for queue, handler in handlers.items():
            # `register_queue` stores one concurrency for all workers. This one is ours alone.
            dbos._registry._register_internal_queue(
                queue,
                worker_concurrency=handler.threads,
                partition_worker_concurrency=handler.partition_threads,
                polling_interval_sec=POLL_SECONDS,
            )
        DBOS.listen_queues(list(handlers))
        DBOS.launch()
        for queue in handlers:
            self._signals.listen(queue, partial(self._wake, queue))
            self._wake(queue)
        threading.Thread(target=self._refill, name="refill", daemon=True).start()

    def _wake(self, queue: str) -> None:
        if not self._stopped.is_set():
            DBOS.wake_queue(queue)

    def _refill(self) -> None:
        """Look for more work when a run ends. DBOS frees its place a moment after the handler."""
        while self._run_ended.wait():
            self._run_ended.clear()
            queues = list(self._ended_queues)
            self._ended_queues.difference_update(queues)
            for pause in (0.004, 0.008, 0.03):
                time.sleep(pause)
                for queue in queues:
                    self._wake(queue)
                if self._run_ended.is_set():
                    break

    def take_over(self, worker_ids: Collection[str]) -> None:
        """Queue again what these workers had started."""
        DBOS.recover_workflows(list(worker_ids))

    def stop(self, grace: float) -> None:
        """Start no more runs, and give those under way `grace` seconds."""
        self._stopped.set()
        DBOS.destroy(workflow_completion_timeout_sec=math.ceil(grace))
