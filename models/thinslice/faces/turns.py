"""Who speaks when: each step of a sound goes to one of the faces, or to nobody.

This is a hidden Markov model with a state for each face and one for nobody. An account of the clip
is a path through those states. It gains by lips that move with the sound and by speakers who sound
different, and it pays for each speaker that it names and each change between them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats
from thinslice.core.viterbi import viterbi
from thinslice.faces.candidate import Candidate
from thinslice.faces.lips import FEWEST_STEPS, LipModel, Match, band_powers, is_seen
from thinslice.faces.mouths import STEP
from thinslice.faces.options import FaceOptions
from thinslice.faces.voices import Voices
from thinslice.media.sound import Sound
from thinslice.media.timeline import Span

Path = NDArray[np.intp]  # for each step, the index of the face that speaks, or NOBODY
NOBODY = -1
AROUND_SPEECH = 0.3  # seconds; a mouth opens before the sound comes
HANDOVER_STEPS = 25  # who is in the picture is compared over this many steps before and after
DOUBTS, DOUBTED_STEPS = 2, 38  # how many stretches are tried as another voice, and how long each is
ROUNDS = 4  # of fitting the voices to the turns, and the turns to the voices


@dataclass(frozen=True)
class Account:
    path: Path  # on the sound's clock
    score: float  # log odds, comparable between the sounds of one clip


class Hearing:
    """One sound against all the faces of a clip, of which there is at least one."""

    def __init__(
        self, sound: Sound, faces: Sequence[Candidate], model: LipModel, options: FaceOptions
    ) -> None:
        self.sound, self._faces, self._options = sound, faces, options
        count = len(faces[0].seen)
        self.speech = during(sound.speech, count)
        near_speech = during(sound.speech, count, AROUND_SPEECH)
        powers = band_powers(sound.samples, count)
        audible = _sound_clarity(powers, near_speech, options)
        self.matches = [
            model.match(face.mouth, powers, options, audible * clarity(face, options), near_speech)
            if is_seen(face.mouth).sum() >= FEWEST_STEPS
            else Match(np.zeros((2, count)), 0, 0.0)
            for face in faces
        ]
        # From here on everything is on the sound's clock, and has a last row for nobody.
        shifts = [round(match.delay / STEP) for match in self.matches]
        lips = [_later(match.evidence, n) for match, n in zip(self.matches, shifts, strict=True)]
        seen = np.array([*(face.seen for face in faces), np.zeros(count, bool)])
        hidden = ~seen & seen.any(0) & self.speech
        hidden[NOBODY] = False
        self._lips = np.array([*lips, np.zeros((2, count))])
        self._hidden = options.hidden_step_cost * hidden
        self._evidence = self._lips.mean(1) - self._hidden
        self._changes = _change_costs(seen, self.speech, options)
        prominence = np.array([face.prominence for face in faces]) + 1e-9
        lesser = options.lesser_face_cost * np.log2(prominence.max() / prominence)
        self._costs = np.append(lesser, options.unseen_speaker_cost)

    def support(self, face: int, steps: NDArray[np.bool_] | slice = slice(None)) -> float:
        """The log odds, by its lips alone, that a face makes the sound in those steps."""
        if face == NOBODY:
            return 0.0
        plain, faint = self._lips[face][:, steps].sum(1)
        return float(max(plain, faint - self._options.faint_lips_cost)) - self.matches[face].cost

    def best(self, speakers: Sequence[int]) -> Account:
        """The likeliest account that names only these speakers.

        The lips propose turns, too readily. The voices then move their edges, and the speaker who
        adds least is taken out, until one is left. The stretches that the best account so far
        explains worst are then each tried as an unseen speaker's.
        """
        count = len(self.speech)
        accounts = [self._scored(np.full(count, speaker)) for speaker in speakers]
        left = list(speakers)
        while len(left) > 1:
            path = self._viterbi(left, self._evidence[left], self._options.proposal_share)
            left = np.unique(path).tolist()
            if len(left) > 1:
                accounts += [self._scored(path), self._scored(self._refined(path))]
                left.remove(min(left, key=lambda each: self._gain(each, left, path)))
        if NOBODY in speakers:
            best = max(accounts, key=lambda account: account.score)
            accounts += [self._scored(self._refined(path)) for path in self._doubted(best.path)]
        return max(accounts, key=lambda account: account.score)

    def _doubted(self, path: Path) -> Iterator[Path]:
        """The path again, with each of its weakest stretches given to nobody."""
        evidence = self._evidence[path, np.arange(len(path))]
        sums = np.convolve(evidence, np.ones(min(DOUBTED_STEPS, len(path))), "valid")
        for _ in range(DOUBTS):
            if sums[first := int(sums.argmin())] >= self._options.doubt_below:
                return
            sums[max(0, first - DOUBTED_STEPS) : first + DOUBTED_STEPS] = np.inf
            doubted = path.copy()
            doubted[first : first + DOUBTED_STEPS] = NOBODY
            yield doubted

    @cached_property
    def _voices(self) -> Voices:
        return Voices(self.sound.samples, self.speech)

    def _refined(self, path: Path) -> Path:
        for _ in range(ROUNDS):
            speakers = np.unique(path).tolist()
            likeness = np.array([self._voices.likeness(path == each) for each in speakers])
            evidence = self._evidence[speakers] + self._options.voice_weight * likeness
            before, path = path, self._viterbi(speakers, evidence, 1.0)
            if (path == before).all():
                break
        return path

    def _scored(self, path: Path) -> Account:
        speakers, steps, options = np.unique(path), np.arange(len(path)), self._options
        score = sum(self.support(each, path == each) for each in speakers)
        score -= self._hidden[path, steps].sum() + self._costs[speakers].sum()
        if len(speakers) > 1:
            if (
                STEP * min(np.sum(self.speech & (path == each)) for each in speakers)
                < options.least_speech
            ):
                return Account(path, -np.inf)
            score -= self._changes[steps[1:], path[:-1], path[1:]].sum()
            frames = self._voices.frames()
            # The speaker who is heard most needs no proof of being someone else.
            for speaker in sorted(speakers, key=lambda each: frames[path == each].sum())[:-1]:
                own = path == speaker
                gains = (self._voices.likeness(own) - options.same_voice * frames)[own].sum()
                most = options.most_voice_evidence
                score += np.clip(options.voice_weight * gains, -most, most)
        return Account(path, float(score))

    def _gain(self, speaker: int, speakers: list[int], path: Path) -> float:
        """By how much a speaker explains their turns better than the next best one."""
        sums = self._evidence[:, path == speaker].sum(1)
        rival = max(sums[each] for each in speakers if each != speaker)
        return float(sums[speaker] - rival - self._costs[speaker])

    def _viterbi(self, speakers: list[int], evidence: Floats, cost_share: float) -> Path:
        costs = cost_share * self._changes[:, speakers][:, :, speakers]
        return np.array(speakers)[viterbi(evidence.T, costs)]


def clarity(face: Candidate, options: FaceOptions) -> float:
    """How well a face's lips can be read, from 0 to 1."""
    return float(np.interp(face.pixels, options.readable_pixels, (0, 1)))


