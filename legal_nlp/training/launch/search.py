"""`hydra/sweeper=optuna`: a search on Optuna's ask and tell.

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
from legal_nlp.training.launch.hydra_internals import outcome
from legal_nlp.training.launch.sweep import WaveLauncher, finished
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.store import Store
from legal_nlp.training.steps.sweeps import Best, SweepLog

log = logging.getLogger(__name__)
_OPTIONS = ("n_trials", "n_jobs", "metric", "direction", "sampler")


def _distribution(override: Override) -> BaseDistribution:
    value = override.value()
    if isinstance(value, IntervalSweep):
        kind: Any = (
            IntDistribution if isinstance(value.start, int) and isinstance(value.end, int) else FloatDistribution
        )
        return kind(value.start, value.end, log="log" in value.tags)
    if isinstance(value, RangeSweep) and (steps := list(value.range())) and all(isinstance(s, int) for s in steps):
        return IntDistribution(min(steps), max(steps), step=abs(int(value.step)))
    return CategoricalDistribution(list(override.sweep_string_iterator()))


@dataclass
class _Space:
    fixed: list[str] = field(default_factory=list)
    seeds: list[list[str]] = field(default_factory=lambda: [[]])  # a trial's score is the mean over them
    ranges: dict[str, BaseDistribution] = field(default_factory=dict)

    def chosen(self, trial: optuna.Trial) -> list[str]:
        """As overrides. Three digits are enough to search by, and short enough to type."""
        values = dict(trial.params)
        for key, span in self.ranges.items():
            if isinstance(span, FloatDistribution):
                digits = 3 if span.log or span.high - span.low > 0.1 * max(abs(span.low), abs(span.high)) else 8
                values[key] = min(max(float(f"{values[key]:.{digits}g}"), span.low), span.high)
        return [f"{key}={values[key]}" for key in self.ranges]


def _space(arguments: Sequence[str]) -> _Space:
    space = _Space()
    for key, override in {each.get_key_element(): each for each in parse_overrides(arguments)}.items():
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


def _metric(plan: Plan, given: str | None) -> str:
    return given or f"validation/{plan.fit.recipe.paper.task.main_metric}"


def _score(plan: Plan, metric: str) -> float:
    figures = Store(plan.fit.recipe.runtime.runs).scores(plan.evaluations["validation"]).flat("validation")
    if metric not in figures:
        raise unknown("figure", metric, figures)
    return figures[metric]


def search(waves: WaveLauncher, arguments: Sequence[str], options: Mapping[str, Any]) -> None:
    """A trial that fails is passed over. The best is noted with the sweep's runs, for the command to print."""
    for name in options.keys() - set(_OPTIONS):
        raise unknown("hydra.sweeper key", name, _OPTIONS)
    count, together = (typed(f"hydra.sweeper.{key}", options[key], Count) for key in ("n_trials", "n_jobs"))
    direction = typed("hydra.sweeper.direction", options["direction"], Literal["maximize", "minimize"])
    if (given := options["metric"]) and not str(given).startswith("validation/"):
        raise UserError(f"hydra.sweeper.metric={given}: a search is judged on validation. Give validation/METRIC.")
    space, master, sign = _space(arguments), waves.master, -1 if direction == "maximize" else 1
    Path(master.hydra.sweep.dir).mkdir(parents=True, exist_ok=True)
    OmegaConf.save(master, Path(master.hydra.sweep.dir, "multirun.yaml"))  # as every sweeper does
    notes = SweepLog.of(Path(master.paths.runs).expanduser(), master.sweep)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction=direction, sampler=options["sampler"])
    best: Best | None = None
    errors: list[Any] = []
    launched = 0
    for start in range(0, count, together):
        trials = [study.ask(space.ranges) for _ in range(min(together, count - start))]
        varied = [[*space.chosen(trial), *seed] for trial in trials for seed in space.seeds]
        settled = waves.plan(jobs := [[*space.fixed, *own] for own in varied])
        skipped = {i for i, plan in settled.plans.items() if all(map(finished, plan.steps)) and not master.name}
        returned = waves.run(jobs, settled, launched, skipped)
        launched += len(returned)
        errors += [each for each in map(outcome, returned) if isinstance(each, Exception)]
        done = {index: plan for index, plan in settled.plans.items() if all(map(finished, plan.steps))}
        for number, trial in enumerate(trials):
            own, chosen = range(number * len(space.seeds), (number + 1) * len(space.seeds)), space.chosen(trial)
            if not done.keys() >= set(own):
                study.tell(trial, state=optuna.trial.TrialState.FAIL)
                log.warning("Trial %d of %d failed: %s", trial.number + 1, count, " ".join(chosen))
                continue
            metric = _metric(done[own[0]], given)
            study.tell(trial, value := fmean(_score(done[index], metric) for index in own))
            log.info("Trial %d of %d: %s %.2f with %s", trial.number + 1, count, metric, value, " ".join(chosen))
            for index in own:
                notes.note([-1, sign * value, trial.number], varied[index], done[index].evaluations["validation"].name)
            if best is None or sign * value < sign * best.value:
                notes.note_best(best := Best(chosen, metric, value))
    if best is None:
        raise UserError(f"Every trial failed. {errors[0] if errors else ''}".strip())
