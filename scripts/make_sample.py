"""Make the sample clip, and the synthetic speech in other languages that the tests use.

    pip install piper-tts scikit-image av huggingface-hub    # and espeak-ng, from the system
    python scripts/make_sample.py

The picture is NASA's public-domain portrait from scikit-image. The voice is Piper's, trained on the
public-domain LJ Speech recordings. Its words are not those of the person in the portrait.
"""

import io
import math
import subprocess
import wave
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image
from piper import PiperVoice, SynthesisConfig
from skimage.data import astronaut

ROOT = Path(__file__).resolve().parent.parent
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
SIZE, FRAME_RATE, SECONDS = (640, 360), 25, 14
ENGLISH = (
    "Good day, and welcome to this short sample.",
    "The voice that you hear was made by a computer, and the picture is an old photograph.",
    "You can use it to check that everything is working.",
    "Then try a clip of your own.",
)
OTHER_LANGUAGES = {
    "de": "Guten Morgen, heute erzähle ich euch von meiner Reise in die Berge. Das Wetter war "
    "wunderschön, und wir sind jeden Tag viele Stunden gewandert.",
    "es": "Buenos días, hoy quiero contarles de mi viaje a las montañas. El tiempo era "
    "maravilloso y caminamos muchas horas todos los días con nuestros amigos.",
}


def read_wave(data: bytes) -> tuple[np.ndarray, int]:
    with wave.open(io.BytesIO(data)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), np.int16), file.getframerate()


def speak_english() -> tuple[np.ndarray, int]:
    model, config = (hf_hub_download("rhasspy/piper-voices", VOICE + end) for end in ("", ".json"))
    voice = PiperVoice.load(model, config)
    steady = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0, volume=0.6)
    rate = voice.config.sample_rate
    pause = np.zeros(int(0.3 * rate), np.int16)
    parts = []
    for sentence in ENGLISH:
        parts += [pause, *(part.audio_int16_array for part in voice.synthesize(sentence, steady))]
    speech = np.concatenate(parts)
    if len(speech) > SECONDS * rate:
        raise SystemExit(f"The speech takes {len(speech) / rate:.1f} s, more than the clip.")
    return np.pad(speech, (0, SECONDS * rate - len(speech))), rate


def pictures() -> Iterator[av.VideoFrame]:
    portrait = Image.fromarray(astronaut())
    for index in range(SECONDS * FRAME_RATE):
        phase = 2 * math.pi * index / (SECONDS * FRAME_RATE)
        width = 430 + 12 * math.sin(phase)
        left, top = 22 + 12 * math.sin(2 * phase), 16 + 6 * math.cos(phase)
        box = left, top, left + width, top + width * SIZE[1] / SIZE[0]
        frame = av.VideoFrame.from_image(portrait.resize(SIZE, Image.Resampling.BICUBIC, box))
        yield frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")


def write_sound(stream: av.AudioStream, samples: np.ndarray, rate: int) -> None:
    frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
    frame.sample_rate, frame.pts = rate, 0
    stream.container.mux(stream.encode(frame) + stream.encode(None))


def make_clip(path: Path) -> None:
    speech, rate = speak_english()
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as file:
        video = file.add_stream("libx264", FRAME_RATE, {"crf": "28", "preset": "slow"})
        video.width, video.height = SIZE
        context = video.codec_context
        context.colorspace = context.color_primaries = context.color_trc = 1  # BT.709
        audio = file.add_stream("aac", rate, layout="mono", bit_rate=56_000)
        write_sound(audio, speech, rate)
        for index, frame in enumerate(pictures()):
            frame.pts = index
            file.mux(video.encode(frame))
        file.mux(video.encode(None))


def make_speech(path: Path, language: str, text: str) -> None:
    command = ["espeak-ng", "-v", language, "--stdout", text]
    samples, rate = read_wave(subprocess.run(command, capture_output=True, check=True).stdout)
    with av.open(str(path), "w") as file:
        write_sound(
            file.add_stream("libopus", 24000, layout="mono", bit_rate=20_000), samples, rate
        )


if __name__ == "__main__":
    make_clip(ROOT / "models/thinslice/bundled/sample.mp4")
    for language, text in OTHER_LANGUAGES.items():
        make_speech(ROOT / f"tests/media/speech/{language}.opus", language, text)
