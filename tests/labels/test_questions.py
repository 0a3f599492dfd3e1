"""Whatever has two readings is asked about, and each answer says how to send the table again."""

import numpy as np
import pytest

from thinslice.labels import Comparison, LabelError, Rating, preview_labels, read_labels

VIDEOS = ["a.mp4", "b.mp4"]
A, B = VIDEOS


def read(text, videos=VIDEOS, **options):
    return read_labels(text.encode(), "t.csv", videos, **options)


def asked(text, videos=VIDEOS, **options):
    with pytest.raises(LabelError) as caught:
        read(text, videos, **options)
    return [problem for problem in caught.value.problems if problem.answers]


def answered(text, code, choice=0, **options):
    """The table, read after its one question was answered."""
    (question,) = asked(text, **options)
    answer = question.answers[choice]
    assert question.code == code
    assert question.message.startswith(question.question)
    assert str(answer) in question.message
    scale = answer.scale or options.get("scale")
    return read(text, **options | {"columns": answer.columns, "scale": scale})


def column(table, place=0):
    return [table.rows[video].labels[place] for video in VIDEOS]


@pytest.mark.parametrize(
    "heading",
    ["user_id", "participant", "Speaker", "creatorId", "person", "Input.candidate_name", "subject"],
)
def test_a_column_of_people_may_be_the_person_shown_or_the_rater(heading):
    text = f"video,{heading},openness\na,p1,0.2\nb,p1,0.4\n"
    shown, rated, neither = (answered(text, "which_person", choice) for choice in range(3))
    assert (shown.rows[B].subject, shown.ratings[0].rater) == ("p1", "")
    assert (rated.rows[B].subject, rated.ratings[0].rater) == (None, "p1")
    assert (neither.rows[B].subject, neither.ratings[0].rater) == (None, "")


@pytest.mark.parametrize("heading", ["participant", "subject"])
def test_people_who_share_a_video_are_proposed_as_raters(heading):
    text = f"video,{heading},openness\na,p1,0.2\na,p2,0.4\nb,p1,1\n"
    assert column(answered(text, "which_person")) == pytest.approx([0.3, 1])


def test_subjects_follow_the_one_rule_for_ids():
    table = read("video,rater,subject,O\na,r,Jose\u0301 ,0\nb,r,'007,1\n")
    assert [row.subject for row in table.rows.values()] == ["José", "007"]
    (problem,) = preview_labels(b"video,subject\na,..\n", "t").problems
    assert (problem.row, problem.column, problem.code) == (2, "subject", "invalid_value")


@pytest.mark.parametrize(
    "headings",
    [
        "extraversion,n",
        "E,N",
        "O,n",
        "A,B,C",
        "extraversion,ext_id,con",
        "O,C,E,A,n",
        "openness,C,A",
    ],
)
def test_a_letter_that_may_be_something_else_is_asked_about(headings):
    cells = ",3" * len(headings.split(","))
    text = f"video,{headings}\na{cells}\nb{cells}\n"
    assert [question.code for question in asked(text, scale="1-5")] == ["which_trait"]


def test_a_count_is_proposed_as_no_rating():
    table = answered("video,extraversion,n\na,5,3\nb,1,3\n", "which_trait", scale="1-5")
    assert table.traits == ("extraversion",)


@pytest.mark.parametrize(
    "header",
    [
        'video,"Extraverted, enthusiastic","Reserved, quiet (recoded)"',
        'video,"Extraverted, enthusiastic","Reserved, quiet (R)"',
        'video,"Extraverted, enthusiastic","Reserved, quiet - reverse scored"',
        "video,TIPI1,TIPI6r",
        'video,Q1,Q6_recoded\nvideo,"Extraverted, enthusiastic","Reserved, quiet"',
    ],
)
def test_an_item_that_may_be_recoded_already_is_asked_about(header):
    text = f"{header}\na,7,7\nb,1,1\n"
    assert column(answered(text, "which_direction", 0), 2) == [1, 0]
    assert column(answered(text, "which_direction", 1), 2) == [0.5, 0.5]


def test_a_scale_in_a_heading_is_that_columns_alone():
    text = "video,openness,Extraversion (0-100)\na,4,50\nb,1,100\n"
    table = read(text, scale="1-5")
    assert (column(table), column(table, 2), table.layout.scale) == ([0.75, 0], [0.5, 1], None)
    assert preview_labels(text.encode(), "t").proposal.scale == "1-5"
    assert asked(text.replace("a,4", "a,1"))[0].code == "which_scale"
    assert column(read(text, columns={"openness": "openness reversed 1-7"})) == [0.5, 1]


@pytest.mark.parametrize(
    ("remembered", "cells", "labels"),
    [
        ("0-100", (0.7, 0.2), [0.7, 0.2]),
        ("0-100", (4, 2), [0.75, 0.25]),
        ("-3..3", (0.5, 1), [0.5, 1]),
    ],
)
def test_labels_unlike_the_remembered_scale_are_asked_about(remembered, cells, labels):
    text = "video,openness\na,{}\nb,{}\n".format(*cells)
    assert column(answered(text, "which_scale", remembered_scale=remembered)) == labels


