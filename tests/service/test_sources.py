"""Scoring by address, from a folder, a bucket and a web server of the tests' own."""

import os

import numpy as np
import psycopg
import pytest
from harness import origins
from harness.backends import unmounted
from harness.cheap import PEOPLE, clip
from harness.server import ASYNC, Server, code_of, scores_of, shots, unique, until
from pydantic import ValidationError

from thinslice_app.infra.problems import Problem
from thinslice_app.infra.settings import Settings
from thinslice_app.infra.sources import Downloader

MAX_BYTES, SHARE = 10_000, 60
NOT_ALLOWED, MISSING = (403, "source_not_allowed"), (422, "source_missing")


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with origins.serve(tmp_path_factory.mktemp("tls")) as origin:
        yield origin


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("shares") / "videos").mkdir()
    (folder / "a.mp4").write_bytes(clip(1))
    return folder


@pytest.fixture(scope="module")
def bucket(s3):
    return s3.new_bucket()


@pytest.fixture(scope="module")
def server(tmp_path_factory, cheap_model, postgres, s3, bucket, web, videos):
    settings = {
        "sources": f"{videos.as_uri()},{bucket},{web.url}/",
        "database_url": postgres.new_database(),
        "max_upload_bytes": MAX_BYTES,
        "max_queue": 5,
        "max_batch_queue": SHARE,
        "log_level": "debug",
        "env": s3.env | {"SSL_CERT_FILE": str(web.pem)},
    }
    with Server(tmp_path_factory.mktemp("sources"), model=cheap_model, **settings) as started:
        yield started.start()


@pytest.fixture(params=["file", "s3", "https"])
def put(request, videos, s3, bucket, web):
    """Stores a video, unless it is None, and gives its address."""

    def store(name, content):
        if request.param == "file":
            if content:
                (videos / name).write_bytes(content)
            return (videos / name).as_uri()
        if request.param == "s3":
            if content:
                s3.client.put_object(
                    Bucket=bucket.split("/")[2], Key=f"videos/{name}", Body=content
                )
            return f"{bucket}/{name}"
        if content:
            web.replies[f"/videos/{name.replace(' ', '%20')}"] = (200, content)
        return f"{web.url}/{name}"

    return store


def test_a_source_is_scored_like_its_upload_and_stays_where_it_is(server, put):
    subject, source = unique(), put("my clip.mp4", clip(3))
    for _ in range(2):
        reply = (
            server.post_source(source, subject=subject, reference="v1").raise_for_status().json()
        )
        np.testing.assert_allclose(scores_of(reply), PEOPLE.scores[3], atol=1e-4)
        assert (reply["filename"], reply["reference"]) == ("my clip.mp4", "v1")
        server.predict(clip(3), subject=subject)
        assert server.get(f"/v1/subjects/{subject}")["clips"] == 1
        server.delete(f"/v1/subjects/{subject}")
        assert not server.stored
    assert code_of(server.post_source(put("none.mp4", None))) == MISSING
    large = put("large.mp4", clip().ljust(MAX_BYTES + 1))
    assert code_of(server.post_source(large)) == (413, "file_too_large")


@pytest.mark.parametrize(
    "address",
    [
        "s3://bucket/videos-private/a.mp4",
        "s3://bucket-2/videos/a.mp4",
        "s3://bucket/videos/../a.mp4",
        "file://{folder}/../a.mp4",
        "file://{folder}/%2e%2e/a.mp4",
        "file://elsewhere{folder}/a.mp4",
        "{folder}/a.mp4",
        "http://cdn.example/videos/a.mp4",
        "https://cdn.example.other.example/videos/a.mp4",
        "https://cdn.example@other.example/videos/a.mp4",
        "https://cdn.example\\@other.example/videos/a.mp4",
        "https://cdn.example:8443/videos/a.mp4",
        "https://cdn.example/videos/../a.mp4",
        "https://cdn.example/videos/%2E%2e%2fa.mp4",
        "https://cdn.example/videos/%252e%252e/a.mp4",
        "https://cdn.example/videos/..;/a.mp4",
        "https://cdn.example/videos/..\\a.mp4",
        "https://cdn.example/?/videos/a.mp4",
        "https://[/videos/a.mp4",
    ],
)
def test_an_address_that_only_looks_allowed_is_refused_unread(tmp_path, address):
    prefixes = ["s3://bucket/videos", "https://cdn.example/videos", tmp_path.as_uri()]
    sources = Downloader(Settings(sources=prefixes), tmp_path)
    assert sources.admit("HTTPS://CDN.example:443/videos/z%C3%B6e..mp4?a=/../b") == "zöe..mp4"
    with pytest.raises(Problem, match="THINSLICE_SOURCES"):
        sources.admit(address.format(folder=tmp_path))


def test_nothing_is_allowed_by_default_and_a_bad_prefix_stops_the_start(on_sqlite, videos):
    assert code_of(on_sqlite.post_source((videos / "a.mp4").as_uri())) == NOT_ALLOWED
    for prefix in ("/videos", "http://cdn.example/", "s3://bucket/*", "https://"):
        with pytest.raises(ValidationError, match="name each folder"):
            Settings(sources=[prefix])


