"""The packages as users install them, outside the checkout."""

import ast
import json
import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from harness.cheap import clip, make_model
from harness.server import Server, until
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip"]
INSTALL = runpy.run_path(ROOT / "scripts" / "install.py")
Machine = INSTALL["Machine"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_an_installed_copy_scores_a_clip(tmp_path, sample_clip, pipeline):
    # The dependencies are this environment's; thinslice itself is the installed copy.
    site, source = tmp_path / "site", f"git+{ROOT.as_uri()}" if (ROOT / ".git").exists() else ROOT
    subprocess.run([*PIP, "install", "-q", "--no-deps", "-t", site, source], check=True)
    assert {path.name for path in site.glob("[!.]*") if path.suffix != ".dist-info"} == {
        *("bin", "thinslice", "thinslice_app", "thinslice_client")
    }
    assert "non-commercial" in next(site.glob("*.dist-info/METADATA")).read_text("utf-8")
    assert list(site.glob("thinslice_app/web/**/index.html"))
    (tmp_path / "clips" / "deep").mkdir(parents=True)
    shutil.copy(sample_clip, tmp_path / "clips" / "deep" / "Zoë")
    (tmp_path / "clips" / "broken.mov").write_text("A letter.")
    done = subprocess.run(
        [site / "bin" / "thinslice", "predict", "clips", "--json", "--include", "alignment"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        stdout=subprocess.PIPE,
    )
    broken, scored = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, broken["error"]["code"]) == (1, "not_a_video")
    assert scored["path"] == "clips/deep/Zoë"
    assert scored["alignment"]["words"]
    scores = [trait["score"] for trait in scored["traits"].values()]
    assert scores == pytest.approx(pipeline.read(sample_clip).scores, abs=1e-3)


def test_the_clients_wheel_holds_only_the_client_and_needs_only_httpx_and_pydantic(tmp_path):
    subprocess.run([*PIP, "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT / "client"], check=True)
    imported = set()
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        about = f"thinslice_client-{PROJECT['version']}.dist-info"
        assert {name.split("/")[0] for name in wheel.namelist()} == {"thinslice_client", about}
        assert "thinslice_client/py.typed" in wheel.namelist()
        for name in (name for name in wheel.namelist() if name.endswith(".py")):
            for node in ast.walk(ast.parse(wheel.read(name))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    imported.add(getattr(node, "module", node.names[0].name).split(".")[0])
    outside = imported - sys.stdlib_module_names - {"thinslice_client"}
    assert outside == {"httpx", "anyio", "pydantic"}  # httpx brings anyio


def test_the_api_runs_without_the_models_libraries(tmp_path, sample_clip):
    left_out = {canonicalize_name(name) for name in INSTALL["NOT_FOR_THE_API"]}
    assert left_out <= {canonicalize_name(name) for name in INSTALL["requirements"]()}
    modules = [
        module
        for module, owners in packages_distributions().items()
        if left_out & set(map(canonicalize_name, owners)) and module.isidentifier()
    ]
    assert {"torch", "_dlib_pybind11", "transformers"} <= set(modules)
    blocker = f"import sys; sys.modules.update(dict.fromkeys({modules}))"
    (tmp_path / "sitecustomize.py").write_text(blocker)
    shared = {"data_dir": tmp_path / "data", "model": make_model(tmp_path / "model", "first")}
    with (
        Server(tmp_path / "api", real=True, worker=False, max_seconds=2, **shared) as api,
        Server(tmp_path / "worker", "worker", **shared) as worker,
    ):
        api.env["PYTHONPATH"] += os.pathsep + str(tmp_path)
        api.start(ready=False)
        api.enqueue(clip(1))
        # Behind a queue, the API reads a video's length itself.
        assert api.post_clip(sample_clip.read_bytes()).json()["code"] == "too_long"
        worker.spawn()
        until(lambda: not api.unready())
        api.predict(clip(2), subject="anna")
        assert len(api.get("/v1/subjects/anna")["vector"]) == 5


def test_the_tested_versions_are_inside_the_declared_ranges():
    pins = re.findall(r"^(\S+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    pinned = {canonicalize_name(name): version for name, version in pins}
    for each in map(Requirement, PROJECT["dependencies"]):
        assert pinned[canonicalize_name(each.name)] in each.specifier, each
    client = tomllib.loads((ROOT / "client" / "pyproject.toml").read_text())["project"]
    assert set(client["dependencies"]) <= set(PROJECT["dependencies"])
    accepted = Requirement("python" + PROJECT["requires-python"]).specifier
    assert tuple(accepted.filter(f"3.{minor}" for minor in range(30))) == INSTALL["PYTHONS"]


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (("CPython 3.11", "Linux", "x86_64", "2.28"), ""),
        (("CPython 3.14", "Darwin", "arm64", "14.0"), ""),
        (("CPython 3.10", "Linux", "x86_64", "2.36"), "Python 3.11 to 3.14"),
        (("CPython 3.15", "Linux", "aarch64", "2.36"), "Python 3.11 to 3.14"),
        (("CPython 3.12", "Darwin", "x86_64", "15.1"), "Apple silicon"),
        (("CPython 3.12", "Darwin", "arm64", "13.6.1"), "macOS 14"),
        (("CPython 3.12", "Linux", "x86_64", ""), "glibc 2.28"),
        (("CPython 3.12", "Windows", "AMD64", ""), "WSL"),
    ],
)
def test_an_unsupported_machine_gets_one_sentence(machine, cause):
    sentence = Machine(*machine).obstacle()
    assert cause in sentence
    assert bool(sentence) == bool(cause)
    assert ". " not in sentence


def fake_torch(folder, version):
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / f"torch-{version}-py3-none-any.whl", "w") as wheel:
        about = f"torch-{version}.dist-info"
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{about}/RECORD", "")
    (folder / "index.html").write_text(f'<a href="torch-{version}-py3-none-any.whl">torch</a>')
    return folder.parent.as_uri()


@pytest.fixture
def usual_index(tmp_path, monkeypatch):
    """Leaves pip one index, which has torch's usual build and nothing else."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    version = INSTALL["torch_pin"]().partition("==")[2]
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("PIP_INDEX_URL", fake_torch(tmp_path / "usual" / "torch", version))
    return version


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has two builds")
def test_the_cpu_build_is_taken_and_a_failed_environment_is_made_again(tmp_path, usual_index):
    venv = tmp_path / "venv"
    (venv / "leftover").mkdir(parents=True)
    index = fake_torch(tmp_path / "cpu" / "torch", f"{usual_index}+cpu")
    command = [sys.executable, ROOT / "scripts/install.py", "--venv", venv, "--torch", "cpu"]

    def install():
        return subprocess.run([*command, "--torch-index", index], capture_output=True, text=True)

    assert "delete it" in install().stderr  # a folder that it didn't make is never emptied
    assert (venv / "leftover").exists()
    (venv / INSTALL["UNFINISHED"]).touch()
    assert install().returncode == 1  # the index has none of the other packages
    assert list(venv.glob(f"lib/*/site-packages/torch-{usual_index}+cpu.dist-info"))
    assert (venv / INSTALL["UNFINISHED"]).exists()
    assert not (venv / "leftover").exists()


def test_an_index_that_cannot_be_reached_is_given_up(tmp_path, usual_index, monkeypatch):
    monkeypatch.setenv("PIP_TARGET", str(tmp_path / "site"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert not INSTALL["install_cpu_torch"](f"http://127.0.0.1:{closed.getsockname()[1]}/")


@pytest.fixture
def cards(tmp_path, monkeypatch):
    """Takes what a stand-in for nvidia-smi is to print."""
    tool = tmp_path / "tools" / "nvidia-smi"
    tool.parent.mkdir()
    tool.touch(0o755)
    monkeypatch.setenv("PATH", f"{tool.parent}{os.pathsep}{os.environ['PATH']}")
    return lambda listing: tool.write_text(f"#!/bin/sh\necho '{listing}'\n")


@pytest.mark.parametrize(
    ("listing", "build"),
    [
        ("580.65.06, 9.0", "cu130"),
        ("550.54.15, 9.0", "cu126"),
        ("580.65.06, 8.6\n580.65.06, 7.0", "cu126"),
        ("515.105.01, 8.0", None),
        ("No devices were found", None),
    ],
)
def test_the_build_suits_the_driver_and_the_oldest_card(listing, build, cards):
    cards(listing)
    assert INSTALL["build_for_gpu"]() == build


def test_an_older_driver_gets_its_build_from_beside_the_cpu_index(
    cards, tmp_path, usual_index, monkeypatch
):
    cards("550.54.15, 9.0")
    monkeypatch.setenv("PIP_TARGET", str(tmp_path / "site"))
    fake_torch(tmp_path / "cu126" / "torch", f"{usual_index}+cu126")
    INSTALL["choose_torch"]("auto", (tmp_path / "cpu").as_uri())
    assert (tmp_path / "site" / f"torch-{usual_index}+cu126.dist-info").exists()
