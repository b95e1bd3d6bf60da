"""Export the CJRC reader with all its heads as an ONNX graph, with its tokenizer, its settings and a script."""

import importlib.util
import logging
import os
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from legal_nlp.errors import UserError, exhaustion
from legal_nlp.files import write_json, write_text
from legal_nlp.inference.export.example import open_session
from legal_nlp.inference.export.readers import TOLERANCE, check_exportable
from legal_nlp.inference.export.script import standalone_source
from legal_nlp.nn.attention import Packing
from legal_nlp.nn.modifications import uncompiled
from legal_nlp.nn.sources import quietly
from legal_nlp.papers.cjrc.best.cues import CUES
from legal_nlp.papers.cjrc.best.distillation import FastReader
from legal_nlp.papers.cjrc.best.tagger import TaggedOutput
from legal_nlp.papers.cjrc.evidence import as_record
from legal_nlp.papers.cjrc.features import KINDS, WindowBatch
from legal_nlp.papers.cjrc.model import ReaderOutput, match_embeddings
from legal_nlp.papers.cjrc.module import CjrcReader

INPUTS = ("input_ids", "token_type_ids", "attention_mask", "shared", "in_passage", "cues")
INT8_GRAPH = "model.int8.onnx"
INT8_TOLERANCE = 0.3  # rounding moves a probability by some hundredths, and a wrongly fused graph by far more
_TEXT, _QUESTIONS = "被告人甲某窃得自行车一辆，价值860元。", ("谁？", "自行车价值多少？")
_USAGE = """# A reader from legal-nlp, for ONNX Runtime

```sh
pip install onnxruntime tokenizers numpy
python example.py DOCUMENT.txt QUESTION
```

`example.py` needs Python 3.11 or later. It prints the reader's answer as `legal-nlp ask --precision fp32 --json`
does, and takes its settings from `settings.json`. Two answers that differ only by rounding may change places.

Each input of `model.onnx` other than `cues` is int64, of the shape (windows, length), and is padded on the right.

| input | holds |
|---|---|
| `input_ids` | `[CLS] question [SEP] passage [SEP]`, with the ids that `settings.json` gives for those tokens |
| `token_type_ids` | 1 from the passage on |
| `attention_mask` | 0 at padding |
| `shared` | 1 at each token that stands in both the question and the passage |
| `in_passage` | 1 at the passage's tokens |
| `cues`, if the model has them | float32, (windows, cues): what `cues` in `example.py` gives |

| output | holds |
|---|---|
| `kind`, (windows, 4) | the log-probabilities of a span, yes, no, and no answer |
| `start`, `end`, (windows, length) | the log-probabilities of the span's first and last token, over the passage |
| `tags`, likewise, if the model has them | logits: at `[CLS]` of several spans, elsewhere of a token being in one |
"""
_INT8_USAGE = f"""
This reader predicts in int8, so `example.py` runs `{INT8_GRAPH}`, which has the same inputs and outputs. ONNX Runtime
rounds otherwise than legal-nlp does, which can turn a close call. Give that graph one window at a time: it scales a
whole batch together, so a window's outputs would depend on the others. On a CPU, open it as `open_session` in
`example.py` does, which is faster than ONNX Runtime's defaults.
"""
_LEFT_OUT = [
    "The evidence that `ask` shows beside an answer, and its refusal of an answer that no words bear out.",
    "The use of a whole judgment's structure, by which `ask` finds its court, parties, ruling and awarded sums.",
    "The reading of any document other than UTF-8 text.",
]


class _Graph(nn.Module):
    """The reader on the stock path, as a function of tensors alone."""

    def __init__(self, reader: CjrcReader) -> None:
        super().__init__()
        self.encoder, self.heads = reader.encoder, reader.heads

    def forward(
        self, ids: Tensor, segments: Tensor, mask: Tensor, shared: Tensor, in_passage: Tensor, cues: Tensor
    ) -> ReaderOutput:
        extra = match_embeddings(shared, self.heads.match)
        return self.heads(self.encoder.stock_forward(ids, segments, mask.bool(), extra), in_passage.bool(), cues)


def graph_inputs(batch: WindowBatch) -> dict[str, Tensor]:
    """Return the batch as the graph's inputs, by name."""
    mask = Packing.of(batch.lengths, batch.ids).mask
    cues = torch.zeros(len(batch), CUES) if batch.type_features is None else batch.type_features
    integers = [tensor.long() for tensor in (batch.ids, batch.segments, mask, batch.shared, batch.in_passage)]
    return dict(zip(INPUTS, [*integers, cues], strict=True))


