"""`legal-nlp runs`: say what a runs folder holds, and delete the steps that no table, name or unfinished fit needs."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UserError
from legal_nlp.tables.folders import PLANNED_STEPS
from legal_nlp.tables.table import table_in
from legal_nlp.training.steps.names import named_models
from legal_nlp.training.steps.store import CHECKPOINT, Store, is_finished, is_locked, read_inputs


@dataclass(frozen=True)
class DiskUsage:
    name: str
    size: int  # in bytes. A file with several hard links is counted only where it is first met
    folders: list[Path]


def _size(folders: Iterable[Path], seen_inodes: set[int]) -> int:
    stats = (path.lstat() for folder in folders for path in folder.rglob("*") if path.is_file())
    sizes = {stat.st_ino: stat.st_size for stat in stats if stat.st_ino not in seen_inodes}
    seen_inodes.update(sizes)
    return sum(sizes.values())


def _needed_steps(runs: Path) -> dict[str, set[str]]:
    """Return the names of the steps to keep, by the table, model or fit that needs them."""
    needed = {}
    for folder in sorted(runs.glob("tables/*/*/")):
        plan, table = folder / PLANNED_STEPS, table_in(folder)
        planned = read_json(plan, list[str], "a list of steps") if plan.exists() else []
        needed[f"table {folder.parent.name}@{folder.name}"] = {*planned, *(table.steps if table else ())}
    finished = [step for step in runs.glob("steps/*/") if is_finished(step)]
    unscored = {step.name for step in finished if "-fit-" in step.name}.difference(*map(read_inputs, finished))
    needed["interrupted fits"] = {*unscored, *(file.parent.name for file in runs.glob(f"steps/*/{CHECKPOINT}"))}
    return needed | {f"model {named.label}": {named.step} for named in named_models(runs)}


def survey(runs: Path) -> tuple[list[DiskUsage], DiskUsage]:
    """Return what is kept, and the steps that can go. A step that several need is counted under the first."""
    unclaimed = {step.name: step for step in sorted(Store(runs).root.glob("steps/*/"))}
    inputs = {name: read_inputs(step) for name, step in unclaimed.items()}
    kept, seen = [], set[int]()
    for owner, names in _needed_steps(runs).items():
        folders = []
        while names := names & unclaimed.keys():
            folders += [unclaimed.pop(name) for name in names]
            test_scores = {name for name in unclaimed if "-test-" in name and inputs[name] & names}
            names = test_scores.union(*(inputs[name] for name in names))
        if folders:
            kept.append(DiskUsage(owner, _size(folders, seen), folders))
    kept += [DiskUsage(f"{name}/", _size([runs / name], seen), []) for name in ("cache", "wandb", "logs", "tables")]
    unneeded = list(unclaimed.values())
    return kept, DiskUsage("steps that no table or name needs", _size(unneeded, seen), unneeded)


def free(runs: Path, steps: Iterable[Path]) -> None:
    """Delete these steps and the cache. Nothing is deleted while a step is running, since it may read them."""
    store = Store(runs)
    if any(map(is_locked, store.locks.glob("*"))):
        raise UserError(f"A job is at work in {runs}, so nothing was freed. Try again when it has ended.")
    for step in steps:
        (step / "step.json").unlink(missing_ok=True)  # first, so that half a folder never passes for finished
        shutil.rmtree(step)
    shutil.rmtree(store.cache, ignore_errors=True)
