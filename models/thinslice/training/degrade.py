"""Compressed copies of a picture, from which training learns what not to follow."""

import io

import av
import numpy as np
from PIL import Image

from thinslice.traits import Pixels


def degrade(picture: Pixels, random: np.random.Generator) -> Pixels:
    """The picture as a worse camera, an editor or a messenger would have left it."""
    image = Image.fromarray(picture)
    scale = random.uniform(0.9, 2.0)
    image = image.resize((2 * round(image.width * scale / 2), 2 * round(image.height * scale / 2)))
    codec = random.choice(["H264", "H264", "H264", "WEBP", "JPEG"])
    if codec == "H264":
        image = _through_h264(image, int(random.integers(24, 39)))
    else:
        image.save(file := io.BytesIO(), codec, quality=int(random.integers(25, 85)))
        image = Image.open(file)
    return np.asarray(image.resize(picture.shape[1::-1]))


def _through_h264(image: Image.Image, quantiser: int) -> Image.Image:
    with av.open(file := io.BytesIO(), "w", format="h264") as container:
        stream = container.add_stream(
            "libx264", options={"qp": str(quantiser), "preset": "veryfast"}
        )
        stream.width, stream.height = image.size
        container.mux(stream.encode(av.VideoFrame.from_image(image)) + stream.encode())
    with av.open(io.BytesIO(file.getvalue()), "r", format="h264") as container:
        return next(container.decode(video=0)).to_image()
