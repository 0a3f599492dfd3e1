"""A table's rows as ratings and comparisons, with what they say about each video."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean

from thinslice.core.ratings import Comparison, Rating
from thinslice.core.subjects import subject_id
from thinslice.labels.columns import TEXTS, TableColumns
from thinslice.labels.grid import Column
from thinslice.labels.headings import key, role_of
from thinslice.labels.instruments import ITEMS, trait_of
from thinslice.labels.mapping import EACH_ROW
from thinslice.labels.names import folder_of
from thinslice.labels.problems import MAX_PROBLEMS, Answer, LabelProblem, ProblemCode, ask, quote
from thinslice.labels.scoring import Scoring
from thinslice.labels.values import OutsideScale

TOO_LONG = (
    "This row has more cells than the header. Put quotation marks around any cell "
    "that holds the delimiter, such as a decimal comma."
)


@dataclass
class VideoRows:
    """What the rows about one video have."""

    indices: list[int] = field(default_factory=list)
    traits: set[str] = field(default_factory=set)  # those that have a cell, even an empty one
    texts: dict[str, str] = field(default_factory=dict)  # by role


class RowReader:
    """With `strict` off, a row with no video is a stray, and not a problem."""

    def __init__(self, table: TableColumns, scoring: Scoring, *, strict: bool) -> None:
        self.table, self.scoring, self.strict = table, scoring, strict
        self.videos: dict[str, VideoRows] = defaultdict(VideoRows)
        self.comparisons: list[Comparison] = []
        self.strays: dict[str, None] = {}
        self.problems: list[LabelProblem] = []
        self._labels: dict[tuple[str, str, str], list[float]] = defaultdict(list)
        self._first_rows: dict[tuple[str, str, str | None], int] = {}
        self._outside: set[str] = set()  # cells
        self._folders: dict[str, str] = {}
        self._find, self._folder_of = cache(table.names.find), cache(folder_of)

    @property
    def ratings(self) -> list[Rating]:
        """One for each video, trait and rater. A questionnaire's items are averaged into it."""
        return [Rating(v, trait, fmean(each), r) for (v, trait, r), each in self._labels.items()]

    def read(self) -> None:
        table, rated = self.table, self.table.rated
        columns_of = defaultdict(list)
        for column in rated:
            for index in column.cells:
                columns_of[index].append(column)
        for index in table.grid.rows:
            if len(self.problems) >= MAX_PROBLEMS:
                break
            if index in table.grid.too_long:
                self._report("invalid_value", index, None, TOO_LONG)
            groups: dict[Column | str, list[Column]] = {c: [] for c in table.roles["video"]}
            for column in columns_of[index]:
                groups.setdefault(column.video or "", []).append(column)
            for source, columns in groups.items():
                name = source if isinstance(source, str) else source[index]
                # A tool's log has rows for instructions and the like, which name no video.
                is_named = name and (columns or not rated or self._find(name))
                if table.compares:
                    self._compare(index, columns)
                elif is_named or any(column[index] for column in columns):
                    self._rate(index, name, columns)
        for place, each in enumerate(self.problems):
            if each.code == "outside_scale":  # the answers to the first serve for all
                answers = self.scoring.remedies(self._outside)
                self.problems[place] = ask(
                    each.code, each.column, each.message, *answers, row=each.row
                )
                break

    def _rate(self, index: int, name: str, columns: list[Column]) -> None:
        table, number = self.table, self.table.grid.rows[index]
        if (video := self._video(index, name, table.only("video"))) is None:
            return
        self._add_texts(index, video)
        self.videos[video].traits.update(trait_of(column.measure or "") for column in columns)
        rater, earlier = self._cell("rater", index), None
        # Where a row rates several videos on several traits, it is one rater's response.
        if table.mapping.each_row or not (rater or table.unstacked or table.only("video")):
            rater = f"row {number if table.grid.header_rows else index + 1}"
        for column in (c for c in columns if c[index] and index not in table.grid.too_long):
            who = " ".join(filter(None, (rater, column.rater)))
            first = self._first_rows.setdefault((video, who.casefold(), column.measure), index)
            earlier = earlier if first == index else table.grid.rows[first]
            try:
                if not math.isnan(label := self.scoring.label(column, index)):
                    self._labels[video, trait_of(column.measure or ""), who].append(label)
            except OutsideScale as error:
                self._outside.add(column[index])
                message = f"{error} Correct it, or give `scale`."
                self._report("outside_scale", index, column, message)
            except ValueError as error:
                self._report("invalid_value", index, column, str(error))
        if earlier:
            advice = f"Both are by {quote(rater)}" if rater else "No column names the raters"
            message = f"{quote(video)} is a duplicate of row {earlier}. {advice}. Keep one."
            answers = [] if rater else [Answer("Each row is another rater's", {EACH_ROW: "rater"})]
            self._report("duplicate", index, table.only("video"), message, *answers)

    def _compare(self, index: int, columns: list[Column]) -> None:
        sides = (self.table.roles[role][0] for role in ("left", "right"))
        left, right = (self._video(index, side[index], side) for side in sides)
        for column in columns:
            if left is None or right is None:
                return
            cell, trait = column[index], column.measure or ""
            named = [video for video in self._find(cell) if video in (left, right)]
            # Under a trait's own heading, an empty cell may as well be a pair that nobody judged.
            is_winner = column in self.table.unstacked or role_of(*column.parts) == "winner"
            choices = {"left": left, "right": right, "tie": None}
            if is_winner:
                choices[""] = None
            if left == right or trait in ITEMS:
                message = "A comparison needs two different videos and a trait."
                self._report("invalid_value", index, column, message)
            elif len(named) != 1 and cell.lower() not in choices:
                message = f"{quote(cell)} is neither of the row's videos. For a tie, write `tie`."
                self._report("invalid_value", index, column, message)
            else:
                winner = named[0] if named else choices[cell.lower()]
                if winner and column.reversed:
                    winner = right if winner == left else left
                rater = self._cell("rater", index)
                self.comparisons.append(Comparison(left, right, trait, winner, rater))
            for video in (left, right):
                self.videos.setdefault(video, VideoRows())

    def _video(self, index: int, name: str, column: Column | None) -> str | None:
        """The one video that a name means. Anything else is reported."""
        found, folder = self._find(name) if name else [], self._folder_of(name)
        if len(found) == 1 and (not folder or self._folders.setdefault(found[0], folder) == folder):
            return found[0]
        if len(found) == 1:
            message = f"Rows name {quote(found[0])} in two folders. Give each video its own name."
        elif found:
            message = f"{quote(name)} could be {' or '.join(map(quote, found[:5]))}. Say which."
        elif not self.strict:
            self.strays[name or f"(row {self.table.grid.rows[index]})"] = None
            return None
        elif name:
            message = f"There is no video named {quote(name)}. Send it, or remove its ratings."
        else:
            message = "This row has labels but names no video."
        self._report("unknown_video", index, column, message)
        return None

    def _add_texts(self, index: int, video: str) -> None:
        self.videos[video].indices.append(index)
        texts = self.videos[video].texts
        for role in TEXTS:
            if not (column := self.table.only(role)) or index not in column.cells:
                continue
            old, new = texts.get(role), column[index]
            try:
                new = subject_id(new) if new and role == "subject" else new
            except ValueError as error:
                self._report("invalid_value", index, column, f"This subject can't be used: {error}")
            if old and new and old != new and not (role == "split" and key(old) == key(new)):
                message = f"An earlier row gives {quote(video)} the {role} {quote(old)}. Give one."
                answer = Answer(f"It is not the {role}", {column.name: "ignore"})
                self._report("duplicate", index, column, message, answer)
            texts[role] = old or new

    def _cell(self, role: str, index: int) -> str:
        return column[index] if (column := self.table.only(role)) else ""

    def _report(
        self, code: ProblemCode, index: int, column: Column | None, text: str, *answers: Answer
    ) -> None:
        row = self.table.grid.rows[index]
        self.problems.append(ask(code, column.name if column else None, text, *answers, row=row))
