"""The face and the scene of a picture, or a face alone in a scene that was read before.

Needs only torch and transformers.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from thinslice.encoders.picture_tower import NEVER, PictureTower
from thinslice.runtime.inference import Inference

FACE_BIAS = 1.5  # a token that is two thirds face is all face
RING = 12  # tokens round a face that are read with it
GRAIN = 16  # the count is a multiple of this, so that faces can share a batch


def face_shares(pixels: Tensor, patch: int) -> Tensor:
    """Batch x 1 x rows x columns. A token at the face's edge is partly scene, so that a slight
    move changes little."""
    covered = functional.avg_pool2d(pixels[:, None, :, :, 3].float() / 255, patch)
    return (FACE_BIAS * covered).clamp(max=1)


class RegionTower(PictureTower):
    """RGBA bytes, whose alpha marks the face -> the face's vector, then the scene's; and the
    tokens' memory, which is each layer's keys and values and the states that are pooled.

    The scene's tokens can't attend to the face's, so the scene's vector knows nothing of it. The
    face's tokens see everything: read as a cut-out, a face tells much less.

    Only the tokens that `own` numbers are read. The `memory` of another picture's tokens stands
    in for the rest of the scene, each by its share in `weights`.
    """

    def forward(  # type: ignore[override]
        self, pixels: Tensor, own: Tensor, memory: Tensor, weights: Tensor
    ) -> tuple[Tensor, Tensor]:
        tokens = self._tokens(pixels[..., :3])
        own = own + tokens.shape[1] * torch.arange(own.shape[0], device=own.device)[:, None]
        face = face_shares(pixels, self.patch).flatten()[own]
        scene = 1 - face
        seen = 1 - scene[..., None] * face[:, None]
        seen = torch.cat([weights[:, None].expand(-1, own.shape[1], -1), seen], 2)
        bias = seen[:, None].clamp(min=NEVER).log().to(tokens.dtype)
        regions = torch.stack(
            [torch.cat([0 * weights, face], 1), torch.cat([weights, scene], 1)], 1
        )
        parts = 1 + sum(2 + (depth in self.layers) for depth, _ in enumerate(self.blocks, 1))
        earlier = memory.reshape(*weights.shape, parts, tokens.shape[2]).to(tokens.dtype).unbind(2)
        kept: list[Tensor] = []

        def join(part: Tensor) -> Tensor:
            kept.append(part)
            return torch.cat([earlier[len(kept) - 1], part], 1)

        return self._pooled(tokens.flatten(0, 1)[own], regions, bias, join), torch.cat(kept, 2)


def whole(picture: Tensor, patch: int) -> tuple[Tensor, ...]:
    """A `RegionTower`'s inputs for all of one picture."""
    count = math.prod(side // patch for side in picture.shape[:2])
    return picture, torch.arange(count), torch.zeros(0, 0), torch.zeros(0)


def _example(size: Sequence[int], tower: RegionTower) -> tuple[Tensor, ...]:
    """Inputs to export the tower with. They need some memory, as an empty axis would stay empty."""
    inputs = [each[None] for each in whole(torch.zeros(*size, 4, dtype=torch.uint8), tower.patch)]
    with torch.no_grad():
        memory = tower(*inputs)[1][:, :3].clone()
    return inputs[0], torch.arange(2)[None], memory, torch.ones(1, 3)


@dataclass(frozen=True)
class Scene:
    """A picture that was read whole."""

    shares: Tensor  # of each token, that are not face
    vector: Tensor
    memory: Tensor  # on the runtime's device


class Regions:
    """Runs a `RegionTower` on the batching threads. `size` and `patch` are in pixels."""

    def __init__(
        self,
        key: str,
        build: Callable[[], RegionTower],
        size: Sequence[int],
        patch: int,
        inference: Inference,
    ) -> None:
        self._inference, self._patch = inference, patch
        self._tower = inference.place(key, build, partial(_example, size))

    def __call__(self, *inputs: Tensor) -> list[tuple[Tensor, Tensor]]:
        vectors, memory = self._tower(*inputs)
        return list(zip(vectors.cpu(), memory, strict=True))

    def scenes(self, pictures: Sequence[Tensor]) -> list[Scene]:
        results = self._inference.submit(self, [whole(each, self._patch) for each in pictures])
        return [
            Scene(1 - face_shares(picture[None], self._patch).flatten(), *result.result())
            for picture, result in zip(pictures, results, strict=True)
        ]

    def faces(self, pictures: Sequence[Tensor], scenes: Sequence[Scene]) -> list[Tensor]:
        """The vectors of each picture, of which only the face and what is near it are read."""
        results = self._inference.submit(self, list(map(self._face, pictures, scenes)))
        return [result.result()[0] for result in results]

    def _face(self, picture: Tensor, scene: Scene) -> tuple[Tensor, ...]:
        face = face_shares(picture[None], self._patch)
        nearness = (functional.avg_pool2d(face, 3, 1, 1) + 2 * face.sign()).flatten()
        count = GRAIN * math.ceil((int(face.count_nonzero()) + RING) / GRAIN)
        own = nearness.argsort(descending=True, stable=True)[:count]
        return picture, own, scene.memory, scene.shares.index_fill(0, own, 0)
