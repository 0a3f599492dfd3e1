import os

import pytest
import torch

from thinslice.core.cores import usable_cores
from thinslice.core.errors import SetupError
from thinslice.runtime import choice, hardware
from thinslice.runtime.choice import Runtime
from thinslice.runtime.inference import Inference

without_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")


@pytest.fixture
def bf16_cpu(monkeypatch):
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
    monkeypatch.setattr(hardware, "cpu_features", lambda: {"avx512_bf16": True})


def test_auto_takes_int8_only_for_a_model_that_was_made_for_it(bf16_cpu):
    assert Runtime.choose("cpu", int8=True).name == "onnx-int8"
    assert Runtime.choose("cpu").name == "torch-bf16"


@pytest.mark.parametrize(
    ("ceiling", "name"),
    [("AVX2", "torch-fp32"), ("AVX512_CORE", "torch-fp32"), ("avx512_core_bf16", "torch-bf16")],
)
def test_bf16_is_not_emulated(ceiling, name, bf16_cpu, monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", ceiling)
    assert Runtime.choose("cpu").name == name


@without_gpu
def test_asking_for_a_gpu_and_getting_the_cpu_is_an_error():
    assert Runtime.choose("auto").device == "cpu"
    with pytest.raises(SetupError, match="finds no GPU"):
        Runtime.choose("cuda")
    with pytest.raises(SetupError, match="onnx runtime is for the CPU"):
        Runtime.choose("cuda", "onnx")


@without_gpu
def test_auto_passes_over_a_gpu_that_is_listed_but_cannot_compute(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(choice, "has_nvidia_driver", lambda: True)
    assert Runtime.choose("auto").device == "cpu"
    assert "can't compute on this GPU" in caplog.text
    with pytest.raises(SetupError, match="build of torch that supports it"):
        Runtime.choose("cuda")


@without_gpu
def test_auto_says_so_when_the_driver_is_too_old_for_torch(monkeypatch, caplog):
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(choice, "has_nvidia_driver", lambda: True)
    assert Runtime.choose("auto").device == "cpu"
    assert "Running on the CPU" in caplog.text
    assert "580 or later" in caplog.text


def test_a_gpu_uses_neither_tf32_nor_cudnn_attention_and_has_a_stream_for_each_thread(monkeypatch):
    streams = []
    monkeypatch.setattr(torch.cuda, "Stream", object)
    monkeypatch.setattr(torch.cuda, "set_stream", streams.append)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    torch.backends.cuda.enable_cudnn_sdp(True)
    runtime = Runtime("cuda", "torch", torch.float32, 1)
    Inference(runtime).close()
    assert not torch.backends.cudnn.allow_tf32
    assert not torch.backends.cuda.matmul.allow_tf32
    assert not torch.backends.cuda.cudnn_sdp_enabled()
    assert len(set(streams)) == runtime.workers


@pytest.mark.parametrize("code", ["CUFFT_INTERNAL_ERROR", "CUFFT_ALLOC_FAILED"])
def test_cufft_is_understood_when_it_is_short_of_memory(code):
    assert hardware.is_out_of_memory(RuntimeError(f"cuFFT error: {code}"))


@pytest.mark.parametrize("engine", ["torch", "onnx"])
@pytest.mark.parametrize("cores", [1, 2, 4, 8, 16, 64])
def test_the_towers_can_use_every_core(engine, cores):
    runtime = Runtime("cpu", engine, torch.float32, cores)
    assert runtime.workers * runtime.threads >= cores
    assert runtime.concurrency > cores / 2


@pytest.mark.parametrize(("cores", "gigabytes", "processes"), [(2, 80, 1), (99, 80, 4), (99, 4, 1)])
def test_a_gpu_gets_as_many_processes_as_its_cores_need_and_it_has_room_for(
    cores, gigabytes, processes, monkeypatch
):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (gigabytes * 2**30, 80 * 2**30))
    assert Runtime("cuda", "torch", torch.float16, cores).processes == processes


V1 = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/", {"cpu.max": "max 100000\n"}, 16),
        ("0::/a/b", {"a/cpu.max": "200000 100000\n", "a/b/cpu.max": "max 100000\n"}, 2),
        ("5:memory:/x\n4:cpu,cpuacct:/docker/x", {**V1, "cpu/cpu.cfs_quota_us": "400000\n"}, 4),
        ("4:cpu,cpuacct:/", {**V1, "cpu/cpu.cfs_quota_us": "-1\n"}, 16),
        (None, {}, 16),
    ],
)
def test_a_control_groups_quota_limits_the_cores(groups, files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores
