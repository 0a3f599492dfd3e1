"""What a recogniser is, and which there are."""

from pkgutil import resolve_name
from typing import Protocol

from thinslice.core.errors import SetupError
from thinslice.core.features import Series, Utterance
from thinslice.core.recipes import RecogniserChoice
from thinslice.core.traits import Floats
from thinslice.media.timeline import Span
from thinslice.runtime.inference import Inference

REACH = 2.0  # seconds beyond its two times to which a recogniser may listen
# Imported only when a recipe names them.
RECOGNISERS = {"wav2vec2": "wav2vec2:Wav2Vec2", "whisper": "whisper:Whisper"}


class Recogniser(Protocol):
    """Reads a clip's mono sound, at the decoder's rate. Thread-safe."""

    def listen(
        self, samples: Floats, start: float, end: float, speech: list[Span] | None = None
    ) -> list[Utterance]:
        """The speech between two times, with an utterance for each stretch in one language. There
        is none where there is only silence, music or noise. A caller who listens to all of the
        samples, and has their `speech_spans`, may save time by passing those as `speech`."""

    def states(self, samples: Floats) -> Series:
        """The hidden states for a short sound, whether or not it is speech."""


def load_recogniser(choice: RecogniserChoice, inference: Inference) -> Recogniser:
    if choice.kind not in RECOGNISERS:
        raise SetupError(
            "model_mismatch",
            f"This release has no {choice.kind!r} recogniser. It has: {', '.join(RECOGNISERS)}.",
        )
    return resolve_name(f"thinslice.speech.{RECOGNISERS[choice.kind]}")(choice, inference)
