"""The recommender's own copy of the profiles, in a vector index that follows the change feed."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import apsw  # Python's own sqlite3 module is often built without support for extensions
import sqlite_vec

from thinslice_client import ApiError, Client, CursorExpired
from thinslice_client.models import Change, Subject

TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")
# Vectors of different models or versions can't be compared, so the index keeps them apart.
SCHEMA = """
    PRAGMA secure_delete = ON;  -- or an erased person would stay in the file's free pages
    CREATE TABLE IF NOT EXISTS people
        (id INTEGER PRIMARY KEY, uid TEXT UNIQUE, subject TEXT UNIQUE);
    CREATE VIRTUAL TABLE IF NOT EXISTS vectors
        USING vec0(model TEXT PARTITION KEY, vector FLOAT[5]);
    CREATE TABLE IF NOT EXISTS place (cursor TEXT, domain TEXT);
"""


class Mirror:
    """Holds the vectors of one domain, or of the base model."""

    def __init__(self, path: Path, client: Client, domain: str | None = None) -> None:
        self._client, self._domain = client, domain
        self._db = apsw.Connection(str(path))
        self._db.enable_load_extension(True)
        self._db.load_extension(sqlite_vec.loadable_path())
        self._db.execute(SCHEMA).fetchall()

    def sync(self) -> None:
        """Catch up. Each page is saved with its cursor, so a crash loses and repeats nothing."""
        has_more = True
        try:
            while has_more:
                with self._db:
                    cursor, has_more = self._advance()
                    self._db.execute("DELETE FROM place")
                    self._db.execute("INSERT INTO place VALUES (?, ?)", (cursor, self._domain))
        except ApiError as error:
            # Without its domain, or a version of it, the copy can't follow erasures. So it goes.
            if error.code in ("unknown_domain", "domain_not_ready"):
                self._clear()
            raise

    def _advance(self) -> tuple[str, bool]:
        saved = self._db.execute("SELECT cursor FROM place WHERE domain IS ?", (self._domain,)).get
        if saved is None:
            return self._reload(), True
        try:
            page = self._client.get_changes(saved)
        except CursorExpired:
            return self._reload(), True
        if any(map(self._moves_everyone, page.items)):
            return self._reload(), True
        for change in page.items:
            if change.type == "subject.erased":
                self._delete(uid=change.uid)
        updated = {change.subject for change in page.items if change.subject}
        found = self._client.look_up(updated, domain=self._domain)
        for subject in found.missing:
            self._delete(subject=subject)
        self._save(found.items)
        return page.next_cursor, page.has_more

    def _moves_everyone(self, change: Change) -> bool:
        of_this_domain = change.type.startswith("domain.") and change.domain == self._domain
        return of_this_domain or change.type == "model.activated"

    def _reload(self) -> str:
        """The cursor is taken first, so whatever changes during the export is in the feed."""
        cursor = self._client.get_changes("latest").next_cursor
        self._clear()
        self._save(self._client.subjects(domain=self._domain, export=True))
        return cursor

    def _clear(self) -> None:
        self._db.execute("DELETE FROM place; DELETE FROM people; DELETE FROM vectors")

    def _delete(self, uid: str | None = None, subject: str | None = None) -> None:
        statement = "DELETE FROM people WHERE uid = ? OR subject = ? RETURNING id"
        ids = self._db.execute(statement, (uid, subject)).fetchall()
        self._db.executemany("DELETE FROM vectors WHERE rowid = ?", ids)

    def _save(self, subjects: Iterable[Subject]) -> None:
        for each in subjects:
            self._delete(each.uid, each.id)
            self._db.execute("INSERT INTO people (uid, subject) VALUES (?, ?)", (each.uid, each.id))
            model = f"{each.model.id} {each.model.domain} {each.model.version}"
            row = self._db.last_insert_rowid(), model, json.dumps(each.vector)
            self._db.execute("INSERT INTO vectors (rowid, model, vector) VALUES (?, ?, ?)", row)

    def vectors(self) -> dict[str, dict[str, float]]:
        query = "SELECT subject, vec_to_json(vector) FROM people JOIN vectors ON vectors.rowid = id"
        return {
            subject: dict(zip(TRAITS, json.loads(vector), strict=True))
            for subject, vector in self._db.execute(query)
        }

    def neighbours(self, subject: str, count: int) -> Sequence[str]:
        """The people whose vectors are nearest, among those of the same model and version."""
        own = (
            "SELECT model, vector FROM people JOIN vectors ON vectors.rowid = id WHERE subject = ?"
        )
        if (found := self._db.execute(own, (subject,)).get) is None:
            return []
        nearest = """
            WITH near AS MATERIALIZED (
                SELECT rowid, distance FROM vectors WHERE model = ? AND vector MATCH ? AND k = ?
            )
            SELECT subject FROM near JOIN people ON id = near.rowid ORDER BY distance
        """
        names = [name for (name,) in self._db.execute(nearest, (*found, count + 1))]
        return [name for name in names if name != subject][:count]

    def close(self) -> None:
        self._db.close()
