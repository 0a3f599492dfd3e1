"""The same two clips' labels, laid out as rating tools and data frames write them."""

import json
import pickle

import numpy as np
import pytest

from thinslice.core.traits import TRAITS
from thinslice.labels import LabelError, TableLayout, preview_labels, read_labels

VIDEOS = ["anna.mp4", "ben b.mp4"]
ANNA, BEN = VIDEOS
RATED = {ANNA: [2, 4, 3, 5, 1], BEN: [4, 3, 2, 1, 4]}
EXPECTED = (np.array(list(RATED.values())) - 1) / 4
SPREAD = {ANNA: [1, 1, 2, 0, 0], BEN: [-1, 2, 1, 0, -1]}
BY_RATER = {
    rater: {v: [x + sign * d for x, d in zip(RATED[v], SPREAD[v], strict=True)] for v in VIDEOS}
    for rater, sign in (("r1", 1), ("r2", -1))
}
RESPONSES = [(r, v, values) for r, clips in BY_RATER.items() for v, values in clips.items()]
AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
BFI = ["Disagree strongly", "Disagree a little", "Neutral", "Agree a little", "Agree strongly"]
BFI_TEXTS = [
    *("is reserved", "is generally trusting", "tends to be lazy"),
    *("is relaxed, handles stress well", "has few artistic interests", "is outgoing, sociable"),
    *("tends to find fault with others", "does a thorough job", "gets nervous easily"),
    "has an active imagination",
]
TIPI_TEXTS = [
    *("Extraverted, enthusiastic", "Critical, quarrelsome", "Dependable, self-disciplined"),
    *("Anxious, easily upset", "Open to new experiences, complex", "Reserved, quiet"),
    *("Sympathetic, warm", "Disorganized, careless", "Calm, emotionally stable"),
    "Conventional, uncreative",
]


def table(*rows, delimiter=","):
    quoted = (('"' + str(cell).replace('"', '""') + '"' for cell in row) for row in rows)
    return "\n".join(map(delimiter.join, quoted))


def each(pattern):
    return [pattern.format(trait) for trait in TRAITS]


def wide(headings=TRAITS, cells=list, name=str):
    return table(["video", *headings], *([name(v), *cells(RATED[v])] for v in VIDEOS))


def by_rater(*before, headings=TRAITS, lead=lambda rater: [rater], extra=()):
    rows = ([*lead(rater), video, *values] for rater, video, values in RESPONSES)
    return table([*before, *headings], *rows, *extra)


def side_by_side(*header):
    return table(*header, *([v, *BY_RATER["r1"][v], *BY_RATER["r2"][v]] for v in VIDEOS))


def bfi(x):
    o, c, e, a, n = x
    return [6 - e, a, 6 - c, 6 - n, 6 - o, e, 6 - a, c, n, o]


def tipi(x):
    o, c, e, a, n = (1 + 1.5 * (value - 1) for value in x)
    low, high = np.floor([e, a, c, n, o]).astype(int), np.ceil([e, a, c, n, o]).astype(int)
    return [low[0], 8 - low[1], *low[2:], 8 - high[0], high[1], *(8 - high[2:])]


def traits(values):
    return dict(zip(TRAITS, values, strict=True))


def annotation(rater, values, cancelled=False):
    result = [
        {"id": "x", "from_name": t, "to_name": "v", "value": {"choices": [AGREE[x - 1]]}}
        for t, x in traits(values).items()
    ]
    return {
        "id": 5,
        "completed_by": rater,
        "was_cancelled": cancelled,
        "result": [*result, {"type": "relation"}],
    }


def read(text, videos=VIDEOS, scale="1-5", **options):
    return read_labels(text.encode(), "t", videos, scale=scale, **options)


def labels(result):
    return np.array([result.rows[video].labels for video in VIDEOS])


def refusal(text, **options):
    with pytest.raises(LabelError) as caught:
        read(text, **options)
    return caught.value


