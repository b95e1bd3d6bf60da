"""The command that makes one fit on several devices. Lightning runs it again for each further process."""

import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from legal_nlp.errors import Stopped, UserError, exhaustion
from legal_nlp.signals import REQUEUE, Deferred, stopping
from legal_nlp.training.launch.distributed import IN_CHILD, rendezvous_variables
from legal_nlp.training.recipe import Devices

_ASSIGNMENT, _ERROR = "assignment.json", "error.txt"
_OF_OTHER_FITS = ("LOCAL_RANK", "GROUP_RANK", "MASTER_PORT")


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
