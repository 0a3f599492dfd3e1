"""What a decoder reports of the person whom it followed."""

from dataclasses import dataclass

from thinslice.core.errors import Notice
from thinslice.core.features import Portrait
from thinslice.core.reading import FaceSighting, Speaker
from thinslice.media.timeline import Span


@dataclass(frozen=True)
class Footage:
    duration: float
    searched: tuple[float, ...]  # the times of the frames in which the face could have been seen
    faces: tuple[FaceSighting, ...]  # where it was
    portraits: tuple[Portrait, ...]  # at most the recipe's frames for each window
    speaker: Speaker | None
    heard: tuple[Span, ...] | None  # the parts of the sound that are scored; None if all of it is
    warnings: tuple[Notice, ...]
