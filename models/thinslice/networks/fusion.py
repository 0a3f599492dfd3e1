"""Word-aligned fusion: a Bi-LSTM and self-attention for each modality, bilinear interactions
between them word by word, and an MLP."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from thinslice.core.traits import MODALITIES, TRAITS
from thinslice.networks.base import Input, Network
from thinslice.networks.batch import Batch


class Fusion(Network):
    """`softmax` squashes each modality's summary as the paper prints it, in place of a GELU."""

    def __init__(
        self,
        inputs: dict[str, Input],
        hidden: int = 24,
        rank: int = 8,
        dropout: float = 0.2,
        softmax: bool = False,
    ) -> None:
        super().__init__()
        groups = [[n for n, each in inputs.items() if each.modality == m] for m in MODALITIES]
        self.groups = [names for names in groups if names]
        count, width = len(self.groups), 2 * hidden
        self.branches = nn.ModuleList(
            _Branch(sum(inputs[name].width for name in names), hidden, count * rank)
            for names in self.groups
        )
        self.summaries = nn.ModuleList(nn.Linear(2 * width, width) for _ in self.groups)
        self.interactions = nn.ModuleList(
            nn.Sequential(nn.Linear(count * rank, width), nn.GELU()) for _ in self.groups
        )
        self.squash = nn.Softmax(-1) if softmax else nn.GELU()
        self.gain = width**0.5 if softmax else 1.0
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Sequential(
            nn.Linear(count * (width + 1), 2 * width), nn.GELU(), nn.Linear(2 * width, len(TRAITS))
        )

    def forward(self, batch: Batch) -> Tensor:
        return self._fuse(*self._read(batch))

    def by_pattern(self, batch: Batch, kept: dict[str, Tensor]) -> Tensor:
        """Each modality is read alone, so it is read once for all the patterns."""
        allowed = torch.stack([kept[names[0]] for names in self.groups], 1)
        attended, pairs, present = (
            each.repeat_interleave(len(allowed), 0) for each in self._read(batch)
        )
        scores = self._fuse(attended, pairs, present & allowed.repeat(len(batch), 1))
        return scores.unflatten(0, (len(batch), len(allowed)))

    def _read(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """For each modality: its summary, its interactions with each other, and its presence."""
        streams = {
            name: (self._drop(stream.by_unit()) * stream.present[:, None, None], stream.present)
            for name, stream in batch.streams.items()
        }
        present = torch.stack(
            [torch.stack([streams[name][1] for name in names]).any(0) for names in self.groups], 1
        )
        attended, lefts, rights = zip(
            *(
                branch(torch.cat([streams[name][0] for name in names], -1), batch.units)
                for branch, names in zip(self.branches, self.groups, strict=True)
            ),
            strict=True,
        )
        # Each pair's bilinear form has low rank: left[a, j] * right[j, a], unit by unit.
        count = len(self.groups)
        left, right = (torch.stack(side, 2).unflatten(-1, (count, -1)) for side in (lefts, rights))
        pairs = _mean((left * right.transpose(2, 3)).relu().flatten(2), batch.units)
        return torch.stack(attended, 1), pairs, present

    def _fuse(self, attended: Tensor, pairs: Tensor, present: Tensor) -> Tensor:
        count = len(self.groups)
        others = ~torch.eye(count, dtype=torch.bool, device=present.device)
        both = present[:, :, None] & present[:, None] & others
        pairs = (pairs.unflatten(1, (count, count, -1)) * both[..., None]).flatten(2)
        fused = [
            self.squash(summary(torch.cat([attended[:, a], interact(pairs[:, a])], 1)))
            * (self.gain * present[:, a, None])
            for a, (summary, interact) in enumerate(
                zip(self.summaries, self.interactions, strict=True)
            )
        ]
        return self.head(torch.cat([self.dropout(torch.cat(fused, 1)), present], 1)).sigmoid()

    def _drop(self, units: Tensor) -> Tensor:
        # The same channels throughout a window: its units repeat each other.
        return units * self.dropout(torch.ones_like(units[:, :1]))


class _Branch(nn.Module):
    def __init__(self, inputs: int, hidden: int, factors: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, batch_first=True, bidirectional=True)
        self.norm = nn.LayerNorm(2 * hidden)
        self.sizes = [2 * hidden] * 3 + [factors] * 2
        self.project = nn.Linear(2 * hidden, sum(self.sizes))

    def forward(self, units: Tensor, real: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The attended summary, and each unit's two factors of the bilinear forms."""
        states, _ = self.lstm(units * real[..., None])
        *qkv, left, right = self.project(self.norm(states)).split(self.sizes, -1)
        q, k, v = (part[:, None] for part in qkv)
        attended = functional.scaled_dot_product_attention(q, k, v, real[:, None, None])[:, 0]
        return _mean(attended + states, real), left, right


def _mean(units: Tensor, real: Tensor) -> Tensor:
    return ((real / real.sum(1, keepdim=True))[..., None] * units).sum(1)
