from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from harness.media import writing

from thinslice.adaptation import Clip, Features, adapt
from thinslice.core.errors import SetupError
from thinslice.core.recipes import RECIPES, Recipe
from thinslice.encoders.streams import ENCODERS, Streams
from thinslice.networks.base import NETWORKS
from thinslice.pipeline import Pipeline
from thinslice.runtime.choice import Runtime
from thinslice.runtime.inference import Inference
from thinslice.training.cache import Cache
from thinslice.training.corpus import Corpus
from thinslice.training.rows import Row
from thinslice.training.train import train


@pytest.fixture(scope="module")
def videos(tmp_path_factory, sample_clip, picture):
    """Clips of 1.5 seconds, whose labels rise with their brightness."""
    folder, voice, rows = tmp_path_factory.mktemp("videos"), writing.voice_of(sample_clip), []
    for index, label in enumerate(np.linspace(0.2, 0.8, 19)):
        frames = writing.frames_from([(picture * (label + 0.2)).astype(np.uint8)] * 3, 2)
        sound = voice[index % 4 * writing.RATE :][: round(1.5 * writing.RATE)]
        path = folder / f"{index}.mp4"
        writing.write(path, writing.Video(frames, rate=2), writing.Audio(sound))
        split = "validation" if index % 2 else "train"
        rows.append(Row(path.name, path.stem, split, np.full(5, label), path))
    return Corpus(rows, "Made up.", "None.", "made-up")


@pytest.mark.long
@pytest.mark.parametrize("name", ["paper", "game"])
def test_a_recipe_learns_and_is_served_and_adapted(name, videos, encoders, tmp_path):
    recipe = Recipe.load(name)
    settings = recipe.training.model_copy(update={"epochs": 25, "learning_rate": 3e-3})
    recipe = recipe.model_copy(update={"frames": 2, "training": settings})
    runtime = Runtime.choose("cpu", encoders=encoders)
    assert not train(videos, recipe, tmp_path / "model", runtime, Cache.open(tmp_path / "cache"))

    with Pipeline(tmp_path / "model", device="cpu", encoders=encoders) as served:
        assert served.model.recipe.streams == recipe.streams
        readings = [served.read(row.content) for row in videos.rows[1::8]]
    assert all(all(reading.used.values()) for reading in readings)
    assert readings[-1].scores.mean() > readings[0].scores.mean() + 0.15

    clips = [Clip(str(i), Features.of(r), r.scores - 0.1) for i, r in enumerate(readings)]
    head = adapt(served.bundle, clips, method="similarity").head
    assert head.apply(readings[1])["openness"].score < readings[1].scores[0] - 0.03


@pytest.mark.parametrize(("stream", "missing"), [("scene", "timesformer"), ("speech", "wavlm")])
def test_paper_without_an_encoder_points_to_paper_lite(stream, missing, runtime, tmp_path):
    with (
        closing(Inference(replace(runtime, encoders=tmp_path))) as inference,
        pytest.raises(SetupError, match=f"(?s){missing}.*--recipe paper-lite"),
    ):
        Streams({stream: Recipe.load("paper").streams[stream]}, inference)


@pytest.mark.parametrize("name", sorted(path.stem for path in RECIPES.glob("*.toml")))
def test_a_bundled_recipe_names_parts_that_exist(name):
    recipe = Recipe.load(name)
    assert {stream.encoder for stream in recipe.streams.values()} <= set(ENCODERS)
    assert not recipe.network or recipe.network.kind in NETWORKS
