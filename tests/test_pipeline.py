import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from harness.media import writing
from safetensors.numpy import load_file

import thinslice
from thinslice.core.bundle import BUNDLED, MANIFEST, WEIGHTS, Bundle
from thinslice.core.errors import SetupError
from thinslice.core.manifest import FIRST_IMPRESSIONS
from thinslice.core.traits import MODALITIES, TRAITS
from thinslice.pipeline import Pipeline

# What version 0.1.0 gave the sample clip in float32.
RELEASED_SCORES = [0.6498, 0.5743, 0.5958, 0.6045, 0.4199]


@pytest.fixture(scope="module")
def reading(pipeline, sample_clip):
    return pipeline.read(sample_clip)


@pytest.fixture(scope="module")
def edit(sample_clip, tmp_path_factory):
    """Writes the sample's first frame, changed by `paint`, over another sound."""
    picture = next(writing.frames_of(sample_clip)).to_ndarray(format="rgb24")

    def write(sound, paint=lambda picture: picture):
        frames = writing.frames_from([paint(picture)] * round(len(sound) / writing.RATE), 1)
        path = tmp_path_factory.mktemp("edit") / "clip.mp4"
        return writing.write(path, writing.Video(frames, rate=1), writing.Audio(sound))

    return write


@pytest.fixture(scope="module")
def speak(sample_clip):
    """The sample's voice from one second to another."""
    voice = writing.voice_of(sample_clip)
    return lambda start, end: voice[round(start * writing.RATE) : round(end * writing.RATE)]


def silence(seconds):
    return np.zeros(seconds * writing.RATE)


def codes(reading):
    return {warning.code for warning in reading.warnings}


def test_the_sample_is_read_from_all_four_modalities(reading):
    assert reading.used == dict.fromkeys(MODALITIES, True)
    assert reading.language == "en"
    assert all(0 < np.abs(change).max() < 0.3 for change in reading.contributions.values())


def test_a_photo_with_a_voice_gets_a_wider_interval(reading):
    assert codes(reading) == {"still_picture"}
    assert (reading.half_widths > 1.03 * Bundle.open().half_widths).all()


def test_words_come_in_order_each_with_the_face(reading):
    assert "welcome to this short sample" in " ".join(word.text for word in reading.words).lower()
    edges = [edge for word in reading.words for edge in (word.start, word.end)]
    assert edges == sorted(edges)
    assert edges[0] >= 0 and edges[-1] <= reading.duration
    assert all(word.box for word in reading.words)


def test_one_call_gives_the_traits(pipeline, sample_clip, reading):
    traits = pipeline.score(str(sample_clip))
    assert [traits[name].score for name in TRAITS] == pytest.approx(reading.scores, abs=1e-4)


def test_clips_read_at_once_get_their_own_scores(pipeline, edit, speak):
    clips = [
        edit(speak(0, 4)),
        edit(speak(4, 8), lambda picture: picture[:, ::-1]),
        edit(speak(8, 12), lambda picture: picture[..., ::-1]),
    ]
    alone = [pipeline.read(clip) for clip in clips]
    assert min(np.abs(a.scores - b.scores).max() for a, b in pairwise(alone + alone[:1])) > 1e-3
    with ThreadPoolExecutor(3) as pool:
        for own, other in zip(alone, pool.map(pipeline.read, clips), strict=True):
            assert other.scores == pytest.approx(own.scores, abs=1e-6)
            assert other.words == own.words


def test_a_little_speech_at_each_end_of_a_long_clip_is_thin_evidence(
    pipeline, edit, speak, reading
):
    long = pipeline.read(edit(np.concatenate([speak(0, 4), silence(52), speak(4, 8)])))
    assert "little_speech" in codes(long)
    assert (long.half_widths > reading.half_widths).all()
    assert [segment.used["voice"] for segment in long.segments] == [True, False, False, True]
    assert [segment.start for segment in long.segments] == pytest.approx([0, 15, 30, 45], abs=0.5)
    assert (long.segments[1].half_widths > long.segments[0].half_widths).all()


def test_a_pause_between_two_bursts_is_not_speech(pipeline, edit, speak):
    bursts = pipeline.read(edit(np.concatenate([speak(0, 1.5), silence(12), speak(5, 6.5)])))
    assert codes(bursts) & {"no_speech", "little_speech"} == {"little_speech"}
    assert bursts.words[0].end < 2 and bursts.words[-1].start > 13


def test_the_released_model_still_gives_its_scores(released_model, sample_clip):
    with Pipeline(released_model, device="cpu", runtime="torch-fp32") as released:
        assert released.read(sample_clip).scores == pytest.approx(RELEASED_SCORES, abs=0.01)
    assert released.bundle.manifest.label_set == Bundle.open().manifest.label_set
    assert released.bundle.manifest.label_set == FIRST_IMPRESSIONS


def test_float32_gives_the_same_scores(sample_clip, reading):
    with Pipeline(device="cpu", runtime="torch-fp32") as other:
        assert other.runtime == "torch-fp32"
        assert np.abs(other.read(sample_clip).scores - reading.scores).mean() < 0.01


def test_neuroticism_runs_against_the_other_traits():
    # In the labels, emotional stability rises with the other four.
    weights = Bundle.open().folder / WEIGHTS
    together = np.corrcoef(load_file(weights)["linear"][-1, :-1].T)[TRAITS.index("neuroticism")]
    assert (together[:4] < -0.3).all()


@pytest.mark.parametrize("change", [{"preprocessing": 0}, {"format": 99}, {"weights_sha256": ""}])
def test_a_mismatched_model_is_refused(change, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    (folder / MANIFEST).write_text(
        json.dumps(json.loads((BUNDLED / MANIFEST).read_text()) | change)
    )
    with pytest.raises(SetupError) as refusal:
        Pipeline(folder)
    assert refusal.value.code == "model_mismatch"


def test_a_recipe_and_a_head_are_read_without_torch_or_dlib():
    code = (
        "import sys, thinslice; from thinslice.core.bundle import Bundle;"
        "from thinslice.core.recipes import Recipe;"
        "Recipe.load('default'); thinslice.Head.base(Bundle.open());"
        "sys.exit(sorted({'torch', 'dlib'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert thinslice.Pipeline is Pipeline
    assert all(hasattr(thinslice, name) for name in thinslice.__all__)
