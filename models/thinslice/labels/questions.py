"""Whatever in a table's columns has two readings, each with the `columns` that would settle it.

The word lists here never change a label. They choose what to ask, and which answer to put first.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from thinslice.labels.columns import TEXTS, TableColumns
from thinslice.labels.grid import IGNORE, Column
from thinslice.labels.headings import ADJECTIVES, bare, key, role_of, words
from thinslice.labels.instruments import ITEMS, missing_items
from thinslice.labels.mapping import EMPTY
from thinslice.labels.names import FILE_NAME
from thinslice.labels.problems import Answer, LabelProblem, ProblemCode, ask, listed, quote

Questions = Iterator[LabelProblem]

PERSON = re.compile(
    r"(?:\w+ )?(user(name)?|participant|speaker|creator|person|people|sub(j|ject)?|candidate"
    r"|author|owner|uploader|member|account|customer|client|employee|student|patient|interviewee"
    r"|applicant|respondent|target|ratee|actor|talent|performer|presenter|host|teacher|streamer"
    r"|influencer|seller|individual|identity|profile|channel|handle|viewer|volunteer|proband"
    r"|reviewer)( ?(id|uuid|name|number|no|nr|code|key|email|hash|shown|rated|in (video|clip)))?"
    r"|(full |first |last |sur)?name|e ?mail|who|ppt?|vp|[pus] ?id"
)
INVALID = (
    r"reject\w*|spam|preview|invalid|exclu\w+|fail\w*|practice|returned|timed out|screened out"
    r"|withdr\w+|cancell?ed|deleted|draft|discard\w*|incomplete|pilot|skip\w*|duplicate|bot|self"
    r"|flag\w*|drop\w*|remove\w*|outlier|ignore|unusable|disqualified|void|superseded"
)
FLAG = re.compile(
    rf"\b(?:(?P<negative>{INVALID}|test|warm ?up|stuffing)|status|valid\w*|approved?|accepted"
    r"|include\w*|keep|usable|use|finished|completed?|attention|attn|check|catch|passed|pass|qc|qa"
    r"|consent\w*|verified|ok|filter)\b"
)
NOT_A_RATER = re.compile(
    r"mean|average|avg|median|sd|std|total|sum|consensus|gold|model|prediction|test|preview|self"
)
QUALIFIER = re.compile(
    r"(is )?(reversed?|rev|keyed|direction|polarity)( (keyed|coded|scored))?|weight|out of"
    r"|units?|(rating )?scale( (min|max|points))?|max (score|rating|points)"
)
PARTNERS = {
    "score": "trait",
    "winner": "each of left, right and trait",
    "left": "right",
    "right": "left",
}
YES, NO = {"1", "true", "yes", "y", "x"}, {"0", "false", "no", "n", ""}
# What the columns about one video may share: `Video 2:`, or the `2_` of a Qualtrics loop.
GROUP = re.compile(r"(?i)^\d+_|(?<![a-z])(?:video|clip|stimulus|person|target|film|v)[ _#]*\d+\D?")


def open_questions(table: TableColumns) -> list[LabelProblem]:
    topics = (_roles, _headings, _items, _repeats, _traits, _videos, _people, _rows, _summaries)
    row = next(iter(table.grid.header_rows), None)
    return [replace(question, row=row) for topic in topics for question in topic(table)]


def _one_of(columns: list[Column], value: str | None = None) -> list[Answer]:
    """An answer for each column: that it is the one, and the others are not read."""
    ignored = _each(columns, IGNORE)
    return [Answer(f"It is {quote(c.name)}", ignored | _each([c], value)) for c in columns[:4]]


def _each(columns: list[Column], value: str | None = None) -> dict[str, str]:
    """The `columns` that gives each column a value, or else the measure that it has."""
    return {c.name: value or _value(c.measure, c.reversed) for c in columns}


def _value(measure: str | None, reverse: bool) -> str:
    return f"{measure} reversed" if reverse else str(measure)


def _roles(table: TableColumns) -> Questions:
    for role in (*TEXTS, "rater", "trait", "left", "right", "winner"):
        columns = table.roles[role]
        if any(column.cells != columns[0].cells for column in columns):
            text = f"Which of {listed(c.name for c in columns)} gives the {role}?"
            yield ask("which_column", columns[1].name, text, *_one_of(columns, role))
    if (traits := table.only("trait")) and not table.unstacked:
        role = "winner" if table.compares else "score"
        scores = [c for c in table.free if c.name and (c.has_ratings or table.compares)]
        every = [Answer("Each is another rater's", _each(scores, role))] * (len(scores) > 1)
        text = f"{quote(traits.name)} names traits. Which column has the {role}?"
        neither = Answer("It is not what was rated", {traits.name: IGNORE})
        yield ask("which_column", None, text, *_one_of(scores, role), *every, neither)
    for column in table.grid.columns:
        if column.role in PARTNERS and column not in table.roles[column.role]:
            text = f"A {column.role} needs a column for {PARTNERS[column.role]}. Map one, too."
            yield ask("which_column", column.name, text)
    for column in table.unstacked:
        video = column.video if isinstance(column.video, Column) else column
        is_lost = table.compares or any(column[index] and video[index] for index in column.cells)
        if column.parts[0] == EMPTY and column.free and is_lost:
            rows = listed(table.grid.rows[index] for index in column.cells)
            text = f"The rows {rows} name no trait. Fill it in."
            yield ask("which_trait", None, text, Answer("They are no ratings", {EMPTY: IGNORE}))


def _headings(table: TableColumns) -> Questions:
    groups = defaultdict(list)
    for column, meaning in table.doubts.items():
        doubt = "aside" if column.name == "n" else meaning.doubt
        groups[doubt, meaning.reversed].append(column)
    for (doubt, reverse), columns in groups.items():
        measures = {column.name: table.doubts[column].measure for column in columns}
        beside = (c for c in table.rated if c.measure in measures.values())
        kept = _each([column for column in beside if any(map(column.overlaps, columns))])
        answers = [
            Answer(
                "Yes, but reverse-coded" if flip else "Yes, as it stands",
                kept | {name: _value(measure, flip) for name, measure in measures.items()},
            )
            for flip in (reverse, not reverse)
        ]
        answers.insert(0 if doubt == "aside" or kept else 2, Answer("No", _each(columns, IGNORE)))
        traits = ", ".join(dict.fromkeys(map(str, measures.values())))
        text = f"Is {listed(measures)} a rating of the {traits} of the person shown?"
        code: ProblemCode = "which_direction" if doubt == "direction" else "which_trait"
        yield ask(code, columns[0].name, text, *answers)


def _items(table: TableColumns) -> Questions:
    items = [column for column in table.rated if column.measure in ITEMS]
    measures = {column.measure or "" for column in items}
    unread = Answer("Leave the items out", _each(items, IGNORE))
    if len({ITEMS[measure].instrument for measure in measures}) > 1:
        yield ask("which_trait", items[0].name, "It has items of both TIPI and BFI-10.", unread)
    elif (missing := missing_items(measures)) and not table.doubts:
        text = f"This is an item of a questionnaire that lacks {', '.join(missing)}."
        yield ask("which_trait", items[0].name, text, unread)


def _repeats(table: TableColumns) -> Questions:
    """Columns for one trait of one video are averaged only where each is another rater's."""
    for group in table.repeats():
        named = [column for column in group if column.rater]
        opposed = len({column.reversed for column in group}) > 1
        are_raters = len({column.rater for column in named}) == len(group)
        if are_raters and (not opposed or all(column.mapped for column in group)):
            continue
        if not any(one.overlaps(other) for one, other in combinations(group, 2)):
            continue
        second = {group[1].name: _value(group[1].measure, not group[1].reversed)}
        answers = [
            Answer("Each is another rater's, or another item", _each(group)),
            Answer("So, but the second is reverse-coded", _each(group) | second),
            *_one_of(group),
        ]
        if 1 < len(named) < len(group):
            answers.insert(0, Answer("The raters' own", _each(group, IGNORE) | _each(named)))
        relation = "is the opposite of" if opposed else "repeats"
        text = f"This {relation} {quote(group[0].name)}. Which column gives {group[0].measure}?"
        yield ask("which_column", group[1].name, text, *answers)


