"""The bundled model on the corpus's real videos, through HTTP."""

import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from harness.server import Server, scores_of

from thinslice.training.corpus import read_corpus

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def scored(corpus, tmp_path_factory):
    rows = [row for row in read_corpus(corpus).rows if isinstance(row.content, Path)]
    with (
        Server(tmp_path_factory.mktemp("real"), real=True) as server,
        ThreadPoolExecutor(2) as pool,
    ):
        replies = list(pool.map(server.start().predict, (row.content.read_bytes() for row in rows)))
    return replies, np.array([*map(scores_of, replies)]), np.array([row.labels for row in rows])


def test_the_videos_are_scored_well_above_the_constant(scored):
    _, scores, labels = scored
    accuracy = 1 - np.abs(scores - labels).mean()
    pearson = np.corrcoef(scores.T, labels.T).diagonal(5).mean()
    print(f"{len(scores)} videos: accuracy {accuracy:.4f}, r {pearson:.3f}")
    assert accuracy >= 0.915
    assert pearson >= 0.725  # it is 0.731 with AVX2, and 0.729 with AVX-512


def test_neuroticism_falls_as_emotional_stability_rises(scored, corpus):
    with (corpus / "clips.csv").open(encoding="utf-8") as file:
        stability = [float(r["emotional_stability"]) for r in csv.DictReader(file) if r["video"]]
    assert np.corrcoef(scored[1][:, 4], stability)[0, 1] < -0.5


def test_ordinary_clips_use_every_modality(scored):
    used = [[each["used"] for each in reply["modalities"].values()] for reply in scored[0]]
    assert np.mean(used, 0).min() > 0.9
