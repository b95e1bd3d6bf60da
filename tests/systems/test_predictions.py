import json
import shutil

import pytest
import yaml

from legal_nlp.cli import main
from legal_nlp.data import cjrc
from legal_nlp.errors import UserError
from legal_nlp.metrics import audit
from legal_nlp.systems.formats import format_of
from legal_nlp.tables.compare import compare
from legal_nlp.tables.predictions import write_errors
from legal_nlp.tables.render.markdown import to_markdown
from legal_nlp.tables.reproduce import reproduce
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from tests.support import SMALL, cjrc_file, load, question, save


def references(split="validation", *overrides):
    judgments = recipe_of([*SMALL, *overrides]).data.build().split(split)
    return {q.id: q.answers[0].text for judgment in judgments for q in judgment.questions}


def scored(file, *overrides):
    return train(compose([*SMALL, "baseline=predictions", f"model.file={file}", *overrides]))


@pytest.mark.parametrize("paper", ["cjrc", "transformer_g_best", "bert_att", "summarizer"])
def test_a_file_of_any_task_gets_the_scores_of_its_scorer(paper, tmp_path):
    recipe = recipe_of([f"experiment={paper}", *SMALL])
    records, text_format = recipe.data.build().split("validation"), format_of(recipe.paper.name)
    queries = [query for record in records for query in text_format.queries(record)]
    predictions = text_format.decode(records, {query.id: query.target for query in queries[1:]})
    text_format.task.write_predictions(tmp_path / "他们.json", predictions)
    run = scored(tmp_path / "他们.json", f"experiment={paper}")
    assert run.scores == text_format.task.score(records, predictions).flat("validation")
    assert load(run.folder / "audit.json") == {"problems": {audit.MISSING: [queries[0].id]}}


def test_a_file_is_known_by_its_content(tmp_path):
    answers = references()
    first = scored(save(tmp_path / "a.json", answers))
    assert scored(shutil.copy(tmp_path / "a.json", tmp_path / "b.json"), "seed=1").folder == first.folder
    changed = scored(save(tmp_path / "a.json", dict.fromkeys(answers, "")))
    assert changed.scores["validation/f1"] < 50 < first.scores["validation/f1"]


def test_a_split_that_the_file_lacks_is_left_unscored_and_not_given_zero(tmp_path):
    file = save(tmp_path / "a.json", references("test"))
    with pytest.raises(UserError, match="test=true"):
        scored(file)
    run = scored(file, "test=true")
    assert (run.scores["test/em"], [name for name in run.scores if "validation" in name]) == (100, [])
    with pytest.raises(UserError, match="no predictions for the validation split"):
        write_errors(run.folder, tmp_path / "errors.csv")
    assert len(write_errors(run.folder, tmp_path / "errors.csv", "test").scores) == 24
    with pytest.raises(UserError, match="ids such as 'x', and the data such as 'validation-0_1'"):
        scored(save(file, {"x": "y"}))


def test_where_the_splits_share_their_ids_a_file_is_scored_only_on_its_own(tmp_path):
    texts = {"train": "丙某窃得手机。", "validation": "甲某窃得自行车。", "test": "乙某骗得汽车。"}
    for split, text in texts.items():
        save(tmp_path / f"{split}.json", cjrc_file(question("1_1", text[:2]), context=text))
    data = ["data=cjrc_cpu", f"data.root={tmp_path}", *(f"data.{split}={split}.json" for split in texts), "test=true"]
    file = tmp_path / "a.json"
    for answer, split, more in [("乙某", "test", []), ("甲某", "validation", []), ("NO", "test", ["model.split=test"])]:
        assert {name.split("/")[0] for name in scored(save(file, {"1_1": answer}), *data, *more).scores} == {split}
    with pytest.raises(UserError, match=r"model\.split=validation"):
        scored(file, *data)


def in_words(answers):
    return {name: {"YES": "是", "NO": "否", "": "无法回答"}.get(text, text) for name, text in answers.items()}


