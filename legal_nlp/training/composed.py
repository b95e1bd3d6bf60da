"""Configs that are composed once. A table has many, and Hydra takes a third of a second for each."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import hydra
import msgspec
from omegaconf import DictConfig, OmegaConf

from legal_nlp import __version__
from legal_nlp.files import json_sha256, runs_folder, write_json
from legal_nlp.training import profiles
from legal_nlp.training.config import CONF, config_folders, own_hydra, quote_if_needed

_in_memory: dict[str, Any] = {}


def _is_ours(group: str, option: str | None) -> bool:
    """An option from elsewhere may change with no trace in `conf/`."""
    name = f"{group.partition('@')[0]}/{option}"
    file = profiles.origins.get(name, CONF / f"{name}.yaml")
    return option is None or group.startswith(("hydra/", "typed/")) or (file.is_relative_to(CONF) and file.is_file())


def composed(overrides: Sequence[str]) -> DictConfig:
    """As `compose`. One that comes from `conf/` alone is kept, with its interpolations, until a file there changes."""
    files = [file.read_bytes() for file in sorted(CONF.rglob("*.yaml"))]
    key = json_sha256([__version__, hydra.__version__, files, overrides])
    has_cache = runs_folder().is_dir() and not any("paths." in override for override in overrides)
    path = runs_folder() / "cache" / "configs" / f"{key[:32]}.json"
    if has_cache and key not in _in_memory:
        with suppress(OSError, msgspec.DecodeError):
            _in_memory[key] = msgspec.json.decode(path.read_bytes(), type=dict)
    if key not in _in_memory:
        with own_hydra(overrides):
            cfg = hydra.compose("config", list(map(quote_if_needed, overrides)), return_hydra_config=True)
        sources = {source.provider for source in cfg.hydra.runtime.config_sources} - {"hydra", "main", "schema"}
        chosen = cfg.hydra.runtime.choices.items()
        if config_folders(overrides) or sources or not all(_is_ours(*choice) for choice in chosen):
            return OmegaConf.masked_copy(cfg, [str(name) for name in cfg if name != "hydra"])
        _in_memory[key] = OmegaConf.to_container(cfg)
        del _in_memory[key]["hydra"]
    if has_cache and not path.exists() and msgspec.json.decode(msgspec.json.encode(_in_memory[key])) == _in_memory[key]:
        write_json(path, _in_memory[key], indent=-1)
    return OmegaConf.create(_in_memory[key])
