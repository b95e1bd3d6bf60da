import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data.demo import sfzy as demo
from legal_nlp.data.sfzy import Judgment
from legal_nlp.inference.summary import summary_of
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.papers.summarizer.best.condensing import condensed
from legal_nlp.papers.summarizer.best.module import ClausePicker
from tests.judgments.samples import APPEAL, LOAN, text_of


def reworded(sides, said, cause="继承纠纷"):
    """The clauses after the list of the parties."""
    listed = "".join(f"{side}，住白鹭县。\n" for side in sides)
    text = (
        f"白鹭县人民法院\n民事判决书\n{listed}{'与'.join(sides).replace('：', '')}{cause}一案，现已审理终结。\n{said}"
    )
    return [clause.text for clause in condensed(ParsedJudgment(text)) if clause.span.stop > len(text) - len(said)]


@pytest.mark.parametrize(
    ("sides", "said", "expected"),
    [
        (["原告：韩某梅", "被告：陆某川"], "陆某川给付原告韩某梅9元。", "被告给付原告9元。"),
        (["原告：孟某", "被告：孟某某"], "孟某某给付原告孟某9元。", "被告给付原告9元。"),  # one name begins the other
        (["原告：孟某", "被告：乔某", "被告：严某"], "被告乔某给付原告孟某9元。", "被告乔某给付原告9元。"),
        (["原告：韩梅", "被告：陆某某"], "韩梅芳和证人陆某某、陆某某甲在场。", None),  # strangers
        (["原告：韩某", "被告：远帆公司"], "远帆公司青岚分公司收款。", None),
        (["原告（反诉被告）：韩某梅", "被告（反诉原告）：陆某川"], "反诉被告韩某梅给付陆某川9元。", None),
        (["原告：孟某某", "被告：孟某某"], "孟某某在场。", None),  # two parties have one mask
    ],
)
def test_a_role_replaces_only_the_whole_name_of_its_only_holder(sides, said, expected):
    assert reworded(sides, said) == [expected or said]


def test_the_cause_stays_as_written():
    text = "原告：孟某，男。被告：乔某，男。原告孟某与被告乔某融资租赁合同纠纷一案，本院已审理终结。"
    assert "原被告系融资租赁合同纠纷。" in [clause.text for clause in condensed(ParsedJudgment(text))]


@given(st.integers(1000, 10**9), st.sampled_from([",", "，"]), st.sampled_from(["", "不", "未"]), st.integers(0, 1100))
def test_numbers_names_brackets_and_negations_survive_rewording(amount, comma, negation, padding):
    figure, company = f"{amount:,}.5元".replace(",", comma), "远帆（青岚）运输有限公司"
    sides = ["原告：韩某梅", f"被告：{company}", "被告：远帆（白鹭）运输有限公司"]
    kept = [f"{company}{negation}应付", figure, f"（已付{figure}，从中扣除）"]
    clauses = reworded(sides, "".join(kept[:2]) + kept[2] + "款" * padding + figure + "。")
    assert all(words in clauses[0] for words in kept)
    assert re.findall(r"\d[\d,，.]*元?", " ".join(clauses)) == [figure] * 3


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("被告辩称，货物有瑕疵，不同意付款。", ["被告辩称，货物有瑕疵，", "不同意付款。"]),
        ("判决如下：\n\u3000\u3000驳回起诉。", ["判决：驳回起诉。"]),
        ("原告主张的利息，本院不予支持。", ["原告主张的利息，本院不予支持。"]),
    ],
)
def test_no_clause_is_a_stub(said, expected):
    assert reworded(["原告：韩某", "被告：陆某"], said) == expected


def test_this_court_s_whole_ruling_is_given_even_if_the_picker_thinks_nothing_of_it():
    model = ClausePicker()
    (example,) = model.prepare([Judgment("", text_of(APPEAL), "")])
    said = model.decoder.choose(example, np.zeros(len(example))).text
    assert said.endswith("二、远帆公司赔偿韩某4.5万元（已付的5，000元从中扣除）；三、驳回韩某的其他诉讼请求。")
    assert "一、撤销" in said


def test_in_parts_it_predicts_what_summarize_shows():
    model = ClausePicker(in_parts=True)
    assert model.predict([Judgment("a", LOAN, "")]) == {"a": summary_of(LOAN, model.summary(LOAN)).summary}


def test_training_further_on_one_judgment_keeps_what_the_regressions_knew():
    first, further = ClausePicker(), ClausePicker()
    known = first.featurizer.with_targets(demo.judgments("train", 8))
    learnt = first.fit_regression(known)
    first.network.ngram_weights.copy_(first.network.ngram_weights.new_tensor(learnt))
    further._training_examples = further.featurizer.with_targets(
        [Judgment("", "会议在上午召开。预算用于修路。", "预算用于修路。")]
    )
    further.load_starting_weights(first.state_dict())
    now, (new,) = further.network.ngram_weights.numpy(), further._training_examples
    assert np.corrcoef((known[0].ngrams @ now)[:, 0], (known[0].ngrams @ learnt)[:, 0])[0, 1] > 0.99
    assert np.abs(new.targets - new.ngrams @ now).sum() < np.abs(new.targets - new.ngrams @ learnt).sum()
