"""Whether an upload or a download keeps up the least rate."""

import math
import time

from thinslice_app.infra.settings import Settings

SLACK_SECONDS = 2.0


class TransferPace:
    """Each byte buys time at the least rate, and no more than the stall time can be saved up."""

    def __init__(self, settings: Settings) -> None:
        self._rate, self._most = settings.min_upload_rate, settings.stall_seconds
        self.deadline = time.monotonic() + self._most

    def received(self, size: int) -> None:
        self.extend(size / self._rate)

    def extend(self, seconds: float) -> None:
        self.deadline = min(self.deadline + seconds, time.monotonic() + self._most)

    def complete(self) -> None:
        self.deadline = math.inf

    @property
    def behind(self) -> bool:
        """An upload that is behind holds no place in the queue."""
        return self.deadline - time.monotonic() < self._most - SLACK_SECONDS
