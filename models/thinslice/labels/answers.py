"""A table of any layout as single answers: one rater's, to one question, about one video."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from thinslice.labels.columns import TEXTS, Plan
from thinslice.labels.grid import Row
from thinslice.labels.headings import key
from thinslice.labels.mapping import EACH_ROW
from thinslice.labels.measures import Column
from thinslice.labels.problems import LabelError, LabelProblem, quote

MAX_PROBLEMS = 10_000
# Headings and cells with which rating tools mark a response that shouldn't count.
DISCARDED = {
    "assignmentstatus": {"rejected"},
    "status": {"rejected", "returned", "timedout", "surveypreview", "surveytest", "spam"},
    "distributionchannel": {"preview", "test"},
    "wascancelled": {"true"},
}
# Without one of these, a status is more likely the clip's or its subject's.
TOOL_MARKS = {"assignmentstatus", "responseid", "submissionid", "prolificpid", "wascancelled"}
QUALTRICS_DISCARDED = {"1", "2", "8", "9", "12", "17"}  # its previews, tests and spam, as codes
TOO_LONG = (
    "This row has more cells than the header. Put quotation marks around any cell "
    "that holds the delimiter, such as a decimal comma."
)


class Answer(NamedTuple):
    row: int
    column: Column
    question: Column  # the same column, or a long table's trait name
    video: str | None  # None in a row that is already refused
    rater: str
    cell: str


@dataclass
class Answers:
    """Gathers a plan's rows. With `strict` off, a row with no video is a stray, not a problem."""

    plan: Plan
    strict: bool
    problems: list[LabelProblem]
    answers: list[Answer] = field(default_factory=list)
    texts: dict[str, dict[str, str]] = field(default_factory=dict)  # by video, then role
    strays: dict[str, None] = field(default_factory=dict)
    discarded: list[int] = field(default_factory=list)
    seen: dict[tuple[str, str, str], int] = field(default_factory=dict)

    def gather(self) -> None:
        plan, rated = self.plan, self.plan.rated
        marks = self._marks()
        by_video = defaultdict(list)
        for column in rated:
            by_video[column.video].append(column)
        for row in plan.grid.rows:
            if len(self.problems) >= MAX_PROBLEMS:
                raise LabelError.listing(self.problems)
            if any(key(row[index]) in cells for index, cells in marks):
                self.discarded.append(row.number)
            elif "video" not in plan.roles:
                for video, columns in by_video.items():
                    self._add(row, video, columns)
            elif (name := plan.text(row, "video")) or any(row[column.index] for column in rated):
                found = plan.names.find(name) if name else []
                if not found and not self.strict:
                    self.strays[name or f"(row {row.number})"] = None
                    continue
                if len(found) != 1:
                    self._report(row, "video", _match_fault(name, found))
                self._add(row, found[0] if len(found) == 1 else None, rated)

    def _marks(self) -> list[tuple[int, set[str]]]:
        keys = {key(part): c.index for c in self.plan.columns for part in c.parts}
        if not keys.keys() & TOOL_MARKS:
            return []
        marks = [(keys[name], cells) for name, cells in DISCARDED.items() if name in keys]
        if "responsetype" in keys:
            marks.append((keys["responsetype"], QUALTRICS_DISCARDED))
        return marks

    def _add(self, row: Row, video: str | None, columns: list[Column]) -> None:
        plan = self.plan
        if video is not None:
            self._add_texts(row, video)
        if any(row.cells[len(plan.columns) :]):
            self._report(row, None, TOO_LONG)
            return
        name = plan.text(row, "trait")
        question = plan.trait_names.get(name)
        if "trait" in plan.roles and not (question and question.meaning):
            if not name and any(row[column.index] for column in columns):
                self._report(row, "trait", "This row has a rating but names no trait.")
            return
        rater = plan.text(row, "rater")
        # Where the headings name the videos and the traits, a row is one rater's response.
        if plan.mapping.each_row or not (rater or question or "video" in plan.roles):
            rater = f"row {row.number}"
        earlier = None
        for column in columns:
            if column.index < len(row.cells) and row.cells[column.index] is None:
                continue
            asked = question or column
            who = " ".join(filter(None, (rater, column.rater or asked.rater)))
            cell = row[column.index]
            self.answers.append(Answer(row.number, column, asked, video, who, cell))
            # A rater who gave up and began again leaves empty cells, which repeat nothing.
            if video is not None and (cell or not rater):
                place = video, who.casefold(), asked.measure
                earlier = earlier or self.seen.get(place)
                self.seen.setdefault(place, row.number)
        if earlier:
            advice = (
                f"Both are by {quote(rater)}. Keep one."
                if rater
                else "Keep one row for each video, or name the raters in a column called rater. "
                f'If each row is another rater\'s, map "{EACH_ROW}" to rater in `columns`.'
            )
            message = f"{quote(video or '')} is a duplicate of row {earlier}. {advice}"
            self._report(row, "video", message)

    def _add_texts(self, row: Row, video: str) -> None:
        texts = self.texts.setdefault(video, {})
        for role in TEXTS:
            column = self.plan.roles.get(role)
            if not column or (column.index < len(row.cells) and row.cells[column.index] is None):
                continue
            old, new = texts.get(role), row[column.index]
            if old and new and old != new and not (role == "split" and key(old) == key(new)):
                message = (
                    f"An earlier row gives {quote(video)} the {role} {quote(old)}. Give each video "
                    "one, or say in `columns` what this column is, such as rater."
                )
                self._report(row, role, message)
            texts[role] = old or new

    def _report(self, row: Row, role: str | None, message: str) -> None:
        column = self.plan.roles.get(role or "")
        self.problems.append(LabelProblem(row.number, (column and column.name) or None, message))


def _match_fault(name: str, found: list[str]) -> str:
    if not name:
        return "This row has labels but names no video."
    if not found:
        return f"There is no video named {quote(name)}. Send it, or remove the row."
    return f"{quote(name)} could be {' or '.join(map(quote, found[:5]))}. Give its whole name."
