"""Check and time the encoders on a GPU, beside stock transformers.

    PYTHONPATH=models python -m benchmarks.stages [--device cuda] [--clips 1024] [--write]

It needs only torch and transformers, and no download, since the weights are random. The clips are
made up and already decoded. It exits with 1 if the device computes wrongly.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from statistics import median

import torch
import transformers as hf
from benchmarks.random_weights import (
    GENERATION,
    PROMPT,
    REAL,
    TRANSCRIPT,
    Shapes,
    mini_lm,
    siglip,
    whisper,
)
from benchmarks.tables import DOCS, publish, table
from torch import Tensor

from thinslice.encoders.regions import Regions, RegionTower
from thinslice.encoders.text_tower import TextTower
from thinslice.runtime.choice import Runtime
from thinslice.runtime.hardware import is_out_of_memory
from thinslice.runtime.inference import Inference
from thinslice.speech.whisper_decoding import DETECT, MODEL_RATE, Transcriber, padded

FRAMES, SIZE, LAYERS = 3, (224, 160), (6, 8, 10, 12)
TOKENS = len(TRANSCRIPT) + 1
SPEECH_SECONDS = (15.0, 13.0, 15.0, 11.0)  # what is left once the pauses are cut out
COMPARED_STATES = 500  # every clip has this many
# The most error, as a share of how much the clips' outputs differ from each other.
EXACT, NEAR = 1e-4, 0.1
# A clip keeps its keys and values on the GPU, whatever the batch. This many clips' fit in the spare
# memory, but not beside a batch of all of their faces.
STARVED_CLIPS, SPARE_BYTES = 48, 1e9


@dataclass(frozen=True)
class Clip:
    sound: Tensor
    pictures: Tensor  # RGBA, whose alpha marks the face
    words: Tensor  # for the text encoder


def made_up(count: int) -> list[Clip]:
    """A few clips, over and over. Each has its own tone and colours."""
    torch.manual_seed(0)
    face = torch.zeros(FRAMES, *SIZE, 1)
    face[:, 30:120, 40:120] = 255
    clips = []
    for seconds in SPEECH_SECONDS:
        moments = torch.arange(round(seconds * MODEL_RATE))
        sound = 0.1 * torch.sin(torch.rand(1) * moments) + 0.01 * torch.randn(len(moments))
        pixels = torch.randint(128, (FRAMES, *SIZE, 3)) + torch.randint(128, (FRAMES, 1, 1, 3))
        words = torch.randint(1, 30_000, (TOKENS,))
        clips.append(Clip(sound, torch.cat([pixels, face], 3).byte(), words))
    return [clips[index % len(clips)] for index in range(count)]


class Ours:
    """The towers as the pipeline runs them: one item at a time, through the batching threads."""

    def __init__(self, runtime: Runtime, shapes: Shapes) -> None:
        self.inference = inference = Inference(runtime)
        self.close, example = inference.close, made_up(1)[0]
        speech = whisper(shapes).model
        config = {**speech.config.to_dict(), **GENERATION}
        self.speech = Transcriber("speech", lambda: speech, config, inference, False)
        pictures = RegionTower(siglip(shapes), LAYERS, SIZE)
        self.pictures = Regions("pictures", lambda: pictures, SIZE, pictures.patch, inference)
        self.words = inference.load(
            "words", lambda: TextTower(mini_lm(shapes), True), example.words
        )

    def __call__(self, clips: Sequence[Clip]) -> list[tuple[Tensor, ...]]:
        """Each clip's outputs."""
        submit, detect = self.inference.submit, torch.tensor(DETECT)
        hearing = [submit(self.speech, [(padded(clip.sound), detect)])[0] for clip in clips]
        scenes = self.pictures.scenes([clip.pictures[0] for clip in clips])
        faces = self.pictures.faces(
            [picture for clip in clips for picture in clip.pictures[1:]],
            [scene for scene in scenes for _ in range(1, FRAMES)],
        )
        heard = [each.result() for each in hearing]
        assert all(each.tokens == TRANSCRIPT for each in heard), "Whisper wrote wrong tokens."
        reading = submit(self.words, [clip.words for clip in clips])  # known only once heard
        return [
            (
                speech.states[:COMPARED_STATES],
                torch.from_numpy(speech.looks[:, :COMPARED_STATES]),
                scene.vector,
                last_face,
                words.result(),
            )
            for speech, scene, last_face, words in zip(
                heard, scenes, faces[FRAMES - 2 :: FRAMES - 1], reading, strict=True
            )
        ]