def _unread(table: TableColumns) -> list[Column]:
    """In a table where nothing names a trait, the columns that may hold the ratings."""
    if table.rated or table.doubts or (table.roles["trait"] and not table.unstacked):
        return []
    rest = [column for column in table.unstacked or table.free if column.free and column.name]
    has_texts = any(map(table.only, TEXTS))
    return [column for column in rest if column.has_ratings] or ([] if has_texts else rest)


def _traits(table: TableColumns) -> Questions:
    proposed = {}
    for column in (unread := _unread(table)):
        heading = max(column.parts, key=len)
        # One pattern serves the same question about every video.
        tail = re.search(r"\[[^\[\]]+\]$| - [^-]+$", heading)
        terms = set(words(tail[0] if tail else heading).split())
        for trait in (trait for trait, each in ADJECTIVES.items() if terms & set(each.split())):
            proposed[f"*{tail[0]}" if tail else column.name] = trait
    if unread:
        text = (
            f"No column names a trait. The table has {listed((c.name for c in unread), 40)}. "
            "Declare traits of your own in `traits`. Map a column of the Big Five in `columns`, as "
            'in {"Q1": "openness"}, where * stands for any text. Score a questionnaire other than '
            "TIPI and BFI-10 yourself."
        )
        answers = [Answer("They mean what their words suggest", proposed)] if proposed else []
        yield ask("which_trait", None, text, *answers)


