"""python -m benchmarks.scale: how fast `extract` turns a dump of CSV files into Parquet, and in how much memory.

The dump repeats the real judgments under LEGAL_NLP_DATA, each copy with a line of its own, so that no result is reused.
Each run is the command as a user types it, timed from start to exit. Its output is Markdown, and then a line of JSON.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import psutil
import pyarrow.parquet

from checks.corpus import documents
from legal_nlp.files import to_json

FILE_ROWS = 25_000


class Run(NamedTuple):
    judgments: int
    options: str
    seconds: float
    parent_share: float  # of the CPU time of all its processes
    megabytes: float  # the peak of their resident memory together


def write_dump(folder: Path, texts: list[str], count: int) -> None:
    folder.mkdir()
    for start in range(0, count, FILE_ROWS):
        with (folder / f"{start:08}.csv").open("w", encoding="utf-8", newline="") as file:
            numbers = range(start, min(start + FILE_ROWS, count))
            rows = ([number, f"{texts[number % len(texts)]}\n{number}"] for number in numbers)
            csv.writer(file).writerow(["id", "全文"])
            csv.writer(file).writerows(rows)


def measure(dump: Path, count: int, jobs: int, option: str) -> Run:
    """Run `extract` once, while sampling the memory and the CPU time of its processes."""
    output = dump.with_name(f"{dump.name}-{jobs}{option}.parquet")
    command = [sys.executable, "-m", "legal_nlp", "extract", str(dump), "--jobs", str(jobs), option, str(output)]
    cpu: dict[int, float] = {}
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):  # a worker may end at any moment
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        with suppress(psutil.TimeoutExpired):
            code = process.wait(timeout=1)
            break
    seconds = time.perf_counter() - started
    if code or pyarrow.parquet.read_table(output, columns=["id"]).num_rows != count:
        sys.exit(f"{' '.join(command)} did not give a row for each judgment.")
    return Run(count, f"--jobs {jobs} {option}", seconds, cpu[process.pid] / sum(cpu.values()), peak / 2**20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=10_000, help="judgments, for one job, for several and for Dask")
    parser.add_argument("--large", type=int, default=100_000, help="judgments, for several jobs")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    texts = [document.text for document in documents(Path(os.environ["LEGAL_NLP_DATA"]) / "judgments")]
    random.Random(0).shuffle(texts)
    print(f"{len(texts):,} real judgments, of {fmean(map(len, texts)):,.0f} characters on average.\n")
    print("| judgments | options | seconds | judgments a second | main process's share of CPU | peak MB |")
    print("|--:|---|--:|--:|--:|--:|")
    plan = [(args.small, 1, "--parquet"), (args.small, args.jobs, "--parquet"), (args.small, args.jobs, "--parts")]
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        for count, jobs, option in [*plan, (args.large, args.jobs, "--parquet")]:
            dump = Path(folder, str(count))
            if not dump.exists():
                write_dump(dump, texts, count)
            run = measure(dump, count, jobs, option)
            runs.append(run)
            figures = f"{run.seconds:.1f} | {count / run.seconds:.0f} | {run.parent_share:.0%} | {run.megabytes:.0f}"
            print(f"| {count:,} | `{run.options}` | {figures} |", flush=True)
    print(to_json({"speedup": runs[0].seconds / runs[1].seconds, "runs": [run._asdict() for run in runs]}, indent=-1))


if __name__ == "__main__":
    main()
