"""Schemathesis against the committed openapi.yaml."""

import re
import subprocess
import sys
from typing import get_args

import pytest
import yaml
from harness.cheap import clip
from harness.server import ROOT, environment, shots

from thinslice.core.errors import WarningCode
from thinslice.core.reading import Speaker
from thinslice_app.infra.codes import ERROR_MEANINGS, ERRORS, WARNINGS
from thinslice_app.predictions.schemas import SPEAKER_REASONS

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


def test_the_committed_document_is_the_one_served(on_sqlite):
    assert yaml.safe_load((ROOT / "openapi.yaml").read_bytes()) == on_sqlite.get("/openapi.json")


def raised(pattern, *folders):
    files = [file for folder in folders for file in ROOT.glob(f"{folder}/**/*.py")]
    return {found for file in files for found in re.findall(pattern, file.read_text())}


def test_every_code_that_is_raised_is_documented():
    listed = {(str(status), code) for status, codes in ERRORS.items() for code in codes}
    assert set() < raised(r'Problem\(\s*(\d+),\s*"(\w+)"', "app") <= listed
    library = [f"models/thinslice/{name}" for name in ("media", "faces", "labels", "adaptation")]
    refusals = raised(r'InputError\(\s*"(\w+)"', *library)
    # Only commands raise this one. The service refits an archive that another model made.
    assert set() < refusals - {"model_mismatch"} <= ERROR_MEANINGS.keys()
    for page, codes in ("api", ERROR_MEANINGS), ("videos", [*WARNINGS, *SPEAKER_REASONS]):
        assert set(codes) <= set(re.findall(r"`(\w+)`", (ROOT / "docs" / f"{page}.md").read_text()))
    assert set(WARNINGS) == set(get_args(WarningCode))
    assert set(SPEAKER_REASONS) == set(get_args(Speaker.__annotations__["reason"]))


@pytest.mark.long
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_no_request_gets_a_5xx_or_an_undocumented_reply(request, new_server, tmp_path, database):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    server = new_server(database_url=url).start()
    # Some replies then hold real records, and "0" is a name that the generator soon tries.
    server.fit("0", **shots(range(5)))
    for domain in ("", "0"):
        server.predict(clip(), subject="0", domain=domain)
    command = [sys.executable, "-m", "schemathesis.cli", "run", str(ROOT / "openapi.yaml")]
    command += ["--url", server.url, "--checks", CHECKS, "--max-examples", "15"]
    command += ["--phases", "examples,coverage,fuzzing", "--seed", "0", "--no-color"]
    command += ["--suppress-health-check", "all", "--request-timeout", "90"]
    env = environment() | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert sum(line["message"] == "Request" for line in server.log_lines) > 300
