"""The code that a step runs, as far as it differs from what a maintainer has stamped.

`stamp.json` has a fingerprint for each of our definitions that can decide a result. While the code agrees with it, the
papers' versions speak for the code. Any other code, and all of a user's, is hashed into the step's name.

After a change, raise a version if results may differ, and then run: python -m legal_nlp.training.steps.stamp
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from legal_nlp.files import write_json
from legal_nlp.source.fingerprints import NOTHING, fingerprints
from legal_nlp.source.modules import PACKAGE, Name, is_ours

STAMP = Path(__file__).with_name("stamp.json")


def _within(*packages: str) -> tuple[str, ...]:
    return tuple(f"{PACKAGE}.{package}." for package in packages)


# What decides where, when and how loudly a step is made, but not what comes out.
_NEUTRAL = _within("bounds", "cli", "data.downloads", "errors", "inference", "progress", "signals", "source", "tables")
_NEUTRAL += _within(
    *(
        f"training.{each}"
        for each in (
            *(f"steps.{n}" for n in ("graph", "identity", "names", "plan", "reasons", "stamp", "store", "sweeps")),
            "launch",
            "config",
            "composed",
            "job",
            "parsing",
            "profiles",
        )
    )
)
_NEUTRAL += _within(
    "training.recipe", "training.optimizing", "training.callbacks.progress", "training.callbacks.monitors"
)
_NEUTRAL += _within("training.preflight", "format1", "papers.results")
_ADDING_UP = _within("metrics.scores", "metrics.confidence")
_STAMPED = ("data", "metrics", "nn", "papers", "text", "training")


def _decides_scores(user: Name, used: Name) -> bool:
    return not f"{used.module}.".startswith(_NEUTRAL)


def _decides_weights(user: Name, used: Name) -> bool:
    """A fit reaches the scorer through its task, but learns nothing from it. So a mended metric retrains nothing."""
    scores = used.name in ("score", "examples") or f"{used.module}.".startswith(_within("metrics"))
    through_task = user.name == "TASK" and scores
    return _decides_scores(user, used) and not through_task and not f"{used.module}.".startswith(_ADDING_UP)


@cache
def _stamped() -> dict[str, str]:
    return json.loads(STAMP.read_bytes())


def unstamped(paths: Iterable[str], scoring: bool) -> dict[str, str]:
    """The fingerprints, by name, of the code that those classes and functions run and that the stamp lacks."""
    found = fingerprints(paths, _decides_scores if scoring else _decides_weights)
    return {
        str(name): fingerprint
        for name, fingerprint in sorted(found.items())
        if not is_ours(name.module) or fingerprint != _stamped().get(str(name), NOTHING)
    }


def current() -> dict[str, str]:
    root = Path(__file__).parents[2]
    files = (file.relative_to(root.parent) for folder in _STAMPED for file in (root / folder).rglob("*.py"))
    modules = [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files]
    found = fingerprints((name for name in modules if not f"{name}.".startswith(_NEUTRAL)), _decides_scores)
    return {str(name): fingerprint for name, fingerprint in sorted(found.items()) if fingerprint != NOTHING}


if __name__ == "__main__":
    write_json(STAMP, current())
