"""Install this checkout at the tested versions, with the build of torch that suits the machine.

It needs only the standard library, and an old Python can run it far enough to be refused.
"""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "constraints.txt"
TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
# torch's usual build is for CUDA 13. Older drivers and cards need the one for CUDA 12.6.
USUAL_BUILD, OLDER_BUILD = "cu130", "cu126"
USUAL_DRIVER, USUAL_CAPABILITY, OLDEST_DRIVER = 580, 7.5, 525
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
UNFINISHED = ".unfinished"  # marks an environment that was made here and never got its packages
# What only scoring, training and the backfill import.
NOT_FOR_THE_API = frozenset(
    """dlib-bin face_recognition_models huggingface-hub onnx onnxruntime onnxscript pyarrow
    opencv-python-headless scikit-learn silero-vad tokenizers torch transformers""".split()  # noqa: SIM905
)


class Machine(NamedTuple):
    python: str  # such as "CPython 3.11"
    system: str
    processor: str
    release: str  # of macOS, or of glibc on Linux

    @classmethod
    def here(cls) -> "Machine":
        build = "free-threaded " if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
        version = ".".join(platform.python_version_tuple()[:2])
        library, release = platform.libc_ver()
        return cls(
            f"{build}{platform.python_implementation()} {version}",
            platform.system(),
            platform.machine(),
            platform.mac_ver()[0] or (release if library == "glibc" else ""),
        )

    def obstacle(self) -> str:
        """Why the dependencies have no wheels for this machine. Empty if they have."""
        release = tuple(map(int, re.findall(r"\d+", self.release)))
        if self.system == "Darwin":
            if self.processor != "arm64" or release < (14,):
                return (
                    "On a Mac, thinslice needs Apple silicon and macOS 14 or later, and this "
                    f"Python is on {self.processor} with macOS {self.release}: use the Dockerfile."
                )
        elif self.system != "Linux":
            return f"thinslice needs Linux or macOS, not {self.system}: use WSL or the Dockerfile."
        elif self.processor not in ("x86_64", "aarch64"):
            return f"thinslice needs an x86-64 or 64-bit Arm processor, not {self.processor}."
        elif release < (2, 28):
            return (
                f"thinslice needs glibc 2.28 or later, and this Linux has "
                f"{self.release or 'none'}: use the Dockerfile."
            )
        if self.python not in [f"CPython {version}" for version in PYTHONS]:
            return (
                f"thinslice needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and {sys.executable} is "
                f"{self.python}: make the environment with another, as in "
                f"`make PYTHON=python{PYTHONS[1]}`."
            )
        return ""


def build_for_gpu() -> "str | None":
    """The build of torch that this machine's NVIDIA driver and cards can run, if there is one."""
    tool = shutil.which("nvidia-smi")
    if not tool:
        return USUAL_BUILD if Path("/dev/nvidiactl").exists() else None
    query = [tool, "--query-gpu=driver_version,compute_cap", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True).stdout
    cards = re.findall(r"^(\d+)[\d.]*, (\d+\.\d+)$", listing, re.MULTILINE)
    if not cards:
        return None
    driver, capability = int(cards[0][0]), min(float(card[1]) for card in cards)
    if driver < OLDEST_DRIVER:
        print(f"NVIDIA's driver {driver} is too old for torch, which needs {OLDEST_DRIVER}.")
        return None
    return USUAL_BUILD if driver >= USUAL_DRIVER and capability >= USUAL_CAPABILITY else OLDER_BUILD


def pip(*arguments: "str | Path") -> "list[str | Path]":
    return [sys.executable, "-m", "pip", "install", *arguments]


def torch_pin() -> str:
    return next(line for line in CONSTRAINTS.read_text().split() if line.startswith("torch=="))


def install_cpu_torch(index: str) -> bool:
    """From pip's own sources if they have it, or else from `index`, which gets one short try."""
    for source in ([], ["--index-url", index, "--retries", "0", "--timeout", "10"]):
        command = pip("--no-deps", *source, f"{torch_pin()}+cpu")
        if subprocess.run(command, capture_output=True).returncode == 0:
            return True
    return False


