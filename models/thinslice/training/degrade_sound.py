"""Worse copies of a recording, from which training learns what not to follow."""

from collections.abc import Callable

import numpy as np
import soxr
from scipy import fft

from thinslice.core.traits import Floats
from thinslice.media.sound import RATE

Random = np.random.Generator


def _clip(samples: Floats, random: Random) -> Floats:
    """Too much gain. It is cut off at a recorder's rate, so that its overtones don't fold back."""
    level = 10 ** (random.uniform(-10, 4) / 20)  # of the sound's mean power, where 1 is full scale
    recorded = soxr.resample(samples * level / samples.std(), RATE, 2 * RATE)
    return soxr.resample(recorded.clip(-1, 1), 2 * RATE, RATE)


def _add_noise(samples: Floats, random: Random) -> Floats:
    """Anything from a hiss to a rumble, 8 to 25 dB under the speech."""
    frequencies = fft.rfftfreq(len(samples), 1 / RATE)
    colour = np.maximum(frequencies, 100) ** -random.uniform(0, 0.8)
    noise = fft.irfft(fft.rfft(random.standard_normal(len(samples))) * colour, len(samples))
    return samples + noise * samples.std() / noise.std() * 10 ** (-random.uniform(8, 25) / 20)


def _narrow(samples: Floats, random: Random) -> Floats:
    """A telephone's band, or the wider one of a headset or a call."""
    rate, lowest = random.choice([8000, 8000, 11025, 16000]), random.uniform(80, 350)
    frequencies = fft.rfftfreq(len(samples), 1 / RATE)
    gains = frequencies**2 / np.hypot(frequencies**2, lowest**2)
    thin = fft.irfft(fft.rfft(samples) * gains, len(samples))
    return soxr.resample(soxr.resample(thin, RATE, rate), rate, RATE)


KINDS: dict[str, Callable[[Floats, Random], Floats]] = {
    "clipping": _clip,
    "noise": _add_noise,
    "narrow-band": _narrow,
}
