"""The columns that say something about a rating: who gave it, of whom, and whether it counts."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from thinslice.labels.grid import IGNORE, Column, Grid
from thinslice.labels.headings import bare, key, role_of, words
from thinslice.labels.mapping import EMPTY, ColumnMap
from thinslice.labels.names import VideoNames
from thinslice.labels.problems import Answer, LabelProblem, ProblemCode, ask, listed, quote

TEXTS = ("subject", "source", "split", "transcript")
PAIR = ("left", "right", "winner")

# These patterns never decide anything. They only choose the columns to ask about.
PERSON = re.compile(
    r"(?:\w+ )?(user(name)?|participant|speaker|creator|person|people|subj(ect)?|candidate"
    r"|author|owner|uploader|member|account|customer|client|employee|student|patient|interviewee"
    r"|applicant|respondent|target|ratee|actor|talent|performer|presenter|host|teacher|streamer"
    r"|influencer|seller|individual|identity|profile|channel|handle|viewer|volunteer|proband)"
    r"( (id|uuid|name|number|no|nr|code|key|email|shown|rated|in (video|clip)))?"
    r"|(full |first |last |sur)?name|e ?mail|who|ppt?|vp|[pus] ?id"
    r"|(user|participant|speaker|person|creator|candidate)id"
)
NEGATIVE = (
    r"reject\w*|spam|preview|invalid|exclu\w+|fail\w*|practice|returned|timed out|screened out"
    r"|withdr\w+|cancell?ed|deleted|draft|discard\w*|incomplete|pilot|skip\w*|duplicate|bot"
    r"|flag\w*|drop\w*|remove\w*|outlier|ignore|unusable|disqualified|void|superseded"
)
INVALID_CELL = re.compile(NEGATIVE)
FLAG = re.compile(
    rf"\b(?:(?P<negative>{NEGATIVE}|test|warm ?up|stuffing)|status|valid\w*|approved?|accepted"
    r"|include\w*|keep|usable|use|finished|completed?|attention|attn|check|catch|passed|pass|qc|qa"
    r"|consent\w*|verified|ok)\b"
)
NOT_A_RATER = re.compile(
    r"mean|average|avg|median|sd|std|total|sum|consensus|model|prediction|test|preview"
)
YES = {"1", "true", "yes", "y", "x"}
NO = {"0", "false", "no", "n", ""}
QUALIFIER = re.compile(
    r"(is )?(reversed?|rev|keyed|direction|polarity)( (keyed|coded|scored))?|weight|out of"
    r"|units?|(rating )?scale( (min|max|points))?|max (score|rating|points)"
)


@dataclass
class Reading:
    """A table while its columns are worked out."""

    grid: Grid
    mapping: ColumnMap
    names: VideoNames = field(default_factory=lambda: VideoNames([]))
    roles: dict[str, Column] = field(default_factory=dict)
    trait_names: dict[str, Column] = field(default_factory=dict)  # a long table's, by the cell
    problems: list[LabelProblem] = field(default_factory=list)

    @property
    def free(self) -> list[Column]:
        return [column for column in self.grid.columns if column.free]

    @property
    def rated(self) -> list[Column]:
        """The columns whose cells are ratings."""
        return [c for c in self.grid.columns if c.measure or c.role == "score"]

    def text(self, role: str, index: int) -> str:
        return self.roles[role][index] if role in self.roles else ""

    def headed(self, role: str) -> list[Column]:
        """The columns that were given a role, or else those headed with it, the surest first."""
        given = [column for column in self.grid.columns if column.role == role]
        # In a header of several rows, the last one names pandas' index.
        found = [(next(filter(None, map(role_of, c.parts[::-1])), ("", 0)), c) for c in self.free]
        ranked = sorted((pair for pair in found if pair[0][0] == role), key=lambda pair: pair[0])
        return [c for c in given if c.mapped] or given or [column for _, column in ranked]

    def choose(self, role: str, columns: list[Column]) -> None:
        """Give the role to the first column, and ask if the others say something else."""
        if any(column.cells != columns[0].cells for column in columns):
            question = f"Which of {listed(c.name for c in columns)} gives the {role}?"
            self.ask("which_column", columns[1], question, *one_of(columns, role))
        for column in columns[1:]:
            column.set_aside()
        if columns:
            columns[0].role, self.roles[role] = role, columns[0]

    def ask(self, code: ProblemCode, about: Column | None, text: str, *answers: Answer) -> None:
        row = next(iter(self.grid.header_rows), None)
        self.problems.append(ask(code, (about and about.name) or None, text, *answers, row=row))


def one_of(columns: list[Column], target: str) -> list[Answer]:
    """An answer for each column: that it is the one, and the others are not read."""
    ignored = dict.fromkeys((column.name for column in columns), IGNORE)
    return [Answer(f"It is {quote(c.name)}", ignored | {c.name: target}) for c in columns[:4]]


def assign_roles(reading: Reading) -> None:
    for role in TEXTS:
        reading.choose(role, reading.headed(role))
    if all(map(reading.headed, PAIR)):
        for role in PAIR:
            reading.choose(role, reading.headed(role))
    raters = reading.headed("rater")
    if not any(column.mapped for column in raters):
        # A tool's column for raters may be empty or partly filled, so the fullest one is taken.
        tools = [column for column in reading.grid.raters if not column.mapped]
        raters += [*tools, *reading.headed("response")]
        for column in raters:
            if reading.roles.get("subject") is column:
                del reading.roles["subject"]
            column.set_aside()
        blanks = {c: sum(cell in (None, "", "anonymous") for cell in c.cells) for c in raters}
        raters = sorted(raters, key=blanks.__getitem__)[:1]
    reading.choose("rater", raters)


def is_person(column: Column) -> bool:
    return any(PERSON.fullmatch(words(bare(part))) for part in column.parts)


def ask_about_people(reading: Reading) -> None:
    """A column of people's ids may name the person shown or the rater."""
    subject, rater, video = map(reading.roles.get, ("subject", "rater", "video"))
    has_labels = bool(reading.rated) or "winner" in reading.roles
    named_rater = rater is not None and (
        rater.mapped or any((role_of(part) or ("",))[0] == "rater" for part in rater.parts)
    )

    def varies(column: Column) -> bool:
        """Whether some video has more than one of its values, as it can't have of subjects."""
        values = defaultdict[str | None, set[str | None]](set)
        for name, cell in zip(video.cells if video else (), column.cells, strict=False):
            values[name] |= {cell} - {None, ""}
        return video is None or any(len(each) > 1 for name, each in values.items() if name)

    doubtful = [column for column in reading.free if is_person(column) and column.values()]
    if subject and subject.values() and not subject.mapped and has_labels:
        one_for_all = video and len(set(subject.cells)) == 1 < len(video.values())
        if video is None or (not named_rater and (varies(subject) or one_for_all)):
            doubtful.insert(0, reading.roles.pop("subject"))
    elif subject and subject.values() and video is None:
        message = "A row here is about several videos, so it can't give one subject."
        reading.ask("which_person", subject, message, Answer("Leave it", {subject.name: IGNORE}))
    if "subject" in reading.roles and (named_rater or not has_labels):
        return
    has_subject = "subject" in reading.roles
    for column in doubtful:
        answers = [
            Answer("It names the person shown", {column.name: "subject"}),
            Answer("It names the rater", {column.name: "rater"}),
            Answer("It names neither", {column.name: IGNORE}),
        ]
        if has_subject or varies(column):
            answers = answers[:0:-1] if named_rater else answers[1:]
            reading.roles.setdefault("rater", column)  # so that its rows aren't called duplicates
        else:
            has_subject = True
        question = f"Does {quote(column.name)} name the person shown in the video, or the rater?"
        reading.ask("which_person", column, question, *answers)
        column.set_aside(question)


