"""Source files: where a module's file is, what it imports, and a fingerprint that ignores comments and layout."""

import ast
import hashlib
import importlib.util
import logging
import os
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

import psutil

from legal_nlp.errors import UserError

log = logging.getLogger(__name__)

PACKAGE = __name__.partition(".")[0]
PACKAGE_FOLDER = Path(__file__).resolve().parents[1]
# A new version of these retrains nothing. A step's provenance records their versions instead.
FRAMEWORKS = ("torch", "pytorch_lightning", "lightning", "lightning_fabric", "transformers")
_INSTALL_FOLDERS = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]


def is_ours(name: str) -> bool:
    """Return whether a dotted name is in this package."""
    return name.partition(".")[0] == PACKAGE


def is_installed(path: Path) -> bool:
    """Return whether a file is in the standard library or in site-packages."""
    return any(path.is_relative_to(folder) for folder in _INSTALL_FOLDERS)


@cache
def package_checksum() -> str:
    """Return a checksum of all of this package's source files."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(PACKAGE_FOLDER.rglob("*.py")))).hexdigest()


def _is_inert(node: Any) -> bool:
    """Return whether a statement is a docstring or an `if TYPE_CHECKING` block, which run nothing."""
    if isinstance(node, ast.If):
        return isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING" and not node.orelse
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _fields(node: ast.AST) -> Iterator[tuple[str, Any]]:
    """Yield a node's fields, except a function's annotations and empty fields, which vary with Python's version."""
    for name, value in ast.iter_fields(node):
        if isinstance(value, list):
            value = [child for child in value if not _is_inert(child)]
        is_annotation = name == "returns" or (name == "annotation" and isinstance(node, ast.arg))
        if not (is_annotation or name == "kind" or value is None or value == []):
            yield name, value


def _dotted_name(node: ast.AST) -> list[str]:
    """Return the parts of an expression such as `a.b.c`, or nothing for any other node."""
    if isinstance(node, ast.Attribute):
        start = _dotted_name(node.value)
        return [*start, node.attr] if start else []
    return [node.id] if isinstance(node, ast.Name) else []


class _Normalizer:
    """Turns a syntax tree into nested lists, and notes the names that it imports and uses."""

    def __init__(self, package: str) -> None:
        self.package = package
        self.imported: list[str] = []
        self.bindings: dict[str, str] = {}  # local name: the dotted path that was imported under it
        self.used: set[str] = set()

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        prefix = ""
        if isinstance(node, ast.ImportFrom):
            try:
                prefix = importlib.util.resolve_name("." * node.level + (node.module or ""), self.package) + "."
            except ImportError:  # a relative import outside a package, which Python reports if it is run
                return
        for alias in node.names:
            self.imported.append(prefix + alias.name)
            root = alias.name.partition(".")[0]
            self.bindings[alias.asname or root] = prefix + (alias.name if alias.asname else root)

    def visit(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.visit(child) for child in node]
        if not isinstance(node, ast.AST):
            return node
        if name := _dotted_name(node):
            self.used.add(name[0])
            return name
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._note_import(node)
        if isinstance(node, ast.JoinedStr):  # some versions of Python put empty strings among its parts
            return ["f", self.visit([part for part in node.values if getattr(part, "value", None) != ""])]
        return [type(node).__name__, *([field, self.visit(value)] for field, value in _fields(node))]


@dataclass(frozen=True)
class SourceFile:
    name: str  # of its module
    path: Path
    source: bytes

    @property
    def root(self) -> Path:
        """The folder that it is imported from, which holds its top-level package."""
        return self.path.parents[self.name.count(".") + (self.path.stem == "__init__")]

    @cached_property
    def _analysis(self) -> tuple[str, list[str]]:
        normalizer = _Normalizer(self.name if self.path.stem == "__init__" else self.name.rpartition(".")[0])
        tree = normalizer.visit([node for node in ast.parse(self.source, self.path).body if not _is_inert(node)])
        used_imports = sorted({path for name, path in normalizer.bindings.items() if name in normalizer.used})
        return hashlib.sha256(ascii([tree, used_imports]).encode()).hexdigest()[:10], normalizer.imported

    @property
    def fingerprint(self) -> str:
        """A hash that ignores comments, docstrings and layout. Stored steps are named by it, so it must not change."""
        return self._analysis[0]

    @property
    def imports(self) -> list[str]:
        """The dotted paths that its import statements name, including those inside functions."""
        return self._analysis[1]


