"""What a user's code opens and imports while it runs, as seen by an audit hook.

The hook is added when the first class of a user's is imported. What it sees is kept for the whole process, under the
source file that asked for it, since a module that reads a file once may serve many steps.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, Literal

from legal_nlp.source.modules import FRAMEWORKS, PACKAGE, PACKAGE_FOLDER, SourceFile, is_installed, locate, user_files

Kind = Literal["file", "folder", "code"]

# Upgrading one of these retrains nothing. Any other package that a user's code imports is an input of its steps.
_LIBRARIES = {PACKAGE, *FRAMEWORKS, "hydra", "msgspec", "numpy", "omegaconf", "tqdm", "wandb"}
_LIBRARIES |= {"huggingface_hub", "safetensors", "tokenizers"}  # they are upgraded with transformers
# Frames further out than these only started the work.
_OUTERMOST = (f"{PACKAGE}.training.steps", f"{PACKAGE}.training.job", f"{PACKAGE}.tables")
# These open files for their own purposes: to import them, to quote them in a warning, or as a cache.
_BOOKKEEPERS = (
    *("importlib._bootstrap.", "importlib.metadata.", "_frozen_importlib.", "linecache.", "tempfile."),
    *("torch._dynamo.convert_frame.", "torch._inductor.", "triton.", "wandb."),
)
_EVENTS = {"exec", "open", "os.listdir", "os.rename", "os.scandir", "tempfile.mkdtemp"}
_SYSTEM_FOLDERS = [Path(folder) for folder in ("/dev", "/etc", "/proc", "/sys")]


def absolute(path: Path) -> Path:
    """Return an absolute path with no `..` in it. Links are not followed, since one may later point elsewhere."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def file_state(path: Path) -> tuple[int, ...] | None:
    """Return something that changes whenever the file does, or None if it does not exist."""
    try:
        stat = path.stat()
    except (OSError, ValueError):
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


@dataclass
class Access:
    """The last time that a user's code read a file, listed a folder or ran a source file."""

    kind: Kind
    path: Path  # as it was given, so perhaps relative to the working folder
    state: tuple[int, ...] | None  # see `file_state`
    step: int  # how many steps the process had begun
    owners: set[type] = field(default_factory=set)  # of the methods that were running. `object` stands for an import


_accesses: dict[str, dict[Path, Access]] = {}  # by watched source file, and by absolute path
_packages: dict[str, set[str]] = {}  # by watched source file
_written: dict[Path, Kind] = {}  # files and temporary folders, since this step began
_named_before: set[Path] = set()  # by the arguments of earlier steps
_step = 0
_in_step = False
_hooked = False


def _callers(frame: FrameType | None) -> Iterator[tuple[str, FrameType]]:
    """Yield the running frames with their modules' names, from the innermost."""
    while frame and not (module := str(frame.f_globals.get("__name__"))).startswith(_OUTERMOST):
        yield module, frame
        frame = frame.f_back


def _holds_training_data(owner: type | None) -> bool:
    """Return whether a class is a corpus or a DataModule."""
    is_corpus = hasattr(owner, "split") and hasattr(owner, "checksums")
    return is_corpus or (hasattr(owner, "train_dataloader") and not hasattr(owner, "training_step"))


def _owners(frame: FrameType) -> set[type]:
    """Return the classes whose methods are running, or none while training data is being read."""
    owners: set[type] = set()
    for module, caller in _callers(frame):
        if caller.f_code.co_name == "<module>" and caller.f_code.co_filename in _accesses:
            return {object}
        owner = type(caller.f_locals.get("self")) if caller.f_code.co_varnames[:1] == ("self",) else None
        if module.startswith(f"{PACKAGE}.data.") or _holds_training_data(owner):
            return set()
        if owner:
            owners.add(owner)
    return owners


def _record(user: str, kind: Kind, path: Path, owners: set[type]) -> None:
    earlier = _accesses[user].get(key := absolute(path))
    if earlier:
        kind, owners = "code" if earlier.kind == "code" else kind, owners | earlier.owners
    _accesses[user][key] = Access(kind, path, file_state(path), _step, owners)


def _serves_a_step(frame: FrameType) -> bool:
    """Return whether a user's frame is in a step, an import or a method, and not in a script that only calls us."""
    if _in_step:
        return True
    for module, caller in _callers(frame):
        code = caller.f_code
        is_users = code.co_filename in _accesses and module != "__main__"
        if is_users and (code.co_name == "<module>" or code.co_varnames[:1] == ("self",)):
            return True
    return False


def _on_open(frame: FrameType, given: Any, kind: Kind, writes: bool) -> None:
    """Note a file or folder that is being opened, if a user's code asked for it."""
    if not isinstance(given, str | bytes | os.PathLike):  # a file descriptor
        return
    for module, caller in _callers(frame):
        if not writes and f"{module}.".startswith(_BOOKKEEPERS):
            return
        if (user := caller.f_code.co_filename) in _accesses:
            if not _serves_a_step(caller):
                return
            path = Path(os.fsdecode(given))
            full = absolute(path)
            if writes:
                _written[full] = kind
                _accesses[user].pop(full, None)
            elif _is_users(full, Path(user)) and not _is_output(full):
                _record(user, kind, path, _owners(frame))
            return


def _is_output(path: Path) -> bool:
    return path in _written or any(_written.get(parent) == "folder" for parent in path.parents)


def _is_users(path: Path, reader: Path) -> bool:
    """Return whether a file is not the system's, ours, or that of another installed package than its reader's."""
    if "__pycache__" in path.parts or any(map(path.is_relative_to, [PACKAGE_FOLDER, *_SYSTEM_FOLDERS])):
        return False
    return not is_installed(path) or (is_installed(reader) and _package_of(path) == _package_of(reader))


def _on_exec(frame: FrameType, code: CodeType) -> None:
    """Note a module or script that is about to run, if a user's code loaded it."""
    path = Path(code.co_filename)
    if code.co_filename in _accesses:  # it is being reloaded, and will read its files again
        _accesses[code.co_filename] = {}
    for module, caller in _callers(frame):
        if module.partition(".")[0] in _LIBRARIES:
            return
        if (user := caller.f_code.co_filename) in _accesses:
            if not _serves_a_step(caller):
                return
            if is_installed(path):
                _packages.setdefault(user, set()).add(_package_of(path))
            elif path.suffix == ".py" and path.is_file() and _is_users(absolute(path), Path(user)):
                _record(user, "code", path, _owners(frame))
                _accesses.setdefault(code.co_filename, {})
            return


def _package_of(path: Path) -> str:
    """Return the top-level name of an installed file."""
    top = next((part for part in (path, *path.parents) if str(part.parent) in sys.path), path)
    return top.name.partition(".")[0]


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (frame := sys._getframe().f_back) is None:
        return
    if event == "open":
        writes = bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
        _on_open(frame, arguments[0], "file", writes)
    elif event == "os.rename":
        _on_open(frame, arguments[1], "file", writes=True)
    elif event == "tempfile.mkdtemp":
        _on_open(frame, arguments[0], "folder", writes=True)
    elif event in ("os.listdir", "os.scandir"):
        _on_open(frame, arguments[0] or ".", "folder", writes=False)
    elif getattr(arguments[0], "co_name", None) == "<module>":
        _on_exec(frame, arguments[0])


def watch(files: Iterable[SourceFile]) -> None:
    """Start recording what the code in these files opens and imports."""
    global _hooked
    for file in files:
        _accesses.setdefault(str(file.path), {})
    if _accesses and not _hooked:
        _hooked = True
        sys.addaudithook(_hook)


@contextmanager
def running_step() -> Iterator[None]:
    """Mark a step's work. What it writes is its output, and not its input."""
    global _step, _in_step
    _step, _in_step = _step + 1, True
    _written.clear()
    try:
        yield
    finally:
        _in_step = False


