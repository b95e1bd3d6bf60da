"""The graph of steps, and its division into waves of jobs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from legal_nlp.data.task import Split
from legal_nlp.training.recipe import ObjectConfig, Precision, Recipe

Prepare = Callable[[Recipe, Path, int], None]  # its arguments are the recipe, the step's folder and the thread count


@dataclass(frozen=True)
class Step:
    """One unit of cached work, such as a fit or the scoring of a split."""

    name: str  # of its folder: the paper, the kind and a hash of `identity`
    identity: dict[str, Any]  # all that decides its result
    recipe: Recipe = field(compare=False, repr=False)
    precision: Precision = field(compare=False)
    inputs: dict[str, "Step"] = field(default_factory=dict, compare=False)  # the steps whose files it reads, by role
    code: tuple[ObjectConfig, ...] = field(default=(), compare=False, repr=False)  # the classes that it runs
    maker: ObjectConfig | None = field(default=None, compare=False)  # what generates the data of a data step
    prepare: Prepare | None = field(default=None, compare=False, repr=False)  # the work of a preparation step
    stands_for: str | None = field(default=None, compare=False)  # the planned name, if an older step is used instead
    waived: dict[str, str | None] = field(default_factory=dict, compare=False)  # its changed reads, under `keep_runs`

    @property
    def kind(self) -> str:
        """One of preparation, fit, data, ensemble, calibration, validation and test."""
        return self.identity["kind"]

    @property
    def trains(self) -> bool:
        """Whether it runs a Trainer. The fit of a heuristic baseline does not."""
        return self.kind == "fit" and self.recipe.is_trained

    @property
    def processes(self) -> int:
        return self.identity.get("processes", 1)

    @property
    def targets(self) -> list[str]:
        """The dotted paths of the classes that it runs, and of the paper's descriptor if that is a user's."""
        paper = [self.recipe.paper_key] if "." in self.recipe.paper_key else []
        return [*paper, *(target for config in self.code for target in config.targets)]

    @property
    def steps(self) -> list["Step"]:
        """This step and all that it depends on, upstream first."""
        return _unique([*(earlier for step in self.inputs.values() for earlier in step.steps), self])


def _unique(steps: Iterable[Step]) -> list[Step]:
    return list({step.name: step for step in steps}.values())


@dataclass(frozen=True)
class Plan:
    """The steps of one config."""

    fit: Step
    evaluations: dict[Split, Step]
    upstream: dict[str, Step] = field(default_factory=dict)  # by config key, each after its inputs

    @property
    def members(self) -> list[Step]:
        """The fits of an ensemble. They run as upstream steps, but no other seed shares them."""
        return list(self.fit.inputs.values()) if self.fit.kind == "ensemble" else []

    @property
    def own(self) -> list[Step]:
        """The fit and the steps after it."""
        between = [step for evaluation in self.evaluations.values() for step in evaluation.inputs.values()]
        return _unique([self.fit, *between, *self.evaluations.values()])

    @property
    def steps(self) -> list[Step]:
        """Every step, upstream first."""
        return _unique([*self.upstream.values(), *self.own])


@dataclass(frozen=True)
class ScheduledJob:
    """A job for the launcher: a config, or just one of its upstream steps."""

    index: int  # of the config
    only_step: str | None
    steps: list[Step]
    waits_for: list[Step]  # the steps that earlier waves run for it


def _jobs(plans: dict[int, Plan]) -> Iterator[ScheduledJob]:
    """Yield a job for each config and each of its upstream steps, so that independent ones run side by side."""
    seen: set[str] = set()
    for index, plan in plans.items():
        upstream = [(step.name, step.steps) for step in plan.upstream.values()]
        for only_step, steps in [*upstream, (None, plan.steps)]:
            yield ScheduledJob(index, only_step, steps, [step for step in steps if step.name in seen])
            seen |= {step.name for step in steps}


def schedule(plans: dict[int, Plan], finished: Callable[[Step], bool]) -> list[list[ScheduledJob]]:
    """Group the jobs that have work to do into waves, so that no job waits for another in its wave.

    A pending step belongs to the first job that has it. A job runs after every job whose steps it shares.
    """
    wave_of: dict[str, int] = {}
    waves: list[list[ScheduledJob]] = []
    for job in _jobs(plans):
        pending = [step.name for step in job.steps if not finished(step)]
        if own := [name for name in pending if name not in wave_of]:
            wave = 1 + max((wave_of[name] for name in pending if name in wave_of), default=-1)
            wave_of |= dict.fromkeys(own, wave)
            if wave == len(waves):
                waves.append([])
            waves[wave].append(job)
    return waves
