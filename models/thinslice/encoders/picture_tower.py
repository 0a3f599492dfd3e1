"""SigLIP's picture tower at any size, pooled at several depths. Needs only torch, transformers."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from thinslice.runtime.layers import Attention, Dense

NEVER = 1e-20  # a weight of nothing that still has a logarithm
# Is shown whatever is attended to or pooled, in turn, and may add other tokens' to it.
Join = Callable[[Tensor], Tensor]


class PictureTower(nn.Module):
    """RGB bytes, height x width x 3 -> the mean token after each of `layers`, then SigLIP's own
    pooled vector. `size` is that height and width."""

    def __init__(self, model: Any, layers: Sequence[int], size: Sequence[int]) -> None:
        super().__init__()
        embeddings = model.embeddings
        self.layers, self.patch = tuple(layers), embeddings.patch_size
        patches = embeddings.patch_embedding
        self.embed = Dense(patches.weight.permute(0, 2, 3, 1).flatten(1), patches.bias)
        side = embeddings.image_size // self.patch
        grid = embeddings.position_embedding.weight.T.unflatten(1, (side, side))[None]
        grid = functional.interpolate(grid, [n // self.patch for n in size], mode="bicubic")
        self.positions = nn.Parameter(grid.flatten(2).mT.contiguous(), requires_grad=False)
        self.blocks = nn.ModuleList(_Block(layer) for layer in model.encoder.layers)
        self.norm, self.head = model.post_layernorm, _Pooling(model.head)

    def forward(self, pixels: Tensor) -> Tensor:
        tokens = self._tokens(pixels)
        return self._pooled(tokens, torch.ones_like(tokens[:, None, :, 0]).float())

    def _tokens(self, pixels: Tensor) -> Tensor:
        batch, rows, columns = pixels.shape[0], *(n // self.patch for n in pixels.shape[1:3])
        x = pixels.reshape(batch, rows, self.patch, columns, self.patch * 3).transpose(2, 3)
        x = x.reshape(batch, rows * columns, -1).float() / 127.5 - 1
        return self.embed(x.to(self.positions.dtype)) + self.positions

    def _pooled(
        self, x: Tensor, regions: Tensor, bias: Tensor | None = None, join: Join = lambda x: x
    ) -> Tensor:
        """Each region's vector, end to end. `regions` is each token's share in each."""
        regions = regions / (regions.sum(-1, keepdim=True) + NEVER)
        pooled = []
        for depth, block in enumerate(self.blocks, 1):
            x = block(x, bias, join)
            if depth in self.layers:
                states = functional.layer_norm(join(x).float(), self.norm.normalized_shape)
                pooled.append(regions @ states)
        pooled.append(self.head(self.norm(join(x)), (regions + NEVER).log().to(x.dtype)).float())
        return torch.cat(pooled, -1).flatten(1)


class _Block(nn.Module):
    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.norm1, self.attend = layer.layer_norm1, Attention(layer.self_attn)
        self.norm2 = layer.layer_norm2
        self.grow, self.shrink = Dense.of(layer.mlp.fc1, "tanh"), Dense.of(layer.mlp.fc2)

    def forward(self, x: Tensor, bias: Tensor | None, join: Join) -> Tensor:
        q, k, v = self.attend.project(self.norm1(x))
        x = x + self.attend.mix(q, join(k), join(v), bias)
        return x + self.shrink(self.grow(self.norm2(x)))


class _Pooling(nn.Module):
    """SigLIP's attention pooling. Its one query is constant, so it folds into the keys' weights."""

    def __init__(self, head: Any) -> None:
        super().__init__()
        attention = head.attention
        (wq, wk, wv), (bq, _, bv) = (
            attention.in_proj_weight.chunk(3),
            attention.in_proj_bias.chunk(3),
        )
        heads = attention.num_heads
        query = (wq @ head.probe.flatten() + bq).view(heads, 1, -1) * attention.head_dim**-0.5
        self.score = Dense((query @ wk.unflatten(0, (heads, -1)))[:, 0], None)
        self.values = nn.Parameter(wv.unflatten(0, (heads, -1)).clone(), requires_grad=False)
        out = attention.out_proj
        self.out, self.norm = Dense(out.weight, out.bias + out.weight @ bv), head.layernorm
        self.grow, self.shrink = Dense.of(head.mlp.fc1, "tanh"), Dense.of(head.mlp.fc2)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        """One vector for each row of `bias`, which is batch x regions x tokens."""
        weights = (self.score(x).transpose(1, 2)[:, :, None] + bias[:, None]).softmax(-1)
        x = self.out(
            (weights @ x[:, None] @ self.values.transpose(1, 2)).transpose(1, 2).flatten(2)
        )
        return x + self.shrink(self.grow(self.norm(x)))
