"""What TransformerG's graphs cost: to build, and within a training step."""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from benchmarks.race import now
from benchmarks.workload import hardware_of
from legal_nlp.papers.transformer_g.features import GraphBatch
from legal_nlp.papers.transformer_g.model import max_pool
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid
from legal_nlp.training.build import build_pair
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.recipe import Recipe

RECIPES = {"cpu recipe": [], "at the encoder's width": ["model.width=null"]}


def configure(overrides: list[str]) -> Recipe:
    return recipe_of(["experiment=transformer_g", "profile=cpu", *overrides])


def building(overrides: list[str]) -> dict[str, float]:
    """Time building every window's graph with no cache: tokenising, tagging, windows and edges."""
    recipe = configure(overrides)
    corpus = recipe.data.build(**{"drop_overlap": False} if recipe.data.takes("drop_overlap") else {})
    records = [record for split in ("train", "validation", "test") for record in corpus.split(split)]
    model, _ = build_pair(recipe, {})
    started = time.perf_counter()
    graphs = len(model.prepare(records))
    return {"questions": len(records), "graphs": graphs, "seconds": time.perf_counter() - started}


def graph_pass(model: Any, batch: GraphBatch, hardware: Hardware) -> None:
    """Run pooling and each layer's graph attention, forward and backward, on states of the real shape."""
    width = model.network.boundaries.in_features
    text = torch.rand(sum(batch.lengths), width, device=hardware.device, requires_grad=True)
    with hardware.autocast():
        nodes = max_pool(text, batch.members, batch.offsets)
        for layer in model.network.layers:
            nodes = layer.graph_attention(nodes, batch.edges)
    nodes.backward(nodes.detach())


def _seconds(work: Callable[[], None], hardware: Hardware) -> float:
    started = now(hardware)
    work()
    return now(hardware) - started


def step_share(overrides: list[str], rounds: int) -> dict[str, float]:
    """Time a training step and its graph layers, as medians over `rounds` real batches after a warm-up."""
    recipe = configure(overrides)
    hardware = hardware_of(recipe)
    model, datamodule = build_pair(recipe, {})
    optimizer, _ = model.optimization.build(model.to(hardware.device), rounds + 1)
    examples, generator = datamodule.training_examples(), random.Random(0)

    def step(batch: Any) -> None:
        optimizer.zero_grad()
        with hardware.autocast():
            loss = model.loss(batch)
        loss.backward()
        optimizer.step()

    laps = []
    for _ in range(rounds + 1):
        batch: Any = model.collate(generator.choices(examples, k=datamodule.batch_size)).to(hardware.device)
        works = partial(step, batch), partial(graph_pass, model, batch, hardware)
        laps.append([_seconds(work, hardware) for work in works])
    whole, graph = map(statistics.median, zip(*laps[1:], strict=True))
    return {"step_seconds": whole, "graph_seconds": graph, "share": graph / whole}


def report(overrides: list[str], rounds: int) -> dict[str, Any]:
    built = building(overrides)
    row = [f"{built['questions']:,}", f"{built['graphs']:,}", f"{built['seconds']:.1f}"]
    print_grid(Grid("Building graphs", ["questions", "windows", "seconds"], [row], 0))
    steps = {name: step_share([*more, *overrides], rounds) for name, more in RECIPES.items()}
    rows = [
        [name, f"{step['step_seconds']:.2f}", f"{step['graph_seconds']:.3f}", f"{step['share']:.1%}"]
        for name, step in steps.items()
    ]
    print_grid(Grid("TransformerG's training step", ["", "seconds", "pooling and graph attention", "share"], rows))
    return {"graph_building": built, "graph_steps": steps}
