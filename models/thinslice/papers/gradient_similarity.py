"""Algorithm 1 of the gradient-similarity paper, on the linear head."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from thinslice.core.traits import Floats


class Loss(Protocol):
    """A domain's squared error, as a function of a head's weights."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def gradient(self, weights: Floats) -> Floats: ...


@dataclass(frozen=True)
class Schedule:
    iterations: int = 30
    rate: float = 1e-4  # the outer rate at the start
    inner_rate: float = 0.01
    optimiser: Literal["sgd", "adam", "adamw"] = "adamw"
    weight_decay: float = 0.01
    similarity: bool = True  # off: every source counts as fully similar
    rate_change: float = 0.05  # the most that the outer rate changes by in one iteration


class Optimiser:
    """SGD, Adam or AdamW with their usual constants. Only AdamW decouples the weight decay."""

    def __init__(self, kind: str, rate: float, decay: float) -> None:
        self.kind, self.rate, self.decay = kind, rate, decay
        self.steps = 0
        self.mean: Floats | float = 0.0
        self.square: Floats | float = 0.0

    def step(self, values: Floats, gradient: Floats) -> Floats:
        if self.kind == "adamw":
            values = values * (1 - self.rate * self.decay)
        else:
            gradient = gradient + self.decay * values
        if self.kind == "sgd":
            return values - self.rate * gradient
        self.steps += 1
        self.mean = 0.9 * self.mean + 0.1 * gradient
        self.square = 0.999 * self.square + 0.001 * gradient**2
        size = np.sqrt(self.square / (1 - 0.999**self.steps)) + 1e-8
        return values - self.rate * self.mean / (1 - 0.9**self.steps) / size


def descend(target: Loss, sources: Sequence[Loss], schedule: Schedule) -> tuple[Floats, Floats]:
    """The head's weights, and each source's cosine averaged over the iterations."""
    weights, last_step = np.zeros((2, *target.shape))
    mean_cosines = np.zeros(len(sources))
    optimiser = Optimiser(schedule.optimiser, schedule.rate, schedule.weight_decay)
    for _ in range(schedule.iterations if sources else 0):
        source_gradients = np.array([source.gradient(weights) for source in sources])  # Eq. 15
        target_gradients = target.gradient(weights - schedule.inner_rate * source_gradients)  # 16
        cosines = _cosine(source_gradients, target_gradients)  # Eq. 17
        mean_cosines += cosines / schedule.iterations
        shares = cosines if schedule.similarity else np.ones(len(sources))
        gradient = np.tensordot(shares, target_gradients, 1)
        # The paper adapts this outer rate and doesn't say how. This is hypergradient descent:
        # the rate grows while the last step still points downhill, and shrinks once it doesn't.
        optimiser.rate *= 1 - schedule.rate_change * float(_cosine(gradient, last_step))
        last_step = optimiser.step(weights, gradient) - weights  # Eq. 18
        weights = weights + last_step
    return weights, mean_cosines


def _cosine(a: Floats, b: Floats) -> Floats:
    """Between matrices, or stacks of them."""
    sizes = np.linalg.matrix_norm(a) * np.linalg.matrix_norm(b)
    return (a * b).sum((-2, -1)) / np.maximum(sizes, 1e-18)
