"""Who speaks when, and on which sound track, from how their mouths move with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats
from thinslice.faces.lips import FEWEST_STEPS, LipModel, band_powers, is_seen
from thinslice.faces.mouths import STEP, steps
from thinslice.media.sound import Sound
from thinslice.media.timeline import Span

# All of these are natural logs of odds.
UNSEEN = -0.06  # for each step of speech by someone who is out of the picture
ALONE = 0.08  # for each step of speech by the only one in the picture, when choosing among people
CHANGE, HANDOVER, CUT = 7.0, 4.5, 2.0  # a change of speaker costs the first, less the others
SURE = 5.0  # by how much the speaker must beat every other account of the clip

HANDOVER_STEPS = 25
AROUND_SPEECH = 0.3  # seconds; a mouth opens before the sound comes
LONGEST_PAUSE = 2.0  # seconds that still count towards how long someone speaks
SHORTEST_SPEECH = 1.0  # seconds that make someone a second speaker
SAME_FOOTAGE = 0.7  # the correlation of two mouths that are copies of one


@dataclass(frozen=True)
class Finding:
    person: int
    track: int
    sure: bool
    turns: tuple[Span, ...] | None  # the person's, if others speak too


def who_speaks(
    mouths: Sequence[Floats], sounds: Sequence[Sound], duration: float, model: LipModel
) -> Finding | None:
    """None if nobody who is seen makes any of the sounds. Of copies, the first is chosen."""
    people = _distinct(mouths, model)
    if not people:
        return None
    seen = np.stack([is_seen(mouths[person]) for person in people])
    costs, times = _change_costs(seen), steps(duration)
    accounts = []
    for sound in sounds:
        spans = sound.speech
        powers = band_powers(sound.samples, len(times))
        evidence = np.stack([model.evidence(mouths[person], powers) for person in people])
        # Counted from the account in which nobody who is seen speaks.
        evidence = (evidence - UNSEEN) * seen * _during(times, spans, AROUND_SPEECH)
        accounts.append((_best_path(evidence, costs)[0], evidence, spans))
    track = int(np.argmax([account[0] for account in accounts]))
    score, evidence, spans = accounts.pop(track)
    if score <= 0:
        return None
    alone = seen & (seen.sum(0) == 1) & _during(times, spans, AROUND_SPEECH)
    path = _best_path(evidence + ALONE * alone, costs)[1]
    chosen = int(np.bincount(path[_during(times, spans, LONGEST_PAUSE / 2)]).argmax())
    evidence[chosen] = 0
    rival = max([_best_path(evidence, costs)[0], *(account[0] for account in accounts)])
    turns = None
    if STEP * np.sum(path[_during(times, spans, 0)] != chosen) >= SHORTEST_SPEECH:
        edges = np.flatnonzero(np.diff(path == chosen, prepend=False, append=False)) * STEP
        edges[edges > duration - STEP / 2] = np.inf  # the sound may outlast the picture
        turns = tuple((start, end) for start, end in edges.reshape(-1, 2).tolist())
    return Finding(people[chosen], track, score - rival >= SURE, turns)


def _distinct(mouths: Sequence[Floats], model: LipModel) -> list[int]:
    """Those that are seen for long enough, without mirror images and other copies."""
    kept: dict[int, Floats] = {}
    for person, mouth in enumerate(mouths):
        if is_seen(mouth).sum() >= FEWEST_STEPS:
            moves = model.movements(mouth).ravel()
            if not any(moves @ other > SAME_FOOTAGE * (moves @ moves) for other in kept.values()):
                kept[person] = moves
    return list(kept)


def _during(times: Floats, spans: Sequence[Span], margin: float) -> NDArray[np.bool_]:
    inside = np.zeros(len(times), bool)
    for start, end in spans:
        inside |= (start - margin <= times) & (times <= end + margin)
    return inside


def _change_costs(seen: NDArray[np.bool_]) -> Floats:
    """By step, from whom and to whom. A change is likely where one gives way to the other in the
    picture, and likeliest at the cut itself."""
    people, count = seen.shape
    sums = np.pad(seen, ((0, 0), (1, 0))).cumsum(1).T
    now = np.arange(count)
    early, late = (now - HANDOVER_STEPS).clip(0), (now + HANDOVER_STEPS).clip(0, count)
    before = (sums[now] - sums[early]) / (now - early).clip(1)[:, None]
    arrives = (sums[late] - sums[now]) / (late - now)[:, None] - before
    handover = np.minimum(-arrives[:, :, None], arrives[:, None, :]).clip(0)
    edge = np.diff(seen.T.astype(int), axis=0, prepend=0)
    cut = ((edge[:, :, None] < 0) | (edge[:, None, :] > 0)) & (handover > 0.3)
    return (CHANGE - HANDOVER * np.sqrt(handover) - CUT * cut) * (1 - np.eye(people))


def _best_path(evidence: Floats, costs: Floats) -> tuple[float, NDArray[np.intp]]:
    """The likeliest speaker of each step by Viterbi's algorithm, and the score of that account."""
    scores, earlier = np.zeros(len(evidence)), []
    for gains, cost in zip(evidence.T, costs, strict=True):
        options = scores[:, None] - cost
        earlier.append(options.argmax(0))
        scores = options.max(0) + gains
    path = [scores.argmax()]
    for choices in earlier[:0:-1]:
        path.append(choices[path[-1]])
    return float(scores.max()), np.array(path[::-1])
