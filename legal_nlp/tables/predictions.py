"""A run's questions with what it said and scored: as a sheet, and as a confusion matrix of answer types."""

from collections import Counter
from pathlib import Path
from typing import Any

from legal_nlp.data.cases import Said
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import check_output, checksums_in, runs_folder, write_text
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.stored import StoredRun
from legal_nlp.text.escaping import EXCEL, to_sheet
from legal_nlp.training.steps.identity import by_content
from legal_nlp.training.steps.store import N_BEST, Store

HEADER = ("id", "question", "reference", "prediction", "score", "type", "predicted_type", "n_best", "text")
_SPAN = "span"


def _type(said: Said | None) -> str:
    return "none" if said is None else _SPAN if said.quoted else said.text


class Scored:
    def __init__(self, run: StoredRun, split: Split, records: list[Any]) -> None:
        self.run, self.folder, task = run, run.root / run.scoring[split], run.task
        self.metric, predictions = task.main_metric, task.read_predictions(self.folder / "predictions.json")
        self.cases = {c.id: (r, c) for r in records for c in task.cases(r, predictions)} if task.cases else {}
        items = run.scores(split).items
        self.scores = {i.id: i.values[self.metric] for i in items if i.id in self.cases and self.metric in i.values}

    def confusion(self, title: str) -> Grid | None:
        """None for a task whose answers are all of one type."""
        pairs = Counter((_type(case.reference), _type(case.prediction)) for _, case in self.cases.values())
        types = sorted({kind for pair in pairs for kind in pair}, key=lambda kind: (kind != _SPAN, len(kind), kind))
        lines = [[right, *(str(pairs[right, said]) for said in types)] for right in types if right != "none"]
        return Grid(title, ["reference \\ predicted", *types], lines) if set(types) - {_SPAN, "none"} else None

    def sheet(self) -> list[list[object]]:
        """A header, and a line for each question, the worst first."""
        listed = (self.folder / N_BEST).exists()
        n_best = self.run.read(self.folder.name, N_BEST, dict[str, list[tuple[str, float]]]) if listed else {}
        lines: list[list[object]] = [[*HEADER]]
        for name in sorted(self.scores, key=self.scores.__getitem__):
            case, others = self.cases[name][1], " | ".join(f"{text} ({p:.2f})" for text, p in n_best.get(name, ()))
            references = " | ".join(dict.fromkeys([case.reference.text, *case.other_references]))
            said = references, case.prediction.text if case.prediction else ""
            types = _type(case.reference), _type(case.prediction)
            lines.append([name, case.question, *said, round(self.scores[name], 2), *types, others, case.text])
        return lines


def checked_records(run: StoredRun, split: Split) -> list[Any]:
    """Refused if the files are no longer those that the run read."""
    with checksums_in(Store(run.root.parent).cache):
        changed = (data := run.node("data")) and by_content(data) != run.identity(run.fit)["data"]
    if changed:
        raise UserError(f"The data of {run.scoring[split]} has changed since it ran. Train it again, on the new data.")
    return run.records(split)


def write_errors(model: str | Path, output: str | Path, split: Split = "validation") -> Scored:
    """Write a run's questions as a CSV, the worst first."""
    run, output = StoredRun.find(model, runs_folder()), Path(output)
    if split not in run.scoring:
        raise UserError(f"{model} was not scored on {split}. Run its command again with test=true.")
    check_output(output, [run.root])
    if output.suffix.lower() != ".csv" or (output.exists() and not _is_ours(output)):
        raise UserError(f"{output} is no .csv file, or holds something else that would be lost. Name a new .csv file.")
    scored = Scored(run, split, checked_records(run, split))
    if not scored.cases:
        raise UserError(f"The task {run.task.name} cannot show its questions. Give it `cases`.")
    write_text(output, to_sheet(scored.sheet()), EXCEL)
    return scored


def _is_ours(sheet: Path) -> bool:
    with sheet.open("rb") as file:
        return file.readline(200).removeprefix(b"\xef\xbb\xbf").rstrip() in (b"", ",".join(HEADER).encode())
