import gc
import ipaddress
import json
import os
import socket
import sys
from pathlib import Path

import absl.logging
import hypothesis
import pytest

from tests.support import SMALL

os.environ["HF_HUB_OFFLINE"] = os.environ["ORT_DISABLE_TELEMETRY"] = "1"
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # the workers already fill the cores

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis.settings.load_profile("seeded")

# rouge-score's logger would keep pytest's stream, and close it when Hydra next sets up logging.
absl.logging.get_absl_handler().python_handler.stream = sys.__stderr__

REAL_DATA = os.environ.get("LEGAL_NLP_DATA")


def pytest_collection_finish():
    gc.freeze()  # else every full collection walks all that torch and transformers have imported


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not REAL_DATA:
        pytest.skip("LEGAL_NLP_DATA is not set")
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """Refuse any address but loopback, and fail the test even if a library swallows the refusal."""
    asked, resolve, connect = [], socket.getaddrinfo, socket.socket.connect

    def allow(host):
        try:
            local = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
        except ValueError:
            local = False
        if not local:
            asked.append(host)
            raise OSError(f"tests open no connection to {host}")

    def guarded_resolve(host, *args, **kwargs):
        allow(host)
        return resolve(host, *args, **kwargs)

    def guarded_connect(self, address):
        if isinstance(address, tuple):
            allow(address[0])
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", guarded_resolve)
    monkeypatch.setattr(socket.socket, "connect", guarded_connect)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield
    assert not asked


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    """Each test has its own runs folder, and an empty data folder."""
    monkeypatch.setenv("LEGAL_NLP_RUNS", str(tmp_path / "runs"))
    monkeypatch.setenv("LEGAL_NLP_DATA", str(tmp_path / "data"))
    for name in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "wandb-home"))
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))  # nobody is logged in to wandb
    for name in ("API_KEY", "IDENTITY_TOKEN_FILE", "MODE", "SWEEP_ID", "PROJECT", "ENTITY"):
        monkeypatch.delenv(f"WANDB_{name}", raising=False)
    return tmp_path / "runs"


@pytest.fixture
def real_file():
    def find(name):
        path = Path(REAL_DATA) / name
        if not path.is_file():
            pytest.skip(f"LEGAL_NLP_DATA has no {name}")
        return path

    return find


def _on_gpu(precision):
    return pytest.param(("gpu", precision), marks=pytest.mark.gpu)


@pytest.fixture(params=[("cpu", "fp32"), ("cpu", "bf16"), *map(_on_gpu, ["fp32", "bf16", "fp16"])], ids="-".join)
def hardware(request):
    from legal_nlp.training.launch.hardware import Hardware

    return Hardware.choose(*request.param)


@pytest.fixture
def on_hardware(hardware):
    """The overrides that put a job on `hardware`."""
    return [f"trainer={'gpu' if hardware.device.type == 'cuda' else 'cpu'}", f"precision={hardware.precision}"]


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    from legal_nlp.training.config import compose, quote
    from legal_nlp.training.job import train

    return train(compose([*SMALL, "test=true", f"paths.runs={quote(str(tmp_path_factory.mktemp('runs')))}"]))


@pytest.fixture
def as_stamped(monkeypatch):
    """Name steps as if the code had just been stamped, so that only one test fails while it has not."""
    from legal_nlp.training.steps import stamp

    monkeypatch.setattr(stamp, "stamped_files", stamp.current_files().copy)


@pytest.fixture
def released_demo(monkeypatch):
    """The demo's judgments are named by the checksums that they had in format 1, when they were worded otherwise."""
    from legal_nlp.papers.cjrc.corpus import CjrcDemo

    known = json.loads((Path(__file__).parent / "stored/format-1/demo-checksums.json").read_bytes())
    monkeypatch.setattr(
        CjrcDemo, "checksums", lambda demo: {split: known[f"{split} {size}"] for split, size in vars(demo).items()}
    )
