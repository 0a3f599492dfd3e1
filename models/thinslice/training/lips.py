"""Fitting the lip model, which tells who speaks. It needs videos, and no labels."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from thinslice.core.errors import DecoderKilled, FileUnavailable, InputError
from thinslice.core.limits import Limits
from thinslice.core.traits import Floats
from thinslice.extraction import WARM_UP
from thinslice.faces.lips import LipModel, delayed, is_seen, mouth_inputs, sound_inputs
from thinslice.faces.options import FaceOptions
from thinslice.media.decoders import Decoders
from thinslice.training.progress import Progress

log = logging.getLogger(__name__)
READ_EXAMPLE = "thinslice.faces.example:read_example"
FEWEST_VIDEOS, MOST_VIDEOS = 5, 80  # it gains little after 20
MIXTURES, MOUTH_RIDGE, SOUND_RIDGE, ROUNDS = 6, 1.0, 0.03, 3


def train_lips(videos: Sequence[Path], progress: Progress) -> LipModel | None:
    """From the first videos that show one person speaking. None if too few do."""
    examples: list[tuple[Floats, Floats]] = []
    wanted = min(MOST_VIDEOS, len(videos))
    with Decoders(Limits(), WARM_UP) as decoders:
        for video in videos:
            with suppress(InputError, DecoderKilled, FileUnavailable):
                examples += filter(None, decoders.run(READ_EXAMPLE, video, pause=lambda: None))
            progress("Reading lips", len(examples), wanted)
            if len(examples) == wanted:
                break
    if len(examples) < FEWEST_VIDEOS:
        log.warning(
            "Fewer than %d videos show one person speaking, so the model will have no lip model. "
            "It will not notice dubs, or tell which of several faces speaks.",
            FEWEST_VIDEOS,
        )
        return None
    if len(examples) < (least := FaceOptions().least_lip_videos):
        log.warning(
            "Fewer than %d videos show one person speaking, so the model will not notice dubs.",
            least,
        )
    return fit_lips(examples)


def fit_lips(examples: Sequence[tuple[Floats, Floats]]) -> LipModel:
    """By turns, the mixtures and how far each video's sound is out of step with its picture."""
    moves = np.vstack([mouth_inputs(mouth)[is_seen(mouth)] for mouth, _ in examples])
    offsets = [0] * len(examples)
    for _ in range(ROUNDS):
        heard = np.vstack(
            [
                delayed(sound_inputs(powers, is_seen(mouth)), offset)[is_seen(mouth)]
                for (mouth, powers), offset in zip(examples, offsets, strict=True)
            ]
        )
        left, right = _whitening(moves, MOUTH_RIDGE), _whitening(heard, SOUND_RIDGE)
        shared = left.T @ (moves.T @ heard / len(moves)) @ right
        mouth_axes, correlations, sound_axes = np.linalg.svd(shared, full_matrices=False)
        parts = left @ mouth_axes, right @ sound_axes.T, correlations
        mouth, sound, strengths = (np.ascontiguousarray(p[..., :MIXTURES], "f") for p in parts)
        model = LipModel(mouth, sound, strengths, len(examples))
        offsets = [model.match(*example, FaceOptions()).offset for example in examples]
    return model


def _whitening(rows: Floats, ridge: float) -> Floats:
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    return axes / np.sqrt(variances + ridge * variances.mean())
