"""The rearranged towers compute what transformers' own models do, on every runtime."""

import numpy as np
import pytest
import torch
import transformers
from benchmarks.random_weights import GENERATION, whisper_config
from benchmarks.random_weights import SMALL as SHAPES

from thinslice.encoders.picture_tower import PictureTower
from thinslice.encoders.text_tower import TextTower
from thinslice.runtime.shortlist import Shortlist
from thinslice.speech.wav2vec2_tower import STATE_LAYER, SpeechTower
from thinslice.speech.whisper_decoding import DETECT, Transcriber

SMALL = {"hidden_size": 32, "num_attention_heads": 4, "intermediate_size": 64}


def seeded(model):
    torch.manual_seed(0)
    for parameter in model.eval().requires_grad_(False).parameters():
        parameter.add_(0.05 * torch.randn_like(parameter))  # biases start at zero, hiding mistakes
    return model


def pictures():
    config = transformers.SiglipVisionConfig(num_hidden_layers=3, image_size=64, **SMALL)
    model = seeded(transformers.SiglipVisionModel(config))
    batch = torch.randint(0, 256, (3, 96, 48, 3), dtype=torch.uint8)
    output = model(
        batch.permute(0, 3, 1, 2) / 127.5 - 1,
        interpolate_pos_encoding=True,
        output_hidden_states=True,
    )
    middle = torch.nn.functional.layer_norm(output.hidden_states[2], (32,)).mean(1)
    expected = torch.cat([middle, output.pooler_output], 1)
    return lambda: PictureTower(model, [2], (96, 48)), batch[:1], batch, expected


def speech():
    config = transformers.Wav2Vec2Config(num_hidden_layers=7, conv_dim=(16,) * 7, **SMALL)
    model = seeded(transformers.Wav2Vec2ForCTC(config))
    batch = torch.randn(2, 24_000) + 0.3
    output = model(batch, output_hidden_states=True)
    expected = torch.cat([output.logits, output.hidden_states[STATE_LAYER]], -1)
    return lambda: SpeechTower(model), batch[:1, :16_000], batch, expected


def text():
    config = transformers.BertConfig(num_hidden_layers=2, attn_implementation="eager", **SMALL)
    model = seeded(transformers.BertModel(config))
    batch = torch.tensor([[5, 6, 7, 8, 0, 0], [9, 8, 7, 6, 5, 4]])
    expected = model(batch, attention_mask=batch != 0).last_hidden_state
    return lambda: TextTower(model, True), batch[:1, :5], batch, expected


def is_near(actual, expected, inference):
    tolerance = 1e-4 if inference.runtime.dtype == torch.float32 else 0.05
    return np.linalg.norm(actual - expected) < tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("case", [pictures, speech, text])
@pytest.mark.parametrize("name", ["torch", "torch-fp32", "onnx"])
def test_a_tower_matches_its_source_at_another_size(case, name, start):
    build, example, batch, expected = case()
    inference = start(name)
    actual = inference.run(inference.load("tower", build, example), list(batch))
    assert is_near(np.stack(actual), expected.numpy(), inference)


def test_a_tower_runs_without_torchs_private_operators(start, monkeypatch):
    monkeypatch.setattr(torch.ops, "mkldnn", object())
    build, example, batch, expected = pictures()
    inference = start("torch-fp32")
    assert is_near(inference.load("tower", build, example)(batch), expected, inference)


@pytest.mark.parametrize("name", ["torch-fp32", "onnx"])
def test_whisper_writes_what_transformers_does(name, start):
    """Each token is the likeliest after those before it, and attention lies where it does there."""
    model = seeded(transformers.WhisperModel(whisper_config(SHAPES)))
    model.set_attn_implementation("eager")
    config = {**model.config.to_dict(), **GENERATION}
    transcriber = Transcriber("whisper", lambda: model, config, start(name), False)
    sound = torch.zeros(2, 30 * 16_000)
    sound[:, :50_000] = 0.1 * torch.randn(2, 50_000)
    found = transcriber.decode(sound, torch.tensor([DETECT, 50261]))
    language, _, _, tokens, _, looks, states, _ = found
    assert language[1] == 50261

    prompt = torch.tensor([[50258, each, 50359, 50363] for each in language])
    features = transformers.WhisperFeatureExtractor()(sound.numpy(), sampling_rate=16_000)
    output = model(
        torch.tensor(features.input_features),
        decoder_input_ids=torch.cat([prompt, tokens[:, :-1]], 1),
        output_attentions=True,
    )
    logits = output.last_hidden_state[:, 3:] @ model.decoder.embed_tokens.weight[:50258].T
    heads = [
        output.cross_attentions[layer][:, head, 3:] for layer, head in config["alignment_heads"]
    ]
    assert torch.allclose(states, output.encoder_last_hidden_state, atol=2e-3)
    assert torch.allclose(logits.gather(2, tokens[..., None])[..., 0], logits.amax(2), atol=1e-3)
    assert torch.allclose(looks, torch.stack(heads).mean(0), rtol=1e-2)


def test_a_shortlist_finds_the_likeliest_word_and_scores_it_exactly(start):
    torch.manual_seed(0)
    table, states = (torch.randn(2000, 256) + 3).half(), torch.randn(20, 256)
    example = states[:1], table
    logits = start("onnx").place("shortlist", lambda: Shortlist(table.float()), example)
    found, exact = logits(states, table), states @ table.float().T
    assert torch.equal(found.argmax(1), exact.argmax(1))
    assert torch.allclose(found.amax(1), exact.amax(1), atol=1e-3)
    assert (found - exact).std() < 0.15 * exact.std(1).mean()
