"""The face or the scene, by SigLIP."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageOps
from torch import Tensor

from thinslice.core.bundle import SAMPLE
from thinslice.core.features import Portrait, Series, Views
from thinslice.core.recipes import Stream
from thinslice.core.traits import Pixels
from thinslice.encoders.base import Encoder, PictureEncoder, ShotEncoder
from thinslice.encoders.exposure import even_exposure
from thinslice.encoders.picture_tower import PictureTower
from thinslice.encoders.regions import Regions, RegionTower, Scene, whole
from thinslice.encoders.shots import Shot
from thinslice.runtime.checkpoints import fetch, load_pretrained
from thinslice.runtime.inference import Inference
from thinslice.runtime.quantisation import quantise

OVAL = (0.9, 1.05)  # the width and height of what counts as the face, in face sizes
CALIBRATION_BOX = (0.3, 0.15, 0.8, 0.55)


class Siglip(PictureEncoder):
    """Options: `size`, height and width in multiples of 16; `layers`, the depths to pool."""

    def __init__(self, stream: Stream, inference: Inference) -> None:
        super().__init__(stream, inference)
        example = torch.zeros(1, *stream.options["size"], 3, dtype=torch.uint8)
        self.tower = inference.load(f"{self.checkpoint} {stream.options}", self._build, example)

    def encode(self, portraits: Sequence[Portrait]) -> Series:
        views = [getattr(portrait.views, self.stream.modality) for portrait in portraits]
        pictures = [torch.from_numpy(np.array(_resized(view, self.stream))) for view in views]
        vectors = self.inference.run(self.tower, pictures)
        return Series.of([each.time for each in portraits], vectors)

    def _build(self) -> PictureTower:
        options = self.stream.options
        return PictureTower(_load(self), options["layers"], options["size"])


class SiglipRegions(ShotEncoder):
    """The face and the scene from the scene view, with the light evened out. In all but a shot's
    first portrait, only the face is read. Options: those of `Siglip`, and `shot_change`."""

    def __init__(self, stream: Stream, inference: Inference) -> None:
        super().__init__(stream, inference)
        self._int8 = inference.runtime.dtype == torch.int8
        config = fetch(self.checkpoint, inference.runtime.encoders) / "config.json"
        settings = json.loads(config.read_bytes())
        patch = settings.get("vision_config", settings).get("patch_size", 16)
        size, layers = stream.options["size"], stream.options["layers"]
        key = f"{self.checkpoint} regions {size} {layers} {self._int8}"
        self._regions = Regions(key, self._build, size, patch, inference)

    def encode(self, portraits: Sequence[Portrait], shots: Sequence[Shot]) -> Series:
        vectors = []
        for portrait, shot in zip(portraits, shots, strict=True):
            read = partial(self._scenes, shot.first)
            scenes = shot.once(self, read) if self.shot_change else read()  # its memory is large
            if portrait is shot.first:
                vectors.append(scenes[0].vector)
            else:
                vectors += self._regions.faces([self._picture(portrait.views)], scenes)
        return Series.of([each.time for each in portraits], torch.stack(vectors).numpy())

    def _scenes(self, portrait: Portrait) -> list[Scene]:
        return self._regions.scenes([self._picture(portrait.views)])

    def _build(self) -> RegionTower:
        options = self.stream.options
        tower = RegionTower(_load(self), options["layers"], options["size"])
        if self._int8:
            inputs = (whole(self._picture(views), tower.patch) for views in _sample_views())
            quantise(tower, tower.blocks, ([each[None] for each in item] for item in inputs))
        return tower

    def _picture(self, views: Views) -> Tensor:
        assert views.scene is not None and views.box is not None
        view = _resized(even_exposure(views.scene), self.stream)
        corners, face = np.reshape(views.box, (2, 2)) * view.size, Image.new("L", view.size)
        oval = corners.mean(0) + OVAL * (corners - corners.mean(0))
        ImageDraw.Draw(face).ellipse(oval.flatten().tolist(), 255)
        view.putalpha(face)
        return torch.from_numpy(np.array(view))


def _load(encoder: Encoder) -> Any:
    from transformers import SiglipVisionModel

    encoders = encoder.inference.runtime.encoders
    return load_pretrained(encoder.checkpoint, SiglipVisionModel, encoders)


def _resized(view: Pixels, stream: Stream) -> Image.Image:
    height, width = stream.options["size"]
    return Image.fromarray(view).resize((width, height), Image.Resampling.BICUBIC)


def _sample_views() -> Iterator[Views]:
    """Cuts of the sample clip, for int8 to be fitted to. Which channels are large hardly depends
    on the picture, and this way no corpus leaves a trace in the encoder."""
    import av

    with av.open(SAMPLE) as container:
        frame = next(container.decode(video=0)).to_image()
    for bleed in 0.0, 0.1, 0.2, 0.3:
        cut = ImageOps.fit(frame, (160, 224), bleed=bleed, centering=(0.5, 0.0))
        for picture in cut, ImageOps.mirror(ImageOps.equalize(cut)):
            yield Views(None, np.asarray(picture), CALIBRATION_BOX)
