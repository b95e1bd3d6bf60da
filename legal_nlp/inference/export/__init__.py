"""`legal-nlp export`: a saved reader in a form that runs without legal-nlp."""

import tempfile
from pathlib import Path
from typing import Literal

from legal_nlp.errors import UserError, unknown
from legal_nlp.files import check_output, runs_folder
from legal_nlp.training.saved import class_name, read_model
from legal_nlp.training.steps.names import find_model

FORMATS = ("transformers", "onnx")


def export(
    model: str | Path, format: Literal["transformers", "onnx"], output: str | Path, trust_code: bool = False
) -> list[str]:
    """Write a new folder, whole or not at all. Returns what that form leaves out, which its README.md says too."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    source, output = find_model(model, runs_folder()), Path(output).expanduser()
    check_output(output, [source], folder=True)
    target = output.resolve()
    if target.is_relative_to(source.resolve()) or target == Path.cwd() or (target.exists() and any(target.iterdir())):
        raise UserError(f"{output} is in use, or lies inside the model. Name a new folder.")
    from legal_nlp.inference.export import hugging_face, onnx_graph

    form = onnx_graph.Writer if format == "onnx" else hugging_face.Writer
    writer = form(read_model(source, trust_code), class_name(source))
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", suffix=".part", dir=target.parent) as scratch:
        (folder := Path(scratch, "export")).mkdir()
        left_out = writer.write(folder)
        for file in folder.iterdir():
            file.chmod(folder.stat().st_mode & 0o666)  # safetensors writes for the owner alone
        folder.replace(target)
    return left_out
