"""Planning a table's jobs, and running those that are owed."""

from collections.abc import Sequence
from pathlib import Path

from legal_nlp.errors import UnavailableError, unknown
from legal_nlp.files import write_json
from legal_nlp.metrics.confidence import CONFIDENCE
from legal_nlp.papers.abilities import Measures
from legal_nlp.tables.folders import PLANNED
from legal_nlp.tables.jobs import Job, Sweep
from legal_nlp.tables.spec import Spec
from legal_nlp.training.config import compose_launcher
from legal_nlp.training.launch.sweep import Failure, Waves, launch, plan_sweep, sends_to_gpus
from legal_nlp.training.steps.graph import Plan, schedule
from legal_nlp.training.steps.settling import Settled, settle
from legal_nlp.training.steps.store import Store


def check_metrics(spec: Spec, jobs: Sequence[Job]) -> None:
    metrics: dict[str, None] = {}
    for recipe in (job.recipe for job in jobs):
        model, task = recipe.model.outline, recipe.paper.task
        measured = model.members.get("measure_names", ()) if model.implements(Measures) else ()
        metrics |= dict.fromkeys([*task.metrics, *task.partial_metrics, *measured, *[CONFIDENCE] * recipe.calibrate])
    for column in spec.columns.values() if jobs else ():
        if column.metric not in metrics:
            raise unknown("metric", column.metric, metrics)


def on_gpu_nodes(sweep: Sweep) -> bool:
    elsewhere = any(each.startswith("hydra/launcher") for each in sweep.launcher)
    return elsewhere and sends_to_gpus(compose_launcher(sweep.launcher))


def planned(spec: Spec, sweep: Sweep, dry: bool) -> tuple[Settled, list[Plan | Failure]]:
    """Each job's plan, or the data or model that it lacks."""
    check_metrics(spec, sweep.jobs)
    settled = (settle if dry else plan_sweep)(dict(enumerate(job.recipe for job in sweep.jobs)), on_gpu_nodes(sweep))
    for error in settled.refusals.values():
        if not isinstance(error, UnavailableError):
            raise error
    return settled, [settled.plans.get(i) or Failure.of(settled.refusals[i]) for i in range(len(sweep.jobs))]


def run(spec: Spec, sweep: Sweep, store: Store, folder: Path) -> list[Plan | Failure]:
    """Each job's finished plan, or why it is not finished."""
    settled, outcomes = planned(spec, sweep, dry=False)
    plans = settled.plans
    write_json(folder / PLANNED, sorted({step.name for steps in plans.values() for step in steps.steps}))
    owed = Waves(schedule(plans, store.finished), [job.overrides for job in sweep.jobs], settled)
    if not owed.jobs:
        return outcomes
    failures = launch(sweep.launcher, owed.jobs, owed.indices, owed.ready)
    # A job that was not launched shares the failure of the one that should have made its step.
    by_step = {step.name: failure for index, failure in failures.items() for step in owed.work[index].steps}
    otherwise = next(
        iter(failures.values()), Failure("The data or the code changed while the table ran. Run it again.")
    )
    for index, steps in plans.items():
        if unfinished := [step.name for step in steps.steps if not store.finished(step)]:
            outcomes[index] = next((by_step[name] for name in unfinished if name in by_step), otherwise)
    return outcomes
