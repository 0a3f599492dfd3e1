"""What this machine's CPU and GPU can really do. Needs only torch."""

import ctypes
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

# cuBLAS, cuDNN and cuFFT allocate outside torch's allocator, and their failures have no type of
# their own. cuFFT reports a plan that finds no memory as an internal error.
OUT_OF_MEMORY = (
    "out of memory",
    "ALLOC_FAILED",
    "ALLOCATION_FAILED",
    "CUFFT_INTERNAL_ERROR",
    "bad_alloc",
)
M_ARENA_MAX = -8


def cpu_features() -> Mapping[str, Any]:
    """Empty where torch is too old to tell."""
    return getattr(torch.cpu, "get_capabilities", dict)()


def has_fast_bf16() -> bool:
    """oneDNN emulates BF16, slowly, where the CPU lacks it or its variable hides it."""
    ceiling = os.environ.get("ONEDNN_MAX_CPU_ISA", "ALL").upper()
    allowed = any(name in ceiling for name in ("ALL", "DEFAULT", "BF16", "FP16", "AMX", "AVX10"))
    return allowed and bool(cpu_features().get("avx512_bf16"))


def has_nvidia_driver() -> bool:
    """The driver's device, or under WSL, which has none, its tool."""
    return Path("/dev/nvidiactl").exists() or bool(shutil.which("nvidia-smi"))


def gpu_problem() -> str | None:
    """Why no GPU can be used, and what to do about it. None if one can."""
    if not torch.cuda.is_available():
        advice = (
            f"Its CUDA {torch.version.cuda} needs an NVIDIA driver that supports it (580 or later "
            "for CUDA 13). Update the driver"
            if torch.version.cuda
            else "It was built for the CPU. Install a CUDA build"
        )
        return (
            f"torch {torch.__version__} finds no GPU. {advice}, or uninstall torch and run "
            "scripts/install.py, which picks the build for the driver. --device cpu does without "
            "a GPU."
        )
    try:
        # A build lists a GPU that it has no kernels for, so only running some tells.
        square = torch.ones(8, 8, dtype=torch.float16, device="cuda")
        (square @ square).softmax(0).cpu()
    except Exception as error:
        cause = str(error).partition("\n")[0]
        advice = (
            "Free some of its memory"
            if is_out_of_memory(error)
            else "Install a build of torch that supports it (an older card needs CUDA 12.6's)"
        )
        return (
            f"torch {torch.__version__} can't compute on this GPU ({cause}). "
            f"{advice}, or use --device cpu."
        )
    return None


def share_free_memory(cores: int) -> None:
    """glibc gives each thread a heap of its own, and each would keep the largest buffers that it
    ever freed. Fewer heaps save over 100 MB on two cores."""
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if mallopt and "MALLOC_ARENA_MAX" not in os.environ:
        mallopt(M_ARENA_MAX, max(1, cores // 2))


def configure_cuda() -> None:
    """Turn off two of torch's defaults that don't suit this work."""
    # Left alone, cuDNN rounds float32 to 10 bits of mantissa.
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    # From the H100 on, torch prefers cuDNN's attention, which builds a plan for every new shape.
    # Whisper's shapes change with each token.
    torch.backends.cuda.enable_cudnn_sdp(False)


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(
        sign in str(error) for sign in OUT_OF_MEMORY
    )
