"""Users' own labels: what each means, the files that they come in, and the splits that are made of them."""

import datetime
import io
import json
import random
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.cli import main
from legal_nlp.data import cail2020, cjrc, dureader, sfzy
from legal_nlp.data.labels import LabelError, find_span, kind_of
from legal_nlp.data.trained_on import TrainedOn, record_training
from legal_nlp.errors import UserError
from legal_nlp.papers.own_data import OwnData
from tests.documents.files import delimited, workbook
from tests.documents.test_collections import damaged
from tests.support import save_lines

TEXT = "2031年3月5日丙某在无锡借款2450元还款450元，年利率24%，另欠1,200.50元。丙某没有担保，住址不详。"


@pytest.mark.parametrize(
    ("question", "labels", "kind"),
    [
        ("是否有担保？", "是 Yes TRUE 是的。 有 对 √ 1 Ｙ", "yes"),
        ("有担保吗", "否 NO false 不是 没有 无 未 × 0 n", "no"),
        ("有没有任何担保？", "没有 无", "no"),
        ("是否构成违约？", "构成 构成违约 已构成", "yes"),
        ("被告同意离婚吗？", "同意 同意了", "yes"),
        ("同不同意离婚？", "不同意", "no"),
        ("有无约定？", "有约定 约定了", "yes"),
        ("有没有约定？", "无约定 未约定 没有约定", "no"),
        ("是否涉及不动产？", "不动产 涉及", "yes"),
        ("是否已退赃？", "尚未退赃", "no"),
        ("是否退赃？", "亲属代为退还", "span"),
        ("是否构成违约？", "不构成 未构成", "no"),
        ("担保人是谁？", "无 （无） 没有 未知 不详 文中未提及 无法回答 N/A / - unknown", "unanswerable"),
        ("投案时间", "无", "unanswerable"),
        ("是否有担保？", "未知 未提及", "unanswerable"),
        ("借了几次？", "1 0 无锡 没有担保", "span"),
    ],
)
def test_the_usual_ways_to_say_yes_no_and_nothing(question, labels, kind):
    assert {label: kind_of(label, question) for label in labels.split()} == dict.fromkeys(labels.split(), kind)


@pytest.mark.parametrize(
    ("question", "label"),
    [
        *(("担保情况", "没有"), ("是否还款，还了多少？", "没有"), ("谁担保？", "有")),
        *(("是否适用缓刑？", "不适用"), ("是否知道是赃物？", "不知道"), ("借条是否载明利息？", "未载明")),
        *(("退赃了没？", "1"), ("构成累犯？", "0"), ("是否未退赃？", "未"), ("是否无前科？", "无")),
    ],
)
def test_a_label_that_may_mean_two_things_is_refused(question, label):
    with pytest.raises(LabelError, match="several things"):
        kind_of(label, question)


@pytest.mark.parametrize(
    "marked",
    [
        "借2450元，还【450元】",
        "借0.5万元、1,500元，还【5万元】",
        "借1，500元，还【500元】",
        "借450.5元、450万元，还【450】元",
        "判十三年，改判【三年】",
        "借三十万元，还【十万元】",
        "丙某某、丙某1与【丙某】",
        "【丙某】2031年借款",
        "丙某1【2031年】借款",
        "张三【一人】借款",
        "起初不同意，后来【同意】",
        "2000年借款【2000】元",
        "3月5日起盗窃【3】次",
        "其男友，【男】，汉族",
        "乙，【450元】，450元",
    ],
)
def test_an_occurrence_that_stands_alone_is_preferred(marked):
    before, label, after = re.split("[【】]", marked)
    assert find_span(label, before + label + after) == range(len(before), len(before + label))


def test_a_number_is_taught_with_the_unit_that_is_asked_for():
    assert [find_span("2000", "借2000元，于2000年归还", question=asked).start for asked in ("多少元？", "哪年？")] == [
        1,
        8,
    ]


def test_a_number_is_not_taught_as_a_part_of_a_date():
    assert find_span("5", "2031年3月5日借5万元", question="哪天借的？").start == 7
    with pytest.raises(LabelError, match="a date"):
        find_span("5", "2031年3月5日借5万元", question="借款多少？")


