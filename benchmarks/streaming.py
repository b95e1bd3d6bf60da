"""Time and memory from a large DuReader file to the first training steps."""

import itertools
import tempfile
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.workload import hardware_of
from legal_nlp.data.downloads import locate
from legal_nlp.data.parsing import read_json_lines
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid
from legal_nlp.training.build import build_pair
from legal_nlp.training.config import quote
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.steps.provenance import ResourceMeter
from legal_nlp.training.trainer import build_trainer, quiet_lightning

_START = ["experiment=bert_att", "profile=cpu", "+trainer.max_steps=2", "+trainer.limit_val_batches=0"]


def write_repeats(samples: list[Path], size: float, path: Path) -> int:
    """Repeat the samples' records under new ids until the file has `size` bytes, and return their number."""
    records = [record for sample in samples for record in read_json_lines(sample, dict[str, Any], "DuReader")]
    with path.open("wb") as file:
        for number, record in enumerate(itertools.cycle(records), start=1):
            file.write(msgspec.json.encode(record | {"question_id": number}) + b"\n")
            if file.tell() >= size:
                break
    return number


def start_up(overrides: list[str], gigabytes: float) -> dict[str, float]:
    """Measure one file size. The peak memory is the whole process's, so measure a small file first."""
    data = recipe_of([*_START, *overrides]).data.arguments
    with tempfile.TemporaryDirectory(dir=".") as folder:
        path = Path(folder, "large.json").resolve()
        count = write_repeats([locate(Path(data["root"]), file) for file in data["train"]], gigabytes * 1e9, path)
        recipe = recipe_of([*_START, *overrides, f"data.train=[{quote(str(path))}]"])
        hardware = hardware_of(recipe)
        with ResourceMeter(hardware) as meter, quiet_lightning():
            plan(recipe)
            model, datamodule = build_pair(recipe, {})
            model.use_cache(Path(folder))
            build_trainer(recipe, hardware).fit(model, datamodule)
    peak = meter.provenance()["peak_memory_gb"]
    return {"gigabytes": gigabytes, "questions": count, "seconds": meter.seconds, "peak_gb": peak}


def report(overrides: list[str]) -> dict[str, Any]:
    starts = [start_up(overrides, gigabytes) for gigabytes in (0.02, 0.2, 2)]
    rows = [
        [f"{s['gigabytes']:g}", f"{s['questions']:,}", f"{s['seconds']:.0f}", f"{s['peak_gb']:.2f}"] for s in starts
    ]
    print_grid(Grid("From a DuReader file to training", ["GB", "questions", "seconds", "peak GB"], rows, 0))
    return {"streaming": starts}
