"""python -m benchmarks [--rounds N] [--only PART] [key=value ...]"""

import argparse
import logging
import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from benchmarks import batching, contenders, documents, graphs, streaming, waiting
from benchmarks.contenders import Contender
from benchmarks.limit import limit
from benchmarks.onnx_runtime import predict_onnx
from benchmarks.preparation import preparation_seconds
from benchmarks.race import Result, race
from benchmarks.workload import Workload, configure, draw_rounds, hardware_of, training_windows
from legal_nlp.errors import UserError
from legal_nlp.files import PROJECT, to_json
from legal_nlp.source.versions import commit_of
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid
from legal_nlp.training.build import build_pair

PARTS = ("reader", "graphs", "batching", "waiting", "streaming")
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


def benchmark(overrides: list[str], rounds: int, deep: int) -> dict[str, Any]:
    recipe = configure(overrides)
    hardware, windows = hardware_of(recipe), training_windows(overrides)
    on_cpu = hardware.device.type == "cpu"
    pace = (1 if hardware.precision == "bf16" else 0.5) if on_cpu else 40
    setup = f"{hardware.name}, {hardware.precision}, threads: {hardware.threads}, torch {torch.__version__}"
    print(f"{setup}\n{len(windows):,} windows of {sum(map(len, windows)) / len(windows):.0f} tokens on average\n")

    def run(title: str, entrants: dict[str, Contender], batches: list[int], *more: str) -> dict[str, Result]:
        """`batches` has each round's number, for a CPU with bf16."""
        workload = Workload([*overrides, *more], draw_rounds(windows, [math.ceil(n * pace) for n in batches]))
        shape = build_pair(workload.recipe, {})[0].encoder.transformer.config
        title = f"{title}, {shape.num_hidden_layers} layers"
        results = race(title, entrants, partial(limit, shape, hardware, "Training" in title), workload, hardware)
        _show(title, results)
        return results

    train = run("Training", TRAINING | FGM, [2] * (1 + rounds))
    predict = run("Prediction", PREDICTION | (ONNX if on_cpu else {}), [2, *[4] * rounds])
    races = {"train": train, "predict": predict}
    if deep:
        deep_rounds = min(rounds, 3 if pace >= 1 else 2)  # a round cannot be less than one batch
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


def graph_benchmark(overrides: list[str], rounds: int) -> dict[str, Any]:
    built = graphs.building(overrides)
    row = [f"{built['questions']:,}", f"{built['graphs']:,}", f"{built['seconds']:.1f}"]
    print_grid(Grid("Building graphs", ["questions", "windows", "seconds"], [row], 0))
    steps = {name: graphs.step_share([*more, *overrides], rounds) for name, more in graphs.RECIPES.items()}
    rows = [[n, f"{s['step_seconds']:.2f}", f"{s['graph_seconds']:.3f}", f"{s['share']:.1%}"] for n, s in steps.items()]
    print_grid(Grid("TransformerG's training step", ["", "seconds", "pooling and graph attention", "share"], rows))
    return {"graph_building": built, "graph_steps": steps}


def streaming_benchmark(overrides: list[str]) -> dict[str, Any]:
    starts = [streaming.start_up(overrides, gigabytes) for gigabytes in (0.02, 0.2, 2)]
    rows = [
        [f"{s['gigabytes']:g}", f"{s['questions']:,}", f"{s['seconds']:.0f}", f"{s['peak_gb']:.2f}"] for s in starts
    ]
    print_grid(Grid("From a DuReader file to training", ["GB", "questions", "seconds", "peak GB"], rows, 0))
    return {"streaming": starts}


def document_benchmark(model: str, overrides: list[str], rounds: int) -> dict[str, Any]:
    measured = documents.by_length(model, overrides, rounds)
    rows = [[f"{each['characters']:,}", f"{each['seconds']:.2f}", f"{each['peak_gb']:.2f}"] for each in measured]
    print_grid(Grid(f"{model} on one document", ["characters", "seconds", "peak GB"], rows, 0))
    return {"documents": measured}


def waiting_benchmark(overrides: list[str], rounds: int) -> dict[str, Any]:
    starts, fits = waiting.start_ups(rounds), waiting.fits_by_threads(overrides)
    for title, seconds, unit in [("Commands", starts, "import torch"), ("A short fit", fits, "busy, one thread")]:
        rows = [[name, f"{own:.2f}", f"{own / seconds[unit]:.2f}"] for name, own in seconds.items()]
        print_grid(Grid(title, ["", "seconds", f"times {unit}"], rows))
    return {"start_up_seconds": starts, "fit_seconds": fits}


def batching_benchmark(overrides: list[str]) -> dict[str, Any]:
    costs = {"Match-LSTM": batching.match_lstm()}
    costs |= {name: batching.writing(baseline, overrides) for name, baseline in batching.GENERATORS.items()}
    rows = [
        [name, way, f"{cost['calls']:,}", f"{cost['seconds']:.2f}"]
        for name in costs
        for way, cost in costs[name].items()
    ]
    print_grid(Grid("Batching", ["", "", "operator calls", "CPU seconds"], rows, 2))
    return {"batching": costs}


def _several(parts: dict[str, Callable[[], dict[str, Any]]]) -> dict[str, Any]:
    """The first part's figures are not lost for want of another's data."""
    first, *others = parts
    figures = parts[first]()
    for name in others:
        try:
            figures |= parts[name]()
        except UserError as error:
            print(f"The part {name} was not measured: {error}", file=sys.stderr)
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="See docs/speed.md.")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as trainer=cpu or precision=fp32")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 100), metavar="N", help="timed rounds")
    parser.add_argument("--deep", type=int, default=12, metavar="N", help="the deeper encoder's layers; 0 skips it")
    parser.add_argument("--only", choices=PARTS, help="by default, all but the last")
    parser.add_argument("--model", help="only time this trained model on documents, such as cjrc_best")
    args = parser.parse_intermixed_args()
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("legal_nlp.progress").setLevel(logging.INFO)
    parts: dict[str, Callable[[], dict[str, Any]]] = {
        "reader": partial(benchmark, args.overrides, args.rounds, args.deep),
        "graphs": partial(graph_benchmark, args.overrides, args.rounds),
        "batching": partial(batching_benchmark, args.overrides),
        "waiting": partial(waiting_benchmark, args.overrides, args.rounds),
        "streaming": partial(streaming_benchmark, args.overrides),
    }
    try:
        if args.model:
            figures = document_benchmark(args.model, args.overrides, args.rounds)
        else:
            figures = _several({name: parts[name] for name in ([args.only] if args.only else PARTS[:-1])})
        print(to_json(figures, indent=-1))
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
