"""python -m checks.real_size: step and predict with every model of the paper profile, and estimate the tables' cost.

docs/paper-profile.md has the method. It needs the data of the cpu profile.
"""

import logging
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch.utils.flop_counter import FlopCounterMode

from legal_nlp.data.task import Corpus, Split
from legal_nlp.files import json_sha256
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.tables.jobs import expand
from legal_nlp.tables.spec import list_specs
from legal_nlp.training.launching.hardware import Hardware
from legal_nlp.training.making.building import build_model
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.recipe import Recipe
from legal_nlp.training.steps.graph import Step
from legal_nlp.training.steps.settling import sketch

OPERATIONS_A_SECOND = 60e12  # assumed: a fifth of an A100's peak in bf16
SECONDS_A_TOKEN = 0.01  # assumed, for each hypothesis of a summary that is written token by token
SUMMARY_TOKENS, SAMPLE = 280, 40
# Questions or summaries in the full sets, by the class of their corpus.
SIZES = {
    "CjrcFiles": {"fit": 40_000, "validation": 6_000, "test": 6_000, "data": 8_000},
    "SquadFiles": {"fit": 100_000},
    "Cail2019Files": {"fit": 40_000},
    "Cail2020File": {"fit": 4_000, "validation": 500, "test": 500},
    "DuReaderFiles": {"fit": 270_000, "validation": 2_000, "test": 10_000},
    "SummaryFile": {"fit": 8_000, "validation": 500, "test": 950},
}


class Work(NamedTuple):
    """For one question or summary."""

    training: float  # operations
    predicting: float
    weights: int  # bytes, with gradients and AdamW's state
    activations: int  # bytes, of the longest example


@dataclass(frozen=True)
class Sample:
    corpus: Corpus

    def split(self, name: Split) -> list[Any]:
        return list(islice(self.corpus.split(name), SAMPLE))

    def texts(self) -> Iterator[str]:
        return islice(self.corpus.texts(), 10 * SAMPLE)


@cache
def _corpus(paper: str) -> Any:
    return Sample(recipe_of([f"experiment={paper}", "profile=cpu"]).data.build())


@cache
def _random_encoder(xlnet: bool, folder: Path) -> str:
    """Of the shapes of hfl's encoders. Both get BERT's vocabulary, so XLNet's embedding is a third too small."""
    tokenizer = Tokenizer.load("google-bert/bert-base-chinese")
    shape = {"d_model": 768, "n_layer": 24, "n_head": 12, "d_inner": 3072} if xlnet else {}
    config = (transformers.XLNetConfig if xlnet else transformers.BertConfig)(vocab_size=len(tokenizer), **shape)
    Encoder.from_config(config, tokenizer).save(folder / config.model_type)
    return str(folder / config.model_type)


def _runnable(recipe: Recipe, folder: Path) -> Recipe:
    encoder, model = recipe.encoder, recipe.model
    if encoder and "name" in encoder.arguments:
        encoder = encoder.with_arguments(name=_random_encoder("xlnet" in encoder.arguments["name"], folder))
    if "tagger" in model.parts:
        model = model.with_arguments(tagger=model.arguments["tagger"] | {"name": "rjieba"})
    return replace(recipe, encoder=encoder, model=model, upstream=())


def measure(recipe: Recipe, hardware: Hardware) -> Work:
    """Two optimiser steps on the median and the longest example, and one prediction."""
    corpus, cases = _corpus(recipe.paper.name), recipe.paper.task.cases
    assert cases is not None
    assert recipe.datamodule is not None
    model = build_model(recipe, corpus, {})
    datamodule = recipe.datamodule.build(corpus=corpus, model=model, seed=recipe.seed)
    examples, (optimizer, _) = sorted(datamodule.training_examples(), key=len), model.optimization.build(model, 2)
    kept: dict[int, int] = {}

    def keep(tensor: torch.Tensor) -> torch.Tensor:
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    counted = []
    for example in (examples[len(examples) // 2], examples[-1]):
        kept.clear()
        with FlopCounterMode(display=False) as counter:
            with hardware.autocast(), torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
                loss = model.loss(model.collate([example]))
            loss.backward()
        if not loss.isfinite():
            raise RuntimeError(f"The loss of {type(model).__name__} is {loss}.")
        optimizer.step()
        optimizer.zero_grad()
        counted.append(counter.get_total_flops())
    records = corpus.split("train")
    questions, prepared = sum(len(cases(record, {})) for record in records), model.prepare(records)
    if hasattr(model, "search"):
        vars(model)["max_length"] = 16  # random weights never end a summary
    with hardware.autocast():
        model.run(prepared[:1])
    parameters = sum(parameter.numel() for parameter in model.parameters())
    activations = max(sum(kept.values()) - hardware.dtype.itemsize * parameters, 0)
    return Work(
        counted[0] * len(examples) / questions, counted[0] / 3 * len(prepared) / questions, 18 * parameters, activations
    )


def _key(recipe: Recipe) -> str:
    """Models that differ only in their decoding, or in which BERT they start from, are the same here."""
    shape = recipe.encoder and [recipe.encoder.target, "xlnet" in recipe.encoder.arguments.get("name", "")]
    model = recipe.model.without(*recipe.paper.decoding_keys)
    return json_sha256([shape, model.target, model.arguments])


def cost(step: Step, work: Work) -> tuple[float, float]:
    """Hours, and GB."""
    config, kind = step.recipe.config, step.kind
    count = SIZES[config["data"]["_target_"].rpartition(".")[2]].get(kind, 0)
    if kind != "fit":
        written = SUMMARY_TOKENS * config["model"]["beam_width"] if "search" in config["model"] else 0
        return count * (work.predicting / OPERATIONS_A_SECOND + written * SECONDS_A_TOKEN) / 3600, 0.0
    passes = (
        config["trainer"]["max_epochs"] * config["datamodule"].get("fraction", 1) * (2 if config["callbacks"] else 1)
    )
    memory = work.weights + work.activations * config["datamodule"]["batch_size"]
    return count * passes * work.training / OPERATIONS_A_SECOND / 3600, memory / 1e9


def main() -> None:
    logging.disable(logging.WARNING)
    hardware, works, hours, lines = Hardware.choose("cpu", "bf16"), dict[str, Work](), dict[str, float](), []
    hardware.take_over_process()
    with tempfile.TemporaryDirectory() as folder:
        for name, spec in list_specs().items():
            jobs = [] if spec.counts else expand(name, spec, ["profile=paper"]).jobs
            steps = {step.name: step for job in jobs for step in sketch(job.recipe).steps}
            costs = {}
            for step in (step for step in steps.values() if step.recipe.is_trained):
                if (key := _key(step.recipe)) not in works:
                    works[key] = measure(_runnable(step.recipe, Path(folder)), hardware)
                    print(f"{name}: {step.recipe.model.target} steps and predicts.", flush=True)
                costs[step.name] = cost(step, works[key])
            hours |= {step: each[0] for step, each in costs.items()}
            memory = max((each[1] for each in costs.values()), default=0)
            lines.append(f"| `{name}` | {len(steps)} | {sum(hours[step] for step in costs):.0f} | {memory:.0f} |")
    print("| table | steps | GPU hours | GB |", "|---|--:|--:|--:|", *lines, sep="\n")
    print(f"{len(works)} models. All the tables, with their steps shared: {sum(hours.values()):.0f} hours.")


if __name__ == "__main__":
    main()
