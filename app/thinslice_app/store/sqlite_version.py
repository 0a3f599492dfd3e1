"""Whether the SQLite that Python was built with is safe to keep records in."""

import sqlite3

VERSION = sqlite3.sqlite_version
FIXED = (3, 51, 3)
BACKPORTS = {(3, 50): 7, (3, 44): 6}  # the first fixed patch of each older series that has one


def warning(version: str = VERSION) -> str | None:
    """What to tell an operator whose SQLite has the WAL-reset bug."""
    major, minor, patch, *_ = map(int, version.split("."))
    if (major, minor, patch) >= FIXED or patch >= BACKPORTS.get((major, minor), patch + 1):
        return None
    return (
        f"SQLite {version} has the WAL-reset bug, which can on rare occasions corrupt a database "
        "when a write meets a checkpoint. Use a Python with SQLite 3.51.3 or later (or 3.50.7 or "
        "3.44.6), the container image, or PostgreSQL."
    )
