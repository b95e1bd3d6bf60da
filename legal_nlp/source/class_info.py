"""What planning needs to know about a class that a config names.

The class is imported and inspected. Importing a model takes seconds, since it imports torch, so within
`cached_class_info` the answers for our own classes are kept on disk. A finished table is then shown without torch.
"""

import inspect
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.files import json_sha256, write_text
from legal_nlp.source.importing import import_name
from legal_nlp.source.modules import is_ours, package_checksum
from legal_nlp.source.signatures import check_arguments, parameters_of

_LIBRARIES = {"torch": "torch", "pytorch_lightning": "pytorch-lightning"}  # import name: distribution
_cache: dict[str, str] | None = None  # question: answer, both as JSON


@contextmanager
def cached_class_info(folder: Path) -> Iterator[None]:
    """Keep what is learnt about our classes in `folder`, until the package or one of its libraries changes."""
    global _cache
    key = json_sha256([package_checksum(), *map(version, _LIBRARIES.values())])
    path, stored = folder / "classes" / f"{key[:16]}.json", {}
    with suppress(OSError, ValueError):  # a missing or cut-off file is written again
        stored = json.loads(path.read_bytes())
    outer, _cache = _cache, dict(stored)
    try:
        yield
        if _cache != stored:
            write_text(path, json.dumps(_cache))
    finally:
        _cache = outer


def _inspect(where: str, path: str, question: Any, answer: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    """Import the class at `path` and return `answer(cls)`, unless the cache can spare the import."""
    cache = _cache if is_ours(path) or path.partition(".")[0] in _LIBRARIES else None
    key = repr([path, question])
    if cache and key in cache and path.rpartition(".")[0] not in sys.modules:
        return json.loads(cache[key])
    if not callable(target := import_name(where, path)):
        raise UserError(f"{where}={path!r} is not a class. Give MODULE.CLASS.")
    result = answer(target)
    if cache is not None:
        with suppress(TypeError):  # a value that JSON cannot hold is not cached
            cache[key] = json.dumps(result)
    return result


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(_is_plain, value))
    return isinstance(value, int | float | str | None)


def _describe(target: Any) -> dict[str, Any]:
    names = [name for name in dir(target) if not name.startswith("_")] if inspect.isclass(target) else []
    attributes = {name: inspect.getattr_static(target, name, None) for name in names}
    return {
        "lineage": [f"{base.__module__}.{base.__qualname__}" for base in getattr(target, "__mro__", [target])],
        "parameters": {name: p.default if _is_plain(p.default) else None for name, p in parameters_of(target).items()},
        "attributes": {name: value if _is_plain(value) else True for name, value in attributes.items()},
    }


@dataclass(frozen=True)
class ClassInfo:
    path: str  # as the config names it
    lineage: list[str]  # the paths of the class and its bases
    parameters: dict[str, Any]  # the constructor's, each with its default, or None if that is not a plain value
    attributes: dict[str, Any]  # the public ones, each with its value, or True for a method or another object

    def descends_from(self, path: str) -> bool:
        return path in self.lineage

    def implements(self, protocol: type) -> bool:
        """Return whether the class has every method of a protocol."""
        methods = [name for name, value in vars(protocol).items() if callable(value) and not name.startswith("_")]
        return all(self.attributes.get(name) is not None for name in methods)

    def check(self, where: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """Validate constructor arguments, and return those that are not defaults. See `check_arguments`."""
        return _inspect(where, self.path, given, lambda target: check_arguments(where, target, given))


def class_info(where: str, path: str) -> ClassInfo:
    """Describe the class or function at `path`. `where` is the config key that names it, for errors."""
    return ClassInfo(path, **_inspect(where, path, None, _describe))
