"""Where, in what precision and on how many threads the towers run: chosen here and only here."""

import logging
from dataclasses import dataclass
from pathlib import Path

import torch

from thinslice.core.cores import usable_cores
from thinslice.core.errors import SetupError
from thinslice.runtime.hardware import gpu_problem, has_fast_bf16, has_nvidia_driver

log = logging.getLogger(__name__)

RUNTIMES = ("auto", "torch", "torch-fp32", "onnx", "onnx-int8")
PRECISIONS = {
    torch.float32: "fp32",
    torch.float16: "fp16",
    torch.bfloat16: "bf16",
    torch.int8: "int8",
}
GPU_BATCH = 128
CORES_A_PROCESS, GPU_BYTES_A_PROCESS, MOST_PROCESSES = 5, 6 * 2**30, 4


@dataclass(frozen=True)
class Runtime:
    device: str
    engine: str  # torch or onnx
    dtype: torch.dtype  # int8 is for the towers that were made for it; the rest stay float32
    cores: int
    encoders: Path | None = None  # the user's folder of checkpoints, in place of the hub

    @classmethod
    def choose(
        cls,
        device: str = "auto",
        runtime: str = "auto",
        encoders: Path | None = None,
        int8: bool = False,
    ) -> "Runtime":
        """`int8` says that the model's towers were made for it, so that `auto` may take it."""
        if runtime not in RUNTIMES:
            raise SetupError(
                "runtime_unavailable", f"Use one of {', '.join(RUNTIMES)}, not {runtime!r}."
            )
        device = _device(device, runtime)
        if runtime == "auto":
            runtime = "onnx-int8" if int8 and device == "cpu" else "torch"
        dtype = torch.int8 if runtime == "onnx-int8" else torch.float32
        if runtime == "torch" and device == "cuda":
            dtype = torch.float16
        elif runtime == "torch" and has_fast_bf16():
            dtype = torch.bfloat16
        return cls(device, runtime.split("-")[0], dtype, usable_cores(), encoders)

    @property
    def name(self) -> str:
        return f"{self.engine}-{PRECISIONS[self.dtype]}"

    @property
    def batch(self) -> int:
        """A CPU gains nothing from a batch, and under int8 its items would share one scale."""
        return GPU_BATCH if self.device == "cuda" else 1

    @property
    def workers(self) -> int:
        """How many towers run at once. Speech beside pictures beats one tower on all the cores:
        while a decoder holds a core, threads that share a matrix product wait for each other."""
        if self.device == "cuda":
            return 2  # one copies a batch while the other launches kernels
        if self.engine == "onnx":
            return self.cores
        return max(min(2, self.cores), self.cores // 4)

    @property
    def threads(self) -> int:
        """For each running tower. torch gives each worker a team of its own. ONNX Runtime's
        workers share a tower's threads, which help a lone clip and sleep when they aren't used."""
        if self.engine == "onnx":
            return min(4, max(1, self.cores // 4))
        return 1 if self.device == "cuda" else self.cores // self.workers

    @property
    def concurrency(self) -> int:
        """Enough clips in flight to keep the towers busy while others are being decoded."""
        if self.device == "cuda":
            return min(3 * self.cores, 16)  # with more, Python is the limit
        return max(2, self.cores // 2 + 1)

    @property
    def processes(self) -> int:
        """How many processes it takes to keep the cores busy. Beside a GPU the cores only decode,
        and one process's Python is too slow for the clips that many of them give."""
        if self.device != "cuda":
            return 1
        room = torch.cuda.mem_get_info()[0] // GPU_BYTES_A_PROCESS
        return max(1, min(self.cores // CORES_A_PROCESS, room, MOST_PROCESSES))


def _device(asked: str, runtime: str) -> str:
    if asked not in ("auto", "cpu", "cuda"):
        raise SetupError("device_unavailable", f"Use auto, cpu or cuda, not {asked!r}.")
    on_onnx = runtime.startswith("onnx")
    if asked == "cpu" or (asked == "auto" and on_onnx):
        return "cpu"
    problem = (
        f"the {runtime} runtime is for the CPU. Use --runtime auto." if on_onnx else gpu_problem()
    )
    if problem and asked == "cuda":
        raise SetupError("device_unavailable", f"CUDA was asked for, but {problem}")
    if problem and has_nvidia_driver():
        log.warning("Running on the CPU. This machine has an NVIDIA driver, but %s", problem)
    return "cpu" if problem else "cuda"
