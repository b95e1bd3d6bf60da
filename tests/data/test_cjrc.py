import pytest

from legal_nlp.data import cjrc
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.errors import UserError
from tests.support import JUDGMENT, cjrc_file, load, question, save


def read(tmp_path, *questions):
    return cjrc.read(save(tmp_path / "file.json", cjrc_file(*questions)))


def test_the_training_form_has_one_reference_and_no_answers_is_the_empty_one(tmp_path):
    judgments = read(tmp_path, question(1, "860元"), question(2, is_impossible="true"), question(3, "yes"))
    assert [q.kind for q in judgments[0].questions] == ["span", "unanswerable", "yes"]
    assert cjrc.score(judgments, {"1": "860元", "2": "", "3": "YES"}).figure("f1") == 100


@pytest.mark.parametrize("raw", [{"id": 1, "question": "谁？"}, question(1), question(1, is_impossible="")])
def test_an_unlabelled_file_reads_but_is_no_gold(tmp_path, raw):
    assert cjrc.count(read(tmp_path, raw))["unlabelled"] == 1
    with pytest.raises(UserError, match="record '1' has no reference"):
        cjrc.read_gold(tmp_path / "file.json")


def test_wrong_offsets_move_to_the_nearest_occurrence_and_lost_answers_are_counted(tmp_path):
    last = JUDGMENT.rindex("甲某")
    judgments = read(
        tmp_path, {**question(1), "answers": [{"text": "甲某", "answer_start": last + 1}, {"text": "乙某"}]}
    )
    assert [answer.start for answer in judgments[0].questions[0].answers] == [last, None]
    counts = cjrc.count(judgments)
    assert (counts["moved_answers"], counts["unplaced_answers"]) == (1, 1)


def test_scores_are_kept_by_question_kind_and_domain(tmp_path):
    judgments = read(tmp_path, question(1, "860元"), question(2, "NO"), question(3, ""))
    summary = cjrc.score(judgments, {"1": "860元", "2": "YES", "9": ""}).summary()
    by_subset = {name: part["f1"] for name, part in summary["subsets"].items()}
    assert by_subset == pytest.approx({"span": 100, "no": 0, "unanswerable": 0, "criminal": 100 / 3})
    assert (summary["missing"], summary["unexpected"]) == (1, 1)


def test_written_judgments_read_back_the_same(tmp_path):
    cjrc.write(tmp_path / "file.json", demo.judgments("test", 12))
    assert cjrc.read(tmp_path / "file.json") == list(demo.judgments("test", 12))


def test_a_submission_is_a_list_of_ids_and_answers(tmp_path):
    cjrc.write_predictions(tmp_path / "out.json", {"1_1": "甲某", "1_2": ""})
    assert load(tmp_path / "out.json") == [{"id": "1_1", "answer": "甲某"}, {"id": "1_2", "answer": ""}]


def several(name, *texts):
    return question(name) | {"answers": [question(name, *texts)["answers"]]}


def test_a_list_of_spans_is_one_reference_and_is_written_back(tmp_path):
    judgments = read(tmp_path, several(1, "甲某", "860元"), several(2, "860元"), question(3, "甲某", "860元"))
    (both,), (single,), alternatives = (q.answers for q in judgments[0].questions)
    assert [(part.text, part.start) for part in both.parts] == [(t, JUDGMENT.index(t)) for t in ("甲某", "860元")]
    assert (single, len(alternatives)) == (both.parts[1], 2)
    assert cjrc.count(judgments)["unplaced_answers"] == 0
    cjrc.write(tmp_path / "again.json", judgments)
    assert cjrc.read(tmp_path / "again.json") == judgments


@pytest.mark.parametrize(
    ("answer", "em", "f1"),
    [
        (["甲某", "860元"], 100, 100),
        ("甲某；860元", 100, 100),
        (["860元", "甲某"], 0, 100),
        (["860元"], 0, 80),
        ([], 0, 0),
    ],
)
def test_several_spans_are_scored_as_their_texts_joined(tmp_path, answer, em, f1):
    predictions = cjrc.read_predictions(save(tmp_path / "guess.json", [{"id": 1, "answer": answer}]))
    subset = cjrc.score(read(tmp_path, several(1, "甲某", "860元")), predictions).summary()["subsets"]["multi_span"]
    assert (subset["em"], subset["f1"]) == pytest.approx((em, f1))


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["dev_ground_truth", "test_ground_truth"])
def test_the_official_files_are_whole_and_their_spans_are_slices(real_file, name):
    judgments = cjrc.read_gold(real_file(f"cjrc/{name}.json"))
    assert (len(judgments), cjrc.count(judgments)["questions"]) == (1000, 6000)
    answers = [(j.text, a) for j in judgments for q in j.questions for a in q.answers if a.start is not None]
    assert all(text[answer.start :].startswith(answer.text) for text, answer in answers)


def test_a_case_has_every_reference_that_it_is_scored_against():
    asked = cjrc.Question("q", "多少？", (cjrc.Answer("860元"), cjrc.Answer("价值860元")))
    (case,) = cjrc.cases(cjrc.Judgment("j", "价值860元。", (asked,)), {})
    assert (case.reference.text, case.other_references) == ("860元", ["价值860元"])