@pytest.mark.parametrize(("scale", "cells"), [("1-5", "5,2"), ("0-6", "6,1.5"), (None, "7,2.5")])
def test_a_questionnaire_is_read_on_the_stated_scale(scale, cells):
    table = read(f"video,TIPI1,TIPI6\na,{cells}\n", [A], scale=scale)
    assert table.rows[A].labels[2] == pytest.approx(0.875)


@pytest.mark.parametrize(
    "header",
    [
        "Timestamp,Video 1: They seem [Imaginative],Video 1: They seem [Outgoing],"
        "Video 2: They seem [Imaginative],Video 2: They seem [Outgoing]",
        "ResponseId,1_Q1_1,1_Q1_2,2_Q1_1,2_Q1_2\n"
        "Response ID,Rate - Openness,Rate - Extraversion,Rate - Openness,Rate - Extraversion",
    ],
)
def test_columns_says_which_video_a_group_of_columns_is_about(header):
    data = f"{header}\nx,5,4,1,2\ny,3,4,3,2\n".encode()
    proposal = preview_labels(data, "t", VIDEOS, scale="1-5").proposal
    assert all("*" in pattern for pattern in proposal.columns)
    table = read_labels(data, "t", VIDEOS, scale="1-5", columns=proposal.columns)
    assert (column(table), column(table, 2)) == ([0.75, 0.25], [0.75, 0.25])


def test_numbered_columns_are_raters_unless_they_run_opposite_ways():
    header = "video,openness_1,openness_2,extraversion_1,extraversion_2\n"
    assert column(read(header + "a.mp4,1,0.5,0,0\nb.mp4,0,0.5,1,1\n")) == [0.75, 0.25]
    rows = "".join(f"{i}.mp4,{i / 4},{1 - i / 4},0.5,0.5\n" for i in range(5))
    with pytest.raises(LabelError, match="openness_2"):
        read_labels((header + rows).encode(), "labels.csv", [f"{i}.mp4" for i in range(5)])


def test_a_rating_may_be_of_the_video_that_another_column_names():
    text = "first,second,Q1,Q2\na.mp4,b.mp4,1,0\nb.mp4,a.mp4,0.5,0.5\n"
    table = read(text, columns={"Q1": "openness of first", "Q2": "openness of second"})
    assert column(table) == [0.75, 0.25]
    numbered = "video_1,video_2,openness_1,openness_2\na.mp4,b.mp4,1,0\nb.mp4,a.mp4,0.5,0.5\n"
    for columns in (None, {"video_1": "video"}):
        assert column(read(numbered, columns=columns)) == [0.75, 0.25]


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [
        ("status", "approved", "rejected"),
        ("exclude", "", "x"),
        ("passed_attention_check", "TRUE", "FALSE"),
        ("phase", "main", "practice"),
        ("is_valid", "1", "0"),
    ],
)
def test_a_column_that_may_mark_invalid_rows_is_asked_about(heading, good, bad):
    text = f"video,rater,O,{heading}\na,1,1,{good}\na,2,0,{bad}\nb,1,0,{good}\n"
    table = answered(text, "which_rows")
    assert column(table) == [1, 0]
    assert "rows 3." in table.layout.notes[-1]
    assert column(answered(text, "which_rows", -1)) == [0.5, 0]


def test_a_mean_among_the_raters_is_asked_about():
    text = "video,rater,O\na,r1,1\na,r2,0.5\na,Mean,0\nb,r1,0\n"
    assert column(answered(text, "which_rows")) == [0.75, 0]


def test_a_code_for_no_answer_can_be_declared():
    table = answered("video,O,C\na,9,2\nb,5,3\n", "outside_scale", -1, scale="1-5")
    np.testing.assert_equal(column(table), [np.nan, 1])


def test_traits_of_any_name_are_headings_once_declared():
    text = "video,How dominant is this person?,smart_r,openness,site\na,5,5,1,x\nb,1,2,2,y\n"
    table = read(text, scale="1-5", traits=["smart", "dominant"])
    assert table.traits == ("openness", "smart", "dominant")
    assert table.rows[B].labels[5:] == (0.75, 0)
    assert Rating(A, "dominant", 1) in table.ratings
    assert [row.other for row in table.rows.values()] == [{"site": "x"}, {"site": "y"}]
    assert "smart_r" in read(text, scale="1-5").layout.notes[0]
    assert asked("video,dominant_hand\na,1\nb,0\n", traits=["dominant"])[0].code == "which_trait"
    assert read("video,Q\na,1\nb,0\n", traits=["smart"], columns={"Q": "smart"}).traits == (
        "smart",
    )


def test_comparisons():
    text = (
        "left,right,trait,winner,rater\na.mp4,b.mp4,Smart,b,r1\nb,a,openness,,r1\n"
        "a,b,emotional_stability,left,r2\n"
    )
    table = read(text, traits=["smart"])
    assert table.comparisons == (
        Comparison(A, B, "smart", B, "r1"),
        Comparison(B, A, "openness", None, "r1"),
        Comparison(A, B, "neuroticism", B, "r2"),
    )
    assert (table.traits, table.ratings) == (("openness", "neuroticism", "smart"), ())
    assert (list(table.rows), table.rows[A].given) == (VIDEOS, set())
    renamed = text.replace("left,right", "x,y")
    mapped = read(renamed, traits=["smart"], columns={"x": "left", "y": "right"})
    assert mapped.comparisons == table.comparisons
    assert "`traits`" in preview_labels(text[:53].encode(), "t").problems[0].message
