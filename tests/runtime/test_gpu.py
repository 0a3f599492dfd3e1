"""What can be known of the GPU's path without one."""

import subprocess
import sys
from contextlib import closing
from functools import partial
from unittest.mock import Mock

import pytest
import soxr
import torch
import transformers
from benchmarks import random_weights, stages
from benchmarks.random_weights import REAL, SMALL
from harness.media import writing
from torch.utils._python_dispatch import TorchDispatchMode

from thinslice.core.recipes import Recipe
from thinslice.encoders.regions import RegionTower, whole
from thinslice.encoders.text_tower import TextTower
from thinslice.runtime.checkpoints import load_pretrained
from thinslice.runtime.choice import Runtime
from thinslice.runtime.graphs import Replayed
from thinslice.runtime.inference import Inference
from thinslice.speech.base import load_recogniser
from thinslice.speech.whisper_decoding import DETECT, MODEL_RATE, TOKENS_A_LOOK, padded
from thinslice.speech.whisper_writers import ReplayingWriter

RECIPE = Recipe.load("default")
ABSENT = ["av", "dlib", "soxr", "PIL", "pydantic", "sklearn", "scipy", "onnx", "onnxruntime"]


class Watch(TorchDispatchMode):
    """Shows every operator's inputs and output to a function."""

    def __init__(self, see):
        super().__init__()
        self.see = see

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        output = operator(*arguments, **options or {})
        self.see(operator, arguments, output)
        return output


def batch_of(pictures):
    return map(torch.stack, zip(*(whole(each, 16) for each in pictures), strict=True))


def test_the_gpu_check_passes_on_the_cpu_with_only_torch_and_transformers():
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({ABSENT}))\n"
        "from benchmarks import stages, random_weights as weights\n"
        "rows = list(stages.checks('cpu', weights.SMALL, 5))\n"
        "assert len(rows) == 3 and all(error <= most for _, error, most in rows), rows\n"
        "assert len(stages.timings('cpu', weights.SMALL, 4, times=1)) == 5"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_gpu_check_notices_outputs_that_went_to_the_wrong_clip():
    right = [(torch.randn(9) + 100, torch.randn(2, 3)) for _ in range(4)]
    assert stages.error(2 * right, right) == 0
    assert stages.error([right[0], (right[2][0], right[1][1])], right) > stages.NEAR


def test_a_batch_is_decoded_on_the_device_with_a_wait_only_now_and_then(monkeypatch):
    """A tensor on `meta` has no values, so any other wait for one, or a CPU tensor, would raise."""
    clips, waits, products = stages.made_up(1) * 3, [], []

    def see(operator, arguments, _):
        if operator is torch.ops.aten.bmm.default:
            products.append(arguments[0].shape[2])

    with closing(stages.Ours(Runtime("meta", "torch", torch.float16, 1), SMALL)) as ours:
        monkeypatch.setattr(ours.speech, "all_ended", lambda tokens, _: waits.append(len(tokens)))
        monkeypatch.setattr(ours.speech, "most_tokens", lambda _: TOKENS_A_LOOK + 2)
        sounds = torch.stack([padded(clip.sound) for clip in clips]).to("meta")
        *_, tokens, _, looks, states, _ = ours.speech.decode(
            sounds, torch.full((3,), DETECT, device="meta")
        )
        place = partial(ours.inference.place, "", example=())
        pictures = place(lambda: RegionTower(random_weights.siglip(SMALL), [1], stages.SIZE))
        words = place(lambda: TextTower(random_weights.mini_lm(SMALL), True))
        with Watch(see):
            pixels, own, *_ = inputs = [each.to("meta") for each in batch_of(clips[0].pictures)]
            _, memory = pictures(*inputs)
            seen, _ = pictures(pixels, own[:, :48], memory, torch.ones_like(own).float())
            read = words(clips[0].words[None].to("meta"))
    assert waits == [TOKENS_A_LOOK]
    assert tokens.shape == looks.shape[:2] == (3, TOKENS_A_LOOK + 2)
    assert states.dtype == torch.float16
    assert (len(seen), len(read)) == (stages.FRAMES, 1)
    # On CUDA, torch hands a product of inner size 1 to Triton, which needs a C compiler.
    assert min(products) > 1


