"""What each rating tool's own fixed headings settle. `columns` overrides all of it."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from thinslice.labels.grid import Column, Grid, check_size
from thinslice.labels.headings import role_of
from thinslice.labels.records import flatten, parse_json
from thinslice.labels.values import Scale, is_rating, number_in

# Qualtrics' status is a sum of flags: 1 for a preview, 2 for a test and 8 for spam. An export of
# labels has words in the account's language. A word that neither pattern knows is asked about.
QUALTRICS_INVALID = (
    "|".join(str(code) for code in range(512) if code & 0b1011)
    + r"|(?i:.*(spam|preview|test|vorschau|aper[cç]u|vista previa|anteprima|voorbeeld|visualiza"
    r"|prueba|prova|indésirable|no deseado).*)"
)
QUALTRICS_VALID = r"\d*|.*IP.*|(?i:.*(import|offline|normal|anonym).*)"
RESPONSE_IDS = "(response|respondent|assignment|submission|annotation).?id"


def _qualtrics(grid: Grid) -> None:
    _skip(grid, "Status|Response Type", QUALTRICS_INVALID, QUALTRICS_VALID)
    _skip(grid, "DistributionChannel", "preview|test")
    _skip(grid, "Q_TerminateFlag", ".+")
    _mark(grid, "ignore", r".*_DO(_.*)?|.* - Display Order( - .*)?|Recipient\w+|(?-i:Name)")
    _mark(grid, "ignore", r"EmailAddress|.*_(First Click|Last Click|Page Submit|Click Count)")
    grid.missing = frozenset({"-99", "-1"})


def _mechanical_turk(grid: Grid) -> None:
    _skip(grid, "AssignmentStatus", "Rejected")
    _skip(grid, "Reject", ".+")
    _mark(grid, "ignore", "Approve|Title|Description|RequesterFeedback|.*Approval.*|Rejection.*")
    for column in grid.headed(r"Answer\.taskAnswers"):
        _unpack(grid, column, "Answer")
    _join_tick_boxes(grid, r"(.+)\.([^.]+)", ticked="true", clear="false")


def _prolific(grid: Grid) -> None:
    invalid = "(?i)rejected|returned|timed.out|screened.out"
    _skip(grid, "status", invalid, "(?i)approved|awaiting.review|")


def _label_studio(grid: Grid) -> None:
    _skip(grid, "was_cancelled", "(?i)true")
    _skip(grid, "last_action", "rejected|skipped")
    _mark(grid, "ignore", "file_upload")


def _lime_survey(grid: Grid) -> None:
    _mark(grid, "rater", "id")
    for column in grid.columns:
        is_coded = all(re.fullmatch(r"AO?\d+", cell) for cell in column.values())
        if is_coded and not role_of(*column.parts):  # A4 is the answer 4
            column.cells = {index: cell.lstrip("AO") for index, cell in column.cells.items()}


def _gorilla(grid: Grid) -> None:
    _skip(grid, "Participant Status", "(?i)rejected.*|deleted", "(?i)complete|")
    _mark(grid, "rater", "Participant Private ID")
    _mark(grid, "trait", "Zone Name|Object Name")
    _mark(grid, "ignore", "Participant Public ID|Correct|Incorrect|ANSWER")


def _psychopy(grid: Grid) -> None:
    _mark(grid, "rater", "participant")
    _mark(grid, "ignore", r".+\.(started|stopped|rt|history)")


def _jspsych(grid: Grid) -> None:
    kinds, trials = grid.headed("trial_type")[0], grid.headed("trial_index")[0]
    # These plugins record the place of the chosen answer, and not its label.
    from_zero = {i for i in grid.rows if re.fullmatch("survey-likert|.*button-response", kinds[i])}
    for column in grid.headed("responses?"):
        _unpack(grid, column, "response")
    for column in grid.headed(r"response(\..+)?"):
        column.from_zero = from_zero
    # A column that is the same throughout each run of the experiment names the one who ran it.
    places = {index: number_in(trials[index]) or 0 for index in grid.rows}
    for column in grid.headed("(participant|subject|run|user)(_?id)?"):
        if all(column[a] == column[b] for a, b in pairwise(grid.rows) if places[a] < places[b]):
            column.role = "rater"


def _redcap(grid: Grid) -> None:
    _join_tick_boxes(grid, r"(.+)___(\d+)", ticked="1", clear="0")
    for instance in _mark(grid, "rater", "redcap_repeat_instance")[:1]:
        # What a record's repeating forms share, such as the video, is only in its first row.
        record = grid.headed("record_id")[0]
        first = {record[index]: index for index in grid.rows if not instance[index]}
        repeats = [index for index in grid.rows if instance[index] and record[index] in first]
        for column in grid.columns:
            if not any(column[i] for i in repeats) and not all(map(is_rating, column.values())):
                column.cells |= {index: column[first[record[index]]] for index in repeats}


def _argilla(grid: Grid) -> None:
    """A question's cell lists all its responses. They become a row for each user."""
    _mark(grid, "ignore", r"status|.+\.suggestion(\..+)?|.+\.responses\..+")
    by_heading = defaultdict(lambda: Column((), {}), {c.parts[0]: c for c in grid.columns})
    user = grid.add(Column(("responses.users",), {}, role="rater"))
    status = grid.add(Column(("responses.status",), {}))
    rows: dict[tuple[int, str, str], dict[Column, str]] = defaultdict(dict)
    for question in (questions := grid.headed(r".+\.responses")):
        users, states = (by_heading[f"{question.parts[0]}.{each}"] for each in ("users", "status"))
        for index in grid.rows:
            who, how = (dict(enumerate(_items(each[index]))) for each in (users, states))
            for place, value in enumerate(_items(question[index])):
                name, state = who.get(place, str(place + 1)), how.get(place, "")
                rows[index, name, state] |= {question: value, user: name, status: state}
    check_size(len(rows) * len(grid.columns), len(rows))
    for column in grid.columns:
        cells = (
            own.get(column, "" if column in questions else column[index])
            for (index, _, _), own in rows.items()
        )
        column.cells = dict(enumerate(cells))
    grid.rows = dict(enumerate(grid.rows[index] for index, _, _ in rows))
    _skip(grid, r"responses\.status", "draft|discarded")


