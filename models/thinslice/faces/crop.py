"""The face and scene views of a picture. Stills and video frames go through the same code."""

import numpy as np
from PIL import Image

from thinslice.core.features import Views
from thinslice.core.traits import Pixels
from thinslice.faces.face import Face

# The training stills are this size, with the eyes at this share of the width and height.
# Video is brought down to it, so that a sharper camera changes nothing.
SCENE_WIDTH, SCENE_HEIGHT = 170, 228
EYES_ACROSS, EYES_DOWN = 0.6, 0.31
SCENE_FACES = 3.2  # the scene is at most this many face sizes high
FACE_MARGIN = 1.3
FACE_SIDE = 192
BLACK = 20
DIM = 100  # in a picture whose highlights are darker than this, so is what counts as black


def cut_views(picture: Pixels, face: Face) -> Views:
    left, top, right, bottom = content = _content(picture)
    if right - left < 8 or bottom - top < 8:
        return Views(None, None)
    height = min(bottom - top, (right - left) * SCENE_HEIGHT / SCENE_WIDTH, SCENE_FACES * face.size)
    width = height * SCENE_WIDTH / SCENE_HEIGHT
    corner = face.x - EYES_ACROSS * width, face.y - EYES_DOWN * height
    box = _inside(*corner, width, height, content)
    scene = Image.fromarray(picture).resize(
        (SCENE_WIDTH, SCENE_HEIGHT), Image.Resampling.BICUBIC, box, reducing_gap=3.0
    )
    zoom = SCENE_HEIGHT / height
    side = min(FACE_MARGIN * face.size * zoom, SCENE_WIDTH)
    x, y = (face.x - box[0]) * zoom, (face.y + 0.15 * face.size - box[1]) * zoom
    square = _inside(x - side / 2, y - side / 2, side, side, (0, 0, SCENE_WIDTH, SCENE_HEIGHT))
    close = scene.resize((FACE_SIDE, FACE_SIDE), Image.Resampling.BICUBIC, square)
    shares = (np.reshape(face.box, (2, 2)) - box[:2]) / (width, height)
    return Views(np.asarray(close), np.asarray(scene), tuple(shares.flatten().tolist()))


def _content(picture: Pixels) -> tuple[int, int, int, int]:
    """The picture without its black bars."""
    step = max(1, min(picture.shape[:2]) // 180)
    green = picture[::step, ::step, 1]
    lit = green > min(BLACK, BLACK * (np.percentile(green, 99) / DIM) ** 2)
    rows, columns = (np.flatnonzero(lit.mean(axis) > 0.01) * step for axis in (1, 0))
    if not len(rows) or not len(columns):
        return 0, 0, 0, 0
    height, width = picture.shape[:2]
    return columns[0], rows[0], min(width, columns[-1] + step), min(height, rows[-1] + step)


def _inside(
    x: float, y: float, width: float, height: float, bounds: tuple[int, int, int, int]
) -> tuple[float, float, float, float]:
    left, top, right, bottom = bounds
    x, y = max(left, min(x, right - width)), max(top, min(y, bottom - height))
    return x, y, min(right, x + width), min(bottom, y + height)
