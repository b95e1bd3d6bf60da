"""Turn a script of ours into one file that needs no legal-nlp, by copying in the definitions that it uses.

The copies are made at export, so they cannot drift from what `legal-nlp ask` runs.
"""

import ast
import importlib
import inspect
from collections import defaultdict
from collections.abc import Iterator
from graphlib import TopologicalSorter


class _Module:
    """A module's source, with the top-level statement that binds each name."""

    def __init__(self, name: str) -> None:
        source = inspect.getsource(importlib.import_module(name))
        self.lines, self.statements = source.splitlines(keepends=True), ast.parse(source).body
        self.bindings: dict[str, ast.stmt] = {}
        for statement in self.statements:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                self.bindings[statement.name] = statement
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                self.bindings |= {alias.asname or alias.name: statement for alias in statement.names}
            elif isinstance(statement, ast.Assign | ast.AnnAssign):
                target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
                self.bindings |= {node.id: statement for node in ast.walk(target) if isinstance(node, ast.Name)}


def _line_numbers(statement: ast.stmt) -> range:
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    return range(first - 1, statement.end_lineno or first)


class _Bundle:
    """The statements that a script needs. A method is needed only if something that is needed names it."""

    def __init__(self) -> None:
        self.modules: dict[str, _Module] = {}
        self.needed: dict[str, set[ast.stmt]] = defaultdict(set)
        self.dependencies: dict[str, set[str]] = defaultdict(set)
        self.imports: set[str] = set()
        self.homes: dict[str, str] = {}  # the module that defines each name
        self.attributes: set[str] = set()

    def module(self, name: str) -> _Module:
        if name not in self.modules:
            self.modules[name] = _Module(name)
        return self.modules[name]

    def is_unused_method(self, node: ast.AST) -> bool:
        return isinstance(node, ast.FunctionDef) and not node.name.startswith("__") and node.name not in self.attributes

    def _names(self, node: ast.AST) -> Iterator[str]:
        """Yield the names that a node reads when it runs, and note the attributes."""
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            self.attributes.add(node.attr)
        annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
        for child in ast.iter_child_nodes(node):
            if child not in annotations and not (isinstance(node, ast.ClassDef) and self.is_unused_method(child)):
                yield from self._names(child)

    def _add_name(self, module: str, name: str) -> None:
        statement = self.module(module).bindings.get(name)
        if isinstance(statement, ast.ImportFrom) and str(statement.module).startswith("legal_nlp."):
            self.dependencies[module].add(str(statement.module))
            self._add_name(str(statement.module), name)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            alias = next(alias for alias in statement.names if name in (alias.asname, alias.name))
            source = f"from {statement.module} " if isinstance(statement, ast.ImportFrom) else ""
            self.imports.add(f"{source}import {ast.unparse(alias)}\n")
        elif statement is not None:
            assert self.homes.setdefault(name, module) == module, f"two modules define {name}"
            self.needed[module].add(statement)

    def add_script(self, script: str) -> None:
        _docstring, *statements = self.module(script).statements
        self.needed[script] = {node for node in statements if not isinstance(node, ast.Import | ast.ImportFrom)}
        size = None
        while size != (sum(map(len, self.needed.values())), len(self.attributes)):
            size = (sum(map(len, self.needed.values())), len(self.attributes))
            for module, statement in [(module, node) for module, needed in self.needed.items() for node in needed]:
                for name in self._names(statement):
                    self._add_name(module, name)

    def source(self, module: str) -> str:
        """Return the needed statements of a module, as they are written."""
        parts = []
        for statement in sorted(self.needed[module], key=lambda statement: statement.lineno):
            numbers = set(_line_numbers(statement))
            if isinstance(statement, ast.ClassDef):
                for method in filter(self.is_unused_method, statement.body):
                    numbers -= {_line_numbers(method).start - 1, *_line_numbers(method)}
            parts.append("".join(self.module(module).lines[number] for number in sorted(numbers)))
        return "\n\n".join(parts)


def standalone_source(script: str) -> str:
    """Return the source of the module `script`, with what it imports from legal-nlp copied in above it."""
    bundle = _Bundle()
    bundle.add_script(script)
    # Annotations are not evaluated, so they need no imports, except that a dataclass looks for ClassVar.
    imports = "".join(sorted(bundle.imports | {"from typing import ClassVar\n"}))
    parts = [f"{bundle.module(script).lines[0]}\nfrom __future__ import annotations\n\n{imports}"]
    for module in TopologicalSorter(
        {name: sorted(used) for name, used in sorted(bundle.dependencies.items())}
    ).static_order():
        parts.append(f"# From {module}\n\n\n{bundle.source(module)}")
    return "\n\n".join(parts)
