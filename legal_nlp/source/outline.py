"""A class's constructor and members. Those of our models are read from their source, so planning imports no torch."""

import ast
import builtins
import inspect
import pkgutil
import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from legal_nlp.bounds import typed
from legal_nlp.errors import UserError, unknown
from legal_nlp.source.importing import import_name
from legal_nlp.source.modules import PACKAGE, Module, is_ours, read_module, trace

REQUIRED: Any = inspect.Parameter.empty
OPAQUE: Any = object()  # a value that the source does not spell out
TRAINER = "pytorch_lightning.Trainer"
_HEAVY = ("torch", "pytorch_lightning")
_LIGHT = ("typing", "collections", "msgspec", f"{PACKAGE}.bounds")  # what annotations are made of


class Parameter(NamedTuple):
    default: Any = REQUIRED
    annotation: Any = Any


@dataclass(frozen=True)
class Level:
    """One class of a hierarchy, without what it inherits."""

    path: str
    members: dict[str, Any]
    parameters: dict[str, Parameter] | None  # None: it has no constructor of its own
    passes_on: bool = False  # its constructor ends with **settings


@dataclass(frozen=True)
class Outline:
    levels: tuple[Level, ...]  # the class first

    @property
    def path(self) -> str:
        return self.levels[0].path

    @cached_property
    def _constructors(self) -> list[Level]:
        found = [level for level in self.levels if level.parameters is not None]
        return found[: next((at + 1 for at, level in enumerate(found) if not level.passes_on), None)]

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {name: each for level in self._constructors[::-1] for name, each in (level.parameters or {}).items()}

    @cached_property
    def members(self) -> dict[str, Any]:
        return {name: value for level in self.levels[::-1] for name, value in level.members.items()}

    def descends_from(self, path: str) -> bool:
        return any(level.path == path for level in self.levels)

    def implements(self, protocol: type) -> bool:
        methods = [name for name, value in vars(protocol).items() if callable(value) and not name.startswith("_")]
        return all(self.members.get(name) is not None for name in methods)

    def check(self, where: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """`given` as the constructor declares it, less every value that is its parameter's default.

        Leaving defaults out is what lets a new option, at its neutral value, keep old steps' names.
        """
        takes_any, kept = bool(self._constructors) and self._constructors[-1].passes_on, {}
        for key, value in given.items():
            if key not in self.parameters and not takes_any:
                raise unknown(f"{where} key", key, self.parameters)
            default, annotation = self.parameters.get(key, Parameter())
            if not is_node(value) and value is not default:
                with suppress(TypeError):  # an annotation of the user's that msgspec has no rule for
                    value = typed(f"{where}.{key}", value, annotation)
            if value != default:
                kept[key] = value
        return kept


def is_node(value: Any) -> bool:
    """A part of a config that Hydra instantiates."""
    return isinstance(value, dict) and "_target_" in value


def _imported_level(target: Any) -> Level:
    path = f"{target.__module__}.{target.__qualname__}"
    members, function = (dict(vars(target)), vars(target).get("__init__")) if inspect.isclass(target) else ({}, target)
    if not inspect.isfunction(function) or function.__module__ == "typing":  # a protocol has a stand-in
        return Level(path, members, None)
    hints: dict[str, Any] = {}
    if not path.startswith(_HEAVY):
        with suppress(NameError):  # one that only a type checker can resolve
            hints = typing.get_type_hints(function, include_extras=True)
    given = list(inspect.signature(function).parameters.values())[inspect.isclass(target) :]
    named = {p.name: p for p in given if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    parameters = {name: Parameter(p.default, hints.get(name, Any)) for name, p in named.items()}
    return Level(path, members, parameters, any(p.kind is p.VAR_KEYWORD for p in given))


def outline_of(target: Any) -> Outline:
    """Of a class or a function that has been imported."""
    return Outline(tuple(map(_imported_level, getattr(target, "__mro__", [target]))))


class _Names(dict[str, Any]):
    """A module's constants and type aliases, each evaluated when it is asked for."""

    def __init__(self, module: Module) -> None:
        self.module = module

    def __missing__(self, name: str) -> Any:
        path = self.module.imports.get(name, "")
        if path.startswith(_LIGHT):
            return pkgutil.resolve_name(path)
        if is_ours(path) and (origin := read_module((home := trace(path)).module)):
            return _Names(origin)[home.name]
        match self.module.definitions.get(name):
            case [ast.Assign(targets=[ast.Name()], value=value)]:
                return self.evaluate(value)
        raise NameError(name) if path or name not in vars(builtins) else KeyError(name)

    def evaluate(self, expression: ast.expr) -> Any:
        return eval(compile(ast.Expression(expression), self.module.path, "eval"), {}, self)

    def value(self, expression: ast.expr | None, otherwise: Any) -> Any:
        try:
            return otherwise if expression is None else self.evaluate(expression)
        except NameError:  # it is made of classes, which only an import would give
            return otherwise


def _level_in_source(module: Module, definition: ast.ClassDef) -> Level:
    names, members, parameters, passes_on = _Names(module), dict[str, Any](), None, False
    for statement in definition.body:
        match statement:
            case ast.Assign(targets=[ast.Name(name)], value=value) | ast.AnnAssign(ast.Name(name), value=value) if (
                value
            ):
                members[name] = names.value(value, OPAQUE) if isinstance(value, ast.Constant | ast.Tuple) else OPAQUE
            case ast.FunctionDef(name, arguments):
                members[name] = OPAQUE
                if name == "__init__":
                    positional = arguments.args[1:]
                    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults]
                    pairs = zip(positional + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True)
                    parameters = {
                        each.arg: Parameter(
                            names.value(default, OPAQUE) if default else REQUIRED,
                            names.value(each.annotation, Any) if is_ours(module.name) else Any,
                        )
                        for each, default in pairs
                    }
                    passes_on = arguments.kwarg is not None
    return Level(f"{module.name}.{definition.name}", members, parameters, passes_on)


@cache
def _own_level(module: Module, name: str) -> tuple[Level, list[str]] | None:
    """With the paths of its bases."""
    match module.definitions.get(name):
        case [ast.ClassDef() as definition]:
            written = [ast.unparse(base).partition("[")[0].partition(".") for base in definition.bases]
            bases = [module.imports.get(root, f"{module.name}.{root}") + dot + rest for root, dot, rest in written]
            return _level_in_source(module, definition), bases
    return None


def _levels_in_source(path: str) -> Iterator[Level]:
    """Depth first. A base from another package is a level with nothing in it."""
    home = trace(path) if is_ours(path) or path == TRAINER else None
    module = home and read_module(home.module)
    level, bases = (home and module and _own_level(module, home.name)) or (Level(path, {}, None), [])
    yield level
    for base in bases:
        yield from _levels_in_source(base)


def outline(where: str, path: str) -> Outline:
    """Of the class that the key `where` names. One of ours that stands on torch or Lightning is not imported."""
    levels = list(_levels_in_source(path))
    if path == TRAINER or any(level.path.startswith(_HEAVY) for level in levels[1:]):
        # A shared base follows all that derive from it, as in Python's own order.
        return Outline(tuple({level.path: level for level in levels[::-1]}.values())[::-1])
    if not callable(target := import_name(where, path)):
        raise UserError(f"{where}={path!r} is not a class. Give MODULE.CLASS.")
    return outline_of(target)
