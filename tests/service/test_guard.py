import stat

import httpx
import pytest
from harness.cheap import clip
from harness.server import begin_upload, code_of, reply_to


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "example.com"}, "foreign_host"),
        ({"Host": "127.0.0.1.example.com:8000"}, "foreign_host"),
        ({"Host": "[bad"}, "foreign_host"),
        ({"Origin": "https://example.com"}, "foreign_origin"),
        ({"Origin": "http://127.0.0.1:1"}, "foreign_origin"),
        ({"Origin": "null"}, "foreign_origin"),
    ],
)
def test_with_no_key_other_sites_are_refused(on_sqlite, headers, code):
    assert code_of(on_sqlite.post_clip(clip(), headers)) == (403, code)


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1:9", "[::1]:8000"])
def test_the_services_own_page_is_let_in(on_sqlite, host):
    assert on_sqlite.predict(clip(), headers={"Host": host, "Origin": f"http://{host}"})


def test_a_key_is_checked_before_the_body_is_read(new_server):
    server = new_server(api_keys="first-key, second-key").start()
    with httpx.Client(base_url=server.url, trust_env=False, timeout=120) as stranger:
        for headers in (
            {},
            {"Authorization": "Bearer first"},
            {"Authorization": "Basic first-key"},
        ):
            for path in ("/v1/predictions", "/v1/nowhere", "/metrics"):
                response = stranger.get(path, headers=headers)
                assert code_of(response) == (401, "unauthorized")
                assert response.headers["www-authenticate"] == "Bearer"
        assert stranger.get("/health/ready").json()["key_required"] is True
        assert stranger.get("/openapi.json").status_code == 200
    with begin_upload(server, "Content-Length: 1000000") as connection:
        assert reply_to(connection) == (401, "unauthorized")
    assert server.predict(clip(), headers={"Authorization": "bearer second-key", "Host": "a.test"})
    assert not server.holds("second-key")


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_an_open_address_with_no_key_refuses_to_start(new_server, command):
    server = new_server(command, real=True, host="0.0.0.0").spawn()
    assert server.process.wait(60) == 1
    assert "thinslice key" in server.log
    assert not server.data.exists()


def test_a_second_serve_on_the_same_folder_is_refused(on_sqlite, new_server):
    second = new_server(real=True, data_dir=on_sqlite.data).spawn()
    assert second.process.wait(60) == 1
    assert "--data-dir" in second.log
    assert on_sqlite.predict(clip())


def test_the_data_folder_is_private_and_names_never_become_paths(new_server, gate):
    server = new_server()
    server.data.mkdir(mode=0o755)
    server.start()
    name = "../../escaped.mp4"
    prediction_id = server.enqueue(clip(gate=str(gate)), filename=name, subject=name)
    assert [path.name for path in server.kept] == [prediction_id]
    assert not list(server.folder.parent.rglob("escaped*"))
    for path in [server.data, *server.data.rglob("*")]:
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), path
    assert code_of(server.post_domain("../up")) == (422, "invalid_request")
