"""What is wrong with a label table, and the questions that would settle it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from thinslice.core.errors import InputError

if TYPE_CHECKING:
    from thinslice.labels.layout import TableLayout

IN_DETAIL = 20
MAX_PROBLEMS = 10_000

ProblemCode = Literal[
    "which_trait",
    "which_direction",
    "which_column",
    "which_video",
    "which_person",
    "which_rows",
    "which_scale",
    "outside_scale",
    "invalid_value",
    "unknown_video",
    "no_row",
    "duplicate",
    "unreadable",
]


@dataclass(frozen=True)
class Answer:
    """One answer to a question. Send the table again with its `columns` added, and its `scale`."""

    text: str
    columns: dict[str, str] = field(default_factory=dict)
    scale: str | None = None

    def __str__(self) -> str:
        steps = [f"give scale={self.scale}"] if self.scale else []
        if self.columns:
            steps.append(f"add {json.dumps(self.columns, ensure_ascii=False)} to `columns`")
        return f"{self.text}: {' and '.join(steps)}."


@dataclass(frozen=True)
class LabelProblem:
    """One reason for refusing a table. A question has `answers`, with the likeliest first."""

    row: int | None  # as a spreadsheet numbers them; in JSON, the entry, counted from one
    column: str | None  # its heading, as written
    message: str  # complete, with any answers spelled out
    code: ProblemCode = "unreadable"
    question: str | None = None  # the message without its answers
    answers: tuple[Answer, ...] = ()

    def __str__(self) -> str:
        row = [f"row {self.row}"] if self.row else []
        column = [f"column {quote(self.column)}"] if self.column else []
        place = ", ".join(row + column)
        return f"{place[0].upper()}{place[1:]}: {self.message}" if place else self.message


def ask(
    code: ProblemCode, column: str | None, text: str, *answers: Answer, row: int | None = None
) -> LabelProblem:
    message = " ".join([text, *map(str, answers)])
    return LabelProblem(row, column or None, message, code, text if answers else None, answers)


class LabelError(InputError):
    """`problems` lists every fault. `detail` spells out the first few.

    `layout` says how far the table was understood, wherever its header was found.
    """

    layout: "TableLayout | None" = None

    def __init__(self, code: str, detail: str, problems: Sequence[LabelProblem] = ()) -> None:
        super().__init__(code, detail)
        self.problems = tuple(problems) or (LabelProblem(None, None, detail),)

    @classmethod
    def listing(cls, problems: Sequence[LabelProblem]) -> "LabelError":
        count = "a problem" if len(problems) == 1 else f"{len(problems)} problems"
        lines = [f"The label table has {count}.", *map(str, problems[:IN_DETAIL])]
        if len(problems) > IN_DETAIL:
            lines.append(f"And {len(problems) - IN_DETAIL} more.")
        return cls("invalid_labels", "\n".join(lines), problems[:MAX_PROBLEMS])


def unreadable(cause: str) -> LabelError:
    return LabelError("invalid_labels", f"The label table can't be read: {cause}")


def too_large(cause: str) -> LabelError:
    return LabelError(
        "labels_too_large",
        f"The label table is too large: {cause}. Keep only the rows and columns that hold labels.",
    )


def quote(text: str) -> str:
    """A user's text, short and printable enough for a message."""
    return repr(text if len(text) <= 80 else text[:77] + "...")


def listed(items: Iterable[str | int], most: int = 10) -> str:
    quoted = [quote(item) if isinstance(item, str) else str(item) for item in items]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
