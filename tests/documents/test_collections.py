import io
import json
import os
import random
import struct
import tracemalloc
import zipfile
from xml.sax.saxutils import escape, quoteattr

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp import read_documents
from legal_nlp.documents import archives, collection, limits
from legal_nlp.documents.collection import NO_TEXT
from tests.documents.files import body, delimited, docx, ole, packed, parquet, pdf, workbook
from tests.documents.test_documents import SAME
from tests.documents.test_word import BINARY, CASES, NUMBERING, STYLES
from tests.support import JUDGMENT

CASE_ROWS = [["（2031）云民初1号", f'{JUDGMENT}\n他说："好, 行; 可以"。'], ["（2031）云民初2号", JUDGMENT * 2]]
ROWS = [["案号", "全文"], *CASE_ROWS]
NAMES, TEXTS = map(list, zip(*CASE_ROWS, strict=True))
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in CASE_ROWS]
UNTIDY = [
    ["云溪县文书一览"],
    ["导出人", "丙某"],
    [],
    [" 案号 ", "全文（必填）", ""],
    CASE_ROWS[0],
    ["", ""],
    CASE_ROWS[1],
]


def as_json(value, **options):
    return json.dumps(value, ensure_ascii=False, **options).encode()


def court_site(name, text):
    """A record of the court's website that has the judgment's sections and not its page."""
    first, _, last = text.partition("\n")
    return {"s1": "标题", "s7": name, "s22": "", "s25": first, "s26": None, "s27": last, "s11": ["盗窃"]}


def tagged(row, cell, rows=ROWS):
    return "".join(row.format("".join(cell.format(escape(text)) for text in cells)) for cells in rows)


