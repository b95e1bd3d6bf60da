"""How long each command takes from start to exit, and its Python function, on a small and a large input."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median
from typing import Any, Literal, NamedTuple
from unittest import mock

import legal_nlp
from legal_nlp.data import checking, cjrc
from legal_nlp.errors import UserError
from legal_nlp.files import data_folder, read_lines, runs_folder, write_text
from legal_nlp.inference.export import export
from legal_nlp.inference.submission import predict_file
from legal_nlp.tables.cleanup import survey
from legal_nlp.tables.compare import compare
from legal_nlp.tables.recorded import recorded_tables, show_recorded
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid
from legal_nlp.tables.scoring import intervals, score_file
from legal_nlp.training.build import build_pair
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import save_model
from legal_nlp.training.steps import names as model_names

QUESTIONS = ["案件发生在何时？", "被告人是否如实供述？", "造成了多少损失？", "被告人在哪里被抓获？", "是否取得了谅解？"]
JUDGMENTS, JUDGMENT_COLUMN = "judgments/judge-criminal.jsonl", "fd"
LABELLED = "cjrc/test_ground_truth.json"
# What any command that runs a reader has to import, with the same settings of its process.
_LIBRARIES = """
from legal_nlp.cli.process import prepare_process
prepare_process()
import pytorch_lightning
from transformers import AutoModel, AutoTokenizer, BertModel
"""


@dataclass(frozen=True)
class Size:
    """The amount of each kind of input."""

    judgments: int  # to extract
    read_judgments: int  # to ask about or summarise
    questions: int  # about each
    passages: int  # of CJRC, with six questions each, to score and to check
    read_passages: int  # to predict on. The runs to compare are scored on as many fictional ones
    runs: int
    tables: int | None  # None for all that are recorded
    width: int  # of the exported encoder's four layers
    steps: int  # in the runs folder


SIZES = (
    Size(judgments=1, read_judgments=1, questions=1, passages=5, read_passages=5, runs=2, tables=1, width=64, steps=10),
    Size(
        judgments=501,
        read_judgments=50,
        questions=5,
        passages=1000,
        read_passages=200,
        runs=4,
        tables=None,
        width=768,
        steps=2000,
    ),
)


class Case(NamedTuple):
    """One piece of work, as a command and as a call in Python."""

    name: str
    input: str
    arguments: Sequence[str | Path]  # Python's
    function: Callable[[], object] | None = None
    runs: Path | None = None  # its own runs folder. A report that is there already would not be written again


_IMPORTS = [Case("import torch", "", ["-c", "import torch"]), Case("import Lightning and BERT", "", ["-c", _LIBRARIES])]


def _command(*arguments: str | Path) -> list[str | Path]:
    return ["-m", "legal_nlp", *arguments]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _trained(*overrides: str) -> Path:
    return train(compose(["data.train=40", "data.validation=5", "logger=none", *overrides])).model


def _document_cases(size: Size, scratch: Path, output: Path, overrides: Sequence[str]) -> Iterator[Case]:
    def first_judgments(count: int) -> Path:
        path = scratch / f"{count}.jsonl"
        write_text(path, "\n".join(islice(read_lines(data_folder() / JUDGMENTS), count)))
        return path

    def each(function: Callable[[Any], object], path: Path) -> list[object]:
        return list(map(function, legal_nlp.read_documents(path, [JUDGMENT_COLUMN])))

    many, few = first_judgments(size.judgments), first_judgments(size.read_judgments)
    column, table = ["--column", JUDGMENT_COLUMN], ["--csv", str(output / "results.csv")]
    given = _counted(size.judgments, "judgment")
    yield Case("text", given, _command("text", many, *column), partial(each, str, many))
    yield Case("extract", given, _command("extract", many, *column, *table), partial(each, legal_nlp.extract, many))

    given, questions = _counted(size.read_judgments, "judgment"), QUESTIONS[: size.questions]
    reader, summarizer = (_trained(f"experiment={name}_best", *overrides) for name in ("cjrc", "summarizer"))
    yield Case(
        "ask",
        f"{given}, {_counted(len(questions), 'question')}",
        _command("ask", reader, few, *column, *table, *(f"--question={question}" for question in questions)),
        lambda: each(partial(legal_nlp.load(reader).ask, question=questions), few),
    )
    yield Case(
        "summarize",
        given,
        _command("summarize", summarizer, few, *column, *table),
        lambda: each(legal_nlp.load(summarizer).summarize, few),
    )


def _labelled_cases(size: Size, scratch: Path, output: Path, overrides: Sequence[str]) -> Iterator[Case]:
    judgments = cjrc.read_gold(data_folder() / LABELLED)[: size.passages]
    asked, predicted, reader = scratch / "asked.json", output / "answers.json", _trained(*overrides)
    cjrc.write(asked, judgments[: size.read_passages])
    yield Case(
        "predict",
        _counted(sum(len(judgment.questions) for judgment in judgments[: size.read_passages]), "question"),
        _command("predict", reader, asked, "-o", predicted),
        partial(predict_file, reader, asked, predicted),
    )

    gold, answers = scratch / "gold.json", scratch / "answers.json"
    references = {question.id: question.answers[-1].text for judgment in judgments for question in judgment.questions}
    cjrc.write(gold, judgments)
    cjrc.write_predictions(answers, references)
    given = _counted(len(references), "question")
    yield Case(
        "score",
        given,
        _command("score", "cjrc", gold, answers),
        lambda: intervals(score_file(cjrc.TASK, gold, answers).official),
    )
    yield Case("data check", given, _command("data", "check", "cjrc", gold), partial(checking.check, cjrc.TASK, gold))


def _result_cases(size: Size, scratch: Path, output: Path, overrides: Sequence[str]) -> Iterator[Case]:
    passages = size.read_passages
    models = [
        _trained(f"data.validation={passages}", f"optimizer.lr={1 + number % 2}e-3", f"seed={number // 2}", *overrides)
        for number in range(size.runs)
    ]
    given = f"{size.runs} runs on {_counted(passages, 'passage')}"
    yield Case("compare", given, _command("compare", *models), partial(compare, models))

    names = list(recorded_tables())[: size.tables]
    yield Case(
        "table --recorded",
        _counted(len(names), "table"),
        _command("table", ",".join(names), "--recorded"),
        lambda: list(map(show_recorded, names)),
        output,
    )

    runs = scratch / "runs"
    for number, step in enumerate(islice(cycle(sorted(runs_folder().glob("steps/*/"))), size.steps)):
        shutil.copytree(step, runs / "steps" / f"{step.name}{number}", copy_function=os.link)
    yield Case("runs", _counted(size.steps, "step"), _command("runs"), partial(survey, runs), runs)


def _export_cases(size: Size, scratch: Path, output: Path, overrides: Sequence[str]) -> Iterator[Case]:
    shape = [f"encoder.width={size.width}", "encoder.layers=4", "model.match_embedding=false"]
    model, folder = scratch / "untrained", output / "export"
    save_model(build_pair(recipe_of([*overrides, *shape]), {})[0], model)
    formats: list[Literal["transformers", "onnx"]] = ["transformers", "onnx"]
    for format in formats:
        yield Case(
            f"export --format {format}",
            f"4 layers of width {size.width}",
            _command("export", model, "--format", format, "-o", folder),
            partial(export, model, format, folder),
        )


def cases(size: Size, scratch: Path, output: Path, overrides: Sequence[str]) -> list[Case]:
    """Make the inputs and the models under `scratch`, and return a case for each command. Those write in `output`."""
    makers = (_document_cases, _labelled_cases, _result_cases, _export_cases)
    return [case for make in makers for case in make(size, scratch, output, overrides)]


def run_python(arguments: Sequence[str | Path], **variables: str) -> str:
    """Run Python with the default threads and with cached bytecode, as a user has it, and return what it prints."""
    ignored = ("OMP_", "GOMP_", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ignored)} | variables
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise UserError(done.stderr.strip())
    return done.stdout


def _cpu_seconds() -> float:
    """Return the CPU time of this process and of its children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _timed(work: Callable[[], object], runs: Path | None, output: Path, rounds: int) -> dict[str, float]:
    """Return the median seconds and CPU seconds of the work, which finds `output` empty each time."""
    seconds, cpu_seconds = [], []
    for _ in range(rounds):
        output.mkdir()
        with mock.patch.dict(os.environ, LEGAL_NLP_RUNS=str(runs or runs_folder())):
            started, cpu_before = time.perf_counter(), _cpu_seconds()
            work()
            seconds.append(time.perf_counter() - started)
            cpu_seconds.append(_cpu_seconds() - cpu_before)
        shutil.rmtree(output)
    return {"seconds": median(seconds), "cpu_seconds": median(cpu_seconds)}


