"""The speed baseline: the `paper` recipe's feature extraction with stock libraries, in float32.

    python -m benchmarks.baseline VIDEO...

That recipe is heavier than the default one, so the ratio measures a lighter model as well as
faster code. The baseline is timed warm and on every core. It runs WavLM and TimeSformer once a
clip where the paper runs them once a word, and it leaves the fusion network out. Those two have
their real shapes and random weights, which take the same time, so nothing here gives a score.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import av
import dlib
import librosa
import numpy as np
import soxr
import torch
import transformers

from thinslice.core.recipes import WAV2VEC2
from thinslice.core.traits import UNITS
from thinslice.faces.weights import dlib_weights
from thinslice.speech.wav2vec2 import MODEL_RATE, STEP

SCENE_FRAMES, SCENE_SIDE = 8, 224


class Baseline:
    """Each stage leaves its output on the object for the next."""

    STAGES = ("decode", "words", "face", "scene", "voice")

    def __init__(self) -> None:
        name = WAV2VEC2.checkpoint.name
        self.speller = transformers.Wav2Vec2Processor.from_pretrained(name)
        self.recogniser = transformers.Wav2Vec2ForCTC.from_pretrained(name).eval()
        self.voice_model = transformers.WavLMModel(transformers.WavLMConfig()).eval()
        self.scene_model = transformers.TimesformerModel(transformers.TimesformerConfig()).eval()
        self.detector = dlib.get_frontal_face_detector()
        self.aligner = dlib.shape_predictor(dlib_weights("shape_predictor_5_face_landmarks.dat"))
        self.face_model = dlib.face_recognition_model_v1(
            dlib_weights("dlib_face_recognition_resnet_model_v1.dat")
        )

    @torch.inference_mode()
    def time(self, video: Path) -> dict[str, float]:
        self.video, seconds = video, {}
        for stage in self.STAGES:
            start = time.perf_counter()
            getattr(self, stage)()
            seconds[stage] = time.perf_counter() - start
        return seconds

    def decode(self) -> None:
        with av.open(self.video) as file:
            picture, sound = file.streams.video[0], file.streams.audio[0]
            picture.thread_type = "AUTO"
            decoded, rate = list(file.decode(picture, sound)), sound.rate
        self.frames = [each for each in decoded if isinstance(each, av.VideoFrame)]
        blocks = [each.to_ndarray().mean(0) for each in decoded if isinstance(each, av.AudioFrame)]
        self.samples = soxr.resample(np.concatenate(blocks), rate, MODEL_RATE)

    def words(self) -> None:
        self.heard = self.speller(self.samples, sampling_rate=MODEL_RATE, return_tensors="pt")
        best = self.recogniser(self.heard.input_values).logits[0].argmax(1)
        spelt = self.speller.decode(best, output_word_offsets=True)
        self.starts = [STEP * word["start_offset"] for word in spelt.word_offsets[:UNITS]]

    def face(self) -> None:
        for start in self.starts:
            frame = min(self.frames, key=lambda each: abs(each.time - start))
            pixels = frame.to_ndarray(format="rgb24").copy()
            if boxes := self.detector(pixels):
                self.face_model.compute_face_descriptor(pixels, self.aligner(pixels, boxes[0]))

    def scene(self) -> None:
        chosen = self.frames[:: len(self.frames) // SCENE_FRAMES][:SCENE_FRAMES]
        size = {"width": SCENE_SIDE, "height": SCENE_SIDE, "format": "rgb24"}
        pixels = torch.tensor(np.array([frame.to_ndarray(**size) for frame in chosen]))
        self.scene_model(pixels.movedim(-1, 1).div(255)[None])

    def voice(self) -> None:
        librosa.feature.mfcc(y=self.samples, sr=MODEL_RATE, n_mfcc=24)
        self.voice_model(self.heard.input_values)


def main(videos: list[Path]) -> None:
    baseline = Baseline()
    _, *runs = (baseline.time(video) for video in (videos[0], *videos))
    stages = {stage: statistics.median(run[stage] for run in runs) for stage in Baseline.STAGES}
    whole = statistics.median(sum(run.values()) for run in runs)
    print(json.dumps({"seconds_per_clip": whole, "stages": stages}))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
