"""A service process on loopback, and the requests that tests make of it."""

import csv
import http.client
import io
import json
import os
import re
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np

from harness.cheap import PEOPLE, clip
from thinslice.core.traits import TRAITS

ROOT = Path(__file__).parents[1]
ENDED = ("succeeded", "failed", "canceled")
ASYNC = {"Prefer": "respond-async"}
SHIFT = np.array([0.2, -0.2, 0.2, -0.2, 0.2])


def until(check, seconds=90):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


def unique(stem="n"):
    return f"{stem}-{uuid.uuid4().hex[:12]}"


def environment(**settings):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("THINSLICE_")}
    return kept | {f"THINSLICE_{name.upper()}": str(value) for name, value in settings.items()}


def search_path(checkout):
    return os.pathsep.join(str(checkout / name) for name in ("models", "app", "client", "."))


def cheap_module(checkout):
    return "harness.cheap" if (checkout / "harness").is_dir() else "tests.service.cheap"


def code_of(response):
    """The status and code of a reply that must be a problem."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    problem = response.json()
    assert problem["status"] == response.status_code
    assert problem["detail"]
    return response.status_code, problem["code"]


def scores_of(reply):
    return np.array([reply["traits"][trait]["score"] for trait in TRAITS])


def table(labels, subjects=None):
    """A CSV file from five labels for each video's name."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["video", *TRAITS, *(["subject"] if subjects else [])])
    for name, row in labels.items():
        extra = [subjects.get(name, "")] if subjects else []
        writer.writerow([name, *np.clip(row, 0, 1).round(4), *extra])
    return text.getvalue().encode()


def shots(people, shift=SHIFT, subjects=None, **script):
    """Made-up videos, and a table that labels each as the base model's scores plus `shift`."""
    videos = {f"p{person}.mp4": clip(person, **script) for person in people}
    labels = {f"p{person}.mp4": PEOPLE.scores[person] + shift for person in people}
    return {"videos": videos, "labels": table(labels, subjects)}


