"""From a resolved config to a `Recipe`. A wrong key or value is refused here or in planning, before any training."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from legal_nlp.bounds import Count, Natural, Seed, typed
from legal_nlp.errors import UserError, unknown
from legal_nlp.format1 import with_current_paths
from legal_nlp.papers import find_paper
from legal_nlp.papers.abilities import Calibrates, JoinsEnsembles
from legal_nlp.source.signatures import is_node
from legal_nlp.training.config import compose, resolve
from legal_nlp.training.launch.machine import count_gpus
from legal_nlp.training.optimizing import optimization_of
from legal_nlp.training.preparation import shared_preparation
from legal_nlp.training.recipe import TRAINED, Accelerator, Devices, Labels, ObjectConfig, Precision, Recipe, Runtime
from legal_nlp.training.steps.names import published_model
from legal_nlp.training.upstream import Augmentation, FirstStage, Pretraining, StartFrom, StartFromPublished, Upstream

_PREDICTOR = "legal_nlp.papers.predictor.Predictor"
_REQUIRED = ("seed", "model", "datamodule", "optimizer")  # of an upstream fit
_OPTIONAL = ("data", "encoder", "schedule", "trainer", "callbacks")
# An upstream fit does not inherit these, so that rows which differ in them share it.
_CLEARED: dict[str, Any] = {group: {} for group in ("callbacks", "pretraining", "augmentation", "first_stage", "noise")}
_CLEARED |= {"test": False, "calibrate": False, "start_from": None, "ensemble": 1, "schedule": {}}
_CLEARED |= {"share_preparation": False}
_SET_ELSEWHERE = {
    "precision": "Give precision=fp32, bf16 or fp16.",
    "logger": "Give logger=csv, tensorboard, wandb or none.",
    "callbacks": "Give callbacks=NAME, or +callbacks.NAME._target_=CLASS.",
}
_STRATEGIES = ("auto", "ddp", "ddp_find_unused_parameters_true")


def _node(key: str, value: Any) -> ObjectConfig:
    if not (is_node(value) and value["_target_"]):
        raise UserError(f"{key} names no class. Give it a `_target_`, as in +{key}._target_=MODULE.CLASS.")
    return ObjectConfig.of(key, value)


def _optimization(config: dict[str, Any], prefix: str) -> ObjectConfig:
    schedule, trainer = config.get("schedule"), config["trainer"]
    return optimization_of(
        _node(f"{prefix}optimizer", config.get("optimizer")),
        None if schedule in (None, {}, {"_target_": None}) else _node(f"{prefix}schedule", schedule),
        endless=trainer.get("max_epochs") == -1 and trainer.get("max_steps", -1) == -1,
    )


def _devices(trainer: dict[str, Any]) -> Devices:
    written = trainer.get("accelerator", "auto")
    accelerator = typed("trainer.accelerator", "gpu" if written == "cuda" else written, Accelerator)
    if (given := trainer.get("devices", 1)) in ("auto", -1):
        given = count_gpus(accelerator) or 1
    given = typed("trainer.devices", given, Count | list[Natural])
    numbers = tuple(given if isinstance(given, list) else range(given))
    if len(set(numbers)) < max(len(numbers), 1):
        raise UserError("Give trainer.devices a count, or distinct GPUs' numbers: trainer.devices=[0,2].")
    return Devices(accelerator, numbers, typed("trainer.num_nodes", trainer.get("num_nodes", 1), Count))


def _trainer(key: str, value: Any, has_weights: bool) -> ObjectConfig:
    trainer = _node(key, value)
    for name in trainer.arguments.keys() & _SET_ELSEWHERE:
        raise UserError(f"{key}.{name} has a key of its own. {_SET_ELSEWHERE[name]}")
    if trainer.arguments.get("strategy", "auto") not in _STRATEGIES:
        raise UserError(
            f"{key}.strategy must be auto or ddp, and trainer.devices decides between them. "
            "For another, give `legal_nlp.build`'s model to a Trainer of your own."
        )
    if (epochs := trainer.arguments.get("max_epochs")) not in (-1, None):
        typed(f"{key}.max_epochs", epochs, Natural if has_weights else Count)
    return trainer.without("accelerator", "devices", "num_nodes", "strategy")


def runtime_of(config: dict[str, Any]) -> Runtime:
    def value(key: str, annotation: Any) -> Any:
        return typed(key, config[key], annotation)

    return Runtime(
        runs=Path(str(config["paths"]["runs"])).expanduser(),
        data=Path(str(config["paths"]["data"])).expanduser(),
        precision=value("precision", Precision | Literal["auto"]),
        auto_precision=value("auto_precision", Precision | None),
        threads=value("threads", Count | None),
        evaluation_tokens=value("evaluation_tokens", Count),
        checkpoint_seconds=value("checkpoint_seconds", float),
        force=value("force", bool),
        keep_runs=value("keep_runs", bool),
        only_step=value("only_step", str | None),
        logger=_node("logger", config["logger"]) if config["logger"] else None,
    )


def _upstream_fit(config: dict[str, Any], key: str, node: Any, **datamodule: int) -> Recipe:
    """The job's config, with the groups that `node` gives in place of its own. `trainer` is merged instead."""
    if not isinstance(node, dict) or not node.keys() >= set(_REQUIRED):
        raise UserError(f"{key} must describe a fit, with the keys {', '.join(_REQUIRED)}.")
    for name in node.keys() - {*_REQUIRED, *_OPTIONAL}:
        raise unknown(f"{key} key", name, _REQUIRED + _OPTIONAL)
    merged = {"trainer": config["trainer"] | node.get("trainer", {}), "datamodule": node["datamodule"] | datamodule}
    return _recipe(config | _CLEARED | node | merged, f"{key}.")


