import csv
import re
import shutil
from collections import Counter
from statistics import fmean
from types import SimpleNamespace

import pytest

from legal_nlp.cli import main
from legal_nlp.errors import UserError
from legal_nlp.tables.compare import compare
from legal_nlp.tables.config_diff import varying_keys
from legal_nlp.tables.folders import tag_of
from legal_nlp.tables.predictions import write_errors
from legal_nlp.tables.reproduce import reproduce
from tests.support import SMALL, load
from tests.tables.test_reproduce import spec


def test_a_sweep_ends_with_its_seeds_grouped_in_the_order_typed(runs, capsys):
    with pytest.raises(UserError, match="no run of a sweep"):
        compare()
    assert main(["train", "-m", *SMALL, "model.max_answer_length=1", "seed=0,1"]) == 0  # these are idle below
    capsys.readouterr()
    assert main(["train", *SMALL, "model.max_answer_length=1,9", "seed=0,1", "name=cut", "-m"]) == 0
    out = capsys.readouterr().out
    (table,) = compare()
    names = ["model.max_answer_length=1", "model.max_answer_length=9"]
    assert [(row.name, row.seeds) for row in table.rows] == [(name, [0, 1]) for name in names]
    assert f"{names[1]} − {names[0]}" in out
    printed = {name: [float(f1) for f1 in re.findall(rf"{name} .*\n.* validation/f1 (\S+)", out)] for name in names}
    assert table.claims[0].difference == pytest.approx(fmean(printed[names[1]]) - fmean(printed[names[0]]), abs=0.02)

    folders = re.findall(r"^  model (.*)", out, re.MULTILINE)
    for given in (folders, ["cut"]):
        assert {row.name: row.metrics for row in compare(given)[0].rows} == {r.name: r.metrics for r in table.rows}
    assert {file.suffix for file in runs.glob("comparisons/*/*")} == {".json", ".md", ".csv", ".tex", ".html"}


def test_a_tables_name_stands_for_all_its_seeds(tmp_path):
    made = reproduce(spec(tmp_path, only=SMALL), ["seed=0,1"])
    for name in (made.name, made.name + tag_of(made.overrides)):
        assert [row.seeds for row in compare([name])[0].rows] == [[0, 1]]


def test_a_run_from_elsewhere_runs_no_code_that_it_names(small_run, tmp_path):
    theirs = shutil.copytree(small_run.folder.parent, tmp_path / "theirs/steps") / small_run.folder.name
    config = theirs / "config.yaml"
    config.write_text(re.sub(r"legal_nlp\S+CjrcDemo", "theirs.Corpus", config.read_text(encoding="utf-8")), "utf-8")
    with pytest.raises(UserError, match=r"would run code that it names: theirs\.Corpus"):
        compare([theirs])


def test_rows_are_named_by_what_was_chosen():
    plain = {"seed": 0, "callbacks": {}, "model": {"_target_": "a.Reader", "width": 1}, "optimizer": {"lr": 1}}
    configs = [
        plain,
        plain | {"seed": 1, "callbacks": {"fgm": {"_target_": "a.FGM", "epsilon": 1}}},
        plain | {"model": {"_target_": "mine.Mine", "width": 1, "depth": 2}, "optimizer": {"lr": 2}, "newer": 0},
    ]
    assert varying_keys([SimpleNamespace(config=config) for config in configs]) == [
        ["callbacks=none", "model=Reader", "optimizer.lr=1"],
        ["callbacks=fgm", "model=Reader", "optimizer.lr=1"],
        ["callbacks=none", "model=Mine", "optimizer.lr=2"],
    ]


def test_the_errors_are_the_runs_own_and_the_worst_come_first(small_run, tmp_path):
    scored = write_errors(small_run.model, sheet := tmp_path / "错误.csv")
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    scores = [float(line["score"]) for line in lines]
    assert (scores, fmean(scores)) == (sorted(scores), pytest.approx(small_run.scores["validation/f1"], abs=0.01))
    submitted = {each["id"]: each["answer"] for each in load(small_run.folder / "predictions.json")}
    assert all(line["n_best"] for line in lines)
    spans = [line for line in lines if line["predicted_type"] == "span"]
    assert all(line["n_best"].startswith(submitted[line["id"]]) for line in spans)
    grid, pairs = scored.confusion(""), Counter((line["type"], line["predicted_type"]) for line in lines)
    counted = {(row[0], said): int(n) for row in grid.rows for said, n in zip(grid.header[1:], row[1:], strict=True)}
    assert +Counter(counted) == pairs

    assert write_errors(small_run.model, sheet, "test").scores.keys().isdisjoint(scored.scores)
    sheet.write_text("my,labels\n")
    with pytest.raises(UserError, match="would be lost"):
        write_errors(small_run.model, sheet)
