"""What a Lightning checkpoint holds besides its weights, so that a model can be rebuilt from it alone.

It is all plain values and tensors, which torch loads without running code.
"""

import inspect
import logging
import pkgutil
import sys
from typing import Any, TypeVar

import pytorch_lightning as pl

from legal_nlp.errors import UserError
from legal_nlp.format1 import current_path, stable_id
from legal_nlp.nn.encoder import Encoder, encoder_of
from legal_nlp.nn.modifications import load_weights
from legal_nlp.papers.abilities import ReadsFirstStage, first_stage_of
from legal_nlp.papers.predictor import Origin, Predictor
from legal_nlp.papers.settings import arguments_from, names_code, settings_of

log = logging.getLogger(__name__)

Model = TypeVar("Model", bound=Predictor)


def _class_id(instance: object) -> str:
    return stable_id(f"{type(instance).__module__}.{type(instance).__qualname__}")


def model_config(model: Predictor) -> dict[str, Any]:
    """Return all that `build_model` needs: the class, its settings, the encoder's shape and any first stage."""
    encoder = encoder_of(model)
    return {
        "class": _class_id(model),
        "origin": list(model.origin),
        "settings": settings_of(model),
        "encoder": encoder.to_dict() if encoder else None,
        "first_stage": [model_config(fold) | {"weights": fold.state_dict()} for fold in first_stage_of(model)],
    }


def _build_fold(config: dict[str, Any]) -> Predictor:
    path = current_path(config["class"])
    if not (path.startswith(f"{__package__}.") or path.rpartition(".")[0] in sys.modules):
        raise UserError(f"This checkpoint's first stage is a {path}. If you trust that code, import it first.")
    model_class = pkgutil.resolve_name(path)
    if not (isinstance(model_class, type) and issubclass(model_class, Predictor)):
        raise UserError(f"This checkpoint's first stage is a {path}, which is no model.")
    fold = build_model(model_class, config, {})
    load_weights(fold, config["weights"])
    return fold.eval()


def build_model(model_class: type[Model], config: dict[str, Any], overrides: dict[str, Any]) -> Model:
    """Build an untrained model with its trained first stage. `overrides` replace the stored constructor arguments."""
    settings = {name: value for name, value in config["settings"].items() if name not in overrides}
    for target in names_code(settings):
        raise UserError(f"This checkpoint's model was given a {target}. Make one, and pass it by its argument's name.")
    arguments = arguments_from("The checkpoint's model", model_class, settings, trusted=False) | overrides
    if config["encoder"] and "encoder" not in overrides:
        arguments["encoder"] = Encoder.from_dict(config["encoder"])
    model = model_class(**arguments)
    if "encoder" in arguments.keys() - overrides.keys():
        arguments["encoder"].restore_changes()
    model.origin = Origin(*config["origin"])
    if config["first_stage"] and isinstance(model, ReadsFirstStage):
        model.use_first_stage([_build_fold(fold) for fold in config["first_stage"]])
    return model


def callback_config(callback: pl.Callback) -> dict[str, Any]:
    """Return a callback's class, with its arguments if it is one of ours that keeps them as plain attributes."""
    config: dict[str, Any] = {"class": _class_id(callback)}
    if config["class"].startswith("legal_nlp."):
        arguments = {name: getattr(callback, name, ...) for name in inspect.signature(type(callback)).parameters}
        if all(isinstance(value, int | float | str | None) for value in arguments.values()):
            config["arguments"] = arguments
    return config


def _build_callback(config: dict[str, Any]) -> pl.Callback | None:
    path = current_path(config["class"])
    if "arguments" not in config or not path.startswith("legal_nlp."):
        return None
    callback_class = pkgutil.resolve_name(path)
    is_callback = isinstance(callback_class, type) and issubclass(callback_class, pl.Callback)
    return callback_class(**config["arguments"]) if is_callback else None


def build_callbacks(configs: list[dict[str, Any]]) -> list[pl.Callback]:
    """Rebuild our own callbacks, such as FGM. Any other is only logged, since building it would run its code."""
    callbacks = []
    for config in configs:
        if callback := _build_callback(config):
            callbacks.append(callback)
        else:
            log.warning(
                "The callback %s is not restored. To train on with it, give it to the Trainer.", config["class"]
            )
    return callbacks
