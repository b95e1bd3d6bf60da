import csv
import re
import shutil
from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest

from legal_nlp.cli import main
from legal_nlp.data import cjrc
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.errors import UserError
from legal_nlp.tables.compare import compare
from legal_nlp.tables.config_diff import varying_keys
from legal_nlp.tables.folders import tag_of
from legal_nlp.tables.predictions import write_errors
from legal_nlp.tables.render.latex import to_latex
from legal_nlp.tables.render.layout import confusion_grid
from legal_nlp.tables.render.markdown import to_markdown
from legal_nlp.tables.reproduce import reproduce
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from tests.support import JUDGMENT, SMALL, SMALL_DATA, load, save, save_lines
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
    assert varying_keys(configs) == [
        ["callbacks=none", "model=Reader", "optimizer.lr=1"],
        ["callbacks=fgm", "model=Reader", "optimizer.lr=1"],
        ["callbacks=none", "model=Mine", "optimizer.lr=2"],
    ]


def test_the_errors_are_the_runs_own_and_the_worst_come_first(small_run, tmp_path):
    scored = write_errors(small_run.model, sheet := tmp_path / "错误.csv")
    lines = sheet_of(sheet)
    scores = [float(line["score"]) for line in lines]
    assert (scores, fmean(scores)) == (sorted(scores), pytest.approx(small_run.scores["validation/f1"], abs=0.01))
    submitted = {each["id"]: each["answer"] for each in load(small_run.folder / "predictions.json")}
    assert all(line["n_best"] for line in lines)
    spans = [line for line in lines if line["predicted_type"] == "span"]
    assert all(line["n_best"].startswith(submitted[line["id"]]) for line in spans)
    grid, pairs = (
        confusion_grid("", scored.type_counts()),
        Counter((line["type"], line["predicted_type"]) for line in lines),
    )
    counted = {(row[0], said): int(n) for row in grid.rows for said, n in zip(grid.header[1:], row[1:], strict=True)}
    assert +Counter(counted) == pairs

    assert write_errors(small_run.model, sheet, "test").scores.keys().isdisjoint(scored.scores)
    sheet.write_text("my,labels\n")
    with pytest.raises(UserError, match="would be lost"):
        write_errors(small_run.model, sheet)


def sheet_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def labels(path, price="860元"):
    text = JUDGMENT.replace("860元", price)
    return save_lines(path, [{"text": f"{n}。{text}", "question": "价值多少？", "answer": price} for n in range(12)])


def trained(*overrides):
    return train(compose([*SMALL, "trainer.max_epochs=1", *overrides]))


def test_rows_have_the_names_that_their_runs_were_given():
    base = trained("name=base")
    unnamed = trained("model.max_answer_length=1")
    assert main(["train", "-m", *SMALL, "trainer.max_epochs=1", "model.max_answer_length=2,3", "name=cut"]) == 0
    assert [row.name for row in compare(["base", "cut", unnamed.model])[0].rows] == [
        "base",
        *(f"{name}model.max_answer_length={length}" for name, length in [("cut ", 2), ("cut ", 3), ("", 1)]),
    ]
    assert [row.name for row in compare([base.model])[0].rows] == ["base"]


OWN_CORPUS = """
from pathlib import Path
from legal_nlp.papers.cjrc.corpus import CjrcDemo

class Corpus(CjrcDemo):
    def split(self, name):
        return super().split(name)[: int(Path("count.txt").read_text())]
"""