def test_the_check_that_is_short_of_memory_can_pass_but_only_by_halving():
    with torch.device("meta"):
        tower = RegionTower(random_weights.siglip(REAL), [1], stages.SIZE).half()
    pictures = stages.made_up(1)[0].pictures[:1]
    pixels, own, *_ = inputs = [each.to("meta") for each in batch_of(pictures)]
    _, scene = tower(*inputs)
    _, face = tower(pixels, own[:, :64], scene, torch.ones_like(own).float())
    later = stages.STARVED_CLIPS * (stages.FRAMES - 1)
    kept = stages.STARVED_CLIPS * scene.nbytes + later * face.nbytes
    assert kept < 0.6 * stages.SPARE_BYTES
    assert kept + later * scene.nbytes > stages.SPARE_BYTES


def whisper_run(sample):
    with closing(Inference(Runtime.choose("cpu", "torch-fp32"))) as inference:
        transcriber = load_recogniser(RECIPE.recogniser, inference)._transcriber
    voice = soxr.resample(writing.voice_of(sample), writing.RATE, MODEL_RATE)[: 3 * MODEL_RATE]
    sounds = torch.stack([padded(torch.tensor(each).float()) for each in (voice, voice[20_000:])])
    return partial(transcriber, sounds, torch.full((2,), DETECT))


def test_the_gpus_writer_writes_what_the_cpus_does(sample_clip, monkeypatch):
    def replaying(memory, most):
        return ReplayingWriter(run.func._step, memory, len(memory[0]) // 2, most)

    run = whisper_run(sample_clip)
    with torch.no_grad():
        grown = run()
        monkeypatch.setattr(run.func, "_writer", replaying)
        replayed = run()
    assert len(grown[0].tokens) > len(grown[1].tokens) > 2
    for found, expected in zip(replayed, grown, strict=True):
        assert (found.language, found.tokens) == (expected.language, expected.tokens)
        assert found.sureness == pytest.approx(expected.sureness, abs=1e-4)
        assert found.looks == pytest.approx(expected.looks, abs=1e-4)


def test_work_whose_graph_finds_no_memory_is_done_plainly(monkeypatch):
    def work():
        if graph.capture_begin.called and not graph.capture_end.called:
            raise torch.OutOfMemoryError
        done.append(1)

    graph, done = Mock(), []
    monkeypatch.setattr(torch.cuda, "CUDAGraph", lambda: graph)
    replayed = Replayed(torch.device("cuda"))
    for _ in range(4):
        replayed(work)
    assert (len(done), graph.capture_begin.call_count, graph.replay.called) == (4, 1, False)


def pictures_run(sample):
    stream = RECIPE.streams["scene"]
    model = load_pretrained(stream.checkpoint, transformers.SiglipVisionModel)
    pixels = stages.made_up(1)[0].pictures[:3].clone()  # the sample, noise and white
    frame = next(iter(writing.frames_of(sample)))
    pixels[0, ..., :3] = torch.tensor(frame.to_ndarray(format="rgb24", width=160, height=224))
    pixels[2, ..., :3] = 255
    return partial(RegionTower(model, stream.options["layers"], stages.SIZE), *batch_of(pixels))


def words_run(_):
    model = load_pretrained(RECIPE.streams["words"].checkpoint, transformers.AutoModel)
    return partial(TextTower(model, True), stages.made_up(1)[0].words[None])


@pytest.mark.parametrize("prepare", [whisper_run, pictures_run, words_run])
def test_the_real_weights_leave_room_in_half_precision(prepare, sample_clip):
    run, largest = prepare(sample_clip), []

    def see(_, __, output):
        for each in output if isinstance(output, tuple) else [output]:
            if isinstance(each, torch.Tensor) and each.is_floating_point() and each.numel():
                largest.append(each.nan_to_num(nan=torch.inf, neginf=0).abs().max())  # masks

    with torch.no_grad(), Watch(see):
        run()
    assert len(largest) > 100
    assert max(largest) < torch.finfo(torch.float16).max / 4, max(largest)