def _videos(table: TableColumns) -> Questions:
    sources, columns = table.roles["video"], [*table.rated, *table.doubts, *_unread(table)]
    unplaced = [column for column in columns if not column.video]
    twice = [c for c in columns if not c.mapped and FILE_NAME.search(" ".join(c.parts)[:1000])]
    if sources and any(isinstance(column.video, str) for column in twice):
        text = f"Both headings and {quote(sources[0].name)} name videos. Which are rated?"
        by_cells = Answer("The column's", _each(twice, f"of {sources[0].name}"))
        by_headings = Answer("The headings'", _each(sources, IGNORE))
        yield ask("which_video", None, text, by_headings, by_cells)
    if table.compares or (not unplaced and (columns or table.only("video"))):
        return
    patterns = dict.fromkeys(
        f"{'*' * (found.start() > 0)}{found[0]}{'*' * (found.end() < len(found.string))}"
        for column in unplaced
        if (found := next(filter(None, map(GROUP.search, column.parts)), None))
    )
    if len(patterns) > 1:
        videos = [*([column.name for column in sources] or table.names.exact), *patterns]
        text = f"Which video is each of the groups {listed(patterns)} about?"
        pairs = {pattern: f"of {video}" for pattern, video in zip(patterns, videos, strict=False)}
        yield ask("which_video", None, text, Answer("These, if the order is right", pairs))
    elif sources:
        text = (
            f"The columns {listed(c.name for c in sources)} name different videos in one row. "
            "Which is rated? For choices between two, map columns to left, right and winner."
        )
        yield ask("which_video", sources[-1].name, text, *_one_of(sources, "video"))
    elif len(unplaced) < len(columns):
        text = f"Which video is {listed(c.name for c in unplaced)} about? Map it to `of NAME.mp4`."
        yield ask("which_video", None, text, Answer("It is no rating", _each(unplaced, IGNORE)))
    else:
        naming = table.naming_videos([c for c in table.grid.columns if c not in columns])
        answers = [Answer(f"{quote(c.name)} names them", {c.name: "video"}) for c in naming[:3]]
        text = "No column names the videos. Add one called video, or map one to it in `columns`."
        yield ask("which_video", None, text, *answers)


