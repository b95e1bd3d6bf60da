"""What `extract`, `ask` and `summarize` share, tried on the one that needs no model."""

import csv
import datetime
import io
import json
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas
import pyarrow.parquet
import pytest

import legal_nlp
from legal_nlp import judgments
from legal_nlp.cli import main
from legal_nlp.documents.collection import DocumentFinder
from legal_nlp.errors import Stopped, UserError
from legal_nlp.files import PROJECT
from legal_nlp.inference.batch import BatchJob
from legal_nlp.inference.inputs import gather_questions
from legal_nlp.inference.operations import ExtractFields
from legal_nlp.inference.output import writers
from tests.documents.files import PICTURE, body, delimited, docx, packed, paragraph, pdf, workbook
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
    assert not imported & {
        "torch",
        "numpy",
        "pypdfium2",
        "selectolax",
        "doc2docx",
        "python_calamine",
        "pyarrow",
        "pandas",
    }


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


LOAN = (PROJECT / "examples/loan.txt").read_text(encoding="utf-8")
EVERY_OUTPUT = ["--csv", "out.csv", "--parquet", "out.parquet", "--html", "out.html"]


def outputs():
    return {path.name: path.read_bytes() for path in Path().glob("*out*")}


def mixed_folder():
    """Files of several kinds, a bad one, and more rows than the workers hold at once."""
    Path("in").mkdir()
    Path("in/a.csv").write_bytes(delimited([["全文"], *([RULINGS[0].replace("10", str(n))] for n in range(1, 300))]))
    Path("in/b.pdf").write_bytes(pdf(body(*RULINGS[1].split()), PICTURE))
    Path("in/c.docx").write_bytes(b"broken")
    Path("in/d.txt").write_text(LOAN, encoding="utf-8")


def test_several_processes_resume_and_give_the_same_output_in_the_same_order(monkeypatch, capsys):
    mixed_folder()
    line, add = ["extract", "in", "cases.csv", "--json", *EVERY_OUTPUT], writers.CsvWriter.add
    assert main(line) == 1
    alone = outputs(), capsys.readouterr().out

    def stopped_on_the_way(writer, processed):
        if processed.document.name.endswith("#100"):
            raise Stopped(signal.SIGTERM)
        add(writer, processed)

    with monkeypatch.context() as patch:
        patch.setattr(writers.CsvWriter, "add", stopped_on_the_way)
        assert main(line) == 143
    capsys.readouterr()
    assert pyarrow.parquet.read_table("out.unfinished.parquet").num_rows == 98
    assert main([*line, "--jobs", "2"]) == 1
    assert (outputs(), capsys.readouterr().out) == alone


def test_a_worker_that_is_killed_ends_the_batch_with_a_message():
    Path("a.csv").write_bytes(delimited([["全文"], *[[RULINGS[0]]] * 2000]))
    finder, others = DocumentFinder(), set(multiprocessing.active_children())
    results = BatchJob(ExtractFields()).run(finder.read(finder.list_files(["a.csv"])), jobs=2)
    next(results)
    (set(multiprocessing.active_children()) - others).pop().kill()
    with pytest.raises(UserError, match="fewer --jobs"):
        list(results)
    assert set(multiprocessing.active_children()) <= others


def test_a_fault_in_one_document_is_its_error_and_lack_of_memory_is_a_message(monkeypatch, capsys):
    extract = judgments.extract
    monkeypatch.setattr(judgments, "extract", lambda text: [][0] if text == RULINGS[1] else extract(text))
    assert main(["extract", "cases.csv", "--csv", "out.csv"]) == 1
    assert ["IndexError" in row["error"] for row in sheet("out.csv")] == [False, True, False, False]
    monkeypatch.setattr(judgments, "extract", lambda text: bytearray(2**62))
    assert main(["extract", "cases.csv"]) == 1
    assert "more memory than there is. Give it fewer --jobs" in capsys.readouterr().err


def test_a_collection_that_breaks_off_does_not_replace_earlier_results(caplog):
    table = delimited([["全文"], *[[RULINGS[0] * 100]] * 150])
    Path("a.zip").write_bytes(archive := packed({"a.csv": table}, method=0))
    assert main(["extract", "a.zip", "--parquet", "out.parquet"]) == 0
    whole = Path("out.parquet").read_bytes()
    Path("a.zip").write_bytes(archive.replace(table[-20:], table[-20:].replace(b"10", b"11")))
    assert main(["extract", "a.zip", "--parquet", "out.parquet"]) == 1
    assert Path("out.parquet").read_bytes() == whole
    assert "Nothing after a.zip/a.csv#" in pandas.read_parquet("out.unfinished.parquet")["error"].iloc[-1]
    assert "the earlier out.parquet is kept" in caplog.text


@pytest.mark.parametrize("rows", ["documents", "defendants", "awards"])
def test_what_a_document_lacks_is_in_its_row_whatever_a_row_stands_for(rows, capsys):
    Path("a.pdf").write_bytes(pdf(body(*RULINGS[0].split()[:2]), PICTURE))
    assert main(["extract", "a.pdf", "--json", "--rows", rows, "--csv", "out.csv"]) == 0
    warning = json.loads(capsys.readouterr().out)["warnings"][0]
    assert warning == legal_nlp.extract(Path("a.pdf")).warnings[0]
    assert warning.endswith("--ocr: 2")
    assert [row["note"].startswith(warning) for row in sheet("out.csv")] == [True]


