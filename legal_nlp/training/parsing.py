"""Parse a resolved config into a `Recipe`. A wrong key or value is refused here or in planning, before any training."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from legal_nlp.bounds import Count, Natural, Seed, typed
from legal_nlp.errors import UserError, unknown
from legal_nlp.format1 import with_current_paths
from legal_nlp.nn.optimization import ADAMW, Optimization
from legal_nlp.papers import find_paper
from legal_nlp.papers.abilities import AsksServer, Calibrates, CoversSplits, JoinsEnsembles, KeepsFiles
from legal_nlp.source.signatures import is_node
from legal_nlp.systems.server import check_address
from legal_nlp.training.config import compose, resolve
from legal_nlp.training.launch.machine import count_gpus
from legal_nlp.training.recipe import (
    TRAINED,
    Accelerator,
    Devices,
    Labels,
    ObjectConfig,
    Precision,
    Recipe,
    Runtime,
    Upstream,
)
from legal_nlp.training.steps.names import published_model
from legal_nlp.training.upstream import (
    AugmentationSteps,
    FirstStage,
    Pretraining,
    StartFrom,
    StartFromPublished,
    Teacher,
    shared_preparation,
)

_PREDICTOR = "legal_nlp.papers.predictor.Predictor"
_SOURCES_WITH_LORA = ("legal_nlp.nn.sources.Pretrained", "legal_nlp.nn.sources.FromScratch")
# The keys of an upstream fit.
_REQUIRED = ("seed", "model", "datamodule", "optimizer")
_OPTIONAL = ("data", "encoder", "schedule", "trainer", "callbacks")
# An upstream fit gets these values and not the job's, so that rows which differ in them share it.
_NOT_INHERITED: dict[str, Any] = {
    **{
        group: {}
        for group in ("callbacks", "schedule", "pretraining", "teacher", "augmentation", "first_stage", "noise")
    },
    **dict.fromkeys(("test", "calibrate", "share_preparation"), False),
    "start_from": None,
    "ensemble": 1,
}
# The keys of `optimizer` that are arguments of our Optimization. Its other keys are those of the torch class.
_OPTIMIZATION_KEYS = ("lr", "head_lr_scale", "weight_decay", "warmup", "layer_decay")
_TRAINER_KEYS_SET_ELSEWHERE = {
    "precision": "Give precision=fp32, bf16 or fp16.",
    "logger": "Give logger=csv, tensorboard, wandb or none.",
    "callbacks": "Give callbacks=NAME, or +callbacks.NAME._target_=CLASS.",
}
_STRATEGIES = ("auto", "ddp", "ddp_find_unused_parameters_true")


def _object_config(key: str, value: Any) -> ObjectConfig:
    if not (is_node(value) and value["_target_"]):
        raise UserError(f"{key} names no class. Give it a `_target_`, as in +{key}._target_=MODULE.CLASS.")
    return ObjectConfig.of(key, value)


def _torch_class_arguments(role: str, config: ObjectConfig, other_keys: Sequence[str] = ()) -> dict[str, Any]:
    """Check an optimiser's or a scheduler's config, and return it as arguments of an Optimization."""
    if len(config.targets) > 1:
        raise UserError(
            f"{config.key} takes plain values, and no {config.targets[1]}. Put that in a class of your own."
        )
    try:
        arguments = config.class_info.check(config.key, config.arguments)
    except UserError:
        known = {*other_keys, *list(config.class_info.parameters)[1:]}  # the first is the weights or the optimiser
        for name in config.arguments.keys() - known:
            raise unknown(f"{config.key} key", name, known) from None
        raise
    return {role: config.target, f"{role}_arguments": arguments} if arguments else {role: config.target}


def _optimization(config: dict[str, Any], prefix: str) -> ObjectConfig:
    """Join `optimizer` and `schedule`, which name torch's classes, into the config of one Optimization.

    `optimizer` may also name an Optimization itself. The default pair is parsed without importing torch.
    """
    optimization = _object_config(f"{prefix}optimizer", config.get("optimizer"))
    optimizer = optimization.without(*_OPTIMIZATION_KEYS)
    torch_classes: dict[str, Any] = {}
    if optimizer.target == ADAMW or "build" not in optimizer.class_info.attributes:
        target = f"{Optimization.__module__}.{Optimization.__name__}"
        optimization = replace(optimization.without(*optimizer.arguments), target=target)
        if optimizer.target != ADAMW or optimizer.arguments:
            torch_classes |= _torch_class_arguments("optimizer", optimizer, _OPTIMIZATION_KEYS)
    if config.get("schedule") not in (None, {}, {"_target_": None}):
        torch_classes |= _torch_class_arguments("schedule", _object_config(f"{prefix}schedule", config["schedule"]))
    if torch_classes:
        optimization = optimization.with_arguments(**torch_classes)
        optimization.class_info.check(optimization.key, optimization.arguments)
        endless = config["trainer"].get("max_epochs") == -1 and config["trainer"].get("max_steps", -1) == -1
        optimization.build().try_out(decay=not endless)
    return optimization


def _devices(trainer: dict[str, Any]) -> Devices:
    accelerator = trainer.get("accelerator", "auto")
    accelerator = typed("trainer.accelerator", "gpu" if accelerator == "cuda" else accelerator, Accelerator)
    devices = trainer.get("devices", 1)
    if devices in ("auto", -1):
        devices = count_gpus(accelerator) or 1
    devices = typed("trainer.devices", devices, Count | list[Natural])
    numbers = tuple(devices if isinstance(devices, list) else range(devices))
    if not numbers or len(set(numbers)) < len(numbers):
        raise UserError("Give trainer.devices a count, or distinct GPUs' numbers: trainer.devices=[0,2].")
    return Devices(accelerator, numbers, typed("trainer.num_nodes", trainer.get("num_nodes", 1), Count))


def _trainer(key: str, value: Any, has_weights: bool) -> ObjectConfig:
    trainer = _object_config(key, value)
    for name in trainer.arguments.keys() & _TRAINER_KEYS_SET_ELSEWHERE:
        raise UserError(f"{key}.{name} has a key of its own. {_TRAINER_KEYS_SET_ELSEWHERE[name]}")
    if trainer.arguments.get("strategy", "auto") not in _STRATEGIES:
        raise UserError(
            f"{key}.strategy must be auto or ddp, and trainer.devices decides between them. "
            "For another, give `legal_nlp.build`'s model to a Trainer of your own."
        )
    if (epochs := trainer.arguments.get("max_epochs")) not in (-1, None):
        typed(f"{key}.max_epochs", epochs, Natural if has_weights else Count)
    return trainer.without("accelerator", "devices", "num_nodes", "strategy")


def runtime_of(config: dict[str, Any]) -> Runtime:
    """Parse the settings of a resolved config that say where and how its job runs."""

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
        logger=_object_config("logger", config["logger"]) if config["logger"] else None,
    )


def _upstream_fit(config: dict[str, Any], key: str, node: Any, **datamodule: int) -> Recipe:
    """Parse an upstream fit. It is the job's config with the groups of `node` in their place, and `trainer` merged."""
    if not isinstance(node, dict) or not node.keys() >= set(_REQUIRED):
        raise UserError(f"{key} must describe a fit, with the keys {', '.join(_REQUIRED)}.")
    for name in node.keys() - {*_REQUIRED, *_OPTIONAL}:
        raise unknown(f"{key} key", name, _REQUIRED + _OPTIONAL)
    merged = {"trainer": config["trainer"] | node.get("trainer", {}), "datamodule": node["datamodule"] | datamodule}
    fit = config | _NOT_INHERITED | node | merged
    if fit["model"].get("freeze_encoder") and (fit.get("encoder") or {}).get("lora"):  # it stays on cached states
        fit["encoder"] = fit["encoder"] | {"lora": None}
    return _recipe(fit, f"{key}.")


