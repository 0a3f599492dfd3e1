"""What a network is, and which there are."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from thinslice.core.errors import SetupError

if TYPE_CHECKING:
    from thinslice.core.recipes import Training
    from thinslice.networks.batch import Batch

NETWORKS = {"fusion": "networks.fusion:Fusion", "game": "papers.game:Game"}


@dataclass(frozen=True)
class Input:
    modality: str
    width: int


class Network(nn.Module):
    """Built from its inputs by stream, and the recipe's options. Maps a Batch to scores.

    A stream may be absent from any window, and its hidden vectors must then change nothing.
    """

    def by_pattern(self, batch: "Batch", kept: dict[str, Tensor]) -> Tensor:
        """Windows x patterns x traits. `kept` says for each stream which patterns may use it."""
        count = len(next(iter(kept.values())))
        rows = torch.arange(len(batch), device=batch.units.device).repeat_interleave(count)
        tiled = batch.take(rows).keep({name: own.repeat(len(batch)) for name, own in kept.items()})
        return self(tiled).unflatten(0, (len(batch), count))

    def loss(self, errors: Tensor, weights: Tensor) -> Tensor:
        """Both are windows x traits; the weights sum to 1, and are 0 where there is no label."""
        return (errors.square() * weights).sum()

    def optimisers(self, training: "Training") -> list[torch.optim.Optimizer]:
        rate, decay = training.learning_rate, training.weight_decay
        return [torch.optim.AdamW(self.parameters(), rate, weight_decay=decay)]


def network_class(kind: str) -> type[Network]:
    if kind not in NETWORKS:
        raise SetupError(
            "model_mismatch",
            f"This release has no {kind!r} network. It has: {', '.join(NETWORKS)}.",
        )
    return resolve_name(f"thinslice.{NETWORKS[kind]}")
