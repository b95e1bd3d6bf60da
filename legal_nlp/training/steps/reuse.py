"""Which stored step can stand for a planned one, and why a step runs although a similar one is stored."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from legal_nlp import format1
from legal_nlp.files import checksums_in
from legal_nlp.training.steps.graph import Step
from legal_nlp.training.steps.identity import Identity, step_name, without
from legal_nlp.training.steps.reads import Reads, checksum, is_code
from legal_nlp.training.steps.store import Store

_MAX_LISTED = 4


def _renamed(step: Step, identity: Identity) -> Step:
    return replace(step, name=step_name(identity), identity=identity)


def _classes(identity: Identity) -> set[str]:
    return set(re.findall(r'"_target_": "([^"]+)"', json.dumps(identity)))


@dataclass
class StepFinder:
    """Looks planned steps up in a store."""

    store: Store
    checksums: Reads = field(default_factory=dict)  # so that one command reads each file once

    def changed_reads(self, step: Step) -> Reads:
        """Return the present checksum of each file or package that has changed since this step used it."""
        recorded = self.store.reads(step.name)
        with checksums_in(self.store.cache):
            self.checksums.update({key: checksum(key) for key in recorded.keys() - self.checksums.keys()})
        return {key: self.checksums[key] for key in sorted(recorded) if self.checksums[key] != recorded[key]}

    def _with_changed_reads(self, step: Step) -> Step:
        """Add what has changed to the identity. The step of that name may have read further files, so repeat."""
        while changed := self.changed_reads(step):
            step = _renamed(step, step.identity | {"reads": [*step.identity.get("reads", []), changed]})
        return step

    def _stored(self, step: Step) -> Step | None:
        """Return the step as the store has it, under its own name or under format 1's."""
        if self.store.finished(step):
            return step
        earlier, asked = _renamed(step, format1.with_auto_precision(step.identity)), step.recipe.runtime.precision
        if self.store.finished(earlier):
            ran_in = self.store.precision(earlier)
            return replace(earlier, precision=ran_in) if asked in ("auto", ran_in) else None
        return earlier if asked == "auto" and self.store.can_resume(earlier) else None

    def _under_last_code(self, step: Step) -> Identity | None:
        """Return the identity under the code that last ran a step of the same classes. Older code may really differ."""
        settings = without(step.identity, "code", "reads")
        fit = {role: earlier.name for role, earlier in step.inputs.items() if role == "fit"}
        for other in self.store.identities_like(step):
            code = {key: other[key] for key in ("code", "reads") if key in other}
            same_classes = _classes(other) == _classes(settings) and fit.items() <= other.items()
            if same_classes and settings | code != step.identity:
                return settings | code
        return None

    def _substitutes(self, step: Step) -> Iterator[Step]:
        """Yield the steps that give the same result as this one under another name, if they have run."""
        if kept := self.store.substitute(step):
            substitute = _renamed(step, without(kept, "waived"))
            if self.changed_reads(substitute) == kept.get("waived", {}):
                yield replace(substitute, waived=kept.get("waived", {}))
        if step.recipe.runtime.keep_runs and (identity := self._under_last_code(step)):
            substitute = _renamed(step, identity)
            if all(map(is_code, changed := self.changed_reads(substitute))):  # changed data is never waived
                yield replace(substitute, waived=changed)
        if folders := _encoder_folders(step):
            with checksums_in(self.store.cache):
                identity = format1.with_documentation(step.identity, folders)
            yield _renamed(step, identity)

    def find(self, step: Step) -> Step:
        """Return the step to reuse, or else the step to run, under its final name."""
        step = self._with_changed_reads(step)
        if stored := self._stored(step):
            return stored
        for substitute in self._substitutes(step):
            stored = self._stored(replace(substitute, stands_for=step.name))
            if stored and self.store.finished(stored):
                return stored
        return step


def _encoder_folders(step: Step) -> list[Path]:
    """Return the folders of a step's pretrained encoder that may have documentation in them."""
    if "encoder" not in step.identity and "start_from" not in step.identity:
        return []
    arguments = step.recipe.encoder.arguments if step.recipe.encoder else {}
    names = [arguments.get("name"), arguments.get("tokenizer"), step.recipe.config.get("start_from")]
    return [Path(name).expanduser() for name in names if isinstance(name, str) and Path(name).expanduser().is_dir()]


def _settings(identity: Identity) -> Identity:
    model = without(identity.get("model", {}), "_version_")
    return without(identity, "code", "reads", "precision", "version", "scoring") | {"model": model}


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more


def why_not_reused(step: Step, store: Store) -> str | None:
    """Explain why a step runs although the store has one with the same settings. Return None if it has none."""
    now = step.identity
    then = next((other for other in store.identities_like(step) if _settings(other) == _settings(now)), None)
    if then is None:
        return None
    causes = []
    if then["precision"] not in ("auto", now["precision"]):
        causes.append(f"it ran in {then['precision']}")
    if any(now.get(key) != then.get(key) for key in ("version", "model")):
        causes.append("this release changes the model's results")
    if now.get("scoring") != then.get("scoring"):
        causes.append("this release changes the scoring")
    code, earlier_code = now.get("code", {}), then.get("code", {})
    edited = sorted(name for name in code | earlier_code if code.get(name) != earlier_code.get(name))
    changed = StepFinder(store).changed_reads(_renamed(step, then))
    locations = {key: re.sub(r"^\w+ (\{[\w.]+\}/)?", "", key) for key in changed}
    if files := [location for key, location in locations.items() if not is_code(key)]:
        causes.append(f"what it read has changed: {_listed(files)}")
    if edited := edited + [location for key, location in locations.items() if is_code(key)]:
        causes.append(f"the code has changed, in {_listed(edited)} (if that alters no result, give keep_runs=true)")
    return f"{step_name(then)} has the same settings, but {' and '.join(causes or ['it ran in another precision'])}."
