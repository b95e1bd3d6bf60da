"""Importing what a config names: from this package, an installed one, the working folder or a saved model."""

import filecmp
import importlib
import pkgutil
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.source.modules import SourceFile, read_module, user_files
from legal_nlp.source.tracing import watch


def import_name(where: str, path: str) -> Any:
    """Import the object at a dotted path. `where` is the config key that names it, for errors."""
    root, folder = path.partition(".")[0], Path.cwd()
    if str(folder) not in sys.path and ((folder / f"{root}.py").is_file() or (folder / root).is_dir()):
        sys.path.append(str(folder))  # a console script's path lacks the working folder
    if root not in sys.modules:
        importlib.invalidate_caches()
    try:
        watch(user_files([path]))
        return pkgutil.resolve_name(path)
    except (AttributeError, ImportError, SyntaxError, ValueError) as error:
        raise UserError(
            f"{where}={path!r} cannot be imported: {error}. Give MODULE.NAME, with MODULE.py in the working folder."
        ) from error


def is_same_file(first: Path, second: Path) -> bool:
    """Return whether two files exist and have the same content."""
    return first.is_file() and second.is_file() and filecmp.cmp(first, second, shallow=False)


def _is_importable_already(folder: Path) -> bool:
    """Return whether ordinary imports would find the same code as `folder` has, with the same files beside it."""
    files = [file for file in folder.rglob("*") if file.is_file() and "__pycache__" not in file.parts]
    roots = set()
    for file in (file for file in files if file.suffix == ".py"):
        name = ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
        module = read_module(name)
        if module is None or module.fingerprint != SourceFile(name, file, file.read_bytes()).fingerprint:
            return False
        roots.add(module.root)
    others = (file for file in files if file.suffix != ".py")
    return all(any(is_same_file(file, root / file.relative_to(folder)) for root in roots) for file in others)


@dataclass(frozen=True)
class _SavedModuleFinder:
    """Serves a saved model's modules to the imports that its own methods make after it has been loaded."""

    folder: Path

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        spec = None if path else PathFinder.find_spec(name, [str(self.folder)])
        callers = (Path(frame.f_code.co_filename) for frame, _ in traceback.walk_stack(sys._getframe()))
        return spec if spec and any(caller.is_relative_to(self.folder) for caller in callers) else None


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Within this block, the modules in `folder` replace any different ones of the same names."""
    if _is_importable_already(folder):
        yield
        return
    folder, roots = folder.resolve(), {path.stem for path in folder.iterdir()}

    def unload() -> dict[str, Any]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in roots}

    replaced, dont_write_bytecode = unload(), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.dont_write_bytecode = dont_write_bytecode
        sys.path.remove(str(folder))
        unload()
        sys.modules.update(replaced)
        if (finder := _SavedModuleFinder(folder)) not in sys.meta_path:
            sys.meta_path.insert(0, finder)
