"""What this machine will run a model on and why, and how each usable runtime does on the sample."""

import os
import platform
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np
import torch
from huggingface_hub.constants import HF_HUB_CACHE
from pydantic import BaseModel

from thinslice.core.bundle import SAMPLE, Bundle
from thinslice.core.cores import usable_cores
from thinslice.core.errors import SetupError, ThinsliceError
from thinslice.core.traits import TRAITS
from thinslice.pipeline import Pipeline
from thinslice.runtime.checkpoints import fetch
from thinslice.runtime.choice import RUNTIMES, Runtime
from thinslice.runtime.exports import cache_folder
from thinslice.runtime.hardware import cpu_features, gpu_problem, has_nvidia_driver

PACKAGES = ("thinslice", "torch", "transformers", "onnxruntime", "onnxruntime-gpu", "av", "numpy")
FEATURES = ("avx2", "avx_vnni", "avx512_f", "avx512_vnni", "avx512_bf16", "amx_int8", "neon", "dot")
REFERENCE = "cpu", "torch-fp32"
# The largest distance of the sample's scores from the reference runtime's that counts as right.
FAR = 0.03
FASTER = 1.25  # what another runtime must gain before it is suggested
REASONS = {
    "torch-fp16": "A GPU can be used, and half precision is its fastest.",
    "onnx-int8": "The model was made for int8, which is the fastest on a CPU.",
    "torch-bf16": "The model was not made for int8, and this CPU has BF16.",
    "torch-fp32": "The model was not made for int8, and this CPU has no BF16.",
}


class Trial(BaseModel):
    """The sample on one runtime. One that failed has only its `error`."""

    device: str
    runtime: str  # as `--runtime` takes it
    name: str  # as health and predictions give it
    error: str | None = None
    scores: dict[str, float] | None = None
    distance: float | None = None  # from torch in float32 on the CPU
    start_seconds: float | None = None  # with any download and export
    clip_seconds: float | None = None
    clips_a_second: float | None = None


class Diagnosis(BaseModel):
    ok: bool  # the chosen runtime scored the sample, and as the reference does
    system: dict[str, str]
    model: str
    device: str | None
    runtime: str | None
    reason: str
    trials: list[Trial]
    advice: list[str]


def diagnose(
    model: Path | None = None,
    *,
    device: str = "auto",
    runtime: str = "auto",
    encoders: Path | None = None,
) -> Diagnosis:
    """A device or runtime that fails is reported, not raised."""
    bundle = Bundle.open(model)
    int8 = bundle.manifest.recipe.int8
    try:
        chosen = Runtime.choose(device, runtime, encoders, int8)
        key: tuple[str, str] | None = chosen.device, chosen.name
        reason = REASONS[chosen.name] if runtime == "auto" else "It was asked for."
    except SetupError as error:
        key, reason = None, error.detail
    trials = {
        found: _try(model, encoders, *found, option)
        for found, option in _usable(int8 or runtime == "onnx-int8").items()
    }
    expected = trials[REFERENCE].scores
    for trial in trials.values():
        if trial.scores and expected:
            apart = [abs(trial.scores[trait] - expected[trait]) for trait in TRAITS]
            trial.distance = round(float(np.mean(apart)), 4)
    own = trials[key] if key else None
    return Diagnosis(
        ok=bool(own and _is_right(own)),
        system=describe_system(encoders),
        model=bundle.id,
        device=own.device if own else None,
        runtime=own.name if own else None,
        reason=reason,
        trials=list(trials.values()),
        advice=_advise(own, list(trials.values())),
    )


def fill_caches(
    model: Path | None = None, *, runtime: str = "auto", encoders: Path | None = None
) -> list[Path]:
    """Download and export all that the model needs, and give the folders that hold it. It needs
    no GPU, which reads the same checkpoints, so an image can be built on any machine."""
    recipe = Bundle.open(model).manifest.recipe
    checkpoints = [stream.checkpoint for stream in recipe.streams.values() if stream.checkpoint]
    for checkpoint in recipe.recogniser.checkpoint, *checkpoints:
        fetch(checkpoint, encoders)
    with Pipeline(model, device="cpu", runtime=runtime, encoders=encoders) as pipeline:
        pipeline.read(SAMPLE)
    exports = [cache_folder()] if pipeline.runtime.startswith("onnx") else []
    return [encoders or Path(HF_HUB_CACHE), *exports]


