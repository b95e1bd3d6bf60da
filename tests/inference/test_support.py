"""`ask` gives a model's answer only where the judgment bears it out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.inference.answers import answers_to
from legal_nlp.inference.excerpts import Excerpt, readable_spans
from legal_nlp.inference.model import load
from legal_nlp.inference.operations import Ask
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.papers.cjrc.best.distillation import FastReader
from legal_nlp.papers.results import Answer

THEFT = """云溪县人民法院
刑事判决书
（2031）云0101刑初7号
公诉机关云溪县人民检察院。
被告人甲某，男。2025年因犯诈骗罪被判处拘役三个月，并处罚金二千元。2031年3月6日被刑事拘留。
云溪县人民检察院指控被告人甲某犯盗窃罪，向本院提起公诉。本院公开开庭审理了本案。现已审理终结。
公诉机关指控，被告人甲某窃得自行车一辆，建议适用缓刑。
辩护人辩称，被告人甲某有立功表现。
经审理查明，2031年3月5日，被告人甲某窃得自行车一辆，价值860元。甲某已退赃，但未取得被害人谅解。
本院认为，被告人甲某的行为已构成盗窃罪。辩护人提出甲某主动投案，系自首的意见，不予采纳。辩护人提出甲某系初犯的意见，予以采纳。
依照《中华人民共和国刑法》第二百六十四条之规定，判决如下：
被告人甲某犯盗窃罪，判处有期徒刑六个月。
如不服本判决，可在接到判决书的第二日起十日内提出上诉。
审判长 乙某
人民陪审员 丙某
二〇三一年六月一日
书记员 丁某
附相关法律条文：
《中华人民共和国刑法》第六十五条 被判处有期徒刑以上刑罚的犯罪分子，五年以内再犯的，是累犯，应当从重处罚，并处罚金。
"""
DIVORCE = """云溪县人民法院
民事判决书
（2031）云0101民初8号
原告：戊某，女。
被告：己某，男。
原告戊某与被告己某离婚纠纷一案，本院受理后公开开庭进行了审理。本案现已审理终结。
原告诉称，被告经常赌博。请求判令准予离婚。
经审理查明，双方因性格不合已分居一年，无共同债务。
本院认为，夫妻感情尚未破裂。依照《中华人民共和国民法典》第一千零七十九条之规定，判决如下：
不准原告戊某与被告己某离婚。
"""


def saying(kind, confidence=0.9):
    """A model that gives every question the same answer, and the text's first characters as its evidence."""
    return lambda text, questions: [Answer.closed(q, text, kind, confidence, [range(4)]) for q in questions]


