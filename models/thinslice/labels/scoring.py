"""Which scale each column is on, and so what label each of its cells gives."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache

from thinslice.labels.columns import TableColumns
from thinslice.labels.grid import Column
from thinslice.labels.instruments import ITEMS, POINTS
from thinslice.labels.layout import ScaleOrigin
from thinslice.labels.likert import ladder_for
from thinslice.labels.mapping import MISSING
from thinslice.labels.problems import Answer, LabelProblem, ask, quote
from thinslice.labels.values import OutsideScale, Scale, number_in, read_cell, worded

MANY_ANSWERS = 30  # so many that avoid a point of the scale suggest that it was not on offer
USUAL_SCALES = [Scale(), *(Scale(1, n) for n in (5, 7, 9, 10))]
USUAL_SCALES += [*(Scale(0, n) for n in (4, 6, 10, 100)), *(Scale(-n, n) for n in (1, 2, 3, 5))]


class Scoring:
    def __init__(self, table: TableColumns, given: Scale | None, remembered: Scale | None) -> None:
        self.table, self.given, self.remembered = table, given, remembered
        columns = [] if table.compares else table.rated
        self.cells = Counter(cell for column in columns for cell in column.cells.values())
        for code in table.mapping.missing:
            del self.cells[code]
        values = {cell: number_in(cell) for cell in self.cells.keys() - table.grid.missing}
        self.numbers = {
            column: [n for n in map(values.get, column.cells.values()) if n is not None]
            for column in columns
        }
        self.worded = {cell: pair for cell in self.cells if (pair := worded(cell))[0]}
        items = [column for column in columns if column.measure in ITEMS]
        self.instrument = ITEMS[items[0].measure or ""].instrument if items else None
        item_scale = self._item_scale([n for column in items for n in self.numbers[column]])
        self.scales: dict[Column, tuple[Scale, ScaleOrigin]] = {}
        for column in columns:
            choices: dict[ScaleOrigin, Scale | None] = {
                "heading": column.scale if column.scale != given else None,
                "instrument": item_scale if column.measure in ITEMS else None,
                "given": given,
                "remembered": remembered,
                "default": Scale(),
            }
            self.scales[column] = next((s, origin) for origin, s in choices.items() if s)
        points = next((scale.points for scale, _ in self.scales.values()), 0)
        self.ladder = ladder_for({(a or "", n) for a, n in self.worded.values()}, points)
        self._read = cache(read_cell)

    def _item_scale(self, numbers: list[float]) -> Scale | None:
        """A questionnaire's own scale, unless `scale` gives one that its answers are on."""
        own = Scale(1, POINTS[self.instrument]) if self.instrument else None
        if own is None or self.given is None:
            return own
        # A few answers off the given scale are slips, and are refused as any others are.
        off = sum(not self.given.holds(number) for number in numbers)
        if off <= max(1, len(numbers) / 10) or not all(map(own.holds, numbers)):
            return None
        note = f"Many answers lie outside {self.given}, so {self.instrument}'s own scale was used."
        self.table.grid.note(note)
        return own

    def used(self) -> tuple[Scale | None, ScaleOrigin | None]:
        """The scale that all the ratings were on, and what said so."""
        if self.ladder and not any(self.numbers.values()) and not self.instrument:
            return Scale(1, len(self.ladder)), "words"
        scales = dict(self.scales.values())
        return scales.popitem() if len(scales) == 1 else (None, None)

    def label(self, column: Column, index: int) -> float:
        """From 0 to 1, or NaN for no answer. A ValueError's message says what is wrong."""
        (scale, origin), cell, grid = self.scales[column], column[index], self.table.grid
        if cell in self.table.mapping.missing:
            return math.nan
        if index in column.from_zero:
            scale = Scale(0, scale.high - scale.low)
            grid.note("jsPsych counts a scale's points from 0, so 0 is the lowest.")
        try:
            label = self._read(cell, scale, self.ladder, origin not in ("default", "remembered"))
        except OutsideScale:
            if cell not in grid.missing or origin == "default":
                raise
            grid.note(f"{quote(cell)} was read as no answer.")
            return math.nan
        item = ITEMS.get(column.measure or "")
        return 1 - label if column.reversed != bool(item and item.reversed) else label

    def remedies(self, outside: set[str]) -> list[Answer]:
        """For cells that lie outside their scale: another scale, or that they mean no answer."""
        answers = _fitting(self._shared_numbers())
        if len(outside) <= 3 and len(outside) < len(self.cells):
            codes = "|".join(sorted(outside | self.table.mapping.missing))
            answers.append(Answer(f"{codes.replace('|', ' or ')} is no answer", {MISSING: codes}))
        return answers

    def _shared_numbers(self) -> list[float]:
        """Those of the columns that have no scale of their own."""
        columns = (column for column, (_, origin) in self.scales.items() if origin != "heading")
        return [number for column in columns for number in self.numbers[column]]

    def questions(self) -> Iterator[LabelProblem]:
        """Wherever the numbers fit the scale, but something suggests another."""
        origins = {origin for _, origin in self.scales.values()}
        own = {column: s for column, (s, origin) in self.scales.items() if origin == "heading"}
        numbers = self._shared_numbers()
        unstated = numbers and origins & {"default", "remembered"}
        points, answers = len(self.ladder or ()), _fitting(numbers)
        is_tipi = self.instrument == "TIPI" and not any(c.from_zero for c in self.scales)
        no_middle = not any(word == "neutral" or number for word, number in self.worded.values())
        in_words = sum(self.cells[cell] for cell in self.worded) if "default" in origins else 0
        if self.given and origins == {"heading"} and not all(column.mapped for column in own):
            column, scale = next(iter(own.items()))
            text = f"{quote(column.name)}: its heading says {scale}, but `scale` says {self.given}."
            answers = [_answer(scale)]
        elif unstated and set(own.values()) - {self.remembered or Scale()}:
            text = "Some headings state their scale. What is the other columns' scale?"
        elif "remembered" in origins and self.remembered and _unlike(self.remembered, numbers):
            text = f"Earlier labels ran from {self.remembered}, but these are small. Do they too?"
            answers.append(_answer(self.remembered))
        elif is_tipi and not self.given and len(numbers) >= MANY_ANSWERS and max(numbers) <= 5:
            text = "TIPI runs from 1 to 7, but no answer is over 5. What was its scale?"
        elif in_words and self.ladder and numbers:
            text, answers = "The ratings mix words and numbers.", [_answer(Scale(1, points))]
        elif in_words >= MANY_ANSWERS and no_middle and "neutral" in (self.ladder or ()):
            text = "No answer is neutral. Did the raters have that choice?"
            answers = [_answer(Scale(1, points)), _answer(Scale(1, points - 1))]
        else:
            return
        yield ask("which_scale", None, text, *{each.scale: each for each in answers}.values())


def _unlike(scale: Scale, numbers: list[float]) -> bool:
    """Whether the numbers look like labels from 0 to 1, or fill only a tenth of a wide scale."""
    if not numbers or scale == Scale() or min(numbers) < 0:
        return False
    fractions = max(numbers) <= 1 and not all(number.is_integer() for number in numbers)
    return fractions or (scale.high >= 10 and max(numbers) <= scale.high / 10)


def _fitting(numbers: list[float]) -> list[Answer]:
    """The first two of the usual scales that hold the numbers."""
    low, high = min(numbers, default=-math.inf), max(numbers, default=math.inf)
    return [_answer(each) for each in USUAL_SCALES if each.holds(low) and each.holds(high)][:2]


def _answer(scale: Scale) -> Answer:
    return Answer(f"The ratings run from {scale}", scale=scale.text)
