import pytest

from legal_nlp.data import cail2020, cjrc
from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.data.demo import cail2020 as demo
from legal_nlp.errors import UserError
from legal_nlp.papers.transformer_g.corpus import Cail2020File
from legal_nlp.papers.transformer_g.datamodule import Cail2020DataModule
from legal_nlp.papers.transformer_g.upstream.pretraining import Cail2019Files, as_questions, guess_support
from legal_nlp.papers.transformer_g.windows import KINDS
from legal_nlp.text.overlap import repeats
from tests.support import TRANSFORMER_G, built, corpus_of, multi_hop

SPLITS = ("train", "validation", "test")
SENTENCES = ["甲借款一万元，", "乙提供担保，", "丙当场见证，", "丁事后知情，", "甲至今未还。"]


def taught(record, max_length=128, **options):
    _, model, _ = built(*TRANSFORMER_G, f"model.max_length={max_length}", "model.max_question_length=4")
    datamodule = Cail2020DataModule(corpus_of([record]), model, 0, **options)
    return datamodule.training_examples(), datamodule.counts


def test_a_context_stays_in_one_split_whatever_the_files_order(tmp_path):
    questions = [
        multi_hop(q.sentences, "问", "yes", [0], f"{q.id}{n}") for q in demo.questions("test", 50) for n in "ab"
    ]
    splits = []
    for order in (questions, questions[::-1]):
        cail2020.write(tmp_path / "all.json", order)
        corpus = Cail2020File(str(tmp_path), "all.json", drop_overlap=False)
        splits.append([{question.text for question in corpus.split(name)} for name in SPLITS])
    assert splits[0] == splits[1]
    assert ([len(split) for split in splits[0]], len(set().union(*splits[0]))) == ([40, 5, 5], 50)
    with pytest.raises(UserError, match="leave a split empty"):
        Cail2020File(str(tmp_path), "all.json", test_share=0.9).split("train")


def test_the_warm_start_drops_a_judgment_that_is_held_out_under_other_punctuation(tmp_path):
    held, other = demo.questions("test", 2)
    judgments = [
        Judgment(t, t, (Question(t, "问", (Answer("YES"),)),)) for t in (held.text.replace("，", ","), other.text)
    ]
    cjrc.write(tmp_path / "2019.json", judgments)
    kept = Cail2019Files(target=corpus_of([held]), root=str(tmp_path), train=["2019.json"]).split("train")
    assert [(q.text, q.answer, q.supporting_facts) for q in kept] == [(other.text, "yes", None)]


@pytest.mark.real_data
def test_the_real_split_and_its_warm_start(real_file):
    root = str(real_file("cail2020/train.json").parents[1])
    corpus = Cail2020File(root, "cail2020/train.json", drop_overlap=False)
    assert [len({q.text for q in corpus.split(name)}) for name in SPLITS] == [3989, 499, 499]
    warm = Cail2019Files(target=corpus, root=root, train=[str(real_file("cjrc/dev_ground_truth.json"))])
    assert not any(repeats({q.text for q in warm.split("train")}, [q.text for q in corpus.split("test")]))


def test_rule_made_support_joins_the_answers_clause_and_the_questions():
    assert guess_support("谁为借款一万元负责？", SENTENCES, range(7, 8)) == [0, 1]
    assert guess_support("甲是否至今未还？", SENTENCES, None) == [4]
    judgment = Judgment(
        "1", "".join(SENTENCES), tuple(Question(t, "问", (Answer(t, s),)) for t, s in [("甲", 25), ("", None)])
    )
    assert [q.supports for q in as_questions([judgment], True)] == [[False] * 4 + [True], [False] * 5]


@pytest.mark.parametrize(("placement", "start"), [("first", 0), ("support", 25)])
def test_where_the_answer_is_placed(placement, start):
    (example,), _ = taught(multi_hop(SENTENCES, "谁未还", "甲", [4, 1, 4]), placement=placement)
    assert example.window.characters(*example.target[1:3]) == (start, start + 1)
    assert example.target.support.tolist() == [False, True, False, False, True]


@pytest.mark.parametrize("answer", ["未还", "no"])
def test_a_window_without_the_evidence_is_taught_unknown(answer):
    record = multi_hop(SENTENCES, "如何", answer, [4])
    examples, _ = taught(record, max_length=20)
    assert [e.graph.sentences.tolist() for e in examples] == [[0, 1], [1, 2], [2, 3], [3, 4]]
    assert [KINDS[e.target.kind] for e in examples] == ["unknown"] * 3 + [record.kind]
    (best,), _ = taught(record, max_length=20, one_window=True)
    assert best.window.token_span == examples[-1].window.token_span


def test_an_answer_that_its_context_lacks_is_counted_and_left_out():
    examples, counts = taught(multi_hop(SENTENCES, "谁", "戊", [0]))
    assert (examples, counts["unplaced_answers"]) == ([], 1)
