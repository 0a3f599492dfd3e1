"""What is wrong with a label table, and where."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from thinslice.core.errors import InputError

if TYPE_CHECKING:
    from thinslice.labels.layout import TableLayout

IN_DETAIL = 20


@dataclass(frozen=True)
class Answer:
    """One answer to a question. Send the table again with these added to `columns` and `scale`."""

    text: str
    columns: dict[str, str] = field(default_factory=dict)
    scale: str | None = None


@dataclass(frozen=True)
class LabelProblem:
    row: int | None  # as a spreadsheet numbers them; in JSON, the entry, counted from one
    column: str | None  # its heading, as written
    message: str
    code: str = "unreadable"
    answers: tuple[Answer, ...] = ()

    def __str__(self) -> str:
        row = [f"row {self.row}"] if self.row else []
        column = [f"column {quote(self.column)}"] if self.column else []
        place = ", ".join(row + column)
        return f"{place[0].upper()}{place[1:]}: {self.message}" if place else self.message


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
        return cls("invalid_labels", "\n".join(lines), problems)


def unreadable(cause: str) -> LabelError:
    return LabelError("invalid_labels", f"The label table can't be read: {cause}")


def refusal(row: int | None, message: str) -> LabelError:
    return LabelError.listing([LabelProblem(row, None, message)])


def too_large(cause: str) -> LabelError:
    return LabelError(
        "labels_too_large",
        f"The label table is too large: {cause}. Keep only the rows and columns that hold labels.",
    )


def quote(text: str) -> str:
    """A user's text, short and printable enough for a message."""
    return repr(text if len(text) <= 80 else text[:77] + "...")