def reverse_coded(*places):
    return lambda values: [6 - x if i in places else x for i, x in enumerate(values)]


IMPORT_IDS = ['{"ImportId":"QID1"}'] * 8
CODES = [f"Q1_{i}" for i in range(1, 6)]
O, C, E, A, N = TRAITS  # noqa: E741
ONE_RATER = {
    **{
        pattern: wide(each(pattern))
        for pattern in (
            "How would you rate their {}? (1 = low, 5 = high)",
            "NEO-PI-R {}",
            "mean_{}",
            "After watching, what is your first impression of this person's {}?",
            "{} (BFI-10)",
            "Answer.{}",
            "G1Q2[SQ001]. Rate <b>them</b> [{}]",
            "{} (not reversed)",
        )
    },
    "BFI-2": wide(["Open-Mindedness", C, E, A, "Negative Emotionality (BFI-2)"]),
    "adjectives": wide(["How open?", "Conscientious", "Extroverted", "Agreeable", "Neurotic"]),
    "prefixed letters": wide([f"BFI_{letter}" for letter in "OCEAN"]),
    "letters and a count": wide([*"OCEAN", "n"], lambda values: [*values, 3]),
    "abbreviations": wide(["OPN", "CON", "EXT", "AGR", "NEU"]),
    "German": wide(["Offenheit", "Gewissenhaftigkeit", E, "Verträglichkeit", "Neurotizismus"]),
    "IPIP": wide(
        ["Intellect/Imagination", C, "Surgency", A, "Emotional Stability"], reverse_coded(4)
    ),
    "reversed": wide(
        [f"{O}_r", f"{C} (R)", "introversion", f"rev_{A}", N], reverse_coded(0, 1, 2, 3)
    ),
    "reversed twice": wide([O, C, E, A, "Emotional stability (reverse-scored)"]),
    "reversed letter": wide([*"OCEA", "N (reversed)"], reverse_coded(4)),
    "statistics beside": wide([*each("{}_mean"), *each("{}_sd"), "n"], lambda x: [*x, *[9] * 6]),
    "words": wide(cells=lambda values: [AGREE[x - 1] for x in values]),
    "BFI's words": wide(cells=lambda values: [BFI[x - 1].upper() for x in values]),
    "labelled ends": wide(cells=lambda v: [{1: "1 - Hardly", 5: "5 (a lot)"}.get(x, x) for x in v]),
    "cells of Python": wide(cells=lambda values: [[{"rating": x}] for x in values]),
    "signed address": wide(name=lambda v: f"https://x.test/{v.replace(' ', '%20')}?sig=a/b&t=1"),
    "name in a query": wide(name=lambda v: f"/data/local-files/?d=clips/{v.replace(' ', '+')}"),
    "upload's prefix": wide(name=lambda v: f"/data/upload/1/9f8e7d6c-{v.replace(' ', '_')}"),
    "BFI-10": wide([f"BFI10_{i}" for i in range(1, 11)], bfi),
    "BFI-10's words": wide(
        [f"This person... [{text}]" for text in BFI_TEXTS], lambda v: [BFI[x - 1] for x in bfi(v)]
    ),
    "TIPI": wide([f"tipi[SQ{i:03}]" for i in range(1, 11)], tipi),
    "TIPI's words": wide([f"I see them as: - {text}." for text in TIPI_TEXTS], tipi),
    "items and their scores": wide(
        [*(f"BFI{i}" for i in range(1, 45)), *TRAITS], lambda x: [3] * 44 + x
    ),
    "melted": table(
        ["", "clip", "variable", "value"],
        *([0, v, t.title(), x] for v in VIDEOS for t, x in traits(RATED[v]).items()),
    ),
    "long items": table(
        ["video", "name", "response"],
        *([v, f"BFI_{i}", x] for v in VIDEOS for i, x in enumerate(bfi(RATED[v]), 1)),
    ),
    "transposed": table(["", *VIDEOS], *zip(TRAITS, *RATED.values(), strict=True)),
    "write.table": table(
        ["video", *TRAITS], *([i, v, *RATED[v]] for i, v in enumerate(VIDEOS, 1)), delimiter=" "
    ),
    "row names": table(TRAITS, *([v, *RATED[v]] for v in VIDEOS), delimiter="\t"),
    "SurveyMonkey": table(
        ["Respondent ID", "Which clip?", "Rate them", "", "", "", ""],
        ["", "Response", *TRAITS],
        *([7, v, *RATED[v]] for v in VIDEOS),
    ),
    "MTurk's tick boxes": wide(
        [f"Answer.{t}.{i}" for t in TRAITS for i in range(1, 6)],
        lambda values: [str(x == i).lower() for x in values for i in range(1, 6)],
    ),
    "MTurk's JSON": wide(["Answer.taskAnswers"], lambda values: [json.dumps([traits(values)])]),
    "orient=split": json.dumps({"columns": TRAITS, "index": VIDEOS, "data": [*RATED.values()]}),
    "orient=table": json.dumps(
        {
            "schema": {"fields": [{"name": "video"}]},
            "data": [{"video": v, **traits(RATED[v])} for v in VIDEOS],
        }
    ),
}
TWO_RATERS = {
    "rows": by_rater("Annotator", "video"),
    "Google Forms": by_rater(
        "Timestamp", "Which one?", headings=each("Rate [{}]"), lead=lambda r: [f"1/2/2026 {r}"]
    ),
    "LimeSurvey": by_rater("id", "submitdate", "clip", lead=lambda r: [r[1], "1980-01-01"]),
    "MTurk": by_rater(
        *("WorkerId", "AssignmentStatus", "Input.video_url"),
        lead=lambda rater: [rater, "Approved"],
        extra=[["r3", "Rejected", ANNA, 1, 1, 1, 1, 1]],
    ),
    "Prolific": by_rater(
        *("PROLIFIC_PID", "Status", "stimulus"),
        lead=lambda rater: [rater, "APPROVED"],
        extra=[["r3", "TIMED-OUT", ANNA, 1, 1, 1, 1, 1]],
    ),
    "Qualtrics": table(
        ["Status", "ResponseId", "clip", *CODES],
        ["Response Type", "Response ID", "clip", *each("Rate them - {}")],
        IMPORT_IDS,
        [1, "R_0", ANNA, 1, 1, 1, 1, 1],
        *([0, rater, video, *values] for rater, video, values in RESPONSES),
    ),
    "videos in the headings": table(
        ["Timestamp", *(f"{v} [{t}]" for v in VIDEOS for t in TRAITS)],
        *([rater, *clips[ANNA], *clips[BEN]] for rater, clips in BY_RATER.items()),
    ),
    "stems in the headings": table(
        [f"{v}_{t}" for v in ("anna", "ben_b") for t in TRAITS],
        *([*clips[ANNA], *clips[BEN]] for clips in BY_RATER.values()),
    ),
    **{
        one: side_by_side(["video", *each(one), *each(one.replace("1", "2"))])
        for one in ("{}_r1", "Rater 1 - {}", "{} (coder1)")
    },
    "letters": side_by_side(["video", *(f"{t}_{r}" for r in BY_RATER for t in "OCEAN")]),
    "raters above": side_by_side(["", "Rater A", *[""] * 4, "Rater B"], ["video", *TRAITS * 2]),
    "raters below": side_by_side(["", *TRAITS * 2], ["rater", *["r1"] * 5, *["r2"] * 5], ["video"]),
    "long": table(
        ["rater", "video", "dimension", "rating", "seconds"],
        *([r, v, t, x, 3] for r, v, values in RESPONSES for t, x in traits(values).items()),
    ),
    "long, with raters as columns": table(
        ["video", "trait", "rater1", "rater2"],
        *(
            [v, *cells]
            for v in VIDEOS
            for cells in zip(TRAITS, BY_RATER["r1"][v], BY_RATER["r2"][v], strict=True)
        ),
    ),
    "Label Studio": json.dumps(
        [
            {
                "id": 1,
                "annotations": [
                    *(annotation({"id": r, "email": r}, BY_RATER[r][v]) for r in BY_RATER),
                    annotation({"id": 3}, [1] * 5, cancelled=True),
                ],
                "predictions": [annotation(None, [5] * 5)],
                "data": {"video": f"s3://clips/{v}", "text": "a caption"},
            }
            for v in VIDEOS
        ]
    ),
    "JSON by video": json.dumps(
        {v: [{"rater": r} | traits(BY_RATER[r][v]) for r in BY_RATER] for v in VIDEOS}
    ),
}


