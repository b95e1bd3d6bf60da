"""Each scorer against the figures that the organisers' own programs gave on real files."""

import pytest

from legal_nlp.papers import find_task
from tests.support import load


@pytest.mark.real_data
@pytest.mark.parametrize("task", ["cjrc", "cail2020", "dureader", "sfzy"])
def test_scores_match(real_file, task):
    expected = load(real_file("../scoring/expected.json"))[task]
    scores = find_task(task).score_files(*(real_file(f"../{expected[key]}") for key in ("gold", "predictions")))
    assert {name: scores.figure(name) for name in expected["scores"]} == pytest.approx(expected["scores"], abs=1e-3)
