"""A job runs the pending steps of one config. Each upstream step is one run of the logger, and the rest are another.

As a script, this is the child command that runs one fit on several devices.
"""

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omegaconf import DictConfig

from legal_nlp.errors import UserError, exhaustion, unknown
from legal_nlp.training.config import resolve
from legal_nlp.training.launch.distributed import Assignment, RankInfo, child_main, current_rank, run_child
from legal_nlp.training.launch.machine import claimed_gpu, threads_for, visible_gpus
from legal_nlp.training.launch.tracking import log_finished, tracked
from legal_nlp.training.parsing import parse, recipe_of
from legal_nlp.training.steps.graph import Plan, Step
from legal_nlp.training.steps.names import save_model_name
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.steps.store import Store, is_locked

if TYPE_CHECKING:
    from legal_nlp.papers.datamodule import PaperDataModule
    from legal_nlp.papers.module import TrainedModule

_MODULE = "legal_nlp.training.job"  # `__name__` differs in the child command
log = logging.getLogger(_MODULE)
PATIENCE = 600  # seconds for which a rank above 0 waits on steps that nobody is running


@dataclass(frozen=True)
class Run:
    """The result of `train`."""

    folder: Path  # the validation step's: config, metrics, predictions, provenance and model/
    scores: dict[str, float]  # by metric name, such as validation/f1 and test/f1/span
    monitor: str | None = None  # the metric by which runs are compared

    @property
    def model(self) -> Path:
        return self.folder / "model"


@dataclass(frozen=True)
class _Job:
    plan: Plan
    rank_info: RankInfo
    logged: bool = True

    @property
    def store(self) -> Store:
        return Store(self.plan.fit.recipe.runtime.runs)

    def result(self) -> Run:
        metric = f"validation/{self.plan.fit.recipe.paper.task.main_metric}"
        return Run(self.store.folder(self.plan.evaluations["validation"]), self.store.metrics(self.plan), metric)

    def pending(self, steps: Sequence[Step]) -> list[Step]:
        return [step for step in steps if not self.store.finished(step)]

    def _wait_for(self, steps: Sequence[Step]) -> None:
        """Poll the store, since a collective operation would time out during another process's long step."""
        last_seen = time.monotonic()
        while pending := self.pending(steps):
            locks = (self.store.locks / step.name for step in pending)
            if any(lock.exists() and is_locked(lock) for lock in locks):
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > PATIENCE:
                raise UserError(
                    f"The first process is not making {pending[0].name}. Check that it runs, on this runs folder."
                )
            time.sleep(0.5)

    def _run_as_rank_zero(self, steps: list[Step], key: str | None) -> None:
        from legal_nlp.training.steps.execute import hardware_for, run_step  # this imports torch

        hardware_for(steps[0], self.rank_info)  # a missing GPU is refused before the logger opens a run
        with tracked(self.plan, key) if self.logged else nullcontext() as logger:
            for step in steps:
                run_step(step, self.store, logger, self.rank_info)
            if logger is not None and not key:
                logger.log_metrics(self.result().scores)
            elif logger is not None and steps[0].maker:
                logger.log_metrics(self.store.read(steps[0], "metrics.json"))

    def run(self, key: str | None, after: Sequence[Step] = ()) -> None:
        """Run the upstream step of that config key, or with no key the job's own steps.

        `after` are the steps that rank 0 runs first, and that the other ranks have to wait for.
        """
        pending = self.pending([self.plan.upstream[key]] if key else self.plan.own)
        if not pending:
            return
        first = pending[0]
        if self.rank_info.rank:
            if first.processes == 1:
                return
            self._wait_for(after)
        if first.processes > 1 and current_rank(first.recipe.devices).started_by == "job":
            config = self.plan.fit.recipe.config | {"auto_precision": first.precision}
            threads = threads_for(first.recipe, sharing=len(first.recipe.devices.numbers))
            assignment = Assignment(config, first.name, self.logged)
            run_child(_MODULE, assignment, first.recipe.devices, threads, self.store.cache)
        elif self.rank_info.rank:
            from legal_nlp.training.steps.execute import join_fit

            join_fit(first, self.store, self.rank_info)
        else:
            self._run_as_rank_zero(pending, key)

    def run_upstream(self, wanted: Sequence[Step]) -> list[Step]:
        """Run the pending upstream steps among `wanted`, and return them."""
        done: list[Step] = []
        for key, step in self.plan.upstream.items():
            if step in wanted and not self.store.finished(step):
                log.info("Upstream step: %s.", key)
                self.run(key, done)
                done.append(step)
        return done


