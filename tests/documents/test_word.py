import sys
from pathlib import Path

import cn2an
import pytest

from legal_nlp import UserError
from legal_nlp.documents.document import file_text
from legal_nlp.documents.numerals import numeral
from tests.documents.files import W, docx, drawing, old_drawing, paragraph, run

# A fictional ruling with lists, hidden text, tracked changes, a link and a table, as LibreOffice saves it for Word 97.
BINARY = Path(__file__).with_name("ruling.doc")
RULING = """云溪县人民法院
判决如下：
一、偿还借款
（一）本金
4. 细目
（二）利息
插入的一段
二、驳回其他
费用50元
价值860元第一条
甲\t乙
1\t2
完"""


def level(depth, style, pattern, more=""):
    shown = f'<w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{pattern}"/>{more}'
    return f'<w:lvl w:ilvl="{depth}">{shown}</w:lvl>'


def listed(number, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'


LEVELS = level(0, "japaneseCounting", "%1、") + level(1, "decimal", "%1.%2", "<w:isLgl/>") + level(2, "bullet", "·")
RESTART = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
NUMBERING = f'<w:abstractNum w:abstractNumId="7">{LEVELS}</w:abstractNum>' + "".join(
    f'<w:num w:numId="{number}"><w:abstractNumId w:val="7"/>{more}</w:num>'
    for number, more in enumerate(["", "", RESTART], start=1)
)
STYLES = f"""<w:style w:styleId="Item"><w:pPr>{listed(1)}</w:pPr></w:style>
<w:style w:styleId="Child"><w:basedOn w:val="Item"/></w:style>
<w:style w:styleId="Draft"><w:basedOn w:val="Draft"/><w:rPr><w:vanish/></w:rPr></w:style>"""
DELETED = "<w:del><w:r><w:delText>9元</w:delText></w:r></w:del>"
BOX = f"<w:txbxContent>{paragraph('框')}</w:txbxContent>"


def items(*places):
    return "".join(paragraph("甲", properties=listed(*place)) for place in places)


def row(*cells, properties=""):
    return f"<w:tr>{properties}{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"


CASES = {
    "levels": (items((1, 0), (1, 1), (1, 1), (1, 2), (1, 0), (1, 1)), "一、甲|1.1 甲|1.2 甲|甲|二、甲|2.1 甲"),
    "lists go on or restart": (items((1, 0), (2, 0), (3, 0), (3, 0), (0, 0)), "一、甲|二、甲|一、甲|二、甲|甲"),
    "numbered by style": (paragraph("甲", properties='<w:pStyle w:val="Child"/>') * 2, "一、甲|二、甲"),
    "a deleted item takes no number": (
        paragraph(DELETED, properties=listed(1) + "<w:rPr><w:del/></w:rPr>") + items((1, 0)),
        "一、甲",
    ),
    "a struck item keeps its number": (
        paragraph(run("乙", "<w:strike/>"), properties=listed(1)) + items((1, 0)),
        "二、甲",
    ),
    "a column of automatic numbers": (
        f"<w:tr><w:tc>{paragraph(properties=listed(1))}</w:tc><w:tc>{paragraph('甲')}</w:tc></w:tr>",
        "一、\t甲",
    ),
    "a formula": (
        paragraph(f"<w:f><w:num>{run('1+3')}</w:num><w:den>{run('2')}<w:sup>{run('3')}</w:sup></w:den></w:f>"),
        "(1+3)/2³",
    ),
    "a form's boxes": (
        paragraph("<w:checkBox><w:checked/></w:checkBox>", "是", '<w:checkBox><w:default w:val="0"/></w:checkBox>'),
        "☑是□",
    ),
    "hidden and struck": (
        paragraph("甲", *(run("乙", f"<w:{how}/>") for how in ("vanish", "strike", "dstrike"))),
        "甲",
    ),
    "hidden by style": (
        paragraph("乙", run("甲", '<w:vanish w:val="0"/>'), properties='<w:pStyle w:val="Draft"/>')
        + paragraph(run("丙", '<w:rStyle w:val="Draft"/>')),
        "甲",
    ),
    "tracked changes": (paragraph("价值", f"<w:ins>{run('860元')}</w:ins>", DELETED), "价值860元"),
    "table": (
        f"<w:tbl>{row('车', '一辆')}{row('船', '一艘', properties='<w:trPr><w:del/></w:trPr>')}</w:tbl>",
        "车\t一辆",
    ),
    "text box": (
        paragraph(
            "甲",
            f"<mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent>",
        ),
        "甲|框",
    ),
    "a stamp within a sum": (paragraph("借款1", f"<w:r><w:pict>{BOX}</w:pict></w:r>", "000元"), "借款1000元|框"),
    "WordArt": (paragraph('<w:r><w:textpath string="云溪县人民法院"/></w:r>'), "云溪县人民法院"),
    "a formula's brackets": (paragraph("100×", f"<w:d><w:e>{run('1+5%')}</w:e></w:d>"), "100×(1+5%)"),
    "a field's fraction": (paragraph(r"<w:r><w:instrText> EQ \f(1,3) </w:instrText></w:r>", "份额"), "1/3份额"),
    "a form's choice": (
        paragraph('<w:ddList><w:result w:val="1"/><w:listEntry w:val="准许"/><w:listEntry w:val="驳回"/></w:ddList>'),
        "驳回",
    ),
    "merged and deleted cells": (
        row("合计", "旧", "9")
        .replace("<w:tc>", '<w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>', 1)
        .replace("</w:tc><w:tc>", "</w:tc><w:tc><w:tcPr><w:cellDel/></w:tcPr>", 1),
        "合计\t\t\t9",
    ),
    "footnote": (paragraph("860", '<w:r><w:footnoteReference w:id="2"/></w:r>', "元"), "860[1]元|[1] 注"),
    "power and symbol": (
        paragraph(
            "2",
            '<w:r><w:sym w:font="Symbol" w:char="F0B4"/></w:r>',
            "10",
            run("3", '<w:vertAlign w:val="superscript"/>'),
        ),
        "2×10³",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_document_is_read_as_word_shows_it(name, read):
    content, lines = CASES[name]
    notes = f'<w:footnote w:id="2">{paragraph("注")}</w:footnote>'
    assert read("a.docx", docx(content, styles=STYLES, numbering=NUMBERING, footnotes=notes)) == lines.replace(
        "|", "\n"
    )


def test_an_embedded_spreadsheet_is_named(read, caplog):
    assert read("a.docx", docx(paragraph("损失如下", "<w:r><w:object><w:OLEObject/></w:object></w:r>"))) == "损失如下"
    assert "are not read: 1." in caplog.text


def test_word_2003s_xml_keeps_its_numbers(read):
    level = '<w:lvl w:ilvl="0"><w:start w:val="2"/><w:nfc w:val="39"/><w:lvlText w:val="%1、"/></w:lvl>'
    lists = f'<w:listDef w:listDefId="0">{level}</w:listDef><w:list w:ilfo="1"><w:ilst w:val="0"/></w:list>'
    removed = f'<w:annotation w:type="Word.Deletion">{run("乙")}</w:annotation>'
    item = paragraph("甲", removed, properties='<w:listPr><w:ilvl w:val="0"/><w:ilfo w:val="1"/></w:listPr>')
    document = f"<w:wordDocument {W}><w:lists>{lists}</w:lists><w:body>{item}</w:body></w:wordDocument>"
    assert read("a.doc", document.encode()) == "二、甲"


def test_chinese_numerals_are_those_of_another_library():
    for number in [*range(1, 130), 1000, 1005, 1010, 9999]:
        assert numeral(number, "chineseCounting") == cn2an.an2cn(number)
    styles = ["lowerRoman", "upperLetter", "decimalEnclosedCircle", "ideographTraditional", "ideographDigital"]
    assert [numeral(14, style) for style in styles] == ["xiv", "N", "⑭", "14", "一四"]


@pytest.mark.parametrize("name", ["a.doc", "a.wps"])
def test_a_binary_file_keeps_its_numbers_and_loses_what_is_struck_out(name, read):
    assert read(name, BINARY.read_bytes()) == RULING


def test_a_binary_file_that_strays_from_the_specification_is_read_with_a_warning(read, caplog):
    pytest.importorskip("office_oxide")
    strayed = bytearray(BINARY.read_bytes())
    strayed[8] = 1  # the header's class id, which must be zero
    text = read("a.doc", strayed)
    assert "1. 偿还借款" in text
    assert "价值860元第一条" in text
    assert "删除线" not in text
    assert "count from 1" in caplog.text


def test_without_the_lenient_library_such_a_file_names_the_install(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "office_oxide", None)
    assert read("a.doc", BINARY.read_bytes()) == RULING
    with pytest.raises(UserError, match=r"pip install .*\[doc\]"):
        read("a.doc", BINARY.read_bytes()[:8] + b"\1" + BINARY.read_bytes()[9:])


@pytest.mark.parametrize(("points", "count"), [(400, 1), (100, 0)])
@pytest.mark.parametrize("frame", [drawing, old_drawing])
def test_a_picture_that_may_be_a_scan_is_named_and_a_seal_is_not(frame, points, count):
    text, warnings = file_text(docx(paragraph("附件如下", frame(points))), Path("a.docx"))
    assert (text, warnings) == (
        "附件如下",
        ["large pictures that are not read, and may be scans that need --ocr: 1"] * count,
    )
