import subprocess
import sys

import pytest

import legal_nlp
from legal_nlp.inference import fields
from legal_nlp.judgments.parser import NO_STRUCTURE
from legal_nlp.judgments.tables import TABLES
from tests.judgments.samples import APPEAL, LOAN, THEFT, text_of


def row(text):
    (cells,) = TABLES["documents"].rows(legal_nlp.extract(text))
    return cells


def test_a_file_gives_what_its_text_does(tmp_path):
    (path := tmp_path / "判决书.txt").write_bytes(LOAN.replace("\n", "\r\n").encode("gb18030"))
    assert legal_nlp.extract(path) == legal_nlp.extract(LOAN)
    with pytest.raises(legal_nlp.UserError, match="give Path"):
        legal_nlp.extract(str(path))


def test_the_record_has_plain_values():
    record = fields.record(legal_nlp.extract(LOAN))
    assert record["date"] == "2023-05-18"
    assert record["parties"][0] == {
        "role": "原告",
        "name": "韩某梅",
        "start": (at := LOAN.index("韩某梅")),
        "end": at + 3,
    }
    assert record["ruling"]["items"][0]["sums"][0]["value"] == 158000


def test_a_row_has_only_the_sums_and_terms_that_stand():
    assert row(text_of(APPEAL))["sums"] == "45000 CNY; 5000 CNY"
    assert row(text_of(THEFT))["terms"] == "有期徒刑 14 months; 缓刑 24 months"


def test_a_text_with_no_structure_says_so():
    assert {column: cell for column, cell in row("今天有雨。").items() if cell} == {"note": NO_STRUCTURE}
    assert [line.plain.split(maxsplit=1) for line in fields.lines(legal_nlp.extract("今天有雨。"))] == [
        ["note", NO_STRUCTURE]
    ]


def test_extracting_imports_no_torch():
    program = "import sys, legal_nlp; legal_nlp.extract('今天有雨。'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
