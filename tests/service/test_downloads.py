"""Sources that hang, trickle or can't be reached, and what is left of their addresses."""

import json
import signal
import socket
import time

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from harness import origins
from harness.backends import S3_ACCOUNT
from harness.cheap import clip
from harness.server import ASYNC, Server, code_of, shots, unique, until

from thinslice.core.errors import SetupError
from thinslice_app.infra.downloads import SourceUnavailableError
from thinslice_app.infra.folder import require_sources_apart
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.problems import Problem
from thinslice_app.infra.settings import Settings
from thinslice_app.infra.sources import Downloader
from thinslice_app.infra.storage import Storage
from thinslice_app.store.database import Database, database_url
from thinslice_app.store.migrate import MIGRATIONS, altering


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with origins.serve(tmp_path_factory.mktemp("tls")) as origin:
        origin.replies["/videos/good.mp4"] = (200, clip(1))
        yield origin


@pytest.fixture(scope="module")
def plain():
    """The same server without TLS, which stands in for S3 with the bucket `videos`."""
    with origins.serve() as origin:
        origin.env = S3_ACCOUNT | {"AWS_ENDPOINT_URL": origin.url.removesuffix("/videos")}
        yield origin


@pytest.fixture(scope="module")
def server(tmp_path_factory, cheap_model, web, plain):
    env = plain.env | {"SSL_CERT_FILE": str(web.pem)}
    settings = {"sources": f"{web.url},s3://videos", "stall_seconds": 600, "env": env}
    with Server(tmp_path_factory.mktemp("downloads"), model=cheap_model, **settings) as started:
        yield started.start()


@pytest.fixture
def fetch(tmp_path, monkeypatch, plain):
    """Downloads one address in this process, with its folder allowed."""
    for name, value in plain.env.items():
        monkeypatch.setenv(name, value)

    def download(address, **settings):
        allowed = Settings(sources=[address.rpartition("/")[0]], **settings)
        with Downloader(allowed, tmp_path).fetch(address) as fetched:
            return fetched.path.read_bytes()

    return download


def test_twenty_slow_sources_hold_up_nothing_and_stop_when_told(server, web, plain):
    slow = [f"{folder}/{way}" for folder in (web.url, "s3://videos") for way in origins.SLOW]
    posted = [server.post_source(slow[n % len(slow)], ASYNC) for n in range(19)]
    fit = server.start_fit(unique(), videos=shots(range(3))["videos"], source=f"{web.url}/drips")
    until(lambda: web.open + plain.open >= 20)
    assert server.predict(clip())["status"] == "succeeded"
    assert server.post_source(f"{web.url}/good.mp4").status_code == 201
    server.fit(unique(), videos=shots(range(3))["videos"], source=f"{web.url}/good.mp4")

    ids = [reply.json()["id"] for reply in posted]
    for each in (fit, *ids[4:]):
        server.http.post(f"/v1/jobs/{each}/cancel").raise_for_status()
    for each in ids[:4]:
        server.delete(f"/v1/predictions/{each}")
    until(lambda: web.open + plain.open == 0, 30)
    assert not [path for path in server.stored if "spool" in path.parts]


def test_an_erasure_stops_a_download_and_no_signature_outlives_a_stop(new_server, web):
    env = {"SSL_CERT_FILE": str(web.pem)}
    server = new_server(sources=web.url, stall_seconds=600, env=env).start()
    server.post_source(f"{web.url}/drips", ASYNC, subject="ann")
    until(lambda: web.open)
    server.delete("/v1/subjects/ann")
    until(lambda: not web.open, 30)

    signature, videos = unique("sig"), shots(range(3))["videos"]
    canceled = server.start_fit("b", videos=videos, source=f"{web.url}/drips?s={signature}")
    server.http.post(f"/v1/jobs/{canceled}/cancel").raise_for_status()
    server.kill()
    server.start()  # upkeep drops a canceled job's addresses at each start, and every few seconds
    names = ("good.mp4", "none.mp4")
    items = [{"source": f"{web.url}/{names[n % 2]}?s={signature}{'x' * n}"} for n in range(100)]
    server.post_batch(items)
    server.fit("a", videos=videos, source=f"{web.url}/none.mp4?s={signature}")
    server.idle()
    server.process.send_signal(signal.SIGTERM)
    server.process.wait()
    assert not server.holds(signature)


