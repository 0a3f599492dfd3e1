"""Threads that run the towers on whatever is waiting. Needs only torch."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from thinslice.runtime.graphs import free_cached_memory
from thinslice.runtime.hardware import is_out_of_memory

# Takes a batch of each of its inputs, on the device, and gives one result for each item.
Tower = Callable[..., Any]
Item = Tensor | tuple[Tensor, ...]

RECOVERY = 16  # after this many batches that fit, a size that was halved is doubled


def to_host(*tensors: Tensor) -> list[Tensor]:
    """For a tower's large outputs. `cpu` would wait for each, and fault in new pages for it."""
    copies = [each.to("cpu", non_blocking=True) for each in tensors]  # in pinned memory
    if tensors[0].is_cuda:
        torch.cuda.current_stream().synchronize()
    return copies


@dataclass(frozen=True)
class _Job:
    inputs: tuple[Tensor, ...]
    result: Future[Any]


@dataclass
class _Size:
    """The most items of one tower that are thought to fit in memory together."""

    most: int
    fitted: int = 0


class Batcher:
    """Stacks the waiting items of one tower and shape. Those kinds take turns.

    Nothing is padded to fit a batch, so an item's result doesn't depend on its neighbours.
    """

    def __init__(self, workers: int, threads: int, batch: int, device: str = "cpu") -> None:
        self._batch, self._device = batch, device
        self._waiting: dict[tuple[Tower, tuple[torch.Size, ...]], deque[_Job]] = {}
        self._sizes: dict[Tower, _Size] = {}
        self._changed = threading.Condition()
        self._closed = False
        self._workers = [
            threading.Thread(target=self._serve, args=(threads,), name="inference", daemon=True)
            for _ in range(workers)
        ]
        for worker in self._workers:
            worker.start()

    def submit(self, tower: Tower, items: Sequence[Item]) -> list[Future[Any]]:
        jobs = [_Job(item if isinstance(item, tuple) else (item,), Future()) for item in items]
        with self._changed:
            if self._closed:
                raise RuntimeError("The encoders are closed.")
            self._sizes.setdefault(tower, _Size(self._batch))
            for job in jobs:
                kind = tower, tuple(each.shape for each in job.inputs)
                self._waiting.setdefault(kind, deque()).append(job)
            self._changed.notify(len(jobs))
        return [job.result for job in jobs]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _serve(self, threads: int) -> None:
        torch.get_num_threads()  # torch sets a thread up on first use, undoing the next line
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)  # attention gives many, and each slows the CPU
        if self._device == "cuda":
            # On a shared stream, each thread's copies would wait for the other's kernels. Every
            # tower ends by copying to the host, so its results are complete for any stream.
            torch.cuda.set_stream(torch.cuda.Stream())
        with torch.inference_mode():
            while taken := self._take():
                self._run(*taken)
                del taken  # or an idle worker would keep its last batch's results on the device

    def _take(self) -> tuple[Tower, list[_Job]] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            if not self._waiting:
                return None
            tower, _ = kind = next(iter(self._waiting))
            queue = self._waiting.pop(kind)
            jobs = [queue.popleft() for _ in range(min(len(queue), self._sizes[tower].most))]
            if queue:
                self._waiting[kind] = queue
            return tower, jobs

    def _stack(self, items: tuple[Tensor, ...]) -> Tensor:
        if self._device != "cuda" or items[0].is_cuda:
            return torch.stack(items)
        # Pinned memory is reused, and copied while the thread goes on.
        pinned = torch.empty(len(items), *items[0].shape, dtype=items[0].dtype, pin_memory=True)
        return torch.stack(items, out=pinned).to(self._device, non_blocking=True)

    def _run(self, tower: Tower, jobs: list[_Job]) -> None:
        size = self._sizes[tower]
        try:
            batches = map(self._stack, zip(*(job.inputs for job in jobs), strict=True))
            results = list(zip(jobs, tower(*batches), strict=True))
        except Exception as error:
            if len(jobs) == 1 or not is_out_of_memory(error):
                for job in jobs:
                    job.result.set_exception(error)
                return
        else:
            size.fitted += 1
            if size.fitted >= RECOVERY:
                size.most, size.fitted = min(self._batch, 2 * size.most), 0
            for job, result in results:
                job.result.set_result(result)
            return
        # Outside the handler, whose traceback would keep the failed batch's memory.
        free_cached_memory()  # cuBLAS can't use what torch's allocator holds
        half = len(jobs) // 2
        size.most, size.fitted = half, 0
        self._run(tower, jobs[:half])
        self._run(tower, jobs[half:])
