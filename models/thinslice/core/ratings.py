"""What raters said about clips. Tables and requests give these records, and fits take them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from thinslice.core.errors import InputError
from thinslice.core.traits import TRAITS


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


def check_labels(
    clips: Collection[str],
    own_traits: Collection[str],
    ratings: Iterable[Rating],
    comparisons: Iterable[Comparison],
) -> None:
    """Raises InputError for the first record that doesn't fit these clips and traits."""
    clips, traits = set(clips), (*TRAITS, *own_traits)

    def check(trait: str, *names: str) -> None:
        if trait not in traits:
            raise _invalid(
                f"There is no trait {trait[:60]!r}. Declare it in `traits`, or use one of "
                f"{', '.join(traits)}."
            )
        if unknown := [name for name in names if name not in clips]:
            raise _invalid(f"There is no clip {unknown[0][:255]!r}. Use the video's file name.")

    for rating in ratings:
        check(rating.trait, rating.clip)
        if not 0 <= rating.value <= 1:
            raise _invalid(f"The rating {rating.value} of {rating.clip!r} is not from 0 to 1.")
    for pair in comparisons:
        check(pair.trait, pair.left, pair.right)
        if pair.left == pair.right:
            raise _invalid(f"The clip {pair.left!r} is compared with itself.")
        if pair.winner not in (pair.left, pair.right, None):
            raise _invalid(
                f"The winner between {pair.left!r} and {pair.right!r} must be one of those two "
                "names, or empty for a tie."
            )


def _invalid(detail: str) -> InputError:
    return InputError("invalid_labels", detail)
