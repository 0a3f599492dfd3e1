"""Rating tools' exports, and what must not change when other columns and rows are added."""

import csv
import io
import random

import numpy as np
import pytest

from thinslice.core.traits import TRAITS
from thinslice.labels import LabelError, read_labels

VIDEOS = ["clip1.mp4", "clip2.mp4"]
ONE = [[0.75, 0.5, 1, 0.75, 0.25], [0.25, 0.75, 0.25, 0.5, 0.75]]
TWO = [[0.875, 0.5, 0.875, 0.75, 0.25], [0.25, 0.875, 0.375, 0.5, 0.625]]
TIPI = [[0.833, 0.667, 0.833, 0.917, 0.333], [0.333, 0.833, 0.333, 0.5, 0.667]]
EXPORTS = {
    "jspsych-subject-is-rater.csv": ("0-4", ONE),
    "jspsych-tipi-with-a-zero.csv": ("0-6", TIPI),
    "redcap-checkboxes.csv": (None, ONE),
}


def test_the_shared_exports(corpus):
    paths = [p for p in (corpus.parent / "rater-exports").glob("*") if p.suffix != ".md"]
    if not paths:
        pytest.skip("there is no rater-exports folder beside THINSLICE_CORPUS")
    for path in paths:
        scale, expected = EXPORTS.get(path.name, ("1-5", TWO))
        table = read_labels(path.read_bytes(), path.name, VIDEOS, scale=scale)
        found = [table.rows[video].labels for video in VIDEOS]
        np.testing.assert_allclose(found, expected, atol=0.001, err_msg=path.name)
        assert not table.has_subjects
        if any(word in path.name for word in ("test-rows", "spam", "reject")):
            assert "Left out" in table.layout.notes[-1]


SMALL = {
    "Argilla": (
        '{"video": "clip1.mp4", "openness.responses": [4, 1, 2], "openness.suggestion": 1, '
        '"openness.responses.users": ["a", "b", "c"], '
        '"openness.responses.status": ["submitted", "discarded", "submitted"]}'
    ),
    "Gorilla": (
        "Participant Private ID,Zone Name,Response,video\n1,Zone1,STARTED,clip1.mp4\n"
        "1,openness,4,clip1.mp4\n2,openness,2,clip1.mp4\nEND OF FILE"
    ),
    "jsPsych": (
        '[{"trial_type": "html", "trial_index": 0, "time_elapsed": 1, "subject": "p"}, '
        '{"trial_type": "survey-likert", "trial_index": 1, "time_elapsed": 2, "subject": "p", '
        '"video": "clip1.mp4", "response": {"openness": 2}}]'
    ),
    "LimeSurvey": "id,submitdate,clip1[openness]\n1,x,AO04\n2,x,AO02",
    "PsychoPy": "movie,openness.response,openness.started,participant,expName\nclip1.mp4,3,9,1,x",
    "Qualtrics": "Status,ResponseId,video,openness\n0,a,clip1.mp4,3\n0,b,clip1.mp4,-99",
    "REDCap's boxes": (
        "record_id,video,openness___2,openness___3,openness___5,form_complete\n1,clip1.mp4,0,1,0,2"
    ),
    "REDCap's repeats": (
        "record_id,redcap_repeat_instance,video,openness\n1,,clip1.mp4,\n1,1,,4\n1,2,,2"
    ),
}


@pytest.mark.parametrize("tool", SMALL)
def test_a_tool_is_known_by_its_own_headings(tool):
    (row,) = read_labels(SMALL[tool].encode(), "t", VIDEOS[:1], scale="1-5").rows.values()
    assert (row.labels[0], row.subject) == (0.5, None)


