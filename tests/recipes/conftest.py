import pytest
import torch
from harness.media.writing import frames_of
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from thinslice.core.features import Portrait
from thinslice.core.recipes import WAV2VEC2, Recipe
from thinslice.faces.crop import cut_views
from thinslice.faces.detector import largest_face
from thinslice.runtime.checkpoints import fetch
from thinslice.runtime.choice import Runtime
from thinslice.runtime.inference import Inference

SMALL = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 32,
}


@pytest.fixture(scope="package")
def encoders(tmp_path_factory):
    """An encoders folder. The recogniser and MiniLM are real; the rest are tiny and seeded, of the
    classes and in the files that their publishers use."""
    import transformers as hf

    root = tmp_path_factory.mktemp("encoders")
    paper, game = Recipe.load("paper").streams, Recipe.load("game").streams
    for real in WAV2VEC2.checkpoint, paper["words"].checkpoint:
        (root / real.name).parent.mkdir(exist_ok=True)
        (root / real.name).symlink_to(fetch(real))

    torch.manual_seed(0)
    timesformer = hf.TimesformerConfig(image_size=32, num_frames=4, initializer_range=0.2, **SMALL)
    wavlm = hf.WavLMConfig(
        conv_dim=[8] * 7, num_conv_pos_embeddings=8, num_conv_pos_embedding_groups=2, **SMALL
    )
    resnet = hf.ResNetConfig(
        embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], layer_type="basic"
    )
    tiny = [
        (paper["scene"], hf.TimesformerForVideoClassification(timesformer)),
        (paper["speech"], hf.WavLMModel(wavlm)),
        (game["scene"], hf.ResNetForImageClassification(resnet)),
        (game["words"], hf.XLMRobertaForMaskedLM(hf.XLMRobertaConfig(vocab_size=40, **SMALL))),
    ]
    for stream, model in tiny:
        for name, statistics in model.named_buffers():
            if "running_" in name:
                statistics.uniform_(0.5, 1.5)
        folder = root / stream.checkpoint.name
        if "pytorch_model.bin" in stream.checkpoint.files:
            model.config.save_pretrained(folder)
            torch.save(_with_old_names(model.state_dict()), folder / "pytorch_model.bin")
        else:
            model.save_pretrained(folder)
    _letters().save(str(root / game["words"].checkpoint.name / "tokenizer.json"))
    return root


@pytest.fixture(scope="package")
def runtime(encoders):
    return Runtime.choose("cpu", "torch-fp32", encoders)


@pytest.fixture(scope="package")
def inference(runtime):
    inference = Inference(runtime)
    yield inference
    inference.close()


@pytest.fixture(scope="package")
def picture(sample_clip):
    return next(iter(frames_of(sample_clip))).to_ndarray(format="rgb24")


@pytest.fixture(scope="package")
def portrait(picture):
    return Portrait(0.5, cut_views(picture, largest_face(picture)))


def _with_old_names(weights):
    """Checkpoints from before torch 2.1 name a normalised weight's two parts so."""
    prefix = "parametrizations.weight.original"
    return {
        name.replace(f"{prefix}0", "weight_g").replace(f"{prefix}1", "weight_v"): tensor
        for name, tensor in weights.items()
    }


def _letters():
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *"▁'abcdefghijklmnopqrstuvwxyz"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return tokenizer
