from functools import partial
from itertools import product

import pytest

from legal_nlp.files import PROJECT
from legal_nlp.inference import answers as inference
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.questions.answers import answer_in
from legal_nlp.papers.results import Answer
from tests.judgments import samples
from tests.judgments.samples import LOAN

THEFT, APPEAL = ("".join(text for _, text in sample) for sample in (samples.THEFT, samples.APPEAL))
# The models here are believed whatever their words, so that the tests see where a question is sent.
answers_to = partial(inference.answers_to, trusted=True)


def pointing_at(words):
    """A model that answers with those words if it is shown them."""

    def read(text, questions):
        place = range(at := text.find(words), at + len(words))
        if at < 0:
            return [Answer.closed(question, text, "unanswerable", 0.5, []) for question in questions]
        return [Answer.span(question, text, place, 0.9, [place]) for question in questions]

    return read


@pytest.mark.parametrize(
    ("text", "question", "expected", "section"),
    [
        (LOAN, "本案由哪个法院受理？", "白鹭县人民法院", "heading"),
        (LOAN, "案号", "（2023）鹭0421民初618号", "heading"),
        (LOAN, "我要引用这份判决，法院那一栏该填什么", "白鹭县人民法院", "heading"),
        (LOAN, "几月几日判的？", "二〇二三年五月十八日", "signature"),
        (LOAN, "请帮我找一下原告是谁", "韩某梅", "parties"),
        (LOAN, "起诉了哪个单位？", "陆某川、白鹭县松涛木业有限公司", "procedure"),
        (LOAN, "这是几号判决书？", "（2023）鹭0421民初618号", "heading"),
        (LOAN, "啥时候判的", "二〇二三年五月十八日", "signature"),
        (LOAN, "这案子是谁起诉的？", "韩某梅", "parties"),
        (LOAN, "被告是谁？", "陆某川、白鹭县松涛木业有限公司", "procedure"),  # where the text lists just those two
        (LOAN, "这打的是什么官司", "民间借贷纠纷", "procedure"),
        (THEFT, "被告人犯了什么罪？", "盗窃罪", "ruling"),  # he was charged with another
        (THEFT, "检察院指控的是谁？", "严某", "parties"),
        (APPEAL, "谁上诉的", "远帆（青岚）运输有限公司", "parties"),
        (APPEAL, "一审原告是谁？", "韩某", "parties"),
        (APPEAL, "二审法院是哪家？", "青岚市中级人民法院", "heading"),
    ],
    ids=lambda value: value[:12],
)
def test_a_question_about_a_field_is_answered_from_it(text, question, expected, section):
    (answer,) = answers_to(text, [question], pointing_at("本院"))
    assert answer.answer == text[answer.start : answer.end] == expected
    assert [(expected in each.text, each.section) for each in answer.evidence] == [(True, section)]


def test_the_ruling_is_given_whole():
    ruling = "".join(text for name, text in samples.APPEAL if name == "ruling").strip()
    assert answers_to(APPEAL, ["法院最后怎么判的？"], pointing_at("本院"))[0].answer == ruling


@pytest.mark.parametrize("question", ["上诉人是谁？", "第三人是谁？", "罪名是什么？"])
def test_what_the_case_lacks_is_refused(question):
    assert answers_to(LOAN, [question], pointing_at("本院"))[0].kind == "unanswerable"