def during(spans: Sequence[Span], count: int, margin: float = 0.0) -> NDArray[np.bool_]:
    """Which of `count` steps have their middle in one of the spans, or within `margin` of it."""
    times, inside = STEP * (np.arange(count) + 0.5), np.zeros(count, bool)
    for start, end in spans:
        inside[slice(*np.searchsorted(times, (start - margin, end + margin)))] = True
    return inside


def spans_of(steps: NDArray[np.bool_]) -> list[Span]:
    """The runs of true steps. One that reaches the last step never ends, since the sound may
    outlast the picture."""
    edges = np.flatnonzero(np.diff(steps, prepend=False, append=False))
    times = np.where(edges == len(steps), np.inf, edges * STEP)
    return [(start, end) for start, end in times.reshape(-1, 2).tolist()]


def _sound_clarity(powers: Floats, speech: NDArray[np.bool_], options: FaceOptions) -> float:
    if not speech.any():
        return 0.0
    decibels = 10 * np.log10(powers[np.repeat(speech, 2)] + 1e-12)
    quiet, loud = np.percentile(decibels, (10, 90), axis=0)
    return float(np.interp(np.median(loud - quiet), options.readable_decibels, (0, 1)))


def _later(values: Floats, steps: int) -> Floats:
    padded = np.pad(values, ((0, 0), (abs(steps), abs(steps))))
    return padded[:, abs(steps) - steps :][:, : values.shape[1]]


def _change_costs(
    seen: NDArray[np.bool_], speech: NDArray[np.bool_], options: FaceOptions
) -> Floats:
    """By step, from whom and to whom. A change is likelier in a pause, and where the one gives way
    to the other in the picture."""
    speakers, count = seen.shape
    sums = np.pad(seen, ((0, 0), (1, 0))).cumsum(1).T
    now = np.arange(count)
    early, late = (now - HANDOVER_STEPS).clip(0), (now + HANDOVER_STEPS).clip(0, count)
    before = (sums[now] - sums[early]) / (now - early).clip(1)[:, None]
    after = (sums[late] - sums[now]) / (late - now)[:, None]
    arrives = (after - before).astype(np.float32)
    handover = np.minimum(-arrives[:, :, None], arrives[:, None, :]).clip(0)
    costs = options.change_cost * (1 - options.pause_discount * ~speech).astype(np.float32)
    return (
        costs[:, None, None] * (1 - options.cut_discount * handover) * ~np.eye(speakers, dtype=bool)
    )
