"""A job: the steps that one config still owes. Each upstream step is a run of the logger, and the rest are one."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omegaconf import DictConfig

from legal_nlp.errors import UserError, exhaustion, unknown
from legal_nlp.training.config import resolve
from legal_nlp.training.launch.child import Assignment, run_child
from legal_nlp.training.launch.distributed import RankInfo, current_rank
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

log = logging.getLogger(__name__)
PATIENCE = 600  # seconds for which a further process waits on steps that nobody is making


@dataclass(frozen=True)
class Run:
    folder: Path  # the validation step's: config, metrics, predictions, provenance and model/
    scores: dict[str, float]  # by figure name: validation/f1, test/f1/span, ...
    monitor: str | None = None  # the figure by which one run is better than another

    @property
    def model(self) -> Path:
        return self.folder / "model"


@dataclass(frozen=True)
class _Job:
    plan: Plan
    store: Store
    rank_info: RankInfo
    logged: bool = True

    @classmethod
    def of(cls, steps: Plan, logged: bool = True) -> "_Job":
        return cls(steps, Store(steps.fit.recipe.runtime.runs), current_rank(steps.fit.recipe.devices), logged)

    def result(self) -> Run:
        metric = f"validation/{self.plan.fit.recipe.paper.task.main_metric}"
        return Run(self.store.folder(self.plan.evaluations["validation"]), self.store.metrics(self.plan), metric)

    def _wait_for(self, steps: Sequence[Step]) -> None:
        """On files, since a collective that waited out another process's long step would time out."""
        last_seen = time.monotonic()
        while owed := [step for step in steps if not self.store.finished(step)]:
            if any(is_locked(lock) for step in owed if (lock := self.store.locks / step.name).exists()):
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > PATIENCE:
                raise UserError(
                    f"The first process is not making {owed[0].name}. Check that it runs, on this runs folder."
                )
            time.sleep(0.5)

    def _lead(self, owed: list[Step], key: str | None) -> None:
        from legal_nlp.training.steps.execute import hardware_for, make  # a job that owes nothing does without torch

        first = self.plan.upstream[key] if key else self.plan.fit
        hardware_for(owed[0], self.rank_info)  # a missing GPU is refused before a run is opened
        with tracked(self.plan, key) if self.logged else nullcontext() as logger:
            for step in owed:
                make(step, self.store, logger, self.rank_info)
            if logger is not None and (not key or first.maker):
                logger.log_metrics(self.store.read(first, "metrics.json") if key else self.result().scores)

    def make(self, key: str | None, before: Sequence[Step] = ()) -> None:
        """The upstream step of that key, or else the job's own steps."""
        steps = [self.plan.upstream[key]] if key else self.plan.own
        if not (owed := [step for step in steps if not self.store.finished(step)]):
            return
        first = owed[0]
        if self.rank_info.rank:
            if first.processes == 1:
                return
            self._wait_for(before)
        if first.processes > 1 and current_rank(first.recipe.devices).started_by == "job":
            config = self.plan.fit.recipe.config | {"auto_precision": first.precision}
            threads = threads_for(first.recipe, sharing=len(first.recipe.devices.numbers))
            run_child(Assignment(config, first.name, self.logged), first.recipe.devices, threads)
        elif self.rank_info.rank:
            from legal_nlp.training.steps.execute import take_part

            take_part(first, self.store, self.rank_info)
        else:
            self._lead(owed, key)

    def make_upstream(self, wanted: Sequence[Step]) -> list[Step]:
        made: list[Step] = []
        for key, step in self.plan.upstream.items():
            if step in wanted and not self.store.finished(step):
                log.info("Upstream step: %s.", key)
                self.make(key, made)
                made.append(step)
        return made


def _only_step(steps: Plan) -> Step | None:
    name, upstream = steps.fit.recipe.runtime.only_step, {step.name: step for step in steps.upstream.values()}
    if name and name not in upstream:
        raise unknown("upstream step", name, upstream)
    return upstream[name] if name else None


