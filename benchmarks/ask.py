"""The race of `ask`, end to end: a reader of ours and its export, against `cjrc_best` in ONNX Runtime, in int8."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import quantiles
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from checks.question_lists import judgments
from legal_nlp.data.cjrc import Judgment
from legal_nlp.inference.export import example, export
from legal_nlp.inference.export.onnx_graph import OnnxExporter, graph_inputs, write_int8
from legal_nlp.inference.model import Model, load
from legal_nlp.nn.spans import MASKED_LOGIT
from legal_nlp.papers.cjrc.best.tagger import TaggedOutput
from legal_nlp.papers.cjrc.decoding import WindowOutput
from legal_nlp.papers.cjrc.features import WindowBatch
from legal_nlp.papers.cjrc.model import ReaderOutput
from legal_nlp.progress import Progress
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.recipe import Recipe

JUDGMENTS, TURN = 200, 10  # in all, and in each side's turn
# The fields answer none of these, so each one needs the model.
CRIMINAL = (
    *("案发地点在哪里？", "被告人使用了什么工具？", "被告人是如何到案的？", "造成了多少经济损失？", "有哪些证据？"),
    *("被害人是否受伤？", "被告人是否有前科？", "是否有证人证言？", "被告人是否当庭认罪？", "涉案财物是否被扣押？"),
)
CIVIL = (
    *("双方因何发生矛盾？", "双方的关系是何时建立的？", "原告提交了哪些证据？", "月收入是多少？", "协议约定了什么？"),
    *("双方是否经过调解？", "是否签订过书面协议？", "被告是否到庭？", "是否涉及房屋？", "原告是否提供了证人？"),
)
Asked = tuple[str, tuple[str, ...]]  # a judgment, and its questions


def workload(data: Path) -> list[Asked]:
    """Return whole judgments that no reader was trained or tuned on, criminal and civil by turns."""
    criminal, divorce, labour = (judgments(data, source)[1::2] for source in ("criminal", "divorce", "labour"))
    civil = [judgment for pair in zip(divorce, labour, strict=False) for judgment in pair]
    pairs: list[list[Asked]] = [
        [(first.text, CRIMINAL), (second.text, CIVIL)] for first, second in zip(criminal, civil, strict=False)
    ]
    return [asked for pair in pairs for asked in pair][:JUDGMENTS]


def in_onnx_runtime(model: Model) -> Model:
    """Replace a reader's network by its optimised int8 graph. Its windows, its decoding and `ask` stay as they are."""
    reader: Any = model.predictor
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.onnx")
        OnnxExporter(reader).write_graph(file)
        write_int8(file, file, reader.encoder.transformer.config, with_mask=False)
        session = example.open_session(file, model.hardware.threads)
    names = [node.name for node in session.get_inputs()]

    def forward(batch: WindowBatch) -> Any:
        """Run one window at a time, which needs no padding, and is as fast in ONNX Runtime as a batch is."""
        inputs, rows = graph_inputs(batch), []
        for row, length in enumerate(batch.lengths):
            window = {name: inputs[name][row : row + 1, : None if name == "cues" else length] for name in names}
            outputs = session.run(None, {name: tensor.numpy() for name, tensor in window.items()})
            rows.append([torch.from_numpy(output[0]) for output in outputs])
        padded = [pad_sequence(list(column), True, MASKED_LOGIT) for column in zip(*rows, strict=True)]
        return (TaggedOutput if reader.multi_span else ReaderOutput)(*padded)

    reader.forward = forward
    return model


class Exported:
    """A reader as `export --format onnx` writes it, run by the export's own script."""

    def __init__(self, name: str, threads: int = 0) -> None:
        with tempfile.TemporaryDirectory() as folder:
            export(name, "onnx", folder)
            self.reader = example.Reader(Path(folder), threads)

    def ask(self, text: str, questions: Sequence[str]) -> list[dict[str, Any]]:
        return [self.reader.ask(text, question) for question in questions]

    def outputs(self, records: Sequence[Judgment]) -> list[WindowOutput]:
        return [
            window._replace(question_id=str(question.id))
            for judgment in records
            for question in judgment.questions
            for window in self.reader.window_outputs(judgment.text, question.text)
        ]


