"""Bringing a database's tables up to date, all or nothing."""

import itertools
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from thinslice.core.errors import SetupError
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.logs import log
from thinslice_app.store import properties
from thinslice_app.store.database import BUSY_SECONDS, Connection, Database, lock

MIGRATIONS = Path(__file__).parent / "migrations"
INSTALLATION = "installation"


def _locked(db: Database) -> Connection:
    """A connection without foreign keys that holds SQLite's write lock, however long that takes."""
    for tries in itertools.count():
        with ExitStack() as stack:
            try:
                conn = stack.enter_context(db.engine.connect())
                conn.detach()  # so that it is closed, and never used again without its foreign keys
                conn.exec_driver_sql("PRAGMA foreign_keys=OFF")
                conn.exec_driver_sql("PRAGMA busy_timeout=1000")
                conn.exec_driver_sql("BEGIN IMMEDIATE")
                conn.exec_driver_sql(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")
            except sa.exc.OperationalError as error:
                if not getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    raise
                if tries % 30 == 1:
                    log.warning(
                        "Waiting for the database, which another process is migrating, "
                        "vacuuming or writing to"
                    )
                time.sleep(0.05)
                continue
            stack.pop_all()
            return conn
    raise AssertionError


@contextmanager
def altering(db: Database) -> Iterator[Connection]:
    """A transaction in which tables may be altered.

    SQLite alters a table by copying it and dropping the original. With foreign keys enforced, that
    drop would cascade to every row that refers to the table, so they are checked afterwards.
    """
    if not db.is_sqlite:
        with db.write() as conn:
            lock(conn, "migrations")
            yield conn
        return
    with _locked(db) as conn:
        schema = conn.exec_driver_sql("PRAGMA schema_version").scalar()
        yield conn
        altered = schema != conn.exec_driver_sql("PRAGMA schema_version").scalar()
        if altered and conn.exec_driver_sql("PRAGMA foreign_key_check").first():
            detail = "A migration would leave rows without their parents, so nothing was changed."
            raise SetupError("migration_failed", detail)
        conn.commit()


def migrate(db: Database) -> str:
    """Returns this database's own id."""
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    try:
        with altering(db) as conn:
            config.attributes["connection"] = conn
            command.upgrade(config, "head")
            installation = properties.get(conn, INSTALLATION)
            if installation is None:
                properties.put(conn, INSTALLATION, installation := new_id())
            return installation
    except CommandError as error:
        raise SetupError(
            "database_mismatch", f"A newer release wrote this database ({error}). Upgrade."
        ) from error
    except sa.exc.DBAPIError as error:
        raise SetupError(
            "database_unavailable", f"The database can't be opened: {error.orig}"
        ) from error
