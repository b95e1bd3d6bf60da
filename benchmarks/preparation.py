"""The time from a CJRC file to batches of tensors."""

import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Judgment
from legal_nlp.training.build import build_pair
from legal_nlp.training.recipe import Recipe


def _copy(judgment: Judgment, number: int) -> Judgment:
    """With texts of its own, since a text that repeats is tokenised once."""
    questions = tuple(replace(q, id=f"{q.id}/{number}", text=q.text + " " * number) for q in judgment.questions)
    return replace(judgment, text=judgment.text + " " * number, questions=questions)


def preparation_seconds(recipe: Recipe) -> dict[int, float]:
    """To read, tokenise, window and collate the test split, and ten copies of it; by the number of questions."""
    corpus, seconds = recipe.data.build(), {}
    model, _ = build_pair(recipe, {})
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            file = Path(folder) / "test.json"
            cjrc.write(file, [_copy(judgment, n) for n in range(copies) for judgment in corpus.split("test")])
            started = time.perf_counter()
            judgments = cjrc.read(file)
            for examples in model.prediction_batches(model.prepare(judgments)):
                model.collate(examples)
            seconds[sum(len(judgment.questions) for judgment in judgments)] = time.perf_counter() - started
    return seconds
