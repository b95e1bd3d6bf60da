"""Why a step is made although the runs folder has one with the same settings."""

from typing import Any

from legal_nlp.training.steps.graph import Step
from legal_nlp.training.steps.identity import step_name
from legal_nlp.training.steps.store import Store

_CAUSES = ("code", "precision", "version", "scoring")
_MOST_NAMED = 4


def _settings(identity: dict[str, Any]) -> dict[str, Any]:
    model = {key: value for key, value in identity.get("model", {}).items() if key != "_version_"}
    return {key: value for key, value in identity.items() if key not in _CAUSES} | {"model": model}


def _edited(now: dict[str, str], then: dict[str, str]) -> list[str]:
    names = sorted(name for name in now.keys() | then.keys() if now.get(name) != then.get(name))
    return names[:_MOST_NAMED] + [f"{len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)


def why_again(step: Step, store: Store) -> str | None:
    now = step.identity
    then = next((other for other in store.like(step) if _settings(other) == _settings(now)), None)
    if then is None:
        return None
    causes = []
    if then["precision"] not in ("auto", now["precision"]):
        causes.append(f"it ran in {then['precision']}")
    if any(now.get(key) != then.get(key) for key in ("version", "model")):
        causes.append("this release changes the model's results")
    if now.get("scoring") != then.get("scoring"):
        causes.append("this release changes the scoring")
    if edited := _edited(now.get("code", {}), then.get("code", {})):
        causes.append(f"the code has changed, in {', '.join(edited)} (if that alters no result, give keep_runs=true)")
    return f"{step_name(then)} has the same settings, but {' and '.join(causes or ['it ran in another precision'])}."
