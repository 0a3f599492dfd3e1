"""From answers to each rater's labels: by scale, by Likert words, and by an instrument's key."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from functools import cache
from itertools import combinations
from statistics import StatisticsError, correlation, fmean

from thinslice.core.ratings import Rating
from thinslice.labels.answers import MAX_PROBLEMS, Answer
from thinslice.labels.instruments import ITEMS, POINTS, trait_of
from thinslice.labels.layout import ScaleOrigin
from thinslice.labels.likert import ladder_for
from thinslice.labels.problems import LabelProblem, quote
from thinslice.labels.values import Scale, is_number, read_cell, worded

MANY_ANSWERS = 30  # so many with none in the middle suggest that there was no middle
OPPOSED = -0.3
LEAST_ROWS = 5


class Scoring:
    """Chooses the scale once for the whole table, and reads each answer by it."""

    def __init__(
        self, answers: Sequence[Answer], given: Scale | None, remembered: Scale | None
    ) -> None:
        self.answers, self.given = answers, given
        measures = {answer.question.measure for answer in answers}
        self.instrument = next((ITEMS[m].instrument for m in measures if m in ITEMS), None)
        stated = {answer.column.scale or answer.question.scale for answer in answers} - {None}
        heading = stated.pop() if len(stated) == 1 else None
        scales: dict[ScaleOrigin, Scale | None] = {
            "given": given,
            "heading": heading,
            "remembered": remembered,
            "default": Scale(),
        }
        self.origin, self.scale = next((name, scale) for name, scale in scales.items() if scale)
        self.own = Scale(1, POINTS[self.instrument]) if self.instrument else self.scale

        self.cells = Counter(answer.cell for answer in answers)
        self.worded = {cell: pair for cell in self.cells if (pair := worded(cell))[0]}
        pairs = {(answer or "", number) for answer, number in self.worded.values()}
        self.ladder = ladder_for(pairs, self.own.points)
        self.numbers = any(map(is_number, self.cells))

    def used(self) -> tuple[Scale | None, ScaleOrigin | None]:
        """The scale that the ratings were on, and what said so."""
        if self.instrument:
            return self.own, "instrument"
        if self.ladder and not self.numbers:
            return Scale(1, len(self.ladder)), "words"
        return (self.scale, self.origin) if self.answers else (None, None)

    def ratings(self, problems: list[LabelProblem]) -> list[Rating]:
        problems += self._scale_problems()
        read = cache(read_cell)
        labels = defaultdict(list)
        for answer in self.answers:
            question, item = answer.question, ITEMS.get(answer.question.measure)
            own = self.own if item else answer.column.scale or question.scale
            stated = own is not None or self.origin in ("given", "heading")
            try:
                label = read(answer.cell, own or self.scale, self.ladder, stated)
            except ValueError as error:
                message = str(error)
                if item and "outside the scale" in message:
                    message = f"{quote(answer.cell)} is outside {item.instrument}'s scale, {own}."
                if len(problems) < MAX_PROBLEMS:
                    problems.append(LabelProblem(answer.row, answer.column.name, message))
                continue
            if answer.video is not None and question.meaning and not math.isnan(label):
                turned = question.meaning.reversed != bool(item and item.reversed)
                place = answer.video, answer.rater, trait_of(question.measure)
                labels[place].append(1 - label if turned else label)
        ratings = [Rating(v, t, fmean(items), r) for (v, r, t), items in labels.items()]
        if any(answer.column.numbered for answer in self.answers):
            problems += _opposed_columns(ratings)
        return ratings

    def _scale_problems(self) -> list[LabelProblem]:
        stated = {a.column.name: a.column.scale for a in self.answers if a.column.scale}
        problems = [
            LabelProblem(None, name, f"This heading says {scale}, but `scale` says {self.given}.")
            for name, scale in stated.items()
            if self.given and scale != self.given and not self.instrument
        ]
        if self.ladder and self.origin == "default" and not self.instrument:
            points = len(self.ladder)
            unsure = (
                sum(self.cells[cell] for cell in self.worded) >= MANY_ANSWERS
                and "neutral" in self.ladder
                and not any(a == "neutral" or number for a, number in self.worded.values())
            )
            if self.numbers:
                message = f"The ratings mix words and numbers. Give `scale`, such as 1-{points}."
                problems.append(LabelProblem(None, None, message))
            elif unsure:
                message = (
                    f"No answer is neutral. Give scale=1-{points} if raters had that choice, "
                    f"and scale=1-{points - 1} if not."
                )
                problems.append(LabelProblem(None, None, message))
        return problems


def _opposed_columns(ratings: list[Rating]) -> list[LabelProblem]:
    """`openness_1` and `openness_2` may be a questionnaire's items, one of them reversed."""
    columns: dict[str, dict[str, dict[tuple[str, str], float]]] = defaultdict(dict)
    for video, trait, label, rater in map(astuple, ratings):
        who, _, number = rater.rpartition(" ")
        columns[trait].setdefault(number, {})[video, who] = label
    for trait, numbered in columns.items():
        for (first, one), (second, other) in combinations(list(numbered.items())[:20], 2):
            rows = [row for row in one if row in other]
            try:
                r = correlation([one[row] for row in rows], [other[row] for row in rows])
            except StatisticsError:
                continue
            if len(rows) >= LEAST_ROWS and r < OPPOSED:
                message = (
                    f"The columns {first} and {second} of {trait} run opposite ways, as do "
                    f'reversed items. Map each to "{trait}" or "{trait} reversed" in `columns`.'
                )
                return [LabelProblem(None, None, message)]
    return []
