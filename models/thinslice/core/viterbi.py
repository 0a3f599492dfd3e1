"""The likeliest sequence of states in a hidden Markov model."""

import numpy as np
from numpy.typing import NDArray

from thinslice.core.traits import Floats


def viterbi(evidence: Floats, costs: Floats) -> NDArray[np.intp]:
    """The state of each step on the path that gains most. `evidence` is steps x states. `costs`
    is states x states, from and to, or one such matrix for each step."""
    count, states = evidence.shape
    scores, earlier = np.zeros(states), []
    for gains, cost in zip(evidence, np.broadcast_to(costs, (count, states, states)), strict=True):
        ways = scores[:, None] - cost
        earlier.append(ways.argmax(0))
        scores = ways.max(0) + gains
    path = [scores.argmax()]
    for choices in earlier[:0:-1]:
        path.append(choices[path[-1]])
    return np.array(path[::-1])