def test_rare_characters_in_names_stay(capsys):
    name = "韩\ue863\U00031350\U000e0100"
    Path("a.txt").write_text(LOAN.replace("韩某梅", name), encoding="utf-8")
    assert main(["extract", "a.txt", "--csv", "out.csv"]) == 0
    assert name in capsys.readouterr().out
    assert name in sheet("out.csv")[0]["ruling"]


def test_parquet_has_typed_columns_and_exact_text():
    Path("a.csv").write_bytes(delimited([["编号", "全文"], ["007", LOAN], ["=1", ""]]))
    assert main(["extract", "a.csv", "--parquet", "out.parquet"]) == 0
    read, empty = pyarrow.parquet.read_table("out.parquet").to_pylist()
    assert (read["id"], read["date"], read["error"]) == ("007", datetime.date(2023, 5, 18), None)
    assert {name for name, cell in empty.items() if cell is not None} == {"document", "id", "error"}
    assert main(["extract", "a.csv", "--rows", "awards", "--parquet", "out.parquet"]) == 0
    assert pyarrow.parquet.read_schema("out.parquet").field("value").type == "double"


@pytest.mark.parametrize("name", ["out.parquet", "out.html"])
def test_no_other_file_of_those_kinds_is_replaced(name, capsys):
    pandas.DataFrame({"document": ["a"], "复核": ["对"], "error": [None]}).to_parquet(name)
    assert main(["extract", "cases.csv", f"--{name[4:]}", name]) == 1
    assert "would be lost" in capsys.readouterr().err


def test_a_table_of_the_last_release_may_be_replaced():
    header = "document,court,case_number,type,instance,cause,date,parties,statutes,ruling,sums,terms,note,error"
    Path("out.csv").write_text(header)
    assert main(["extract", "cases.csv", "--csv", "out.csv"]) == 0


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_rewritten_results_keep_their_permissions():
    assert main(["extract", "cases.csv", *EVERY_OUTPUT]) == 0
    for path in Path().glob("out.*"):
        path.chmod(0o600)
    assert main(["extract", "cases.csv", *EVERY_OUTPUT]) == 0
    assert [path.stat().st_mode & 0o777 for path in Path().glob("out.*")] == [0o600] * 3


@pytest.mark.parametrize("line", ["extract cases.csv --csv out.csv", "extract cases.csv --json", "text cases.csv"])
def test_a_pipe_that_is_closed_ends_quietly_and_the_file_is_finished(line):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "legal_nlp", *line.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, b"Error" in done.stderr) == (0, False)
    assert "--csv" not in line or len(sheet("out.csv")) == 4


def test_explain_names_the_rule_behind_a_field(capsys):
    assert main(["extract", "cases.csv#2", "--explain", "--json"]) == 0
    explanations = json.loads(capsys.readouterr().out)["explanations"]
    court = next(item for item in explanations if item["field"] == "court")
    assert RULINGS[0][court["start"] : court["end"]] == "云溪县人民法院"
    assert main(["extract", "cases.csv#2", "--explain"]) == 0
    assert court["rule"] in capsys.readouterr().out


def test_a_frame_gives_a_typed_frame_with_its_own_index():
    frame = pandas.DataFrame({"全文": [LOAN, None, f"<p>{RULINGS[0]}</p>", float("nan")], "n": 1}, index=list("wxyz"))
    fields = legal_nlp.extract_frame(frame)
    assert fields["court"].fillna("").to_dict() == {"w": "白鹭县人民法院", "x": "", "y": "云溪县人民法院", "z": ""}
    assert list(fields["error"].dropna().index) == ["x", "z"]
    assert fields["date"].dt.year["w"] == 2023
    assert fields.equals(legal_nlp.extract_frame(frame["全文"]))
    assert fields.dtypes.equals(legal_nlp.extract_frame(frame[:0]).dtypes)
    with pytest.raises(UserError, match="Did you mean '全文'"):
        legal_nlp.extract_frame(frame, "全文本")


def test_a_frames_label_repeats_for_each_defendant_and_award():
    crime = "被告人甲某犯盗窃罪，判处拘役三个月。\n被告人乙某犯盗窃罪，判处有期徒刑一年。"
    criminal = f"云溪县人民法院\n刑事判决书\n被告人甲某。\n被告人乙某。\n本院认为，属实。判决如下：\n{crime}"
    texts = pandas.Series({"loan": LOAN, "theft": criminal})
    defendants = legal_nlp.extract_frame(texts, rows="defendants")
    assert list(defendants[["name", "months"]].itertuples(name=None)) == [("theft", "甲某", 3), ("theft", "乙某", 12)]
    assert legal_nlp.extract_frame(texts, rows="awards")["value"].dropna().to_dict() == {"loan": 158000}


@pytest.mark.parametrize("cell", [None, float("nan"), pandas.NA, " "])
def test_an_empty_cell_gets_a_clear_error(cell):
    with pytest.raises(UserError, match=r"empty cell|no text"):
        legal_nlp.extract(cell)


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
    assert gather_questions([], Path(name)) == QUESTIONS


def test_a_table_with_two_columns_of_questions_is_not_guessed_at():
    Path("q.csv").write_bytes(delimited([["甲", "乙"], QUESTIONS]))
    with pytest.raises(UserError, match="甲, 乙"):
        gather_questions([], Path("q.csv"))
