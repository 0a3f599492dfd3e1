"""The face or the scene, by SigLIP."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image

from thinslice.encoders.base import PictureEncoder, Towers
from thinslice.encoders.picture_tower import PictureTower
from thinslice.features import Portrait, Track
from thinslice.recipes import Stream


class Siglip(PictureEncoder):
    """Options: `size`, height and width in multiples of 16; `layers`, the depths to pool."""

    def __init__(self, stream: Stream, towers: Towers) -> None:
        super().__init__(stream, towers)
        self.height, self.width = stream.options["size"]
        example = torch.zeros(1, self.height, self.width, 3, dtype=torch.uint8)
        self.tower = towers.load(
            f"{self.checkpoint} {stream.options['layers']}", self._build, example
        )

    def _build(self) -> PictureTower:
        from transformers import SiglipVisionModel

        model = self.checkpoint.load(SiglipVisionModel, self.towers.runtime.encoders)
        return PictureTower(model, self.stream.options["layers"])

    def encode(self, portraits: Sequence[Portrait]) -> Track:
        pictures = []
        for portrait in portraits:
            view = Image.fromarray(getattr(portrait.views, self.stream.modality))
            view = view.resize((self.width, self.height), Image.Resampling.BICUBIC)
            pictures.append(torch.from_numpy(np.array(view)))
        return Track.of([each.time for each in portraits], self.towers.run(self.tower, pictures))
