"""Two ways to take the decoder's steps for one batch: the CPU's and the GPU's. Needs only torch."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from thinslice.runtime.graphs import Replayed
from thinslice.speech.whisper_tower import WhisperStep

ALIGNMENT = 16  # CUDA's attention copies a mask whose length isn't a multiple of this


class Written(NamedTuple):
    """One token for each sound of the batch."""

    token: Tensor
    sureness: Tensor  # its log probability
    look: Tensor  # where in the sound it was heard


class Writer(Protocol):
    chances: Tensor  # every token's log probability, until the next step

    def write(self, allowed: Tensor, after: Tensor | None = None) -> Written:
        """The next token. `after` takes the place of the last one, and the first step needs it."""


class GrowingWriter:
    """Its cache grows with each token. `step` is a `WhisperStep`, on any engine."""

    chances: Tensor
    _token: Tensor

    def __init__(self, step: Callable[..., Any], memory: Sequence[Tensor], heads: int) -> None:
        self._step, self._memory = step, memory
        self._cache = [_empty_cache(memory, heads, 0)] * len(memory)

    def write(self, allowed: Tensor, after: Tensor | None = None) -> Written:
        last = self._token if after is None else after
        found = self._step(last, allowed, *self._memory, *self._cache)
        self._token, sureness, self.chances, look, *self._cache = found
        return Written(self._token, sureness, look)


class ReplayingWriter:
    """Takes up to `most` steps. Each works on the same tensors, so one CUDA graph serves them all.
    A GPU would otherwise spend most of its time waiting for Python to launch small kernels."""

    def __init__(self, step: WhisperStep, memory: Sequence[Tensor], heads: int, most: int) -> None:
        self._step, self._memory = step, memory
        room = most + -most % ALIGNMENT
        self._cache = [_empty_cache(memory, heads, room) for _ in memory]
        like, rows = memory[0], len(self._cache[0])
        self._unwritten = like.new_full((1, room), -torch.inf)
        self._position = like.new_zeros(1, dtype=torch.long)
        self._token = like.new_zeros(rows, dtype=torch.long)
        self._allowed = like.new_zeros(len(step.table), dtype=torch.float)
        self._last_allowed: Tensor | None = None
        self._history = (
            self._token.new_zeros(most, rows),
            self._allowed.new_zeros(most, rows),
            like.new_zeros(most, rows, like.shape[2]),
        )
        self._steps = map(Written, *self._history)
        self._replayed = Replayed(like.device)

    def write(self, allowed: Tensor, after: Tensor | None = None) -> Written:
        if after is not None:
            self._token.copy_(after)
        if allowed is not self._last_allowed:
            self._allowed.copy_(allowed)
            self._last_allowed = allowed
        self._replayed(self._advance)
        return next(self._steps)

    def _advance(self) -> None:
        self._unwritten.index_fill_(1, self._position, 0)
        token, sureness, self.chances, look = self._step.advance(
            self._token, self._allowed, self._position, self._memory, self._remember
        )
        for history, latest in zip(self._history, (token, sureness, look), strict=True):
            history.index_copy_(0, self._position, latest[None])
        self._token.copy_(token)
        self._position += 1

    def _remember(self, depth: int, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        keys, values = self._cache[2 * depth : 2 * depth + 2]
        keys.index_copy_(2, self._position, key)
        values.index_copy_(2, self._position, value)
        return keys, values, self._unwritten


def _empty_cache(memory: Sequence[Tensor], heads: int, room: int) -> Tensor:
    matrices, width, _ = memory[0].shape  # the keys: one for each sound and head, transposed
    return memory[0].new_zeros(matrices // heads, heads, room, width)
