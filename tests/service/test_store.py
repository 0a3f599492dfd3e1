"""The database's own machinery, with no server."""

import pkgutil
import random
import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from harness.server import until

from thinslice.core.errors import SetupError
from thinslice_app import store
from thinslice_app.infra.settings import Settings
from thinslice_app.jobs.signals import Signals
from thinslice_app.store import database, domains, jobs, predictions, properties, vacuum
from thinslice_app.store.database import Database, database_url, stamp
from thinslice_app.store.jobs import JobRow, Kind, Lane, Status
from thinslice_app.store.migrate import migrate
from thinslice_app.store.predictions import FileRow, Filter
from thinslice_app.store.schema import metadata

ONLY_SQLITE = pytest.mark.parametrize("db", ["sqlite"], indirect=True)
ONLY_POSTGRES = pytest.mark.parametrize("db", ["postgres"], indirect=True)


def test_the_migrations_build_the_tables_that_the_code_uses(db):
    for module in pkgutil.iter_modules(store.__path__, f"{store.__name__}."):
        pkgutil.resolve_name(module.name)
    assert migrate(db) == migrate(db)
    with db.write() as conn:
        assert compare_metadata(MigrationContext.configure(conn), metadata) == []
        conn.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer release"):
        migrate(db)


def test_a_settled_reader_waits_for_a_stamped_write(db):
    def read():
        with db.settled() as conn:
            return properties.get(conn, "late")

    with ThreadPoolExecutor(1) as threads, db.write() as conn:
        stamp(conn)
        reading = threads.submit(read)
        with pytest.raises(TimeoutError):
            reading.result(0.3)
        properties.put(conn, "late", "seen")
    assert reading.result() == "seen"


@ONLY_POSTGRES
def test_a_connection_that_died_while_idle_is_replaced(db):
    with db.engine.connect() as other:
        other.detach()
        with db.read() as idle:
            backend = idle.scalar(sa.text("SELECT pg_backend_pid()"))
        other.execute(sa.select(sa.func.pg_terminate_backend(backend, 5000)))
    with db.read() as conn:
        assert conn.scalar(sa.text("SELECT pg_backend_pid()")) != backend


@ONLY_POSTGRES
def test_writes_overlap_on_postgres(db):
    with db.write() as first, db.write() as second:
        assert stamp(first) <= stamp(second)


@ONLY_POSTGRES
@pytest.mark.parametrize(
    "url",
    [
        "postgresql://test:two words@127.0.0.1:{port}/{name}",
        "postgresql://test@127.0.0.1:{port}/{name}?options=-c%20work_mem%3D8MB",
        "postgresql://test@/{name}?host=127.0.0.1:{port}&host=127.0.0.1:{port}",
    ],
)
def test_notifications_arrive_by_any_url_that_queries_do(db, url):
    url = url.format(port=db.url.port, name=db.url.database)
    listener, heard = Signals(Database(database_url(Settings(database_url=url)))), threading.Event()
    listener.listen("topic", heard.set)
    sender = Signals(db)
    until(lambda: sender.send("topic") or heard.is_set(), 20)


@ONLY_SQLITE
def test_a_filtered_page_costs_about_as_much_as_an_unfiltered_one(db):
    with db.write() as conn:
        domains.insert(conn, "d", "rare", 0)
        for number in range(3000):
            status = Status.SUCCEEDED if number > 20 else Status.FAILED
            job = JobRow(f"{number:032x}", Kind.PREDICTION, Lane.SHORT, "m", 0, status=status)
            jobs.insert(conn, replace(job, domain_id="d" if number < 50 else None))
            names = f"person{number // 10}", f"video{number // 10}"
            predictions.insert(conn, FileRow(job.id, "a.mp4", "", *names, "auto", True))

    def steps(**only):
        counted = []
        with db.read() as conn:
            conn.connection.set_progress_handler(lambda: counted.append(1), 10)
            assert len(predictions.page(conn, None, 10, Filter(**only))) == 10
        return len(counted)

    narrow = [{}, {"subject": "person9"}, {"reference": "video9"}, {"domain_id": "d"}]
    filters = [{"status": Status.FAILED}, *({"status": Status.SUCCEEDED, **x} for x in narrow)]
    assert max(steps(**each) for each in filters) < 3 * steps()


@ONLY_SQLITE
def test_rows_that_sqlite_has_moved_leave_no_copy_while_others_go_on_writing(db, tmp_path):
    table, dice, stop = properties.table, random.Random(0), threading.Event()
    names = [f"person-{dice.getrandbits(64):016x}" for _ in range(3000)]
    kept = names[1::2]

    def resize(conn, name):  # rows that grow split their pages
        conn.execute(table.update().filter_by(name=name).values(value="x" * dice.randrange(900)))

    def on_disk():
        content = b"".join(path.read_bytes() for path in tmp_path.iterdir()).decode("latin-1")
        return set(re.findall("person-[0-9a-f]{16}", content)) & set(names)

    def keep_writing():
        while not stop.wait(0.001):
            with db.write() as conn:
                resize(conn, dice.choice(kept))

    with db.write() as conn:
        conn.execute(table.insert(), [{"name": name, "value": ""} for name in names])
        for name in dice.sample(names, len(names)):
            resize(conn, name)
    with db.write() as conn:
        conn.execute(table.delete().where(table.c.name.in_(names[::2])))
    with db.engine.connect() as conn:
        conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    assert on_disk() > set(kept)  # so secure_delete and a checkpoint are not enough
    with ThreadPoolExecutor(1) as threads:
        writing = threads.submit(keep_writing)
        try:
            vacuum.rewrite(db)
            until(lambda: vacuum.truncate_log(db))
        finally:
            stop.set()
    writing.result()
    with db.write() as conn:  # a connection that cached old pages must not write them back
        for name in kept[:300]:
            conn.execute(table.update().filter_by(name=name).values(value=""))
    assert on_disk() == set(kept)
    with closing(sqlite3.connect(db.url.database)) as conn:
        assert conn.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@ONLY_SQLITE
def test_a_start_waits_for_as_long_as_another_process_migrates_and_says_why(
    db, caplog, monkeypatch
):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.1)
    starting = [Database(db.url) for _ in range(2)]
    with ThreadPoolExecutor(2) as threads:
        with db.write():
            ids = threads.map(migrate, starting)
            until(lambda: caplog.text.count("another process is migrating") == 2)
        assert set(ids) == {migrate(db)}
    for each in starting:
        each.engine.dispose()
