"""The parts of a model that have a closed form: components, the ridge path and the embedding."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn import functional

from thinslice.core.head import MIDDLE
from thinslice.core.intervals import PATTERNS
from thinslice.core.traits import Floats
from thinslice.networks.model import BITS, EMBEDDING, Model
from thinslice.training.encoding import Example
from thinslice.training.samples import Samples

RIDGE_COMPONENTS = 640  # of each stream; ridge shrinks the rest to nothing anyway
HINT_WEIGHT = 0.3  # the hints' variance, over their stream's
SHARED_SHIFT = 15  # how many times a move that all twins share counts, beside each one's own
PENALTIES = (0.5, 200)  # the least and the most


@dataclass(frozen=True)
class Priors:
    """What is known of a stream's directions before any label is read."""

    # For each kind of degradation, how it moves the stream, as rows.
    shifts: Mapping[str, Mapping[str, Floats]] = field(default_factory=dict)
    hints: Mapping[str, Tensor] = field(default_factory=dict)  # directions that may matter


def fit_reducers(model: Model, examples: Sequence[Example], priors: Priors) -> dict[str, Tensor]:
    """Set each stream's standardisation and components. Returns the ridge path's wider bases,
    each scaled to its stream's weight.

    Directions along which a degradation moves a stream are shrunk first, so that neither the
    ridge nor the networks lean on them.
    """
    bases = {}
    for name, reducer in model.reducers.items():
        tracks = [track for each in examples if len(track := each.features.streams[name])]
        vectors = torch.from_numpy(np.concatenate([track.vectors for track in tracks])).float()
        reducer.mean, spread = vectors.mean(0), vectors.std(0, correction=0)
        reducer.scale = torch.where(spread > 1e-6, spread, 1.0)
        means = reducer(torch.tensor(np.array([track.vectors.mean(0) for track in tracks])).float())
        basis = _components(means, RIDGE_COMPONENTS)
        variances = (means @ basis).var(0, correction=0).clamp(min=1e-6)
        factors = variances ** (model.recipe.streams[name].emphasis / 2)
        basis = basis * factors * (variances.sum() / (variances * factors**2).sum()).sqrt()
        if name in priors.hints:
            hints = priors.hints[name]
            hints = (
                functional.pad(hints, (0, 0, len(basis) - len(hints), 0)) * reducer.scale[:, None]
            )
            variance = HINT_WEIGHT * (means @ basis).var(0).sum() / hints.shape[1]
            basis = torch.cat([basis, hints * (variance / (means @ hints).var(0)).sqrt()], 1)
        if name in priors.shifts:
            sizes, directions = torch.linalg.eigh(
                _scatter(priors.shifts[name], reducer.scale, basis)
            )
            steadiness = model.recipe.training.steadiness * model.recipe.streams[name].steadiness
            basis = basis @ directions * (1 + steadiness * sizes).rsqrt()
        bases[name] = _unit(basis, means) * model.recipe.streams[name].weight ** 0.5
        count = reducer.basis.shape[1]
        leading = _unit(basis @ _components(means @ basis, count), reducer(vectors)) * count**0.5
        reducer.basis.zero_()[:, : leading.shape[1]] = leading
    return bases


def _scatter(shifts: Mapping[str, Floats], scale: Tensor, basis: Tensor) -> Tensor:
    """The second moment of the moves along `basis`, summed over the kinds of degradation."""
    total = torch.zeros(basis.shape[1], basis.shape[1])
    for rows in shifts.values():
        moves = torch.from_numpy(rows).float() / scale @ basis
        # What all copies share doesn't average out over frames or clips, so it counts more.
        moves += (SHARED_SHIFT - 1) * moves.mean(0)
        total += moves.T @ moves / len(moves)
    return total