TABLES = {
    "excel.csv": lambda: delimited(ROWS),
    "wps.CSV": lambda: delimited(UNTIDY, "gbk"),
    "semicolons.csv": lambda: delimited(ROWS, delimiter=";"),
    "declared.csv": lambda: b"sep=|\r\n" + delimited(ROWS, "utf-8", delimiter="|"),
    "unicode.tsv": lambda: delimited(ROWS, "utf-16", delimiter="\t"),
    "unicode.txt": lambda: delimited(UNTIDY, "utf-16", delimiter="\t"),
    "joined.csv": lambda: delimited(ROWS[:2]) + delimited(ROWS[::2]),
    "unknown.csv": lambda: delimited([["id", "裁判内容"], *CASE_ROWS]),
    "a.xlsx": lambda: workbook([[None, *row] for row in UNTIDY]),
    "sheets.xlsx": lambda: workbook([["说明"], [JUDGMENT]], ROWS[:2], ROWS[::2]),
    "page.xls": lambda: f"<table>{tagged('<tr>{}', '<td><pre>{}</pre>')}</table>".encode("gbk"),
    "2003.xls": lambda: f"<Workbook>{tagged('<Row>{}</Row>', '<Cell><Data>{}</Data></Cell>')}</Workbook>".encode(),
    "a.jsonl": lambda: b"\r\n\r\n".join(map(as_json, RECORDS)),
    "lines.json": lambda: b"\n".join(map(as_json, RECORDS)),
    "list.json": lambda: as_json([record | {"n": float("nan")} for record in RECORDS], indent=1),
    "wrapped.json": lambda: as_json({"code": 0, "data": {"rows": [{"doc": record} for record in RECORDS]}}),
    "by-id.json": lambda: as_json({name: {"text": text.split("\n")} for name, text in CASE_ROWS}),
    "groups.json": lambda: as_json({"类别": [{"名称": "民事"}] * 3, "民事": RECORDS[:1], "刑事": RECORDS[1:]}),
    "pages.json": lambda: as_json([{"page": 1, "data": [record]} for record in RECORDS]),
    "uneven.json": lambda: as_json({name: {"text": text, name: 1} for name, text in CASE_ROWS}),
    "groups.xml": lambda: "<a>{}</a>".format(
        "".join(
            f"<{court}><case><案号>{name}</案号><正文>{text}</正文></case></{court}>"
            for court, (name, text) in zip("bc", CASE_ROWS, strict=True)
        )
    ).encode(),
    "paragraphs.xml": lambda: "<a>{}</a>".format(
        "".join(
            f'<case id="{name}">{tagged("{}", "<p>{}</p>", [text.splitlines()])}</case>' for name, text in CASE_ROWS
        )
    ).encode(),
    "pandas.json": lambda: as_json({name: dict(enumerate(cells)) for name, *cells in zip(*ROWS, strict=True)}),
    "nested-ids.json": lambda: as_json([{"court": {"id": 7}, **record} for record in RECORDS]),
    "nested-lines.json": lambda: as_json([{"id": name, "text": [text.split("\n")]} for name, text in CASE_ROWS]),
    **{
        f"{first}-{second}.csv": lambda names=(first, second): delimited(
            [["id", *names], *([name, text[:40], text[40:]] for name, text in CASE_ROWS)]
        )
        for first, second in [("全文1", "全文2"), ("全文", "全文（续）"), ("正文", "正文_1"), ("全文", "全文")]
    },
    "court.xml": lambda: "<writs>{}</writs>".format(
        "".join(f'<QW value={quoteattr(text)}><WS><AH value="{name}"/></WS></QW>' for name, text in CASE_ROWS)
    ).encode(),
    "rows.xml": lambda: "<a>{}</a>".format(
        "".join(f'<case id="{name}"><content>{escape(text)}</content></case>' for name, text in CASE_ROWS)
    ).encode(),
    "a.parquet": lambda: parquet({"案号": NAMES, "全文": TEXTS, "n": [None, float("nan")]}, row_group_size=1),
    "bytes.PARQUET": lambda: parquet({"id": NAMES, "text": [text.encode() for text in TEXTS], "scan": [b"\xff"] * 2}),
    "nested.pq": lambda: parquet({"doc": [{"id": name, "text": text.split("\n")} for name, text in CASE_ROWS]}),
    "typed.parquet": lambda: parquet(
        {
            "案号": pyarrow.array(NAMES).dictionary_encode(),
            "全文": pyarrow.array(TEXTS, pyarrow.large_string()),
            "at": pyarrow.array([1, None], pyarrow.timestamp("ns", "Asia/Shanghai")),
        },
        compression="gzip",
    ),
    "parquet.zip": lambda: packed({"a/part-0.parquet": parquet({"id": NAMES, "text": TEXTS}), "a/_SUCCESS": ""}),
    "court-site.json": lambda: as_json([court_site(name, text) for name, text in CASE_ROWS]),
    "court-site.jsonl": lambda: b"\n".join(
        [
            as_json(court_site(*CASE_ROWS[0]) | {"qwContent": ""}),
            as_json({"s7": NAMES[1], "s25": "摘录", "qwContent": f"<a name='WBSB'></a><div>{TEXTS[1]}</div>"}),
        ]
    ),
    "table.zip": lambda: packed({"文书/a.csv": delimited(ROWS), "__MACOSX/._a.csv": "x"}),
}


@pytest.fixture
def documents(tmp_path, monkeypatch):
    def saved_and_read(name, content, *columns):
        (tmp_path / name).write_bytes(content)
        return list(read_documents(name, columns))

    monkeypatch.chdir(tmp_path)
    return saved_and_read


@pytest.mark.parametrize("name", TABLES)
def test_every_kind_of_table_gives_the_same_judgments(name, documents):
    found = documents(name, TABLES[name]())
    assert [[each.id, each.text] for each in found] == CASE_ROWS
    assert 0 < found[0].progress <= found[1].progress <= 1
    assert list(read_documents(found[1].name)) == found[1:]


def test_a_list_for_each_column_gives_a_judgment_for_each_place(documents):
    found = documents("a.json", as_json({"案号": ["甲", "乙"], "全文": [JUDGMENT * 2, JUDGMENT * 3]}))
    assert [(each.id, each.text) for each in found] == [("甲", JUDGMENT * 2), ("乙", JUDGMENT * 3)]


