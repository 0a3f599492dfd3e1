"""A recipe's encoders, loaded and run together."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name

import numpy as np

from thinslice.core.errors import SetupError
from thinslice.core.features import Portrait, Series, Utterance
from thinslice.core.recipes import Stream
from thinslice.core.traits import PICTURED
from thinslice.encoders.base import Encoder, PictureEncoder, ShotEncoder, SpeechEncoder
from thinslice.encoders.shots import Shot, shots_of
from thinslice.runtime.inference import Inference

# Imported only when a recipe names them.
ENCODERS = {
    "siglip": "encoders.siglip:Siglip",
    "siglip_regions": "encoders.siglip:SiglipRegions",
    "voice_statistics": "encoders.voice:VoiceStatistics",
    "prosody": "encoders.prosody.encoder:Prosody",
    "speech_states": "encoders.voice:SpeechStates",
    "word_embeddings": "encoders.words:WordEmbeddings",
    "pace": "encoders.voice:Pace",
    "face_recognition": "papers.face:FaceRecognition",
    "face_landmarks": "papers.face:FaceLandmarks",
    "resnet": "papers.resnet:ResNet",
    "timesformer": "papers.encoders:Timesformer",
    "wavlm": "papers.encoders:WavLM",
}
ACROSS_FRAMES = ("timesformer",)


class Streams:
    def __init__(self, streams: Mapping[str, Stream], inference: Inference) -> None:
        self._streams = streams
        self._encoders: dict[str, Encoder] = {}
        for name, stream in streams.items():
            shared = (each for each in self._encoders.values() if _serves(each, stream))
            self._encoders[name] = next(shared, None) or _load(stream, inference)
        # Whether each portrait can be encoded without waiting for the others of its window.
        self.by_frame = not any(stream.encoder in ACROSS_FRAMES for stream in streams.values())

    def shots(self, portraits: Sequence[Portrait], earlier: Sequence[Shot] = ()) -> list[Shot]:
        limits = [e.shot_change for e in self._encoders.values() if isinstance(e, ShotEncoder)]
        return shots_of(portraits, min(limits, default=0), earlier)

    def see(self, portraits: Sequence[Portrait], shots: Sequence[Shot] = ()) -> dict[str, Series]:
        """`shots` are the portraits', if these aren't all of a window's."""
        seen, passes = {}, {}
        for name, encoder in self._encoders.items():
            if isinstance(encoder, SpeechEncoder):
                continue
            if not portraits:
                seen[name] = Series.of([], [])
            elif isinstance(encoder, PictureEncoder):
                seen[name] = encoder.encode(portraits)
            elif isinstance(encoder, ShotEncoder):
                if encoder not in passes:
                    passes[encoder] = encoder.encode(portraits, shots or self.shots(portraits))
                part = PICTURED.index(self._streams[name].modality)
                both = passes[encoder]
                seen[name] = Series(both.times, np.split(both.vectors, 2, 1)[part])
        return seen

    def hear(self, utterance: Utterance) -> dict[str, Series]:
        return {
            name: encoder.encode(utterance) if encoder.can_read(utterance) else Series.of([], [])
            for name, encoder in self._encoders.items()
            if isinstance(encoder, SpeechEncoder)
        }


def _serves(encoder: Encoder, stream: Stream) -> bool:
    own = encoder.stream
    alike = own.encoder == stream.encoder and own.checkpoint == stream.checkpoint
    return isinstance(encoder, ShotEncoder) and alike and own.options == stream.options


def _load(stream: Stream, inference: Inference) -> Encoder:
    if stream.encoder not in ENCODERS:
        raise SetupError(
            "model_mismatch",
            f"This release has no {stream.encoder!r} encoder. It has: {', '.join(ENCODERS)}.",
        )
    return resolve_name(f"thinslice.{ENCODERS[stream.encoder]}")(stream, inference)
