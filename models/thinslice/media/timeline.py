"""How a clip's length is divided, and which moments of it are looked at."""

import math
from collections.abc import Iterable, Sequence

WINDOW_SECONDS = 15.0

Span = tuple[float, float]  # a start and an end, in seconds


def windows(duration: float) -> list[Span]:
    """The start and end of equal windows, each about as long as a training clip."""
    count = max(1, round(duration / WINDOW_SECONDS))
    return [(duration * index / count, duration * (index + 1) / count) for index in range(count)]


def moments(duration: float, frames_per_window: int) -> list[float]:
    """The middles of equal parts of each window. Any encoding of a clip gives the same ones."""
    return [
        start + (end - start) * (index + 0.5) / frames_per_window
        for start, end in windows(duration)
        for index in range(frames_per_window)
    ]


def within(spans: Sequence[Span], bounds: Sequence[Span]) -> list[Span]:
    """The parts of `spans` that lie in any of `bounds`."""
    parts = [(max(a, c), min(b, d)) for a, b in spans for c, d in bounds]
    return [(start, end) for start, end in parts if start < end]


def outside(spans: Iterable[Span]) -> list[Span]:
    """All the time from 0 on that none of `spans` covers."""
    edges = [0.0, *(edge for span in merged(spans) for edge in span), math.inf]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def length(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)


def merged(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """In order, with those that are at most `gap` seconds apart made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + gap:
            start, last = joined.pop()
            end = max(end, last)
        joined.append((start, end))
    return joined