def test_links_and_redirects_lead_only_to_what_is_allowed(server, videos, web):
    (outside := videos.with_name("outside.mp4")).write_bytes(clip(222))
    (videos / "inner.mp4").symlink_to("a.mp4")
    (videos / "outer.mp4").symlink_to(outside)
    (videos / "up").symlink_to("..")
    os.mkfifo(videos / "pipe.mp4")
    assert server.post_source((videos / "inner.mp4").as_uri()).status_code == 201
    for name, outcome in (
        ("outer.mp4", NOT_ALLOWED),
        ("up/outside.mp4", NOT_ALLOWED),
        ("pipe.mp4", MISSING),
    ):
        assert code_of(server.post_source((videos / name).as_uri())) == outcome

    with unmounted(videos):
        swapped = server.post_source((videos / "later.mp4").as_uri(), ASYNC).json()["id"]
        until(lambda: server.job(swapped)["waiting_reason"])
        (videos.with_name("aside") / "later.mp4").symlink_to(outside)
    assert server.ended(swapped)["error"]["code"] == "source_not_allowed"

    web.replies |= {"/videos/here": (200, clip()), "/private": (200, clip(222))}
    for target, status in (("here", 201), ("/private", 403), (outside.as_uri(), 403), ("go", 422)):
        web.replies["/videos/go"] = (302, target)
        assert server.post_source(f"{web.url}/go").status_code == status
    assert "/private" not in web.seen
    assert 222 not in server.reads


def test_an_outage_waits_and_a_signature_goes_nowhere_but_to_its_host(server, videos, web):
    path, signature = "/videos/signed.mp4", unique()
    web.replies[path] = (503, b"")
    with unmounted(videos):
        sources = (f"{web.url}/signed.mp4?sig={signature}", (videos / "a.mp4").as_uri())
        replies = [server.post_source(source, ASYNC) for source in sources]
        ids = {reply.json()["id"] for reply in replies}
        until(lambda: ids <= {line.get("job") for line in server.log_lines if "cause" in line})
        assert server.predict(clip())
    web.replies[path] = (200, clip())
    assert [server.ended(each)["status"] for each in ids] == ["succeeded"] * 2
    assert f"{path}?sig={signature}" in web.seen

    web.replies[path] = (403, b"")
    replies += [server.post_source(sources[0]), server.post_source(sources[0], subjct="a")]
    assert code_of(replies[-2]) == (422, "source_denied")
    assert signature not in server.log + str(
        [x.text for x in replies] + server.export("predictions")
    )
    with psycopg.connect(server.settings["database_url"]) as conn:
        assert conn.execute("SELECT count(source) FROM jobs").fetchone() == (0,)


def test_each_item_of_a_batch_has_its_own_outcome_and_a_repeat_adds_nothing(server, videos, gate):
    (videos / "held.mp4").write_bytes(clip(gate=str(gate)))
    held, subject, headers = (videos / "held.mp4").as_uri(), unique(), {"Idempotency-Key": unique()}
    items = [
        {"source": held, "subject": subject, "idempotency_key": "own"},
        {"source": videos.with_name("b.mp4").as_uri()},
        {"source": held, "domain": "nowhere"},
        *({"source": held, "reference": str(n)} for n in range(SHARE - 1)),
        {"source": (videos / "none.mp4").as_uri()},
    ]
    first = server.post_batch(items, headers)
    codes = [each["error"] and each["error"]["code"] for each in first]
    assert codes == [
        None,
        "source_not_allowed",
        "unknown_domain",
        *[None] * (SHARE - 1),
        "queue_full",
    ]
    assert [each["prediction"]["reference"] for each in first[3:6]] == ["0", "1", "2"]
    upload = server.enqueue(clip(77))  # batches have their own share, and their own turn
    gate.touch()
    server.idle()
    assert (server.job(upload)["status"], server.reads[-1]) == ("succeeded", 0)

    again = server.post_batch(items, headers)
    ids = [[each["prediction"]["id"] for each in x[3:-1]] for x in (first, again)]
    assert ids[0] == ids[1]
    assert server.ended(again[-1]["prediction"]["id"])["error"]["code"] == "source_missing"
    single = server.post_source(held, {"Idempotency-Key": "own"}, subject=subject)
    assert single.json()["id"] == first[0]["prediction"]["id"]
    server.delete(f"/v1/subjects/{subject}")
    assert server.post_batch(items[:1])[0]["error"]["code"] == "subject_erased"
    too_many = server.http.post("/v1/predictions:batch", json={"items": [items[1]] * 1001})
    assert code_of(too_many) == (422, "invalid_request")


def test_a_domain_keeps_and_serves_only_what_it_accepted_as_video(server, put):
    name, secret, before = unique(), unique().encode(), server.kept
    uploads = shots(range(4))["videos"] | {"notes.mp4": secret}
    sources = [put("keys.txt", secret), put("p5.mp4", clip(5))]
    server.fit(name, videos=uploads, source="\n".join(sources))
    for filename, status in (("keys.txt", 404), ("notes.mp4", 404), ("p5.mp4", 200)):
        assert server.http.get(f"/v1/domains/{name}/clips/{filename}").status_code == status
    assert secret not in server.http.get(f"/v1/domains/{name}:export").raise_for_status().content
    assert len(server.kept - before) == 5
    with psycopg.connect(server.settings["database_url"]) as conn:
        assert conn.execute("SELECT count(source) FROM clips").fetchone() == (0,)

    mended = server.fit(name, source=put("keys.txt", clip(6)), add=True)
    assert [x["name"] for x in mended["versions"][1]["report"]["clips"]["set_aside"]] == [
        "notes.mp4"
    ]
    server.delete(f"/v1/domains/{name}")
