"""The model's mechanics, on made-up features with a planted signal."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from thinslice.core.features import EncodedClip, Series, Word
from thinslice.core.intervals import PATTERNS
from thinslice.core.recipes import Recipe
from thinslice.core.traits import MODALITIES
from thinslice.networks.model import EVERYTHING
from thinslice.training.cache import Cache
from thinslice.training.encoding import Example
from thinslice.training.fitting import fit
from thinslice.training.linear import Priors
from thinslice.training.progress import silent
from thinslice.training.rows import Row

RECIPE = {
    "name": "planted",
    "frames": 3,
    "streams": {name: {"modality": name, "encoder": "none"} for name in MODALITIES},
    "network": {"kind": "fusion", "share": 1.0, "options": {"hidden": 6, "dropout": 0.0}},
    "training": {"folds": 2, "epochs": 8, "batch": 16, "learning_rate": 0.01},
}


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder, random, made = tmp_path_factory.mktemp("clips"), np.random.default_rng(0), []
    for index in range(200):
        person = random.normal(size=(len(MODALITIES), 3))
        tracks = {
            name: Series.of([2, 7, 12], (own + random.normal(0, 0.1, (3, 3))).astype(np.float32))
            for name, own in zip(MODALITIES, person, strict=True)
        }
        words = tuple(Word("w", t, t + 0.2) for t in np.linspace(0, 14, random.integers(5, 60)))
        labels = 0.5 + 0.1 * (person[0, 0] + person[2, 1]) * np.array([1, 1, 1, 1, -1])
        (path := folder / str(index)).write_text(str(index))
        row = Row(str(index), str(index // 2), "train", labels, path)
        made.append(Example(row, EncodedClip(15.0, words, tracks)))
    return made


def fitted(examples, folder, progress=silent, shifts=None, **changes):
    recipe = Recipe.model_validate(RECIPE | changes)
    options = {"seed": 0, "device": "cpu", "cache": Cache.open(folder), "progress": progress}
    return fit(recipe, examples[:160], Priors(shifts or {}), **options)


def error(scores, examples):
    return np.abs(scores - np.array([each.row.labels for each in examples])).mean()


@pytest.fixture(scope="module")
def trained(examples, tmp_path_factory):
    return fitted(examples, tmp_path_factory.mktemp("cache"))


def test_the_network_alone_learns_from_two_modalities(trained, examples):
    held = examples[160:]
    scores = trained.model.predict([each.features for each in held]).scores[:, 0]
    assert error(scores, held) < 0.4 * error(0.5, held)
    assert error(trained.out_of_fold[:, 0], examples[:160]) < 0.5 * error(0.5, held)


def test_leaving_a_modality_out_equals_never_having_it(trained, examples):
    clip = examples[-1].features
    left_out = trained.model.predict([clip], torch.tensor(PATTERNS)).scores[0]
    for pattern, expected in zip(PATTERNS, left_out, strict=True):
        gone = {m: Series.of([], []) for m, has in zip(MODALITIES, pattern, strict=True) if not has}
        output = trained.model.predict([replace(clip, streams=clip.streams | gone)])
        assert output.scores[0, 0] == pytest.approx(expected, abs=1e-5)
        assert tuple(output.used[0].tolist()) == pattern


def test_cross_validated_errors_grow_only_without_a_modality_that_matters(trained, examples):
    def without(modality):
        pattern = PATTERNS.index(tuple(name != modality for name in MODALITIES))
        return error(trained.out_of_fold[:, pattern], examples[:160])

    assert min(without("face"), without("voice")) > 1.5 * max(without("scene"), without("words"))


def test_a_clip_is_the_weighted_mean_of_its_windows(trained, examples):
    first, second = (each.features for each in examples[:2])
    streams = {
        name: Series.join([own, Series(own.times + 15, second.streams[name].vectors)])
        for name, own in first.streams.items()
    }
    clip = EncodedClip(30.0, first.words, streams)
    whole, windows = trained.model.predict_windows(clip, EVERYTHING)
    assert windows.scores[0] == pytest.approx(trained.model.predict([first]).scores[0], abs=1e-5)
    assert whole.scores[0] == pytest.approx(np.average(windows.scores, 0, windows.weights))


def test_a_window_with_no_face_does_not_drag_the_clip(trained, examples):
    clip = max((each.features for each in examples), key=lambda c: c.streams["face"].vectors[0, 0])
    heard = {
        name: Series.join([clip.streams[name], Series(own.times + 15, own.vectors)])
        for name, own in clip.streams.items()
        if name in ("voice", "words")
    }
    words = (*clip.words, *(Word("w", each.start + 15, each.end + 15) for each in clip.words))
    longer = EncodedClip(30.0, words, clip.streams | heard)
    whole, windows = trained.model.predict_windows(longer, EVERYTHING)
    assert windows.used[:, 0].tolist() == [True, False]
    assert np.abs(windows.scores[1] - windows.scores[0]).mean() > 0.1
    assert whole.scores[0] == pytest.approx(windows.scores[0], abs=0.01)
    assert trained.model.predict([longer]).scores == pytest.approx(whole.scores)


def test_scores_do_not_depend_on_the_batch(trained, examples):
    clips = [each.features for each in examples[:5]]
    alone = [trained.model.predict([clip]).scores[0] for clip in clips]
    assert trained.model.predict(clips).scores == pytest.approx(np.array(alone), abs=1e-5)


def test_an_interrupted_run_resumes_to_the_same_weights(trained, examples, tmp_path):
    def interrupt(stage, done, total):
        if done == 9:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(examples, tmp_path, interrupt)
    epochs = []
    resumed = fitted(examples, tmp_path, lambda _, done, total: total > 1 and epochs.append(done))
    assert epochs == list(range(8, 17))
    assert resumed.out_of_fold == pytest.approx(trained.out_of_fold, abs=1e-6)


def test_unlabelled_traits_are_not_read_as_zero(examples, tmp_path):
    holes = [
        replace(e, row=replace(e.row, labels=np.where(np.arange(5) == i % 6, np.nan, e.row.labels)))
        for i, e in enumerate(examples)
    ]
    assert error(fitted(holes, tmp_path, network=None).out_of_fold[:, 0], examples[:160]) < 0.015


def test_steadiness_stops_the_model_following_a_direction(examples, tmp_path):
    shifts, clip = {"face": {"any": np.array([[1.0, 0, 0]])}}, examples[0].features
    face = clip.streams["face"]
    moved = replace(clip, streams=clip.streams | {"face": Series(face.times, face.vectors + 0.5)})
    moves = []
    for steadiness in 0, 1e5:
        model = fitted(
            examples, tmp_path, shifts=shifts, network=None, training={"steadiness": steadiness}
        ).model
        moves.append(np.abs(np.diff(model.predict([clip, moved]).scores, axis=0)).mean())
    assert moves[1] < 0.2 * moves[0]
