"""Words, their times and their language, by Whisper, where a voice detector hears speech."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import soxr
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from thinslice.core.errors import SetupError
from thinslice.core.features import Series, Utterance, Word
from thinslice.core.recipes import Checkpoint, RecogniserChoice
from thinslice.core.traits import Floats
from thinslice.core.viterbi import viterbi
from thinslice.media.sound import RATE
from thinslice.media.timeline import Span, length, within
from thinslice.media.voice_activity import speech_spans
from thinslice.runtime.checkpoints import fetch, load_pretrained
from thinslice.runtime.inference import Inference
from thinslice.speech.base import REACH
from thinslice.speech.transcripts import normalise
from thinslice.speech.whisper_decoding import (
    DETECT,
    MODEL_RATE,
    STATE,
    STEP,
    Decoded,
    Transcriber,
    padded,
)
from thinslice.speech.whisper_words import spell

FILES = ["config.json", "generation_config.json", "tokenizer.json"]  # beside the weights
PAUSE = 0.2  # seconds: a window's edge moves to the quietest such stretch within reach
MARGIN = 0.3  # seconds kept on each side of speech; the rest of a pause is cut out
LEVEL = 0.08  # of the sound that Whisper is given, so that gain changes nothing
MOST_PASSES = 3
MISSED = 2.0  # seconds of speech without a word that are read again
BACK = 1.0  # such a reading starts at a pause up to twice this many seconds earlier
SURE, LOST = -1.0, -2.0  # mean log probabilities of a transcript's tokens
NO_SPEECH = 0.6
# Whisper is believed to have heard only one language if it is at least this sure of it. Beside
# English, any other language draws most of its belief.
ONLY_ENGLISH, ONLY_OTHER = 0.96, 0.98
PIECE = 3.5  # seconds of speech whose language is asked alone
LANGUAGE_CHANGE = 2.2  # log odds against a change of language between two pieces
# Typed transcripts, which models learn from, leave these out.
FILLERS = frozenset({"uh", "um", "uhm", "hmm"})
ISO_639_1 = {"jw": "jv", "yue": "zh", "haw": None}  # where Whisper's code is not that standard's


@dataclass(frozen=True)
class _Pass:
    decoded: Decoded
    words: list[Word]
    states: Series


@dataclass(frozen=True)
class _Stretch:
    """A part of the clip's sound, after its first reading."""

    start: float
    end: float
    samples: Floats  # at the decoder's rate
    sound: Floats  # at Whisper's
    speech: list[Span]  # counted from `start`
    first: _Pass


