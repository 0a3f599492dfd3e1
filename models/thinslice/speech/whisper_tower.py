"""Whisper's encoder, and one step of its decoder, rearranged for speed. Needs only torch and
transformers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from thinslice.runtime.layers import Attention, Dense
from thinslice.runtime.quantisation import quantise_unsmoothed
from thinslice.runtime.shortlist import Shortlist

# A layer's depth, and its key and value for the last token -> all its keys and values so far, and
# what to add to their attention scores.
Remember = Callable[[int, Tensor, Tensor], tuple[Tensor, Tensor, Tensor | None]]


def build_encoder(model: Callable[[], Any], int8: bool) -> nn.Module:
    encoder = WhisperEncoder(model())
    if int8:
        # The first attention stays float: alone, it would cause more error than all the rest.
        first_mlp = encoder.get_submodule("blocks.0.think")
        for part in first_mlp, encoder.blocks[1:], encoder.memories:
            quantise_unsmoothed(part, many_tokens=True)
    return encoder


def build_step(
    model: Callable[[], Any], int8: bool, alignment_heads: Sequence[Sequence[int]]
) -> nn.Module:
    step = WhisperStep(model(), alignment_heads)
    if int8:
        quantise_unsmoothed(step.blocks, many_tokens=False)
        step.logits = Shortlist(step.table.float())
    return step


class WhisperEncoder(nn.Module):
    """A log-mel spectrogram of any length up to 30 s -> a hidden state for every 20 ms, then the
    keys and values that each layer of the decoder attends to."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        encoder = model.encoder
        self.first, self.second = encoder.conv1, encoder.conv2
        self.positions = encoder.embed_positions.weight
        self.blocks = nn.ModuleList(_EncoderBlock(layer) for layer in encoder.layers)
        self.norm = encoder.layer_norm
        self.memories = nn.ModuleList(_Memory(layer.encoder_attn) for layer in model.decoder.layers)

    def forward(self, spectrogram: Tensor) -> tuple[Tensor, ...]:
        x = functional.gelu(self.first(spectrogram.to(self.positions.dtype)))
        x = functional.gelu(self.second(x)).transpose(1, 2)
        x = x + self.positions[: x.shape[1]]
        for block in self.blocks:
            x = block(x)
        x = self.norm(x)
        return x, *(each for memory in self.memories for each in memory(x))


class WhisperStep(nn.Module):
    """The last token -> the likeliest next one that `allowed` lets through, its log probability,
    every token's, where in the sound the alignment heads looked, and the grown cache.

    `allowed` is added to the log probabilities. `state` is the encoder's keys and values, then
    the cache.
    """

    table: Tensor

    def __init__(self, model: Any, alignment_heads: Sequence[Sequence[int]]) -> None:
        super().__init__()
        decoder = model.decoder
        # Whisper was trained in half precision, so this loses nothing and saves 40 MB.
        self.register_buffer("table", decoder.embed_tokens.weight.half())
        self.positions = decoder.embed_positions.weight
        self.blocks = nn.ModuleList(
            _DecoderBlock(layer, [[depth, head] in alignment_heads for head in range(heads)])
            for depth, layer in enumerate(decoder.layers)
            for heads in [layer.encoder_attn.num_heads]
        )
        self.norm = decoder.layer_norm
        self.logits: Dense | Shortlist = Dense(decoder.embed_tokens.weight, None)
        self.aligning = len(alignment_heads)

    def forward(self, token: Tensor, allowed: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        memory, cache = state[: len(state) // 2], list(state[len(state) // 2 :])

        def grow(depth: int, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor, None]:
            for index, new in enumerate((key, value), 2 * depth):
                cache[index] = torch.cat([cache[index], new], 2)
            return cache[2 * depth], cache[2 * depth + 1], None

        found = self.advance(token, allowed, cache[0].shape[2], memory, grow)
        return *found, *cache

    def advance(
        self,
        token: Tensor,
        allowed: Tensor,
        position: int | Tensor,
        memory: Sequence[Tensor],
        remember: Remember,
    ) -> tuple[Tensor, ...]:
        """The same, with the cache left to `remember`."""
        x = self.table[token].to(self.positions.dtype) + self.positions[position]
        looks = []
        for depth, block in enumerate(self.blocks):
            x, look = block(x, memory[2 * depth : 2 * depth + 2], partial(remember, depth))
            looks += [] if look is None else [look]
        table = [self.table] if isinstance(self.logits, Shortlist) else []
        chances = self.logits(self.norm(x), *table).float().log_softmax(1)
        sureness, token = (chances + allowed).max(1)
        return token, sureness, chances, sum(looks[1:], looks[0]) / self.aligning


class _EncoderBlock(nn.Module):
    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.norm, self.attend = layer.self_attn_layer_norm, Attention(layer.self_attn)
        self.think = _mlp(layer)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attend(self.norm(x))
        return x + self.think(x)


class _Memory(nn.Module):
    """Keys and values, with one matrix for each clip and head, laid out for the step's products."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.shape = attention.num_heads, attention.head_dim
        self.keys, self.values = Dense.of(attention.k_proj), Dense.of(attention.v_proj)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        shape = x.shape[0], x.shape[1], *self.shape
        keys, values = self.keys(x).reshape(shape), self.values(x).reshape(shape)
        return (
            keys.permute(0, 2, 3, 1).flatten(0, 1).contiguous(),
            values.transpose(1, 2).flatten(0, 1).contiguous(),
        )


class _DecoderBlock(nn.Module):
    aligning: Tensor | None  # 1 for each head whose attention follows the words

    def __init__(self, layer: Any, aligning: list[bool]) -> None:
        super().__init__()
        self.norm1, self.attend = layer.self_attn_layer_norm, Attention(layer.self_attn)
        cross, scale = layer.encoder_attn, self.attend.width**-0.5
        self.norm2 = layer.encoder_attn_layer_norm
        self.query = Dense(cross.q_proj.weight * scale, cross.q_proj.bias * scale)
        self.out, self.think = Dense.of(cross.out_proj), _mlp(layer)
        self.register_buffer(
            "aligning", torch.tensor([aligning]).float() if any(aligning) else None
        )

    def forward(
        self, x: Tensor, memory: Sequence[Tensor], remember: Callable[..., Any]
    ) -> tuple[Tensor, Tensor | None]:
        heads, width = self.attend.heads, self.attend.width
        q, k, v = self.attend.qkv(self.norm1(x)).reshape(-1, 3 * heads, 1, width).split(heads, 1)
        k, v, mask = remember(k, v)
        mixed = functional.scaled_dot_product_attention(q, k, v, mask, scale=1.0)
        x = x + self.attend.out(mixed.reshape(-1, heads * width))
        weights = (self.query(self.norm2(x)).reshape(-1, 1, width) @ memory[0]).softmax(2)
        x = x + self.out((weights @ memory[1]).reshape(-1, heads * width))
        look = None
        if self.aligning is not None:
            look = (self.aligning @ weights.reshape(-1, heads, weights.shape[2]))[:, 0]
        return x + self.think(x), look


def _mlp(layer: Any) -> nn.Module:
    return nn.Sequential(layer.final_layer_norm, Dense.of(layer.fc1, "none"), Dense.of(layer.fc2))
