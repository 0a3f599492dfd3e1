"""Logits over a large vocabulary, for ONNX Runtime. Needs only torch.

A decoder's step spends most of its time fetching the vocabulary's vectors from memory. So they are
ranked from a 4-bit copy, and only the best few are then scored exactly.
"""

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
        rough = self._rough(x) + x @ self.mean
        best = rough.topk(SHORTLIST, sorted=False).indices
        return rough.scatter(1, best, (table[best].to(x.dtype) @ x[..., None])[..., 0])

    def _rough(self, x: Tensor) -> Tensor:
        rows, blocks, _ = self.codes.shape
        if not torch.onnx.is_in_onnx_export():
            steps = torch.stack([self.codes % 16, self.codes // 16], -1).flatten(2).float() - ZERO
            return x @ (steps * self.scales.view(rows, -1, 1)).flatten(1).T
        sizes = {"K": blocks * BLOCK, "N": rows, "bits": 4, "block_size": BLOCK}
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulNBits",
            (x, self.codes, self.scales),
            {**sizes, "accuracy_level": 4},  # the input in int8
            dtype=x.dtype,
            shape=(x.shape[0], rows),
            version=1,
        )
