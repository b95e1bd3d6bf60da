"""`legal-nlp table`: plan a table's steps, run those that are owed, and write the table."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from legal_nlp.errors import UnavailableError, unknown
from legal_nlp.files import write_json
from legal_nlp.metrics.confidence import CONFIDENCE
from legal_nlp.papers.abilities import Measures
from legal_nlp.tables import method
from legal_nlp.tables.dashboard import log_table
from legal_nlp.tables.examples import comparisons
from legal_nlp.tables.folders import PLANNED, claim_folders, table_folder, tag_of
from legal_nlp.tables.jobs import Job, Sweep, expand
from legal_nlp.tables.measure import judge, measure
from legal_nlp.tables.report import write_index, write_report
from legal_nlp.tables.spec import Place, RowSpec, Spec, find_spec
from legal_nlp.tables.statistics import Estimate
from legal_nlp.tables.table import Cell, Row, Table
from legal_nlp.tables.writers import write_table
from legal_nlp.training.config import SEARCH_PATH, compose_launcher
from legal_nlp.training.launching.sweep import Failure, Waves, launch, plan_sweep, sends_to_gpus
from legal_nlp.training.launching.tracking import wandb_of
from legal_nlp.training.recipe import Runtime
from legal_nlp.training.steps.graph import Plan, schedule
from legal_nlp.training.steps.names import give_name, recipe_name
from legal_nlp.training.steps.settling import Settled, settle, sketch
from legal_nlp.training.steps.store import Store

log = logging.getLogger(__name__)


def _without_numbers(row: RowSpec, failure: Failure, runtime: Runtime) -> Row:
    """Tables get published, so the reason loses its paths and addresses, which may be a private mirror's."""
    reason = re.sub(r"'?https?://[^\s']+'?", "its server", failure.reason)
    for name, folder in {"DATA": runtime.data, "RUNS": runtime.runs}.items():
        if folder.is_absolute():
            reason = reason.replace(str(folder), f"$LEGAL_NLP_{name}")
    return Row(row.name, "unavailable" if failure.unavailable else "failed", reason, published=row.published)


def _left_out(row: RowSpec) -> Failure:
    return Failure(f"It runs only on the profiles: {', '.join(row.profiles or ())}.", unavailable=True)


def _counted(spec: Spec, job: Job) -> Row:
    try:
        records = job.recipe.data.build().split(job.row.split)
    except UnavailableError as error:
        return _without_numbers(job.row, Failure.of(error), job.recipe.runtime)
    counts = job.recipe.paper.task.count(records)
    for name in spec.counts:
        if name not in counts:
            raise unknown("count", name, counts)
    return Row(job.row.name, "done", None, {name: Cell(counts[name]) for name in spec.counts}, job.row.published)


def _check_metrics(spec: Spec, jobs: Sequence[Job]) -> None:
    metrics: dict[str, None] = {}
    for recipe in (job.recipe for job in jobs):
        model, task = recipe.model.outline, recipe.paper.task
        measured = model.members.get("measure_names", ()) if model.implements(Measures) else ()
        metrics |= dict.fromkeys([*task.metrics, *task.partial_metrics, *measured, *[CONFIDENCE] * recipe.calibrate])
    for column in spec.columns.values() if jobs else ():
        if column.metric not in metrics:
            raise unknown("metric", column.metric, metrics)


def _planned(spec: Spec, sweep: Sweep, dry: bool) -> tuple[Settled, list[Plan | Failure]]:
    """Each job's plan, or the data or model that it lacks."""
    _check_metrics(spec, sweep.jobs)
    elsewhere = any(each.startswith("hydra/launcher") for each in sweep.launcher)
    on_gpu_nodes = elsewhere and sends_to_gpus(compose_launcher(sweep.launcher))
    settled = (settle if dry else plan_sweep)(dict(enumerate(job.recipe for job in sweep.jobs)), on_gpu_nodes)
    for error in settled.refusals.values():
        if not isinstance(error, UnavailableError):
            raise error
    return settled, [settled.plans.get(i) or Failure.of(settled.refusals[i]) for i in range(len(sweep.jobs))]


def _run(spec: Spec, sweep: Sweep, store: Store, folder: Path) -> list[Plan | Failure]:
    """Each job's finished plan, or why it is not finished."""
    settled, outcomes = _planned(spec, sweep, dry=False)
    plans = settled.plans
    write_json(folder / PLANNED, sorted({step.name for steps in plans.values() for step in steps.steps}))
    owed = Waves(schedule(plans, store.finished), [job.overrides for job in sweep.jobs], settled)
    if not owed.jobs:
        return outcomes
    log.info("Jobs to run: %d. Waves: %d.", len(owed.jobs), len(owed.indices))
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


def _trained(
    spec: Spec, sweep: Sweep, store: Store, folder: Path
) -> tuple[list[Row], dict[Place, Estimate], dict[str, Plan], list[str]]:
    """The rows, their cells' estimates, each finished row's first seed, and the precisions of their steps."""
    outcomes = list(zip(sweep.jobs, _run(spec, sweep, store, folder), strict=True))
    rows: list[Row] = []
    estimates: dict[Place, Estimate] = {}
    finished: dict[str, Plan] = {}
    for row in spec.rows:
        own = {job.seed: outcome for job, outcome in outcomes if job.row is row}
        plans = {seed: outcome for seed, outcome in own.items() if isinstance(outcome, Plan)}
        if not own:
            rows.append(_without_numbers(row, _left_out(row), sweep.runtime))
        # The mean of the seeds that happened to finish would flatter a row that diverges.
        elif failures := [outcome for outcome in own.values() if isinstance(outcome, Failure)]:
            rows.append(_without_numbers(row, min(failures, key=lambda f: f.unavailable), sweep.runtime))
        else:
            measured, found = measure(row, list(spec.columns.values()), plans, store)
            rows.append(measured)
            estimates |= found
            finished[row.name] = plans[sweep.seeds[0]]
    steps = [
        step for job, plan in outcomes if job.row.name in finished and isinstance(plan, Plan) for step in plan.steps
    ]
    return rows, estimates, finished, sorted({step.precision for step in steps})