def ask_about_rows(reading: Reading) -> None:
    """Ask about each unread column that may say which rows count, or how they are to be read."""
    answered = [*reading.rated, *filter(None, [reading.roles.get("left")])]
    marks = [column for column in reading.grid.columns if column.skip]
    counted = [
        index
        for index in range(len(reading.grid.rows))
        if any(c[index] for c in answered) and not any(c[index] in c.skip for c in marks)
    ]
    _ask_about_summaries(reading, counted)
    for column in reading.free:
        cells = Counter(column[index] for index in counted)
        heading, unread = (
            words(bare(column.name)),
            Answer("Every row counts", {column.name: IGNORE}),
        )
        few = [cell for cell, _ in reversed(cells.most_common())] if len(cells) <= 8 else []
        invalid = [cell for cell in few if INVALID_CELL.fullmatch(words(cell))]
        flag = FLAG.search(heading)
        negative = flag and flag["negative"]
        if {"train", "test"} <= set(map(key, few)) and "split" not in reading.roles:
            split = Answer("Its test rows are held out", {column.name: "split"})
            reading.ask("which_rows", column, f"Is {quote(column.name)} the split?", split, unread)
        elif QUALIFIER.fullmatch(heading) and {cell.lower() for cell in few} - NO:
            question = (
                f"{quote(column.name)} may change what a row's ratings mean, but it can't be "
                "applied. Put all ratings on one scale and in one direction first."
            )
            reading.ask("which_rows", column, question, Answer("They are", unread.columns))
        elif (
            invalid
            or (flag and len(few) > 1)
            or (negative and set(cells) & {"", *YES} and any(cells))
        ):
            likely = YES if negative else NO
            choices = [[cell] for cell in sorted(few, key=lambda c: c.lower() not in likely)[:4]]
            answers = [
                Answer(
                    f"Rows marked {listed(cell or EMPTY for cell in choice)} don't count",
                    {column.name: f"skip {'|'.join(c or EMPTY for c in [*choice, *column.skip])}"},
                )
                for choice in ([invalid] if invalid else choices or [column.values()])
            ]
            question = f"Does {quote(column.name)} mark rows that should be left out?"
            reading.ask("which_rows", column, question, *answers, unread)


def _ask_about_summaries(reading: Reading, counted: list[int]) -> None:
    """A row that stands among the raters' may be their mean, or a model's."""
    rater = reading.roles.get("rater")
    column = rater or (reading.grid.columns[0] if "video" not in reading.roles else None)
    if column is None or column.mapped or column.measure:
        return
    cells = dict.fromkeys(column[index] for index in counted)
    if odd := [cell for cell in cells if NOT_A_RATER.fullmatch(words(cell))]:
        answers = [
            Answer("They don't count", {column.name: f"rater skip {'|'.join(odd)}"}),
            Answer("They are", {column.name: "rater"}),
        ]
        reading.ask("which_rows", column, f"Are the rows of {listed(odd)} a rater's?", *answers)