def write_int8(source: Path, target: Path, config: Any, with_mask: bool = True) -> None:
    """Fuse the operators of a BERT's graph, and quantise its layers. Without the mask, it takes no padded window."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.fusion_options import FusionOptions
    from onnxruntime.transformers.optimizer import optimize_model

    fusions = FusionOptions("bert")
    fusions.use_multi_head_attention = True
    fusions.enable_skip_layer_norm = fusions.enable_bias_skip_layer_norm = False  # see `open_session`
    if not with_mask:
        fusions.disable_attention_mask()
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)  # their advice is for whoever wrote this function
    try:
        graph = optimize_model(
            str(source), "bert", config.num_attention_heads, config.hidden_size, fusions, opt_level=0
        )
        graph.save_model_to_file(str(target))
        quantize_dynamic(
            target,
            target,
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=[node.name for node in graph.nodes() if node.name.startswith("/heads/")],
            per_channel=True,
            reduce_range=True,  # or sums can overflow on a CPU without VNNI
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
    finally:
        logging.disable(disabled)


class OnnxExporter:
    def __init__(self, reader: Any) -> None:
        check_exportable(reader, (FastReader, CjrcReader), "ONNX", "the CJRC readers, such as cjrc and cjrc_best")
        self.reader = reader
        if reader.encoder.transformer.config.model_type == "longformer":  # a trace would fix its padding
            raise self._refusal("its attention depends on the input's length")
        if reader.encoder.tokenizer.splits_in_python:
            raise self._refusal("its tokenizer needs Python code, which no tokenizer.json can hold")
        if not all(map(importlib.util.find_spec, ("onnx", "onnxruntime"))):
            raise UserError("ONNX export needs the `onnx` extra. Run `pip install onnx onnxruntime`.")
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

    def _refusal(self, reason: str) -> UserError:
        name, encoder = type(self.reader).__name__, type(self.reader.encoder.transformer).__name__
        return UserError(f"{name} on {encoder} cannot be exported as ONNX: {reason}. Give --format transformers.")

    def _batch(self, *texts: str) -> WindowBatch:
        """Return a batch of the first window of each text and question."""
        by_question = self.reader.featurizer.by_question([as_record(text, _QUESTIONS) for text in texts])
        return self.reader.collate([windows[0] for windows in by_question])

    def _trace(self, file: Path) -> None:
        outputs = (TaggedOutput if self.reader.multi_span else ReaderOutput)._fields
        axes = {name: {0: "windows", 1: "length"} for name in INPUTS + outputs}
        self.reader.encoder.transformer.set_attn_implementation("eager")
        with warnings.catch_warnings(action="ignore"), quietly():  # they warn of what `_check` tests
            torch.onnx.export(
                _Graph(self.reader).eval(),
                tuple(graph_inputs(self._batch(_TEXT)).values()),
                file,
                input_names=INPUTS,
                output_names=outputs,
                dynamic_axes=axes | {"kind": {0: "windows"}, "cues": {0: "windows"}},
                opset_version=17,
                dynamo=False,
            )

    def _check(self, file: Path, tolerance: float) -> None:
        """Compare the graph with the reader on other inputs, since a trace can keep its example's shape or mask."""
        session = open_session(file)
        batch = self._batch(_TEXT * self.reader.featurizer.max_length, _TEXT[:5])
        inputs = {name: tensor.numpy() for name, tensor in graph_inputs(batch).items()}
        outputs = session.run(None, {node.name: inputs[node.name] for node in session.get_inputs()})
        for (name, ours), theirs in zip(self.reader(batch)._asdict().items(), outputs, strict=True):
            to_probs = torch.sigmoid if name == "tags" else torch.exp
            if not np.allclose(to_probs(ours), to_probs(torch.from_numpy(theirs)), rtol=0, atol=tolerance):
                raise self._refusal("the graph gives other outputs than the model")

    def _settings(self) -> dict[str, Any]:
        featurizer, tokenizer = self.reader.featurizer, self.reader.encoder.tokenizer
        window_keys = ("max_length", "stride", "max_question_length", "windows_per_question")
        return {
            "marks": {"before": [tokenizer.cls_id], "between": tokenizer.separator_ids, "after": [tokenizer.sep_id]},
            **{key: getattr(featurizer, key) for key in window_keys},
            "enough_share": getattr(featurizer, "enough_share", 1.0),
            "cues": getattr(featurizer, "cues", False),
            "multi_span": self.reader.multi_span,
            "locator": hasattr(self.reader, "locator"),
            "kinds": KINDS,
            **asdict(self.reader.decoder),
        }

    @torch.no_grad()
    def write_graph(self, file: Path, int8_file: Path | None = None) -> None:
        """Write the graph in fp32, and if a second file is named, in int8 too."""
        from onnxruntime.capi import onnxruntime_pybind11_state as runtime

        failures = (RuntimeError, runtime.Fail, runtime.InvalidArgument, runtime.InvalidGraph, runtime.RuntimeException)
        try:
            with uncompiled(self.reader):
                self._trace(file)
                self._check(file, TOLERANCE)
                if int8_file:
                    write_int8(file, int8_file, self.reader.encoder.transformer.config)
                    self._check(int8_file, INT8_TOLERANCE)
        except failures as error:
            raise exhaustion(error) or self._refusal(str(error).strip().splitlines()[0]) from error

    def write(self, folder: Path) -> tuple[str, list[str]]:
        """Write the graph, and return the instructions for using it and the list of what it leaves out."""
        in_int8 = getattr(self.reader, "int8", False) and self.reader.encoder.is_bert
        self.write_graph(folder / "model.onnx", folder / INT8_GRAPH if in_int8 else None)
        self.reader.encoder.tokenizer.save_alone(folder / "tokenizer.json")
        if hasattr(self.reader, "locator"):
            np.savez_compressed(folder / "locator.npz", allow_pickle=False, **self.reader.locator.tables())
        write_json(folder / "settings.json", self._settings() | {"graph": INT8_GRAPH if in_int8 else "model.onnx"})
        write_text(folder / "example.py", standalone_source(f"{__package__}.example"))
        return _USAGE + (_INT8_USAGE if in_int8 else ""), _LEFT_OUT
