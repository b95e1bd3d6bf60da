"""The `profiles` sections of config files, as options that Hydra can choose.

Hydra wants a file for each option, which would scatter a recipe over many. So the file NAME.yaml may have a section for
each profile, over one called `all`. A section's `data`, `encoder`, `model` and `datamodule` each become that group's
option NAME_PROFILE, which a choice on the command line replaces whole. The rest is `profiles/NAME=PROFILE`.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

PROFILES = ("demo", "cpu", "paper")  # from the smallest
WHOLE_GROUPS = ("data", "encoder", "model", "datamodule")
_registered: dict[Path, bytes] = {}


def _register(name: str, sections: dict[str, Any]) -> None:
    store, shared = ConfigStore.instance(), sections.pop("all", {})
    for profile in dict.fromkeys([*PROFILES, *sections]):
        section: Any = OmegaConf.to_container(OmegaConf.merge(shared, sections.get(profile) or {}))
        for group in section.keys() & WHOLE_GROUPS:
            store.store(f"{name}_{profile}", section.pop(group), group)
        store.store(profile, section, f"profiles/{name}", package="_global_")


def register_profiles(folders: Iterable[Path]) -> None:
    for path in (path for folder in folders for path in sorted(folder.glob("*/*.yaml"))):
        content = path.read_bytes()
        if b"\nprofiles:" in content and _registered.get(path) != content:
            config: Any = OmegaConf.to_container(OmegaConf.load(path))
            if config["profiles"]:
                _register(path.stem, config["profiles"])
            _registered[path] = content
