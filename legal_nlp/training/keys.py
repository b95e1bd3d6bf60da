"""The config keys that do not affect a result. Step names, model names, tables and comparisons all leave them out."""

from collections.abc import Iterable

# Each entry also covers the keys below it, as `paths` covers `paths.runs`.
RESULT_NEUTRAL_KEYS = (
    # Where files are. Data is identified by its content.
    "paths",
    "data.root",
    # How a job runs.
    "hydra",
    "threads",
    "evaluation_tokens",
    "checkpoint_seconds",
    "force",
    "keep_runs",
    "trainer.accelerator",
    # What it logs.
    "logger",
    "trainer.log_every_n_steps",
    "trainer.profiler",
    # What it is called.
    "name",
    "profile_name",
    "table",
    "row",
    # What a sweep tells its jobs.
    "sweep",
    "only_step",
    "auto_precision",
)
_ACCELERATOR_CHOICES = ("trainer=auto", "trainer=cpu", "trainer=gpu")


def affects_result(key: str) -> bool:
    """Return whether the value of a dotted config key, such as `trainer.max_epochs`, can change a result."""
    return not any(f"{key}.".startswith(f"{neutral}.") for neutral in RESULT_NEUTRAL_KEYS)


def override_key(override: str) -> str:
    """Return the key or group that an override sets, so `trainer.devices` for `+trainer.devices=2`."""
    return override.partition("=")[0].lstrip("+~")


def result_overrides(overrides: Iterable[str]) -> list[str]:
    """Return the overrides that can change a result within a profile. The profile itself is reported separately."""
    return [
        override
        for override in overrides
        if affects_result(override_key(override).replace("/", "."))
        and override_key(override) != "profile"
        and override not in _ACCELERATOR_CHOICES
    ]
