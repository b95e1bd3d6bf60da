"""The processes of a fit on several devices: each one's rank, what started them, and the child command.

torchrun and srun start them all, each with the whole command. Otherwise Lightning does, by running its own command
again, so the job hands that one fit to a child command.
"""

import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from legal_nlp.errors import Stopped, UserError, exhaustion
from legal_nlp.signals import REQUEUE, Deferred, stopping
from legal_nlp.training.recipe import Devices

_LOOPBACK = {"linux": "lo", "darwin": "lo0"}
IN_CHILD = "LEGAL_NLP_CHILD"
_ASSIGNMENT, _ERROR = "assignment.json", "error.txt"
_OF_OTHER_FITS = ("LOCAL_RANK", "GROUP_RANK", "MASTER_PORT")


@dataclass(frozen=True)
class RankInfo:
    """This process's rank in a fit. Only rank 0 holds locks, writes files and logs."""

    started_by: Literal["job", "lightning", "torchrun", "slurm"] = "job"  # job: it has yet to start the child command
    rank: int = 0
    local_rank: int = 0


def _env_int(variable: str, default: int = 0) -> int:
    return int(os.environ.get(variable) or default)


def _slurm_tasks() -> int:
    """Return the number of tasks that srun has started. A batch script has the same variables, but is one process."""
    is_batch_script = os.environ.get("ENVIRONMENT") == "BATCH" and "SLURM_STEP_ID" not in os.environ
    if is_batch_script or "SLURM_PROCID" not in os.environ:
        return 1
    return _env_int("SLURM_STEP_NUM_TASKS", _env_int("SLURM_NTASKS", 1))


def rendezvous_variables(devices: Devices) -> dict[str, str]:
    """Return the environment variables by which the child commands of all the nodes find each other."""
    if devices.nodes == 1:
        variables = {"NODE_RANK": "0", "MASTER_ADDR": "127.0.0.1"}
        if interface := os.environ.get("GLOO_SOCKET_IFNAME", _LOOPBACK.get(sys.platform)):
            variables["GLOO_SOCKET_IFNAME"] = interface
        return variables
    if _slurm_tasks() == devices.nodes:
        from pytorch_lightning.plugins.environments import SLURMEnvironment

        slurm = SLURMEnvironment(auto_requeue=False)
        return {
            "NODE_RANK": str(slurm.node_rank()),
            "MASTER_ADDR": slurm.main_address,
            "MASTER_PORT": str(slurm.main_port),
        }
    names = ("NODE_RANK", "MASTER_ADDR", "MASTER_PORT")
    if not all(name in os.environ for name in names):
        raise UserError(
            f"trainer.num_nodes={devices.nodes} needs this command on each node. Start it with srun or torchrun, "
            f"or set {', '.join(names)} on each."
        )
    return {name: os.environ[name] for name in names}


def current_rank(devices: Devices) -> RankInfo:
    """Return this process's rank, from the environment variables of whatever started it."""
    per_node, local_rank = len(devices.numbers), _env_int("LOCAL_RANK")
    if IN_CHILD in os.environ:
        return RankInfo("lightning", _env_int("NODE_RANK") * per_node + local_rank, local_rank)
    if "TORCHELASTIC_RUN_ID" in os.environ:
        world_size, local_size = _env_int("WORLD_SIZE"), _env_int("LOCAL_WORLD_SIZE", 1)
        if (world_size, local_size) != (devices.processes, per_node):
            raise UserError(
                f"To match torchrun, give trainer.devices={local_size} +trainer.num_nodes={world_size // local_size}."
            )
        return RankInfo("torchrun", _env_int("RANK"), local_rank)
    if _slurm_tasks() == devices.processes > 1:
        return RankInfo("slurm", _env_int("SLURM_PROCID"), _env_int("SLURM_LOCALID"))
    return RankInfo("job", int(rendezvous_variables(devices)["NODE_RANK"]) * per_node)


class Assignment(msgspec.Struct):
    config: dict[str, Any]  # the job's
    fit: str  # the step's name
    logged: bool


def _wait(child: "subprocess.Popen[bytes]") -> bool:
    """Wait for the child. Return whether it was stopped for a signal that this process has survived."""
    signals, told = Deferred(), False
    signals.start()
    try:
        while child.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.1)
            if signals.pending and not told and child.poll() is None:
                os.killpg(child.pid, signal.SIGTERM)  # they save, and end
                told = True
    finally:
        signals.end()
    signalled = bool(signals.pending)
    signals.deliver()
    return signalled


def run_child(module: str, assignment: Assignment, devices: Devices, threads: int, scratch: Path) -> None:
    """Run `module`, which calls `child_main`, as the child command, and wait for it.

    It has a session of its own, so that Ctrl-C reaches only the job. It ends when the job does, even by SIGKILL.
    """
    variables = {
        name: value for name, value in os.environ.items() if name not in _OF_OTHER_FITS
    } | rendezvous_variables(devices)
    variables |= {IN_CHILD: "1", "OMP_NUM_THREADS": str(threads), "PYTHONSAFEPATH": "1"}
    variables["PYTHONPATH"] = os.pathsep.join(path or str(Path.cwd()) for path in sys.path)
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch.resolve()) as folder:
        Path(folder, _ASSIGNMENT).write_bytes(msgspec.json.encode(assignment))
        command, again = [sys.executable, "-m", module, folder], True
        while again:
            with subprocess.Popen(command, stdin=subprocess.PIPE, env=variables, start_new_session=True) as child:
                again = _wait(child)
        if child.returncode == 128 + signal.SIGTERM:
            raise Stopped(signal.SIGTERM)
        if (error := Path(folder, _ERROR)).exists():
            raise UserError(error.read_text(encoding="utf-8"))
        if child.returncode:
            raise UserError("One of the fit's processes ended early. Its own message, if it left one, is above.")


def _end_with_the_job() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def child_main(folder: Path, run: Callable[[Assignment], None]) -> int:
    """Call `run` on the assignment in `folder`, and return the exit code."""
    for number in REQUEUE:  # a scheduler signals every process, and the job decides
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_job, daemon=True).start()
    is_rank_zero = not int(os.environ.get("LOCAL_RANK", 0))
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("legal_nlp").setLevel(logging.INFO if is_rank_zero else logging.ERROR)
    try:
        with stopping():
            run(msgspec.json.decode((folder / _ASSIGNMENT).read_bytes(), type=Assignment))
    except Stopped:
        return 128 + signal.SIGTERM if is_rank_zero else 0  # Lightning kills the first process if another fails
    except Exception as error:
        if not (explained := error if isinstance(error, UserError) else exhaustion(error)):
            raise
        (folder / _ERROR).write_text(str(explained), encoding="utf-8")
        return 1
    return 0
