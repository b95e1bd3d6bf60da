"""python -m checks.gpu [key=value ...]: the GPU tests, a preflight of every model at real size, and a short benchmark.

It needs no network, and writes one report. With trainer=cpu the same parts run on the CPU, with no time limit.
"""

import argparse
import importlib.metadata
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from legal_nlp.data import cjrc
from legal_nlp.errors import UserError
from legal_nlp.files import PROJECT, write_text
from legal_nlp.source.versions import commit_of
from legal_nlp.training.config import quote
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.preflight.sample import POOL
from legal_nlp.training.preflight.stand_ins import RandomEncoders, fictional_sample

# Between them, their rows have every model.
TABLES = ("summary-comparison", "cail2020-comparison", "cjrc-comparison", "dureader-comparison")
SECONDS = 510  # on a GPU, for all the parts together


class GpuCheck(NamedTuple):
    title: str
    arguments: list[str]  # of the `python` command


def _benchmark_overrides(scratch: Path) -> list[str]:
    """Write stand-ins for the benchmark's data and encoder, and return the overrides that choose them."""
    recipe = recipe_of(["profile=cpu"])
    sample = fictional_sample(recipe.data, recipe.paper.task, POOL, of_paper_profile=False)
    assert sample is not None
    assert recipe.encoder is not None
    cjrc.write(scratch / recipe.data.arguments["train"], sample.split("train"))
    cjrc.write(scratch / recipe.data.arguments["test"], sample.split("test"))
    encoder = RandomEncoders(scratch).like(recipe.encoder.arguments["name"])
    return [f"paths.data={quote(str(scratch))}", f"encoder.name={quote(encoder)}", "data.drop_overlap=false"]


def _parts(overrides: list[str], on_gpu: bool, scratch: Path) -> list[GpuCheck]:
    tests = ["-m", "gpu", "-k", "bf16 or fp16"] if on_gpu else ["-k", "cpu-bf16"]
    has_profile = any(override.startswith("profile=") for override in overrides)
    given = overrides if has_profile else ["profile=paper", *overrides]
    preflight = ["-m", "legal_nlp", "table", ",".join(TABLES), "seed=0", *given, "--preflight", "--stand-ins"]
    hardware = [
        override for override in overrides if override.startswith(("trainer=", "trainer.devices=", "precision="))
    ]
    benchmark = ["--only", "reader", "--deep", "0", "--rounds", "1", *hardware, *_benchmark_overrides(scratch)]
    return [
        GpuCheck("Tests in 16 bits", ["-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]),
        GpuCheck("Preflight, with stand-ins", preflight),
        GpuCheck("Benchmark, with stand-ins", ["-m", "benchmarks", *benchmark]),
    ]


def _run(part: GpuCheck, deadline: float | None, scratch: Path) -> tuple[bool, str]:
    """Run a part, and return whether it passed and its section of the report."""
    print(f"{part.title}...", file=sys.stderr, flush=True)
    variables = {"HF_HUB_OFFLINE": "1", "LEGAL_NLP_DATA": str(scratch / "none"), "LEGAL_NLP_RUNS": str(scratch)}
    started, output = time.monotonic(), scratch / "output.txt"
    with output.open("wb") as file:
        try:
            line = [sys.executable, *part.arguments]
            limit = None if deadline is None else max(deadline - started, 1)
            done = subprocess.run(
                line, cwd=PROJECT, env=os.environ | variables, stdout=file, stderr=file, timeout=limit
            )
            state = "failed" if done.returncode else "passed"
        except subprocess.TimeoutExpired:
            state = "cut off"
    printed = output.read_text(encoding="utf-8", errors="replace")
    return state == "passed", f"## {part.title}: {state} after {time.monotonic() - started:.0f} s\n\n{printed}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m checks.gpu", description=__doc__)
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as trainer=cpu")
    parser.add_argument("-o", "--output", type=Path, default=Path("gpu-report.txt"))
    args = parser.parse_args()
    on_gpu = "trainer=cpu" not in args.overrides
    try:
        hardware = Hardware.choose("gpu" if on_gpu else "cpu")
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    versions = [f"{name} {importlib.metadata.version(name)}" for name in ("legal-nlp", "torch", "transformers")]
    sections = [f"{hardware.name}; {platform.platform()}; {', '.join(versions)}; commit {commit_of(PROJECT)}\n"]
    passed, deadline = True, time.monotonic() + SECONDS if on_gpu else None
    with tempfile.TemporaryDirectory() as scratch:
        for part in _parts(args.overrides, on_gpu, Path(scratch)):
            good, section = _run(part, deadline, Path(scratch))
            passed &= good
            sections.append(section)
            print(section.splitlines()[0].lstrip("# "), flush=True)
            write_text(args.output, "\n".join(sections).replace(str(Path.home()), "~"))
    print(f"Wrote {args.output}.")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
