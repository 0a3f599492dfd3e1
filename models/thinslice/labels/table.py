"""A label table, checked, matched to its videos and averaged over its raters."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from thinslice.core.agreement import Agreement, measure_agreement
from thinslice.core.ratings import Comparison, Rating
from thinslice.core.traits import TRAITS
from thinslice.labels import measures, roles
from thinslice.labels import videos as video_columns
from thinslice.labels.files import read_grid
from thinslice.labels.grid import IGNORE, Column
from thinslice.labels.headings import Meaning, key, meaning_of_all
from thinslice.labels.instruments import trait_of
from thinslice.labels.layout import ColumnUse, TableLayout
from thinslice.labels.mapping import ColumnMap, Columns
from thinslice.labels.problems import Answer, LabelError, ask, listed, quote, unreadable
from thinslice.labels.roles import Reading
from thinslice.labels.rows import Rows
from thinslice.labels.scoring import Scoring
from thinslice.labels.tools import apply_tools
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
    reading = Reading(read_grid(data, filename, max_bytes, mapping.recognise), mapping)
    found, layout = Rows(reading, strict), TableLayout(rows=len(reading.grid.rows))
    try:
        _work_out_columns(reading, None if videos is None else [*videos, *stored], shared_columns)
        found.gather()
        scoring = Scoring(reading, found.responses, given, remembered)
        ratings = scoring.ratings()
        used, layout.scale_from = scoring.used()
        layout.scale = used.text if used else None
        layout.likert, layout.instrument = list(scoring.ladder or ()), scoring.instrument
        layout.raters = len({r.rater for r in ratings} | {c.rater for c in found.comparisons})
        unlisted = _check_videos(found, videos or (), strict and require_rows)
        if reading.problems:
            raise LabelError.listing(sorted(reading.problems, key=lambda p: p.row or math.inf))
    except LabelError as error:
        layout.problems, layout.proposal = list(error.problems), _proposal(error)
        error.layout = layout
        raise
    finally:
        _describe(layout, found)
    names = (*TRAITS, *mapping.traits)
    rows = _average(found, ratings, names)
    labelled = {each.trait for each in found.comparisons}.union(*(r.given for r in rows.values()))
    return LabelTable(
        rows,
        traits=tuple(name for name in names if name in labelled),
        has_subjects="subject" in reading.roles,
        layout=layout,
        agreement=measure_agreement(ratings),
        rows_without_video=tuple(found.strays),
        videos_without_row=unlisted,
        ratings=tuple(ratings),
        comparisons=tuple(found.comparisons),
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


def _work_out_columns(reading: Reading, videos: Sequence[str] | None, shared_columns: bool) -> None:
    """The tool's word comes first, then the user's, then the headings'. The rest is asked."""
    grid, mapping = reading.grid, reading.mapping
    apply_tools(grid)
    grid.name_columns()
    if not grid.rows:
        raise unreadable("it has a header but no rows.")
    mapping.apply(grid.columns)
    roles.assign_roles(reading)
    measures.find_trait_column(reading)
    if not shared_columns:
        mapping.require_used(grid.columns)
    is_long, compares = "trait" in reading.roles, "winner" in reading.roles
    if compares and not is_long:
        raise unreadable("it compares videos, but has no column called trait to say on what.")

    sources = video_columns.find_videos(reading, videos)
    headings = video_columns.take_videos_from_headings(reading, files_only=bool(sources))
    meanings = {c: meaning_of_all(headings.get(c, c.parts), mapping.traits) for c in grid.columns}
    video_columns.bind_to_columns(reading, sources)
    named = {c: meaning_of_all(c.parts, mapping.traits) for c in reading.trait_names.values()}
    for name, meaning in named.items():
        name.rater = meaning.rater
    if is_long:
        measures.settle(reading, named)
        if not compares:
            measures.find_score_columns(reading, meanings)
        # Beside a trait's name, `n` is a count, and a heading that names a trait is in doubt.
        meanings = {
            column: Meaning() if each.short or not each.measure else replace(each, doubt="words")
            for column, each in meanings.items()
        }
    measures.settle(reading, meanings)
    measures.settle_repeats(reading, meanings)

    rated = reading.rated
    if not reading.problems and not any(c.measure for c in (*rated, *named)):
        unread = [c for c in named if c.free] or measures.holding_ratings(reading.free)
        if unread:
            measures.ask_which_trait(reading, unread, groups := video_columns.groups_of(unread))
            rated = list(groups)
    unplaced = [c for c in rated if not (c.video or c.video_column)]
    if unplaced or not (sources or rated or compares):
        video_columns.ask_which_video(reading, unplaced, sources)
    roles.ask_about_people(reading)
    roles.ask_about_rows(reading)
    if unplaced or not (sources or reading.rated or compares):
        raise LabelError.listing(reading.problems)


