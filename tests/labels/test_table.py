import csv
import io
import json
import math
import pickle
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thinslice.core.errors import InputError
from thinslice.core.traits import TRAITS
from thinslice.labels import LabelError, Rating, Scale, parse_scale, read_labels

NAN = math.nan
HEADER = ["video", *TRAITS, "subject"]
ROWS = [
    ["José.mp4", 0.7, 0.5, 0.8, 0.6, 0.3, "Zoë"],
    ["007.mp4", 0.25, None, 1, 0, 0.125, "007"],
    ["NA.mov", 0.1, 0.2, 0.3, 0.4, 0.5, None],
]
VIDEOS = [row[0] for row in ROWS]
ENTRIES = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
QUICK = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def delimited(rows, **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **options}).writerows(rows)
    return text.getvalue()


def workbook(*sheets, change=None):
    book = openpyxl.Workbook()
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet() if index else book.active
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def renamed(*names):
    return [[name, *row[1:]] for name, row in zip(names, ROWS, strict=True)]


def read(data, videos=VIDEOS, **options):
    return read_labels(data.encode() if isinstance(data, str) else data, "t", videos, **options)


def refusal(data, videos=VIDEOS, **options):
    with pytest.raises(LabelError) as caught:
        read(data, videos, **options)
    return caught.value


CLEAN = delimited([HEADER, *ROWS])
EUROPEAN = CLEAN.replace(",", ";").replace("0.", "0,")
FORMS = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    **{name: CLEAN.encode(name) for name in ("utf-16-le", "utf-16-be")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN.encode("cp1252"),
    "sep line": "sep=;\n" + EUROPEAN,
    "quoted decimal commas": delimited(csv.reader(EUROPEAN.splitlines(), delimiter=";")),
    "title": "Openness, and more; by video\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "repeated header": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "extra columns": delimited([["", *HEADER, "n", "notes"], *([1, *r, 9, "a\nb"] for r in ROWS)]),
    "column order": delimited(row[::-1] for row in [HEADER, *ROWS]),
    "case and padding": delimited([[f" {h.upper()}\xa0" for h in HEADER], *ROWS]).replace(
        ",", " , "
    ),
    "padded quotes": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace(",", " , "),
    "letters": delimited([["File name", *"OCEAN", "Subject ID"], *ROWS]),
    "other spellings": CLEAN.replace("extraversion", "Extroversion (0-1)").replace(
        "openness", "openness_score"
    ),
    "unknown video heading": CLEAN.replace("video", "recording"),
    "no video heading": CLEAN.replace("video", ""),
    "no extensions": delimited([HEADER, *renamed("José", "007", "NA")]),
    "folders and case": delimited([HEADER, *renamed(r"C:\x\JOSÉ.MP4", "./007.mp4", "a/b/NA")]),
    "decomposed names": CLEAN.replace("José", unicodedata.normalize("NFD", "José")),
    "NA for no label": CLEAN.replace("0.25,,", "0.25,NA,"),
    "percentages": CLEAN.replace("0.7", "70%"),
    "short row": CLEAN.removesuffix(",\n"),
    "xlsx": workbook([["Ratings"], [], HEADER, *ROWS]),
    "xlsx that lost its zeros": workbook([HEADER, *renamed("José", 7, "NA")]),
    "xlsx with notes first": workbook([["Read me"]], [HEADER, *ROWS]),
    "json": json.dumps(ENTRIES),
    "json in UTF-16": json.dumps(ENTRIES, indent=2, ensure_ascii=False).encode("utf-16"),
    "json lines": "\n".join(map(json.dumps, ENTRIES)),
    "json wrapped": json.dumps({"version": 1, "labels": ENTRIES}),
    "json arrays": json.dumps([HEADER, *ROWS]),
    "json split": json.dumps({"columns": HEADER, "index": [0, 1, 2], "data": ROWS}),
    "json columns": json.dumps({h: [e[h] for e in ENTRIES] for h in HEADER}),
    "json by video": json.dumps({e["video"]: {h: e[h] for h in HEADER[1:]} for e in ENTRIES}),
    "json by trait": json.dumps({h: {e["video"]: e[h] for e in ENTRIES} for h in HEADER[1:]}),
    "json nested": json.dumps(
        [
            {"video": e["video"], "subject": e["subject"], "traits": {t: e[t] for t in TRAITS}}
            for e in ENTRIES
        ]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(form):
    rows = read(FORMS[form]).rows
    assert list(rows) == VIDEOS
    np.testing.assert_allclose(
        [row.labels for row in rows.values()], np.array([row[1:6] for row in ROWS], dtype=float)
    )
    assert [row.subject for row in rows.values()] == ["Zoë", "007", None]


def test_emotional_stability_is_reverse_coded_after_scaling():
    table = read("video,O,Emotional Stability\na,2,5\n", ["a.mp4"], scale="1-5")
    np.testing.assert_equal(table.rows["a.mp4"].labels, (0.25, NAN, NAN, NAN, 0))
    assert table.traits == ("openness", "neuroticism")


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        (None, (0, 1)),
        ("1-5", (1, 5)),
        (" 1 \u2013 7 ", (1, 7)),
        ("0..100", (0, 100)),
        ("-3-3", (-3, 3)),
        ("-5--1", (-5, -1)),
        ("0,5 to 4.5", (0.5, 4.5)),
    ],
)
def test_scales(text, ends):
    assert parse_scale(text) == Scale(*ends)


