"""A PostgreSQL server and an S3 server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psycopg

from harness.server import unique, until
from thinslice_app.infra.storage import MARKER

S3_ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_PROXY": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}


def postgres_folder():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=0
    )
    return Path(found).resolve().parent if found else None


def missing():
    """What of the two servers, and of the client for S3, isn't installed."""
    modules = [name for name in ("moto", "flask", "s3fs") if not find_spec(name)]
    return modules + ([] if postgres_folder() else ["PostgreSQL"])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, programs=None, options="-N 200"):
        self._programs, self._options = programs or postgres_folder(), options
        self._folder, self._port = tempfile.mkdtemp(), free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # it won't run as root
        if self._user:
            shutil.chown(self._folder, self._user)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder, *arguments]
        subprocess.run(
            command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL
        )

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} {self._options}"
        self._run("pg_ctl", "-o", options, "-l", f"{self._folder}/log", "-w", "start")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "-m", mode, "-w", "stop")

    def __enter__(self):
        self._run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    @property
    def process_id(self):
        return int(Path(self._folder, "postmaster.pid").read_text().split()[0])

    def dump(self, url):
        """A database as plain SQL statements."""
        command = [self._programs / "pg_dump", "--inserts", "--no-owner", url]
        lines = subprocess.check_output(command, text=True).splitlines(keepends=True)
        return "".join(line for line in lines if not line.startswith(("--", "\\")))

    def new_database(self):
        name, server = unique("db"), f"postgresql://test@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as conn:
            conn.execute(f'CREATE DATABASE "{name}"')
        return f"{server}/{name}"


class S3:
    def __init__(self, port):
        import boto3

        url = f"http://127.0.0.1:{port}"
        self.port = port
        self.env = S3_ACCOUNT | {"AWS_ENDPOINT_URL": url}
        self.client = boto3.client(
            "s3", "us-east-1", endpoint_url=url, aws_access_key_id="t", aws_secret_access_key="t"
        )

    def new_bucket(self):
        self.client.create_bucket(Bucket=(name := unique("bucket")))
        return f"s3://{name}/videos"

    def keys(self, url):
        listing = self.client.list_objects_v2(Bucket=url.split("/")[2])
        keys = [item["Key"] for item in listing.get("Contents", [])]
        return [key for key in keys if not key.endswith(MARKER)]


class Link:
    """A loopback port that leads to the S3 server, and passes nothing while it is cut."""

    def __init__(self, s3):
        self._up, self._port = threading.Event(), s3.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.env = s3.env | {"AWS_ENDPOINT_URL": url}
        self._up.set()
        threading.Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def cut(self):
        self._up.clear()
        try:
            yield
        finally:
            self._up.set()

    def close(self):
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                far = socket.create_connection(("127.0.0.1", self._port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, target):
        with suppress(OSError), target:
            while (data := source.recv(1 << 20)) and self._up.wait():
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)


@contextmanager
def unmounted(folder):
    """An empty folder in this one's place, which is how a share looks when it is not mounted."""
    aside = folder.rename(folder.with_name("aside"))
    folder.mkdir(exist_ok=True)
    try:
        yield
    finally:
        shutil.rmtree(folder)
        aside.rename(folder)


@contextmanager
def s3_server():
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with running(command, port):
        yield S3(port)


@contextmanager
def running(command, port, **options):
    """A server's process, once it listens on this port."""
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    )

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        until(listening)
        yield process
    finally:
        process.kill()
        process.wait()
