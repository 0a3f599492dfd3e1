"""Logits over a large vocabulary, for ONNX Runtime. Needs only torch.

A decoder's step spends most of its time fetching the vocabulary's vectors from memory. So they are
ranked from a 4-bit copy, and only the best few are then scored exactly.
"""

from typing import Any

import torch
from torch import Tensor, nn

BLOCK = 128  # weights that share a scale
ZERO = 8  # the 4-bit code for 0
SHORTLIST = 32  # Whisper's likeliest token is nearly always among the first 4 in 4 bits


class Shortlist(nn.Module):
    """`x @ table.T`, roughly, and exactly where it is largest."""

    mean: Tensor
    codes: Tensor
    scales: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", table.mean(0)[:, None])
        blocks = (table - self.mean.T).unflatten(1, (-1, BLOCK))
        scales = blocks.gather(2, blocks.abs().argmax(2, keepdim=True)) / -ZERO
        codes = (blocks / scales + ZERO).round().clamp(0, 15).to(torch.uint8)
        self.register_buffer("codes", codes[..., ::2] + 16 * codes[..., 1::2])
        self.register_buffer("scales", scales.flatten())

    def forward(self, x: Tensor, table: Tensor) -> Tensor:
        """`table` is passed in so that an export holds it once."""
        rough = _Product.apply(x, self.codes, self.scales) + x @ self.mean
        best = rough.topk(SHORTLIST, sorted=False).indices
        return rough.scatter(1, best, (table[best].to(x.dtype) @ x[..., None])[..., 0])


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, x: Tensor, codes: Tensor, scales: Tensor) -> Tensor:
        steps = torch.stack([codes % 16, codes // 16], -1).flatten(2).float() - ZERO
        return x @ (steps * scales.view(codes.shape[0], -1, 1)).flatten(1).T

    @staticmethod
    def symbolic(graph: Any, x: Any, codes: Any, scales: Any) -> Any:
        rows, blocks, _ = codes.type().sizes()
        product = graph.op(
            "com.microsoft::MatMulNBits",
            *(x, codes, scales),
            K_i=blocks * BLOCK,
            N_i=rows,
            bits_i=4,
            block_size_i=BLOCK,
            accuracy_level_i=4,  # the input in int8
        )
        return product.setType(x.type().with_sizes([None, rows]))
