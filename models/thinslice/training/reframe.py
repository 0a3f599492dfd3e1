"""A picture as another camera would have framed it: closer, through a wide lens, or in a border.

Each function takes a picture and the face's box in it, as shares of its width and height.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from thinslice.core.reading import Box
from thinslice.core.traits import Floats, Pixels

Random = np.random.Generator
Range = tuple[float, float]


def _closer(
    picture: Pixels, box: Box, random: Random, heights: Range, aspects: Range, down: float = 0.5
) -> Pixels:
    """A cut round the face, with its height in face sizes and its width over its height. The
    face's centre is about this share of the way `down`."""
    whole = np.array(picture.shape[1::-1])
    centre, face = _face(picture, box)
    height = min(whole[1], face * random.uniform(*heights))
    size = np.minimum(whole, (height * random.uniform(*aspects), height))
    spare = np.maximum(size - face, 0)
    corner = (
        centre
        - size * (0.5, down)
        + random.normal(0, 0.12, 2) * spare
        + random.normal(0, 0.03) * face
    )
    corner = corner.clip(0, whole - size)
    enlarged = (size * whole[1] / size[1]).round().astype(int).tolist()
    cut = (*corner, *np.minimum(corner + size, whole))
    return np.asarray(Image.fromarray(picture).resize(enlarged, Image.Resampling.BICUBIC, cut))


def _wide_lens(picture: Pixels, box: Box, random: Random) -> Pixels:
    """Barrel distortion: the middle swells, and straight lines bend round it."""
    height, width = picture.shape[:2]
    centre, face = _face(picture, box)
    axis = (centre + random.normal(0, 0.25, 2) * face)[::-1, None, None]
    offsets = (np.indices((height, width)) - axis) / height
    # An equidistant lens: the distance from the axis is in proportion to the angle.
    angles = (random.uniform(0.7, 1.3) * np.hypot(*offsets)).clip(1e-6, 1.2)
    swelling = random.uniform(1.15, 1.55) * np.array([1, random.uniform(0.95, 1.25)])[:, None, None]
    origins = axis + height * offsets * np.tan(angles) / angles / swelling
    planes = np.moveaxis(picture, 2, 0).astype(np.float32)
    bent = [ndimage.map_coordinates(plane, origins, mode="reflect") for plane in planes]
    return np.dstack(bent).round().clip(0, 255).astype(np.uint8)


def _border(picture: Pixels, box: Box, random: Random) -> Pixels:
    """On a white or coloured ground, or on a blurred copy of itself, as editing apps set it."""
    height, width = picture.shape[:2]
    # A frame is mostly wider than the scene that is cut from it.
    side = 0 if random.random() < 0.3 else width // 4
    frame = Image.fromarray(np.pad(picture, ((0, 0), (side, side), (0, 0)), "reflect"))
    left, right, top, bottom = (random.uniform(0.05, 0.3, 4) * height).astype(int).tolist()
    size = left + frame.width + right, top + frame.height + bottom
    ground = random.choice(["white", "colour", "blurred"], p=[0.5, 0.25, 0.25])
    if ground == "blurred":
        canvas = frame.resize(size).filter(ImageFilter.GaussianBlur(random.uniform(5, 15)))
    else:
        colour = tuple(random.integers(0, 256, 3).tolist())
        canvas = Image.new("RGB", size, "white" if ground == "white" else colour)
    canvas.paste(frame, (left, top))
    return np.asarray(canvas)


def _face(picture: Pixels, box: Box) -> tuple[Floats, float]:
    """The face's centre and size, in pixels."""
    corners = np.reshape(box, (2, 2)) * picture.shape[1::-1]
    return corners.mean(0), float(np.ptp(corners[:, 1]))


FRAMINGS: dict[str, Callable[[Pixels, Box, Random], Pixels]] = {
    "close-up": partial(_closer, heights=(0.95, 1.45), aspects=(0.85, 1.15)),
    "selfie": partial(_closer, heights=(1.45, 2.1), aspects=(0.56, 0.8)),
    "wide-lens": _wide_lens,
    "border": _border,
    # A phone at arm's length often shows the hair and the ceiling, and no shoulders.
    "headroom": partial(_closer, heights=(1.5, 2.0), aspects=(0.75, 0.8), down=0.55),
}
