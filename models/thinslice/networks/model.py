"""The whole trained model: the networks, the linear path beside them, and the embedding."""

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load
from torch import Tensor, nn

from thinslice.core.errors import InputError
from thinslice.core.features import EncodedClip
from thinslice.core.head import MIDDLE
from thinslice.core.recipes import Recipe
from thinslice.core.traits import MODALITIES, TRAITS, Floats
from thinslice.networks.base import Input, network_class
from thinslice.networks.batch import Batch
from thinslice.networks.windows import filled, mean_by, weigh_windows
from thinslice.speech.units import Window, cut_windows

EMBEDDING = 64
OWN_TRAIT_UNIT = 0.1  # about a score's deviation
EVERYTHING = torch.ones(1, len(MODALITIES), dtype=torch.bool)
# All the modalities, then each left out.
ABLATIONS = torch.cat([EVERYTHING, ~torch.eye(len(MODALITIES), dtype=torch.bool)])
BITS = 2 ** torch.arange(len(MODALITIES))


@dataclass(frozen=True)
class Output:
    all_scores: Floats  # clips x the patterns asked for x the Big Five and the model's own traits
    embeddings: Floats
    used: NDArray[np.bool_]  # clips x modalities
    weights: Floats  # for each clip: its seconds, times what its modalities can explain

    @property
    def scores(self) -> Floats:
        """Of the Big Five alone."""
        return self.all_scores[..., : len(TRAITS)]


