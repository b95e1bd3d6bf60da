"""A model's constructor arguments as plain values, for saved models and checkpoints, and the way back."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import msgspec

from legal_nlp.errors import UserError
from legal_nlp.papers.predictor import Predictor
from legal_nlp.source.signatures import check_arguments, is_node, parameters_of

BUILT = ("encoder", "optimization")  # the arguments that other groups of the config make


@runtime_checkable
class StoredPart(Protocol):
    """An argument, such as a tagger, that says how it is stored."""

    def settings(self) -> dict[str, Any]:
        """Return the part's constructor arguments as plain values."""

    def refuse_untrusted(self) -> None:
        """Raise if these settings, which anyone may have written, would have it run code."""


def _plain(name: str, value: Any) -> Any:
    try:
        return msgspec.to_builtins(value)
    except TypeError as error:
        raise UserError(
            f"The model's argument {name} is a {type(value).__name__}, which cannot be saved. "
            "Give it in the config with a _target_, or make it inside the constructor."
        ) from error


def hyperparameters_of(model: Predictor) -> dict[str, Any]:
    """Return the model's constructor arguments with their defaults, less the encoder and the optimiser."""
    parameters = parameters_of(type(model))
    defaults = {name: p.default for name, p in parameters.items() if isinstance(p.default, int | float | str | None)}
    arguments = {name: value for name, value in (defaults | model.arguments).items() if name not in BUILT}
    return {name: value.settings() if isinstance(value, StoredPart) else value for name, value in arguments.items()}


def settings_of(model: Predictor) -> dict[str, Any]:
    """Return the hyperparameters as plain values. Defaults are stored too, since a later release may change one."""
    return {name: _plain(name, value) for name, value in hyperparameters_of(model).items()}


def names_code(settings: Mapping[str, Any]) -> list[str]:
    """Return the classes that the settings name by a `_target_`."""
    return [value["_target_"] for value in settings.values() if is_node(value)]


def arguments_from(where: str, model_class: type, settings: Mapping[str, Any], trusted: bool) -> dict[str, Any]:
    """Check stored settings against the class's signature, and return them as constructor arguments."""
    arguments = check_arguments(where, model_class, settings)
    for part in arguments.values():
        if isinstance(part, StoredPart) and not trusted:
            part.refuse_untrusted()
    return arguments


def takes(model_class: type, argument: str) -> bool:
    return argument in parameters_of(model_class)
