"""Composing configs from `conf/`, and reading the overrides that users type."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from legal_nlp.errors import UnavailableError, UserError, nearest, unknown
from legal_nlp.files import PROJECT
from legal_nlp.training.profiles import register_profiles, register_typed
from legal_nlp.training.steps.names import model_folder, published_model

CONF = PROJECT / "conf"
SEARCH_PATH = "hydra.searchpath"


def quote(text: str) -> str:
    """A string as an override's value."""
    escaped = re.sub(r"(\\*)('|\Z)", lambda match: 2 * match[1] + ("\\'" if match[2] else ""), text)
    return f"'{escaped}'"


def config_dir(folder: str | Path) -> str:
    """The override that does what Hydra's --config-dir does."""
    if not Path(folder).is_dir():
        raise UserError(f"--config-dir {folder} is not a folder. Give the one that holds experiment/ or another group.")
    return f"{SEARCH_PATH}=[{quote(f'file://{Path(folder).resolve()}')}]"


def quote_if_needed(override: str, sweep: bool = False) -> str:
    """Hydra's grammar refuses unquoted Chinese, in paths too. In a sweep or a list, commas still separate."""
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


def _mistyped(error: Exception) -> UserError | None:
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
def explained() -> Iterator[None]:
    """Turn Hydra's and OmegaConf's complaints about a config into a UserError."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        cause = error.__cause__
        if isinstance(cause, UserError):  # raised inside hydra.utils.instantiate
            raise cause from None
        if isinstance(error, hydra.errors.InstantiationException):
            raise
        missing = re.search(r"Could not find '([^']+)/([^/']+)'", str(error))
        if isinstance(error, MissingConfigException) and missing and error.options:
            raise unknown(missing[1], missing[2], error.options) from error
        if mistyped := _mistyped(error):
            raise mistyped from error
        lines = [line for line in str(error).splitlines()[:2] if line and not line.startswith((" ", "See "))]
        raise UserError("\n".join([*lines, "`legal-nlp train --cfg job` shows the keys."])) from error


def register_options(folders: Sequence[str], overrides: Sequence[str]) -> None:
    """Those that no file holds."""
    register_profiles([CONF, *map(Path, folders)])
    typed = (override.partition("=") for override in overrides)
    register_typed([*map(Path, folders)], [(key, each) for key, _, listed in typed for each in listed.split(",")])


@contextmanager
def own_hydra(overrides: Sequence[str] = ()) -> Iterator[None]:
    """Hydra on `conf/` and the user's config folders. A program that is a Hydra application gets its own back."""
    hosts = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with explained(), hydra.initialize_config_dir(str(CONF), "legal-nlp", version_base="1.3"):
            register_options(config_folders(overrides), overrides)
            yield
    finally:
        GlobalHydra.instance().hydra = hosts


def config_folders(overrides: Sequence[str]) -> list[str]:
    """Those that `config_dir` has named."""
    given = [override for override in overrides if override.startswith(f"{SEARCH_PATH}=")]
    paths: list[Any] = [parsed.value() for parsed in parse_overrides(given)]
    return [str(path).removeprefix("file://") for listed in paths for path in listed]


def parse_overrides(overrides: Sequence[str]) -> list[Override]:
    with explained():
        return OverridesParser.create().parse_overrides([quote_if_needed(override) for override in overrides])


def compose(overrides: Sequence[str] = ()) -> DictConfig:
    """The config that `legal-nlp train` would run with these overrides."""
    if isinstance(overrides, str):
        raise UserError(f"Give the overrides as a list, such as {overrides.split()}.")
    with own_hydra(overrides):
        return hydra.compose("config", [quote_if_needed(override) for override in overrides])


def compose_launcher(overrides: Sequence[str]) -> DictConfig:
    """The `hydra.launcher` that these overrides choose."""
    with own_hydra(overrides):
        return hydra.compose("config", list(overrides), return_hydra_config=True).hydra.launcher


def _with_users_own(cfg: DictConfig) -> DictConfig:
    """`own_data` and `start_from` each stand for several overrides."""
    cfg = copy.deepcopy(cfg)
    with open_dict(cfg):
        if cfg.get("own_data"):
            cfg.data = {"_target_": "legal_nlp.papers.own_data.OwnData", "paper": "${paper}", "file": "${own_data}"}
        if cfg.get("start_from"):
            cfg.pretraining = {}
        if cfg.get("own_data") and cfg.get("start_from"):
            with suppress(UnavailableError):  # planning reports it, and a table then goes on with its other rows
                given, runs = str(cfg.start_from), Path(str(cfg.paths.runs)).expanduser()
                cfg.data.start_from = published_model(given, runs) or str(model_folder(given, runs))
    return cfg


def resolve(cfg: DictConfig) -> dict[str, Any]:
    """As plain containers, with no interpolation left."""
    with explained():
        given = _with_users_own(cfg) if cfg.get("own_data") or cfg.get("start_from") else cfg
        resolved: Any = OmegaConf.to_container(
            OmegaConf.masked_copy(given, [str(k) for k in given if k != "hydra"]), resolve=True, throw_on_missing=True
        )
    return {key: value for key, value in resolved.items() if key != "profiles"}


def instantiate(node: dict[str, Any], **given: Any) -> Any:
    """Call a config node's `_target_`. The objects in `given` reach it as they are, dataclasses too."""
    with explained():
        return hydra.utils.instantiate(node, _partial_=True, _convert_="all")(**given)