def test_a_row_with_no_id_does_not_get_anothers(documents):
    found = documents("a.csv", delimited([["id", "全文"], [3, JUDGMENT], ["", JUDGMENT]]))
    assert [each.id for each in found] == ["3", "#3"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", as_json({"data": [{"text": JUDGMENT * 2}] * 2}), "a page of 2 records"),
        ("a.csv", delimited([["正文", "判决结果"], [JUDGMENT * 2, "甲某犯盗窃罪，判处拘役三个月。"]]), "not include"),
    ],
    ids=["pages", "sections"],
)
def test_what_would_be_read_in_part_is_refused(name, content, cause, documents):
    assert [cause in each.error for each in documents(name, content)] == [True]


def test_one_tag_in_a_cell_costs_no_words_and_no_lines(documents):
    (found,) = documents("a.csv", delimited([["全文"], ["甲某<br>借款（利率<LPR四倍）\n一、还款\n二、付息"]]))
    assert found.text.splitlines() == ["甲某", "借款（利率<LPR四倍）", "一、还款", "二、付息"]


def test_a_table_with_no_header_loses_no_row(documents):
    found = documents("a.csv", delimited(CASE_ROWS))
    assert [(each.name, each.id, each.text) for each in found] == [(f"a.csv#{i}", str(i), ROWS[i][1]) for i in (1, 2)]


def test_sections_are_named_and_joined_with_what_they_overflow_into(documents):
    table = delimited([["序号", "事实", "事实2", "主文"], [7, JUDGMENT[:9], JUDGMENT[9:], "驳回起诉。" * 4]])
    (unclear,) = documents("a.csv", table)
    assert "--column" in unclear.error
    assert "序号, 事实, 事实2, 主文" in unclear.error
    assert "Did you mean '事实'" in documents("a.csv", table, "事实段")[0].error
    (joined,) = documents("a.csv", table, "事实", "主文")
    assert (joined.id, joined.text) == ("7", f"{JUDGMENT}\n{'驳回起诉。' * 4}")


def test_openlaws_sections_are_found_and_get_their_lines_back(documents):
    cells = ["云溪县人民法院、民事裁定书、(2031)云民初1号", "原告甲某、乙某。、被告丙某。", "", "裁定如下:、驳回起诉。"]
    signed = "审判员丁某、戊某、二〇三一年三月五日、书记员己某"
    (found,) = documents("a.csv", delimited([["头部", "当事人", "法院意见", "判决结果", "结尾"], [*cells, signed]]))
    assert found.text.split("\n") == [
        *(
            "云溪县人民法院",
            "民事裁定书",
            "(2031)云民初1号",
            "原告甲某、乙某。",
            "被告丙某。",
            "裁定如下:",
            "驳回起诉。",
        ),
        *("审判员丁某、戊某", "二〇三一年三月五日", "书记员己某"),
    ]


def test_a_row_that_says_only_its_type_is_no_header(documents):
    found = documents("a.csv", delimited([["名称", "类型", "详情"], ["甲", "裁定书", JUDGMENT], ["乙", "判决书", ""]]))
    assert [each.text for each in found] == [JUDGMENT, ""]


def test_what_a_table_leaves_out_is_named(documents, caplog):
    documents("a.xlsx", workbook(ROWS, ROWS, change=lambda book: setattr(book["表2"], "sheet_state", "hidden")))
    assert "hidden sheets are not read: 表2" in caplog.text


@pytest.mark.parametrize(
    ("cell", "warning"),
    [("甲" * 32_767, "cut the text off"), ("𠮷" + "甲" * 32_765, "cut the text off"), ("甲\ufffd\ufffd", "\ufffd: 2")],
    ids=["full cell", "full in UTF-16", "lost characters"],
)
def test_what_a_row_is_known_to_lack_is_among_its_own_warnings(cell, warning, documents):
    found = documents("a.csv", delimited([["事实", "主文"], [cell, "乙"], ["甲", "乙"]]), "事实", "主文")
    assert [[warning in text for text in each.warnings] for each in found] == [[True], []]


