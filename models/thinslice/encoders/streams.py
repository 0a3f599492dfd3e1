"""A recipe's encoders, loaded and run together."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name

from thinslice.encoders.base import Encoder, PictureEncoder, SpeechEncoder, Towers
from thinslice.errors import SetupError
from thinslice.features import Portrait, Track, Utterance
from thinslice.recipes import Stream

# Imported only when a recipe names them.
ENCODERS = {
    "siglip": "siglip:Siglip",
    "voice_statistics": "voice:VoiceStatistics",
    "speech_states": "voice:SpeechStates",
    "word_embeddings": "words:WordEmbeddings",
    "pace": "voice:Pace",
    "face_recognition": "face:FaceRecognition",
    "face_landmarks": "face:FaceLandmarks",
    "resnet": "resnet:ResNet",
    "timesformer": "paper:Timesformer",
    "wavlm": "paper:WavLM",
}


class Streams:
    def __init__(self, streams: Mapping[str, Stream], towers: Towers) -> None:
        self._encoders = {name: _load(stream, towers) for name, stream in streams.items()}

    def see(self, portraits: Sequence[Portrait]) -> dict[str, Track]:
        return {
            name: encoder.encode(portraits) if portraits else Track.of([], [])
            for name, encoder in self._encoders.items()
            if isinstance(encoder, PictureEncoder)
        }

    def hear(self, utterance: Utterance) -> dict[str, Track]:
        return {
            name: encoder.encode(utterance) if encoder.can_read(utterance) else Track.of([], [])
            for name, encoder in self._encoders.items()
            if isinstance(encoder, SpeechEncoder)
        }


def _load(stream: Stream, towers: Towers) -> Encoder:
    if stream.encoder not in ENCODERS:
        raise SetupError(
            "model_mismatch",
            f"This release has no {stream.encoder!r} encoder. It has: {', '.join(ENCODERS)}.",
        )
    return resolve_name(f"thinslice.encoders.{ENCODERS[stream.encoder]}")(stream, towers)
