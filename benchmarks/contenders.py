"""The implementations that are raced. Each works through the rounds, and calls `lap` after every round."""

import warnings
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

import pytorch_lightning as pl
import torch
import transformers
from torch import Tensor
from torch.utils.data import DataLoader

from benchmarks.workload import BATCH_SIZE, MAX_LENGTH, Round, Workload, configure, hardware_of, in_batches
from legal_nlp.nn.attention import Packing
from legal_nlp.papers.cjrc.module import CjrcReader
from legal_nlp.training.build import build_pair
from legal_nlp.training.callbacks.history import History
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.recipe import Recipe
from legal_nlp.training.trainer import build_trainer, quiet_lightning

Lap = Callable[[], None]
Contender = Callable[[Workload, Hardware, Lap], float | None]  # it may return the share of answers that it changes
INPUTS = ("input_ids", "attention_mask", "token_type_ids")


def _reader(recipe: Recipe) -> Any:
    return build_pair(recipe, {})[0]


def _batches(reader: CjrcReader, windows: Round, tuned: bool) -> Iterator[dict[str, Tensor]]:
    for part in in_batches(sorted(windows, key=len) if tuned else windows):
        batch = reader.collate(part)
        mask = Packing.of(batch.lengths, batch.ids).mask.long()
        padding = (0, 0 if tuned else MAX_LENGTH - mask.shape[1])
        inputs = [torch.nn.functional.pad(tensor, padding) for tensor in (batch.ids, mask, batch.segments)]
        _, start, end = batch.targets.clamp(min=0).unbind(dim=1)  # no span: [CLS]
        yield {**dict(zip(INPUTS, inputs, strict=True)), "start_positions": start, "end_positions": end}


def question_answering(workload: Workload, tuned: bool) -> tuple[Any, list[list[dict[str, Tensor]]]]:
    """Return `transformers`' own model on the same weights, and its batches, made beforehand as in its example."""
    reader = _reader(workload.recipe)
    with torch.device("meta"):
        model = transformers.AutoModelForQuestionAnswering.from_config(reader.encoder.transformer.config)
    model.bert, model.qa_outputs = reader.encoder.transformer, torch.nn.Linear(reader.encoder.width, 2)
    return model, [list(_batches(reader, windows, tuned)) for windows in workload.rounds]


def _precision(hardware: Hardware, tuned: bool) -> Hardware:
    return hardware if tuned else Hardware(hardware.device, "fp32", hardware.threads)


def train_transformers(workload: Workload, hardware: Hardware, lap: Lap, tuned: bool) -> None:
    hardware, (model, rounds) = _precision(hardware, tuned), question_answering(workload, tuned)
    optimizer = torch.optim.AdamW(model.to(hardware.device).train().parameters(), 3e-5, fused=tuned or None)
    scaler = torch.amp.GradScaler(enabled=hardware.precision == "fp16")
    for batches in rounds:
        for batch in batches:
            with hardware.autocast():
                loss = model(**{name: tensor.to(hardware.device) for name, tensor in batch.items()}).loss
            scaler.scale(loss).backward()
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()
        lap()


def predict_transformers(workload: Workload, hardware: Hardware, lap: Lap, tuned: bool) -> None:
    hardware, (model, rounds) = _precision(hardware, tuned), question_answering(workload, tuned)
    model.to(hardware.device).eval()
    with torch.no_grad(), hardware.autocast():
        for batches in rounds:
            for batch in batches:
                output = model(**{name: batch[name].to(hardware.device) for name in INPUTS})
                output.start_logits.cpu(), output.end_logits.cpu()
            lap()


class _Laps(pl.Callback):
    def __init__(self, workload: Workload, lap: Lap) -> None:
        self.ends, self.lap = set(accumulate(len(windows) // BATCH_SIZE for windows in workload.rounds)), lap

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        if trainer.global_step in self.ends:
            self.lap()


def train_ours(workload: Workload, hardware: Hardware, lap: Lap, fgm: bool = False) -> None:
    recipe = configure([*workload.overrides, f"callbacks={'fgm' if fgm else 'none'}"])
    hardware, model = hardware_of(recipe), _reader(recipe)
    windows: Any = [window for windows in workload.rounds for window in windows]
    loader = DataLoader(windows, BATCH_SIZE, collate_fn=model.collate, pin_memory=hardware.device.type == "cuda")
    warnings.filterwarnings("ignore", ".*have no `val_dataloader`")
    with quiet_lightning():
        build_trainer(recipe, hardware, None, [History(), _Laps(workload, lap)]).fit(model, loader)


def predict_ours(workload: Workload, hardware: Hardware, lap: Lap) -> None:
    """Predict with our reader. Unlike the others, it also collates its batches and decodes each window's best spans."""
    recipe = workload.recipe
    hardware = hardware_of(recipe)
    model = _reader(recipe).to(hardware.device)
    with hardware.autocast():
        for windows in workload.rounds:
            model.run(windows)
            lap()
