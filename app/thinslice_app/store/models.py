"""Every base model that a worker has served, so that the API needs no model folder."""

from dataclasses import dataclass

import sqlalchemy as sa

from thinslice.core.manifest import Manifest
from thinslice_app.store.database import Connection, lock
from thinslice_app.store.schema import JSON, Document, Json, columns, metadata

table = sa.Table(
    "models",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("manifest", Document(Manifest), nullable=False),
    sa.Column("card", JSON, nullable=False),
)


@dataclass(frozen=True)
class ModelRow:
    id: str
    manifest: Manifest
    card: Json


def get(conn: Connection, model_id: str) -> ModelRow:
    query = sa.select(*columns(ModelRow, table)).filter_by(id=model_id)
    return ModelRow(*conn.execute(query).one())


def ids(conn: Connection) -> list[str]:
    return list(conn.scalars(sa.select(table.c.id).order_by(table.c.id)))


def sharing_labels(conn: Connection, model_id: str) -> list[str]:
    """The ids of the models that score on this one's scale, its own among them."""
    found = conn.execute(sa.select(table.c.id, table.c.manifest))
    label_sets = {row.id: row.manifest.label_set for row in found}
    return [key for key, label_set in label_sets.items() if label_set == label_sets.get(model_id)]


def put(conn: Connection, model: ModelRow) -> None:
    lock(conn, "models")
    conn.execute(table.delete().filter_by(id=model.id))
    conn.execute(table.insert(), vars(model))