def test_each_job_on_a_host_has_its_own_fate_and_shows_why_it_waits(server, web):
    web.replies["/videos/later.mp4"] = (503, b"")
    waiting = server.post_source(f"{web.url}/later.mp4", ASYNC).json()["id"]
    assert "HTTP 503" in until(lambda: server.job(waiting)["waiting_reason"])
    assert "HTTP 503" in server.get(f"/v1/predictions/{waiting}")["waiting_reason"]
    healthy = server.post_source(f"{web.url}/good.mp4").json()
    assert healthy["id"] not in {line.get("job") for line in server.log_lines if "cause" in line}
    web.replies["/videos/later.mp4"] = (200, clip())
    assert server.ended(waiting)["status"] == "succeeded"
    assert server.job(waiting)["waiting_reason"] is None


def test_a_domains_job_does_not_wait_for_the_addresses_of_a_later_one(server, web, gate):
    name, form = unique(), shots(range(3))
    web.replies["/videos/away.mp4"] = (503, b"")
    blocker = server.start_fit(unique(), **shots(range(3), gate=str(gate)))
    until(lambda: server.job(blocker)["status"] == "running")
    first = server.start_fit(name, **form, source=f"{web.url}/good.mp4")
    second = server.start_fit(name, source=f"{web.url}/away.mp4", add=True)
    gate.touch()
    assert server.ended(first)["version"] == 1
    assert "HTTP 503" in until(lambda: server.job(second)["waiting_reason"])
    web.replies["/videos/away.mp4"] = (200, clip(2))
    assert server.ended(second)["version"] == 2


def test_a_domain_keeps_what_came_by_address_and_tries_again_what_did_not(server, web):
    name, form = unique(), shots(range(60, 64))
    addresses = "\n".join(f"{web.url}/{filename}" for filename in form["videos"])
    served = {f"/videos/{filename}": (200, video) for filename, video in form["videos"].items()}
    late = dict([served.popitem()])
    web.replies |= served
    outside = server.post_domain(name, source=f"{web.url}-private/p60.mp4")
    assert code_of(outside) == (403, "source_not_allowed")
    first = server.fit(name, source=addresses, labels=form["labels"])["versions"][0]["report"]
    assert [each["name"] for each in first["clips"]["set_aside"]] == ["p63.mp4"]
    web.replies |= late | dict.fromkeys(served, (404, b""))
    second = server.fit(name, source=addresses, add=True)["versions"][1]["report"]
    assert (second["clips"]["labelled"], server.reads[-4:]) == (4, [60, 61, 62, 63])
    assert server.http.get(f"/v1/domains/{name}/clips/p60.mp4").content == clip(60)


def test_a_domain_tells_apart_addresses_that_differ_in_their_query(server, web):
    web.replies["/videos/get"] = (200, clip(3))
    addresses = [f"{web.url}/get?id={n}" for n in range(3)]
    ratings = [{"clip": x, "trait": "openness", "value": n / 2} for n, x in enumerate(addresses)]
    domain = server.fit(unique(), source="\n".join(addresses), ratings=json.dumps(ratings))
    assert [video["labels"]["openness"] for video in domain["videos"]] == [0, 0.5, 1]
    assert "id=" not in json.dumps(domain)


def test_a_batch_is_copied_only_a_little_ahead_of_its_scoring(server, web, gate):
    web.replies["/videos/held.mp4"] = (200, clip(gate=str(gate)))
    server.post_batch([{"source": f"{web.url}/held.mp4"}] * 50)
    until(lambda: web.seen.count("/videos/held.mp4") == 32)
    single = server.post_source(f"{web.url}/good.mp4?single", ASYNC).json()["id"]
    until(lambda: "/videos/good.mp4?single" in web.seen)
    assert web.seen.count("/videos/held.mp4") == 32
    gate.touch()
    server.idle()
    assert server.job(single)["status"] == "succeeded"
    assert web.seen.count("/videos/held.mp4") == 50