@pytest.mark.parametrize("name", [*ONE_RATER, *TWO_RATERS])
def test_each_layout_gives_the_same_labels(name):
    result = read((ONE_RATER | TWO_RATERS)[name])
    np.testing.assert_allclose(labels(result), EXPECTED)
    raters = 2 if name in TWO_RATERS else 1
    assert [row.raters for row in result.rows.values()] == [raters] * 2
    assert (result.agreement is not None) == (raters == 2)


def test_the_shared_tables(corpus):
    paths = sorted((corpus.parent / "label-tables").glob("*"))
    if not paths:
        pytest.skip("there is no label-tables folder beside THINSLICE_CORPUS")
    for path in paths:
        rows = read_labels(
            path.read_bytes(), path.name, ["clip1.mp4", "clip2.mp4"], scale="1-5"
        ).rows
        first = [0.75, np.nan if "null" in path.name else 0.5, 1, 0.75, 0.25]
        found = [row.labels for row in rows.values()]
        np.testing.assert_allclose(found, [first, [0.25, 0.75, 0, 0.5, 0.75]], err_msg=path.name)


@pytest.mark.parametrize(
    "heading",
    [
        "Neuroticism / emotional stability",
        "Openness and neuroticism",
        "Neuroticism (1 = high, 5 = low)",
        "Neuroticism (high = calm)",
        "Low neuroticism",
        "neuroticism_recoded",
        "Neuroticism (SD)",
        "Your own neuroticism",
        "How neurotic are you?",
        "predicted_neuroticism",
        "judge_neuroticism",
        "neuroticism*10",
        "Neuroticism (5-1)",
        "Neuroticism (1 = very, 5 = not at all)",
        "Interviewer's neuroticism",
        "Nueroticism",
        "n",
        "N1",
    ],
)
def test_a_doubtful_heading_is_asked_about_and_columns_answers(heading):
    text = wide([O, C, E, A, heading])
    (problem,) = refusal(text).problems
    assert problem.column == heading
    assert "`columns`" in problem.message
    np.testing.assert_allclose(labels(read(text, columns={heading: N})), EXPECTED)
    assert read(text, columns={heading: "ignore"}).traits == (O, C, E, A)