def locate(name: str) -> Path | None:
    """Return a module's source file without importing it, or None if it has none."""
    if file := getattr(sys.modules.get(name), "__file__", None):
        return Path(file) if file.endswith(".py") else None
    root, *rest = name.split(".")
    try:
        spec = importlib.util.find_spec(root)  # for a top-level name, this imports nothing
    except ValueError:
        spec = None
    if spec is None:
        return None
    if spec.submodule_search_locations is None:
        return Path(spec.origin) if spec.origin and spec.origin.endswith(".py") and not rest else None
    for base in (Path(folder, *rest) for folder in spec.submodule_search_locations):
        for file in (base / "__init__.py", base.with_suffix(".py")):
            # A file system that ignores case would take the class `Tagger` for the module `tagger`.
            if file.is_file() and {base.name, file.name} & set(os.listdir(base.parent)):  # noqa: PTH208
                return file
    return None


@dataclass
class _Snapshot:
    file: SourceFile
    spec: ModuleSpec | None  # of the import that ran this source. A reload makes a new one
    warned: bool = False


_snapshots: dict[Path, _Snapshot] = {}


def _edited_since_import(name: str, path: Path) -> bool:
    """Compare a file's time with the time that its imported module's bytecode was compiled from."""
    bytecode, edited = getattr(sys.modules.get(name), "__cached__", None), path.stat().st_mtime
    if not bytecode or sys.dont_write_bytecode or not Path(bytecode).exists():
        return False
    if edited < psutil.Process().create_time():
        return False
    flags_and_time = Path(bytecode).read_bytes()[4:12]
    return flags_and_time[:4] == bytes(4) and int.from_bytes(flags_and_time[4:], "little") != int(edited) % 2**32


def read_module(name: str) -> SourceFile | None:
    """Return the source that this process runs. A file that was edited after its import counts as it was before."""
    if (path := locate(name)) is None:
        return None
    spec, earlier = getattr(sys.modules.get(name), "__spec__", None), _snapshots.get(path)
    if earlier and spec and (earlier.spec is None or earlier.spec is spec):
        earlier.spec = spec
        if not earlier.warned and not is_ours(name) and path.is_file() and path.read_bytes() != earlier.file.source:
            earlier.warned = True
            log.warning("%s was edited after this process imported it. The edit counts from the next start.", path)
        return earlier.file
    if _edited_since_import(name, path):
        raise UserError(f"{path} was edited after this process imported it. Start it again, or reload the module.")
    file = SourceFile(name, path, path.read_bytes())
    _snapshots[path] = _Snapshot(earlier.file if earlier and earlier.file == file else file, spec)
    return _snapshots[path].file


def imported_files(paths: Iterable[str], follow: Callable[[str, str], bool]) -> list[SourceFile]:
    """Return the files that define the given dotted paths, and all that they import, directly or not.

    `follow(importer, imported)` says whether to go from one module to another; the first importer is "". Installed
    packages are left out, unless `paths` names them.
    """
    paths, read = list(paths), cache(read_module)
    named_roots = {path.partition(".")[0] for path in paths}.difference(FRAMEWORKS)

    @cache
    def files_along(path: str) -> list[SourceFile]:
        parts = path.split(".")
        if parts[0] != PACKAGE and parts[0] not in named_roots:
            top = locate(parts[0])
            if parts[0] in FRAMEWORKS or (top and is_installed(top)):
                return []
        files = [file for end in range(len(parts)) if (file := read(".".join(parts[: end + 1])))]
        return files[-1:] if is_ours(path) else files  # a user's `__init__.py` may change what its modules do

    reached: dict[str, SourceFile] = {}
    pending = [("", path) for path in paths]
    while pending:
        importer, path = pending.pop()
        for file in files_along(path):
            if file.name not in reached and follow(importer, file.name):
                reached[file.name] = file
                pending += [(file.name, imported) for imported in file.imports]
    return [reached[name] for name in sorted(reached)]


def user_files(paths: Iterable[str]) -> list[SourceFile]:
    """Return the user's own files among those that the given dotted paths import."""
    return imported_files([path for path in paths if not is_ours(path)], lambda _, name: not is_ours(name))
