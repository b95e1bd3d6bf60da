"""A script of ours as one file that needs no legal-nlp."""

import ast
import importlib
import inspect
from collections.abc import Iterable

from legal_nlp.source.modules import is_ours


class Module:
    def __init__(self, name: str) -> None:
        self.source = inspect.getsource(importlib.import_module(name))
        self.statements = ast.parse(self.source).body
        self.definitions: dict[str, list[ast.stmt]] = {}
        for statement in self.statements:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                self.definitions[statement.name] = [statement]
            elif isinstance(statement, ast.Assign):
                names = (node.id for node in ast.walk(statement.targets[0]) if isinstance(node, ast.Name))
                self.definitions |= {name: [statement] for name in names}


def _source(module: Module, statement: ast.stmt) -> str:
    return ast.get_source_segment(module.source, statement) or ""


def _definitions(module: Module, names: Iterable[str]) -> str:
    """Those named, and all of the same module that they use."""
    owed, found = list(names), set[ast.stmt]()
    while owed:
        for statement in set(module.definitions.get(owed.pop(), ())) - found:
            found.add(statement)
            owed += [node.id for node in ast.walk(statement) if isinstance(node, ast.Name)]
    ordered = [statement for statement in module.statements if statement in found]
    return "".join(
        "\n\n" * isinstance(each, ast.FunctionDef | ast.ClassDef) + _source(module, each) + "\n" for each in ordered
    )


def standalone(name: str) -> str:
    """What it imports from us is copied in above its last statement, so the copy cannot drift from what `ask` runs."""
    script, copied = Module(name), []
    text = script.source
    for each in script.statements:
        if isinstance(each, ast.ImportFrom) and each.module and is_ours(each.module):
            text = text.replace(f"{_source(script, each)}\n", "")
            code = _definitions(Module(each.module), (alias.name for alias in each.names))
            copied.append(f"# From legal-nlp's {each.module.partition('.')[2]}\n{code}\n\n")
    above, start, rest = text.rpartition("if __name__ ==")
    return "".join([above, *copied, start, rest])