def _only_step(job_plan: Plan) -> Step | None:
    """Return the upstream step that the config's `only_step` names, if it names one."""
    name, upstream = job_plan.fit.recipe.runtime.only_step, {step.name: step for step in job_plan.upstream.values()}
    if name and name not in upstream:
        raise unknown("upstream step", name, upstream)
    return upstream[name] if name else None


def prepare_store(job_plan: Plan) -> bool:
    """Do what `force` and `keep_runs` ask for. Return whether the steps have to be planned again."""
    runtime = job_plan.fit.recipe.runtime
    if runtime.force:
        only = _only_step(job_plan)
        Store(runtime.runs).forget([only] if only else [*job_plan.members, *job_plan.own])
    else:
        Store(runtime.runs).remember_substitutes(job_plan.steps)
    return runtime.force


def _keep_freed_memory() -> None:
    from legal_nlp.training.launch.hardware import keep_freed_memory  # this imports torch

    keep_freed_memory()


def _train(config: dict[str, Any]) -> Run:
    recipe = parse(config)
    rank_info = current_rank(recipe.devices)
    if recipe.runtime.force and (rank_info.started_by != "job" or recipe.devices.nodes > 1):
        raise UserError("force=true is for a command that runs once. Here, delete the step's folder instead.")
    job_plan = plan(recipe)
    if prepare_store(job_plan):
        job_plan = plan(recipe)
    job, only, validation = _Job(job_plan, rank_info), _only_step(job_plan), job_plan.evaluations["validation"]
    if job.pending(job_plan.steps):
        _keep_freed_memory()
    upstream = job.run_upstream(only.steps if only else job_plan.steps)
    if only:
        return Run(job.store.folder(only), {})
    if not job.pending(job_plan.own) and not rank_info.rank:
        log.info("Reusing %s: every step is finished.", job_plan.fit.name)
        log_finished(job_plan)
    job.run(None, upstream)
    if rank_info.rank:
        return Run(job.store.folder(validation), {})
    if recipe.labels.name:
        save_model_name(job.store.root, recipe.labels.name, recipe.labels.profile, validation.name)
    return job.result()


@contextmanager
def _explaining_exhaustion() -> Iterator[None]:
    """Turn a full disk or a lack of memory into a UserError."""
    try:
        yield
    except Exception as error:
        if explained := exhaustion(error):
            raise explained from error
        raise


def train(cfg: DictConfig) -> Run:
    """Fit and score one config, after its upstream steps. A finished step is reused, and an interrupted one resumes."""
    config = resolve(cfg)
    trainer = config["trainer"]
    with _explaining_exhaustion(), ExitStack() as claims:
        on_one_device = trainer.get("devices") == trainer.get("num_nodes", 1) == 1
        if on_one_device and (gpus := visible_gpus(trainer.get("accelerator", "auto"))) > 1:
            trainer["devices"] = [claims.enter_context(claimed_gpu(gpus, Store(parse(config).runtime.runs).locks))]
        return _train(config)


def _run_assignment(assignment: Assignment) -> None:
    """Run one process's share of a fit in the child command."""
    job_plan = plan(parse(assignment.config))
    for key, step in [(None, job_plan.fit), *job_plan.upstream.items()]:
        if step.name == assignment.fit:
            _keep_freed_memory()
            _Job(job_plan, current_rank(step.recipe.devices), assignment.logged).run(key)
            return
    raise UserError("The code or the data changed while this command ran. Run it again.")


def build(overrides: Sequence[str] = ()) -> "tuple[TrainedModule, PaperDataModule]":
    """Return the untrained LightningModule and the DataModule of a config, for a Trainer of your own.

    `overrides` are as for `legal-nlp train`. Upstream steps are first run or reused. The config's callbacks come with
    the module.
    """
    import torch

    from legal_nlp.training.build import build_pair
    from legal_nlp.training.callbacks.monitors import GradientCheck
    from legal_nlp.training.trainer import configured_callbacks

    recipe = recipe_of(overrides)
    if recipe.ensemble > 1:
        raise UserError("An ensemble is several fits. Build one for each seed, and leave out `ensemble`.")
    job = _Job(plan(recipe), RankInfo(), logged=False)  # the caller may have a wandb run of its own
    with torch.random.fork_rng([]), _explaining_exhaustion():
        job.store.remember_substitutes(job.plan.upstream.values())
        job.run_upstream(job.plan.fit.steps)
        model, datamodule = build_pair(recipe, job.store.input_folders(job.plan.fit), decoding=True)
    model.callbacks = [*configured_callbacks(recipe), GradientCheck()]
    return model, datamodule


if __name__ == "__main__":
    sys.exit(child_main(Path(sys.argv[1]), _run_assignment))