def module_name(path: Path) -> str | None:
    """Return the name under which a source file can be imported, if it has been imported under one."""
    for name, module in list(sys.modules.items()):
        if getattr(module, "__dict__", {}).get("__file__") == str(path):  # a lazy module would import on `getattr`
            return name
    return None


def _is_third_party(name: str) -> bool:
    if name in _LIBRARIES or name in sys.stdlib_module_names or not name.isidentifier():
        return False
    file = locate(name) or getattr(sys.modules.get(name), "__file__", None)
    return file is not None and is_installed(Path(file))


@dataclass
class Trace:
    """All that some source files have used."""

    accesses: dict[Path, Access]  # by absolute path
    packages: set[str]  # installed ones, by their top-level names


def _with_weights(accesses: dict[Path, Access]) -> dict[Path, Access]:
    """Add the rest of each model folder that was read, since safetensors and tokenizers open files unseen."""
    unseen = {}
    for path, access in accesses.items():
        if path.name == "config.json" and any(path.parent.glob("*.safetensors")):
            for file in filter(Path.is_file, access.path.parent.iterdir()):
                unseen[absolute(file)] = Access("file", file, file_state(file), access.step, access.owners)
    return unseen | accesses


def _accesses_of(file: SourceFile) -> dict[Path, Access]:
    accesses = dict(_accesses.get(str(file.path), {}))
    if any(path.partition(".")[0] == "importlib" for path in file.imports):
        # Asking for a module that is already loaded leaves no trace, so any that a user's code loaded may be in use.
        for others in list(_accesses.values()):
            loaded = {path: access for path, access in others.items() if access.kind == "code" and module_name(path)}
            accesses = loaded | accesses
    return accesses


def _follow(files: Sequence[SourceFile]) -> Trace:
    """Gather what these source files have used, and what the code that they loaded has."""
    used, pending, seen = Trace({}, set()), list(files), set[Path]()
    while pending:
        if (file := pending.pop()).path in seen:
            continue
        seen.add(file.path)
        accesses = _accesses_of(file)
        used.accesses |= accesses
        roots = {path.partition(".")[0] for path in [file.name, *file.imports]}
        used.packages |= set(filter(_is_third_party, roots | _packages.get(str(file.path), set())))
        for path in (path for path, access in accesses.items() if access.kind == "code" and path.is_file()):
            script = SourceFile(module_name(path) or path.stem, accesses[path].path, path.read_bytes())
            imported = [other for other in user_files(script.imports) if not is_installed(other.path)]
            for other in imported:
                used.accesses.setdefault(other.path, Access("code", other.path, file_state(other.path), _step))
            pending += [script, *imported]
    return used


def trace(files: Sequence[SourceFile], named: Sequence[Path]) -> Trace:
    """Return what these source files have used so far, apart from each other and from what they wrote.

    `named` are the paths that the arguments of their classes name. A file among them always counts, since a compiled
    library can read it unseen. What only an earlier step's arguments named is left out.
    """
    used = _follow(files)
    for path in filter(Path.is_file, named):
        used.accesses.setdefault(absolute(path), Access("file", path, file_state(path), _step))
    named_elsewhere = _named_before.difference(map(absolute, named))
    _named_before.update(map(absolute, named))
    left_out = {file.path for file in files} | _written.keys()
    accesses = {
        path: access
        for path, access in _with_weights(used.accesses).items()
        if path not in left_out and (access.step == _step or not any(map(path.is_relative_to, named_elsewhere)))
    }
    return Trace(accesses, used.packages)


def paths_in(value: Any) -> list[Path]:
    """Return the existing files and folders that the strings in a config value name."""
    if isinstance(value, dict | list | tuple):
        return [path for child in (value.values() if isinstance(value, dict) else value) for path in paths_in(child)]
    return [Path(value)] if isinstance(value, str) and value and file_state(Path(value)) else []
