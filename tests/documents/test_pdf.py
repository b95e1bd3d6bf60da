from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legal_nlp.documents.document import file_text
from legal_nlp.documents.pdf import glyphs
from tests.documents.files import PICTURE, at, body, pdf

FIRST = "本院查明，被告丙某在云溪镇向原告丁某购买木材一批，尚欠的货款共计"
SECOND = "4200元，至今没有支付。"


def text_of(*pages):
    return file_text(pdf(*pages), Path("a.pdf"))[0]


def tiled(**how):
    return "".join(at(x, y, "云溪文书库", **how) for x in (80, 380) for y in (150, 450, 738))


MARGINS = {
    "bare": lambda page: at(290, 40, str(page)),
    "counted from elsewhere": lambda page: at(520, 800, str(page + 16)),
    "of the whole": lambda page: at(290, 40, f"{page}/2"),
    "dashes": lambda page: at(290, 90, f"— {page} —"),
    "full-width": lambda page: at(290, 40, f"－{'０１２'[page]}－"),
    "worded": lambda page: at(250, 40, f"第 {page} 页 共 2 页"),
    "head and foot": lambda page: (
        at(72, 800, "云溪县人民法院", 9) + at(72, 40, "请勿外传", 9) + at(500, 40, f"{page}/2", 9)
    ),
    "run into its words": lambda page: at(400, 40, f"内部资料{page}", 9),
    "binding line": lambda page: at(30, 400, "装订线", angle=90),
    "slanted": lambda page: tiled(angle=30),
    "pale": lambda page: at(100, 740, "副本", ink="0.8 g") * (page == 1),
    "large": lambda page: at(150, 400, "仅供参考", 60),
    "tiled": lambda page: tiled(),
    "off the page": lambda page: at(72, 900 + page, "草稿"),
}


@pytest.mark.parametrize("name", MARGINS)
def test_a_sentence_runs_on_past_what_is_not_the_body(name):
    assert text_of(MARGINS[name](1) + body(FIRST), body(SECOND) + MARGINS[name](2)) == FIRST + SECOND


@pytest.mark.parametrize("stamp", [tiled(), at(100, 715, "副", 60) + at(200, 715, "本", 60)])
def test_a_level_watermark_is_known_on_a_single_page_by_what_it_covers(stamp):
    assert text_of(body(FIRST, SECOND) + stamp) == FIRST + SECOND


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(["1", "2", "3", "450", "1/2", "误工费", "驳回起诉。"]), min_size=4, max_size=12), st.data()
)
def test_no_line_of_the_body_is_dropped(lines, data):
    cut, top = data.draw(st.integers(2, len(lines) - 2)), data.draw(st.sampled_from([800, 740, 260]))
    assert text_of(body(*lines[:cut], top=top), body(*lines[cut:], top=top)).split("\n") == lines


