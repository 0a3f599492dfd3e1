"""Faces made hard to find: small, or partly hidden by shapes drawn over them."""

from itertools import islice

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageDraw

from harness.media.writing import frames_of
from thinslice.faces.options import FaceOptions
from thinslice.faces.tracker import Tracker
from thinslice.media.picture import Frame


def covered(*ovals, skin=False):
    """Each oval is its middle, from the eyes, and its half width and height, in face sizes."""

    def change(picture, face):
        picture = picture.copy()
        cheek = picture.getpixel((face.x - 0.2 * face.size, face.y + 0.25 * face.size))
        for x, y, across, down in face.size * np.array(ovals):
            box = face.x + x - across, face.y + y - down, face.x + x + across, face.y + y + down
            ImageDraw.Draw(picture).ellipse(box, cheek if skin else "#111111", "#302020")
        return picture, face

    return change


def shrunk(pixels):
    def change(picture, face):
        scale = pixels / face.size
        canvas = Image.new("RGB", picture.size, "gray")
        canvas.paste(picture.resize([round(side * scale) for side in picture.size]))
        return canvas, face.scaled(scale)

    return change


FINGERS = [(-0.21 + 0.14 * finger, 0.75, 0.08, 0.4) for finger in range(4)]
CONDITIONS = {
    "Dark glasses, drawn on": covered((-0.2, 0, 0.17, 0.12), (0.2, 0, 0.17, 0.12)),
    "Fingers over the mouth, drawn on": covered(*FINGERS, skin=True),
    "A hand over an eye and a cheek, drawn on": covered((0.3, 0.25, 0.25, 0.45), skin=True),
    "48 pixels high": shrunk(48),
    "36 pixels high": shrunk(36),
    "28 pixels high": shrunk(28),
}


def is_found(clip):
    """For each condition, whether the face of the clip's first clear frame is still found."""
    for frame in islice(frames_of(clip), 0, None, 15):
        if faces := _search(picture := frame.to_image()):
            break
    changed = {name: change(picture, faces[0]) for name, change in CONDITIONS.items()}
    return {name: any(map(face.overlaps, _search(each))) for name, (each, face) in changed.items()}


def _search(picture):
    tracker = Tracker(FaceOptions(), lambda: None)
    tracker.see(0, Frame(av.VideoFrame.from_image(picture), 1, VideoReformatter()))
    return [each.face.scaled(picture.height) for each in tracker.in_view]
