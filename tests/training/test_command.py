"""The training guide from end to end: a test of the commands, not a result."""

import csv
import io
import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import av
import pytest
from harness import world
from harness.pages import run_commands

from thinslice.adaptation import adapt
from thinslice.adaptation.archive import ArchivedClip, Index, pack
from thinslice.core.bundle import Bundle
from thinslice.core.ratings import Comparison, Rating
from thinslice.core.traits import TRAITS
from thinslice.pipeline import Pipeline
from thinslice.training.corpus import read_corpus

pytestmark = pytest.mark.long
CLIPS, SECONDS = 14, 5


def thinslice(*arguments):
    command = [sys.executable, "-m", "thinslice_app", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def shortened(row, path):
    """The row with the start of its video, which takes a third of the time to encode."""
    with av.open(row.content) as source, av.open(path, "w") as file:
        streams = [file.add_stream_from_template(each) for each in source.streams]
        for packet in source.demux():
            if packet.dts is not None and packet.dts * packet.time_base < SECONDS:
                packet.stream = streams[packet.stream.index]
                file.mux(packet)
    return replace(row, content=path)


def archive_of(rows, home):
    """As a domain exports it. Training reads nothing of its head or report."""
    made_up = world.make_rows(50)
    fit = adapt(world.make_bundle(home, made_up), world.as_clips(made_up))
    clips = [
        ArchivedClip(filename=name, sha256=row.digest, columns={"Site": ("north", "south")[n % 2]})
        for n, (name, row) in enumerate(rows.items())
    ]
    ratings = [
        Rating(name, trait, value)
        for name, row in rows.items()
        for trait, value in zip(TRAITS, row.labels, strict=True)
    ]
    comparisons = [
        Comparison(*pair, "warmth", max(pair, key=lambda name: rows[name].labels[3]))
        for pair in combinations(rows, 2)
    ]
    stored = {"model_id": "made-up", "head": fit.head.to_json(), "report": fit.report.to_json()}
    labels = {"traits": ["warmth"], "ratings": ratings, "comparisons": comparisons}
    index = Index(name="creators", clips=clips, **labels, **stored)
    return b"".join(pack(index, (io.BytesIO(row.content.read_bytes()) for row in rows.values())))


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    """A user's folder, with a broken file and an empty cell, and the same clips as an archive in
    which `warmth` is known only from comparisons."""
    home = tmp_path_factory.mktemp("own")
    (folder := home / "my-clips").mkdir()
    videos = {r.source: r for r in read_corpus(corpus).rows if isinstance(r.content, Path)}
    names = (f"clip{index}.mp4" for index in range(CLIPS))
    rows = {n: shortened(row, folder / n) for n, row in zip(names, videos.values(), strict=False)}
    lines = [["broken.mp4", 3, 3, 3, 3, 3, 3]]
    (folder / "broken.mp4").write_text("A letter.")
    for name, row in rows.items():
        lines.append([name, *(1 + 6 * row.labels[[0, 1, 2, 3, 4, 3]]).round(3)])
    lines[1][1] = ""
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["video", *TRAITS, "warmth"], *lines])
    (home / "creators.zip").write_bytes(archive_of(rows, home))
    cache = ["--cache", home / "cache"]
    stand_ins = {name: f"{shlex.join(map(str, cache))} {name}" for name in ("--out", "--by")}
    return home, cache, run_commands("docs/training.md", home, stand_ins)


def test_it_lists_bad_files_and_writes_a_complete_model(trained):
    home, _, result = trained
    assert "Skipped broken.mp4" in result.stderr
    assert {path.name for path in (home / "my-model").iterdir()} == {
        *("model.json", "weights.safetensors", "sources.json", "sources.safetensors"),
        *("card.json", "README.md", "calibration.svg", "lips.safetensors", "fitted.txt"),
    }
    card = json.loads((home / "my-model" / "card.json").read_text())
    assert card["encoders"]["speech"] == "speech_states"
    assert "commercial" not in card["terms"]
    assert card["evaluation"]["split"] == "test"
    assert "on cross-validation" in result.stdout
    assert len(re.findall(r"^warmth: (learned|no better)", result.stdout, re.MULTILINE)) == 2
    assert re.search(r"^ *site +(north|south) ", result.stdout, re.MULTILINE)
    assert "Started: serve --model my-model" in result.stdout


def test_a_small_corpus_gets_the_linear_path_and_nothing_of_the_bundled_corpus(trained):
    manifest = Bundle.open(trained[0] / "my-model").manifest
    assert manifest.recipe.network is None
    assert manifest.recipe.streams["prosody"].options == {}
    assert Bundle.open(trained[0] / "my-model").lips.read_bytes() != Bundle.open().lips.read_bytes()
    assert manifest.label_set != Bundle.open().manifest.label_set


def test_the_model_scores_a_clip(trained, sample_clip):
    with Pipeline(trained[0] / "my-model") as pipeline:
        reading = pipeline.read(sample_clip)
        assert list(pipeline.score(sample_clip)) == [*TRAITS, "warmth"]
    assert all(reading.used.values())
    assert ((reading.scores > 0) & (reading.scores < 1) & (reading.half_widths > 0)).all()


def test_evaluate_leaves_out_the_fitted_clips_and_encodes_nothing_twice(trained):
    home, options, _ = trained
    cached = {path: path.stat().st_mtime_ns for path in (home / "cache").rglob("*")}
    model = ["--model", home / "my-model", "--split", "all"]
    result = thinslice("evaluate", home / "creators.zip", "--json", *model, *options)
    figures = json.loads(result.stdout)
    assert (figures["clips"], figures["fitted_clips_left_out"]) == (2, CLIPS - 2)
    assert {"pearson", "ccc", "constant_accuracy", "coverage", "clips"} <= set(figures)
    assert list(figures["traits"]) == [*TRAITS, "warmth"]
    assert cached == {path: path.stat().st_mtime_ns for path in (home / "cache").rglob("*")}


def test_too_few_clips_is_a_message_and_other_files_are_safe(tmp_path):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "labels.csv").write_text("video,O,C,E,A,N\na,0,0,0,0,0")
    result = thinslice("train", tmp_path, "--out", tmp_path / "model")
    assert (result.returncode, "needs 10" in result.stderr) == (1, True)
    assert "something other than a model" in thinslice("train", tmp_path, "--out", tmp_path).stderr
