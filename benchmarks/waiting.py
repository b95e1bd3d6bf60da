"""How long commands keep a user waiting: against `import torch`, and beside a process that keeps a core busy."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.files import PROJECT
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid
from legal_nlp.training.build import build_pair
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import save_model

EXAMPLE = str(PROJECT / "examples" / "loan.txt")
TABLE = ["-m", "legal_nlp", "table", "cjrc-fgm", "data.train=8", "trainer=cpu"]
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


def _run(arguments: Sequence[str], runs: Path, **more: str) -> tuple[float, str]:
    """Run Python, and return the seconds that it takes and what it prints."""
    given = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "GOMP_"))}
    variables, started = given | {"LEGAL_NLP_RUNS": str(runs), **more}, time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], env=variables, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise UserError(done.stderr.strip())
    return time.perf_counter() - started, done.stdout


def start_ups(rounds: int, profile: str = "cpu") -> dict[str, float]:
    """Return each command's median seconds. The two models are untrained, which makes no difference."""
    with tempfile.TemporaryDirectory() as scratch:
        runs = Path(scratch)
        for name in ("summarizer_best", "cjrc_best"):
            save_model(build_pair(recipe_of([f"experiment={name}", f"profile={profile}"]), {})[0], runs / name)
        commands = {
            "import torch": ["-c", "import torch"],
            "summarize": ["-m", "legal_nlp", "summarize", str(runs / "summarizer_best"), EXAMPLE],
            "ask": ["-m", "legal_nlp", "ask", str(runs / "cjrc_best"), EXAMPLE, "-q", "借条约定的利率是多少？"],
            "a finished table": TABLE,
        }
        laps = [{name: _run(line, runs)[0] for name, line in commands.items()} for _ in range(1 + rounds)]
    return {name: median(lap[name] for lap in laps[1:]) for name in commands}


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
            return float(_run(["-c", _FIT, *overrides, *more], Path(runs), **variables)[1])

    idle = {"idle, default threads": fit(), "idle, with OpenMP's own waiting": fit(GOMP_SPINCOUNT="300000")}
    with _busy_core():
        return idle | {"busy, default threads": fit(), "busy, one thread": fit("threads=1")}


def report(overrides: list[str], rounds: int) -> dict[str, Any]:
    starts, fits = start_ups(rounds), fits_by_threads(overrides)
    for title, seconds, unit in [("Commands", starts, "import torch"), ("A short fit", fits, "busy, one thread")]:
        rows = [[name, f"{own:.2f}", f"{own / seconds[unit]:.2f}"] for name, own in seconds.items()]
        print_grid(Grid(title, ["", "seconds", f"times {unit}"], rows))
    return {"start_up_seconds": starts, "fit_seconds": fits}
