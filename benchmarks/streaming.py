"""Time and memory from a large DuReader file to the first training steps."""

import itertools
import tempfile
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.workload import hardware_of
from legal_nlp.data.downloads import locate
from legal_nlp.data.parsing import read_json_lines
from legal_nlp.training.build import build_pair
from legal_nlp.training.config import quote
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.steps.provenance import ResourceMeter
from legal_nlp.training.trainer import build_trainer, quiet_lightning

_START = ["experiment=bert_att", "profile=cpu", "+trainer.max_steps=2", "+trainer.limit_val_batches=0"]


def write_repeats(samples: list[Path], size: float, path: Path) -> int:
    """The samples' records, whole and under new ids, until the file has `size` bytes. Returns their number."""
    records = [record for sample in samples for record in read_json_lines(sample, dict[str, Any], "DuReader")]
    with path.open("wb") as file:
        for number, record in enumerate(itertools.cycle(records), start=1):
            file.write(msgspec.json.encode(record | {"question_id": number}) + b"\n")
            if file.tell() >= size:
                break
    return number


def start_up(overrides: list[str], gigabytes: float) -> dict[str, float]:
    """The peak is the whole process's, the model included. So measure a small file first."""
    data = recipe_of([*_START, *overrides]).data.arguments
    with tempfile.TemporaryDirectory(dir=".") as folder:
        path = Path(folder, "large.json").resolve()
        count = write_repeats([locate(Path(data["root"]), file) for file in data["train"]], gigabytes * 1e9, path)
        recipe = recipe_of([*_START, *overrides, f"data.train=[{quote(str(path))}]"])
        with ResourceMeter(hardware := hardware_of(recipe)) as meter, quiet_lightning():
            plan(recipe)
            model, datamodule = build_pair(recipe, {})
            model.use_cache(Path(folder))
            build_trainer(recipe, hardware).fit(model, datamodule)
    peak = meter.provenance()["peak_memory_gb"]
    return {"gigabytes": gigabytes, "questions": count, "seconds": meter.seconds, "peak_gb": peak}
