"""Getting deleted rows out of SQLite's files, in the way that its makers document.

`secure_delete` zeroes a deleted row. Copies of it stay in the write-ahead log until a checkpoint
truncates that, and in any page from which SQLite once moved it until VACUUM rewrites the file.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from thinslice_app.store import jobs
from thinslice_app.store.database import BUSY_SECONDS, Connection, Database

READER_SECONDS = 0.25  # how long a checkpoint keeps writers waiting for readers of an older state
LARGE_BYTES = 200_000_000  # past this, VACUUM holds up writes for seconds


def size(db: Database) -> int:
    return Path(str(db.url.database)).stat().st_size


def _connect(db: Database, patience: float) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(str(db.url.database), timeout=patience, isolation_level=None))


def truncate_log(db: Database) -> bool:
    """False if a reader was in the way."""
    with db.turn, _connect(db, READER_SECONDS) as conn:
        busy, _, _ = conn.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def rewrite(db: Database) -> None:
    """Reads go on meanwhile, and writes wait. The old pages are gone after `truncate_log`."""
    with _connect(db, BUSY_SECONDS) as conn:
        if size(db) <= LARGE_BYTES:
            conn.execute("PRAGMA temp_store=MEMORY")
        with db.turn:
            conn.execute("VACUUM")


def newest_job(conn: Connection) -> str | None:
    return conn.scalar(sa.select(sa.func.max(jobs.table.c.id)))
