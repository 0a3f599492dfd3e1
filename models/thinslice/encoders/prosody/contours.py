"""Loudness, spectral flux, timbre and pitch, every 10 ms.

They follow the GeMAPS definitions (Eyben et al. 2016). All but timbre keep to a telephone's band.
Products use `einsum`, since `@` wakes BLAS threads that then spin on the encoders' cores.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, ndimage

from thinslice.core.traits import Floats

RATE, HOP = 16000, 160
STEP = HOP / RATE
SHORT, LONG = 320, 960  # frames of 20 ms for the spectrum, and of 60 ms for pitch
TOP = 3400  # Hz; resamplers and codecs differ in what they keep between here and 4,000
LAG_RATE = RATE // 2
LAGS = np.arange(LAG_RATE // 600, LAG_RATE // 55 + 1)
PERIODIC = 0.4  # the least autocorrelation of a voiced frame
# How far a voiced frame is on the way from the quietest frames to the loudest. Music under the
# speech is periodic too, and would otherwise fill every pause.
LOUD = 0.2


@dataclass(frozen=True)
class Contours:
    loudness: Floats
    flux: Floats  # as a share of the recording's level
    cepstra: Floats  # MFCC 2 to 4
    pitch: Floats  # Hz; 0 where the frame is unvoiced


def contours(samples: Floats) -> Contours:
    """`samples` are at `RATE`, and have a power of 1."""
    window = np.hamming(SHORT).astype(np.float32)
    frequencies = fft.rfftfreq(512, 1 / RATE)
    size = np.abs(fft.rfft(_frames(samples, SHORT) * window, 512))
    filters, centres = _mel_filters(frequencies)
    bands = np.einsum("tf,bf->tb", size**2, filters) + 1e-5
    low = centres < TOP
    loudness = _smooth(np.cbrt(bands[:, low] * _equal_loudness(centres[low])).sum(1))
    quietest, loudest = np.percentile(loudness, (5, 95))
    size = size[:, frequencies <= TOP]
    # MFCC 1 to 3 of the low bands are much the same shapes as MFCC 2 to 4 of all.
    heard, orders = (low, slice(1, 4)) if _is_narrow(samples) else (slice(None), slice(2, 5))
    return Contours(
        loudness,
        np.sqrt((np.diff(size, axis=0) ** 2).mean(1) / (size**2).mean()),
        _smooth(fft.dct(np.log(bands[:, heard]), norm="ortho")[:, orders]),
        _pitch(samples, loudness >= quietest + LOUD * (loudest - quietest)),
    )


def _is_narrow(samples: Floats) -> bool:
    """Whether the sound has been through a rate of 8 kHz, or something as muffled."""
    window = np.blackman(SHORT + 1)[:-1].astype(np.float32)  # leaks less than Hamming's
    power = np.median(np.abs(fft.rfft(_frames(samples, SHORT)[::4] * window)) ** 2, axis=0)
    frequencies = fft.rfftfreq(SHORT, 1 / RATE)
    under = power[(frequencies > TOP - 1000) & (frequencies < TOP)]
    return bool(power[frequencies > 5000].mean() < 1e-4 * under.mean())


def _pitch(samples: Floats, loud: NDArray[np.bool_]) -> Floats:
    """By autocorrelation, of a spectrum flattened so that no one harmonic rules."""
    length = LONG + 2 * HOP  # so that no lag wraps round
    window = np.hanning(LONG).astype(np.float32)
    kept = slice(length * LAG_RATE // RATE // 2 + 1)
    frequencies = fft.rfftfreq(length, 1 / RATE)[kept].astype(np.float32)
    band = (1 - 1 / (1 + (frequencies / 100) ** 4)) / (1 + (frequencies / 1500) ** 4)
    size = np.abs(fft.rfft(_frames(samples, LONG)[loud] * window, length)[:, kept])
    likeness = fft.irfft(size**1.3 * band)[:, : LAGS[-1] + 2]
    taper = fft.irfft(np.abs(fft.rfft(window, length)[kept]) ** 2)[: LAGS[-1] + 2]
    # Undoing only half of the window's taper favours a period over its multiples.
    likeness /= (likeness[:, :1] + 1e-12) * np.sqrt(taper / taper[0])
    before, here, after = (likeness[:, LAGS + shift] for shift in (-1, 0, 1))
    peaks = np.where((here > before) & (here >= after), here, 0)
    usual = np.median(LAGS[peaks.argmax(1)])
    octaves = np.abs(np.log2(LAGS / usual))
    best = np.arange(len(peaks)), (peaks - 0.2 * np.maximum(octaves - 0.5, 0)).argmax(1)
    left, right = here[best] - before[best], here[best] - after[best]
    period = LAGS[best[1]] + ((left - right) / np.maximum(2 * (left + right), 1e-9)).clip(-1, 1)
    pitch = np.zeros(len(loud))
    pitch[loud] = np.where(peaks[best] > PERIODIC, LAG_RATE / period, 0)
    return ndimage.median_filter(pitch, 3)


def _frames(samples: Floats, length: int) -> Floats:
    return sliding_window_view(np.pad(samples, length // 2, "reflect"), length)[::HOP]


def _smooth(values: Floats) -> Floats:
    return ndimage.uniform_filter1d(values, 3, axis=0)


def _mel_filters(frequencies: Floats) -> tuple[Floats, Floats]:
    """26 triangles from 20 to 8,000 Hz, and their centres."""
    mels, width = np.linspace(np.log1p(20 / 700), np.log1p(8000 / 700), 28, retstep=True)
    mels = mels[1:-1]
    filters = np.maximum(0, 1 - np.abs(np.log1p(frequencies / 700) - mels[:, None]) / width)
    return filters.astype(np.float32), 700 * np.expm1(mels)


def _equal_loudness(frequencies: Floats) -> Floats:
    """The ear's sensitivity, as in perceptual linear prediction (Hermansky 1990)."""
    square = (2 * np.pi * frequencies) ** 2
    return (square + 56.8e6) * square**2 / ((square + 6.3e6) ** 2 * (square + 0.38e9))
