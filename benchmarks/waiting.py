"""How long a short fit takes by its threads, on an idle machine and beside a process that keeps a core busy."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from benchmarks.commands import run_python
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid

# It prints the seconds of a short fit, of the model and the batches that the `cpu` profile has.
_FIT = """
import sys, time
from legal_nlp.cli.process import prepare_process
prepare_process()
from benchmarks.contenders import train_ours
from benchmarks.workload import Workload, draw_rounds, hardware_of, training_windows
given, laps = ["trainer=cpu", "model.max_length=192", "model.stride=64", *sys.argv[1:]], []
workload = Workload(given, draw_rounds(training_windows(given), [2, 8]))
train_ours(workload, hardware_of(workload.recipe), lambda: laps.append(time.perf_counter()))
print(laps[1] - laps[0])
"""


@contextmanager
def _busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def fits_by_threads(overrides: Sequence[str]) -> dict[str, float]:
    """Return the seconds of a short fit on an idle machine and on a busy one, by its thread settings."""

    def fit(*more: str, **variables: str) -> float:
        with tempfile.TemporaryDirectory() as runs:
            return float(run_python(["-c", _FIT, *overrides, *more], LEGAL_NLP_RUNS=runs, **variables))

    idle = {"idle, default threads": fit(), "idle, with OpenMP's own waiting": fit(GOMP_SPINCOUNT="300000")}
    with _busy_core():
        return idle | {"busy, default threads": fit(), "busy, one thread": fit("threads=1")}


def report(overrides: list[str]) -> dict[str, Any]:
    fits, unit = fits_by_threads(overrides), "busy, one thread"
    rows = [[name, f"{seconds:.2f}", f"{seconds / fits[unit]:.2f}"] for name, seconds in fits.items()]
    print_grid(Grid("A short fit", ["", "seconds", f"times {unit}"], rows))
    return {"fit_seconds": fits}
