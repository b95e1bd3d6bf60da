import base64
import io
from email.message import EmailMessage
from xml.sax.saxutils import quoteattr

import docx as python_docx
import pytest

from legal_nlp import UserError, read_document, read_documents
from tests.documents.files import PICTURE, W, at, body, docx, drawing, ole, packed, paragraph, pdf
from tests.support import JUDGMENT

TEXT = f"云溪县人民法院\n{JUDGMENT}"
PAGE = f"""<HTML><head><title>网页</title><style>p {{}}</style><script>"<p>"</script></head>
<body><DIV>云溪县<b>人民</b>法院</DIV>\n<p>&nbsp;{JUDGMENT[:14]}\n    {JUDGMENT[14:]}<br></body></HTML>"""
PARAGRAPHS = "".join(map(paragraph, TEXT.split()))
PRINTED = body("云溪县人民法院", JUDGMENT[:30], JUDGMENT[30:])


def saved_by_python_docx():
    document, file = python_docx.Document(), io.BytesIO()
    for line in ["", *TEXT.split()]:
        document.add_paragraph(line)
    document.save(file)
    return file.getvalue()


def web_archive():
    message = EmailMessage()
    message.set_content(PAGE, subtype="html", charset="gbk", cte="quoted-printable")
    message.make_related()
    return message.as_bytes()


def flat_package():
    part = '<pkg:part pkg:name="/word/{}"><pkg:{kind}>{}</pkg:{kind}></pkg:part>'.format
    document = f'<w:document {W}><w:body><w:altChunk r:id="a"/></w:body></w:document>'
    links = '<Relationships><Relationship Id="a" Target="a.html"/></Relationships>'
    parts = part("document.xml", document, kind="xmlData") + part("_rels/document.xml.rels", links, kind="xmlData")
    parts += part("a.html", base64.b64encode(PAGE.encode()).decode(), kind="binaryData")
    return f'<?xml version="1.0"?><pkg:package xmlns:pkg="p">{parts}</pkg:package>'.encode()


SAME = {
    "a.txt": lambda: TEXT.encode(),
    "mark.TXT": lambda: TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac.txt": lambda: TEXT.replace("\n", "\r").encode(),
    "gbk.txt": lambda: TEXT.encode("gbk"),
    "wide.txt": lambda: TEXT.encode("utf-16"),
    "a.html": lambda: PAGE.encode("gbk"),
    "page.doc": lambda: PAGE.encode(),
    "no suffix": lambda: PAGE.encode(),
    "court.doc": lambda: ole("WordDocument", PAGE.encode("gbk")),
    "a.mht": web_archive,
    "a.docx": saved_by_python_docx,
    "broken-link.docx": lambda: docx(PARAGRAPHS, {"picture": "NULL"}),
    "page.docx": lambda: docx('<w:altChunk r:id="a"/>', {"a": "/a%20b.htm"}, {"a b.htm": PAGE.encode("gbk")}),
    "archive.docx": lambda: docx('<w:altChunk r:id="a"/>', {"a": "a.mht"}, {"word/a.mht": web_archive()}),
    "nested.docx": lambda: docx('<w:altChunk r:id="a"/>', {"a": "a.docx"}, {"word/a.docx": docx(PARAGRAPHS)}),
    "2003.doc": lambda: f"<w:wordDocument {W}><w:body>{PARAGRAPHS}</w:body></w:wordDocument>".encode(),
    "flat.xml": flat_package,
    "export.xml": lambda: f'<?xml version="1.0" encoding="GBK"?><writ><QW value={quoteattr(TEXT)}/></writ>'.encode(
        "gbk"
    ),
    "a.pdf": lambda: pdf(PRINTED),
    "no-copying.pdf": lambda: pdf(PRINTED, password=""),
}


@pytest.mark.parametrize("name", SAME)
def test_every_format_gives_the_same_text(name, read, tmp_path):
    assert read(name, SAME[name]()) == TEXT
    assert [(each.name, each.text) for each in read_documents(tmp_path / name)] == [(str(tmp_path / name), TEXT)]


def test_a_txt_keeps_its_markup_and_its_white_space(read):
    assert read("a.txt", f"{PAGE}\n\n\u3000".encode()) == f"{PAGE}\n\n\u3000"