def test_a_text_that_lost_its_opening_quotation_mark_is_doubted_and_its_lines_are_one_error(documents):
    found = documents("a.csv", f'案号,全文\n1,云溪县人民法院\n民事判决书\n驳回起诉。\n书记员"\n2,{JUDGMENT}\n'.encode())
    assert [(each.id, "cut short" in "".join(each.warnings), "cut short" in each.error) for each in found] == [
        ("1", True, False),
        ("#3", False, True),
        ("2", False, False),
    ]


LINES = ["云溪县人民法院", "原告甲某,女", "被告乙某,男,住云溪镇。", "借款1,000元。", JUDGMENT, "书记员丁某"]
DAMAGE = {
    "stray mark": lambda cell: cell[:3] + '"' + cell[3:],
    "unescaped pair": lambda cell: cell[:-3] + '"好"' + cell[-3:],
    "no closing mark": lambda cell: cell[:-1],
    "bad byte before the mark": lambda cell: "\udcff" + cell,
    "bad byte": lambda cell: cell[:3] + "\udcff" + cell[3:],
}


@given(
    st.lists(st.lists(st.sampled_from(LINES), min_size=1, unique=True).map("\n".join), min_size=3, max_size=8),
    st.sampled_from(list(DAMAGE)),
    st.sampled_from(["utf-8", "gb18030"]),
    st.sampled_from(["id,text", "id,text,year", "text,id"]),
    st.data(),
)
def test_a_bad_row_of_a_csv_file_costs_that_row_alone(tmp_path_factory, texts, damage, encoding, header, data):
    # With the text first and no good row above, a text's line with one comma cannot be told from a row.
    bad = data.draw(st.integers(int(header == "text,id"), len(texts) - 1))
    rows = [{"id": f"A{number}", "text": f'"{JUDGMENT}{text}"', "year": "2031"} for number, text in enumerate(texts)]
    rows[bad]["text"] = DAMAGE[damage](rows[bad]["text"])
    lines = [header, *(",".join(row[name] for name in header.split(",")) for row in rows)]
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes("\r\n".join(lines).encode(encoding, "surrogateescape"))
    found = list(read_documents(path))
    assert [each.text for each in found] == ["" if n == bad else JUDGMENT + text for n, text in enumerate(texts)]
    assert f"row {bad + 2}:" in found[bad].error
    assert not any(each.loses_rest for each in found)


def test_a_mark_that_is_never_closed_swallows_no_rows(documents):
    found = documents("a.csv", f'id,text\n1,{JUDGMENT}\n2,"{JUDGMENT}\n3,{JUDGMENT}\n4,{JUDGMENT}\n'.encode())
    assert [each.text for each in found] == [JUDGMENT, "", JUDGMENT, JUDGMENT]
    assert "line 3 is not read" in found[1].error


def test_a_bad_byte_costs_one_line_of_json_and_one_row_of_parquet(documents):
    texts = [JUDGMENT.encode(), JUDGMENT.encode() + b"\xff", JUDGMENT.encode()]
    lines = b"\n".join(b'{"text": "%b"}' % text for text in texts)
    for name, content in ("a.jsonl", lines), ("a.parquet", parquet({"text": pyarrow.array(texts).view("string")})):
        assert [(each.text, "bytes" in each.error) for each in documents(name, content)] == [
            (JUDGMENT, False),
            ("", True),
            (JUDGMENT, False),
        ]


