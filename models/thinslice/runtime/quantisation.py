"""Smoothed int8 (SmoothQuant, Xiao et al. 2023) for ONNX Runtime. Needs only torch.

A few channels of a transformer's activations are a hundred times the size of the rest, and one
8-bit scale for all of them would erase the rest. So each input channel is divided by a factor
that its weights are multiplied by, which leaves the product as it was.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from thinslice.runtime.layers import Dense

MIGRATION = 0.5  # how much of the activations' range moves into the weights
LEVELS = 63  # 7 bits: without VNNI, the CPU adds pairs of products in 16 bits, which would overflow


def quantise(module: nn.Module, part: nn.Module, batches: Iterable[Sequence[Tensor]]) -> None:
    """Make each `Dense` in `part` int8, fitted to its inputs while `module` reads `batches`."""
    layers = {name: layer for name, layer in part.named_modules() if isinstance(layer, Dense)}
    largest: dict[Dense, list[Tensor]] = defaultdict(list)
    means: dict[Dense, list[Tensor]] = defaultdict(list)

    def note(layer: Dense, inputs: tuple[Tensor, ...]) -> None:
        tokens = inputs[0].flatten(0, -2)
        largest[layer].append(tokens.abs().amax(0))
        means[layer].append(tokens.mean(0))

    hooks = [layer.register_forward_pre_hook(note) for layer in layers.values()]
    with torch.no_grad():
        for batch in batches:
            module(*batch)
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        inputs = torch.stack(largest[layer]).amax(0), torch.stack(means[layer]).mean(0)
        part.set_submodule(name, Int8Dense(layer, inputs))


def quantise_unsmoothed(part: nn.Module, many_tokens: bool) -> None:
    """Make each `Dense` in `part` int8 as it stands, for a model whose large activations are
    whole tokens, not channels. Smoothing doubles Whisper's error."""
    for name, layer in list(part.named_modules()):
        if isinstance(layer, Dense):
            int8 = Int8Dense(layer)
            int8.by_token &= many_tokens
            part.set_submodule(name, int8)


class Int8Dense(nn.Module):
    """Exports as ONNX Runtime's integer product, which quantises its input on each call."""

    smoothing: Tensor | None
    weight: Tensor
    scale: Tensor
    bias: Tensor

    def __init__(self, layer: Dense, inputs: tuple[Tensor, Tensor] | None = None) -> None:
        """`inputs` are each channel's largest size and its mean. Without, nothing is smoothed."""
        super().__init__()
        self.gelu = bool(layer.gelu)  # always in its quicker form, which errs far less than int8
        # In the second layer of an MLP, a few whole tokens are large too.
        self.by_token = layer.weight.shape[1] > layer.weight.shape[0]
        largest_weight = layer.weight.abs().amax(0).clamp(min=1e-5)
        largest_input, mean_input = inputs or (largest_weight, torch.zeros_like(largest_weight))
        factors = largest_input.clamp(min=1e-3) ** MIGRATION / largest_weight ** (1 - MIGRATION)
        weight = (layer.weight * factors).T
        scale = weight.abs().amax(0).clamp(min=1e-8) / LEVELS
        rounded = (weight / scale).round()
        # What rounding does to the average input is known, so the bias takes it back.
        bias = mean_input / factors @ (weight - rounded * scale)
        self.register_buffer("smoothing", 1 / factors if inputs else None)
        self.register_buffer("weight", rounded.to(torch.int8).contiguous())
        self.register_buffer("scale", scale)
        self.register_buffer("bias", bias if layer.bias is None else bias + layer.bias)

    def forward(self, x: Tensor) -> Tensor:
        x = x if self.smoothing is None else x * self.smoothing
        if self.by_token:
            sizes = x.abs().amax(-1, keepdim=True) + 1e-6
            x = self._product(x * (1 / sizes), 0 * self.bias)
            x = x * sizes + self.bias
        else:
            x = self._product(x, self.bias)
        return functional.gelu(x, approximate="tanh") if self.gelu else x

    def _product(self, x: Tensor, bias: Tensor) -> Tensor:
        if not torch.onnx.is_in_onnx_export():
            return x @ (self.weight * self.scale) + bias
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (x, self.weight, self.scale, None, bias),
            dtype=x.dtype,
            shape=(*x.shape[:-1], len(bias)),
            version=1,
        )