def test_big5_is_not_taken_for_gbk(read):
    text = "雲溪地方法院民事判決\n被告應返還原告借款新臺幣五萬元。"
    assert read("a.txt", text.encode("big5")) == text


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("赔偿<del>9</del><s>8</s><strike>7</strike>860元", "赔偿860元"),
        ('甲<p hidden>乙</p><i style="DISPLAY: none">丙</i><b style="visibility:hidden">丁</b>', "甲"),
        ("<style>.a, #b u {text-decoration: line-through}</style>甲<i class=a>乙</i><b id=b><u>丙</u></b>", "甲"),
        ("<style>.a.on {display: inline} .a {display: none}</style><i class='a on'>甲</i><i class=a>乙</i>", "甲"),
        ("<style>i {display: none}</style><i style='display: inline'>甲</i>", "甲"),
        ("<style>@media print {p {display: none}} body {display: none} ::: {display: none}</style><p>甲", "甲"),
        ("<noscript>乙</noscript><select><option>丙</select><ruby>甲<rt>jia</rt></ruby>", "甲"),
        ("<p hidden>乙<p>甲", "甲"),
        ("<ol start=3><li><p>甲<li hidden>丙<li>乙<ol type=a><li>丁</ol></ol>", "3. 甲\n4. 乙\na. 丁"),
        ("<ol style='list-style: cjk-ideographic'><li>甲<li value=12>乙</ol>", "一、甲\n十二、乙"),
        ("<table><tr><th colspan=2>清单<tr><td><p> 车 </p><td><p>一辆</table>完", "清单\n车\t一辆\n完"),
        (
            "<table><tr><td rowspan=2>甲<td>本金<td>9<tr><td>利息<td>1<tr><td colspan=2>合计<td>10",
            "甲\t本金\t9\n\t利息\t1\n合计\t\t10",
        ),
        ("<table><tr><td><td>甲<td>乙<tr><td>丙<td><td>1</table>", "\t甲\t乙\n丙\t\t1"),
        ("10<sup>3</sup>元", "10³元"),
        pytest.param("<font>" * 1500 + "甲", "甲", id="deep"),
    ],
)
def test_a_page_is_read_as_a_browser_shows_it(page, text, read):
    assert read("a.htm", page.encode()) == text


BAD = {
    "scan.pdf": (lambda: pdf(PICTURE, PICTURE + at(290, 40, "2")), "--ocr"),
    "locked.pdf": (lambda: pdf(PRINTED, password="secret"), "is locked"),
    "cut.pdf": (lambda: pdf(PRINTED)[:200], "damaged"),
    "no-map.pdf": (lambda: pdf(PRINTED, encoding="Identity-H"), "which characters"),
    "locked.docx": (lambda: ole("EncryptedPackage", b"x"), "is locked"),
    "locked.doc": (lambda: ole("WordDocument", b"\xec\xa5" + bytes(9) + b"\x01"), "is locked"),
    "binary.doc": (lambda: ole("WordDocument", b"\xec\xa5"), "damaged"),
    "slides.doc": (lambda: ole("PowerPoint Document", b"x"), "no Word document"),
    "cut.doc": (lambda: ole("WordDocument", b"<html>")[:600], "damaged"),
    "rich.doc": (lambda: b"{\\rtf1 x}", "RTF"),
    "cut.docx": (lambda: docx(PARAGRAPHS)[:99], "damaged"),
    "lost-page.docx": (lambda: docx(PARAGRAPHS + '<w:altChunk r:id="a"/>', {"a": "a.htm"}), "damaged"),
    "sheet.docx": (lambda: packed({"xl/workbook.xml": ""}), "a spreadsheet"),
    "other.docx": (lambda: packed({"a.txt": ""}), "zip of something else"),
    "case.ofd": (lambda: packed({"OFD.xml": ""}), "an OFD file"),
    "ofd.pdf": (lambda: packed({"OFD.xml": ""}), "an OFD file"),
    "word-95.doc": (lambda: ole("WordDocument", b"\xdc\xa5\x68\0".ljust(1024, b"\0") + TEXT.encode("gbk")), "Word 95"),
    "scan.docx": (lambda: docx(paragraph(drawing(400))), "--ocr"),
    "scan.jpg": (lambda: b"\xff\xd8\xff\xe0", "--ocr"),
    "bomb.docx": (lambda: packed({"word/document.xml": bytes(51 * 2**20)}), "50 MB"),
    "echo.docx": (lambda: docx('<w:altChunk r:id="a"/>' * 9999, {"a": "a.txt"}, {"word/a.txt": TEXT}), "200,000"),
    "deep.html": (lambda: b"<div>" * 9999, "nests"),
    "text.pdf": (lambda: TEXT.encode(), "not a .pdf file"),
    "picture.txt": (lambda: b"\x89PNG\r\n\x1a\n\0\0\xff", "a picture"),
    "program.txt": (lambda: b"\x7fELF\0\0\xff", "UTF-8"),
    "empty.txt": (lambda: b"", "no text"),
    "long.txt": (lambda: "甲".encode() * 200_001, "200,000 characters"),
    "rows.csv": (lambda: TEXT.encode(), "read_documents"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_the_cause(name, read):
    with pytest.raises(UserError, match=f"{name}.*{BAD[name][1]}"):
        read(name, BAD[name][0]())


@pytest.mark.real_data
@pytest.mark.parametrize(
    "name",
    [
        *(f"documents/{name}" for name in ("administrative-gbk.txt", "civil-utf8.txt", "ruling-court-site.doc")),
        *(f"documents/guiding-case.{suffix}" for suffix in ("docx", "pdf")),
        *(
            f"judgments/files/{name}"
            for name in ("case-library.pdf", "traffic-accident.pdf", "guiding-case-binary.doc")
        ),
    ],
)
def test_real_documents_come_as_whole_paragraphs(name, real_file):
    text = read_document(real_file(name))
    assert len(text) > 2000
    assert not any(line.startswith(tuple("，。、")) or "<div" in line for line in text.splitlines())
    assert max(map(len, text.splitlines())) > 250
    assert "案例库" not in text