PARAGRAPHS = ["云溪县人民法院", "驳回起诉。"]
PAGE = "".join(f"<div style='font-size: 16pt'>{line}</div>" for line in PARAGRAPHS)
CELLS = {
    "anchor": f"<a type='dir' name='WBSB'></a>{PAGE}",
    "style": f"<style>p {{color: red}}</style>{PAGE}",
    "comment": f"<!-- 导出 --><center>{PARAGRAPHS[0]}</center>{PARAGRAPHS[1]}",
    "text first": f"{PARAGRAPHS[0]}<div>{PARAGRAPHS[1]}</div>",
    "escaped": escape(PAGE),
    "object": json.dumps({"Title": "标题", "PubDate": "2031-03-05", "Html": PAGE}),
    "twice encoded": json.dumps(json.dumps({"qwContent": PAGE, "s1": "标题"})),
    "script": f"$(function() {{var jsonHtmlData = {json.dumps(json.dumps({'Title': '标题', 'Html': PAGE}))}; }})",
    "list": json.dumps(PARAGRAPHS),
    "pandas list": str(PARAGRAPHS),
}


@pytest.mark.parametrize("name", CELLS)
def test_markup_or_json_in_a_cell_is_read(name, documents):
    (found,) = documents("a.csv", delimited([["id", "全文"], [1, CELLS[name]]]))
    assert found.text.split("\n") == PARAGRAPHS


@pytest.mark.parametrize(
    "cell", ['{"甲": "原告", "乙": "被告"}', '{"Html": "<div>云溪', '[{"text": "甲"}, {"text": "乙"}]']
)
def test_json_in_a_cell_that_is_no_one_judgment_is_refused(cell, documents):
    (found,) = documents("a.csv", delimited([["id", "全文"], [1, cell]]))
    assert "has JSON in its text" in found.error


@pytest.mark.parametrize("cell", ["<民法典>第六条", "[2031]云民初1号", "{甲某}借款", '"借条"载明：利率<LPR'])
def test_a_text_that_only_begins_like_markup_or_json_stays_as_it_is(cell, documents):
    assert [each.text for each in documents("a.csv", delimited([["id", "全文"], [1, cell]]))] == [cell]


SPREADSHEET = 'xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"'


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><th>法院<th>年<th>案号<th>全文<tr><td rowspan=2>云溪<td>2031<td>甲<td>一。"
        "<tr><td>2032<td>乙<td>二。<tr><td colspan=2>不详<td>丙<td>三。</table>",
        f"<Workbook {SPREADSHEET}>"
        + tagged("<Row>{}</Row>", "<Cell><Data>{}</Data></Cell>", [["法院", "年", "案号", "全文"]])
        + "".join(
            f'<Row><Cell ss:MergeAcross="1"/><Cell><Data>{name}</Data></Cell><Cell><Data>{text}。</Data></Cell></Row>'
            for name, text in zip("甲乙丙", "一二三", strict=True)
        )
        + "</Workbook>",
    ],
    ids=["HTML", "Excel 2003"],
)
def test_a_merged_cell_does_not_shift_its_row(markup, documents):
    found = documents("a.xls", markup.encode())
    assert [(each.id, each.text) for each in found] == [("甲", "一。"), ("乙", "二。"), ("丙", "三。")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", ole("EncryptedPackage", b"x"), "is locked"),
        ("a.xlsx", packed({"OFD.xml": ""}), "an OFD file"),
        ("a.parquet", b"id,text", "not a Parquet file"),
        ("a.parquet", parquet({"text": TEXTS})[:-9], "cannot be read as Parquet"),
        ("a\x1b[2J\n.csv", b"\xff\0\xfe\n\x81\0", r"a\x1b[2J\n.csv is not UTF-8"),
    ],
    ids=["locked", "OFD", "misnamed", "cut", "escaped"],
)
def test_an_error_names_the_true_cause(name, content, cause, documents):
    assert [(cause in each.error, each.loses_rest) for each in documents(name, content)] == [(True, True)]


def test_a_bad_row_stops_no_other(documents, caplog):
    texts = ["", "甲" * 200_001, "\ud800", "<p>甲<del>乙</del></p>"]
    lines = [json.dumps({"text": JUDGMENT}), '{"text": ', "7", *(json.dumps({"text": text}) for text in texts)]
    found = documents("a.jsonl", "\n".join(lines).encode())
    assert [each.text for each in found] == [JUDGMENT, "", "", "", "", "", "甲"]
    for each, cause in zip(found[1:], ["line 2", "line 3", NO_TEXT, "200,000", "half of"], strict=False):
        assert cause in each.error
    assert "no text in 1 of its 7 lines: 4" in caplog.text


