"""What each column holds, by the tool's own headings, by `columns` and by exact headings.

Only what has one reading is settled here. Whatever is left open is found by `questions`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from statistics import StatisticsError, correlation

from thinslice.core.traits import TRAITS
from thinslice.labels.grid import Column, Grid, check_size, name_columns
from thinslice.labels.headings import Meaning, meaning_of, meaning_of_all, role_of, words
from thinslice.labels.instruments import ITEMS, trait_of
from thinslice.labels.mapping import EMPTY, ColumnMap
from thinslice.labels.names import FILE_NAME, VideoNames
from thinslice.labels.problems import listed, quote, unreadable
from thinslice.labels.tools import apply_tools
from thinslice.labels.values import is_rating, number_in

TEXTS = ("subject", "source", "split", "transcript")
SAMPLE = 200  # different cells that are tried, to tell what a column holds
LEAST_ROWS = 5  # fewer say nothing of whether two columns rise together
OPPOSED = -0.3  # a correlation that two raters of one trait are unlikely to have
LONGER_BFI = re.compile(r"\bbfi\b.* (1[1-9]|[2-9]\d)( r)?$")


class TableColumns:
    """A table and what is known of its columns."""

    def __init__(self, grid: Grid, mapping: ColumnMap) -> None:
        self.grid, self.mapping, self.names = grid, mapping, VideoNames([])
        self.roles: dict[str, list[Column]] = defaultdict(list)  # the first of each is read
        self.unstacked: list[Column] = []  # a long table's ratings, a column for each trait's name
        self.doubts: dict[Column, Meaning] = {}  # headings that may name a trait

    @property
    def free(self) -> list[Column]:
        return [column for column in self.grid.columns if column.free]

    @property
    def rated(self) -> list[Column]:
        return [column for column in self.every if column.measure]

    @property
    def every(self) -> list[Column]:
        return self.grid.columns + self.unstacked

    @property
    def compares(self) -> bool:
        return bool(self.roles["left"])

    def only(self, role: str) -> Column | None:
        """The column that has a role. A row about several videos has no one column for them."""
        columns = self.roles[role]
        return columns[0] if columns and (role != "video" or len(columns) == 1) else None

    def settle(self, videos: Sequence[str] | None) -> None:
        """With no `videos`, the table's own names are taken for them."""
        apply_tools(self.grid)
        name_columns(self.grid.columns)
        self.mapping.apply(self.grid.columns)
        self._drop_marked_rows()
        # Beside a video's column, `left` and `right` alone may be the sides of a box.
        has_pair = self._headed("left") and self._headed("right")
        compares = has_pair and (self._headed("winner") or not self._headed("video"))
        for role in (*TEXTS, "left", "right") if compares else TEXTS:
            self._assign(role, self._headed(role))
        self._find_rater()
        self._find_videos(videos)
        self._read_headings(self.grid.columns)
        if traits := self._trait_columns():
            self._assign("trait", traits)
            self._unstack(traits[0])
        self._settle_mapped_repeats()
        self._settle_numbered_raters()
        self._set_aside_spares()

    def _drop_marked_rows(self) -> None:
        grid = self.grid
        for marks in (column for column in grid.columns if column.skip):
            dropped = {i: grid.rows.pop(i) for i in list(grid.rows) if marks[i] in marks.skip}
            if dropped:
                grid.note(
                    f"Left out, because {quote(marks.name)} marks them as previews, spam, rejected "
                    f"or otherwise invalid: rows {listed(dict.fromkeys(dropped.values()), 20)}."
                )
                for column in grid.columns:
                    column.cells = {i: cell for i, cell in column.cells.items() if i in grid.rows}
        if not grid.rows:
            raise unreadable(" ".join(["it has a header but no rows that count.", *grid.notes]))

    def _headed(self, role: str) -> list[Column]:
        """The columns that `columns` or else a tool gave a role, or else those headed with it."""
        given = [column for column in self.grid.columns if column.role == role]
        headed = [column for column in self.free if role_of(*column.parts) == role]
        return [column for column in given if column.mapped] or given or headed

    def _assign(self, role: str, columns: list[Column]) -> None:
        self.roles[role] = columns
        for column in self.grid.columns:
            if column in columns:
                column.role = role
            elif column.role == role:
                column.set_aside()

    def _find_rater(self) -> None:
        """Several columns may tell raters apart, and a tool may leave some of them empty."""
        marked = self._headed("rater")
        headed = [column for column in self.free if role_of(*column.parts) == "rater"]
        self._assign("rater", headed + marked)
        fullest = sorted(headed + marked, key=_named_rows, reverse=True)[:1]
        self._assign("rater", [column for column in marked if column.mapped] or fullest)

    def _find_videos(self, videos: Sequence[str] | None) -> None:
        columns, headed = self.grid.columns, self._headed("video")
        # A column of bare numbers may match the videos' names by chance, so it needs the heading.
        texts = [c for c in self.free if not all(map(is_rating, c.values(SAMPLE)))]
        files = [c for c in texts if any(FILE_NAME.search(x[:1000]) for x in c.values(SAMPLE))]
        own = self.roles["left"] + self.roles["right"] or headed[:1] or files[:20]
        self.names = VideoNames(self._names_in(own) if videos is None else videos)
        by_name: dict[object, Column] = {column.name: column for column in columns}
        for column in columns:  # `columns` may say `openness of first`, where `first` is a heading
            column.video = by_name.get(column.video, column.video)
        mapped = [column for column in headed if column.mapped]
        if any(map(_number, mapped)):  # whoever maps `url1` to video means `url2` as well
            mapped += filter(_number, self.naming_videos(files))
        found = [*dict.fromkeys(mapped + [c.video for c in columns if isinstance(c.video, Column)])]
        if not found:
            found = self.naming_videos(headed + files)
            if not (found or any(self.names.within(p)[0] for c in columns for p in c.parts)):
                found = self.naming_videos(texts) or headed[:1]
            if not any(self._differ(found[0], other) for other in found[1:]):
                found = found[:1]
        self._assign("video", [] if self.compares else found)

    def _names_in(self, columns: list[Column]) -> list[str]:
        videos: list[str] = []
        for column in columns:
            known = VideoNames(videos)  # a later column may give the same videos' addresses
            videos += [cell for cell in column.values() if not known.find(cell)]
        headings = " ".join(part[:1000] for column in self.grid.columns for part in column.parts)
        given = (column.video for column in self.grid.columns if isinstance(column.video, str))
        return videos or [*FILE_NAME.findall(headings), *given]

    def naming_videos(self, columns: list[Column]) -> list[Column]:
        """Those whose cells name any of the videos, the fullest first."""
        counts = {c: sum(bool(self.names.find(x)) for x in c.values(SAMPLE)) for c in columns}
        return sorted(filter(counts.get, counts), key=lambda column: -counts[column])

    def _differ(self, one: Column, other: Column) -> bool:
        pairs = {(one[index], other[index]) for index in self.grid.rows}
        found = ((self.names.find(a), self.names.find(b)) for a, b in pairs)
        return any(a and b and not set(a) & set(b) for a, b in found)

    def _read_headings(self, columns: list[Column]) -> None:
        """Give each column the video, rater, scale and trait that its heading states."""
        sources, meanings = self.roles["video"], {}
        is_named = bool(sources) or self.compares
        # `openness_2` rates the video that `video_2` names.
        numbered = {_number(column): column for column in sources if _number(column)}
        for column in (column for column in columns if column.role in (None, "score")):
            found = [self.names.within(part, whole=is_named) for part in column.parts]
            meaning = meaning_of_all(tuple(rest for _, rest in found), self.mapping.traits)
            paired = numbered.get(_number(column)) if len(numbered) == len(sources) else None
            named = next((name for name, _ in found if name), None)
            column.video = column.video or named or self.only("video") or paired
            column.scale = column.scale or meaning.scale
            column.rater = column.rater or meaning.rater
            if column.free and meaning.measure:
                meanings[column] = meaning
        abbreviations = _trusted_abbreviations(meanings, columns)
        for column, meaning in meanings.items():
            if meaning.is_certain or column in abbreviations:
                column.measure, column.reversed = meaning.measure, meaning.reversed
            else:
                self.doubts[column] = meaning

    def _trait_columns(self) -> list[Column]:
        """A long table names the trait in a cell, beside the rating."""
        headed, traits = self._headed("trait"), self.mapping.traits
        if any(column.role for column in headed):
            return headed
        cells = {column: column.values(SAMPLE) for column in self.free if column.values()}
        # Under a heading such as `item`, one trait's name is enough. Under any other, all must be.
        some = [c for c in headed if any(meaning_of(x, traits).measure for x in cells.get(c, ()))]
        has_score = self._headed("score") or self._headed("winner")
        if self.rated:
            return some if has_score else []
        whole = [c for c in cells if all(meaning_of(x, traits).is_certain for x in cells[c])]
        return some or whole or (headed if has_score else [])

    def _unstack(self, traits: Column) -> None:
        """Make a column of each name in a long table's trait column, headed by that name."""
        role = "winner" if self.compares else "score"
        scores = self._headed(role)
        if not (self.compares or any(column.mapped for column in scores)):
            scores += [c for c in self.free if c.rater or isinstance(c.video, str)]
            scores = [column for column in dict.fromkeys(scores) if column.has_ratings] or scores
        self._assign(role, scores)
        for column in (column for column in self.rated if not column.mapped):
            self.doubts[column] = Meaning(column.measure, column.reversed, "words")
            column.measure = None
        if not scores:  # they are asked for first, since they may be the columns in doubt
            self.doubts.clear()
        for score in scores:
            cells: dict[str, dict[int, str]] = defaultdict(dict)
            for index in self.grid.rows:
                cells[traits[index] or EMPTY][index] = score[index]
            check_size(columns=len(self.unstacked) + len(cells))
            more = () if score.mapped else score.parts
            rater = score.name if score.mapped and len(scores) > 1 else None
            kind = replace(score, role=None, mapped=False, rater=score.rater or rater)
            self.unstacked += [replace(kind, parts=(n, *more), cells=c) for n, c in cells.items()]
        name_columns(self.unstacked)
        self.mapping.apply(self.unstacked, roles=False)
        self._read_headings(self.unstacked)

    def _settle_mapped_repeats(self) -> None:
        """Columns that `columns` gives one trait are its raters', and no other column is read."""
        repeated = []
        for group in self.repeats():
            mapped = [column for column in group if column.mapped]
            if len(mapped) > max(1, len({column.rater for column in mapped} - {None})):
                repeated += mapped
                for position, column in enumerate(mapped, 1):
                    column.rater = str(position)
            for column in group:
                if not column.mapped and any(map(column.overlaps, mapped)):
                    column.set_aside(f"`columns` gives {column.measure} to another column.")
        for column in self.rated if repeated else ():
            column.rater = column.rater or "1"

    def _settle_numbered_raters(self) -> None:
        """`openness_1` and `openness_2` are two raters', if the other traits have those numbers."""
        numbers = defaultdict(set)
        for column in self.rated:
            if column.rater or column.mapped or column.measure in ITEMS or not _number(column):
                return
            numbers[column.measure].add(_number(column))
        if len(numbers) > 1 and len({frozenset(each) for each in numbers.values()}) == 1:
            for group in self.repeats():
                if not any(_run_opposite_ways(*pair) for pair in combinations(group[:20], 2)):
                    for column in group:
                        column.rater = _number(column)

    def _set_aside_spares(self) -> None:
        """Leave out the items, and the columns in doubt, of a trait that another column gives."""
        is_longer = any(LONGER_BFI.search(words(c.name)) for c in self.every)
        given = {(column.video, column.measure): column for column in self.rated}
        items = {c: Meaning(c.measure) for c in self.rated if c.measure in ITEMS}
        for column, meaning in (items | self.doubts).items():
            other = given.get((column.video, trait := trait_of(meaning.measure or "")))
            if is_longer and str(meaning.measure).startswith("bfi10_") and not column.mapped:
                column.set_aside("It is an item of a questionnaire other than TIPI and BFI-10.")
            elif other and _gives_way(column, meaning, other):
                column.set_aside(f"Another column gives {trait}.")
        self.doubts = {column: meaning for column, meaning in self.doubts.items() if column.free}

    def repeats(self) -> list[list[Column]]:
        """Each group of columns that rate one video on one trait or item."""
        groups = defaultdict(list)
        for column in self.rated:
            if column.video or self.compares:
                groups[column.video, column.measure].append(column)
        return [group for group in groups.values() if len(group) > 1]


