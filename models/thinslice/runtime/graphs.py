"""CUDA graphs, which launch all the kernels of a piece of work in one call. Needs only torch."""

import threading
from collections.abc import Callable

import torch

from thinslice.runtime.hardware import is_out_of_memory

_capturing = threading.Lock()  # torch captures one graph at a time
_latest = threading.local()  # each thread's last graph, whose memory its next one takes over


class Replayed:
    """Does the same work again and again: plainly once, and on CUDA then as a graph.

    The work must read and write the same tensors each time, and never wait for the device. A
    capture costs little more than one plain run, so each batch has its own, and none is padded to
    fit one. A thread needs a stream of its own, and can't go back to an earlier `Replayed`.
    """

    def __init__(self, device: torch.device) -> None:
        self._on_cuda, self._runs = device.type == "cuda", 0
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, work: Callable[[], None]) -> None:
        # The libraries set themselves up in the first run, which a graph can't hold.
        if self._on_cuda and self._runs == 1:
            self._graph = _capture(work)
        self._runs += 1
        (self._graph.replay if self._graph else work)()


def free_cached_memory() -> None:
    """torch frees nothing while any thread captures."""
    with _capturing:
        torch.cuda.empty_cache()


def _capture(work: Callable[[], None]) -> torch.cuda.CUDAGraph | None:
    """None for lack of memory: a graph can't use what torch has cached, and plain work can."""
    # `torch.cuda.graph` would wait for every thread's kernels, and empty the allocator's cache.
    with _capturing:
        graph = torch.cuda.CUDAGraph()
        pool = _latest.graph.pool() if hasattr(_latest, "graph") else None
        graph.capture_begin(pool=pool, capture_error_mode="thread_local")
        try:
            work()
        except RuntimeError as error:
            if is_out_of_memory(error):
                return None
            raise
        finally:
            graph.capture_end()
        _latest.graph = graph
        return graph
