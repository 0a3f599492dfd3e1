"""A label table, checked, matched to its videos and averaged over its raters."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from thinslice.core.agreement import Agreement, measure_agreement
from thinslice.core.ratings import Comparison, Rating
from thinslice.core.traits import TRAITS
from thinslice.labels.columns import TableColumns
from thinslice.labels.files import read_grid
from thinslice.labels.grid import IGNORE, Column
from thinslice.labels.headings import key
from thinslice.labels.instruments import trait_of
from thinslice.labels.layout import ColumnUse, TableLayout
from thinslice.labels.mapping import ColumnMap, Columns, invalid_columns
from thinslice.labels.problems import Answer, LabelError, LabelProblem, ask, listed, quote
from thinslice.labels.questions import open_questions
from thinslice.labels.rows import RowReader
from thinslice.labels.scoring import Scoring
from thinslice.labels.values import parse_scale

MAX_TABLE_BYTES = 16 * 2**20
HELD_OUT = ("test", "testing", "testset", "holdout", "heldout")


@dataclass(frozen=True)
class LabelRow:
    """What a table says of one video. Tuples have the Big Five, and then the caller's traits."""

    labels: tuple[float, ...]  # from 0 to 1: the raters' mean, or NaN for none
    subject: str | None = None
    source: str | None = None
    split: str | None = None
    transcript: str | None = None
    given: frozenset[str] = frozenset(TRAITS)  # the traits and texts that have a cell, even empty
    raters: int = 1  # who gave this video any label
    ratings: tuple[int, ...] = (1,) * len(TRAITS)  # how many each label is the mean of
    other: dict[str, str] = field(default_factory=dict)  # unread columns with one value for it

    @property
    def held_out(self) -> bool:
        """Whether its split is `test`."""
        return key(self.split or "") in HELD_OUT


@dataclass(frozen=True)
class LabelTable:
    rows: dict[str, LabelRow]  # by the video's name, as the caller gave it
    traits: tuple[str, ...]  # those that any row rates or compares
    has_subjects: bool
    layout: TableLayout
    agreement: Agreement | None = None  # None unless two raters rated the same thing
    rows_without_video: tuple[str, ...] = ()
    videos_without_row: tuple[str, ...] = ()
    ratings: tuple[Rating, ...] = ()  # each rater's labels, before they were averaged
    comparisons: tuple[Comparison, ...] = ()
    unused_columns: frozenset[str] = frozenset()  # keys of `columns` that name no heading here


def read_labels(
    data: bytes,
    filename: str,
    videos: Sequence[str] | None,
    *,
    scale: str | None = None,
    remembered_scale: str | None = None,
    columns: Columns = None,
    shared_columns: bool = False,
    traits: Sequence[str] = (),
    stored: Sequence[str] = (),
    require_rows: bool = True,
    strict: bool = True,
    max_bytes: int = MAX_TABLE_BYTES,
) -> LabelTable:
    """Read labels for `videos`, or raise a LabelError that lists every problem and question.

    Each of `videos` needs a row unless `require_rows` is off; each of `stored` may have one. With
    `videos` None, the table's own names are taken. With `strict` off, rows and videos that have no
    partner are listed in the result, and are not problems. `remembered_scale` applies where
    neither `scale` nor the table gives one. `columns` is a mapping, or its JSON. `traits` are
    names of the caller's own, which may be headings as the Big Five may. With `shared_columns`,
    `columns` also serves other tables, so the caller checks that each key was used by one of them.
    """
    given, remembered = (
        parse_scale(text) if text and text.strip() else None for text in (scale, remembered_scale)
    )
    mapping = ColumnMap(columns, traits)
    table = TableColumns(read_grid(data, filename, max_bytes, mapping.recognise), mapping)
    layout = TableLayout(header_rows=table.grid.header_rows, rows=len(table.grid.rows))
    try:
        table.settle(None if videos is None else [*videos, *stored])
        if mapping.unused and not shared_columns:
            headings = listed((column.name for column in table.grid.columns), 40)
            raise invalid_columns(
                f"names {listed(mapping.unused)}, but the headings are {headings}"
            )
        scoring = Scoring(table, given, remembered)
        problems = [*open_questions(table), *scoring.questions()]
        codes = {problem.code for problem in problems}
        if "which_video" in codes:
            raise LabelError.listing(problems)
        rows = RowReader(table, scoring, strict=strict)
        rows.read()
        # What looks like a duplicate may be none, once it is known who is who and which rows count.
        is_early = bool(codes & {"which_person", "which_rows"})
        problems += [each for each in rows.problems if each.code != "duplicate" or not is_early]
        problems += _check_videos(rows, videos or (), require_rows=strict and require_rows)
        ratings, (used, layout.scale_from) = rows.ratings, scoring.used()
        layout.scale, layout.videos = used.text if used else None, len(rows.videos)
        layout.likert, layout.instrument = list(scoring.ladder or ()), scoring.instrument
        layout.raters = len({r.rater for r in ratings} | {c.rater for c in rows.comparisons})
        if problems:
            raise LabelError.listing(sorted(problems, key=lambda each: each.row or math.inf))
    except LabelError as error:
        layout.problems, layout.proposal = list(error.problems), _proposal(error)
        error.layout = layout
        raise
    finally:
        layout.columns = list(map(_use, table.grid.columns))
        layout.trait_names, layout.notes = list(map(_use, table.unstacked)), _notes(table)
    names = (*TRAITS, *mapping.traits)
    labelled = {c.trait for c in rows.comparisons}.union(*(v.traits for v in rows.videos.values()))
    return LabelTable(
        _average(rows, ratings, names),
        traits=tuple(name for name in names if name in labelled),
        has_subjects=bool(table.roles["subject"]),
        layout=layout,
        agreement=measure_agreement(ratings),
        rows_without_video=tuple(rows.strays),
        videos_without_row=tuple(video for video in videos or () if video not in rows.videos),
        ratings=tuple(ratings),
        comparisons=tuple(rows.comparisons),
        unused_columns=frozenset(mapping.unused),
    )


