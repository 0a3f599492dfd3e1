import subprocess
import sys

import pytest
import yaml
from harness.server import ROOT, environment
from typer.testing import CliRunner

from thinslice.core.bundle import Bundle
from thinslice_app.cli import app


def thinslice(*arguments, python=(), **settings):
    command = [sys.executable, *python, "-m", "thinslice_app", *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), capture_output=True, text=True, timeout=900
    )


def test_help_imports_nothing_heavy():
    run = thinslice("--help", python=("-X", "importtime"))
    assert all(name in run.stdout for name in ("serve", "worker", "predict", "train", "evaluate"))
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert not imported & {"torch", "numpy", "fastapi", "pydantic", "sqlalchemy"}


def test_the_version_names_the_release_that_is_cited_and_the_bundled_model():
    cited = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"]
    printed = CliRunner().invoke(app, ["--version"]).stdout
    assert printed == f"thinslice {cited}, bundled model {Bundle.open().id}\n"


def test_asking_for_a_gpu_that_is_not_there_fails_at_the_start(new_server):
    server = new_server(real=True, device="cuda", env={"CUDA_VISIBLE_DEVICES": ""}).spawn()
    assert server.process.wait(120) == 1
    assert "CUDA" in server.log
    assert "Traceback" not in server.log


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"max_queue": "many"}, "THINSLICE_MAX_QUEUE"),
        ({"webhook_urls": "http://127.0.0.1:9/"}, "thinslice key --webhook"),
        ({"webhook_urls": "http://127.0.0.1:9/", "webhook_secret": "s3cret!"}, "--webhook"),
        ({"webhook_urls": "http://127.0.0.1:9/", "webhook_secret": "A" * 20}, "24 or more"),
        ({"storage_url": "s3:/bucket"}, "s3://bucket/prefix"),
        ({"api_keys": "ts.raed." + "s3cret".ljust(43, "x")}, "predict, read, adapt, erase"),
        ({"api_keys": "one,ts.read." + "s3cret".ljust(42, "x")}, "key 2 looks scoped"),
        ({"api_keys": ","}, "lists nothing"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_shown(tmp_path, settings, advice):
    arguments = ["serve", "--no-worker", "--port", "0", "--data-dir", str(tmp_path)]
    run = CliRunner().invoke(app, arguments, env=environment(**settings))
    assert run.exit_code == 1
    assert advice in run.stderr
    assert "s3cret" not in run.stderr


def test_a_bad_database_is_named_and_no_secret_shown(tmp_path):
    url = "mysql://me:s3cret!@127.0.0.1/db"
    run = thinslice("serve", "--no-worker", "--port", 0, "--data-dir", tmp_path, database_url=url)
    assert (run.returncode, "postgresql://" in run.stderr, "s3cret" in run.stderr) == (
        1,
        True,
        False,
    )


def test_keys_are_new_each_time():
    keys = {CliRunner().invoke(app, ["key"]).stdout.strip() for _ in range(2)}
    assert [len(key) > 40 and "," not in key for key in keys] == [True, True]
