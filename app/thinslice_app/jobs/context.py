"""What routes and jobs work with. One is opened for each process and passed along."""

from dataclasses import dataclass

from thinslice_app.infra.folder import FILES, Workspace
from thinslice_app.infra.settings import Settings
from thinslice_app.infra.sources import Downloader
from thinslice_app.infra.storage import Storage
from thinslice_app.jobs.engine import Engine
from thinslice_app.jobs.signals import Signals
from thinslice_app.store.database import Database, database_url
from thinslice_app.store.migrate import migrate


@dataclass(frozen=True)
class Context:
    settings: Settings
    workspace: Workspace
    db: Database
    storage: Storage
    downloader: Downloader
    signals: Signals
    engine: Engine

    @classmethod
    def open(cls, settings: Settings, workspace: Workspace) -> "Context":
        db = Database(database_url(settings))
        url = settings.storage_url or str(settings.data_dir / FILES)
        storage = Storage(
            url,
            migrate(db),
            workspace.spool,
            endpoint_url=settings.storage_endpoint,
            key=settings.storage_key_id,
            secret=secret.get_secret_value() if (secret := settings.storage_secret) else None,
        )
        downloader, signals = Downloader(settings, workspace.spool), Signals(db)
        return cls(settings, workspace, db, storage, downloader, signals, Engine(db, signals))
