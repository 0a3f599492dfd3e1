"""CUDA graphs, which launch all the kernels of a piece of work in one call. Needs only torch."""

import threading
from collections.abc import Callable

import torch

_capturing = threading.Lock()  # torch captures one graph at a time
_latest = threading.local()  # each thread's last graph, whose memory its next one takes over


class Replayed:
    """Does the same work again and again: plainly once, and on CUDA then as a graph.

    The work must read and write the same tensors each time, and never wait for the device. A
    capture costs little more than one plain run, so each batch has its own, and none is padded to
    fit one. A thread must have a stream of its own, and must finish with one before the next.
    """

    def __init__(self, device: torch.device) -> None:
        self._on_cuda, self._warm = device.type == "cuda", False
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, work: Callable[[], None]) -> None:
        if self._on_cuda and self._warm:
            self._graph = self._graph or _capture(work)
            self._graph.replay()
        else:
            work()  # the libraries set themselves up on first use, which a graph can't hold
            self._warm = True


def _capture(work: Callable[[], None]) -> torch.cuda.CUDAGraph:
    # `torch.cuda.graph` would wait for every thread's kernels, and empty the allocator's cache.
    with _capturing:
        graph, last = torch.cuda.CUDAGraph(), getattr(_latest, "graph", None)
        graph.capture_begin(pool=last and last.pool(), capture_error_mode="thread_local")
        try:
            work()
        finally:
            graph.capture_end()
        _latest.graph = graph
        del last
    return graph
