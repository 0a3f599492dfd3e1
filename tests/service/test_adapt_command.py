"""`thinslice adapt` and `predict --domain`, with the cheap scorer. The guide has the real one."""

import csv
import json
from xml.etree import ElementTree

import pyarrow.parquet
import pytest
from harness.cheap import PEOPLE, CheapScorer, clip, make_model
from typer.testing import CliRunner

from thinslice.adaptation.archive import read_index
from thinslice_app.cli import app
from thinslice_app.cli.backfill import run as backfill
from thinslice_app.cli.study import fitting

TRAITS = "warm,well-groomed"
WARMTH = (4 + 1.5 * PEOPLE.embeddings[:, 0]).clip(1, 7).round()


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch, cheap_model):
    for module in fitting, backfill:
        monkeypatch.setattr(module, "load_pipeline", CheapScorer)
    monkeypatch.setenv("THINSLICE_MODEL", str(cheap_model))
    monkeypatch.setenv("CHEAP_READS", str(tmp_path / "reads"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clips").mkdir()
    lines = ["video,rater,warm,well-groomed,openness,site,age,split"]
    for person in range(24):
        (tmp_path / f"clips/p{person}.mp4").write_bytes(clip(person))
        site, split = ["<b>|lab", "online"][person % 2], "test" * (person >= 18)
        for rater, offset in (("ann", 0), ("ben", person % 3 - 1)):
            warm, other = min(max(WARMTH[person] + offset, 1), 7), 1 + (5 * person + offset) % 7
            about = f"{site},{20 + person},{split}"
            lines.append(f"p{person}.mp4,{rater},{warm},{other},{6 + offset},{about}")
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    (tmp_path / "new.mp4").write_bytes(clip(300))
    return tmp_path


def run(*arguments, status=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def adapt(*more, status=0):
    options = ["--labels", "labels.csv", "--traits", TRAITS, "--scale", "1-7", "--out", "study.zip"]
    return run("adapt", "clips", *options, *more, status=status)


def test_the_report_has_what_a_methods_section_needs_and_names_nobody(study):
    (study / "clips/broken.mp4").write_bytes(b"no video")
    printed = adapt("--pairs", "pairs.csv").output
    assert "Learned warm" in printed and "Set aside broken.mp4" in printed
    report = (study / "study.report.md").read_text()
    for part in "ICC(1,k)", "left out", "held-out clips", "Errors by site", "Shrout", "model first":
        assert part in report
    assert r"| warm | \<b\>\|lab | 12 |" in report
    assert ".mp4" not in report and "ann" not in report.split()
    assert "well-groomed" in "".join(
        ElementTree.parse(study / "study.report.svg").getroot().itertext()
    )
    with (study / "pairs.csv").open(encoding="utf-8-sig") as file:
        assert [row["trait"] for row in csv.DictReader(file)] == TRAITS.split(",") * 100
    assert len(read_index(study / "study.zip").clips) == 24


def test_a_column_of_many_numbers_is_reported_in_thirds(study):
    adapt("--by", "age")
    assert "| warm | 28 to 35 | 8 |" in (study / "study.report.md").read_text()


def test_a_service_fits_the_same_scores_and_takes_the_archive(study, on_sqlite):
    adapt()
    [local] = run("predict", "new.mp4", "--domain", "study.zip", "--json").stdout.splitlines()
    videos = {path.name: path.read_bytes() for path in (study / "clips").iterdir()}
    table = (study / "labels.csv").read_bytes()
    on_sqlite.fit("fitted-study", videos=videos, labels=table, traits=TRAITS, scale="1-7")
    archive = {"archive": (study / "study.zip").read_bytes()}
    fields = {"allow_erased": "true"}  # other tests erase these made-up people
    assert on_sqlite.http.post("/v1/domains:import", files=archive, data=fields).status_code == 201
    for name in "fitted-study", "study":
        assert on_sqlite.predict(clip(300), domain=name)["traits"] == json.loads(local)["traits"]
        on_sqlite.delete(f"/v1/domains/{name}")


def test_suggested_pairs_can_be_judged_and_a_later_export_counts_once(study):
    (study / "clips/more").mkdir()
    (study / "clips/more/p0.mp4").write_bytes(clip(99))
    adapt("--pairs", "pairs.csv")
    header, *pairs = (study / "pairs.csv").read_text("utf-8-sig").splitlines()
    assert any("more/p0.mp4" in pair for pair in pairs)
    judged = [f"{header},winner,rater", *(f"{pair},{pair.split(',')[0]},ann" for pair in pairs)]
    (study / "early.csv").write_text("\n".join(judged[:50]))
    (study / "late.csv").write_text("\n".join(judged))
    adapt("--labels", "early.csv", "--labels", "late.csv")
    assert len(read_index(study / "study.zip").comparisons) == len(pairs)

    (study / "again.csv").write_text("video,rater,openness\np1.mp4,ann,2")
    assert "two ratings of openness" in adapt("--labels", "again.csv", status=1).output


def test_a_second_run_reads_only_new_videos_and_another_model_reads_them_all(study):
    adapt()
    (study / "clips/more").mkdir()
    (study / "clips/more/p99.mp4").write_bytes(clip(99))
    adapt()
    assert len((study / "reads").read_text().splitlines()) == 25

    second = ["--model", str(make_model(study / "second", "second"))]
    refused = run("predict", "new.mp4", "--domain", "study.zip", *second, status=1)
    assert "thinslice adapt study.zip" in refused.output
    run("adapt", "study.zip", "--out", "again.zip", *second)
    again, first = read_index(study / "again.zip"), read_index(study / "study.zip")
    assert (again.model_id, again.ratings, again.traits) == ("second", first.ratings, first.traits)
    assert "Well-groomed" in run("predict", "new.mp4", "--domain", "again.zip", *second).stdout


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_out_files_have_own_traits_and_follow_a_new_fit(study, suffix):
    adapt()
    (study / "bad.mp4").write_bytes(b"no video")
    options = ["--domain", "study.zip", "--out", f"scores.{suffix}"]
    run("predict", "bad.mp4", *options, status=1)
    run("predict", "new.mp4", *options)
    assert "1 there already" in run("predict", "new.mp4", "clips/p0.mp4", *options).output
    path = study / f"scores.{suffix}"
    if suffix == "parquet":
        rows = pyarrow.parquet.read_table(path).to_pylist()
    else:
        lines = path.read_text("utf-8-sig").splitlines()
        rows = list(csv.DictReader(lines) if suffix == "csv" else map(json.loads, lines))
    assert [bool(row["well-groomed_high"]) for row in rows] == [False, True, True]
    assert float(rows[1]["warm_low"]) < float(rows[1]["warm"]) and rows[1]["domain"] == "study"

    (study / "clips/p99.mp4").write_bytes(clip(99))
    adapt()
    assert "1 scored, 0 there already" in run("predict", "new.mp4", *options).output


def test_mistakes_are_named_before_any_video_is_read(study):
    assert "'sex' is not one" in adapt("--by", "sex", status=1).output
    assert "no method" in adapt("--method", "magic", status=1).output
    assert "already has a meaning" in adapt("--traits", "subject", status=1).output
    assert "labels.csv: The label table" in adapt("--scale", "1-5", status=1).output
    assert "can't be used" in adapt("--source", "labels.csv", status=1).output
    adapt("--pairs", "labels.csv", status=2)
    assert not (study / "reads").exists() and not (study / "study.zip").exists()
