"""Ten-item questionnaires, with their scales and scoring keys."""

from typing import NamedTuple


class Item(NamedTuple):
    instrument: str
    trait: str
    reversed: bool
    wording: str  # a pattern for its English words


POINTS = {"TIPI": 7, "BFI-10": 5}
ITEMS = {
    "tipi_1": Item("TIPI", "extraversion", False, "extr[ao]verted (and )?enthusiastic"),
    "tipi_2": Item("TIPI", "agreeableness", True, "critical (and )?quarrelsome"),
    "tipi_3": Item("TIPI", "conscientiousness", False, "dependable (and )?self disciplined"),
    "tipi_4": Item("TIPI", "neuroticism", False, "anxious (and )?easily upset"),
    "tipi_5": Item("TIPI", "openness", False, "open to new experiences? (and )?complex"),
    "tipi_6": Item("TIPI", "extraversion", True, "reserved (and )?quiet"),
    "tipi_7": Item("TIPI", "agreeableness", False, "sympathetic (and )?warm"),
    "tipi_8": Item("TIPI", "conscientiousness", True, "disorgani[sz]ed (and )?careless"),
    "tipi_9": Item("TIPI", "neuroticism", True, "calm (and )?emotionally stable"),
    "tipi_10": Item("TIPI", "openness", True, "conventional (and )?uncreative"),
    "bfi10_1": Item("BFI-10", "extraversion", True, "is reserved"),
    "bfi10_2": Item("BFI-10", "agreeableness", False, "generally trusting"),
    "bfi10_3": Item("BFI-10", "conscientiousness", True, "(tends )?to be lazy"),
    "bfi10_4": Item("BFI-10", "neuroticism", True, "(relaxed (and )?)?handles stress well"),
    "bfi10_5": Item("BFI-10", "openness", True, "few artistic interests"),
    "bfi10_6": Item("BFI-10", "extraversion", False, "outgoing (and )?sociable"),
    "bfi10_7": Item("BFI-10", "agreeableness", True, "(tends )?to find fault with others"),
    "bfi10_8": Item("BFI-10", "conscientiousness", False, "a thorough job"),
    "bfi10_9": Item("BFI-10", "neuroticism", False, "(gets )?nervous easily"),
    "bfi10_10": Item("BFI-10", "openness", False, "an active imagination"),
}


def trait_of(measure: str) -> str:
    """The trait that a trait's or an item's column counts toward."""
    return ITEMS[measure].trait if measure in ITEMS else measure


def missing_items(measures: set[str]) -> list[str]:
    """TIPI may be given for some traits only. Part of a BFI may be part of a longer one."""
    given = [ITEMS[measure] for measure in measures if measure in ITEMS]
    return [
        name
        for name, item in ITEMS.items()
        if name not in measures
        and any(
            item.instrument == other.instrument
            and (item.trait == other.trait or item.instrument != "TIPI")
            for other in given
        )
    ]