def _upstream(config: dict[str, Any]) -> Iterator[Upstream]:
    if node := config["augmentation"]:
        steps = {name: _node(f"augmentation.steps.{name}", step) for name, step in node.get("steps", {}).items()}
        mixing = _node("augmentation", node).without("steps")
        mixing.class_info.check(mixing.key, mixing.arguments)
        run = {name: steps[name] for name in mixing.build().runs()}
        fits = {name: _upstream_fit(config, f"{step.key}.fit", step.arguments.get("fit")) for name, step in run.items()}
        yield Augmentation(mixing, {name: step.without("fit") for name, step in run.items()}, fits)
    if node := config["pretraining"]:
        yield Pretraining(_upstream_fit(config, "pretraining", node))
    if node := config["first_stage"]:
        for name in node.keys() - {"folds", "fit"}:
            raise unknown("first_stage key", name, ("folds", "fit"))
        count, fit = typed("first_stage.folds", node.get("folds"), Count), node.get("fit")
        yield FirstStage([_upstream_fit(config, "first_stage.fit", fit, fold=i, folds=count) for i in range(count)])
    if config["start_from"]:
        given, runs = typed("start_from", config["start_from"], str), runtime_of(config).runs
        yield StartFromPublished(name) if (name := published_model(given, runs)) else StartFrom(given, runs)


def _check(recipe: Recipe) -> None:
    model, name = recipe.model.class_info, recipe.model.target.rpartition(".")[2]
    if not model.descends_from(_PREDICTOR):
        raise UserError(
            f"{recipe.model.target} cannot be scored. Derive it from a paper's model, "
            f"or from {TRAINED}: docs/tutorial.md shows both."
        )
    # A user's class belongs to the paper of the class that it derives from.
    for node in filter(None, [recipe.model, recipe.data, recipe.datamodule, recipe.noise]):
        owners = (re.match(r"legal_nlp\.papers\.(\w+)\.\w+\.", path) for path in node.class_info.lineage)
        if (owner := next(filter(None, owners), None)) and find_paper(owner[1]).task.name != recipe.paper.task.name:
            raise UserError(f"This {node.key} is for the paper {owner[1]}, not {recipe.paper.name}. Choose another.")
    if recipe.calibrate and not model.implements(Calibrates):
        raise UserError(f"{name} gives no confidence. Leave out calibrate=true.")
    if recipe.ensemble > 1 and not model.implements(JoinsEnsembles):
        raise UserError(f"{name} makes no ensembles. Leave out ensemble={recipe.ensemble}.")
    for node in filter(
        None, [recipe.model, recipe.datamodule, recipe.optimizer, recipe.trainer, recipe.runtime.logger]
    ):
        node.class_info.check(node.key, node.arguments)


def _recipe(config: dict[str, Any], prefix: str = "") -> Recipe:
    def node(key: str) -> ObjectConfig:
        return _node(prefix + key, config.get(key))

    model, paper = node("model"), typed("paper", config.get("paper"), str)
    recipe = Recipe(
        paper=find_paper(paper),
        paper_key=paper,
        seed=typed(f"{prefix}seed", config["seed"], Seed),
        data=node("data"),
        model=model,
        encoder=node("encoder") if model.takes("encoder") and not config["start_from"] else None,
        datamodule=node("datamodule") if model.class_info.descends_from(TRAINED) else None,
        optimizer=_optimization(config, prefix),
        trainer=_trainer(f"{prefix}trainer", config["trainer"], has_weights=bool(config["start_from"])),
        devices=_devices(config["trainer"]),
        callbacks=tuple(_node(f"{prefix}callbacks.{k}", each) for k, each in config["callbacks"].items() if each),
        upstream=(),
        ensemble=typed("ensemble", config["ensemble"], Count),
        calibrate=typed("calibrate", config["calibrate"], bool),
        noise=node("noise") if config["noise"] else None,
        test=typed("test", config["test"], bool),
        runtime=runtime_of(config),
        labels=Labels(
            config["profile_name"], typed("name", config["name"], str | None), config["table"], config["row"]
        ),
        config=config,
    )
    _check(recipe)  # first, so that a mistake which upstream fits inherit is reported under its own key
    upstream = list(_upstream(config))
    # Generated data is part of what would be prepared, and is small.
    if typed("share_preparation", config.get("share_preparation", False), bool) and not config["augmentation"]:
        upstream += shared_preparation(recipe, pretrained=bool(config["pretraining"]))
    return replace(recipe, upstream=tuple(upstream))


def parse(config: dict[str, Any]) -> Recipe:
    return _recipe(with_current_paths(config))


def recipe_of(overrides: Sequence[str] = ()) -> Recipe:
    return parse(resolve(compose(overrides)))
