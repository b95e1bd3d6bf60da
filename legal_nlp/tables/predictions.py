"""A run's questions with its predictions and their scores, for `legal-nlp errors` and for the reports."""

from collections import Counter
from pathlib import Path
from typing import Any

from legal_nlp.data.task import CaseAnswer, Split
from legal_nlp.errors import UserError
from legal_nlp.files import check_output, runs_folder, write_text
from legal_nlp.tables.stored import StoredRun
from legal_nlp.text.escaping import EXCEL, to_sheet
from legal_nlp.training.steps.store import N_BEST

HEADER = ("id", "question", "reference", "prediction", "score", "type", "predicted_type", "n_best", "text")


def _answer_type(answer: CaseAnswer | None) -> str:
    if answer is None:
        return "none"
    return "span" if answer.quoted else answer.text


class RunPredictions:
    """What a run predicted for the `records` of a split. `cases`, `records` and `scores` are keyed by question id."""

    def __init__(self, run: StoredRun, split: Split, records: list[Any]) -> None:
        self.run = run
        self.folder = run.root / run.scoring_steps[split]
        self.metric = run.task.main_metric
        predictions = run.task.read_predictions(self.folder / "predictions.json")
        pairs = [(r, case) for r in records for case in run.task.cases(r, predictions)] if run.task.cases else []
        self.cases = {case.id: case for _, case in pairs}
        self.records = {case.id: record for record, case in pairs}
        items = (item for item in run.scores(split).items if item.id in self.cases and self.metric in item.values)
        self.scores = {item.id: item.values[self.metric] for item in items}

    def type_counts(self) -> Counter[tuple[str, str]]:
        """Count the questions by the type of their first reference and the type of their prediction."""
        return Counter((_answer_type(case.reference), _answer_type(case.prediction)) for case in self.cases.values())

    def sheet(self) -> list[list[object]]:
        """Return a header and a line for each question, the worst first."""
        n_best = {}
        if (self.folder / N_BEST).exists():
            n_best = self.run.read(self.folder.name, N_BEST, dict[str, list[tuple[str, float]]])
        lines: list[list[object]] = [[*HEADER]]
        for name, score in sorted(self.scores.items(), key=lambda item: item[1]):
            case = self.cases[name]
            references = " | ".join(dict.fromkeys([case.reference.text, *case.other_references]))
            prediction = case.prediction.text if case.prediction else ""
            types = _answer_type(case.reference), _answer_type(case.prediction)
            candidates = " | ".join(f"{text} ({prob:.2f})" for text, prob in n_best.get(name, ()))
            lines.append([name, case.question, references, prediction, round(score, 2), *types, candidates, case.text])
        return lines


def _is_errors_sheet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(200).removeprefix(b"\xef\xbb\xbf").rstrip() in (b"", ",".join(HEADER).encode())


def write_errors(model: str | Path, output: str | Path, split: Split = "validation") -> RunPredictions:
    """Write a run's questions as a CSV, the worst first. `model` is the name or the folder of the run's model."""
    run, output = StoredRun.find(model, runs_folder()), Path(output)
    if split not in run.scoring_steps:
        raise UserError(f"{model} was not scored on {split}. Run its command again with test=true.")
    if not run.scores(split).metrics:
        raise UserError(f"{model} has no predictions for the {split} split. Give the other, with --split.")
    check_output(output, [run.root])
    if output.suffix.lower() != ".csv" or (output.exists() and not _is_errors_sheet(output)):
        raise UserError(f"{output} is no .csv file, or holds something else that would be lost. Name a new .csv file.")
    predictions = RunPredictions(run, split, run.records(split))
    if not predictions.cases:
        raise UserError(f"The task {run.task.name} cannot show its questions. Give it `cases`.")
    write_text(output, to_sheet(predictions.sheet()), EXCEL)
    return predictions