def _google_forms(grid: Grid) -> None:
    first = grid.columns[0]
    dated = all(re.search(r"\d[-/.]\d\d?[-/.]\d", cell[:100]) for cell in first.values())
    if dated and first in grid.headed("Timestamp"):
        first.role = "rater"


# Each reader, with patterns for the headings that a table must have for it to apply.
TOOLS: dict[Callable[[Grid], None], tuple[str, ...]] = {
    _qualtrics: ("Response ?ID", "Status|Response Type|StartDate|Start Date"),
    _mechanical_turk: (r"HITId|AssignmentId|AssignmentStatus|Answer\..+",),
    _prolific: ("prolific.?p?id|submission.id",),
    _label_studio: ("annotation_id|was_cancelled",),
    _lime_survey: ("id", "submitdate|startlanguage"),
    _gorilla: ("Participant Private ID",),
    _psychopy: (r"expName|psychopyVersion|.+\.thisN",),
    _jspsych: ("trial_type", "trial_index", "time_elapsed"),
    _redcap: ("record_id", r"redcap_\w+|\w+_complete"),
    _argilla: (r".+\.responses", r".+\.responses\.users"),
    _google_forms: ("Timestamp",),
}


def apply_tools(grid: Grid) -> None:
    """Several may apply, as when Prolific's columns were joined to a survey's."""
    for read, marks in TOOLS.items():
        if all(map(grid.headed, marks)):
            read(grid)
    _mark(grid, "rater", RESPONSE_IDS)


def _mark(grid: Grid, role: str, headings: str) -> list[Column]:
    for column in (columns := grid.headed(headings)):
        column.role = role
    return columns


def _skip(grid: Grid, heading: str, invalid: str, valid: str = ".*") -> None:
    """The column stays free, and so is asked about, if a cell is neither valid nor invalid."""
    if len(columns := grid.headed(heading)) == 1:
        (column,), cells = columns, columns[0].values()
        column.skip |= {cell for cell in cells if re.fullmatch(invalid, cell[:200], re.DOTALL)}
        if all(cell in column.skip or re.fullmatch(valid, cell[:200]) for cell in cells):
            column.set_aside()


def _unpack(grid: Grid, column: Column, prefix: str) -> None:
    """Add a column for each member of the JSON objects in this column's cells."""
    members: dict[str, dict[int, str]] = defaultdict(dict)
    for index, text in column.cells.items():
        with suppress(ValueError, RecursionError):
            if prefix not in (record := flatten({prefix: parse_json(text)})):
                column.cells[index] = ""
                for name, cell in record.items():
                    members[name][index] = cell
    for name, cells in members.items():
        grid.add(Column((name,), cells))


def _join_tick_boxes(grid: Grid, heading: str, ticked: str, clear: str) -> None:
    """A column for each choice of a question becomes one column that holds the ticked choice."""
    questions: dict[str, dict[str, Column]] = defaultdict(dict)
    for column in grid.columns:
        found = re.fullmatch(heading, column.parts[0][:1000])
        if found and is_rating(found[2]) and {*map(str.lower, column.values())} <= {ticked, clear}:
            questions[found[1]][found[2]] = column
    for question, boxes in questions.items():
        grid.columns = [column for column in grid.columns if column not in boxes.values()]
        joined = grid.add(Column((question,), {}))
        for index in grid.rows:
            chosen = (choice for choice, box in boxes.items() if box[index].lower() == ticked)
            joined.cells[index] = " + ".join(chosen)
        # Every choice has a box, so consecutive numbers are the whole scale.
        points = sorted(number for choice in boxes if (number := number_in(choice)) is not None)
        if len(points) > 1 and points[-1] - points[0] + 1 == len(points):
            joined.scale = Scale(points[0], points[-1])


def _items(cell: str) -> list[str]:
    """The members of a list that JSON or Python wrote in a cell, or else the cell itself."""
    for parse in (parse_json, ast.literal_eval) if cell.startswith("[") else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ["" if item is None else str(item) for item in parse(cell)]
    return [cell] if cell else []