def test_a_cell_that_failed_is_not_taught_as_no_answer(tmp_path):
    rows = [[TEXT, "谁担保？", cell] for cell in ("#REF!", "", "=MID(A2,1,2)", "#N/A")]
    (path := tmp_path / "a.xlsx").write_bytes(workbook([["文本", "问题", "答案"], *rows]))
    with pytest.raises(UserError) as refusal:
        cjrc.from_simple(path)
    assert re.findall(r"row (\d): a cell has an error", str(refusal.value)) == ["2", "4"]


def test_an_echo_of_a_negative_question_is_refused():
    with pytest.raises(LabelError, match="negation"):
        kind_of("同意", "被告不同意离婚吗？")


@given(st.lists(st.integers(0, 300), min_size=1, max_size=8), st.integers(0, 30))
def test_a_sum_is_taught_only_where_it_is_the_whole_sum(sums, wanted):
    parts = [f"付{each}元" for each in sums]
    if wanted in sums:
        assert find_span(f"{wanted}元", "".join(parts)).start == len("".join(parts[: sums.index(wanted)])) + 1
    else:
        with pytest.raises(LabelError):
            find_span(f"{wanted}元", "".join(parts))


ASKED = [
    ("还款多少？", 450, "450", TEXT.index("还款") + 2),
    ("利率多少？", 0.24, "24%", TEXT.index("24%")),
    ("另欠多少？", 1200.5, "1,200.50", TEXT.index("1,200")),
    ("何时借款？", datetime.date(2031, 3, 5), "2031年3月5日", 0),
    ("是否有担保？", False, "NO", None),
    ("谁担保？", "", "", None),
]
ROWS = [[TEXT, question, cell] for question, cell, *_ in ASKED]


def merged(book):
    book.active.merge_cells(f"B3:B{2 + len(ROWS)}")


