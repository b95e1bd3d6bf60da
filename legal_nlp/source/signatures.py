"""The arguments that a class takes, and checking a config's values against them."""

import inspect
import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from inspect import Parameter
from types import FunctionType, SimpleNamespace
from typing import Any

from legal_nlp.bounds import typed
from legal_nlp.errors import unknown

REQUIRED: Any = Parameter.empty
# These libraries check their own arguments, and their annotations are often narrower than what they accept.
_UNCHECKED_LIBRARIES = ("torch", "pytorch_lightning")


def is_node(value: Any) -> bool:
    """Return whether a config value describes an object for Hydra to instantiate."""
    return isinstance(value, dict) and "_target_" in value


def _annotation(function: FunctionType, parameter: Parameter) -> Any:
    """Resolve one annotation at a time, since some name classes that only a type checker imports."""
    if parameter.annotation is Parameter.empty or function.__module__.startswith(_UNCHECKED_LIBRARIES):
        return Any
    holder = SimpleNamespace(__annotations__={"value": parameter.annotation})
    try:
        return typing.get_type_hints(holder, inspect.unwrap(function).__globals__, include_extras=True)["value"]
    except NameError:
        return Any


def _signatures(target: Any) -> Iterator[list[Parameter]]:
    """Yield the parameters of a class's constructor, and of each base constructor that it passes `**kwargs` to."""
    is_class = inspect.isclass(target)
    for function in [vars(base).get("__init__") for base in target.__mro__] if is_class else [target]:
        if not inspect.isfunction(function) or function.__module__ == "typing":  # a Protocol has a placeholder
            continue
        parameters = list(inspect.signature(function).parameters.values())[1 if is_class else 0 :]
        yield [parameter.replace(annotation=_annotation(function, parameter)) for parameter in parameters]
        if not _has_kwargs(parameters):
            return


def _has_kwargs(parameters: list[Parameter]) -> bool:
    return any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters)


def parameters_of(target: Any) -> dict[str, Parameter]:
    """Return the named parameters of a class or function, with those that it passes on to its base classes."""
    return {
        parameter.name: parameter
        for signature in reversed(list(_signatures(target)))
        for parameter in signature
        if parameter.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    }


def check_arguments(where: str, target: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Convert `given` to the types that `target` declares, and drop each value that equals its default.

    Dropping defaults lets a new option keep the names of existing steps. `where` is the config key, for errors.
    """
    parameters, signatures = parameters_of(target), list(_signatures(target))
    takes_any_key = bool(signatures) and _has_kwargs(signatures[-1])
    checked = {}
    for key, value in given.items():
        if key not in parameters:
            if not takes_any_key:
                raise unknown(f"{where} key", key, parameters)
            checked[key] = value
            continue
        if not is_node(value) and value is not parameters[key].default:
            with suppress(TypeError):  # msgspec cannot convert to this annotation
                value = typed(f"{where}.{key}", value, parameters[key].annotation)
        if value != parameters[key].default:
            checked[key] = value
    return checked
