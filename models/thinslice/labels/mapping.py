"""`columns`: the user's own word on what each heading means."""

import json
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from thinslice.core.traits import TRAITS
from thinslice.labels.grid import IGNORE, Column
from thinslice.labels.headings import ROLES, key, meaning_of, role_of
from thinslice.labels.instruments import ITEMS
from thinslice.labels.problems import LabelError, quote
from thinslice.labels.values import parse_scale

EACH_ROW = "(row)"  # stands for a column that numbers the rows
MISSING = "(missing)"  # its value lists the codes that mean no answer
EMPTY = "(empty)"  # stands for an empty cell in a list of cells
STABILITY = "emotional_stability"
COLUMN_TARGETS = (*TRAITS, STABILITY, *ROLES, *ITEMS, IGNORE)
MAX_PATTERNS = 500

Columns = Mapping[str, str | None] | str | None


class ColumnMap:
    """Applies the user's keys to columns, and remembers those that named none."""

    def __init__(self, columns: Columns, traits: Sequence[str]) -> None:
        if isinstance(columns, str):
            try:
                columns = json.loads(columns) if columns.strip() else None
            except (ValueError, RecursionError) as error:
                raise invalid_columns(f"is not valid JSON ({error})") from error
        if not isinstance(columns, Mapping | None):
            raise invalid_columns("is not an object")
        given = {name: str(value or IGNORE).strip() for name, value in (columns or {}).items()}
        if sum("*" in name for name in given) > MAX_PATTERNS:
            raise invalid_columns(f"has more than {MAX_PATTERNS} keys with a *")
        self.traits = tuple(trait for trait in traits if trait not in TRAITS)
        self.missing = _cells(given.pop(MISSING, ""))
        self.each_row = given.get(EACH_ROW) == "rater" and bool(given.pop(EACH_ROW))
        self.targets = {name: self._target(name, value) for name, value in given.items()}
        self.unused = dict.fromkeys(self.targets)
        self._keys = set(map(key, self.targets)) - {""}

    def recognise(self, text: str) -> str | None:
        """What the text would name if it were a heading."""
        mapped = key(text) if key(text) in self._keys else None
        return role_of(text) or mapped or meaning_of(text, self.traits).measure

    def apply(self, columns: Sequence[Column], *, roles: bool = True) -> None:
        """Patterns apply first, so that a key for one heading overrides them."""
        for name in sorted(self.targets, key=lambda name: "*" not in name):
            pattern, target = re.sub(r"([\[?])", r"[\1]", name), self.targets[name]
            matching = (
                [c for c in columns if name == c.name or (name and name in c.parts)]
                or [c for c in columns if any(fnmatchcase(p, pattern) for p in c.parts if p)]
                or [c for c in columns if key(name) and key(name) in map(key, c.parts)]
            )
            for column in matching if roles or target.get("role") not in ROLES else ():
                self.unused.pop(name, None)
                if not (column.skip and "*" in name):  # a pattern never lets invalid rows back in
                    vars(column).update(target)

    def _target(self, heading: str, value: str) -> dict[str, Any]:
        """The fields that a value such as `openness reversed 1-7 of anna.mp4` gives a column."""
        settled = {"mapped": True, "role": None, "measure": None, "skip": frozenset[str]()}
        if found := re.fullmatch(r"(?is)(rater )?skip (.*)", value):
            return settled | {"role": "rater" if found[1] else IGNORE, "skip": _cells(found[2])}
        names = {key(name): name for name in (*COLUMN_TARGETS, *self.traits)}
        what, _, video = (value, "", "") if key(value) in names else f" {value}".partition(" of ")
        target: dict[str, Any] = {"video": video.strip()} if video else {}
        if key(what) not in names and (found := re.search(r" (-?[\d.]+(-|\.\.)-?[\d.]+)$", what)):
            what, target["scale"] = what[: found.start()], parse_scale(found[1])
        if target and not key(what):
            return target
        if names.get(key(what)) in (*ROLES, IGNORE):
            return settled | target | {"role": names[key(what)]}
        name = names.get(key(what).removesuffix("reversed"))
        if name is None or name in (*ROLES, IGNORE):
            choices = ", ".join(each for each in names.values() if each not in ITEMS)
            raise invalid_columns(
                f"maps {quote(heading)} to {quote(value)}, which is none of {choices}, "
                "tipi_1 to tipi_10 or bfi10_1 to bfi10_10. Declare other traits in `traits`"
            )
        reverse = key(what).endswith("reversed") != (name == STABILITY)
        measure = "neuroticism" if name == STABILITY else name
        return settled | target | {"measure": measure, "reversed": reverse}


def _cells(text: str) -> frozenset[str]:
    return frozenset(c.strip().replace(EMPTY, "") for c in text.split("|") if c.strip())


def invalid_columns(cause: str) -> LabelError:
    advice = 'Map the table\'s headings to ours, as in {"Q1_1": "openness"}.'
    return LabelError("invalid_columns", f"`columns` {cause}. {advice}")