@settings(max_examples=10)
@given(st.lists(st.integers(40, 150), min_size=2, max_size=4), st.integers(1, 5))
def test_wrapped_paragraphs_are_joined_again(lengths, cut):
    paragraphs = [("甲乙丙，丁戊己。" * 20)[:length] + "庚。" for length in lengths]
    lines = [f"　　{each}"[start : start + 32] for each in paragraphs for start in range(0, len(each) + 2, 32)]
    assert text_of(body("判决书", *lines[:cut]), body(*lines[cut:])) == "\n".join(["判决书", *paragraphs])


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        (at(72, 700, "赔偿6600元") + at(72.4, 700.2, "赔偿6600元"), "赔偿6600元"),
        ("".join(at(72 + 12 * n, 700, each) for n, each in enumerate("乙某某还款")), "乙某某还款"),
        (at(72, 700, "借款") + at(99, 700, "860") + at(138, 700, "元"), "借款860元"),
        (at(72, 700, "借款") + at(96, 700, " ", 4) + at(100, 700, "860"), "借款860"),
        (at(72, 700, "审判员 丙某"), "审判员 丙某"),
        (at(72, 700, "860") + at(112, 700, "450"), "860 450"),
        (at(72, 700, "⼈⺠法院审判⻓⻩某，⼾籍⻘岛"), "人民法院审判长黄某，户籍青岛"),
        (at(72, 700, "面积9m") + at(120, 705, "2", 7), "面积9m²"),
        (at(72, 700, "利息900元860元") + "96 703.5 48 0.6 re f 72 698 120 0.6 re f", "利息860元"),
        (at(72, 700, "左栏的三行") + at(320, 706, "下划线") + "320 704 36 0.6 re f", "左栏的三行\t下划线"),
        (at(72, 700, "裁判要旨", ink="1 0.8 0 rg") + at(72, 680, "驳回起诉。"), "裁判要旨\n驳回起诉。"),
        (at(72, 700, "另付50元", ink="0.7 g") + at(72, 680, "驳回起诉。"), "另付50元\n驳回起诉。"),
        (at(72, 700, "某案", 24, ink="0.5 g") + at(72, 660, "驳回起诉。"), "某案\n驳回起诉。"),
        (body("证据见卷宗", "第15页"), "证据见卷宗\n第15页"),
        (at(72, 700, "红线穿过") + "40 703.5 500 0.6 re f", "红线穿过"),
        (at(300, 100, "横放的一页", angle=90) + at(320, 100, "第二行", angle=90), "横放的一页\n第二行"),
        (body("医疗费", "交通费") + body("860", "45", x=320), "医疗费\t860\n交通费\t45"),
        (at(400, 700, "审判员丙某某某某某某") + at(400, 680, "书记员丁某") + body(FIRST + "。"), None),
    ],
)
def test_characters_are_read_as_they_show(drawn, text):
    assert text_of(drawn) == (text or f"{FIRST}。\n审判员丙某某某某某某\n书记员丁某")


@pytest.mark.parametrize("lower", [0, 9])
def test_columns_are_read_one_after_the_other(lower):
    left, right = [FIRST[:16], FIRST[16:], SECOND], ["被告辩称，木材已经受潮发霉，不能", "使用，请求驳回。"]
    page = at(200, 780, "丙某与丁某买卖合同纠纷案") + body(*right, x=320, top=740 - lower) + body(*left)
    assert text_of(page) == f"丙某与丁某买卖合同纠纷案\n{FIRST}{SECOND}\n{''.join(right)}"


def test_a_scanned_page_is_named_whatever_is_stamped_on_it():
    scans = [PICTURE, at(290, 40, "- 3 -"), PICTURE + at(72, 400, "用手机扫描")]
    text, (warning,) = file_text(pdf(body(SECOND), *scans), Path("a.pdf"))
    assert text.startswith(SECOND)
    assert warning.endswith("--ocr: 2, 3, 4")


def test_the_unseen_text_that_ocr_lays_over_a_scan_is_read():
    lines = [FIRST, FIRST, SECOND]
    assert text_of(PICTURE + "3 Tr " + body(*lines)) == "".join(lines)


def test_what_every_one_of_many_pages_repeats_in_its_margin_needs_no_gap():
    pages = [
        body("云溪律师事务所", "驳回起诉。", top=790) + body("驳回上诉。", str(page), top=80) for page in (1, 2, 3)
    ]
    assert text_of(*pages).split() == ["驳回起诉。", "驳回上诉。"] * 3


def test_columns_are_told_apart_where_a_comma_hangs_between_them():
    left, right = (
        ["甲乙丙丁戊己庚辛壬癸"] * 3 + ["子丑寅卯辰巳午未申酉，", "完。"],
        ["一二三四五六七八九十"] * 4 + ["终。"],
    )
    assert text_of(body(*left, x=170) + body(*right, x=305)) == f"{''.join(left)}\n{''.join(right)}"


