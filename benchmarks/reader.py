"""Race the CJRC reader against `transformers` and ONNX Runtime, in training and in prediction."""

import math
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import torch
from msgspec.structs import replace

from benchmarks import contenders
from benchmarks.contenders import Contender
from benchmarks.onnx_runtime import predict_onnx
from benchmarks.race import Result, race, rate_limit
from benchmarks.workload import Workload, configure, draw_rounds, hardware_of, training_windows
from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Judgment
from legal_nlp.files import PROJECT
from legal_nlp.source.versions import commit_of
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid
from legal_nlp.training.build import build_pair
from legal_nlp.training.recipe import Recipe

TRAINING: dict[str, Contender] = {
    "stock": partial(contenders.train_transformers, tuned=False),
    "tuned": partial(contenders.train_transformers, tuned=True),
    "ours": contenders.train_ours,
}
FGM: dict[str, Contender] = {"ours with FGM": partial(contenders.train_ours, fgm=True)}
PREDICTION: dict[str, Contender] = {
    "stock": partial(contenders.predict_transformers, tuned=False),
    "tuned": partial(contenders.predict_transformers, tuned=True),
    "ours": contenders.predict_ours,
}
ONNX: dict[str, Contender] = {
    "ONNX Runtime": partial(predict_onnx, graph="plain"),
    "ONNX Runtime, optimised": partial(predict_onnx, graph="optimised"),
    "ONNX Runtime, int8": partial(predict_onnx, graph="int8"),
}


def _show(title: str, results: dict[str, Result]) -> None:
    rows = [
        [
            name,
            f"{result.median:,.0f}",
            f"{min(result.rates):,.0f} to {max(result.rates):,.0f}",
            f"{result.median / results['stock'].median:.2f}",
            f"{result.median / results['limit'].median:.0%}",
            "" if result.peak_gb is None else f"{result.peak_gb:.2f}",
            "" if result.changed is None else f"{result.changed:.0%}",
        ]
        for name, result in results.items()
    ]
    print_grid(Grid(title, ["", "tokens/s", "range", "times stock", "of limit", "peak GB", "answers changed"], rows))
    print(flush=True)


def _copy(judgment: Judgment, number: int) -> Judgment:
    """Copy a judgment with distinct texts, since a text that repeats is tokenised only once."""
    questions = tuple(replace(q, id=f"{q.id}/{number}", text=q.text + " " * number) for q in judgment.questions)
    return replace(judgment, text=judgment.text + " " * number, questions=questions)


def preparation_seconds(recipe: Recipe) -> dict[int, float]:
    """Time reading, tokenising, windowing and collating the test split and ten copies of it, by question count."""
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


def report(overrides: list[str], rounds: int, deep: int) -> dict[str, Any]:
    recipe = configure(overrides)
    hardware, windows = hardware_of(recipe), training_windows(overrides)
    on_cpu = hardware.device.type == "cpu"
    cpu_scale = 1 if hardware.precision == "bf16" else 0.5
    scale = cpu_scale if on_cpu else 40  # of the number of batches, so that a round takes about as long anywhere
    setup = f"{hardware.name}, {hardware.precision}, threads: {hardware.threads}, torch {torch.__version__}"
    print(f"{setup}\n{len(windows):,} windows of {sum(map(len, windows)) / len(windows):.0f} tokens on average\n")

    def run(title: str, entrants: dict[str, Contender], batches: list[int], *more: str) -> dict[str, Result]:
        """Run and print one race. `batches` has the number of batches in each round on a CPU with bf16."""
        workload = Workload([*overrides, *more], draw_rounds(windows, [math.ceil(n * scale) for n in batches]))
        shape = build_pair(workload.recipe, {})[0].encoder.transformer.config
        title = f"{title}, {shape.num_hidden_layers} layers"
        results = race(title, entrants, partial(rate_limit, shape, hardware, "Training" in title), workload, hardware)
        _show(title, results)
        return results

    train = run("Training", TRAINING | FGM, [2] * (1 + rounds))
    predict = run("Prediction", PREDICTION | (ONNX if on_cpu else {}), [2, *[4] * rounds])
    races = {"train": train, "predict": predict}
    if deep:
        deep_rounds = min(rounds, 3 if scale >= 1 else 2)  # a round cannot be less than one batch
        races["train_deep"] = run("Training", TRAINING, [1] * (1 + deep_rounds), f"encoder.layers={deep}")
    preparation = preparation_seconds(recipe)
    rows = [[f"{questions:,}", f"{seconds:.2f}"] for questions, seconds in preparation.items()]
    print_grid(Grid("Preparation", ["questions", "seconds"], rows, 0))
    return {
        "train_vs_stock": train["ours"].median / train["stock"].median,
        "train_vs_tuned": train["ours"].median / train["tuned"].median,
        "predict_vs_stock": predict["ours"].median / predict["stock"].median,
        "fgm_cost": train["ours"].median / train["ours with FGM"].median,
        "setup": setup,
        "commit": commit_of(PROJECT),
        "preparation_seconds": preparation,
        **races,
    }
