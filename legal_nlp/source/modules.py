"""A module's top-level names, and where each one comes from."""

import ast
import importlib.util
import logging
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import NamedTuple

import psutil

from legal_nlp.errors import UserError

log = logging.getLogger(__name__)

PACKAGE = __name__.partition(".")[0]


class Name(NamedTuple):
    """A top-level definition, or with no `name` a whole module."""

    module: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.module}.{self.name}" if self.name else self.module


@dataclass(eq=False)
class Module:
    name: str
    path: Path
    source: bytes
    statements: list[ast.stmt]
    imports: dict[str, str] = field(default_factory=dict)  # the dotted path that each name is bound to
    definitions: dict[str, list[ast.stmt]] = field(default_factory=dict)
    effects: list[ast.stmt] = field(default_factory=list)  # the other statements, which run on any use of it

    def __post_init__(self) -> None:
        for statement in self.statements:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self.imports |= self.bound_by(statement)
            elif names := _defined_by(statement):
                for name in names:
                    self.definitions.setdefault(name, []).append(statement)
            elif not is_inert(statement):
                self.effects.append(statement)

    def bound_by(self, statement: ast.Import | ast.ImportFrom) -> dict[str, str]:
        """`import a.b` and `from a import *` bind no name of their own, and stand under their path."""
        if isinstance(statement, ast.Import):
            bound = {alias.asname or alias.name: alias.name for alias in statement.names}
            return bound | {(root := name.partition(".")[0]): root for name in bound if "." in name}
        package = self.name if self.path.stem == "__init__" else self.name.rpartition(".")[0]
        origin = importlib.util.resolve_name("." * statement.level + (statement.module or ""), package)
        named = {alias.asname or alias.name: f"{origin}.{alias.name}" for alias in statement.names}
        return {f"{origin}.*": origin} if "*" in named else named


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [statement.name]
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    parts = [part for target in targets for part in (target.elts if isinstance(target, ast.Tuple) else [target])]
    names = [part.id for part in parts if isinstance(part, ast.Name)]
    return names if len(names) == len(parts) else []


def is_inert(statement: ast.AST) -> bool:
    """A docstring, or what only a type checker reads."""
    if isinstance(statement, ast.If):
        return isinstance(statement.test, ast.Name) and statement.test.id == "TYPE_CHECKING" and not statement.orelse
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == PACKAGE


def _places(name: str) -> list[Path]:
    """Where a module's file or its package's folder may stand, without the suffix."""
    root, *rest = name.split(".")
    try:
        spec = importlib.util.find_spec(root)  # of a top-level name, this imports nothing
    except ValueError:
        spec = None
    if spec is None:
        return []
    if spec.submodule_search_locations is None:
        return [Path(spec.origin).with_suffix("")] if spec.origin and spec.has_location and not rest else []
    return [Path(folder, *rest) for folder in spec.submodule_search_locations]


def locate(name: str) -> Path | None:
    """The source file of a module. None for a compiled one, a bare folder, and a name that is no module."""
    if file := getattr(sys.modules.get(name), "__file__", None):
        return Path(file) if file.endswith(".py") else None
    files = (file for place in _places(name) for file in (place / "__init__.py", place.with_suffix(".py")))
    return next((file for file in files if file.is_file()), None)


@dataclass
class _Read:
    module: Module
    imported_as: ModuleSpec | None = None  # a reload makes a new one
    warned: bool = False


_read: dict[Path, _Read] = {}


def _edited_since_import(name: str, path: Path) -> bool:
    """A module's bytecode file has the time of the source that it was compiled from."""
    compiled, edited = getattr(sys.modules.get(name), "__cached__", None), path.stat().st_mtime
    if (
        not compiled
        or sys.dont_write_bytecode
        or edited < psutil.Process().create_time()
        or not Path(compiled).exists()
    ):
        return False
    header = Path(compiled).read_bytes()[4:12]
    return header[:4] == bytes(4) and int.from_bytes(header[4:], "little") != int(edited) % 2**32


def read_module(name: str) -> Module | None:
    """The source that this process runs: a file that was edited after its import counts as it was before."""
    if (path := locate(name)) is None:
        return None
    spec, earlier = getattr(sys.modules.get(name), "__spec__", None), _read.get(path)
    if earlier and spec and (earlier.imported_as or spec) is spec:
        earlier.imported_as = spec
        if not earlier.warned and not is_ours(name) and path.is_file() and path.read_bytes() != earlier.module.source:
            earlier.warned = True
            log.warning("%s was edited after this process imported it. The edit counts from the next start.", path)
        return earlier.module
    if _edited_since_import(name, path):
        raise UserError(f"{path} was edited after this process imported it. Start it again, or reload the module.")
    source = path.read_bytes()
    same = earlier and earlier.module.source == source
    module = earlier.module if earlier and same else Module(name, path, source, ast.parse(source, path).body)
    _read[path] = _Read(module, spec)
    return module


Reader = Callable[[str], Module | None]


@cache
def _is_module(name: str) -> bool:
    """By the folder's own listing, since a file system may ignore the case that tells `Tagger` from `tagger`."""
    places = (place for place in _places(name) if place.parent.is_dir())
    return any(not {place.name, f"{place.name}.py"}.isdisjoint(os.listdir(place.parent)) for place in places)  # noqa: PTH208


def trace(path: str, read: Reader = read_module) -> Name:
    """Where a dotted path leads, through the modules that only import it. What follows a definition is dropped."""
    module, *rest = path.split(".")
    while rest and _is_module(f"{module}.{rest[0]}"):
        module = f"{module}.{rest.pop(0)}"
    found = read(module) if rest else None
    if found and rest[0] in found.imports and rest[0] not in found.definitions:
        imported = ".".join([found.imports[rest[0]], *rest[1:]])
        if imported != path:
            return trace(imported, read)
    return Name(module, *rest[:1])
