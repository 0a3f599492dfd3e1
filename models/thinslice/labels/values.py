"""From a cell's text to a label between zero and one."""

import math
import re
import unicodedata
from dataclasses import dataclass

from thinslice.labels.problems import LabelError, quote

NUMBER = r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?"
RANGE = re.compile(rf"({NUMBER})\s*(?:-|:|to)\s*({NUMBER})")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
UNLABELLED = {"", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}
DASHES = dict.fromkeys([0x2010, 0x2013, 0x2014, 0x2212], "-")
ROUNDING = 1e-9


@dataclass(frozen=True)
class Scale:
    low: float = 0.0
    high: float = 1.0

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    def read(self, cell: str) -> float:
        """The label on 0-1, or NaN for none. A ValueError's message says what is wrong."""
        text = _plain(cell)
        if text in UNLABELLED:
            return math.nan
        number = text.removesuffix("%").rstrip()
        if not re.fullmatch(NUMBER, number):
            raise ValueError(f"{quote(cell)} is not a number. Leave the cell empty for no label.")
        if THOUSANDS.fullmatch(number) and max(-self.low, self.high) >= 1000:
            raise ValueError(
                f"{quote(cell)} could be a decimal or thousands. "
                "Write it with no separator, or with another count of decimals."
            )
        value = float(number.replace(",", "."))
        if number == text:
            label = (value - self.low) / (self.high - self.low)
        elif self in (Scale(), Scale(0, 100)):
            label = value / 100
        else:
            raise ValueError(f"{quote(cell)} is a percentage, but the scale is {self}.")
        if not -ROUNDING <= label <= 1 + ROUNDING:
            raise ValueError(
                f"{quote(cell)} is outside the scale {self}. "
                "Correct it, or give the table's scale, such as scale=1-5."
            )
        return min(max(label, 0.0), 1.0)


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


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(DASHES).strip().lower()
