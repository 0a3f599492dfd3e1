"""The sound's half of one clip's encoding: what is said, and the streams that read it."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

import numpy as np

from thinslice.core.features import Series, Utterance
from thinslice.encoders.streams import Streams
from thinslice.measures import speech_measures
from thinslice.media.decoders import Pause
from thinslice.media.sound import RATE, Sound
from thinslice.media.steps import Steps, Stopwatch
from thinslice.media.timeline import Span, windows, within
from thinslice.speech.base import REACH, Recogniser

Heard = tuple[Utterance, dict[str, Series]]

SHORTEST_TURN = 0.5  # seconds of a turn in a window that are worth listening to


class Listening:
    """It begins before it is known whose the speech is, and listens again only to the windows that
    this turns out to change."""

    def __init__(
        self,
        recogniser: Recogniser,
        streams: Streams,
        workers: int,
        pause: Pause,
        stopwatch: Stopwatch,
    ) -> None:
        self._recogniser, self._streams = recogniser, streams
        self._pause, self._stopwatch = pause, stopwatch
        # Enough to keep the workers busy. More would make a clip that comes later wait for them.
        self._steps: Steps[list[Heard]] = Steps(max(1, workers // 2), pause)
        self._sound = Sound(np.zeros(0, np.float32))
        self._sounds = 0  # how many it has been given
        self._wanted: list[Future[list[Heard]]] = []
        self._whole: list[Future[list[Heard]]] = []  # of all the sound, for its languages

    def begin(self, sound: Sound) -> None:
        """Listen to all of `sound`, in place of any earlier one."""
        self._sound, self._sounds = sound, self._sounds + 1
        self.keep(None)

    def keep(self, heard: Sequence[Span] | None) -> None:
        """From now on listen only to these parts of the sound, or to all of it for None."""
        sound, samples = self._sound, self._sound.samples
        spans = windows(len(samples) / RATE) if len(samples) else []
        if heard is not None:
            # The rest is silenced, since a recogniser also listens a little beyond its span.
            sound = Sound(np.zeros_like(samples))
            for start, end in within(heard, spans):
                own = slice(round(start * RATE), round(end * RATE))
                sound.samples[own] = samples[own]
            spans = [(a, b) for a, b in within(spans, heard) if b - a >= SHORTEST_TURN]
        self._wanted = []
        for start, end in spans:
            reached = [(start - REACH, end + REACH)]
            key = self._sounds, start, end, *within(heard or [(0, math.inf)], reached)
            self._wanted.append(self._steps.once(key, partial(self._hear, sound, start, end)))
        if heard is None or not self._wanted:
            self._whole = self._wanted
        self._steps.keep(self._wanted + self._whole)

    def finish(self) -> tuple[tuple[Utterance, ...], list[dict[str, Series]]]:
        """Each utterance, without its samples and states, and its streams."""
        heard = [each for step in self._wanted for each in self._steps.result(step)]
        return tuple(utterance for utterance, _ in heard), [streams for _, streams in heard]

    def languages(self) -> set[str | None]:
        """Of all the speech, unless all is left out. A change of language can pass for a change of
        speaker, so the parts that were left out count too."""
        steps = self._wanted + self._whole
        return {utterance.language for step in steps for utterance, _ in self._steps.result(step)}

    def close(self) -> None:
        self._steps.close()

    def _hear(self, sound: Sound, start: float, end: float) -> list[Heard]:
        with self._stopwatch.time("recognise"):
            speech = sound.speech if (start, end) == (0, len(sound.samples) / RATE) else None
            utterances = self._recogniser.listen(sound.samples, start, end, speech)
        heard = []
        for utterance in utterances:
            self._pause()
            with self._stopwatch.time("encode_speech"):
                streams, measures = self._streams.hear(utterance), speech_measures(utterance)
            # Keeping the states would make memory grow with the clip's length.
            heard.append(
                (replace(utterance, samples=None, states=None, measures=measures), streams)
            )
        return heard