def test_a_table_takes_files_as_seeds_and_names_their_faults(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers = references()
    names = list(answers)
    (folder := tmp_path / "paper").mkdir()
    for seed in range(3):
        save(folder / f"{seed}.json", {name: answers[name] for name in names[seed:]} | {"stray": ""})
    save(tmp_path / "words.json", in_words(answers))
    rows = [
        {"name": "theirs", "predictions": ["0.json", "1.json", "2.json"]},
        {"name": "words", "predictions": "words.json"},
        {"name": "understood", "predictions": "words.json", "overrides": ["model.read_words=true", "model.fixed=true"]},
        {"name": "absent", "predictions": "none.json"},
    ]
    spec = {
        "title": "T",
        "overrides": ["model.max_length=64"],
        "panels": [{"title": "EM", "metrics": ["em"]}],
        "rows": rows,
    }
    (folder / "t.yaml").write_text(yaml.safe_dump(spec))
    table = reproduce(folder / "t.yaml", SMALL)
    theirs, words, understood, absent = table.rows
    assert theirs.metrics["validation/em"].by_seed == pytest.approx({n: 100 * (24 - n) / 24 for n in range(3)})
    assert words.metrics["validation/em"].mean < understood.metrics["validation/em"].mean == 100
    assert (absent.status, [test.few_seeds for test in table.paired]) == ("unavailable", [True, False])
    written = to_markdown(table)
    assert f"Questions with no prediction: 3 ({names[0]}, {names[1]}" in written
    assert ("match no question: 3 (stray" in written, "model.read_words=true" in written) == (True, True)
    assert [row.seeds for row in compare(["t"])[0].rows] == [[0, 1, 2], [0], [0]]

    shutil.copy(folder / "0.json", folder / "1.json")
    with pytest.raises(UserError, match="are no two seeds"):
        reproduce(folder / "t.yaml", SMALL)


def test_compare_scores_a_file_on_the_runs_own_data(small_run, tmp_path):
    own = shutil.copy(small_run.folder / "predictions.json", tmp_path / "own.json")
    perfect = save(tmp_path / "perfect.json", references())
    (table,) = compare([small_run.folder, own, perfect, f"{own},{perfect}"])
    assert [(row.name, row.seeds) for row in table.rows[1:]] == [
        ("own.json", [0]),
        ("perfect.json", [0]),
        ("own.json, perfect.json", [0, 1]),
    ]
    assert (table.claims[0].difference, table.claims[0].interval) == (0, (0, 0))
    assert table.claims[1].difference == pytest.approx(100 - small_run.scores["validation/f1"])

    (on_test,) = compare([small_run.folder, save(tmp_path / "test.json", references("test"))])
    assert on_test.claims[0].difference == pytest.approx(100 - small_run.scores["test/f1"])
    with pytest.raises(UserError, match="give a run too"):
        compare([own])


def test_score_gives_the_official_scores_and_those_with_words_understood(tmp_path, capsys, caplog):
    asked = [
        question("1", "YES", text="是否退赃？"),
        question("2", "NO", text="是否自首？"),
        question("3", ""),
        question("4", "860元"),
    ]
    gold, file = save(tmp_path / "gold.json", cjrc_file(*asked)), tmp_path / "a.json"
    save(file, {"1": "是", "2": "否。", "3": "无法回答", "9": "860元"})
    assert main(["score", "cjrc", str(gold), str(file), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["f1"], printed["understood"]["f1"], printed["understood"]["answers"]) == (0, 75, 3)
    assert (printed["missing_ids"], printed["unexpected_ids"]) == (["4"], ["9"])
    assert printed["understood"]["intervals"]["f1/yes"] == [100, 100]
    assert main(["score", "cjrc", str(gold), str(file)]) == 0
    assert "75.00 [75.0, 75.0]" in capsys.readouterr().out

    cjrc.write_predictions(file, {"1": "YES", "2": "NO", "3": "", "4": "860元"})
    assert main(["score", "cjrc", str(gold), str(file), "--json"]) == 0
    assert "understood" not in json.loads(capsys.readouterr().out)
