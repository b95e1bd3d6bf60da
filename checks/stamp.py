"""Declare that finished steps remain valid under the code as it is now: python -m checks.stamp

It trains each pinned case for a few steps. If a case's losses have changed while its step's name has not, users
would be given old results for new code, so nothing is written.
"""

import json
import sys
from typing import Any

import pytest

from legal_nlp.files import write_json
from legal_nlp.training.steps.identity import step_name, without
from legal_nlp.training.steps.plan import Planner
from legal_nlp.training.steps.stamp import STAMP, current_files

Pins = dict[str, dict[str, Any]]  # by case: its step's name, and its losses


def measure() -> Pins:
    """Train each pinned case for a few steps, and return its step's name and its losses."""
    from tests.papers.models import built
    from tests.papers.test_pinned_losses import CASES, losses_of

    pins = {}
    for case, arguments in CASES.items():
        recipe = built(*arguments)[0]
        identity = Planner(recipe, "fp32").fit(recipe).identity
        name = step_name(without(identity, "code"))
        pins[case] = {"step": name, "losses": [round(loss, 6) for loss in losses_of(case)]}
    return pins


def hidden_changes(before: Pins, now: Pins) -> list[str]:
    """Return the cases whose losses have changed under the same step name."""
    same_step = [case for case in before if case in now and now[case]["step"] == before[case]["step"]]
    return [case for case in same_step if now[case]["losses"] != pytest.approx(before[case]["losses"], rel=2e-4)]


def main() -> None:
    pins = measure()
    if changed := hidden_changes(json.loads(STAMP.read_bytes())["pins"], pins):
        sys.exit(
            f"The losses have changed, of: {'; '.join(changed)}.\n"
            "Undo the change, or raise the `version` of the model's class or of its paper."
        )
    write_json(STAMP, {"files": current_files(), "pins": pins})


if __name__ == "__main__":
    main()
