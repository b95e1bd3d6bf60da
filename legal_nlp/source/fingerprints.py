"""The code that some classes run, as a hash for each piece. Comments, docstrings and layout change none.

Our own code is followed a top-level definition at a time. A user's is taken a file at a time, since it may reach its
parts in ways that reading cannot see. Installed libraries are left out: a step's provenance has their versions.
"""

import ast
import hashlib
import site
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from legal_nlp.source.modules import PACKAGE, Module, Name, Reader, is_inert, is_ours, locate, read_module, trace

EFFECTS = "<module>"  # in place of a name: the statements that define none
NOTHING = hashlib.sha256(b"[[], []]").hexdigest()[:10]
_FRAMEWORKS = ("torch", "pytorch_lightning", "lightning", "lightning_fabric", "transformers")
_INSTALLED = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
Follow = Callable[[Name, Name], bool]  # whether to go from the one definition to another that it uses


class Piece(NamedTuple):
    fingerprint: str
    paths: frozenset[str]  # the dotted paths that it uses


def _fields(node: ast.AST) -> Iterator[tuple[str, Any]]:
    """Less empty ones, which differ between versions of Python, and a function's annotations, which run nothing."""
    for name, value in ast.iter_fields(node):
        if isinstance(value, list):
            value = [part for part in value if not (isinstance(part, ast.AST) and is_inert(part))]
        annotates = name == "returns" or (name == "annotation" and isinstance(node, ast.arg))
        if not (annotates or name == "kind" or value is None or value == []):
            yield name, value


def _dotted(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [*start, node.attr] if (start := _dotted(node.value)) else []
    return [node.id] if isinstance(node, ast.Name) else []


@cache
def _piece(module: Module, name: str) -> Piece:
    imports, written = dict(module.imports), list[list[str]]()

    def plain(node: Any) -> Any:
        if isinstance(node, list):
            return list(map(plain, node))
        if not isinstance(node, ast.AST):
            return node
        if dotted := _dotted(node):
            written.append(dotted)
            return dotted
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.update(module.bound_by(node))
        if isinstance(node, ast.JoinedStr):  # some versions of Python put empty strings among its parts
            return ["f", plain([part for part in node.values if getattr(part, "value", None) != ""])]
        return [type(node).__name__, *([field, plain(value)] for field, value in _fields(node))]

    whole = [statement for statement in module.statements if not is_inert(statement)]
    shape = plain({"": whole, EFFECTS: module.effects}.get(name, module.definitions.get(name, [])))
    bound = sorted({imports[root] for root, *_ in written if root in imports})
    paths = {".".join([imports[root], *rest]) for root, *rest in written if root in imports}
    paths |= {f"{module.name}.{root}" for root, *_ in written if root in module.definitions}
    # A user's file runs all that it imports, and may hand on a name of ours that it never uses itself.
    handed_on = {key: path for key, path in imports.items() if key not in {root for root, *_ in written}}
    paths |= {path for key, path in handed_on.items() if key.endswith("*") or (not name and path != PACKAGE)}
    return Piece(hashlib.sha256(ascii([shape, bound]).encode()).hexdigest()[:10], frozenset(paths))


def _is_installed(module: str) -> bool:
    path = locate(module)
    return path is not None and any(path.is_relative_to(Path(folder)) for folder in _INSTALLED)


def _pieces_at(path: str, read: Reader) -> list[Name]:
    if not is_ours(path):  # each module along it is run, and may only import what the path leads to
        parts = path.split(".")
        return [Name(".".join(parts[: at + 1])) for at in range(len(parts))]
    home, name = trace(path, read)
    if (module := read(home)) is None:
        return []
    return [
        Name(home, each) for each in [*(module.definitions.keys() & {name} if name else module.definitions), EFFECTS]
    ]


def fingerprints(paths: Iterable[str], follow: Follow = lambda user, used: True) -> dict[Name, str]:
    """Of the classes, functions or modules at `paths`, and of all that they use."""
    paths, read = list(paths), cache(read_module)
    # A package of the user's counts wherever it is installed.
    counted = {root: root not in _FRAMEWORKS for root in (path.partition(".")[0] for path in paths)}

    def reached(path: str) -> list[Name]:
        if (root := path.partition(".")[0]) not in counted:
            counted[root] = is_ours(root) or not _is_installed(root)
        return _pieces_at(path, read) if counted[root] else []

    found: dict[Name, str] = {}
    owed, targets = [name for path in paths for name in reached(path)], dict[str, list[Name]]()
    while owed:
        name = owed.pop()
        if name not in found and (module := read(name.module)):
            found[name], used = _piece(module, name.name)
            for path in used:
                if path not in targets:
                    targets[path] = reached(path)
                owed += [each for each in targets[path] if follow(name, each)]
    return found


def own_modules(path: str) -> list[Module]:
    """The user's files that the class at `path` runs."""
    names = fingerprints([path], lambda user, used: not is_ours(used.module))
    return [module for name in names if not is_ours(name.module) and (module := read_module(name.module))]
