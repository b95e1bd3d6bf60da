"""ONNX Runtime as a contender: the stock model as it is exported, with its operators fused, and in int8."""

import logging
import os
import tempfile
import warnings
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor

from benchmarks.contenders import INPUTS, Lap, question_answering
from benchmarks.workload import Workload
from legal_nlp.training.launch.hardware import Hardware

Graph = Literal["plain", "optimised", "int8"]
Inputs = dict[str, Tensor]
COMPARED_BATCHES = 8


def _write(model: Any, example: Inputs, graph: Graph, file: Path) -> None:
    import onnx
    from onnxruntime import quantization
    from onnxruntime.transformers.optimizer import optimize_model

    model.set_attn_implementation("eager")
    axes = {name: {0: "batch", 1: "length"} for name in INPUTS}
    given = tuple(example[name] for name in INPUTS)
    torch.onnx.export(model.eval(), given, file, input_names=list(INPUTS), dynamic_axes=axes, dynamo=False)
    if graph != "plain":
        shape = model.config
        fused = optimize_model(str(file), "bert", shape.num_attention_heads, shape.hidden_size)
        assert fused.get_fused_operator_statistics()["Attention"] == shape.num_hidden_layers  # it fails silently
        fused.save_model_to_file(str(file))
    if graph == "int8":
        quantization.quantize_dynamic(file, file, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})


def _answers(logits: Tensor, batch: Inputs) -> Tensor:
    """Return each window's most probable start and end, from (2, batch, length) logits."""
    return logits.masked_fill(batch["attention_mask"] == 0, -torch.inf).argmax(dim=-1)


def predict_onnx(workload: Workload, hardware: Hardware, lap: Lap, graph: Graph) -> float:
    """Predict on length-sorted batches, and return the share of answers that change. It has no bf16 on a CPU."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    model, rounds = question_answering(workload, tuned=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = hardware.threads
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        file = Path(folder) / "reader.onnx"
        _write(model, rounds[0][0], graph, file)
        session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    logging.disable(logging.NOTSET)

    def logits(batch: Inputs) -> Tensor:
        outputs = session.run(None, {name: batch[name].numpy() for name in INPUTS})
        return torch.stack([torch.from_numpy(output) for output in outputs])

    changed = []
    for batch in [batch for batches in rounds for batch in batches][-COMPARED_BATCHES:]:
        with torch.no_grad():
            expected, actual = torch.stack(model(**{name: batch[name] for name in INPUTS})[:2]), logits(batch)
        if graph == "plain":  # a trace can freeze its example's length or mask
            torch.testing.assert_close(actual, expected, rtol=0, atol=1e-3)
        changed += (_answers(actual, batch) != _answers(expected, batch)).any(dim=0).tolist()
    del model
    for batches in rounds:
        for batch in batches:
            logits(batch)
        lap()
    return sum(changed) / len(changed)
