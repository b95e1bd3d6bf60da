import json
import random

import pytest

from legal_nlp.data import cail2020, cjrc
from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.errors import UserError
from legal_nlp.papers.cjrc.corpus import CjrcFiles, as_judgment


def judgment(number, name=None):
    name, text = name or str(number), "".join(random.Random(number).choices("甲乙丙丁戊己庚辛", k=60))
    return Judgment(name, text, tuple(Question(f"{name}_{i}", "谁？", (Answer("NO"),)) for i in range(3)))


@pytest.fixture
def root(tmp_path):
    cjrc.write(tmp_path / "train.json", [judgment(number) for number in range(20)])
    cjrc.write(tmp_path / "test.json", [judgment(99), judgment(0, name="copy")])
    return str(tmp_path)


def test_the_splits_share_no_text_and_only_training_loses_questions(root):
    corpus = CjrcFiles(root, "train.json", "test.json", questions_per_judgment=2)
    train, validation, test = map(corpus.split, ["train", "validation", "test"])
    assert (len(train), len(validation), len(test)) == (15, 4, 2)
    assert len({j.text for j in train + validation + test}) == 21
    assert [{len(j.questions) for j in split} for split in (train, validation, test)] == [{2}, {3}, {3}]


def test_training_on_the_test_file_is_refused(root):
    with pytest.raises(UserError, match="different files"):
        CjrcFiles(root, "train.json", "train.json").split("train")


def test_a_share_that_leaves_no_validation_is_refused(root):
    with pytest.raises(UserError, match="leaves a split empty"):
        CjrcFiles(root, "train.json", "test.json", validation_share=0.01).split("validation")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("乙某", Answer("乙某", 9)),
        ("yes", Answer("YES")),
        ("no", Answer("NO")),
        ("unknown", Answer("")),
        ("丙", Answer("丙")),
    ],
)
def test_a_cail2020_answer_is_placed_in_its_support(answer, expected):
    clauses = ["乙某到场，", "借款人是乙某，", "乙某离开"]
    question = cail2020.Question(1, [(clauses[0], clauses)], "谁借款？", answer, [(clauses[0], 1)])
    assert as_judgment(question).questions[0].answers == (expected,)


def test_further_questions_join_the_training_split_unless_they_repeat_a_held_out_text(root, tmp_path):
    cjrc.write(tmp_path / "more.json", [judgment(50), judgment(99)])
    texts = ["价款1860元，定金860元。\n未付。", judgment(99).text]
    rows = [
        {"id": n, "text": f"'法律文本材料'：{t}\n'问题'：定金多少？\n", "answer": "860元"} for n, t in enumerate(texts)
    ]
    (tmp_path / "laiw.jsonl").write_text("\n\n".join(map(json.dumps, rows)), "utf-8-sig", newline="\r\n")
    plain, corpus = (
        CjrcFiles(root, "train.json", "test.json", **more)
        for more in ({}, {"more": ["more.json"], "laiw": "laiw.jsonl"})
    )
    recast = Judgment("laiw-0", texts[0], (Question("laiw-0", "定金多少？", (Answer("860元", 10),)),))
    assert corpus.split("train") == [*plain.split("train"), judgment(50), recast]
    assert corpus.split("validation") == plain.split("validation")