def _augmentation(config: dict[str, Any], node: dict[str, Any]) -> AugmentationSteps:
    stages = {name: _object_config(f"augmentation.steps.{name}", step) for name, step in node.get("steps", {}).items()}
    mixer = _object_config("augmentation", node).without("steps")
    mixer.class_info.check(mixer.key, mixer.arguments)
    makers, fits = {}, {}
    for name in mixer.build().runs():
        stage = stages[name]
        makers[name] = stage.without("fit")
        fits[name] = _upstream_fit(config, f"{stage.key}.fit", stage.arguments.get("fit"))
    return AugmentationSteps(mixer, makers, fits)


def _upstream(config: dict[str, Any], recipe: Recipe) -> Iterator[Upstream]:
    if node := config["augmentation"]:
        yield _augmentation(config, node)
    if node := config["pretraining"]:
        yield Pretraining(_upstream_fit(config, "pretraining", node))
    if node := config.get("teacher"):
        yield Teacher(_upstream_fit(config, "teacher", node), recipe)
    if node := config["first_stage"]:
        for name in node.keys() - {"folds", "fit"}:
            raise unknown("first_stage key", name, ("folds", "fit"))
        count, fit = typed("first_stage.folds", node.get("folds"), Count), node.get("fit")
        yield FirstStage([_upstream_fit(config, "first_stage.fit", fit, fold=i, folds=count) for i in range(count)])
    if config["start_from"]:
        name, runs = typed("start_from", config["start_from"], str), runtime_of(config).runs
        published = published_model(name, runs)
        yield StartFromPublished(published) if published else StartFrom(name, runs)


def _paper_of(config: ObjectConfig) -> str | None:
    """Return the paper that a class belongs to. A user's class belongs to that of the class that it derives from."""
    matches = (re.match(r"legal_nlp\.papers\.(\w+)\.\w+\.", path) for path in config.class_info.lineage)
    return next((match[1] for match in matches if match), None)