def describe_system(encoders: Path | None) -> dict[str, str]:
    cpu = cpu_features()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "system": platform.platform(),
        "python": platform.python_version(),
        **_versions(),
        "cpu": str(cpu.get("cpu_name", platform.machine())),
        "cpu_features": " ".join(name for name in FEATURES if cpu.get(name)) or "unknown",
        "cores": f"{usable_cores()} of {os.cpu_count()}",
        "memory": f"{memory / 1e9:.0f} GB",
        "gpu": "none usable" if gpu_problem() else torch.cuda.get_device_name(),
        "checkpoints": _private(str(encoders or HF_HUB_CACHE)),
        "exports": _private(str(cache_folder())),
    }


def _versions() -> dict[str, str]:
    found = {}
    for name in PACKAGES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def _usable(int8: bool) -> dict[tuple[str, str], str]:
    """Each device and runtime's name, with the first option that gives it."""
    found: dict[tuple[str, str], str] = {}
    for device in "cpu", "cuda":
        for option in RUNTIMES:
            with suppress(SetupError):
                if option != "auto" and (int8 or option != "onnx-int8"):
                    found.setdefault((device, Runtime.choose(device, option).name), option)
    return found


def _try(model: Path | None, encoders: Path | None, device: str, name: str, option: str) -> Trial:
    trial = Trial(device=device, runtime=option, name=name)
    try:
        start = time.perf_counter()
        with Pipeline(model, device=device, runtime=option, encoders=encoders) as pipeline:
            scores = pipeline.read(SAMPLE).scores.round(4).tolist()
            ready = time.perf_counter()
            pipeline.read(SAMPLE)
            alone, count = time.perf_counter(), pipeline.concurrency
            with ThreadPoolExecutor(count) as pool:
                list(pool.map(pipeline.read, [SAMPLE] * count))
            trial.clips_a_second = round(count / (time.perf_counter() - alone), 2)
    except Exception as error:
        trial.error = _private(error.detail if isinstance(error, ThinsliceError) else repr(error))
    else:
        trial.scores = dict(zip(TRAITS, scores, strict=True))
        trial.start_seconds, trial.clip_seconds = round(ready - start, 1), round(alone - ready, 2)
    return trial


def _is_right(trial: Trial) -> bool:
    return bool(trial.scores) and (trial.distance is None or trial.distance <= FAR)


def _advise(own: Trial | None, trials: list[Trial]) -> list[str]:
    advice = []
    if own and own.error:
        advice.append(own.error)
    advice += [
        f"{trial.name} on {trial.device} gives wrong scores here. Avoid it, and report this."
        for trial in trials
        if trial.scores and not _is_right(trial)
    ]
    best = max(filter(_is_right, trials), key=lambda each: each.clips_a_second or 0, default=None)
    speed = (own.clips_a_second or 0) if own and _is_right(own) else 0
    if best and (best.clips_a_second or 0) > FASTER * speed:
        advice.append(f"The fastest that works is --device {best.device} --runtime {best.runtime}.")
    if has_nvidia_driver() and (problem := gpu_problem()):
        advice.append(f"This machine has an NVIDIA driver, but {problem}")
    if "onnxruntime-gpu" in _versions():
        advice.append(
            "onnxruntime-gpu is not used, and overwrites onnxruntime's files. "
            "Uninstall both, then install onnxruntime."
        )
    if cpu_features().get("avx2") is False:
        advice.append("This CPU shows no AVX2, so it is slow. A virtual machine may be hiding it.")
    return advice


def _private(text: str) -> str:
    """The text with `~` for the home folder, since a diagnosis may be pasted in public."""
    return text.replace(f"{Path.home()}/", "~/")