def race(sides: Sequence[Model | Exported], asked: Sequence[Asked]) -> list[list[float]]:
    """Return each side's seconds for each turn. They take turns, so that a change in the machine's load hits both."""
    seconds: list[list[float]] = [[] for _ in sides]
    for side in sides:
        side.ask(*asked[-1])  # to warm up
    with Progress("Asking", len(asked)) as progress:
        for first in range(0, len(asked), TURN):
            for side, turns in zip(sides, seconds, strict=True):
                started = time.perf_counter()
                for text, questions in asked[first : first + TURN]:
                    side.ask(text, questions)
                turns.append(time.perf_counter() - started)
            for _ in asked[first : first + TURN]:
                progress.advance()
    return seconds


def validation_f1(model: Model, records: Sequence[Judgment], exported: Exported | None = None) -> float:
    """Score the model, or else what its export reads."""
    reader = model.predictor
    with model.hardware.autocast():
        predictions = reader.decode(records, (exported or reader).outputs(records))
    return reader.task.score(records, predictions).flat("validation")["validation/f1"]


def _on_cpu(name: str, recipe: Recipe) -> Model:
    model = load(name, "cpu", recipe.runtime.precision)
    model.hardware = Hardware.choose("cpu", recipe.runtime.precision, recipe.runtime.threads)
    model.hardware.take_over_process()
    return model


def report_alone(name: str, exported: bool, overrides: list[str]) -> dict[str, Any]:
    """Time one reader, or its export, on the race's questions."""
    recipe = recipe_of(["profile=cpu", *overrides])
    asked = workload(recipe.runtime.data)
    model = _on_cpu(name, recipe)
    (seconds,) = race([Exported(name, model.hardware.threads) if exported else model], asked)
    return {"answers_per_second": sum(len(questions) for _, questions in asked) / sum(seconds)}


def _lead(name: str, ours: Sequence[float], theirs: Sequence[float]) -> dict[str, Any]:
    """Return how many times as fast our side was in all, and the quartiles of that over the turns."""
    low, _, high = quantiles([slow / fast for fast, slow in zip(ours, theirs, strict=True)])
    return {f"{name}_vs_int8": sum(theirs) / sum(ours), f"{name}_vs_int8_quartiles": [low, high]}


def report(name: str, rival: str, overrides: list[str]) -> dict[str, Any]:
    recipe = recipe_of(["profile=cpu", *overrides])
    asked, records = workload(recipe.runtime.data), recipe.data.build().split("validation")
    ours, theirs = _on_cpu(name, recipe), _on_cpu(rival, recipe)
    exported, theirs = Exported(name, ours.hardware.threads), in_onnx_runtime(theirs)
    labels = name, f"{name}, exported", f"{rival} in ONNX Runtime, int8"
    seconds, questions = race([ours, exported, theirs], asked), sum(len(questions) for _, questions in asked)
    scores = validation_f1(ours, records), validation_f1(ours, records, exported), validation_f1(theirs, records)
    results = [
        {"reader": label, "answers_per_second": questions / sum(turns), "validation_f1": score}
        for label, turns, score in zip(labels, seconds, scores, strict=True)
    ]
    rows = [[f"{row['reader']}", f"{row['answers_per_second']:.1f}", f"{row['validation_f1']:.1f}"] for row in results]
    title = f"{questions:,} questions on {len(asked)} whole judgments, on {ours.hardware.threads} threads"
    print_grid(Grid(title, ["reader", "answers a second", "validation F1"], rows, 1))
    return {"ask": results, **_lead("ask", seconds[0], seconds[2]), **_lead("export", seconds[1], seconds[2])}
