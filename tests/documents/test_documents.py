import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp import UserError, read_document
from legal_nlp.documents.pdf import rejoined
from tests.documents.files import ole, pdf
from tests.support import JUDGMENT

TEXT = f"云溪县人民法院\n{JUDGMENT}"
PAGE = f"""<HTML><head><title>网页</title><style>p {{}}</style><script>"<p>"</script></head>
<body><DIV>云溪县<b>人民</b>法院</DIV>\n<p>&nbsp;{JUDGMENT[:14]}\n    {JUDGMENT[14:]}<br></body></HTML>"""


def word(build):
    document, file = docx.Document(), io.BytesIO()
    build(document)
    document.save(file)
    return file.getvalue()


def packed(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def saved_and_read(name, content):
        (tmp_path / name).write_bytes(content)
        return read_document(tmp_path / name)

    return saved_and_read


SAME = {
    "a.txt": lambda: TEXT.encode(),
    "mark.TXT": lambda: TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "gbk.txt": lambda: TEXT.encode("gbk"),
    "wide.txt": lambda: TEXT.encode("utf-16"),
    "a.html": lambda: PAGE.encode("gbk"),
    "page.doc": lambda: PAGE.encode(),
    "no suffix": lambda: PAGE.encode(),
    "court.doc": lambda: ole("WordDocument", PAGE.encode("gbk")),
    "a.docx": lambda: word(lambda document: [document.add_paragraph(line) for line in ["", *TEXT.split()]]),
    "a.pdf": lambda: pdf(["云溪县⼈民法院", JUDGMENT[:22], JUDGMENT[22:], "- 1 -"]),
    "no-copying.pdf": lambda: pdf(TEXT.split(), password=""),
}


@pytest.mark.parametrize("name", SAME)
def test_every_format_gives_the_same_text(name, read):
    assert read(name, SAME[name]()) == TEXT


def test_a_txt_keeps_its_markup_and_its_white_space(read):
    assert read("a.txt", f"{PAGE}\n\n\u3000".encode()) == f"{PAGE}\n\n\u3000"


def test_tables_stand_in_their_place_and_tracked_changes_are_accepted(read):
    def build(document):
        changes = "<w:ins><w:r><w:t>860元</w:t></w:r></w:ins><w:del><w:r><w:delText>9元</w:delText></w:r></w:del>"
        document.add_paragraph("价值")._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{changes}</w:p>"))
        table = document.add_table(2, 2)
        table.cell(0, 0).merge(table.cell(0, 1)).text = "清单"
        table.cell(1, 0).text, table.cell(1, 1).text = "自行车", "一辆"
        document.add_paragraph("完")

    page = "价值860元<table><tr><th colspan=2>清单<tr><td> 自行车 <td>一辆</table>完"
    assert read("a.docx", word(build)) == read("a.htm", page.encode()) == "价值860元\n清单\n自行车\t一辆\n完"


def test_a_sentence_runs_on_over_a_pages_number_and_head(read, caplog):
    pages = [["云溪县人民法院", JUDGMENT[:22], "第 1 页 共 2 页"], ["云溪县人民法院", "2/2", JUDGMENT[22:]], []]
    assert read("a.pdf", pdf(*pages)) == TEXT
    assert "OCR: 3" in caplog.text


@given(st.lists(st.integers(2, 5), min_size=1, max_size=4), st.integers(1, 20))
def test_wrapped_paragraphs_are_joined_again(lengths, rest):
    paragraphs = ["甲" * (30 * length + rest) + "。" for length in lengths]
    lines = [paragraph[at : at + 30] for paragraph in paragraphs for at in range(0, len(paragraph), 30)]
    assert rejoined(["判决书", *lines]) == "\n".join(["判决书", *paragraphs])


BAD = {
    "scan.pdf": (lambda: pdf([], ["2"]), "OCR"),
    "locked.pdf": (lambda: pdf(["甲"], password="secret"), "is locked"),
    "cut.pdf": (lambda: pdf(["甲"])[:200], "damaged"),
    "locked.docx": (lambda: ole("EncryptedPackage", b"x"), "is locked"),
    "binary.doc": (lambda: ole("WordDocument", b"\xec\xa5"), "save it as .docx"),
    "cut.doc": (lambda: ole("WordDocument", b"<html>")[:600], "damaged"),
    "rich.doc": (lambda: b"{\\rtf1 x}", "RTF"),
    "cut.docx": (lambda: word(lambda _: None)[:999], "damaged"),
    "sheet.docx": (lambda: packed("xl/workbook.xml", ""), "zip of something else"),
    "bomb.docx": (lambda: packed("word/document.xml", bytes(51 * 2**20)), "50 MB"),
    "text.pdf": (lambda: TEXT.encode(), "not a .pdf file"),
    "picture.txt": (lambda: b"\x89PNG\r\n\x1a\n\0\0\xff", "UTF-8"),
    "empty.txt": (lambda: b"", "no text"),
    "long.txt": (lambda: "甲".encode() * 200_001, "200,000 characters"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_the_cause(name, read):
    with pytest.raises(UserError, match=f"{name}.*{BAD[name][1]}"):
        read(name, BAD[name][0]())


@pytest.mark.real_data
@pytest.mark.parametrize(
    "name",
    ["administrative-gbk.txt", "civil-utf8.txt", "guiding-case.docx", "guiding-case.pdf", "ruling-court-site.doc"],
)
def test_real_documents_come_as_whole_paragraphs(name, real_file):
    lines = read_document(real_file(f"documents/{name}")).splitlines()
    assert sum(map(len, lines)) > 2000
    assert not any(line.startswith(tuple("，。、")) or "<div" in line for line in lines)
    assert max(map(len, lines)) > 300
