"""Time and memory of a loaded model on one document, by its length."""

import time
from statistics import median
from typing import Any

from legal_nlp.inference.model import load
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.provenance import ResourceMeter

LENGTHS = (2_500, 13_000, 20_000, 200_000)


def by_length(
    name: str, overrides: list[str], rounds: int, lengths: tuple[int, ...] = LENGTHS
) -> list[dict[str, float]]:
    """Time the model on CJRC's validation passages, joined to each length. A reader gets one question a round."""
    judgments = recipe_of(["profile=cpu", *overrides]).data.build().split("validation")
    text, questions = "\n".join(j.text for j in judgments), [q.text for j in judgments for q in j.questions]
    model, measured = load(name), []
    model.hardware.take_over_process()
    for length in lengths:
        document, laps = (text * (length // len(text) + 1))[:length], []
        with ResourceMeter(model.hardware) as meter:
            for question in questions[: rounds + 1]:
                started = time.perf_counter()
                if model.predictor.task.name == "sfzy":
                    model.summarize(document)
                else:
                    model.ask(document, question)
                laps.append(time.perf_counter() - started)
        peak = meter.provenance()["peak_memory_gb"]
        measured.append({"characters": length, "seconds": median(laps[1:]), "peak_gb": peak})
    return measured


def report(model: str, overrides: list[str], rounds: int) -> dict[str, Any]:
    measured = by_length(model, overrides, rounds)
    rows = [[f"{row['characters']:,}", f"{row['seconds']:.2f}", f"{row['peak_gb']:.2f}"] for row in measured]
    print_grid(Grid(f"{model} on one document", ["characters", "seconds", "peak GB"], rows, 0))
    return {"documents": measured}
