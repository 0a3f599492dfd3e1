"""What this process's routes share."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from thinslice_app.infra.pace import TransferPace
from thinslice_app.jobs.context import Context
from thinslice_app.models.scorer import Prober
from thinslice_app.store.jobs import Kind
from thinslice_app.store.workers import WorkerRow
from thinslice_app.subjects.directory import Profilers


@dataclass
class ProcessState:
    ctx: Context
    prober: Prober
    loading: bool  # until this process's own worker has started
    own_worker: Callable[[], WorkerRow] | None = None
    profilers: Profilers = field(default_factory=Profilers)
    # The uploads in transit, by their key's fingerprint and the kind of job that they will start.
    arriving: dict[tuple[str, Kind], set[TransferPace]] = field(
        default_factory=lambda: defaultdict(set)
    )