@pytest.mark.parametrize("second", ["openness.1", "Openness (self)", "Intellect"])
def test_two_headings_for_one_trait_need_columns(second):
    text = wide([*TRAITS, second], lambda values: [*values, 5])
    assert "`columns`" in refusal(text).detail
    one = read(text, columns={O: O})
    np.testing.assert_allclose(labels(one), EXPECTED)
    assert second in one.layout.notes[0]
    both = read(text, columns={O: O, second: O}).rows[ANNA]
    assert (both.labels[0], both.raters, both.ratings) == (0.625, 2, (2, 1, 1, 1, 1))


NOT_READ = {
    "neither of": table(["left", "right", "trait", "winner"], [*VIDEOS, O, "A"], [*VIDEOS, O]),
    "left, right and winner": table(["a", "b", O, C], [*VIDEOS, ANNA, BEN], [BEN, ANNA, BEN, BEN]),
    "No column names a trait": wide(CODES),
    "other than TIPI": wide([f"BFI{i}" for i in range(1, 45)], lambda _: [3] * 44),
    "lacks tipi_6": wide(["TIPI1"], lambda _: [3]),
    "no header": table(*([v, t, 3] for v in VIDEOS for t in TRAITS)),
    "heading says 1 to 7": wide(["Openness (1-7)"], lambda _: [3]),
    "Both are by 'r1'": by_rater("rater", "video", extra=[["r1", ANNA, 1, 1, 1, 1, 1]]),
    "the split 'test'": table(
        ["rater", "video", O, "split"], [1, ANNA, 1, "test"], [2, ANNA, 1, "train"], [1, BEN, 1]
    ),
    "no rows that count": table(["HITId", "Reject", "video", O], [1, "Spam", ANNA, 1]),
    "opposite ends": table(["video", O], [ANNA, "1 - Strongly agree"], [BEN, 3]),
}


