"""`legal-nlp score`: a file's official scores with their intervals, and its scores with words such as 是 understood."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from legal_nlp.data.closed_answers import words_understood
from legal_nlp.data.task import Task
from legal_nlp.metrics.bootstrap import estimate
from legal_nlp.metrics.scores import Scores


@dataclass(frozen=True)
class FileScores:
    official: Scores
    missing_ids: list[str]
    unexpected_ids: list[str]
    answers_in_words: int
    understood: Scores | None  # with those answers read as yes, no or no answer


def score_file(task: Task[Any, Any], gold: Path, predictions: Path, options: Sequence[str] = ()) -> FileScores:
    official = task.score_files(gold, predictions, options)
    predicted, asked = task.read_any_predictions(predictions), dict.fromkeys(item.id for item in official.items)
    records = task.read_gold(gold)
    in_words = words_understood(task, records, predicted)
    # A task may leave out a question that has no reference, and its prediction is then not unexpected.
    unexpected = [name for name in predicted if name not in asked] if official.unexpected else []
    if len(unexpected) > official.unexpected and task.cases:
        known = {case.id for record in records for case in task.cases(record, {})}
        unexpected = [name for name in unexpected if name not in known]
    understood = task.score(records, {**predicted, **in_words}) if in_words else None
    return FileScores(
        official, [name for name in asked if name not in predicted], unexpected, len(in_words), understood
    )


def intervals(scores: Scores) -> dict[str, tuple[float, float]]:
    """Return the 95% bootstrap interval over documents of each metric, under names such as `f1` and `f1/span`."""
    parts = {"": scores} | {f"/{subset}": scores.only(subset) for subset in scores.subsets()}
    return {
        metric + suffix: estimate({0: part}, metric).interval
        for suffix, part in parts.items()
        for metric in part.metrics
    }
