"""Compose configs from `conf/` and users' folders, and turn Hydra's errors into short messages."""

import copy
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import hydra
import msgspec
from hydra.conf import HydraConf
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, InstantiationException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from legal_nlp.errors import UnavailableError, UserError, nearest, unknown
from legal_nlp.files import PROJECT, json_sha256, runs_folder, write_json
from legal_nlp.training.keys import override_key
from legal_nlp.training.steps.names import model_folder, published_model

CONF = PROJECT / "conf"
SEARCH_PATH = "hydra.searchpath"
_PROFILES_REMOVED = (
    "has a `profiles:` section, which is no longer read. Move each profile's keys to preset/NAME/PROFILE.yaml in your "
    "config folder, and list `optional /preset/NAME: ${profile}` in the experiment's defaults. "
    "docs/training.md has an example, under 'Your own experiment'."
)
_composed: dict[str, Any] = {}  # the cache of `compose_cached`, by its key


def quote(text: str) -> str:
    """Quote a string so that Hydra reads it as the literal value of an override."""
    escaped = re.sub(r"(\\*)('|\Z)", lambda match: 2 * match[1] + ("\\'" if match[2] else ""), text)
    return f"'{escaped}'"


def quote_if_needed(override: str, sweep: bool = False) -> str:
    """Quote Chinese in an override's value, which Hydra's grammar refuses. Commas in a sweep or list still separate."""
    key, equals, value = override.partition("=")
    if not equals or value.isascii():
        return override
    try:
        OverridesParser.create().parse_overrides([override])
    except OverrideParseException:
        if sweep or value.startswith("["):
            return f"{key}=" + re.sub(r"[^,\[\]]+", lambda m: m[0] if m[0].isascii() else quote(m[0].strip()), value)
        return f"{key}={quote(value)}"
    return override


def parse_overrides(overrides: Sequence[str]) -> list[Override]:
    with explain_hydra_errors():
        return OverridesParser.create().parse_overrides([quote_if_needed(override) for override in overrides])


def config_dir(folder: str | Path) -> str:
    """Return the override that adds a folder of configs, as Hydra's --config-dir does."""
    if not Path(folder).is_dir():
        raise UserError(f"--config-dir {folder} is not a folder. Give the one that holds experiment/ or another group.")
    return f"{SEARCH_PATH}=[{quote(f'file://{Path(folder).resolve()}')}]"


def config_folders(overrides: Sequence[str]) -> list[str]:
    """Return the folders that these overrides add to Hydra's search path."""
    given = [override for override in overrides if override.startswith(f"{SEARCH_PATH}=")]
    search_paths: list[Any] = [override.value() for override in parse_overrides(given)]
    return [str(path).removeprefix("file://") for search_path in search_paths for path in search_path]


def _unknown_key_error(error: Exception) -> UserError | None:
    cause, override = error.__cause__, re.search(r"Could not override '([^']+)'", str(error))
    if not (override and isinstance(cause, OmegaConfBaseException) and isinstance(cause.parent_node, DictConfig)):
        return None
    known = [str(key) for key in cause.parent_node]
    if "profile_name" in known:  # the top level, where groups are chosen too
        known += [path.relative_to(CONF).as_posix() for path in CONF.glob("**/")]
    hint = nearest(str(cause.key), known)
    return UserError(
        f"There is no key {override[1]!r}. {hint}`legal-nlp train --cfg job` shows the keys, and +KEY=VALUE adds one."
    )


@contextmanager
def explain_hydra_errors() -> Iterator[None]:
    """Turn Hydra's and OmegaConf's errors about a config into a UserError."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        if isinstance(error.__cause__, UserError):  # raised while Hydra instantiated a sweeper or a launcher
            raise error.__cause__ from None
        if isinstance(error, InstantiationException):
            raise
        if isinstance(error, MissingMandatoryValue):
            raise UserError(f"{error.full_key} has no default. Give {error.full_key}=VALUE.") from error
        missing = re.search(r"Could not find '([^']+)/([^/']+)'", str(error))
        if isinstance(error, MissingConfigException) and missing and error.options:
            raise unknown(missing[1], missing[2], error.options) from error
        if unknown_key := _unknown_key_error(error):
            raise unknown_key from error
        lines = [line for line in str(error).splitlines()[:2] if line and not line.startswith((" ", "See "))]
        raise UserError("\n".join([*lines, "`legal-nlp train --cfg job` shows the keys."])) from error


def check_config_folders(folders: Iterable[str]) -> None:
    """Refuse a user's config file whose settings Hydra would silently ignore."""
    for folder in map(Path, folders):
        for path in sorted([*folder.glob("*/*.yaml"), *folder.glob("*/*/*.yaml")]):
            content, shipped = path.read_bytes(), CONF / path.relative_to(folder)
            if re.search(rb"^profiles:", content, re.MULTILINE):
                raise UserError(f"{path} {_PROFILES_REMOVED}")
            if shipped.is_file() and shipped.read_bytes().splitlines() != content.splitlines():
                raise UserError(
                    f"{path} has the name of one of legal-nlp's own configs, which Hydra would read in its place. "
                    "Give it another name, and choose it by that name."
                )


