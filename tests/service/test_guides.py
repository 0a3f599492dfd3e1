"""Each page's commands, in order. Training's run in tests/training, and Python in tests/client."""

import csv
import json
import re
import shutil
import subprocess

import pyarrow.parquet
import pytest
from harness.cheap import clip
from harness.pages import blocks, run_commands
from harness.server import Server, shots


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("real"), real=True, device="cpu") as server:
        yield server.start()


def replies(done):
    """The JSON that the commands printed, up to the first thing that is not."""
    text, found = done.stdout, []
    while (text := text.lstrip()).startswith("{"):
        reply, end = json.JSONDecoder().raw_decode(text)
        found, text = [*found, reply], text[end:]
    return found


def test_the_readme(real, sample_clip, tmp_path):
    stand_ins = {"localhost:8000": real.url, "models/thinslice/bundled/sample.mp4": sample_clip}
    [reply] = replies(run_commands("README.md", tmp_path, stand_ins))
    shown = json.loads(blocks("README.md", "json")[0])
    assert (reply["status"], reply["language"]) == (shown["status"], shown["language"])
    assert [{"code": each["code"]} for each in reply["warnings"]] == shown["warnings"]
    for trait, figures in shown["traits"].items():
        for name, value in figures.items():
            tolerance = 6 if name == "percentile" else 0.015
            assert reply["traits"][trait][name] == pytest.approx(value, abs=tolerance)


def test_getting_started(real, sample_clip, tmp_path):
    shutil.copy(sample_clip, tmp_path / "clip.mp4")
    done = run_commands("docs/getting-started.md", tmp_path, {"localhost:8000": real.url})
    assert [reply["status"] for reply in replies(done)] == ["succeeded"]
    assert "Openness" in done.stdout


def test_a_study(sample_clip, tmp_path):
    (tmp_path / "clips").mkdir()
    for start, name in enumerate(["new.mp4", *(f"clips/p{n}.mp4" for n in range(1, 7))]):
        cut = ["-ss", str(start), "-t", "2", "-i", sample_clip, "-preset", "ultrafast"]
        subprocess.run(["ffmpeg", "-v", "error", *cut, tmp_path / name], check=True)
    for name, text in zip(("ratings", "choices"), blocks("docs/study.md", "csv"), strict=True):
        (tmp_path / f"{name}.csv").write_text(text)
    done = run_commands("docs/study.md", tmp_path, cache=tmp_path / "cache")
    assert "trustworthy" in done.stdout
    assert "dominant" in (tmp_path / "study.report.md").read_text()
    assert (tmp_path / "next.csv").read_text("utf-8-sig").startswith("left,right,trait\n")
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert all(float(row[name]) > 0 for name in ("trustworthy", "dominant", "pitch_hz"))


def test_domains(real, tmp_path):
    done = run_commands("docs/domains.md", tmp_path, url=real.url)
    assert re.findall(r'"status": "(\w+)"', done.stdout) == ["succeeded"] * 3
    assert (tmp_path / "watch.mp4").read_bytes() == (tmp_path / "clip4.mp4").read_bytes()
    report = real.get("/v1/domains/creators/versions/1")["report"]
    assert (report["clips"]["labelled"], report["holdout"]["clips"]) == (4, 1)
    staged, live = (real.get(f"/v1/domains/{name}") for name in ("creators", "creators-live"))
    assert live["videos"] == staged["videos"]
    assert live["videos"][3]["labels"]["extraversion"] == 0.75


def test_backend(on_sqlite, sample_clip, tmp_path):
    on_sqlite.fit("reviews", **shots(range(3)))
    (tmp_path / "folder").mkdir()
    shutil.copy(sample_clip, tmp_path / "folder/clip.mp4")
    (tmp_path / "made-up.mp4").write_bytes(clip())
    (tmp_path / "videos.csv").write_text("video,subject\nmade-up.mp4,user-17\n")
    done = run_commands("docs/backend.md", tmp_path, {"http://localhost:8000": on_sqlite.url})
    assert "Started: serve" in done.stdout
    assert pyarrow.parquet.read_table(tmp_path / "scores.parquet")["status"].to_pylist() == [
        "succeeded"
    ]
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        assert [(row["status"], row["domain"]) for row in csv.DictReader(file)] == [
            ("succeeded", "reviews")
        ]
    on_sqlite.delete("/v1/domains/reviews")


def test_deployment(postgres, s3, tmp_path):
    account = " ".join(f"{name}={value}" for name, value in s3.env.items())
    stand_ins = {
        "0.0.0.0": "127.0.0.1",
        "8001": "0",
        "/var/lib/thinslice": tmp_path / "one",
        "postgresql://thinslice:PASSWORD@db.internal/thinslice": postgres.new_database(),
        "s3://thinslice/videos": s3.new_bucket(),
        "AWS_ACCESS_KEY_ID=... AWS_SECRET_ACCESS_KEY=...": account,
    }
    assert run_commands("docs/deployment.md", tmp_path, stand_ins).stdout.count("Started") == 3
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    assert len(re.findall(r"=[0-9a-f]{64}\n", (tmp_path / ".env").read_text())) == 3


def test_upgrading(on_sqlite, tmp_path):
    stand_ins = {"localhost:8000": on_sqlite.url, "MODEL_ID": "first"}
    [model] = replies(run_commands("docs/upgrading.md", tmp_path, stand_ins))
    assert model["state"] == "active"


def test_the_requests(new_server, s3, tmp_path):
    s3.client.create_bucket(Bucket="uploads")
    for number in 4021, 4022:
        s3.client.put_object(Bucket="uploads", Key=f"videos/{number}.mp4", Body=clip(number))
    (tmp_path / "clip.mp4").write_bytes(clip())
    server = new_server(env=s3.env, sources="s3://uploads/videos").start()
    server.fit("cooking", **shots(range(3)))
    done = run_commands("docs/api.md", tmp_path, {"localhost:8000": server.url})
    uploaded, single, batch, base, cooking, found = replies(done)
    assert (uploaded["status"], single["status"]) == ("succeeded", "succeeded")
    assert [item["prediction"]["reference"] for item in batch["items"]] == ["4021", "4022"]
    assert (base["clips"], cooking["model"]["domain"]) == (2, "cooking")
    assert found["items"][0]["id"] == "user-17"