@pytest.mark.parametrize(
    ("row", "cause"), [("1,甲,乙", "row 3: it has more cells"), ('1,"甲\n2,乙', "row 3: a cell's")]
)
def test_a_row_that_lost_its_quotation_marks_is_not_cut_short(row, cause, documents):
    _, bad, *_ = documents("a.csv", f"id,text\n0,{JUDGMENT}\n{row}\n".encode())
    assert cause in bad.error


def test_a_zip_from_windows_is_read_and_what_is_skipped_is_named(documents, caplog):
    name = "文书/民事判决书.txt"
    members = {
        "x" * len(name.encode("gbk")): JUDGMENT,
        "b.pdf": pdf(body("判决")),
        "c.png": "",
        "d.zip": "",
        "e.docx": "坏",
    }
    archive = packed(members).replace(b"x" * len(name.encode("gbk")), name.encode("gbk"))
    found = documents("a.zip", archive)
    assert [(each.name, each.text) for each in found] == [
        (f"a.zip/{name}", JUDGMENT),
        ("a.zip/b.pdf", "判决"),
        ("a.zip/e.docx", ""),
    ]
    assert list(read_documents(found[0].name)) == found[:1]
    assert "c.png" in caplog.text
    assert "d.zip" in caplog.text


def test_in_a_folder_a_table_that_is_no_collection_is_skipped(tmp_path, caplog):
    (tmp_path / "cases.csv").write_bytes(delimited(ROWS))
    (tmp_path / "results.csv").write_bytes(delimited([["document", "summary"], ["a", JUDGMENT]]))
    if os.name == "posix":
        (tmp_path / "loop").symlink_to(tmp_path)
    finder = collection.DocumentFinder()
    assert [
        [raw.document.id, raw.decode().text] for raw in finder.read(finder.list_files([str(tmp_path)]))
    ] == CASE_ROWS
    assert finder.skipped == 1
    assert "results.csv" in caplog.text


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("count", [1, 6, 7])
def test_a_zip_is_listed_a_part_at_a_time(count, wide, monkeypatch):
    monkeypatch.setattr(archives, "FILES_AT_ONCE", 3)
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 0 if wide else 99)  # past it, a zip ends in another way
    members = {f"文书{number}.txt": JUDGMENT.encode() * number for number in range(1, count + 1)}
    parts = list(archives.in_parts(io.BytesIO(packed(members))))
    assert [(name, part.read(name)) for part in parts for name in part.namelist()] == list(members.items())
    assert len(parts) == (count + 2) // 3
    (whole,) = archives.in_parts(io.BytesIO(b"a program that unpacks it" + packed(members)))
    assert whole.namelist() == list(members)


def understated(archive):
    """With 9 for the size of its one file."""
    place = archive.rindex(b"PK\x01\x02") + 24
    return archive[:place] + struct.pack("<I", 9) + archive[place + 4 :]


def far_apart(book):
    book.active["XFD1048576"] = 1


