"""How a saved model names its class, and how a user's code and the files that it needs travel with it."""

import pkgutil
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from legal_nlp.errors import UserError, unknown
from legal_nlp.files import json_sha256
from legal_nlp.papers import papers
from legal_nlp.source.importing import import_name, importing_from, is_same_file
from legal_nlp.source.modules import SourceFile, is_ours, locate, read_module, user_files
from legal_nlp.source.signatures import is_node
from legal_nlp.source.tracing import absolute, module_name, paths_in, trace
from legal_nlp.systems import MODELS

if TYPE_CHECKING:
    from legal_nlp.papers.predictor import Predictor

# Folders within a saved model.
CODE = "code"  # the user's modules, and the files that they read from beside themselves
FILES = "files"  # the files that the model's arguments name


def require_file(target: str) -> None:
    """Refuse a class that has no source file, such as one in a notebook."""
    module = target.rpartition(".")[0]
    if module == "__main__" or (locate(module) is None and locate(module.rpartition(".")[0] or module) is None):
        raise UserError(
            f"{target} is not in a module, so it cannot be saved or told from an edit of it. Move it to a .py file."
        )


def _class_path(model_class: type) -> str:
    return f"{model_class.__module__}.{model_class.__qualname__}"


def saved_name(model: "Predictor") -> str:
    """Return the name under which a model's class is saved: a short one for ours, and the path of a user's."""
    if not model.origin.paper:
        raise UserError("This model was not made by `legal_nlp.build`, so it is not known which paper it is of.")
    path = _class_path(type(model))
    require_file(path)
    listed = paper.models | MODELS if (paper := papers().get(model.origin.paper)) else {}
    return next((name for name, target in listed.items() if target == path), path)


def _bundled_path(given: Path) -> Path:
    """Return where a saved model keeps the file or folder that an argument names."""
    return Path(FILES, json_sha256(str(given))[:8], given.name.strip(".") or "folder")


def _files_to_bundle(
    classes: Sequence[str], code: Sequence[SourceFile], named: Sequence[Path]
) -> Iterator[tuple[Path, Path]]:
    """Yield each file that the model has used, with its place in the saved model. Training data is not among them."""
    roots = {file.root for file in code}
    for path, access in trace(code, named).accesses.items():
        if not path.is_file():
            continue
        is_models = any(owner is object or _class_path(owner) in classes for owner in access.owners)
        arguments = [given for given in named if path.is_relative_to(absolute(given))]
        for given in arguments:
            if is_models or given.is_file():
                yield path, _bundled_path(given) / path.relative_to(absolute(given))
        module = read_module(name) if access.kind == "code" and (name := module_name(path)) else None
        if module and (is_models or not access.owners):
            yield path, CODE / path.relative_to(module.root)
        elif is_models and access.path.is_absolute() and not arguments:
            yield from ((path, CODE / path.relative_to(root)) for root in roots if path.is_relative_to(root))


def bundle_user_code(model: "Predictor", settings: Mapping[str, Any], folder: Path) -> None:
    """Copy into a saved model the user's code that it runs, and the files that this code has used so far.

    A file that is there already is left as it is.
    """
    parts = [value for value in settings.values() if is_node(value) and not is_ours(value["_target_"])]
    classes = [_class_path(type(model)), *(part["_target_"] for part in parts)]
    if not (code := user_files(classes)):
        return
    classes += [_class_path(import_name("model", part["_target_"])) for part in parts]  # they may be re-exported
    for file in code:
        if not (copy := folder / CODE / file.path.relative_to(file.root)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.source)
    named = paths_in(parts if is_ours(classes[0]) else dict(settings))
    for path, destination in _files_to_bundle(classes, code, named):
        if not (folder / destination).exists() and not path.is_relative_to(absolute(folder)):
            (folder / destination).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / destination)


def with_bundled_files(folder: Path, value: Any) -> Any:
    """Point a saved model's settings at its own copy of each file that has since moved or changed."""
    if isinstance(value, dict):
        return {key: with_bundled_files(folder, child) for key, child in value.items()}
    if isinstance(value, list):
        return [with_bundled_files(folder, child) for child in value]
    if not (isinstance(value, str) and value and (folder / FILES).is_dir()):
        return value
    copy = folder / _bundled_path(Path(value))
    files = filter(Path.is_file, [copy, *copy.rglob("*")])
    is_unchanged = all(is_same_file(file, value / file.relative_to(copy)) for file in files)
    return value if is_unchanged else str(copy.absolute())


@contextmanager
def model_class(folder: Path, paper: str, name: str, parts: Sequence[str], trust_code: bool) -> Iterator[Any]:
    """Yield the class that a saved model names. Within the block, the user's code is the copy that was saved."""
    from legal_nlp.papers.predictor import Predictor

    is_path = "." in name
    foreign = [name, *parts] if is_path else parts
    if foreign and not trust_code:
        raise UserError(
            f"{folder} names code that is not part of legal-nlp: {', '.join(foreign)}. Loading it runs that code, "
            f"of which {folder / CODE} has a copy to read. "
            "If you trust it, give --trust-code, or in Python trust_code=True."
        )
    with importing_from(folder / CODE) if foreign else nullcontext():
        if is_path:
            cls = import_name("model", name)
        elif paper not in papers():
            raise unknown("paper", paper, papers())
        elif name not in (models := papers()[paper].models | MODELS):
            raise unknown(f"{paper} model", name, models)
        else:
            cls = pkgutil.resolve_name(models[name])
        if not (isinstance(cls, type) and issubclass(cls, Predictor)):
            raise UserError(f"{folder} names {name}, which is no model.")
        yield cls