def _named_rows(raters: Column) -> int:
    return sum(cell not in ("", "anonymous") for cell in raters.cells.values())


def _number(column: Column) -> str | None:
    return found[0] if (found := re.search(r"\d+$", words(column.name))) else None


def _run_opposite_ways(one: Column, other: Column) -> bool:
    """Whether one is high where the other is low, as a reverse-coded item would be."""
    pairs = [(number_in(cell), number_in(other[index])) for index, cell in one.cells.items()]
    both = [(a, b) for a, b in pairs if a is not None and b is not None]
    try:
        return len(both) >= LEAST_ROWS and correlation(*zip(*both, strict=True)) < OPPOSED
    except StatisticsError:  # a column that never varies
        return False


def _gives_way(column: Column, meaning: Meaning, other: Column) -> bool:
    """Whether a column needs no question, since `other` gives its trait for certain."""
    if meaning.measure in ITEMS or meaning.doubt == "aside" or not column.has_ratings:
        return True
    # In a long table, another name for a trait may be all that some videos have.
    return column.overlaps(other) and (other.mapped or meaning.doubt == "short")


def _trusted_abbreviations(meanings: dict[Column, Meaning], columns: list[Column]) -> list[Column]:
    """Letters are traits only as a set: `n` may be a count, and `A`, `B` and `C` three raters."""
    named = {trait_of(m.measure or "") for m in meanings.values() if m.is_certain}
    named |= {trait_of(column.measure) for column in columns if column.measure}
    short = [c for c, m in meanings.items() if m.doubt == "short" and m.measure not in named]
    has_b = any(column.name.lower() == "b" for column in columns)
    for is_lower in (False, True):
        group = [column for column in short if column.name.islower() == is_lower]
        traits, names = {meanings[c].measure for c in group}, {c.name.lower() for c in group}
        # Beside whole names, the short ones must be the majority, and complete the five.
        completes = len(traits) > len(TRAITS) / 2 and traits | named >= set(TRAITS)
        is_many = not named and len(traits) > 1 and "n" not in names
        is_o = names == {"o"} and len(named) < 2
        is_alone = len(group) == 1 and not named and re.fullmatch("[A-Z_]{2,}", group[0].name)
        if not has_b and (completes or is_many or is_alone or is_o):
            return group
    return []
