"""Every check of a GPU, from decoded input to scores, beside stock transformers.

    PYTHONPATH=models python -m benchmarks.stages [--device cuda] [--clips 1024]

It needs only torch and transformers, and no download: the architectures are the default recipe's,
with seeded random weights. So it times and compares, and its scores mean nothing. It exits with 1
if a GPU computes wrongly. A speed under its target, which is an H100's, is only reported.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import torch
import transformers as hf
from torch import Tensor, nn
from torch.nn import functional

from thinslice.core.traits import UNITS
from thinslice.encoders.regions import Regions, RegionTower
from thinslice.encoders.text_tower import TextTower
from thinslice.networks.base import Input
from thinslice.networks.batch import Batch, Sequences
from thinslice.networks.fusion import Fusion
from thinslice.runtime.choice import Runtime
from thinslice.runtime.hardware import is_out_of_memory
from thinslice.runtime.inference import Inference
from thinslice.speech.whisper_decoding import DETECT, MODEL_RATE, Transcriber, padded

FRAMES, SIZE = 3, (224, 160)
TOKENS = 64  # written for each clip, as for 15 seconds of English
SPEECH_SECONDS = (15.0, 13.0, 15.0, 11.0)  # what is left once the pauses are cut out
COMPONENTS = 32
NEAR = 0.01
# A clip keeps its scene's keys and values on the GPU, whatever the batch. This many clips' take
# half of the spare memory, and a batch of all of their faces takes more than the other half.
STARVED_CLIPS, SPARE_BYTES = 48, 1e9
GENERATION = {
    "alignment_heads": [[1, 0], [1, 3]],
    "begin_suppress_tokens": [],
    "lang_to_id": {"<|en|>": 50259, "<|de|>": 50261, "<|cy|>": 50297},
    "no_timestamps_token_id": 50363,
    "suppress_tokens": [],
    "task_to_id": {"transcribe": 50359},
}


@dataclass(frozen=True)
class Shapes:
    """Each model's width, heads and layers."""

    pictures: tuple[int, int, int] = (768, 12, 12)
    speech: tuple[int, int, int] = (384, 6, 4)
    words: tuple[int, int, int] = (384, 12, 6)


REAL, SMALL = Shapes(), Shapes((32, 4, 2), (32, 4, 2), (32, 4, 2))


@dataclass(frozen=True)
class Clip:
    sound: Tensor
    pictures: Tensor  # RGBA, whose alpha marks the face
    words: Tensor  # random weights write nonsense, so the text encoder reads these


def made_up(count: int) -> list[Clip]:
    torch.manual_seed(0)
    face = torch.zeros(FRAMES, *SIZE, 1)
    face[:, 30:120, 40:120] = 255
    clips = [
        Clip(
            0.1 * torch.randn(round(seconds * MODEL_RATE)),
            torch.cat([torch.randint(256, (FRAMES, *SIZE, 3)), face], 3).byte(),
            torch.randint(1, 30_000, (TOKENS,)),
        )
        for seconds in SPEECH_SECONDS
    ]
    return [clips[index % len(clips)] for index in range(count)]


def _seeded(kind: Callable[..., nn.Module], *arguments: Any) -> Any:
    torch.manual_seed(0)
    return kind(*arguments).eval().requires_grad_(False)


def _sizes(width: int, heads: int, layers: int) -> dict[str, int]:
    return {
        "hidden_size": width,
        "num_attention_heads": heads,
        "num_hidden_layers": layers,
        "intermediate_size": 4 * width,
    }


def siglip(shapes: Shapes) -> Any:
    return _seeded(hf.SiglipVisionModel, hf.SiglipVisionConfig(**_sizes(*shapes.pictures)))


def mini_lm(shapes: Shapes) -> Any:
    return _seeded(hf.BertModel, hf.BertConfig(**_sizes(*shapes.words)))


def whisper(shapes: Shapes) -> Any:
    width, heads, layers = shapes.speech
    sizes = {"attention_heads": heads, "layers": layers, "ffn_dim": 4 * width}
    config = hf.WhisperConfig(
        d_model=width,
        decoder_start_token_id=50258,
        eos_token_id=50257,
        **{
            f"{half}_{name}": size
            for half in ("encoder", "decoder")
            for name, size in sizes.items()
        },
    )
    model = _seeded(hf.WhisperForConditionalGeneration, config)
    return model.half().float()  # the published weights are halves too


