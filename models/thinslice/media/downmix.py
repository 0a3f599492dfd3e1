"""Any channels to one, without cancelling or diluting the voice, unless two should stay apart."""

import numpy as np

from thinslice.core.traits import Floats

# Against the loudest channel: one counts in full above the first, and not at all below the second.
LIVE_DB, DEAD_DB = -20.0, -35.0
INVERTED = -0.5  # correlation with the loudest channel
# A sound that is panned, or heard by two microphones, grows loud in both channels at once.
ONE_SOUND = 0.5  # the least correlation of their levels
LEVEL_SECONDS = 0.05  # over which each level is taken


def downmix(channels: Floats) -> Floats:
    """The mean of the channels (rows) that carry sound, with inverted ones turned back."""
    if len(channels) == 1:
        return channels[0]
    centred = channels - channels.mean(axis=1, keepdims=True)
    products = (centred @ centred.T).astype(np.float64)
    energy = np.diag(products) + 1e-20
    loudest = energy.argmax()
    weights = np.interp(10 * np.log10(energy / energy[loudest]), (DEAD_DB, LIVE_DB), (0, 1))
    weights /= weights.sum()
    signs = np.where(products[loudest] < INVERTED * np.sqrt(energy * energy[loudest]), -1, 1)
    # The first live channel keeps its sign, so that blocks agree whichever is louder in each.
    weights *= signs * signs[np.flatnonzero(weights)[0]]
    return weights.astype(np.float32) @ channels


def levels(channels: Floats, rate: int) -> Floats:
    """Each channel's loudness over time."""
    size = max(1, round(rate * LEVEL_SECONDS))
    count = channels.shape[1] // size
    return channels[:, : count * size].reshape(len(channels), count, size).std(2)


def differ(stereo: Floats) -> bool:
    """Whether two channels, given by their `levels`, each carry a sound of their own."""
    quieter, louder = np.sort(np.square(stereo).sum(1))
    if quieter <= louder * 10 ** (DEAD_DB / 10) or not np.ptp(stereo, axis=1).all():
        return False
    return bool(np.corrcoef(stereo[0], stereo[1])[0, 1] < ONE_SOUND)
