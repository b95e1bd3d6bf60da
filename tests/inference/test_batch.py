"""What `extract`, `ask` and `summarize` share, tried on the one that needs no model."""

import csv
import io
import json
import signal
import sys
from pathlib import Path

import pytest

from legal_nlp import judgments
from legal_nlp.cli import main
from legal_nlp.errors import Stopped, UserError
from legal_nlp.inference.inputs import questions_of
from tests.documents.files import delimited, docx, paragraph, workbook
from tests.documents.test_word import NUMBERING, listed, row
from tests.support import command

RULINGS = [f"云溪县人民法院\n民事判决书\n本院认为，属实。判决如下：\n乙某偿还甲某{sum}元。" for sum in (10, 20, 30)]
CASES = delimited([["编号", "全文"], ["007", RULINGS[0]], ["b", RULINGS[1]], ["c", ""], ["d", RULINGS[2]]])


@pytest.fixture(autouse=True)
def cases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cases.csv").write_bytes(CASES)


def sheet(name):
    return list(csv.DictReader(io.StringIO(Path(name).read_text(encoding="utf-8-sig"))))


def test_results_carry_their_rows_ids_and_count_in_the_text_that_is_printed(capsys):
    assert main(["extract", "--json", "cases.csv", "--csv", "new/out.csv"]) == 0
    records = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(each["document"], each["id"]) for each in records] == [
        ("cases.csv#2", "007"),
        ("cases.csv#3", "b"),
        ("cases.csv#5", "d"),
    ]
    rows = [(each["id"], each["sums"], bool(each["error"])) for each in sheet("new/out.csv")]
    assert rows == [("'007", "10 CNY", False), ("b", "20 CNY", False), ("c", "", True), ("d", "30 CNY", False)]
    assert main(["text", "cases.csv#3"]) == 0
    ruling = records[1]["ruling"]
    assert capsys.readouterr().out[ruling["start"] : ruling["end"]] == ruling["text"] == "乙某偿还甲某20元。"


def test_standard_input_is_a_table_if_a_column_is_named(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CASES)))
    assert main(["text", "-", "--column", "全文", "--json"]) == 0
    assert [json.loads(line)["text"] for line in capsys.readouterr().out.splitlines()] == RULINGS


def test_extract_imports_nothing_heavy():
    Path("a.txt").write_text(RULINGS[0], encoding="utf-8")
    done = command("extract", "a.txt", python=["-X", "importtime"])
    assert "云溪县人民法院" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"torch", "numpy", "pypdfium2", "selectolax", "doc2docx", "python_calamine"}


def test_an_interrupted_batch_keeps_its_rows_and_goes_on_from_there(monkeypatch, capsys):
    line, extract, worked = ["extract", "cases.csv", "--json", "--csv", "out.csv"], judgments.extract, []
    assert main(line) == 0
    whole, printed = Path("out.csv").read_bytes(), capsys.readouterr().out

    def stopped_at_the_third(text):
        worked.append(text)
        if len(worked) == 3:
            raise Stopped(signal.SIGINT)
        return extract(text)

    monkeypatch.setattr(judgments, "extract", stopped_at_the_third)
    assert main(line) == 130
    assert "out.unfinished.csv" in capsys.readouterr().err
    assert [each["id"] for each in sheet("out.unfinished.csv")] == ["'007", "b", "c"]
    assert Path("out.csv").read_bytes() == whole
    assert main(line) == 0
    assert worked == [*RULINGS, RULINGS[2]]
    assert (Path("out.csv").read_bytes(), capsys.readouterr().out) == (whole, printed)
    assert sorted(path.name for path in Path().iterdir()) == ["cases.csv", "out.csv"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("extract cases.csv --csv ./cases.csv", "is an input"),
        ("extract . --csv cases.csv", "would be lost"),
        ("ask m a.txt --questions cases.csv --csv cases.csv", "Its columns are"),
        ("ask m cases.csv --questions q.csv --csv q.csv", "is an input"),
        ("extract cases.csv --csv q.csv", "would be lost"),
        ("extract cases.csv --csv q.csv/out.csv", "cannot be written"),
    ],
)
def test_a_sheet_replaces_nothing_but_an_earlier_one(line, message, capsys):
    Path("q.csv").write_text("问题\n谁？\n", encoding="utf-8")
    assert main(line.split()) == 1
    assert message in capsys.readouterr().err
    assert (Path("cases.csv").read_bytes(), Path("q.csv").read_text(encoding="utf-8")) == (CASES, "问题\n谁？\n")


@pytest.mark.parametrize("mistake", [["typo.csv"], ["cases.csv", "--column", "全问"]])
def test_a_run_that_reads_nothing_keeps_the_earlier_results(mistake):
    assert main(["extract", "cases.csv", "--csv", "out.csv"]) == 0
    Path("out.unfinished.csv").write_bytes(Path("out.csv").read_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["extract", *mistake, "--csv", "out.csv"]) == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_sheet_to_which_a_column_was_added_is_kept(capsys):
    assert main(["extract", "cases.csv", "--csv", "out.csv"]) == 0
    Path("out.csv").write_bytes(checked := Path("out.csv").read_bytes().replace(b",court,", ",复核,court,".encode()))
    assert (main(["extract", "cases.csv", "--csv", "out.csv"]), Path("out.csv").read_bytes()) == (1, checked)
    assert "would be lost" in capsys.readouterr().err


def test_a_sheet_that_lies_among_the_documents_is_not_one_of_them(capsys):
    for _ in range(2):
        assert main(["extract", ".", "--csv", "out.csv"]) == 0
        assert len(sheet("out.csv")) == 4


QUESTIONS = ["借款多少？", "何时, 何地借款？"]
NUMBERED = [["序号", "问题"], *([str(number), each] for number, each in enumerate(QUESTIONS, start=1))]
LISTS = {
    "a.txt": lambda: "\r\n\r\n".join(QUESTIONS).encode("gbk"),
    "a.csv": lambda: delimited([["问题清单"], *NUMBERED], "gbk"),
    "plain.csv": lambda: "\n".join(QUESTIONS).encode(),
    "unknown.csv": lambda: delimited([["类别", "内容"], *(["事实", each] for each in QUESTIONS)]),
    "a.xlsx": lambda: workbook([[number, each] for number, each in enumerate(QUESTIONS)]),
    "sheets.xlsx": lambda: workbook([["说明"], ["请勿改动"]], NUMBERED),
    "a.json": lambda: json.dumps(QUESTIONS).encode(),
    "list.docx": lambda: docx("".join(paragraph(q, properties=listed(1)) for q in QUESTIONS), numbering=NUMBERING),
    "table.docx": lambda: docx(f"<w:tbl>{''.join(row(*cells) for cells in NUMBERED)}</w:tbl>"),
}


@pytest.mark.parametrize("name", LISTS)
def test_questions_come_from_a_list_a_table_or_a_word_file(name):
    Path(name).write_bytes(LISTS[name]())
    assert questions_of([], Path(name)) == QUESTIONS


def test_a_table_with_two_columns_of_questions_is_not_guessed_at():
    Path("q.csv").write_bytes(delimited([["甲", "乙"], QUESTIONS]))
    with pytest.raises(UserError, match="甲, 乙"):
        questions_of([], Path("q.csv"))