@pytest.mark.parametrize("cause", NOT_READ)
def test_what_is_not_read_gets_one_message(cause):
    error = refusal(NOT_READ[cause])
    (problem,) = error.problems
    assert cause in problem.message
    assert error.layout is None or error.layout.header_rows == [1]


def test_a_word_takes_its_place_from_the_other_answers():
    def first(*answers, scale=None):
        text = table(["video", O], *([f"v{i}", answer] for i, answer in enumerate(answers)))
        return read(text, None, scale).rows["v0"].labels[0]

    assert first("Agree", "Strongly agree") == first("Somewhat agree", "Agree strongly") == 0.75
    assert first("Agree", "Somewhat agree") == first("6 - Agree") == pytest.approx(5 / 6)
    assert first("Agree", scale="1-7") == pytest.approx(5 / 6)
    assert first(*["Agree"] * 30, scale="1-4") == pytest.approx(2 / 3)
    for unsure in (["Agree"] * 30, ["Agree", "1"], ["Agree", "Very high"]):
        with pytest.raises(LabelError):
            first(*unsure)


def test_columns_maps_headings_trait_names_and_rows():
    text = table(["Notes"], ["who", *CODES], *([v, *RATED[v]] for v in VIDEOS))
    columns = json.dumps(
        {"who": "video", **{q.lower(): t for q, t in zip(CODES, TRAITS, strict=True)}}
    )
    np.testing.assert_allclose(labels(read(text, columns=columns)), EXPECTED)

    text = "face,attribute,rating\nanna,outgoing,1\nanna,outgoing,3\nanna,smart,5\n"
    result = read(text, [ANNA], columns={"outgoing": E, "(row)": "rater"})
    assert (result.rows[ANNA].labels[2], result.rows[ANNA].raters) == (0.25, 2)
    assert "'smart'" in result.layout.notes[0]
    assert "duplicate" in refusal(text, videos=[ANNA], columns={"outgoing": E}).detail


@pytest.mark.parametrize("columns", ["{", "[]", {"nowhere": O}, {O: "charm"}, {O: 3}])
def test_bad_columns_are_refused(columns):
    assert refusal(wide(), columns=columns).code == "invalid_columns"


def test_the_layout_says_how_a_table_was_read():
    layout = preview_labels(TWO_RATERS["Qualtrics"].encode(), "t", scale="1-5")
    assert layout.header_rows == [1, 2, 3]
    assert [column.becomes for column in layout.columns] == [None, "rater", "video", *TRAITS]
    assert layout.columns[3].other_headings == ["Q1_1"]
    assert (layout.scale, layout.scale_from, layout.videos, layout.raters) == ("1-5", "given", 2, 2)
    assert "rows 4." in layout.notes[0]
    assert TableLayout.model_validate_json(layout.model_dump_json()) == layout
    layout = preview_labels(ONE_RATER["TIPI"].encode(), "t", VIDEOS)
    assert (layout.instrument, layout.scale, layout.problems) == ("TIPI", "1-7", [])
    assert preview_labels(TWO_RATERS["videos in the headings"].encode(), "t", scale="1-5").videos


