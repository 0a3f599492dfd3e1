"""From a cell's text to a label between zero and one."""

import math
import re
import unicodedata
from dataclasses import dataclass

from thinslice.labels.likert import Ladder, answer_in
from thinslice.labels.problems import LabelError, quote

NUMBER = r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?"
RANGE = re.compile(rf"({NUMBER})\s*(?:-|:|to)\s*({NUMBER})")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
UNLABELLED = {
    *("", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "none", "[]"),
    *("no answer", "not applicable", "don't know", "can't tell", "prefer not to say"),
}
# `4 - Agree`, `4. Agree`, `4 (agree)`, `(4) Agree` and `Agree (4)`
NUMBER_FIRST = re.compile(r"[(\[]?(?P<number>-?\d+)(?:\s*[-=:.)\](]\s*|\s+)(?P<text>[^\W\d]\D*)")
NUMBER_LAST = re.compile(r"(?P<text>[^\W\d]\D*?)[\s(\[]+(?P<number>-?\d+)[)\]]?")
WRAPPED = re.compile(rf"""\[?\{{["'](?:rating|number)["']: ?({NUMBER})\}}\]?""")
PUNCTUATION = {**dict.fromkeys([0x2010, 0x2013, 0x2014, 0x2212], "-"), 0x2019: "'"}
ROUNDING = 1e-9


class OutsideScale(ValueError):
    """A number lies beyond the ends of its scale."""


@dataclass(frozen=True)
class Scale:
    low: float = 0.0
    high: float = 1.0

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    @property
    def text(self) -> str:
        """As `parse_scale` reads it."""
        return f"{self.low:.15g}{'..' if self.low < 0 else '-'}{self.high:.15g}"

    @property
    def points(self) -> float:
        return self.high - self.low + 1

    def holds(self, value: float) -> bool:
        return -ROUNDING <= (value - self.low) / (self.high - self.low) <= 1 + ROUNDING

    def normalize(self, value: float) -> float:
        """The value mapped to 0-1. Raises OutsideScale."""
        if not self.holds(value):
            raise OutsideScale(f"{value:.15g} is outside the scale {self}.")
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)

    def read(self, cell: str) -> float:
        """The label on 0-1, or NaN for none. A ValueError's message says what is wrong."""
        text = _plain(cell)
        if text in UNLABELLED:
            return math.nan
        number = text.removesuffix("%").rstrip()
        if not re.fullmatch(NUMBER, number):
            raise ValueError(
                f"{quote(cell)} is not a number or a Likert answer. "
                "Leave the cell empty for no label."
            )
        if THOUSANDS.fullmatch(number) and max(-self.low, self.high) >= 1000:
            raise ValueError(
                f"{quote(cell)} could be a decimal or thousands. "
                "Write it with no separator, or with another count of decimals."
            )
        value = float(number.replace(",", "."))
        if number == text:
            return self.normalize(value)
        if self not in (Scale(), Scale(0, 100)):
            raise ValueError(f"{quote(cell)} is a percentage, but the scale is {self}.")
        return Scale(0, 100).normalize(value)


def parse_scale(text: str | None) -> Scale:
    """Read a range such as `1-5`, `0..100` or `-3 to 3`. None or nothing is 0-1."""
    if not text or not text.strip():
        return Scale()
    found = RANGE.fullmatch(_plain(text).replace("..", ":")) if len(text) < 100 else None
    if found:
        low, high = (float(end.replace(",", ".")) for end in found.groups())
        if 0 < high - low < math.inf:
            return Scale(low, high)
    raise LabelError(
        "invalid_scale",
        f"The scale {quote(text)} is not a range. Give its lowest value and then its highest, "
        "such as 1-5, 0-100 or -3..3.",
    )


def worded(cell: str) -> tuple[str | None, str | None]:
    """A cell's Likert answer, and the number written beside its words."""
    text = _plain(cell[:200])
    if found := NUMBER_FIRST.fullmatch(text):
        if found["text"].rstrip(")") in UNLABELLED:  # as in `6 - Can't tell`
            return None, ""
        return answer_in(found["text"]), found["number"]
    if (found := NUMBER_LAST.fullmatch(text)) and (answer := answer_in(found["text"])):
        return answer, found["number"]
    return answer_in(text), None


def number_in(cell: str) -> float | None:
    """The cell's value, if it is a bare number."""
    text = _plain(cell[:200])
    return float(text.replace(",", ".")) if re.fullmatch(NUMBER, text) else None


def is_rating(cell: str) -> bool:
    return number_in(cell.removesuffix("%")) is not None or worded(cell)[0] is not None


def read_cell(cell: str, scale: Scale, ladder: Ladder | None, stated: bool) -> float:
    """As `Scale.read`, for words too. `stated` says that the scale is this table's own."""
    answer, number = worded(cell)
    if answer and ladder:
        place = ladder.index(answer)
        by_words = place / (len(ladder) - 1)
        if number is None or (number == str(place + 1) and not stated):
            return by_words
        if (scale.read(number) - 0.5) * (by_words - 0.5) < 0:
            raise ValueError(
                f"The number and the words of {quote(cell)} are at opposite ends of the scale "
                f"{scale}. Keep only the words."
            )
    if number is not None:
        return scale.read(number)
    if answer:
        raise ValueError(f"{quote(cell)} and the table's other words are not of one scale.")
    return scale.read(cell)


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).translate(PUNCTUATION).strip().lower()
    return wrapped[1] if (wrapped := WRAPPED.fullmatch(text)) else text
