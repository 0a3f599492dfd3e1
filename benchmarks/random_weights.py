"""The default recipe's encoders with seeded random weights, for a machine that has no model hub.

They cost what the real ones do, and their scores mean nothing. Needs only torch and transformers.
"""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models

START, ENGLISH, TRANSCRIBE, NO_TIMESTAMPS, END = 50258, 50259, 50359, 50363, 50257
PROMPT = START, ENGLISH, TRANSCRIBE, NO_TIMESTAMPS
# Whisper writes this for every sound. With the end it has 64 tokens, as 15 seconds of English do.
TRANSCRIPT = list(range(1000, 1063))
GENERATION = {
    "alignment_heads": [[1, 0], [1, 3]],
    "begin_suppress_tokens": [],
    "lang_to_id": {"<|en|>": ENGLISH, "<|de|>": 50261, "<|cy|>": 50297},
    "no_timestamps_token_id": NO_TIMESTAMPS,
    "suppress_tokens": [],
    "task_to_id": {"transcribe": TRANSCRIBE},
}


@dataclass(frozen=True)
class Shapes:
    """Each model's width, heads and layers."""

    pictures: tuple[int, int, int] = (768, 12, 12)
    speech: tuple[int, int, int] = (384, 6, 4)
    words: tuple[int, int, int] = (384, 12, 6)


REAL, SMALL = Shapes(), Shapes((32, 4, 2), (32, 4, 2), (32, 4, 2))


def siglip(shapes: Shapes) -> Any:
    return _seeded(hf.SiglipVisionModel, hf.SiglipVisionConfig(**_sizes(*shapes.pictures)))


def mini_lm(shapes: Shapes) -> Any:
    return _seeded(hf.BertModel, hf.BertConfig(**_sizes(*shapes.words)))


def whisper_config(shapes: Shapes) -> Any:
    width, heads, layers = shapes.speech
    sizes = {"attention_heads": heads, "layers": layers, "ffn_dim": 4 * width}
    halves = {
        f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()
    }
    return hf.WhisperConfig(d_model=width, decoder_start_token_id=START, eos_token_id=END, **halves)


def whisper(shapes: Shapes) -> Any:
    model, width = (
        _seeded(hf.WhisperForConditionalGeneration, whisper_config(shapes)),
        shapes.speech[0],
    )
    # Random weights repeat one token at once. So each position is pointed at the token that is to
    # follow it, and the logits are sharpened until the model is sure of that.
    decoder, following = model.model.decoder, [*PROMPT[1:], *TRANSCRIPT, END]
    tokens = torch.nn.functional.normalize(decoder.embed_tokens.weight)
    decoder.embed_tokens.weight[:] = 0.02 * width**0.5 * tokens
    decoder.embed_positions.weight[: len(following)] = width**0.5 * tokens[following]
    decoder.layer_norm.weight *= 1500 / width
    for layer in model.model.encoder.conv1, model.model.encoder.conv2:
        torch.nn.init.kaiming_normal_(layer.weight)  # or the positions would drown the sound
    return model.half().float()  # the published weights are halves too


def install(folder: Path) -> dict[str, Path]:
    """Write the encoders and a model that accepts them. Returns the settings that name both."""
    from thinslice.core.bundle import BUNDLED, MANIFEST, Bundle  # needs pydantic

    recipe, encoders = Bundle.open().manifest.recipe, folder / "encoders"
    pictures = encoders / recipe.streams["face"].checkpoint.name
    words = encoders / recipe.streams["words"].checkpoint.name
    speech = encoders / recipe.recogniser.checkpoint.name
    for make, own in (siglip, pictures), (mini_lm, words), (whisper, speech):
        make(REAL).save_pretrained(own)
    (speech / "generation_config.json").write_text(json.dumps(GENERATION))
    made_up = (" " + "".join(letters) for letters in product("bdfgl", "aeio", "mnprs", "t"))
    _tokenizer(speech, dict(zip(made_up, TRANSCRIPT, strict=False)) | {"[UNK]": 0})
    _tokenizer(words, {"[PAD]": 0, "[UNK]": 1})

    model = Path(shutil.copytree(BUNDLED, folder / "model"))
    manifest = json.loads((model / MANIFEST).read_bytes())
    (model / MANIFEST).write_text(json.dumps(manifest | {"id": "random", "signature": {}}))
    return {"model": model, "encoders": encoders}


def _tokenizer(folder: Path, vocabulary: dict[str, int]) -> None:
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.decoder = decoders.Fuse()
    tokenizer.save(str(folder / "tokenizer.json"))


def _seeded(kind: Callable[[Any], Any], config: Any) -> Any:
    torch.manual_seed(0)
    return kind(config).eval().requires_grad_(False)


def _sizes(width: int, heads: int, layers: int) -> dict[str, int]:
    return {
        "hidden_size": width,
        "num_attention_heads": heads,
        "num_hidden_layers": layers,
        "intermediate_size": 4 * width,
    }
