"""What an encoder is: it turns portraits, or an utterance, into a track."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from torch import Tensor, nn

from thinslice.encoders.batching import Tower
from thinslice.encoders.checkpoints import Checkpoint
from thinslice.encoders.runtime import Runtime
from thinslice.errors import SetupError
from thinslice.features import PREPROCESSING, Portrait, Track, Utterance
from thinslice.recipes import Stream
from thinslice.traits import Floats


class Towers:
    """The heavy models of one process, each loaded once, and the lanes that run them."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._lanes = runtime.start_lanes()
        self._loaded: dict[str, Tower] = {}

    def load(self, key: str, build: Callable[[], nn.Module], example: Tensor) -> Tower:
        if key not in self._loaded:
            self._loaded[key] = self.runtime.prepare(f"{key} {PREPROCESSING}", build, example)
        return self._loaded[key]

    def run(self, tower: Tower, items: list[Tensor]) -> list[Floats]:
        return [result.result().numpy() for result in self._lanes.submit(tower, items)]

    def close(self) -> None:
        self._lanes.close()


class Encoder:
    def __init__(self, stream: Stream, towers: Towers) -> None:
        self.stream, self.towers = stream, towers

    @property
    def checkpoint(self) -> Checkpoint:
        if not self.stream.checkpoint:
            raise SetupError(
                "invalid_recipe", f"The {self.stream.encoder} encoder needs a checkpoint."
            )
        return self.stream.checkpoint


class PictureEncoder(Encoder, ABC):
    @abstractmethod
    def encode(self, portraits: Sequence[Portrait]) -> Track:
        """`portraits` are one window's, in order, and there is at least one."""


class SpeechEncoder(Encoder, ABC):
    needs_sound = True

    def can_read(self, utterance: Utterance) -> bool:
        if self.stream.modality == "words":
            return bool(utterance.words)
        return bool(utterance.voiced) and (utterance.samples is not None or not self.needs_sound)

    @abstractmethod
    def encode(self, utterance: Utterance) -> Track: ...
