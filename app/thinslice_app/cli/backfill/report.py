"""What the user sees: progress and notes on standard error, and a table on standard output."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import chain
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from thinslice.core.traits import TRAITS
from thinslice_app.cli.backfill.entries import Entry
from thinslice_client.models import Prediction, Trait

T = TypeVar("T")

WIDE_COLUMNS = 110
LOG_SECONDS = 10.0
ESTIMATE_SECONDS = 600.0  # the time left is judged over this long, as clips differ in length


def console(stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in text)


def failure(entry: Entry, prediction: Prediction) -> str:
    cause = prediction.error.detail if prediction.error else f"It was {prediction.status}."
    return f"{entry.name}: not scored. {cause}"


class Reporter:
    def __init__(self) -> None:
        self._console = console(stderr=True)
        self.skipped = 0

    def note(self, text: str) -> None:
        self._console.print(_one_line(text), soft_wrap=True)

    def skip(self, name: str, reason: str) -> None:
        self.skipped += 1
        self.note(f"{name}: skipped. {reason}")

    def track(self, items: Iterable[T], total: int) -> Iterator[T]:
        """A bar on a terminal. In a log, a line now and then."""
        on_terminal = self._console.is_terminal
        bar = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=self._console,
            redirect_stdout=sys.stdout.isatty(),
            speed_estimate_period=ESTIMATE_SECONDS,
            refresh_per_second=2,
            disable=not on_terminal,
        )
        task, logged = bar.add_task("Scoring", total=total), time.monotonic()
        with bar:
            for done, item in enumerate(items, 1):
                yield item
                bar.advance(task)
                left = bar.tasks[0].time_remaining
                if not on_terminal and left and time.monotonic() - logged >= LOG_SECONDS:
                    self.note(f"Scoring: {done}/{total}, about {timedelta(seconds=left)} left")
                    logged = time.monotonic()


def _cell(trait: Trait) -> str:
    return f"{trait.score:.2f} ±{max(trait.high - trait.score, trait.score - trait.low):.2f}"


def print_table(results: list[tuple[Entry, Prediction]]) -> None:
    out = console(stderr=False)
    if not out.is_terminal:
        out.width = 10_000  # so that each file stays on one line
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("File", overflow="fold")
    scored = [dict(iter(prediction.traits or ())) for _, prediction in results]
    traits = list(dict.fromkeys(chain(TRAITS, *scored)))
    for trait in traits:
        title = trait if out.width >= WIDE_COLUMNS or trait not in TRAITS else f"{trait[:5]}."
        table.add_column(Text(title[0].upper() + title[1:]), justify="right", no_wrap=True)
    notes = []
    for (entry, prediction), scores in zip(results, scored, strict=True):
        cells = [_cell(scores[trait]) if trait in scores else "-" for trait in traits]
        notes += [f"{entry.name}: {warning.message}" for warning in prediction.warnings]
        if not scores:
            notes.append(failure(entry, prediction))
        table.add_row(Text(_one_line(entry.name)), *cells)
    out.print(table)
    out.print("\nScores run from 0 to 1, each with its 90% interval.")
    for note in notes:
        out.print(_one_line(note), soft_wrap=True)
