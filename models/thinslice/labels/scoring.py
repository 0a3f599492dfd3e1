"""From responses to each rater's labels: by scale, by Likert words, and by an instrument's key."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from statistics import fmean

from thinslice.core.ratings import Rating
from thinslice.labels.instruments import ITEMS, POINTS, trait_of
from thinslice.labels.layout import ScaleOrigin
from thinslice.labels.likert import ladder_for
from thinslice.labels.mapping import MISSING
from thinslice.labels.problems import MAX_PROBLEMS, Answer, ask, listed, quote
from thinslice.labels.roles import Reading
from thinslice.labels.rows import Response
from thinslice.labels.values import OutsideScale, Scale, number_in, read_cell, worded

MANY_ANSWERS = 30  # so many that avoid a point of the scale suggest that it was not on offer
USUAL_SCALES = [Scale(), *(Scale(1, n) for n in (5, 7, 9, 10)), Scale(0, 10), Scale(0, 100)]
USUAL_SCALES += [Scale(-n, n) for n in (1, 2, 3, 5)]


class Scoring:
    """Finds each column's scale, and reads each response by it."""

    def __init__(
        self,
        reading: Reading,
        responses: Sequence[Response],
        given: Scale | None,
        remembered: Scale | None,
    ) -> None:
        self.reading, self.given, self.remembered = reading, given, remembered
        self.responses = [each for each in responses if each.cell not in reading.mapping.missing]
        columns = {(each.column, each.question): each for each in self.responses}
        measures = {question.measure for _, question in columns}
        self.instrument = next((ITEMS[m].instrument for m in measures if m in ITEMS), None)
        self.cells = Counter(each.cell for each in self.responses)
        self.numbers = {cell: n for cell in self.cells if (n := number_in(cell)) is not None}
        self.worded = {cell: pair for cell in self.cells if (pair := worded(cell))[0]}
        self.item_scale = self._item_scale()
        self.scales = {place: self._scale_of(each) for place, each in columns.items()}
        points = next((scale.points for scale, _ in self.scales.values()), 0)
        self.ladder = ladder_for({(a or "", n) for a, n in self.worded.values()}, points)

    def _item_scale(self) -> Scale | None:
        """A questionnaire's own scale, unless `scale` gives one that its answers are on."""
        if not self.instrument:
            return None
        own, given = Scale(1, POINTS[self.instrument]), self.given
        items = (each.cell for each in self.responses if each.question.measure in ITEMS)
        numbers = [self.numbers[cell] for cell in items if cell in self.numbers]
        if given is None:
            return own
        # A few answers off the given scale are slips, and are refused as any others are.
        off = sum(not given.holds(number) for number in numbers)
        if off > len(numbers) / 10 and off > 1 and all(map(own.holds, numbers)):
            note = f"Many answers lie outside {given}, so {self.instrument}'s own scale was used."
            self.reading.grid.notes.append(note)
            return own
        return None

    def _scale_of(self, response: Response) -> tuple[Scale, ScaleOrigin]:
        own = response.column.scale or response.question.scale
        choices: dict[ScaleOrigin, Scale | None] = {
            "heading": own if own != self.given else None,
            "instrument": self.item_scale if response.question.measure in ITEMS else None,
            "given": self.given,
            "remembered": self.remembered,
            "default": Scale(),
        }
        return next((scale, origin) for origin, scale in choices.items() if scale)

    def used(self) -> tuple[Scale | None, ScaleOrigin | None]:
        """The scale that all the ratings were on, and what said so."""
        if self.ladder and not self.numbers and not self.instrument:
            return Scale(1, len(self.ladder)), "words"
        scales = dict(self.scales.values())
        return scales.popitem() if len(scales) == 1 else (None, None)

    def ratings(self) -> list[Rating]:
        grid = self.reading.grid
        self._ask_about_scale()
        read, labels, no_answers = cache(read_cell), defaultdict(list), set()
        faults: list[tuple[Response, str, bool]] = []
        for response in self.responses:
            column, question, cell = response.column, response.question, response.cell
            scale, origin = self.scales[column, question]
            if column.from_zero:
                scale = Scale(0, scale.high - scale.low)
            try:
                label = read(cell, scale, self.ladder, origin not in ("default", "remembered"))
            except ValueError as error:
                is_outside = isinstance(error, OutsideScale)
                if is_outside and cell in grid.missing and origin != "default":
                    no_answers.add(cell)
                elif len(faults) < MAX_PROBLEMS:
                    faults.append((response, str(error), is_outside))
                continue
            if response.video is not None and question.measure and not math.isnan(label):
                item = ITEMS.get(question.measure)
                reverse = question.reversed != bool(item and item.reversed)
                place = response.video, trait_of(question.measure), response.rater
                labels[place].append(1 - label if reverse else label)
        self._report(faults)
        if no_answers:
            grid.notes.append(f"{listed(sorted(no_answers))} were read as no answer.")
        if any(column.from_zero for column, _ in self.scales):
            grid.notes.append(
                "jsPsych counts a scale's points from 0, so 0 was read as the lowest."
            )
        return [Rating(v, trait, fmean(each), rater) for (v, trait, rater), each in labels.items()]

    def _report(self, faults: list[tuple[Response, str, bool]]) -> None:
        """Each is a response, what is wrong with it, and whether it is outside its scale."""
        reading = self.reading
        outside = sorted({response.cell for response, _, is_outside in faults if is_outside})
        answers = _fitting([n for c, n in self.numbers.items() if c not in reading.grid.missing])
        if len(outside) <= 3 and len(outside) < len(self.numbers):
            codes = "|".join([*outside, *reading.mapping.missing])
            answers.append(Answer(f"{listed(outside)} means no answer", {MISSING: codes}))
        for response, message, is_outside in faults:
            name, row = response.column.name, response.row
            if is_outside:
                message += " Correct it, or give `scale`."
                reading.problems.append(ask("outside_scale", name, message, *answers, row=row))
                answers = []  # they are the same for every such cell
            else:
                reading.problems.append(ask("invalid_value", name, message, row=row))

    def _ask_about_scale(self) -> None:
        """Ask wherever the numbers fit the scale, but something suggests another."""
        origins = {origin for _, origin in self.scales.values()}
        unstated = origins & {"default", "remembered"}
        own = {column: s for (column, _), (s, origin) in self.scales.items() if origin == "heading"}
        numbers = [
            self.numbers[each.cell]
            for each in self.responses
            if each.cell in self.numbers and each.column not in own
        ]
        fitting, highest = _fitting(numbers), max(numbers, default=math.inf)
        points = len(self.ladder or ())

        def question(text: str, *answers: Answer) -> None:
            self.reading.ask("which_scale", None, text, *{a.scale: a for a in answers}.values())

        if self.given and origins == {"heading"} and not all(column.mapped for column in own):
            column, scale = next(iter(own.items()))
            text = f"{quote(column.name)}: its heading says {scale}, but `scale` says {self.given}."
            question(text, _answer(scale))
        elif numbers and unstated and set(own.values()) - {self.remembered or Scale()}:
            question("Some headings state their scale. What is the other columns' scale?", *fitting)
        elif "remembered" in origins and self.remembered and _unlike(self.remembered, numbers):
            text = f"Earlier labels ran from {self.remembered}, but none here is over {highest:g}."
            question(f"{text} What is their scale?", *fitting, _answer(self.remembered))
        elif origins == {"instrument"} and len(numbers) >= MANY_ANSWERS:
            if (
                self.instrument == "TIPI"
                and highest <= 5
                and not any(c.from_zero for c, _ in self.scales)
            ):
                text = "TIPI runs from 1 to 7, but no answer is over 5. What was its scale?"
                question(text, *fitting, _answer(Scale(1, 7)))
        elif self.ladder and "default" in origins and self.numbers:
            question("The ratings mix words and numbers.", _answer(Scale(1, points)))
        elif self.ladder and "default" in origins and "neutral" in self.ladder:
            many = sum(self.cells[cell] for cell in self.worded) >= MANY_ANSWERS
            if many and not any(a == "neutral" or number for a, number in self.worded.values()):
                text = "No answer is neutral. Did the raters have that choice?"
                question(text, _answer(Scale(1, points)), _answer(Scale(1, points - 1)))


def _unlike(scale: Scale, numbers: list[float]) -> bool:
    """Whether the numbers look like labels from 0 to 1, or fill only a tenth of a wide scale."""
    if not numbers or scale == Scale() or min(numbers) < 0:
        return False
    fractions = max(numbers) <= 1 and not all(number.is_integer() for number in numbers)
    return fractions or (scale.high >= 10 and max(numbers) <= scale.high / 10)


def _fitting(numbers: list[float]) -> list[Answer]:
    """The two narrowest of the usual scales that hold the numbers."""
    low, high = min(numbers, default=-math.inf), max(numbers, default=math.inf)
    return [_answer(each) for each in USUAL_SCALES if each.holds(low) and each.holds(high)][:2]


def _answer(scale: Scale) -> Answer:
    return Answer(f"The ratings run from {scale}", scale=scale.text)