def measure(overrides: Sequence[str], rounds: int, sizes: Sequence[Size] = SIZES) -> list[dict[str, Any]]:
    """Return the times of each command and of its function, at each size."""
    for name, file in (("judge", JUDGMENTS), ("cjrc", LABELLED)):
        if not (data_folder() / file).is_file():
            raise UserError(f"{data_folder() / file} is missing. Run: legal-nlp data fetch {name}")
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.dict(os.environ, LEGAL_NLP_RUNS=f"{scratch}/runs"),
        mock.patch.object(model_names.log, "disabled", True),  # it warns of a demo model each time that one is loaded
    ):
        output = Path(scratch, "output")
        runs_folder().mkdir()
        (runs_folder() / "comparisons").symlink_to(output)  # so that each comparison writes its report anew
        by_size = [cases(size, Path(scratch, str(number)), output, overrides) for number, size in enumerate(sizes)]
        run_python(["-m", "compileall", "-q", Path(legal_nlp.__file__).parent])
        for case in by_size[0]:  # so that no function's time includes its imports
            if case.function:
                _timed(case.function, case.runs, output, 1)
        measured = []
        for case in [*_IMPORTS, *chain.from_iterable(zip(*by_size, strict=True))]:
            times = {"command": _timed(partial(run_python, case.arguments), case.runs, output, rounds)}
            if case.function:
                times["function"] = _timed(case.function, case.runs, output, rounds)
            measured.append({"name": case.name, "input": case.input, **times})
    return measured


def report(overrides: list[str], rounds: int) -> dict[str, Any]:
    measured = measure(overrides, rounds)
    rows = []
    for case in measured:
        times = [f"{value:.2f}" for way in ("command", "function") for value in case.get(way, {}).values()]
        rows.append([case["name"], case["input"], *times, "", ""][:6])
    header = ["command", "input", "seconds", "CPU seconds", "function's seconds", "its CPU seconds"]
    print_grid(Grid("Commands", header, rows, 2))
    return {"commands": measured}
