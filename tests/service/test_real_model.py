"""`thinslice serve` itself, with the bundled model."""

import csv
import re

import numpy as np
import psutil
import pytest
from harness.server import Server, code_of, scores_of, table, until

from thinslice.core.bundle import Bundle
from thinslice.core.traits import MODALITIES, TRAITS

OFFSET = np.array([0.2, -0.2, 0.2, -0.2, 0.2])  # a simulated difference between raters
SHOTS, HELD_OUT = 10, 8


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("real"), real=True, device="cpu") as server:
        yield server.start()


def test_the_sample_gets_the_trained_models_scores(real, sample_clip, pipeline):
    include = {"include": "alignment,contributions,segments"}
    prediction = real.predict(
        sample_clip.read_bytes(), params=include, subject="sample", profile="always"
    )
    np.testing.assert_allclose(scores_of(prediction), pipeline.read(sample_clip).scores, atol=1e-3)
    ready, card, bundle = real.get("/health/ready"), real.get("/v1/model"), Bundle.open()
    assert prediction["model"]["id"] == ready["model"] == card["id"] == bundle.id
    assert prediction["model"]["runtime"] == ready["runtime"] == pipeline.runtime
    assert "non-commercial" in card["terms"].lower()
    assert any(card["terms"] in line["message"] for line in real.log_lines)
    assert all(prediction["modalities"][name]["used"] for name in MODALITIES)
    assert all(prediction["contributions"][name] for name in MODALITIES)
    words = prediction["alignment"]["words"]
    assert len(words) > 20
    assert all(0 <= word["start"] < word["end"] and word["box"] for word in words)
    assert real.get("/v1/subjects/sample")["traits"] == prediction["traits"]
    assert (prediction["language"], len(prediction["segments"])) == ("en", 1)
    assert not real.stored


@pytest.mark.parametrize(("content", "code"), [(b"", "empty_file"), (b"A letter.", "not_a_video")])
def test_a_file_that_is_no_video_is_refused_and_leaves_nothing(real, content, code):
    before = real.stored, real.get("/v1/predictions")
    assert code_of(real.post_clip(content)) == (422, code)
    assert (real.stored, real.get("/v1/predictions")) == before


def test_the_process_that_serves_holds_no_model_library(real):
    libraries = [each.path for each in psutil.Process(real.process.pid).memory_maps()]
    assert not [path for path in libraries if re.search("torch|onnx|dlib|tokenizers", path)]


def test_a_killed_service_finishes_what_it_accepted(real, sample_clip):
    ids = [real.enqueue(sample_clip.read_bytes()) for _ in range(2)]
    until(lambda: real.job(ids[0])["status"] != "queued")
    real.kill()
    real.start()
    assert [real.ended(each)["status"] for each in ids] == ["succeeded"] * 2
    until(lambda: not real.stored)


@pytest.mark.long
def test_a_domain_with_shifted_labels_resumes_after_a_kill_and_gains_on_other_videos(real, corpus):
    with (corpus / "clips.csv").open(encoding="utf-8") as file:
        by_source = {row["source"]: row for row in csv.DictReader(file) if row["video"]}
    videos, labels = {}, {}
    for row in list(by_source.values())[: SHOTS + HELD_OUT]:
        path = corpus / row["video"]
        impressions = [float(row[trait]) for trait in TRAITS[:-1]]
        neuroticism = 1 - float(row["emotional_stability"])
        videos[path.name] = path.read_bytes()
        labels[path.name] = np.clip(np.add([*impressions, neuroticism], OFFSET), 0, 1)
    taught, others = list(videos)[:SHOTS], list(videos)[SHOTS:]

    job_id = real.start_fit(
        "raters",
        videos={name: videos[name] for name in taught},
        labels=table({name: labels[name] for name in taught}),
    )
    done = until(lambda: (done := real.job(job_id)["clips_done"]) >= 4 and done, 300)
    real.kill()
    assert real.start().ended(job_id, 300)["status"] == "succeeded"
    encoded = re.search(r'clips_read_total{kind="domain"} (\d+)', real.http.get("/metrics").text)
    assert int(encoded[1]) <= SHOTS - done
    assert real.get("/v1/domains/raters")["versions"][0]["report"]["adapted"]

    def error(domain):
        replies = [real.predict(videos[name], domain=domain) for name in others]
        return np.abs(np.array([*map(scores_of, replies)]) - [*map(labels.get, others)]).mean()

    assert error("raters") < error("") - 0.03
    real.http.delete("/v1/domains/raters")
