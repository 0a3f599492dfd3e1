"""What each rating tool's own fixed headings settle. `columns` overrides all of it."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from thinslice.labels.grid import Column, Grid, check_size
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


def _qualtrics(grid: Grid) -> None:
    _skip(grid, "Status|Response Type", QUALTRICS_INVALID, QUALTRICS_VALID)
    _skip(grid, "DistributionChannel", "preview|test")
    _skip(grid, "Q_TerminateFlag", ".+")
    _ignore(grid, r".*_DO(_.*)?|.* - Display Order( - .*)?|Recipient\w+|(?-i:Name)|EmailAddress")
    _ignore(grid, r".*_(First Click|Last Click|Page Submit|Click Count)")
    grid.missing = frozenset({"-99", "-1"})


def _mechanical_turk(grid: Grid) -> None:
    _skip(grid, "AssignmentStatus", "Rejected")
    _skip(grid, "Reject", ".+")
    _ignore(grid, "Approve|Title|Description|Keywords|RequesterFeedback|.*Approval.*|Rejection.*")
    for column in grid.headed(r"Answer\.taskAnswers"):
        _unpack(grid, column)
    _join_tick_boxes(grid, r"(.+)\.([^.]+)", ticked="true", clear="false")


def _prolific(grid: Grid) -> None:
    invalid = "(?i)rejected|returned|timed.out|screened.out"
    _skip(grid, "status", invalid, "(?i)approved|awaiting.review|")


def _label_studio(grid: Grid) -> None:
    _skip(grid, "was_cancelled", "(?i)true")
    _skip(grid, "last_action", "rejected|skipped")
    _ignore(grid, "file_upload")


def _lime_survey(grid: Grid) -> None:
    grid.raters += grid.headed("id")
    code = re.compile(r"AO?(\d+)").fullmatch
    coded = [c for c in grid.columns if c.values() and all(map(code, c.values()))]
    for column in coded:
        column.cells = [cell and cell.lstrip("AO") for cell in column.cells]
    if coded:
        grid.notes.append("LimeSurvey's answer codes were read by their numbers, as 4 for A4.")


def _gorilla(grid: Grid) -> None:
    grid.raters += grid.headed("Participant Private ID")
    _skip(grid, "Participant Status", "(?i)rejected.*|deleted", "(?i)complete|")
    _ignore(grid, "Participant Public ID|Correct|Incorrect|ANSWER")
    for column in grid.headed("Zone Name"):
        column.role = "trait"


def _psychopy(grid: Grid) -> None:
    grid.raters += grid.headed("participant")
    _ignore(grid, r".+\.(started|stopped|rt|history)")


def _jspsych(grid: Grid) -> None:
    kinds, trials = grid.headed("trial_type")[0], grid.headed("trial_index")[0]
    for column in grid.headed("responses?"):
        _unpack(grid, column, prefix="response.")
    for column in grid.headed(r"response\..+"):
        answered = [index for index, cell in enumerate(column.cells) if cell]
        column.from_zero = all(kinds[index] == "survey-likert" for index in answered)
    # A column that is the same throughout each run of the experiment names the one who ran it.
    places = [number_in(cell or "") or 0 for cell in trials.cells]
    within_run = [i for i in range(1, len(places)) if places[i] > places[i - 1]]
    for column in grid.headed("(participant|subject|run|user)(_?id)?"):
        if all(column[i] == column[i - 1] for i in within_run):
            grid.raters.append(column)


def _redcap(grid: Grid) -> None:
    _join_tick_boxes(grid, r"(.+)___(\d+)", ticked="1", clear="0")
    for instance in grid.headed("redcap_repeat_instance"):
        grid.raters.append(instance)
        # What a record's repeating forms share, such as the video, is only in its first row.
        record, indices = grid.headed("record_id")[0], range(len(grid.rows))
        first = {record[index]: index for index in indices if not instance[index]}
        repeats = [index for index in indices if instance[index] and record[index] in first]
        for column in grid.columns:
            shared = not any(column[index] for index in repeats)
            if shared and not all(map(is_rating, column.values())):
                for index in repeats:
                    column.cells[index] = column.cells[first[record[index]]]


def _argilla(grid: Grid) -> None:
    """A question's cell lists all its responses. They become a row for each user."""
    _ignore(grid, r"status|.+\.suggestion(\..+)?|.+\.responses\..+")
    by_heading = {column.parts[0]: column for column in grid.columns}
    responses: dict[tuple[int, str, str], dict[Column, str]] = defaultdict(dict)
    questions = grid.headed(r".+\.responses")
    for question in questions:
        users, states = (by_heading.get(f"{question.parts[0]}.{x}") for x in ("users", "status"))
        for index in range(len(grid.rows)):
            for place, value in enumerate(_items(question[index])):
                user = _items(users[index] if users else "")[place:] or [str(place + 1)]
                state = _items(states[index] if states else "")[place:] or ["submitted"]
                responses[index, user[0], state[0]][question] = value
    order = sorted(responses)
    check_size(len(order) * len(grid.columns), len(order))
    for column in grid.columns:
        column.cells = [
            responses[each].get(column, "") if column in questions else column.cells[each[0]]
            for each in order
        ]
    grid.rows = [grid.rows[index] for index, _, _ in order]
    grid.raters.append(grid.add("responses.user", [user for _, user, _ in order]))
    grid.add("responses.status", [state for _, _, state in order])
    _skip(grid, r"responses\.status", "draft|discarded")