def prepare_store(steps: Plan) -> bool:
    """Do what `force` and `keep_runs` ask for. Returns whether the steps have to be planned again."""
    runtime = steps.fit.recipe.runtime
    if runtime.force:
        Store(runtime.runs).forget([only] if (only := _only_step(steps)) else [*steps.members, *steps.own])
    else:
        Store(runtime.runs).declare_same(steps.steps)
    return runtime.force


def _train(config: dict[str, Any]) -> Run:
    recipe = parse(config)
    if recipe.runtime.force and (current_rank(recipe.devices).started_by != "job" or recipe.devices.nodes > 1):
        raise UserError("force=true is for a command that runs once. Here, delete the step's folder instead.")
    steps = plan(recipe)
    job = _Job.of(plan(recipe) if prepare_store(steps) else steps)
    steps, only = job.plan, _only_step(job.plan)
    if not all(map(job.store.finished, steps.steps)):
        from legal_nlp.training.launch.hardware import keep_freed_memory

        keep_freed_memory()
    made = job.make_upstream(only.steps if only else steps.steps)
    if only:
        return Run(job.store.folder(only), {})
    if all(map(job.store.finished, steps.own)) and not job.rank_info.rank:
        log.info("Reusing %s: nothing is owed.", steps.fit.name)
        log_finished(steps)
    job.make(None, made)
    if job.rank_info.rank:
        return Run(job.store.folder(steps.evaluations["validation"]), {})
    if recipe.labels.name:
        save_model_name(job.store.root, recipe.labels.name, recipe.labels.profile, steps.evaluations["validation"].name)
    return job.result()


@contextmanager
def _exhaustion_explained() -> Iterator[None]:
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
    with _exhaustion_explained(), ExitStack() as held:
        alone = trainer.get("devices") == trainer.get("num_nodes", 1) == 1
        if alone and (gpus := visible_gpus(trainer.get("accelerator", "auto"))) > 1:
            trainer["devices"] = [held.enter_context(claimed_gpu(gpus, Store(parse(config).runtime.runs).locks))]
        return _train(config)


def do_assignment(assignment: Assignment) -> None:
    """In a process of the child command."""
    from legal_nlp.training.launch.hardware import keep_freed_memory

    steps = plan(parse(assignment.config))
    keys = {step.name: key for key, step in [(None, steps.fit), *steps.upstream.items()]}
    if assignment.fit not in keys:
        raise UserError("The code or the data changed while this command ran. Run it again.")
    fit = steps.upstream[key] if (key := keys[assignment.fit]) else steps.fit
    keep_freed_memory()
    _Job(steps, Store(fit.recipe.runtime.runs), current_rank(fit.recipe.devices), assignment.logged).make(key)


def build(overrides: Sequence[str] = ()) -> "tuple[TrainedModule, PaperDataModule]":
    """The untrained LightningModule and the DataModule of a config, for a Trainer of your own.

    The upstream steps that it needs are first made or reused. Its `callbacks` come with the module.
    """
    import torch

    from legal_nlp.training.build import build_pair
    from legal_nlp.training.trainer import configured_callbacks

    recipe = recipe_of(overrides)
    if recipe.ensemble > 1:
        raise UserError("An ensemble is several fits. Build one for each seed, and leave out `ensemble`.")
    job = _Job(
        steps := plan(recipe), Store(recipe.runtime.runs), RankInfo(), logged=False
    )  # the host may have a wandb run
    with torch.random.fork_rng([]), _exhaustion_explained():
        job.store.declare_same(steps.upstream.values())
        job.make_upstream(steps.fit.steps)
        folders = {role: job.store.folder(step) for role, step in steps.fit.inputs.items()}
        model, datamodule = build_pair(recipe, folders, decoding=True)
    model.callbacks = configured_callbacks(recipe)
    return model, datamodule
