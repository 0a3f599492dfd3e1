"""Which column holds what."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from thinslice.labels.files import EXAMPLE
from thinslice.labels.grid import Grid, Row
from thinslice.labels.headings import RANKED_ROLES, Meaning, key, meaning_of, rater_in, role_of
from thinslice.labels.layout import ColumnUse
from thinslice.labels.mapping import IGNORE, ColumnMap, Target, invalid_columns
from thinslice.labels.measures import Column, meaning_of_all, settle
from thinslice.labels.names import FILE_NAME, VideoNames
from thinslice.labels.problems import LabelProblem, quote, refusal
from thinslice.labels.values import is_number, is_rating, scale_in

TEXTS = ("subject", "source", "split", "transcript")
MAX_TRAIT_NAMES = 500
# Where a table has one of these, `id` numbers a survey's responses.
SURVEY_MARKS = {"submitdate", "startlanguage", "completiontime"}


class Plan:
    """What each column is. Video, rater and trait each come from a cell or from a heading."""

    def __init__(self, grid: Grid, mapping: ColumnMap) -> None:
        self.grid, self.mapping = grid, mapping
        self.columns = [
            Column(index, name, parts, scale=next(filter(None, map(scale_in, parts)), None))
            for index, (name, parts) in enumerate(zip(grid.names, grid.headings, strict=True))
        ]
        self.trait_names: dict[str, Column] = {}
        self.roles: dict[str, Column] = {}
        self.names = VideoNames([])

    def make(self, videos: Iterable[str] | None) -> None:
        """With no `videos`, whatever the table names is taken for one."""
        _give_meanings(self.columns, self.mapping)
        self._find_traits()
        if self.mapping.unused:
            missing = ", ".join(map(quote, list(self.mapping.unused)[:10]))
            found = ", ".join(quote(column.name) for column in self.columns[:40])
            raise invalid_columns(f"names {missing}, but the table's headings are {found}")
        for role in TEXTS:
            self._choose(role, self._headed(role))
        self._find_rater()
        self.names = VideoNames(self._named_videos() if videos is None else videos)
        self._find_videos()
        if "trait" in self.roles:
            self._find_scores()
        settle(self.columns)
        settle(list(self.trait_names.values()), repeats=True)
        self._require_ratings()

    @property
    def rated(self) -> list[Column]:
        """The columns whose cells are ratings."""
        return [column for column in self.columns if column.meaning or column.role == "score"]

    def text(self, row: Row, role: str) -> str:
        return row[self.roles[role].index] if role in self.roles else ""

    def problems(self) -> list[LabelProblem]:
        faulty = [each for each in (*self.columns, *self.trait_names.values()) if each.fault]
        return [
            LabelProblem(self.grid.header_row, each.name or None, each.fault or "")
            for each in faulty
        ]

    def describe(self, column: Column) -> ColumnUse:
        cells = self.grid.sample(column.index) if column.index >= 0 else []
        return ColumnUse(
            heading=column.name,
            other_headings=[part for part in column.parts if part and part != column.name],
            becomes=column.measure or (column.role if column.role != IGNORE else None),
            reversed=bool(column.meaning and column.meaning.reversed),
            rater=column.rater,
            video=column.video,
            note=column.note,
            examples=[cell[:80] for cell in dict.fromkeys(cells) if cell][:3],
        )

    def _free(self) -> list[Column]:
        return [column for column in self.columns if not (column.role or column.meaning)]

    def _headed(self, role: str) -> list[Column]:
        """The columns that the user gave a role, or else those headed with it, the surest first."""
        if mapped := [column for column in self.columns if column.role == role]:
            return mapped
        ranks = [(rank, column) for column in self._free() if (rank := _rank(column, role))]
        return [column for _, column in sorted(ranks, key=lambda pair: pair[0])]

    def _choose(self, role: str, columns: list[Column]) -> None:
        for column in columns[1:]:
            if column.mapped or key(column.name) == key(columns[0].name):
                column.fault = f"This repeats {quote(columns[0].name)}. Keep one column for {role}."
        if columns:
            columns[0].role = role
            self.roles[role] = columns[0]

    def _find_traits(self) -> None:
        """A long table names the trait in a cell, beside the rating."""
        headed = self._headed("trait")
        if not any(column.mapped for column in headed):
            if any(c.meaning and not c.meaning.short and not c.meaning.doubt for c in self.columns):
                return
            shares = [(self._share_of_traits(column), column) for column in self._free()]
            headed = [c for share, c in shares if share > (0 if c in headed else 0.5)][:1]
        self._choose("trait", headed)
        if headed:
            cells = Counter(self.text(row, "trait") for row in self.grid.rows)
            if len(cells) > MAX_TRAIT_NAMES:
                message = f"The column {quote(headed[0].name)} has too many names to be traits."
                raise refusal(self.grid.header_row, message)
            self.trait_names = {cell: Column(-1, cell, (cell,)) for cell in cells if cell}
            _give_meanings(list(self.trait_names.values()), self.mapping)
            for column in self.columns:  # beside a trait's name, `n` is a count
                column.meaning = None

    def _share_of_traits(self, column: Column) -> float:
        cells = Counter(filter(None, self.grid.sample(column.index)))
        meanings = {cell: meaning_of(cell) for cell, _ in cells.most_common(60)}
        named = [
            cell
            for cell, meaning in meanings.items()
            if (meaning and not meaning.doubt) or key(cell) in self.mapping.keys
        ]
        letters = [cell for cell in named if (meaning := meanings[cell]) and meaning.short]
        if len(letters) == len(named) < 3 and not _rank(column, "trait"):
            return 0
        return sum(cells[cell] for cell in named) / max(cells.total(), 1)

    def _find_rater(self) -> None:
        """The surest heading whose column is filled in, or else a response's id or time."""
        columns = self._headed("rater")
        if not any(column.mapped for column in columns):
            keys = {key(part) for column in self.columns for part in column.parts}
            columns += [c for c in self._free() if key(c.name) == "id" and keys & SURVEY_MARKS]
            columns += [c for c in self._free() if key(c.name) == "timestamp" and not c.index]
            cells = [set(self.grid.sample(column.index)) - {"anonymous"} for column in columns]
            filled = [c for c, each in zip(columns, cells, strict=True) if each and all(each)]
            some = [c for c, each in zip(columns, cells, strict=True) if any(each)]
            columns = (filled or some)[:1]
        self._choose("rater", columns)

    def _named_videos(self) -> list[str]:
        columns = self._headed("video")[:1] or [
            column
            for column in self._free()
            if any(FILE_NAME.search(cell[:1000]) for cell in self.grid.sample(column.index))
        ]
        videos: list[str] = []
        for column in columns[:3]:  # a later column may give the same videos' addresses
            known = VideoNames(videos)
            cells = dict.fromkeys(row[column.index] for row in self.grid.rows)
            videos += [cell for cell in cells if cell and not known.find(cell)]
        headings = (part[:1000] for column in self.columns for part in column.parts)
        return videos or FILE_NAME.findall(" ".join(headings))

    def _find_videos(self) -> None:
        """By heading, or else the column whose cells name videos, or else in each heading."""
        headed = self._headed("video")
        if any(column.mapped for column in headed):
            return self._choose("video", headed)
        # A subject's name or a participant's number may be the video's too.
        spare = [self.roles[role] for role in ("subject", "source", "rater") if role in self.roles]
        spare = [column for column in spare if not column.mapped]
        found = {
            column.index: [self.names.find(cell) if cell else [] for cell in sample]
            for column in self.columns
            if any(sample := self.grid.sample(column.index))
        }
        self._refuse_pairs(found)
        rated = [column for column in self.columns if column.meaning] or self._free()
        within = [(column, self.names.within(" ".join(column.parts))) for column in rated]
        in_headings = len({tuple(videos) for _, videos in within if videos}) > 1
        for group in (headed,) if in_headings else (headed, self._free(), spare):
            matches = [sum(map(bool, found.get(column.index, []))) for column in group]
            best = [c for c, n in zip(group, matches, strict=True) if n and n == max(matches)]
            if any(found[column.index] != found[best[0].index] for column in best):
                both = " and ".join(quote(column.name) for column in best)
                message = (
                    f"The columns {both} name different videos. Map one to video in `columns`."
                )
                raise refusal(self.grid.header_row, message)
            if best:
                if best[0].role == "rater":
                    del self.roles["rater"]
                return self._choose("video", best[:1])
        if headed or not any(videos for _, videos in within):
            return self._choose("video", headed[:1])
        for column, videos in within:
            if len(videos) == 1:
                column.video = videos[0]
            elif column.meaning or videos:
                column.fault = (
                    "Other headings name the video they rate. This names none, or several."
                )
                column.meaning = None
        return None

    def _refuse_pairs(self, found: dict[int, list[list[str]]]) -> None:
        full = [
            column
            for column in self.columns
            if not column.role
            and column.index in found
            and 2 * sum(map(bool, found[column.index])) > len(found[column.index])
            and not all(map(is_number, self.grid.sample(column.index)))
        ]
        for other in full[1:]:
            pairs = list(zip(found[full[0].index], found[other.index], strict=True))
            if 2 * sum(bool(a and b and a != b) for a, b in pairs) > len(pairs):
                raise refusal(
                    self.grid.header_row,
                    f"The columns {quote(full[0].name)} and {quote(other.name)} name different "
                    "videos in one row. Pairwise choices and rankings aren't read: give each "
                    "video its own ratings, or map the one rated to video in `columns`.",
                )

    def _find_scores(self) -> None:
        """A long table's ratings: one column, or one for each rater or video."""
        free, headed = self._free(), self._headed("score")
        filled = [c for c in free if c.name and any(map(is_rating, self.grid.sample(c.index)))]
        by_rater = [column for column in free if rater_in(column.name)]
        scores = [column for column in headed if column.mapped]
        scores = scores or [column for column in free if column.video] or by_rater
        if not scores:
            scores = [column for column in headed if column in filled] or headed or filled
            if len(scores) != 1:
                raise refusal(
                    self.grid.header_row,
                    f"The column {quote(self.roles['trait'].name)} names traits, but not "
                    "the column of ratings. Map it, or each rater's, to score in `columns`.",
                )
        for column in scores:
            column.role = "score"
            if len(scores) > 1 and not column.video:
                column.rater = column.name
        for column in self._free():
            if key(column.name) in ("reversed", "reverse", "keyed", "reversekeyed"):
                column.ask("Are some ratings still to be turned round? Name those traits reversed.")

    def _require_ratings(self) -> None:
        if self.problems():
            return
        sources = self.trait_names.values() if "trait" in self.roles else self.columns
        if not any(each.meaning for each in sources) and (
            self.trait_names or any(column.name for column in self._free())
        ):
            found = ", ".join(quote(each.name) for each in list(sources)[:40])
            raise refusal(
                self.grid.header_row,
                f"No column names a trait, {EXAMPLE}. The table has {found}. "
                "Say which is which in `columns`. Pairwise choices and rankings aren't read.",
            )


def _rank(column: Column, role: str) -> int:
    """From 1 for the role's surest heading. Zero if the column doesn't have the role."""
    found = next(filter(None, map(role_of, column.parts)), None)
    if found and found[0] == role:
        return found[1] + 1
    asks = role == "rater" and any(
        word in key(column.name) for word in ("prolificid", "workerid", "raterid", "yourname")
    )
    return len(RANKED_ROLES) if asks else 0


def _give_meanings(columns: list[Column], mapping: ColumnMap) -> None:
    targets: list[Target | None] = mapping.look_up(
        [c.name, *filter(None, c.parts)] for c in columns
    )
    for column, target in zip(columns, targets, strict=True):
        column.mapped = target is not None
        if isinstance(target, Meaning):
            column.meaning = replace(target, rater=rater_in(column.name))
        elif target:
            column.role = target
        else:
            column.meaning = meaning_of_all(column.parts)
