"""`thinslice predict` with folders and manifests, writing a file that it can resume."""

import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import openpyxl
import pytest
from harness.cheap import PEOPLE, CheapScorer, clip, make_model
from harness.server import ROOT, environment, scores_of, shots, unique, until
from pyarrow import parquet
from typer.testing import CliRunner

from thinslice.core.cells import from_text
from thinslice.core.errors import InputError
from thinslice_app.cli import app
from thinslice_app.cli.backfill import run
from thinslice_app.cli.backfill.entries import Entry
from thinslice_app.cli.backfill.manifest import read_manifest


@pytest.fixture
def predict(tmp_path, cheap_model, monkeypatch):
    """Runs the command in this process, in a folder of its own, with the cheap scorer."""
    monkeypatch.setattr(run, "load_pipeline", CheapScorer)
    monkeypatch.setenv("THINSLICE_MODEL", str(cheap_model))
    monkeypatch.setenv("CHEAP_READS", str(tmp_path / "reads"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clips").mkdir()
    return lambda *arguments: CliRunner().invoke(
        app, ["predict", *map(str, arguments)], catch_exceptions=False
    )


def reads(folder):
    path = folder / "reads"
    return sorted(int(each) for each in path.read_text().split()[1::2]) if path.exists() else []


def rows_of(path):
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist()
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


def test_folders_are_judged_by_content_and_what_is_skipped_is_listed(
    predict, tmp_path, sample_clip
):
    (tmp_path / "clips/[bold]a.mp4").write_bytes(clip())
    shutil.copy(sample_clip, tmp_path / "clips/no-extension")
    for name in ("broken.mov", "notes.txt", "._a.mp4"):
        (tmp_path / "clips" / name).write_text("A letter.")
    data = predict("clips", "--json")
    replies = {each["path"]: each for each in map(json.loads, data.stdout.splitlines())}
    assert data.exit_code == 1
    assert list(replies) == ["clips/[bold]a.mp4", "clips/broken.mov", "clips/no-extension"]
    assert "clips/notes.txt: skipped. The file is not a video" in data.stderr
    assert "clips/._a.mp4: skipped" in data.stderr
    shown = predict("clips/[bold]a.mp4")
    [row] = [line for line in shown.stdout.splitlines() if "clips/[bold]a.mp4" in line]
    assert shown.exit_code == 0
    assert f"{scores_of(replies['clips/[bold]a.mp4'])[-1]:.2f} ±" in row


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_a_second_run_scores_only_what_is_new_or_failed(predict, tmp_path, name):
    (tmp_path / "clips/0.mp4").write_bytes(clip(0))
    (tmp_path / "m.csv").write_text(
        "video,subject,reference\nclips/0.mp4,=1+1,007\nclips/1.mp4,'b\n"
    )
    first = predict("--manifest", "m.csv", "--out", name)
    assert first.exit_code == 1
    assert "clips/1.mp4: not scored" in first.stderr
    assert {row["error"] or None for row in rows_of(tmp_path / name)} == {None, "unreadable"}
    (tmp_path / "clips/1.mp4").write_bytes(clip(1))
    (tmp_path / "clips/two\nlines.mp4").write_bytes(clip(2))
    for _ in range(2):
        assert predict(tmp_path / "clips", "--manifest", "m.csv", "--out", name).exit_code == 0
    rows = sorted(rows_of(tmp_path / name), key=lambda row: row["path"])
    assert reads(tmp_path) == [0, 1, 2]
    assert [float(row["openness"]) for row in rows] == pytest.approx(PEOPLE.scores[:3, 0], abs=1e-3)
    mark = "'" if name == "out.csv" else ""
    assert (rows[0]["subject"], rows[0]["reference"]) == (f"{mark}=1+1", f"{mark}007")
    assert [path.name for path in tmp_path.glob("out*")] == [name]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_a_row_that_was_cut_off_anywhere_is_written_again(predict, tmp_path, name):
    (tmp_path / "clips/é\nb.mp4").write_bytes(clip())
    out = tmp_path / name
    predict("clips", "--out", name)
    whole = out.read_bytes()
    cut_letter = whole.index("é".encode()) + 1
    for length in (cut_letter, cut_letter + 2, len(whole) - 9, len(whole) - 1):
        out.write_bytes(whole[:length])
        assert predict("clips", "--out", name).exit_code == 0
        assert [row["status"] for row in rows_of(out)] == ["succeeded"]
    assert len(reads(tmp_path)) == 5


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
@pytest.mark.parametrize("content", ["video,status\na.mp4,mine\n", '{"a": 1}'])
def test_someone_elses_file_is_left_alone(predict, tmp_path, name, content):
    (tmp_path / "clips/0.mp4").write_bytes(clip())
    (tmp_path / name).write_text(content)
    assert "left alone" in predict("clips", "--out", name).stderr
    assert [path.read_text() for path in tmp_path.glob("out*")] == [content]


def test_a_server_scores_nothing_twice_after_a_kill(predict, tmp_path, on_sqlite, gate):
    subject, domain, people = unique(), unique(), range(300, 306)
    on_sqlite.fit(domain, **shots(range(8)))
    for person in people:
        script = {"gate": str(gate)} if person == 305 else {}
        (tmp_path / f"clips/{person}.mp4").write_bytes(clip(person, **script))
    lines = ["video,subject,reference", *(f"clips/{n}.mp4,{subject},r{n}" for n in people)]
    (tmp_path / "m.csv").write_text("\n".join(lines))
    out = tmp_path / "out.jsonl"
    arguments = ["--manifest", tmp_path / "m.csv", "--out", out, "--server", on_sqlite.url]
    command = [sys.executable, "-m", "thinslice_app", "predict", *arguments, "--domain", domain]
    with subprocess.Popen(command, cwd=ROOT, env=environment()) as killed:
        try:
            until(lambda: len(on_sqlite.get("/v1/predictions", subject=subject)["items"]) == 6)
            until(lambda: out.read_text().count("\n") == 5)
            assert "Another run" in predict(*arguments).stderr
        finally:
            killed.kill()
    gate.touch()
    assert "another domain" in predict(*arguments).stderr
    assert predict(*arguments, "--domain", domain).exit_code == 0
    stored = on_sqlite.get("/v1/predictions", subject=subject)["items"]
    assert sorted((row["id"], row["reference"], row["domain"]) for row in rows_of(out)) == sorted(
        (each["id"], each["reference"], domain) for each in stored
    )
    assert len(stored) == 6
    out.unlink()  # starting afresh must not bring back the old predictions
    assert predict(*arguments, "--domain", domain).exit_code == 0
    assert not {row["id"] for row in rows_of(out)} & {each["id"] for each in stored}


def test_a_reply_is_the_same_here_and_through_a_server(predict, tmp_path, on_sqlite):
    (tmp_path / "clips/0.mp4").write_bytes(clip(says="same"))
    arguments = ["clips", "--json", "--include", "alignment,segments,contributions,measures"]
    here, there = (
        json.loads(predict(*arguments, *more).stdout) for more in ([], ["--server", on_sqlite.url])
    )
    differing = {name for name in here | there if here[name] != there[name]}
    assert differing <= {
        "id",
        "created_at",
        "finished_at",
        "timings",
        "in_profile",
        "profile_reason",
    }
    assert here["alignment"]["words"][0]["text"] == "same"


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_measures_are_columns_that_a_later_run_keeps(predict, tmp_path, name):
    (tmp_path / "clips/0.mp4").write_bytes(clip(windows=2))
    assert predict("clips", "--out", name, "--include", "measures").exit_code == 0
    (tmp_path / "clips/1.mp4").write_bytes(clip())
    assert predict("clips", "--out", name).exit_code == 0
    first, second = rows_of(tmp_path / name)
    windows = json.loads(first["measures"]) if name == "out.csv" else first["measures"]
    assert [(each["start"], each["pitch_hz"]) for each in windows] == [(0, 100), (7.5, 120)]
    assert float(first["pitch_hz"]) == 110
    assert not first["head_speed"]
    assert not second["measures"]
    assert "1 scored, 1 there" in predict("clips", "--out", name, "--include", "measures").stderr
    assert [bool(row["measures"]) for row in rows_of(tmp_path / name)] == [True, True]
    assert "--json" in predict("clips", "--out", name, "--include", "alignment").stderr


def test_a_fault_of_the_whole_run_stops_it_and_a_signature_is_never_shown(
    predict, tmp_path, on_sqlite
):
    (tmp_path / "clips/0.mp4").write_bytes(clip())
    stopped = predict("clips", "--server", on_sqlite.url, "--domain", "absent", "--out", "a.csv")
    assert (stopped.exit_code, rows_of(tmp_path / "a.csv")) == (1, [])
    (tmp_path / "m.csv").write_text("video\nhttps://127.0.0.1/a.mp4?signature=s3cret\n")
    refused = predict("--manifest", "m.csv", "--server", on_sqlite.url, "--out", "b.csv", "--json")
    assert rows_of(tmp_path / "b.csv")[0]["error"] == "source_not_allowed"
    assert "s3cret" not in refused.output + (tmp_path / "b.csv").read_text()


def test_addresses_differ_by_their_queries_and_not_by_their_signatures():
    def entry(query):
        return Entry.of(f"https://host/get?{query}")

    assert entry("id=1").key != entry("id=2").key
    assert entry("token=a").key != entry("token=b").key
    for signed in ("X-Amz-Date=2&X-Amz-Signature=b&id=1", "id=1&sv=1&se=2&sig=c"):
        assert entry(signed).key == entry("id=1").key
    assert "s3cret" not in entry("token=s3cret").name


ODD_IDS = ["04oq2yrBwMg", "-04oq2yrBwM", "17", "007", "1e5", "=1+1", "'q", "'007", "Mar-1", "1/2"]
ODD_IDS += ['x";=1', "a,b", "a  b", "@x", "+49 30 1234", "TRUE", "名前", "1" * 20]


def test_an_output_is_a_manifest_again_and_one_of_the_last_release_resumes(predict, tmp_path):
    (tmp_path / "001.mp4").write_bytes(clip())
    lines = [json.dumps({"video": "001.mp4", "subject": id, "reference": id}) for id in ODD_IDS]
    (tmp_path / "m.jsonl").write_text("\n".join(lines))
    predict("--manifest", "m.jsonl", "--out", (out := tmp_path / "out.csv"))
    rows = rows_of(out)
    assert {row["subject"] for row in rows} & set(ODD_IDS) >= {"04oq2yrBwMg", "17", "'q"}
    assert {(row["video"], row["path"][0]) for row in rows} == {("001.mp4", "/")}
    again = {(each.subject, each.reference) for each in read_manifest(out, print)}
    assert again == {(id, id) for id in ODD_IDS}
    book = openpyxl.Workbook()
    for cells in (rows[0].keys(), *(row.values() for row in rows)):
        book.active.append([*cells])
    book.save(tmp_path / "saved.xlsx")
    assert read_manifest(tmp_path / "saved.xlsx", print) == read_manifest(out, print)

    def as_released(text):
        return text if text[0].isalpha() and text not in ("Mar-1", "TRUE") else f"'{text}"

    with out.open("w", newline="") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        for row in rows:
            names = ("video", "path", "id", "subject", "reference", "filename")
            writer.writerow(row | {name: as_released(from_text(row[name])) for name in names})
    assert "0 scored" in predict("--manifest", "m.jsonl", "--out", out).stderr
    assert rows_of(out) == rows


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_the_same_backfill_moves_an_output_to_a_new_model(predict, tmp_path, name):
    second, out = make_model(tmp_path / "second", "second"), tmp_path / name
    for person in range(3):
        (tmp_path / f"clips/{person}.mp4").write_bytes(clip(person))
    predict("clips", "--out", name)
    partly = predict("clips/0.mp4", "--out", name, "--model", second, "--include", "embedding")
    assert "2 of its rows are still from the model first" in partly.stderr
    for _ in range(2):
        predict("clips", "--out", name, "--model", second, "--include", "embedding")
    rows = sorted(rows_of(out), key=lambda row: row["path"])
    assert [(row["model"], row["runtime"]) for row in rows] == [("second", "cheap")] * 3
    assert reads(tmp_path) == [0, 0, 1, 1, 2, 2]
    embedding = json.loads(str(rows[1]["embedding"]))
    assert embedding == pytest.approx(PEOPLE.embeddings[1], abs=1e-5)


def test_scores_are_not_lost_to_a_forgotten_model_or_a_missing_video(
    predict, tmp_path, monkeypatch
):
    (video := tmp_path / "a.mp4").write_bytes(clip())
    (tmp_path / "m.csv").write_text("video\na.mp4\n")
    arguments, second = ["--manifest", "m.csv", "--out", "out.csv"], tmp_path / "second"
    predict(*arguments)
    rows = rows_of(tmp_path / "out.csv")
    monkeypatch.delenv("THINSLICE_MODEL")
    assert "no model was named" in " ".join(predict(*arguments).stderr.split())
    video.unlink()
    assert predict(*arguments, "--model", make_model(second, "second")).exit_code == 1
    assert rows_of(tmp_path / "out.csv") == rows


def test_two_models_are_compared_on_a_sample(predict, tmp_path, monkeypatch):
    class Shifted(CheapScorer):
        def read(self, *arguments):
            reading = super().read(*arguments)
            return replace(reading, scores=reading.scores + 0.05 * (self.bundle.id == "own"))

    monkeypatch.setattr(run, "load_pipeline", Shifted)
    for person in range(8):
        (tmp_path / f"clips/{person}.mp4").write_bytes(clip(person))
    own = make_model(tmp_path / "own", "own", label_set="our raters")
    arguments = ["compare", "clips", "--model", str(own), "--sample", "5"]
    found = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert (found["old_model"], found["new_model"], found["clips"]) == ("first", "own", 5)
    change = found["traits"]["openness"]
    assert (change["mean_change"], change["correlation"]) == pytest.approx((0.05, 1), abs=1e-3)
    assert "nobody has a profile" in CliRunner().invoke(app, arguments).stdout


def workbook(path):
    book = openpyxl.Workbook()
    for row in (["video", "subject", "reference"], ["a, b.mp4", "Zoë", 17], ["c.mp4"]):
        book.active.append(row)
    book.save(path)


@pytest.mark.parametrize(
    "content",
    [
        'video,subject,reference\n"a, b.mp4",Zoë,17\nc.mp4'.encode("utf-8-sig"),
        "\r\nReference; Video ;SUBJECT;note\r\n17;a, b.mp4; Zoë;\r\n;;;\r\n;c.mp4;;\r\n".encode(
            "cp1252"
        ),
        "path\tsubject\treference\na, b.mp4\tZoë\t17\nc.mp4\t\t\n".encode("utf-16"),
        b'{"video": "a, b.mp4", "subject": "Zo\\u00eb", "reference": 17}\n{"video": "c.mp4"}\n',
        workbook,
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, content):
    path = tmp_path / "manifest"
    content(path) if callable(content) else path.write_bytes(content)
    assert [(e.file, e.subject, e.reference) for e in read_manifest(path, print)] == [
        (tmp_path / "a, b.mp4", "Zoë", "17"),
        (tmp_path / "c.mp4", None, None),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a.mp4,anna\n", "first row"),
        ("video,subject\n", "no video"),
        ("video,subject\na.mp4,anna\n,bob\n", "Row 3: it names no video"),
        ("video,subject\na,b.mp4,anna\n", "Row 2: it has more cells"),
        ('video,subject\n"a.mp4,anna\nb.mp4,bob\n', "Row 2: .* quotation marks"),
        ("video,subject\na.mp4,..\n", "Row 2: subject"),
    ],
)
def test_a_manifest_that_cannot_be_used_says_where(tmp_path, content, cause):
    (tmp_path / "m.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_manifest(tmp_path / "m.csv", print)