def _name_models(table: Table, sweep: Sweep, finished: dict[str, Plan], store: Store, plainly: bool) -> str:
    """Returns what their names begin with. With `plainly` they take those of the table as it is written, too."""
    stems = dict.fromkeys([table.name + tag_of(sweep.changes), *[table.name] * plainly])
    for job in sweep.jobs:
        if job.row.name in finished and job.seed == sweep.seeds[0]:
            step = finished[job.row.name].evaluations["validation"].name
            for stem in stems:
                give_name(
                    store.root, f"{stem}/{job.row.name}", table.profile, step, sweep.changes * (stem == table.name)
                )
            if name := recipe_name(job.overrides):
                give_name(store.root, name, table.profile, step)
    return next(iter(stems))


def _publish(table: Table, sweep: Sweep, finished: dict[str, Plan], store: Store) -> None:
    """Write the table's files, name its models, and log it."""
    folders = claim_folders(store.root, table)
    for folder in folders:
        write_table(table, folder)
    stem = _name_models(table, sweep, finished, store, plainly=len(folders) > 1)
    compared = comparisons(table, finished, store)
    write_report(table, finished, compared, store, folders)
    write_index(store.root / "tables")
    if finished and (wandb := wandb_of(sweep.runtime)):
        log_table(table, compared, wandb, store.root)
    log.info("Wrote the table, and its report: %s", folders[0] / "report.html")
    if finished:
        log.info("Each row's model has a name, such as %r.", f"{stem}/{[*finished][-1]}")


def reproduce(name: str | Path, overrides: Sequence[str] = ()) -> Table:
    """Make a table, named or given as a path, and write it to RUNS/tables/NAME/PROFILE."""
    name, spec = find_spec(name)
    sweep = expand(name, spec, overrides)
    store, profile, trained = Store(sweep.runtime.runs), sweep.profile, not spec.counts
    first_seed = [job for job in sweep.jobs if job.seed == sweep.seeds[0]]
    if trained:
        folder = table_folder(store.root, name, profile, sweep.changes)
        rows, estimates, finished, precisions = _trained(spec, sweep, store, folder)
    else:
        rows, estimates, finished, precisions = [_counted(spec, job) for job in first_seed], {}, {}, []
    done = {row.name for row in rows if row.status == "done"}
    ran = [job for job in first_seed if job.row.name in done] or first_seed
    differences = []
    if spec.source and profile != "demo":
        faithful = expand(
            name, spec, ["profile=paper", "seed=0", *(o for o in overrides if o.startswith(SEARCH_PATH))]
        ).jobs
        differences = method.differences(ran, faithful, trained)
    table = Table(
        name=name,
        title=spec.title,
        source=spec.source,
        profile=profile,
        data=method.described(first_seed, "data"),
        encoders=method.described(ran, "encoder") if trained else [],
        seeds=sweep.seeds if trained else [],
        differences=differences,
        notes=[*method.model_parts(ran), *spec.notes],
        panels=spec.panels,
        counts=spec.counts,
        rows=rows,
        claims=[judge(claim, estimates, len(sweep.seeds), real_data=profile != "demo") for claim in spec.claims],
        plots=spec.plots,
        overrides=sweep.changes,
        precisions=precisions,
    )
    _publish(table, sweep, finished, store)
    return table


def dry_run(name: str | Path, overrides: Sequence[str] = ()) -> list[tuple[str, int, str, str]]:
    """The row, the seed, the name and the state of each step that a table needs. Nothing is run.

    A shared step is listed once, and an upstream step has its config key in place of a row. Without its
    files a step has no hash yet.
    """
    name, spec = find_spec(name)
    sweep = expand(name, spec, overrides)
    store, listed = Store(sweep.runtime.runs), set()
    lines: list[tuple[str, int, str, str]] = []
    for job, outcome in [] if spec.counts else zip(sweep.jobs, _planned(spec, sweep, dry=True)[1], strict=True):
        if isinstance(outcome, Failure):
            lines.append((job.row.name, job.seed, "", f"unavailable: {outcome.reason}"))
        steps = outcome if isinstance(outcome, Plan) else sketch(job.recipe)
        for label, step in [*steps.upstream.items(), *((job.row.name, step) for step in steps.own)]:
            shown = step.name if steps is outcome else step.name.rpartition("-")[0]
            if step.name not in listed:
                forced = sweep.runtime.force and step in [*steps.members, *steps.own]
                lines.append(
                    (label, step.recipe.seed, shown, "reused" if store.finished(step) and not forced else "owed")
                )
            listed.add(step.name)
    running = [job.row for job in sweep.jobs]
    left_out = [row for row in spec.rows if row not in running]
    return lines + [(row.name, sweep.seeds[0], "", f"unavailable: {_left_out(row).reason}") for row in left_out]


def needs(name: str | Path, overrides: Sequence[str] = ()) -> list[str]:
    """A sentence for each data set and pretrained model that a table reads."""
    name, spec = find_spec(name)
    sweep = expand(name, spec, overrides)
    jobs = [job for job in sweep.jobs if job.seed == sweep.seeds[0]]
    groups = ("data",) if spec.counts else ("data", "encoder")
    named = [f"{group.capitalize()}: {each}." for group in groups for each in method.described(jobs, group)]
    return named + method.model_parts(jobs)