def _google_forms(grid: Grid) -> None:
    first = grid.columns[0]
    dated = all(re.search(r"\d[-/.]\d\d?[-/.]\d", cell[:100]) for cell in first.values())
    if dated and first in grid.headed("Timestamp"):
        grid.raters.append(first)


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


def _ignore(grid: Grid, headings: str) -> None:
    for column in grid.headed(headings):
        column.set_aside()


def _skip(grid: Grid, heading: str, invalid: str, valid: str = ".*") -> None:
    """The column stays free, and so may be asked about, if a cell is neither valid nor invalid."""
    if len(columns := grid.headed(heading)) == 1:
        (column,), cells = columns, columns[0].values()
        column.skip |= {cell for cell in cells if re.fullmatch(invalid, cell[:200], re.DOTALL)}
        if all(cell in column.skip or re.fullmatch(valid, cell[:200]) for cell in cells):
            column.role = "skip"


def _unpack(grid: Grid, column: Column, prefix: str = "") -> None:
    """Add a column for each member of the JSON objects in this column's cells."""
    records: list[dict[str, str]] = [{} for _ in column.cells]
    for index in range(len(records)):
        with suppress(ValueError, RecursionError):
            members = flatten({"": parse_json(column[index])})
            if "" not in members:
                records[index] = {name[1:]: cell for name, cell in members.items()}
                column.cells[index] = ""
    for name in dict.fromkeys(name for record in records for name in record):
        grid.add(prefix + name, [record.get(name) for record in records])


def _join_tick_boxes(grid: Grid, heading: str, ticked: str, clear: str) -> None:
    """A column for each choice of a question becomes one column that holds the ticked choice."""
    questions: dict[str, dict[str, Column]] = defaultdict(dict)
    for column in grid.columns:
        found = re.fullmatch(heading, column.parts[0][:1000])
        states = {cell.lower() for cell in column.values()}
        if found and is_rating(found[2]) and states <= {ticked, clear}:
            questions[found[1]][found[2]] = column
    for question, boxes in questions.items():
        cells: list[str | None] = [
            " + ".join(choice for choice, box in boxes.items() if box[index].lower() == ticked)
            for index in range(len(grid.rows))
        ]
        points = sorted(number for choice in boxes if (number := number_in(choice)) is not None)
        # REDCap exports every choice, so consecutive numbers are the whole scale.
        whole = ticked == "1" and len(points) > 1 and points[-1] - points[0] + 1 == len(points)
        joined = Column((question,), cells)
        grid.columns = [column for column in grid.columns if column not in boxes.values()]
        grid.columns.append(replace(joined, scale=Scale(points[0], points[-1]) if whole else None))


def _items(cell: str) -> list[str]:
    """The members of a list that JSON or Python wrote in a cell, or else the cell itself."""
    for parse in (parse_json, ast.literal_eval) if cell.startswith("[") else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ["" if item is None else str(item) for item in parse(cell)]
    return [cell] if cell else []
