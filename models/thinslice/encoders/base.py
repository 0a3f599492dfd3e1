"""What an encoder is: it turns portraits, or an utterance, into a series."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from thinslice.core.errors import SetupError
from thinslice.core.features import Portrait, Series, Utterance
from thinslice.core.recipes import Checkpoint, Stream
from thinslice.encoders.shots import Shot
from thinslice.runtime.inference import Inference


class Encoder:
    def __init__(self, stream: Stream, inference: Inference) -> None:
        self.stream, self.inference = stream, inference

    @property
    def checkpoint(self) -> Checkpoint:
        if not self.stream.checkpoint:
            raise SetupError(
                "invalid_recipe", f"The {self.stream.encoder} encoder needs a checkpoint."
            )
        return self.stream.checkpoint


class PictureEncoder(Encoder, ABC):
    @abstractmethod
    def encode(self, portraits: Sequence[Portrait]) -> Series:
        """`portraits` are one window's, in order, and there is at least one."""


class ShotEncoder(Encoder, ABC):
    """Serves a face stream and a scene stream at once, and reads each shot's scene only once."""

    @property
    def shot_change(self) -> float:
        """The change of setting at which a new shot begins. At 0, each portrait is one."""
        return self.stream.options.get("shot_change", 0.0)

    @abstractmethod
    def encode(self, portraits: Sequence[Portrait], shots: Sequence[Shot]) -> Series:
        """The face's vector and the scene's, end to end, for at least one portrait."""


class SpeechEncoder(Encoder, ABC):
    needs_sound = True

    def can_read(self, utterance: Utterance) -> bool:
        if self.stream.modality == "words":
            return bool(utterance.words)
        return bool(utterance.voiced) and (utterance.samples is not None or not self.needs_sound)

    @abstractmethod
    def encode(self, utterance: Utterance) -> Series: ...
