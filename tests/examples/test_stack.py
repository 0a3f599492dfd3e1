"""The stack of compose.yaml, with its programs run directly and not in containers."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from harness import backends, origins
from harness.cheap import clip, make_model
from harness.server import ROOT, Server, shots, until

PROGRAMS = Path(os.environ.get("STACK_PROGRAMS", ""))
SECRETS = {"THINSLICE_API_KEYS": "a-key", "DATABASE_PASSWORD": "ab12", "STORAGE_SECRET": "cd34"}
CONNECTIONS_A_PROCESS = 25

pytestmark = pytest.mark.skipif(not PROGRAMS.name, reason="STACK_PROGRAMS is unset (see .ci/run)")


def configure(folder, variables):
    """What `docker compose config` makes of the file, with this `.env`."""
    shutil.copy(ROOT / "compose.yaml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    command = [PROGRAMS / "docker-compose", "--profile=gpu", "config", "--format=json"]
    env = {"HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def peak_memory(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


@pytest.mark.parametrize("secret", SECRETS)
def test_compose_refuses_to_go_without_a_secret(tmp_path, secret):
    done = configure(tmp_path, SECRETS | {secret: ""})
    assert done.returncode
    assert "make the secrets" in done.stderr


def test_the_stack_scores_fits_and_erases(tmp_path):
    with ExitStack() as stack:
        own_s3 = stack.enter_context(origins.serve())  # the user's bucket, apart from the stack
        own_s3.replies["/videos/a.mp4"] = (200, clip(9))
        dotenv = SECRETS | backends.S3_ACCOUNT | {"THINSLICE_SOURCES": "s3://videos"}
        dotenv["AWS_ENDPOINT_URL"] = own_s3.url.removesuffix("/videos")
        services = json.loads(configure(tmp_path, dotenv).stdout)["services"]
        storage, database = services["storage"], services["database"]
        for program, service in (("rclone", storage), ("postgres", database)):
            version = subprocess.check_output([PROGRAMS / program, "--version"], text=True)
            assert service["image"].rpartition(":")[2] in version

        volume, port = tmp_path / "volume", backends.free_port()
        *shell, script = storage["entrypoint"]
        script = script.replace("/data", str(volume)).replace(":8080", f"127.0.0.1:{port}")
        env = storage["environment"] | {"PATH": f"{PROGRAMS}:{os.defpath}", "HOME": str(tmp_path)}
        rclone = stack.enter_context(backends.running([*shell, script], port, env=env))
        options = " ".join(database["command"][1:])
        url = stack.enter_context(backends.Postgres(PROGRAMS, options)).new_database()
        with psycopg.connect(url) as conn:
            [allowed] = conn.execute("SHOW max_connections").fetchone()
        assert int(allowed) > (1 + 18) * CONNECTIONS_A_PROCESS

        def spawn(name, **settings):
            env = services[name]["environment"] | {"THINSLICE_DATABASE_URL": url}
            endpoint = env["THINSLICE_STORAGE_ENDPOINT"]
            env["THINSLICE_STORAGE_ENDPOINT"] = endpoint.replace(
                "storage:8080", f"127.0.0.1:{port}"
            )
            settings |= {"model": model, "api_keys": "a-key", "data_dir": tmp_path / "data"}
            server = Server(tmp_path / name, services[name]["command"][0], env=env, **settings)
            return stack.enter_context(server).spawn()

        def videos():
            return list(volume.rglob("[0-9a-f]" * 32 + "/" + "[0-9a-f]" * 32))

        model = make_model(tmp_path / "model", "first")
        api, worker = spawn("api", worker=False), spawn("worker")
        api.connect()
        assert api.post_source("s3://videos/a.mp4", subject="ann").status_code == 201
        before = peak_memory(rclone)
        assert api.predict(clip().ljust(60_000_000))["status"] == "succeeded"
        assert peak_memory(rclone) - before < 30_000_000
        api.fit("a", **shots(range(5), subjects={"p0.mp4": "ann"}))
        assert api.http.get("/v1/domains/a/clips/p1.mp4").content == clip(1)
        until(lambda: len(videos()) == 5)
        api.delete("/v1/subjects/ann")
        assert len(videos()) == 4
        # The sweep runs at each start, and lists the uploads in parts, of which there are none.
        assert [line for line in api.log_lines + worker.log_lines if line["level"] == "error"] == []
