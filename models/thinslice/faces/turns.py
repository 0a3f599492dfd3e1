"""Who speaks when: each step of a sound goes to one of the faces, or to nobody.

This is a hidden Markov model with a state for each face and one for nobody. An account of the clip
is a path through those states. It gains by lips that move with the sound and by speakers who sound
different. It pays for each speaker that it names, for each change between them, and for speech
that it gives to a face whose mouth is at rest or out of the picture.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats
from thinslice.core.viterbi import viterbi
from thinslice.faces.candidate import Candidate
from thinslice.faces.clarity import face_clarity, sound_clarity, stillness
from thinslice.faces.lips import LipModel, band_powers
from thinslice.faces.mouths import STEP
from thinslice.faces.options import FaceOptions
from thinslice.faces.voices import Voices
from thinslice.media.sound import Sound
from thinslice.media.survey import Progress
from thinslice.media.timeline import Span

Path = NDArray[np.intp]  # for each step, the index of the face that speaks, or NOBODY
NOBODY = -1
AROUND_SPEECH = 0.3  # seconds; a mouth opens before the sound comes
HANDOVER_STEPS = 25  # who is in the picture is compared over this many steps before and after
DOUBTS, DOUBTED_STEPS = 2, 32  # how many stretches are tried as another voice, and how long each is
ROUNDS = 6  # of fitting the voices to the turns, and the turns to the voices


@dataclass(frozen=True)
class Account:
    path: Path  # on the sound's clock
    score: float  # log odds, comparable between the sounds of one clip


class Hearing:
    """One sound with speech in it against all the faces of a clip, of which there is at least one.

    Its arrays are on the sound's clock, and have a row for each face and a last one for nobody.
    """

    def __init__(
        self,
        sound: Sound,
        faces: Sequence[Candidate],
        model: LipModel,
        options: FaceOptions,
        progress: Progress,
    ) -> None:
        progress()
        self.sound, self._options, self._progress = sound, options, progress
        count = len(faces[0].seen)
        self.speech = during(sound.speech, count)
        near_speech = during(sound.speech, count, AROUND_SPEECH)
        powers = band_powers(sound.samples, count)
        audible = sound_clarity(powers, near_speech, options)
        clarities = [face_clarity(face, options) for face in faces]
        self.matches = [
            model.match(face.mouth, powers, options, audible * clarity, near_speech)
            for face, clarity in zip(faces, clarities, strict=True)
        ]
        seen = np.array([*(face.seen for face in faces), np.zeros(count, bool)])
        self._lips = np.zeros((len(seen), 2, count))
        self._step_costs = np.zeros(seen.shape)  # of giving each step's speech to each face
        for index, (face, match) in enumerate(zip(faces, self.matches, strict=True)):
            shift = round(match.delay / STEP)
            still = options.still_step_cost * clarities[index] * stillness(face.mouth, options)
            hidden = options.hidden_step_cost * (seen.any(0) & ~face.seen)
            self._lips[index] = _later(match.evidence, shift)
            self._step_costs[index] = self.speech * _later(still + hidden, shift)
        self._evidence = self._lips.mean(1) - self._step_costs
        self._changes = _change_costs(seen, self.speech, options)
        prominence = np.array([face.prominence for face in faces]) + 1e-9
        lesser = options.lesser_face_cost * np.log2(prominence.max() / prominence)
        self._speaker_costs = np.append(lesser, options.unseen_speaker_cost)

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
        accounts = [self._by_lips(np.full(len(self.speech), speaker)) for speaker in speakers]
        left = list(speakers)
        while len(left) > 1:
            path = self._viterbi(left, self._evidence[left], self._options.proposal_share)
            left = np.unique(path).tolist()
            if len(left) > 1:
                accounts += self._refined(path)
                left.remove(min(left, key=lambda each: self._gain(each, left, path)))
        if NOBODY in speakers:
            for path in self._doubted(max(accounts, key=lambda account: account.score).path):
                accounts += self._refined(path)
        return max(accounts, key=lambda account: account.score)

    def _doubted(self, path: Path) -> Iterator[Path]:
        """The path again, with each of its weakest stretches of a face's speech given to nobody."""
        steps = np.flatnonzero(self.speech & (path != NOBODY))
        if len(steps) <= DOUBTED_STEPS:
            return
        sums = np.convolve(self._evidence[path[steps], steps], np.ones(DOUBTED_STEPS), "valid")
        for _ in range(DOUBTS):
            if sums[first := int(sums.argmin())] >= self._options.doubt_below:
                return
            sums[max(0, first - DOUBTED_STEPS) : first + DOUBTED_STEPS] = np.inf
            doubted = path.copy()
            doubted[steps[first] : steps[first + DOUBTED_STEPS - 1] + 1] = NOBODY
            yield doubted

    @cached_property
    def _voices(self) -> Voices:
        return Voices(self.sound.samples, self.speech)

    def _refined(self, path: Path) -> list[Account]:
        """Fits voices to the turns and turns to the voices, for as long as several speak.

        The first path and the last are accounts. Only the last gains by its voices, since they
        are somewhat unlike even where the lips have misplaced the turns.
        """
        rounds = []
        for _ in range(ROUNDS):
            speakers = np.unique(path)
            spoken = STEP * np.sum(self.speech & (path == speakers[:, None]), 1)
            if len(speakers) < 2 or spoken.min() < self._options.least_speech:
                break
            rounds.append((path, likeness := self._voices.likeness(path)))
            evidence = self._evidence[speakers] + self._options.edge_voice_weight * likeness
            before, path = path, self._viterbi(speakers.tolist(), evidence, 1.0)
            if (path == before).all():
                break
        return [self._with_voices(*rounds[0], 0), self._with_voices(*rounds[-1])] if rounds else []

    def _by_lips(self, path: Path) -> Account:
        """Scored as if its changes of speaker were free."""
        speakers = np.unique(path)
        score = sum(self.support(each, path == each) for each in speakers)
        costs = self._step_costs[path, np.arange(len(path))], self._speaker_costs[speakers]
        return Account(path, float(score - sum(each.sum() for each in costs)))

    def _with_voices(self, path: Path, likeness: Floats, at_most: float = np.inf) -> Account:
        """Each speaker but the one who is heard most pays for their changes, and gains by a voice
        of their own, or loses by one that isn't."""
        options, speakers, frames = self._options, np.unique(path), self._voices.frames
        turns = path == speakers[:, None]
        if NOBODY in speakers and max(map(self.support, speakers, turns)) < options.least_support:
            return Account(path, -np.inf)
        unlike = ((likeness - options.same_voice * frames) * turns).sum(1)
        voices = (options.voice_weight * unlike).clip(-options.same_voice_cost, at_most)
        changes = np.diff(turns) @ self._changes[np.arange(1, len(path)), path[:-1], path[1:]]
        gains = np.minimum(voices - changes, options.most_voice_evidence)
        gains[(turns @ frames).argmax()] = 0
        return Account(path, self._by_lips(path).score + float(gains.sum()))

    def _gain(self, speaker: int, speakers: list[int], path: Path) -> float:
        """By how much a speaker explains their turns better than the next best one."""
        sums = self._evidence[:, path == speaker].sum(1)
        rival = max(sums[each] for each in speakers if each != speaker)
        return float(sums[speaker] - rival - self._speaker_costs[speaker])

    def _viterbi(self, speakers: list[int], evidence: Floats, cost_share: float) -> Path:
        self._progress()
        costs = cost_share * self._changes[:, speakers][:, :, speakers]
        return np.array(speakers)[viterbi(evidence.T, costs)]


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


def _later(values: Floats, steps: int) -> Floats:
    """Moved along the last axis, with zeros where nothing is known."""
    source = np.arange(values.shape[-1]) - steps
    return values.take(source, -1, mode="clip") * ((source >= 0) & (source < len(source)))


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
