"""Open a job's logger. wandb is offline unless the user asks otherwise, and offline it opens no connection."""

import os
import secrets
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from legal_nlp.bounds import typed
from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UserError
from legal_nlp.files import PROJECT, json_sha256, write_json
from legal_nlp.source.versions import commit_of
from legal_nlp.training.recipe import Runtime
from legal_nlp.training.steps.graph import Plan, Step
from legal_nlp.training.steps.store import STORED_FILE, Store

if TYPE_CHECKING:
    from pytorch_lightning.loggers import Logger

Mode = Literal["offline", "online", "disabled"]
_WANDB = f"{__name__}.Wandb"
# wandb's service reads these as it starts. Its system monitor would ask a cloud metadata address.
_OFFLINE = {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_DISABLE_WEAVE": "true",  # its tracing of an LLM's requests, which it would also advertise
    "WANDB__DISABLE_STATS": "true",
    "WANDB__DISABLE_META": "true",
    "WANDB__DISABLE_MACHINE_INFO": "true",
    "WANDB__STATS_COREWEAVE_METADATA_BASE_URL": "http://127.0.0.1:9",
}
# A wandb agent, or the user, sets these for the one run that has the job's scores.
_OF_THE_MAIN_RUN = dict.fromkeys(["WANDB_SWEEP_ID", "WANDB_SWEEP_PARAM_PATH", "WANDB_RUN_ID", "WANDB_NAME"])
_STEP = "trainer/global_step"


@contextmanager
def _environment(variables: Mapping[str, str | None]) -> Iterator[None]:
    """Set environment variables for the length of the block. None unsets one."""
    before = {name: os.environ.pop(name) for name in variables if name in os.environ}
    os.environ.update({name: value for name, value in variables.items() if value is not None})
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


def wandb_environment(mode: str, runs: Path) -> AbstractContextManager[None]:
    """Return the context in which to import and use wandb, so that it reports nothing and writes only under `runs`."""
    # By default it stages logged tables, which quote the data, and keeps its own logs in the user's home.
    folders = {"WANDB_DIR": "", "WANDB_DATA_DIR": "wandb/data", "WANDB_CACHE_DIR": "wandb/cache"}
    variables = {name: os.environ.get(name) or str(runs.resolve() / folder) for name, folder in folders.items()}
    return _environment({**variables, "WANDB_ERROR_REPORTING": "false", **(_OFFLINE if mode == "offline" else {})})


@contextmanager
def _temporary_files_in(folder: Path) -> Iterator[None]:
    """Have wandb write a logged table's temporary copies in `folder`, and not in the system's temporary folder."""
    from wandb.sdk.data_types._private import MEDIA_TMP  # made at import, so no setting moves it

    folder.mkdir(parents=True, exist_ok=True)
    before = tempfile.tempdir, MEDIA_TMP.name
    tempfile.tempdir = MEDIA_TMP.name = str(folder.resolve())
    try:
        yield
    finally:
        tempfile.tempdir, MEDIA_TMP.name = before


def _under_agent() -> bool:
    return bool(os.environ.get("WANDB_SWEEP_ID"))


class _RunRecord(Struct):
    """The record of a wandb run that has been started."""

    id: str
    finished: bool = False


def _curves(fit: Step, store: Store) -> list[dict[str, float]]:
    """Return the points that a finished fit would have logged, from its metrics.json."""
    history = store.read(fit, "metrics.json")
    losses, validations = history.get("losses", []), history.get("validations", [])
    batches_per_step = len(losses) / max(validations[-1]["step"], 1) if validations else 1
    interval = fit.recipe.trainer.arguments.get("log_every_n_steps") or 50
    points = []
    for step in range(interval, round(len(losses) / batches_per_step) + 1, interval) if losses else ():
        batch = min(round(step * batches_per_step), len(losses))
        points.append({_STEP: step - 1, "train/loss": losses[batch - 1]})
    points += [{_STEP: v["step"] - 1, **{k: v[k] for k in v if k.startswith("validation/")}} for v in validations]
    return sorted(points, key=lambda point: point[_STEP])


