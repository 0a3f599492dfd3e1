"""dlib's face recognition network in torch, for the recipes that encode every frame with it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from thinslice.faces.weights import MEAN_COLOUR, Convolution, recognition_layers


class FaceTower(nn.Module):
    """Aligned faces as RGB bytes, faces x 150 x 150 x 3 -> 128 numbers for each."""

    mean: Tensor

    def __init__(self) -> None:
        super().__init__()
        first, blocks, projection = recognition_layers()
        self.register_buffer("mean", torch.tensor(MEAN_COLOUR))
        self.first = _convolution(first)
        self.blocks = nn.Sequential(*(_Block(*block) for block in blocks))
        self.project = nn.Parameter(torch.tensor(projection), requires_grad=False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, faces: Tensor) -> Tensor:
        x = ((faces.flatten(0, 1).float() - self.mean) / 256).to(self.project.dtype)
        x = functional.max_pool2d(self.first(x.permute(0, 3, 1, 2)).relu(), 3, 2)
        vectors = self.blocks(x).mean((2, 3)) @ self.project
        return vectors.float().reshape(faces.shape[0], faces.shape[1], -1)


class _Block(nn.Module):
    def __init__(self, first: Convolution, second: Convolution) -> None:
        super().__init__()
        self.halves = first.stride == 2
        self.first, self.second = _convolution(first), _convolution(second)

    def forward(self, x: Tensor) -> Tensor:
        change = self.second(self.first(x).relu())
        if self.halves:
            # dlib adds tensors of unequal shapes by padding each with zeros.
            x = functional.avg_pool2d(x, 2)
            short = x.shape[2] - change.shape[2]
            change = functional.pad(change, (0, short, 0, short))
            x = functional.pad(x, (0, 0, 0, 0, 0, change.shape[1] - x.shape[1]))
        return (x + change).relu()


def _convolution(weights: Convolution) -> nn.Conv2d:
    outputs, inputs, side, _ = weights.kernel.shape
    layer = nn.Conv2d(inputs, outputs, side, weights.stride, weights.padding)
    layer.load_state_dict(
        {"weight": torch.tensor(weights.kernel), "bias": torch.tensor(weights.bias)}
    )
    return layer.requires_grad_(False)
