"""`thinslice doctor`, which runs every runtime, and so also shows that none reaches out."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from thinslice import doctor
from thinslice.core.traits import TRAITS
from thinslice_app.cli.doctor import lines
from thinslice_app.store import sqlite_version

# Ends the process at the first call, from Python or any library, that names an address beyond
# loopback or looks a name up. Nothing is sent.
GUARD = r"""
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct addrinfo;
static void refuse(const char *what) {
    int log = open(getenv("GUARD_LOG"), O_WRONLY | O_CREAT | O_APPEND, 0600);
    _exit(write(log, what, strlen(what)) ? 97 : 98);
}
int connect(int fd, __CONST_SOCKADDR_ARG to, socklen_t size) {
    int family = to.__sockaddr__->sa_family;
    if (family == AF_INET && ntohl(to.__sockaddr_in__->sin_addr.s_addr) >> 24 != 127)
        refuse("IPv4");
    if (family == AF_INET6 && !IN6_IS_ADDR_LOOPBACK(&to.__sockaddr_in6__->sin6_addr))
        refuse("IPv6");
    return ((typeof(&connect))dlsym(RTLD_NEXT, "connect"))(fd, to, size);
}
int getaddrinfo(const char *name, const char *port, const struct addrinfo *hints,
                struct addrinfo **found) {
    if (name && strcmp(name, "127.0.0.1") && strcmp(name, "::1")) refuse(name);
    return ((typeof(&getaddrinfo))dlsym(RTLD_NEXT, "getaddrinfo"))(name, port, hints, found);
}
"""
PROGRAM = "import typer; from thinslice_app.cli.doctor import doctor; typer.run(doctor)"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """Runs Python under the guard, with none of the variables that would quieten a library, and
    no proxy, which could be on loopback. Gives the result and what the guard stopped."""
    folder = tmp_path_factory.mktemp("guard")
    library, log = folder / "guard.so", folder / "log"
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("the guard needs Linux and a C compiler")
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library, "-ldl"]
    subprocess.run(command, input=GUARD, text=True, check=True)
    dropped = "TELEMETRY", "OFFLINE", "PROXY"
    env = {k: v for k, v in os.environ.items() if not any(word in k.upper() for word in dropped)}

    def run(*arguments):
        log.write_text("")
        result = subprocess.run(
            [sys.executable, "-c", *arguments],
            env={**env, "LD_PRELOAD": str(library), "GUARD_LOG": str(log)},
            capture_output=True,
            text=True,
        )
        return result, log.read_text()

    return run


@pytest.fixture(scope="module")
def warm():
    return doctor.fill_caches()


def test_the_guard_stops_a_look_up(guarded):
    result, stopped = guarded("import socket; socket.getaddrinfo('localhost', None)")
    assert (result.returncode, stopped) == (97, "localhost")


@pytest.mark.long
def test_every_runtime_scores_the_sample_alike_and_none_reaches_beyond_loopback(guarded, warm):
    result, stopped = guarded(PROGRAM, "--json", "--device", "cpu")
    assert (result.returncode, stopped) == (0, ""), result.stdout + result.stderr
    found = doctor.Diagnosis.model_validate(json.loads(result.stdout))
    assert (found.ok, found.device, found.runtime) == (True, "cpu", "onnx-int8")
    assert {trial.name for trial in found.trials} >= {"torch-fp32", "onnx-fp32", "onnx-int8"}
    for trial in found.trials:
        assert tuple(trial.scores) == tuple(TRAITS)
        assert trial.distance <= 0.015
        assert trial.clips_a_second > 0
    assert f"{Path.home()}/" not in result.stdout
    assert "Runs on onnx-int8 (cpu). The model was made for int8" in "".join(lines(found))


def test_after_the_download_a_start_needs_no_network_and_no_transformers(guarded, warm):
    code = (
        "import sys, thinslice; from thinslice.core.bundle import SAMPLE\n"
        "with thinslice.Pipeline(device='cpu') as pipeline: pipeline.score(SAMPLE)\n"
        "assert 'transformers' not in sys.modules"
    )
    result, stopped = guarded(code)
    assert (result.returncode, stopped) == (0, ""), result.stderr
    assert all(any(folder.iterdir()) for folder in warm)


def test_a_failure_is_reported_with_its_remedy(tmp_path):
    found = doctor.diagnose(device="cpu", encoders=tmp_path)
    assert not found.ok
    assert all(trial.error and not trial.scores for trial in found.trials)
    assert "hf download" in found.advice[0]
    assert "failed: " in "".join(lines(found))


def test_a_runtime_that_gives_wrong_scores_fails_and_the_fastest_right_one_is_named(monkeypatch):
    def trial(model, encoders, device, name, option):
        scores = dict.fromkeys(TRAITS, 0.6 if name == "onnx-int8" else 0.5)
        speed = {"onnx-int8": 3, "onnx-fp32": 2}.get(name, 1)
        return doctor.Trial(
            device=device, runtime=option, name=name, scores=scores, clips_a_second=speed
        )

    monkeypatch.setattr(doctor, "_try", trial)
    found = doctor.diagnose(device="cpu", runtime="onnx-int8")
    assert not found.ok
    assert "onnx-int8 on cpu gives wrong scores" in found.advice[0]
    assert found.advice[1].endswith("--device cpu --runtime onnx.")


def test_a_sqlite_with_the_wal_reset_bug_is_named():
    for affected in "3.40.1", "3.44.5", "3.45.9", "3.50.6", "3.51.2":
        assert f"SQLite {affected} has" in sqlite_version.warning(affected)
    assert not any(map(sqlite_version.warning, ["3.44.6", "3.50.7", "3.51.3", "3.52.0"]))