@pytest.mark.parametrize("way", origins.SLOW)
def test_every_stage_of_a_download_has_a_deadline(fetch, monkeypatch, web, plain, way):
    monkeypatch.setenv("SSL_CERT_FILE", str(web.pem))
    for folder in (web.url, "s3://videos"):
        with pytest.raises(SourceUnavailableError, match="too slowly"):
            fetch(f"{folder}/{way}", stall_seconds=0.4)
    until(lambda: web.open + plain.open == 0, 30)


def test_a_cause_that_may_not_pass_is_named(fetch, monkeypatch, web, plain):
    with pytest.raises(SourceUnavailableError, match="certificate is not trusted: self"):
        fetch(f"{web.url}/good.mp4")
    plain.replies["/videos/off"] = (403, b"<Error><Code>AllAccessDisabled</Code></Error>")
    with pytest.raises(Problem, match="AllAccessDisabled"):
        fetch("s3://videos/off")

    def resolve_nothing(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", resolve_nothing)
    with pytest.raises(SourceUnavailableError, match="name can't be resolved"):
        fetch("https://mistyped.invalid/videos/a.mp4")


def test_s3_requests_carry_no_optional_checksum(fetch, plain, tmp_path):
    plain.replies["/videos/a.mp4"] = (200, clip())
    assert fetch("s3://videos/a.mp4") == clip()
    (video := tmp_path / "video").write_bytes(clip())
    Storage("s3://videos", "own", tmp_path).put("key", video)
    assert "/videos/own/key" in plain.seen
    assert not [name for name in plain.header_names if "checksum" in name or "trailer" in name]


def test_no_folder_of_sources_may_overlap_the_services_own_data(new_server, tmp_path):
    data = tmp_path / "data"
    (tmp_path / "link").symlink_to(data)
    for allowed, storage in (
        (tmp_path.as_uri(), None),
        ((tmp_path / "link").as_uri(), None),
        ((data / "files" / "one").as_uri(), None),
        ("file:///mnt/share", "/mnt/share/thinslice"),
        ("s3://bucket", "s3://bucket/thinslice"),
        ("s3://bucket/thinslice/one", "s3://bucket/thinslice/"),
    ):
        with pytest.raises(SetupError, match="overlaps"):
            require_sources_apart(Settings(data_dir=data, sources=[allowed], storage_url=storage))
    apart = [f"{data.as_uri()}-2", "s3://bucket/thin"]
    require_sources_apart(
        Settings(data_dir=data, sources=apart, storage_url="s3://bucket/thinslice")
    )
    refused = new_server(sources=tmp_path.as_uri()).spawn()
    assert refused.process.wait(60)
    assert "overlaps" in refused.log


def test_a_source_that_an_earlier_release_queued_is_downloaded(new_server, tmp_path):
    (share := tmp_path / "share").mkdir()
    (share / "a.mp4").write_bytes(clip())
    server, config = new_server(sources=share.as_uri()), Config()
    server.data.mkdir()
    db = Database(database_url(Settings(data_dir=server.data)))
    config.set_main_option("script_location", str(MIGRATIONS))
    job = {"id": new_id(), "kind": "prediction", "status": "queued", "reason": "requested"}
    job |= {"lane": "short", "model_id": "first", "source": (share / "a.mp4").as_uri()}
    job |= {
        "run_id": "old",
        "stage": "waiting",
        "total": 1,
        "caller": "",
        "created_at": time.time(),
    }
    job |= dict.fromkeys(("urgent", "starts", "crashes", "done"), 0)
    prediction = {"id": job["id"], "filename": "a.mp4"}
    with altering(db) as conn:
        config.attributes["connection"] = conn
        command.upgrade(config, "0004")
        for name, row in (("jobs", job), ("predictions", prediction)):
            conn.execute(sa.table(name, *map(sa.column, row)).insert(), row)
    db.engine.dispose()
    assert server.start().ended(job["id"])["status"] == "succeeded"