def test_runs_are_read_from_another_folder_and_after_they_have_moved(tmp_path, monkeypatch, caplog):
    project, elsewhere = tmp_path / "project", tmp_path / "elsewhere"
    for folder in (project / "data", elsewhere):
        folder.mkdir(parents=True)
    monkeypatch.chdir(project)
    monkeypatch.setenv("LEGAL_NLP_RUNS", str(project / "runs"))
    monkeypatch.delenv("LEGAL_NLP_DATA")
    labels(project / "labels.jsonl")
    cjrc.write(project / "data/cases.json", demo.judgments("train", 10))
    (project / "moved_corpus.py").write_text(OWN_CORPUS)
    (project / "count.txt").write_text("2")
    trained("name=first", "data._target_=moved_corpus.Corpus")
    trained("name=own", "own_data=labels.jsonl", "start_from=first")
    files = ["profile=cpu", "encoder=tiny", "data.train=cases.json", "data.test=cases.json", "data.drop_overlap=false"]
    train(compose([*files, *SMALL[len(SMALL_DATA) :], "trainer.max_epochs=1", "name=files"]))

    def sheets(*names):
        for name in names:
            write_errors(name, tmp_path / f"{name}.csv")
        return [sheet_of(tmp_path / f"{name}.csv") for name in names]

    before = sheets("first", "own", "files")
    monkeypatch.chdir(elsewhere)
    monkeypatch.setenv("LEGAL_NLP_RUNS", str(shutil.move(project / "runs", tmp_path / "moved runs")))
    assert sheets("first", "own", "files") == before  # the data has stayed where it was
    shutil.move(tmp_path / "moved runs", project / "runs")
    monkeypatch.setenv("LEGAL_NLP_RUNS", str(project.rename(tmp_path / "renamed") / "runs"))
    assert sheets("first", "own", "files") == before  # everything has moved together
    monkeypatch.setenv("LEGAL_NLP_DATA", str((tmp_path / "renamed/data").rename(tmp_path / "big disk")))
    assert [row.name for row in compare(["first", "own", "files"])[0].rows] == ["first", "own", "files"]
    assert "shows no question" not in caplog.text
    labels(tmp_path / "renamed/labels.jsonl", "870元")
    with pytest.raises(UserError, match="has changed since it ran"):
        sheets("own")


def test_a_demo_run_of_format_1_shows_its_own_questions_and_is_not_paired_with_todays(runs, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "stored/format-1/runs", runs)
    old = write_errors("tiny/reader", tmp_path / "errors.csv").run
    records = old.records("validation")
    predictions = cjrc.read_predictions(old.root / old.scoring_steps["validation"] / "predictions.json")
    rescored, stored = (scores.items for scores in (cjrc.TASK.score(records, predictions), old.scores("validation")))
    assert [item.values["f1"] for item in rescored] == [item.values["f1"] for item in stored]
    assert len(sheet_of(tmp_path / "errors.csv")) == len(predictions)
    today = trained(f"data.validation={len(records)}")
    (table,) = compare(["tiny/reader", today.model])
    assert (table.claims, "other questions" in table.notes[0], table.fictional) == ([], True, True)


def test_a_comparison_says_which_rows_were_made_under_another_version(runs):
    models = [trained("name=old").model, trained("name=new", "optimizer.lr=0.01").model]
    assert "different versions" not in to_markdown(compare(models)[0])
    path = runs / "steps" / compare(["old"])[0].rows[0].steps[0] / "provenance.json"
    provenance = load(path)
    installed = provenance["versions"]["transformers"]
    provenance["versions"] |= {
        "transformers": "4.1.0",
        "torch": provenance["versions"]["torch"].split("+")[0] + "+cu99",
    }
    save(path, provenance)
    (table,) = compare(models)
    for text in (to_markdown(table), to_latex(table)):
        assert re.findall(r"different versions of (\w+)", text) == ["transformers"]
        assert f"4.1.0 (old) and {installed} (old; new)" in text


def test_only_the_demos_own_data_is_called_fictional(tmp_path, runs):
    quick = [*SMALL, "trainer.max_epochs=1"]
    path = spec(tmp_path, long=[], short=["model.max_answer_length=1"])
    own = reproduce(path, [*quick, f"own_data={labels(tmp_path / 'labels.jsonl')}"])
    assert [own.claims[0].reason, compare(["mine"])[0].claims[0].reason] == ["demo profile"] * 2
    files = [*runs.glob("tables/**/*.*"), *runs.glob("comparisons/*/*")]
    assert [file for file in files if "fictional" in re.sub('"fictional": false', "", file.read_text("utf-8"))] == []
    fictional = reproduce(path, [*quick, "++profile_name=cpu"])
    assert (fictional.claims[0].reason, "The data is fictional" in to_markdown(fictional)) == ("fictional data", True)
