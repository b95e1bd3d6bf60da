"""What a runs folder holds, and freeing the steps that no table, name or interrupted fit needs."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UserError
from legal_nlp.tables.folders import PLANNED, table_in
from legal_nlp.training.steps.names import named_models
from legal_nlp.training.steps.store import CHECKPOINT, Store, is_finished, is_locked, read_inputs


@dataclass(frozen=True)
class Holding:
    name: str
    size: int  # in bytes. A file that is linked twice counts where it is first met
    folders: list[Path]


def _size(folders: Iterable[Path], seen: set[int]) -> int:
    files = {
        (stat := path.lstat()).st_ino: stat.st_size
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file()
    }
    size = sum(size for inode, size in files.items() if inode not in seen)
    seen.update(files)
    return size


def _wanted(runs: Path) -> dict[str, set[str]]:
    """Steps, by what needs them."""
    wanted = {}
    for folder in sorted(runs.glob("tables/*/*/")):
        planned = read_json(folder / PLANNED, list[str], "a list of steps") if (folder / PLANNED).exists() else []
        wanted[f"table {folder.parent.name}@{folder.name}"] = {
            *planned,
            *(table.steps if (table := table_in(folder)) else ()),
        }
    finished = [step for step in runs.glob("steps/*/") if is_finished(step)]
    unscored = {step.name for step in finished if "-fit-" in step.name}.difference(*map(read_inputs, finished))
    wanted["interrupted fits"] = {*unscored, *(file.parent.name for file in runs.glob(f"steps/*/{CHECKPOINT}"))}
    return wanted | {f"model {named.label}": {named.step} for named in named_models(runs)}


def survey(runs: Path) -> tuple[list[Holding], Holding]:
    """What is kept, and the steps that can go. A step that several need is counted under the first."""
    left = {step.name: step for step in sorted(Store(runs).root.glob("steps/*/"))}
    inputs, seen, kept = {name: read_inputs(step) for name, step in left.items()}, set[int](), []
    for owner, names in _wanted(runs).items():
        folders = []
        while names := names & left.keys():
            folders += [left.pop(name) for name in names]
            read = {earlier for name in names for earlier in inputs[name]}
            names = read | {name for name in left if "-test-" in name and inputs[name] & names}
        if folders:
            kept.append(Holding(owner, _size(folders, seen), folders))
    kept += [Holding(f"{name}/", _size([runs / name], seen), []) for name in ("cache", "wandb", "logs", "tables")]
    return kept, Holding("steps that no table or name needs", _size(left.values(), seen), list(left.values()))


def free(runs: Path, steps: Iterable[Path]) -> None:
    """Delete these steps and the cache. Nothing is touched while a step is being made, as it may read them."""
    store = Store(runs)
    if any(map(is_locked, store.locks.glob("*"))):
        raise UserError(f"A job is at work in {runs}, so nothing was freed. Try again when it has ended.")
    for step in steps:
        (step / "step.json").unlink(missing_ok=True)  # first, so that half a folder never passes for finished
        shutil.rmtree(step)
    shutil.rmtree(store.cache, ignore_errors=True)
