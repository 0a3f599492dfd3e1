"""What raters said about clips. Label tables and requests give these records, and fits take them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Rating:
    """One rater's judgement of one trait in one clip."""

    clip: str  # the video's name
    trait: str
    value: float  # from 0 to 1, and higher for more of the trait
    rater: str = ""  # empty if the rater has no name


@dataclass(frozen=True, slots=True)
class Comparison:
    """One rater's choice of the clip that shows more of a trait."""

    left: str
    right: str
    trait: str
    winner: str | None = None  # `left`'s or `right`'s value, or None for a tie
    rater: str = ""
