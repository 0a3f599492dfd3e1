"""Storing a version, and releasing a snapshot. The caller reconciles the domain afterwards."""

import time
from collections.abc import Collection
from typing import Any

from thinslice_app.store import domains, versions
from thinslice_app.store.database import Connection
from thinslice_app.store.domains import DomainRow
from thinslice_app.store.jobs import Reason
from thinslice_app.store.versions import VersionRow


def publish(
    conn: Connection, domain: DomainRow, snapshot_id: int, lineage: Collection[str], **content: Any
) -> int:
    """Store the next version, and give its number."""
    number = domain.last_version + 1
    version = VersionRow(
        domain.id, number, snapshot_id=snapshot_id, created_at=time.time(), **content
    )
    versions.insert(conn, version, lineage)
    newest_id = snapshot_id if version.reason == Reason.REQUESTED else domain.newest_id
    scored = [trait.name for trait in version.head.own_traits]
    traits = list(dict.fromkeys(domains.own_traits(conn, domain.name) + scored))
    domains.update(conn, domain.id, last_version=number, newest_id=newest_id, own_traits=traits)
    return number


def settle(conn: Connection, domain: DomainRow, snapshot_id: int, *, activate: bool) -> None:
    """Release a fitted snapshot if asked. With none released, edits build on it in any case."""
    if activate and not (domain.released and domain.base_id == snapshot_id):
        domains.revise(conn, domain.id, base_id=snapshot_id, released=True)
    elif not domain.released:
        domains.update(conn, domain.id, base_id=snapshot_id)
