"""The file that a backfill writes, which is also its record of what is done."""

import csv
import fcntl
import os
import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Self

from thinslice.core.errors import InputError, SetupError
from thinslice_app.cli.backfill import formats
from thinslice_app.cli.backfill.entries import key_of
from thinslice_app.cli.backfill.formats import Appendable, Csv, JsonLines, Row

FORMATS: dict[str, type[Appendable]] = {
    ".csv": Csv,
    ".jsonl": JsonLines,
    ".ndjson": JsonLines,
    ".parquet": JsonLines,  # until the end, as a Parquet file can't grow
}


def _key(row: Row) -> bytes:
    return key_of(row["path"], row["subject"], row["reference"])


class Output:
    """While a run is unfinished, `NAME.resume` lies beside the file. It locks out a second run, and
    holds the `run_id` under which a server knows this one's requests when they are repeated."""

    def __init__(self, path: Path, include: Collection[str] = ()) -> None:
        """The columns of the parts in `include` are written, and those that the file has. A row
        that lacks a part in `include` is scored again."""
        self._wanted = set(include) & set(formats.INCLUDED)
        self._parts = set(self._wanted)
        self._own_traits: dict[str, None] = {}  # in the order of their columns
        suffix = path.suffix.lower()
        if suffix not in FORMATS:
            raise InputError("invalid_option", "--out must end in .csv, .jsonl or .parquet.")
        self._parquet, self._format = suffix == ".parquet", FORMATS[suffix]()
        if self._parquet and not find_spec("pyarrow"):
            raise SetupError("parquet_missing", "Parquet needs pyarrow: pip install pyarrow.")
        self.path = path.resolve()
        self._marker, self._draft, journal = (
            self.path.with_name(f"{self.path.name}.{end}") for end in ("resume", "draft", "partial")
        )
        self._growing = journal if self._parquet else self.path
        self.files = (self.path, self._marker, self._draft, journal)
        self.paths: set[str] = set()  # of the rows that were scored
        self.models: set[str] = set()  # the ids of the models that scored them
        self.outdated = 0  # how many of those this run is to replace
        self._added: dict[bytes, str] = {}  # the ids of this run's rows that replace any others
        self._scored: set[bytes] = set()  # the keys that had scores when the run began
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack, self._explained():
            marker = stack.enter_context(self._marker.open("a+"))
            try:
                fcntl.lockf(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise InputError("out_in_use", f"Another run is writing {self.path}.") from None
            marker.seek(0)
            earlier = marker.read() if self._growing.exists() else ""
            self.run_id = earlier or secrets.token_hex(16)
            self._spent = not earlier  # whether the marker is of no use to a later run
            stack.callback(self._drop_spent_marker)
            if not earlier:
                marker.truncate(0)
                print(self.run_id, end="", file=marker, flush=True)
            for row in self._stored():
                self._parts.update(part for part in formats.INCLUDED if row[part])
                self._own_traits |= dict.fromkeys(formats.own_traits(row))
                if row["status"] == "succeeded":
                    self.paths.add(row["path"])
                    self.models.add(row["model"])
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._explained():
            self._stack.close()

    def forget(self, erased: Callable[[Iterable[Row]], set[str]]) -> None:
        """Take out the rows whose ids `erased` picks, wherever they are stored."""
        with self._explained():
            if not (ids := erased(self._stored())):
                return
            self._keep(row for row in self._stored() if row["id"] not in ids)
            if self._parquet:
                self._write_parquet()

    def begin(
        self, model: str, domain: str | None, version: int | None, wanted: set[bytes]
    ) -> set[bytes]:
        """Gives those of the `wanted` keys that lack this model's scores, or an included part.

        Their failed rows go now. Their scored rows stay until there is a new one in their place.
        With no `version`, the scores of any version of the domain will do.
        """
        with self._explained():
            newest, lacking = {}, set(wanted)
            for row in self._stored():
                if row["status"] != "succeeded":
                    continue
                if row["domain"] != domain:
                    detail = f"{self.path} holds the scores of another domain. Name a new --out."
                    raise InputError("out_mismatch", detail)
                newest[key := _key(row)] = row["id"]
                current = row["model"] == model and version in (None, row["version"])
                if current and all(row[part] for part in self._wanted):
                    lacking.discard(key)
                elif key in wanted:
                    lacking.add(key)
            self._reopen(
                row
                for row in self._stored()
                if row["id"] == newest.get(_key(row))
                or (row["status"] != "succeeded" and _key(row) not in wanted)
            )
        self._scored = set(newest)
        self.outdated = len(lacking & self._scored)
        self._spent = False
        return lacking

    def add(self, row: Row) -> None:
        """A failure never replaces scores, since their video may be gone for good.

        If the row has a trait that the file has no columns for, the file is written anew.
        """
        if row["status"] != "succeeded" and _key(row) in self._scored:
            return
        with self._explained():
            if new := [each for each in formats.own_traits(row) if each not in self._own_traits]:
                self._own_traits |= dict.fromkeys(new)
                self._reopen(self._stored())
            self._file.write(self._line(row))
            self._file.flush()
        if row["status"] == "succeeded":
            self._added[_key(row)] = row["id"]

    def finish(self) -> Counter[str]:
        """Gives how many scored rows each model has."""
        with self._explained():
            if self.outdated:
                rows = self._stored()
                self._keep(
                    row for row in rows if self._added.get(_key(row), row["id"]) == row["id"]
                )
            models = Counter(row["model"] for row in self._stored() if row["status"] == "succeeded")
            if self._parquet and self._growing.exists():
                self._write_parquet()
                self._growing.unlink()
        self._spent = True
        return models

    @property
    def _columns(self) -> list[str]:
        return formats.columns(self._parts, self._own_traits)

    def _reopen(self, rows: Iterable[Row]) -> None:
        self._keep(rows)
        self._file = self._stack.enter_context(self._growing.open("ab"))

    def _keep(self, rows: Iterable[Row]) -> None:
        with self._replacing(self._growing) as file:
            file.write(self._format.head(self._columns))
            file.writelines(map(self._line, rows))

    def _line(self, row: Row) -> bytes:
        return self._format.line({name: row.get(name) for name in self._columns})

    def _write_parquet(self) -> None:
        with self._replacing(self.path) as file:
            formats.write_parquet(self._stored(), self._columns, file)

    def _drop_spent_marker(self) -> None:
        if self._spent:
            self._marker.unlink(missing_ok=True)

    def _stored(self) -> Iterator[Row]:
        if self._growing.exists():
            return self._format.read(self._growing) if self._growing.stat().st_size else iter(())
        return formats.read_parquet(self.path) if self.path.exists() else iter(())

    @contextmanager
    def _replacing(self, path: Path) -> Iterator[IO[bytes]]:
        with self._draft.open("wb") as file:
            if self.path.exists():
                shutil.copymode(self.path, self._draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        self._draft.replace(path)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, csv.Error):
            detail = (
                f"{self.path} is not as this command wrote it, so it was left alone. "
                "Name a new --out, or delete the file."
            )
            raise InputError("out_foreign", detail) from None
        except OSError as error:
            detail = f"{self.path} can't be written: {error.strerror or error}."
            raise SetupError("out_unwritable", detail) from None
