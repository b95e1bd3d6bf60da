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
from benchmarks.workload import Round, Workload
from legal_nlp.cli.process import variables
from legal_nlp.errors import UserError
from legal_nlp.progress import Progress
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.steps.provenance import ResourceMeter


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


def _compete(contender: Contender, hardware: Hardware, referee: Connection) -> None:
    torch.set_num_threads(hardware.threads)
    started = 0.0

    def lap() -> None:
        nonlocal started
        referee.send(now(hardware) - started)
        referee.recv()  # its next turn
        started = now(hardware)

    workload = referee.recv()  # only now, or each process would wait for the one before it to start
    with ResourceMeter(hardware) as meter:
        changed = contender(workload, hardware, lap)
    peaks = meter.provenance()
    referee.send((peaks.get("peak_gpu_gb", peaks["peak_memory_gb"]), changed))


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
    """`limit` gives a round's highest possible rate. It is measured in its turn too."""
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
