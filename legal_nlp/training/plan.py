"""From a config to its graph of steps. Nothing is run here."""

import pkgutil
import re
from typing import TYPE_CHECKING, Any, Literal

from legal_nlp.bounds import Count, Natural, Seed
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError, unknown
from legal_nlp.papers import find_paper
from legal_nlp.papers.module import has_encoder, is_trained
from legal_nlp.papers.predictor import Predictor
from legal_nlp.training.config import instantiate
from legal_nlp.training.identity import canonical, parts, typed
from legal_nlp.training.saved import model_checksum
from legal_nlp.training.starting import starting_folder
from legal_nlp.training.steps import Plan, Step, waves
from legal_nlp.training.upstream import FOLD, upstream_config, without

if TYPE_CHECKING:
    from legal_nlp.papers.augmentation import Augmentation

__all__ = ["TRAINER_LOGISTICS", "Plan", "Precision", "Step", "check_data", "devices_of", "plan", "sketch", "waves"]

Precision = Literal["auto", "fp32", "bf16", "fp16"]
# Trainer arguments that say where and how loudly a step runs, not what comes out.
TRAINER_LOGISTICS = ("accelerator", "devices", "log_every_n_steps", "profiler")
_SKETCH = "_sketch"


def _by_content(where: str, node: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    """A node that names files, with their checksums in place of their paths."""
    described = canonical(where, node)
    nested = _parts(where, node, config)
    checksums = {} if config.get(_SKETCH) else instantiate(node).checksums()
    return {key: value for key, value in (described | nested | checksums).items() if checksums.get(key, True)}


def _parts(where: str, node: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    return {key: _by_content(f"{where}.{key}", part, config) for key, part in parts(node).items()}


def _check_paper(config: dict[str, Any]) -> None:
    for group in ("data", "datamodule", "noise"):
        owner = re.match(r"legal_nlp\.papers\.(\w+)\.\w+\.", (config.get(group) or {}).get("_target_", ""))
        if owner and owner[1] != config["paper"]:
            raise UserError(f"This {group} is for the paper {owner[1]}, not {config['paper']}. Choose another.")


def devices_of(config: dict[str, Any]) -> list[int]:
    """The GPUs' numbers. On a CPU, each stands for a process."""
    devices = typed("trainer.devices", config["trainer"]["devices"], Count | list[Natural])
    return devices if isinstance(devices, list) else list(range(devices))


def _check(config: dict[str, Any]) -> None:
    """The values that no hashed node's signature covers."""
    typed("test", config["test"], bool)
    typed("name", config.get("name"), str | None)
    typed("calibrate", config.get("calibrate", False), bool)
    typed("checkpoint_seconds", config["checkpoint_seconds"], float)
    typed("threads", config["threads"], Count | None)
    typed("trainer.max_epochs", config["trainer"]["max_epochs"], Count)
    typed("trainer.accelerator", config["trainer"]["accelerator"], Literal["auto", "cpu", "gpu"])
    if len(set(devices := devices_of(config))) < max(len(devices), 1):
        raise UserError("Give trainer.devices a count, or distinct GPUs' numbers: trainer.devices=[0,2].")
    if config["trainer"].get("num_nodes", 1) != 1 or (len(devices) > 1 and "strategy" in config["trainer"]):
        raise UserError(
            "A job runs on one machine, and trainer.devices decides its strategy. Leave out the other keys."
        )
    if config["logger"]:
        canonical("logger", config["logger"])


def _step(kind: str, config: dict[str, Any], inputs: dict[str, Step], **identity: Any) -> Step:
    paper = find_paper(config["paper"])
    precision = typed("precision", config["precision"], Precision)
    common = {"kind": kind, "paper": paper.name, "version": paper.version, "precision": precision}
    return Step.of(common | identity | {role: step.name for role, step in inputs.items()}, inputs, config)


def _fit(config: dict[str, Any], inputs: dict[str, Step], where: str = "", **identity: Any) -> Step:
    paper = find_paper(config["paper"])
    if config["model"]["_target_"] not in paper.models.values():
        raise unknown(f"{paper.name} model", config["model"]["_target_"], paper.models.values())
    _check_paper(config)
    _check(config)
    model = canonical(f"{where}model", config["model"], without=paper.decoding_keys)
    identity["model"] = model | _parts(f"{where}model", config["model"], config)
    seed = typed(f"{where}seed", config["seed"], Seed)
    if is_trained(config["model"]):
        identity |= {
            "seed": seed,
            "datamodule": canonical(f"{where}datamodule", config["datamodule"]),
            "optimizer": canonical(f"{where}optimizer", config["optimizer"]),
            "trainer": canonical(f"{where}trainer", config["trainer"], without=TRAINER_LOGISTICS),
            "callbacks": [canonical(f"{where}callbacks.{k}", node) for k, node in config["callbacks"].items() if node],
        }
        if (processes := len(devices_of(config))) > 1:  # they multiply the batch
            identity["processes"] = processes
    elif not all(role.startswith(FOLD) for role in inputs):
        raise UserError("This model is a rule, and is not trained. Give pretraining=none and augmentation=none.")
    if config.get("start_from"):
        identity["start_from"] = config.get(_SKETCH) or model_checksum(starting_folder(config))
    elif has_encoder(config["model"]):
        identity["encoder"] = _by_content(f"{where}encoder", config["encoder"], config)
    return _step("fit", config, inputs, data=_by_content(f"{where}data", config["data"], config), **identity)


def _decoding(config: dict[str, Any]) -> dict[str, Any]:
    model = canonical("model", config["model"])
    return {key: model[key] for key in find_paper(config["paper"]).decoding_keys if key in model}


def _augmentation(config: dict[str, Any]) -> tuple[dict[str, Step], dict[str, Step], dict[str, Any]]:
    """Its steps by config key, those that the fit reads by role, and what it adds to the fit's identity."""
    use = without(config["augmentation"], "steps")
    target = canonical("augmentation", use)["_target_"]
    augmentation: Augmentation = instantiate(use)
    identity = {"_target_": target, **augmentation.identity()}
    steps: dict[str, Step] = {}
    made: dict[str, Step] = {}
    for name in augmentation.runs():
        where, node = f"augmentation.steps.{name}", config["augmentation"]["steps"][name]
        maker, theirs = without(node, "fit"), upstream_config(config, f"{where}.fit", node.get("fit"))
        steps[f"{where}.fit"] = fit = _fit(theirs, {}, f"{where}.fit.")
        steps[where] = made[name] = _step(
            "data",
            theirs | {"data": config["data"], "maker": maker},
            {"fit": fit, **made},
            maker=canonical(where, maker),
            decoding=_decoding(theirs),
            data=_by_content("data", config["data"], config),
        )
    return steps, {name: made[name] for name in augmentation.reads()}, {"augmentation": identity}


def _folds(config: dict[str, Any]) -> dict[str, Step]:
    """A first stage's fits, by role. Each one's datamodule is told which fold to leave out."""
    if pkgutil.resolve_name(config["model"]["_target_"]).adopt is Predictor.adopt:
        raise UserError("This model reads no other model's output. Give first_stage=none.")
    node = config["first_stage"]
    for key in node.keys() - {"folds", "fit"}:
        raise unknown("first_stage key", key, ("folds", "fit"))
    count = typed("first_stage.folds", node.get("folds"), Count)
    theirs = upstream_config(config, "first_stage.fit", node.get("fit"))
    datamodules = [theirs["datamodule"] | {"fold": fold, "folds": count} for fold in range(count)]
    return {
        f"{FOLD}{i}": _fit(theirs | {"datamodule": own}, {}, "first_stage.fit.") for i, own in enumerate(datamodules)
    }


def _members(config: dict[str, Any], inputs: dict[str, Step], identity: dict[str, Any]) -> dict[str, Step]:
    """An ensemble's fits. Seed 0's begin with the single model of seed 0, and no two seeds share one."""
    count = typed("ensemble", config.get("ensemble", 1), Count)
    if count == 1:
        return {}
    if not find_paper(config["paper"]).ensembles:
        raise UserError(f"The models of {config['paper']} make no ensembles. Leave out ensemble={count}.")
    seeds = range(config["seed"] * count, (config["seed"] + 1) * count)
    return {f"member_{i}": _fit(config | {"seed": seed}, inputs, **identity) for i, seed in enumerate(seeds)}


def plan(config: dict[str, Any]) -> Plan:
    """`config` is resolved. A wrong key or value is refused here, before any training."""
    _fit(config, {})  # first, so that a mistake which upstream steps inherit is reported under its own key
    upstream, inputs, identity = _augmentation(config) if config.get("augmentation") else ({}, {}, {})
    if config.get("pretraining"):
        theirs = upstream_config(config, "pretraining", config["pretraining"])
        upstream["pretraining"] = inputs["pretraining"] = _fit(theirs, {}, "pretraining.")
    if config.get("first_stage"):
        inputs |= (folds := _folds(config))
        upstream |= {f"first_stage.{role}": step for role, step in folds.items()}
    members, decoding = _members(config, inputs, identity), _decoding(config)
    fit = _step("ensemble", config, members) if members else _fit(config, inputs, **identity)
    upstream |= members
    scored = _step("calibration", config, {"fit": fit}, decoding=decoding) if config.get("calibrate") else fit
    noise = {"noise": canonical("noise", config["noise"])} if config.get("noise") else {}
    splits: list[Split] = ["validation", "test"] if config["test"] else ["validation"]
    return Plan(fit, {s: _step(s, config, {"fit": scored}, decoding=decoding, **noise) for s in splits}, upstream)


def sketch(config: dict[str, Any]) -> Plan:
    """The graph's shape, for a config whose files are not here. Its steps' hashes are not the real ones."""
    return plan(config | {_SKETCH: True})


def check_data(step: Step) -> None:
    """A step that read other bytes than those that were planned must not be kept under their name."""
    planned = next(each.identity["data"] for each in reversed(step.steps) if "data" in each.identity)
    if _by_content("data", step.config["data"], step.config) != planned:
        raise UserError("A data file changed while this command ran. Run it again, to use the file as it is now.")
