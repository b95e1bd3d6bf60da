"""What holds for the files of all four tasks."""

import pytest

from legal_nlp.data.checking import check
from legal_nlp.errors import UserError
from legal_nlp.papers import find_task
from tests.support import JUDGMENT, cjrc_file, question, save, save_lines

FACTS = [["甲某窃得自行车，", 1]]
CAIL = {"_id": 7, "context": [["甲某窃得自行车，", ["甲某窃得自行车，", "价值860元。"]]], "question": "价值多少？"}
# For each task: how its files are saved, a gold file from records, one record, and a perfect submission.
FILES = {
    "cjrc": (save, lambda records: cjrc_file(*records), question(7, "价值860元"), [{"id": "7", "answer": "价值860元"}]),
    "cail2020": (
        save,
        list,
        {**CAIL, "answer": "860元", "supporting_facts": FACTS},
        {"answer": {"7": "860元"}, "sp": {"7": FACTS}},
    ),
    "dureader": (
        save_lines,
        list,
        {"question_id": 7, "question": "价值多少？", "answers": ["价值860元"], "documents": [{"title": "自行车"}]},
        [{"question_id": 7, "answers": ["价值860元"]}],
    ),
    "sfzy": (
        save_lines,
        list,
        {"id": "7", "text": [{"sentence": JUDGMENT}], "summary": "甲某盗窃自行车。"},
        [{"id": "7", "summary": "甲某盗窃自行车。"}],
    ),
}
pytestmark = pytest.mark.parametrize("name", FILES)


def gold_file(path, name, records=None, encoding="utf-8"):
    write, wrap, record, _ = FILES[name]
    return write(path, wrap([record] if records is None else records), encoding)


def submission_file(path, name, encoding="utf-8"):
    write, *_, submission = FILES[name]
    return write(path, submission, encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_a_perfect_submission_scores_100_in_every_encoding(tmp_path, name, encoding):
    task, gold = find_task(name.upper()), gold_file(tmp_path / "gold", name, encoding=encoding)
    scores = task.score_files(gold, submission_file(tmp_path / "guess", name, encoding))
    assert scores.figures() == pytest.approx(dict.fromkeys(task.metrics, 100))
    assert task.read(gold) == task.read(gold_file(tmp_path / "clean", name))


def test_an_object_of_ids_and_answers_is_scored_as_a_submission_is(tmp_path, name):
    task, gold = find_task(name), gold_file(tmp_path / "gold", name)
    text = {"cail2020": "860元", "sfzy": "甲某盗窃自行车。"}.get(name, "价值860元")
    scores = task.score_files(gold, save(tmp_path / "guess", {"7": text, "8": ""}, "utf-16"))
    assert (scores.figure(task.metrics[1]), scores.unexpected) == (100, 1)
    assert task.score_files(gold, save(tmp_path / "guess", {"7": [text[:2], text[2:]], "8": []})) == scores
    (tmp_path / "guess").write_text('{"7": "甲", "7": "乙"}', encoding="utf-8")
    with pytest.raises(UserError, match="occurs 2 times"):
        task.score_files(gold, tmp_path / "guess")


def test_crlf_and_blank_lines_change_nothing(tmp_path, name):
    clean = gold_file(tmp_path / "clean", name)
    (tmp_path / "dos").write_bytes(b"\r\n" + clean.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert find_task(name).read(tmp_path / "dos") == find_task(name).read(clean)


def test_a_written_submission_reads_back(tmp_path, name):
    task = find_task(name)
    predictions = task.read_predictions(submission_file(tmp_path / "guess", name))
    task.write_predictions(tmp_path / "again", predictions)
    assert task.read_predictions(tmp_path / "again") == predictions


def refusal(name, path):
    with pytest.raises(UserError) as raised:
        find_task(name).check_file(path)
    message = str(raised.value)
    assert str(path) in message
    assert len(message.splitlines()) <= 3
    return message


def test_a_missing_or_empty_file_is_refused(tmp_path, name):
    assert "No such file" in refusal(name, tmp_path / "bad")
    (tmp_path / "bad").write_text(" \n")
    assert "is empty" in refusal(name, tmp_path / "bad")


def test_a_cut_off_file_is_refused_wherever_it_is_cut(tmp_path, name):
    whole = gold_file(tmp_path / "bad", name).read_bytes().rstrip()
    for size in range(1, len(whole)):
        (tmp_path / "bad").write_bytes(whole[:size])
        assert "cut off" in refusal(name, tmp_path / "bad"), size


def test_deep_nesting_is_refused(tmp_path, name):
    opening = '[{"x":' if name == "cail2020" else '{"x":'
    (tmp_path / "bad").write_text(opening + "[" * 200_000)
    assert "nested too deeply" in refusal(name, tmp_path / "bad")


def test_another_tasks_file_is_refused(tmp_path, name):
    for other in FILES.keys() - {name}:
        assert "Expected" in refusal(name, gold_file(tmp_path / other, other)), other


def test_a_missing_field_names_its_record(tmp_path, name):
    record, field = FILES[name][2], "text" if name == "sfzy" else "question"
    broken = {key: value for key, value in record.items() if key != field}
    message = refusal(name, gold_file(tmp_path / "bad", name, [record, broken]))
    assert f"`{field}`" in message
    assert "[1]" in message or "line 2" in message


def test_duplicate_ids_are_refused(tmp_path, name):
    assert "'7' occurs 2 times" in refusal(name, gold_file(tmp_path / "bad", name, [FILES[name][2]] * 2))


def test_a_submission_for_other_ids_is_refused(tmp_path, name):
    guess = submission_file(tmp_path / "guess", name)
    guess.write_bytes(guess.read_bytes().replace(b"7", b"9"))
    with pytest.raises(UserError, match="belong together"):
        find_task(name).score_files(gold_file(tmp_path / "gold", name), guess)


def test_predictions_replace_only_earlier_predictions(tmp_path, name):
    find_task(name).check_replaceable(submission_file(tmp_path / "guess", name))
    (tmp_path / "notes").write_text(JUDGMENT, encoding="utf-8")
    for path in (gold_file(tmp_path / "gold", name), tmp_path / "notes"):
        with pytest.raises(UserError, match="would be lost"):
            find_task(name).check_replaceable(path)


def test_training_leaves_bad_records_out_and_scoring_lists_them_all(tmp_path, name, caplog):
    record, key = FILES[name][2], {"cail2020": "_id", "dureader": "question_id"}.get(name, "id")
    good = [record | {key: number} for number in range(4)]
    bad = [record | {key: None}, {key: 8}, good[0]]
    task, path = find_task(name), gold_file(tmp_path / "some bad", name, [good[0], *bad, *good[1:]])
    assert task.read_training(path) == task.read(gold_file(tmp_path / "good", name, good))
    assert "left out: 3" in caplog.text
    with pytest.raises(UserError, match="3 bad records") as raised:
        task.read_gold(path)
    assert str(raised.value).splitlines()[1:4] == check(task, path).problems
    with pytest.raises(UserError, match="bad records"):
        task.read_training(gold_file(tmp_path / "mostly bad", name, [good[0], *bad]))
