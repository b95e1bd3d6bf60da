import csv
import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import legal_nlp
from legal_nlp.cli import main
from legal_nlp.files import PROJECT
from legal_nlp.inference.operations import answer_lines
from legal_nlp.papers.results import Answer
from legal_nlp.text.escaping import to_sheet
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from tests.documents.files import PICTURE, body, pdf
from tests.support import JUDGMENT, SMALL

QUESTIONS = ["自行车, 价值 ${x} 多少？", "=1+1"]
NAMES = ["=甲, 乙 ${HOME}.txt", "坏.pdf", "子/丙.TXT"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "文书/子").mkdir(parents=True)
    for name in [*NAMES, "~$open.docx", "清单.xlsx"]:
        (tmp_path / "文书" / name).write_text(JUDGMENT, encoding="gbk")
    (tmp_path / "问题.txt").write_text(f"\r\n{QUESTIONS[1]}\r\n\r\n", encoding="utf-8-sig")
    return "./文书"


def printed(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_folder_gives_a_sheet_and_a_bad_file_stops_no_other(small_run, folder, tmp_path, capsys, caplog):
    line = ["ask", str(small_run.model), "-q", QUESTIONS[0], folder, "--questions", "问题.txt", "--json"]
    assert main([*line, "--csv", "答案.csv"]) == 1
    answers, paths = printed(capsys), [f"{folder}/{name}" for name in NAMES]
    assert [(a["document"], a["question"]) for a in answers] == [(p, q) for p in paths[::2] for q in QUESTIONS]
    assert list(answers[0]) == [
        "document",
        "question",
        "kind",
        "answer",
        "start",
        "end",
        "confidence",
        "evidence",
        "warnings",
        "spans",
    ]
    assert "坏.pdf is not a .pdf file" in caplog.text
    assert "Skipped: ./文书/清单.xlsx" in caplog.text
    assert (tmp_path / "答案.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "答案.csv").read_text(encoding="utf-8-sig"))))
    assert [(row["document"], bool(row["error"])) for row in rows] == [(path, "坏" in path) for path in paths]
    assert rows[0]["'=1+1"] == (answers[1]["answer"] or "(no answer)")


def test_a_named_summariser_reads_standard_input(monkeypatch, capsys):
    train(compose(["experiment=summarizer", "baseline=opening", *SMALL, "name=开头"]))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(JUDGMENT.encode("utf-16"))))
    assert main(["summarize", "开头", "-", "--json"]) == 0
    evidence = [{"start": 0, "end": len(JUDGMENT), "text": JUDGMENT, "section": None}]
    parts = [{"label": "other", "text": JUDGMENT}]
    assert printed(capsys) == [
        {
            "document": "-",
            "summary": JUDGMENT,
            "evidence": evidence,
            "unsupported": [],
            "parts": parts,
            "warnings": ["not laid out as a judgment"],
        }
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")
def test_a_file_whose_name_is_in_gbk_is_read(small_run, tmp_path, capsys):
    (tmp_path / os.fsdecode("判决.txt".encode("gbk"))).write_text(JUDGMENT, encoding="utf-8")
    assert main(["ask", str(small_run.model), str(tmp_path), "-q", "谁？", "--json"]) == 0
    assert len(printed(capsys)) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ask m 文书", "Give a question"),
        ("summarize m 文书 --csv 问题.txt", ".csv"),
        ("summarize m 文书", "not a saved"),
    ],
)
def test_a_mistake_is_refused_before_any_work(line, message, folder, capsys):
    assert main(line.split()) == 1
    assert message in capsys.readouterr().err


def test_the_terminal_marks_the_answer_and_takes_no_orders_from_the_text():
    text = "[bold]\x1b[2J价值860元。"
    lines = answer_lines(Answer.span("多少？", text, range(12, 16), 0.5, [range(len(text))]))
    assert [line.plain for line in lines][1:] == [
        "  A: 860元  (confidence 0.50)",
        "     | [bold] [2J价值【860元】。",
    ]


@pytest.mark.parametrize("cell", ["=A1", "\t+1", " -1", "@x", "＝1", "123456789012345678", "007", "12E3", "3-1"])
def test_a_spreadsheet_neither_runs_nor_rounds_a_cell(cell):
    assert to_sheet([[cell, "860", -1.5]]) == f"'{cell.strip()},860,-1.5\r\n"


LOAN = str(PROJECT / "examples/loan.txt")


@pytest.mark.parametrize("model", [[], ["cjrc_best"]])
def test_questions_about_fields_need_no_trained_model(model, folder, capsys):
    assert main(["ask", *model, LOAN, f"{folder}/子", "-q", "原告是谁？", "--json"]) == 0
    judgment, passage = printed(capsys)
    assert (judgment["answer"], judgment["warnings"]) == ("韩某梅", [])
    assert (passage["kind"], passage["confidence"]) == ("unanswerable", 0)
    assert "no model" in passage["warnings"][-1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ([LOAN, "-q", "借款多少？"], "needs a model"),
        (["cjrc_best", LOAN, "-q", "原告是谁？", "-q", "借款多少？"], "not a saved model"),
        (["cjrc_bset", LOAN, "-q", "原告是谁？"], "not a saved model"),
    ],
)
def test_any_other_question_or_a_mistyped_name_is_refused_with_no_model(line, message, capsys):
    assert main(["ask", *line]) == 1
    assert message in capsys.readouterr().err


def test_with_no_model_the_first_document_may_be_a_row_or_be_mistyped(tmp_path, capsys, caplog):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "云溪县人民法院\n民事判决书\n原告：甲某。"}))
    assert main(["ask", f"{tmp_path}/a.jsonl#1", "-q", "原告是谁？", "--json"]) == 0
    assert len(printed(capsys)) == 1
    assert main(["ask", "typo.txt", LOAN, "-q", "原告是谁？"]) == 1
    assert "typo.txt: No such file" in caplog.text


def test_a_model_of_the_wrong_kind_is_one_error_and_not_one_for_each_document(small_run, folder, capsys):
    assert main(["summarize", str(small_run.model), folder]) == 1
    assert capsys.readouterr().err.count("writes no summaries") == 1


@pytest.mark.slow
def test_a_model_gives_the_same_output_in_several_processes(small_run, folder, capsys):
    line = ["ask", str(small_run.model), folder, LOAN, "-q", QUESTIONS[0], "--json"]
    assert main(line) == 1
    alone = capsys.readouterr().out
    assert (main([*line, "--jobs", "2"]), capsys.readouterr().out) == (1, alone)


def test_threads_may_share_a_model_and_a_files_warnings_reach_its_answers(small_run, tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(pdf(body(JUDGMENT[:30]), PICTURE))
    model = legal_nlp.load(small_run.model)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: model.ask(path, QUESTIONS[0]), range(8)))
    assert answers == [model.ask(path, QUESTIONS[0])] * 8
    assert answers[0].warnings[0].endswith("--ocr: 2")
