"""Modules as ONNX files, exported once and cached.

A child process exports, so that transformers and the float32 weights never take up this one's
memory. Run as a program, this module is that child.
"""

import hashlib
import logging
import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from filelock import FileLock
from platformdirs import user_cache_path
from torch import nn

from thinslice.core.errors import SetupError
from thinslice.runtime.layers import Example

log = logging.getLogger(__name__)

GRAPH, WEIGHTS = "model.onnx", "weights"


def cache_folder() -> Path:
    return user_cache_path("thinslice") / "onnx"


def exported(
    key: str, build: Callable[[], nn.Module], example: Example, encoders: Path | None
) -> Path:
    """The file for `build()`. A cache that has it may be read-only."""
    digest = hashlib.sha256(f"{key} {_listing(encoders)}".encode())
    for source in Path(__file__), *_sources(getattr(build, "func", build).__module__):
        digest.update(source.read_bytes())
    folder = cache_folder() / digest.hexdigest()[:20]
    if (folder / GRAPH).exists():
        return folder / GRAPH
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not (folder / GRAPH).exists():
                log.info("Exporting an encoder to ONNX. This is done once.")
                _export_in_child(build, example, folder)
    except OSError as error:
        raise SetupError(
            "runtime_unavailable",
            f"The encoders can't be cached in {folder.parent} ({error.strerror}). "
            "Set XDG_CACHE_HOME to a folder that can be written, or use --runtime torch.",
        ) from error
    return folder / GRAPH


def _listing(encoders: Path | None) -> list[tuple[str, int, int]]:
    """The hub's files are pinned by their revision, but those in a user's folder may change."""
    files = [*encoders.glob("*/*"), *encoders.glob("*/*/*")] if encoders else []
    return sorted(
        (str(file.resolve()), file.stat().st_size, int(file.stat().st_mtime))
        for file in files
        if file.is_file()
    )


def _sources(name: str) -> list[Path]:
    """A Python module's file, and that of each of ours that it takes layers from, however deep."""
    names = [name]
    for each in names:
        homes = {getattr(value, "__module__", "") for value in vars(sys.modules[each]).values()}
        names += sorted(home for home in homes if home not in names and _has_layers(str(home)))
    return [Path(str(sys.modules[each].__file__)) for each in names]


def _has_layers(name: str) -> bool:
    return name.startswith("thinslice.") and any(
        isinstance(value, type) and issubclass(value, nn.Module) and value.__module__ == name
        for value in vars(sys.modules[name]).values()
    )


def _export_in_child(build: Callable[[], nn.Module], example: Example, folder: Path) -> None:
    with TemporaryDirectory(dir=folder.parent) as scratch:
        result = Path(scratch) / "result"
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps((build, example, result)),
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
        )
        if child.returncode == 0:
            shutil.rmtree(folder, ignore_errors=True)  # what a cleaner left of it
            result.replace(folder)
        elif (refusal := result.with_suffix(".error")).exists():
            raise pickle.loads(refusal.read_bytes())
        else:
            said = child.stderr.decode(errors="replace")[-2000:]
            cause = "It was killed, perhaps for lack of memory." if child.returncode < 0 else said
            raise SetupError(
                "runtime_unavailable",
                f"An encoder could not be exported to ONNX. Try --runtime torch. {cause}",
            )


def export(module: nn.Module, example: Example, folder: Path) -> None:
    import onnx

    folder.mkdir()
    inputs = example(module.eval()) if callable(example) else example
    shapes = torch.export.ShapesCollection()  # sound and text have any length
    for each in inputs:
        shapes[each] = dict.fromkeys(range(min(3, each.ndim)), torch.export.Dim.AUTO)
    torch.onnx.export(
        module.eval(),
        inputs,
        folder / GRAPH,
        dynamic_shapes=shapes.dynamic_shapes(module, inputs),
        opset_version=20,
        external_data=False,
        verbose=False,
    )
    # ONNX Runtime maps a file of weights, so the unread rows of a vocabulary take no memory.
    onnx.save(
        onnx.load(folder / GRAPH),
        folder / GRAPH,
        save_as_external_data=True,
        location=WEIGHTS,
        size_threshold=2**16,
    )
    for file in folder.iterdir():
        shutil.copymode(folder / GRAPH, file)  # an image's cache is read by another user


def main() -> None:
    build, example, result = pickle.load(sys.stdin.buffer)
    torch.set_num_threads(1)  # so that int8's calibration doesn't depend on the count of cores
    try:
        export(build(), example, result)
    except SetupError as error:
        result.with_suffix(".error").write_bytes(pickle.dumps(error))
        raise


if __name__ == "__main__":
    main()
