"""The part of a config that decides a result, checked against the code that it configures."""

import hashlib
import inspect
import json
import pkgutil
import typing
from typing import Any

import msgspec

from legal_nlp.errors import UserError, unknown


def typed(key: str, value: Any, annotation: Any) -> Any:
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        raise UserError(f"{key}={value!r} is not valid: {error}.") from error


def _constructor(target: type) -> tuple[dict[str, inspect.Parameter], dict[str, Any]]:
    """Its parameters, and for our own classes their annotations. There, `**settings` stands for the base's."""
    parameters = dict(inspect.signature(target).parameters)
    if not target.__module__.startswith("legal_nlp."):
        return parameters, {}
    annotations = typing.get_type_hints(target.__init__, include_extras=True)  # type: ignore[misc]
    named = {name: p for name, p in parameters.items() if p.kind is not p.VAR_KEYWORD}
    if named == parameters:
        return parameters, annotations
    inherited, theirs = _constructor(target.__mro__[1])
    return inherited | named, theirs | annotations


def arguments(where: str, target: type, given: dict[str, Any]) -> dict[str, Any]:
    """`given` as `target`'s constructor declares it, less every value that is its parameter's default.

    Leaving defaults out is what lets a new option, at its neutral value, keep old steps' names.
    """
    parameters, annotations = _constructor(target)
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    kept = {}
    for key, value in given.items():
        if key not in parameters and not takes_any:
            raise unknown(f"{where} key", key, parameters)
        if key in annotations:
            value = typed(f"{where}.{key}", value, annotations[key])
        if key not in parameters or value != parameters[key].default:
            kept[key] = value
    return kept


def parts(node: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The `_target_` nodes directly within a node, by key."""
    return {key: value for key, value in node.items() if isinstance(value, dict) and "_target_" in value}


def canonical(where: str, node: dict[str, Any], without: tuple[str, ...] = ()) -> dict[str, Any]:
    """A `_target_` node in the form that is hashed."""
    given = dict(node)
    name = given.pop("_target_", "")
    try:
        target = pkgutil.resolve_name(name)
    except (AttributeError, ImportError, ValueError) as error:
        raise UserError(f"{where}._target_={name!r} cannot be imported: {error}") from error
    kept = arguments(where, target, given)
    return {"_target_": name, **{key: value for key, value in kept.items() if key not in without}}


def digest(identity: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]
