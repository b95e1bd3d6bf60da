"""Importing what a config names: from the package, from anything installed, or from the working folder."""

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.source.modules import read_module


def import_name(where: str, path: str) -> Any:
    """`where` is the key that names it. A console script's path lacks the working folder, so it is added last."""
    root, folder = path.partition(".")[0], Path.cwd()
    if str(folder) not in sys.path and ((folder / f"{root}.py").is_file() or (folder / root).is_dir()):
        sys.path.append(str(folder))
    if root not in sys.modules:
        importlib.invalidate_caches()
    try:
        return pkgutil.resolve_name(path)
    except (AttributeError, ImportError, SyntaxError, ValueError) as error:
        raise UserError(
            f"{where}={path!r} cannot be imported: {error}. Give MODULE.NAME, with MODULE.py in the working folder."
        ) from error


def _is_what_imports(folder: Path, file: Path) -> bool:
    found = read_module(".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"))
    return found is not None and found.source == file.read_bytes()


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Within it, the modules in `folder` take the place of any others of their names, unless they are the same."""
    if all(_is_what_imports(folder, file) for file in folder.rglob("*.py")):
        yield
        return
    roots = {path.stem for path in folder.iterdir()}

    def take_out() -> dict[str, Any]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in roots}

    others, writes = take_out(), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes
        sys.path.remove(str(folder))
        take_out()
        sys.modules.update(others)
