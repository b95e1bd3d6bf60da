"""python -m checks.kill [--trials N]: kill tables with SIGKILL, run them again, and compare their numbers."""

import argparse
import logging
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from legal_nlp.files import sha256
from legal_nlp.tables.reproduce import reproduce
from legal_nlp.tables.table import read_table
from legal_nlp.training.config import quote

_SHORT = ["data.train=16", "data.validation=4", "data.test=4", "encoder.width=16", "trainer.max_epochs=2"]
_SHORT += ["checkpoint_seconds=0", "trainer=cpu", "precision=fp32", "threads=1", "logger=none"]
TABLES = {
    "cjrc-fgm": _SHORT,
    "cail2020-fusion": _SHORT,
    "dureader-breakdown": _SHORT,
    "summary-modules": [*_SHORT, "first_stage.folds=2", "model.max_length=8"],
}
Moment = Callable[[Path], bool]


class TableCommand(NamedTuple):
    name: str
    overrides: list[str]


def _unfinished(kind: str) -> Moment:
    """Return a test of whether a step of this kind has begun and not finished."""
    return lambda runs: any(not (step / "step.json").exists() for step in runs.glob(f"steps/*-{kind}-*"))


# How each phase of a run shows in the runs folder. The narrower tests come first.
MOMENTS: dict[str, Moment] = {
    "saving a checkpoint": lambda runs: any(runs.glob("steps/*/.last.ckpt.*.part")),
    "training": lambda runs: any(runs.glob("steps/*/last.ckpt")),
    "generating data": _unfinished("data"),
    "starting a fit": _unfinished("fit"),
    "scoring": lambda runs: _unfinished("validation")(runs) or _unfinished("test")(runs),
    "writing the table": lambda runs: any(runs.glob("tables/*/*/*report.html*")),
}


def _run(table: TableCommand, runs: Path) -> None:
    logging.disable(logging.INFO)
    reproduce(table.name, [*table.overrides, f"paths.runs={quote(str(runs))}"])


def _started(table: TableCommand, runs: Path) -> Any:
    """Start the table in a process that has its imports done, so that a kill interrupts real work."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["legal_nlp.tables.reproduce", "legal_nlp.training.steps.execute", "transformers.models.bert.modeling_bert"]
    )
    process = context.Process(target=_run, args=(table, runs))
    process.start()
    return process


def _finished(table: TableCommand, runs: Path) -> object:
    """Run the table to its end, and return its metrics, its claims and the checksums of its weights."""
    process = _started(table, runs)
    process.join()
    if process.exitcode or not (made := read_table(runs / "tables" / table.name / "demo/table.json")).succeeded:
        raise RuntimeError(f"{table.name} did not finish in {runs}.")
    weights = {path.relative_to(runs): sha256(path) for path in runs.glob("steps/**/*.safetensors")}
    return [(row.name, row.metrics) for row in made.rows], made.claims, weights


def _killed(table: TableCommand, runs: Path, delay: float, moment: Moment) -> str | None:
    """Run the table, and kill it at the first `moment` after `delay`. Return its phase, or None if it finished."""
    process = _started(table, runs)
    process.join(delay)
    while process.is_alive():
        if moment(runs):
            os.kill(process.pid, signal.SIGKILL)
            process.join()
            if process.exitcode == -signal.SIGKILL:
                return next((doing for doing, shows in MOMENTS.items() if shows(runs)), "between steps")
        time.sleep(0.001)
    return None


def trials(table: TableCommand, aims: Sequence[str], folder: Path, rng: random.Random) -> Iterator[tuple[str, bool]]:
    """Yield, for each phase in `aims`, when the table was killed and whether its rerun matched an undisturbed run."""
    started = time.monotonic()
    expected = _finished(table, folder / "undisturbed")
    seconds = time.monotonic() - started
    for number, aim in enumerate(aims):
        for attempt in range(4):
            delay = 0 if aim == "generating data" else rng.uniform(0, seconds) / 3**attempt
            if doing := _killed(table, runs := folder / f"{number}-{attempt}", delay, MOMENTS.get(aim, lambda _: True)):
                yield doing, _finished(table, runs) == expected
                break
        else:
            raise RuntimeError(f"{table.name} was never caught {aim}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=8, help="for each of the four tables")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng, counts = random.Random(args.seed), Counter[tuple[str, bool]]()
    for name, overrides in TABLES.items():
        aims = ["saving a checkpoint", "training", "writing the table", *["generating data"] * 2 * (name == "cjrc-fgm")]
        with tempfile.TemporaryDirectory() as folder:
            for doing, same in trials(
                TableCommand(name, overrides), [*aims, *["any"] * args.trials][: args.trials], Path(folder), rng
            ):
                print(f"{name}, killed {doing}: {'identical' if same else 'DIFFERENT'}", file=sys.stderr)
                counts[doing, same] += 1
    for doing in sorted({doing for doing, _ in counts}):
        print(f"{doing}: {counts[doing, True]} of {counts[doing, True] + counts[doing, False]} identical")
    return int(not all(same for _, same in counts))


if __name__ == "__main__":
    sys.exit(main())
