"""The heavy models of one process. On torch's runtimes, this needs only torch."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from torch import Tensor, nn

from thinslice.core.traits import Floats
from thinslice.runtime.batching import Batcher, Item, Tower, to_host
from thinslice.runtime.choice import Runtime
from thinslice.runtime.hardware import configure_cuda, share_free_memory
from thinslice.runtime.layers import Dense, Example, can_pack

Build = Callable[[], nn.Module]


class Inference:
    """The heavy models of one process, each loaded once, and the threads that run them."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        share_free_memory(runtime.cores)
        if runtime.device == "cuda":
            configure_cuda()
        threads = runtime.threads if runtime.engine == "torch" else 1
        self._batcher = Batcher(runtime.workers, threads, runtime.batch, runtime.device)
        self._loaded: dict[str, Tower] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """An encoder that is sent to the process that exports it takes no loaded model along."""
        return Inference, (self.runtime,)

    def load(self, key: str, build: Build, example: Tensor) -> Tower:
        """`place` for a module of one input and one output, as a tower."""
        if key not in self._loaded:
            module = self.place(key, build, (example,))
            self._loaded[key] = lambda batch: to_host(module(batch))[0]
        return self._loaded[key]

    def place(
        self, key: str, build: Build, example: Example, serial: bool = False
    ) -> Callable[..., Any]:
        """Make `build()` ready to run, on tensors that are on the runtime's device.

        `key` names what `build` makes, for the cache of exports, and `build` must pickle.
        The first three axes of each input in `example` may have other sizes later.
        A `serial` module does too little in each step to share it among threads.
        """
        runtime = self.runtime
        if runtime.engine == "onnx":
            from thinslice.runtime.exports import exported
            from thinslice.runtime.onnx import OnnxModule

            path = exported(key, build, example, runtime.encoders)
            return OnnxModule(path, 1 if serial else runtime.threads)
        module = build().to(runtime.device, runtime.dtype)
        if runtime.device == "cpu":
            if can_pack(runtime.dtype):
                for layer in module.modules():
                    if isinstance(layer, Dense):
                        layer.pack()
            # One weight left in the checkpoint's memory map would keep the whole file resident.
            for weight in module.parameters():
                weight.data = weight.data.clone()
        return module

    def submit(self, tower: Tower, items: Sequence[Item]) -> list[Future[Any]]:
        return self._batcher.submit(tower, items)

    def run(self, tower: Tower, items: Sequence[Item]) -> list[Floats]:
        return [result.result().numpy() for result in self.submit(tower, items)]

    def close(self) -> None:
        self._batcher.close()
