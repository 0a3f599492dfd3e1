"""Words and their times, by Wav2Vec2's CTC head."""

import json
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import soxr
import torch

from thinslice.core.features import Series, Utterance, Word
from thinslice.core.recipes import RecogniserChoice
from thinslice.core.traits import Floats
from thinslice.media.sound import RATE
from thinslice.media.timeline import Span
from thinslice.runtime.checkpoints import fetch, load_pretrained
from thinslice.runtime.inference import Inference
from thinslice.speech.wav2vec2_gate import is_english, is_speech
from thinslice.speech.wav2vec2_tower import SpeechTower

MODEL_RATE = 16_000
STEP = 0.02  # seconds for each of the model's outputs
CONTEXT = 0.5  # seconds heard on each side of a window, so that no word is cut in two
SILENCE = 1e-5  # of full scale: under the last bit of 16-bit sound


@dataclass(frozen=True)
class Heard:
    words: tuple[Word, ...]
    confidence: float  # the mean probability of the letters written
    states: Series


class Wav2Vec2:
    def __init__(self, choice: RecogniserChoice, inference: Inference) -> None:
        self._checkpoint, self._inference = choice.checkpoint, inference
        folder = fetch(self._checkpoint, inference.runtime.encoders)
        vocabulary = json.loads((folder / "vocab.json").read_bytes())
        self._letters = {index: token.lower() for token, index in vocabulary.items()}
        self._tower = inference.load(str(self._checkpoint), self._build, torch.zeros(1, MODEL_RATE))

    def _build(self) -> SpeechTower:
        from transformers import Wav2Vec2ForCTC

        return SpeechTower(
            load_pretrained(self._checkpoint, Wav2Vec2ForCTC, self._inference.runtime.encoders)
        )

    def listen(
        self, samples: Floats, start: float, end: float, speech: list[Span] | None = None
    ) -> list[Utterance]:
        """The speech between two times, as at most one utterance."""
        own = samples[round(start * RATE) : round(end * RATE)]
        if not len(own) or np.ptp(own) < SILENCE:
            return []
        heard = self.hear(samples, start, end)
        if not is_speech(heard.words, heard.confidence):
            return []
        english = heard.words if is_english(heard.words, heard.confidence) else ()
        language = "en" if english else None
        return [Utterance(start, end, english, own, heard.states, heard.words, language)]

    def states(self, samples: Floats) -> Series:
        return self.hear(samples, 0, len(samples) / RATE).states

    def hear(self, samples: Floats, start: float, end: float) -> Heard:
        offset = max(0.0, start - CONTEXT)
        sound = samples[round(offset * RATE) : round((end + CONTEXT) * RATE)]
        sound = soxr.resample(sound, RATE, MODEL_RATE)
        sound = (sound - sound.mean()) / sound.std()
        # The model takes no attention mask, so padding changes its output. A clip is padded by
        # its own length alone, to a half second, and shares a batch only with its like.
        padded = np.pad(sound, (0, -len(sound) % (MODEL_RATE // 2)))
        (output,) = self._inference.run(self._tower, [torch.from_numpy(padded)])
        output = output[: int(len(sound) / MODEL_RATE / STEP)]
        logits, states = np.split(output, [len(self._letters)], axis=1)
        spelt = [
            (Word(word.text, round(offset + word.start, 3), round(offset + word.end, 3)), sureness)
            for word, sureness in self._spell(torch.tensor(logits).softmax(1).numpy())
            if start <= offset + word.middle < end
        ]
        letters = [probability for _, sureness in spelt for probability in sureness]
        return Heard(
            tuple(word for word, _ in spelt),
            float(np.mean(letters)) if letters else 0.0,
            Series(offset + STEP * (np.arange(len(states)) + 0.5), states),
        )

    def _spell(self, probabilities: Floats) -> list[tuple[Word, list[float]]]:
        """Greedy CTC decoding: each word, with the probability of each of its letters."""
        best, sureness = probabilities.argmax(1), probabilities.max(1)
        runs = [
            (self._letters[token], list(steps))
            for token, steps in groupby(range(len(best)), lambda step: int(best[step]))
            if len(self._letters[token]) == 1  # not the blank, nor another <marker>
        ]
        words = []
        for is_gap, group in groupby(runs, lambda run: run[0] == "|"):
            if not is_gap:
                letters, steps = zip(*group, strict=True)
                word = Word("".join(letters), steps[0][0] * STEP, (steps[-1][-1] + 1) * STEP)
                words.append((word, [float(sureness[run].max()) for run in steps]))
        return words
