import json
import shlex

import pytest

from legal_nlp.cli import main
from legal_nlp.files import PROJECT
from tests.support import SMALL, cjrc_file, command, question, save


@pytest.fixture
def files(tmp_path):
    gold = save(tmp_path / "答案.json", cjrc_file(question(1, "860元"), question(2, "")))
    return gold, save(tmp_path / "预测.json", [{"id": 1, "answer": "860"}, {"id": 2, "answer": ""}])


def test_commands_without_a_model_import_no_torch(files):
    for line in (["--help"], ["score", "cjrc", *files], ["data", "check", "cjrc", files[0]], ["table", "--list"]):
        done = command(*line, python=["-X", "importtime"])
        imported = {entry.rpartition("|")[2].strip() for entry in done.stderr.splitlines()}
        assert (done.returncode, "legal_nlp.cli" in imported, "torch" in imported) == (0, True, False), line


def test_json_output_is_all_that_standard_output_holds(files, capsys):
    assert main(["score", "cjrc", *map(str, files), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == pytest.approx(50 * (1 + 6 / 7))
    assert main(["data", "check", "cjrc", str(files[0]), "--json"]) == 0
    assert json.loads(capsys.readouterr().out).items() >= {"documents": 1, "questions": 2}.items()


def test_fetch_predict_and_score_work_together(small_run, tmp_path, capsys):
    assert main(["data", "fetch", "demo"]) == 0
    gold, output = capsys.readouterr().out.splitlines()[1], str(tmp_path / "新/out.json")
    assert main(["predict", str(small_run.model), gold, "-o", output]) == 0
    assert main(["score", "cjrc", gold, output, "--json"]) == 0
    assert json.loads(capsys.readouterr().out).items() >= {"count": 360, "missing": 0}.items()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score cjcr a b", "Did you mean 'cjrc'"),
        ("score cjrc a b", "No such file"),
        ("table cjrc-fmg", "Did you mean 'cjrc-fgm'"),
        ("table", "--list"),
        ("table cjrc-fgm profile=gpu", "no profile 'gpu'"),
        ("data fetch nothing", "Choose from"),
        ("predict nowhere a -o b", "not a saved model"),
    ],
)
def test_a_mistake_gets_a_few_lines_and_a_failing_exit(line, message, capsys):
    assert main(line.split()) == 1
    printed = capsys.readouterr()
    assert (printed.out, message in printed.err) == ("", True)


def test_a_table_none_of_whose_rows_ran_exits_non_zero(capsys):
    assert main(["table", "cjrc-data", "profile=cpu"]) == 1
    assert "train (unavailable)" in capsys.readouterr().out


def test_train_without_its_data_names_the_mend_and_shows_no_traceback():
    done = command("train", "profile=cpu")
    assert (done.returncode, "data fetch cjrc" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_train_is_a_hydra_application_that_takes_chinese_values():
    done = command("train", "--cfg", "job", "paths.data=数据")
    assert (done.returncode, "data: 数据" in done.stdout) == (0, True)


def ablations():
    pages = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]
    lines = [line for page in pages for line in page.read_text(encoding="utf-8").splitlines()]
    return [line for line in lines if line.startswith("legal-nlp train -m experiment=") and "=cpu" not in line]


def test_the_docs_show_ablations():
    assert len(ablations()) >= 2  # the README's, and the reader's page's


@pytest.mark.parametrize("line", ablations())
def test_each_ablation_in_the_docs_runs(line, runs, capsys):
    arguments = shlex.split(line, comments=True)[1:]
    assert main([*arguments, *SMALL]) == 0
    jobs = 1
    for argument in arguments:
        jobs *= argument.count(",") + 1
    assert capsys.readouterr().out.count("  validation/em ") == len(list(runs.glob("steps/*-validation-*"))) == jobs > 1


def test_a_list_of_tables_may_be_longer_than_a_files_name(capsys):
    assert main(["table", ",".join(["no-such-table"] * 30), "--recorded"]) == 1
    assert "There is no recorded table 'no-such-table'" in capsys.readouterr().err