def test_a_line_that_is_set_wide_does_not_run_into_the_next_column():
    left, right = ["甲乙丙丁戊己庚辛壬，"] * 3, ["一二三四五六七八九，"] * 4
    wide = at(170, 680, "公") + at(278, 680, "司")
    assert text_of(body(*left, x=170) + wide + body(*right, x=320)).endswith("司" + "".join(right))


@pytest.mark.parametrize("row", [["2"], ["2", "交通费", "450"]])
def test_a_number_where_other_pages_have_sentences_is_no_page_number(row):
    first = "".join(at(72 + 150 * place, 790, cell) for place, cell in enumerate(row))
    pages = body(*["驳回起诉。"] * 4, top=790), first + body("驳回上诉。", top=750)
    assert text_of(*pages).split()[4:] == [*row, "驳回上诉。"]


def test_a_scan_within_a_group_is_named():
    _, (warning,) = file_text(pdf(body(SECOND), "/Group Do " + at(72, 400, "用手机扫描"), group=PICTURE), Path("a.pdf"))
    assert warning.endswith("--ocr: 2")


def test_a_ruled_tables_cells_are_read_whole():
    levels = "".join(f"66 {y} m 460 {y} l S " for y in (756, 712, 672))
    uprights = "".join(f"{x} 672 m {x} 756 l S " for x in (66, 260, 460))
    page = body("原告主张误工费，每日二百元，", "共三十日。", "医疗费") + body("被告认为没有证据，不予认可。", x=266)
    page += body("860", "45", x=266, top=700)
    assert text_of(levels + uprights + page).split("\n") == [
        "原告主张误工费，每日二百元，共三十日。\t被告认为没有证据，不予认可。",
        "医疗费\t860 45",
    ]


def test_a_watermark_may_be_faint_through_its_group():
    assert (
        file_text(pdf(body(SECOND) + "/Faint gs /Group Do", group=at(90, 400, "副本", 30)), Path("a.pdf"))[0] == SECOND
    )


@pytest.mark.parametrize(
    ("drawn", "text", "counts"),
    [
        ("按犔犘犚计息，货款４２００\ue010５０元。", "按LPR计息，货款４２００.５０元。", ["4"]),
        ("丙犇犇与丁犇的借款，应当由丙某偿还。", None, []),
        ("丙\ue863向丁某借款，至今没有偿还。", None, ["1"]),
        ("丁犇以犃狆狆转账给丙某，没有偿还。", "丁犇以App转账给丙某，没有偿还。", ["3", "1"]),
    ],
)
def test_characters_that_a_font_misnames_are_put_right_or_counted_and_names_stay(drawn, text, counts, monkeypatch):
    # The test font has no map for these characters, so the glyphs are renamed as a font's own map would name them.
    page = glyphs.read_pages(pdf(body("甲" * len(drawn))), Path("a.pdf"))[0]
    named = [glyph._replace(text=character) for glyph, character in zip(page.glyphs, drawn, strict=True)]
    monkeypatch.setattr("legal_nlp.documents.pdf.text.read_pages", lambda *_: [page._replace(glyphs=named)])
    read, warnings = file_text(pdf(""), Path("a.pdf"))
    assert (read, [warning.rpartition(": ")[2] for warning in warnings]) == (text or drawn, counts)


def test_threads_read_the_same_text_and_take_turns_in_pdfium(monkeypatch):
    raw, read_page, inside, overlaps = pdf(body(FIRST, SECOND)), glyphs._page, [], []

    def watched(*arguments):
        inside.append(1)
        page = read_page(*arguments)
        overlaps.append(len(inside))
        inside.pop()
        return page

    monkeypatch.setattr(glyphs, "_page", watched)
    with ThreadPoolExecutor(8) as pool:
        texts = set(pool.map(lambda _: file_text(raw, Path("a.pdf"))[0], range(64)))
    assert (texts, set(overlaps)) == ({FIRST + SECOND}, {1})
