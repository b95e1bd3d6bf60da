"""Which of a table's jobs have recorded results. They are matched by their steps' names, and so are never stale."""

from dataclasses import replace

from legal_nlp.tables.jobs import Sweep
from legal_nlp.tables.recorded import every_result
from legal_nlp.tables.result import Result
from legal_nlp.tables.running import on_gpu_nodes
from legal_nlp.training.launch.machine import best_precision
from legal_nlp.training.launch.sweep import finished
from legal_nlp.training.recipe import PRECISIONS
from legal_nlp.training.steps.settling import planned_in

Taken = dict[tuple[str, int], Result]  # by row and seed


def _matches(sweep: Sweep, epochs: bool) -> Taken:
    """A job that is finished here is left out, since its model and predictions are worth more."""
    results = [result for result in every_result() if result.epochs or not (epochs and result.trained)]
    recipes, taken, known = dict(enumerate(job.recipe for job in sweep.jobs)), Taken(), dict[str, object]()
    named_in = {step.precision for result in results for step in result.spent.values()}
    for precision in (each for each in PRECISIONS if each in named_in):
        for index, plan in planned_in(precision, recipes, known).plans.items():
            wanted = {split: step.name for split, step in plan.evaluations.items()}
            found = next((result for result in results if wanted.items() <= result.scoring.items()), None)
            if found and not all(map(finished, plan.steps)):
                taken.setdefault((sweep.jobs[index].row.name, sweep.jobs[index].seed), found)
    return taken


def take_recorded(sweep: Sweep, epochs: bool) -> tuple[Taken, Sweep]:
    """The recorded results, and the rest of the sweep. That goes on in their precision, if the machine has it."""
    taken = _matches(sweep, epochs)
    rest = [job for job in sweep.jobs if (job.row.name, job.seed) not in taken]
    precisions = {each for result in taken.values() for each in result.precisions}
    if rest and len(precisions) == 1:
        precision, accelerator = precisions.pop(), rest[0].recipe.devices.accelerator
        if precision == "fp32" or precision == best_precision(accelerator, on_gpu_nodes(sweep)):
            rest = [replace(job, overrides=[*job.overrides, f"auto_precision={precision}"]) for job in rest]
    return taken, replace(sweep, jobs=rest)