@dataclass(frozen=True)
class Wandb:
    """The config of `logger=wandb`, which starts a wandb run for each job and for each upstream step."""

    mode: Mode | None = None
    project: str = "legal-nlp"
    entity: str | None = None
    tags: Sequence[str] = ()

    @cached_property
    def chosen_mode(self) -> Mode:
        given = self.mode or os.environ.get("WANDB_MODE", "").lower() or ("online" if _under_agent() else "offline")
        return typed("WANDB_MODE", {"dryrun": "offline", "run": "online"}.get(given, given), Mode)

    def _record(self, runs: Path, *names: Any) -> Path:
        """Return the file that remembers the wandb run for those names."""
        key = json_sha256([self.chosen_mode, self.project, self.entity, *names])
        return runs / "wandb" / "ids" / f"{key[:16]}.json"

    @contextmanager
    def _started(self, config: dict[str, Any], folder: Path, **labels: Any) -> Iterator[Any]:
        folder.mkdir(parents=True, exist_ok=True)
        tags = [config["profile_name"], config["table"], *self.tags, *os.environ.get("WANDB_TAGS", "").split(",")]
        mode = self.chosen_mode
        with wandb_environment(mode, folder):
            import wandb

            try:
                run = wandb.init(
                    mode=mode,
                    project=self.project,
                    entity=self.entity,
                    dir=folder,
                    tags=list(dict.fromkeys(tag.strip()[:64] for tag in tags if tag and tag.strip())),
                    config=config | {"commit": commit_of(PROJECT), "working_commit": commit_of(Path())},
                    settings=wandb.Settings(console="off", silent=mode == "offline"),
                    **labels,
                )
            except wandb.errors.Error as error:
                raise UserError(f"wandb did not start: {error}\nRun `wandb login`, or stay offline.") from error
            exit_code = 1
            try:
                yield run
                exit_code = 0
            finally:
                run.finish(exit_code=exit_code)
                wandb.teardown()  # the next job may ask for another mode

    def _record_of(self, plan: Plan, key: str | None) -> Path:
        recipe, step = plan.fit.recipe, plan.upstream[key] if key else plan.evaluations["validation"]
        row = recipe.labels.row if recipe.labels.table and not key else None
        return self._record(recipe.runtime.runs, recipe.labels.table, row, step.name)

    def has_logged(self, plan: Plan) -> bool:
        record = self._record_of(plan, None)
        return record.exists() and read_json(record, _RunRecord, STORED_FILE).finished

    @contextmanager
    def run(self, plan: Plan, key: str | None) -> Iterator[Any]:
        """Open the run of the upstream step `key`, or else of the job's own steps. An interrupted run is resumed."""
        first, record = plan.upstream[key] if key else plan.fit, self._record_of(plan, key)
        recipe, store = first.recipe, Store(first.recipe.runtime.runs)
        earlier = read_json(record, _RunRecord, STORED_FILE) if record.exists() else None
        has_progress = store.finished(first) or store.can_resume(first)
        resumed = earlier if earlier and not earlier.finished and has_progress else None
        row = key or recipe.labels.row or recipe.model.target.rpartition(".")[2]
        given_name = None if key else recipe.labels.name
        config = recipe.config | {"row": row} | ({} if key else {"step": plan.evaluations["validation"].name})
        with _environment(_OF_THE_MAIN_RUN if key else {}):
            labels = {
                "id": os.environ.get("WANDB_RUN_ID") or (resumed.id if resumed else secrets.token_hex(6)),
                "name": os.environ.get("WANDB_NAME") or given_name or f"{row}, seed {recipe.seed}",
                "group": os.environ.get("WANDB_RUN_GROUP") or f"{recipe.labels.table or recipe.paper.name}/{row}"[:128],
                "resume": "allow" if resumed else None,
            }
            with self._started(config, store.root, **labels) as run:
                write_json(record, _RunRecord(run.id))
                run.define_metric("*", step_metric=_STEP)
                fit = first if key else (plan.members or [first])[0]
                if store.finished(fit) and not (resumed and resumed.id == run.id):
                    for point in _curves(fit, store):
                        run.log(point)
                yield run
        write_json(record, _RunRecord(run.id, finished=True))

    def log_sheets(
        self, table: str, profile: str, content: Any, sheets: Callable[[], Mapping[str, list[list[Any]]]], folder: Path
    ) -> None:
        """Log a finished table as a run, unless that `content` has one. Each sheet's first row is its header."""
        if (record := self._record(folder, table, profile, content)).exists():
            return
        config, labels = {"table": table, "profile_name": profile}, {"name": table, "group": table, "job_type": "table"}
        with _environment(_OF_THE_MAIN_RUN), self._started(config, folder, **labels) as run:
            import wandb

            tables = {key: wandb.Table(columns=header, data=rows) for key, (header, *rows) in sheets().items()}
            with _temporary_files_in(folder / "wandb" / "tmp"):
                run.log(tables)
        write_json(record, _RunRecord(run.id, finished=True))


def wandb_of(runtime: Runtime) -> Wandb | None:
    """Return the config's wandb logger, or None if it has another or wandb is disabled."""
    node = runtime.logger
    wandb = node.build() if node and node.class_info.descends_from(_WANDB) else None
    return wandb if wandb and wandb.chosen_mode != "disabled" else None


def log_finished(plan: Plan) -> None:
    """Log a job whose steps were all reused, with the curves of its fit, unless it has a wandb run already."""
    wandb = wandb_of(plan.fit.recipe.runtime)
    if wandb and (_under_agent() or not wandb.has_logged(plan)):
        with wandb.run(plan, None) as run:
            run.log(Store(plan.fit.recipe.runtime.runs).metrics(plan))


@contextmanager
def tracked(plan: Plan, key: str | None) -> Iterator["Logger | None"]:
    """Open the logger of the upstream step `key`, or else of the job's own steps.

    It may be any of Lightning's loggers. One whose `name` is null gets the step's name.
    """
    first = plan.upstream[key] if key else plan.fit
    node = first.recipe.runtime.logger
    if wandb := wandb_of(first.recipe.runtime):
        from pytorch_lightning.loggers import WandbLogger

        with wandb.run(plan, key) as run:
            yield WandbLogger(experiment=run, save_dir=Store(first.recipe.runtime.runs).folder(first))
    elif node and not node.class_info.descends_from(_WANDB):
        logger = node.build(**{"name": first.name} if node.arguments.get("name", "") is None else {})
        logger.log_hyperparams(first.recipe.config)
        status = "failed"
        try:
            yield logger
            status = "success"
        finally:
            logger.finalize(status)
    else:
        yield None
