"""The files, scripts and installed packages that a user's code used during a step, with their checksums.

They are known only once the step has run, so they cannot be in its first name. The store keeps them under that name.
If one has changed by the next command, its new checksum is added to the step's identity, which gives a new name.

Each is keyed by its kind and its location, as in `file weights.txt`, `code {mine}/helper.py` or `package peft`.
`{mine}` stands for the folder from which the module `mine` is imported, so that a project can be moved.
"""

import importlib.util
import re
from collections.abc import Sequence
from pathlib import Path

from legal_nlp.files import json_sha256, sha256
from legal_nlp.source.modules import SourceFile, is_ours, read_module, user_files
from legal_nlp.source.tracing import Access, file_state, paths_in, trace
from legal_nlp.training.steps.graph import Step

Reads = dict[str, str | None]  # None: the code looked for it, and it was not there
UNKNOWN = "changed while it was in use"  # in place of a checksum, so that it matches none


def is_code(key: str) -> bool:
    return key.startswith(("code ", "package "))


def _package_checksum(name: str) -> str | None:
    if (spec := importlib.util.find_spec(name)) is None:
        return None
    files = [file for folder in spec.submodule_search_locations or () for file in sorted(Path(folder).rglob("*"))]
    files = files or [Path(str(spec.origin))]
    return json_sha256([sha256(file) for file in files if file.is_file() and "__pycache__" not in file.parts])


def checksum(key: str) -> str | None:
    """Return the checksum that a key's file, folder listing, script or package has now."""
    kind, _, location = key.partition(" ")
    if kind == "package":
        return _package_checksum(location)
    path = Path(location)
    if (beside := re.fullmatch(r"\{([\w.]+)\}/(.*)", location)) and (module := read_module(beside[1])):
        path = module.root / beside[2]
    if kind == "folder":
        names = sorted(child.name for child in path.iterdir()) if path.is_dir() else None
        return None if names is None else json_sha256([ascii(name) for name in names if name != "__pycache__"])
    if not path.is_file():
        return None
    return SourceFile(path.stem, path, path.read_bytes()).fingerprint if kind == "code" else sha256(path)


def _key(access: Access, code: Sequence[SourceFile], named: Sequence[Path]) -> str:
    beside = [file for file in code if access.path.is_relative_to(file.root)]
    if beside and not any(map(access.path.is_relative_to, named)):
        return f"{access.kind} {{{beside[0].name}}}/{access.path.relative_to(beside[0].root).as_posix()}"
    return f"{access.kind} {access.path}"


def _named_paths(step: Step) -> list[Path]:
    """Return the paths that the arguments of the user's classes name, as far as this step depends on them."""
    arguments = []
    for config in step.code:
        if config is step.recipe.data or config.is_ours:  # a corpus is identified by its content
            continue
        values = config.arguments if is_ours(config.target) else config.class_info.parameters | config.arguments
        if config is step.recipe.model:  # a later step, which inherits the other arguments from its fit
            values = {key: value for key, value in values.items() if key in step.recipe.paper.decoding_keys}
        arguments.append(values)
    return paths_in(arguments)


def reads_of(step: Step) -> Reads:
    """Return what the user's code in a running step has used so far. The runs folder is left out."""
    if not (code := user_files(step.targets)):
        return {}
    named, runs = _named_paths(step), step.recipe.runtime.runs.resolve()
    used = trace(code, named)
    reads = {f"package {name}": _package_checksum(name) for name in used.packages}
    for path, access in used.accesses.items():
        if not path.resolve().is_relative_to(runs):
            key = _key(access, code, named)
            reads[key] = checksum(key) if access.kind == "folder" or file_state(path) == access.state else UNKNOWN
    return dict(sorted(reads.items()))