@pytest.mark.parametrize(
    "question",
    [
        *("一审法院是哪家？", "一审怎么判的？", "原审案号是多少？", "原告的律师是谁？", "被告是做什么的？"),
        *("原告是哪里人？", "被告是谁吗？", "法院为什么这么判？", "何时立案？", "不服应向哪个法院上诉？"),
        *("被告和谁？", "被告有什么？", "被告有几个？", "原告是被告的什么人？", "法院判给谁？", "法院判了谁？"),
        *("登记的编号是多少？", "判决引用的案号是多少？", "原告之前起诉过，案号是多少？", "应该由哪个法院审理？"),
        *("上诉双方是谁？", "我被谁告了？", "对谁提起诉讼？", "向谁上诉？", "原告和被告谁输了？", "双方谁对？"),
        *("原告的请求", "按哪条判的？", "第三人在哪家单位？", "被告是哪个单位的？", "被告的家人是谁？", "文书类型"),
        *("原告是被告什么人？", "这起纠纷是啥？", "判决日期和法院", "谁告谁？", "能否构成犯罪？", "上次怎么判的？"),
        *("指控的罪名是什么？", "法院的承办人是谁？", "为何法院这样判？", "谁可以上诉？", "什么时候签署的？"),
    ],
)
def test_any_other_question_goes_to_the_model(question):
    assert answers_to(APPEAL, [question], pointing_at("受潮"))[0].answer == "受潮"


def test_what_someone_did_is_not_answered_with_their_name():
    verbs = ["说", "要", "给", "打", "找", "提供", "告诉", "写", "还", "帮", "查", "确认", "用"]
    for who, verb in product(["原告", "被告", "上诉人", "第三人", "检察院"], verbs):
        asked = [f"{who}{verb}了{what}？" for what in ("什么", "谁", "多少", "哪些")] + [f"谁{verb}了{who}？"]
        assert [each.answer for each in answers_to(APPEAL, asked, pointing_at("受潮"))] == ["受潮"] * 5


@pytest.mark.parametrize("question", ["判了几年？", "判了多少年？", "法院判了几个月", "被告人判了多少天？"])
def test_a_term_is_not_answered_with_the_date(question):
    assert answers_to(THEFT, [question], pointing_at("本院"))[0].answer == "有期徒刑一年零二个月"


def test_a_text_with_no_structure_is_left_to_the_model():
    assert answers_to("被告乔某欠款未还。", ["被告是谁？"], pointing_at("乔某"))[0].answer == "乔某"


@pytest.mark.parametrize(
    ("text", "question", "pointed", "expected"),
    [
        (LOAN, "法院判决偿还多少本金？", "200000元", ""),  # the claim's
        (LOAN, "法院判决偿还多少本金？", "158000元", "158000元"),
        (LOAN, "原告请求判令偿还多少本金？", "200000元", "200000元"),
        (LOAN, "原告要求偿还多少本金？", "158000元", ""),  # which is what was awarded
        (LOAN, "原告要求的本金最终支持了多少？", "158000元", "158000元"),
        (LOAN, "判决韩某梅负担多少受理费？", "530元", "530元"),
        (LOAN, "原告希望法院判多少钱？", "200000元", "200000元"),
        (LOAN, "原告要求法院认定的本金是多少？", "200000元", "200000元"),
        (LOAN, "本判决中借条写了多少？", "200000元", "200000元"),
        (LOAN, "以前判过多少？", "200000元", "200000元"),
        (APPEAL, "判赔多少钱？", "70000元", ""),  # the ruling repeats it, to quash it
        (APPEAL, "一审判赔多少钱？", "70000元", "70000元"),
        (APPEAL, "法院支持的货损是多少？", "6000元", ""),
    ],
    ids=lambda value: value[:12],
)
def test_what_was_awarded_is_read_in_the_courts_own_words(text, question, pointed, expected):
    (answer,) = answers_to(text, [question], pointing_at(pointed))
    assert answer.answer == expected == text[answer.start or 0 : answer.end or 0]
    assert all(each.text == text[each.start : each.end] for each in answer.evidence)


def test_answers_keep_the_order_of_their_questions():
    questions = ["借了多少？", "案号", "判决还多少？", *(f"第{number}笔呢？" for number in range(20)), "案号"]
    assert [answer.question for answer in answers_to(LOAN, questions, pointing_at("158000元"))] == questions


