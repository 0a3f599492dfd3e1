"""A label table, checked, matched to its videos and averaged over its raters."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from thinslice.core.agreement import Agreement, measure_agreement
from thinslice.core.ratings import Comparison, Rating
from thinslice.core.traits import TRAITS
from thinslice.labels.answers import Answers
from thinslice.labels.columns import Plan
from thinslice.labels.files import read_grid
from thinslice.labels.headings import key
from thinslice.labels.instruments import trait_of
from thinslice.labels.layout import TableLayout
from thinslice.labels.mapping import ColumnMap, Columns
from thinslice.labels.problems import LabelError, LabelProblem, quote, unreadable
from thinslice.labels.scoring import Scoring
from thinslice.labels.values import Scale, is_rating, parse_scale

MAX_TABLE_BYTES = 16 * 2**20
HELD_OUT = ("test", "testing", "testset", "holdout", "heldout")


@dataclass(frozen=True)
class LabelRow:
    labels: tuple[float, ...]  # in TRAITS order, from 0 to 1: the raters' mean, or NaN for none
    subject: str | None = None
    source: str | None = None
    split: str | None = None
    transcript: str | None = None
    given: frozenset[str] = frozenset(TRAITS)  # the traits and texts that have a cell, even empty
    raters: int = 1  # who gave this video any label
    ratings: tuple[int, ...] = (1,) * len(TRAITS)  # how many each label is the mean of
    other: dict[str, str] = field(default_factory=dict)  # its cells in the unread columns

    @property
    def held_out(self) -> bool:
        """Whether its split is `test`."""
        return key(self.split or "") in HELD_OUT


@dataclass(frozen=True)
class LabelTable:
    rows: dict[str, LabelRow]  # by the video's name, as the caller gave it
    traits: tuple[str, ...]  # those that any row gives
    has_subjects: bool
    layout: TableLayout
    agreement: Agreement | None = None  # None unless two raters rated the same thing
    rows_without_video: tuple[str, ...] = ()
    videos_without_row: tuple[str, ...] = ()
    ratings: tuple[Rating, ...] = ()  # each rater's labels, before they were averaged
    comparisons: tuple[Comparison, ...] = ()


def read_labels(
    data: bytes,
    filename: str,
    videos: Sequence[str] | None,
    *,
    scale: str | None = None,
    remembered_scale: str | None = None,
    columns: Columns = None,
    stored: Sequence[str] = (),
    require_rows: bool = True,
    strict: bool = True,
    max_bytes: int = MAX_TABLE_BYTES,
) -> LabelTable:
    """Read labels for `videos`, or raise a LabelError that lists every problem.

    Each of `videos` needs a row unless `require_rows` is off; each of `stored` may have one. With
    `videos` None, the table's own names are taken. With `strict` off, rows and videos that have no
    partner are listed in the result, and are not problems. `remembered_scale` applies where
    neither `scale` nor the table gives one. `columns` is a mapping, or its JSON.
    """
    given, remembered = (
        parse_scale(s) if s and s.strip() else None for s in (scale, remembered_scale)
    )
    mapping = ColumnMap(columns)
    plan = Plan(read_grid(data, filename, max_bytes, mapping.keys), mapping)
    layout = TableLayout(header_rows=sorted(plan.grid.header_rows), rows=len(plan.grid.rows))
    try:
        try:
            if not plan.grid.rows:
                raise unreadable("it has a header but no rows.")
            plan.make(None if videos is None else [*videos, *stored])
        finally:
            _describe_columns(layout, plan)
        found = _gather(plan, videos or (), strict)
        scoring = Scoring(found.answers, given, remembered)
        ratings = scoring.ratings(found.problems)
        _describe_ratings(layout, found, scoring, ratings)
        unlisted = tuple(video for video in dict.fromkeys(videos or ()) if video not in found.texts)
        if strict and require_rows:
            heading = plan.roles["video"].name or None if "video" in plan.roles else None
            advice = "Add one, with empty cells if it has no labels."
            advice += " Previews and rejected work don't count." if found.discarded else ""
            found.problems += [
                LabelProblem(None, heading, f"The video {quote(video)} has no row. {advice}")
                for video in unlisted
            ]
        if found.problems:
            found.problems.sort(key=lambda problem: problem.row or math.inf)
            raise LabelError.listing(found.problems)
    except LabelError as error:
        layout.problems = list(error.problems)
        error.layout = layout
        raise
    rows = _average(found, ratings)
    traits = tuple(trait for trait in TRAITS if any(trait in row.given for row in rows.values()))
    return LabelTable(
        rows,
        traits,
        has_subjects="subject" in plan.roles,
        layout=layout,
        agreement=measure_agreement(ratings),
        rows_without_video=tuple(found.strays),
        videos_without_row=unlisted,
        ratings=tuple(ratings),
    )


def _gather(plan: Plan, videos: Sequence[str], strict: bool) -> Answers:
    problems = plan.problems()
    if "video" not in plan.roles and not any(column.video for column in plan.columns):
        message = (
            "No column names the videos. Add one called video, with each file's name, "
            "or map one to video in `columns`."
        )
        raise LabelError.listing([*problems, LabelProblem(plan.grid.header_row, None, message)])
    problems += [
        LabelProblem(
            None, None, f"{count} videos are named {quote(video)}. Give each its own name."
        )
        for video, count in Counter(videos).items()
        if count > 1
    ]
    found = Answers(plan, strict, problems)
    found.gather()
    return found


def _average(found: Answers, ratings: list[Rating]) -> dict[str, LabelRow]:
    given: dict[str | None, set[str]] = defaultdict(set)
    for answer in found.answers:
        given[answer.video].add(trait_of(answer.question.measure))
    labels, raters = defaultdict(list), defaultdict(set)
    for rating in ratings:
        labels[rating.clip, rating.trait].append(rating.value)
        raters[rating.clip].add(rating.rater)
    rows = {}
    for video, texts in found.texts.items():
        values = [labels.get((video, trait), []) for trait in TRAITS]
        rows[video] = LabelRow(
            tuple(fmean(each) if each else math.nan for each in values),
            **{role: text or None for role, text in texts.items()},
            given=frozenset(given[video] | texts.keys()),
            raters=len(raters[video]),
            ratings=tuple(map(len, values)),
        )
    return rows


def _describe_columns(layout: TableLayout, plan: Plan) -> None:
    layout.columns = [plan.describe(column) for column in plan.columns]
    layout.trait_names = [plan.describe(name) for name in plan.trait_names.values()]
    sources = [*plan.columns, *plan.trait_names.values()]
    layout.notes = [
        f"{quote(each.name)} was not read. {each.note}"
        for each in sources
        if each.note and not each.fault
    ]
    # A trait under a name that we don't know looks like any other column of numbers.
    missing = [t for t in TRAITS if t not in {trait_of(each.measure) for each in sources}]
    unread = [each for each in sources if not (each.role or each.meaning or each.note)]
    names = [
        quote(each.name)
        for each in unread
        if each.index < 0
        or (missing and each.name and any(map(is_rating, plan.grid.sample(each.index))))
    ]
    if names:
        layout.notes.append(
            f"Not read: {', '.join(names[:20])}. If one of these is a trait, say so in `columns`."
        )
    if any(column.numbered for column in plan.columns):
        layout.notes.append("Each trait's numbered columns were averaged, as raters' are.")


def _describe_ratings(
    layout: TableLayout, found: Answers, scoring: Scoring, ratings: list[Rating]
) -> None:
    used: Scale | None
    used, layout.scale_from = scoring.used()
    layout.scale = used.text if used else None
    layout.likert = list(scoring.ladder or ())
    layout.instrument = scoring.instrument
    layout.videos = len(found.texts)
    layout.raters = len({rating.rater for rating in ratings})
    if found.discarded:
        rows = ", ".join(map(str, found.discarded[:20])) + ", ..." * (len(found.discarded) > 20)
        layout.notes.append(f"Left out as previews, or as rejected or cancelled work: rows {rows}.")


def preview_labels(
    data: bytes,
    filename: str,
    videos: Sequence[str] | None = None,
    *,
    scale: str | None = None,
    remembered_scale: str | None = None,
    columns: Columns = None,
    max_bytes: int = MAX_TABLE_BYTES,
) -> TableLayout:
    """How a table would be read. A refusal is not raised, but listed in `problems`."""
    try:
        return read_labels(
            data,
            filename,
            videos or None,
            scale=scale,
            remembered_scale=remembered_scale,
            columns=columns,
            require_rows=False,
            max_bytes=max_bytes,
        ).layout
    except LabelError as error:
        return error.layout or TableLayout(problems=list(error.problems))
