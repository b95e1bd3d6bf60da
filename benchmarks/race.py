"""Contenders take turns, round by round, so that a machine's changing load falls on all alike.

Each has a process of its own, which keeps their memory, allocators and kernel caches apart.
"""

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any
from unittest import mock

import torch

from benchmarks.contenders import Contender
from benchmarks.workload import BATCH_SIZE, MAX_LENGTH, Round, Workload
from legal_nlp.cli.process import variables
from legal_nlp.errors import UserError
from legal_nlp.progress import Progress
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.steps.provenance import ResourceMeter

_SECONDS = 0.25  # for which each shape of matrix product is timed


@dataclass
class Result:
    rates: list[float] = field(default_factory=list)  # real tokens a second, in each round after the warm-up
    peak_gb: float | None = None  # of the GPU's memory if it ran on one, else of the process
    changed: float | None = None  # the share of windows whose answer is not that of the same weights in fp32

    @property
    def median(self) -> float:
        return statistics.median(self.rates)


def now(hardware: Hardware) -> float:
    if hardware.device.type == "cuda":
        torch.cuda.synchronize(hardware.device)
    return time.perf_counter()


def _compete(contender: Contender, hardware: Hardware, parent: Connection) -> None:
    torch.set_num_threads(hardware.threads)
    started = 0.0

    def lap() -> None:
        nonlocal started
        parent.send(now(hardware) - started)
        parent.recv()  # its next turn
        started = now(hardware)

    workload = parent.recv()  # only now, or each process would wait for the one before it to start
    with ResourceMeter(hardware) as meter:
        changed = contender(workload, hardware, lap)
    peaks = meter.provenance()
    parent.send((peaks.get("peak_gpu_gb", peaks["peak_memory_gb"]), changed))


def _turn(name: str, connection: Connection, workload: Workload | None = None) -> Any:
    try:
        connection.send(workload)
        return connection.recv()
    except (EOFError, ConnectionError) as error:
        raise UserError(f"The contender {name!r} stopped. With no error above, it ran out of memory.") from error


def race(
    title: str,
    contenders: Mapping[str, Contender],
    limit: Callable[[Round], float],
    workload: Workload,
    hardware: Hardware,
) -> dict[str, Result]:
    """Return each contender's rates, and under "limit" the highest possible ones, which `limit` measures in turn."""
    context = multiprocessing.get_context("spawn")
    results = {name: Result() for name in [*contenders, "limit"]}
    connections, processes = {}, []
    try:
        for name, contender in contenders.items():
            connections[name], theirs = context.Pipe()
            processes.append(context.Process(target=_compete, args=(contender, hardware, theirs)))
            with mock.patch.dict(os.environ, variables() if name.startswith("ours") else {}):  # as a command has them
                processes[-1].start()
            theirs.close()
        with Progress(title, len(workload.rounds)) as progress:
            for number, windows in enumerate(workload.rounds):
                seconds = {
                    name: _turn(name, connection, None if number else workload)
                    for name, connection in connections.items()
                }
                if number:
                    for name in contenders:
                        results[name].rates.append(sum(map(len, windows)) / seconds[name])
                    results["limit"].rates.append(limit(windows))
                progress.advance()
        for name, connection in connections.items():
            results[name].peak_gb, results[name].changed = _turn(name, connection)
    finally:
        for process in processes:
            process.kill()
            process.join()
    return results


def _matmul_rate(inputs: int, outputs: int, hardware: Hardware) -> float:
    """Measure the floating-point operations a second of one shape of matrix product."""
    rows, repeats = BATCH_SIZE * MAX_LENGTH, 100 if hardware.device.type == "cuda" else 1
    x, weight = (torch.randn(n, inputs, device=hardware.device).to(hardware.dtype) for n in (rows, outputs))
    result = x @ weight.T
    done, started = 0, now(hardware)
    while (seconds := now(hardware) - started) < _SECONDS:
        for _ in range(repeats):
            torch.mm(x, weight.T, out=result)
        done += repeats
    return 2 * rows * inputs * outputs * done / seconds


def operations(config: Any, length: int) -> int:
    """Count a forward pass's operations: the four projections, the feed-forward pair, and attention's products."""
    width = config.hidden_size
    per_token = 4 * width**2 + 2 * width * config.intermediate_size + 2 * length * width
    return 2 * config.num_hidden_layers * length * per_token


def rate_limit(config: Any, hardware: Hardware, training: bool, windows: Round) -> float:
    """Return the tokens a second of an encoder that did nothing but multiply matrices at this machine's best speed.

    A backward pass has two products for each one of the forward pass.
    """
    width, inner = config.hidden_size, config.intermediate_size
    rate = max(_matmul_rate(*shape, hardware) for shape in [(width, width), (width, inner), (inner, width)])
    needed = sum(operations(config, len(window)) for window in windows) * (3 if training else 1)
    return sum(map(len, windows)) * rate / needed
