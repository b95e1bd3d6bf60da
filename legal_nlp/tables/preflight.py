"""`legal-nlp table NAME --preflight`: try each kind of a table's steps, and say what its rows would cost."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from legal_nlp.errors import UserError
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.spec import find_spec
from legal_nlp.tables.sweep import Job, check_metrics, expand
from legal_nlp.training.launch.machine import best_precision
from legal_nlp.training.preflight.runner import Forecast, PreflightRunner
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.plan import Planner

CHECKPOINT_SIZE = 3  # times its model's, with the optimiser's state


@dataclass(frozen=True)
class Preflight:
    rows: Grid
    notes: list[str]
    problems: list[str]


@contextmanager
def rehearsing(stand_ins: bool) -> Iterator[PreflightRunner]:
    """Tables that are tried within one share their trials. All that it wrote is deleted at the end."""
    with tempfile.TemporaryDirectory(prefix="legal-nlp-preflight-") as scratch:
        yield PreflightRunner(Path(scratch), stand_ins)


def _sketch(job: Job) -> Plan:
    recipe, asked = job.recipe, job.recipe.runtime.precision
    return Planner(recipe, best_precision(recipe.devices.accelerator) if asked == "auto" else asked, True).plan()


def _hours(forecasts: Iterable[Forecast]) -> str:
    hours = [forecast.hours for forecast in forecasts]
    return "unknown" if None in hours else f"{sum(filter(None, hours)):.2f}"


def _free_gb(runs: Path) -> float:
    return (
        shutil.disk_usage(next(each for each in (runs.resolve(), *runs.resolve().parents) if each.exists())).free / 1e9
    )


def _counts(name: str, jobs: Sequence[Job], rehearsal: PreflightRunner) -> Preflight:
    """A table of the data has no steps."""
    notes, problems = ["It counts the data, and trains nothing."], []
    for job in jobs:
        try:
            sample = rehearsal.sample(job.recipe, 1)
            sample.split(job.row.split)
            notes += sample.stand_ins
        except UserError as error:
            problems.append(f"{job.row.name}: {error}")
    return Preflight(Grid(name, [""], []), [*dict.fromkeys(notes)], problems)


def preflight(name: str | Path, overrides: Sequence[str], rehearsal: PreflightRunner) -> Preflight:
    name, spec = find_spec(name)
    sweep = expand(name, spec, overrides)
    if spec.counts:
        return _counts(name, sweep.jobs, rehearsal)
    check_metrics(spec, sweep.jobs)
    lines, problems, every = [], [], dict[str, Forecast]()
    for row in spec.rows:
        if not (plans := [_sketch(job) for job in sweep.jobs if job.row is row]):
            continue
        try:
            own = {step.name: rehearsal.forecast(step) for plan in plans for step in [*plan.members, *plan.own]}
            shared = {s.name: rehearsal.forecast(s) for s in plans[0].steps if s.name not in own}
        except UserError as error:
            lines.append([row.name, "fails", "", "", ""])
            problems.append(f"{row.name}: {error}")
            continue
        every |= own | shared
        peak = max(forecast.peak_gb for forecast in (own | shared).values())
        lines.append([row.name, "ready", f"{peak:.1f}", _hours(own.values()), _hours(shared.values())])
    sizes = [forecast.disk_gb for forecast in every.values()]
    disk, free = sum(sizes) + CHECKPOINT_SIZE * max(sizes, default=0), _free_gb(sweep.runtime.runs)
    if disk > free:
        problems.append(f"Its steps need {disk:.1f} GB of disk, and {free:.1f} GB is free. Move LEGAL_NLP_RUNS.")
    notes = [
        f"Tried on: {' / '.join(rehearsal.hardware) or 'nothing'}.",
        f"Estimated hours in all, for the seeds {sweep.seeds} and with shared steps once: {_hours(every.values())}.",
        f"Estimated disk: {disk:.1f} GB, of {free:.0f} GB that is free.",
        *dict.fromkeys(note for forecast in every.values() for note in forecast.stand_ins),
    ]
    header = ["", "state", "peak GB", "estimated hours", "upstream hours"]
    return Preflight(Grid(f"Preflight of {name}, profile {sweep.profile}", header, lines, 2), notes, problems)
