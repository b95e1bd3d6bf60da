"""The config of an upstream fit: a generator, an encoder's pre-training, or a first stage."""

from typing import Any

from legal_nlp.errors import UserError, unknown

FOLD = "fold_"  # begins the role of each fit of a first stage
_REQUIRED = ("seed", "model", "datamodule", "optimizer")
_OPTIONAL = ("data", "encoder", "trainer", "callbacks")
# Not inherited, so that rows which differ in these share their upstream steps.
_CLEARED: dict[str, Any] = {group: {} for group in ("callbacks", "pretraining", "augmentation", "first_stage", "noise")}


def upstream_config(config: dict[str, Any], where: str, node: Any) -> dict[str, Any]:
    """The job's config, with the groups that `node` gives in place of its own. `trainer` is merged instead."""
    if not isinstance(node, dict) or not node.keys() >= set(_REQUIRED):
        raise UserError(f"{where} must describe a fit, with the keys {', '.join(_REQUIRED)}.")
    for key in node.keys() - {*_REQUIRED, *_OPTIONAL}:
        raise unknown(f"{where} key", key, _REQUIRED + _OPTIONAL)
    trainer = config["trainer"] | node.get("trainer", {})
    return config | _CLEARED | node | {"trainer": trainer, "test": False, "calibrate": False, "start_from": None}


def without(node: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in node.items() if name != key}
