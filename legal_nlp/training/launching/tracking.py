"""A job's logger. wandb is offline unless asked, and then with nothing that opens a connection."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from legal_nlp.errors import UserError
from legal_nlp.training.recipe import Recipe, Runtime

if TYPE_CHECKING:
    from pytorch_lightning.loggers import Logger

# wandb's service reads these as it starts. Its system monitor would ask a cloud metadata address.
_OFFLINE = {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB__DISABLE_STATS": "true",
    "WANDB__DISABLE_META": "true",
    "WANDB__DISABLE_MACHINE_INFO": "true",
    "WANDB__STATS_COREWEAVE_METADATA_BASE_URL": "http://127.0.0.1:9",
}


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


def quiet(mode: str) -> AbstractContextManager[None]:
    """wandb is imported and used within this."""
    return _environment(_OFFLINE if mode == "offline" else {"WANDB_ERROR_REPORTING": "false"})


@dataclass(frozen=True)
class Wandb:
    mode: Literal["offline", "online"] = "offline"
    project: str = "legal-nlp"
    entity: str | None = None

    @contextmanager
    def _started(self, config: dict[str, Any], folder: Path, **labels: Any) -> Iterator[Any]:
        folder.mkdir(parents=True, exist_ok=True)
        with quiet(self.mode):
            import wandb

            try:
                run = wandb.init(
                    mode=self.mode,
                    project=self.project,
                    entity=self.entity,
                    dir=folder,
                    tags=[tag[:64] for tag in (config["profile_name"], config["table"]) if tag],
                    config=config,
                    settings=wandb.Settings(console="off", silent=self.mode == "offline"),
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

    @contextmanager
    def run(self, config: dict[str, Any], name: str, folder: Path) -> Iterator["Logger"]:
        from pytorch_lightning.loggers import WandbLogger

        table, row = config["table"], config["row"]
        group = f"{table}/{row}" if table else config["paper"]
        with self._started(config, folder, name=f"{row}, seed {config['seed']}" if row else name, group=group) as run:
            yield WandbLogger(experiment=run)

    def log_sheets(self, table: str, profile: str, sheets: Mapping[str, list[list[Any]]], folder: Path) -> None:
        """A run of its own for a finished table. Each sheet's first row is its header."""
        config = {"table": table, "profile_name": profile}
        with self._started(config, folder, name=table, group=table, job_type="table") as run:
            import wandb

            run.log({key: wandb.Table(columns=header, data=rows) for key, (header, *rows) in sheets.items()})


def wandb_of(runtime: Runtime) -> Wandb | None:
    node = runtime.logger
    return node.build() if node and node.outline.descends_from(f"{__name__}.Wandb") else None


@contextmanager
def tracked(recipe: Recipe, name: str, **labels: str) -> Iterator["Logger | None"]:
    """The recipe's logger, for the step `name`. Any of Lightning's will do: one whose `name` is null gets that."""
    config, node = recipe.config | labels, recipe.runtime.logger
    if wandb := wandb_of(recipe.runtime):
        with wandb.run(config, name, recipe.runtime.runs) as logger:
            yield logger
    elif node:
        logger = node.build(**{"name": name} if node.arguments.get("name", "") is None else {})
        logger.log_hyperparams(config)
        status = "failed"
        try:
            yield logger
            status = "success"
        finally:
            logger.finalize(status)
    else:
        yield None
