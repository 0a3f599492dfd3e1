"""The transformer arithmetic that the picture and speech towers share. Needs only torch."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# One call's inputs, or a function that makes them for the module.
Example = tuple[Tensor, ...] | Callable[[Any], tuple[Tensor, ...]]


class Dense(nn.Module):
    """A linear layer with an optional GELU (`"tanh"` or `"none"`, as torch names its forms)."""

    def __init__(self, weight: Tensor, bias: Tensor | None, gelu: str | None = None) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.contiguous(), requires_grad=False)
        self.bias = None if bias is None else nn.Parameter(bias, requires_grad=False)
        self.gelu = gelu
        self.packed: Tensor | None = None

    @classmethod
    def of(cls, linear: nn.Linear, gelu: str | None = None) -> "Dense":
        return cls(linear.weight, linear.bias, gelu)

    def pack(self) -> None:
        """Lay the weights out for oneDNN, once. On AMD this doubles float32's speed."""
        self.packed = torch.ops.mkldnn._reorder_linear_weight(self.weight, 256)
        del self.weight

    def forward(self, x: Tensor) -> Tensor:
        if self.packed is not None:
            fused = "gelu" if self.gelu else "none"
            return torch.ops.mkldnn._linear_pointwise(
                x, self.packed, self.bias, fused, [], self.gelu or ""
            )
        x = functional.linear(x, self.weight, self.bias)
        return functional.gelu(x, approximate=self.gelu) if self.gelu else x


def can_pack(dtype: torch.dtype) -> bool:
    """Packing uses torch's private operators, so it is tried first. Without it, `Dense` takes
    the public path."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return False
    x = torch.linspace(-1, 1, 64, dtype=dtype).view(8, 8)
    layer = Dense(x, x[0], "tanh")
    expected = layer(x)
    try:
        layer.pack()
        return torch.allclose(layer(x), expected, rtol=0.05, atol=0.05)
    except (AttributeError, RuntimeError, TypeError):
        return False


class Attention(nn.Module):
    """Self-attention from a transformers layer, with its three projections as one."""

    def __init__(self, source: Any) -> None:
        super().__init__()
        self.heads, self.width = source.num_heads, source.head_dim
        scale = self.width**-0.5
        q, k, v = source.q_proj, source.k_proj, source.v_proj
        key_bias = torch.zeros_like(v.bias) if k.bias is None else k.bias
        self.qkv = Dense(
            torch.cat([q.weight * scale, k.weight, v.weight]),
            torch.cat([q.bias * scale, key_bias, v.bias]),
        )
        self.out = Dense.of(source.out_proj)

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.project(x)
        return self.mix(q, k, v)

    def project(self, x: Tensor) -> Sequence[Tensor]:
        return self.qkv(x).chunk(3, -1)

    def mix(self, q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None = None) -> Tensor:
        """`bias`, batch x 1 x queries x keys, is added to every head's scores."""
        if torch.onnx.is_in_onnx_export():
            return self.out(_fused_attention(q, k, v, bias, self.heads))
        q, k, v = (each.unflatten(-1, (self.heads, -1)).transpose(1, 2) for each in (q, k, v))
        if q.dtype == torch.bfloat16:
            # Three heads at a time stay in the CPU's cache, and take half the fused kernel's time.
            groups = zip(q.split(3, 1), k.split(3, 1), v.split(3, 1), strict=True)
            scores = ((a @ b.mT if bias is None else a @ b.mT + bias, c) for a, b, c in groups)
            mixed = torch.cat([each.softmax(-1) @ values for each, values in scores], 1)
        else:
            mixed = functional.scaled_dot_product_attention(q, k, v, bias, scale=1.0)
        return self.out(mixed.transpose(1, 2).flatten(2))


def _fused_attention(q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None, heads: int) -> Tensor:
    """Exports as ONNX Runtime's own kernel, whose scores stay in the CPU's cache."""
    return torch.onnx.ops.symbolic(
        "com.microsoft::MultiHeadAttention",
        (q, k, v) if bias is None else (q, k, v, None, None, bias),
        {"num_heads": heads, "scale": 1.0},
        dtype=q.dtype,
        shape=q.shape,
        version=1,
    )
