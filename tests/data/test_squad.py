import pytest

from legal_nlp.data import cail2020, cjrc, dureader
from legal_nlp.data.checking import check
from legal_nlp.errors import UserError
from legal_nlp.papers.own_data import OwnData
from tests.documents.files import parquet
from tests.support import JUDGMENT, cjrc_file, question, save, save_lines

LATER = JUDGMENT.rindex("甲某")


def row(name, texts, starts, context=JUDGMENT):
    return {
        "id": name,
        "title": "题",
        "context": context,
        "question": "问？",
        "answers": {"text": texts, "answer_start": starts},
    }


ROWS = [row("a", ["甲某", "被告人甲某"], [LATER, 10]), row("b", [], []), row("c", ["YES"], [-1], "乙某自首。")]
WRITERS = {
    "a.jsonl": lambda path: save_lines(path, ROWS),
    "gbk.json": lambda path: save_lines(path, ROWS, "gbk"),
    "utf16.jsonl": lambda path: save_lines(path, ROWS, "utf-16"),
    "list.json": lambda path: save(path, ROWS),
    "floats.jsonl": lambda path: save_lines(path, [row("a", ["甲某", "被告人甲某"], [float(LATER), "10"]), *ROWS[1:]]),
    "a.parquet": lambda path: path.write_bytes(parquet({key: [each[key] for each in ROWS] for key in ROWS[0]})),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_reading_task_takes_the_layout(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    assert [[(q.id, [(a.text, a.start) for a in q.answers]) for q in j.questions] for j in cjrc.read_gold(path)] == [
        [("a", [("甲某", LATER), ("被告人甲某", 10)]), ("b", [("", None)])],
        [("c", [("YES", None)])],
    ]
    first, *others = cail2020.read_gold(path)
    assert (first.answer_start(True), first.supports[-1], [q.answer for q in others]) == (
        LATER,
        True,
        ["unknown", "yes"],
    )
    assert dureader.read_gold(path)[0].answers == ["甲某", "被告人甲某"]
    assert check(cjrc.TASK, path).counts.items() >= {"documents": 2, "questions": 3, "unanswerable": 1}.items()


@pytest.mark.parametrize("paper", ["cjrc", "transformer_g", "bert_att"])
def test_it_is_a_file_of_ones_own(paper, tmp_path):
    path = save_lines(
        tmp_path / "a.jsonl",
        [row(n, [text[:2]], [0], text) for n, text in enumerate(["甲某借款。", "乙某窃得手机。", "丙某离婚了。"])],
    )
    assert [len(OwnData(paper, str(path)).split(split)) for split in ("train", "validation", "test")] == [1, 1, 1]


def test_a_file_with_no_answer_is_unlabelled_and_bad_rows_are_named(tmp_path):
    path = save_lines(tmp_path / "a.jsonl", [row("a", [], []), row("b", [], [])])
    assert cjrc.count(cjrc.read(path))["unlabelled"] == 2
    save_lines(path, [*ROWS, row("d", ["甲"], [1, 2]), row("e", ["甲"], [1.5]), ROWS[0]])
    with pytest.raises(UserError, match=r"(?s)line 4: `answers` has 1 texts.*line 5: .*got `float`.*'a' occurs 2"):
        cjrc.read(path)


@pytest.mark.parametrize("start", [float(LATER), str(LATER), f"{LATER}.0"])
def test_an_official_files_whole_numbers_may_be_floats_or_text(start, tmp_path):
    asked = question(7.0) | {"answers": [{"text": "甲某", "answer_start": start}]}
    ((read,),) = (judgment.questions for judgment in cjrc.read(save(tmp_path / "a.json", cjrc_file(asked))))
    assert (read.id, read.answers) == ("7", (cjrc.Answer("甲某", LATER),))


def test_a_bad_first_row_does_not_hide_the_layout_and_an_offset_may_be_null(tmp_path):
    path = save_lines(tmp_path / "a.jsonl", [row("d", ["甲"], [0], None), row("e", ["860元"], [None])])
    checked = check(cjrc.TASK, path)
    assert (checked.counts["questions"], checked.counts["unplaced_answers"]) == (1, 0)
    assert ["line 1" in problem and "context" in problem for problem in checked.problems] == [True]