class Whisper:
    """Any multilingual checkpoint of Whisper. Option `int8` allows that precision."""

    def __init__(self, choice: RecogniserChoice, inference: Inference) -> None:
        checkpoint, encoders = choice.checkpoint, inference.runtime.encoders
        folder = fetch(checkpoint, encoders)
        config: dict[str, Any] = {}
        for name in "config.json", "generation_config.json":
            config |= json.loads((folder / name).read_bytes()) if name in checkpoint.files else {}
        if not set(checkpoint.files) >= set(FILES) or "lang_to_id" not in config:
            raise SetupError(
                "invalid_recipe",
                f"The whisper recogniser needs a multilingual checkpoint with the files {FILES}.",
            )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._languages = {token: name[2:-2] for name, token in config["lang_to_id"].items()}
        self._inference = inference
        self._transcriber = Transcriber(
            str(checkpoint),
            partial(_load, checkpoint, encoders),
            config,
            inference,
            choice.options.get("int8", False),
        )

    def listen(
        self, samples: Floats, start: float, end: float, speech: list[Span] | None = None
    ) -> list[Utterance]:
        """The speech between two times, with an utterance for each stretch in one language.

        Both times move to a pause nearby. A neighbouring window finds the same pause, so no word
        is cut in two, lost or heard twice.
        """
        start, end = (_pause_near(samples, RATE, time, REACH) for time in (start, end))
        whole = self._stretch(samples, start, end, DETECT, speech)
        stretches = self._by_language(samples, whole) if whole else []
        return [self._utterance(each) for each in stretches if _is_speech(each)]

    def _stretch(
        self,
        samples: Floats,
        start: float,
        end: float,
        language: int,
        speech: list[Span] | None = None,
    ) -> _Stretch | None:
        own = samples[round(start * RATE) : round(end * RATE)]
        sound = soxr.resample(own, RATE, MODEL_RATE)
        if not (spans := speech_spans(sound, MODEL_RATE) if speech is None else speech):
            return None
        first = self._read(sound, start, _kept(spans, (0, end - start)), language)
        return _Stretch(start, end, own, sound, spans, first)

    def _by_language(self, samples: Floats, whole: _Stretch) -> list[_Stretch]:
        """Whisper doubts the language of a sound that holds two. It is then asked about each piece
        of a few seconds, and the runs of one language are read apart."""
        count = round(length(whole.speech) / PIECE)
        usual, sureness = whole.first.decoded.language, whole.first.decoded.language_sureness
        if count < 2 or sureness >= (
            ONLY_ENGLISH if self._languages[usual] == "en" else ONLY_OTHER
        ):
            return [whole]
        kept = _kept(whole.speech, (0, whole.end - whole.start))
        cuts = [STEP * part[0] for part in np.array_split(kept, count)[1:]]
        cuts = [_pause_near(whole.sound, MODEL_RATE, cut, PIECE / 3) for cut in cuts]
        edges = [0.0, *cuts, whole.end - whole.start]
        pieces = [_kept(whole.speech, span) for span in pairwise(edges)]
        parts = [whole.first.decoded.part(torch.from_numpy(np.isin(kept, own))) for own in pieces]
        chances = np.array(self._inference.run(self._transcriber.guess, parts))
        # Only a piece that seems to be in another language is worth encoding alone.
        for odd in np.flatnonzero(chances.argmax(1) != self._transcriber.languages.index(usual)):
            sound = _input(whole.sound, pieces[odd])
            (chances[odd],) = self._inference.run(self._transcriber.identify, [sound])
        path = viterbi(chances, LANGUAGE_CHANGE * (1 - np.eye(chances.shape[1])))
        firsts = np.flatnonzero(np.diff(path, prepend=-1)).tolist()
        languages = [self._transcriber.languages[path[first]] for first in firsts]
        if languages == [usual]:
            return [whole]
        spans = pairwise([*(whole.start + edges[first] for first in firsts), whole.end])
        stretches = map(partial(self._stretch, samples), *zip(*spans, strict=True), languages)
        return [each for each in stretches if each]

    def _utterance(self, stretch: _Stretch) -> Utterance:
        first = stretch.first
        voiced = self._complete(first, stretch.sound, stretch.start, stretch.speech)
        name = self._languages[first.decoded.language]
        english = tuple(_normalised(voiced)) if name == "en" else ()
        span, code = (stretch.start, stretch.end), ISO_639_1.get(name, name)
        return Utterance(*span, english, stretch.samples, first.states, voiced, code)

    def states(self, samples: Floats) -> Series:
        sound = soxr.resample(samples, RATE, MODEL_RATE)
        return self._read(sound, 0, np.arange(len(sound) // STATE), DETECT).states

    def _complete(
        self, first: _Pass, sound: Floats, offset: float, spans: list[Span]
    ) -> tuple[Word, ...]:
        """Whisper sometimes stops early, skips a sentence or is cut off in a loop. So the longest
        stretches of speech that it left without words are read again, each alone."""
        words, tried = first.words, set[Span]()
        for _ in range(MOST_PASSES - 1):
            starts = [word.start - offset for word in words]
            ends = [word.end - offset for word in words]
            gaps = set(zip([0, *ends], [*starts, spans[-1][1] + MARGIN], strict=True)) - tried
            gap = max(gaps, key=partial(_seconds, spans))
            if _seconds(spans, gap) < MISSED:
                break
            tried.add(gap)
            # From a pause, since the word before the gap may have been broken off.
            since = _pause_near(sound, MODEL_RATE, max(0, gap[0] + PAUSE - BACK), BACK)
            again = self._read(sound, offset, _kept(spans, (since, gap[1])), first.decoded.language)
            others = [word for word in words if not since <= word.middle - offset < gap[1]]
            if _is_sure(again) and len(others + again.words) > len(words):
                words = _in_order(others + again.words)
        return tuple(words)

    def _read(self, sound: Floats, offset: float, kept: NDArray[np.intp], language: int) -> _Pass:
        """`kept` numbers the stretches of `sound`, a state long each, that Whisper hears."""
        kept = kept[kept < len(sound) // STATE]
        item = _input(sound, kept), torch.tensor(language)
        decoded: Decoded = self._inference.submit(self._transcriber, [item])[0].result()
        times = offset + STEP * kept
        parts = np.cumsum(np.diff(kept, prepend=kept[0]) > 1)  # between the pauses cut out
        words = []
        for word in spell(decoded.tokens, decoded.looks, self._tokenizer.decode):
            own = np.arange(word.first, min(word.last, len(kept)))
            if len(own):  # else heard in the padding
                own = own[parts[own] == parts[own[len(own) // 2]]]
                start, end = float(times[own[0]]), float(times[own[-1]]) + STEP
                words.append(Word(word.text, round(start, 3), round(end, 3)))
        states = decoded.states[: len(kept)].float().numpy()
        return _Pass(decoded, words, Series(times + STEP / 2, states))


def _load(checkpoint: Checkpoint, encoders: Path | None) -> Any:
    from transformers import WhisperModel

    return load_pretrained(checkpoint, WhisperModel, encoders)


def _input(sound: Floats, kept: NDArray[np.intp]) -> torch.Tensor:
    states = sound[: len(sound) // STATE * STATE].reshape(-1, STATE)
    speech = states[kept[kept < len(states)]].ravel()
    speech = (speech - speech.mean()) * (LEVEL / (speech.std() + 1e-9))
    return padded(torch.from_numpy(speech).float())


def _is_speech(stretch: _Stretch) -> bool:
    """The detector takes a moment of music for speech now and then, and Whisper then writes
    something that it is unsure of. It is also unsure of real speech in a language that it knows
    badly, so it gets the last word only on short sounds."""
    found, decoded = stretch.first, stretch.first.decoded
    if length(stretch.speech) < MISSED:
        return _is_sure(found)
    return bool(found.words) and (decoded.sureness > LOST or decoded.no_speech < NO_SPEECH)


def _is_sure(found: _Pass) -> bool:
    decoded = found.decoded
    return bool(found.words) and decoded.sureness > SURE and decoded.no_speech < NO_SPEECH


def _pause_near(samples: Floats, rate: int, time: float, seconds: float) -> float:
    """The middle of the quietest stretch, and of equals the nearest. The sound's ends stay put."""
    middle, reach, pause = (round(each * rate) for each in (time, seconds, PAUSE))
    if not pause <= middle <= len(samples) - pause:
        return time
    first = max(0, middle - reach)
    energy = np.square(samples[first : middle + reach], dtype=float).cumsum()
    energy = energy[pause:] - energy[:-pause]
    away = np.abs(np.arange(len(energy)) + first + pause // 2 - middle)
    quietest = np.where(energy == energy.min(), away, np.inf).argmin()
    return (first + int(quietest) + pause // 2) / rate


def _in_order(words: list[Word]) -> list[Word]:
    """Where two readings meet, a word ends when the next one starts."""
    words = sorted(words, key=lambda word: word.start)
    return [replace(a, end=min(a.end, b.start)) for a, b in pairwise(words)] + words[-1:]


def _kept(spans: list[Span], bounds: Span) -> NDArray[np.intp]:
    runs = [
        np.arange(
            round(max(start - MARGIN, bounds[0]) / STEP), round(min(end + MARGIN, bounds[1]) / STEP)
        )
        for start, end in spans
    ]
    return np.unique(np.concatenate(runs))


def _seconds(spans: list[Span], bounds: Span) -> float:
    return length(within(spans, [bounds]))


def _normalised(words: Sequence[Word]) -> Iterator[Word]:
    """One written word, such as 1,250, may be several spoken ones. They share its time."""
    for word in words:
        texts = [text for text in normalise(word.text) if text not in FILLERS]
        edges = np.linspace(word.start, word.end, len(texts) + 1).round(3).tolist()
        yield from map(Word, texts, edges, edges[1:])