@pytest.mark.parametrize("text", ["5", "5-1", "1-1", "likert", "0-inf", "0-1e999", "1-5-7"])
def test_a_scale_must_be_a_range(text):
    assert refusal(CLEAN, scale=text).code == "invalid_scale"


def test_every_problem_is_listed_by_row_and_column():
    text = "Title\n\nvideo,openness,neuroticism,Emotional stability\n"
    text += "a,1.5,x,0\nghost,0,0,0\nA.mp4,0,0,0\n,1,1,1\nb,0,5,0,5,0,5\n"
    error = refusal(text, ["a.mp4", "b.mp4", "c.mp4"])
    assert isinstance(error, InputError)
    expected = [
        (3, "Emotional stability", "opposite"),
        (4, "openness", "outside the scale"),
        (4, "neuroticism", "not a number"),
        (5, "video", "no video named 'ghost'"),
        (6, "video", "duplicate of row 4"),
        (7, "video", "names no video"),
        (8, None, "more cells"),
        (None, "video", "'c.mp4' has no row"),
    ]
    for problem, (row, column, words) in zip(error.problems, expected, strict=True):
        assert (problem.row, problem.column) == (row, column)
        assert words in problem.message
        assert str(problem) in error.detail
    assert pickle.loads(pickle.dumps(error)).problems == error.problems


