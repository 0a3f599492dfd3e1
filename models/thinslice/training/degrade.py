"""Worse copies of a picture, from which training learns what not to follow."""

import io
from collections.abc import Callable, Sequence
from functools import partial

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from thinslice.core.features import Views
from thinslice.core.traits import Pixels
from thinslice.training.reframe import FRAMINGS

Random = np.random.Generator
LEAD_IN = 9  # frames
OPENINGS = (
    *("", "", "I feel", "so", "POV: you are", "always", "never", "why am I", "the most", "day 3:"),
)
GLOOMY = (
    *("depressed", "tired of life", "lonely", "anxious", "a failure", "angry", "bored", "messy"),
    *("shy", "broke", "crying again"),
)
PHRASES = (
    *GLOOMY,
    *("happy", "CEO", "confident", "a genius", "successful"),
    *("professional", "party time", "kind", "creative", "champion", "blessed", "organised"),
    *("link in bio", "part 2", "subscribe", "#fyp", "recipe", "wait for it", "@user2041", "LIVE"),
)


def degrade(views: Views, kind: str, random: Random) -> Pixels:
    """The scene as one of `KINDS` would have left it, at about a video's resolution."""
    assert views.scene is not None and views.box is not None
    if kind in FRAMINGS:
        return FRAMINGS[kind](views.scene, views.box, random)
    image = Image.fromarray(views.scene)
    scale = random.uniform(1.2, 1.8)
    image = image.resize((2 * round(image.width * scale / 2), 2 * round(image.height * scale / 2)))
    return np.asarray(DAMAGES[kind](image, random).resize(views.scene.shape[1::-1]))


def _compress(image: Image.Image, random: Random) -> Image.Image:
    kind = random.choice(["video", "blur", "WEBP", "JPEG"], p=[0.6, 0.2, 0.1, 0.1])
    if kind == "video":
        return _through_h264(image, int(random.integers(29, 37)), random)
    if kind == "blur":
        return image.filter(ImageFilter.GaussianBlur(random.uniform(0.6, 1.4)))
    image.save(file := io.BytesIO(), kind, quality=int(random.integers(20, 70)))
    return Image.open(file)


def _darken(image: Image.Image, random: Random) -> Image.Image:
    """Little light, with the sensor's noise and what an encoder makes of both."""
    dark = _relit(image, random.uniform(0.15, 0.5), 1.0)
    return _through_h264(dark, int(random.integers(17, 26)), random, random.uniform(0, 5))


def _dim(image: Image.Image, random: Random) -> Image.Image:
    """Little light and no noise. An encoder then smooths the skin, which flatters."""
    dim = _relit(image, random.uniform(0.3, 0.7), 1.0)
    return _through_h264(dim, int(random.integers(17, 26)), random)


def _recolour(image: Image.Image, random: Random) -> Image.Image:
    """A colour cast, and an exposure that no gain undoes."""
    gains = np.exp(random.normal(0, 0.1, 3) + random.normal(0, 0.15))
    return _relit(image, gains, np.exp(random.normal(0, 0.2)))


def _caption(image: Image.Image, random: Random, phrases: Sequence[str] = PHRASES) -> Image.Image:
    """A line or two of text, and sometimes a sticker."""
    draw, size = ImageDraw.Draw(image := image.copy()), np.array(image.size)
    lines = [f"{random.choice(OPENINGS)} {random.choice(phrases)}".strip() for _ in range(2)]
    text = "\n".join(lines[: 1 + (random.random() < 0.25)])
    text = text.upper() if random.random() < 0.25 else text.capitalize()
    font = ImageFont.load_default(size[1] * random.uniform(0.045, 0.09))
    down = random.uniform(0.7, 0.95) if random.random() < 0.8 else random.uniform(0.03, 0.12)
    place = tuple(size * (random.normal(0.5, 0.15), down))
    colour = tuple(random.integers(0, 256, 3).tolist())
    styles: list[tuple[str, str | tuple[int, ...] | None]]
    styles = [("black", "white"), ("white", "black"), ("white", colour), ("white", None)]
    ink, ground = styles[random.integers(len(styles))]
    if ground:
        box = np.add(draw.textbbox(place, text, font, "mm"), (-5, -5, 5, 5))
        draw.rounded_rectangle(box.tolist(), int(random.integers(8)), ground)
    stroke, edge = (0.4, ink) if ground else (2, "black")
    draw.text(place, text, ink, font, "mm", stroke_width=stroke, stroke_fill=edge)
    if random.random() < 0.3:
        across = random.choice([0.1, 0.9])
        circle = (*size * (across, random.uniform(0.1, 0.9)), size[0] * random.uniform(0.06, 0.14))
        draw.regular_polygon(circle, int(random.integers(3, 12)), fill=colour, outline="white")
    return image


def _tilt(image: Image.Image, random: Random) -> Image.Image:
    """A slight tilt, or the blank corners that levelling a steep one leaves."""
    turn, smooth = random.choice([-1, 1]) * random.uniform(4, 35), Image.Resampling.BICUBIC
    side = image.width // 2  # a frame is wider than the scene that is cut from it
    frame = Image.fromarray(np.pad(np.asarray(image), ((0, 0), (side, side), (0, 0)), "reflect"))
    frame = frame.rotate(turn, smooth)
    frame = frame if abs(turn) < 20 else frame.rotate(-turn, smooth)
    return frame.crop((side, 0, side + image.width, image.height))


DAMAGES: dict[str, Callable[[Image.Image, Random], Image.Image]] = {
    "compression": _compress,
    "darkness": _darken,
    "colour": _recolour,
    "caption": _caption,
    "tilt": _tilt,
    "gloom": partial(_caption, phrases=GLOOMY),  # what these share would average out among the rest
    "dimness": _dim,
}
KINDS = (*DAMAGES, *FRAMINGS)


def _relit(image: Image.Image, gains: float | np.ndarray, gamma: float) -> Image.Image:
    light = (np.asarray(image, np.float32) / 255) ** gamma * gains
    return Image.fromarray((255 * light.clip(0, 1)).round().astype(np.uint8))


def _through_h264(image: Image.Image, crf: int, random: Random, noise: float = 0) -> Image.Image:
    """The picture drifts into place, so that it is predicted from other frames. The smearing of
    such frames moves scores three times as far as a key frame's blocks do."""
    turn, across, down = random.normal(size=3) * (0.7, 1.3, 0.6)
    options = {"crf": str(crf), "preset": "veryfast", "threads": "1"}
    with av.open(file := io.BytesIO(), "w", format="h264") as container:
        stream = container.add_stream("libx264", rate=30, options=options)
        stream.width, stream.height = image.size
        for step in range(-LEAD_IN, 4):
            shift = (step * across, step * down)
            moved = image.rotate(step * turn, Image.Resampling.BILINEAR, translate=shift)
            planes = av.VideoFrame.from_image(moved).to_ndarray(format="yuv420p")
            if noise:
                planes = planes + noise * random.standard_normal(planes.shape, np.float32)
            planes = planes.round().clip(0, 255).astype(np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode())
    with av.open(io.BytesIO(file.getvalue()), "r", format="h264") as container:
        return list(container.decode(video=0))[LEAD_IN].to_image()
