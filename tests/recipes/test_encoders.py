from dataclasses import replace

import dlib
import numpy as np
import pytest
import soxr
import torch

from thinslice.core.features import Portrait, Utterance, Views, Word
from thinslice.core.recipes import Recipe
from thinslice.encoders.words import WordEmbeddings
from thinslice.faces.weights import dlib_weights
from thinslice.media.sound import RATE
from thinslice.papers.encoders import Timesformer, WavLM
from thinslice.papers.face import FaceLandmarks, FaceRecognition
from thinslice.papers.face_graph import unpack
from thinslice.papers.face_tower import FaceTower
from thinslice.papers.pixels import resized
from thinslice.papers.resnet import MEAN, SPREAD, ResNet
from thinslice.runtime.checkpoints import load_pretrained

PAPER, GAME = Recipe.load("paper").streams, Recipe.load("game").streams
WEIGHTS = dlib_weights("dlib_face_recognition_resnet_model_v1.dat")


def noisy(count):
    pictures = np.random.default_rng(0).integers(0, 256, (count, 228, 170, 3), np.uint8)
    return [Portrait(i + 0.5, Views(None, each // (1 + i % 3))) for i, each in enumerate(pictures)]


def test_the_face_tower_computes_what_dlib_does(portrait):
    chips = np.stack([portrait.views.face[20:170, 20:170], noisy(1)[0].views.scene[:150, :150]])
    reference = dlib.face_recognition_model_v1(WEIGHTS)
    expected = np.array([reference.compute_face_descriptor(chip) for chip in chips])
    found = FaceTower()(torch.from_numpy(chips)[None])[0]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_face_view_gives_the_numbers_of_the_whole_picture(inference, picture, portrait):
    box = dlib.get_frontal_face_detector()(picture)[0]
    shape = dlib.shape_predictor(dlib_weights("shape_predictor_5_face_landmarks.dat"))(picture, box)
    expected = dlib.face_recognition_model_v1(WEIGHTS).compute_face_descriptor(picture, shape)
    track = FaceRecognition(PAPER["face"], inference).encode([portrait])
    assert np.linalg.norm(track.vectors[0] - expected) < 0.15  # two people are over 0.6 apart


def test_landmarks_lie_on_the_face(inference, portrait):
    track = FaceLandmarks(GAME["graph"], inference).encode([portrait])
    assert track.vectors.dtype == np.uint8
    pictures, (points,) = unpack(torch.from_numpy(track.vectors))
    np.testing.assert_array_equal(pictures, resized([portrait], "face", 64, 64))
    eyes, nose, mouth, chin = points[36:48].mean(0), points[30], points[48:].mean(0), points[8]
    np.testing.assert_allclose(eyes, [0.5, 0.385], atol=0.03)  # where the face view puts them
    assert eyes[1] < nose[1] < mouth[1] < chin[1]


def test_resnet_agrees_with_transformers(inference, encoders):
    from transformers import ResNetModel

    portraits = noisy(3)
    pixels = (resized(portraits, "scene", 224, 160) / 255 - MEAN) / SPREAD
    model = load_pretrained(GAME["scene"].checkpoint, ResNetModel, encoders)
    expected = model(torch.tensor(pixels).float().permute(0, 3, 1, 2)).pooler_output.flatten(1)
    found = ResNet(GAME["scene"], inference).encode(portraits)
    np.testing.assert_allclose(found.vectors, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("count", [1, 3, 4, 9, 70])
def test_timesformer_gives_each_frame_its_own_vector(inference, count):
    track = Timesformer(PAPER["scene"], inference).encode(noisy(count))
    assert track.times.tolist() == [i + 0.5 for i in range(count)]
    assert len(np.unique(track.vectors, axis=0)) == count


def test_a_changed_frame_moves_its_own_timesformer_vector_most_and_no_other_run(inference):
    encoder, portraits = Timesformer(PAPER["scene"], inference), noisy(8)
    before = encoder.encode(portraits).vectors
    portraits[6] = Portrait(6.5, Views(None, np.full((228, 170, 3), 255, np.uint8)))
    moves = np.linalg.norm(encoder.encode(portraits).vectors - before, axis=1)
    assert moves.argmax() == 6
    assert moves[4:].all()
    assert not moves[:4].any()


def test_wavlm_averages_its_states_over_each_word_at_any_gain(inference, encoders):
    from transformers import WavLMModel

    samples = np.random.default_rng(0).normal(size=RATE).astype(np.float32)
    words = (Word("one", 30.1, 30.3), Word("two", 30.5, 30.9))
    utterance = Utterance(30.0, 31.0, words, samples, voiced=words)
    sound = soxr.resample(samples, RATE, 16_000)
    model = load_pretrained(PAPER["speech"].checkpoint, WavLMModel, encoders)
    states = model(torch.tensor((sound - sound.mean()) / sound.std())[None]).last_hidden_state[0]
    expected = torch.stack([states[5:15].mean(0), states[25:45].mean(0)])
    for gain in 1, 0.001:
        track = WavLM(PAPER["speech"], inference).encode(replace(utterance, samples=gain * samples))
        np.testing.assert_allclose(track.times, [30.2, 30.7])
        np.testing.assert_allclose(track.vectors, expected, atol=1e-4)


def test_xlm_roberta_agrees_with_transformers(inference, encoders):
    from transformers import XLMRobertaModel

    model = load_pretrained(
        GAME["words"].checkpoint, XLMRobertaModel, encoders, add_pooling_layer=False
    )
    states = model(torch.tensor([[0, 4, 6, 4, 7, 8, 2]])).last_hidden_state[0]  # <s> ▁a ▁bc </s>
    utterance = Utterance(0, 2, (Word("a", 0, 1), Word("bc", 1, 2)))
    track = WordEmbeddings(GAME["words"], inference).encode(utterance)
    np.testing.assert_allclose(track.vectors, [states[1:3].mean(0), states[3:6].mean(0)], atol=1e-5)