def _check_videos(found: Rows, videos: Sequence[str], require_rows: bool) -> tuple[str, ...]:
    """The videos that have no row. One whose rows were all left out is not a problem."""
    problems, column = found.reading.problems, found.reading.roles.get("video")
    counts = Counter(videos)
    for video, count in counts.items():
        if count > 1:
            message = f"{count} videos are named {quote(video)}. Give each its own name."
            problems.append(ask("duplicate", None, message))
        if require_rows and video not in found.texts and video not in found.skipped_videos:
            message = f"The video {quote(video)} has no row. Add one, even if it has no labels."
            problems.append(ask("no_row", (column and column.name) or None, message))
    return tuple(video for video in counts if video not in found.texts)


def _average(found: Rows, ratings: list[Rating], traits: Sequence[str]) -> dict[str, LabelRow]:
    given: dict[str | None, set[str]] = defaultdict(set)
    for response in found.responses:
        given[response.video].add(trait_of(response.question.measure or ""))
    labels, raters = defaultdict(list), defaultdict(set)
    for rating in ratings:
        labels[rating.clip, rating.trait].append(rating.value)
        raters[rating.clip].add(rating.rater)
    columns = found.reading.grid.columns if "video" in found.reading.roles else []
    unread = [c for c in columns if c.name and c.free]
    rows = {}
    for video, texts in found.texts.items():
        values = [labels.get((video, trait), []) for trait in traits]
        cells = {c.name: {c[index] for index in found.indices[video]} - {""} for c in unread}
        rows[video] = LabelRow(
            tuple(fmean(each) if each else math.nan for each in values),
            **{role: text or None for role, text in texts.items()},
            given=frozenset(given[video] | texts.keys()),
            raters=len(raters[video]),
            ratings=tuple(map(len, values)),
            other={name: each.pop() for name, each in cells.items() if len(each) == 1},
        )
    return rows


def _proposal(error: LabelError) -> Answer | None:
    likeliest = [problem.answers[0] for problem in error.problems if problem.answers]
    columns = {heading: value for each in likeliest for heading, value in each.columns.items()}
    scale = next((each.scale for each in likeliest if each.scale), None)
    return Answer("The likeliest answers", columns, scale) if likeliest else None


def _describe(layout: TableLayout, found: Rows) -> None:
    reading, grid = found.reading, found.reading.grid
    names = list(reading.trait_names.values())
    layout.header_rows, layout.videos = grid.header_rows, len(found.texts)
    layout.columns, layout.trait_names = list(map(_use, grid.columns)), list(map(_use, names))
    questions, aside = {each.question for each in reading.problems}, defaultdict(list)
    for column in (*grid.columns, *names):
        if column.note and column.note not in questions:
            aside[column.note].append(column.name)
    layout.notes = [f"{listed(each)} was not read. {note}" for note, each in aside.items()]
    # A trait under a name that we don't know looks like any other column of numbers.
    read = {trait_of(column.measure) for column in (*grid.columns, *names) if column.measure}
    unread = [name for name in names if name.free]
    if not read >= {*TRAITS, *reading.mapping.traits}:
        unread += measures.holding_ratings(reading.free)
    if unread:
        layout.notes.append(
            f"Not read: {listed((column.name for column in unread), 20)}. "
            "If one of these is a trait, say so in `columns`, or declare it in `traits`."
        )
    layout.notes += grid.notes
    if found.skipped:
        numbers = list(dict.fromkeys(found.skipped))
        rows = ", ".join(map(str, numbers[:20])) + ", ..." * (len(numbers) > 20)
        marks = (c for c in grid.columns if not c.skip.isdisjoint(cell or "" for cell in c.cells))
        layout.notes.append(
            f"Left out, because {listed(c.name for c in marks)} marks them as previews, spam, "
            f"rejected or otherwise invalid: rows {rows}."
        )


def _use(column: Column) -> ColumnUse:
    skips = f"Rows marked {listed(sorted(column.skip))} don't count." if column.skip else None
    return ColumnUse(
        heading=column.name,
        other_headings=[part for part in column.parts if part and part != column.name],
        becomes=column.measure or (None if column.role in (IGNORE, "skip") else column.role),
        reversed=bool(column.measure and column.reversed),
        scale=column.scale.text if column.measure and column.scale else None,
        rater=column.rater,
        video=column.video,
        note=column.note or skips,
        examples=[cell[:80] for cell in column.values(3)],
    )
