"""`legal-nlp export`: write a saved reader in a format that runs without legal-nlp."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from legal_nlp.data.cjrc import Judgment
from legal_nlp.errors import UserError, unknown
from legal_nlp.files import check_output, runs_folder, write_text
from legal_nlp.training.saved import read_model
from legal_nlp.training.steps.names import find_model

FORMATS = ("transformers", "onnx")


def export(
    model: str | Path,
    format: Literal["transformers", "onnx"],
    output: str | Path,
    trust_code: bool = False,
    labelled: Callable[[], Sequence[Judgment]] | None = None,
) -> list[str]:
    """Write a new folder, whole or not at all, and return what the format leaves out. Its README.md says so too.

    `labelled` returns the questions on which to measure the loss of a match embedding. It is called only if needed.
    """
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    source, output = find_model(model, runs_folder()), Path(output).expanduser()
    check_output(output, [source], folder=True)
    target = output.resolve()
    if target.is_relative_to(source.resolve()) or target == Path.cwd() or (target.exists() and any(target.iterdir())):
        raise UserError(f"{output} is in use, or lies inside the model. Name a new folder.")
    from legal_nlp.inference.export.hugging_face import TransformersExporter
    from legal_nlp.inference.export.onnx_graph import OnnxExporter

    reader = read_model(source, trust_code)
    exporter = OnnxExporter(reader) if format == "onnx" else TransformersExporter(reader, labelled)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", suffix=".part", dir=target.parent) as scratch:
        folder = Path(scratch, "export")
        folder.mkdir()
        usage, left_out = exporter.write(folder)
        listed = "".join(f"- {sentence}\n" for sentence in left_out)
        write_text(folder / "README.md", f"{usage}\n## What this format leaves out\n\n{listed}")
        for file in folder.iterdir():
            file.chmod(folder.stat().st_mode & 0o666)  # safetensors writes for the owner alone
        folder.replace(target)
    return left_out