def _people(table: TableColumns) -> Questions:
    """A column of people's ids may name the person shown or the rater."""
    subject, rater, video = map(table.only, ("subject", "rater", "video"))
    has_rater = bool(rater and (rater.mapped or role_of(*rater.parts) == "rater"))
    has_labels = bool(table.rated or table.doubts)

    def can_be_subject(column: Column) -> bool:
        """Whether each video has one of its values at most."""
        pairs = {
            (video[i], cell) for i, cell in column.cells.items() if video and video[i] and cell
        }
        return bool(video) and len(pairs) == len(dict(pairs))

    people = [c for c in table.free if any(PERSON.fullmatch(bare(part)) for part in c.parts)]
    if subject and subject.values():
        is_one = video and len(set(subject.cells.values())) == 1 < len(video.values())
        is_odd = is_one or not can_be_subject(subject) or "(" in subject.name
        if not video or (is_odd and has_labels and not (has_rater or subject.mapped)):
            people, subject = [subject, *people], None
        elif has_rater or not has_labels:
            return
    else:
        subject = None
    for column in filter(Column.values, people):
        shown = Answer("It names the person shown", {column.name: "subject"})
        rates = Answer("It names the rater", {column.name: "rater"})
        neither = Answer("It names neither", {column.name: IGNORE})
        answers = [neither, rates] if has_rater else [rates, neither]
        if not subject and can_be_subject(column):
            answers, subject = [shown, rates, neither], column
        has_rater |= answers[0] is rates
        text = f"Does {quote(column.name)} name the person shown in the video, or the rater?"
        yield ask("which_person", column.name, text, *answers)


def _rows(table: TableColumns) -> Questions:
    """An unread column may say which rows count, or how they are to be read."""
    ratings = (*table.rated, *table.doubts)
    answered = {index for column in ratings for index, cell in column.cells.items() if cell}
    for column in (column for column in table.free if column not in table.doubts):
        counts = Counter(column[index] for index in sorted(answered))
        few = [cell for cell, _ in reversed(counts.most_common())] if len(counts) <= 8 else []
        name, unread = column.name, Answer("Every row counts as it is", {column.name: IGNORE})
        invalid = [cell for cell in few if re.fullmatch(INVALID, words(cell))]
        flag = FLAG.search(bare(name))
        negative = flag and flag["negative"]
        if {"train", "test"} <= set(map(key, few)) and not table.roles["split"]:
            split = Answer("Its test rows are held out", {name: "split"})
            yield ask("which_rows", name, f"Is {quote(name)} the split?", split, unread)
        elif QUALIFIER.fullmatch(bare(name)) and {cell.lower() for cell in few} - NO:
            text = (
                f"{quote(name)} may change what a row's ratings mean, but it can't be applied. "
                "Put all ratings on one scale and in one direction first."
            )
            yield ask("which_rows", name, text, unread)
        elif invalid or (flag and len(few) > 1) or (negative and {*map(str.lower, counts)} - NO):
            likeliest = sorted(few, key=lambda cell: cell.lower() not in (YES if negative else NO))
            choices = [invalid] if invalid else [[x] for x in likeliest[:4]] or [column.values()]
            answers = [_skipping(column, "skip", cells) for cells in choices]
            text = f"Does {quote(name)} mark rows that should be left out?"
            yield ask("which_rows", name, text, *answers, unread)


def _summaries(table: TableColumns) -> Questions:
    """A row that stands among the raters' may be their mean, or a model's."""
    first = None if table.roles["video"] or table.roles["trait"] else table.grid.columns[0]
    column = table.only("rater") or first
    odd = [cell for cell in column.values() if NOT_A_RATER.fullmatch(words(cell))] if column else []
    if column and odd and not column.mapped:
        answers = _skipping(column, "rater skip", odd), Answer("Yes", {column.name: "rater"})
        yield ask("which_rows", column.name, f"Are the rows of {listed(odd)} a rater's?", *answers)


def _skipping(column: Column, verb: str, cells: list[str]) -> Answer:
    marks = [cell or EMPTY for cell in (*cells, *column.skip)]
    return Answer(
        f"Rows marked {listed(marks)} don't count", {column.name: f"{verb} {'|'.join(marks)}"}
    )