def preview_labels(
    data: bytes, filename: str, videos: Sequence[str] | None = None, **options: Any
) -> TableLayout:
    """How `read_labels` would read a table. A refusal is not raised, but listed in `problems`."""
    try:
        return read_labels(data, filename, videos or None, require_rows=False, **options).layout
    except LabelError as error:
        return error.layout or TableLayout(problems=list(error.problems))


def _check_videos(
    rows: RowReader, videos: Sequence[str], require_rows: bool
) -> Iterator[LabelProblem]:
    column = rows.table.only("video")
    for video, count in Counter(videos).items():
        if count > 1:
            yield ask("duplicate", None, f"{count} videos are named {quote(video)}. Rename them.")
        if require_rows and video not in rows.videos:
            message = f"The video {quote(video)} has no row. Add one, even if it has no labels."
            yield ask("no_row", column.name if column else None, message)


def _average(rows: RowReader, ratings: list[Rating], traits: Sequence[str]) -> dict[str, LabelRow]:
    labels, raters = defaultdict(list), defaultdict(set)
    for rating in ratings:
        labels[rating.clip, rating.trait].append(rating.value)
        raters[rating.clip].add(rating.rater)
    unread = [column for column in rows.table.free if column.name and rows.table.only("video")]
    averaged = {}
    for video, said in rows.videos.items():
        values = [labels.get((video, trait), []) for trait in traits]
        cells = {c.name: {c[index] for index in said.indices} - {""} for c in unread}
        averaged[video] = LabelRow(
            tuple(fmean(each) if each else math.nan for each in values),
            **{role: text or None for role, text in said.texts.items()},
            given=frozenset(said.traits | said.texts.keys()),
            raters=len(raters[video]),
            ratings=tuple(map(len, values)),
            other={name: each.pop() for name, each in cells.items() if len(each) == 1},
        )
    return averaged


def _proposal(error: LabelError) -> Answer | None:
    likeliest = [problem.answers[0] for problem in error.problems if problem.answers]
    columns = {
        heading: value for each in likeliest[::-1] for heading, value in each.columns.items()
    }
    scale = next((each.scale for each in likeliest if each.scale), None)
    return Answer("The likeliest answers", columns, scale) if likeliest else None


def _notes(table: TableColumns) -> list[str]:
    aside = defaultdict(list)
    for column in table.every:
        aside[column.note].append(column.name)
    notes = [f"{listed(each)} was not read. {note}" for note, each in aside.items() if note]
    # A trait under a name that we don't know looks like any other column of numbers.
    lacking = {*TRAITS, *table.mapping.traits} - {trait_of(c.measure or "") for c in table.rated}
    columns = [*table.unstacked, *(table.grid.columns if lacking else ())]
    if unread := [
        c.name for c in columns if c.name and c.free and (c.has_ratings or table.compares)
    ]:
        advice = "If one of these is a trait, say so in `columns`, or declare it in `traits`."
        notes.append(f"Not read: {listed(unread, 20)}. {advice}")
    return [*notes, *table.grid.notes]


def _use(column: Column) -> ColumnUse:
    skips = f"Rows marked {listed(sorted(column.skip))} don't count." if column.skip else None
    return ColumnUse(
        heading=column.name,
        other_headings=[part for part in column.parts if part and part != column.name],
        becomes=column.measure or (None if column.role == IGNORE else column.role),
        reversed=bool(column.measure and column.reversed),
        scale=column.scale.text if column.measure and column.scale else None,
        rater=column.rater,
        video=column.video if isinstance(column.video, str) else None,
        note=column.note or skips,
        examples=[cell[:80] for cell in column.values(3)],
    )
