"""Whisper's greedy decoding, for a batch of sounds on any device. Needs only torch."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Any, cast

import torch
from torch import Tensor
from torch.nn import functional

from thinslice.core.traits import Floats
from thinslice.runtime.batching import to_host
from thinslice.runtime.inference import Inference
from thinslice.speech.mel import mel_filters
from thinslice.speech.whisper_tower import WhisperStep, build_encoder, build_step
from thinslice.speech.whisper_writers import GrowingWriter, ReplayingWriter, Writer

MODEL_RATE = 16_000
FRAME, HOP = 400, 160
STATE = 2 * HOP  # samples for each of the encoder's states
STEP = STATE / MODEL_RATE
LEAD = 15  # states of silence first: sound that starts inside a word can derail a whole transcript
TRAIL = 25  # states of the silence at the end that go with a part whose language is asked
PADDING, SHORTEST, LONGEST = 1.5, 8, 30  # seconds
GRAIN = 2  # lengths are multiples of this many seconds, so that clips can share a batch
DETECT = -1  # in place of a language's token
# Much of the "Welsh" that Whisper was trained on is English, so it names British accents Welsh.
WELSH = -5.0  # added to that language's log probability
TOKENS_A_SECOND = 12  # English takes about 4, and scripts that are spelt byte by byte about this
TOKENS_A_LOOK = 16  # a GPU writes this many before the host waits to see if all have ended
# A run of tokens said three times, which for a short run must fill nine; or a long run said twice.
_LOOP = re.compile(r"(.)\1{8}|(..)\2{4}|(.{3,9}?)\3{2}|(.{10,}?)\4", re.DOTALL)


@dataclass(frozen=True)
class Decoded:
    language: int  # its token
    language_sureness: float  # the probability that Whisper gives its first choice of language
    no_speech: float  # Whisper's own probability of that
    tokens: list[int]  # up to the end, or to where they began to repeat
    sureness: float  # their mean log probability
    looks: Floats  # tokens x states: where in the sound each was heard
    states: Tensor
    memory: tuple[Tensor, ...]  # the keys and values that the decoder attends to, on the device

    def part(self, chosen: Tensor) -> tuple[Tensor, ...]:
        """What `Transcriber.guess` takes, for the `chosen` among the sound's own states."""
        with_silence = functional.pad(chosen, (LEAD, TRAIL), value=True)
        return with_silence[: LEAD + len(self.states)].nonzero()[:, 0], *self.memory


