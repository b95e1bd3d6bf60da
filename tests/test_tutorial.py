"""The pages that show how to build on the package, followed as they are written."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

import legal_nlp
from legal_nlp.files import PROJECT
from legal_nlp.tables.table import read_table
from tests.support import SMALL


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The variables under which Python finds the wheel's package, and not the working folder."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=PROJECT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return {"PYTHONPATH": str(folder / "site"), "PYTHONSAFEPATH": "1"}


def follow(page, folder):
    """Write the page's files, and return its commands."""
    text = (PROJECT / "docs" / page).read_text(encoding="utf-8")
    for name, content in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)```", text, re.DOTALL | re.MULTILINE):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return [shlex.split(line, comments=True) for line in re.findall(r"^legal-nlp (.*)", text, re.MULTILINE)]


def run(arguments, folder, variables, fails=False):
    line = [sys.executable, "-m", "legal_nlp", *arguments]
    done = subprocess.run(
        line, cwd=folder, env=os.environ | variables, capture_output=True, encoding="utf-8", check=False
    )
    assert bool(done.returncode) == fails, done.stderr
    return done


def test_the_tutorial_works_from_an_empty_folder_and_an_edit_retrains(installed, tmp_path, runs):
    train, table, ask = follow("tutorial.md", work := tmp_path / "work")
    first = run([*train, *SMALL], work, installed)
    run([*table, *SMALL], work, installed)
    rows = read_table(runs / "tables/weights/demo/table.json").rows
    assert [len(row.metrics["validation/f1"].by_seed) for row in rows] == [3, 3]
    assert len(list(runs.glob("steps/*-fit-*"))) == 6

    source = (work / "mine.py").read_text(encoding="utf-8")
    (work / "mine.py").write_text(
        "# A remark.\n" + source.replace("output = self", "output  =  self"), encoding="utf-8"
    )
    assert run([*train, *SMALL], work, installed).stdout == first.stdout
    (work / "mine.py").write_text(source.replace("return typed_loss", "return -typed_loss"), encoding="utf-8")
    edited = run([*train, *SMALL], work, installed)
    assert (edited.stdout != first.stdout, "the code has changed, in mine " in edited.stderr) == (True, True)

    (work / "mine.py").unlink()
    assert "--trust-code" in run(ask[:-1], work, installed, fails=True).stderr
    assert "A: " in run(ask, work, installed).stdout


def test_a_whole_paper_in_the_working_folder_learns_under_a_parallel_launcher(installed, tmp_path, runs):
    fetch, table = follow("own-code.md", work := tmp_path / "work")
    run(fetch, work, installed)
    run([*table, "logger=none", "hydra/launcher=submitit_local"], work, installed)
    assert read_table(runs / "tables/places/demo/table.json").claims[0].interval[0] > 0


def test_the_way_from_a_search_to_a_papers_table_and_an_onnx_file(installed, tmp_path, runs):
    search, sweep, errors, ask, export = follow("research.md", work := tmp_path / "work")
    best = run([*search, *SMALL, "hydra.sweeper.n_trials=2"], work, installed).stdout.splitlines()[-1]
    assert re.match(r"best .*optimizer\.lr=0\.0", best)
    assert "optimizer.lr=0.008" in run([*sweep, *SMALL], work, installed).stdout
    run(errors, work, installed)
    assert len((work / "errors.csv").read_text(encoding="utf-8").splitlines()) == 1 + 24

    ours = json.loads(run([*ask, "--json"], work, installed).stdout)
    run(export, work, installed)
    example = [sys.executable, "reader/example.py", "case.txt", ours["question"]]
    theirs = json.loads(subprocess.run(example, cwd=work, capture_output=True, check=True).stdout)
    assert [theirs[key] for key in ("kind", "answer")] == [ours["kind"], ours["answer"]]

    shutil.copy(max(runs.glob("comparisons/*/table.tex"), key=os.path.getmtime), work)
    assert (work / "table.tex").read_text(encoding="utf-8").count("0.008") == 1
    if shutil.which("pdflatex"):
        subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=work, capture_output=True, check=True)


@pytest.mark.filterwarnings("ignore")
def test_the_page_on_a_plain_trainer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = re.search(r"```python\n(.*?)```", (PROJECT / "docs/lightning.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    names = {}
    exec(code.replace('"profile=demo"', ", ".join(map(repr, SMALL))).replace("max_steps=200", "max_steps=3"), names)
    assert len(names["answers"]) == 24
    assert (
        legal_nlp.load("my-reader", "cpu", "fp32").predictor.predict(names["data"].corpus.split("test"))
        == names["answers"]
    )