class Ridge:
    """One ridge regression for each pattern of modalities, so that a missing one is exact."""

    def __init__(self, model: Model, bases: dict[str, Tensor], train: Samples) -> None:
        self._model, self._train = model, train
        self._basis = torch.block_diag(*bases.values(), torch.ones(1, 1))
        self._inputs = (train.pooled @ self._basis).double()
        columns = [name for name, basis in bases.items() for _ in range(basis.shape[1])]
        self._modality = torch.tensor([model.modality[name] for name in columns], dtype=torch.long)
        streams = model.recipe.streams
        self._in_embedding = torch.tensor([streams[n].embedding_weight ** 0.5 for n in columns])
        self._whole = self._moments(torch.ones(len(train), dtype=torch.bool))

    def fit(self, folds: Tensor) -> Tensor:
        """Set the model's linear path, at the penalty that cross-validates best.

        Returns each sample's scores from the other folds: samples x PATTERNS x traits.
        """
        patterns = [torch.tensor(pattern) for pattern in PATTERNS]
        search = minimize_scalar(
            lambda log: self._train.error(
                self._out_of_fold(folds, math.exp(log), patterns[:1])[:, 0]
            ),
            bounds=np.log(PENALTIES),
            options={"xatol": 0.25},
        )
        penalty = math.exp(search.x)
        scores = self._out_of_fold(folds, penalty, patterns)
        # Weighing prolific people down leaves an offset in the mean error.
        known = self._train.weights > 0
        offset = ((scores[:, 0] - self._train.labels) * known).sum(0) / known.sum(0)
        offset = offset.nan_to_num(-MIDDLE)  # a trait with no labels gets the middle of the scale
        for pattern in patterns:
            weights = self._solve(self._whole, penalty, pattern)
            self._model.linear[(pattern * BITS).sum()] = self._basis @ weights.float()
        self._model.linear[:, -1] -= offset
        return scores - offset

    def _out_of_fold(self, folds: Tensor, penalty: float, patterns: Sequence[Tensor]) -> Tensor:
        """Samples x patterns x traits."""
        scores = torch.zeros(len(folds), len(patterns), self._train.labels.shape[1])
        for held in (folds == fold for fold in folds.unique()):
            rest = [
                (gram - own_gram, cross - own_cross)
                for (gram, cross), (own_gram, own_cross) in zip(
                    self._whole, self._moments(held), strict=True
                )
            ]
            weights = torch.stack([self._solve(rest, penalty, pattern) for pattern in patterns])
            scores[held] = (self._inputs[held] @ weights).transpose(0, 1).float()
        return scores

    def fit_embedding(self) -> None:
        """The leading components of all the streams together, centred, with a variance near 1."""
        centre = self._inputs[:, :-1].mean(0).float()
        centred = self._inputs[:, :-1].float() - centre
        basis = self._in_embedding[:, None] * _components(centred * self._in_embedding, EMBEDDING)
        basis = _unit(basis, centred) * basis.shape[1] ** 0.5
        with_offset = torch.cat([basis, -(centre @ basis)[None]])
        self._model.embedding[:, : basis.shape[1]] = self._basis @ with_offset

    def _moments(self, rows: Tensor) -> list[tuple[Tensor, Tensor]]:
        """XᵀX and XᵀY, for each run of traits that are labelled for the same rows."""
        inputs, labels = self._inputs[rows], self._train.labels[rows].double()
        weights, runs = self._train.weights.unique_consecutive(return_counts=True, dim=1)
        parts = zip(weights[rows].double().split(1, 1), labels.split(runs.tolist(), 1), strict=True)
        return [((inputs * weight).T @ inputs, (inputs * weight).T @ y) for weight, y in parts]

    def _solve(
        self, moments: list[tuple[Tensor, Tensor]], penalty: float, pattern: Tensor
    ) -> Tensor:
        kept = torch.ones(len(self._modality) + 1, dtype=torch.bool)
        kept[:-1] = pattern[self._modality]
        ridge = torch.full((int(kept.sum()),), penalty, dtype=torch.double)
        ridge[-1] = 1e-9  # the intercept is free
        weights = torch.zeros(len(kept), self._train.labels.shape[1], dtype=torch.double)
        weights[kept] = torch.cat(
            [
                torch.cholesky_solve(
                    cross[kept], torch.linalg.cholesky(gram[kept][:, kept] + ridge.diag())
                )
                for gram, cross in moments
            ],
            1,
        )
        return weights


def _components(rows: Tensor, count: int) -> Tensor:
    """The leading principal directions as columns: at most `count`, and no more than there are."""
    centred = rows - rows.mean(0)
    if min(rows.shape) > 2 * count:  # the randomised method takes a fifth of the time
        return torch.svd_lowrank(centred, count + count // 4 + 8, niter=2)[2][:, :count]
    if len(rows) < rows.shape[1]:
        return torch.linalg.svd(centred, full_matrices=False)[2][: min(count, len(rows) - 1) or 1].T
    return torch.linalg.eigh(centred.T @ centred)[1].flip(1)[:, :count]


def _unit(basis: Tensor, rows: Tensor) -> Tensor:
    """`basis`, scaled so that the rows' total variance along it is 1."""
    return basis / (rows @ basis).var(0, correction=0).sum().sqrt().clamp(min=1e-3)
