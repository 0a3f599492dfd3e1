"""Hints that something has changed, so that nobody waits out a polling interval.

They reach this process at once, and other processes through PostgreSQL's NOTIFY. A hint may be
lost: every listener also polls.
"""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue

from thinslice_app.infra.ids import new_id
from thinslice_app.infra.logs import log
from thinslice_app.store import notifications
from thinslice_app.store.database import Database

TOPICS_AT_ONCE = 50  # a notification holds 8,000 bytes


class Signals:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._sender = new_id()
        self._listeners: dict[str, list[Callable[[], object]]] = {}
        self._lock = threading.Lock()
        self._outbox: SimpleQueue[str] = SimpleQueue()
        if not db.is_sqlite:
            for relay in (self._relay_in, self._relay_out):
                threading.Thread(target=relay, name="signals", daemon=True).start()

    def listen(self, topic: str, listener: Callable[[], object]) -> None:
        with self._lock:
            self._listeners.setdefault(topic, []).append(listener)

    @contextmanager
    def listening(self, topic: str, listener: Callable[[], object]) -> Iterator[None]:
        self.listen(topic, listener)
        try:
            yield
        finally:
            with self._lock:
                self._listeners[topic].remove(listener)
                if not self._listeners[topic]:
                    del self._listeners[topic]

    def send(self, topic: str) -> None:
        self._dispatch(topic)
        if not self._db.is_sqlite:
            self._outbox.put(topic)

    def _dispatch(self, topic: str) -> None:
        with self._lock:
            listeners = list(self._listeners.get(topic, ()))
        for listener in listeners:
            listener()

    def _relay_out(self) -> None:
        """Send hints in transactions of their own, many at a time.

        PostgreSQL commits the transactions that call NOTIFY one after another, so sending each
        hint from the write that caused it would slow all writes down.
        """
        while topics := {self._outbox.get()}:
            while not self._outbox.empty() and len(topics) < TOPICS_AT_ONCE:
                topics.add(self._outbox.get())
            try:
                notifications.notify(self._db, json.dumps([self._sender, *topics]))
            except Exception:
                log.debug("A notification was lost")
            time.sleep(0.005)

    def _relay_in(self) -> None:
        while True:
            try:
                for payload in notifications.listen(self._db):
                    sender, *topics = json.loads(payload)
                    for topic in topics if sender != self._sender else ():
                        self._dispatch(topic)
            except Exception:
                log.warning("Lost the database's notifications; polling until they return")
                time.sleep(2)
