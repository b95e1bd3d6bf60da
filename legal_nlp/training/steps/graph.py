"""The graph of steps, and its division into waves of jobs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from legal_nlp.data.task import Split
from legal_nlp.training.recipe import ObjectConfig, Precision, Recipe

Prepare = Callable[[Recipe, Path, int], None]  # into a folder, on so many threads


@dataclass(frozen=True)
class Step:
    name: str  # its folder: the paper, the kind and a hash of `identity`
    identity: dict[str, Any]
    recipe: Recipe = field(compare=False, repr=False)  # what it runs with
    precision: Precision = field(compare=False)
    inputs: dict[str, "Step"] = field(default_factory=dict, compare=False)  # the steps whose files it reads, by role
    code: tuple[ObjectConfig, ...] = field(default=(), compare=False, repr=False)  # the classes that it runs
    maker: ObjectConfig | None = field(default=None, compare=False)  # of a step that makes data
    prepare: Prepare | None = field(default=None, compare=False, repr=False)  # the work of a preparation
    stands_for: str | None = field(default=None, compare=False)  # the name that edited code would have given it

    @property
    def kind(self) -> str:
        """preparation, fit, data, ensemble, calibration, validation or test"""
        return self.identity["kind"]

    @property
    def processes(self) -> int:
        return self.identity.get("processes", 1)

    @property
    def steps(self) -> list["Step"]:
        """It and all that it stands on, upstream first."""
        return _once_each([*(earlier for step in self.inputs.values() for earlier in step.steps), self])


def _once_each(steps: Iterable[Step]) -> list[Step]:
    return list({step.name: step for step in steps}.values())


@dataclass(frozen=True)
class Plan:
    """One config's steps."""

    fit: Step
    evaluations: dict[Split, Step]
    upstream: dict[str, Step] = field(default_factory=dict)  # by config key, each after its inputs

    @property
    def members(self) -> list[Step]:
        """An ensemble's fits. They run as upstream steps, but no other seed shares them."""
        return list(self.fit.inputs.values()) if self.fit.kind == "ensemble" else []

    @property
    def own(self) -> list[Step]:
        between = [step for evaluation in self.evaluations.values() for step in evaluation.inputs.values()]
        return _once_each([self.fit, *between, *self.evaluations.values()])

    @property
    def steps(self) -> list[Step]:
        """Upstream first."""
        return _once_each([*self.upstream.values(), *self.own])


class HasSteps(Protocol):
    @property
    def steps(self) -> list[Step]: ...


def waves(plans: Sequence[HasSteps], finished: Callable[[Step], bool]) -> list[list[int]]:
    """The indices of the plans that have work to do, grouped so that no job waits on another of its wave.

    An owed step belongs to the first plan that has it. A job runs after every job whose steps it shares.
    """
    made_in: dict[str, int] = {}
    grouped: list[list[int]] = []
    for index, job in enumerate(plans):
        owed = [step.name for step in job.steps if not finished(step)]
        own = [name for name in owed if name not in made_in]
        if own:
            wave = 1 + max((made_in[name] for name in owed if name in made_in), default=-1)
            made_in |= dict.fromkeys(own, wave)
            if wave == len(grouped):
                grouped.append([])
            grouped[wave].append(index)
    return grouped


@dataclass(frozen=True)
class ScheduledJob:
    """A job for the launcher: a config, or one of its upstream steps alone."""

    index: int  # of the config
    only_step: str | None
    steps: list[Step]
    waits_for: list[Step]  # the steps that earlier waves make for it

    @property
    def overrides(self) -> list[str]:
        return [f"only_step={self.only_step}"] if self.only_step else []


def schedule(plans: dict[int, Plan], finished: Callable[[Step], bool]) -> list[list[ScheduledJob]]:
    """Waves in which each upstream step is a job of its own, so that those which don't meet run side by side."""
    jobs: list[ScheduledJob] = []
    seen: set[str] = set()
    for index, plan in plans.items():
        for name, steps in [*((step.name, step.steps) for step in plan.upstream.values()), (None, plan.steps)]:
            jobs.append(ScheduledJob(index, name, steps, [step for step in steps if step.name in seen]))
            seen |= {step.name for step in steps}
    return [[jobs[index] for index in wave] for wave in waves(jobs, finished)]