def check_chosen_files(cfg: DictConfig, hydra_config: HydraConf) -> None:
    """Refuse a user's `optimizer=` or `trainer=` file if the experiment or the baseline then replaces its values."""
    typed_keys = set(map(override_key, hydra_config.overrides.task))
    folders = [Path(source.path) for source in hydra_config.runtime.config_sources if source.schema == "file"]
    for group in sorted(typed_keys & {"optimizer", "trainer"}):
        option = hydra_config.runtime.choices.get(group)
        paths = (folder / group / f"{option}.yaml" for folder in folders)
        path = next(filter(Path.is_file, paths), None)
        if path is None or path.is_relative_to(CONF):
            continue
        in_file: Any = OmegaConf.to_container(OmegaConf.load(path))
        final: Any = OmegaConf.to_container(cfg[group])
        for name, value in in_file.get(group, in_file).items():  # it may have the global package
            if f"{group}.{name}" not in typed_keys and final.get(name, value) != value:
                raise UserError(
                    f"{path} sets {group}.{name} to {value}, but the experiment or the baseline then sets it to "
                    f"{final[name]}. Say which you mean, by adding {group}.{name}=VALUE to the command."
                )


@contextmanager
def initialize_hydra(overrides: Sequence[str] = ()) -> Iterator[None]:
    """Initialise Hydra on `conf/`. A caller that is itself a Hydra application gets its own Hydra back afterwards."""
    check_config_folders(config_folders(overrides))
    callers_hydra = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with explain_hydra_errors(), hydra.initialize_config_dir(str(CONF), "legal-nlp", version_base="1.3"):
            yield
    finally:
        GlobalHydra.instance().hydra = callers_hydra


def compose_with_hydra(overrides: Sequence[str]) -> tuple[DictConfig, Any]:
    """Return the job's config, and Hydra's own: its launcher, its mode and the options that it chose."""
    if isinstance(overrides, str):
        raise UserError(f"Give the overrides as a list, such as {overrides.split()}.")
    with initialize_hydra(overrides):
        cfg = hydra.compose("config", list(map(quote_if_needed, overrides)), return_hydra_config=True)
    hydra_config = cfg.hydra
    with open_dict(cfg):
        del cfg["hydra"]
    return cfg, hydra_config


def compose(overrides: Sequence[str] = ()) -> DictConfig:
    """Return the config that `legal-nlp train` would run with these overrides."""
    cfg, hydra_config = compose_with_hydra(overrides)
    check_chosen_files(cfg, hydra_config)
    return cfg


def _is_from_conf_alone(hydra_config: HydraConf) -> bool:
    """Return whether every chosen option is a file in `conf/`, so that no change to one can go unnoticed."""
    providers = {source.provider for source in hydra_config.runtime.config_sources}
    return providers <= {"hydra", "main", "schema"} and all(
        option is None or group.startswith("hydra/") or (CONF / group.partition("@")[0] / f"{option}.yaml").is_file()
        for group, option in hydra_config.runtime.choices.items()
    )


def compose_cached(overrides: Sequence[str]) -> DictConfig:
    """Compose a config as `compose` does, but remember it, since a table has many and each takes 0.1 seconds.

    Only a config that comes from `conf/` alone is remembered, with its interpolations, and until a file there changes.
    """
    files = [(file.name, file.read_bytes()) for file in sorted(CONF.rglob("*.yaml"))]
    key = json_sha256([hydra.__version__, files, overrides])
    on_disk = runs_folder().is_dir() and not any("paths." in override for override in overrides)
    path = runs_folder() / "cache" / "configs" / f"{key[:32]}.json"
    if on_disk and key not in _composed:
        with suppress(OSError, msgspec.DecodeError):
            _composed[key] = msgspec.json.decode(path.read_bytes(), type=dict)
    if key not in _composed:
        cfg, hydra_config = compose_with_hydra(overrides)
        if not _is_from_conf_alone(hydra_config):
            check_chosen_files(cfg, hydra_config)
            return cfg
        _composed[key] = OmegaConf.to_container(cfg)
    config = _composed[key]
    if on_disk and not path.exists() and msgspec.json.decode(msgspec.json.encode(config)) == config:  # JSON has no inf
        write_json(path, config, indent=-1)
    return OmegaConf.create(config)


def _expand_shortcuts(cfg: DictConfig) -> DictConfig:
    """Return a copy of the config with the overrides that `own_data` and `start_from` stand for."""
    cfg = copy.deepcopy(cfg)
    with open_dict(cfg):
        if cfg.get("own_data"):
            cfg.data = {"_target_": "legal_nlp.papers.own_data.OwnData", "paper": "${paper}", "file": "${own_data}"}
        if cfg.get("start_from"):
            cfg.pretraining, cfg.teacher = {}, {}
        if cfg.get("own_data") and cfg.get("start_from"):
            with suppress(UnavailableError):  # planning reports it, and a table then goes on with its other rows
                name, runs = str(cfg.start_from), Path(str(cfg.paths.runs)).expanduser()
                cfg.data.start_from = published_model(name, runs) or str(model_folder(name, runs))
    return cfg


def resolve(cfg: DictConfig) -> dict[str, Any]:
    """Return the job's config as plain containers, with every interpolation resolved."""
    if "profiles" in cfg:
        raise UserError(f"This config {_PROFILES_REMOVED}")
    with explain_hydra_errors():
        if cfg.get("own_data") or cfg.get("start_from"):
            cfg = _expand_shortcuts(cfg)
        job = OmegaConf.masked_copy(cfg, [str(key) for key in cfg if key != "hydra"])
        resolved: Any = OmegaConf.to_container(job, resolve=True, throw_on_missing=True)
    return resolved