# For each tool: a valid row's own cells, its heading for raters, and its marks of invalid rows.
TOOLS = [
    ({}, "rater", []),
    ({"Status": "0", "StartDate": "x"}, "ResponseId", [{"Status": code} for code in "128"]),
    (
        {"Status": "IP-Adresse", "DistributionChannel": "anonymous", "Q_TerminateFlag": ""},
        "ResponseId",
        [
            {"Status": "Umfragevorschau"},
            {"Status": "スパム"},
            {"DistributionChannel": "preview"},
            {"Q_TerminateFlag": "Screened"},
        ],
    ),
    (
        {"AssignmentStatus": "Submitted", "Reject": ""},
        "WorkerId",
        [{"AssignmentStatus": "Rejected"}, {"Reject": "Too fast"}],
    ),
    ({"Status": "APPROVED"}, "PROLIFIC_PID", [{"Status": "SCREENED OUT"}, {"Status": "RETURNED"}]),
    ({"annotation_id": "1", "was_cancelled": "false"}, "annotator", [{"was_cancelled": "true"}]),
]
UNRELATED = [
    *("n", "N", "a", "e", "id", "ext", "con", "age", "site", "notes", "Timestamp", "score", "mean"),
    *(
        "user_id",
        "speaker",
        "name",
        "email",
        "reviewer",
        "status",
        "Status",
        "file",
        "path",
        "item",
    ),
    *(
        "openness_sd",
        "openness_2",
        "pred_extraversion",
        "self_neuroticism",
        "stability",
        "rank",
        "",
    ),
]
CELLS = [
    ("1", "2", "3", "4", "5"),
    ("3",),
    ("0", "1"),
    ("x", "y", "z"),
    ("",),
    ("A", "C", "E", "N"),
]


def random_table(rng):
    """A table in a tool's form and in one of three layouts, with its labels and subjects."""
    own, rater, invalid = rng.choice(TOOLS)
    layout, with_subjects = rng.choice(["wide", "long", "headings"]), rng.random() < 0.5
    values = np.array([rng.choices(range(1, 6), k=10) for _ in range(3)]).reshape(3, 2, 5)
    marks = [{}] * 3 + rng.sample(invalid, rng.randint(0, len(invalid)))
    subjects = ["anna", "ben"] if with_subjects and layout != "headings" else [None, None]
    rows = []
    for place, mark in enumerate(marks):
        lead = own | {rater: f"r{place}"} | mark
        rated = values[place] if place < 3 else np.ones((2, 5), int)
        clips = [dict(zip(TRAITS, each, strict=True)) for each in rated]
        if layout == "headings":
            named = zip(VIDEOS, clips, strict=True)
            rows.append(lead | {f"{v} [{t}]": x for v, clip in named for t, x in clip.items()})
            continue
        for video, subject, clip in zip(VIDEOS, subjects, clips, strict=True):
            start = lead | {"video": video} | ({"subject": subject} if subject else {})
            long = [{"trait": trait, "rating": x} for trait, x in clip.items()]
            rows += [start | cells for cells in (long if layout == "long" else [clip])]
    rng.shuffle(rows)
    columns = [[heading, *(row[heading] for row in rows)] for heading in rows[0]]
    for heading in rng.sample(UNRELATED, rng.randint(0, 4)):
        columns.append([heading, *rng.choices(rng.choice(CELLS), k=len(rows))])
    rng.shuffle(columns)
    text = io.StringIO()
    csv.writer(text, delimiter=rng.choice(",;\t")).writerows(zip(*columns, strict=True))
    return text.getvalue(), (values.mean(axis=0) - 1) / 4, subjects


def test_unrelated_columns_and_invalid_rows_change_nothing_or_are_asked_about():
    read, trials = 0, 400
    for seed in range(trials):
        text, labels, subjects = random_table(random.Random(seed))
        try:
            rows = read_labels(text.encode(), "t", VIDEOS, scale="1-5").rows
        except LabelError as error:
            assert any(problem.answers for problem in error.problems), text
            continue
        read += 1
        np.testing.assert_allclose([rows[v].labels for v in VIDEOS], labels, err_msg=text)
        assert [rows[video].subject for video in VIDEOS] == subjects, text
    assert read > trials / 3
