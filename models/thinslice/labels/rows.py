"""A table of any layout as single responses: one rater's, to one question, about one video."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from thinslice.core.ratings import Comparison
from thinslice.core.subjects import subject_id
from thinslice.labels.grid import Column
from thinslice.labels.headings import key
from thinslice.labels.instruments import ITEMS
from thinslice.labels.mapping import EACH_ROW
from thinslice.labels.names import folder_of
from thinslice.labels.problems import (
    MAX_PROBLEMS,
    Answer,
    LabelError,
    ProblemCode,
    ask,
    listed,
    quote,
)
from thinslice.labels.roles import TEXTS, Reading

TOO_LONG = (
    "This row has more cells than the header. Put quotation marks around any cell "
    "that holds the delimiter, such as a decimal comma."
)


class Response(NamedTuple):
    row: int
    column: Column
    question: Column  # the same column, or a long table's trait name
    video: str | None  # None in a row that is already refused
    rater: str
    cell: str


@dataclass
class Rows:
    """What a table's rows say. With `strict` off, a row with no video is a stray, not a problem."""

    reading: Reading
    strict: bool
    responses: list[Response] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    texts: dict[str, dict[str, str]] = field(default_factory=dict)  # by video, then role
    indices: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # by video
    strays: dict[str, None] = field(default_factory=dict)
    skipped: list[int] = field(default_factory=list)
    skipped_videos: set[str] = field(default_factory=set)
    _first_rows: dict[tuple[object, ...], int] = field(default_factory=dict)
    _found: dict[str, list[str]] = field(default_factory=dict)
    _folders: dict[str, str] = field(default_factory=dict)

    def gather(self) -> None:
        reading = self.reading
        marks = [column for column in reading.grid.columns if column.skip]
        groups: dict[Column | str, list[Column]] = defaultdict(list)
        for column in reading.rated:
            if source := column.video or column.video_column:
                groups[source].append(column)
        if "video" in reading.roles:
            groups.setdefault(reading.roles["video"], [])
        for index, number in enumerate(reading.grid.rows):
            if len(reading.problems) >= MAX_PROBLEMS:
                raise LabelError.listing(reading.problems)
            if any(column[index] in column.skip for column in marks):
                self.skipped.append(number)
                names = (each if isinstance(each, str) else each[index] for each in groups)
                self.skipped_videos.update(*map(reading.names.find, names))
            elif "winner" in reading.roles:
                self._compare(index)
            else:
                for source, columns in groups.items():
                    self._rate(index, source, columns)

    def _rate(self, index: int, source: Column | str, columns: list[Column]) -> None:
        reading, number = self.reading, self.reading.grid.rows[index]
        name = source if isinstance(source, str) else source[index]
        question = reading.trait_names.get(reading.text("trait", index))
        unread = "trait" in reading.roles and not (question and question.measure)
        cells = [c for c in columns if c.cells[index] is not None and (c.measure or not unread)]
        if "trait" in reading.roles and name and not question and any(c[index] for c in columns):
            self._report("which_trait", index, "trait", "This row has a rating but no trait.")
        # A tool's log has rows for instructions and the like, which need not name a video.
        needed = any(c[index] for c in cells) or (name and (cells or not columns))
        if not (needed or (name and reading.names.find(name))):
            return None
        video = self._video(index, name, "video")
        if video is None and not self.strict:
            return None
        if video is not None:
            self._add_texts(index, video)
        if number in reading.grid.too_long:
            return self._report("invalid_value", index, None, TOO_LONG)
        rater = reading.text("rater", index)
        # Where a row rates several videos on several traits, it is one rater's response.
        if reading.mapping.each_row or not (rater or question or "video" in reading.roles):
            rater = f"row {number}"
        earlier = None
        for column in cells:
            asked = column if column.measure or not question else question
            who = " ".join(filter(None, (rater, column.rater or asked.rater)))
            self.responses.append(Response(number, column, asked, video, who, column[index]))
            if video is not None and column[index]:
                place = video, who.casefold(), asked.measure
                earlier = earlier or self._first_rows.get(place)
                self._first_rows.setdefault(place, number)
        if earlier:
            message = f"{quote(video or '')} is a duplicate of row {earlier}. "
            if rater:
                message += f"Both are by {quote(rater)}. Keep one."
                return self._report("duplicate", index, "video", message)
            message += "Keep one row for each video, or name the raters in a column called rater."
            answer = Answer("Each row is another rater's", {EACH_ROW: "rater"})
            self._report("duplicate", index, "video", message, answer)
        return None

    def _compare(self, index: int) -> None:
        reading = self.reading
        left, right = (self._video(index, reading.text(r, index), r) for r in ("left", "right"))
        trait = reading.trait_names.get(reading.text("trait", index))
        if reading.grid.rows[index] in reading.grid.too_long:
            return self._report("invalid_value", index, None, TOO_LONG)
        if trait is None or trait.measure in ITEMS:
            return self._report("which_trait", index, "trait", "This row names no trait.")
        if left is None or right is None or not trait.measure:
            return None
        if left == right:
            return self._report(
                "invalid_value", index, "right", "This compares a video with itself."
            )
        cell = reading.text("winner", index)
        sides = {"left": [left], "right": [right], "tie": [], "": []}
        found = [video for video in reading.names.find(cell) if video in (left, right)]
        if len(found) != 1 and cell.lower() not in sides:
            message = f"{quote(cell)} is neither of the row's videos. Leave it empty for a tie."
            return self._report("invalid_value", index, "winner", message)
        winner = next(iter(found or sides[cell.lower()]), None)
        if winner and trait.reversed:
            winner = right if winner == left else left
        rater = reading.text("rater", index)
        self.comparisons.append(Comparison(left, right, trait.measure, winner, rater))
        for video in (left, right):
            self.texts.setdefault(video, {})
        return None

    def _video(self, index: int, name: str, role: str) -> str | None:
        """The one video that a name means. Anything else is reported once for each row."""
        if name not in self._found:
            self._found[name] = self.reading.names.find(name) if name else []
            if len(self._found[name]) == 1 and (folder := folder_of(name)):
                (video,) = self._found[name]
                if (first := self._folders.setdefault(video, folder)) != folder:
                    message = (
                        f"Rows name {quote(video)} in two folders, {listed([first, folder])}, "
                        "which may be two videos. Give each video its own name."
                    )
                    self._report("unknown_video", index, role, message)
        found = self._found[name]
        if len(found) == 1:
            return found[0]
        if found:
            choices = " or ".join(map(quote, found[:5]))
            message = f"{quote(name)} could be {choices}. Give its whole name."
        elif not self.strict:
            self.strays[name or f"(row {self.reading.grid.rows[index]})"] = None
            return None
        elif name:
            message = f"There is no video named {quote(name)}. Send it, or remove its ratings."
        else:
            message = "This row has labels but names no video."
        self._report("unknown_video", index, role, message)
        return None

    def _add_texts(self, index: int, video: str) -> None:
        texts = self.texts.setdefault(video, {})
        self.indices[video].append(index)
        for role in TEXTS:
            column = self.reading.roles.get(role)
            if not column or column.cells[index] is None:
                continue
            old, new = texts.get(role), column[index]
            try:
                new = subject_id(new) if new and role == "subject" else new
            except ValueError as error:
                self._report("invalid_value", index, role, f"This subject can't be used: {error}")
            if old and new and old != new and not (role == "split" and key(old) == key(new)):
                message = f"An earlier row gives {quote(video)} the {role} {quote(old)}. Give one."
                answers = [Answer("The column names the rater", {column.name: "rater"})]
                answers = answers if role == "subject" and "rater" not in self.reading.roles else []
                answers.append(Answer(f"It is not the {role}", {column.name: "ignore"}))
                self._report("duplicate", index, role, message, *answers)
            texts[role] = old or new

    def _report(
        self, code: ProblemCode, index: int, role: str | None, message: str, *answers: Answer
    ) -> None:
        column, row = self.reading.roles.get(role or ""), self.reading.grid.rows[index]
        name = (column and column.name) or None
        self.reading.problems.append(ask(code, name, message, *answers, row=row))
