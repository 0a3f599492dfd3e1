"""How a clip's length is divided, and which moments of it are looked at."""

WINDOW_SECONDS = 15.0


def windows(duration: float) -> list[tuple[float, float]]:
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