class Transcriber:
    """A tower: `padded` sounds at 16 kHz, and each one's language or `DETECT` -> `Decoded`.

    `config` holds the checkpoint's `config.json` and `generation_config.json`, and `model` loads
    it as transformers' `WhisperModel`.
    """

    def __init__(
        self,
        key: str,
        model: Callable[[], Any],
        config: Mapping[str, Any],
        inference: Inference,
        int8: bool,
    ) -> None:
        self._config, self._device = config, inference.runtime.device
        self._start, self._end = config["decoder_start_token_id"], config["eos_token_id"]
        self._prompt = config["task_to_id"]["transcribe"], config["no_timestamps_token_id"]
        self._no_speech = config["no_timestamps_token_id"] - 1
        heads, bands = config["decoder_attention_heads"], config["num_mel_bins"]
        self._heads = heads, config["d_model"] // heads
        self._window = torch.hann_window(FRAME, device=self._device)
        self._filters = torch.from_numpy(mel_filters(bands, FRAME, MODEL_RATE)).to(self._device)
        text = set(range(self._end + 1)) - set(config["suppress_tokens"])
        self.languages: list[int] = list(config["lang_to_id"].values())
        self._languages = self._allow(self.languages)
        self._languages[config["lang_to_id"]["<|cy|>"]] = WELSH
        self._openings = self._allow(list(text - set(config["begin_suppress_tokens"])))
        self._text = self._allow(list(text))

        int8 = int8 and inference.runtime.dtype == torch.int8
        self._encode = inference.place(
            f"{key} encoder {int8}",
            partial(build_encoder, model, int8),
            (torch.zeros(1, bands, 100),),
        )
        self._step = inference.place(
            f"{key} step {int8}",
            partial(build_step, model, int8, config["alignment_heads"]),
            self._example(),
            serial=True,
        )

    def __call__(self, samples: Tensor, language: Tensor) -> list[Decoded]:
        *found, looks, states, memory = self.decode(samples, language)
        *numbers, sureness, looks, states = to_host(*found, looks.float(), states)
        rows = zip(
            *(each.tolist() for each in numbers),
            sureness.numpy(),
            looks[..., LEAD:].numpy(),
            states[:, LEAD:],
            zip(*(each.unflatten(0, (len(states), -1)) for each in memory), strict=True),
            strict=True,
        )
        return [self._decoded(*row) for row in rows]

    def _decoded(
        self,
        language: int,
        language_sureness: float,
        no_speech: float,
        tokens: list[int],
        sureness: Floats,
        looks: Floats,
        states: Tensor,
        memory: tuple[Tensor, ...],
    ) -> Decoded:
        count = self.length(tokens)
        written = tokens[:count], float(sureness[: max(1, count)].mean()), looks[:count]
        return Decoded(language, language_sureness, no_speech, *written, states, memory)

    def decode(self, samples: Tensor, language: Tensor) -> tuple[Any, ...]:
        """The fields of `Decoded`, on the device and for the whole batch."""
        states, *memory = self._encode(self.spectrogram(samples))
        most = self.most_tokens(samples.shape[1])
        writer, named = self._begin(memory, 1 + len(self._prompt) + most)
        language_sureness = (writer.chances + self._languages).softmax(1).amax(1)
        no_speech = writer.chances[:, self._no_speech].exp()
        language = torch.where(language == DETECT, named, language)
        *prompt, last = language, *(torch.full_like(language, each) for each in self._prompt)
        for token in prompt:
            writer.write(self._openings, token)
        steps = [writer.write(self._openings, last)]

        open_rows = list(range(len(states)))
        between_looks = 1 if self._device == "cpu" else TOKENS_A_LOOK
        while len(steps) < most and (
            len(steps) % between_looks
            or not self.all_ended([each.token for each in steps], open_rows)
        ):
            steps.append(writer.write(self._text))
        return (
            language,
            language_sureness,
            no_speech,
            *(torch.stack(each, 1) for each in zip(*steps, strict=True)),
            states,
            memory,
        )

    def identify(self, samples: Tensor) -> Tensor:
        """A tower of its own: `padded` sounds -> the log probability of each of `languages`."""
        return self._language_chances(self._encode(self.spectrogram(samples))[1:])

    def guess(self, heard: Tensor, *memory: Tensor) -> Tensor:
        """The same for a `Decoded.part`. This needs no encoding, but names languages less well."""
        parts = [
            torch.cat([rows.index_select(axis, own) for rows, own in zip(each, heard, strict=True)])
            for each, axis in zip(memory, cycle((2, 1)))  # keys are stored transposed
        ]
        return self._language_chances(parts)

    def _language_chances(self, memory: Sequence[Tensor]) -> Tensor:
        writer, _ = self._begin(memory, 1)
        return (writer.chances + self._languages).log_softmax(1).cpu()[:, self.languages]

    def _begin(self, memory: Sequence[Tensor], most: int) -> tuple[Writer, Tensor]:
        """A writer for `most` steps that has taken the first, and the languages that it named."""
        writer, heads = self._writer(memory, most), self._heads[0]
        start = torch.full((len(memory[0]) // heads,), self._start, device=self._device)
        return writer, writer.write(self._languages, start).token

    def _writer(self, memory: Sequence[Tensor], most: int) -> Writer:
        if self._device == "cpu":
            return GrowingWriter(self._step, memory, self._heads[0])
        return ReplayingWriter(cast(WhisperStep, self._step), memory, self._heads[0], most)

    def most_tokens(self, samples: int) -> int:
        return math.ceil(TOKENS_A_SECOND * samples / MODEL_RATE)

    def all_ended(self, tokens: list[Tensor], open_rows: list[int]) -> bool:
        """Waits for the device. Rows that have ended are taken off `open_rows`."""
        written = torch.stack(tokens, 1).tolist()
        while open_rows and self.length(written[open_rows[-1]]) < len(tokens):
            open_rows.pop()
        return not open_rows

    def length(self, tokens: list[int]) -> int:
        return length_before_loop(
            tokens[: tokens.index(self._end)] if self._end in tokens else tokens
        )

    def spectrogram(self, samples: Tensor) -> Tensor:
        spectra = torch.stft(samples, FRAME, HOP, window=self._window, return_complex=True)
        power = spectra.real.square() + spectra.imag.square()
        bels = (self._filters @ power[..., :-1]).clamp(min=1e-10).log10()
        return torch.maximum(bels, bels.amax((1, 2), keepdim=True) - 8) / 4 + 1

    def _allow(self, tokens: Sequence[int]) -> Tensor:
        mask = torch.full((self._config["vocab_size"],), -torch.inf)
        mask[tokens] = 0
        return mask.to(self._device)

    def _example(self) -> tuple[Tensor, ...]:
        (heads, width), layers = self._heads, self._config["decoder_layers"]
        memory = [(heads, width, 50), (heads, 50, width)] * layers
        cache = [(1, heads, 2, width)] * 2 * layers
        return torch.tensor([self._start]), self._text, *map(torch.zeros, memory + cache)


def padded(samples: Tensor) -> Tensor:
    """Whisper was trained on 30 s, and silence costs as much as speech. A little is enough for
    it to find the end. The length depends on the sound's own alone, never on its batch."""
    samples = functional.pad(samples, (LEAD * STATE, 0))
    seconds = max(SHORTEST, len(samples) / MODEL_RATE + PADDING)
    seconds = min(LONGEST, GRAIN * math.ceil(seconds / GRAIN))
    return functional.pad(samples, (0, seconds * MODEL_RATE - len(samples)))


def length_before_loop(tokens: Sequence[int]) -> int:
    """How many tokens there are up to the end of the first round of the first loop to show.

    Tokens after that don't change the answer, so it doesn't matter how late decoding is stopped.
    """
    text, length = "".join(map(chr, tokens)), len(tokens)
    end = length
    while loop := _LOOP.search(text, 0, end):
        length, end = loop.end(loop.lastindex or 0), loop.end() - 1
    return length