def pointing_at(*quotations):
    def read(text, questions):
        spans = [range(text.index(words), text.index(words) + len(words)) for words in quotations if words in text]
        if not spans:
            return saying("unanswerable")(text, questions)
        return [Answer.of_spans(question, text, spans, 0.5, spans) for question in questions]

    return read


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize(
    ("text", "question", "kind", "evidence"),
    [
        (THEFT, "被告人是否退赃？", "yes", "甲某已退赃"),
        (THEFT, "被告人是否被判处有期徒刑？", "yes", "判处有期徒刑六个月"),
        (THEFT, "被告人是否被刑事拘留？", "yes", "2031年3月6日被刑事拘留"),
        (THEFT, "被告人是初犯吗？", "yes", "辩护人提出甲某系初犯的意见"),  # which the court adopts
        (THEFT, "被告人是否曾被判处拘役？", "yes", "2025年因犯诈骗罪被判处拘役三个月"),
        (THEFT, "公诉机关是否建议缓刑？", "yes", "建议适用缓刑"),
        (THEFT, "是否取得被害人谅解？", "no", "但未取得被害人谅解"),
        (THEFT, "是否未取得谅解？", "yes", "但未取得被害人谅解"),
        (THEFT, "是否取得被害人谅解？", "yes", None),  # it is denied
        (THEFT, "被告人是否退赃？", "no", None),  # it is affirmed
        (THEFT, "被告人此前是否犯过诈骗罪？", "yes", "2025年因犯诈骗罪被判处拘役三个月"),
        (THEFT, "被告人之前是否犯过盗窃罪？", "yes", None),  # only in this case
        (THEFT, "被告人是否自首？", "yes", None),  # counsel's argument
        (DIVORCE, "双方是否分居？", "yes", "双方因性格不合已分居一年"),
        (DIVORCE, "是否有共同债务？", "yes", None),
        (DIVORCE, "法院是否准予离婚？", "no", "不准原告戊某与被告己某离婚"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_a_yes_or_a_no_comes_with_the_clause_that_bears_it_out(text, question, kind, evidence, trusted):
    (answer,) = answers_to(text, [question], saying(kind), trusted=trusted)
    assert (answer.kind, [piece.text for piece in answer.evidence]) == (
        (kind, [evidence]) if evidence else ("unanswerable", [])
    )
    assert all(text[piece.start : piece.end] == piece.text for piece in answer.evidence)


@pytest.mark.parametrize(
    ("text", "question", "hidden"),
    [
        (THEFT, "被告人是否是累犯？", "累犯"),  # the appendix
        (THEFT, "被告人是否被判处罚金？", "罚金"),  # an earlier conviction
        (THEFT, "罚金是多少？", "罚金"),
        (THEFT, "是否适用缓刑？", "缓刑"),  # the prosecutor's request
        (THEFT, "被告人是否立功？", "立功"),  # the defence
        (DIVORCE, "被告是否赌博？", "赌博"),  # an allegation
        (DIVORCE, "法院是否准予离婚？", "准予"),
    ],
    ids=lambda value: value[:10],
)
def test_a_model_is_not_shown_what_is_not_the_courts_word(text, question, hidden):
    judgment = ParsedJudgment(text)
    assert hidden in text
    assert hidden not in Excerpt(text, readable_spans(judgment, judgment.fields(), question)).text
    assert answers_to(text, [question], saying("yes"))[0].kind in ("no", "unanswerable")


@pytest.mark.parametrize(("trusted", "confidence", "kind"), [(True, 0.95, "yes"), (True, 0.3, ""), (False, 0.95, "")])
def test_an_answer_in_other_words_needs_a_sure_model_that_was_calibrated_on_lists(trusted, confidence, kind):
    assert answers_to(THEFT, ["甲某是否偷东西？"], saying("yes", confidence), trusted=trusted)[0].answer == kind


@pytest.mark.parametrize(("stricter", "answer"), [(False, "yes"), (True, "")])
def test_the_fast_reader_must_be_surer_of_a_yes_in_other_words(small_run, stricter, answer):
    model = load(small_run.model)
    model.predictor.answer, model.predictor.is_calibrated_on_lists = saying("yes", 0.75), True
    if stricter:
        model.predictor.paraphrase_confidence = FastReader.paraphrase_confidence
    assert model.ask(THEFT, "甲某是否偷东西？").answer == answer


def test_a_figure_needs_the_questions_words_around_it():
    answers = answers_to(THEFT, ["自行车价值多少？", "违约金是多少？"], pointing_at("860元"))
    assert [answer.answer for answer in answers] == ["860元", ""]


@pytest.mark.parametrize("line_break", ["\n", " "])
def test_an_answer_does_not_run_on_into_the_next_line_of_the_signature(line_break):
    run_on = "乙某\n人民陪审员 丙某\n二〇三一年六月一日\n书记员 丁某".replace("\n", line_break)
    (answer,) = answers_to(THEFT.replace("\n", line_break), ["谁主持了庭审？"], pointing_at(run_on))
    assert answer.answer == "乙某"


def test_a_wrapped_line_does_not_cut_an_answer():
    text = "经审理查明，被告人甲某在云溪镇窃得自行车一辆，后将该车停放在云溪\n镇车站，价值860元。"
    assert answers_to(text, ["车停放在哪里？"], pointing_at("云溪\n镇车站"))[0].answer == "云溪\n镇车站"


def test_every_span_is_in_each_form_of_a_result():
    question = "何时盗窃及价值多少？"
    (answer,) = result = answers_to(THEFT, [question], pointing_at("2031年3月5日", "860元"))
    ask = Ask(None, (question,))
    (record,) = ask.records(result)
    assert [THEFT[span["start"] : span["end"]] for span in record["spans"]] == ["2031年3月5日", "860元"]
    assert THEFT[answer.start : answer.end] == answer.answer == "2031年3月5日"
    assert ask.rows(result)[0][question] == "2031年3月5日；860元"
    assert [THEFT[m.start : m.end] for m in ask.marks(result) if m.kind == "answer"] == ["2031年3月5日", "860元"]
    assert "".join(map(str, ask.lines(result))).count("【") == 2


@given(st.lists(st.integers(0, 26), unique=True, min_size=2).map(sorted), st.data())
def test_an_excerpt_locates_any_of_its_spans_in_the_document(cuts, data):
    document = "abcdefghijklmnopqrstuvwxyz"
    excerpt = Excerpt(document, [range(*pair) for pair in zip(cuts[::2], cuts[1::2], strict=False)])
    start = data.draw(st.integers(0, len(excerpt.text) - 1))
    end = data.draw(st.integers(start + 1, len(excerpt.text)))
    assert [document[span.start : span.stop] for span in excerpt.locate(start, end)] == excerpt.text[start:end].split()