def requirements() -> "dict[str, str]":
    """Each dependency as it is declared, by its name."""
    import tomllib

    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return {re.split(r"[\[<=>]", each)[0]: each for each in declared["dependencies"]}


def lowest_versions() -> str:
    """Constraints that hold each dependency at the lowest version that it is declared to take."""
    bounds = {name: re.search(r">=([\w.]+)", each) for name, each in requirements().items()}
    return "".join(f"{name}=={bound[1]}\n" for name, bound in bounds.items() if bound)


def install(options: argparse.Namespace) -> None:
    editable = ["--editable"] if options.editable else []
    project = f"{ROOT}[{options.extras}]" if options.extras else ROOT
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as constraints:
        constraints.write(lowest_versions() if options.lowest else CONSTRAINTS.read_text())
        constraints.flush()
        held = ["--constraint", constraints.name]
        if options.api:
            needed = [each for name, each in requirements().items() if name not in NOT_FOR_THE_API]
            subprocess.run(pip(*held, *needed, "s3fs"), check=True)
            subprocess.run(pip("--no-deps", *editable, ROOT), check=True)
            return
        if platform.system() == "Linux":  # where torch's usual build brings CUDA with it
            choose_torch(options.torch, options.torch_index)
        subprocess.run(pip(*held, *editable, project), check=True)


def choose_torch(build: str, index: str) -> None:
    on_gpu = None if build == "cpu" else build_for_gpu()
    if on_gpu == OLDER_BUILD:
        print("Installing torch for CUDA 12.6, which this driver or card needs.", flush=True)
        beside = f"{index.rstrip('/').rpartition('/')[0]}/{OLDER_BUILD}"
        subprocess.run(pip("--index-url", beside, f"{torch_pin()}+{OLDER_BUILD}"), check=True)
    if on_gpu or build == "cuda":
        return
    present = subprocess.run(pip("--no-deps", "--no-index", torch_pin()), capture_output=True)
    if present.returncode == 0:
        return
    print("Installing the CPU build of torch, about 0.2 GB.", flush=True)
    if not install_cpu_torch(index):
        print(
            "It can't be fetched, so the usual build is taken, with CUDA: about 2.7 GB. "
            "To avoid that, stop now and set TORCH_INDEX to a mirror of PyTorch's CPU index.",
            flush=True,
        )


def require_support() -> None:
    obstacle = Machine.here().obstacle()
    if obstacle:
        sys.exit(obstacle)


def install_in(venv: Path, arguments: "list[str]") -> None:
    """An environment is only ever emptied if this script made it and then failed to fill it."""
    python, marker = venv / "bin" / "python", venv / UNFINISHED
    if marker.exists():
        shutil.rmtree(venv)
    if not venv.exists() or not any(venv.iterdir()):
        require_support()
        venv.mkdir(parents=True, exist_ok=True)
        marker.touch()
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    elif not python.exists() or not (venv / "bin" / "pip").exists():
        sys.exit(f"{venv} is not a working environment: delete it, and try again.")
    elif subprocess.run([python, __file__, "--check"], capture_output=True).returncode:
        sys.exit(f"{venv} has a Python that thinslice can't use: delete it, and try again.")
    subprocess.run([python, __file__, *arguments], check=True)
    marker.unlink(missing_ok=True)


def main() -> None:
    place = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    place.add_argument("--venv", type=Path, help="install there, and make it if need be")
    parser = argparse.ArgumentParser(description=__doc__, parents=[place], allow_abbrev=False)
    parser.add_argument("--check", action="store_true", help="only check this Python and system")
    parser.add_argument("--editable", action="store_true")
    parser.add_argument("--lowest", action="store_true", help="take the lowest declared versions")
    parts = parser.add_mutually_exclusive_group()
    parts.add_argument("--extras", help="such as s3,mars")
    parts.add_argument("--api", action="store_true", help="only what `serve --no-worker` needs")
    parser.add_argument("--torch", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--torch-index", default=os.environ.get("TORCH_INDEX") or TORCH_INDEX)
    options = parser.parse_args()
    try:
        if options.venv:
            install_in(options.venv, place.parse_known_args()[1])
            return
        require_support()
        if not options.check:
            install(options)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # the command has said why


if __name__ == "__main__":
    main()
