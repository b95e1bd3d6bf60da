"""The CJRC reader with all its heads as an ONNX graph, with its tokenizer, its settings and a script that answers."""

import importlib.util
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from legal_nlp.errors import UserError, exhaustion
from legal_nlp.files import write_json
from legal_nlp.inference.export.readers import TOLERANCE, exportable, write_readme
from legal_nlp.inference.export.script import standalone
from legal_nlp.nn.sources import quietly
from legal_nlp.papers.cjrc.asking import posed
from legal_nlp.papers.cjrc.best.cues import CUES
from legal_nlp.papers.cjrc.decoding import CANDIDATES
from legal_nlp.papers.cjrc.features import KINDS, WindowBatch
from legal_nlp.papers.cjrc.layers import LogProbabilities
from legal_nlp.papers.cjrc.network import ReaderNetwork
from legal_nlp.papers.predictor import Predictor

INPUTS = ("input_ids", "token_type_ids", "attention_mask", "shared", "in_passage", "cues")
_TEXT, _QUESTIONS = "被告人甲某窃得自行车一辆，价值860元。", ("谁？", "自行车价值多少？")
_README = """# A reader from legal-nlp, for ONNX Runtime

```sh
pip install onnxruntime tokenizers numpy
python example.py DOCUMENT.txt QUESTION
```

`example.py` prints the answer of `legal-nlp ask --precision fp32`, as a line of JSON. It takes its windows, its
decoding and its calibration from `settings.json`. Two answers that tie but for rounding may change places.

But for `cues`, each input of `model.onnx` is int64, of the shape (windows, length), and is padded on the right.

| input | holds |
|---|---|
| `input_ids` | `[CLS] question [SEP] passage [SEP]`, with the ids that `settings.json` gives for those marks |
| `token_type_ids` | 1 from the passage on |
| `attention_mask` | 0 at padding |
| `shared` | 1 at each token that stands in both the question and the passage |
| `in_passage` | 1 at the passage's tokens |
| `cues`, if the model has them | float32, (windows, cues): what `cues` in `example.py` gives |

| output | holds the log-probabilities of |
|---|---|
| `kind`, (windows, 4) | a span, yes, no, and no answer |
| `start`, `end`, (windows, length) | the span's first and last token, over the passage |
"""
_LEFT_OUT = [
    "The evidence that `ask` shows beside an answer.",
    "The use of a whole judgment's structure, by which `ask` finds its court, parties, ruling and awarded sums.",
    "The reading of any document but UTF-8 text.",
]


class _Graph(nn.Module):
    """The reader on the stock path, as a function of tensors alone."""

    def __init__(self, reader: ReaderNetwork) -> None:
        super().__init__()
        self.encoder, self.heads = reader.encoder, reader.heads

    def forward(
        self, ids: Tensor, segments: Tensor, real: Tensor, shared: Tensor, passage: Tensor, cues: Tensor
    ) -> LogProbabilities:
        extra = None if self.heads.match is None else shared[..., None] * self.heads.match
        return self.heads.on(self.encoder.stock_forward(ids, segments, real.bool(), extra), passage.bool(), cues)


def _inputs(batch: WindowBatch) -> tuple[Tensor, ...]:
    real = torch.arange(batch.ids.shape[1]) < torch.tensor(batch.lengths)[:, None]
    cues = torch.zeros(len(batch), CUES) if batch.cues is None else batch.cues
    return *(each.long() for each in (batch.ids, batch.segments, real, batch.shared, batch.in_passage)), cues


class Writer:
    def __init__(self, model: Predictor, name: str) -> None:
        takes = "the CJRC reader (experiment=cjrc or cjrc_best)"
        self.name, self.reader = name, exportable(model, name, [ReaderNetwork], "ONNX", takes)
        if self.reader.encoder.transformer.config.model_type == "longformer":  # a trace would fix its padding
            raise self._refusal("its attention depends on the input's length")
        if not all(map(importlib.util.find_spec, ("onnx", "onnxruntime"))):
            raise UserError("ONNX export needs the `onnx` extra. Run `pip install onnx onnxruntime`.")

    def _refusal(self, why: str) -> UserError:
        encoder = type(self.reader.encoder.transformer).__name__
        return UserError(f"{self.name} on {encoder} cannot be exported as ONNX: {why}. Give --format transformers.")

    def _batch(self, *texts: str) -> WindowBatch:
        """The first window of each text and question."""
        asked = self.reader.prediction_windowing.by_question([posed(text, _QUESTIONS) for text in texts])
        return self.reader.collate([windows[0] for windows in asked])

    def _trace(self, file: Path) -> None:
        outputs, lengthwise = LogProbabilities._fields, {0: "windows", 1: "length"}
        self.reader.encoder.transformer.set_attn_implementation("eager")
        with warnings.catch_warnings(action="ignore"), quietly():  # they warn of what `_check` tests
            torch.onnx.export(
                _Graph(self.reader).eval(),
                _inputs(self._batch(_TEXT)),
                file,
                input_names=INPUTS,
                output_names=outputs,
                dynamic_axes=dict.fromkeys(INPUTS + outputs, lengthwise)
                | {"kind": {0: "windows"}, "cues": {0: "windows"}},
                opset_version=17,
                dynamo=False,
            )

    def _check(self, file: Path) -> None:
        """A trace can keep its example's shape or mask, so it is held against the reader on others."""
        import onnxruntime

        session = onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])
        batch = self._batch(_TEXT * self.reader.prediction_windowing.max_length, _TEXT[:5])
        given = {name: tensor.numpy() for name, tensor in zip(INPUTS, _inputs(batch), strict=True)}
        theirs = session.run(None, {each.name: given[each.name] for each in session.get_inputs()})
        for ours, other in zip(self.reader(batch), theirs, strict=True):
            if not np.allclose(ours.exp().numpy(), np.exp(other), rtol=0, atol=TOLERANCE):
                raise self._refusal("the graph gives other outputs than the model")

    def _settings(self) -> dict[str, Any]:
        reader, windowing, tokenizer = self.reader, self.reader.prediction_windowing, self.reader.encoder.tokenizer
        return {
            "marks": {"before": [tokenizer.cls_id], "between": tokenizer.separator_ids, "after": [tokenizer.sep_id]},
            **{name: value for name, value in vars(windowing).items() if name != "tokenizer"},
            "locator": reader.locator is not None,
            "kinds": KINDS,
            "n_best": reader.n_best,
            "max_answer_length": reader.max_answer_length,
            "candidates": CANDIDATES,
            **asdict(reader.decision),
            "calibration": reader.calibration,
        }

    @torch.no_grad()
    def write(self, folder: Path) -> list[str]:
        from onnxruntime.capi import onnxruntime_pybind11_state as runtime

        failures = (RuntimeError, runtime.Fail, runtime.InvalidArgument, runtime.InvalidGraph, runtime.RuntimeException)
        try:
            self._trace(folder / "model.onnx")
            self._check(folder / "model.onnx")
        except failures as error:
            raise exhaustion(error) or self._refusal(str(error).strip().splitlines()[0]) from error
        self.reader.encoder.tokenizer.save_alone(folder / "tokenizer.json")
        if self.reader.locator is not None:
            np.savez_compressed(folder / "locator.npz", allow_pickle=False, **self.reader.locator.tables())
        write_json(folder / "settings.json", self._settings())
        (folder / "example.py").write_text(standalone(f"{__package__}.example"), encoding="utf-8")
        write_readme(folder, _README, _LEFT_OUT)
        return _LEFT_OUT