def _lora(config: dict[str, Any], model: ObjectConfig) -> int | None:
    """Return `encoder.lora`, if the model trains an encoder. A user's own source may mean something else by it."""
    rank = (config.get("encoder") or {}).get("lora")
    if rank is None or model.takes("lora") or not model.class_info.descends_from(TRAINED):
        return None
    if not any(map(_object_config("encoder", config["encoder"]).class_info.descends_from, _SOURCES_WITH_LORA)):
        return None
    if not model.takes("encoder"):
        raise UserError(f"{model.target.rpartition('.')[2]} has no encoder. Leave out encoder.lora.")
    return typed("encoder.lora", rank, Count)


def _check_system(recipe: Recipe) -> None:
    """Refuse what a baseline of `legal_nlp.systems` would ignore, and an address that must not be stored."""
    model, config = recipe.model.class_info, recipe.config
    if model.implements(AsksServer) and "base_url" in recipe.model.arguments:
        check_address(str(recipe.model.arguments["base_url"]))
    if model.implements(CoversSplits) and recipe.noise:
        raise UserError("A file of predictions cannot be given noisy texts. Give noise=none.")
    if model.implements(KeepsFiles) and recipe.is_trained and (config["start_from"] or config["pretraining"]):
        raise UserError(
            "This model starts from model.name alone, so leave out start_from and pretraining. "
            "To go on from a saved one, give model.name=MODEL/transformer."
        )


def _check(recipe: Recipe) -> None:
    model, name = recipe.model.class_info, recipe.model.target.rpartition(".")[2]
    if not model.descends_from(_PREDICTOR):
        raise UserError(
            f"{recipe.model.target} cannot be scored. Derive it from a paper's model, "
            f"or from {TRAINED}: docs/tutorial.md shows both."
        )
    for config in filter(None, [recipe.model, recipe.data, recipe.datamodule, recipe.noise]):
        paper = _paper_of(config)
        if paper and find_paper(paper).task.name != recipe.paper.task.name:
            raise UserError(f"This {config.key} is for the paper {paper}, not {recipe.paper.name}. Choose another.")
    _check_system(recipe)
    if recipe.calibrate and not model.implements(Calibrates):
        raise UserError(f"{name} gives no confidence. Leave out calibrate=true.")
    if recipe.ensemble > 1 and not model.implements(JoinsEnsembles):
        raise UserError(f"{name} makes no ensembles. Leave out ensemble={recipe.ensemble}.")
    for checked in (recipe.model, recipe.datamodule, recipe.optimizer, recipe.trainer, recipe.runtime.logger):
        if checked:
            checked.class_info.check(checked.key, checked.arguments)


def _recipe(config: dict[str, Any], prefix: str = "") -> Recipe:
    def group(key: str) -> ObjectConfig:
        return _object_config(prefix + key, config.get(key))

    model, paper = group("model"), typed("paper", config.get("paper"), str)
    recipe = Recipe(
        paper=find_paper(paper),
        paper_key=paper,
        seed=typed(f"{prefix}seed", config["seed"], Seed),
        data=group("data"),
        model=model,
        encoder=group("encoder") if model.takes("encoder") and not config["start_from"] else None,
        datamodule=group("datamodule") if model.class_info.descends_from(TRAINED) else None,
        optimizer=_optimization(config, prefix),
        trainer=_trainer(f"{prefix}trainer", config["trainer"], has_weights=bool(config["start_from"])),
        devices=_devices(config["trainer"]),
        callbacks=tuple(
            _object_config(f"{prefix}callbacks.{name}", node) for name, node in config["callbacks"].items() if node
        ),
        upstream=(),
        ensemble=typed("ensemble", config["ensemble"], Count),
        calibrate=typed("calibrate", config["calibrate"], bool),
        lora=_lora(config, model),
        noise=group("noise") if config["noise"] else None,
        test=typed("test", config["test"], bool),
        runtime=runtime_of(config),
        labels=Labels(
            config["profile_name"], typed("name", config["name"], str | None), config["table"], config["row"]
        ),
        config=config,
    )
    _check(recipe)  # first, so that a mistake which upstream fits inherit is reported under its own key
    upstream = list(_upstream(config, recipe))
    for part in upstream:
        part.check(recipe)
    # With augmentation nothing is shared, since the generated data would be part of it.
    if typed("share_preparation", config.get("share_preparation", False), bool) and not config["augmentation"]:
        upstream += shared_preparation(recipe, pretrained=bool(config["pretraining"]))
    return replace(recipe, upstream=tuple(upstream))


def parse(config: dict[str, Any]) -> Recipe:
    """Parse and check a resolved config."""
    return _recipe(with_current_paths(config))


def recipe_of(overrides: Sequence[str] = ()) -> Recipe:
    """Compose, resolve and parse the config that these overrides give."""
    return parse(resolve(compose(overrides)))