class Reducer(nn.Module):
    """Standardises a stream, and gives the networks its leading components."""

    mean: Tensor
    scale: Tensor
    basis: Tensor

    def __init__(self, width: int, components: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.register_buffer("basis", torch.zeros(width, min(width, components)))

    def forward(self, vectors: Tensor) -> Tensor:
        # Far outside the training data, a linear path would run away.
        return ((vectors - self.mean) / self.scale).clamp(-5, 5)


class Model(nn.Module):
    linear: Tensor  # for each pattern of modalities: (the pooled streams, then 1) x traits
    embedding: Tensor  # (the pooled streams, then 1) x EMBEDDING

    def __init__(self, recipe: Recipe, widths: dict[str, int], traits: int = len(TRAITS)) -> None:
        super().__init__()
        self.recipe, self.widths = recipe, widths
        self.modality = {n: MODALITIES.index(s.modality) for n, s in recipe.streams.items()}
        self.reducers = {
            name: Reducer(widths[name], stream.components)
            for name, stream in recipe.streams.items()
            if stream.components
        }
        self._reducers = nn.ModuleList(self.reducers.values())
        inputs = {
            name: Input(stream.modality, min(widths[name], stream.components or widths[name]))
            for name, stream in recipe.streams.items()
        }
        self.networks = nn.ModuleList()
        if recipe.network:
            kind, options = network_class(recipe.network.kind), recipe.network.options
            self.networks.extend(kind(inputs, **options) for _ in range(recipe.training.folds))
        pooled = sum(widths[name] for name in self.reducers) + 1
        self.register_buffer("linear", torch.zeros(2 ** len(MODALITIES), pooled, traits))
        self.register_buffer("embedding", torch.zeros(pooled, EMBEDDING))

    @classmethod
    def load(cls, recipe: Recipe, widths: dict[str, int], weights: bytes) -> "Model":
        tensors = load(weights)
        model = cls(recipe, widths, tensors["linear"].shape[-1])
        model.load_state_dict(tensors)
        return model.eval()

    def present(self, batch: Batch) -> Tensor:
        present = torch.zeros(len(batch), len(MODALITIES), dtype=torch.bool).to(batch.units.device)
        for name, stream in batch.streams.items():
            present[:, self.modality[name]] |= stream.present
        return present

    def keep(self, batch: Batch, kept: Tensor) -> Batch:
        """`kept` is windows x modalities."""
        return batch.keep(self._by_stream(kept))

    def _by_stream(self, columns: Tensor) -> dict[str, Tensor]:
        return {name: columns[:, index] for name, index in self.modality.items()}

    def reduce(self, batch: Batch) -> tuple[Batch, Tensor]:
        """What the networks read, and what the linear path reads: each stream's mean, then 1."""
        streams, pooled = dict(batch.streams), []
        for name, reducer in self.reducers.items():
            standard = replace(streams[name], vectors=reducer(streams[name].vectors))
            pooled.append(standard.mean())
            streams[name] = replace(standard, vectors=standard.vectors @ reducer.basis)
        one = torch.ones(len(batch), 1, device=batch.units.device)
        return Batch(streams, batch.units), torch.cat([*pooled, one], 1)

    def run_networks(self, networks: Iterable[Any], batch: Batch, patterns: Tensor) -> Tensor:
        """Their mean score for a reduced batch: windows x patterns x traits."""
        kept = self._by_stream(patterns)
        return torch.stack([network.by_pattern(batch, kept) for network in networks]).mean(0)

    def blend(self, linear: Tensor, network: Tensor, kept: Tensor) -> Tensor:
        """The linear path alone answers past the Big Five, and when no modality is kept."""
        assert self.recipe.network
        network = torch.cat([network, linear[..., len(TRAITS) :]], -1)
        return torch.lerp(linear, network, self.recipe.network.share * kept.any(-1, keepdim=True))

    def forward(self, batch: Batch, patterns: Tensor) -> tuple[Tensor, Tensor]:
        """Scores, windows x patterns x traits, and the embeddings."""
        reduced, pooled = self.reduce(batch)
        kept = self.present(batch)[:, None] & patterns
        rows = torch.arange(len(batch), device=pooled.device)
        every = torch.einsum("wd,pdt->wpt", pooled, self.linear)
        scores = every[rows[:, None], (kept * BITS.to(kept.device)).sum(-1)]
        if len(self.networks):
            network = self.run_networks(self.networks, reduced, patterns)
            scores = self.blend(scores, network, kept)
        return scores.clamp(0, 1), pooled @ self.embedding

    def predict(self, clips: Sequence[EncodedClip], patterns: Tensor = EVERYTHING) -> Output:
        """Score whole clips, once for each row of `patterns`: the modalities that may be used."""
        cuts = [cut_windows(clip) for clip in clips]
        windows = [window for cut in cuts for window in cut]
        results = self._run([window for cut in cuts for window in filled(cut)], patterns)
        owners = [clip for clip, cut in enumerate(cuts) for _ in cut]
        return self._pooled(windows, patterns, owners, *results)

    def predict_windows(self, clip: EncodedClip, patterns: Tensor) -> tuple[Output, Output]:
        """One clip as a whole, then with a row for each window of its timeline, scored alone."""
        cut = cut_windows(clip)
        alone = self._run(cut, patterns)
        has_gaps = len({tuple(map(bool, window.streams.values())) for window in cut}) > 1
        together = self._run(filled(cut), patterns) if has_gaps else alone
        return (
            self._pooled(cut, patterns, [0] * len(cut), *together),
            self._pooled(cut, patterns, [window.span for window in cut], *alone),
        )

    @torch.inference_mode()
    def _run(self, windows: list[Window], patterns: Tensor) -> list[Tensor]:
        device, step = self.linear.device, max(1, 64 // len(patterns))
        parts = [
            self(Batch.of(windows[i : i + step], self.widths).to(device), patterns.to(device))
            for i in range(0, len(windows), step)
        ]
        return [torch.cat(part).cpu() for part in zip(*parts, strict=True)]

    def _pooled(
        self,
        windows: list[Window],
        patterns: Tensor,
        owners: list[int],
        scores: Tensor,
        embeddings: Tensor,
    ) -> Output:
        """The windows' outputs, averaged by their evidence for each of their `owners`."""
        present = torch.zeros(len(windows), len(MODALITIES), dtype=torch.bool)
        for name, modality in self.modality.items():
            present[:, modality] |= torch.tensor([bool(w.streams[name]) for w in windows])
        kept, owner = present[:, None] & patterns, torch.tensor(owners)
        weights = weigh_windows(windows, kept)[..., None]
        every = mean_by(owner, scores, weights).double().numpy()
        embedding = mean_by(owner, embeddings, weights[:, 0]).double().numpy()
        return Output(
            every,
            with_own_traits(embedding, every[:, 0]),
            (mean_by(owner, kept[:, 0].float(), torch.ones(1, 1)) > 0).numpy(),
            owner.bincount(weights[:, 0, 0]).double().numpy(),
        )


def with_own_traits(embeddings: Floats, scores: Floats) -> Floats:
    """The embeddings, whose last numbers give way to the scores of any traits past the Big Five.

    That is how such scores reach the model's head, which reads five scores and an embedding.
    """
    own = (scores[:, len(TRAITS) :] - MIDDLE) / OWN_TRAIT_UNIT
    return np.hstack([embeddings[:, : EMBEDDING - own.shape[1]], own])


def check_network(recipe: Recipe) -> None:
    """Catch a mistake in the network's options before any clip is encoded."""
    if recipe.network:
        try:
            inspect.signature(network_class(recipe.network.kind)).bind({}, **recipe.network.options)
        except TypeError as error:
            raise InputError("invalid_recipe", f"The recipe's network {error}.") from error
