"""Search hyperparameters with Optuna's ask-and-tell interface, for `hydra/sweeper=optuna`.

It stores no study. The sampler is seeded, so the same command asks for the same trials again, finds their steps
finished, and goes on from the first that is not.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import optuna
from hydra.core.override_parser.types import IntervalSweep, Override, RangeSweep
from omegaconf import OmegaConf
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from legal_nlp.bounds import Count, typed
from legal_nlp.errors import UserError, unknown
from legal_nlp.training.config import parse_overrides
from legal_nlp.training.launch.hydra_internals import job_outcome
from legal_nlp.training.launch.sweep import WaveLauncher, finished
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.store import Store
from legal_nlp.training.steps.sweeps import Best, SweepLog

log = logging.getLogger(__name__)
_OPTIONS = ("n_trials", "n_jobs", "metric", "direction", "sampler")


def _distribution(override: Override) -> BaseDistribution:
    value = override.value()
    if isinstance(value, IntervalSweep):
        whole_numbers = isinstance(value.start, int) and isinstance(value.end, int)
        distribution: Any = IntDistribution if whole_numbers else FloatDistribution
        return distribution(value.start, value.end, log="log" in value.tags)
    if isinstance(value, RangeSweep):
        values = list(value.range())
        if values and all(isinstance(number, int) for number in values):
            return IntDistribution(min(values), max(values), step=abs(int(value.step)))
    return CategoricalDistribution(list(override.sweep_string_iterator()))


@dataclass
class _SearchSpace:
    fixed: list[str] = field(default_factory=list)
    seeds: list[list[str]] = field(default_factory=lambda: [[]])  # a trial's score is the mean over them
    ranges: dict[str, BaseDistribution] = field(default_factory=dict)

    def overrides_of(self, trial: optuna.Trial) -> list[str]:
        """Return a trial's values as overrides. Floats are rounded, so that they are short enough to type."""
        values = dict(trial.params)
        for key, span in self.ranges.items():
            if isinstance(span, FloatDistribution):
                digits = 3 if span.log or span.high - span.low > 0.1 * max(abs(span.low), abs(span.high)) else 8
                values[key] = min(max(float(f"{values[key]:.{digits}g}"), span.low), span.high)
        return [f"{key}={values[key]}" for key in self.ranges]


def _parse_space(arguments: Sequence[str]) -> _SearchSpace:
    space = _SearchSpace()
    last_by_key = {override.get_key_element(): override for override in parse_overrides(arguments)}
    for key, override in last_by_key.items():
        if not override.is_sweep_override():
            space.fixed.append(str(override.input_line))
        elif key == "seed" and override.is_discrete_sweep():
            space.seeds = [[f"seed={seed}"] for seed in override.sweep_string_iterator()]
        else:
            try:
                space.ranges[key] = _distribution(override)
            except ValueError as error:
                raise UserError(f"{override.input_line} cannot be searched: {error}") from error
    if not space.ranges:
        raise UserError("There is nothing to search. Give a range, such as 'optimizer.lr=interval(1e-5,1e-4)'.")
    return space


def _validation_score(plan: Plan, metric: str) -> float:
    scores = Store(plan.fit.recipe.runtime.runs).scores(plan.evaluations["validation"]).flat("validation")
    if metric not in scores:
        raise unknown("metric", metric, scores)
    return scores[metric]


def _finished_plans(plans: Mapping[int, Plan]) -> dict[int, Plan]:
    return {index: plan for index, plan in plans.items() if all(map(finished, plan.steps))}


def search(waves: WaveLauncher, arguments: Sequence[str], options: Mapping[str, Any]) -> None:
    """Run the trials, skipping any that fails, and record the best in the sweep's log for the command to print."""
    for name in options.keys() - set(_OPTIONS):
        raise unknown("hydra.sweeper key", name, _OPTIONS)
    n_trials, n_jobs = (typed(f"hydra.sweeper.{key}", options[key], Count) for key in ("n_trials", "n_jobs"))
    direction = typed("hydra.sweeper.direction", options["direction"], Literal["maximize", "minimize"])
    metric = options["metric"]
    if metric and not str(metric).startswith("validation/"):
        raise UserError(f"hydra.sweeper.metric={metric}: a search is judged on validation. Give validation/METRIC.")
    space, master = _parse_space(arguments), waves.master
    Path(master.hydra.sweep.dir).mkdir(parents=True, exist_ok=True)
    OmegaConf.save(master, Path(master.hydra.sweep.dir, "multirun.yaml"))  # as every sweeper does
    sweep_log = SweepLog.of(Path(master.paths.runs).expanduser(), master.sweep)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction=direction, sampler=options["sampler"])

    sign = -1 if direction == "maximize" else 1  # so that the best trial sorts first
    best: Best | None = None
    outcomes: list[Any] = []
    for start in range(0, n_trials, n_jobs):
        trials = [study.ask(space.ranges) for _ in range(min(n_jobs, n_trials - start))]
        varied = [[*space.overrides_of(trial), *seed] for trial in trials for seed in space.seeds]
        jobs = [[*space.fixed, *overrides] for overrides in varied]
        planned = waves.plan(jobs)
        skipped = {} if master.name else _finished_plans(planned.plans)  # a finished job still has to name its model
        outcomes += map(job_outcome, waves.run(jobs, planned, len(outcomes), skipped))
        plans = _finished_plans(planned.plans)
        for number, trial in enumerate(trials):
            indices = range(number * len(space.seeds), (number + 1) * len(space.seeds))
            overrides = space.overrides_of(trial)
            if any(index not in plans for index in indices):
                study.tell(trial, state=optuna.trial.TrialState.FAIL)
                log.warning("Trial %d of %d failed: %s", trial.number + 1, n_trials, " ".join(overrides))
                continue
            objective = metric or f"validation/{plans[indices[0]].fit.recipe.paper.task.main_metric}"
            value = fmean(_validation_score(plans[index], objective) for index in indices)
            study.tell(trial, value)
            log.info(
                "Trial %d of %d: %s %.2f with %s", trial.number + 1, n_trials, objective, value, " ".join(overrides)
            )
            for index in indices:
                step = plans[index].evaluations["validation"]
                sweep_log.note([-1, sign * value, trial.number], varied[index], step.name)
            if best is None or sign * value < sign * best.value:
                best = Best(overrides, objective, value)
                sweep_log.note_best(best)
    if best is None:
        first_error = next((outcome for outcome in outcomes if isinstance(outcome, Exception)), "")
        raise UserError(f"Every trial failed. {first_error}".strip())
