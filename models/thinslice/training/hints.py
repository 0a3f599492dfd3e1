"""Directions in SigLIP's space that its text tower names, such as from "shy" to "outgoing".

A few hundred clips can't find every useful direction among thousands. These get a lighter ridge
penalty, and the labels still decide how much each counts. Only training loads the text tower.
"""

import hashlib
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load, save
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import normalize

from thinslice.core.errors import InputError
from thinslice.core.recipes import Checkpoint, Recipe, Stream
from thinslice.runtime.checkpoints import fetch, load_pretrained
from thinslice.training.cache import Cache

TOKENS, PAD = 64, "</s>"  # as SigLIP was trained


def directions_of(recipe: Recipe, encoders: Path | None, cache: Cache) -> dict[str, Tensor]:
    """For each of the recipe's streams that has hints."""
    return {n: _directions(s, encoders, cache) for n, s in recipe.streams.items() if s.hints}


def _directions(stream: Stream, encoders: Path | None, cache: Cache) -> Tensor:
    """A column for each pair, in the space of the pooled vector that ends the stream's own."""
    if not stream.encoder.startswith("siglip") or not stream.checkpoint:
        raise InputError("invalid_recipe", "Only a stream of a SigLIP encoder takes hints.")
    captions = [f"a photo of a {word} person" for pair in stream.hints for word in pair]
    key = hashlib.sha256(repr((stream.checkpoint, captions)).encode()).hexdigest()
    if not (stored := cache.read("hints", key)):
        stored = save({"vectors": _read(captions, stream.checkpoint, encoders)})
        cache.write("hints", key, stored)
    vectors = load(stored)["vectors"]
    return normalize(vectors[::2] - vectors[1::2]).T


def _read(captions: list[str], checkpoint: Checkpoint, encoders: Path | None) -> Tensor:
    from transformers import SiglipTextModel

    checkpoint = replace(checkpoint, files=(*checkpoint.files, "tokenizer.json"))
    tokenizer = Tokenizer.from_file(str(fetch(checkpoint, encoders) / "tokenizer.json"))
    tokenizer.enable_padding(pad_id=tokenizer.token_to_id(PAD), length=TOKENS)
    ids = torch.tensor([each.ids for each in tokenizer.encode_batch(captions)])
    return normalize(load_pretrained(checkpoint, SiglipTextModel, encoders)(ids).pooler_output)