class SteadyTranscriber(Transcriber):
    """Random weights loop at once, so this looks for the end as usual but writes on."""

    def most_tokens(self, samples: int) -> int:
        return TOKENS

    def all_ended(self, tokens: list[Tensor], open_rows: list[int]) -> bool:
        if not tokens[0].is_meta:
            super().all_ended(tokens, open_rows)
        return False


class Scorer(nn.Module):
    """Each modality's vectors, clips x vectors x width -> scores."""

    def __init__(self) -> None:
        super().__init__()
        modalities = "face", "scene", "voice", "words"
        self.fusion = Fusion({name: Input(name, COMPONENTS) for name in modalities})

    def forward(self, vectors: dict[str, Tensor]) -> Tensor:
        streams = {}
        for name, each in vectors.items():
            each = functional.layer_norm(each[..., :COMPONENTS].float(), [COMPONENTS])
            index = torch.arange(UNITS, device=each.device) * each.shape[1] // UNITS
            real = torch.ones_like(each[..., 0], dtype=torch.bool)
            streams[name] = Sequences(each, real, index.expand(len(each), -1))
        return self.fusion(Batch(streams, torch.ones_like(streams["face"].index).bool()))


class Ours:
    """The towers as the pipeline runs them: one item at a time, through the batching threads."""

    def __init__(self, runtime: Runtime, shapes: Shapes) -> None:
        self.inference = inference = Inference(runtime)
        self.close, example = inference.close, made_up(1)[0]
        speech = whisper(shapes).model
        config = {**speech.config.to_dict(), **GENERATION}
        self.speech = SteadyTranscriber("speech", lambda: speech, config, inference, False)
        pictures, words = RegionTower(siglip(shapes), [1], SIZE), TextTower(mini_lm(shapes), True)
        self.pictures = Regions("pictures", lambda: pictures, SIZE, pictures.patch, inference)
        self.words = inference.load("words", lambda: words, example.words)
        self.scorer = _seeded(Scorer).to(runtime.device)

    def __call__(self, clips: Sequence[Clip]) -> Tensor:
        submit, detect = self.inference.submit, torch.tensor(DETECT)
        heard = submit(self.speech, [(padded(clip.sound), detect) for clip in clips])
        scenes = self.pictures.scenes([clip.pictures[0] for clip in clips])
        faces = self.pictures.faces(
            [picture for clip in clips for picture in clip.pictures[1:]],
            [scene for scene in scenes for _ in range(1, FRAMES)],
        )
        voice = torch.stack([each.result().states[: 4 * UNITS : 4, :COMPONENTS] for each in heard])
        read = submit(self.words, [clip.words for clip in clips])  # known only once they are heard
        first = torch.stack([scene.vector for scene in scenes])[:, None]
        later = torch.stack(faces).unflatten(0, (len(clips), -1))
        regions = torch.cat([first, later], 1).unflatten(2, (2, -1))
        vectors = {
            "face": regions[:, :, 0],
            "scene": regions[:, :, 1],
            "voice": voice,
            "words": torch.stack([each.result()[:, :COMPONENTS] for each in read]),
        }
        device = self.inference.runtime.device
        return self.scorer({name: each.to(device) for name, each in vectors.items()}).cpu()


