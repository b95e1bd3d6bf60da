import os
import platform

import psutil
import pytest
import torch

from legal_nlp.errors import UserError
from legal_nlp.training.callbacks.monitors import ReturnFreedMemory
from legal_nlp.training.launch import machine
from legal_nlp.training.launch.hardware import Hardware, keep_freed_memory
from legal_nlp.training.launch.machine import threads_for, usable_cores
from legal_nlp.training.parsing import recipe_of


@pytest.fixture
def big_machine(monkeypatch):
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(("quota", "cores"), [("max 100000", 16), ("250000 100000", 2), ("50000 100000", 1)])
def test_cores_follow_the_affinity_and_the_containers_quota(big_machine, tmp_path, quota, cores):
    (tmp_path / "cpu.max").write_text(quota)
    assert usable_cores(tmp_path) == cores


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"])
def test_cores_follow_a_launchers_share(big_machine, tmp_path, monkeypatch, variable):
    monkeypatch.setenv(variable, "3")
    assert usable_cores(tmp_path) == 3


@pytest.mark.parametrize(
    ("overrides", "threads"),
    [([], 1), (["threads=4"], 4), (["encoder.width=128"], 8), (["encoder=bert_base_chinese"], 8)],
)
def test_only_the_tiny_encoder_has_one_thread_by_default(monkeypatch, overrides, threads):
    monkeypatch.setattr(machine, "usable_cores", lambda: 16)
    assert threads_for(recipe_of(overrides), sharing=2) == threads


@pytest.mark.parametrize(
    ("flags", "precision"), [("avx512f avx512_bf16", "bf16"), ("amx_tile", "bf16"), ("avx2", "fp32")]
)
def test_auto_precision_on_a_cpu(monkeypatch, tmp_path, flags, precision):
    (tmp_path / "cpuinfo").write_text(f"flags\t: fpu {flags}\n")
    monkeypatch.setattr(machine, "CPU_INFO", tmp_path / "cpuinfo")
    assert Hardware.choose("cpu").precision == precision


def test_torch_agrees_on_whether_this_cpu_has_bf16():
    has = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    assert Hardware.choose("cpu").precision == ("bf16" if has else "fp32")


@pytest.mark.parametrize(("capability", "precision"), [((7, 5), "fp16"), ((8, 0), "bf16")])
def test_auto_precision_on_a_gpu(monkeypatch, capability, precision):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(machine, "_torch_is_for_cpus", lambda: False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"])
    assert Hardware.choose().precision == precision


@pytest.mark.parametrize(
    ("driver_works", "capability", "cause", "build"),
    [
        (False, (7, 0), "its driver cannot run", "cu129 for a Blackwell.*cu126 for older"),
        (True, (7, 0), "capability 7.0", 'cu126"'),
        (True, (12, 0), "capability 12.0", 'cu129"'),
    ],
)
def test_a_gpu_that_this_torch_cannot_use_is_named_with_the_build_to_install(
    monkeypatch, caplog, driver_works, capability, cause, build
):
    monkeypatch.setattr(machine, "_torch_is_for_cpus", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: driver_works)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_80", "sm_90"])
    with pytest.raises(UserError, match=f"CUDA 13.0.*{cause}.*TORCH=.*{build}"):
        Hardware.choose("gpu")
    assert (Hardware.choose("auto").device.type, cause in caplog.text) == ("cpu", True)


def test_a_missing_gpu_is_an_error_and_no_fallback(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UserError, match="trainer=cpu"):
        Hardware.choose("gpu")
    with pytest.raises(UserError, match="needs a GPU"):
        Hardware.choose("auto", "fp16")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is told to keep freed memory")
@pytest.mark.parametrize(("seconds", "returned"), [(0, True), (3600, False)])
def test_a_fit_returns_freed_memory_now_and_then(seconds, returned):
    keep_freed_memory()
    size, process = 200_000_000, psutil.Process()
    torch.ones(size, dtype=torch.uint8)
    before = process.memory_info().rss
    ReturnFreedMemory(seconds).on_train_batch_end()
    assert (before - process.memory_info().rss > size / 2) == returned
