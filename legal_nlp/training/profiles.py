"""The `profiles` sections of config files, as options that Hydra can choose.

Hydra wants a file for each option, which would scatter a recipe over many. So the file NAME.yaml may have a section for
each profile, over one called `all`. A section's `data`, `encoder`, `model` and `datamodule` each become that group's
option NAME_PROFILE, which a choice on the command line replaces whole. The rest is `profiles/NAME=PROFILE`.
"""

from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from legal_nlp.training.recipe import PROFILES

WHOLE_GROUPS = ("data", "encoder", "model", "datamodule")
PARTLY_SET = ("optimizer", "trainer")
_registered: dict[Path, bytes] = {}
origins: dict[str, Path] = {}  # the file that each GROUP/OPTION comes from


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}


def _register(path: Path, sections: dict[str, Any]) -> None:
    store, shared, name = ConfigStore.instance(), sections.pop("all", {}), path.stem
    for profile in dict.fromkeys([*PROFILES, *sections]):
        section = _merged(shared, sections.get(profile) or {})
        for group in section.keys() & WHOLE_GROUPS:
            store.store(f"{name}_{profile}", section.pop(group), group)
            origins[f"{group}/{name}_{profile}"] = path
        store.store(profile, section, f"profiles/{name}", package="_global_")
        origins[f"profiles/{name}/{profile}"] = path


def register_profiles(folders: Iterable[Path]) -> None:
    # Hydra would copy its whole store each time that it composes, although it copies each option as it loads it.
    ConfigStore.__deepcopy__ = lambda store, memo: store  # type: ignore[attr-defined]
    for path in (path for folder in folders for path in sorted(folder.glob("*/*.yaml"))):
        content = path.read_bytes()
        if b"\nprofiles:" in content and _registered.get(path) != content:
            config: Any = OmegaConf.to_container(OmegaConf.load(path))
            if config["profiles"]:
                _register(path, config["profiles"])
            _registered[path] = content


def register_typed(folders: Iterable[Path], choices: Iterable[tuple[str, str]]) -> None:
    """A recipe sets some keys of these groups. So a user's own option, if typed, is applied once more after it."""
    store = ConfigStore.instance()
    store.repo.pop("typed", None)
    for (group, option), folder in product(choices, folders):
        if group in PARTLY_SET and (path := folder / group / f"{option}.yaml").is_file():
            keys: Any = OmegaConf.to_container(OmegaConf.load(path))
            keys.pop("defaults", None)
            package = "_global_" if b"@package _global_" in path.read_bytes() else group
            store.store(option, keys, f"typed/{group}", package=package)
