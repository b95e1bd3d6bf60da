"""Time and memory of a loaded model on one document, by its length."""

import time
from statistics import median

from legal_nlp.inference.model import load
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.provenance import ResourceMeter

LENGTHS = (2_500, 13_000, 20_000, 200_000)


def by_length(
    name: str, overrides: list[str], rounds: int, lengths: tuple[int, ...] = LENGTHS
) -> list[dict[str, float]]:
    """The document is CJRC's validation passages, end to end. A reader gets their questions, one to a round."""
    judgments = recipe_of(["profile=cpu", *overrides]).data.build().split("validation")
    text, questions = "\n".join(j.text for j in judgments), [q.text for j in judgments for q in j.questions]
    model, measured = load(name), []
    model.hardware.take_over_process()
    for length in lengths:
        document, laps = (text * (length // len(text) + 1))[:length], []
        with ResourceMeter(model.hardware) as meter:
            for question in questions[: rounds + 1]:
                started = time.perf_counter()
                model.summarize(document) if model.predictor.task.name == "sfzy" else model.ask(document, question)
                laps.append(time.perf_counter() - started)
        peak = meter.provenance()["peak_memory_gb"]
        measured.append({"characters": length, "seconds": median(laps[1:]), "peak_gb": peak})
    return measured
