"""The time from a CJRC file to batches of tensors."""

import tempfile
import time
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Judgment
from legal_nlp.training.config import instantiate
from legal_nlp.training.fit import build


def _copy(judgment: Judgment, number: int) -> Judgment:
    """With texts of its own, since a text that repeats is tokenised once."""
    questions = tuple(replace(q, id=f"{q.id}/{number}", text=q.text + " " * number) for q in judgment.questions)
    return replace(judgment, text=judgment.text + " " * number, questions=questions)


def preparation_seconds(config: dict[str, Any]) -> dict[int, float]:
    """To read, tokenise, window and collate the test split, and ten copies of it; by the number of questions."""
    corpus, seconds = instantiate(config["data"]), {}
    model, _ = build(config, corpus)
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            file = Path(folder) / "test.json"
            cjrc.write(file, [_copy(judgment, n) for n in range(copies) for judgment in corpus.split("test")])
            started = time.perf_counter()
            judgments = cjrc.read(file)
            for _ in model.prediction_loader(model.prepare(judgments)):
                pass
            seconds[sum(len(judgment.questions) for judgment in judgments)] = time.perf_counter() - started
    return seconds