class Server:
    """`thinslice serve` or `thinslice worker`, with the real model or the cheap scorer.

    `checkout` runs the code of another commit, with that commit's own cheap scorer.
    """

    def __init__(self, folder, command="serve", *, real=False, env=None, checkout=ROOT, **settings):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.data = Path(settings.pop("data_dir", folder / "data"))
        self.settings = {"port": 0, "worker_port": 0, "data_dir": self.data, **settings}
        self.env = {"CHEAP_READS": str(folder / "reads"), **(env or {})}
        self.env["PYTHONPATH"] = search_path(checkout)
        self._module = "thinslice_app" if real else cheap_module(checkout)
        self._checkout = checkout
        self._command = command
        self.process = self.http = None

    def spawn(self):
        self._log_start = len(self.log)
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", self._module, self._command],
                env=environment(**self.settings) | self.env,
                cwd=self._checkout,
                stdout=log,
                stderr=log,
            )
        return self

    def start(self, ready=True, **changes):
        self.settings |= changes
        return self.spawn().connect(ready)

    def connect(self, ready=True):
        def address():
            assert self.process.poll() is None, self.log[self._log_start :]
            return re.search(r"Listening on (http://[\d.:]+)", self.log[self._log_start :])

        def is_ready():
            return address() and self.http.get("/health/ready").status_code == 200

        self.url = until(address, 300)[1]
        key = self.settings.get("api_keys", "").split(",")[0]
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        if self.http:
            self.http.close()
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        if ready:
            until(is_ready, 900)  # the first start may download the encoders
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.http:
            self.http.close()
        # A process that is killed outright can't save its coverage.
        if self.process and "COVERAGE_PROCESS_CONFIG" in os.environ:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(3)
        self.kill()

    @property
    def log(self):
        path = self.folder / "log"
        return path.read_text() if path.exists() else ""

    @property
    def log_lines(self):
        return [json.loads(line) for line in self.log.splitlines()]

    @property
    def reads(self):
        """The person of each clip that the cheap scorer has begun to read."""
        path = self.folder / "reads"
        lines = path.read_text().splitlines() if path.exists() else []
        return [int(line.split()[1]) for line in lines]

    @property
    def stored(self):
        """The videos in the data folder, kept or in transit."""
        folders = (self.data / "files", self.data / "spool")
        return {path for folder in folders for path in folder.glob(f"*/{'[0-9a-f]' * 32}")}

    @property
    def kept(self):
        """Those of them that are in the storage. A worker's own copies come and go."""
        return {path for path in self.stored if "files" in path.parts}

    def holds(self, text):
        """Whether these bytes are in the log or anywhere in the data folder."""
        needle = text.encode()
        for path in [self.folder / "log", *self.data.rglob("*")]:
            try:
                if path.is_file() and needle in path.read_bytes():
                    return True
            except FileNotFoundError:
                pass
        return False

    def get(self, path, **params):
        response = self.http.get(path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def post_clip(self, video, headers=None, params=None, filename="clip.mp4", **fields):
        files = {"video": (filename, video)}
        return self.http.post(
            "/v1/predictions", files=files, data=fields, headers=headers, params=params
        )

    def predict(self, video, **options):
        response = self.post_clip(video, **options)
        assert response.status_code == 201, response.text
        return response.json()

    def enqueue(self, video, **fields):
        response = self.post_clip(video, ASYNC, **fields)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def post_source(self, source, headers=None, **fields):
        return self.http.post("/v1/predictions", json={"source": source, **fields}, headers=headers)

    def post_batch(self, items, headers=None):
        """Each item's outcome."""
        response = self.http.post("/v1/predictions:batch", json={"items": items}, headers=headers)
        assert response.status_code == 202, response.text
        return response.json()["items"]

    def export(self, name, **params):
        response = self.http.get(f"/v1/{name}:export", params=params).raise_for_status()
        return [json.loads(line) for line in response.iter_lines()]

    def idle(self, seconds=180):
        """Wait until no prediction is left to score."""

        def unfinished(status):
            return self.get("/v1/predictions", status=status, limit=1)["items"]

        until(lambda: not any(map(unfinished, ("queued", "running", "queued"))), seconds)

    def post_domain(self, name, videos=None, labels=None, *, add=False, headers=None, **fields):
        parts = [("videos", video) for video in (videos or {}).items()]
        if labels is not None:
            parts.append(("labels", ("labels.csv", labels)))
        texts = fields if add else {"name": name, **fields}
        parts += [(field, (None, value)) for field, value in texts.items()]
        path = f"/v1/domains/{name}/clips" if add else "/v1/domains"
        return self.http.post(path, files=parts, headers=headers)

    def start_fit(self, name, **options):
        response = self.post_domain(name, **options)
        assert response.status_code == 202, response.text
        return response.json()["job"]["id"]

    def fit(self, name, **options):
        job = self.ended(self.start_fit(name, **options))
        assert job["status"] == "succeeded", job
        return self.get(f"/v1/domains/{name}")

    def activate(self, name, version, **options):
        path = f"/v1/domains/{name}/active-version"
        return self.http.put(path, json={"version": version}, **options)

    def delete(self, path):
        """Delete something, and wait until it has left the disks."""
        response = self.http.delete(path)
        assert response.status_code in (202, 204), response.text
        if response.status_code == 202:
            until(lambda: self.get(response.headers["location"])["status"] == "done")

    def unready(self):
        """Why the service isn't ready, if it isn't."""
        return self.http.get("/health/ready").json().get("detail")

    def job(self, job_id):
        return self.get(f"/v1/jobs/{job_id}")

    def ended(self, job_id, seconds=180):
        return until(lambda: (job := self.job(job_id))["status"] in ENDED and job, seconds)

    def settled(self, name):
        """The domain, once its latest job has ended."""
        self.ended(self.get(f"/v1/domains/{name}")["job"]["id"])
        return self.get(f"/v1/domains/{name}")


def begin_upload(server, *headers):
    """A connection on which a prediction's headers, and none of its body, have been sent."""
    url = httpx.URL(server.url)
    connection = socket.create_connection((url.host, url.port), timeout=60)
    lines = ["POST /v1/predictions HTTP/1.1", "Host: localhost", *headers]
    lines.append("Content-Type: multipart/form-data; boundary=b\r\n\r\n")
    connection.sendall("\r\n".join(lines).encode())
    return connection


def reply_to(connection):
    """The status and code of the problem that comes back."""
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.load(response)["code"]
