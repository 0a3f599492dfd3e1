"""From a video file to its features. Serving and training both go through here."""

import gc
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from thinslice.core.errors import InputError
from thinslice.core.features import EncodedClip, Portrait, Series, Utterance, Views, Word
from thinslice.core.limits import Limits
from thinslice.core.recipes import Recipe
from thinslice.encoders.shots import Shot
from thinslice.encoders.streams import Streams
from thinslice.faces.footage import Footage
from thinslice.listening import Listening
from thinslice.media.decoders import Decoders, Pause
from thinslice.media.scheduler import Scheduler
from thinslice.media.sound import RATE, Sound
from thinslice.media.steps import Steps, Stopwatch
from thinslice.media.timeline import windows
from thinslice.runtime.choice import Runtime
from thinslice.runtime.inference import Inference
from thinslice.speech.base import Recogniser, load_recogniser

# By name, so that only the decoders load dlib.
WATCH, WARM_UP = "thinslice.faces.watch:watch", "thinslice.faces.watch:warm_up"


@dataclass(frozen=True)
class Extraction:
    features: EncodedClip
    footage: Footage
    utterances: tuple[Utterance, ...]  # without their samples and states
    languages: set[str | None]  # see `Listening.languages`
    seconds: dict[str, float]


class Extractor:
    """Thread-safe, and at its best from `concurrency` threads. From more, short clips go first."""

    def __init__(self, recipe: Recipe, runtime: Runtime, limits: Limits, lips: Path | None) -> None:
        self.recipe, self._lips = recipe, lips and lips.absolute()
        self.concurrency, self._workers = runtime.concurrency, runtime.workers
        self._scheduler = Scheduler(self.concurrency)
        with ExitStack() as stack:
            self._decoders = stack.enter_context(Decoders(limits, WARM_UP))
            inference = Inference(runtime)
            stack.callback(inference.close)
            self.recogniser = load_recogniser(recipe.recogniser, inference)
            self.streams = Streams(recipe.streams, inference)
            self.close = stack.pop_all().close
        gc.collect()  # the checkpoints' own models are in cycles, and hold 360 MB

    def extract(
        self, path: Path, stop: Event | None = None, limits: Limits | None = None
    ) -> Extraction:
        """Raises `InputError` only where the file is at fault, and `Stopped` soon after `stop`."""
        with self._scheduler.ticket(stop) as ticket:
            pause = partial(self._scheduler.wait, ticket)
            encoding = _Encoding(self.recipe, self.recogniser, self.streams, self._workers, pause)
            with closing(encoding), closing(self._watch(path, pause, limits)) as reports:
                ticket.seconds = next(reports)
                for report in reports:
                    encoding.begin(report, ticket.seconds)
                return encoding.finish(report)

    def portraits(self, path: Path) -> list[Portrait]:
        *_, footage = self._watch(path, lambda: None)
        return list(footage.portraits)

    def signature(self) -> dict[str, list[float]]:
        """A few of each encoder's outputs for a fixed, made-up input. Other weights, or a runtime
        that computes wrongly, give another. Taking it also warms the encoders."""
        ramp = (np.indices((228, 170, 3)).sum(0) * 3 % 256).astype(np.uint8)
        sweep = np.sin(np.linspace(0, 100, RATE) ** 2).astype(np.float32)
        words = (Word("hello", 0.1, 0.4), Word("there", 0.5, 0.9))
        states = self.recogniser.states(sweep)
        tracks = {
            "recogniser": states,
            **self.streams.see([Portrait(0.5, Views(ramp[:170], ramp, (0.3, 0.15, 0.8, 0.55)))]),
            **self.streams.hear(Utterance(0, 1, words, sweep, states, words)),
        }
        return {
            name: track.vectors.mean(0)[:: 1 + track.vectors.shape[1] // 48].round(4).tolist()
            for name, track in tracks.items()
            if len(track)
        }

    def _watch(self, path: Path, pause: Pause, limits: Limits | None = None) -> Generator[Any]:
        how = self.recipe.frames, self._lips, not self.recipe.int8
        return self._decoders.run(WATCH, path, *how, pause=pause, limits=limits)


class _Encoding:
    """One clip's encoding. It begins with what the decoder reports early, before it is known who
    speaks, and does again only what that turns out to change."""

    def __init__(
        self, recipe: Recipe, recogniser: Recogniser, streams: Streams, workers: int, pause: Pause
    ) -> None:
        self._recipe, self._streams = recipe, streams
        self._stopwatch = Stopwatch()
        self._listening = Listening(recogniser, streams, workers, pause, self._stopwatch)
        # Enough to keep the workers busy. More would make a clip that comes later wait for them.
        self._seen: Steps[dict[str, Series]] = Steps(max(2, workers) + 1, pause)
        # Of the latest window only, since a shot holds its scene's keys and values.
        self._early: list[Portrait] = []
        self._shots: list[Shot] = []

    def begin(self, report: Sound | Portrait | Footage, duration: float) -> None:
        if isinstance(report, Sound):
            self._stopwatch.lap("decode_sound")
            self._listening.begin(report)
        elif isinstance(report, Portrait):
            self._early = _by_window([*self._early, report], duration)[-1]
            earlier = self._shots if len(self._early) > 1 else []
            self._shots = earlier + self._streams.shots([report], earlier)
            if self._streams.by_frame or len(self._early) == self._recipe.frames:
                self._look(self._early, self._shots)
        else:
            self._stopwatch.lap("decode_pictures")

    def finish(self, footage: Footage) -> Extraction:
        groups = _by_window(footage.portraits, footage.duration)
        looking = [step for own in groups for step in self._look(own, self._streams.shots(own))]
        self._listening.keep(footage.heard)
        self._seen.keep(looking)
        seen = [self._seen.result(step) for step in looking]
        utterances, heard = self._listening.finish()
        if not footage.portraits and not utterances:
            raise InputError(
                "nobody_there",
                "No face is seen and no speech is heard in this video. "
                "Send a clip of one person talking to the camera.",
            )
        parts = [*seen, *heard]
        streams = {
            name: Series.join([part[name] for part in parts if name in part])
            for name in self._recipe.streams
        }
        words = tuple(word for utterance in utterances for word in utterance.words)
        features = EncodedClip(footage.duration, words, streams)
        languages = self._listening.languages()
        return Extraction(features, footage, utterances, languages, self._stopwatch.seconds())

    def close(self) -> None:
        self._listening.close()
        self._seen.close()

    def _look(self, window: list[Portrait], shots: list[Shot]) -> list[Future[dict[str, Series]]]:
        def see(own: slice) -> dict[str, Series]:
            with self._stopwatch.time("encode_pictures"):
                return self._streams.see(window[own], shots[own])

        keys = [(_key(each), _key(shot.first)) for each, shot in zip(window, shots, strict=True)]
        size = 1 if self._streams.by_frame else len(window)  # how many are encoded together
        parts = [slice(first, first + size) for first in range(0, len(window), size)]
        return [self._seen.once(tuple(keys[own]), partial(see, own)) for own in parts]


def _by_window(portraits: Sequence[Portrait], duration: float) -> list[list[Portrait]]:
    groups = [[p for p in portraits if start <= p.time < end] for start, end in windows(duration)]
    return [group for group in groups if group]


def _key(portrait: Portrait) -> tuple[float, int]:
    return portrait.time, hash(np.asarray(portrait.views.scene).tobytes())