def test_a_refused_table_still_has_its_headings():
    error = pickle.loads(pickle.dumps(refusal(wide(CODES))))
    assert [column.heading for column in error.layout.columns] == ["video", *CODES]
    assert error.layout.columns[1].examples == ["2", "4"]
    assert preview_labels(wide(CODES).encode(), "t", VIDEOS) == error.layout
    assert "empty" in preview_labels(b"", "t").problems[0].message


def test_a_correction_is_read_on_the_remembered_scale():
    def corrected(heading, **options):
        result = read(f"video,{heading}\nanna,1\n", [], stored=VIDEOS, **{"scale": None, **options})
        assert result.rows[ANNA].given == {O}
        return result.rows[ANNA].labels[0], result.layout.scale, result.layout.scale_from

    assert corrected(O) == (1, "0-1", "default")
    assert corrected(O, remembered_scale="1-5") == (0, "1-5", "remembered")
    assert corrected(O, remembered_scale="1-5", scale="-1..3") == (0.5, "-1..3", "given")
    assert corrected("Openness (0-10)", remembered_scale="1-5") == (0.1, "0-10", "heading")


def test_a_table_gives_only_the_cells_that_it_has():
    rows = read("video,trait,score\nanna,openness,5\nben b,extraversion,\n").rows
    assert (rows[ANNA].given, rows[BEN].given) == ({O}, {"extraversion"})
    entries = [{"video": ANNA, "subject": None}, {"video": BEN, O: 1, "split": "Test"}]
    rows = read(json.dumps(entries)).rows
    assert (rows[ANNA].given, rows[BEN].given) == ({"subject"}, {O, "split"})
    assert (rows[ANNA].held_out, rows[BEN].held_out) == (False, True)


def test_one_misspelt_trait_among_correct_ones_is_not_lost():
    long = "video,trait,score\nanna,openness,5\nben b,opennes,1"
    assert '{"opennes": "openness"}' in refusal(long).detail
    assert (
        '{"opennes": "openness"}' in refusal(json.dumps({ANNA: {O: 1}, BEN: {"opennes": 1}})).detail
    )


def test_a_header_that_names_little_is_still_found():
    layout = read("Exported,today\nrecording,openness\nanna,1\nben b,2").layout
    assert layout.header_rows == [2]
    text = "video,Q1\nVideo,How friendly?\nanna,1\nben b,2"
    assert read(text, columns={"Q1": A}).layout.header_rows == [1, 2]


def test_videos_may_go_without_a_row_but_rows_need_a_video():
    assert read("video,O,C\nanna,1,1\n", require_rows=False).videos_without_row == (BEN,)
    assert "no video named" in refusal("video,O,C\ncai,1,1\n", require_rows=False).detail


def test_a_prefix_or_an_address_never_picks_among_videos():
    twins = ["0a1b2c3d-anna.mp4", "ffee1122-anna.mp4"]
    assert "no video named" in refusal("video,O\nanna.mp4,1\n", videos=twins).detail
    for name in ("session1b_anna.mp4", "20260501-anna.mp4", "other-anna.mp4", "joanna.mp4"):
        assert "no video named" in refusal(f"video,O\n{name},1\n", videos=[ANNA]).detail
        assert "no video named" in refusal(f"id,{name} [Openness]\n1,1\n", videos=[ANNA]).detail
    folders = "video,rater,O\nday1/anna.mp4,a,1\nday2/anna.mp4,b,5\n"
    assert "two folders" in refusal(folders, videos=[ANNA]).detail
    assert "no video named" in refusal(f"video,O\n{twins[0]},1\n", videos=twins[1:]).detail
