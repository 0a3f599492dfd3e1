"""Where someone speaks, by Silero's voice activity detector. Needs no torch."""

from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from thinslice.core.traits import Floats
from thinslice.media.timeline import Span

MODEL = "silero_vad/data/silero_vad_16k_sequence.onnx"
MODEL_RATE = 16_000
FRAME, LEAD = 512, 64  # samples for each probability, and those before them that it also reads
STEP = FRAME / MODEL_RATE
BLOCK = 512  # frames a call, which bounds memory
SILENCE = 1e-5  # of full scale: under the last bit of 16-bit sound
LEVEL = 0.1  # the loud frames are brought to this, so that gain changes nothing
SURE, DOUBTFUL = 0.5, 0.35  # speech must reach the first, and lasts while it passes the second
SHORTEST_PAUSE, SHORTEST_SPEECH = 0.2, 0.25


def speech_spans(samples: Floats, rate: int) -> list[Span]:
    """The start and end, in seconds, of each stretch of speech in mono sound. Thread-safe."""
    likely = speech_probabilities(samples, rate)
    edges = np.flatnonzero(np.diff(likely >= DOUBTFUL, prepend=False, append=False))
    spans: list[Span] = []
    for first, last in edges.reshape(-1, 2).tolist():
        if likely[first:last].max() >= SURE:
            start, end = first * STEP, min(last * STEP, len(samples) / rate)
            if spans and start - spans[-1][1] < SHORTEST_PAUSE:
                start = spans.pop()[0]
            spans.append((start, end))
    return [(start, end) for start, end in spans if end - start >= SHORTEST_SPEECH]


def speech_probabilities(samples: Floats, rate: int) -> Floats:
    """For every `STEP` seconds, how likely it is that someone speaks."""
    sound = np.asarray(samples, np.float32)
    if rate != MODEL_RATE:
        sound = soxr.resample(sound, rate, MODEL_RATE)
    if not len(sound):
        return np.zeros(0, np.float32)
    sound = np.pad(sound - sound.mean(), (LEAD, -len(sound) % FRAME), "edge")
    levels = sound[LEAD:].reshape(-1, FRAME).std(1)
    if levels.max() < SILENCE:
        return np.zeros(len(levels), np.float32)
    loud, loudest = np.percentile(levels[levels >= SILENCE], [90, 99])
    gain = np.float32(LEVEL / max(loud, loudest / 3))  # a lone word is not clipped
    frames = sliding_window_view(sound, LEAD + FRAME)[::FRAME]
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    blocks = []
    for first in range(0, len(frames), BLOCK):
        block = (gain * frames[first : first + BLOCK]).clip(-1, 1)
        likely, hidden, cell = _session().run(
            ["speech_probs", "hn", "cn"], {"input": block, "h": hidden, "c": cell}
        )
        blocks.append(likely.ravel())
    return np.concatenate(blocks)


def warm_up() -> None:
    _session()


@cache
def _session() -> Any:
    import onnxruntime  # only now, since a process that only surveys files never needs it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # so it starts no thread, and can be forked
    options.enable_cpu_mem_arena = False
    # The package is only read: importing it would import torch.
    path = str(distribution("silero-vad").locate_file(MODEL))
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