def agreeing(text, questions):
    return [Answer.closed(question, text, "yes", 0.9, [range(4)]) for question in questions]


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("韩某是否到庭？", "yes"),
        ("韩x1是否到庭？", "yes"),  # masked in another way
        ("冯某是否到庭？", "unanswerable"),
        ("韩某梅与褚8是否相识？", "unanswerable"),
        ("是否向某公司借款？", "yes"),
        ("利率是否最高2%？", "yes"),  # 高 is no surname here
        ("被告是否构成诈骗罪？", "unanswerable"),
        ("被告是否构成犯罪？", "yes"),
    ],
)
def test_a_question_about_someone_or_a_charge_of_another_case_is_refused(question, kind):
    assert answers_to((PROJECT / "examples/loan.txt").read_text("utf-8"), [question], agreeing)[0].kind == kind


def test_nothing_is_concluded_from_an_excerpt_with_no_masks_or_ruling():
    answers = answers_to("冯大川窃得自行车一辆。", ["冯某是否行窃？", "是否构成盗窃罪？"], agreeing)
    assert [answer.kind for answer in answers] == ["yes", "yes"]
    assert answers_to(THEFT, ["被告人是否构成盗窃罪？"], agreeing)[0].kind == "yes"


TWO = samples.criminal(
    "一、严某犯盗窃罪，判处拘役三个月，缓刑六个月；二、孟某犯盗窃罪，判处有期徒刑一年，并处罚金900元。",
    "被告人严某，男。\n被告人孟某，男。\n",
)
DISMISSED = samples.civil("驳回韩某的诉讼请求。")
AFFIRMED = samples.appeal("陆某偿还韩某900元。", "驳回上诉，维持原判。")


@pytest.mark.parametrize(
    ("text", "question", "expected", "warned"),
    [
        (THEFT, "量刑结果是什么？", "有期徒刑一年零二个月，缓刑二年，并处罚金人民币三千元", False),
        (THEFT, "是否适用缓刑？", "yes", False),
        (THEFT, "缓刑考验期多长？", "缓刑二年", False),
        (THEFT, "罚了多少钱？", "人民币三千元", False),
        (TWO, "判了多久？", "拘役三个月；有期徒刑一年", False),
        (TWO, "孟某判了多久？", "有期徒刑一年", False),
        (TWO, "孟某判缓刑了吗？", "no", False),
        (TWO, "严某的罚金是多少？", "", False),
        (TWO, "被告人是否被判处罚金？", "yes", True),  # only one was
        (LOAN, "判了几年？", "", False),
        (LOAN, "原告胜诉了吗？", "yes", True),  # in part
        (LOAN, "原告的请求是否全部得到支持？", "no", True),
        (DISMISSED, "原告胜诉了吗？", "no", False),
        (DISMISSED, "原告的请求被驳回了吗？", "yes", False),
        (DISMISSED, "谁赢了？", "陆某；乔某", False),
        (AFFIRMED, "上诉成功了吗？", "no", False),
        (AFFIRMED, "原告胜诉了吗？", "yes", False),
        (AFFIRMED, "二审是否改判？", "no", False),
        (APPEAL, "审判长是谁？", "陆某", False),
        (APPEAL, "合议庭成员有哪些？", "陆某；乔某；严某", False),
        (LOAN, "人民陪审员是谁？", "", False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_was_decided_is_answered_with_no_model(text, question, expected, warned):
    (answer,) = answers_to(text, [question], None)
    assert (answer.in_full, bool(answer.warnings)) == (expected, warned)
    assert all(text[span.start : span.end] == span.text for span in answer.spans)
    assert {piece.section for piece in answer.evidence} <= {"ruling", "signature", "lower_court"}
    assert bool(answer.evidence) == bool(expected)


@pytest.mark.parametrize(
    "question",
    [
        *("公诉机关建议判几年？", "以前判过几年？", "被告人是否被判过缓刑？", "可以判缓刑吗？", "为什么判缓刑？"),
        *(
            "罚金交了吗？",
            "罚金什么时候交？",
            "法官说了什么？",
            "书记员是谁？",
            "被告是否支持原告的请求？",
            "陆某判了几年？",
        ),
    ],
)
def test_a_question_that_only_resembles_those_is_left_to_the_model(question):
    judgment = ParsedJudgment(THEFT)
    assert answer_in(judgment, judgment.fields(), question) is None