FILES = {
    "a.jsonl": lambda: "\n".join(
        json.dumps(dict(zip(["text", "question", "answer"], row, strict=True)), default=str) for row in ROWS
    ).encode(),
    "a.json": lambda: json.dumps(
        [dict(zip(["正文", "问题", "答案"], row, strict=True)) for row in ROWS], default=str
    ).encode(),
    "a.csv": lambda: delimited([["Context", "Question", "Answer"], *ROWS], "gbk", delimiter=";"),
    "a.xlsx": lambda: workbook(
        [["标注表"], ["序号", "文书内容", "问题", "答案（必填）"], *([i, *row] for i, row in enumerate(ROWS))],
        change=merged,
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_teaches_the_same(name, tmp_path):
    (path := tmp_path / name).write_bytes(FILES[name]())
    (judgment,) = cjrc.from_simple(path)
    assert [(q.text, q.answers[0].text, q.answers[0].start) for q in judgment.questions] == [
        (question, text, start) for question, _, text, start in ASKED
    ]
    starts = [q.answer_start(inside_support=True) for q in cail2020.from_simple(path) if q.kind == "span"]
    assert starts == [start for *_, start in ASKED[:4]]


def line(answer, question="什么？", **more):
    return {"text": TEXT, "question": question, "answer": answer, **more}


def test_an_offset_or_the_support_says_which_occurrence_is_meant(tmp_path):
    second, unknown = TEXT.rindex("丙某"), TEXT.index("不详")
    lines = [line("丙某", start=second), line("丙某", 起始位置=second + 1), line("丙某", support=["丙某没有担保"])]
    (judgment,) = cjrc.from_simple(save_lines(tmp_path / "a.jsonl", [*lines, line("不详", answer_start=unknown)]))
    assert [q.answers[0].start for q in judgment.questions] == [second, second, second, unknown]


@pytest.mark.parametrize("answer", [["2450元", "无锡"], "2450元\r\n无锡\n", ["无锡", " 2450元", "无锡", ""]])
def test_a_list_or_the_lines_of_a_cell_are_several_spans(tmp_path, answer):
    path = save_lines(tmp_path / "a.jsonl", [line(answer)])
    (judgment,) = cjrc.from_simple(path)
    parts = judgment.questions[0].answers[0].parts
    assert [(part.text, part.start) for part in parts] == [(text, TEXT.index(text)) for text in ("无锡", "2450元")]
    with pytest.raises(UserError, match="only the CJRC reader"):
        cail2020.from_simple(path)


def test_a_quotation_with_a_line_break_stays_one_span(tmp_path):
    (judgment,) = cjrc.from_simple(save_lines(tmp_path / "a.jsonl", [line("甲\n乙") | {"text": "丙\n甲\n乙"}]))
    assert judgment.questions[0].answers == (cjrc.Answer("甲\n乙", 2),)


def test_a_reader_of_free_answers_is_not_taught_to_quote_a_no(tmp_path):
    lines = [
        line("在无锡借的"),
        line("无"),
        line("没有", "有担保吗？"),
        line("没有", "有担保吗？", support=["丙某没有担保"]),
    ]
    questions = dureader.from_simple(save_lines(tmp_path / "a.jsonl", lines))
    taught = [(["在无锡借的"], []), ([], []), ([], []), (["丙某没有担保"], ["No"])]
    assert [(q.answers, q.opinions) for q in questions] == taught


BAD = [
    (line("50元"), "only a part"),
    (line("九百元"), "not in the text"),
    (line("没有", "担保情况"), "several things"),
    (line("丙某", start=3), "at `start` 3"),
    (line(["丙某", "丁某"]), "'丁某' is not in the text"),
    (line(["丙某", "无锡"], start=9), "one offset"),
    (line([{"text": "丙某"}]), "an object"),
    (line(None), "a value is missing"),
    (line("丙某", 起始位子=3), "Did you mean 'start'"),
    (line("丙某", suport=["丙某"]), "Did you mean 'support'"),
    ({"text": TEXT, "question": "谁？", "anwser": "丙某"}, "Did you mean 'answer'"),
    ({"txet": TEXT, "question": "谁？", "answer": "丙某"}, "Did you mean 'text'"),
]


def test_all_bad_rows_are_listed_at_once(tmp_path):
    path = save_lines(tmp_path / "a.jsonl", [*(bad for bad, _ in BAD), line("丙某", id=7, note="")])
    with pytest.raises(UserError) as raised:
        OwnData("cjrc", str(path)).split("train")
    for number, (message, (_, cause)) in enumerate(zip(str(raised.value).splitlines()[1:], BAD, strict=True), start=1):
        assert f"line {number}: " in message
        assert cause in message


def test_data_check_shows_how_labels_were_understood(tmp_path, capsys):
    rows = [[TEXT, "谁担保？", "无"], [TEXT, "有担保吗？", "无"], [TEXT, "还多少？", "450元"], [TEXT, "谁？", "丁某"]]
    (path := tmp_path / "a.csv").write_bytes(delimited([["文本", "问题", "答案"], *rows]))
    assert main(["data", "check", "cjrc", str(path), "--json"]) == 1
    out, err = capsys.readouterr()
    assert [tuple(each.values()) for each in json.loads(out)["labels"]] == [
        ("450元", "a quotation, at a later occurrence", 1, "4"),
        ("无", "no", 1, "3"),
        ("无", "no answer", 1, "2"),
    ]
    assert json.loads(out)["bad_records"] == 1
    assert "row 5: '丁某' is not in the text" in err


def test_a_damaged_file_gives_labels_that_are_in_their_texts_or_an_error(tmp_path):
    chance, read = random.Random(0), 0
    for name in ["a.jsonl", "a.json", "a.csv"] * 60:
        (path := tmp_path / name).write_bytes(damaged(FILES[name](), chance))
        try:
            judgments = cjrc.from_simple(path)
        except UserError:
            continue
        spans = [(j.text, q.answers[0]) for j in judgments for q in j.questions if q.kind == "span"]
        assert all(text.startswith(answer.text, answer.start) for text, answer in spans)
        read += 1
    assert read > 10


def story(number):
    return "".join(random.Random(number).choices("甲乙丙丁戊己庚辛壬癸子丑寅卯辰巳午未申酉戌亥", k=150))


def own(tmp_path, texts, **options):
    path = save_lines(tmp_path / "a.jsonl", [{"text": text, "summary": "摘要。"} for text in texts])
    corpus = OwnData("summarizer", str(path), **options)
    return corpus, *({each.text for each in corpus.split(name)} for name in ("train", "validation", "test"))


def test_a_document_that_was_trained_on_is_never_held_out_as_the_file_grows(tmp_path):
    trained, tested = set(), set()
    for count in (3, 4, 6, 10, 40, 100):
        _, train, validation, test = own(tmp_path, map(story, random.Random(count).sample(range(count), count)))
        assert all([train, validation, test])
        assert len(train | validation | test) == count
        assert not trained & (validation | test)
        assert tested <= test
        trained, tested = trained | train, test if count >= 40 else set()
    assert 8 <= len(validation | test) <= 28


def test_a_near_copy_of_a_held_out_document_is_not_trained_on(tmp_path):
    texts = [story(number) + ending for number in range(30) for ending in ("", "特此通知。")]
    _, train, validation, test = own(tmp_path, texts)
    assert len(train) > 30
    assert not {text[:150] for text in train} & {text[:150] for text in validation | test}
    corpus, train, *_ = own(tmp_path, [f"{number}号{story(0)}" for number in range(3)])
    assert len(train) == 1
    assert "nearly repeats" in corpus.describe()


def test_what_the_starting_model_trained_on_is_not_held_out(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    record_training(first, [f"前言。{story(number)[:130]}" for number in range(20)])
    record_training(second, [story(number) + story(-1000 - number) for number in range(20, 40)], earlier=[first])
    corpus, train, validation, test = own(tmp_path, map(story, range(60)), start_from=str(second))
    assert TrainedOn.of(second).includes(map(story, range(60))) == [True] * 40 + [False] * 20
    assert train >= set(map(story, range(40)))
    assert all([validation, test])
    assert "known" not in corpus.describe()
    record_training(second, [], earlier=[tmp_path / "kept no record"])
    assert "cannot be known" in own(tmp_path, map(story, range(9)), start_from=str(second))[0].describe()


def test_a_summary_is_needed(tmp_path):
    path = save_lines(tmp_path / "a.jsonl", [{"全文": TEXT, "摘要": "丙某借款。"}, {"全文": TEXT, "摘要": "无"}])
    with pytest.raises(UserError, match="line 2: a value is missing: the summary"):
        sfzy.from_simple(path)


@pytest.mark.parametrize(
    ("label", "text", "start"),
    [
        ("王小", "被告王小明欠款。", None),
        ("小明", "被告王小明欠款。", None),
        ("张某", "原告张某甲起诉。", None),
        ("王小", "王小明与王小签订合同。", 4),
        ("张某", "原告张某甲诉张某。", 6),
        ("李华", "由李华向原告借款。", 1),
        ("王小明", "被告王小明欠款。", 2),
    ],
)
def test_a_name_is_not_found_inside_a_longer_one(label, text, start):
    if start is None:
        with pytest.raises(LabelError, match="only a part"):
            find_span(label, text)
    else:
        assert find_span(label, text).start == start


def test_a_start_may_be_written_as_a_float(tmp_path):
    rows = [
        ["文本", "问题", "答案", "start"],
        ["甲借乙，乙还甲", "谁还？", "乙", "4.0"],
        ["甲借乙", "是否借？", "是", "-1.0"],
    ]
    (path := tmp_path / "a.csv").write_bytes(delimited(rows, "utf-8"))
    assert [judgment.questions[0].answers[0].start for judgment in cjrc.from_simple(path)] == [4, None]


MERGED_ROWS = [["文本", "问题", "答案", ""], ["甲某借款。", "谁借款？", "甲某", ""], ["甲某还款。", "谁还款？", "", ""]]


def merged_in_ods():
    def cell(text):
        spans = ' table:number-rows-spanned="2"' if text == "甲某" else ""
        filled = f'<table:table-cell office:value-type="string"{spans}><text:p>{text}</text:p></table:table-cell>'
        return filled if text else "<table:covered-table-cell/>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row[:3]))}</table:table-row>" for row in MERGED_ROWS)
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = f'<office:body><office:spreadsheet><table:table table:name="表">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content {names}>{body}</office:body></office:document-content>"
        )
    return file.getvalue()


MERGED_ANSWERS = {
    "column.xlsx": lambda: workbook(MERGED_ROWS, change=lambda book: book.active.merge_cells("C2:C3")),
    "block.xlsx": lambda: workbook(MERGED_ROWS, change=lambda book: book.active.merge_cells("C2:D3")),
    "page.xls": lambda: (
        "<table><tr><td>文本<td>问题<td colspan=2>答案<tr><td>甲某借款。<td>谁借款？<td rowspan=2 colspan=2>甲某"
        "<tr><td>甲某还款。<td>谁还款？</table>"
    ).encode(),
    "sheet.ods": merged_in_ods,
}


@pytest.mark.parametrize("name", MERGED_ANSWERS)
def test_a_merged_answer_serves_each_of_its_rows(name, tmp_path):
    (path := tmp_path / name).write_bytes(MERGED_ANSWERS[name]())
    assert [judgment.questions[0].answers[0].text for judgment in cjrc.from_simple(path)] == ["甲某", "甲某"]
