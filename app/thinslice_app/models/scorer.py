"""What the service asks of the library, and how it loads it. Importing this loads nothing."""

from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Protocol

from thinslice.core.limits import Limits
from thinslice_app.infra.settings import Settings

if TYPE_CHECKING:
    from thinslice.core.bundle import Bundle
    from thinslice.core.reading import Reading


class Scorer(Protocol):
    """The part of `thinslice.pipeline.Pipeline` that the service uses."""

    @property
    def bundle(self) -> "Bundle": ...
    @property
    def device(self) -> str: ...
    @property
    def runtime(self) -> str: ...
    @property
    def concurrency(self) -> int: ...
    @property
    def processes(self) -> int: ...
    def read(self, path: Path, stop: Event, limits: Limits | None = None) -> "Reading": ...
    def close(self) -> None: ...


class Prober(Protocol):
    """Reads a file's packets in another process, for its length or an early refusal."""

    def check(self, path: Path, pause: Callable[[], None] = ...) -> float: ...


def load_pipeline(settings: Settings) -> Scorer:
    from thinslice.pipeline import Pipeline

    return Pipeline(
        settings.model,
        device=settings.device,
        runtime=settings.runtime,
        encoders=settings.encoders,
        limits=settings.limits,
    )


def load_prober(settings: Settings) -> Prober:
    from thinslice.media.decoders import Decoders

    return Decoders(settings.limits)