REFUSED = {
    "empty": b"",
    "no rows": delimited([HEADER]),
    "no header": delimited(ROWS),
    "Is 'opennes' a rating of the openness": CLEAN.replace("openness", "opennes"),
    "a rating of the agreeableness": CLEAN.replace("agreeableness", "agreeableness_sd"),
    "repeats": CLEAN.replace("subject", "Openness"),
    "No column names a trait": "video,subject,height\nJosé,a,1\n007,b,1\nNA,c,1\n",
    "No column names the videos": "O,C\n0.1,0.2\n",
    "never closed": CLEAN.replace("Zoë", '"Zoë'),
    "'inf' is not": CLEAN.replace("0.7", "inf"),
    "'#DIV/0!' is not": workbook([HEADER, ["José", "#DIV/0!"], *ROWS[1:]]),
    "'true' is not": json.dumps(ENTRIES).replace("0.7", "true"),
    "each hold labels": workbook([HEADER, *ROWS], [HEADER, *ROWS]),
    "damaged": workbook([HEADER, *ROWS])[:-200],
    "plain XLSX": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
    "not valid JSON": json.dumps(ENTRIES)[:-1],
    "nested too deeply": "[" * 100_000,
    "the key '007' twice": '{"007": {"O": 0}, "007": {"O": 1}, "NA": {"O": 0}, "José": {"O": 0}}',
    "the key 'openness' twice": json.dumps(ENTRIES).replace(
        '"openness"', '"openness": 0, "openness"', 1
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    error = refusal(REFUSED[cause])
    assert error.code == "invalid_labels"
    assert cause in error.detail


def test_what_is_ambiguous_is_never_guessed():
    assert "could be 'a.mp4' or 'a.mov'" in refusal("video,O\na,1\n", ["a.mp4", "a.mov"]).detail
    assert "2 videos are named" in refusal("video,O\na,1\n", ["a.mp4", "a.mp4"]).detail
    assert "thousands" in refusal('video,O\na,"1,234"\n', ["a"], scale="0-5000").detail
    numbered = refusal("trial,O,C\n1,0,0\n2,0,0\n", ["1.mp4", "2.mp4"])
    assert '{"trial": "video"}' in numbered.detail


def test_names_that_differ_only_slightly_stay_apart():
    videos = ["7.mp4", "007.mp4", "a.mp4", "A.mp4", "x.001.mp4"]
    rows = read("video,O\n007,0.1\n7,0.2\nA.mp4,0.3\na.mp4,0.4\nx.001,0.5\n", videos).rows
    assert [rows[video].labels[0] for video in videos] == [0.2, 0.1, 0.4, 0.3, 0.5]


def test_size_is_capped_packed_and_unpacked():
    assert refusal(CLEAN, max_bytes=100).code == "labels_too_large"
    packed = io.BytesIO(workbook([HEADER, *ROWS]))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * 17 * 2**20)
    assert refusal(packed.getvalue()).code == "labels_too_large"


def test_a_small_workbook_that_describes_a_huge_sheet_is_refused():
    far = workbook([HEADER, *ROWS], change=lambda book: book.active.cell(50_000, 200, "x"))
    assert refusal(far).code == "labels_too_large"
    repeated = workbook([HEADER, *ROWS, *[["x" * 30_000]] * 600])
    assert refusal(repeated).code == "labels_too_large"


def test_formatting_far_from_the_table_is_harmless():
    def format_far_cell(book):
        book.active.cell(50_000, 200).number_format = "0.00"

    assert list(read(workbook([HEADER, *ROWS], change=format_far_cell)).rows) == VIDEOS


def test_a_subject_merged_down_its_rows_belongs_to_each():
    data = workbook([HEADER, *ROWS], change=lambda book: book.active.merge_cells("G2:G3"))
    assert [row.subject for row in read(data).rows.values()] == ["Zoë", "Zoë", None]


def test_a_correction_changes_only_what_it_names():
    table = read("video,O,C\nold,0.9,\n", [], stored=["old.mp4", "other.mp4"])
    assert not table.has_subjects
    assert table.rows["old.mp4"].given == {"openness", "conscientiousness"}
    assert table.ratings == (Rating("old.mp4", "openness", 0.9),)
    assert "'new.mp4' has no row" in refusal("video,O\nold,1\n", ["new.mp4"], stored=["old"]).detail

    table = read('[{"video": "a", "O": 1}, {"video": "b", "C": 1}]', [], stored=["a", "b"])
    assert table.rows["a"].given == {"openness"}


def test_a_table_may_give_only_subjects():
    table = read("video,subject\na,anna\n", ["a.mp4"])
    assert (table.traits, table.rows["a.mp4"].subject) == ((), "anna")


def test_training_lists_what_has_no_partner_and_passes_columns_through():
    text = 'clip,O,source,split,transcript\none/1,1,s1,train,"Hi, you"\n2,0,,,\nthree/1,0,,,\n'
    table = read(text, ["one/1.mp4", "two/1.mp4", "two/2.mp4"], strict=False)
    row = table.rows["one/1.mp4"]
    assert (row.source, row.split, row.transcript) == ("s1", "train", "Hi, you")
    assert list(table.rows) == ["one/1.mp4", "two/2.mp4"]
    assert (table.rows_without_video, table.videos_without_row) == (("three/1",), ("two/1.mp4",))


@QUICK
@given(
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12),
    st.lists(st.floats(0, 1), min_size=5, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_name_and_labels_survive(name, labels, delimiter, encoding):
    text = delimited([HEADER, [f"{name}.mp4", *labels, name]], delimiter=delimiter)
    row = read(text.encode(encoding), [f"{name}.mp4"]).rows[f"{name}.mp4"]
    assert (row.labels, row.subject) == (tuple(labels), name)


@QUICK
@given(st.text("abcnorsüöäéèñçßøåÅÖÉ ", max_size=12), st.sampled_from("aš€\u2019"))
def test_windows_text_survives(middle, last):
    name = f"a{middle}a{last}"
    row = read(delimited([HEADER, ["a", *ROWS[0][1:6], name]]).encode("cp1252"), ["a"]).rows["a"]
    assert row.subject == name


@QUICK
@given(st.sampled_from(["clean", "json", "json by trait", "xlsx"]), st.integers(0), st.binary())
def test_damage_gives_a_table_or_a_label_error(form, place, noise):
    data = FORMS[form].encode() if isinstance(FORMS[form], str) else FORMS[form]
    place %= len(data)
    try:
        rows = read(data[:place] + noise + data[place + 1 :]).rows
    except LabelError as error:
        assert error.problems and error.detail.encode()
    else:
        assert set(rows) == set(VIDEOS)