BOMBS = {
    "large.zip": (lambda: packed({"a.pdf": bytes(2**21)}), "50 MB"),
    "understated.zip": (lambda: understated(packed({"a.pdf": bytes(2**21)})), "cannot be unpacked"),
    "bzip2.zip": (lambda: packed({"a.txt": "x"}, zipfile.ZIP_BZIP2), "another method"),
    "large.json": (lambda: b"[" + b" " * 2**21, "500 MB"),
    "large.xlsx": (lambda: packed({"xl/sheet.xml": bytes(2**21)}), "500 MB"),
    "understated.xlsx": (lambda: understated(packed({"xl/sheet.xml": bytes(2**21)})), "cannot be unpacked"),
    "sparse.xlsx": (lambda: workbook(ROWS, change=far_apart), "memory limit"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_what_unpacks_past_a_limit_is_refused(name, documents, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_TABLE_BYTES", 2**20)
    (refused,) = documents(name, BOMBS[name][0]())
    assert BOMBS[name][1] in refused.error


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_a_collection_is_not_held_in_memory(name, tmp_path):
    peaks, row = (
        [],
        delimited([[JUDGMENT * 50]], "utf-8") if name == "a.csv" else as_json({"text": JUDGMENT * 50}) + b"\n",
    )
    for count in (200, 1000):
        (tmp_path / name).write_bytes(row * count)
        tracemalloc.start()
        assert sum(each.text == JUDGMENT * 50 for each in read_documents(tmp_path / name)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_a_parquet_files_one_large_row_group_is_not_held_in_memory(tmp_path):
    chance = random.Random(0)
    texts = [JUDGMENT + chance.randbytes(5000).hex() for _ in range(3000)]
    (tmp_path / "a.parquet").write_bytes(parquet({"text": texts}, write_batch_size=64))
    before = pyarrow.total_allocated_bytes()
    peak = max(pyarrow.total_allocated_bytes() for _ in read_documents(tmp_path / "a.parquet"))
    assert peak - before < sum(map(len, texts)) / 3


def damaged(raw, chance):
    raw = bytearray(raw)
    for _ in range(chance.choice([1, 1, 2, 8])):
        start, source, size = (
            chance.randrange(len(raw) + 1),
            chance.randrange(len(raw) + 1),
            chance.choice([1, 1, 4, 40]),
        )
        raw[start : start + chance.choice([0, size])] = chance.choice(
            [b"", raw[source : source + size], chance.randbytes(size), bytes([chance.choice(b'"\n,<>{}[]-09')])]
        )
    return bytes(raw)


def fuzzed(chance, rounds):
    """Names and contents. A .docx is damaged inside its zip, or the checksum would hide it from our code."""
    samples = {name: make() for name, make in (SAME | TABLES).items() if not name.endswith(".xlsx")}
    for name, raw in (samples | {"binary.doc": BINARY.read_bytes()}).items():
        yield from ((name, damaged(raw, chance)) for _ in range(rounds))
    parts = {"content": "".join(content for content, _ in CASES.values()), "styles": STYLES, "numbering": NUMBERING}
    for _ in range(10 * rounds):
        words = {name: part.split('"') for name, part in parts.items()}
        for part in words.values():
            part[chance.randrange(1, len(part), 2)] = chance.choice(["", "-1", "0", "99", "x", "%9", "1" * 30])
        yield "a.docx", docx(**{name: '"'.join(part) for name, part in words.items()})


def test_a_damaged_file_gives_text_or_an_error_that_names_it(documents):
    for name, raw in fuzzed(random.Random(0), 6):
        for each in documents(name, raw):
            assert each.text.strip().encode() or name in each.error or each.error == NO_TEXT, (name, raw)
            assert "unpacked" not in each.error or name.endswith(".zip"), (name, raw)


@pytest.mark.real_data
@pytest.mark.parametrize(("name", "count"), [("openlaw-export.xlsx", 765), ("judge-criminal.jsonl", 501)])
def test_real_collections_give_whole_judgments(name, count, real_file):
    found = list(read_documents(real_file(f"judgments/{name}")))
    assert {each.error for each in found} <= {"", NO_TEXT}
    assert sum(bool(each.text) for each in found) == count
    assert sum("法院" in each.text[:30] for each in found) > 0.9 * count


@pytest.mark.parametrize("opening", ["案号\t（2031）云民初1号\n文书类型\t判决书\n", "\t正文\n", f"正文\t{JUDGMENT}\n"])
def test_a_text_file_with_tabs_is_still_one_document(tmp_path, opening):
    (path := tmp_path / "a.txt").write_text(opening + JUDGMENT, encoding="utf-8")
    assert [each.text for each in read_documents(path)] == [opening + JUDGMENT]
