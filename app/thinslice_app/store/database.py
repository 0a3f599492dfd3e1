"""Connections, transactions and locks that mean the same on SQLite and PostgreSQL.

SQLite runs one write at a time. PostgreSQL runs them side by side, so a write whose check must
hold until it commits takes a `lock` first. Take them in this order: a request's idempotency key,
the domains, the erasures, a subject, and only then change rows.
"""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection as Connection

from thinslice.core.errors import SetupError
from thinslice_app.infra.logs import log
from thinslice_app.infra.settings import Settings

STAMPS = "stamps"
BUSY_SECONDS = 30


def database_url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.data_dir / "thinslice.db"))
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(settings.database_url.get_secret_value())
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
    raise SetupError(
        "database_url_invalid",
        "THINSLICE_DATABASE_URL must look like postgresql://user:password@host/database, or for "
        "several hosts like postgresql://user:password@/database?host=a:5432&host=b:5432. "
        "Leave it unset for SQLite in the data folder.",
    )


def open_engine(url: sa.URL, *, sync_commits: bool = True) -> sa.Engine:
    if url.get_backend_name() == "sqlite":
        arguments = {"timeout": BUSY_SECONDS, "isolation_level": "IMMEDIATE"}
        options: dict[str, Any] = {"pool_size": 8, "max_overflow": -1}
        sync = "synchronous=FULL" if sync_commits else "synchronous=NORMAL"
        pragmas = ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON", sync)
        setup = [f"PRAGMA {pragma}" for pragma in pragmas]
    else:
        arguments = {"connect_timeout": 5, "tcp_user_timeout": 15_000}
        options = {"pool_size": 12, "max_overflow": 0, "pool_use_lifo": True, "pool_pre_ping": True}
        # The timeout frees the locks of a machine that vanishes while it holds them.
        setup = ["SET idle_in_transaction_session_timeout = '10s'"]
        setup += [] if sync_commits else ["SET synchronous_commit = off"]
    engine = sa.create_engine(url, hide_parameters=True, connect_args=arguments, **options)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        for statement in setup:
            connection.execute(statement)
        connection.commit()

    return engine


def after_commit(conn: Connection, action: Callable[[], object]) -> None:
    """Run `action` once this write has been committed, and never if it fails."""
    conn.info["after_commit"].append(action)


def _locking(name: str, shared: bool) -> tuple[str, tuple[int]]:
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    return f"pg_advisory_xact_lock{'_shared' if shared else ''}(%s::bigint)", (key,)


def lock(conn: Connection, name: str, *, shared: bool = False) -> None:
    """Keep other writes that take this lock out until this one ends. Shared holders overlap."""
    if conn.dialect.name != "sqlite":
        call, key = _locking(name, shared)
        conn.exec_driver_sql(f"SELECT {call}", key)


def clock(conn: Connection) -> float:
    """The time by the one clock that all machines share."""
    if conn.dialect.name == "sqlite":
        return time.time()
    return float(conn.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())


def stamp(conn: Connection) -> float:
    """The time of a change that readers follow in order. See `Database.settled`."""
    if conn.dialect.name == "sqlite":
        return time.time()
    call, key = _locking(STAMPS, shared=True)
    query = f"SELECT extract(epoch FROM clock_timestamp()) FROM {call}"
    return float(conn.exec_driver_sql(query, key).scalar_one())


class Database:
    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self.engine = open_engine(url)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # This process's writers queue here, since SQLite's own wait is a loop of sleeps.
        self.turn = threading.Lock() if self.is_sqlite else nullcontext()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the records."""
        with self.engine.connect() as conn:
            if self.is_sqlite:
                conn.exec_driver_sql("BEGIN")
            else:
                conn.execution_options(isolation_level="REPEATABLE READ")
            yield conn
            conn.commit()  # a rollback would discard psycopg's prepared statements

    @contextmanager
    def write(self) -> Iterator[Connection]:
        actions: list[Callable[[], object]] = []
        with self.turn, self.engine.begin() as conn:
            if self.is_sqlite:
                conn.exec_driver_sql("BEGIN IMMEDIATE")
            conn.info["after_commit"] = actions
            yield conn
        for action in actions:
            try:
                action()
            except Exception:  # the write stands; upkeep repeats what was missed
                log.exception("A step after a commit failed")

    @contextmanager
    def settled(self) -> Iterator[Connection]:
        """A moment at which every write that has called `stamp` has committed.

        Whatever commits afterwards has a later stamp, and a higher number from any sequence that
        it draws after its stamp. So a reader that keeps its place by either misses nothing.
        """
        with self.write() as conn:
            lock(conn, STAMPS)
            yield conn

    def in_batches(self, step: Callable[[Connection], int]) -> None:
        """Repeat a small write until it changes no row, leaving most of the time to others."""
        while True:
            started = time.monotonic()
            with self.write() as conn:
                if not step(conn):
                    return
            time.sleep(min(1.0, 2 * (time.monotonic() - started)))