class Stock:
    """The same models as transformers runs them. It is spared the word times, the language and
    the parting of face from scene, and reads every frame whole."""

    def __init__(self, runtime: Runtime, shapes: Shapes) -> None:
        self.device, self.dtype = runtime.device, runtime.dtype
        self.speech, self.pictures, self.words = (
            make(shapes).to(self.device, self.dtype) for make in (whisper, siglip, mini_lm)
        )
        self.features, self.scorer = hf.WhisperFeatureExtractor(), _seeded(Scorer).to(self.device)

    def __call__(self, clips: Sequence[Clip]) -> Tensor:
        sounds = [clip.sound.numpy() for clip in clips]
        features = self.features(
            sounds, sampling_rate=MODEL_RATE, device=self.device, return_tensors="pt"
        )
        encoded = self.speech.model.encoder(features.input_features.to(self.device, self.dtype))
        prompt = torch.tensor([[50258, 50259, 50359, 50363]] * len(clips), device=self.device)
        hf.GenerationMixin.generate(
            self.speech,
            encoder_outputs=encoded,
            decoder_input_ids=prompt,
            min_new_tokens=TOKENS,
            max_new_tokens=TOKENS,
        )
        words = torch.stack([clip.words for clip in clips]).to(self.device)
        pixels = torch.cat([clip.pictures for clip in clips]).to(self.device)[..., :3]
        pixels = (pixels.permute(0, 3, 1, 2) / 127.5 - 1).to(self.dtype)
        seen = self.pictures(pixels, interpolate_pos_encoding=True).pooler_output
        seen = seen.unflatten(0, (len(clips), FRAMES))
        voice = encoded[0][:, : 4 * UNITS : 4]
        vectors = {"face": seen, "scene": seen, "voice": voice, "words": self.words(words)[0]}
        return self.scorer(vectors).cpu()


def seconds(work: Callable[[], object], times: int = 3) -> float:
    """The median, after a first run that warms it."""
    taken = []
    for _ in range(1 + times):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return median(taken[1:])


def stock_speed(stock: Stock, sizes: Sequence[int], times: int) -> tuple[float, int]:
    """Clips a second at its best batch size, and that size."""
    speeds = []
    for size in sizes:
        try:
            speeds.append((size / seconds(partial(stock, made_up(size)), times), size))
        except RuntimeError as error:
            if not speeds or not is_out_of_memory(error):
                raise
    return max(speeds)


def starved(ours: Ours, clips: Sequence[Clip]) -> Tensor:
    """The scores with too little of the GPU's memory to spare for a whole batch."""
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
def checks(
    device: str, shapes: Shapes, count: int, sizes: Sequence[int], times: int = 3
) -> Iterator[tuple[str, str, str, bool]]:
    """Each check's name, figure and target, and whether the device computes rightly."""
    runtime, clips = Runtime.choose(device, "torch"), made_up(count)
    few = clips[: len(SPEECH_SECONDS)]
    with closing(Ours(Runtime.choose("cpu", "torch-fp32"), shapes)) as plain:
        expected = plain(few).repeat(count, 1)[:count]

    def distance(name: str, scores: Tensor, most: float) -> tuple[str, str, str, bool]:
        found = float((scores - expected[: len(scores)]).abs().mean(1).max())
        return f"Distance from the CPU's scores, {name}", f"{found:.5f}", f"≤ {most}", found <= most

    with closing(Ours(Runtime.choose(device, "torch-fp32"), shapes)) as exact:
        yield distance("in float32", exact(few), NEAR / 100)
    with closing(Ours(runtime, shapes)) as ours:
        yield distance("one clip alone", ours(few[:1]), NEAR)
        yield distance(f"the worst of {count} together", ours(clips), NEAR)
        alone = seconds(partial(ours, few[:1]), times)
        yield "One clip alone, ms", f"{1000 * alone:.0f}", "≤ 150", True
        speed = count / seconds(partial(ours, clips), times)
        yield f"Clips a second, {runtime.name}", f"{speed:.1f}", "≥ 500", True
        if runtime.device == "cuda":
            yield distance("short of memory", starved(ours, clips[:STARVED_CLIPS]), NEAR)
    best, size = stock_speed(Stock(runtime, shapes), sizes, times)
    yield f"Clips a second, stock transformers in batches of {size}", f"{best:.1f}", "", True
    yield "Times stock transformers' speed", f"{speed / best:.1f}", "≥ 5", True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--clips", type=int, default=1024)
    parser.add_argument("--stock-batches", type=int, nargs="+", default=[16, 64, 128, 256])
    options = parser.parse_args()
    hf.logging.set_verbosity_error()
    on_gpu = Runtime.choose(options.device).device == "cuda"
    name = torch.cuda.get_device_name() if on_gpu else "CPU"
    print(f"| torch {torch.__version__} | {name} | Target |\n|---|---|---|")
    sound = True
    for *cells, right in checks(options.device, REAL, options.clips, options.stock_batches):
        print(f"| {' | '.join(cells)}{'' if right else ': FAILED'} |", flush=True)
        sound &= right
    sys.exit(not sound)


if __name__ == "__main__":
    main()
