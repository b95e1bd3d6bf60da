"""The contenders. Each works through the rounds, and calls `lap` after each."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
import transformers
from torch import Tensor
from torch.utils.data import DataLoader

from benchmarks.workload import BATCH_SIZE, MAX_LENGTH, Round, Workload, configure, hardware_of, in_batches
from legal_nlp.nn.attention import Packing
from legal_nlp.papers.cjrc.module import CjrcReader
from legal_nlp.training.callbacks.history import History
from legal_nlp.training.launching.hardware import Hardware
from legal_nlp.training.making.building import build_pair
from legal_nlp.training.making.trainer import build_trainer, quiet_lightning
from legal_nlp.training.recipe import Recipe

Lap = Callable[[], None]
Contender = Callable[[Workload, Hardware, Lap], None]
_INPUTS = ("input_ids", "attention_mask", "token_type_ids")


def _reader(recipe: Recipe) -> Any:
    return build_pair(recipe, {})[0]


def _batches(reader: CjrcReader, windows: Round, tuned: bool) -> Iterator[dict[str, Tensor]]:
    for part in in_batches(sorted(windows, key=len) if tuned else windows):
        batch = reader.collate(part)
        mask = Packing.of(batch.lengths, batch.ids).real.long()
        padding = (0, 0 if tuned else MAX_LENGTH - mask.shape[1])
        inputs = [torch.nn.functional.pad(tensor, padding) for tensor in (batch.ids, mask, batch.segments)]
        _, start, end = batch.targets.clamp(min=0).unbind(dim=1)  # no span: [CLS]
        yield {**dict(zip(_INPUTS, inputs, strict=True)), "start_positions": start, "end_positions": end}


def question_answering(workload: Workload, tuned: bool) -> tuple[Any, list[list[dict[str, Tensor]]]]:
    """`transformers`' own model on the same weights, and its batches, made beforehand as its example does."""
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
                output = model(**{name: batch[name].to(hardware.device) for name in _INPUTS})
                output.start_logits.cpu(), output.end_logits.cpu()
            lap()


def predict_onnx(workload: Workload, hardware: Hardware, lap: Lap) -> None:
    """fp32, since its CPU kernels have no bf16, on length-sorted batches."""
    import onnxruntime

    model, rounds = question_answering(workload, tuned=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = hardware.threads
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        file = Path(folder) / "reader.onnx"
        model.set_attn_implementation("eager")
        torch.onnx.export(
            model.eval(),
            tuple(rounds[0][0][name] for name in _INPUTS),
            file,
            input_names=list(_INPUTS),
            dynamic_axes={name: {0: "batch", 1: "length"} for name in _INPUTS},
            dynamo=False,
        )
        session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    def start_logits(batch: dict[str, Tensor]) -> Tensor:
        return torch.from_numpy(session.run(None, {name: batch[name].numpy() for name in _INPUTS})[0])

    with torch.no_grad():  # a trace can freeze its example's length or mask
        other = rounds[-1][0]
        expected = model(**{name: other[name] for name in _INPUTS}).start_logits
        torch.testing.assert_close(start_logits(other), expected, rtol=0, atol=1e-3)
    del model
    for batches in rounds:
        for batch in batches:
            start_logits(batch)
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
    """Unlike the others, it also collates its batches and decodes each window's best spans."""
    recipe = workload.recipe
    hardware = hardware_of(recipe)
    model = _reader(recipe).to(hardware.device)
    with hardware.autocast():
        for windows in workload.rounds:
            model.run(windows)
            lap()
