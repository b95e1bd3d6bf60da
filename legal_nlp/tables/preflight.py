"""`legal-nlp table NAME --preflight`: try each kind of a table's steps, and say what its rows would cost."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from legal_nlp.errors import UserError
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.spec import Spec, find_spec
from legal_nlp.tables.sweep import RowJob, TableSweep, check_metrics, expand
from legal_nlp.training.launch.machine import best_precision
from legal_nlp.training.preflight.runner import Forecast, PreflightRunner
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.plan import Planner
from legal_nlp.training.steps.store import Store

CHECKPOINT_SIZE = 3  # times its model's, with the optimiser's state


@dataclass(frozen=True)
class PreflightReport:
    rows: Grid
    notes: list[str]
    problems: list[str]


def _plan_without_files(job: RowJob) -> Plan:
    precision = job.recipe.runtime.precision
    if precision == "auto":
        precision = best_precision(job.recipe.devices.accelerator)
    return Planner(job.recipe, precision, True).plan()


def _hours(forecasts: Iterable[Forecast]) -> str:
    hours = [forecast.hours for forecast in forecasts]
    return "unknown" if None in hours else f"{sum(filter(None, hours)):.2f}"


def _try_counts(name: str, jobs: Sequence[RowJob], runner: PreflightRunner) -> PreflightReport:
    """Read the data of a table that only counts it, and so has no steps."""
    notes, problems = ["It counts the data, and trains nothing."], []
    for job in jobs:
        try:
            sample = runner.sample(job.recipe, 1)
            sample.split(job.row.split)
            notes += sample.stand_ins
        except UserError as error:
            problems.append(f"{job.row.name}: {error}")
    return PreflightReport(Grid(name, [""], []), [*dict.fromkeys(notes)], problems)


def _try_steps(name: str, spec: Spec, sweep: TableSweep, runner: PreflightRunner) -> PreflightReport:
    check_metrics(spec, sweep.jobs)
    lines, problems, forecasts = [], [], dict[str, Forecast]()
    for row in spec.rows:
        if not (plans := [_plan_without_files(job) for job in sweep.jobs if job.row is row]):
            continue
        try:
            own = {step.name: runner.forecast(step) for plan in plans for step in [*plan.members, *plan.own]}
            shared = {step.name: runner.forecast(step) for step in plans[0].steps if step.name not in own}
        except UserError as error:
            lines.append([row.name, "fails", "", "", ""])
            problems.append(f"{row.name}: {error}")
            continue
        forecasts |= own | shared
        peak = max(forecast.peak_gb for forecast in (own | shared).values())
        lines.append([row.name, "ready", f"{peak:.1f}", _hours(own.values()), _hours(shared.values())])
    sizes = [forecast.disk_gb for forecast in forecasts.values()]
    disk = sum(sizes) + CHECKPOINT_SIZE * max(sizes, default=0)
    sweep.runtime.runs.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(sweep.runtime.runs).free / 1e9
    if disk > free:
        problems.append(f"Its steps need {disk:.1f} GB of disk, and {free:.1f} GB is free. Move LEGAL_NLP_RUNS.")
    hours = _hours(forecasts.values())
    notes = [
        f"Tried on: {' / '.join(runner.hardware) or 'nothing'}.",
        f"Estimated hours in all, for the seeds {sweep.seeds} and with shared steps once: {hours}.",
        f"Estimated disk: {disk:.1f} GB, of {free:.0f} GB that is free.",
        *dict.fromkeys(note for forecast in forecasts.values() for note in forecast.stand_ins),
    ]
    header = ["", "state", "peak GB", "estimated hours", "upstream hours"]
    return PreflightReport(Grid(f"Preflight of {name}, profile {sweep.profile}", header, lines, 2), notes, problems)


def preflight(
    names: Sequence[str | Path], overrides: Sequence[str] = (), stand_ins: bool = False
) -> Iterator[PreflightReport]:
    """Yield a report on each table. The tables share their trials, and all that those wrote is deleted at the end."""
    tables = [(name, spec, expand(name, spec, overrides)) for name, spec in map(find_spec, names)]
    # The trials hold samples of the user's data, so they stay inside the runs folder.
    cache = Store(tables[0][2].runtime.runs).cache
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="preflight-", dir=cache) as scratch:
        runner = PreflightRunner(Path(scratch), stand_ins)
        for name, spec, sweep in tables:
            yield _try_counts(name, sweep.jobs, runner) if spec.counts else _try_steps(name, spec, sweep, runner)
