"""A job's calls to the model, with their deadlines, and whose fault each failure is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from thinslice.adaptation import Adaptation, Clip
from thinslice.core.errors import DecoderKilled, FileUnavailable, InputError, SetupError, Stopped
from thinslice.core.reading import Reading
from thinslice_app.infra import metrics
from thinslice_app.infra.logs import log
from thinslice_app.infra.problems import StorageUnavailableError
from thinslice_app.jobs.runner import Attempt, Postpone, worker_lost
from thinslice_app.models.child import Host, Loaded, ModelError
from thinslice_app.models.pool import ModelPool
from thinslice_app.models.process import ModelAway, ModelLost, ModelProcess, Overdue
from thinslice_app.models.scorer import Prober
from thinslice_app.store.jobs import Lane

LONGEST_SHORT_CLIP = 30.0
SUSPECT_AFTER_STARTS = 2  # a job that has gone wrong this often keeps out of short clips' way


@dataclass(frozen=True)
class Reader:
    loaded: Loaded
    pool: ModelPool
    prober: Prober

    def read(self, attempt: Attempt, key: str) -> Reading:
        """Score a stored video."""
        job, fetching = attempt.job, attempt.ctx.storage.fetch(key)
        with fetching as path, self.pool.borrow() as model, _blaming(model, attempt):
            read = self._read_short if job.lane == Lane.SHORT else self._read_any
            reading = read(model, attempt, path)
        metrics.CLIPS_READ.labels(job.kind).inc()
        for stage, took in reading.seconds.items():
            metrics.STAGE_SECONDS.labels(stage).observe(took)
        return reading

    def _read_short(self, model: ModelProcess, attempt: Attempt, path: Path) -> Reading:
        """A long video is found out before any of it is decoded, and moves to the other lane."""
        if attempt.job.starts > SUSPECT_AFTER_STARTS:
            raise Postpone(0, lane=Lane.LONG)
        limits = attempt.ctx.settings.limits
        short = replace(limits, max_seconds=min(limits.max_seconds, LONGEST_SHORT_CLIP))
        try:
            return model.call(_deadline(attempt), attempt.stop, Host.read, path, short)
        except InputError as error:
            if error.code == "too_long" and short != limits:
                raise Postpone(0, lane=Lane.LONG) from None
            raise

    def _read_any(self, model: ModelProcess, attempt: Attempt, path: Path) -> Reading:
        def heed_stop() -> None:
            if attempt.stop.is_set():
                raise Stopped

        seconds = _deadline(attempt, self.prober.check(path, heed_stop))
        return model.call(seconds, attempt.stop, Host.read, path)

    def adapt(self, attempt: Attempt, clips: Sequence[Clip], **options: Any) -> Adaptation:
        """A fit gets as long as a video that lasts one second for each of its clips."""
        seconds = _deadline(attempt, len(clips))
        with self.pool.borrow() as model, _blaming(model, attempt):
            return model.call(seconds, attempt.stop, Host.adapt, clips, options)


@contextmanager
def _blaming(model: ModelProcess, attempt: Attempt) -> Iterator[None]:
    """A failure counts against the job only if the sample clip doesn't meet it too."""
    # A process that was lost left no way to try the sample, so the job's next process does it.
    if attempt.job.starts > 1 and not model.works():
        raise Postpone(0)
    try:
        yield
    except ModelAway:
        raise Postpone(0) from None
    except FileUnavailable as error:
        raise StorageUnavailableError(error.detail) from None
    except (ModelLost, Overdue, DecoderKilled, ModelError, SetupError) as error:
        if not isinstance(error, ModelLost) and not model.works():
            raise Postpone(0) from None
        if isinstance(error, SetupError):
            log.error("A job waits for this to be mended: %s", error.detail)
            raise Postpone(5.0) from error
        if attempt.is_last and isinstance(error, DecoderKilled):
            raise InputError(error.code, error.detail) from None
        if attempt.is_last and isinstance(error, ModelLost | Overdue):
            raise worker_lost() from None
        raise


def _deadline(attempt: Attempt, clip_seconds: float = 0) -> float:
    """Each try gets longer."""
    return attempt.job.starts * attempt.ctx.settings.deadline(clip_seconds)
