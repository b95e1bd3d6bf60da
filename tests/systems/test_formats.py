import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.errors import UserError
from legal_nlp.systems.formats import Query, fill, format_of
from legal_nlp.systems.replies import locate
from legal_nlp.training.parsing import recipe_of
from tests.support import SMALL, multi_hop


@pytest.mark.parametrize("paper", ["cjrc", "transformer_g", "bert_att", "summarizer"])
def test_the_reply_that_is_taught_is_read_back_as_the_reference(paper):
    records, text_format = (
        recipe_of([f"experiment={paper}", *SMALL, "data.train=30"]).data.build().split("train"),
        format_of(paper),
    )
    replies = {query.id: query.target for record in records for query in text_format.queries(record) if query.target}
    scores = text_format.task.score(records, text_format.decode(records, replies)).figures()
    scores.pop("unsupported", None)
    assert scores == pytest.approx(dict.fromkeys(scores, 100), abs=0.5)


@pytest.mark.parametrize(
    ("reply", "question", "kind", "text"),
    [
        ("是。", "是否退赃？", "yes", "是。"),
        ("**答案：** 否", "是否退赃？", "no", "否"),
        ("是的，甲某已退赃。", "是否退赃？", "yes", "是的，甲某已退赃。"),
        ("没有", "有没有退赃？", "no", "没有"),
        ("无法回答，文书未提及。", "甲某几岁？", "unanswerable", "无法回答，文书未提及。"),
        ("答：“860元”。", "价值多少？", "span", "860元"),
        ("“甲”和“乙”", "商标是什么？", "span", "“甲”和“乙”"),
        ("不同意", "被告是否同意？", "span", "不同意"),
        ("1", "借了几次？", "span", "1"),
    ],
)
def test_a_reply_is_read_without_its_wrapping(reply, question, kind, text):
    assert format_of("cjrc").read(reply, question)[:2] == (text, kind)


@pytest.mark.parametrize(
    "reply", ["乙某\n依据：1,2", "[2]乙某 依据:[1]、[2]、[9]", "乙某\n**依据**：第1-2句", "乙某依据：0，1，2"]
)
def test_support_is_read_by_number_and_a_clause_that_does_not_exist_is_dropped(reply):
    record = multi_hop(["甲某借款，", "乙某担保，", "均未还。"], "谁担保？")
    prediction = format_of("transformer_g").decode([record], {"q": reply})["q"]
    assert (prediction.answer, prediction.support) == ("乙某", [("题", 0), ("题", 1)])


def test_braces_in_a_prompt_or_a_document_stay_text():
    assert fill('{text}|{question}|{"a": 1}', Query("", "{question}\\1", "问")) == '{question}\\1|问|{"a": 1}'
    with pytest.raises(UserError, match=r"must have \{text\} and \{question\}"):
        format_of("cjrc").check_prompt("{context} {question}")


TEXT = "被告王小明于2031年3月5日借款1860元，由ＡＢＣ公司担保，年利\n率24%。"


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ("1860元。", "1860元"),
        ("abc 公司", "ＡＢＣ公司"),
        ("年利率24%", "年利\n率24%"),
        ("2031-03-05", "2031年3月5日"),
        ("860元", None),
        ("王小", None),
        ("2000元", None),
        ("。", "。"),
        (" ", None),
    ],
)
def test_a_quotation_is_found_whole_or_not_at_all(quotation, found):
    span = locate(quotation, TEXT, "")
    assert (span and TEXT[span.start : span.stop]) == found


@given(st.text("甲乙，Ａa 1\n㈠", max_size=12), st.text("甲乙,Aa 1(一)", max_size=4))
def test_whatever_is_found_has_the_quotations_chinese_characters(text, quotation):
    if span := locate(quotation, text, ""):
        assert span.stop <= len(text)
        assert [c for c in text[span.start : span.stop] if c in "甲乙"] == [c for c in quotation if c in "甲乙"]
