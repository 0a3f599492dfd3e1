"""The training guide from end to end: a test of the commands, not a result."""

import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness.pages import run_commands

from thinslice.core.bundle import Bundle
from thinslice.core.traits import TRAITS
from thinslice.pipeline import Pipeline
from thinslice.training.corpus import read_corpus

pytestmark = pytest.mark.long
CLIPS = 14


def thinslice(*arguments):
    command = [sys.executable, "-m", "thinslice_app", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    """A user's folder: videos, one broken file, and a table from 1 to 5 with one empty cell."""
    home = tmp_path_factory.mktemp("own")
    (folder := home / "clips").mkdir()
    videos = {r.source: r for r in read_corpus(corpus).rows if isinstance(r.content, Path)}
    lines = [["broken.mp4", 3, 3, 3, 3, 3, "nobody"]]
    (folder / "broken.mp4").write_text("A letter.")
    for index, row in enumerate(list(videos.values())[:CLIPS]):
        (folder / f"{index}.mp4").symlink_to(row.content)
        lines.append([f"{index}.mp4", *(1 + 4 * row.labels).round(3), f"person {index}"])
    lines[1][1] = ""
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["video", *TRAITS, "Q7"], *lines])
    options = ["--scale", "1-5", "--columns", '{"Q7": "subject"}', "--cache", home / "cache"]
    stand_ins = {
        "my-clips": shlex.join(map(str, [folder, *options])),
        "--out": "--seed 1 --out",
        "my-model": "model",
    }
    return home, options, run_commands("docs/training.md", home, stand_ins)


def test_it_lists_bad_files_and_writes_a_complete_model(trained):
    home, _, result = trained
    assert "Skipped broken.mp4" in result.stderr
    assert {path.name for path in (home / "model").iterdir()} == {
        *("model.json", "weights.safetensors", "sources.json", "sources.safetensors"),
        *("card.json", "README.md", "calibration.svg", "lips.safetensors"),
    }
    card = json.loads((home / "model" / "card.json").read_text())
    assert card["encoders"]["speech"] == "speech_states"
    assert "commercial" not in card["terms"]
    assert card["evaluation"]["split"] == "test"
    assert "on cross-validation" in result.stdout
    assert "Started: serve --model model" in result.stdout


def test_a_small_corpus_gets_the_linear_path_and_nothing_of_the_bundled_corpus(trained):
    manifest = Bundle.open(trained[0] / "model").manifest
    assert manifest.recipe.network is None
    assert manifest.recipe.streams["prosody"].options == {}
    assert Bundle.open(trained[0] / "model").lips.read_bytes() != Bundle.open().lips.read_bytes()
    assert manifest.label_set != Bundle.open().manifest.label_set


def test_the_model_scores_a_clip(trained, sample_clip):
    with Pipeline(trained[0] / "model") as pipeline:
        reading = pipeline.read(sample_clip)
    assert all(reading.used.values())
    assert ((reading.scores > 0) & (reading.scores < 1) & (reading.half_widths > 0)).all()


def test_evaluate_splits_as_training_did_and_encodes_nothing_twice(trained):
    home, options, _ = trained
    cached = {path: path.stat().st_mtime_ns for path in (home / "cache").rglob("*")}
    model = ["--model", home / "model", "--split", "validation"]
    result = thinslice("evaluate", home / "clips", "--json", *model, *options)
    figures = json.loads(result.stdout)
    assert "flatter" in result.stderr
    assert {"pearson", "ccc", "constant_accuracy", "coverage", "clips"} <= set(figures)
    assert list(figures["traits"]) == list(TRAITS)
    assert cached == {path: path.stat().st_mtime_ns for path in (home / "cache").rglob("*")}


def test_too_few_clips_is_a_message_and_other_files_are_safe(tmp_path):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "labels.csv").write_text("video,O,C,E,A,N\na,0,0,0,0,0")
    result = thinslice("train", tmp_path, "--out", tmp_path / "model")
    assert (result.returncode, "needs 10" in result.stderr) == (1, True)
    assert "something other than a model" in thinslice("train", tmp_path, "--out", tmp_path).stderr
