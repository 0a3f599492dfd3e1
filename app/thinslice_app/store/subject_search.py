"""Finding everyone of whom anything is stored, with or without a profile."""

import sqlalchemy as sa

from thinslice_app.store import clips, predictions, profiles
from thinslice_app.store.database import Connection

COLUMNS = (profiles.subjects.c.name, predictions.table.c.subject, clips.subjects.c.subject)


def page(conn: Connection, text: str | None, after: str | None, limit: int) -> list[str]:
    """Their ids, in order. Each table gives its own first page, and the pages are merged."""
    pages = []
    for column in COLUMNS:
        query = sa.select(column.label("id")).distinct().where(column > (after or ""))
        if text:
            query = query.where(column.icontains(text, autoescape=True))
        pages.append(sa.select(query.order_by(column).limit(limit).subquery()))
    return list(conn.scalars(sa.union(*pages).order_by("id").limit(limit)))


def counts(conn: Connection, ids: list[str]) -> list[dict[str, int]]:
    """How many profiles, predictions and clips in domains each of them has, in that order."""
    queries = (sa.select(c, sa.func.count()).where(c.in_(ids)).group_by(c) for c in COLUMNS)
    return [{row[0]: row[1] for row in conn.execute(query)} for query in queries]