class Stock:
    """The same models as transformers runs them. It is spared the word times, the language and
    the parting of face from scene, and reads every frame whole."""

    def __init__(self, runtime: Runtime, shapes: Shapes) -> None:
        self.device, self.dtype = runtime.device, runtime.dtype
        self.speech, self.pictures, self.words = (
            make(shapes).to(self.device, self.dtype) for make in (whisper, siglip, mini_lm)
        )
        self.features = hf.WhisperFeatureExtractor()

    def __call__(self, clips: Sequence[Clip]) -> list[Tensor]:
        sounds = [clip.sound.numpy() for clip in clips]
        features = self.features(
            sounds, sampling_rate=MODEL_RATE, device=self.device, return_tensors="pt"
        )
        encoded = self.speech.model.encoder(features.input_features.to(self.device, self.dtype))
        tokens = hf.GenerationMixin.generate(
            self.speech,
            encoder_outputs=encoded,
            decoder_input_ids=torch.tensor([PROMPT] * len(clips), device=self.device),
            max_new_tokens=TOKENS,
        )
        words = torch.stack([clip.words for clip in clips]).to(self.device)
        pixels = torch.cat([clip.pictures for clip in clips]).to(self.device)[..., :3]
        pixels = (pixels.permute(0, 3, 1, 2) / 127.5 - 1).to(self.dtype)
        seen = self.pictures(pixels, interpolate_pos_encoding=True).pooler_output
        states = encoded[0][:, :COMPARED_STATES]
        return [each.cpu() for each in (tokens, states, seen, self.words(words)[0])]


def error(found: Sequence[Sequence[Tensor]], expected: Sequence[Sequence[Tensor]]) -> float:
    """Of the worst output of the worst clip. `expected` has the outputs of each distinct clip.
    An output that went to the wrong clip has an error above 1."""
    errors = []
    for own, right in zip(zip(*found, strict=True), zip(*expected, strict=True), strict=True):
        spread = (torch.stack(right) - torch.stack(right).mean(0)).flatten(1).norm(dim=1).mean()
        errors += [(each - right[i % len(right)]).norm() / spread for i, each in enumerate(own)]
    return float(torch.stack(errors).max())


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def speeds(
    run: Callable[[Sequence[Clip]], object], count: int, sizes: Sequence[int], times: int
) -> list[str]:
    """A lone clip, cold and warm; bursts of ever-changing size, twice; and the best of `sizes`."""

    def warm(size: int) -> float:
        return median([seconds(partial(run, made_up(size))) for _ in range(1 + times)][1:])

    figures = [1000 * seconds(partial(run, made_up(1))), 1000 * warm(1)]
    bursts = [made_up(n) for n in random.Random(0).sample(range(1, count // 8 + 4), 3 * times)]
    for _ in range(2):
        figures.append(sum(map(len, bursts)) / sum(seconds(partial(run, each)) for each in bursts))
    best = 0.0
    for size in sizes:
        try:
            best = max(best, size / warm(size))
        except RuntimeError as error:
            if not best or not is_out_of_memory(error):
                raise
    return [f"{each:,.0f}" if each >= 10 else f"{each:.2f}" for each in (*figures, best)]


def starved(ours: Ours, clips: Sequence[Clip]) -> list[tuple[Tensor, ...]]:
    """The outputs with too little of the GPU's memory to spare for a whole batch."""
    torch.cuda.empty_cache()
    _, total = torch.cuda.mem_get_info()
    torch.cuda.set_per_process_memory_fraction(
        min(1.0, (torch.cuda.memory_reserved() + SPARE_BYTES) / total)
    )
    try:
        return ours(clips)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@torch.inference_mode()
def timings(device: str, shapes: Shapes, count: int, times: int = 3) -> list[tuple[str, ...]]:
    runtime = Runtime.choose(device, "torch")
    with closing(Ours(runtime, shapes)) as ours:
        own = speeds(ours, count, [count], times)
    stock = speeds(Stock(runtime, shapes), count, [count // 4, count // 2], times)
    names = (
        "The first clip, ms",
        "One clip alone, ms",
        "Clips a second in bursts, each of a new size",
        "The same bursts again",
        "**Clips a second at full load**",
    )
    return list(zip(names, own, stock, strict=True))


@torch.inference_mode()
def checks(device: str, shapes: Shapes, count: int) -> Iterator[tuple[str, float, float]]:
    """Each check's name, its error against the CPU's float32, and the most that is allowed."""
    runtime, clips = Runtime.choose(device, "torch"), made_up(count)
    with closing(Ours(Runtime.choose("cpu", "torch-fp32"), shapes)) as plain:
        expected = plain(clips[: len(SPEECH_SECONDS)])
    with closing(Ours(Runtime.choose(device, "torch-fp32"), shapes)) as exact:
        yield "In float32", error(exact(clips[:STARVED_CLIPS]), expected), EXACT
    with closing(Ours(runtime, shapes)) as ours:
        yield f"In `{runtime.name}`, alone", error(ours(clips[:1]), expected), NEAR
        if runtime.device == "cuda":
            yield "Short of memory", error(starved(ours, clips[:STARVED_CLIPS]), expected), NEAR
        yield f"The worst of {count:,} together", error(ours(clips), expected), NEAR


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--clips", type=int, default=1024)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    hf.logging.set_verbosity_error()
    page = DOCS / "results.md" if options.write else None
    on_gpu = Runtime.choose(options.device).device == "cuda"
    name = f"{torch.cuda.get_device_name() if on_gpu else 'CPU'}, torch {torch.__version__}"
    header = name, "thinslice", f"Stock transformers {hf.__version__}"
    publish({"stages": table(header, timings(options.device, REAL, options.clips))}, page)
    found = list(checks(options.device, REAL, options.clips))
    rows = [(check, f"{figure:.2g}", most) for check, figure, most in found]
    publish({"gpu-errors": table(["Against the CPU", "Error", "Allowed"], rows)}, page)
    sys.exit(not all(figure <= most for _, figure, most in found))


if __name__ == "__main__":
    main()
