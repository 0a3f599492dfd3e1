"""Fitting a model's weights."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import torch
from safetensors.torch import load, save
from torch import Tensor

from thinslice.core.intervals import PATTERNS
from thinslice.core.recipes import Recipe
from thinslice.core.traits import MODALITIES, TRAITS, Floats
from thinslice.networks.base import Network
from thinslice.networks.model import Model
from thinslice.training.cache import Cache
from thinslice.training.encoding import Example
from thinslice.training.linear import Priors, Ridge, fit_reducers
from thinslice.training.progress import Progress
from thinslice.training.samples import Samples

RIDGE_FOLDS = 8


@dataclass(frozen=True)
class Fit:
    model: Model
    # Clips x PATTERNS x traits, from parts that never saw the clip's source. None with one network.
    out_of_fold: Floats | None


def fit(
    recipe: Recipe,
    train: Sequence[Example],
    priors: Priors,
    *,
    seed: int,
    device: str,
    cache: Cache,
    progress: Progress,
) -> Fit:
    """Each network leaves out one fold of the sources, and their mean is served. Finished
    networks are cached, so an interrupted run goes on from the next."""
    torch.manual_seed(seed)
    widths = {
        name: max(each.features.streams[name].vectors.shape[1] for each in train)
        for name in recipe.streams
    }
    model = Model(recipe, widths, len(train[0].row.labels))
    progress("Fitting the linear path", 0, 1)
    bases = fit_reducers(model, train, priors)
    samples = Samples.of(train, model)
    ridge = Ridge(model, bases, samples)
    scores = ridge.fit(samples.folds(RIDGE_FOLDS, seed))
    ridge.fit_embedding()
    progress("Fitting the linear path", 1, 1)

    count, epochs = len(model.networks), recipe.training.epochs
    folds = samples.folds(max(1, count), seed)
    held_scores = torch.zeros(*scores.shape[:2], len(TRAITS))
    patterns = torch.tensor(PATTERNS)
    run = _run_key(model, train, seed)
    for fold, network in enumerate(cast(Sequence[Network], model.networks)):
        held = (folds == fold) & (count > 1)

        def report(epoch: int, fold: int = fold) -> None:
            progress("Training the networks", fold * epochs + epoch, count * epochs)

        if saved := cache.read("networks", f"{run}-{fold}"):
            network.load_state_dict(load(saved))
            report(epochs)
        else:
            torch.manual_seed(seed + fold)
            _train(model, network.to(device), samples, (~held).nonzero()[:, 0], report)
            cache.write("networks", f"{run}-{fold}", save(network.cpu().state_dict()))
        with torch.no_grad():
            for rows in held.nonzero()[:, 0].split(64) if held.any() else ():
                held_scores[rows] = model.run_networks(
                    [network.eval()], samples.batch.take(rows), patterns
                )
    if count:
        scores = model.blend(scores, held_scores, model.present(samples.batch)[:, None] & patterns)
    out_of_fold = samples.by_clip(scores.clamp(0, 1)).double().numpy()
    return Fit(model.eval(), None if count == 1 else out_of_fold)


def _train(
    model: Model, network: Network, samples: Samples, rows: Tensor, report: Callable[[int], None]
) -> None:
    settings = model.recipe.training
    device = next(network.parameters()).device
    batches = math.ceil(len(rows) / settings.batch)
    steps = settings.epochs * batches
    optimisers = network.optimisers(settings)
    # A tenth of the steps to warm up, then straight down to nothing.
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda i: min(10 * (i + 1) / steps, 1 - i / steps))
        for each in optimisers
    ]
    network.train()
    for epoch in range(settings.epochs):
        for chosen in rows[torch.randperm(len(rows))].tensor_split(batches):
            batch = model.keep(
                samples.batch.take(chosen), _kept(len(chosen), settings.modality_dropout)
            )
            labels, weights = (
                each[chosen, : len(TRAITS)].to(device) for each in (samples.labels, samples.weights)
            )
            errors = network(batch.to(device)) - labels
            loss = network.loss(errors, weights / weights.sum().clamp(min=1e-9))
            network.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                schedule.step()
        report(epoch + 1)


def _kept(count: int, dropout: float) -> Tensor:
    """Drops each modality alone, and also the picture or the sound as a whole, as clips do."""
    alone = torch.rand(count, len(MODALITIES)) >= dropout / 2
    return alone & (torch.rand(count, 2) >= dropout / 2).repeat_interleave(2, 1)


def _run_key(model: Model, train: Sequence[Example], seed: int) -> str:
    """Changes with anything that training reads. The weights so far stand for the features."""
    digest = hashlib.sha256(
        model.recipe.model_dump_json(
            exclude={"streams": {"__all__": {"embedding_weight"}}}
        ).encode()
    )
    digest.update(
        repr([seed, [(e.row.digest, e.row.source, *e.row.labels) for e in train]]).encode()
    )
    for reducer in model.reducers.values():
        digest.update(reducer.mean.numpy().tobytes() + reducer.basis.numpy().tobytes())
    return digest.hexdigest()[:24]
